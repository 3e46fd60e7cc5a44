//! Ways that shut and open again. A car that turned away each time could swing between two of them for ever.

use crate::context::Context;
use crate::geometry::{OriginShift, Shift, Vec3};

/// Two closings within this many lengths of each other are of one door. This many are remembered.
const SAME_DOOR: f32 = 3.0;
const MOST_DOORS: usize = 8;
/// A car waits at a door for as long as has passed since that last shut, between these many seconds.
const PATIENCE: (f32, f32) = (10.0, 60.0);

/// Where the level has shut a car's routes, and when.
#[derive(Clone, Debug, Default)]
pub(super) struct Doors(Vec<(Vec3, f64)>);

impl Doors {
    /// Notes that a route has been shut at a place. If one was before, that has opened since, and is worth waiting at
    /// for so many seconds.
    pub fn shut(&mut self, at: Vec3, context: &Context) -> Option<f32> {
        let known = self.0.iter().position(|(door, _)| (door - at).norm() < SAME_DOOR * context.spec().length);
        let before = known.map(|index| self.0.remove(index).1);
        self.0.insert(0, (at, context.time()));
        self.0.truncate(MOST_DOORS);
        before.map(|then| ((context.time() - then) as f32).clamp(PATIENCE.0, PATIENCE.1))
    }
}

impl Shift for Doors {
    fn shift(&mut self, by: &mut OriginShift) {
        self.0.iter_mut().for_each(|(door, _)| by.in_plan(door));
    }
}
