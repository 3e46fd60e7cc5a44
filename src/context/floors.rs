//! Whether a place is on the same floor as the car.

use super::Context;
use crate::geometry::{Maths, Vec3, length};

/// The ground is followed for at most this many lengths, in strides of this many.
const LONGEST_WALK: f32 = 16.0;
const STRIDE: f32 = 1.0;
/// A place that is given up to this many heights above or below the ground is still meant for it.
const HEIGHT_SLACK: f32 = 2.0;

impl Context<'_> {
    /// False if the ground that leads straight from the car to `place` passes over or under it.
    pub(crate) fn is_on_floor_of(&self, place: Vec3) -> bool {
        let (spec, prober, here) = (self.spec(), self.prober(), self.motion.centre);
        if (place.z - here.z).abs() < 0.5 * spec.height {
            return true;
        }
        let (mut reached, has_rays) = prober.under(self.motion);
        let distance = length((place - here).xy());
        let walked = if has_rays { distance.min(LONGEST_WALK * spec.length) } else { 0.0 };
        let strides = (walked / (STRIDE * spec.length)).ceil();
        for stride in 1..=strides as usize {
            let to = here.xy().lerp(&place.xy(), walked / distance * stride as f32 / strides);
            let walk = prober.walk(reached, to);
            reached = walk.unwrap_or_else(|last| last);
            if walk.is_err() {
                break;
            }
        }
        let (unseen, slack) =
            (length((place - reached.at).xy()) * spec.max_slope.tangent(), HEIGHT_SLACK * spec.height);
        let floor = prober.cast_between(place.xy(), place.z + 0.5 * spec.height, place.z - slack, place.z);
        match floor {
            Some(floor) => (floor.at.z - reached.at.z).abs() <= 0.75 * spec.height + unseen,
            None => (place.z - reached.at.z).abs() <= slack + unseen,
        }
    }
}
