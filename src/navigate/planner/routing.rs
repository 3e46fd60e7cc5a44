//! The planner's corridors, where there is a navmesh.

use super::{Found, Orders, Outcome, PARKING_RADII, Planner, Purpose, Stage, Step, are_floors_apart, leaping};
use crate::context::{Context, Unreachable};
use crate::geometry::{Pose, Rect, Vec2, Vec3, Wall, length};
use crate::navigate::crowd::traffic;
use crate::navigate::surroundings::Sensed;
use crate::navmesh::{Corridor, CorridorSearch, NoRoute, Obstruction};
use crate::plan::{Goal, Leg, spend};
use crate::traffic::Tolls;

/// In traffic, a car goes up to this many lengths further rather than shunt round across the street.
const TURNING_ROUND_LENGTHS: f32 = 30.0;
/// A corridor is another way than the car's route if that gets this many lengths from it, within this many of the car.
const ANOTHER_WAY_LENGTHS: f32 = 5.0;
const QUEUE_LENGTHS: f32 = 25.0;

fn distance_to(line: impl Iterator<Item = Vec2> + Clone, point: Vec2) -> f32 {
    line.clone().zip(line.skip(1)).map(|(a, b)| Wall { a, b, radius: 0.0 }.distance_to(point)).fold(f32::MAX, f32::min)
}

/// Whether a corridor leads back past the car, to a goal that is too far off to simply reverse to.
fn turns_round(corridor: &Corridor, pose: &Pose, context: &Context) -> bool {
    let spec = context.spec();
    let mut places = corridor.points.iter().map(|point| pose.local(point.xy()));
    corridor.length > PARKING_RADII * spec.turning_radius()
        && places.find(|&place| length(place) > 2.0 * spec.length).is_some_and(|place| place.x < 0.0)
}

/// A strip behind the car, as wide as it needs to turn in one go. Where there is that room, a corridor goes round it.
fn toll_behind(pose: &Pose, height: f32, context: &Context) -> Obstruction {
    let spec = context.spec();
    let centre = Pose { at: pose.offset(-spec.width, 0.0), ..*pose };
    let strip = Rect { centre, half: Vec2::new(0.0, 2.0 * spec.turning_radius()) };
    // The mesh's clearance gives it a depth of about a width.
    Obstruction::rect(strip, height).with_toll(TURNING_ROUND_LENGTHS * spec.length / spec.width)
}

impl Planner {
    /// The goal, if a corridor to it that knows nothing of cars could be of use in this tick.
    pub fn wanted_goal(&self) -> Option<Vec3> {
        let is_plain = self.purpose.queue().is_none() && self.purpose.splice().is_none() && !self.settles;
        (matches!(self.stage, Stage::Beginning) && is_plain && self.guide.is_none()).then_some(self.aim.at)
    }

    /// The pose of the rear axle from which the corridor leads, and the ground under the car there.
    fn origin(&self, context: &Context) -> (Pose, Vec3) {
        match self.purpose.splice().map(|splice| splice.fork()) {
            Some(fork) => (fork.pose, fork.pose.at.push(fork.height)),
            None => (context.motion.pose, context.motion.centre),
        }
    }

    /// The start of the run-up that its corridor leads to.
    pub(super) fn run_up(&self, context: &Context) -> Option<Goal> {
        self.leap.as_ref().map(|(leap, _)| leaping::start_of(leap, context))
    }

    /// The stage that leads by `legs` to its leap, and over that.
    pub(super) fn leap_after(
        &mut self,
        mut legs: Vec<Leg>,
        orders: &Orders,
        context: &Context,
        budget: &mut u32,
    ) -> Outcome {
        let Some((leap, beyond)) = self.leap.take() else { return self.found(legs) };
        let ((pose, ground), sensed) =
            (self.origin(context), Sensed { context, orders, stayers: &[], snags: &[], is_flat: false.into() });
        leaping::carry_over(&mut legs, pose.at.push(ground.z), &leap, &sensed, budget);
        Outcome::Route(Found { legs, falls_short: None, queues: self.queues, beyond, ends_in_leap: true })
    }

    /// How far from the goal a corridor may end, for a car to stop within the tolerance: a base may be solid.
    fn leeway(&self, context: &Context) -> f32 {
        if matches!(self.aim.goal, Goal::Point { .. }) { self.aim.tolerance - 0.5 * context.spec().length } else { 0.0 }
    }

    /// Takes the corridor that was found for the car's wave if no car stands on it, or else begins its own search.
    pub(super) fn first_corridor(&mut self, orders: &Orders, context: &Context, budget: &mut u32) -> Step {
        let is_clear = |corridor: &&Corridor| {
            let line = corridor.points.iter().map(|point| point.xy());
            let clear_of =
                |body: &Rect| distance_to(line.clone(), body.centre.at) > length(body.half) + context.spec().length;
            self.stayers.iter().all(|stayer| clear_of(&stayer.body))
        };
        let shared = self.wanted_goal().and_then(|goal| context.world.navmeshes.waves.corridor(context.id(), goal));
        match shared.filter(is_clear) {
            Some(corridor) => self.take_corridor(Ok(corridor.clone()), orders, context, budget),
            None => Ok(self.route(orders, context)),
        }
    }

