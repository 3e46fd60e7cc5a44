//! Where a car waits for others who are not in its way yet: holders of permits, long vehicles, and people.

use super::neighbours::{ALONG, MARGIN, Neighbours, OPPOSED, way_contact};
use super::trip::Trip;
use crate::context::Context;
use crate::geometry::separation;
use crate::network::{HEADROOM, RoadNetwork};
use crate::traffic::{Actor, Leave, Permit, RoadUser, Stretch};

/// It comes to ground this many seconds after another has left it, and takes that one to do this share of its speed.
const CLEARANCE_TIME: f32 = 0.5;
const DOUBT: f32 = 0.85;
/// It waits this many stations short of that, as it may overrun a little.
const SHORT_STATIONS: f32 = 1.5;
/// With no permit, it stops for another's if that takes at most this many times its usual braking.
const YIELDING_BRAKING: f32 = 1.4;
/// Somebody is on a crossing within this many metres of it, or if they will be in this many seconds.
const KERBSIDE: (f32, f32) = (0.3, 1.5);
/// It stops for them with up to this share of its brakes.
const CROSSING_BRAKING: f32 = 0.7;

impl Trip {
    /// Where it must wait for `other` to have gone by, within `sight`.
    pub fn keep_out(
        &self,
        (other, user): (&Actor, &RoadUser),
        neighbours: &Neighbours,
        sight: f32,
        context: &Context,
    ) -> Option<f32> {
        // A holder may be behind a car that waits for a later one. The cycle is seen, and one of them has leave to go.
        let me = context.actor();
        let has_leave = me.leave.is_some_and(|leave| other.driver.map(Leave::Ahead) == Some(leave));
        if has_leave || self.orders.is_empty() && user.permits.is_empty() {
            return None;
        }
        let (manner, swath, spacing) = (self.manner(), &self.way.swath, self.way.line.spacing());
        let is_on_our_way = neighbours.bodies(context).any(|(_, body)| body.driver == other.driver);
        // One that stands in the way goes first, whatever the order, as the car cannot get by until it has.
        let blocks = is_on_our_way && other.is_standing() && !self.orders.is_empty();
        if !blocks && !neighbours.ground.may_meet(&user.ground, MARGIN) {
            return None;
        }
        let committed = if other.is_standing() { 0.0 } else { user.committed(other.speed) };
        let first_meeting = |ours: Stretch, order: f64| {
            let is_earlier = |permit: &&Permit| blocks || (permit.order, other.driver) < (order, me.driver);
            let held = user.permits.iter().take_while(is_earlier).last().map(|permit| permit.to);
            let to = held.or(user
                .wish
                .filter(|wish| blocks && wish.stretch.0 < user.along + user.queue_length)
                .map(|wish| wish.stretch.1));
            let (theirs, mut found) = ((user.along, to.unwrap_or(0.0).max(committed)), None);
            (theirs.1 > theirs.0).then_some(())?;
            swath.meetings(ours, (&user.swath, theirs), MARGIN * manner.scale.min(user.scale), |meeting| {
                let gone = user.along + DOUBT * other.speed * (self.seconds_to(meeting.at, me.speed) - CLEARANCE_TIME);
                found = (gone.min(user.limit) < meeting.theirs.1 + spacing)
                    .then_some(meeting.at - SHORT_STATIONS * spacing);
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
        let soonest =
            self.along() + manner.stopping_distance(me.speed) / YIELDING_BRAKING - (SHORT_STATIONS + 1.0) * spacing;
        let is_head_on = is_on_our_way && swath.body_at(at).centre.facing.dot(&other.body.centre.facing) < OPPOSED;
        let reach = committed.max(user.held().unwrap_or(0.0));
        let contact = way_contact(me, user, (user.along, reach + user.queue_length), manner.scale);
        let is_followed =
            contact.is_some_and(|at| user.swath.body_at(at).centre.facing.dot(&me.body.centre.facing) > ALONG);
        // A car that is on the other's way, or cannot keep off it, does best to drive on, unless that is towards it.
        let drives_on =
            is_followed || if self.orders.is_empty() { at < soonest } else { contact.is_some_and(|at| at <= reach) };
        (is_head_on || !drives_on).then_some(at.max(soonest))
    }

    /// Where to wait, if `user` has long wanted to cross its way, or if at its line it would stand in the way of the turn
    /// that this one wants to make.
    pub fn leave_room(
        &self,
        user: &RoadUser,
        Neighbours { sight, ground, .. }: &Neighbours,
        context: &Context,
    ) -> Option<f32> {
        let (me, manner, line) = (context.actor(), self.manner(), self.intended().min(*sight));
        let is_near = self.orders.is_empty() && user.wished.overlaps(&ground.all.grown(MARGIN));
        let wish = user.wish.filter(|_| is_near)?;
        let (swath, margin) = (&self.way.swath, MARGIN * manner.scale);
        let meets = |along: f32| {
            user.swath.contact(wish.stretch, swath.body_at(along), (swath.at(along).height, me.high - me.low), margin)
        };
        // One that ends up going the car's way is only behind it.
        let is_across =
            |contact: f32| user.swath.body_at(contact).centre.facing.dot(&swath.body_at(line).centre.facing) <= 0.0;
        let would_block = line < *sight && self.wanted().is_some() && meets(line).is_some_and(is_across);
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

    pub fn first_crossing_in_use(&self, sight: f32, network: &RoadNetwork, context: &Context) -> Option<f32> {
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
}
