//! From orders to the goal as it stands in this tick.

use super::Orders;
use crate::context::{Context, Target};
use crate::geometry::{Maths, Pose, Rect, Vec3, WORLD_LIMIT, length, unit};
use crate::plan::Goal;
use crate::vehicle::sharpest;

#[derive(Clone, Debug)]
pub(crate) struct Aim {
    /// On the ground, for the centre of the car.
    pub at: Vec3,
    pub tolerance: f32,
    pub goal: Goal,
    /// What is being driven up to, if anything.
    pub body: Option<Rect>,
}

impl Orders {
    /// `None` if the target has gone.
    pub(crate) fn aim(&self, context: &Context) -> Option<Aim> {
        let (spec, up) = (context.spec(), context.up());
        let (body, height) = match self.target {
            Target::Point(point) => {
                let (at, tolerance, heading_tolerance) =
                    (up.plan(point.coords), self.tolerance, self.heading_tolerance);
                let goal = match self.heading.map(unit) {
                    Some(facing) => {
                        let pose = Pose { at: at.xy() - facing * spec.axle_to_centre(), facing };
                        Goal::Pose { pose, tolerance, heading_tolerance }
                    }
                    None => Goal::Point { at: at.xy(), tolerance },
                };
                return Some(Aim { at, tolerance, goal, body: None });
            }
            target => context.locate(target).map(|seen| (seen.footprint, seen.height))?,
        };
        let tolerance = self.tolerance + length(body.half) + length(spec.footprint(&Pose::default()).half);
        let goal = Goal::Point { at: body.centre.at, tolerance };
        Some(Aim { at: body.centre.at.push(height), tolerance, goal, body: Some(body) })
    }
}

impl Aim {
    pub fn is_sane(&self) -> bool {
        let facing_is_sane = !matches!(self.goal, Goal::Pose { pose, .. } if !pose.facing.x.is_finite());
        facing_is_sane && self.at.iter().all(|coordinate| coordinate.abs() <= WORLD_LIMIT)
    }

    /// Whether the car is on the goal's level.
    pub fn is_level(&self, context: &Context) -> bool {
        let (spec, offset) = (context.spec(), self.at - context.motion.centre);
        offset.z.abs() <= 2.0 * spec.height + length(offset.xy()).min(self.tolerance) * spec.max_slope.tangent()
            && context.is_on_floor_of(self.at)
    }

    pub fn is_reached(&self, context: &Context) -> bool {
        self.goal.is_met(context.spec(), &context.motion.pose, 1.0)
            && sharpest(&context.core.train.folds) <= self.goal.most_fold(1.0)
            && self.is_level(context)
    }

    /// How far short of the end of its route the car may stop. It goes well inside a wide tolerance, but need not
    /// go to the middle.
    pub fn slack(&self, orders: &Orders, context: &Context) -> f32 {
        match self.goal {
            Goal::Point { .. } if self.body.is_some() => self.tolerance - 0.5 * orders.tolerance,
            Goal::Point { .. } => (self.tolerance - 0.5 * context.spec().length).max(0.0),
            _ => 0.0,
        }
    }
}
