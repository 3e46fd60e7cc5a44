//! What other cars on the move mean for a route: a lane to keep to, and queues to go round.

use super::aim::Aim;
use super::itinerary::Itinerary;
use crate::context::Context;
use crate::geometry::{Pose, Rect, Vec2, Vec3, length, separation};
use crate::traffic::{Actor, Role};

/// This many cars within this many lengths, facing much the same way, are company to spread out among.
const COMPANY: (usize, f32) = (3, 7.0);
/// This many within this many lengths, facing other ways, are traffic in which to keep to one side.
const TRAFFIC: (usize, f32) = (3, 60.0);
/// A goal whose tolerance is this many lengths is a rally point for the cars that head for it within this many more.
const RALLY: (f32, f32) = (2.0, 15.0);
/// A queue is this many drivers who have been held for this many seconds, within this many lengths of the route.
const QUEUE: (usize, f32, f32) = (4, 2.0, 2.0);
/// How far round itself a car looks for queues, in lengths or in seconds at its speed, and the most cars that it counts.
const QUEUE_SIGHT: (f32, f32) = (25.0, 15.0);
const MOST_QUEUING: usize = 48;
/// A car backs out of a queue once it has been held up for this many seconds, if this many lengths behind it are free.
const BACKING_OUT: (f32, f32) = (30.0, 1.0);

fn is_fellow(context: &Context, actor: &Actor) -> bool {
    actor.role == Role::Cooperating && actor.driver != Some(context.id())
}

/// Where the car is across the company that it travels in: from 0 at the left to 1 at the right.
pub(super) fn lane(context: &Context) -> Option<f32> {
    let (spec, motion) = (context.spec(), context.motion);
    let (mut count, mut on_the_left) = (0, 0.0);
    context.world.traffic.within(motion.centre.xy(), COMPANY.1 * spec.length, |actor| {
        if is_fellow(context, actor) && actor.body.centre.facing.dot(&motion.pose.facing) > 0.7 {
            count += 1;
            on_the_left += 0.5 + 0.5 * (motion.pose.local(actor.body.centre.at).y / spec.width).clamp(-1.0, 1.0);
        }
    });
    if count >= COMPANY.0 {
        return Some(on_the_left / count as f32);
    }
    // In traffic that goes every way, all that took the shortest way round a corner would meet at its apex.
    is_in_traffic(context).then(|| 0.5 - 0.5 * context.actor().side)
}

/// Whether there are drivers about who go other ways than the car.
pub(super) fn is_in_traffic(context: &Context) -> bool {
    let (motion, mut others) = (context.motion, 0);
    context.world.traffic.within(motion.centre.xy(), TRAFFIC.1 * context.spec().length, |actor| {
        others += usize::from(is_fellow(context, actor) && actor.body.centre.facing.dot(&motion.pose.facing) < 0.7);
    });
    others >= TRAFFIC.0
}

/// Whether there is room for more cars at the goal, and some are coming.
pub(super) fn is_followed_to(context: &Context, aim: &Aim) -> bool {
    let (spec, mut is_followed) = (context.spec(), false);
    if aim.body.is_none() && aim.tolerance > RALLY.0 * spec.length {
        context.world.traffic.within(aim.at.xy(), aim.tolerance + RALLY.1 * spec.length, |actor| {
            let goal = actor.body.centre.local(aim.at.xy());
            is_followed |= is_fellow(context, actor) && goal.x > goal.y.abs() && length(goal) > aim.tolerance;
        });
    }
    is_followed
}

/// A car in a queue.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "only routes on a mesh use it"))]
pub(super) struct Queuer {
    pub at: Vec3,
    pub length: f32,
    /// The seconds that it has been held up.
    pub delay: f32,
}

/// A queue on a car's route.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "only routes on a mesh use it"))]
pub(super) struct Jam {
    /// Every queuing car in sight, as another way may have its queue too.
    pub cars: Vec<Queuer>,
    pub route: Vec<Vec2>,
    /// The car has waited in it so long that it would turn round to get away.
    pub is_gridlock: bool,
}

pub(super) fn jam(context: &Context, route: &Itinerary) -> Option<Jam> {
    /// Samples of the route to each point that is kept of it.
    const STRIDE: usize = 12;
    let (spec, here) = (context.spec(), context.motion.centre.xy());
    let mut cars = Vec::new();
    let sight = (QUEUE_SIGHT.0 * spec.length).max(QUEUE_SIGHT.1 * context.motion.speed);
    context.world.traffic.within(here, sight, |actor| {
        if is_fellow(context, actor) && actor.standing > QUEUE.1 && (actor.wait.is_some() || actor.delayed > QUEUE.1) {
            let (at, length) = (actor.body.centre.at.push(actor.low), 2.0 * actor.body.half.x);
            cars.extend((cars.len() < MOST_QUEUING).then_some(Queuer { at, length, delay: actor.delayed }));
        }
    });
    if cars.len() < QUEUE.0 {
        return None;
    }
    let route: Vec<_> = route.ahead().step_by(STRIDE).map(|(_, sample)| sample.pose.at).collect();
    let reach = QUEUE.2 * spec.length;
    let is_ahead = |Queuer { at: car, .. }: &&Queuer| {
        length(car.xy() - here) > reach && route.iter().any(|at| length(car.xy() - at) < reach)
    };
    (cars.iter().filter(is_ahead).count() >= QUEUE.0).then(|| Jam { cars, route, is_gridlock: would_back_out(context) })
}

/// Gridlock is undone from the outside in, so only the last car of each queue tries to leave.
pub(super) fn would_back_out(context: &Context) -> bool {
    let (me, reach) = (context.actor(), BACKING_OUT.1 * context.spec().length);
    if me.delayed.max(me.standing) < BACKING_OUT.0 || !me.is_standing() {
        return false;
    }
    let centre = Pose { at: me.body.centre.offset(-me.body.half.x - 0.5 * reach, 0.0), ..me.body.centre };
    let (behind, mut is_free) = (Rect { centre, half: Vec2::new(0.5 * reach, me.body.half.y) }, true);
    context.world.traffic.within(centre.at, 2.0 * reach, |actor| {
        is_free &= actor.driver == me.driver || separation(&actor.body, &behind) > 0.0;
    });
    is_free
}
