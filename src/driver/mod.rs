//! One car's tick, and many cars' at once.

#[cfg(feature = "roads")]
mod ambient;
mod deadlocks;
mod deciding;
mod drivers;
#[cfg(feature = "rapier")]
mod far;
#[cfg(feature = "navmesh")]
mod navigation;
mod one;
mod planners;
mod readout;
#[cfg(feature = "roads")]
mod roads;
mod saved;
mod spawning;
mod spread;
mod tick;

#[cfg(feature = "roads")]
pub use ambient::{Ambient, AmbientPlan};
#[cfg(feature = "rapier")]
pub(crate) use drivers::reserve_a_slot;
pub use drivers::{Drivers, Event};
#[cfg(feature = "rapier")]
pub use far::Viewer;
pub use one::Driver;
pub use readout::{Readout, SpeedLimit};
#[cfg(feature = "roads")]
pub use roads::Lamps;
pub use saved::{SavedDriver, SavedGame};
pub use tick::Tick;
