//! Unaligned-collision avoidance: who gives way to whom, and where.
//!
//! A driver goes on only if the other car can still stop short of the ground that they share, and will. Otherwise
//! it keeps a way to stop short itself. Both work this out from the same published trajectories, by the same order.

mod following;
mod precedence;

use super::overlap::{Overlap, Slab, overlap};
use super::sweep::{entry, first_contact};
use super::verdict::{MASKED, Verdict};
use crate::context::Obstruction;
use crate::control::Pace;
use crate::geometry::Rect;
use crate::geometry::separation;
use crate::traffic::{Actor, Role, Traffic, Trajectory};

/// Ways whose cosine is above this run together, and below minus this against each other.
const ALIGNED: f32 = 0.7;
/// Below this cosine, waiting for the other to pass would not do.
const HEAD_ON: f32 = -0.93;
/// In widths of the two cars' mean: the room left before a crossing.
const CROSSING_STANDOFF: f32 = 0.6;
/// A car that will go less than this share of half its width stays where it is.
const STAYING: f32 = 0.3;
/// The side margin grows by this many metres for each m/s.
const MARGIN_PER_SPEED: f32 = 0.012;
/// The seconds to spare with which a car crosses ahead of something that will not give way.
const CROSSING_SPARE: f32 = 0.8;
/// Danger for each second lost at a crossing, which is not worth much of a swerve, and the most for any delay.
const CROSSING_DANGER: f32 = 0.015;
const MOST_DELAY_DANGER: f32 = 0.45;
/// The danger of a swerve that would make somebody else brake.
const IMPOSING_DANGER: f32 = 0.3;
/// A car that has stood this many seconds is driven round like a wall: across our way, and in a queue ahead.
const CROSSING_PATIENCE: f32 = 0.6;
const QUEUE_PATIENCE: f32 = 8.0;

/// The deciding car and one of its candidates.
pub(super) struct Party<'a> {
    pub actor: &'a Actor,
    pub way: &'a Trajectory,
    pub traffic: &'a Traffic,
    pub slab: Slab,
    pub horizon: f32,
    pub margin: f32,
    /// How far short of a lasting obstacle it stops, to have room to steer round.
    pub standoff: f32,
    /// This is not the way that it has published.
    pub is_change: bool,
}

impl Party<'_> {
    /// The metres in which it can stop on this way. Turning onto a new one takes time and grip from its brakes.
    pub fn stopping(&self) -> f32 {
        if self.is_change { self.actor.stopping_distance() } else { self.actor.braking_distance() }
    }
}

/// Ground that the car should not stand on: it would be across another's way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub stop_at: f32,
    pub leaves: f32,
}

struct Meeting<'a> {
    me: &'a Party<'a>,
    other: &'a Actor,
    margin: f32,
    width: f32,
    verdict: &'a mut Verdict,
}

/// A car that shunts to and fro needs all of its room at once: others that crept up between its moves would pin it.
fn keep_out_of_manoeuvre(me: &Party, other: &Actor, verdict: &mut Verdict) {
    let (Some(room), Some(id)) = (&other.elbow_room, other.driver) else { return };
    let both_shunt = me.actor.elbow_room.is_some() && (me.actor.outranks(other) || other.standing > CROSSING_PATIENCE);
    if both_shunt
        || other.standing > QUEUE_PATIENCE
        || separation(&me.way.hull, room) > 0.0
        || separation(&me.actor.body, room) < 0.0
    {
        return;
    }
    let level = |from: &_, to: &_| me.slab.meets(from, to, other.low, other.high);
    let enters = first_contact(me.way, (0.0, f32::INFINITY), |rect: &Rect| separation(rect, room), level);
    if let Some(distance) = enters.filter(|&distance| distance > me.actor.braking_distance()) {
        verdict.stop_within(distance - me.way.half.y, 0.0, Obstruction::Driver(id));
        verdict.blocked_at(distance, me.horizon, 0.0);
    }
}

