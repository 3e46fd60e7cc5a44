//! How far a car may go, and the speed that it asks for to keep to that at its ease.

use super::neighbours::Neighbours;
use super::trip::Trip;
use crate::context::Context;
use crate::control::{Intent, Pace};
use crate::network::RoadNetwork;
use crate::traffic::{Obstruction, Reason, Role, Wait};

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
/// It stands this many turning radii behind what it may have to drive round.
pub(super) const PASSING_RADII: f32 = 1.4;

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
                Some(speed) if is_known || other.role == Role::Heedless || speed > 0.0 => {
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
            self.keep_out((other, user), neighbours, sight, context)
                .into_iter()
                .for_each(|at| limits.stop.shorten(at, 0.0, wait));
            if let Some(at) = self.leave_room(user, neighbours, context) {
                limits.stop.shorten(at, 0.0, Some(Wait { by: Obstruction::Scenery, reason: Reason::GiveWay }));
                self.waiting.holds_back = true;
            }
        }
        if let Some(at) = self.first_crossing_in_use(neighbours.sight, network, context) {
            limits.stop.shorten(at, 0.0, Some(Wait { by: Obstruction::Body, reason: Reason::GoesFirst }));
        }
        limits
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
        // Until this tick, it has kept to what it last decided.
        let gained = self.gaining * (step - context.world.step) + acceleration * context.world.step;
        self.speed = if is_held { 0.0 } else { (self.speed + gained).clamp(speed - error, speed + error).max(0.0) };
        self.gaining = if is_held { acceleration.min(0.0) } else { acceleration };
        let stop = self.limits.stop.at.min(self.limits.leader.at + 0.5 * character.queue_gap) - along;
        let intent = context.follow(&self.way.line, self.place, (stop + LEAST_ROOM).max(0.0));
        Intent { speed: self.speed, acceleration: self.gaining, ..intent }
    }
}
