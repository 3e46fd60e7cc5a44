//! When a car looks for a route, and what it does with the answer.

use std::task::Poll;

use super::{Journey, RETRY_SECONDS, Route, Sequel, State};
use crate::context::{Context, Status, Unreachable};
use crate::geometry::{Vec3, length};
use crate::navigate::aim::Aim;
use crate::navigate::planner::{Found, Outcome, Planner, Purpose, Through, is_at_rest};
use crate::navigate::upkeep::{Edition, Gate, News, Upkeep};
use crate::navigate::{Itinerary, Orders, crowd};

/// A way that opens is taken if it is shorter than this share of what remains.
const WORTHWHILE: f32 = 0.9;
/// A goal is planned for again when it has moved by this share of the distance to it.
const GOAL_MOVE: f32 = 0.1;
/// The pause before another try doubles with each failure, up to this many times.
const MOST_DOUBLINGS: i32 = 3;
const QUEUE_LOOK_SECONDS: f64 = 1.0;
/// A car that is too fast for a route to a moving goal tries again this often as it slows, in seconds.
const SLOWING_RETRY_SECONDS: f64 = 0.25;
/// How long a car waits for the last few tiles of a mesh before it takes "no route" for an answer, in seconds.
const BAKING_PATIENCE: f64 = 3.0;
/// How long a car looks for a way round others that are held up too, in seconds.
const TRAFFIC_PATIENCE: f64 = 6.0;
/// The end of a stage takes no account of what follows, so the next begins this many lengths before it.
const STAGE_OVERLAP: f32 = 7.0;
/// It is asked for this many seconds before the car would have to brake for that, and a way round a queue this many.
const STAGE_LEAD: f32 = 4.0;
const QUEUE_LEAD: f32 = 1.0;
/// The planning work of giving a route its speeds, for each sample.
const LINE_WORK: u32 = 2;

#[derive(Clone, Debug, Default)]
pub(super) enum Planning {
    #[default]
    Idle,
    /// It plans when the car has stopped.
    AfterStopping,
    Busy(Box<Attempt>),
}

#[derive(Clone, Debug)]
pub(super) struct Attempt {
    pub planner: Planner,
    /// The mesh and the time when it began.
    pub edition: Edition,
    began: f64,
    /// When it first failed on a mesh that was being baked.
    doubted: Option<f64>,
}

impl Planning {
    pub fn purpose(&self) -> Option<&Purpose> {
        if let Self::Busy(attempt) = self { Some(&attempt.planner.purpose) } else { None }
    }
}

/// The metres that the car covers in `seconds` and then braking, and a length.
fn lead(context: &Context, seconds: f32) -> f32 {
    let speed = context.motion.speed.abs();
    speed * (seconds + 0.5 * speed / context.core.ability.braking) + context.spec().length
}

impl Journey {
    pub(super) fn consider_planning(&mut self, orders: &Orders, aim: &Aim, context: &mut Context) {
        let is_needed = self.needs_a_route(orders, aim, context) || matches!(self.planning, Planning::AfterStopping);
        let is_rolling_back = context.motion.speed < 0.0 && !is_at_rest(context);
        // A turn that was too sharp a moment ago may not be now, and a goal that moves will not wait for a stop.
        let is_chasing = orders.hurries || self.goal().is_some_and(|goal| goal != aim.at);
        let may_try_again = is_chasing && context.time() > self.next_try && context.motion.speed > 0.0;
        let purpose = match (&self.planning, is_needed) {
            (Planning::Busy(attempt), true) if !attempt.planner.purpose.is_optional() => return,
            (Planning::AfterStopping, _) if !is_at_rest(context) && !may_try_again => return,
            (_, true) if is_rolling_back => return self.planning = Planning::AfterStopping,
            (_, true) => Some(Purpose::Needed),
            (Planning::Idle, _) if !is_rolling_back => self.improvement(orders, aim, context),
            _ => None,
        };
        if let Some(purpose) = purpose {
            self.next_try = context.time() + SLOWING_RETRY_SECONDS;
            let planner = Planner::new(aim.clone(), purpose, self.was_led_astray);
            let attempt = Attempt { planner, edition: orders.edition(context), began: context.time(), doubted: None };
            (self.planning, self.heading) = (Planning::Busy(Box::new(attempt)), Some(orders.heading));
        }
    }

    /// Tries `corridor` to a new `aim`. A car with a good route keeps that unless it can take this one as it is going.
    #[cfg(feature = "navmesh")]
    pub fn offer(&mut self, orders: &Orders, aim: Aim, corridor: Vec<Vec3>, context: &Context) {
        let is_routed = self.route().is_some_and(|route| route.good_until.is_none());
        if self.has_stopped_trying() {
            self.state = State::Unrouted;
        }
        let purpose = if is_routed { Purpose::ShortCut(f32::INFINITY) } else { Purpose::Needed };
        let planner = Planner::new(aim, purpose, false).guided(corridor);
        let attempt = Attempt { planner, edition: orders.edition(context), began: context.time(), doubted: None };
        self.planning = Planning::Busy(Box::new(attempt));
    }

