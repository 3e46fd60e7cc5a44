//! A car as arcade games make them: the stick sets its rate of turning, and its velocity is eased towards its nose.

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{ChassisFrame, Vehicle};
use wheelman::{Controls, Result, VehicleSpec};

const HALF_SIZE: Vector = Vector::new(1.8, 0.4, 0.85);
const MASS: f32 = 900.0;

#[derive(Clone, Copy, Debug)]
pub struct Arcade {
    /// In m/s².
    pub push: f32,
    pub brakes: f32,
    /// In m/s.
    pub top_speed: f32,
    /// What a full stick gives, in rad/s, and the tightest circle that it makes, in metres.
    pub turn_rate: f32,
    pub least_radius: f32,
    /// The seconds in which the turn follows the stick, and the velocity the nose.
    pub turn_time: f32,
    pub drift_time: f32,
}

impl Default for Arcade {
    fn default() -> Self {
        Self {
            push: 10.0,
            brakes: 16.0,
            top_speed: 42.0,
            turn_rate: 1.1,
            least_radius: 5.0,
            turn_time: 0.15,
            drift_time: 0.25,
        }
    }
}

impl Arcade {
    /// A rough description is enough: the driver learns the rest, or calibration measures it.
    pub fn spec(&self) -> Result<VehicleSpec> {
        /// The speed of a usual bend, in m/s.
        const BEND_SPEED: f32 = 15.0;
        let size = VehicleSpec::sedan().with_length(2.0 * HALF_SIZE.x)?.with_width(2.0 * HALF_SIZE.z)?;
        // It turns about its middle, so that is where its rear axle is.
        size.with_height(2.0 * HALF_SIZE.y)?
            .with_rear_overhang(HALF_SIZE.x)?
            .with_wheelbase(HALF_SIZE.x)?
            .with_max_steer((HALF_SIZE.x / self.least_radius).atan())?
            .with_grip(self.turn_rate * BEND_SPEED / 9.81)?
            .with_mass(MASS)?
            .with_engine_force(MASS * self.push)?
            .with_power(MASS * self.push * self.top_speed)?
            .with_brake_force(MASS * self.brakes)?
            .with_drag(MASS * self.push / self.top_speed.powi(2))
    }

    /// A box that slides on the ground, and cannot tip.
    pub fn spawn(&self, world: &mut PhysicsWorld, at: Vector, heading: f32) -> Result<Vehicle> {
        let body = RigidBodyBuilder::dynamic().translation(at + Vector::Y * HALF_SIZE.y).rotation(Vector::Y * heading);
        let hull = ColliderBuilder::cuboid(HALF_SIZE.x, HALF_SIZE.y, HALF_SIZE.z).mass(MASS);
        let slippery = hull.friction(0.0).friction_combine_rule(CoefficientCombineRule::Min);
        let (chassis, _) = world.insert(body.enabled_rotations(false, true, false), slippery);
        Ok(Vehicle::new(chassis, self.spec()?, ChassisFrame::new(Vector::NEG_Y * HALF_SIZE.y, Vector::X, Vector::Y)?))
    }

    /// One step of `seconds`, with a player's or a driver's inputs.
    pub fn update(&self, body: &mut RigidBody, controls: Controls, seconds: f32) {
        let (nose, velocity) = (body.rotation() * Vector::X, body.linvel());
        let speed = velocity.dot(nose);
        let turn = controls.steer() * (speed / self.least_radius).clamp(-self.turn_rate, self.turn_rate);
        let spin = body.angvel().y;
        body.set_angvel(Vector::Y * (spin + (turn - spin) * (seconds / self.turn_time).min(1.0)), true);

        let push = self.push * (controls.throttle() - speed * speed.abs() / self.top_speed.powi(2));
        let braking = (controls.brake() * self.brakes * seconds).min(speed.abs()).copysign(speed);
        let sideways = velocity.with_y(0.0) - nose * speed;
        body.set_linvel(
            velocity + nose * (push * seconds - braking) - sideways * (seconds / self.drift_time).min(1.0),
            true,
        );
    }
}
