//! One short move out of a place that is too cramped for a plan with margins, or for a swerve.

use super::Leg;
use super::shots::Roll;
use crate::geometry::{Pose, Wall};
use crate::vehicle::VehicleSpec;

/// Figures in metres are for a sedan. A car is cramped within this gap of a wall, and free from the second.
const CRAMPED_GAP: f32 = 0.5;
const FREE_GAP: f32 = 1.5;
/// A move must win this much room.
const LEAST_GAIN: f32 = 0.1;
/// A move is at most this many lengths, checked at this many places.
const LONGEST_MOVE: f32 = 1.5;
const CHECKS: usize = 24;
/// The bends that are tried, as shares of the lock. A straight move always leads away from any one convex thing.
const BENDS: [f32; 7] = [0.0, 0.1, -0.1, 0.35, -0.35, 0.8, -0.8];
/// Metres of room that full lock must buy, and that the wished-for gear is worth.
const BEND_PRICE: f32 = 0.3;
const GEAR_BONUS: f32 = 0.2;
/// Gaps are measured from this many widths inside the footprint, so that one of less than nothing can be told.
const SKIN_WIDTHS: f32 = 0.04;
/// Rounding may take this many metres from a gap.
const ROUNDING: f32 = 5.0e-4;
/// A car that lies along a wall cannot leave it without its tail swinging nearer. These bends take at most this many metres.
const PEELING: ([f32; 2], f32) = ([0.04, -0.04], 0.005);

/// The arc that wins the most room without ever losing any, or else next to none, by choice in `gear`. `None` if the car
/// is not cramped, or no arc helps.
pub(crate) fn inch_out(spec: &VehicleSpec, start: (Pose, f32), gear: f32, walls: &[Wall]) -> Option<Leg> {
    best_arc(spec, start, gear, walls, (&BENDS, ROUNDING))
        .or_else(|| best_arc(spec, start, gear, walls, (&PEELING.0, PEELING.1 * spec.scale())))
}

/// Of those with these `bends` that take at most `loss` metres from the gap.
fn best_arc(
    spec: &VehicleSpec,
    (start, height): (Pose, f32),
    gear: f32,
    walls: &[Wall],
    (bends, loss): (&[f32], f32),
) -> Option<Leg> {
    let (scale, skin) = (spec.scale(), SKIN_WIDTHS * spec.width);
    let gap = |pose: &Pose| {
        let mut body = spec.footprint(pose);
        body.half = body.half.add_scalar(-skin);
        walls.iter().map(|wall| body.gap_to_wall(wall) - skin).fold(FREE_GAP * scale, f32::min)
    };
    let now = Some(gap(&start)).filter(|&now| now < CRAMPED_GAP * scale)?;
    let stride = LONGEST_MOVE * spec.length / CHECKS as f32;
    let tries =
        [gear, -gear].into_iter().flat_map(|way| bends.iter().map(move |&bend| (way, bend))).flat_map(|(way, bend)| {
            let roll = move |check: usize| Roll {
                distance: way * stride * check as f32,
                curvature: bend / spec.turning_radius(),
            };
            let bonus = scale * (GEAR_BONUS * f32::from(way == gear) - BEND_PRICE * bend.abs());
            let ends = (1..=CHECKS).map(roll).map(|roll| (roll, gap(&roll.from(&start))));
            let free = ends.take_while(|&(_, gap)| gap >= now - loss);
            free.filter(|&(_, gap)| gap > now.max(0.0) + LEAST_GAIN * scale).map(move |(roll, gap)| (roll, gap + bonus))
        });
    let (roll, _) = tries.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
    let mut leg = Leg::along(spec, start, height, &[roll], stride).pop()?;
    leg.samples.iter_mut().for_each(|sample| sample.gap = gap(&sample.pose));
    Some(leg)
}
