//! Who goes first, when either could still give way.

use super::{CROSSING_SPARE, Meeting, Overlap};
use crate::traffic::Actor;

/// In seconds: the lead that lets a car go ahead of one that outranks it, and the lead at which that one yields.
/// Between the two both go, until one can no longer stop; they never both wait.
const LEAD_TO_GO: f32 = 0.5;
const LEAD_TO_BE_LET_GO: f32 = 1.0;
/// A car moves up in rank for each this many seconds that it has been kept waiting, so that none starves.
const SENIORITY_STEP: f32 = 4.0;
/// A car lets one that has waited long go first if it has this many times the room that it needs to stop.
const COURTESY_FACTOR: f32 = 1.3;

impl Actor {
    /// The seconds until it has gone `distance` further, if nothing holds it.
    pub(super) fn time_to(&self, distance: f32) -> f32 {
        self.trajectory.time_at(self.travelled + distance) - self.trajectory.time_at(self.travelled)
    }

    pub(super) fn is_held_within(&self, distance: f32) -> bool {
        self.hold - self.travelled < distance
    }

    pub(super) fn outranks(&self, other: &Self) -> bool {
        let rank =
            |actor: &Self| (actor.priority, (actor.delayed / SENIORITY_STEP) as u32, std::cmp::Reverse(actor.driver));
        rank(self) > rank(other)
    }
}

impl Meeting<'_> {
    fn other_waits_for_traffic(&self) -> bool {
        self.other
            .waits_for
            .and_then(|id| self.me.traffic.driver(id))
            .is_some_and(|holder| !holder.is_standing() && holder.driver != self.me.actor.driver)
    }

    /// Whether we go first, when either could still give way.
    pub(super) fn has_precedence(&self, overlap: &Overlap) -> bool {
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
    pub(super) fn clears_first(&self, overlap: &Overlap, short: f32) -> bool {
        !overlap.mine.stays
            && self.me.way.time_at(overlap.mine.leaves) + CROSSING_SPARE
                < self.other.time_to(overlap.theirs.enters - short)
    }
}
