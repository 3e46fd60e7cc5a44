//! Finds a permit's place in the order, among the road users whose ways cross a passage.

use super::neighbours::{MARGIN, Neighbours, way_contact};
use super::passages::Passage;
use super::trip::Trip;
use crate::context::Context;
use crate::traffic::{ALIGNED, Actor, Meeting, RoadUser};

/// The seconds that a car leaves between itself and one that it goes ahead of.
const SPARE: f32 = 1.0;
/// It follows another through a passage if that will hold it up by no more than this many seconds.
const TOLERATED: f32 = 0.2;

pub(super) struct Request<'a> {
    pub passage: &'a Passage,
    /// The latest order of those that it cannot pass.
    pub after: f64,
    /// The seconds by which slow cars ahead will hold it back.
    pub delay: f32,
    pub bonus: u8,
    /// It has waited long enough, and takes its place behind all who hold a permit or cannot stop.
    pub insists: bool,
}

/// What a passage has to do with one other's way.
struct Conflict {
    /// Where the other first meets it.
    first: Meeting,
    /// The least seconds to spare if the car goes first, and if it goes second.
    ahead_by: f32,
    behind_by: f32,
    /// Somewhere the two would face each other.
    is_opposed: bool,
}

impl Trip {
    pub fn find_order(&self, request: &Request, neighbours: &Neighbours, context: &Context) -> Option<f64> {
        let (me, swath) = (context.actor(), &self.way.swath);
        let (mut after, mut before) = (request.after, f64::MAX);
        for (other, user) in neighbours.users(context) {
            let Some(Conflict { first, ahead_by, behind_by, is_opposed }) = self.conflict(request, (other, user), me)
            else {
                continue;
            };
            let (meets, can_follow) = (first.theirs.0, behind_by > -TOLERATED);
            let can_stop = meets > user.committed(other.speed) + other.speed * other.reaction;
            if let Some(permit) = user.permits.iter().find(|permit| meets <= permit.to) {
                if can_stop && ahead_by > SPARE {
                    before = before.min(permit.order);
                } else if can_follow || request.insists {
                    after = after.max(permit.order);
                } else {
                    return None;
                }
                continue;
            }
            let alignment = swath.body_at(first.at).centre.facing.dot(&user.swath.body_at(meets).centre.facing);
            let bonus = user.wish.filter(|wish| meets > wish.stretch.0).map_or(0, |wish| wish.bonus);
            let outranks =
                user.swath.at(meets).rank.saturating_add(bonus) > swath.at(first.at).rank.saturating_add(request.bonus);
            let waits_at_its_line = meets > user.intended + self.way.line.spacing();
            let may_go = if can_stop || waits_at_its_line {
                !outranks || ahead_by > SPARE || request.insists
            } else {
                // One that comes the other way in its lane must be gone first, or the two would stop nose to nose.
                can_follow && !is_opposed || request.insists && alignment > ALIGNED
            };
            if !may_go {
                return None;
            }
        }
        // Where there is no place between the two, it would have to wait for some that it thought to go ahead of.
        match (after < before, before < f64::MAX) {
            (true, true) => Some(0.5 * (after.max(before - 1.0) + before)),
            (false, _) if !request.insists => None,
            _ => Some(context.time().max(after.next_up())),
        }
    }

    fn conflict(&self, request: &Request, (other, user): (&Actor, &RoadUser), me: &Actor) -> Option<Conflict> {
        let (passage, scale) = (request.passage, self.manner().scale);
        let arrival = |along: f32| self.seconds_to(along, me.speed);
        let wished = user.wish.filter(|wish| wish.is_ready).map_or(user.intended, |wish| wish.stretch.1);
        let in_time = user.along + user.queue_length + user.cruise * (arrival(passage.to) + request.delay + SPARE);
        let theirs = (user.along, wished.min(in_time).max(user.held().unwrap_or(0.0)));
        let mut found: Option<Conflict> = None;
        let ours = (passage.from.max(self.along()) + self.way.line.spacing(), passage.to);
        self.way.swath.meetings(ours, (&user.swath, theirs), MARGIN * scale, |meeting| {
            let seconds = arrival(meeting.at);
            let ahead_by = user.seconds_to(meeting.theirs.0, other.speed) - seconds - request.delay;
            let behind_by = seconds - user.seconds_to(meeting.theirs.1, other.speed);
            let conflict = found.get_or_insert(Conflict { first: meeting, ahead_by, behind_by, is_opposed: false });
            conflict.is_opposed |= self
                .way
                .swath
                .body_at(meeting.at)
                .centre
                .facing
                .dot(&user.swath.body_at(meeting.theirs.0).centre.facing)
                < -ALIGNED;
            (conflict.ahead_by, conflict.behind_by) =
                (conflict.ahead_by.min(ahead_by), conflict.behind_by.min(behind_by));
            if meeting.theirs.0 < conflict.first.theirs.0 {
                conflict.first = meeting;
            }
            true
        });
        // One that has to come through the place where the car is, or waits, comes after it anyway.
        found.filter(|conflict| {
            let before = (user.along, conflict.first.theirs.0);
            way_contact(me, user, before, scale).is_none() && !self.is_followed_by(user, before)
        })
    }

    /// Whether a stretch of another's way runs along the car's own, before the passage that the car wants.
    fn is_followed_by(&self, user: &RoadUser, stretch: (f32, f32)) -> bool {
        let (waits, low) = (self.way.swath.body_at(self.intended()), self.way.swath.at(self.intended()).height);
        let contact = user.swath.contact(stretch, waits, (low, 1.0), 0.0);
        user.permits.is_empty()
            && contact.is_some_and(|at| user.swath.body_at(at).centre.facing.dot(&waits.centre.facing) > ALIGNED)
    }
}
