//! Keeps a car's route leading where it wants to go.

use std::task::Poll;

use super::route::{End, Mark};
use super::trip::Trip;
use super::wandering::wander;
use crate::context::Context;
use crate::geometry::{Vec2, Vec3, length};
use crate::network::{Found, RoadNetwork, Search, Spot};
use crate::traffic::Reason;

/// It keeps to its route for this many seconds beyond where it could stop, while a new one is found.
const PLANNING_SECONDS: f32 = 0.4;
/// It looks for another way after waiting this many seconds for room, and then shuns that lane for so many.
const GIVING_UP_SECONDS: f32 = 22.0;
const SHUNNING_SECONDS: f64 = 60.0;
/// The same after this many seconds before something that it cannot get round.
const BARRED_SECONDS: f32 = 12.0;
/// Every so many seconds it looks for a way round queues, if those on its route come to this many.
const JAM_INTERVAL: f64 = 15.0;
const JAM_SECONDS: f32 = 30.0;
/// A target that moves is routed to again when it has gone this share of the way to it, or at least a length; and in a
/// getaway, lanes are chosen this often, in seconds.
const MOVED_SHARE: f32 = 0.15;
const FLEEING_INTERVAL: f64 = 1.0;
/// A route with no goal is kept this many metres and this many legs long.
const WANDERING: (f32, u32) = (400.0, 3);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose<'a> {
    /// To the lane that is nearest to a point, within so many metres along it.
    To(Vec3, f32),
    Anywhere,
    AwayFrom(&'a [Vec2]),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Guidance {
    /// With the place on the route that it starts from.
    search: Option<Box<(Search, Mark)>>,
    /// The point that the route leads to.
    pub aim: Option<Vec3>,
    /// Of the network's closures.
    revision: u64,
    /// A lane that it has given up on, and until when.
    shunned: Option<(u32, f64)>,
    /// Seconds for which something has barred its lane.
    barred: f32,
    reviews_at: f64,
}

impl Guidance {
    /// It has no route to its goal yet.
    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Drops the route's plan, for a car that is put on a lane afresh.
    pub fn restart(&mut self) {
        *self = Self { shunned: self.shunned, ..Self::default() };
    }

    /// Takes a search a step further, and tells whether that has changed the route.
    pub fn search(&mut self, trip: &mut Trip, network: &RoadNetwork, context: &mut Context) -> bool {
        let Some(running) = &mut self.search else { return false };
        context.mind.work.can_wait =
            trip.route.end == End::Goal && trip.way.end - trip.along() > trip.manner().length();
        let (Poll::Ready(found), from) = (running.0.advance(network, context.work()), running.1) else { return false };
        self.search = None;
        if from.leg < trip.mark().leg || from.leg > trip.route.last() {
            // The car has driven past where it was to branch off.
            self.aim = None;
            return false;
        }
        let (before, manner, layout) = (trip.route.clone(), *trip.manner(), &*network.layout);
        let Found { stages, goal } = found.clone().unwrap_or(Found { stages: Vec::new(), goal: None });
        let last = stages.last().map_or(trip.route[from.leg].lane, |stage| stage.lane());
        let berth = |along: f32| {
            (along + manner.standoff()).max(manner.length() + manner.standoff()).min(layout[last].length())
        };
        let end = match (found, goal) {
            (None, _) => (End::Nowhere, berth(from.along)),
            (_, Some(along)) => (End::Goal, along),
            (_, None) => {
                let entry = if stages.is_empty() { from.along } else { 0.0 };
                (End::TurnBack, berth(entry.max(manner.rider(None).turning_place(layout[last].length()))))
            }
        };
        trip.route.branch(from, &stages, (end.0, Some(end.1)), layout, &manner);
        trip.route != before
    }

