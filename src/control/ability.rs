//! What a car can do just now, in the terms that driving needs.

use super::{Aim, Intent, Pace, Tuning};
use crate::path::Line;
use crate::vehicle::VehicleSpec;

/// The share of braking used to stop at a goal.
const STOPPING_SHARE: f32 = 0.75;
/// Seconds over which the last of a stop is eased.
const STOP_EASING: f32 = 0.15;
/// Off its line, a car slows until the turn that it wants takes this share of its grip.
const TURNING_SHARE: f32 = 0.7;
/// In reverse the steered wheels trail, and the car spins at a far smaller share.
const REVERSE_TURNING_SHARE: f32 = 0.15;
/// The fastest reversing, in m/s for a sedan.
const REVERSE_SPEED: f32 = 5.0;
/// The seconds of travel, up to this many metres, that are looked ahead however small the car is.
const TYRE_LAG: f32 = 0.3;
const TYRE_LAG_METRES: f32 = 2.5;
/// Steering corrections below this share of grip do not slow the car.
const FREE_CORRECTION: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ability {
    /// All in m/s², with the tuning's effort and the grip that was found counted in.
    pub cornering: f32,
    pub braking: f32,
    pub gravity: f32,
    /// The hardest braking, whatever the effort.
    pub full_braking: f32,
    /// The curvature at full lock.
    pub lock: f32,
    pub max_speed: f32,
    /// From the rear axle to the front of the car, in metres.
    pub nose: f32,
    /// The car's size beside a sedan's.
    pub scale: f32,
    /// Speeds that suit a sedan's size are multiplied by this.
    pub speed_scale: f32,
    look_ahead: f32,
    look_ahead_time: f32,
}

impl Ability {
    pub fn new(spec: &VehicleSpec, tuning: &Tuning, gravity: f32, grip_found: f32) -> Self {
        let share = tuning.effort * tuning.effort;
        let full_braking = spec.braking(gravity) * grip_found;
        Self {
            cornering: spec.grip * gravity * grip_found * share,
            braking: full_braking * share,
            gravity,
            full_braking,
            lock: spec.turning_radius().recip(),
            max_speed: tuning.max_speed.min(spec.top_speed()),
            nose: spec.axle_to_nose(),
            scale: spec.scale(),
            speed_scale: spec.scale().sqrt().min(1.0),
            look_ahead: tuning.look_ahead * spec.wheelbase,
            look_ahead_time: tuning.look_ahead_time,
        }
    }

    /// The distance over which steering corrects an error, at `speed`.
    #[inline]
    pub fn reach(&self, speed: f32) -> f32 {
        // Tyres answer no sooner on a small car, so at speed it must aim further than its size suggests.
        let least = (TYRE_LAG * speed.abs()).min(TYRE_LAG_METRES);
        self.look_ahead.max(least) + self.look_ahead_time * speed.abs()
    }

    /// The speed of an intent on a clear straight.
    #[inline]
    pub fn cruise(&self, intent: &Intent) -> f32 {
        let most =
            if intent.gear() < 0.0 { self.max_speed.min(REVERSE_SPEED * self.speed_scale) } else { self.max_speed };
        intent.speed.abs().min(most)
    }

    /// The share of a line's planned speeds that this car can keep, on a parallel `stretch` times as long.
    #[inline]
    pub fn pace_on(&self, line: &Line, stretch: f32) -> f32 {
        line.limits.pace(self.cornering * stretch.min(1.0), self.braking)
    }

    #[inline]
    pub fn stopping(&self, distance: f32, gear: f32) -> Pace {
        // Braking in reverse loads the axle with the weaker brakes.
        let share = if gear < 0.0 { 0.5 * STOPPING_SHARE } else { STOPPING_SHARE };
        if distance.is_finite() { Pace::stopping(distance, share * self.braking, STOP_EASING) } else { Pace::FREE }
    }

    /// The speed at which the turn that `aim` asks for can be made. A line's own bends are in its profile.
    #[inline]
    pub fn speed_for(&self, aim: &Aim, gear: f32) -> f32 {
        let wanted = aim.curvature_wanted().abs().min(self.lock);
        let demand = if gear < 0.0 {
            wanted / REVERSE_TURNING_SHARE
        } else {
            let own = aim.curvature.abs().min(wanted);
            let extra = wanted - own;
            // Small corrections fit in the profile's reserve; large ones replace it.
            (extra / TURNING_SHARE).max(extra + own * (1.0 - FREE_CORRECTION))
        };
        (self.cornering / demand).sqrt()
    }
}
