//! Takes a car round what stands between it and its target, or to its target's floor.

use super::trail::Trail;
use crate::context::aiming::direction_or;
use crate::context::vantage::free_run;
use crate::context::{Context, Custody, Proposal, Sighting, Status};
use crate::geometry::{left_of, length, shifts};
use crate::navigate::Dash;

/// The cosine of the angle within which a car faces its target.
const LINED_UP: f32 = 0.95;
/// The straight way is looked along this often, in seconds.
const LOOK_INTERVAL: f32 = 0.3;
/// What can be passed this many widths to either side is left to avoidance.
const SWERVE_WIDTHS: f32 = 2.0;
/// A detour ends once the way is clear this many widths to both sides.
const CLEAR_WIDTHS: f32 = 0.5;
/// For this many seconds the car drives on while its route is being found.
const PLANNING_GRACE: f32 = 0.7;

#[derive(Clone, Debug, Default)]
pub(crate) struct Detour {
    route: Option<Box<Dash>>,
    until_look: f32,
    /// Seconds since it began.
    elapsed: f32,
}

impl Detour {
    /// What to do instead of driving straight at the target, if anything, at up to `speed` m/s.
    pub fn advance(&mut self, context: &mut Context, target: &Sighting, speed: f32) -> Option<Proposal> {
        self.take_if(context, target, speed, |detour, context| detour.is_needed(context, target))
    }

    /// The same for a car that finds a route only to change floors, or when walls keep it from both the target and the
    /// place where it would join that one's trail.
    pub fn change_floors(
        &mut self,
        context: &mut Context,
        target: &Sighting,
        speed: f32,
        trail: Option<&Trail>,
    ) -> Option<Proposal> {
        // Once on its way, it keeps to its route until nothing is left between the two.
        self.take_if(context, target, speed, |detour, context| match detour.route {
            Some(_) => detour.is_needed(context, target),
            None => {
                let place =
                    trail.map(|trail| context.up().point(trail.nearest_place(context.at()), context.motion.centre.z));
                let is_walled_off =
                    |place: Sighting| detour.is_needed(context, &place) && detour.is_needed(context, target);
                !target.shares_floor(context)
                    || place.and_then(|place| context.locate(place)).is_some_and(is_walled_off)
            }
        })
    }

    pub fn is_under_way(&self) -> bool {
        self.route.is_some()
    }

    fn take_if(
        &mut self,
        context: &mut Context,
        target: &Sighting,
        speed: f32,
        is_needed: impl Fn(&Self, &Context) -> bool,
    ) -> Option<Proposal> {
        self.until_look -= context.step();
        if self.until_look <= 0.0 && context.mind.custody != Custody::Diverted {
            self.until_look = LOOK_INTERVAL;
            if !is_needed(self, context) {
                (self.route, context.mind.progress) = (None, None);
            } else if self.route.is_none() {
                (self.route, self.elapsed) = (Some(Box::new(Dash::after(target.target()))), 0.0);
            }
        }
        let route = self.route.as_mut()?;
        self.elapsed += context.step();
        route.set_target(target.target());
        match route.advance(context, speed) {
            Proposal::Stop(Status::Arrived) => None,
            Proposal::Stop(Status::Planning) if self.elapsed < PLANNING_GRACE && context.motion.speed > 1.0 => None,
            proposal => Some(proposal),
        }
    }

    fn is_needed(&self, context: &Context, target: &Sighting) -> bool {
        let (spec, way) = (context.spec(), target.at() - context.at());
        let (distance, direction) = (length(way), direction_or(way, context.facing()));
        if !target.shares_floor(context) {
            return true;
        }
        // The last of the way may be off a navmesh, or be the target's own shape.
        let needed = distance - length(target.footprint.half) - 0.5 * spec.length;
        let is_clear = |widths: f32| {
            let across = left_of(direction) * 1.0_f32.copysign(widths);
            let aside = widths.abs() * spec.width;
            (aside == 0.0 || free_run(context, context.at(), across, aside) >= aside)
                && free_run(context, context.at() + across * aside, direction, needed) >= needed
        };
        let is_above_or_below = (target.height - context.motion.centre.z).abs() > spec.height;
        match self.route {
            _ if needed <= 0.0 => false,
            // The top of a ramp comes into sight in the middle of the turn onto it.
            Some(_) if is_above_or_below && direction.dot(&context.facing()) < LINED_UP => true,
            Some(_) => ![0.0, CLEAR_WIDTHS, -CLEAR_WIDTHS].into_iter().all(is_clear),
            None => ![0.0, SWERVE_WIDTHS, -SWERVE_WIDTHS].into_iter().any(is_clear),
        }
    }
}

shifts!(Detour: route);
