//! How far a car may go, and the speed that it asks for to keep to that at its ease.

use super::neighbours::{MARGIN, Neighbours, OPPOSED};
use super::trip::Trip;
use crate::context::Context;
use crate::control::{Intent, Pace};
use crate::geometry::separation;
use crate::network::{HEADROOM, RoadNetwork};
use crate::traffic::{Actor, Leave, Obstruction, Permit, Reason, RoadUser, Stretch, Wait};

/// The last of a stop at a line is eased over this many seconds.
const EASING: f32 = 0.3;
/// An error of speed is made good in this many seconds.
const SETTLING: f32 = 0.5;
/// The speed that it asks for is within this many m/s of what a sedan does, and it does not move up by less than this
/// many metres.
const MOST_ERROR: f32 = 0.9;
const LEAST_ROOM: f32 = 0.15;
/// It brakes up to this many times harder than it likes, or than would just do, to get back to its speeds.
const CATCHING_UP: f32 = 1.12;
/// It comes to ground this many seconds after another has left it, and takes that one to do this share of its speed.
const CLEARANCE_TIME: f32 = 0.5;
const DOUBT: f32 = 0.85;
/// With no permit, it stops for another's if that takes at most this many times its usual braking.
const YIELDING_BRAKING: f32 = 1.4;
/// It stands this many turning radii behind what it may have to drive round.
pub(super) const PASSING_RADII: f32 = 1.4;
/// Somebody is on a crossing within this many metres of it, or if they will be in this many seconds.
const KERBSIDE: (f32, f32) = (0.3, 1.5);
/// It stops for them with up to this share of its brakes.
const CROSSING_BRAKING: f32 = 0.7;

#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    /// How far along its line it must be able to stop; a place that moves on at `recedes` m/s.
    pub at: f32,
    pub recedes: f32,
    pub wait: Option<Wait>,
}

impl Limit {
    const NONE: Self = Self { at: f32::INFINITY, recedes: 0.0, wait: None };

