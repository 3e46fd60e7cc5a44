//! When a car takes a permit for its next passage, and when it gives one up.

use super::conflicts::Request;
use super::manner::Manner;
use super::neighbours::{Neighbours, driver_of};
use super::passages::Passage;
use super::trip::Trip;
use crate::context::{Context, Custody};
use crate::geometry::Side;
use crate::network::{Light, RoadNetwork};
use crate::traffic::{FORESIGHT, Obstruction, Reason, Wait, Wish};

/// It asks this many seconds and lengths before it would have to brake.
const ASKING: (f32, f32) = (0.9, 2.5);
/// It stops for amber if that takes at most this many times its usual braking, and for red with up to this share of
/// its brakes.
const AMBER_BRAKING: f32 = 1.2;
const RED_BRAKING: f32 = 0.8;
/// One that does not keep the rules goes on for this many seconds of red.
const RED_RUNNING: f64 = 2.0;
/// What a green light adds to a rank.
const GREEN_BONUS: u8 = 8;
/// It stands at a stop sign for this many seconds.
const STOP_SECONDS: f32 = 0.7;
/// Below this many m/s a sedan is waiting, and a car ahead is taken to stop where it now has to.
const CRAWL: f32 = 1.5;
/// Time in the queue counts for this share of time at the line, and a change of lane is waited for this share as long.
const QUEUING_SHARE: f32 = 0.4;
const CHANGING_SHARE: f32 = 0.3;
/// Each slow car ahead holds it back by this many seconds.
const HEADWAY: f32 = 1.2;
/// Others are told of the passage that it wants from this many lengths away, or sooner at speed.
const WISHING_LENGTHS: f32 = 8.0;

/// Why a car may not go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Refusal {
    Signal,
    /// It is behind another that has not got its own permit.
    Queue,
    /// There is no room beyond, or something stands in the passage.
    NoRoom,
    InTheWay(Obstruction),
    /// For other traffic.
    GiveWay,
}

impl Refusal {
    pub fn wait(self) -> Wait {
        match self {
            Self::InTheWay(by) => Wait { by, reason: Reason::InTheWay },
            Self::Signal => Wait { by: Obstruction::Scenery, reason: Reason::Signal },
            Self::Queue | Self::NoRoom | Self::GiveWay => Wait { by: Obstruction::Scenery, reason: Reason::GiveWay },
        }
    }
}

/// How a car stands with the passage that it wants.
#[derive(Clone, Debug, Default)]
pub(super) struct Waiting {
    pub wish: Option<Wish>,
    pub refusal: Option<Refusal>,
    /// Seconds for which it has waited for a gap, for room, and at a stop sign.
    for_gap: f32,
    pub for_room: f32,
    at_sign: f32,
    /// Seconds for which it will still queue behind whatever stands in its way.
    pub forbearance: f32,
    /// It will break the rules at this passage.
    pub is_unruly: bool,
    /// It waits further back than the line, for a long vehicle to turn.
    pub holds_back: bool,
    /// The side that it would like to change lanes to.
    pub indicator: Option<Side>,
}

impl Waiting {
    pub fn new(manner: &Manner, context: &mut Context) -> Self {
        let lawfulness = manner.character.lawfulness;
        Self { is_unruly: lawfulness < 1.0 && context.random() >= lawfulness, ..Self::default() }
    }
}

impl Trip {
    pub fn is_near_enough_to_ask(&self, context: &Context) -> bool {
        let (speed, manner) = (context.actor().speed, self.manner());
        let range = manner.stopping_distance(speed) + ASKING.0 * speed + ASKING.1 * manner.length();
        self.wanted().is_some_and(|passage| passage.from - self.along() < range || self.waiting.holds_back)
    }

