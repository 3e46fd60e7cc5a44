//! Slides that are meant. While the tail is out, the rear tyres' grip sets the bend, and the steering sets the angle.

use super::{Aim, Core, Course};
use crate::geometry::{Maths, atan};
use crate::vehicle::Motion;

/// A drifting car plans for this share of its grip, as a sliding tail has none in hand.
pub(super) const DRIFTING_SHARE: f32 = 0.8;
/// The tail comes out between these shares of the cornering that is planned for, and above this many m/s for a sedan.
const DRIFTING_GRIP: (f32, f32) = (0.55, 0.85);
const LEAST_SPEED: f32 = 4.0;
/// Sliding tyres do not brake, so it comes back in between these m/s over the allowed speed, for a sedan.
const TOO_FAST: (f32, f32) = (0.5, 2.0);
/// A hairpin begins between these shares of the lock, and is taken at this many radians.
const HAIRPIN_LOCK: (f32, f32) = (0.3, 0.4);
const HAIRPIN_SLIP: f32 = 0.35;
/// A sedan spins round on its handbrake if it has this many radians to turn, between these speeds in m/s. It lets go
/// this many seconds before it has come round.
const TURNING_ROUND: f32 = 2.2;
const TURNING_SPEED: (f32, f32) = (9.0, 16.0);
const TURNING_LEAD: f32 = 0.3;
/// An angle that is wrong is put right in this many seconds, at no more than this many rad/s.
const SLIP_TIME: f32 = 0.25;
const SLIP_RATE: f32 = 1.2;
/// The rear tyres are first taken to have this many times the car's grip, and that is put right in this many seconds.
const REAR_GRIP: f32 = 1.2;
const GRIP_TIME: f32 = 0.15;
/// The share of the rear grip that is given up for each radian that the slide falls short.
const FLICK: f32 = 1.5;
/// The nose keeps its middle this many widths from the edge, now and so many seconds on.
const EDGE_WIDTHS: f32 = 0.7;
const ROOM_SECONDS: [f32; 3] = [0.0, 0.35, 0.7];
/// A slide of less than this many radians is over.
const STRAIGHT: f32 = 0.03;

/// Angles are from the way of travel to the nose, in radians to the left.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slide {
    wanted: f32,
    slip: f32,
    /// The share of the rear grip that the bend has been found to need, beyond what was first taken.
    correction: f32,
    /// What is left of a turn round; 0 in any other slide.
    to_turn: f32,
    pub handbrake: f32,
}

fn ramp(value: f32, (from, to): (f32, f32)) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

impl Core {
    /// Whether it is in a slide that is meant.
    pub fn is_sliding(&self) -> bool {
        self.slide.is_some()
    }

    /// Begins, holds or ends a slide. `allowed` is the speed that it may have, if it is going forwards with room to slide.
    pub(super) fn review_slide(
        &mut self,
        aim: &Aim,
        motion: &Motion,
        allowed: Option<f32>,
        course: Option<&Course>,
        step: f32,
    ) {
        let (speed, ability) = (motion.speed, &self.ability);
        let (travel, load) = (speed.hypotenuse(motion.slide), speed * speed * aim.curvature.abs() / ability.cornering);
        let hairpin = HAIRPIN_SLIP * ramp(aim.curvature.abs() / ability.lock, HAIRPIN_LOCK);
        let allowed = allowed.filter(|_| motion.grounded);
        if let Some(slide) = self.slide.as_mut().filter(|slide| slide.to_turn != 0.0) {
            slide.to_turn -= motion.yaw_rate * step;
            let is_over = (slide.to_turn - TURNING_LEAD * motion.yaw_rate) * slide.wanted < 0.0;
            self.slide.take_if(|_| is_over || travel < LEAST_SPEED * 0.25 * ability.speed_scale || allowed.is_none());
            return self.known.feel.interrupt();
        }
        let is_brisk = (TURNING_SPEED.0..TURNING_SPEED.1).contains(&(speed / ability.speed_scale));
        if allowed.is_some() && is_brisk && aim.error.abs() > TURNING_ROUND {
            let spin = Slide { wanted: aim.error, to_turn: aim.error, handbrake: 1.0, ..Slide::default() };
            return self.slide = Some(Box::new(spin));
        }
        // The rear axle keeps to the line, so the nose swings towards the inside edge.
        let fitting = |Course { line, place }: &Course| {
            let room = |seconds: f32| {
                let station = line.at(place.along + seconds * speed);
                if aim.curvature > 0.0 { station.left - place.offset } else { station.right + place.offset }
            };
            let least = ROOM_SECONDS.map(room).into_iter().fold(f32::MAX, f32::min);
            ((least - EDGE_WIDTHS * self.spec.width) / ability.nose).max(0.0)
        };
        let angle = allowed.filter(|_| speed > LEAST_SPEED * ability.speed_scale).map_or(0.0, |allowed| {
            let in_hand = 1.0 - ramp((speed - allowed) / ability.speed_scale, TOO_FAST);
            (self.tuning.drift.max(hairpin) * ramp(load, DRIFTING_GRIP) * in_hand).min(course.map_or(f32::MAX, fitting))
        });
        let side = aim.curvature;
        let sideways = motion.slide + 0.5 * self.spec.wheelbase * motion.yaw_rate;
        let (wanted, slip) = (angle.copysign(side), -atan(sideways / speed.abs().max(1.0)));
        if angle < STRAIGHT && (self.slide.is_none() || motion.slide.abs() < STRAIGHT * speed || speed < 1.0) {
            return self.slide = None;
        }
        let slide = self.slide.get_or_insert_with(|| Box::new(Slide { slip, ..Slide::default() }));
        let turning = travel * (motion.yaw_rate - (slip - std::mem::replace(&mut slide.slip, slip)) / step);
        let needed = (travel * travel * aim.curvature_wanted() * side.signum() / ability.grip).clamp(0.0, 1.0);
        let lacking = needed - turning * side.signum() / ability.grip;
        slide.correction = (slide.correction + lacking * step / GRIP_TIME).clamp(-0.5, 0.5);
        let kept = needed / REAR_GRIP + slide.correction - FLICK * (angle - slip * side.signum());
        slide.handbrake = if angle < STRAIGHT { 0.0 } else { ((1.0 - kept) / self.spec.handbrake).clamp(0.0, 1.0) };
        slide.wanted = wanted;
        // A slide says nothing of the tyres or the ground.
        self.known.feel.interrupt();
    }

    /// The input that turns the car with the bend and towards the angle, if it is in such a slide.
    pub(super) fn steering_in_slide(&self, aim: &Aim, motion: &Motion) -> Option<f32> {
        let (slide, speed) = (self.slide.as_ref()?, motion.speed.max(1.0));
        if slide.to_turn != 0.0 {
            return Some(slide.wanted.signum());
        }
        let most = self.ability.grip / (speed * speed);
        let swing = ((slide.wanted - slide.slip) / SLIP_TIME).clamp(-SLIP_RATE, SLIP_RATE);
        let yaw_rate = speed * aim.curvature_wanted().clamp(-most, most) + swing;
        Some(atan((self.spec.wheelbase * yaw_rate + motion.slide) / speed) / self.known.here.lock)
    }
}
