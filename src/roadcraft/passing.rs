//! Changes lane early where there is a gap, and gets past what is slow or has stopped.

use super::neighbours::{Body, Neighbours, driver_of};
use super::route::{Mark, Pass, Route};
use super::trip::Trip;
use crate::context::Context;
use crate::geometry::{Side, left_of};
use crate::network::RoadNetwork;
use crate::traffic::{Actor, Obstruction};

/// It thinks of another lane this often, in seconds.
const INTERVAL: f32 = 0.9;
/// A car that cruises below this share of its own speed is worth passing, once it is within this many seconds.
const SLOW_SHARE: f32 = 0.82;
const NEAR_SECONDS: f32 = 3.5;
/// A lane is worth changing to if nothing slower is on it for this many seconds.
const CLEAR_SECONDS: f32 = 6.0;
/// Within this many seconds of the last place for a change, it takes any gap.
const PRESSING_SECONDS: f32 = 8.0;
/// It passes what stands with this share of its width to spare, at this many m/s for a sedan.
const PASSING_ROOM: f32 = 0.45;
const PASSING_SPEED: f32 = 6.0;
/// It overtakes on the oncoming lane if that takes at most this many seconds, and ends this many before the junction.
const OVERTAKING: (f32, f32) = (16.0, 2.0);

impl Trip {
    pub fn consider_other_lanes(&mut self, neighbours: &mut Neighbours, network: &RoadNetwork, context: &Context) {
        (self.until_passing, self.waiting.indicator) = (INTERVAL, None);
        let (here, manner) = (self.mark(), *self.manner());
        if self.route.pass.is_some_and(|pass| self.is_yet_to_end(&pass)) {
            return;
        }
        let first = neighbours
            .bodies(context)
            .find(|(body, other)| body.leads.is_some() || body.is_opposed || other.is_fixture());
        let first = first.filter(|(body, _)| body.contact < self.way.end);
        let stopped = first.filter(|&(body, other)| self.must_go_round(body, other, network, context));
        if let Some(pass) = stopped.and_then(|(body, _)| self.way_round(body, neighbours, network, context)) {
            self.route.pass = Some(pass);
            self.orders.clear();
            self.relay(manner, network, context);
            return neighbours.look(self, context);
        }
        if self.is_in_passage()
            || !self.orders.is_empty() && self.passages()[0].gate.is_some()
            || network.layout[self.route[here.leg].lane].turn.is_some()
        {
            return;
        }
        let start = Mark { along: here.along + self.way.line.spacing(), ..here };
        let slow =
            first.and_then(|(body, other)| self.is_held_up_by(body, other, network, context).then_some((body, other)));
        let route =
            self.early_change(start, network, context).or_else(|| self.overtaking(start, slow?, network, context));
        if let Some(route) = route {
            self.try_route(route, neighbours, network, context);
        }
    }

    /// Whether something stays where it is, or has met the car in a lane that is used both ways and waits for it.
    fn must_go_round(&self, body: Body, other: &Actor, network: &RoadNetwork, context: &Context) -> bool {
        let waits_for_us = other.wait.is_some_and(|wait| wait.by == Obstruction::Driver(context.id()));
        other.is_fixture() && self.waiting.forbearance == 0.0
            || body.is_opposed
                && other.is_standing()
                && waits_for_us
                && other.on_road().is_some_and(|user| {
                    network.layout.lanes.get(user.lane as usize).is_some_and(|lane| lane.derived.is_shared)
                })
    }

    /// Takes up a route that leaves the lane at once, if it can have the permit for that.
    fn try_route(&mut self, route: Route, neighbours: &mut Neighbours, network: &RoadNetwork, context: &Context) {
        let mut trial = Self { route, ..self.clone() };
        trial.orders.clear();
        trial.relay(*self.manner(), network, context);
        neighbours.look(&trial, context);
        let passage = trial
            .wanted()
            .map(|passage| super::passages::Passage { from: passage.from.max(trial.along()), ..*passage });
        match passage
            .filter(|passage| !passage.is_controlled)
            .map(|passage| trial.ask(&passage, neighbours, network, context))
        {
            Some(Ok(order)) => {
                trial.orders.push_back(order);
                *self = trial;
            }
            _ => neighbours.look(self, context),
        }
    }

