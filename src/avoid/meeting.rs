//! Unaligned-collision avoidance: who gives way to whom, and where.
//!
//! A driver goes on only if the other car can still stop short of the ground that they share, and will. Otherwise
//! it keeps a way to stop short itself. Both work this out from the same published trajectories, by the same order.

use super::overlap::{Overlap, Slab, overlap};
use super::sweep::{entry, first_contact};
use super::verdict::{MASKED, Verdict};
use crate::behavior::Obstruction;
use crate::geometry::Rect;
use crate::geometry::separation;
use crate::scene::{Actor, Role, Traffic, Trajectory};

/// Ways whose cosine is above this run together, and below minus this against each other.
const ALIGNED: f32 = 0.7;
/// Below this cosine, waiting for the other to pass would not do.
const HEAD_ON: f32 = -0.93;
/// In widths of the two cars' mean: the room left before a crossing, and to the car in front.
const CROSSING_STANDOFF: f32 = 0.6;
const FOLLOWING_STANDOFF: f32 = 0.7;
/// A car that will go less than this share of half its width stays where it is.
const STAYING: f32 = 0.3;
/// The side margin grows by this many metres for each m/s.
const MARGIN_PER_SPEED: f32 = 0.012;
/// In seconds: the lead that lets a car go ahead of one that outranks it, and the lead at which that one yields.
/// Between the two both go, until one can no longer stop; they never both wait.
const LEAD_TO_GO: f32 = 0.5;
const LEAD_TO_BE_LET_GO: f32 = 1.0;
/// The seconds to spare with which a car crosses ahead of something that will not give way.
const CROSSING_SPARE: f32 = 0.8;
/// A car moves up in rank for each this many seconds that it has been kept waiting, so that none starves.
const SENIORITY_STEP: f32 = 4.0;
/// A car lets one that has waited long go first if it has this many times the room that it needs to stop.
const COURTESY_FACTOR: f32 = 1.3;
/// Danger for each second lost behind a slower car, and at a crossing. Only the first is worth much of a swerve.
const FOLLOWING_DANGER: f32 = 0.12;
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

/// Ground that the car should not stand on: it would be across another's way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub stop_at: f32,

    pub leaves: f32,
}

impl Actor {
    /// The seconds until it has gone `distance` further, if nothing holds it.
    fn time_to(&self, distance: f32) -> f32 {
        self.trajectory.time_at(self.travelled + distance) - self.trajectory.time_at(self.travelled)
    }

    fn is_held_within(&self, distance: f32) -> bool {
        self.hold - self.travelled < distance
    }

