//! The links that a car can take, and the straight run over one.

use crate::context::Context;
use crate::geometry::{Pose, Vec2, Vec3, length};
use crate::navigate::surroundings::Sensed;
use crate::navmesh::{Leap, NavMesh};
use crate::plan::{Goal, Leg, Sample, Surroundings};
use crate::ride::Gap;

/// A car is on a run-up within this many widths of its line, at an angle to it with at least this cosine.
const RUN_UP_WIDTHS: f32 = 0.3;
const RUN_UP_COSINE: f32 = 0.99;
/// It comes to the start of one to within this many widths and radians.
const TOLERANCE: (f32, f32) = (0.1, 0.03);
/// Samples are this many lengths apart.
const SPACING: f32 = 0.095;
/// The mesh has vouched for the room beside the run, which is taken to be this many widths.
const ROOM: f32 = 0.8;

fn direction(leap: &Leap) -> Vec2 {
    (leap.landing - leap.lip).xy().normalize()
}

fn is_on_run_up(leap: &Leap, pose: &Pose, context: &Context) -> bool {
    let line = Pose { at: leap.lip.xy(), facing: direction(leap) };
    let (place, spec) = (line.local(pose.at), context.spec());
    (line.local(leap.start.xy()).x - spec.length..-spec.wheelbase).contains(&place.x)
        && place.y.abs() < RUN_UP_WIDTHS * spec.width
        && pose.facing.dot(&line.facing) > RUN_UP_COSINE
}

/// The mesh's links that this car can fly, with the runs that it needs. It sets out from `pose`.
pub(super) fn leaps(mesh: &NavMesh, pose: &Pose, context: &Context) -> impl Iterator<Item = Leap> {
    let spec = context.spec();
    mesh.leaps().filter_map(move |leap| {
        let facing = direction(&leap);
        let beside = |at: Vec3, metres: f32| at + (facing * metres).push(0.0);
        let slope = |edge: Vec3, side: f32| {
            let (near, far) = (beside(edge, 0.5 * side * spec.wheelbase), beside(edge, side * spec.length));
            let felt = context.prober().cast(near, spec.height).map(|footing| footing.gradient.dot(&facing));
            felt.or_else(|| Some(side * (mesh.ground(far, 0.0)?.at.z - edge.z) / spec.length))
        };
        let (across, fall) = (length((leap.landing - leap.lip).xy()), leap.lip.z - leap.landing.z);
        let (before, after) =
            Gap { slope: slope(leap.lip, -1.0)?, across, fall }.needs(slope(leap.landing, 1.0)?, context)?;
        let leap = Leap { start: beside(leap.lip, -before), end: beside(leap.lip, after), ..leap };
        Some(Leap { is_begun: is_on_run_up(&leap, pose, context), ..leap })
    })
}

/// Where the way to a leap ends.
pub(super) fn start_of(leap: &Leap, context: &Context) -> Goal {
    let pose = Pose { at: leap.start.xy(), facing: direction(leap) };
    Goal::Pose { pose, tolerance: TOLERANCE.0 * context.spec().width, heading_tolerance: TOLERANCE.1 }
}

/// Carries `legs` on over a leap: from their end, or from `from` if there are none.
pub(super) fn carry_over(legs: &mut Vec<Leg>, from: Vec3, leap: &Leap, sensed: &Sensed, budget: &mut u32) {
    let (spec, facing) = (sensed.context.spec(), direction(leap));
    let from = legs.last().map_or(from, |leg| leg.end().pose.at.push(leg.end().height));
    let line = Pose { at: leap.lip.xy(), facing };
    let (first, landing, last) = (line.local(from.xy()), line.local(leap.landing.xy()).x, line.local(leap.end.xy()).x);
    let (spacing, mut height) = (SPACING * spec.length, from.z);
    let mut samples = legs.pop_if(|leg| !leg.reverse).map_or(Vec::new(), |leg| leg.samples);
    for step in usize::from(!samples.is_empty())..=((last - first.x) / spacing).ceil() as usize {
        let along = first.x + step as f32 * spacing;
        let at = line.offset(along, first.y * (along / first.x).max(0.0));
        let is_flown = (0.0..=landing).contains(&along);
        height = match is_flown {
            true => leap.lip.z + (leap.landing.z - leap.lip.z) * (along + spacing).min(landing) / landing,
            false => sensed.height(at.push(height), budget),
        };
        samples.push(Sample {
            pose: Pose { at, facing },
            height,
            curvature: 0.0,
            gap: ROOM * spec.width,
            is_flown,
            fold: 0.0,
        });
    }
    legs.push(Leg::through(false, &samples, spacing));
}