    pub fn review_permits(
        &mut self,
        elapsed: f32,
        neighbours: &Neighbours,
        network: &RoadNetwork,
        context: &mut Context,
    ) {
        let is_crawling = context.actor().speed < CRAWL * self.manner().scale;
        let is_lost = |(passage, &order): (&Passage, &f64)| {
            let can_stop = self.along() + self.manner().stopping_distance(context.actor().speed)
                < passage.from + self.manner().scale;
            let is_shut = |refusal| refusal == Refusal::Queue || can_stop;
            !self.has_entered(passage)
                && (self.must_stop_for_light(passage, network, context)
                    || self.find_room(passage, order, neighbours, context).is_err_and(is_shut))
        };
        let kept = self.passages().iter().zip(&self.orders).position(is_lost);
        // One that is making room goes after all who asked meanwhile.
        self.orders.truncate(if context.mind.custody == Custody::Diverted { 0 } else { kept.unwrap_or(usize::MAX) });
        self.waiting.refusal = None;
        while let Some(&passage) = self.wanted().filter(|_| self.is_near_enough_to_ask(context)) {
            match self.ask(&passage, neighbours, network, context) {
                Ok(order) => self.orders.push_back(order),
                Err(refusal) => {
                    self.waiting.refusal = Some(refusal);
                    break;
                }
            }
            self.waiting = Waiting { forbearance: self.waiting.forbearance, ..Waiting::new(self.manner(), context) };
        }
        let Some(&passage) = self.wanted() else { return self.waiting.wish = None };
        let (away, is_stopped) = (passage.from - self.along(), self.must_stop_for_light(&passage, network, context));
        let insists = self.waiting.refusal == Some(Refusal::GiveWay) && self.is_out_of_patience(&passage);
        let (length, waiting) = (self.way.manner.length(), &mut self.waiting);
        if is_crawling {
            match waiting.refusal {
                _ if is_stopped => {}
                Some(Refusal::GiveWay) => waiting.for_gap += elapsed,
                Some(Refusal::NoRoom | Refusal::InTheWay(_)) => waiting.for_room += elapsed,
                _ => waiting.for_gap += QUEUING_SHARE * elapsed,
            }
            waiting.at_sign += if context.actor().is_standing() && away < 0.5 * length { elapsed } else { 0.0 };
        }
        let is_ready = !is_stopped
            && waiting.refusal.map_or(!is_crawling, |refusal| {
                refusal == Refusal::GiveWay || refusal == Refusal::Queue && !is_crawling
            });
        let is_near = away < FORESIGHT * context.actor().speed + WISHING_LENGTHS * length;
        waiting.wish = is_near.then(|| Wish {
            stretch: (passage.from, passage.to),
            is_ready,
            insists,
            bonus: bonus(&passage, network, context),
        });
    }

    /// The order of a permit for `passage`, if it may have one now.
    pub fn ask(
        &self,
        passage: &Passage,
        neighbours: &Neighbours,
        network: &RoadNetwork,
        context: &Context,
    ) -> Result<f64, Refusal> {
        let (manner, waiting) = (self.manner(), &self.waiting);
        let after = self.orders.back().copied().unwrap_or(f64::MIN);
        if self.has_entered(passage) {
            // It was put there, and the sooner it is out the better.
            return Ok(context.time().max(after.next_up()));
        }
        let must_halt = passage.gate.and_then(|gate| network.layout[gate].turn).is_some_and(|turn| turn.must_stop)
            && passage.is_controlled
            && waiting.at_sign < STOP_SECONDS
            && !waiting.is_unruly;
        if must_halt || self.must_stop_for_light(passage, network, context) {
            return Err(Refusal::Signal);
        }
        self.find_room(passage, f64::MAX, neighbours, context)?;
        let ahead = neighbours.bodies(context).filter(|(body, _)| body.leads.is_some() && body.contact < passage.to);
        // A change of lane can put a car close behind another that is much slower.
        let rests = self.along() + manner.stopping_distance(context.actor().speed);
        if passage.gate.is_none()
            && ahead.clone().any(|(body, _)| body.contact + manner.stopping_distance(body.leads.unwrap_or(0.0)) < rests)
        {
            return Err(Refusal::GiveWay);
        }
        let slow = ahead.clone().filter(|(body, _)| body.leads.is_some_and(|speed| speed < 2.0 * CRAWL * manner.scale));
        let permits = ahead.filter_map(|(_, other)| driver_of(other, context).on_road()?.permits.last());
        let is_amber = passage.gate.and_then(|gate| network.light(gate, context.time())) == Some(Light::Amber);
        let request = Request {
            passage,
            after: permits.fold(after, |latest, permit| latest.max(permit.order)),
            delay: HEADWAY * slow.count() as f32,
            bonus: bonus(passage, network, context),
            insists: self.is_out_of_patience(passage) || is_amber || waiting.is_unruly && passage.gate.is_some(),
        };
        self.find_order(&request, neighbours, context).ok_or(Refusal::GiveWay)
    }

    fn is_out_of_patience(&self, passage: &Passage) -> bool {
        self.waiting.for_gap
            > self.manner().character.patience * if passage.gate.is_some() { 1.0 } else { CHANGING_SHARE }
    }

