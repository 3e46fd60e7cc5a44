//! Steering by tracks: the wheel that the core works becomes a rate of turning, which can also be had at rest.

use std::f32::consts::FRAC_PI_2;

use super::{Bound, Core, Intent, Pace, Restraint, Working};
use crate::geometry::{Up, tan};
use crate::vehicle::{Controls, Motion, VehicleSpec};

/// The share of a shortfall in turning that is asked for again.
const YAW_GAIN: f32 = 0.8;
/// Tracks that have turned at less than this share of what was asked are given more, over this many seconds.
const STALLING_SHARE: f32 = 0.5;
const BREAKAWAY_TIME: f32 = 0.6;
/// A sedan's size turns on the spot below this many m/s, and is brought to rest there in this many seconds.
const PIVOTING_SPEED: f32 = 0.4;
const HOLDING_TIME: f32 = 0.2;
/// It does so of its own accord for an aim that is this many radians off, until that is within the second figure.
const WORTH_A_PIVOT: (f32, f32) = (1.0, 0.06);
/// But not for one that is within this many lengths of its stop.
const LEAST_WAY_LENGTHS: f32 = 0.1;

/// The steering input that does what a `wheel` at this share of its lock would, with `grip` m/s².
#[inline]
pub(crate) fn steering_input(spec: &VehicleSpec, wheel: f32, grip: f32, motion: &Motion) -> f32 {
    if !spec.is_tracked() {
        return wheel;
    }
    // Tracks do not understeer: to turn faster than their grip bends the way would only slew the hull.
    let most = grip / motion.speed.abs();
    turning_input(spec, (tan(wheel * spec.max_steer) / spec.wheelbase * motion.speed).min(most).max(-most), motion)
}

fn turning_input(spec: &VehicleSpec, yaw_rate: f32, motion: &Motion) -> f32 {
    (yaw_rate + YAW_GAIN * (yaw_rate - motion.yaw_rate)) / spec.pivot_rate
}

impl Core {
    /// The steering input for the wheel as it stands.
    #[inline]
    pub(super) fn steering_input(&self, motion: &Motion) -> f32 {
        steering_input(self.model().spec(), self.steer, self.ability.grip, motion)
    }

    /// `intent`, or a turn on the spot towards it if the vehicle stands and faces well away. For a point behind it, it
    /// first pulls up straight.
    pub fn facing_first(&self, intent: Intent, was_pivoting: bool, motion: &Motion, up: Up) -> Intent {
        let angle = motion.pose.angle_to(up.plan(intent.aim.coords).xy() - motion.pose.at);
        let is_free = !intent.is_pivot()
            && intent.speed > 0.0
            && intent.stop > LEAST_WAY_LENGTHS * self.spec.length
            && intent.course.as_ref().is_none_or(|course| !course.line.exact);
        let least = if was_pivoting { WORTH_A_PIVOT.1 } else { WORTH_A_PIVOT.0 };
        match motion.speed.abs() < PIVOTING_SPEED * self.ability.speed_scale {
            true if is_free && angle.abs() > least => intent.pivoting(angle, &self.spec),
            false if is_free && angle.abs() > FRAC_PI_2 && intent.course.is_none() => {
                let ahead = motion.pose.offset(self.ability.reach(motion.speed), 0.0);
                Intent { aim: up.point(ahead, motion.centre.z), curvature: 0.0, stop: 0.0, ..intent }
            }
            _ => intent,
        }
    }

    pub(super) fn pivot(&mut self, intent: &Intent, restraint: &Restraint, motion: &Motion, step: f32) -> Controls {
        let paces = [
            (Pace::steady(intent.speed), Bound::Cruise),
            (self.ability.stopping(intent.stop, 1.0), Bound::Stop),
            (restraint.pace, Bound::Restraint),
        ];
        let (pace, bound) = paces.into_iter().fold(paces[0], |a, b| if b.0.speed < a.0.speed { b } else { a });
        self.steer = 0.0;
        self.known.feel.interrupt();
        if motion.speed.abs() > PIVOTING_SPEED * self.ability.speed_scale || pace.speed <= 0.0 {
            self.breakaway = 0.0;
            return self.halt(motion, step);
        }
        let side = intent.pivot.signum();
        let is_stalled = intent.pace_of(motion) < STALLING_SHARE * pace.speed;
        self.breakaway = (self.breakaway + if is_stalled { step } else { -step } / BREAKAWAY_TIME).clamp(0.0, 1.0);
        let steer =
            turning_input(&self.spec, side * pace.speed / self.spec.lever(), motion) + side * self.breakaway.powi(2);
        let throttle = (self.ability.gravity * motion.climb - motion.speed / HOLDING_TIME) / self.known.here.engine;
        self.working = Working {
            curve_input: steer.clamp(-1.0, 1.0),
            allowed_speed: 0.0,
            pedal: throttle,
            bound,
            ..Working::default()
        };
        Controls::new(steer, throttle, 0.0)
    }
}
