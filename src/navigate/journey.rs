//! The route that a car is on, and when to look for another.

use std::task::Poll;

use super::Orders;
use super::aim::Aim;
use super::crowd;
use super::itinerary::{Itinerary, Stride};
use super::planner::{Found, Outcome, Planner, is_at_rest};
use super::upkeep::{Edition, News, Upkeep};
use crate::context::Custody;
use crate::context::{Context, Progress, Proposal, Status, Unreachable};
use crate::control::Intent;
use crate::geometry::{Vec3, length, wrap};
use crate::plan::Sample;

/// A way that opens is taken if it is shorter than this share of what remains.
const WORTHWHILE: f32 = 0.9;
/// A goal is planned for again when it has moved by this share of the distance to it.
const GOAL_MOVE: f32 = 0.1;
/// And never for a move or a turn of less than this share of its tolerance.
const TOLERANCE_SHARE: f32 = 0.4;
/// Seconds before it tries again, where no change of a mesh will tell it when to.
const RETRY_SECONDS: f64 = 5.0;
/// That time doubles with each failure, up to this many times.
const MOST_DOUBLINGS: i32 = 3;
const QUEUE_LOOK_SECONDS: f64 = 1.0;
/// How long a car waits for a mesh to be baked before it takes "no route" for an answer, in seconds.
const BAKING_PATIENCE: f64 = 3.0;
/// How long a car looks for a way round others that are held up too, in seconds.
const TRAFFIC_PATIENCE: f64 = 6.0;
/// After this many routes that got it no nearer, a car is blocked.
const MOST_FRUITLESS: u32 = 10;
/// The share of its brakes with which a car pulls up to plan.
const PULLING_UP: f32 = 0.5;

#[derive(Clone, Debug)]
struct Route {
    itinerary: Itinerary,
    /// Where the goal was when it was planned.
    aim: Vec3,
    falls_short: Option<Unreachable>,
    /// It is known to run through cars that stand.
    queues: bool,
    /// The car must stop with this much of it left: it is spoilt beyond there.
    good_until: Option<f32>,
    intent: Option<Intent>,
}

/// Why a car has stopped trying.
#[derive(Clone, Debug)]
struct Rest {
    status: Status,
    aim: Vec3,
    edition: Edition,
    until: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Journey {
    route: Option<Route>,
    planner: Option<Box<Planner>>,
    /// The mesh and the time when the planner began.
    began: (Edition, f64),
    /// It plans next when it has stopped.
    must_stop: bool,
    /// It may have a shorter way to look for.
    curious: bool,
    rest: Option<Rest>,
    upkeep: Upkeep,
    next_queue_look: f64,
    /// A route has led into something that it did not know of.
    wary: bool,
    /// The goal's heading, if it had one, when the car last planned.
    heading: Option<Option<f32>>,
    routes_taken: u32,
    /// Planners that have failed since the last route.
    failures: i32,
    /// Routes since it was last nearer than ever, and how near that was.
    fruitless: (u32, Option<f32>),
    travelled: f32,
}

impl Journey {
    /// The metres travelled, and where the goal was if the car has arrived: all that a saved game keeps.
    pub fn to_saved(&self) -> (f32, Option<Vec3>) {
        (self.travelled, self.rest.as_ref().filter(|rest| rest.status == Status::Arrived).map(|rest| rest.aim))
    }

    pub fn restore(travelled: f32, reached: Option<Vec3>) -> Self {
        let rest = |aim| Rest { status: Status::Arrived, aim, edition: Edition::default(), until: f64::INFINITY };
        Self { travelled, rest: reached.map(rest), ..Self::default() }
    }

    pub fn ahead(&self) -> impl Iterator<Item = &Sample> {
        self.route.iter().flat_map(|route| route.itinerary.ahead()).map(|(_, sample)| sample)
    }

    pub fn routes_taken(&self) -> u32 {
        self.routes_taken
    }

