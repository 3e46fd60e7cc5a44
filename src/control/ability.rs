//! What a car can do just now, in the terms that driving needs.

use super::{Aim, Intent, Pace, Tuning};
use crate::path::{Basis, Line};
use crate::vehicle::{Experience, VehicleSpec};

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
/// It aims further ahead by this share of the lag of its steering, and by up to the second where it cannot hurry that.
const LAG_LOOK_AHEAD: (f32, f32) = (0.3, 1.8);
/// Steering corrections below this share of grip do not slow the car.
const FREE_CORRECTION: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ability {
    /// All in m/s², with the tuning's effort and the grip that was found counted in.
    pub cornering: f32,
    pub braking: f32,
    pub gravity: f32,
    /// The hardest cornering and braking, whatever the effort.
    pub grip: f32,
    pub full_braking: f32,
    /// The factor by which the bank of its road raises its cornering.
    pub support: f32,
    /// The same for the speeds of a line that does not state its banks.
    pub boost: f32,
    /// The curvature at full lock, at a crawl.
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
    /// The seconds by which its brakes are later than those of a car that answers at once.
    pub pedal_lag: f32,
    /// What it can keep up, as lines measure that.
    basis: Basis,
}

impl Ability {
    /// For a vehicle of this `shape` at `speed`, that would have to stop on the share `ahead` of ordinary grip.
    pub fn new(shape: &VehicleSpec, tuning: &Tuning, known: &Experience, speed: f32, ahead: f32) -> Self {
        let mut ability = Self {
            cornering: 0.0,
            braking: 0.0,
            gravity: known.model.gravity(),
            grip: 0.0,
            full_braking: 0.0,
            support: 1.0,
            boost: 1.0,
            lock: shape.turning_radius().recip(),
            max_speed: tuning.max_speed.min(known.model.top_speed()),
            nose: shape.axle_to_nose(),
            scale: shape.scale(),
            speed_scale: known.model.pace(),
            look_ahead: tuning.look_ahead * shape.wheelbase,
            look_ahead_time: 0.0,
            pedal_lag: 0.0,
            basis: Basis { cornering: 0.0, braking: 0.0 },
        };
        ability.update(tuning, known, speed, ahead);
        ability
    }

    /// Works out again all that varies with the speed and the ground.
    pub fn update(&mut self, tuning: &Tuning, known: &Experience, speed: f32, ahead: f32) {
        let (model, effort) = (&known.model, tuning.effort_in(known.model.spec()));
        let share = effort * effort;
        self.grip = model.cornering(speed) * known.underfoot * self.support;
        self.full_braking = model.braking_from(speed) * ahead.min(1.0);
        (self.cornering, self.braking) = (share * self.grip, share * self.full_braking);
        self.look_ahead_time = tuning.look_ahead_time
            + known.here.lag() * (LAG_LOOK_AHEAD.0 + LAG_LOOK_AHEAD.1 / (1.0 + known.stable_gain).powi(2));
        self.pedal_lag = known.here.pedal_lag;
        let (basis, share) = (Basis::of(model), share * known.slippery.share());
        self.basis = Basis { cornering: share * basis.cornering, braking: share * basis.braking };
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
        // A racer says for itself how much of a boost it keeps.
        if intent.speed > self.max_speed && intent.course.as_ref().is_some_and(|course| course.line.is_paced) {
            return intent.speed;
        }
        let most =
            if intent.gear() < 0.0 { self.max_speed.min(REVERSE_SPEED * self.speed_scale) } else { self.max_speed };
        intent.speed.abs().min(most)
    }

    /// The share of a line's planned speeds that this car can keep, on a parallel `stretch` times as long.
    #[inline]
    pub fn share_of(&self, line: &Line, stretch: f32) -> f32 {
        (self.basis.cornering * stretch.min(1.0) / line.basis.cornering)
            .min(self.basis.braking / line.basis.braking)
            .sqrt()
            * self.boost
    }

    #[inline]
    pub fn stopping(&self, distance: f32, gear: f32) -> Pace {
        // Braking in reverse loads the axle with the weaker brakes.
        let share = if gear < 0.0 { 0.5 * STOPPING_SHARE } else { STOPPING_SHARE };
        if distance.is_finite() {
            Pace::stopping(distance, share * self.braking, STOP_EASING + self.pedal_lag)
        } else {
            Pace::FREE
        }
    }

    /// The curvature that the speed must allow for, to make the turn of `aim`. A line's own bends are in its profile.
    #[inline]
    pub fn demand(&self, aim: &Aim, gear: f32) -> f32 {
        let wanted = aim.curvature_wanted().abs().min(self.lock);
        if gear < 0.0 {
            wanted / REVERSE_TURNING_SHARE
        } else {
            let own = aim.curvature.abs().min(wanted);
            let extra = wanted - own;
            // Small corrections fit in the profile's reserve; large ones replace it.
            (extra / TURNING_SHARE).max(extra + own * (1.0 - FREE_CORRECTION))
        }
    }
}
