//! Looking for a target that is out of sight.

use crate::context::aiming::turned;
use crate::context::vantage::Vantage;
use crate::context::{ChaseEvent, Context, Proposal, Status, Target};
use crate::control::Quarry;
#[cfg(feature = "navmesh")]
use crate::geometry::Maths;
use crate::geometry::{OriginShift, Shift, Vec2, Vec3};
use crate::navigate::Dash;
use crate::traffic::Duty;

/// What is within this many lengths of where a searcher has been, or is going, needs no other look.
const SEEN_LENGTHS: f32 = 9.0;
/// It remembers this many places that it has been to.
const MOST_VISITS: usize = 128;
/// Off the mesh it looks at these many eighths of a turn from the target's heading, for this many lengths.
const EIGHTHS: [f32; 8] = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0];
const RUN_LENGTHS: f32 = 25.0;
/// It looks for another place at most this often, in seconds, and when it is within this many stopping distances.
const REVIEW_INTERVAL: f32 = 1.0;
const LEAD: f32 = 2.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    dash: Option<Box<Dash>>,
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
        if !*has_been {
            self.dash.get_or_insert_with(|| Box::new(Dash::past(clue.0, context)));
        }
        let goal = self.dash.as_ref().and_then(|dash| match dash.target() {
            Target::Point(goal) => Some(context.up().plan(goal.coords)),
            _ => None,
        });
        self.until_review -= context.step();
        let lead = LEAD * context.actor().stopping_distance() + 0.5 * near;
        if goal.is_none_or(|goal| (goal - here).norm() < lead) && self.until_review <= 0.0 && *context.work() > 0 {
            self.until_review = REVIEW_INTERVAL;
            self.go_on((clue, subject), speed, context);
            announce(has_been, context);
        }
        context.call(subject).duty = goal.map(Duty::Search);
        match self.dash.as_mut().map(|dash| dash.advance(context, speed)) {
            Some(Proposal::Stop(status)) if status.is_finished() => {
                self.visit(goal.unwrap_or(here));
                self.dash = None;
                announce(has_been, context);
                Proposal::Stop(Status::Waiting)
            }
            proposal => proposal.unwrap_or(Proposal::Stop(Status::Waiting)),
        }
    }

    fn visit(&mut self, place: Vec3) {
        self.visited.drain(..(self.visited.len() + 1).saturating_sub(MOST_VISITS));
        self.visited.push(place);
    }

    /// Makes for the likeliest place that nobody has looked at.
    #[cfg_attr(not(feature = "navmesh"), expect(unused_variables, reason = "only ways on a mesh are timed"))]
    fn go_on(&mut self, (clue, subject): (Clue, Option<Quarry>), speed: f32, context: &mut Context) {
        let size = context.spec().length;
        let taken = context.fellows(subject).filter_map(|(_, call)| match call.duty {
            Some(Duty::Search(goal)) => Some(goal),
            _ => None,
        });
        let seen: Vec<Vec3> = taken.chain(self.visited.iter().copied()).collect();
        let (here, least) = (context.motion.centre, 2.0 * LEAD * context.actor().stopping_distance());
        let is_new =
            |at: Vec3| (at - here).norm() > least && seen.iter().all(|seen| (seen - at).norm() > SEEN_LENGTHS * size);
        #[cfg(feature = "navmesh")]
        if context.navmesh().is_some() {
            return self.go_on_by_mesh(clue, is_new, speed, context).unwrap_or_default();
        }
        let vantage = Vantage::at(context, clue.0);
        let place = |eighths: f32| {
            let direction = turned(clue.1, std::f32::consts::FRAC_PI_4 * eighths);
            clue.0 + (direction * (vantage.free_run(direction, RUN_LENGTHS * size) - 2.0 * size).max(0.0)).push(0.0)
        };
        if let Some(next) = EIGHTHS.into_iter().map(place).find(|&at| is_new(at)) {
            self.dash
                .get_or_insert_with(|| Box::new(Dash::past(next, context)))
                .set_target(context.up().world(next).into());
        }
    }

    #[cfg(feature = "navmesh")]
    fn go_on_by_mesh(
        &mut self,
        clue: Clue,
        is_new: impl Fn(Vec3) -> bool,
        speed: f32,
        context: &mut Context,
    ) -> Option<()> {
        use super::runner::Runner;
        /// Both cars are taken to go on at this many m/s, for a sedan, for this many seconds.
        const FLIGHT: (f32, f32) = (15.0, 40.0);
        /// A place is worth less by e for each of these seconds that it takes to get there.
        const FAR_TIME: f32 = 8.0;
        let cruise = FLIGHT.0 * context.core.ability.speed_scale;
        let ways = super::ways::likely_ways(&Runner::from(clue.0, clue.1, cruise, FLIGHT.1, context)?, context);
        let own = Runner::own(self.dash.as_deref(), cruise.min(speed).max(1.0), FLIGHT.1, &[], context)?;
        let worths = ways.iter().filter(|way| is_new(way.at)).filter_map(|way| {
            own.spread.find(way.at).map(|place| (place, way.odds * (-own.time(place.cost) / FAR_TIME).exponential()))
        });
        own.send(&mut self.dash, &own.best_of(&worths.collect::<Vec<_>>())?, context);
        Some(())
    }
}

fn announce(has_been: &mut bool, context: &mut Context) {
    if !std::mem::replace(has_been, true) {
        context.report(ChaseEvent::Searching);
    }
}

impl Shift for Search {
    fn shift(&mut self, by: &mut OriginShift) {
        self.dash.shift(by);
        self.visited.iter_mut().for_each(|at| by.in_plan(at));
    }
}
