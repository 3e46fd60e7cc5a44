//! One driver's part in taking turns through single lanes.

use crate::context::Context;
use crate::control::Intent;
use crate::geometry::{Area, OriginShift, Shift, Vec3, length};
use crate::traffic::{Actor, DriverId, Obstruction, Reason, Roadside, Traffic, Turn, Wait, Zone};
use crate::vehicle::VehicleSpec;

/// A car waits a length and this many of the fleet's widest turning radii before the mouth, so that any can drive round it.
const WAITING_RADII: f32 = 3.0;
/// It reads its line for this many lengths beyond where it would have to brake for that.
const INTEREST_LENGTHS: f32 = 6.0;
/// It has left a lane this many lengths after its end.
const CLEARING_LENGTHS: f32 = 1.5;
/// The stretches of its line that a car may read in one look.
const READS_PER_LOOK: usize = 3;
const LOOK_INTERVAL: f32 = 0.2;
/// Parked cars come and go, so they are counted again every this many looks.
const LOOKS_PER_COUNT: u32 = 5;

#[derive(Clone, Debug, Default)]
pub(super) struct Passage {
    roadside: Roadside,
    turn: Turn,
    /// Seconds for which it has waited for its turn.
    waited: f32,
    /// Where its lane began at the last look, and the metres that the car had left to drive.
    seen: Option<(Vec3, f32)>,
    /// The lane has changed since it was published.
    is_news: bool,
    /// It has asked for its turn in this decision. An old refusal stands until it is answered.
    is_asking: bool,
    /// The car is driving the line that is being read.
    is_on_course: bool,
    /// It has made room since it last had a turn, and stays where that took it.
    has_yielded: bool,
    until_look: f32,
    looks: u32,
    fixtures: usize,
}

fn setback(context: &Context) -> f32 {
    WAITING_RADII * context.world.traffic.widest_turn + context.spec().length
}

impl Passage {
    /// `phase`, from 0 to 1, spreads drivers' looks over the ticks.
    pub fn new(phase: f32) -> Self {
        Self { until_look: phase * LOOK_INTERVAL, ..Self::default() }
    }

    pub fn wait(&self) -> Option<Wait> {
        match self.turn {
            Turn::Denied(id) if self.is_on_course => {
                Some(Wait { by: Obstruction::Driver(id), reason: Reason::HasTheLane })
            }
            _ => None,
        }
    }

    pub fn zones(&self, spec: &VehicleSpec) -> impl Iterator<Item = Zone> {
        self.roadside.zones(spec.axle_to_nose(), spec.rear_overhang).filter(|_| self.is_on_course)
    }

    /// For a car that is driving something other than its behaviour's line.
    pub fn divert(&mut self) {
        self.is_on_course = false;
    }

    /// For a car that has no use for a lane.
    pub fn leave(&mut self) {
        (self.is_news, self.is_on_course) = (self.seen.take().is_some() || self.is_news, false);
        (self.turn, self.waited, self.has_yielded, self.is_asking) = (Turn::Unwanted, 0.0, false, false);
    }

    /// For a car that is making room for `other`: it must ask again.
    pub fn yield_to(&mut self, other: DriverId) {
        self.leave();
        (self.turn, self.has_yielded) = (Turn::Denied(other), true);
    }

    /// Shortens `intent` to wait for the car's turn.
    #[inline]
    pub fn review(&mut self, context: &Context, intent: &mut Intent) {
        let Some(course) = intent.course.as_ref().filter(|_| context.world.traffic.cooperating > 1) else {
            return self.leave();
        };
        (self.is_on_course, self.is_asking) = (!course.line.reverse, false);
        if !self.is_on_course {
            return;
        }
        self.roadside.track(&course.line, course.place.along);
        self.until_look -= context.step();
        // The others pass over the turn of a car that has stalled, so it must ask again.
        if self.turn == Turn::Held && context.actor().is_fixture() {
            (self.turn, self.until_look) = (Turn::Wanted, 0.0);
        }
        // A line is read only once, so not before a new Rapier world answers queries.
        if self.until_look <= 0.0 && !context.world.is_blind {
            self.until_look = LOOK_INTERVAL - (-self.until_look) % LOOK_INTERVAL;
            self.look(context, intent.stop);
        }
        if let (Turn::Denied(_), Some((mouth, _))) = (self.turn, self.roadside.lane()) {
            // Too late for the proper place, it still pulls up without a skid.
            let pulling_up = 0.45 * context.motion.speed.powi(2) / context.core.ability.braking;
            let to_line = if self.has_yielded { 0.0 } else { mouth - self.roadside.along - setback(context) };
            intent.stop = intent.stop.min(to_line.max(pulling_up));
        }
    }

