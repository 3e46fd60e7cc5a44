//! Getting ahead of a target: to a road block where it must pass, or else to a place where it may.

use super::road_block::cars_for;
use super::{BLOCKING_LENGTHS, Briefing, Member, SLOW_TIME, squad};
use crate::context::vantage::Vantage;
use crate::context::{Context, Sighting};
use crate::geometry::{Maths, Pose, Rect, Vec2, left_of, length};
use crate::navmesh::Obstruction;
use crate::pursuit::STANDING_SPEED;
use crate::pursuit::runner::Runner;
use crate::pursuit::ways::{MARK_LENGTHS, Way, likely_ways};
use crate::traffic::{Duty, RoadBlock};

/// The target's ways are followed for this many seconds.
const HORIZON: f32 = 45.0;
/// In m/s for a sedan: the least that the target is taken to do, and the most that the car averages.
const LEAST_PACE: f32 = 12.0;
const MOST_CRUISE: f32 = 24.0;
/// A road block is made where the odds are at least the first, and kept while they are the second.
const BLOCK_ODDS: (f32, f32) = (0.85, 0.3);
/// It takes this many seconds to park in it. One who joins may be this share as early.
const PARKING_TIME: f32 = 14.0;
const JOINING_SHARE: f32 = 0.5;
/// A car keeps its slot once it is within this many lengths.
const COMMITTED_LENGTHS: f32 = 8.0;
/// Others are taken to go this many times the straight distance.
const WINDING: f32 = 1.3;
/// A street is looked across for this many lengths. It keeps its width, to this share, for this many either way.
const WIDEST_LENGTHS: f32 = 8.0;
const EVEN_SHARE: f32 = 0.15;
const EVEN_LENGTHS: f32 = 2.0;
/// At most this many places are looked at for a road block at a time.
const MOST_SITES: usize = 6;
/// A place is worth less by e for each of these seconds that the car would be late, and that the target is from it.
const LATE_TIME: f32 = 3.0;
const FAR_TIME: f32 = 7.0;
/// If all places are worth less than this, it is of more use behind.
const LEAST_WORTH: f32 = 0.1;
/// It should be there this many seconds first.
const LEAD_TIME: f32 = 2.0;
/// It has this share of its worth for each of the squad that is nearer to it.
const COVERED_SHARE: f32 = 0.3;
/// Within this many lengths of where the car is already going, it is worth this many times as much.
const LOYALTY: (f32, f32) = (12.0, 1.4);
/// The street is shut for this many lengths to either side of the target, so that the car takes another.
const SHUT_LENGTHS: f32 = 3.0;

