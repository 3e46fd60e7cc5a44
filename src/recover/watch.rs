//! Tells being stuck from merely being slow, waiting or flying.

use std::f32::consts::TAU;

use crate::context::Context;
use crate::control::Intent;
use crate::geometry::length;
use crate::traffic::Reason;

/// Getting this share of a length further than ever before counts as progress.
const PROGRESS_LENGTHS: f32 = 0.1;
/// Seconds without progress after which a car is stuck: at something that will not move, and at something that it
/// cannot see. It is given up to the last figure besides to turn round in.
const PATIENCE_WITH_SCENERY: f32 = 0.7;
const PATIENCE_WITH_THE_UNSEEN: f32 = 2.5;
const LONGEST_TURN: f32 = 14.0;
/// A car that is told to go slower than this many m/s is not trying to get anywhere.
pub(super) const IDLE_SPEED: f32 = 0.2;

/// What a car is stuck on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Snag {
    /// A wall or a parked car.
    Fixed,
    /// A driver who may yet move.
    Stalled,
    /// Nothing that it can sense; or it is going round in circles.
    Unseen,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    /// Metres gained since the last progress; negative after falling back.
    gained: f32,
    /// Seconds since then, and since the car last moved.
    waited: f32,
    held: f32,
}

/// How fast the car is getting on with `intent`, in m/s.
pub(super) fn headway(context: &Context, intent: &Intent) -> f32 {
    let motion = context.motion;
    match &intent.course {
        Some(course) => {
            // Closing on a line that is far off is headway too.
            let velocity = course.place.station.pose.local_direction(motion.velocity);
            let off = (course.place.offset / (2.0 * context.spec().length)).clamp(-1.0, 1.0);
            velocity.x - velocity.y * off * off.abs()
        }
        None => {
            let way = context.up().plan(intent.aim.coords).xy() - motion.centre.xy();
            motion.velocity.dot(&way) / length(way).max(f32::EPSILON)
        }
    }
}

impl Watch {
    pub fn is_held(&self) -> bool {
        self.held > 0.0
    }

    pub fn observe(&mut self, context: &Context, intent: &Intent) -> Option<Snag> {
        let (spec, motion, step) = (context.spec(), context.motion, context.step());
        self.gained += headway(context, intent) * step;
        let progress = PROGRESS_LENGTHS * spec.length;
        let idle = intent.speed.abs().min(context.max_speed()) < IDLE_SPEED || intent.stop < 0.3 * progress;
        let is_pivoting = motion.swing.abs() > IDLE_SPEED && motion.speed.abs() < IDLE_SPEED;
        if self.gained > progress || idle || is_pivoting || context.core.is_sliding() {
            *self = Self::default();
            return None;
        }
        if !motion.grounded && motion.velocity.norm() > IDLE_SPEED {
            return None;
        }
        let speed = motion.speed.abs();
        self.waited += step;
        self.held = if speed < IDLE_SPEED { self.held + step } else { 0.0 };
        if let Some(hindrance) = context.mind.hindrance.filter(|hindrance| hindrance.room < 0.5 * spec.width + speed) {
            let snag = match hindrance.wait.reason {
                Reason::Stays => Snag::Fixed,
                Reason::Stalled => Snag::Stalled,
                // Waiting for traffic is not being stuck: it will move, or be made to.
                _ => {
                    (self.waited, self.held) = (0.0, 0.0);
                    return None;
                }
            };
            // Once it is let go, it needs time to get moving.
            self.waited = if self.held > 0.0 { 0.0 } else { self.waited };
            return (self.held > PATIENCE_WITH_SCENERY).then_some(snag);
        }
        // A car that is rolling freely may be turning round, or coming back from an overshoot.
        let radius = spec.turning_radius().max(intent.tightest.recip());
        let turning = if self.held > 0.0 { 0.0 } else { (TAU * radius - self.gained.min(0.0)) / speed.max(1.0) };
        (self.waited > PATIENCE_WITH_THE_UNSEEN + turning.min(LONGEST_TURN)).then_some(Snag::Unseen)
    }
}