    fn outranks(&self, other: &Self) -> bool {
        let rank =
            |actor: &Self| (actor.priority, (actor.delayed / SENIORITY_STEP) as u32, std::cmp::Reverse(actor.driver));
        rank(self) > rank(other)
    }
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
    (other.role == Role::Cooperating).then(|| meeting.crossing(&overlap))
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
        self.verdict.blocked_at(distance, self.me.horizon, self.me.actor.braking_distance());
    }

    fn their_direction(&self) -> crate::geometry::Vec2 {
        let nose = self.other.body.centre.facing;
        match self.other.driver {
            Some(_) => nose * nose.dot(&self.other.trajectory.steps[0].pose.facing).signum(),
            None => self.other.trajectory.steps[0].pose.facing,
        }
    }

    fn lengths(&self) -> f32 {
        self.me.way.half.x + self.other.trajectory.half.x
    }

    /// Follows the other, if it is ahead on our way and going our way.
    fn follows_from(&mut self, contact: f32) -> bool {
        let (pose, direction) = (self.me.way.pose_at(contact), self.their_direction());
        let alignment = pose.facing.dot(&direction);
        let lead = contact + (self.other.body.centre.at - pose.at).dot(&pose.facing);
        if alignment < ALIGNED || lead < 0.0 {
            return false;
        }
        self.follow(lead, contact, alignment);
        true
    }

    /// Whether the other is behind us on our way, which makes it the other's business.
    fn is_followed(&self) -> bool {
        let (me, way) = (self.me.way.steps[0].pose, &self.other.trajectory);
        let behind = me.local(self.other.body.centre.at);
        if behind.x > -self.lengths() || me.facing.dot(&self.their_direction()) < ALIGNED {
            return false;
        }
        let there = way.pose_at(self.other.travelled + behind.norm());
        there.local(me.at).y.abs() < 0.8 * self.width && there.facing.dot(&me.facing) > ALIGNED
    }

    /// Where we would have to stop if the car `lead` metres ahead braked as hard as either of us can.
    fn room_behind(&self, leader: &Actor, lead: f32, alignment: f32) -> f32 {
        let braking = self.me.actor.braking.max(self.other.braking);
        lead - self.lengths() + 0.5 * (leader.speed * alignment).powi(2) / braking
    }

    /// Whether a car that is `lead` behind can drop in behind before it reaches the shared ground in `seconds`.
    fn can_drop_behind(&self, (follower, leader): (&Actor, &Actor), lead: f32, seconds: f32, alignment: f32) -> bool {
        let gap = lead - self.lengths()
            + (leader.speed * alignment - follower.speed).min(0.0) * seconds.min(follower.reaction);
        gap + 0.2 * follower.braking * seconds * seconds > 0.0
            && follower.braking_distance()
                <= self.room_behind(leader, lead, alignment)
                    + follower.speed * (seconds - follower.reaction).min(0.0).max(-0.1)
                    + 0.3 * follower.speed * seconds
    }

    /// Keeps behind a car whose centre is `lead` ahead, and whose way we join after `joins` metres.
    fn follow(&mut self, lead: f32, joins: f32, alignment: f32) {
        let (me, other) = (self.me, self.other);
        let standoff = FOLLOWING_STANDOFF * self.width;
        let (behind, short) = (self.room_behind(other, lead, alignment) - standoff, joins - standoff);
        self.verdict.stop_within(
            behind.max(short),
            if behind > short { other.speed * alignment } else { 0.0 },
            self.by(),
        );
        let stopping = me.actor.braking_distance();
        if stopping > joins && !self.can_drop_behind((me.actor, other), lead, me.way.time_at(joins), alignment) {
            return self.verdict.raise(MASKED + 1.0 - joins / stopping, joins);
        }
        if me.is_change && stopping > behind.max(short) {
            self.verdict.raise(if stopping > behind.max(short) + standoff { MASKED } else { MOST_DELAY_DANGER }, joins);
        }
        if other.standing > QUEUE_PATIENCE && other.hold - other.travelled < self.width {
            return self.verdict.blocked_at(joins, me.horizon, 0.0);
        }
        // Is it still in front of us as far ahead as we both can see?
        let their_rest = other.trajectory.last().distance - other.travelled;
        let shared = their_rest.min(me.way.last().distance - lead).max(0.0);
        let apart = me.way.pose_at(lead + shared).local(other.trajectory.pose_at(other.travelled + shared).at);
        if apart.y.abs() > self.width + self.margin || shared < self.width {
            return;
        }
        let their_speed = if other.role == Role::Cooperating { shared / other.time_to(shared) } else { other.speed };
        let my_speed = shared / (me.way.time_at(lead + shared) - me.way.time_at(lead));
        let (seconds, room) = (me.way.last().time, (lead - self.lengths() - standoff).max(0.0));
        let lost =
            seconds * (1.0 - their_speed / my_speed) - (room - other.speed * me.actor.reaction).max(0.0) / my_speed;
        self.verdict.raise((FOLLOWING_DANGER * lost).min(MOST_DELAY_DANGER), joins);
    }

    /// The other is across our way, or facing us on it.
    fn stops_for_body(&mut self, contact: f32) {
        if self.other.standing > CROSSING_PATIENCE {
            self.blocked(contact);
        }
        self.verdict.stop_within(contact - CROSSING_STANDOFF * self.width, 0.0, self.by());
    }

    fn other_waits_for_traffic(&self) -> bool {
        self.other
            .waits_for
            .and_then(|id| self.me.traffic.driver(id))
            .is_some_and(|holder| !holder.is_standing() && holder.driver != self.me.actor.driver)
    }

    /// Whether we go first, when either could still give way.
    fn has_precedence(&self, overlap: &Overlap) -> bool {
        let (me, other, way) = (self.me.actor, self.other, self.me.way);
        // Whoever is already stopping short of here leaves the way to whoever is not. That keeps a decision made.
        match (me.is_held_within(overlap.mine.enters), other.is_held_within(overlap.theirs.enters)) {
            (true, true) => {
                return !(other.outranks(me) && other.delayed > SENIORITY_STEP && self.other_waits_for_traffic());
            }
            (false, true)
                if other.delayed > me.delayed + 2.0 * SENIORITY_STEP
                    && other.priority >= me.priority
                    && overlap.mine.enters > COURTESY_FACTOR * me.stopping_distance()
                    && (other.waits_for == me.driver || self.other_waits_for_traffic()) =>
            {
                return false;
            }
            (false, true) if other.priority <= me.priority || other.waits_for != me.driver => return true,
            (true, false) if me.priority <= other.priority => return false,
            _ => {}
        }
        // The time that each has left before it must decide.
        let my_slack = way.time_at(overlap.mine.enters) - way.time_at(me.stopping_distance());
        let their_slack = other.time_to(overlap.theirs.enters) - other.time_to(other.stopping_distance());
        match me.priority.cmp(&other.priority) {
            std::cmp::Ordering::Greater => true,
            std::cmp::Ordering::Less => self.clears_first(overlap, other.stopping_distance()),
            _ if me.outranks(other) => my_slack < their_slack + LEAD_TO_BE_LET_GO,
            _ => my_slack + LEAD_TO_GO < their_slack,
        }
    }

    /// Whether we are through, with time to spare, before the other is within `short` metres of our way.
    fn clears_first(&self, overlap: &Overlap, short: f32) -> bool {
        !overlap.mine.stays
            && self.me.way.time_at(overlap.mine.leaves) + CROSSING_SPARE
                < self.other.time_to(overlap.theirs.enters - short)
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
            return self.verdict.raise(if late { MASKED } else { MOST_DELAY_DANGER }, 0.0);
        }
        let passes = !overlap.theirs.stays && overlap.mine.enters > 0.0;
        if passes && other.time_to(overlap.theirs.leaves) < me.way.time_at(overlap.mine.enters) {
            self.verdict.raise(if me.is_change { MOST_DELAY_DANGER } else { 0.0 }, room);
        } else {
            self.verdict.blocked_at(room, me.horizon, me.actor.braking_distance());
        }
        let standoff = if overlap.alignment < -ALIGNED { me.standoff } else { CROSSING_STANDOFF * self.width };
        self.verdict.stop_within(room - standoff, -other.speed * (-overlap.alignment).max(0.0), self.by());
    }
}
