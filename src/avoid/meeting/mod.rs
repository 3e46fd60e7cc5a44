//! Unaligned-collision avoidance: what one other car or body means for one candidate.

mod following;

use super::verdict::{MASKED, Verdict};
use crate::control::Pace;
use crate::geometry::{Rect, separation};
use crate::traffic::{ALIGNED, Actor, Obstruction, Overlap, Reason, Role, Slab, Step, Traffic, Trajectory, Wait, Zone};
use crate::traffic::{first_contact, first_entry, overlap};

/// Below this cosine, waiting for the other to pass would not do.
const HEAD_ON: f32 = -0.93;
/// In widths of the two cars' mean: the room left before crossing a driver's way, and a way that is only guessed.
const CROSSING_STANDOFF: (f32, f32) = (0.35, 0.6);
/// The side margin grows by this many metres for each m/s.
const MARGIN_PER_SPEED: f32 = 0.012;
/// The seconds to spare with which a car crosses ahead of one that should go first.
const CROSSING_SPARE: f32 = 0.8;
/// Danger for each second lost at a crossing, which is not worth much of a swerve, and the most for any delay.
const CROSSING_DANGER: f32 = 0.015;
const MOST_DELAY_DANGER: f32 = 0.45;
/// The danger of a swerve that would make somebody else brake.
const IMPOSING_DANGER: f32 = 0.3;
/// A car with this share of another's speed may join its way well ahead of it, whoever booked first.
const KEEPING_UP: f32 = 0.7;
/// A car that has stood in the way for this many seconds is worth driving round, unless it is ahead in a queue.
const PATIENCE: f32 = 0.6;

/// The deciding car and one of its candidates.
pub(super) struct Party<'a> {
    pub actor: &'a Actor,
    pub way: &'a Trajectory,
    /// How much of the way comes before a change of gear.
    pub first_leg: f32,
    pub traffic: &'a Traffic,
    pub slab: Slab,
    pub horizon: f32,
    pub margin: f32,
    /// How far short of a lasting obstacle it stops, to have room to steer round.
    pub standoff: f32,
    /// This is not the way that it has published.
    pub is_change: bool,
    /// It would make way for a siren too, and so queues behind those that do.
    pub makes_way: bool,
}

impl Party<'_> {
    #[inline]
    fn margin_to(&self, other: &Actor) -> f32 {
        self.margin + MARGIN_PER_SPEED * self.actor.speed.max(other.speed)
    }

    /// Whether `other` is worth a [meeting](meet).
    #[inline]
    pub fn is_near(&self, other: &Actor) -> bool {
        let (hull, margin) = (&self.way.hull, self.margin_to(other));
        separation(hull, &other.trajectory.hull) <= margin || separation(hull, &other.body) <= margin
    }

    /// The metres in which it can stop on this way.
    pub fn stopping(&self) -> f32 {
        self.actor.stopping_on(self.is_change)
    }
}

/// Who goes first over the ground that two ways share.
enum Order {
    Ours,
    Theirs,
    /// Neither can keep off the other's way.
    Neither,
}

struct Meeting<'a> {
    me: &'a Party<'a>,
    other: &'a Actor,
    margin: f32,
    width: f32,
    /// How far along our way we would meet the other where it is now.
    contact: Option<f32>,
    verdict: &'a mut Verdict,
}