    fn is_held_up_by(&self, body: Body, other: &Actor, network: &RoadNetwork, context: &Context) -> bool {
        let cruise = self.manner().cruise(network.layout[self.route[self.mark().leg].lane].limit);
        let theirs = driver_of(other, context).on_road().map_or(other.speed, |user| user.cruise);
        theirs < SLOW_SHARE * cruise
            && !other.is_standing()
            && self.waiting.forbearance == 0.0
            && body.contact - self.along() < NEAR_SECONDS * context.actor().speed + 2.0 * self.manner().length()
    }

    /// The speed of the slowest thing in `lane` just ahead of the car, or none if something is alongside.
    fn pace_of(&self, lane: u32, network: &RoadNetwork, context: &Context) -> Option<f32> {
        let (me, lane, mut pace) = (context.actor(), &network.layout[lane], Some(f32::INFINITY));
        let abreast = lane.project(me.body.centre.at);
        let range = CLEAR_SECONDS * me.speed + 3.0 * self.manner().length();
        context.world.traffic.near(me, me.body.centre.at, range, |other| {
            let ahead = me.body.centre.local(other.body.centre.at).x;
            let off = lane.at(abreast + ahead).0.local(other.body.centre.at).y;
            if other.driver != me.driver
                && off.abs() < 0.5 * lane.width
                && ahead > -self.manner().length() - other.body.half.x
            {
                let theirs = other.on_road().filter(|_| !other.is_standing()).map_or(other.speed, |user| user.cruise);
                pace = pace.filter(|_| ahead > me.body.half.x + other.body.half.x).map(|pace| pace.min(theirs));
            }
        });
        pace
    }

    fn ramp_to(&self, lane: u32, network: &RoadNetwork, context: &Context) -> f32 {
        let (manner, lane) = (self.manner(), &network.layout[lane]);
        let speed = manner.cruise(lane.limit).min(context.actor().speed + manner.character.acceleration);
        manner.ramp(lane.width, speed).max(manner.rider(None).change)
    }

    /// The route with its next change of lane made now.
    fn early_change(&mut self, start: Mark, network: &RoadNetwork, context: &Context) -> Option<Route> {
        let next = self
            .route
            .onward(start.leg + 1)
            .first()
            .copied()
            .filter(|next| !network.layout[next.lane].derived.is_shared)?;
        let (swing, me, lane) = (next.swing?, context.actor(), self.route[start.leg].lane);
        let is_pressing = self.route[start.leg].to - swing.before - start.along < PRESSING_SECONDS * me.speed;
        let cruise = self.manner().cruise(network.layout[next.lane].limit);
        let least = self.pace_of(lane, network, context).unwrap_or(0.0).min(SLOW_SHARE * cruise);
        let pace = self.pace_of(next.lane, network, context);
        let side = if swing.aside < 0.0 { Side::Left } else { Side::Right };
        self.waiting.indicator = is_pressing.then_some(side);
        let mut route = pace.is_some_and(|pace| is_pressing || pace >= least).then(|| self.route.clone())?;
        route.hasten(start, self.ramp_to(next.lane, network, context), &network.layout).then_some(route)
    }