    /// Looks whether the route is still good, `elapsed` seconds after it last did. Tells whether it has changed it.
    pub fn review(
        &mut self,
        trip: &mut Trip,
        (purpose, elapsed): (Purpose, f32),
        network: &RoadNetwork,
        context: &mut Context,
    ) -> bool {
        let (time, here) = (context.time(), trip.mark());
        self.shunned.take_if(|shunned| time > shunned.1);
        let is_held =
            context.mind.hindrance.is_some_and(|found| found.wait.reason == Reason::Stays) || !trip.is_in_lane(context);
        let is_barred = is_held && trip.waiting.forbearance == 0.0 && context.actor().speed < trip.manner().scale;
        self.barred = if is_barred { self.barred + elapsed } else { (self.barred - elapsed).max(0.0) };
        let is_barred = self.barred > BARRED_SECONDS && trip.way.end - trip.along() > trip.manner().length();
        let gives_up = trip.waiting.for_room > GIVING_UP_SECONDS;
        if gives_up || is_barred {
            let lane =
                if is_barred { Some(trip.route[here.leg].lane) } else { trip.wanted().map(|passage| passage.exit) };
            (self.shunned, self.barred, trip.waiting.for_room) =
                (lane.map(|lane| (lane, time + SHUNNING_SECONDS)), 0.0, 0.0);
        }
        if is_barred && network.layout.way_back(trip.route[here.leg].lane).is_some() && !trip.manner().is_lawless {
            let manner = *trip.manner();
            trip.route.branch(
                here,
                &[],
                (End::TurnBack, Some(here.along + manner.standoff())),
                &network.layout,
                &manner,
            );
            self.search = None;
            return true;
        }
        let ahead = trip.route.onward(here.leg + 1);
        let is_shut = std::mem::replace(&mut self.revision, network.revision) != network.revision
            && (trip.route.end != End::Goal || ahead.iter().any(|leg| network.is_closed(leg.lane)));
        let (is_due, rider) = (time >= self.reviews_at, trip.manner().rider(self.shunned.map(|shunned| shunned.0)));
        if is_due {
            self.reviews_at = time + if trip.manner().is_lawless { FLEEING_INTERVAL } else { JAM_INTERVAL };
        }
        let is_jammed = is_due && ahead.iter().map(|leg| network.delay(leg.lane)).sum::<f32>() > JAM_SECONDS;
        let Purpose::To(point, tolerance) = purpose else {
            let is_fleeing = is_due && matches!(purpose, Purpose::AwayFrom(_));
            let is_stale = self.aim.take().is_some() || is_shut || gives_up || is_jammed || is_fleeing;
            let is_short = trip.route.metres_from(here) < WANDERING.0 || trip.route.last() < here.leg + WANDERING.1;
            self.search = None;
            if !(is_stale || is_short && trip.route.end == End::Open) {
                return false;
            }
            let before = trip.route.clone();
            let last = Mark { leg: before.last(), along: before[before.last()].from };
            let from = branching_place(trip, network, context);
            let from = if is_stale || last < from { from } else { last };
            let manner = *trip.manner();
            wander(&mut trip.route, from, (purpose, WANDERING), (&manner, &rider), network, context);
            return trip.route != before
                && (is_stale || trip.way.is_whole || from.leg <= trip.way.mark(trip.way.end).leg);
        };
        let leeway = (MOVED_SHARE * length(point.xy() - context.at())).max(trip.manner().length());
        let has_moved = self.aim.is_none_or(|aim| (aim - point).norm() > if is_due { tolerance } else { leeway });
        if is_shut || self.search.is_none() && (has_moved || gives_up || is_jammed) {
            let before = trip.route.last();
            let from = branching_place(trip, network, context);
            let goals = goals(point, trip.manner().is_lawless, network);
            (self.search, self.aim) =
                (Some(Box::new((Search::new(rider, trip.route.spot(from), goals), from))), Some(point));
            return trip.route.last() != before;
        }
        false
    }
}

/// The place on the lane at `point`; for a pursuer, on any lane of that street.
fn goals(point: Vec3, takes_any_lane: bool, network: &RoadNetwork) -> Vec<Spot> {
    let layout = &network.layout;
    let Some(nearest) = layout.nearest_street(point, f32::INFINITY) else { return Vec::new() };
    let others = layout
        .abreast(nearest.lane)
        .chain(layout.way_back(nearest.lane).into_iter().flat_map(|lane| layout.abreast(lane)));
    let lanes = others.take(if takes_any_lane { usize::MAX } else { 1 });
    lanes.map(|lane| Spot { lane, along: layout[lane].project(point.xy()) }).collect()
}

/// The first place on a street at which the car could still take another way. A route that ends before that is
/// lengthened, straight on.
fn branching_place(trip: &mut Trip, network: &RoadNetwork, context: &Context) -> Mark {
    /// A damaged network could have turns lead to turns without end.
    const MOST_LEGS: usize = 64;
    let (manner, layout, speed) = (*trip.manner(), &*network.layout, context.motion.speed.max(0.0));
    let passage = trip
        .passages()
        .first()
        .filter(|passage| passage.gate.is_some() && trip.has_entered(passage))
        .map_or(0.0, |passage| passage.to - trip.along());
    let mut mark = trip.mark();
    mark.along += passage.max(manner.stopping_distance(speed) + PLANNING_SECONDS * speed);
    for _ in 0..MOST_LEGS {
        let (leg, is_last) = (trip.route[mark.leg], mark.leg == trip.route.last());
        let lane = &layout[leg.lane];
        let is_changing = trip.route.onward(mark.leg + 1).first().is_some_and(|next| next.swing.is_some());
        let (to, nose) = (if is_last { lane.length() } else { leg.to }, if is_changing { 0.0 } else { manner.nose });
        if lane.turn.is_none() && mark.along + nose <= to {
            break;
        }
        if is_last {
            let open = lane.next.iter().copied().filter(|&next| !network.is_closed(next));
            let Some(next) =
                open.min_by(|&a, &b| layout[a].derived.angle.abs().total_cmp(&layout[b].derived.angle.abs()))
            else {
                return Mark { along: mark.along.min(to), ..mark };
            };
            trip.route.branch(mark, &[crate::network::Stage::Ahead(next)], (End::Open, None), layout, &manner);
        }
        mark = Mark { leg: mark.leg + 1, along: trip.route[mark.leg + 1].from + (mark.along - to).max(0.0) };
    }
    mark
}
