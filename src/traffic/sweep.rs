//! Where a footprint that moves along a trajectory first meets something.

use super::{Step, Trajectory};
use crate::geometry::{Pose, Rect, Vec2, reaches, separation};

/// However near a thing already is, a car may not come nearer than this many metres, or this share of its margin.
const TOUCHING: f32 = 0.05;
const LEAST_MARGIN_SHARE: f32 = 0.4;
/// Within this many metres it is in contact already, and may scrape by as much to get away.
const IN_CONTACT: f32 = 0.008;
/// A car that is already inside its margin may give up this share of the gap, or it could never leave.
const CREEP_SHARE: f32 = 0.08;
/// The shortest advance in a search for contact, as a share of the car's width.
const LEAST_ADVANCE: f32 = 0.04;
/// The same as a share of a step, which bounds the work.
const LEAST_SHARE: f32 = 1.0 / 128.0;

/// A rectangle at `from` that holds a footprint all the way to `to`, as it slides there without turning.
#[inline]
pub(super) fn slider(from: &Pose, to: &Pose, half: Vec2) -> Rect {
    let facing = from.towards(to, 0.5).facing;
    Rect { centre: Pose { facing, ..*from }, half: half + half.yx() * facing.perp(&to.facing).abs() }
}

/// The shares of the way from one pose to the next between which a footprint is within `margin` of `other`.
#[inline]
pub(super) fn passage(from: &Pose, to: &Pose, half: Vec2, other: &Rect, margin: f32) -> Option<(f32, f32)> {
    let mover = slider(from, to, half);
    let (apart, way) = (other.centre.at - from.at, to.at - from.at);
    let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
    for (axis, reach) in reaches(&mover, other) {
        let (offset, rate) = (apart.dot(&axis), way.dot(&axis));
        let inverse = if rate.abs() > 1.0e-6 { rate.recip() } else { 1.0e6 };
        let (a, b) = ((offset - reach - margin) * inverse, (offset + reach + margin) * inverse);
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    (enters <= leaves).then_some((enters, leaves))
}

/// The distance along `way` at which its footprint comes within `margin` of `other`. It errs on the short side in bends.
#[inline]
pub(crate) fn first_entry(
    way: &Trajectory,
    other: &Rect,
    margin: f32,
    level: impl Fn(&Step, &Step) -> bool,
) -> Option<f32> {
    if separation(&way.hull, other) > margin {
        return None;
    }
    let mut near =
        way.steps.windows(2).filter(|pair| separation(&pair[0].sweep, other) <= margin && level(&pair[0], &pair[1]));
    near.find_map(|pair| {
        let (share, _) = passage(&pair[0].pose, &pair[1].pose, way.half, other, margin)?;
        Some(pair[0].distance + (pair[1].distance - pair[0].distance) * share)
    })
}

/// The distance along `way`, up to `limit`, at which the exact footprint comes within `margin` of a thing at rest.
/// `gap` is the distance from a rectangle to it, and `level` says whether it is at the height of a step.
#[inline]
pub(crate) fn first_contact(
    way: &Trajectory,
    (margin, limit): (f32, f32),
    gap: impl Fn(&Rect) -> f32,
    level: impl Fn(&Step, &Step) -> bool,
) -> Option<f32> {
    let body = |centre: Pose| Rect { centre, half: way.half };
    let mut kept = None;
    for pair in way.steps.windows(2).take_while(|pair| pair[0].distance < limit) {
        let (from, to) = (&pair[0], &pair[1]);
        if gap(&from.sweep) > margin || !level(from, to) {
            continue;
        }
        let margin = *kept.get_or_insert_with(|| {
            let now = gap(&body(way.steps[0].pose));
            if now < IN_CONTACT {
                return now - IN_CONTACT;
            }
            let least = TOUCHING.min(margin).max(LEAST_MARGIN_SHARE * margin);
            margin.min(now * (1.0 - CREEP_SHARE)).max(least.min(now - 1.0e-3))
        });
        let span = to.distance - from.distance;
        // No point of the car moves further than this in the step.
        let travel = (to.pose.at - from.pose.at).norm() + (to.pose.facing - from.pose.facing).norm() * way.half.norm();
        let (mut clear, mut share) = (0.0, 0.0);
        loop {
            let spare = gap(&body(from.pose.towards(&to.pose, share))) - margin;
            if spare < 0.0 {
                return Some(from.distance + clear * span).filter(|&distance| distance < limit);
            }
            if share >= 1.0 || spare.is_nan() {
                break;
            }
            clear = (share + spare / travel).min(1.0);
            share = clear.max(share + (2.0 * LEAST_ADVANCE * way.half.y / travel).max(LEAST_SHARE)).min(1.0);
        }
    }
    None
}
