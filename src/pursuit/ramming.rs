//! Ramming again and again: each blow needs a run-up.

use super::{Closing, Post};
use crate::context::{Context, Sighting};
use crate::geometry::length;

/// A ram has struck within this many metres.
pub(crate) const TOUCHING: f32 = 0.05;
/// It charges again from this many lengths off, and drops back as if to this many.
const RUN_UP_LENGTHS: (f32, f32) = (1.0, 1.5);
/// Under this many m/s a target will leave it no run-up, so it is pushed.
const PUSHING_SPEED: f32 = 3.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ramming {
    has_struck: bool,
}

impl Ramming {
    pub fn post(&mut self, target: &Sighting, speed: f32, context: &Context) -> Post {
        let (gap, size) = (target.gap(context), context.spec().length);
        self.has_struck = gap <= if self.has_struck { RUN_UP_LENGTHS.0 * size } else { TOUCHING }
            && length(target.plan_velocity) > PUSHING_SPEED * context.core.ability.speed_scale;
        let (metres, closing) =
            if self.has_struck { (RUN_UP_LENGTHS.1 * size, Closing::Hold) } else { (0.0, Closing::Ram) };
        Post { at: Post::astern(metres, target, context), closing, speed }
    }
}
