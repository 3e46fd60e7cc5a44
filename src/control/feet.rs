//! From the tangent formula's result to the pedals that the tyres can take.

use super::traction::{LEAST_BRAKE, Need, Traction};
use super::{Aim, Bound, Core, Course, Intent, Pace, PedalMode, Restraint, pedals};
use crate::vehicle::Motion;

/// A car that is this many more speed bands too fast, beyond the first, is as late as it can be.
const LATE_BANDS: f32 = 2.0;

/// What the core has worked out in this tick.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub intent: &'a Intent,
    pub restraint: &'a Restraint,
    pub aim: &'a Aim,
    pub motion: &'a Motion,
    pub pace: Pace,
    pub bound: Bound,
    /// The yaw rate that is missing, in rad/s.
    pub shortfall: f32,
    pub step: f32,
}

impl Core {
    /// The formula's result, the throttle and the brake.
    #[inline]
    pub(super) fn work_pedals(&mut self, moment: Moment) -> (f32, f32, f32) {
        let Moment { intent, restraint, aim, motion, pace, bound, shortfall, step } = moment;
        let (gear, speed) = (intent.gear(), motion.speed * intent.gear());
        let (pedal, throttle, brake) = pedals::press(self, pace, intent.stop, speed, motion.climb * gear);
        let can_wait = match bound {
            Bound::Cruise | Bound::Ground => true,
            Bound::Turn => !self.model().is_plain() && intent.course.is_some(),
            Bound::Restraint | Bound::Stop => restraint.spares_grip,
            Bound::Bend | Bound::Posted => false,
        };
        let need = match bound {
            Bound::Restraint | Bound::Stop if !can_wait => Need::Urgent,
            Bound::Restraint if restraint.holds_line => Need::Planned(0.0),
            _ => Need::Planned((((speed - pace.speed) / self.tuning.speed_band - 1.0) / LATE_BANDS).clamp(0.0, 1.0)),
        };
        self.traction.observe(shortfall * speed / self.ability.grip * aim.curvature_wanted().signum(), step);
        // Only the braking that gets it back to its line can wait, and not the line's own.
        let for_line = |Course { line, place }: &Course| {
            pedals::press(self, self.pace_on(line, place.along, 1.0), intent.stop, speed, motion.climb * gear).2
        };
        let brake = if can_wait && brake > 0.0 {
            let planned = intent
                .course
                .as_ref()
                .filter(|course| bound == Bound::Turn || course.line.is_paced)
                .map_or(0.0, for_line);
            brake.min(self.spare_brake(intent, aim, speed).max(planned))
        } else {
            brake
        };
        let brake =
            self.unlocked(Traction::brake_in_slide(brake, &self.known, (motion, gear), need), motion, need, step);
        // A turn that the lock or the curve does not give is not one that the tyres failed to make.
        let steered = self.steer.abs() * self.known.here.curvature;
        let curvature = aim.curvature_wanted().clamp(-steered, steered);
        self.known.slides.ask(curvature * gear, brake);
        let throttle = match self.tuning.pedals {
            PedalMode::General => {
                self.traction.throttle(throttle, &self.known, (motion, gear), (curvature * speed * speed).abs(), step)
            }
            PedalMode::Classic => throttle,
        };
        (pedal, throttle, brake)
    }

    pub(super) fn unlocked(&mut self, brake: f32, motion: &Motion, need: Need, step: f32) -> f32 {
        match self.tuning.pedals {
            PedalMode::General => self.traction.brake(brake, &self.known, motion.speed, need, step),
            PedalMode::Classic => brake,
        }
    }

    /// The brake pedal that leaves the tyres enough to hold the bend of `aim`. Any more would run the car wide.
    fn spare_brake(&self, intent: &Intent, aim: &Aim, speed: f32) -> f32 {
        let here = self.known.here.on(self.known.underfoot);
        let used =
            speed * speed * aim.curvature_wanted().abs().min(here.curvature) / (here.cornering * self.ability.support);
        let spare = (1.0 - used * used).max(0.0).sqrt();
        if self.model().is_plain() {
            // At a racer's speeds, braking with all that the tyres have would bring the tail round.
            let is_paced = intent.course.as_ref().is_some_and(|course| course.line.is_paced);
            let tyres = if is_paced { here.retardation } else { self.spec.grip_aspect * here.cornering };
            (tyres * spare / here.brakes).max(LEAST_BRAKE)
        } else {
            here.retardation * spare.max(LEAST_BRAKE) / here.brakes
        }
    }
}
