//! What a driver knows of its vehicle and of the ground, beyond the [`VehicleSpec`](crate::VehicleSpec).
//!
//! A [`Handling`] is stated, calibrated or learnt: see [`Driver::handling`](crate::Driver::handling). A [`Surface`]
//! is given to [`Drivers::add_surface`](crate::Drivers::add_surface).

pub use crate::vehicle::{Handling, Quantity, Surface, SurfaceId};