/// Adds to `verdict` what `other` means for this candidate.
pub(super) fn meet(me: &Party, other: &Actor, verdict: &mut Verdict) -> Option<Crossing> {
    let margin = me.margin + MARGIN_PER_SPEED * me.actor.speed.max(other.speed);
    keep_out_of_manoeuvre(me, other, verdict);
    if separation(&me.way.hull, &other.trajectory.hull) > margin && separation(&me.way.hull, &other.body) > margin {
        return None;
    }
    let mut meeting = Meeting { me, other, margin, width: me.way.half.y + other.body.half.y, verdict };
    let contact = meeting.body_contact();
    let rests = other.trajectory.stops
        && other.is_standing()
        && other.trajectory.last().distance - other.travelled < STAYING * other.body.half.y;
    if rests || other.trajectory.steps.len() == 1 {
        meeting.blocked(contact?);
        return None;
    }
    match contact {
        Some(contact) if meeting.follows_from(contact) => return None,
        Some(contact) => meeting.stops_for_body(contact),
        None if !me.is_change && meeting.is_followed() => return None,
        None => {}
    }
    let overlap = overlap(me.way, me.slab, other, f32::INFINITY, margin)?;
    // Sweeps are generous, so a car that stands held beside our way seems to be on it. Its exact body decides.
    let is_held =
        other.standing > 0.0 && other.role == Role::Cooperating && other.is_held_within(STAYING * other.body.half.y);
    if contact.is_none() && is_held && overlap.theirs.enters < STAYING * other.body.half.y {
        return None;
    }
    if overlap.alignment > ALIGNED {
        meeting.merge(&overlap)
    } else {
        meeting.cross(&overlap, contact)
    }
    // A roundabout has room for all who join it, so nobody need wait outside for the car ahead to move on.
    let joins_ring = me.actor.ring.is_some() && other.ring.is_some();
    (other.role == Role::Cooperating && !joins_ring).then(|| meeting.crossing(&overlap))
}

