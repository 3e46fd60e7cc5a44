//! Drivers on a Rapier world.

mod attach;
mod calibrate;
mod car;
mod carrier;
mod classify;
mod driving;
mod far;
mod fleet;
mod hitching;
#[cfg(feature = "navmesh")]
mod level;
mod mount;
mod movers;
#[cfg(feature = "navmesh")]
mod navigation;
mod owners;
mod parts;
mod placing;
mod restoring;
mod sense;
mod solids;
mod things;
mod trailers;
mod vehicle;
mod wheels;
mod world;

pub use crate::driver::Viewer;
pub use attach::Attachment;
pub use calibrate::{Calibration, Measurements, calibrate};
pub use car::Car;
pub use classify::{Class, Classifier};
pub use fleet::Fleet;
#[cfg(feature = "navmesh")]
pub use level::{LevelWatcher, bake_navmesh};
pub use rapier3d;
pub use vehicle::{ChassisFrame, Vehicle};
pub use world::{WorldMut, WorldView};
pub(crate) use world::{checked_up, up_against};
