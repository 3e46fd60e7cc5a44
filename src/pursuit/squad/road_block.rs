//! A row of cars at a slant across a street, with no gap that a car could pass.

use super::squad;
use crate::context::{ChaseEvent, Context, Sighting};
use crate::geometry::{Pose, unit};
use crate::navigate::Dash;
use crate::traffic::{Duty, RoadBlock};
use crate::vehicle::VehicleSpec;

/// In radians from the street's own direction. So a car covers as much as broadside, and can drive straight into place.
const SLANT: f32 = 0.75;
/// It parks to within this many widths and radians.
const PARKING: (f32, f32) = (0.12, 0.1);
/// Gaps are between these many widths: room to park in, and too little to pass.
const GAP_WIDTHS: (f32, f32) = (0.4, 0.75);

/// The metres across the street that one car covers, and those from car to car that leave a gap of so many widths.
fn cover(spec: &VehicleSpec, gap: f32) -> (f32, f32) {
    let (sin, cos) = SLANT.sin_cos();
    (spec.length * sin + spec.width * cos, spec.width * (1.0 + gap) / cos)
}

/// How many cars shut a street of this width; `None` if they cannot stand in it.
#[cfg(feature = "navmesh")]
pub(super) fn cars_for(width: f32, spec: &VehicleSpec) -> Option<u8> {
    let [(covered, tightest), (_, widest)] = [GAP_WIDTHS.0, GAP_WIDTHS.1].map(|gap| cover(spec, gap));
    let needed = ((width - covered - 2.0 * GAP_WIDTHS.1 * spec.width) / widest).ceil().max(0.0);
    let fitting = ((width - covered - 0.5 * GAP_WIDTHS.0 * spec.width) / tightest).floor();
    (fitting >= 0.0).then_some((needed.min(fitting) as u8).saturating_add(1))
}

/// Where the car in its slot stands, facing much as the target will.
pub(super) fn pose(block: &RoadBlock, spec: &VehicleSpec) -> Pose {
    let [(covered, tightest), (_, widest)] = [GAP_WIDTHS.0, GAP_WIDTHS.1].map(|gap| cover(spec, gap));
    let more = f32::from(block.cars.saturating_sub(1));
    let pitch = ((block.width - covered - 2.0 * GAP_WIDTHS.1 * spec.width) / more.max(1.0)).clamp(tightest, widest);
    let street = Pose::new(block.centre.xy(), block.heading);
    Pose { at: street.offset(0.0, (f32::from(block.slot) - 0.5 * more) * pitch), facing: unit(block.heading + SLANT) }
}

pub(super) fn dash(block: &RoadBlock, context: &Context) -> Dash {
    let (spec, pose) = (context.spec(), pose(block, context.spec()));
    let street = Pose::new(block.centre.xy(), block.heading);
    // It parks nose first from the side that it is on, unless it is there already.
    let is_there = street.local(context.at()).x.abs() < spec.length;
    let is_turned =
        if is_there { context.facing().dot(&pose.facing) < 0.0 } else { street.local(context.at()).x > 0.0 };
    let pose = if is_turned { pose.reversed() } else { pose };
    Dash::to_pose((pose, block.centre.z), (PARKING.0 * spec.width, PARKING.1), context)
}

/// The car in the first slot says so, once, when all are in place.
pub(super) fn report(is_told: &mut bool, (block, is_set): (&RoadBlock, bool), seen: &Sighting, context: &mut Context) {
    let is_in_it = |duty: Duty| matches!(duty, Duty::Block(other) if other.centre == block.centre);
    let set = squad(seen, context).filter(|&(_, call, duty)| call.is_set && is_in_it(duty)).count();
    if is_set && block.slot == 0 && set + 1 >= block.cars.into() && !std::mem::replace(is_told, true) {
        context.report(ChaseEvent::RoadBlockFormed);
    }
}
