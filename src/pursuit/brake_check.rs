//! Getting in front of a target, and slowing there.

use super::{Closing, Post, Pursuit};
use crate::context::{Context, Sighting};
use crate::geometry::length;

/// It leaves this many of its lengths and this many seconds to the target's nose.
const GAP: (f32, f32) = (0.3, 0.1);
/// It slows on this share of its brakes, which a target that means to can match.
const BRAKING_SHARE: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BrakeCheck {
    /// The m/s that it has come down to.
    slowed_to: Option<f32>,
}

impl BrakeCheck {
    pub fn is_braking(&self) -> bool {
        self.slowed_to.is_some()
    }

    /// It begins to brake once it is in place, if it `may`, and stops when it is no longer in front.
    pub fn post(&mut self, pursuit: &Pursuit, seen: &Sighting, speed: f32, may: bool, context: &Context) -> Post {
        let gap = GAP.0 * context.spec().length + GAP.1 * length(seen.plan_velocity);
        let at = -Post::astern(gap, seen, context);
        if may && pursuit.is_at(at, seen, context) {
            self.slowed_to.get_or_insert(context.motion.speed.abs());
        }
        let slowing = BRAKING_SHARE * context.core.ability.braking * context.step();
        let ahead = pursuit.place(seen, context).x;
        let is_in_front = ahead > 0.0 && ahead < at.x + 2.0 * context.spec().length;
        self.slowed_to = self.slowed_to.filter(|_| is_in_front).map(|speed| (speed - slowing).max(0.0));
        Post { at, closing: Closing::Hold, speed: self.slowed_to.unwrap_or(speed).min(speed) }
    }
}
