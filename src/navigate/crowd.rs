//! What other cars on the move mean for a route: a side to keep to, and queues to go round.

use super::aim::Aim;
use super::itinerary::Itinerary;
use crate::context::Context;
use crate::geometry::{Pose, Rect, Vec2, length, separation};
use crate::traffic::{ALIGNED, Actor, Role};

/// This many cars make company or traffic: within the first figure in lengths, going much the same way, or within the
/// second, going others.
const FEWEST_CARS: usize = 3;
const COMPANY_LENGTHS: f32 = 7.0;
const TRAFFIC_LENGTHS: f32 = 60.0;
/// A company spreads over this many widths, where there is room.
const SPREAD_WIDTHS: f32 = 3.5;
/// In traffic, a car leaves this many widths of the widest one on its off side.
const OFF_SIDE_WIDTHS: f32 = 3.8;
/// A goal is a rally point if its tolerance is this many lengths.
const RALLY_LENGTHS: f32 = 2.0;
/// How far ahead a car looks for queues, in lengths or in seconds at its speed.
const QUEUE_SIGHT: f32 = 25.0;
const QUEUE_FORESIGHT: f32 = 15.0;
/// A queue is worth a search if it is worth a detour of this many lengths.
const QUEUE_LENGTHS: f32 = 14.0;
/// A car backs out of a queue once it has been held up for this many seconds, if a length behind it is free.
const BACKING_OUT_TIME: f32 = 20.0;

/// How many other drivers within `lengths` of `at` are such that they `count`.
fn fellows(context: &Context, at: Vec2, lengths: f32, mut counts: impl FnMut(&Actor) -> bool) -> usize {
    let mut count = 0;
    context.world.traffic.near(context.actor(), at, lengths * context.spec().length, |actor| {
        count += usize::from(actor.role == Role::Cooperating && actor.driver != Some(context.id()) && counts(actor));
    });
    count
}

fn shares_goal(actor: &Actor, aim: &Aim, context: &Context) -> bool {
    actor.destination.is_some_and(|goal| length(goal - aim.at.xy()) < aim.tolerance + context.spec().length)
}

/// The metres that the car should leave for others, on its left and on its right.
pub(super) fn berths(context: &Context, aim: &Aim) -> [f32; 2] {
    let (spec, pose) = (context.spec(), context.motion.pose);
    let is_along = |actor: &Actor| actor.body.centre.facing.dot(&pose.facing) > ALIGNED;
    // All that took the shortest way round a corner would meet at its apex.
    if fellows(context, pose.at, TRAFFIC_LENGTHS, |car| !is_along(car) && !shares_goal(car, aim, context))
        >= FEWEST_CARS
    {
        let room = OFF_SIDE_WIDTHS * context.world.traffic.widest;
        return if context.actor().side < 0.0 { [room, 0.0] } else { [0.0, room] };
    }
    let mut on_the_left = 0.0;
    let company = fellows(context, pose.at, COMPANY_LENGTHS, |car| {
        let share = 0.5 + 0.5 * (pose.local(car.body.centre.at).y / spec.width).clamp(-1.0, 1.0);
        on_the_left += if is_along(car) { share } else { 0.0 };
        is_along(car)
    });
    let spread = if company >= FEWEST_CARS { (SPREAD_WIDTHS * spec.width).min(1.5 * spec.length) } else { 0.0 };
    let place = on_the_left / company.max(1) as f32;
    [place * spread, (1.0 - place) * spread]
}

/// How many drivers about go other ways than the car, if they are enough to be traffic.
#[cfg(feature = "navmesh")]
pub(super) fn traffic(context: &Context) -> Option<usize> {
    let pose = context.motion.pose;
    let count = fellows(context, pose.at, TRAFFIC_LENGTHS, |car| car.body.centre.facing.dot(&pose.facing) < ALIGNED);
    (count >= FEWEST_CARS).then_some(count)
}

/// Whether there is room for more cars at the goal, and some are coming.
pub(super) fn is_followed_to(context: &Context, aim: &Aim) -> bool {
    let is_coming =
        |car: &Actor| shares_goal(car, aim, context) && length(car.body.centre.at - aim.at.xy()) > aim.tolerance;
    let is_rally = aim.body.is_none() && aim.tolerance > RALLY_LENGTHS * context.spec().length;
    is_rally && fellows(context, aim.at.xy(), TRAFFIC_LENGTHS, is_coming) > 0
}

/// The route in outline, if there is a queue on it that is worth going round.
pub(super) fn queue_on(context: &Context, route: &Itinerary) -> Option<Vec<Vec2>> {
    /// Samples of the route to each point that is kept of it.
    const STRIDE: usize = 24;
    let spec = context.spec();
    let sight = (QUEUE_SIGHT * spec.length).max(QUEUE_FORESIGHT * context.motion.speed);
    let outline = || route.ahead().step_by(STRIDE).map(|(distance, sample)| (distance, sample.pose.at));
    let steps = outline().zip(outline().skip(1)).take_while(|((distance, _), _)| *distance < sight);
    let toll: f32 = steps.map(|((_, from), (_, to))| context.world.traffic.congestion.toll(from, to)).sum();
    (toll > QUEUE_LENGTHS * spec.length).then(|| outline().map(|(_, at)| at).collect())
}

/// Only the last car of a queue can leave it backwards.
pub(super) fn would_back_out(context: &Context) -> bool {
    let me = context.actor();
    if me.delayed.max(me.standing) < BACKING_OUT_TIME || !me.is_standing() {
        return false;
    }
    let behind =
        Rect { centre: Pose { at: me.body.centre.offset(-2.0 * me.body.half.x, 0.0), ..me.body.centre }, ..me.body };
    let mut is_free = true;
    context.world.traffic.near(context.actor(), behind.centre.at, 4.0 * me.body.half.x, |actor| {
        is_free &= actor.driver == me.driver || separation(&actor.body, &behind) > 0.0;
    });
    is_free
}
