//! AI drivers for physics vehicles. They race, find their way, park and give chase with a player's inputs only.
//!
//! | to | start at |
//! |---|---|
//! | drive cars in a Rapier world | `rapier::Fleet`, with a `rapier::Car` or a `rapier::Attachment` to your own |
//! | drive with any other physics | [`Drivers`] and [`Scene`] |
//! | give orders | [`FollowPath`], [`GoTo`], [`Pursue`] and the other [`Behavior`]s |
//! | change how a car handles | [`Tuning`], [`Curve`] and [`Avoidance`], on its [`Driver`] |
//! | learn what happened | [`Status`], [`Event`], [`Readout`] and [`debug`] |
//!
//! Units are metres, seconds, kilograms and radians. A car's position is the point on the ground under the centre of
//! its footprint. The README and the pages under `docs/` are the manual.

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

#[cfg(all(doctest, feature = "rapier", feature = "navmesh", feature = "racing"))]
mod manual;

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
pub use geometry::{Bounds, Point, Side, Up, Vector};
pub use path::*;
pub use scene::*;
pub use vehicle::{Controls, VehicleSpec, VehicleState};
