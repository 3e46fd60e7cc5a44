//! What a vehicle can do, where it is, the inputs that it takes, and how it answers them.

pub(crate) mod by_speed;
mod controls;
mod experience;
mod feel;
mod handling;
mod hunting;
mod learning;
mod model;
mod nerve;
mod slides;
mod slippery;
mod spec;
mod state;
mod surface;

pub use controls::Controls;
pub(crate) use experience::{Experience, Setting};
pub(crate) use feel::{Feel, Lagged};
pub use handling::{Handling, Quantity};
pub(crate) use hunting::Hunting;
pub(crate) use learning::{Circumstances, Learner};
pub(crate) use model::{Capability, Model};
pub(crate) use slides::{Adhesion, SlideSense};
pub(crate) use slippery::{Patch, Slippery, Whereabouts};
pub use spec::VehicleSpec;
pub(crate) use spec::{EARTH_GRAVITY, GRAVITY_SCALES};
pub(crate) use state::Motion;
pub use state::VehicleState;
pub(crate) use surface::{SURFACE_GRIPS, Surfaces};
pub use surface::{Surface, SurfaceId};
