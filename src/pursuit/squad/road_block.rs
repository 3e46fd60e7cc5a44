//! A row of cars at a slant across a street, with no gap that a car could pass.

use super::squad;
use crate::context::{ChaseEvent, Context, Sighting, Slowing};
use crate::geometry::{Maths, Pose, Vec2, length, unit};
use crate::navigate::Dash;
use crate::traffic::{Actor, Call, Duty, RoadBlock};
use crate::vehicle::VehicleSpec;

/// In radians from the street's own direction. So a car covers as much as broadside, and can drive straight into place.
const SLANT: f32 = 0.75;
/// It parks to within this many widths and radians.
const PARKING: (f32, f32) = (0.12, 0.1);
/// In widths: the least and the most from car to car, and from a car to the wall.
const GAP_WIDTHS: (f32, f32) = (0.35, 1.15);
const EDGE_WIDTHS: (f32, f32) = (0.2, 0.78);
/// A car waits this many lengths short, while the one before it parks.
const WAITING_LENGTHS: f32 = 3.0;

/// The metres across the street that one car covers, and those from car to car that leave a gap of so many widths.
fn cover(spec: &VehicleSpec, gap: f32) -> (f32, f32) {
    let (sin, cos) = SLANT.sine_cosine();
    (spec.length * sin + spec.width * cos, spec.width * (1.0 + gap) / cos)
}

/// How many cars shut a street of this width; `None` if they cannot stand in it.
#[cfg(feature = "navmesh")]
pub(super) fn cars_for(width: f32, spec: &VehicleSpec) -> Option<u8> {
    let [(covered, tightest), (_, widest)] = [GAP_WIDTHS.0, GAP_WIDTHS.1].map(|gap| cover(spec, gap));
    let needed = ((width - covered - 2.0 * EDGE_WIDTHS.1 * spec.width) / widest).ceil().max(0.0);
    let fitting = ((width - covered - 2.0 * EDGE_WIDTHS.0 * spec.width) / tightest).floor();
    (fitting >= 0.0).then_some((needed.min(fitting) as u8).saturating_add(1))
}

/// The middle of the street, facing the way that the block's cars come.
fn approach(block: &RoadBlock) -> Pose {
    let street = Pose::new(block.centre.xy(), block.heading);
    if block.faces_target { street.reversed() } else { street }
}

/// Where the car in its slot stands. Each swings in across the next one's place, and the last needs room from the wall.
fn pose(block: &RoadBlock, spec: &VehicleSpec) -> Pose {
    let [(covered, tightest), (_, widest)] = [GAP_WIDTHS.0, GAP_WIDTHS.1].map(|gap| cover(spec, gap));
    let [least, most] = [EDGE_WIDTHS.0, EDGE_WIDTHS.1].map(|widths| widths * spec.width);
    let (more, slack) = (f32::from(block.cars.saturating_sub(1)), block.width - covered);
    let pitch = ((slack - 2.0 * most) / more.max(1.0)).clamp(tightest, widest);
    let edge = 0.5 * (slack - more * pitch);
    let left = (0.5 * more - f32::from(block.slot)) * pitch + (edge - least).min(most - edge).max(0.0);
    Pose { at: approach(block).offset(0.0, left), facing: unit(approach(block).heading() + SLANT) }
}

pub(super) fn dash(block: &RoadBlock, context: &Context) -> Dash {
    let (spec, pose) = (context.spec(), pose(block, context.spec()));
    // It parks nose first from the side that it is on, unless it is there already.
    let beyond = approach(block).local(context.at()).x;
    let is_turned = if beyond.abs() < spec.length { context.facing().dot(&pose.facing) < 0.0 } else { beyond > 0.0 };
    let pose = if is_turned { pose.reversed() } else { pose };
    Dash::to_pose((pose, block.centre.z), (PARKING.0 * spec.width, PARKING.1), context)
}

/// Holds the car back until those that are nearer have parked.
pub(super) fn wait_in_turn(block: &RoadBlock, seen: &Sighting, context: &Context) -> Slowing {
    let away = |at: Vec2| length(at - block.centre.xy());
    let room = away(context.at()) - WAITING_LENGTHS * context.spec().length;
    let is_before = |(car, call, duty): (&Actor, &Call, Duty)| {
        matches!(duty, Duty::Block(other) if other.slot < block.slot)
            && !call.is_set
            && away(car.body.centre.at) < away(context.at())
    };
    let is_held = room > -context.spec().length && squad(seen, context).any(is_before);
    if is_held { Slowing::NONE.with_stop_in(room) } else { Slowing::NONE }
}

/// The car in the first slot says so, once, when all are in place.
pub(super) fn report(is_told: &mut bool, (block, is_set): (&RoadBlock, bool), seen: &Sighting, context: &mut Context) {
    let is_in_it = |duty: Duty| matches!(duty, Duty::Block(other) if other.centre == block.centre);
    let set = squad(seen, context).filter(|&(_, call, duty)| call.is_set && is_in_it(duty)).count();
    if is_set && block.slot == 0 && set + 1 >= block.cars.into() && !std::mem::replace(is_told, true) {
        context.report(ChaseEvent::RoadBlockFormed);
    }
}
