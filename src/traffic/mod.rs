//! Who goes where: the snapshot of all that moves, the claims that keep cars apart, and what keeps them from jamming.
//!
//! Safety rests on the arbiter alone. Precedence, zones and turns only say who should wait, and where.

mod actor;
mod announcement;
mod arbiter;
mod claim;
mod congestion;
mod grid;
mod lane;
mod outline;
mod overlap;
mod precedence;
mod prediction;
mod radio;
#[cfg(feature = "roads")]
mod road_user;
mod roadside;
mod siren;
mod snapshot;
#[cfg(feature = "roads")]
mod swath;
mod sweep;
mod towed;
mod trajectory;
mod waits;
mod zones;

pub use actor::DriverId;
pub(crate) use actor::{Actor, CORNERING_LOSS, Ring, Role};
pub(crate) use announcement::Announcement;
#[cfg(feature = "racing")]
pub(crate) use announcement::Who;
pub(crate) use arbiter::{Answer, Request};
#[cfg(feature = "navmesh")]
pub(crate) use congestion::Tolls;
pub(crate) use congestion::{CONGESTION_INTERVAL, Congestion};
pub(crate) use lane::{Lane, Turn};
pub(crate) use outline::Outline;
pub(crate) use overlap::{Overlap, Slab, overlap};
pub(crate) use precedence::{ALIGNED, Predecessors};
pub(crate) use radio::{Call, Duty, Flank, RoadBlock};
#[cfg(feature = "roads")]
pub(crate) use road_user::{FORESIGHT, Permit, RoadUser, Wish};
pub(crate) use roadside::{Roadside, breadths};
pub(crate) use siren::{Abreast, Siren};
pub(crate) use snapshot::Traffic;
#[cfg(feature = "roads")]
pub(crate) use swath::{Footing, Ground, IN_LANE, Meeting, Stretch, Swath};
pub(crate) use sweep::{first_contact, first_entry};
pub(crate) use towed::Tow;
pub(crate) use trajectory::{Head, Step, Trajectory};
pub(crate) use waits::{Leave, Obstruction, Reason, Wait};
pub(crate) use zones::{Zone, last_berth};