impl Meeting<'_> {
    fn by(&self) -> Obstruction {
        self.other.driver.map_or(Obstruction::Body, Obstruction::Driver)
    }

    /// How far along our way we would meet the other where it is now.
    fn body_contact(&self) -> Option<f32> {
        let (way, other) = (self.me.way, self.other);
        if separation(&way.hull, &other.body) > self.margin {
            return None;
        }
        let level = |from: &_, to: &_| self.me.slab.meets(from, to, other.low, other.high);
        if other.is_standing() || separation(&self.me.actor.body, &other.body) < 2.0 * self.margin {
            return first_contact(
                way,
                (self.margin, f32::INFINITY),
                |rect: &Rect| separation(rect, &other.body),
                level,
            );
        }
        way.steps
            .windows(2)
            .filter(|pair| separation(&pair[0].sweep, &other.body) <= self.margin && level(&pair[0], &pair[1]))
            .find_map(|pair| {
                let share = entry(&pair[0].pose, &pair[1].pose, way.half, &other.body, self.margin)?;
                Some(pair[0].distance + (pair[1].distance - pair[0].distance) * share)
            })
    }

    fn blocked(&mut self, distance: f32) {
        self.verdict.stop_within(distance - self.me.standoff, 0.0, self.by());
        self.verdict.blocked_at(distance, self.me.horizon, self.me.stopping());
    }

    /// The other is across our way, or facing us on it.
    fn stops_for_body(&mut self, contact: f32) {
        if self.other.standing > CROSSING_PATIENCE {
            self.blocked(contact);
        }
        self.verdict.stop_within(contact - CROSSING_STANDOFF * self.width, 0.0, self.by());
    }

    fn merge(&mut self, overlap: &Overlap) {
        let (me, other) = (self.me.actor, self.other);
        let Overlap { mine, theirs, lead, alignment } = *overlap;
        let i_can_stop = me.stopping_distance() < mine.enters;
        let they_can_stop = other.role == Role::Cooperating && other.stopping_distance() < theirs.enters;
        let they_can_follow =
            lead < 0.0 && self.can_drop_behind((other, me), -lead, other.time_to(theirs.enters), alignment);
        let i_go = match (i_can_stop, they_can_stop) {
            (false, true) => true,
            (false, false) => lead < 0.0,
            (true, false) => they_can_follow && other.stopping_distance() < self.room_behind(me, -lead, alignment),
            // Whoever is well ahead goes first; side by side, the order decides.
            (true, true)
                if lead.abs() > self.lengths()
                    && me.priority == other.priority
                    && !me.is_standing()
                    && !other.is_standing() =>
            {
                lead < 0.0
            }
            (true, true) => self.has_precedence(overlap),
        };
        if !i_go && lead > 0.0 {
            self.follow(lead, mine.enters, alignment);
        } else if !i_go {
            self.give_way(overlap);
        } else if !they_can_stop && !they_can_follow {
            self.verdict.raise(if self.me.is_change { MASKED } else { MOST_DELAY_DANGER }, mine.enters);
        } else if self.me.is_change
            && other.stopping_distance() * 1.3 > theirs.enters.max(self.room_behind(me, -lead, alignment))
        {
            self.verdict.raise(IMPOSING_DANGER, mine.enters);
        }
    }

    fn crossing(&self, overlap: &Overlap) -> Crossing {
        let stop_at = overlap.mine.enters - CROSSING_STANDOFF * self.width;
        Crossing { stop_at, leaves: overlap.mine.leaves }
    }

    fn cross(&mut self, overlap: &Overlap, contact: Option<f32>) {
        let (me, other) = (self.me.actor, self.other);
        let Overlap { mine, theirs, .. } = *overlap;
        let cooperates = other.role == Role::Cooperating;
        let i_can_stop = me.stopping_distance() < mine.enters;
        let they_can_stop = cooperates && contact.is_none() && other.stopping_distance() < theirs.enters;
        let i_go = match (i_can_stop, they_can_stop) {
            (true, true) => self.has_precedence(overlap),
            (false, true) => true,
            (_, false) => contact.is_none() && self.clears_first(overlap, 0.0),
        };

        if i_go {
            if self.me.is_change && !i_can_stop && other.stopping_distance() * 1.5 > theirs.enters {
                self.verdict.raise(IMPOSING_DANGER, mine.enters);
            }
            return;
        }
        if i_can_stop {
            self.give_way(overlap);
        } else {
            self.face(overlap, contact);
        }
    }

    /// Stops short of the other's whole way.
    fn give_way(&mut self, overlap: &Overlap) {
        let (me, other, Overlap { mine, theirs, alignment, .. }) = (self.me, self.other, *overlap);
        self.verdict.stop_within(mine.enters - CROSSING_STANDOFF * self.width, 0.0, self.by());
        if theirs.stays && (alignment < HEAD_ON || other.trajectory.stops) {
            self.verdict.head_on |= alignment < -ALIGNED;
            return self.verdict.blocked_at(mine.enters, me.horizon, 0.0);
        }
        if !theirs.stays && !other.is_standing() {
            let timely = Pace::stopping(
                mine.enters - CROSSING_STANDOFF * self.width,
                me.actor.braking,
                other.time_to(theirs.leaves) + 2.0 * me.actor.reaction,
            );
            self.verdict.timely_speed = self.verdict.timely_speed.min(timely.speed);
        }
        let lost = other.time_to(theirs.leaves) + other.standing - me.way.time_at(mine.enters);
        self.verdict.raise((CROSSING_DANGER * lost).min(MOST_DELAY_DANGER), mine.enters);
    }

    /// Neither can keep off the other's way. Each stops short of the ground that the other needs to stop on.
    fn face(&mut self, overlap: &Overlap, contact: Option<f32>) {
        let (me, other) = (self.me, self.other);
        let heedless = other.role != Role::Cooperating;
        let needs = if heedless {
            other.speed * (me.actor.speed / me.actor.braking + me.actor.reaction + CROSSING_SPARE)
        } else {
            other.stopping_distance()
        };
        let claim = if other.is_standing() {
            None
        } else {
            super::overlap::overlap(me.way, me.slab, other, needs, self.margin)
        };
        // Its last step reaches past what it needs.
        let spare = if overlap.alignment < -ALIGNED { contact.map(|contact| contact - needs) } else { None };
        let Some(room) = spare.or(claim.map(|claim| claim.mine.enters)).or(contact) else {
            return self.verdict.raise(MOST_DELAY_DANGER, overlap.mine.enters);
        };
        self.verdict.head_on |= overlap.alignment < -ALIGNED;
        if contact.is_none() && overlap.mine.enters <= 0.0 && overlap.theirs.enters > 0.0 && !overlap.mine.stays {
            // We are in its way and it is not yet in ours: the safest thing is to get clear.
            let late = me.way.time_at(overlap.mine.leaves) > other.time_to(overlap.theirs.enters);
            // Unless there is no time to, and we have hardly moved: it is counting on us to stay where we are.
            if late && !heedless && me.actor.braking_distance() < me.way.half.y {
                self.verdict.stop_within(0.0, 0.0, self.by());
            }
            return self.verdict.raise(if late { MASKED } else { MOST_DELAY_DANGER }, 0.0);
        }
        let passes = !overlap.theirs.stays && overlap.mine.enters > 0.0;
        if passes && other.time_to(overlap.theirs.leaves) < me.way.time_at(overlap.mine.enters) {
            self.verdict.raise(if me.is_change { MOST_DELAY_DANGER } else { 0.0 }, room);
        } else {
            self.verdict.blocked_at(room, me.horizon, me.stopping());
        }
        let standoff = if overlap.alignment < -ALIGNED { me.standoff } else { CROSSING_STANDOFF * self.width };
        self.verdict.stop_within(room - standoff, -other.speed * (-overlap.alignment).max(0.0), self.by());
    }
}
