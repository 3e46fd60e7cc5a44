//! A car that the game moves.

use bevy::prelude::*;
use wheelman::VehicleSpec;
use wheelman::rapier::ChassisFrame;

use crate::CarSpec;

/// Seats an [`AiDriver`](crate::AiDriver) in a rigid body that your game moves with its own forces, velocities or joints.
///
/// Read [`AiDriver::controls`](crate::AiDriver::controls) where you read a player's. The driver learns how the car
/// answers them. Bodies that are jointed to it count as the car. Its [`CarSpec`] gives its size and
/// roughly what it can do, and is a sedan's by default.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(CarSpec(VehicleSpec::sedan()))]
#[non_exhaustive]
pub struct CustomVehicle {
    /// How it sits in its entity's own coordinates.
    pub frame: ChassisFrame,
    /// Clear it while no wheel is on the ground, so that the driver does not take a jump for a loss of grip.
    pub is_grounded: bool,
}

impl CustomVehicle {
    /// One that faces -Z with +Y up, and whose origin is `height` metres over the ground under its middle.
    pub fn new(height: f32) -> wheelman::Result<Self> {
        Ok(Self { frame: ChassisFrame::new(Vec3::NEG_Y * height, Vec3::NEG_Z, Vec3::Y)?, is_grounded: true })
    }
}
