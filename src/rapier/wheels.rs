//! Writes a driver's controls to ray-cast wheels.

use rapier3d::control::DynamicRayCastVehicleController;
use rapier3d::math::Vector as Vec3;
use rapier3d::prelude::RigidBodyHandle;
use thin_vec::ThinVec;

use super::WorldView;
use super::vehicle::gravity_scale;
use crate::geometry::{atan2, tan};
use crate::vehicle::{Controls, VehicleSpec, VehicleState};

/// The brakes take away at most this share of the speed in a step, so that they never reverse it.
const STOPPING_RATE: f32 = 0.5;
/// A car that has slipped on its brakes is brought back over this many steps.
const HOLDING_STEPS: f32 = 12.0;
/// Slower than this many m/s with the brakes on, a car is held where it is.
pub(super) const HOLDING_SPEED: f32 = 0.15;

#[derive(Clone, Copy, Debug)]
pub(super) struct WheelRole {
    /// Metres ahead of the rear axle, and to the left, if it steers.
    pub steers_at: Option<(f32, f32)>,
    /// Its shares of the drive and of the braking.
    pub drive: f32,
    pub brake: f32,
    /// Rapier pushes along normal × axle, whichever way the car faces: -1 where that is backwards.
    pub sense: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Wheels {
    roles: Box<[WheelRole]>,
    /// Where the car is being held.
    pub anchor: Option<Vec3>,
    /// Each wheel's `friction_slip` from before the handbrake was pulled; empty while it is off.
    grips: ThinVec<f32>,
    /// What was last written, unless the brakes were on.
    written: Option<[f32; 5]>,
}

impl Wheels {
    pub fn new(roles: Vec<WheelRole>) -> Self {
        Self { roles: roles.into(), anchor: None, grips: ThinVec::new(), written: None }
    }

    /// Whether wheels that nobody else sets need writing, where `rest` is what else is written with them.
    #[inline]
    pub fn is_due(&mut self, controls: Controls, (spec, state): (&VehicleSpec, &VehicleState), rest: [f32; 2]) -> bool {
        let drive = controls.throttle() * spec.drive_force(state.speed());
        let now = [controls.steer() * spec.max_steer, spec.wheelbase, drive, rest[0], rest[1]];
        let is_rolling = controls.brake() == 0.0 && controls.handbrake() == 0.0;
        std::mem::replace(&mut self.written, is_rolling.then_some(now)) != Some(now) || !is_rolling
    }

    pub fn write(
        &mut self,
        controller: &mut DynamicRayCastVehicleController,
        (controls, spec, state): (Controls, &VehicleSpec, &VehicleState),
        world: &WorldView,
    ) {
        let curvature = tan(controls.steer() * spec.max_steer) / spec.wheelbase;
        let drive = controls.throttle() * spec.drive_force(state.speed());
        let brakes = controls.brake() * spec.brake_force;
        let resistance = self.resistance((brakes, drive), (controller.chassis, spec, state), world);
        let is_carried = state.ground_velocity() != crate::Vector::zeros();
        for (wheel, role) in controller.wheels_mut().iter_mut().zip(&self.roles) {
            if spec.is_tracked() {
                (wheel.steering, wheel.side_friction_stiffness) = (0.0, 0.0);
            } else if let Some((ahead, left)) = role.steers_at {
                // Each wheel follows its own circle: at one angle they would scrub, and widen the turn.
                wheel.steering = atan2(ahead * curvature, 1.0 - left * curvature);
            }
            // Rapier's brake is an impulse, and only acts where the engine force is exactly zero. It weighs the ground's
            // mass even when that is fixed, and fails on a light mesh, so we brake with the engine force.
            wheel.brake = if is_carried { 0.0 } else { role.brake * brakes * world.step };
            wheel.engine_force = role.sense * (role.drive * drive + role.brake * resistance);
        }
    }

    /// Takes a `share` of their grip from the wheels that do not steer, and gives it back at 0.
    #[inline]
    pub fn pull_handbrake(&mut self, controller: &mut DynamicRayCastVehicleController, share: f32) {
        if share > 0.0 && self.grips.is_empty() {
            self.grips.extend(controller.wheels().iter().map(|wheel| wheel.friction_slip));
        }
        for ((wheel, role), grip) in controller.wheels_mut().iter_mut().zip(&self.roles).zip(&self.grips) {
            wheel.friction_slip = grip * if role.steers_at.is_some() { 1.0 } else { 1.0 - share };
        }
        if share == 0.0 {
            self.forget_handbrake();
        }
    }

    #[inline]
    pub fn forget_handbrake(&mut self) {
        self.grips.clear();
    }

    /// The forward force of brakes that can give up to `most` newtons, which is what dry friction would do.
    fn resistance(
        &mut self,
        (most, drive): (f32, f32),
        (chassis, spec, state): (RigidBodyHandle, &VehicleSpec, &VehicleState),
        world: &WorldView,
    ) -> f32 {
        let speed = state.speed();
        if most == 0.0 || speed.abs() > HOLDING_SPEED {
            self.anchor = None;
        }
        if most == 0.0 {
            return 0.0;
        }
        let mut slip = 0.0;
        if speed.abs() <= HOLDING_SPEED {
            // Gravity acts through the step and the wheels only at its start, so zero speed alone still creeps.
            let at = Vec3::from(state.position().coords);
            let anchor = self.anchor.get_or_insert(at);
            if anchor.distance(at) > 0.02 * spec.length {
                *anchor = at;
            }
            slip = (at - *anchor).dot(state.forward().into());
        }
        let excess = (STOPPING_RATE * (speed + slip / (HOLDING_STEPS * world.step))) / world.step;
        let gravity = world.gravity * world.bodies.get(chassis).map_or(1.0, gravity_scale);
        (-spec.mass * (excess + gravity.dot(&state.forward())) - drive).clamp(-most, most)
    }
}