pub(super) fn duty(member: &mut Member, seen: &Sighting, briefing: &Briefing, context: &mut Context) -> Option<Duty> {
    let (head, size, scale) = (member.pursuit.head(seen), context.spec().length, context.core.ability.speed_scale);
    let place = head.local(context.at());
    let is_in_its_way = place.x > 0.0 && place.x < BLOCKING_LENGTHS * size && place.y.abs() < SHUT_LENGTHS * size;
    if member.block.is_none() && is_in_its_way && context.facing().dot(&head.facing) > crate::traffic::ALIGNED {
        member.dash = None;
        return Some(Duty::CutOff(context.motion.centre));
    }
    if member.block.is_none() && member.slow_for > SLOW_TIME && length(place) < BLOCKING_LENGTHS * size {
        return (length(seen.plan_velocity) < STANDING_SPEED).then_some(Duty::StandBy);
    }
    let pace = length(seen.plan_velocity).max(LEAST_PACE * scale);
    let ways = likely_ways(&Runner::of(seen, head.facing, pace, HORIZON, context)?, context);
    let kept = member.block.filter(|block| briefing.road_blocks && is_wanted(block, &ways, seen, context));
    if let Some(block) = kept.and_then(|block| in_turn(block, seen, context)) {
        return Some(Duty::Block(block));
    }
    let cruise = briefing.speed.min(context.max_speed()).min(MOST_CRUISE * scale).max(1.0);
    let street = Rect {
        centre: Pose { at: head.offset(-seen.length(), 0.0), ..head },
        half: Vec2::new(0.0, SHUT_LENGTHS * size),
    };
    let route = member.dash.as_deref().filter(|_| member.block.is_none());
    let blocks = squad(seen, context).filter(|(_, call, duty)| call.is_set && matches!(duty, Duty::Block(_)));
    let blocks = blocks.map(|(car, ..)| Obstruction::rect(car.body, car.low));
    let shut: Vec<_> = blocks.chain([Obstruction::rect(street, seen.height)]).collect();
    let own = Runner::own(route, cruise, HORIZON, &shut, context)?;
    let start = head.local(own.spread.places[0].at.xy());
    if place.x < 0.0 && start.x > -seen.length() && place.y.abs().max(start.y.abs()) < SHUT_LENGTHS * size {
        // It has no choice of way before it is up with the target.
        return None;
    }
    let arrival = |way: &Way| own.spread.find(way.at).map(|place| (place, own.time(place.cost)));
    if briefing.road_blocks {
        let lead = |way: &Way| arrival(way).map_or(0.0, |(_, time)| way.seconds - time);
        let block = joinable(&ways, lead, seen, context).unwrap_or_else(|| site(&ways, lead, cruise, seen, context));
        if let Some(block) = block {
            return Some(Duty::Block(block));
        }
    }
    let is_beyond = |block: RoadBlock| Pose::new(block.centre.xy(), block.heading).local(context.at()).x > 0.0;
    if squad(seen, context).any(|(.., duty)| matches!(duty, Duty::Block(block) if is_beyond(block))) {
        return Some(Duty::StandBy);
    }
    let present = if let Some(Duty::CutOff(at)) = member.duty { Some(at) } else { None };
    let others = squad(seen, context).filter(|(.., duty)| matches!(duty, Duty::CutOff(_)));
    let others: Vec<Vec2> = others.map(|(car, ..)| car.body.centre.at + car.velocity * LEAD_TIME).collect();
    let soon = context.at() + context.motion.velocity * LEAD_TIME;
    let worth = |way: &Way| {
        let (place, time) = arrival(way)?;
        let nearer = others.iter().filter(|&&other| length(way.at.xy() - other) < length(way.at.xy() - soon)).count();
        let is_loyal = present.is_some_and(|at| (at - way.at).norm() < LOYALTY.0 * size);
        let worth = way.odds
            * (-(time + LEAD_TIME - way.seconds).max(0.0) / LATE_TIME - way.seconds / FAR_TIME).exponential()
            * COVERED_SHARE.powi(nearer as i32)
            * if is_loyal { LOYALTY.1 } else { 1.0 };
        Some((place, worth))
    };
    let worths: Vec<_> = ways.iter().filter_map(worth).collect();
    let least = LEAST_WORTH / if present.is_some() { LOYALTY.1 * LOYALTY.1 } else { 1.0 };
    let place = own.best_of(&worths).filter(|_| worths.iter().map(|(_, worth)| worth).sum::<f32>() > least)?;
    let goal = member.dash.as_ref().and_then(|dash| dash.journey().goal());
    let is_on_its_way = goal.is_some_and(|goal| (goal - place.at).norm() < MARK_LENGTHS * size);
    let is_busy = member.dash.as_ref().is_some_and(|dash| dash.journey().is_searching()) || context.actor().is_shunting;
    let is_there =
        context.actor().is_standing() && (place.at - context.motion.centre).norm() < 2.0 * MARK_LENGTHS * size;
    if present.is_none() {
        member.dash = None;
    }
    if member.dash.is_none() || !(is_on_its_way || is_busy || is_there) {
        own.send(&mut member.dash, &place, context);
    }
    Some(Duty::CutOff(place.at))
}

fn way_through<'w>(block: &RoadBlock, ways: &'w [Way], context: &Context) -> Option<&'w Way> {
    let near = MARK_LENGTHS * context.spec().length + 0.5 * block.width;
    ways.iter().find(|way| way.odds > BLOCK_ODDS.1 && (way.at - block.centre).norm() < near)
}

/// Whether the target is still coming, and no car with a better right has begun another block.
fn is_wanted(block: &RoadBlock, ways: &[Way], seen: &Sighting, context: &Context) -> bool {
    let (target, size) = (Pose::new(block.centre.xy(), block.heading).local(seen.at()), context.spec().length);
    let unmarked = context.actor().braking.recip() * seen.plan_velocity.norm_squared() + 3.0 * MARK_LENGTHS * size;
    let is_upon_it = (-unmarked..size).contains(&target.x) && target.y.abs() < block.width;
    let is_outranked = squad(seen, context).any(|(car, _, duty)| {
        matches!(duty, Duty::Block(other) if other.centre != block.centre) && car.driver < Some(context.id())
    });
    !is_outranked && (is_upon_it || way_through(block, ways, context).is_some())
}

/// `None` if nobody has begun a block; else the car's slot in it, if one is free and it can get there.
fn joinable(ways: &[Way], lead: impl Fn(&Way) -> f32, seen: &Sighting, context: &Context) -> Option<Option<RoadBlock>> {
    let blocks =
        || squad(seen, context).filter_map(|(.., duty)| if let Duty::Block(block) = duty { Some(block) } else { None });
    let block = blocks().next()?;
    let is_in_time = way_through(&block, ways, context).is_some_and(|way| lead(way) > JOINING_SHARE * PARKING_TIME);
    Some((is_in_time && blocks().count() < block.cars.into()).then(|| in_turn(block, seen, context)).flatten())
}