/// Adds to `verdict` what `other` means for this candidate, and returns the ground where we would be in its way.
pub(super) fn meet(me: &Party, other: &Actor, verdict: &mut Verdict) -> Option<Zone> {
    let margin = me.margin_to(other);
    let mut meeting = Meeting { me, other, margin, width: me.way.half.y + other.body.half.y, contact: None, verdict };
    let contact = meeting.body_contact();
    meeting.contact = contact;
    if other.is_resting() {
        // The later legs of a manoeuvre were fitted more closely to what stands than this margin allows.
        meeting.stands(contact.filter(|&contact| contact <= me.first_leg)?);
        return None;
    }
    let is_shunting = other.is_shunting || me.first_leg < me.way.last().distance;
    match contact {
        Some(contact) if !other.is_shunting && meeting.follows_from(contact) => return None,
        Some(contact) => meeting.stops_for_body(contact),
        None if !me.is_change && !is_shunting && !other.orbits && meeting.is_followed() => return None,
        None => {}
    }
    // A pursuer's way leads to us wherever we wait, so only its car counts.
    if me.actor.is_chased_by(other) {
        return None;
    }
    let mut overlap = overlap(me.way, me.slab, other, f32::INFINITY, margin)?;
    overlap.mine.leaves += me.actor.tail();
    overlap.mine.stays |= me.actor.tow.is_some() && overlap.mine.leaves > me.way.last().distance;
    let merges = overlap.alignment > ALIGNED && !is_shunting && !other.orbits;
    match meeting.order(&overlap, merges) {
        Order::Ours => meeting.go_first(&overlap, merges),
        Order::Theirs => meeting.give_way(&overlap, merges),
        Order::Neither => meeting.face(&overlap),
    }
    let (from, leaves) = (overlap.mine.enters, if overlap.mine.stays { f32::INFINITY } else { overlap.mine.leaves });
    // Once in line, a car may stand: the other will queue behind it.
    let to = if merges { leaves.min(from + 2.0 * meeting.lengths()) } else { leaves };
    let is_in_line = merges && other.role != Role::Cooperating || me.actor.ring.is_some() && other.ring.is_some();
    (!is_in_line).then(|| Zone {
        line: from - meeting.standoff(),
        from,
        to,
        owner: Some(Obstruction::of(other)),
        is_outranked: !merges && me.actor.outranks(other),
    })
}

/// Keeps trailers off `other` if it stands. Who goes first is their tug's business, and the arbiter sees to the rest.
pub(super) fn meet_with_trailers(me: &Party, other: &Actor, verdict: &mut Verdict) {
    for way in me.way.towed.iter().filter(|_| other.is_standing()) {
        let me = &Party { way, standoff: me.standoff.min(way.half.y), ..*me };
        let width = way.half.y + other.body.half.y;
        let mut meeting = Meeting { me, other, margin: me.margin, width, contact: None, verdict };
        match meeting.body_contact() {
            Some(contact) if other.is_resting() => meeting.stands(contact),
            Some(contact) => meeting.stops_for_body(contact),
            None => {}
        }
    }
}