    /// Takes in the news, and tells whether the car has no route that it can keep.
    fn needs_a_route(&mut self, orders: &Orders, aim: &Aim, context: &mut Context) -> bool {
        let (distance, has_turned) = (length((aim.at - context.motion.centre).xy()), self.has_turned(orders));
        let least_move = (GOAL_MOVE * distance).max(super::TOLERANCE_SHARE * orders.tolerance);
        let has_moved = |from: Vec3| has_turned || (aim.at - from).norm() > least_move;
        match &mut self.state {
            State::Unrouted => true,
            State::Resting(rest) => {
                if aim.at != rest.aim {
                    rest.until = rest.until.min(context.time() + RETRY_SECONDS);
                }
                let has_changed = orders.edition(context) != rest.edition && !orders.is_baking(context);
                has_changed || context.time() >= rest.until || has_moved(rest.aim)
            }
            State::Routed(route) => {
                match route.upkeep.news(orders, aim, &route.itinerary, context) {
                    Some(News::Car(_)) if route.queues => route.hope = Some(Purpose::RoundStalled),
                    Some(News::Stalled) => route.hope = Some(Purpose::RoundStalled),
                    Some(News::Spoilt(after) | News::Car(after)) => {
                        route.spoil_from(after - context.spec().length);
                    }
                    Some(News::Shut(after, place)) => {
                        let room = after - context.spec().length;
                        let remaining = route.itinerary.remaining() - room;
                        let is_here = |gate: &Gate| (gate.remaining - remaining).abs() < context.spec().length;
                        if route.good_until.is_none() && !route.upkeep.gate.as_ref().is_some_and(is_here) {
                            route.upkeep.gate =
                                self.doors.shut(place, context).map(|patience| Gate { remaining, patience });
                        }
                        if route.upkeep.gate.is_none() {
                            route.spoil_from(room);
                        }
                    }
                    #[cfg(feature = "navmesh")]
                    Some(News::Opening) => route.hope = Some(Purpose::ShortCut(f32::INFINITY)),
                    None => {}
                }
                route.good_until.is_some() || has_moved(route.aim)
            }
        }
    }

    /// What might make a good route longer or better.
    fn improvement(&mut self, orders: &Orders, aim: &Aim, context: &Context) -> Option<Purpose> {
        let State::Routed(route) = &mut self.state else { return None };
        if route.upkeep.gate.is_some() {
            return None;
        }
        let (left, overlap) = (route.itinerary.remaining(), STAGE_OVERLAP * context.spec().length);
        match route.sequel {
            Sequel::AtOnce => return route.itinerary.splice_at(0.0, 0.0).map(Purpose::NextStage),
            Sequel::FromRest => return None,
            Sequel::NearTheEnd => {}
        }
        if route.is_staged() && left < overlap + lead(context, STAGE_LEAD) {
            let splice = route.itinerary.splice_at(overlap.min(left - lead(context, QUEUE_LEAD)), overlap);
            return Some(splice.map_or(Purpose::Needed, Purpose::NextStage));
        }
        if context.world.is_backlogged {
            // Each keeps its own beat, or all would begin in the tick that it clears.
            self.next_queue_look += if context.time() < self.next_queue_look { 0.0 } else { QUEUE_LOOK_SECONDS };
            return None;
        }
        match route.hope.take_if(|_| !orders.is_baking(context)) {
            Some(Purpose::ShortCut(_)) if route.falls_short.is_none() => {
                let to_beat = WORTHWHILE * route.remaining();
                return (length((aim.at - context.motion.centre).xy()) < to_beat).then_some(Purpose::ShortCut(to_beat));
            }
            Some(Purpose::RoundStalled) => {
                // Until a way round is found, the car keeps its place behind them.
                route.upkeep.queues_until = context.time() + RETRY_SECONDS;
                return Some(Purpose::RoundStalled);
            }
            Some(_) => return Some(Purpose::ShortCut(f32::INFINITY)),
            None if context.time() < self.next_queue_look || route.upkeep.edition.is_none() => return None,
            None => {}
        }
        let has_leap = || route.itinerary.ahead().any(|(_, sample)| sample.is_flown);
        let queue = crowd::queue_on(context, &route.itinerary).filter(|_| !has_leap());
        self.next_queue_look = context.time() + if queue.is_some() { RETRY_SECONDS } else { QUEUE_LOOK_SECONDS };
        if crowd::would_back_out(context) {
            return queue.map(Purpose::OutOfQueue);
        }
        Some(Purpose::RoundQueue(queue?, route.itinerary.splice_at(left - lead(context, QUEUE_LEAD), 0.0)?))
    }

