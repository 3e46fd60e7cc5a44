//! The one steering core: nothing else makes steering, throttle or brake.

mod ability;
mod grip;
mod guide;
mod intent;
mod pedals;
mod steering;
mod tuning;

pub(crate) use ability::Ability;
pub(crate) use guide::{Aim, Swerve};
pub use intent::Intent;
pub(crate) use intent::{Course, Quarry};
pub use pedals::{classic_tangent, general_tangent};
pub(crate) use steering::curvature_reached;
pub use tuning::{PedalMode, SteeringMode, Tuning};

use crate::curve::Curve;
use crate::geometry::Up;
use crate::vehicle::{Controls, Motion, VehicleSpec};
use grip::GripSense;

/// The wheel turns by at most this many locks a second, so that a change of mind never jerks it. It may be quicker
/// for the bends of a line that the car is on, to within this many radians, once it has caught up with that line.
const WHEEL_RATE: f32 = 5.0;
const TRACKING_WHEEL_RATE: f32 = 15.0;
const TRACKING_ERROR: f32 = 0.12;
/// Below this many m/s, a car waits to set off until its wheel is within this share of a lock of where it should be.
const SETTING_OFF_SPEED: f32 = 0.15;
const SETTING_OFF_LAG: f32 = 0.4;
/// Above this many m/s, it comes off the brake as its tail slides out by from this many radians to twice as many.
const SLIDING_SPEED: f32 = 10.0;
const SLIDING_ANGLE: f32 = 0.03;
/// However hard it is cornering, a car that spares its grip may brake this much.
const LEAST_SPARED_BRAKE: f32 = 0.35;

/// A speed along the way of travel, and the acceleration that keeps to it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pace {
    pub speed: f32,
    pub acceleration: f32,
}

impl Pace {
    pub const FREE: Self = Self::steady(f32::INFINITY);

    pub const fn steady(speed: f32) -> Self {
        Self { speed, acceleration: 0.0 }
    }

    /// Slowing at `braking` m/s² to rest in `distance`, after `delay` seconds at speed. The delay also eases the
    /// last metre, where a pure square root would ask for an infinite gain.
    #[inline]
    pub fn stopping(distance: f32, braking: f32, delay: f32) -> Self {
        let ease = braking * delay;
        let speed = (2.0 * braking * distance.max(0.0) + ease * ease).sqrt() - ease;
        Self { speed, acceleration: -braking * speed / (speed + ease) }
    }
}

/// What avoidance asks of the core on top of an intent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Restraint {
    pub swerve: Option<Swerve>,
    pub pace: Pace,
    /// The intent cannot be turned to safely yet: brake on the line that the car was on, with the swerve that it was
    /// making, or else with the wheel where it is.
    pub halts: bool,
    /// Nothing stands in its way, so holding a bend matters more than braking.
    pub spares_grip: bool,
}

impl Restraint {
    pub const NONE: Self = Self { swerve: None, pace: Pace::FREE, halts: false, spares_grip: false };
}

/// Which of the core's inputs set the speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Bound {
    #[default]
    Cruise,
    Bend,
    Posted,
    Stop,
    Restraint,
}

/// The core's working in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Working {
    /// The angle fed to the curve, as a share of the lock.
    pub curve_input: f32,
    /// Signed.
    pub allowed_speed: f32,
    /// The tangent formula's result.
    pub pedal: f32,
    pub bound: Bound,
}

#[derive(Clone, Debug)]
pub(crate) struct Core {
    pub spec: VehicleSpec,
    pub tuning: Tuning,
    pub curve: Curve,
    pub ability: Ability,
    pub working: Working,
    grip: GripSense,
    /// Where the wheel is.
    steer: f32,
    /// The wheel has caught up with the line that the car is on.
    is_tracking: bool,
    /// The spec or the tuning has changed since `ability` was worked out.
    pub stale: bool,
}

impl Core {
    pub fn new(spec: VehicleSpec) -> Self {
        let tuning = Tuning::default();
        let ability = Ability::new(&spec, &tuning, crate::vehicle::EARTH_GRAVITY, 1.0);
        Self {
            spec,
            tuning,
            curve: Curve::default(),
            ability,
            working: Working::default(),
            grip: GripSense::new(),
            steer: 0.0,
            is_tracking: false,
            stale: false,
        }
    }

    /// The share of the spec's grip that the car has been found to have.
    pub fn grip_found(&self) -> f32 {
        self.grip.share()
    }

    /// Takes in how the car answered the last inputs.
    pub fn observe(&mut self, motion: &Motion, gravity: f32, step: f32) {
        let learnt = self.grip.observe(motion, self.spec.grip * gravity, self.spec.grip_aspect, step);
        if learnt || self.stale || gravity != self.ability.gravity {
            self.ability = Ability::new(&self.spec, &self.tuning, gravity, self.grip.share());
            self.stale = false;
        }
    }

    /// Forgets the last inputs, after a teleport or while somebody else drives.
    pub fn let_go(&mut self) {
        self.grip.let_go();
    }

