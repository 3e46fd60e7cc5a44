//! AI drivers for physics vehicles.

mod error;
mod geometry;
mod settings;
mod storage;

mod curve;
mod path;
mod plan;
mod vehicle;

#[cfg(feature = "navmesh")]
pub mod navmesh;
#[cfg(feature = "racing")]
pub mod racing;
#[cfg(feature = "rapier")]
pub mod rapier;

pub use nalgebra;

pub use curve::*;
pub use error::{Error, Result};
pub use geometry::{Bounds, Point, Up, Vector};
pub use path::*;
pub use vehicle::{Controls, VehicleSpec, VehicleState};