    pub(super) fn route(&self, orders: &Orders, context: &Context) -> Stage {
        let spec = context.spec();
        let cars = self.stayers.iter().map(|stayer| Obstruction::rect(stayer.body, stayer.height));
        let blocks = self.blocks.iter().map(|&at| Obstruction::disc(at, spec.width));
        let (pose, from) = self.origin(context);
        let toll = self.prefers_ahead.then(|| toll_behind(&pose, from.z, context));
        let others = traffic(context).or(self.purpose.queue().map(|_| 0));
        let search = CorridorSearch::new(from, self.aim.at)
            .leaping(orders.mesh(context).into_iter().flat_map(|(_, mesh)| leaping::leaps(mesh, &pose, context)))
            .avoiding(cars.chain(blocks).chain(toll))
            .weighing(others.map(|others| Tolls::new(context.world.traffic, context.actor(), others)));
        Stage::Routing(Box::new(search.or_nearest(self.settles || self.leeway(context) > 0.0)))
    }

    pub(super) fn take_corridor(
        &mut self,
        found: Result<Corridor, NoRoute>,
        orders: &Orders,
        context: &Context,
        budget: &mut u32,
    ) -> Step {
        let (spec, goal, leeway) = (context.spec(), self.aim.at, self.leeway(context));
        let short_by = |end: &Vec3| if are_floors_apart(*end, goal, spec) { f32::MAX } else { (end - goal).norm() };
        let found = found.and_then(|corridor| {
            if corridor.complete || self.settles || corridor.points.last().is_some_and(|end| short_by(end) < leeway) {
                return Ok(corridor);
            }
            let ground = orders.mesh(context).and_then(|(_, mesh)| mesh.ground(goal, mesh.settings().reach()));
            Err(if ground.is_some() { NoRoute::NoConnection } else { NoRoute::GoalOffMesh })
        });
        let corridor = match found {
            Ok(corridor) => corridor,
            Err(why) => {
                self.why.get_or_insert(match why {
                    NoRoute::StartOffMesh => Unreachable::StartOffMesh,
                    NoRoute::GoalOffMesh => Unreachable::GoalOffMesh,
                    NoRoute::NoConnection => Unreachable::NoConnection,
                });
                return self.fall_back(orders, context, budget);
            }
        };
        let is_rolling = self.purpose.splice().is_some();
        if !self.prefers_ahead
            && turns_round(&corridor, &self.origin(context).0, context)
            && (is_rolling || traffic(context).is_some())
        {
            self.prefers_ahead = true;
            return Ok(self.route(orders, context));
        }
        if let Some(route) = self.purpose.queue() {
            spend(budget, (route.len() * corridor.points.len() / 16) as u32);
            let line = corridor.points.iter().map(|point| point.xy());
            let mut near = route.iter().take_while(|&&at| length(at - route[0]) < QUEUE_LENGTHS * spec.length);
            if near.all(|&at| {
                distance_to(route[..1].iter().copied().chain(line.clone()), at) < ANOTHER_WAY_LENGTHS * spec.length
            }) {
                return Err(Outcome::NoBetter);
            }
        }
        if matches!(self.purpose, Purpose::ShortCut(to_beat) if corridor.length >= to_beat) {
            return Err(Outcome::NoBetter);
        }
        let is_aside = |end: &Vec3| (0.5 * spec.width..leeway).contains(&short_by(end));
        if let Some(end) = corridor.points.last().filter(|end| self.settles || is_aside(end)) {
            // The mesh's edge is half a width from the wall, and a car that drives up to it needs half a length.
            let most = if self.settles { f32::MAX } else { 2.0 * (self.aim.tolerance - short_by(end)) };
            self.stand_in = Some(Goal::Point { at: end.xy(), tolerance: (2.0 * spec.length).min(most) });
        }
        let mut corridor = corridor;
        self.leap = corridor.leap.map(|(start, leap)| {
            let beyond = corridor.points.split_off(start + 3);
            corridor.points.truncate(start + 1);
            (leap, beyond)
        });
        let splice = self.purpose.splice();
        if self.leap.as_ref().is_some_and(|(leap, _)| leap.is_begun) {
            let kept = splice.filter(|splice| splice.kept.len() > 1);
            let legs = kept.map(|splice| Leg::through(false, &splice.kept, 0.1 * spec.length));
            return Err(self.leap_after(legs.into_iter().collect(), orders, context, budget));
        }
        let kept = splice.into_iter().flat_map(|splice| splice.points());
        self.try_corridor(kept.chain(corridor.points).collect(), orders, context, budget)
    }
}