    /// Eases the wheel over to new orders.
    pub fn change_mind(&mut self) {
        self.is_tracking = false;
    }

    /// Takes the wheel over where somebody else has left it.
    pub fn inherit(&mut self, controls: Controls) {
        (self.steer, self.is_tracking) = (controls.steer(), false);
    }

    /// How fast the wheel may turn, in locks a second.
    #[inline]
    pub fn wheel_rate(&self, aim: &Aim, on_a_line: bool) -> f32 {
        if on_a_line && self.is_tracking && aim.error.abs() < TRACKING_ERROR { TRACKING_WHEEL_RATE } else { WHEEL_RATE }
    }

    /// The curvature that the wheel is set for.
    pub fn curvature(&self) -> f32 {
        (self.steer * self.spec.max_steer).tan() / self.spec.wheelbase
    }

    /// Brakes as hard as it can. The wheel stays as it is, which keeps the car near the way that was found clear.
    pub fn halt(&mut self) -> Controls {
        self.is_tracking = false;
        self.working = Working { pedal: -1.0, bound: Bound::Stop, ..Working::default() };
        Controls::new(self.steer, 0.0, 1.0)
    }

    pub fn drive(&mut self, intent: &Intent, restraint: &Restraint, motion: &Motion, up: Up, step: f32) -> Controls {
        if restraint.halts {
            return self.halt();
        }
        let gear = intent.gear();
        let speed = motion.speed * gear;
        let aim = guide::aim(self, intent, restraint.swerve.as_ref(), motion, up);
        let (mut pace, bound) = self.allowed(intent, restraint, &aim, speed);
        let (curve_input, wanted) = steering::steer(
            self,
            &aim,
            motion,
            gear,
            bound == Bound::Restraint && speed > pace.speed + self.tuning.speed_band,
        );
        let most = self.wheel_rate(&aim, intent.course.is_some()) * step;
        let is_on_line = intent.course.is_some() && aim.error.abs() < TRACKING_ERROR;
        self.is_tracking = is_on_line && (self.is_tracking || (wanted - self.steer).abs() <= most);
        self.steer += (wanted - self.steer).clamp(-most, most);
        let steer = self.steer;
        if speed.abs() < SETTING_OFF_SPEED && (wanted - steer).abs() > SETTING_OFF_LAG {
            pace = Pace::steady(0.0);
        }
        let (pedal, throttle, brake) = pedals::press(self, pace, intent.stop, speed, motion.climb * gear);
        let can_wait =
            bound == Bound::Cruise || restraint.spares_grip && matches!(bound, Bound::Restraint | Bound::Stop);
        let brake = if can_wait { brake.min(self.spare_brake(&aim, speed)) } else { brake };
        let slip = if speed > SLIDING_SPEED { motion.slide.abs() / speed } else { 0.0 };
        let brake = brake.min((2.0 - slip / SLIDING_ANGLE).max(LEAST_SPARED_BRAKE));
        // A turn that the lock or the curve does not give is not one that the tyres failed to make.
        let steered = steer.abs() * self.ability.lock;
        self.grip.ask(aim.curvature_wanted().clamp(-steered, steered) * gear);
        self.working = Working { curve_input, allowed_speed: pace.speed * gear, pedal, bound };
        Controls::new(steer, throttle * gear, brake)
    }

    /// The brake pedal that leaves the tyres enough to hold the bend of `aim`. Any more would run the car wide.
    fn spare_brake(&self, aim: &Aim, speed: f32) -> f32 {
        let grip = self.spec.grip * self.grip_found() * self.ability.gravity;
        let used = speed * speed * aim.curvature_wanted().abs().min(self.ability.lock) / grip;
        let spare = self.spec.grip_aspect * grip * (1.0 - used * used).max(0.0).sqrt();
        (spare * self.spec.mass / self.spec.brake_force).max(LEAST_SPARED_BRAKE)
    }

    fn allowed(&self, intent: &Intent, restraint: &Restraint, aim: &Aim, speed: f32) -> (Pace, Bound) {
        /// The line's speed is read this many seconds ahead, which is about how late the pedals act.
        const PEDAL_LEAD: f32 = 0.02;
        let ability = &self.ability;
        let mut least = (Pace::steady(ability.cruise(intent)), Bound::Cruise);
        let mut bound = |pace: Pace, by: Bound| {
            if pace.speed < least.0.speed {
                least = (pace, by);
            }
        };
        if let Some(Course { line, place }) = &intent.course {
            let (allowed, acceleration) =
                line.speed_at(place.along + speed * PEDAL_LEAD, ability.pace_on(line, aim.stretch));
            let posted = place.station.limit < place.station.speed;
            bound(Pace { speed: allowed, acceleration }, if posted { Bound::Posted } else { Bound::Bend });
        }
        bound(Pace::steady(ability.speed_for(aim, intent.gear())), Bound::Bend);
        bound(ability.stopping(intent.stop, intent.gear()), Bound::Stop);
        bound(restraint.pace, Bound::Restraint);
        least
    }
}
