//! Grants claims, one at a time, so that those of different drivers never overlap.

#[cfg(test)]
mod tests;

use super::claim::Claim;
use super::{ALIGNED, Actor, Head, Obstruction, Role, Traffic, Trajectory};
use crate::geometry::{Vec2, length, separation};

/// Claims keep this share of the smaller car's margin apart, for errors of tracking.
const TRACKING_SHARE: f32 = 0.4;
/// A car follows a way that it is only now turning onto less closely: by this many metres for each m/s.
const CHANGE_ERROR: f32 = 0.02;
/// Two claims may stick out of their hulls by this many metres, in bends or where one counts as no more than its car.
const HULL_SLACK: f32 = 0.1;

/// What a driver asks for, in metres along its new way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Request {
    /// What it needs to stop in, and what lets it drive on until it next asks.
    pub least: f32,
    pub wanted: f32,
    /// It could keep to the way that it has instead. If not, it is only saying where that way now takes it.
    pub is_change: bool,
    /// For what it wants; or the default, which only makes the answer slower.
    pub head: Head,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    /// So many metres; with the holder of the rest, if that is less than it wanted.
    Granted(f32, Option<Obstruction>),
    /// It keeps the claim that it has.
    Refused(Obstruction),
    /// It cannot stop short of this holder's claim: it has been pushed, or put there. It must brake as hard as it can.
    Breached(Obstruction),
}

fn margin(one: &Actor, other: &Actor) -> f32 {
    TRACKING_SHARE * if other.driver.is_some() { one.margin.min(other.margin) } else { one.margin }
}

/// Whether `other` comes up from behind, so that braking for it would only make matters worse. One whose nose is
/// past the car's middle is alongside.
fn is_following(claim: &Claim, other: &Claim) -> bool {
    let (pose, theirs) = (claim.way.pose_at(claim.from), other.way.pose_at(other.from));
    pose.facing.dot(&theirs.facing) > ALIGNED && pose.local(other.car.body.centre.at).x < -other.car.body.half.x
}

impl Traffic {
    /// Answers the driver in `slot`. Unless it is refused, `way` becomes its trajectory.
    pub fn grant(&mut self, slot: usize, way: &Trajectory, request: Request) -> Answer {
        let answer = self.weigh(slot, (way, 0.0), request);
        let claimed = match answer {
            Answer::Granted(metres, _) => metres,
            Answer::Breached(_) => request.least,
            Answer::Refused(_) => return answer,
        };
        let actor = &mut self.actors[slot];
        actor.trajectory.copy_from(way);
        (actor.travelled, actor.claimed, actor.head) = (0.0, claimed, request.head);
        self.reindex(slot);
        debug_assert!(matches!(answer, Answer::Breached(_)) || claimed == 0.0 || self.trespass(slot).is_none());
        answer
    }

    /// Gives the driver in `slot` more of the way that it has, up to the end of `head`. Returns the metres that it then has
    /// left, and who holds the rest if it did not get all.
    pub fn extend(&mut self, slot: usize, head: Head) -> (f32, Option<Obstruction>) {
        self.actors[slot].head = head;
        let me = &self.actors[slot];
        let (wanted, held) = (head.to - me.travelled, (me.claimed - me.travelled).max(0.0));
        let request = Request { least: me.braking_distance().min(wanted), wanted, is_change: false, head };
        let (metres, holder) = match self.weigh(slot, (&me.trajectory, me.travelled), request) {
            Answer::Granted(metres, holder) => (metres, holder),
            Answer::Refused(holder) | Answer::Breached(holder) => (held.min(request.least), Some(holder)),
        };
        self.actors[slot].claimed = (me.travelled + metres).min(head.to);
        (metres, holder)
    }

    /// Visits the claims near to `claim` that the driver in `slot` must keep out of.
    fn others(&self, slot: usize, claim: &Claim, mut visit: impl FnMut(&Claim)) {
        let (me, radius, mut hull) = (claim.car, claim.radius(), claim.hull());
        hull.half += Vec2::repeat(TRACKING_SHARE * me.margin + CHANGE_ERROR * me.speed + HULL_SLACK);
        self.crossing(&hull.area(), |index| {
            let other = Claim::held_by(&self.actors[index]);
            let is_near = index != slot
                && separation(&hull, &other.hull()) <= 0.0
                && length(other.car.body.centre.at - me.body.centre.at) < radius + other.radius();
            if is_near && me.heeds(other.car) && !me.is_chased_by(other.car) {
                visit(&other);
            }
        });
    }

    /// The request counts `from` so many metres along `way`.
    fn weigh(&self, slot: usize, (way, from): (&Trajectory, f32), request: Request) -> Answer {
        let (mut room, mut holder) = (request.wanted.max(request.least), None);
        if room == 0.0 {
            return Answer::Granted(0.0, None);
        }
        for (index, way) in std::iter::once(slot).chain(self.trailers_of(slot)).zip(way.units()) {
            let me = &self.actors[index];
            let head = if index == slot { &request.head } else { &me.head };
            let claim = Claim { car: me, way, head, from, to: from + request.wanted.max(request.least) };
            self.others(slot, &claim, |other| {
                if room == 0.0 {
                    return;
                }
                let error = if request.is_change { CHANGE_ERROR * me.speed } else { 0.0 };
                let margin = margin(me, other.car) + error;
                let mut behind = room_beside(&claim, other, margin) - from;
                // Braking at once, it comes later to the same ground.
                if behind < request.least && from + request.least < claim.to {
                    let braking = Claim { to: from + request.least, ..claim };
                    behind = (room_beside(&braking, other, margin) - from).min(request.least);
                }
                let is_bearing_down = other.car.role == Role::Heedless && behind == 0.0 && !other.car.is_standing();
                let must_get_clear = is_bearing_down
                    || !request.is_change
                        && behind <= request.least
                        && is_following(&claim, other)
                        && !other.car.is_standing();
                if behind < room && !must_get_clear {
                    (room, holder) = (behind, Some(Obstruction::of(other.car)));
                }
            });
        }
        match holder {
            Some(holder) if room < request.least && request.is_change => Answer::Refused(holder),
            Some(holder) if room < request.least => Answer::Breached(holder),
            _ => Answer::Granted(room, holder),
        }
    }

    /// A driver whose claim overlaps that of the one in `slot`, other than one that has run up behind it.
    pub(super) fn trespass(&self, slot: usize) -> Option<Obstruction> {
        /// Claims are found to within this many metres.
        const PRECISION: f32 = 0.1;
        let (claim, mut found) = (Claim::held_by(&self.actors[slot]), None);
        self.others(slot, &claim, |other| {
            // The search may give up early, so to be clear with a margin is proof where it finds none without.
            let is_clear = |margin: f32| {
                claim.room_behind(other, margin) >= claim.to - PRECISION
                    || other.room_behind(&claim, margin) >= other.to
            };
            let overlaps = !is_clear(0.0) && !is_clear(margin(claim.car, other.car));
            let is_apart = claim.car.body.gap_to(&other.car.body) > margin(claim.car, other.car);
            if other.car.role == Role::Cooperating && is_apart && overlaps && !is_following(&claim, other) {
                found = Some(Obstruction::of(other.car));
            }
        });
        found
    }
}

/// How much of `claim` can stand beside `other`: all of it if `other` only comes afterwards.
fn room_beside(claim: &Claim, other: &Claim, margin: f32) -> f32 {
    let room = claim.room_behind(other, margin);
    let comes_after = || !other.car.is_standing() && other.room_behind(claim, margin) > other.to;
    if room < claim.to && comes_after() { f32::INFINITY } else { room }
}
