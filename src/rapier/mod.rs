//! Drivers on a Rapier world.

mod classify;
#[cfg(feature = "navmesh")]
mod level;
mod world;

pub use classify::{Class, Classifier};
#[cfg(feature = "navmesh")]
pub use level::*;
pub use rapier3d;
pub use world::WorldView;
