//! One car's tick, and many cars' at once.

#[cfg(feature = "roads")]
mod ambient;
mod deadlocks;
mod drivers;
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
pub use one::Driver;
pub use readout::{Readout, SpeedLimit};
#[cfg(feature = "roads")]
pub use roads::Lamps;
pub use saved::{SavedDriver, SavedGame};
#[cfg(feature = "rapier")]
pub(crate) use spread::WARMED_TOGETHER;
pub use tick::Tick;