    fn look(&mut self, context: &Context, stop: f32) {
        let (spec, me, traffic) = (context.spec(), context.actor(), context.world.traffic);
        let due_at =
            setback(context) + me.speed * (LOOK_INTERVAL + me.speed / context.core.ability.braking) + spec.length;
        let ahead = due_at + INTEREST_LENGTHS * spec.length;
        self.looks += 1;
        if self.looks.is_multiple_of(LOOKS_PER_COUNT) {
            let mut fixtures = 0;
            traffic.crossing(&Area::around([me.body.centre.at]).grown(ahead), |index| {
                let other = &traffic.outlines[index];
                let is_near = other.is_fixture && length(other.at - me.body.centre.at) <= ahead;
                fixtures += usize::from(is_near && me.minds(&traffic.actors[index]));
            });
            if std::mem::replace(&mut self.fixtures, fixtures) != fixtures {
                self.roadside.forget();
            }
        }
        let reach = [ahead, stop, 2.0 * setback(context) + spec.length, CLEARING_LENGTHS * spec.length];
        let is_reading = (0..READS_PER_LOOK).all(|_| self.roadside.read(&context.prober(), (traffic, me), reach));
        let Some(((mouth, _), (_, entrance))) = self.roadside.lane().zip(self.roadside.entrance(spec.length)) else {
            if !is_reading {
                self.leave();
                self.is_on_course = true;
            }
            return;
        };
        let (before, to_mouth) = (self.seen.replace((entrance, stop)), mouth - self.roadside.along);
        let is_the_same = before.is_some_and(|(before, _)| (before - entrance).norm() < 2.0 * spec.length);
        let is_committed =
            to_mouth < 0.0 || !me.is_standing() && to_mouth - spec.axle_to_nose() < me.braking_distance();
        // A turn that cannot be used would hold up both sides.
        let is_held_up = me.held_by().zip(traffic.holder(me.wait)).is_some_and(|(wait, other)| {
            other.is_standing()
                && match wait.reason {
                    Reason::HasTheLane | Reason::Stays => false,
                    Reason::Ahead => other.lane.turn != Turn::Held,
                    // One that is waiting for our turn to end must make room for it.
                    _ => !matches!(other.lane.turn, Turn::Denied(_)),
                }
        });
        let turn = match self.turn {
            Turn::Denied(_) if is_committed => Turn::Wanted,
            _ if is_committed => Turn::Held,
            _ if is_held_up => Turn::Unwanted,
            Turn::Held if is_the_same => Turn::Held,
            _ if to_mouth < due_at => Turn::Wanted,
            _ => Turn::Unwanted,
        };
        self.is_asking = turn == Turn::Wanted;
        if !(self.is_asking && matches!(self.turn, Turn::Denied(_))) || is_committed {
            self.turn = turn;
        }
        let is_waiting = self.is_asking || me.is_standing();
        self.waited = if self.turn == Turn::Held { 0.0 } else { self.waited + LOOK_INTERVAL * f32::from(is_waiting) };
        (self.is_news, self.has_yielded) = (true, self.has_yielded && self.turn != Turn::Held);
    }

    /// The seconds until it has anything to do.
    pub fn calm_for(&self) -> f32 {
        match self.seen {
            Some(_) if self.is_asking => 0.0,
            Some(_) => self.until_look,
            None => f32::INFINITY,
        }
    }

    pub fn has_news(&self) -> bool {
        self.is_news
    }

    /// Publishes its lane, and asks for its turn.
    #[inline]
    pub fn file(&mut self, traffic: &mut Traffic, slot: usize) {
        if std::mem::take(&mut self.is_news) {
            let Actor { lane, body, .. } = &mut traffic.actors[slot];
            lane.clear();
            (lane.turn, lane.waited) = (if self.is_asking { Turn::Wanted } else { self.turn }, self.waited);
            if let Some((_, stop)) = self.seen {
                self.roadside.describe(lane, 2.0 * body.half.x, stop);
            }
            if self.is_asking {
                self.turn = traffic.take_turn(slot);
                traffic.actors[slot].lane.turn = self.turn;
            }
        }
    }
}

impl Shift for Passage {
    fn shift(&mut self, by: &mut OriginShift) {
        self.roadside.shift(by);
        self.seen.iter_mut().for_each(|(at, _)| by.in_plan(at));
    }
}