    /// The mesh and the goal, if the car is about to look for a corridor.
    #[cfg(feature = "navmesh")]
    pub fn wanted_goal(&self) -> Option<(crate::context::NavMeshId, Vec3)> {
        Some((self.began.0?.0, self.planner.as_ref()?.wanted_goal()?))
    }

    pub fn advance(&mut self, orders: &Orders, aim: &Aim, context: &mut Context) -> Proposal {
        self.heading.get_or_insert(orders.heading);
        let mind = &context.mind;
        if let Some(intent) = self.route.as_ref().and_then(|route| route.intent.clone())
            && mind.custody == Custody::Diverted
        {
            return intent.into();
        }
        if mind.custody.is_regained() {
            // After backing off for traffic the route is as good as ever, and a jam would otherwise starve the planners.
            self.route.take_if(|route| route.good_until.is_some() || !route.itinerary.can_be_rejoined(context));
            self.planner = None;
            self.rest.take_if(|rest| rest.status != Status::Arrived);
        }
        if let Some(rest) = self.rest.as_ref().filter(|rest| rest.status == Status::Arrived) {
            if rest.aim == aim.at && !self.has_turned(orders) || aim.is_reached(context) {
                return Proposal::Stop(Status::Arrived);
            }
            self.rest = None;
        }
        let is_under_way = self.route.as_ref().is_some_and(|route| !route.itinerary.is_held());
        if (!orders.stops || is_at_rest(context) && !is_under_way) && aim.is_reached(context) {
            return self.arrive(orders, aim, context);
        }
        self.travelled += context.motion.speed.abs() * context.step();
        self.consider_planning(orders, aim, context);
        self.consider_queues(orders, aim, context);
        self.plan(orders, context);
        if self.planner.as_ref().is_some_and(|planner| planner.leaves_gridlock()) {
            // This also keeps recovery from shuffling the car about, which would spoil the search.
            return Proposal::Stop(Status::Planning);
        }
        self.drive(orders, aim, context)
    }

    fn has_turned(&self, orders: &Orders) -> bool {
        match (self.heading.flatten(), orders.heading) {
            (Some(planned), Some(now)) => wrap(now - planned).abs() > TOLERANCE_SHARE * orders.heading_tolerance,
            (planned, now) => planned.is_none() && now.is_some(),
        }
    }

    fn arrive(&mut self, orders: &Orders, aim: &Aim, context: &mut Context) -> Proposal {
        context.mind.progress = Some(Progress { travelled: self.travelled, remaining: 0.0, laps: 0 });
        self.fruitless = (0, None);
        self.stop_trying(Status::Arrived, aim.at, orders.edition(context), f64::INFINITY)
    }

    fn stop_trying(&mut self, status: Status, aim: Vec3, edition: Edition, until: f64) -> Proposal {
        (self.route, self.planner, self.must_stop) = (None, None, false);
        self.rest = Some(Rest { status, aim, edition, until });
        Proposal::Stop(status)
    }