    /// A route past a slow car.
    fn overtaking(
        &self,
        start: Mark,
        (body, other): (Body, &Actor),
        network: &RoadNetwork,
        context: &Context,
    ) -> Option<Route> {
        let (layout, manner, me, leg) = (&*network.layout, self.manner(), context.actor(), self.route[start.leg]);
        let (lane, offside, mut route) = (&layout[leg.lane], layout.side.other(), self.route.clone());
        if let Some(beside) = lane.beside(offside) {
            let is_better = self.pace_of(beside, network, context)? * SLOW_SHARE > other.speed
                && !network.is_closed(beside)
                && !layout[beside].derived.is_shared;
            let ramp = self.ramp_to(beside, network, context);
            return (is_better && route.step_aside(start, (beside, ramp), layout, manner)).then_some(route);
        }
        let oncoming = lane
            .derived
            .oncoming
            .filter(|&other| (lane.overtaking || self.waiting.is_unruly) && !network.is_closed(other))?;
        let (cruise, aside) = (manner.cruise(lane.limit), 0.5 * (lane.width + layout[oncoming].width));
        let (out, back) = (self.ramp_to(oncoming, network, context), manner.ramp(aside, cruise));
        let theirs = driver_of(other, context).on_road().map_or(other.speed, |user| user.cruise);
        let lost = 0.5 * (cruise - me.speed).max(0.0).powi(2) / manner.character.acceleration;
        let lengths = manner.length() + other.size + driver_of(other, context).size * f32::from(other.is_towed);
        let gain = body.contact - self.along() + lengths + manner.character.time_gap * theirs;
        let seconds = (gain + lost) / (cruise - theirs);
        let alongside = (theirs * seconds + gain - out).max(0.0);
        let fits = start.along + out + alongside + back + OVERTAKING.1 * cruise < leg.to;
        route.pass = Some(Pass { start, aside: offside.sign() * aside, parts: [out, alongside, back] });
        (seconds < OVERTAKING.0 && fits && self.pace_of(oncoming, network, context)?.is_infinite()).then_some(route)
    }

    /// A pass round something that stays, and whatever stays just beyond it.
    fn way_round(
        &self,
        first: Body,
        neighbours: &Neighbours,
        network: &RoadNetwork,
        context: &Context,
    ) -> Option<Pass> {
        let (manner, line) = (self.manner(), &self.way.line);
        let lane = &network.layout[self.route[self.way.mark(first.contact).leg].lane];
        let speed = PASSING_SPEED * context.core.ability.speed_scale;
        let (mut reach, mut clear) = ([0.0_f32; 2], first.contact);
        for (body, other) in neighbours.bodies(context).filter(|(body, other)| body.is_opposed || other.is_fixture()) {
            if body.contact > clear + 2.0 * manner.ramp(lane.width, speed) {
                break;
            }
            let there = line.project(other.body.centre.at, body.contact + manner.nose);
            let extent = |direction: crate::geometry::Vec2| {
                other.body.half.dot(&other.body.centre.local_direction(direction).abs())
            };
            let across = extent(left_of(there.station.pose.facing));
            reach = [reach[0].max(across + there.offset), reach[1].max(across - there.offset)];
            clear = clear.max(there.along + extent(there.station.pose.facing) + manner.tail);
        }
        let ways = [Side::Left, Side::Right].into_iter().zip(reach).zip(lane.derived.room).filter_map(
            |((side, reach), room)| {
                let aside = (reach + (0.5 + PASSING_ROOM) * manner.width).min(room - 0.5 * manner.width);
                let is_open = lane.beside(side).is_none_or(|beside| !network.is_closed(beside));
                // The oncoming lane is the last choice.
                let cost = aside
                    + if lane.beside(side).is_none() && aside > 0.5 * (lane.width - manner.width) {
                        lane.width
                    } else {
                        0.0
                    };
                (aside > reach + (0.5 + 0.5 * PASSING_ROOM) * manner.width && is_open)
                    .then_some((cost, side.sign() * aside))
            },
        );
        let (_, aside) = ways.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| lane.turn.is_none())?;
        // The nose is clear before the axle has gone all the way across.
        let (abreast, back) = (first.contact + 0.75 * manner.nose, manner.ramp(aside, speed));
        let soonest = self.along() + manner.stopping_distance(context.actor().speed);
        let out = (abreast - soonest).min(back).max(manner.ramp(aside, 0.0));
        let fits = abreast - out > self.along() - manner.scale && clear + back < self.way.end;
        fits.then(|| Pass {
            start: self.way.mark(abreast - out),
            aside,
            parts: [out, (clear - abreast).max(0.0), back],
        })
    }
}
