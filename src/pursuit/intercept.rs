//! Drives straight for the place where the car can meet a target, over open ground.

use super::shadow::charging_speed;
use super::{Closing, Post};
use crate::context::aiming::{direction_or, ramp};
use crate::context::vantage::free_run;
use crate::context::{Context, Sighting};
use crate::control::{Intent, Pace};
use crate::geometry::{Vec2, length};

/// A chase is planned on at most this many m/s more than the car is doing.
pub(crate) const SPEED_IN_HAND: f32 = 12.0;
/// The prediction is whole from this many lengths away.
const FADE_LENGTHS: f32 = 1.5;
/// Holding off, it sheds its closing speed on this share of its grip or brakes, easing over this many seconds.
const CLOSING_SHARE: f32 = 0.5;
const CLOSING_EASE: f32 = 0.2;
/// In m/s: slower than the first a target is standing, and from the second it is approached from right astern.
const SETTLED_SPEED: f32 = 0.2;
const ASTERN_SPEED: f32 = 5.0;

/// Unless it rams, it stays as far off as `post` is behind. It predicts for at most `foresight` seconds.
pub(super) fn intercept(target: &Sighting, post: &Post, foresight: f32, context: &Context) -> Intent {
    let (ability, velocity, gap) = (&context.core.ability, target.plan_velocity, target.gap(context));
    // Holding off, it comes up behind a moving target, where it can brake without touching it.
    let rams = post.closing == Closing::Ram;
    let lengths = if rams { 0.0 } else { 0.5 * (target.length() + context.spec().length) };
    let astern =
        direction_or(velocity, Vec2::zeros()) * (-lengths * ramp(length(velocity), SETTLED_SPEED, ASTERN_SPEED));
    let way = target.at() + astern - context.at();
    let (distance, towards) = (length(way), direction_or(way, context.facing()));
    let top = post.speed.min(ability.max_speed).min(context.motion.speed.max(0.0) + SPEED_IN_HAND);
    let mut closing = closing_speed(towards, velocity, top);
    let (mut speed, mut trust) = (post.speed, ramp(gap, 0.0, FADE_LENGTHS * context.spec().length));
    let mut stop = f32::INFINITY;
    if rams {
        speed = speed.min(charging_speed(length(velocity), gap, 0.0, ability));
    } else {
        let room = gap - if post.is_astern() { -post.at.x - lengths } else { context.spec().length };
        let braking = CLOSING_SHARE * ability.braking.min(ability.cornering);
        let safe = Pace::stopping(room, braking, CLOSING_EASE).speed + room.min(0.0);
        if safe < closing {
            // The target's own velocity, and what can still be shed before reaching it.
            let wanted = velocity + towards * safe;
            if wanted.dot(&towards) < 0.0 && wanted.dot(&context.facing()) < 0.0 {
                return Intent { quarry: target.quarry(), ..context.heading_for(context.facing(), 0.0) };
            }
            (closing, speed, trust) = (safe, length(wanted).min(speed), 1.0);
        }
        // Telling avoidance where it will stop keeps it from swerving for what lies behind the target.
        stop = if length(velocity) < SETTLED_SPEED { room.max(0.0) } else { stop };
    }
    let seconds = (distance / closing.max(f32::EPSILON)).min(foresight) * trust;
    Intent { stop, quarry: target.quarry(), ..context.making_for(predicted(context, target, seconds) + astern, speed) }
}

/// How fast a chaser that does `speed` closes on a constant bearing, `towards` something that has this `velocity`.
/// Zero or less if it cannot.
pub(crate) fn closing_speed(towards: Vec2, velocity: Vec2, speed: f32) -> f32 {
    let across = towards.perp(&velocity);
    (speed * speed - across * across).max(0.0).sqrt() - towards.dot(&velocity)
}

/// Where `target` will be in some seconds, if no wall stops it first.
pub(crate) fn predicted(context: &Context, target: &Sighting, seconds: f32) -> Vec2 {
    let (run, nose) = (length(target.plan_velocity) * seconds, length(target.footprint.half));
    let direction = direction_or(target.plan_velocity, Vec2::zeros());
    if run <= nose {
        return target.at() + direction * run;
    }
    // The ray starts clear of a body's own shape.
    let free = free_run(context, target.at() + direction * nose, direction, run + context.spec().length);
    target.at() + direction * (free - context.spec().length).clamp(nose, run)
}
