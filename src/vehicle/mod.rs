//! What a vehicle can do, where it is, and the inputs that it takes.

mod controls;
mod spec;
mod state;

pub use controls::Controls;
pub(crate) use spec::EARTH_GRAVITY;
pub use spec::VehicleSpec;
pub(crate) use state::Motion;
pub use state::VehicleState;
