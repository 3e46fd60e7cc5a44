//! Large fleets, long orders, and what keeps their ticks short.

mod budget;
mod far;
mod long_paths;
mod resting;

use wheelman::rapier::Car;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::{DriverId, Park};

use crate::rig::{Rig, at};

/// On level ground that reaches this far from the origin.
fn plain(reach: f32) -> Rig {
    let mut rig = Rig::bare();
    rig.fix(ColliderBuilder::cuboid(reach, 1.0, reach).translation(Vector::NEG_Y));
    rig
}

/// Parks enough cars out of the way to make a large fleet.
fn add_bystanders(rig: &mut Rig) -> Vec<DriverId> {
    (0..40).map(|car| rig.add(Car::sedan().at(at(-300.0, 5.0 * car as f32 - 300.0)), 10.0, Park)).collect()
}

/// A road along X with a waypoint every 10 m.
fn winding(metres: usize, left: f32) -> Vec<(f32, f32)> {
    (0..=metres / 10).map(|point| (10.0 * point as f32, left + 6.0 * (1.0 - (0.12 * point as f32).cos()))).collect()
}
