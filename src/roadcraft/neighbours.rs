//! Who is on a car's way, and whose ways lead near it.

use super::trip::Trip;
use crate::context::Context;
use crate::traffic::{Actor, Ground, RoadUser, Stretch};

/// The metres kept beside a road user that stands, and beside anything else, for a sedan.
const STANDING_MARGIN: f32 = 0.2;
pub(super) const MARGIN: f32 = 0.3;
/// It looks this many seconds and lengths further than it needs to stop.
const SIGHT: (f32, f32) = (2.5, 5.0);
/// And this many lengths beyond the passage that it is coming to, for the queue there.
const BEYOND: f32 = 9.0;
/// Something that faces within this cosine of the car's way is going along it.
pub(super) const ALONG: f32 = 0.35;
/// And below this cosine, against it.
pub(super) const OPPOSED: f32 = -0.9;

/// Something on the way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub actor: usize,
    /// How far along the line the car would touch it.
    pub contact: f32,
    /// It goes the car's way, at this many m/s.
    pub leads: Option<f32>,
    /// It faces the car.
    pub is_opposed: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Neighbours {
    /// Nearest first.
    pub bodies: Vec<Body>,
    /// The actors of the other road users who are near, and neither ahead of the car nor behind it on its way.
    users: Vec<usize>,
    found: Vec<usize>,
    /// How far along the line it has looked.
    pub sight: f32,
    /// That stretch.
    pub ground: Ground,
}

/// The tug, if `actor` is a trailer.
pub(super) fn driver_of<'a>(actor: &'a Actor, context: &Context<'a>) -> &'a Actor {
    actor.driver.filter(|_| actor.is_towed).and_then(|id| context.world.traffic.driver(id)).unwrap_or(actor)
}

impl Neighbours {
    pub fn look(&mut self, trip: &Trip, context: &Context) {
        let (me, traffic, manner, swath) = (context.actor(), context.world.traffic, trip.manner(), &trip.way.swath);
        let near = trip.along() + manner.stopping_distance(me.speed) + SIGHT.0 * me.speed + SIGHT.1 * manner.length();
        let mut passages =
            trip.passages().iter().take(trip.orders.len() + usize::from(trip.is_near_enough_to_ask(context)));
        let far = passages.next_back().map(|passage| passage.to);
        self.sight = near.max(far.map_or(0.0, |to| to + BEYOND * manner.length()));
        let (stretch, found) = ((trip.along(), self.sight), &mut self.found);
        found.clear();
        self.ground = swath.ground(stretch);
        traffic.crossing(&self.ground.all, |index| found.push(index));
        let contested = swath.area((trip.along(), near.max(far.unwrap_or(0.0))));
        traffic.road_users_near(&contested, |index| found.push(index));
        found.sort_unstable();
        found.dedup();
        self.bodies.clear();
        self.users.clear();
        for (index, other) in found.iter().filter_map(|&index| Some((index, traffic.actors.get(index)?))) {
            if other.driver == me.driver || other.role == crate::traffic::Role::Absent || !me.minds(other) {
                continue;
            }
            let is_near = other.body.area().overlaps(&self.ground.all.grown(MARGIN));
            let body = is_near.then(|| Self::on_way(trip, stretch, (index, other), me)).flatten();
            self.bodies.extend(body);
            if other.on_road().is_some() && body.is_none_or(|body| body.leads.is_none()) {
                self.users.push(index);
            }
        }
        self.bodies.sort_unstable_by(|a, b| a.contact.total_cmp(&b.contact).then(a.actor.cmp(&b.actor)));
    }

    fn on_way(trip: &Trip, stretch: Stretch, (index, other): (usize, &Actor), me: &Actor) -> Option<Body> {
        let swath = &trip.way.swath;
        let margin =
            trip.manner().scale * if other.keeps_lane && other.is_standing() { STANDING_MARGIN } else { MARGIN };
        let contact = swath.contact(stretch, &other.body, (other.low, other.high - other.low), margin)?;
        let there = swath.body_at(contact).centre;
        // What is beside or behind the car is left behind, unless a trailer is yet to come to it.
        if there.local(other.body.centre.at).x < 0.0 && contact < trip.along() + me.body.half.y {
            return None;
        }
        let nose = other.body.centre.facing;
        let direction = if other.driver.is_some() || other.is_standing() { nose } else { other.velocity / other.speed };
        let leads = (there.facing.dot(&direction) > ALONG).then(|| other.velocity.dot(&there.facing).max(0.0));
        Some(Body { actor: index, contact, leads, is_opposed: there.facing.dot(&direction) < OPPOSED })
    }

    pub fn users<'a>(&self, context: &Context<'a>) -> impl Iterator<Item = (&'a Actor, &'a RoadUser)> {
        let actors = &context.world.traffic.actors;
        self.users.iter().filter_map(move |&index| Some((&actors[index], actors[index].on_road()?)))
    }

    pub fn bodies<'a>(&self, context: &Context<'a>) -> impl DoubleEndedIterator<Item = (Body, &'a Actor)> + Clone {
        let actors = &context.world.traffic.actors;
        self.bodies.iter().map(move |&body| (body, &actors[body.actor]))
    }
}

/// Where a stretch of another's way meets a car. The car then goes first, as the other cannot get by.
pub(super) fn way_contact(me: &Actor, user: &RoadUser, stretch: Stretch, scale: f32) -> Option<f32> {
    user.swath.contact(stretch, &me.body, (me.low, me.high - me.low), STANDING_MARGIN * scale.max(user.scale))
}
