//! The speed that a banked road gives in a bend, where its path does not say that it is banked.

use super::trail::{Ground, Trail, Way};
use crate::control::Course;
use crate::path::profile::support;

/// A bank counts if it raises the cornering by this factor, all the way over this many spots to either side.
const LEAST_SUPPORT: f32 = 1.08;
const WINDOW: usize = 2;
/// The share of the cornering on it that is planned on.
const CORNERING_SHARE: f32 = 0.9;

/// The factor by which the ground at a spot raises the cornering, beyond what the line has allowed for.
pub(super) fn support_at(trail: &Trail, index: usize, way: &Way) -> f32 {
    let (context, side) = (way.context, way.at(trail.distance_to(index)).curvature.signum());
    let tilt = |index: usize| match &trail.spots[index] {
        spot if spot.ground == Ground::Felt && !spot.states_bank => side * trail.tilt(index, context.spec()),
        _ => 0.0,
    };
    let near = index.saturating_sub(WINDOW).max(1)..trail.spots.len().min(index + WINDOW + 1);
    let grip = context.model().cornering(context.motion.speed) / context.core.ability.gravity;
    Some(support(grip, near.map(tilt).reduce(f32::min).unwrap_or(0.0))).filter(|&s| s > LEAST_SUPPORT).unwrap_or(1.0)
}

/// Lowers `speeds` to what the banks of the trail allow, and returns the factor by which the line's own may then be
/// raised. `brakes` is in m/s².
pub(super) fn fit(trail: &Trail, way: &Way, brakes: f32, speeds: &mut [f32]) -> f32 {
    let (core, count) = (way.context.core, speeds.len());
    let best = (trail.next..count).map(|index| support_at(trail, index, way)).fold(1.0, f32::max);
    let Some(Course { line, place }) = way.intent.course.as_ref().filter(|_| best > 1.0) else { return 1.0 };
    let level = CORNERING_SHARE * core.ability.cornering / core.ability.support;
    let mut banked = 0.0_f32;
    for (index, speed) in speeds.iter_mut().enumerate().rev() {
        let along = place.along + trail.distance_to(index);
        let bend = line.curvature_at(along).abs().max(line.curvature_at(along + core.spec.wheelbase).abs());
        let holding = (level * support_at(trail, index, way) / bend).sqrt();
        let unbanked = core.pace_on(line, along, 1.0).speed / core.ability.boost;
        banked = holding.min((banked * banked + 2.0 * brakes * trail.spacing).sqrt()).max(unbanked);
        *speed = speed.min(banked);
    }
    best.sqrt()
}
