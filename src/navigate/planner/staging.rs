//! How much of a long corridor is fitted at a time.

use super::{Orders, Planner, Stage, is_at_rest};
use crate::context::Context;
use crate::geometry::{Vec3, length};
use crate::plan::{Effort, Goal, RouteFit, Trip};

/// A stage is this many lengths, or seconds at the car's top speed; the longer, where nothing calls for short ones.
const SHORT: (f32, f32) = (36.0, 14.0);
const LONG: (f32, f32) = (250.0, 20.0);
/// While many wait to set off, each gets only this many lengths to begin with.
const FIRST_LENGTHS: f32 = 17.0;
/// A corridor is cut only if this share more is left.
const LEAST_REST: f32 = 0.3;
/// A stage may end this many lengths short.
const SLACK: f32 = 4.0;

#[cfg(feature = "navmesh")]
fn is_in_traffic(context: &Context) -> bool {
    crate::navigate::crowd::traffic(context).is_some()
}

#[cfg(not(feature = "navmesh"))]
fn is_in_traffic(_: &Context) -> bool {
    false
}

impl Planner {
    /// The fitting of the start of a corridor, unless that is to be fitted whole. Where work is scarce, or traffic may
    /// well change the way, it is short.
    pub(super) fn first_stage(
        &mut self,
        points: &[Vec3],
        distance: f32,
        orders: &Orders,
        context: &Context,
    ) -> Option<Stage> {
        let size = context.spec().length;
        let metres = |(lengths, seconds): (f32, f32)| (lengths * size).max(seconds * context.max_speed());
        let is_worth_cutting = |stage: f32| distance >= (1.0 + LEAST_REST) * stage;
        let is_plain = self.blocks.is_empty() && !self.settles && orders.edition(context).is_some();
        let mut left = match () {
            () if is_plain && context.world.is_backlogged && is_at_rest(context) => FIRST_LENGTHS * size,
            () if is_plain
                && is_worth_cutting(metres(SHORT))
                && (context.mind.work.is_scarce || is_in_traffic(context)) =>
            {
                metres(SHORT)
            }
            () => metres(LONG),
        };
        if !is_worth_cutting(left) || self.settles {
            return None;
        }
        let cut = points.windows(2).position(|pair| {
            left -= length((pair[1] - pair[0]).xy());
            left < 0.0
        })?;
        let end = points[cut + 1].lerp(&points[cut], -left / length((points[cut + 1] - points[cut]).xy()));
        self.beyond = [&[end], &points[cut + 1..]].concat();
        let trip = Trip { goal: Goal::Point { at: end.xy(), tolerance: 2.0 * SLACK * size }, ..self.trip(context) };
        Some(Stage::Fitting(Box::new(RouteFit::new(trip, &[&points[..=cut], &[end]].concat(), Effort::Quick))))
    }
}
