//! A scratch world with the user's vehicle in it, driven by hand.

use rapier3d::prelude::{ColliderBuilder, PhysicsWorld};

use super::straight::Drive;
use crate::behavior::Park;
use crate::driver::Driver;
use crate::error::{Error, Result, in_range};
use crate::geometry::{Maths, Up, Vec2, Vec3, length};
use crate::rapier::vehicle::{Running, gravity_scale};
use crate::rapier::{Fleet, Vehicle, up_against};
use crate::traffic::DriverId;
use crate::vehicle::by_speed::interpolate;
use crate::vehicle::{Controls, Motion, VehicleSpec};

/// The ground reaches this many metres each way, and is this deep.
const GROUND_REACH: f32 = 20_000.0;
const GROUND_DEPTH: f32 = 20.0;
/// A vehicle is given this many seconds to come to rest on its springs.
const SETTLING_SECONDS: f32 = 3.0;
/// In radians: the lean and the slip angle at which a vehicle is going over or spinning.
const MOST_TILT: f32 = 0.35;
const MOST_SLIP: f32 = 0.3;
/// Slip angles are measured as if the car did at least this many m/s.
const LEAST_SLIP_SPEED: f32 = 3.0;
/// A heading is held to within about this many seconds, and a speed to within the second figure.
const HEADING_SECONDS: f32 = 1.0;
const SPEED_SECONDS: f32 = 0.5;
/// A steady error in speed is taken out over this many seconds.
const TRIM_SECONDS: f32 = 3.0;
/// In a turn, it pushes with at most this share of its traction beyond what holds the speed.
const TURNING_PUSH: f32 = 0.3;

/// An error that gives the measurement that failed, what was found, and what to change.
pub(super) fn refusal(measurement: &str, found: &str, remedy: &str) -> Error {
    Error::invalid("vehicle", format!("{found} (measuring its {measurement}): {remedy}"))
}

/// The user's code.
pub(super) trait Rig {
    fn spawn(&mut self, world: &mut PhysicsWorld) -> Result<Vehicle>;
    fn step(&mut self, world: &mut PhysicsWorld, fleet: &mut Fleet, id: DriverId) -> Result<()>;
}

/// What a vehicle's spec does besides informing its driver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SpecRole {
    /// It is a `Car`, which is built to it.
    Physics,
    /// It gives the forces and angles that are written to attached wheels.
    Commands,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Upset {
    Tips,
    Spins,
}

pub(super) struct Bench<'a> {
    rig: &'a mut dyn Rig,
    world: PhysicsWorld,
    fleet: Fleet,
    id: DriverId,
    pub role: SpecRole,
    pub spec: VehicleSpec,
    pub up: Up,
    pub gravity: f32,
    pub step: f32,
    pub motion: Motion,
    /// Over the last step, ahead and to the left of the way of travel, in m/s².
    pub acceleration: Vec2,
    /// How it faced and stood once it had settled.
    course: Vec2,
    upright: f32,
    /// In radians: the most that it has leant since then, and the lean that counts as going over.
    pub leant: f32,
    pub most_tilt: f32,
    /// The slip angle that counts as a spin, in radians.
    pub most_slip: f32,
    /// The push that has been found to hold its speed, in m/s².
    trim: f32,
}

impl<'a> Bench<'a> {
    /// A fresh world with the vehicle at rest in it, under `spec` or else its own.
    pub fn new(rig: &'a mut dyn Rig, spec: Option<VehicleSpec>) -> Result<Self> {
        let (mut world, mut fleet) = (PhysicsWorld::new(), Fleet::new());
        fleet.set_planning_budget(u32::MAX);
        let vehicle = rig.spawn(&mut world)?;
        let (up, spec) = (up_against(world.gravity.into()), spec.unwrap_or(vehicle.spec));
        let gravity = in_range("gravity", world.gravity.length(), 1.0e-3..=1.0e4)?
            * world.bodies.get(vehicle.chassis).map_or(1.0, gravity_scale);
        let step = in_range("step", world.integration_parameters.dt, 1.0e-4..=0.1)?;
        let half = up.world(Vec3::new(GROUND_REACH, GROUND_REACH, 0.5 * GROUND_DEPTH)).abs();
        let below = up.vector() * (-0.5 * GROUND_DEPTH);
        world.colliders.insert(ColliderBuilder::cuboid(half.x, half.y, half.z).translation(below.into()));
        let role = match vehicle.running {
            Running::Own { .. } => SpecRole::Physics,
            Running::Attached { .. } => SpecRole::Commands,
            Running::Custom { .. } => SpecRole::Nothing,
        };
        let id = fleet.add(vehicle.with_spec(spec), Park);
        fleet.driver_mut(id)?.set_learning(false);
        let (motion, acceleration, course, upright, leant) = Default::default();
        let most_tilt = MOST_TILT;
        let mut bench = Self {
            rig,
            world,
            fleet,
            id,
            role,
            spec,
            up,
            gravity,
            step,
            motion,
            acceleration,
            course,
            upright,
            leant,
            most_tilt,
            most_slip: MOST_SLIP,
            trim: 0.0,
        };
        for _ in 0..bench.steps(SETTLING_SECONDS) {
            bench.press(Controls::STOP)?;
        }
        if bench.fleet.time() == 0.0 {
            return Err(Error::invalid("step", "must call `Fleet::drive`"));
        }
        if bench.motion.roof.z < MOST_TILT.cosine() || bench.motion.centre.z.abs() > spec.length {
            return Err(refusal(
                "stance",
                &format!(
                    "does not stand on its wheels on ground at height 0: it rests at {:.2} m, tilted by {:.0}°",
                    bench.motion.centre.z,
                    bench.lean().to_degrees()
                ),
                "spawn it upright just above that height, and check its frame's `ground` and `roof`",
            ));
        }
        (bench.course, bench.upright, bench.leant) = (bench.motion.pose.facing, bench.lean(), 0.0);
        Ok(bench)
    }