/// `block` with the car's slot, if it has one. Cars that are there keep theirs, and the rest go by their distance.
fn in_turn(block: RoadBlock, seen: &Sighting, context: &Context) -> Option<RoadBlock> {
    let me = context.actor();
    let all = squad(seen, context)
        .map(|(car, _, duty)| (car, Some(duty)))
        .chain([(me, me.call.as_ref().and_then(|call| call.duty))]);
    let members = all.filter_map(|(car, duty)| {
        let slot =
            if let Some(Duty::Block(its)) = duty { (its.centre == block.centre).then_some(its.slot) } else { None };
        let away = length(car.body.centre.at - block.centre.xy());
        (slot.is_some() || car.driver == me.driver).then_some((
            car.driver,
            away,
            slot.filter(|_| away < COMMITTED_LENGTHS * context.spec().length),
        ))
    });
    let mut members: Vec<_> = members.collect();
    members.sort_by(|a, b| a.2.is_none().cmp(&b.2.is_none()).then(a.1.total_cmp(&b.1)).then(a.0.cmp(&b.0)));
    let mut open: Vec<u8> = (0..block.cars).collect();
    members.into_iter().find_map(|(id, _, kept)| {
        let index = open.iter().position(|&slot| Some(slot) == kept).or((!open.is_empty()).then_some(0))?;
        let slot = open.remove(index);
        (id == me.driver).then_some(RoadBlock { slot, ..block })
    })
}

/// The first place that the target must pass, and that enough of the squad can shut in time.
fn site(
    ways: &[Way],
    lead: impl Fn(&Way) -> f32,
    cruise: f32,
    seen: &Sighting,
    context: &Context,
) -> Option<RoadBlock> {
    let helpers = |way: &Way| {
        let free = squad(seen, context).filter(|(.., duty)| !matches!(duty, Duty::Follow | Duty::Box(_)));
        let is_ahead = |at: Vec2| length(way.at.xy() - at) < length(way.at.xy() - seen.at());
        let places = free.map(|(car, ..)| car.body.centre.at).filter(|&at| is_ahead(at));
        places.filter(|at| WINDING * length(way.at.xy() - at) / cruise + PARKING_TIME < way.seconds).collect::<Vec<_>>()
    };
    let certain = ways.iter().filter(|way| way.odds > BLOCK_ODDS.0 && lead(way) > PARKING_TIME);
    // Those with time to spare come first.
    let mut certain: Vec<&Way> = certain.collect();
    certain.sort_by(|a, b| lead(b).min(2.0 * PARKING_TIME).total_cmp(&lead(a).min(2.0 * PARKING_TIME)));
    let mut sites = certain.into_iter().take(MOST_SITES);
    sites.find_map(|way| {
        let (block, mut cars) = (across(way, context)?, helpers(way));
        cars.push(context.at());
        let street = Pose::new(block.centre.xy(), block.heading);
        let beyond = cars.iter().filter(|&&at| street.local(at).x > 0.0).count();
        (usize::from(block.cars) <= cars.len()).then_some(RoadBlock { faces_target: 2 * beyond > cars.len(), ..block })
    })
}

/// The block that would shut a plain street at `way`.
fn across(way: &Way, context: &Context) -> Option<RoadBlock> {
    let (size, height) = (context.spec().length, way.at.z);
    let walls = |pose: Pose| {
        let vantage = Vantage::at(context, pose.at.push(height));
        let [left, right] = [1.0, -1.0].map(|side| vantage.wall(left_of(pose.facing) * side, WIDEST_LENGTHS * size));
        left.zip(right)
    };
    let (left, right) = walls(Pose { at: way.at.xy(), facing: way.heading })?;
    let facing = left_of(left.normal - right.normal).try_normalize(0.0)?;
    let span = |pose: Pose| {
        let (vantage, reach) = (Vantage::at(context, pose.at.push(height)), WIDEST_LENGTHS * size);
        let [left, right] = [1.0, -1.0].map(|side| vantage.exact_run(left_of(pose.facing) * side, reach));
        (left.max(right) < reach).then_some((left, right))
    };
    let street = Pose { at: way.at.xy(), facing };
    let (left, right) = span(street)?;
    let (centre, width) = (Pose { at: street.offset(0.0, 0.5 * (left - right)), facing }, left + right);
    let is_even = |lengths: f32| {
        let there = span(Pose { at: centre.offset(lengths * size, 0.0), facing });
        there.is_some_and(|(left, right)| (left + right - width).abs() < EVEN_SHARE * width)
    };
    let cars = cars_for(width, context.spec()).filter(|_| is_even(EVEN_LENGTHS) && is_even(-EVEN_LENGTHS))?;
    Some(RoadBlock {
        centre: centre.at.push(height),
        heading: centre.heading(),
        width,
        cars,
        faces_target: false,
        slot: 0,
    })
}