    /// Whether a light, as it is or as it will be when the car gets there, tells it to stop where it still can.
    fn must_stop_for_light(&self, passage: &Passage, network: &RoadNetwork, context: &Context) -> bool {
        // A pass that runs up to a stop line would leave the car waiting on the wrong side of the road.
        let leads_to = |next: &&Passage| self.route.pass.is_some() && passage.gate.is_none() && next.from == passage.to;
        let passage = self.passages().iter().find(leads_to).unwrap_or(passage);
        let Some(gate) = passage.gate.filter(|_| passage.is_controlled) else { return false };
        let Some(light) = network.light(gate, context.time()) else { return false };
        let (manner, speed) = (self.manner(), context.actor().speed);
        let (away, seconds) = (
            passage.from + manner.standoff() - manner.nose - self.along(),
            f64::from(self.seconds_to(passage.from + manner.scale, speed)),
        );
        let is_red_at = |seconds: f64| network.light(gate, context.time() + seconds) == Some(Light::Red);
        let can_stop = |braking: f32| 0.5 * speed * speed < braking * away;
        let hardest = RED_BRAKING * context.core.ability.full_braking;
        let is_held = self.passages().iter().take(self.orders.len()).any(|held| held == passage);
        match light {
            _ if self.waiting.is_unruly && speed > CRAWL => {
                is_red_at(seconds - RED_RUNNING) && is_red_at(seconds) && can_stop(hardest)
            }
            Light::Red => can_stop(hardest),
            // Some programs have no amber.
            _ if is_red_at(seconds) => can_stop(hardest),
            // A car that has waited at the line for a gap takes the one that amber makes.
            Light::Amber if away < manner.length() && (is_held || self.waiting.for_gap > 0.0) => false,
            Light::Amber => can_stop(AMBER_BRAKING * manner.character.braking) || !is_held && can_stop(hardest),
            _ => false,
        }
    }

    /// The seconds that it needs to get to `along`, from `speed`.
    pub fn seconds_to(&self, along: f32, speed: f32) -> f32 {
        self.way.swath.seconds((self.along(), along), speed, self.manner().character.acceleration)
    }

    /// Whether the car could stand beyond `passage`, once those ahead of it and those with permits before `order` have.
    fn find_room(
        &self,
        passage: &Passage,
        order: f64,
        neighbours: &Neighbours,
        context: &Context,
    ) -> Result<(), Refusal> {
        let (manner, swath) = (self.manner(), &self.way.swath);
        let (spare, beyond) = (0.5 * manner.character.queue_gap, swath.body_at(passage.to + manner.length()).centre);
        let (mut place, mut taken) = (f32::INFINITY, 0.0);
        // A trailer's tug stands for both.
        for (body, other) in
            neighbours.bodies(context).rev().filter(|(body, other)| !(other.is_towed && body.leads.is_some()))
        {
            let user = other.on_road();
            let Some(speed) = body.leads else {
                if user.is_some() && other.is_standing() && body.contact < passage.to {
                    return Err(Refusal::InTheWay(Obstruction::of(other)));
                }
                continue;
            };
            let is_slow = speed < CRAWL * manner.scale;
            let ahead = match user {
                Some(user) if is_slow && !user.follows => user.limit - user.along,
                Some(user) => user.intended - user.along,
                None if other.is_fixture() && self.waiting.forbearance == 0.0 => continue,
                None if is_slow => 0.0,
                None => f32::INFINITY,
            };
            let contact = body.contact - other.tail();
            let rests = contact + ahead.max(0.0);
            let turns_off = |user: &crate::traffic::RoadUser| {
                let there = user.swath.body_at(user.along + passage.to - body.contact).centre.at;
                body.contact < passage.to && beyond.local(there).y.abs() > manner.width
            };
            if rests < passage.from + spare {
                return Err(Refusal::Queue);
            } else if !user.is_some_and(|user| turns_off(user) && !user.permits.is_empty()) {
                place = rests.min(place - user.map_or(other.size + 2.0 * spare, |user| user.queue_length));
            }
        }
        for (_, user) in neighbours.users(context) {
            if let Some(permit) = user.permits.iter().find(|permit| permit.exit == passage.exit && permit.order < order)
            {
                taken += user.queue_length;
                place = place.min(passage.to + user.intended - permit.to + taken - user.queue_length);
            }
        }
        if place - taken >= passage.to + spare { Ok(()) } else { Err(Refusal::NoRoom) }
    }
}

fn bonus(passage: &Passage, network: &RoadNetwork, context: &Context) -> u8 {
    if passage.gate.and_then(|gate| network.light(gate, context.time())) == Some(Light::Green) {
        GREEN_BONUS
    } else {
        0
    }
}