    fn consider_planning(&mut self, orders: &Orders, aim: &Aim, context: &mut Context) {
        let distance = length((aim.at - context.motion.centre).xy());
        let has_turned = self.has_turned(orders);
        let has_moved = |from: Vec3| {
            has_turned || (aim.at - from).norm() > (GOAL_MOVE * distance).max(TOLERANCE_SHARE * orders.tolerance)
        };
        let mut to_beat = f32::INFINITY;
        let wanted = match (&mut self.route, &self.rest) {
            (Some(route), _) => {
                let remaining = route.itinerary.remaining();
                let news = self.upkeep.news(orders, aim, &route.itinerary, context);
                match news.map(|news| if route.queues && matches!(news, News::Car(_)) { News::Queue } else { news }) {
                    Some(News::Queue) => {
                        // Until a way round is found, the car keeps its place behind them.
                        (to_beat, self.upkeep.next_look) = (f32::MAX, context.time() + RETRY_SECONDS);
                    }
                    Some(News::Spoilt(after) | News::Car(after)) => {
                        let until = (remaining - after + context.spec().length).max(0.0);
                        route.good_until = Some(route.good_until.map_or(until, |known| known.max(until)));
                    }
                    #[cfg(feature = "navmesh")]
                    Some(News::Opening) => self.curious = true,
                    None => {}
                }
                let must = route.good_until.is_some() || has_moved(route.aim);
                let may = self.curious && self.planner.is_none() && !orders.is_baking(context);
                if may && route.falls_short.is_none() && to_beat.is_infinite() {
                    to_beat = WORTHWHILE * remaining;
                }
                self.curious &= !may;
                if must {
                    to_beat = f32::INFINITY;
                }
                must || to_beat == f32::MAX || may && distance < to_beat
            }
            (None, Some(rest)) => {
                let has_changed = orders.edition(context) != rest.edition && !orders.is_baking(context);
                has_changed || context.time() >= rest.until || has_moved(rest.aim)
            }
            (None, None) => true,
        };
        let is_reversing = context.motion.speed < 0.0 && !is_at_rest(context);
        // A car that has stopped to plan has given its route up, whatever the reason was.
        let wanted = wanted || self.must_stop;
        self.must_stop = (self.must_stop || wanted && is_reversing && to_beat.is_infinite()) && !is_at_rest(context);
        if wanted && self.planner.is_none() && !self.must_stop && !is_reversing {
            self.planner = Some(Box::new(Planner::new(aim.clone(), to_beat, self.wary)));
            self.heading = Some(orders.heading);
            self.began = (orders.edition(context), context.time());
        }
    }

    fn consider_queues(&mut self, orders: &Orders, aim: &Aim, context: &Context) {
        let gives_way =
            |planner: &Planner| planner.is_optional() && !planner.leaves_gridlock() && crowd::would_back_out(context);
        let is_free =
            !self.must_stop && context.time() >= self.next_queue_look && self.planner.as_deref().is_none_or(gives_way);
        let Some(route) = self.route.as_ref().filter(|_| is_free && self.upkeep.edition.is_some()) else { return };
        let jam = crowd::jam(context, &route.itinerary);
        self.next_queue_look = context.time() + if jam.is_some() { RETRY_SECONDS } else { QUEUE_LOOK_SECONDS };
        let Some(jam) = jam else { return };
        self.planner = Some(Box::new(Planner::round(aim.clone(), jam)));
        self.began = (orders.edition(context), context.time());
    }

    fn plan(&mut self, orders: &Orders, context: &mut Context) {
        let Some(planner) = &mut self.planner else { return };
        if context.time() > self.began.1 + TRAFFIC_PATIENCE {
            if planner.leaves_gridlock() {
                (self.planner, self.next_queue_look) = (None, context.time() + RETRY_SECONDS);
                return;
            }
            planner.settle_for_queuing();
        }
        let mut budget = *context.work();
        let poll = planner.advance(orders, context, &mut budget);
        *context.work() = budget;
        context.mind.work.can_wait = planner.can_wait(context);
        let Poll::Ready(outcome) = poll else { return };
        let (aim, is_optional) = (planner.aim.at, planner.is_optional());
        match outcome {
            Outcome::Route(found) => self.take_up(found, aim, is_optional, context),
            Outcome::NoBetter => {}
            Outcome::TooFast => self.must_stop = true,
            Outcome::Failed(_) if orders.is_baking(context) && context.time() < self.began.1 + BAKING_PATIENCE => {
                **planner = Planner::new(planner.aim.clone(), f32::INFINITY, self.wary);
                return;
            }
            Outcome::Failed(why) => {
                // A mesh tells when the level changes, but not when loose things that were in the way have gone.
                let is_settled = self.began.0.is_some() && why != Unreachable::TooTight;
                let pause = RETRY_SECONDS * 2.0_f64.powi(self.failures.min(MOST_DOUBLINGS));
                let until = if is_settled { f64::INFINITY } else { context.time() + pause };
                self.failures = self.failures.saturating_add(1);
                self.stop_trying(Status::Unreachable(why), aim, self.began.0, until);
            }
        }
        self.planner = None;
    }