    pub(super) fn plan(&mut self, orders: &Orders, context: &mut Context) {
        let Planning::Busy(attempt) = &mut self.planning else { return };
        let (Attempt { planner, edition, began, doubted }, now) = (&mut **attempt, context.time());
        if now > *began + TRAFFIC_PATIENCE {
            if planner.purpose.queue().is_some() {
                (self.planning, self.next_queue_look) = (Planning::Idle, now + RETRY_SECONDS);
                return;
            }
            planner.settle_for_queuing();
        }
        let mut budget = *context.work();
        let was_shoving = std::mem::replace(&mut context.mind.pushing.is_shoving, planner.through == Through::Wrecks);
        context.mind.is_fussy = planner.through == Through::Nothing;
        let poll = planner.advance(orders, context, &mut budget);
        (context.mind.pushing.is_shoving, context.mind.is_fussy) = (was_shoving, false);
        *context.work() = budget;
        context.mind.work.can_wait = planner.purpose.can_wait();
        let Poll::Ready(outcome) = poll else { return };
        doubted.take_if(|_| orders.is_loading(context));
        if matches!(outcome, Outcome::Failed(_))
            && orders.is_baking(context)
            && now < *doubted.get_or_insert(now) + BAKING_PATIENCE
        {
            return *planner = planner.afresh();
        }
        let (aim, purpose, edition) = (planner.asked.at, planner.purpose.clone(), *edition);
        self.planning = Planning::Idle;
        match (outcome, &mut self.state) {
            (Outcome::Route(found), _) => self.take_up(found, (aim, edition), &purpose, context),
            (Outcome::NoBetter | Outcome::TooFast, State::Routed(route))
                if matches!(purpose, Purpose::NextStage(_)) =>
            {
                match route.sequel {
                    Sequel::NearTheEnd => route.spoil_from(route.itinerary.remaining()),
                    _ => route.sequel = Sequel::FromRest,
                }
            }
            (Outcome::TooFast, _) if purpose.splice().is_none() => self.planning = Planning::AfterStopping,
            (Outcome::NoBetter | Outcome::TooFast, _) => {}
            (Outcome::Failed(why), _) => {
                // A mesh tells when the level changes, but not when loose things that were in the way have gone,
                // or the car has been pushed back onto it.
                let is_settled = edition.is_some() && !matches!(why, Unreachable::TooTight | Unreachable::StartOffMesh);
                let pause = RETRY_SECONDS * 2.0_f64.powi(self.failures.min(MOST_DOUBLINGS));
                self.failures = self.failures.saturating_add(1);
                self.stop_trying(
                    Status::Unreachable(why),
                    aim,
                    edition,
                    if is_settled { f64::INFINITY } else { now + pause },
                );
            }
        }
    }

    fn take_up(&mut self, found: Found, (aim, edition): (Vec3, Edition), purpose: &Purpose, context: &mut Context) {
        let Found { legs, falls_short, queues, beyond, ends_in_leap } = found;
        context.spend(legs.first().map_or(0, |leg| leg.samples.len() as u32) * LINE_WORK, false);
        let sequel = if ends_in_leap { Sequel::AtOnce } else { Sequel::NearTheEnd };
        let itinerary = match (purpose.splice(), self.route()) {
            (Some(splice), Some(route)) => route.itinerary.spliced(splice, legs),
            (Some(_), None) => None,
            (None, _) => {
                let mut itinerary = Itinerary::new(legs, false);
                let is_on_it = itinerary.catch_up(context);
                if !is_on_it && !purpose.is_optional() {
                    self.planning = Planning::AfterStopping;
                }
                is_on_it.then_some(itinerary)
            }
        };
        let Some(mut itinerary) = itinerary else { return self.next_queue_look = context.time() };
        if itinerary.is_overrun(context) && !matches!(purpose, Purpose::NextStage(_)) {
            // It keeps to its old way, or slows, and plans again from further on: at once, if it is nearing a queue.
            return self.next_queue_look = context.time();
        }
        let queues_until = context.time() + if queues { RETRY_SECONDS } else { 0.0 };
        let upkeep = Upkeep { edition, next_look: 0.0, queues_until, gate: None };
        let route = Route {
            itinerary,
            beyond,
            sequel,
            aim,
            falls_short,
            queues,
            upkeep,
            good_until: None,
            hope: None,
            intent: None,
        };
        let is_nearer = self.nearest.is_none_or(|least| route.remaining() < least - context.spec().length);
        if is_nearer || self.route().is_some_and(|route| route.aim != aim) {
            (self.setbacks, self.nearest) = (0, Some(route.remaining()));
        }
        self.routes_taken += u32::from(!matches!(purpose, Purpose::NextStage(_)));
        (self.state, self.failures) = (State::Routed(Box::new(route)), 0);
    }
}
