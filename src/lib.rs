//! AI drivers for physics vehicles.

mod error;
mod geometry;
mod settings;
mod storage;

mod avoid;
mod behavior;
mod control;
mod cooperate;
mod curve;
mod driver;
mod path;
mod plan;
mod recover;
mod scene;
mod vehicle;

pub mod debug;
#[cfg(feature = "navmesh")]
pub mod navmesh;
#[cfg(feature = "racing")]
pub mod racing;
#[cfg(feature = "rapier")]
pub mod rapier;

pub use nalgebra;

pub use avoid::*;
pub use behavior::*;
pub use control::*;
pub use curve::*;
pub use driver::*;
pub use error::{Error, Result};
pub use geometry::{Bounds, Point, Up, Vector};
pub use path::*;
pub use scene::*;
pub use vehicle::{Controls, VehicleSpec, VehicleState};
