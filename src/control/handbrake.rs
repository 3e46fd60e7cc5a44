//! Slides that are meant. The handbrake sets how far the tail is out, and the front wheels keep to the way.

use super::{Aim, Core};
use crate::geometry::atan;
use crate::vehicle::Motion;

/// The tail comes out between these shares of the grip, and above this many m/s for a sedan.
const DRIFTING_GRIP: (f32, f32) = (0.45, 0.7);
const LEAST_SPEED: f32 = 4.0;
/// A hairpin begins between these shares of the lock, and is taken at this many radians.
const HAIRPIN_LOCK: (f32, f32) = (0.25, 0.4);
const HAIRPIN_SLIP: f32 = 0.3;
/// A car turns round on its handbrake while it has between these many radians and more to go, at this many.
const TURNING_ROUND: (f32, f32) = (0.7, 1.4);
const TURNING_SLIP: f32 = 0.8;
/// The angle that is wanted changes by at most this many rad/s.
const SLIP_RATE: f32 = 1.5;
/// The share of the rear grip that is given up for each radian that the slide falls short, judged this many seconds on.
const SLIP_GAIN: f32 = 2.5;
const SLIP_LEAD: f32 = 0.25;
/// The rear tyres are taken to have this many times the car's grip.
const REAR_GRIP: f32 = 1.2;
/// A slide of less than this many radians is over.
const STRAIGHT: f32 = 0.03;

/// Angles are from the way of travel to the nose, in radians to the left.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slide {
    wanted: f32,
    slip: f32,
    pub handbrake: f32,
}

fn ramp(value: f32, (from, to): (f32, f32)) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

impl Core {
    /// Begins, holds or ends a slide. `may_slide` says that it is going forwards with room to.
    pub(super) fn review_slide(&mut self, aim: &Aim, motion: &Motion, may_slide: bool, step: f32) {
        let (speed, ability) = (motion.speed, &self.ability);
        let bend = aim.curvature_wanted().clamp(-ability.lock, ability.lock);
        let used = (speed * speed * bend.abs() / ability.grip).min(1.0);
        let angle = (self.tuning.drift * ramp(speed * speed * aim.curvature.abs() / ability.grip, DRIFTING_GRIP))
            .max(HAIRPIN_SLIP * ramp(aim.curvature.abs() / ability.lock, HAIRPIN_LOCK) * ramp(used, DRIFTING_GRIP))
            .max(TURNING_SLIP * ramp(aim.error.abs(), TURNING_ROUND));
        let is_able = may_slide && motion.grounded && speed > LEAST_SPEED * ability.speed_scale;
        let side = if aim.error.abs() > TURNING_ROUND.0 { aim.error } else { aim.curvature };
        let (wanted, slip) =
            (if is_able { angle.copysign(side) } else { 0.0 }, -atan(motion.slide / speed.abs().max(1.0)));
        if wanted == 0.0
            && self.slide.as_ref().is_none_or(|slide| slide.wanted == 0.0 && slip.abs() < STRAIGHT || speed < 1.0)
        {
            return self.slide = None;
        }
        let slide = self.slide.get_or_insert_with(|| Box::new(Slide { slip, ..Slide::default() }));
        let before = slide.wanted;
        slide.wanted += (wanted - before).clamp(-SLIP_RATE * step, SLIP_RATE * step);
        let coming = slip + SLIP_LEAD * (slip - std::mem::replace(&mut slide.slip, slip)) / step;
        let spare = 1.0 - used / REAR_GRIP + SLIP_GAIN * (slide.wanted - coming) * slide.wanted.signum();
        slide.handbrake =
            if slide.wanted.abs() > STRAIGHT { (spare / self.spec.handbrake).clamp(0.0, 1.0) } else { 0.0 };
        // A slide says nothing of the tyres or the ground.
        self.known.feel.interrupt();
    }

    /// The input that points the front wheels along the way, if the car is in such a slide.
    pub(super) fn steering_in_slide(&self, aim: &Aim, motion: &Motion) -> Option<f32> {
        let slide = self.slide.as_ref()?;
        let most = (1.25 * self.ability.grip / (motion.speed * motion.speed)).min(self.ability.lock);
        let bend = aim.curvature_wanted().clamp(-most, most);
        // Turning round, it keeps its lock on, and the tail does the rest.
        let caught = slide.slip * (1.0 - ramp(aim.error.abs(), TURNING_ROUND));
        Some((atan(self.spec.wheelbase * bend) - caught) / self.known.here.lock)
    }
}