    fn shorten(&mut self, at: f32, recedes: f32, wait: Option<Wait>) {
        if at < self.at {
            *self = Self { at, recedes, wait };
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// A line or a place, and what it follows.
    stop: Limit,
    leader: Limit,
}

impl Default for Limits {
    fn default() -> Self {
        Self { stop: Limit::NONE, leader: Limit::NONE }
    }
}

impl Limits {
    pub fn nearest(&self) -> Limit {
        if self.leader.at < self.stop.at { self.leader } else { self.stop }
    }
}

impl Trip {
    pub fn find_limits(&mut self, neighbours: &Neighbours, network: &RoadNetwork, context: &Context) -> Limits {
        let (manner, mut limits) = (*self.manner(), Limits::default());
        limits.stop.shorten(self.intended(), 0.0, self.waiting.refusal.map(|refusal| refusal.wait()));
        for (body, other) in neighbours.bodies(context) {
            let wait = |reason| Some(Wait { by: Obstruction::of(other), reason });
            let is_known = other.keeps_lane && !other.is_fixture();
            let gap =
                manner.character.queue_gap.max(if is_known { 0.0 } else { PASSING_RADII * manner.turning_radius });
            match body.leads {
                // Avoidance gets round what stays, if the lanes offer no way.
                _ if other.is_fixture() && self.waiting.forbearance == 0.0 => {}
                _ if other.is_fixture() => limits.leader.shorten(
                    body.contact - gap,
                    0.0,
                    Some(Wait { by: Obstruction::Scenery, reason: Reason::Signal }),
                ),
                Some(speed) if is_known || other.role == crate::traffic::Role::Heedless || speed > 0.0 => {
                    let (rests, wait) = (body.contact - gap + manner.stopping_distance(speed), wait(Reason::Ahead));
                    limits.leader.shorten(rests, speed, wait);
                }
                None if is_known && other.is_standing() => {
                    let gap = if body.is_opposed { PASSING_RADII * manner.turning_radius } else { manner.scale };
                    limits.stop.shorten(body.contact - gap, 0.0, wait(Reason::InTheWay))
                }
                _ => {}
            }
        }
        self.waiting.holds_back = false;
        for (other, user) in neighbours.users(context) {
            let wait = Some(Wait { by: Obstruction::of(other), reason: Reason::GoesFirst });
            let sight = limits.stop.at.min(neighbours.sight);
            self.keep_out((other, user), sight, context).into_iter().for_each(|at| limits.stop.shorten(at, 0.0, wait));
            if let Some(at) = self.leave_room(user, neighbours.sight, context) {
                limits.stop.shorten(at, 0.0, Some(Wait { by: Obstruction::Scenery, reason: Reason::GiveWay }));
                self.waiting.holds_back = true;
            }
        }
        if let Some(at) = self.first_crossing_in_use(neighbours.sight, network, context) {
            limits.stop.shorten(at, 0.0, Some(Wait { by: Obstruction::Body, reason: Reason::GoesFirst }));
        }
        limits
    }

    /// Where it must wait for `other` to have gone by, within `sight`.
    fn keep_out(&self, (other, user): (&Actor, &RoadUser), sight: f32, context: &Context) -> Option<f32> {
        let (me, manner, spacing) = (context.actor(), self.manner(), self.way.line.spacing());
        // A holder may be behind a car that waits for a later one. The cycle is seen, and one of them has leave to go.
        if self.orders.is_empty() && user.permits.is_empty()
            || me.leave.is_some_and(|leave| other.driver.map(Leave::Ahead) == Some(leave))
        {
            return None;
        }
        let (swath, margin, committed) =
            (&self.way.swath, MARGIN * manner.scale.min(user.scale), user.committed(other.speed));
        let first_meeting = |ours: Stretch, order: f64| {
            let is_earlier = |permit: &&Permit| (permit.order, other.driver) < (order, me.driver);
            let held = user.permits.iter().take_while(is_earlier).last().map_or(0.0, |permit| permit.to);
            let mut found = None;
            swath.meetings(ours, (&user.swath, (user.along, held.max(committed))), margin, |meeting| {
                let gone = user.along + DOUBT * other.speed * (self.seconds_to(meeting.at, me.speed) - CLEARANCE_TIME);
                found = (gone.min(user.limit) < meeting.theirs.1 + spacing).then_some(meeting.at - spacing);
                found.is_none()
            });
            found
        };
        let mut from = self.along();
        let stretches =
            self.passages().iter().map(|passage| (std::mem::replace(&mut from, passage.to), passage.to.min(sight)));
        let mut held = stretches.zip(&self.orders).filter(|(ours, _)| ours.0 <= ours.1);
        let at = match self.orders.is_empty() {
            true => first_meeting((self.along(), sight), f64::MAX),
            false => held.find_map(|(ours, &order)| first_meeting(ours, order)),
        }?;
        let soonest = self.along() + manner.stopping_distance(me.speed) / YIELDING_BRAKING - 2.0 * spacing;
        let (here, theirs) = (swath.body_at(self.along()), (user.along, committed.max(user.held().unwrap_or(0.0))));
        let is_head_on = swath.body_at(at).centre.facing.dot(&other.body.centre.facing) < OPPOSED
            && swath.contact((self.along(), sight), &other.body, (other.low, other.high - other.low), margin).is_some();
        // A car that is on the other's way, or cannot keep off it, does best to drive on, unless that is towards it.
        let is_on_its_way = user.swath.contact(theirs, here, (me.low, me.high - me.low), margin).is_some();
        (is_head_on || !is_on_its_way && (at > soonest || !self.orders.is_empty())).then_some(at.max(soonest))
    }

    /// Where to wait, if `user` has long wanted to cross its way, or if at its line it would stand in the way of the turn
    /// that this one wants to make.
    fn leave_room(&self, user: &RoadUser, sight: f32, context: &Context) -> Option<f32> {
        let (me, manner, line) = (context.actor(), self.manner(), self.intended().min(sight));
        let wish = user.wish.filter(|_| self.orders.is_empty())?;
        let (swath, margin) = (&self.way.swath, MARGIN * manner.scale);
        let meets = |along: f32| {
            user.swath.contact(wish.stretch, swath.body_at(along), (swath.at(along).height, me.high - me.low), margin)
        };
        // One that ends up going the car's way is only behind it.
        let is_across =
            |contact: f32| user.swath.body_at(contact).centre.facing.dot(&swath.body_at(line).centre.facing) <= 0.0;
        let would_block = line < sight && self.wanted().is_some() && meets(line).is_some_and(is_across);
        if !(wish.insists || would_block) || meets(self.along()).is_some() {
            return None;
        }
        let mut first = None;
        swath.meetings((self.along(), line), (&user.swath, wish.stretch), margin, |meeting| {
            first.replace(meeting.at).is_some()
        });
        let soonest = self.along() + manner.stopping_distance(me.speed) / YIELDING_BRAKING - manner.scale;
        first.map(|at| at - self.way.line.spacing()).filter(|&at| at > soonest)
    }

    fn first_crossing_in_use(&self, sight: f32, network: &RoadNetwork, context: &Context) -> Option<f32> {
        let (me, manner) = (context.actor(), self.manner());
        let soonest = self.along() + me.braking_distance() / CROSSING_BRAKING - (manner.standoff() - manner.nose);
        let mut ahead = self.way.crossings.iter().filter(|crossing| (soonest..sight).contains(&crossing.0));
        let in_use = ahead.find(|&&(_, index)| {
            let (crossing, mut is_used) = (&network.layout.crossings[index as usize], false);
            let ground = crossing.ground();
            context.world.traffic.near(me, ground.centre.at, ground.half.sum() + 2.0 * KERBSIDE.1, |other| {
                let mut soon = other.body;
                soon.centre.at += other.velocity * KERBSIDE.1;
                let is_person = other.driver.is_none() && other.body.half.max() < 0.5 * crossing.width;
                is_used |= is_person
                    && (other.low - crossing.ends[0].z).abs() < HEADROOM
                    && separation(&ground, &other.body).min(separation(&ground, &soon)) < KERBSIDE.0;
            });
            is_used
        });
        in_use.map(|crossing| crossing.0)
    }

    /// What to drive in this tick.
    #[inline]
    pub fn intent(&mut self, context: &Context) -> Intent {
        let (manner, step, along) = (&self.way.manner, context.step(), self.place.along);
        let (character, speed) = (&manner.character, context.motion.speed.max(0.0));
        let (liked, gaining) = self.way.speed_at(along + speed * context.core.ability.pedal_lag);
        let most = character.acceleration * manner.spare(speed * speed * self.place.station.curvature.abs());
        let free = gaining.min(0.0) * (speed / liked).min(1.0) + (liked - speed) / SETTLING;
        let (mut acceleration, mut is_held) = (free.min(most).max(-CATCHING_UP * character.braking), false);
        self.limits.leader.at += self.limits.leader.recedes * step;
        // Avoidance would brake late and hard for what it has found. The last of that stop is its own, or recovery would
        // take the car to have no wish to go on.
        let found = context
            .mind
            .hindrance
            .filter(|hindrance| hindrance.wait.reason == Reason::Stays && speed > 2.0 * MOST_ERROR);
        let found = found.map_or(Limit::NONE, |found| Limit { at: along + found.room + manner.scale, ..Limit::NONE });
        for (limit, delay) in [(self.limits.stop, EASING), (self.limits.leader, character.time_gap), (found, EASING)] {
            let room = limit.at - along;
            if room.is_finite() {
                let pace = Pace::stopping(room, character.braking, delay + context.core.ability.pedal_lag);
                let closing = ((speed - limit.recedes) / pace.speed.max(f32::EPSILON)).clamp(0.0, 1.0);
                let needed = (0.5 * speed * speed / room.max(LEAST_ROOM)).max(character.braking);
                let wanted = pace.acceleration * closing + (pace.speed - speed) / SETTLING;
                acceleration = acceleration.min(wanted.max(-CATCHING_UP * needed));
                is_held |= room < LEAST_ROOM * manner.scale && speed < MOST_ERROR;
            }
        }
        let error = MOST_ERROR * context.core.ability.speed_scale;
        self.speed =
            if is_held { 0.0 } else { (self.speed + acceleration * step).clamp(speed - error, speed + error).max(0.0) };
        let stop = self.limits.stop.at.min(self.limits.leader.at + 0.5 * character.queue_gap) - along;
        let intent = context.follow(&self.way.line, self.place, (stop + LEAST_ROOM).max(0.0));
        Intent { speed: self.speed, acceleration, ..intent }
    }
}
