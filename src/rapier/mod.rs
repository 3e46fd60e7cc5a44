//! Drivers on a Rapier world.

mod attach;
mod calibrate;
mod car;
mod classify;
mod fleet;
#[cfg(feature = "navmesh")]
mod level;
#[cfg(feature = "navmesh")]
mod navigation;
mod owners;
mod placing;
mod restoring;
mod sense;
mod vehicle;
mod wheels;
mod world;

pub use attach::Attachment;
pub use calibrate::{Calibration, Measurements, calibrate};
pub use car::Car;
pub use classify::{Class, Classifier};
pub use fleet::Fleet;
#[cfg(feature = "navmesh")]
pub use level::{LevelWatcher, bake_navmesh};
pub use rapier3d;
pub use vehicle::{ChassisFrame, Vehicle};
pub(crate) use world::up_against;
pub use world::{WorldMut, WorldView};
