//! How long a car's controls will do as they are.

use super::{Core, Intent, PedalMode, SteeringMode};
use crate::geometry::{Vec2, length};
use crate::vehicle::{Controls, Motion};

/// Controls are held for at most this many seconds, for a sedan or anything larger.
const LONGEST: f32 = 0.2;
/// The core is made to run at this interval, so a car that is not sliding can always hold them for as long.
const SHORTEST: f32 = 1.0 / 30.0;
/// The longest is for while the tyres give less than the first share of their grip. By the second it has dwindled to nothing.
const EASY: (f32, f32) = (0.2, 1.05);
/// The curvature that is wanted may stray meanwhile by this share of the lock, and by what takes this share of the grip.
const STEERING_SLACK: (f32, f32) = (0.04, 0.04);
/// The error of speed may change by this share of the speed band.
const SPEED_SLACK: f32 = 0.2;
/// A sedan is at rest below the first of these m/s, and has to be driven closely below the second.
const SPEEDS: (f32, f32) = (0.02, 1.0);

impl Core {
    /// The speed that `intent` will allow after so many seconds and metres, as far as can be told now.
    #[inline]
    pub fn allowed_after(&self, intent: &Intent, (seconds, metres): (f32, f32)) -> f32 {
        let cruise = (self.ability.cruise(intent) + intent.acceleration * seconds).clamp(0.0, self.ability.max_speed);
        let ground = (self.ground.speed + self.ground.acceleration * seconds).max(0.0);
        let most = cruise.min(ground).min(self.working.turning_speed);
        let most = most.min(self.ability.stopping(intent.stop - metres, intent.gear()).speed);
        let on_line = intent.course.as_ref().map(|course| self.pace_on(&course.line, course.place.along + metres, 1.0));
        on_line.map_or(most, |pace| most.min(pace.speed))
    }

    /// The seconds for which a car that stands on its brakes may be left alone.
    pub fn stands_for(&self, motion: &Motion) -> f32 {
        if motion.velocity.norm().max(motion.swing.abs()) < SPEEDS.0 * self.ability.speed_scale { LONGEST } else { 0.0 }
    }

    /// The seconds for which the `controls` that it has just given for `intent` will do. `restrained` gives the speed that
    /// avoidance will allow after so many seconds and metres.
    #[inline]
    pub fn holds_for(
        &self,
        (intent, controls): (&Intent, Controls),
        motion: &Motion,
        restrained: impl Fn((f32, f32)) -> f32,
    ) -> f32 {
        let (ability, here, speed) = (&self.ability, &self.known.here, motion.speed);
        let allowed = |after: (f32, f32)| self.allowed_after(intent, after).min(restrained(after));
        if speed < SPEEDS.1 * ability.speed_scale {
            let is_held = controls.brake() == 1.0 && self.working.wheel_speed < STEERING_SLACK.0;
            return if is_held && allowed((LONGEST, 0.0)) < SPEEDS.0 * ability.speed_scale {
                self.stands_for(motion)
            } else {
                0.0
            };
        }
        let is_as_its_spec_says = self.model().is_plain() && self.known.underfoot >= 1.0 && self.slide.is_none();
        let (across, along) =
            (speed * motion.yaw_rate / ability.grip, controls.brake() * here.brakes / ability.full_braking);
        let ease = ((EASY.1 - length(Vec2::new(across, along))) / (EASY.1 - EASY.0)).min(1.0);
        let is_usual = self.tuning.pedals == PedalMode::General && self.tuning.steering == SteeringMode::Scaled;
        let is_free = |course: &&super::Course| !(course.line.exact || course.line.reverse || self.spec.is_tracked());
        let Some(course) =
            intent.course.as_ref().filter(is_free).filter(|_| is_as_its_spec_says && is_usual && ease > 0.0)
        else {
            return 0.0;
        };
        let seconds = ease * LONGEST * ability.speed_scale.min(1.0);
        let bend_in = |times: f32| course.line.curvature_at(course.place.along + times * seconds * speed);
        let straying = (bend_in(2.0) - bend_in(0.75)).abs().max(self.working.wheel_speed * seconds * ability.lock);
        let steering =
            (STEERING_SLACK.0 * ability.lock).min(STEERING_SLACK.1 * ability.grip / (speed * speed)) / straying;

        let gaining = controls.throttle() * here.engine - controls.brake() * here.brakes;
        let gaining = gaining - ability.gravity * motion.climb - self.model().drag(speed);
        let band = self.tuning.speed_band;
        let later = allowed((seconds, seconds * speed)) - speed - gaining * seconds;
        let change = later.min(band) - (self.working.allowed_speed - speed).min(band);
        (seconds * steering.min(SPEED_SLACK * band / change.abs()).min(1.0))
            .max(SHORTEST * ability.speed_scale.min(1.0))
    }
}
