//! Turns the corners between sparse waypoints into arcs.

use nalgebra::{Rotation2, Vector2, Vector4};

use crate::geometry::Maths;

/// A point of a line in the making: x, y, height, and how many waypoints along it is. It is in `f64` because
/// curvature is a second difference, which `f32` drowns a few kilometres from the origin.
pub(super) type Knot = Vector4<f64>;

/// An arc is drawn in chords of at most this many radians.
const ARC_STEP: f64 = 0.05;
/// An arc starts at most this many of its radii before the corner, so a sharp one is not cut off altogether.
const LONGEST_LEAD: f64 = 4.0;

/// A corner of more than this many radians is meant as one. So is one whose side is this many times its other.
const GENTLE_TURN: f64 = 0.55;
const EVEN_SIDES: f64 = 2.0;

/// Below this many radians a short series is as exact as a station's `f32`, and much quicker.
const SLIGHT_TURN: f64 = 0.03;

/// The signed angle by which the way turns at `here`.
pub(super) fn turn(before: &Knot, here: &Knot, after: &Knot) -> f64 {
    let (a, b) = ((here - before).xy(), (after - here).xy());
    let (sin, cos) = (a.perp(&b), a.dot(&b));
    if sin.abs() >= SLIGHT_TURN * cos {
        return sin.arctangent2(cos);
    }
    let (tan, square) = (sin / cos, (sin / cos).powi(2));
    tan * (1.0 - square * (1.0 / 3.0 - square * (1.0 / 5.0 - square / 7.0)))
}

/// Rounds each corner as widely as cutting it by `cut` metres allows, and to at least `radius` where the
/// neighbouring corners leave room.
///
/// Gentle corners in a row are one long bend, drawn with few points. Straights left between their arcs would have a car
/// speed up and brake at each, so there the arcs meet, if that cuts a knot by no more than its `leeway` in metres.
pub(super) fn rounded(
    knots: &[Knot],
    lap: Option<Knot>,
    (cut, leeway): (f64, impl Fn(&Knot) -> f64),
    radius: f64,
) -> Vec<Knot> {
    let (count, looped) = (knots.len(), lap.is_some());
    let neighbours = |index: usize| ((index + count - 1) % count, (index + 1) % count);
    let turns: Vec<f64> = (0..count)
        .map(|index| match neighbours(index) {
            _ if !looped && (index == 0 || index == count - 1) => 0.0,
            (before, after) => turn(&knots[before], &knots[index], &knots[after]),
        })
        .collect();
    let needs: Vec<f64> = turns.iter().map(|turn| radius * (0.5 * turn.abs()).tangent().min(LONGEST_LEAD)).collect();
    // Each corner gets what it needs of a side first, and half of the rest.
    let room = |index: usize, other: usize| {
        let (side, needed) = ((knots[other] - knots[index]).xy().norm(), needs[index] + needs[other]);
        if needed > side { side * needs[index] / needed } else { needs[index] + 0.5 * (side - needed) }
    };
    let mut drawn = Vec::with_capacity(3 * count);
    for (index, (here, &turn)) in knots.iter().zip(&turns).enumerate() {
        if turn.abs() < f64::from(f32::EPSILON) {
            drawn.push(*here);
            continue;
        }
        let (before, after) = neighbours(index);
        let (most, per_cut) = (room(index, before).min(room(index, after)), (0.25 * turn.abs()).tangent().recip());
        let continues = |other: usize| {
            turns[other] * turn > 0.0 && turns[other].abs() < GENTLE_TURN && room(index, other) < EVEN_SIDES * most
        };
        let is_in_bend = turn.abs() < GENTLE_TURN && (continues(before) || continues(after));
        let lead =
            if is_in_bend && most < leeway(here) * per_cut { most } else { needs[index].max(cut * per_cut).min(most) };
        let towards = |other: &Knot| here + (other - here) * (lead / (other - here).xy().norm());
        // Across a loop's seam, the waypoints are counted on.
        let seam = |crosses: bool| lap.filter(|_| crosses).unwrap_or_default();
        draw_arc(
            &mut drawn,
            [towards(&(knots[before] - seam(before > index))), *here, towards(&(knots[after] + seam(after < index)))],
            turn,
        );
    }
    drawn
}

fn draw_arc(drawn: &mut Vec<Knot>, [start, corner, end]: [Knot; 3], turn: f64) {
    let lead = (corner - start).xy();
    let spoke = Vector2::new(lead.y, -lead.x) / (0.5 * turn).tangent();
    let chords = ((turn.abs() / ARC_STEP).ceil() as usize).max(4);
    drawn.extend((0..=chords).map(|chord| {
        let share = chord as f64 / chords as f64;
        let at = start.xy() - spoke + Rotation2::new(turn * share) * spoke;
        let height = start.lerp(&corner, share).lerp(&corner.lerp(&end, share), share).z;
        let number = if share < 0.5 { start.lerp(&corner, 2.0 * share) } else { corner.lerp(&end, 2.0 * share - 1.0) };
        Knot::new(at.x, at.y, height, number.w)
    }));
}