    pub fn steps(&self, seconds: f32) -> usize {
        (seconds / self.step).ceil() as usize
    }

    pub fn driver(&mut self) -> Result<&mut Driver> {
        self.fleet.driver_mut(self.id)
    }

    /// One step with these inputs.
    pub fn press(&mut self, mut controls: Controls) -> Result<()> {
        controls.set_steer(crate::control::steering_input(&self.spec, controls.steer(), f32::INFINITY, &self.motion));
        self.driver()?.take_wheel(controls);
        self.advance()
    }

    pub fn advance(&mut self) -> Result<()> {
        self.rig.step(&mut self.world, &mut self.fleet, self.id)?;
        let motion = self.fleet.driver(self.id)?.state().motion(self.up, &self.spec);
        let motion = motion.ok_or_else(|| {
            refusal("motion", "its physics has blown up", "shorten the step, or soften its springs and motors")
        })?;
        let change = (motion.velocity - self.motion.velocity) / self.step;
        let travel = motion.velocity.try_normalize(f32::EPSILON).unwrap_or(motion.pose.facing);
        (self.motion, self.acceleration) = (motion, Vec2::new(change.dot(&travel), travel.perp(&change)));
        self.leant = self.leant.max(self.lean());
        Ok(())
    }

    fn lean(&self) -> f32 {
        self.motion.roof.z.clamp(-1.0, 1.0).arccosine() - self.upright
    }

    pub fn speed(&self) -> f32 {
        length(self.motion.velocity)
    }

    pub fn upset(&self) -> Option<Upset> {
        if self.lean() > self.most_tilt {
            return Some(Upset::Tips);
        }
        let slips = self.motion.slide.abs() > self.most_slip * self.motion.speed.abs().max(LEAST_SLIP_SPEED);
        slips.then_some(Upset::Spins)
    }

    /// The input that should give this curvature, by the spec.
    pub fn steer_for(&self, curvature: f32) -> f32 {
        (self.spec.wheelbase * curvature).arctangent() / self.spec.max_steer
    }

    /// The input that keeps it on its first heading.
    pub fn straight(&self) -> f32 {
        self.steer_for(self.motion.pose.angle_to(self.course) / (HEADING_SECONDS * self.speed().max(LEAST_SLIP_SPEED)))
    }

    /// One step with this steering, keeping to `speed` as far as is safe. Says whether the throttle had any to spare.
    pub fn cruise(&mut self, steer: f32, speed: f32, drive: &Drive) -> Result<bool> {
        let (now, across) = (self.speed(), self.acceleration.y.abs());
        let (engine, drag) = (interpolate(&drive.engine, now), drive.drag * now * now);
        let scrub = across * (self.motion.slide / now.max(LEAST_SLIP_SPEED)).abs();
        let spare = (1.0 - across / drive.push).max(TURNING_PUSH);
        let (most, gain) =
            ((drag + scrub + spare * drive.push).min(engine), (speed - now) / (SPEED_SECONDS + 2.0 * drive.lag));
        let wanted = drag + self.trim + gain;
        if (0.0..most).contains(&wanted) {
            self.trim += gain * self.step / TRIM_SECONDS;
        }
        self.press(Controls::new(steer, wanted.clamp(0.0, most) / engine, 0.0)).map(|()| wanted < most)
    }
}
