//! The planner's corridors, where there is a navmesh.

use super::{Orders, Outcome, PARKING_RADII, Planner, Stage, Step};
use crate::context::{Context, Unreachable};
use crate::geometry::{Pose, Rect, Vec2, Vec3, Wall, length};
use crate::navigate::crowd::is_in_traffic;
use crate::navmesh::{Corridor, CorridorSearch, NoRoute, Obstruction};
use crate::plan::{Goal, spend};

/// The ground within both cars' lengths of a queuing car costs this much more a metre, and as much again for each of
/// these seconds that it has been held up. Any less ground, and corridors would thread the gaps in a queue.
const QUEUE_TOLL: (f32, f32) = (2.0, 8.0);
/// In traffic, a car goes up to this many lengths further rather than shunt round across the street.
const TURNING_ROUND_LENGTHS: f32 = 30.0;
/// A corridor is another way than the car's route if it gets this many car lengths from it.
const ANOTHER_WAY_LENGTHS: f32 = 5.0;

fn distance_to(line: impl Iterator<Item = Vec2> + Clone, point: Vec2) -> f32 {
    line.clone().zip(line.skip(1)).map(|(a, b)| Wall { a, b, radius: 0.0 }.distance_to(point)).fold(f32::MAX, f32::min)
}

/// Whether a corridor leads back past the car, to a goal that is too far off to simply reverse to.
fn turns_round(corridor: &Corridor, context: &Context) -> bool {
    let (spec, pose) = (context.spec(), context.motion.pose);
    let mut places = corridor.points.iter().map(|point| pose.local(point.xy()));
    corridor.length > PARKING_RADII * spec.turning_radius()
        && places.find(|&place| length(place) > 2.0 * spec.length).is_some_and(|place| place.x < 0.0)
}

/// A strip behind the car, as wide as it needs to turn in one go. Where there is that room, a corridor goes round it.
fn toll_behind(context: &Context) -> Obstruction {
    let (spec, motion) = (context.spec(), context.motion);
    let centre = Pose { at: motion.pose.offset(-spec.width, 0.0), ..motion.pose };
    let strip = Rect { centre, half: Vec2::new(0.0, 2.0 * spec.turning_radius()) };
    // The mesh's clearance gives it a depth of about a width.
    Obstruction::rect(strip, motion.centre.z).with_toll(TURNING_ROUND_LENGTHS * spec.length / spec.width)
}

impl Planner {
    /// The goal, if a corridor to it that knows nothing of cars could be of use in this tick.
    pub fn wanted_goal(&self) -> Option<Vec3> {
        (matches!(self.stage, Stage::Beginning) && !self.settles && self.jam.is_none()).then_some(self.aim.at)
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
            None => Ok(self.route(context)),
        }
    }

    pub(super) fn route(&self, context: &Context) -> Stage {
        let spec = context.spec();
        let cars = self.stayers.iter().map(|stayer| Obstruction::rect(stayer.body, stayer.height));
        let blocks = self.blocks.iter().map(|&at| Obstruction::disc(at, spec.width));
        let queue = self.jam.iter().flat_map(|jam| &jam.cars);
        let toll = |delay: f32| QUEUE_TOLL.0 * (1.0 + delay / QUEUE_TOLL.1);
        let tolls = queue.map(|car| Obstruction::disc(car.at, spec.length + car.length).with_toll(toll(car.delay)));
        let tolls = tolls.chain(self.prefers_ahead.then(|| toll_behind(context)));
        let search = CorridorSearch::new(context.motion.centre, self.aim.at).avoiding(cars.chain(blocks).chain(tolls));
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
        let short_by = |end: &Vec3| (end - goal).norm();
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
        if !self.prefers_ahead && turns_round(&corridor, context) && is_in_traffic(context) {
            self.prefers_ahead = true;
            return Ok(self.route(context));
        }
        if let Some(jam) = &self.jam {
            spend(budget, (jam.route.len() * corridor.points.len() / 16) as u32);
            let apart = |point: &Vec3| distance_to(jam.route.iter().copied(), point.xy());
            if corridor.points.iter().all(|point| apart(point) < ANOTHER_WAY_LENGTHS * spec.length) {
                return Err(Outcome::NoBetter);
            }
        }
        if corridor.length >= self.to_beat {
            return Err(Outcome::NoBetter);
        }
        let is_aside = |end: &Vec3| (0.5 * spec.width..leeway).contains(&short_by(end));
        if let Some(end) = corridor.points.last().filter(|end| self.settles || is_aside(end)) {
            // The mesh's edge is half a width from the wall, and a car that drives up to it needs half a length.
            let most = if self.settles { f32::MAX } else { 2.0 * (self.aim.tolerance - short_by(end)) };
            self.stand_in = Some(Goal::Point { at: end.xy(), tolerance: (2.0 * spec.length).min(most) });
        }
        self.try_corridor(corridor.points, orders, context, budget)
    }
}