impl Meeting<'_> {
    fn wait(&self, reason: Reason) -> Wait {
        Wait { by: Obstruction::of(self.other), reason }
    }

    fn standoff(&self) -> f32 {
        self.width * if self.other.role == Role::Cooperating { CROSSING_STANDOFF.0 } else { CROSSING_STANDOFF.1 }
    }

    fn is_level(&self, from: &Step, to: &Step) -> bool {
        self.me.slab.meets(from, to, self.other.low, self.other.high)
    }

    fn body_contact(&self) -> Option<f32> {
        let (way, body, level) = (self.me.way, &self.other.body, |from: &_, to: &_| self.is_level(from, to));
        if separation(&way.hull, body) > self.margin {
            None
        } else if self.other.is_standing() || separation(&self.me.actor.body, body) < 2.0 * self.margin {
            first_contact(way, (self.margin, f32::INFINITY), |rect: &Rect| separation(rect, body), level)
        } else {
            first_entry(way, body, self.margin, level)
        }
    }

    /// Whether the other would come within `margin` of us, standing at `body`. It asks the same of itself, so the two agree.
    fn is_in_its_way(&self, body: &Rect, margin: f32) -> bool {
        let other = self.other;
        let is_ahead = |_: &Step, to: &Step| to.distance > other.travelled;
        first_contact(&other.trajectory, (margin, f32::INFINITY), |rect: &Rect| separation(rect, body), is_ahead)
            .is_some()
    }

    /// The other stands on our way, and has none of its own just now.
    fn stands(&mut self, contact: f32) {
        let (me, other) = (self.me, self.other);
        let is_ahead = me.way.pose_at(contact).facing.dot(&other.body.centre.facing) > ALIGNED;
        let is_letting_by = other.is_making_way && !me.makes_way;
        let is_queuing =
            is_ahead && !other.is_fixture() && !is_letting_by && (other.idling < PATIENCE || me.actor.lane.is_inside);
        let reason = match other.role {
            Role::Cooperating if other.is_fixture() => Reason::Stalled,
            Role::Cooperating if is_ahead => Reason::Ahead,
            Role::Cooperating => Reason::InTheWay,
            _ => Reason::Stays,
        };
        let room = contact - if is_queuing { self.standoff().min(me.standoff) } else { me.standoff };
        self.verdict.stop_within(room, 0.0, self.wait(reason));
        self.verdict.book_within(room, self.wait(reason));
        if !is_queuing || contact < me.stopping() {
            self.verdict.blocked_at(contact, me.horizon, me.stopping());
        }
    }

    /// The other is across our way, or facing us on it.
    fn stops_for_body(&mut self, contact: f32) {
        if self.other.standing > PATIENCE {
            self.verdict.blocked_at(contact, self.me.horizon, self.me.stopping());
        }
        self.verdict.stop_within(contact - self.standoff(), 0.0, self.wait(Reason::InTheWay));
    }

    fn order(&self, overlap: &Overlap, merges: bool) -> Order {
        let (me, other, Overlap { mine, theirs, lead, alignment }) = (self.me.actor, self.other, *overlap);
        // Sweeps are generous, so a car that stands beside a way seems to be on it. Its exact body decides.
        let we_can_wait = match mine.enters {
            // So does that of one that is creeping up to an arm, which it could not outrun.
            enters
                if other.orbits
                    && me.braking_distance() < me.body.half.y
                    && (enters <= 0.0 || me.has_claimed(enters)) =>
            {
                let rests = Rect { centre: self.me.way.pose_at(me.braking_distance()), half: me.body.half };
                !self.is_in_its_way(&rests, 0.0)
            }
            enters if enters <= 0.0 => {
                me.is_standing() && !self.is_in_its_way(&me.body, self.margin - self.me.margin + other.margin)
            }
            enters if self.me.is_change && !me.is_standing() => me.stopping_distance() < enters,
            enters => !me.has_claimed(enters),
        };
        let they_can_wait = other.heeds(me)
            && self.contact.is_none()
            && if theirs.enters <= 0.0 { other.is_standing() } else { !other.has_claimed(theirs.enters) };
        let is_abreast = merges
            && me.body.centre.facing.dot(&other.body.centre.facing) > ALIGNED
            && !(me.is_standing() || other.is_standing());
        let can_follow =
            || self.can_be_followed(overlap) && other.stopping_distance() < self.room_behind(me, -lead, alignment);
        let stays_ahead = || me.priority >= other.priority && me.booked - me.travelled > mine.enters && can_follow();
        let we_go = match (we_can_wait, they_can_wait) {
            (false, true) => true,
            (true, true) if is_abreast && lead.abs() > 0.5 * self.lengths() && me.priority == other.priority => {
                lead < 0.0
            }
            // Round a bend, a car that is well behind does not face our way, but it can follow all the same.
            (true, true) if merges && !other.is_standing() && me.speed > KEEPING_UP * other.speed && stays_ahead() => {
                true
            }
            (true, true) => {
                let slips_by = || {
                    me.hold - me.travelled > mine.enters - 2.0 * self.standoff()
                        && self.clears_first(overlap, other.stopping_distance())
                };
                !self.me.traffic.gives_way(me, other, overlap, slips_by)
            }
            (false, false) if merges => lead < 0.0,
            (true, false) if merges => can_follow(),
            (true, false) => !other.heeds(me) && self.contact.is_none() && self.clears_first(overlap, 0.0),
            (false, false) if self.contact.is_none() && self.clears_first(overlap, 0.0) => true,
            (false, false) => return Order::Neither,
        };
        if we_go { Order::Ours } else { Order::Theirs }
    }

    /// Whether we are through, with time to spare, before the other is within `short` metres of our way.
    fn clears_first(&self, overlap: &Overlap, short: f32) -> bool {
        !overlap.mine.stays
            && self.me.way.time_at(overlap.mine.leaves) + CROSSING_SPARE
                < self.other.time_to(overlap.theirs.enters - short)
    }

    fn can_be_followed(&self, Overlap { theirs, lead, alignment, .. }: &Overlap) -> bool {
        *lead < 0.0
            && self.can_drop_behind((self.other, self.me.actor), -lead, self.other.time_to(theirs.enters), *alignment)
    }

    fn go_first(&mut self, overlap: &Overlap, merges: bool) {
        let (me, other, Overlap { mine, theirs, lead, alignment }) = (self.me, self.other, *overlap);
        let their_room = theirs.enters.max(if merges { self.room_behind(me.actor, -lead, alignment) } else { 0.0 });
        let can_stop = other.heeds(me.actor) && other.stopping_distance() < theirs.enters;
        if merges && !can_stop && !self.can_be_followed(overlap) {
            self.verdict.raise(if me.is_change { MASKED } else { MOST_DELAY_DANGER }, mine.enters);
        } else if me.is_change && 1.4 * other.stopping_distance() > their_room {
            self.verdict.raise(IMPOSING_DANGER, mine.enters);
        }
        if alignment < HEAD_ON && mine.stays && mine.enters > 0.0 {
            self.verdict.head_on = true;
            self.verdict.blocked_at(mine.enters, me.horizon, 0.0);
        }
    }

    /// Lets the other go first, and books no further than where it may come to stand.
    fn book_behind(&mut self, reason: Reason) {
        self.verdict.predecessors.add(self.other.driver);
        if let Some(meets) = first_entry(self.me.way, &self.other.berth(), self.margin, |_, _| true) {
            let is_ahead = self.me.way.pose_at(meets).facing.dot(&self.other.berth().centre.facing) > ALIGNED;
            let wait = self.wait(if is_ahead { Reason::Ahead } else { reason });
            self.verdict.book_within(meets - self.standoff(), wait);
        }
    }

    /// Stops short of the other's whole way, or drops in behind it.
    fn give_way(&mut self, overlap: &Overlap, merges: bool) {
        let (me, other, Overlap { mine, theirs, lead, alignment }) = (self.me, self.other, *overlap);
        let reason = if self.contact.is_some() { Reason::InTheWay } else { Reason::GoesFirst };
        let room = mine.enters - self.standoff();
        self.book_behind(reason);
        if merges && lead > 0.0 && other.booked - other.travelled > theirs.enters {
            return self.follow(lead, mine.enters, alignment, reason);
        }
        if !other.heeds(me.actor) || other.booked - other.travelled < theirs.enters {
            self.verdict.book_within(room, self.wait(reason));
        }
        self.verdict.stop_within(room, 0.0, self.wait(reason));
        if theirs.stays && (alignment < HEAD_ON || other.trajectory.stops && !merges) {
            self.verdict.head_on |= alignment < -ALIGNED;
            return self.verdict.blocked_at(mine.enters, me.horizon, 0.0);
        }
        if !theirs.stays && !other.is_standing() {
            let timely = Pace::stopping(room, me.actor.braking, other.time_to(theirs.leaves) + 2.0 * me.actor.reaction);
            self.verdict.timely_speed = self.verdict.timely_speed.min(timely.speed);
        }
        let lost = other.time_to(theirs.leaves) - me.way.time_at(mine.enters);
        self.verdict.raise((CROSSING_DANGER * lost).min(MOST_DELAY_DANGER), mine.enters);
    }

    /// Each stops short of the ground that the other needs to stop on.
    fn face(&mut self, overlap: &Overlap) {
        let (me, other, contact) = (self.me, self.other, self.contact);
        let heedless = !other.heeds(me.actor);
        let needs = if heedless {
            other.speed * (me.actor.speed / me.actor.braking + me.actor.reaction + CROSSING_SPARE)
        } else {
            other.stopping_distance()
        };
        let claim = if other.is_standing() {
            None
        } else {
            crate::traffic::overlap(me.way, me.slab, other, needs, self.margin)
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
                self.verdict.stop_within(0.0, 0.0, self.wait(Reason::GoesFirst));
            }
            return self.verdict.raise(if late { MASKED } else { MOST_DELAY_DANGER }, 0.0);
        }
        let passes = !overlap.theirs.stays && overlap.mine.enters > 0.0;
        if passes && other.time_to(overlap.theirs.leaves) < me.way.time_at(overlap.mine.enters) {
            self.verdict.raise(if me.is_change { MOST_DELAY_DANGER } else { 0.0 }, room);
        } else {
            self.verdict.blocked_at(room, me.horizon, me.stopping());
        }
        let standoff = if overlap.alignment < -ALIGNED { me.standoff } else { self.standoff() };
        self.verdict.stop_within(
            room - standoff,
            -other.speed * (-overlap.alignment).max(0.0),
            self.wait(Reason::InTheWay),
        );
        self.verdict.book_within(room - standoff, self.wait(Reason::InTheWay));
    }
}
