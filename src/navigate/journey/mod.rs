//! Where a car stands on its way to a goal, and the driving of its route.

mod doors;
mod planning;

use doors::Doors;
use planning::Planning;

use super::aim::Aim;
use super::itinerary::{Itinerary, Stride};
use super::planner::{Purpose, is_at_rest};
use super::upkeep::{Edition, Upkeep};
use super::{Orders, crowd};
use crate::context::{Context, Custody, Progress, Proposal, Status, Unreachable};
use crate::control::Intent;
use crate::geometry::{OriginShift, Shift, Vec3, length, wrap};

/// A goal is never planned for again for a move or a turn of less than this share of its tolerance.
const TOLERANCE_SHARE: f32 = 0.4;
/// Seconds before it tries again, where no change of a mesh will tell it when to.
const RETRY_SECONDS: f64 = 5.0;
/// After this many routes that got it no nearer, a car is blocked.
const MOST_SETBACKS: u32 = 10;
/// The share of its brakes with which a car pulls up to plan.
const PULLING_UP: f32 = 0.5;
/// Above this many m/s, for a sedan, a goal that is moving on is stopped for in this share of the usual distance. That
/// is still within the brakes, should it stop dead.
const CHASING_SPEED: f32 = 8.0;
const CHASING_STOP_SHARE: f32 = 0.8;

#[derive(Clone, Debug)]
struct Route {
    itinerary: Itinerary,
    /// The corridor that is still to be fitted, after the itinerary.
    beyond: Vec<Vec3>,
    sequel: Sequel,
    /// Where the goal was when it was planned.
    aim: Vec3,
    falls_short: Option<Unreachable>,
    /// It is known to run through cars that stand.
    queues: bool,
    upkeep: Upkeep,
    /// The car must stop with this much of its itinerary left: it is spoilt beyond there.
    good_until: Option<f32>,
    /// A reason to look for a better one, when the planner is free.
    hope: Option<Purpose>,
    intent: Option<Intent>,
}

/// When the stage after a route's itinerary is planned.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Sequel {
    NearTheEnd,
    /// The itinerary ends in a leap, whose speed depends on what follows.
    AtOnce,
    /// No way leads on from that leap without a stop.
    FromRest,
}

impl Route {
    fn is_staged(&self) -> bool {
        !self.beyond.is_empty()
    }

    fn remaining(&self) -> f32 {
        self.itinerary.remaining() + self.beyond.windows(2).map(|pair| length((pair[1] - pair[0]).xy())).sum::<f32>()
    }

    /// The car must not go more than `metres` further on it.
    fn spoil_from(&mut self, metres: f32) {
        let until = (self.itinerary.remaining() - metres).max(0.0);
        self.good_until = Some(self.good_until.map_or(until, |known| known.max(until)));
    }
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
enum State {
    #[default]
    Unrouted,
    Routed(Box<Route>),
    Resting(Rest),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Journey {
    state: State,
    planning: Planning,
    doors: Doors,
    next_queue_look: f64,
    next_try: f64,
    /// A route has led into something that it did not know of.
    was_led_astray: bool,
    /// The goal's heading, if it had one, when the car last planned.
    heading: Option<Option<f32>>,
    routes_taken: u32,
    /// Planners that have failed since the last route.
    failures: i32,
    /// The shortest route that it has had, and how many have come to nothing since.
    nearest: Option<f32>,
    setbacks: u32,
    travelled: f32,
}

impl Journey {
    /// The metres travelled, and where the goal was if the car has arrived: all that a saved game keeps.
    pub fn to_saved(&self) -> (f32, Option<Vec3>) {
        (self.travelled, self.arrival())
    }

    pub fn restore(travelled: f32, reached: Option<Vec3>) -> Self {
        let rest = |aim| Rest { status: Status::Arrived, aim, edition: Edition::default(), until: f64::INFINITY };
        Self { travelled, state: reached.map(rest).map_or(State::Unrouted, State::Resting), ..Self::default() }
    }

