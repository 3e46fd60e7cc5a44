//! Looking for a target that is out of sight.

use crate::context::aiming::{direction_or, turned};
use crate::context::vantage::Vantage;
use crate::context::{ChaseEvent, Context, Proposal, Status};
use crate::control::Quarry;
use crate::geometry::{OriginShift, Shift, Vec2, Vec3, length};
use crate::navigate::Dash;
use crate::traffic::Duty;

/// What is within this many lengths of where a searcher has been, or is going, needs no other look.
const SEEN_LENGTHS: f32 = 9.0;
/// A place is worth less by e for each of these many lengths from the car.
const FAR_LENGTHS: f32 = 30.0;
/// It remembers this many places that it has been to.
const MOST_VISITS: usize = 64;
/// Off the mesh it looks in this many directions, for this many lengths.
const DIRECTIONS: usize = 8;
const RUN_LENGTHS: f32 = 25.0;
/// It looks this often, in seconds, at whether it is time for another place.
const REVIEW_INTERVAL: f32 = 0.5;

#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    dash: Option<(Vec3, Box<Dash>)>,
    visited: Vec<Vec3>,
    until_review: f32,
}

/// The place and the heading at which a target was last seen.
pub(crate) type Clue = (Vec3, Vec2);

impl Search {
    /// Drives to the clue until it `has_been` there, and then from one likely place to the next.
    pub fn advance(
        &mut self,
        (clue, subject): (Clue, Option<Quarry>),
        has_been: &mut bool,
        speed: f32,
        context: &mut Context,
    ) -> Proposal {
        let (here, near) = (context.motion.centre, SEEN_LENGTHS * context.spec().length);
        if self.visited.last().is_none_or(|last| (last - here).norm() > 0.5 * near) {
            self.visit(here);
        }
        self.until_review -= context.step();
        let lead = context.actor().stopping_distance() + 0.5 * near;
        let goal = if *has_been { self.dash.as_ref().map(|(goal, _)| *goal) } else { Some(clue.0) };
        if goal.is_none_or(|goal| (goal - here).norm() < lead) && self.until_review <= 0.0 && *context.work() > 0 {
            if !std::mem::replace(has_been, true) {
                context.report(ChaseEvent::Searching);
            }
            self.until_review = REVIEW_INTERVAL;
            if let Some(next) = self.likeliest(clue, subject, context) {
                self.make_for(next, context);
            }
        } else if !*has_been {
            self.make_for(clue.0, context);
        }
        let Some((goal, dash)) = &mut self.dash else { return Proposal::Stop(Status::Waiting) };
        context.call(subject).duty = Some(Duty::Search(*goal));
        let (goal, proposal) = (*goal, dash.advance(context, speed));
        if !matches!(proposal, Proposal::Stop(status) if status.is_finished()) {
            return proposal;
        }
        if !std::mem::replace(has_been, true) {
            context.report(ChaseEvent::Searching);
        }
        self.visit(goal);
        self.dash = None;
        Proposal::Stop(Status::Waiting)
    }

    fn visit(&mut self, place: Vec3) {
        self.visited.drain(..(self.visited.len() + 1).saturating_sub(MOST_VISITS));
        self.visited.push(place);
    }

    fn make_for(&mut self, place: Vec3, context: &Context) {
        let (goal, dash) = self.dash.get_or_insert_with(|| (place, Box::new(Dash::past(place, context))));
        *goal = place;
        dash.set_target(context.up().world(place).into());
    }

    fn likeliest(&self, clue: Clue, subject: Option<Quarry>, context: &mut Context) -> Option<Vec3> {
        let (places, here, size) = (places(clue, context), context.motion.centre, context.spec().length);
        let taken = context.fellows(subject).filter_map(|(_, call)| match call.duty {
            Some(Duty::Search(goal)) => Some(goal),
            _ => None,
        });
        let seen: Vec<Vec3> = taken.chain(self.visited.iter().copied()).collect();
        let least = 2.0 * context.actor().stopping_distance() + SEEN_LENGTHS * size;
        let worth = |&(at, odds): &(Vec3, f32)| {
            let way = (at - here).xy();
            let ahead = 1.2 + direction_or(way, context.facing()).dot(&context.facing());
            odds * ahead * (-length(way) / (FAR_LENGTHS * size)).exp()
        };
        let is_new = |(at, _): &(Vec3, f32)| {
            (at - here).norm() > least && seen.iter().all(|seen| (seen - at).norm() > SEEN_LENGTHS * size)
        };
        places.into_iter().filter(is_new).max_by(|a, b| worth(a).total_cmp(&worth(b))).map(|(at, _)| at)
    }
}

/// Where the target may have gone, each with its odds.
fn places((from, heading): Clue, context: &mut Context) -> Vec<(Vec3, f32)> {
    #[cfg(feature = "navmesh")]
    {
        /// The target is taken to go on at this many m/s, for a sedan, for this many seconds.
        const FLIGHT: (f32, f32) = (15.0, 30.0);
        let cruise = FLIGHT.0 * context.core.ability.speed_scale;
        if let Some(target) = super::runner::Runner::from(from, heading, cruise, FLIGHT.1, context) {
            return super::ways::likely_ways(&target, context).iter().map(|way| (way.at, way.odds)).collect();
        }
    }
    let (vantage, size) = (Vantage::at(context, from), context.spec().length);
    let place = |index: usize| {
        let direction = turned(heading, std::f32::consts::TAU * index as f32 / DIRECTIONS as f32);
        let run = (vantage.free_run(direction, RUN_LENGTHS * size) - 2.0 * size).max(0.0);
        (from + (direction * run).push(0.0), 1.2 + direction.dot(&heading))
    };
    (0..DIRECTIONS).map(place).collect()
}

impl Shift for Search {
    fn shift(&mut self, by: &mut OriginShift) {
        if let Some((goal, dash)) = &mut self.dash {
            by.in_plan(goal);
            dash.shift(by);
        }
        self.visited.iter_mut().for_each(|at| by.in_plan(at));
    }
}