    fn take_up(&mut self, found: Found, aim: Vec3, is_optional: bool, context: &Context) {
        let mut itinerary = Itinerary::new(found.legs, false);
        let has_left_it = !itinerary.catch_up(context);
        if has_left_it {
            self.must_stop = !is_optional;
        }
        if has_left_it || itinerary.is_overrun(context) {
            // It keeps to its old way, or slows, and plans again from further on: at once, if it is nearing a queue.
            self.next_queue_look = context.time();
            return;
        }
        let remaining = itinerary.remaining();
        let is_nearer = self.fruitless.1.is_none_or(|least| remaining < least - context.spec().length);
        let is_new_goal = self.route.as_ref().is_some_and(|route| route.aim != aim);
        self.fruitless =
            if is_nearer || is_new_goal { (0, Some(remaining)) } else { (self.fruitless.0, self.fruitless.1) };
        self.route = Some(Route {
            itinerary,
            aim,
            falls_short: found.falls_short,
            queues: found.queues,
            good_until: None,
            intent: None,
        });
        let pause = if found.queues { RETRY_SECONDS } else { 0.0 };
        self.upkeep = Upkeep { edition: self.began.0, next_look: context.time() + pause };
        (self.rest, self.failures, self.routes_taken) = (None, 0, self.routes_taken + 1);
    }

    fn drive(&mut self, orders: &Orders, aim: &Aim, context: &mut Context) -> Proposal {
        let Some(route) = &mut self.route else {
            return Proposal::Stop(self.rest.as_ref().map_or(Status::Planning, |rest| rest.status));
        };
        let stride = route.itinerary.advance(context);
        let remaining = route.itinerary.remaining();
        context.mind.progress = Some(Progress { travelled: self.travelled, remaining, laps: 0 });
        let mut intent = match stride {
            Stride::Drive(intent) => intent,
            Stride::Done if aim.is_reached(context) => return self.arrive(orders, aim, context),
            Stride::Done | Stride::Adrift => {
                let (is_done, planned_for) = (matches!(stride, Stride::Done), route.aim);
                if let Some(why) = route.falls_short.filter(|_| is_done) {
                    return self.stop_trying(Status::Unreachable(why), planned_for, self.upkeep.edition, f64::INFINITY);
                }
                self.fruitless.0 += u32::from(planned_for == aim.at);
                if self.fruitless.0 > MOST_FRUITLESS {
                    self.fruitless = (0, None);
                    return self.stop_trying(
                        Status::Blocked,
                        aim.at,
                        self.upkeep.edition,
                        context.time() + RETRY_SECONDS,
                    );
                }
                self.wary |= !is_done;
                (self.route, self.planner, self.must_stop) = (None, None, true);
                return Proposal::Stop(Status::Planning);
            }
        };
        let (speed, braking) = (context.motion.speed, context.core.ability.braking);
        if self.must_stop {
            let until = remaining - speed * speed / (2.0 * PULLING_UP * braking);
            route.good_until = Some(route.good_until.map_or(until, |known| known.max(until)));
        }
        let slack = aim.slack(orders, context);
        if route.itinerary.is_on_last_leg() && route.falls_short.is_none() {
            if !orders.stops && aim.tolerance > context.spec().width {
                // It is in the clear to the end of its route, and may take what braking needs beyond that.
                intent.stop += aim.tolerance;
            } else if slack > 0.0 && orders.stops {
                let to_go = length((aim.at - context.motion.centre).xy()) - slack;
                let is_near = remaining < 2.0 * aim.tolerance + speed * speed / braking && aim.is_level(context);
                // To stop at the edge of a rally point would shut the others out.
                if is_near && !crowd::is_followed_to(context, aim) {
                    intent.stop = intent.stop.min(to_go);
                    if to_go < 0.5 * (aim.tolerance - slack) && is_at_rest(context) {
                        return self.arrive(orders, aim, context);
                    }
                }
            }
        }
        if let Some(until) = route.good_until {
            intent.stop = intent.stop.min(remaining - until);
            if is_at_rest(context) {
                return Proposal::Stop(Status::Planning);
            }
        }
        route.intent = Some(intent.clone());
        intent.into()
    }
}