    fn arrival(&self) -> Option<Vec3> {
        if let State::Resting(Rest { status: Status::Arrived, aim, .. }) = self.state { Some(aim) } else { None }
    }

    pub fn has_arrived(&self) -> bool {
        self.arrival().is_some()
    }

    pub fn has_stopped_trying(&self) -> bool {
        matches!(self.state, State::Resting(_))
    }

    fn route(&self) -> Option<&Route> {
        if let State::Routed(route) = &self.state { Some(route) } else { None }
    }

    pub fn ahead(&self) -> impl Iterator<Item = Vec3> {
        self.route().into_iter().flat_map(|route| {
            let fitted = route.itinerary.ahead().map(|(_, sample)| sample.pose.at.push(sample.height));
            fitted.chain(route.beyond.iter().copied())
        })
    }

    /// Where its route leads.
    pub fn goal(&self) -> Option<Vec3> {
        self.route().map(|route| route.aim)
    }

    #[cfg(feature = "navmesh")]
    pub fn is_searching(&self) -> bool {
        self.planning.purpose().is_some()
    }

    /// The rear axle's way from here, with distances, while the route is good and leads forwards.
    #[cfg(feature = "navmesh")]
    pub fn onwards(&self) -> impl Iterator<Item = (f32, &crate::plan::Sample)> {
        let route = self.route().filter(|route| route.good_until.is_none() && route.itinerary.is_on_last_leg());
        route.into_iter().flat_map(|route| route.itinerary.ahead())
    }

    pub fn routes_taken(&self) -> u32 {
        self.routes_taken
    }

    /// The mesh and the goal, if the car is about to look for a corridor.
    #[cfg(feature = "navmesh")]
    pub fn wanted_goal(&self) -> Option<(crate::context::NavMeshId, Vec3)> {
        let Planning::Busy(attempt) = &self.planning else { return None };
        Some((attempt.edition?.0, attempt.planner.wanted_goal()?))
    }

    pub fn advance(&mut self, orders: &Orders, aim: &Aim, context: &mut Context) -> Proposal {
        self.heading.get_or_insert(orders.heading);
        context.mind.destination = Some(aim.at.xy());
        let custody = context.mind.custody;
        if !orders.stops && self.arrival().is_none() && aim.is_reached(context) {
            return self.arrive(orders, aim, context);
        }
        if let Some(intent) =
            self.route().filter(|_| custody == Custody::Diverted).and_then(|route| route.intent.clone())
        {
            return intent.into();
        }
        if custody.is_regained() {
            // After backing off for traffic the route is as good as ever, and a jam would otherwise starve the planners.
            let holds = |route: &Route| route.good_until.is_none() && route.itinerary.can_be_rejoined(context);
            if (context.mind.is_recoupled || !self.route().is_some_and(holds)) && self.arrival().is_none() {
                self.state = State::Unrouted;
            }
            self.planning = Planning::Idle;
        }
        if let Some(reached) = self.arrival() {
            if reached == aim.at && !self.has_turned(orders) || aim.is_reached(context) {
                return Proposal::Stop(Status::Arrived);
            }
            self.state = State::Unrouted;
        }
        let is_under_way = self.route().is_some_and(|route| !route.itinerary.is_held());
        if is_at_rest(context) && !is_under_way && aim.is_reached(context) {
            return self.arrive(orders, aim, context);
        }
        self.travelled += context.motion.speed.abs() * context.step();
        let braking = context.actor().braking_distance() + context.spec().length;
        // Once it cannot stop before a lip, no other route is of any use until it has landed.
        let is_free = context.mind.terrain.flight.is_none_or(|flight| flight.lip > braking);
        if is_at_rest(context) || is_free && (context.motion.grounded || self.route().is_some()) {
            self.consider_planning(orders, aim, context);
            self.plan(orders, context);
        }
        if matches!(self.planning.purpose(), Some(Purpose::OutOfQueue(_))) {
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
        (self.setbacks, self.nearest, self.doors) = (0, None, Doors::default());
        self.stop_trying(Status::Arrived, aim.at, orders.edition(context), f64::INFINITY)
    }

    fn stop_trying(&mut self, status: Status, aim: Vec3, edition: Edition, until: f64) -> Proposal {
        (self.state, self.planning) = (State::Resting(Rest { status, aim, edition, until }), Planning::Idle);
        Proposal::Stop(status)
    }

    fn drive(&mut self, orders: &Orders, aim: &Aim, context: &mut Context) -> Proposal {
        let route = match &mut self.state {
            State::Routed(route) => route,
            State::Unrouted => return Proposal::Stop(Status::Planning),
            State::Resting(rest) => return Proposal::Stop(rest.status),
        };
        let stride = route.itinerary.advance(context);
        let remaining = route.itinerary.remaining();
        context.mind.progress = Some(Progress { travelled: self.travelled, remaining: route.remaining(), laps: 0 });
        let mut intent = match stride {
            Stride::Drive(intent) => intent,
            Stride::Done if aim.is_reached(context) => return self.arrive(orders, aim, context),
            Stride::Done | Stride::Adrift => {
                let (is_done, planned_for, edition) = (matches!(stride, Stride::Done), route.aim, route.upkeep.edition);
                if let Some(why) = route.falls_short.filter(|_| is_done) {
                    return self.stop_trying(Status::Unreachable(why), planned_for, edition, f64::INFINITY);
                }
                self.setbacks += u32::from(planned_for == aim.at);
                if self.setbacks > MOST_SETBACKS {
                    (self.setbacks, self.nearest) = (0, None);
                    return self.stop_trying(Status::Blocked, aim.at, edition, context.time() + RETRY_SECONDS);
                }
                self.was_led_astray |= !is_done;
                (self.state, self.planning) = (State::Unrouted, Planning::AfterStopping);
                return Proposal::Stop(Status::Planning);
            }
        };
        let (speed, braking) = (context.motion.speed, context.core.ability.braking);
        match self.planning.purpose() {
            Some(Purpose::NextStage(splice)) => {
                intent.stop = intent.stop.min(remaining - splice.remaining - 0.5 * context.spec().width);
            }
            None if matches!(self.planning, Planning::AfterStopping) => {
                let share = if orders.hurries || route.aim != aim.at { 1.0 } else { PULLING_UP };
                route.spoil_from(speed * speed / (2.0 * share * braking));
            }
            _ => {}
        }
        let slack = aim.slack(orders, context);
        if route.itinerary.is_on_last_leg() && route.falls_short.is_none() && !route.is_staged() {
            let moved_on = route.itinerary.leaves_towards().dot(&(aim.at - route.aim).xy());
            if moved_on > 0.0 && speed > CHASING_SPEED * context.core.ability.speed_scale {
                intent.stop = (intent.stop + moved_on) / CHASING_STOP_SHARE;
            }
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
        if let Some(gate) = &mut route.upkeep.gate {
            intent.stop = intent.stop.min(remaining - gate.remaining);
            // A queue at the gate waits no longer than its head does.
            gate.patience -= if is_at_rest(context) { context.step() } else { 0.0 };
            if gate.patience < 0.0 {
                route.spoil_from(intent.stop);
            } else if is_at_rest(context) && intent.stop < context.spec().width {
                return Proposal::Stop(Status::Waiting);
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

impl Shift for Journey {
    fn shift(&mut self, by: &mut OriginShift) {
        match &mut self.state {
            State::Unrouted => {}
            State::Resting(rest) => by.in_plan(&mut rest.aim),
            State::Routed(route) => {
                route.itinerary.shift(by);
                route.intent.shift(by);
                route.beyond.iter_mut().chain([&mut route.aim]).for_each(|at| by.in_plan(at));
            }
        }
        self.doors.shift(by);
        // Whatever called for a search will call for it again.
        if matches!(self.planning, Planning::Busy(_)) {
            self.planning = Planning::Idle;
        }
    }
}
