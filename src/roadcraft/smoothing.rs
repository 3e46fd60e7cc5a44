//! Turns the middles of lanes, with their kinks and their tight turns, into a line that a vehicle can drive.
//!
//! It is Whittaker's smoother: the least sum of weighted distances from the points and weighted second differences.

use nalgebra::Vector2;

use crate::geometry::{Maths, Vec2};

/// In `f64`, since curvature is a second difference.
pub(super) type Fine = Vector2<f64>;

const MOST_ROUNDS: usize = 20;
/// Where a bend is too tight, the stiffness grows by this factor in each round.
const STIFFENING: f64 = 2.2;
/// That fades out between one radius from the bend and this many, since a step in stiffness makes a kink of its own.
const TAPER_RADII: usize = 3;
/// A point that has strayed gains at most this factor of weight in a round.
const MOST_PULL: f64 = 6.0;
/// Straying by this share more than is allowed is not worth another round.
const SLACK: f64 = 1.25;

/// What one point asks of the line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Peg {
    pub at: Vec2,
    /// The metres over which a kink is spread here, and how far the line may stray for that.
    pub spread: f32,
    pub leeway: f32,
}

/// One point for each of at least three `pegs`, which are `spacing` apart. It strays further where a bend would
/// otherwise be tighter than `radius`.
pub(super) fn smooth(pegs: &[Peg], spacing: f32, radius: f32) -> Vec<Fine> {
    let targets = Vec::from_iter(pegs.iter().map(|peg| peg.at.cast::<f64>()));
    let mut stiffness = Vec::from_iter(pegs.iter().map(|peg| f64::from(peg.spread / spacing).powi(4)));
    let (mut weights, mut is_tight) = (vec![1.0; pegs.len()], vec![false; pegs.len()]);
    let (reach, mut line, mut shares) = ((radius / spacing).ceil() as usize, Vec::new(), vec![0.0_f64; pegs.len()]);
    for _ in 0..MOST_ROUNDS {
        solve(&targets, &weights, &stiffness, &mut line);
        let (mut is_settled, span) = (true, TAPER_RADII * reach);
        for tight in (1..line.len() - 1).filter(|&index| curvature(&line, index).abs() * f64::from(radius) > 1.0) {
            is_settled = false;
            for (index, share) in shares.iter_mut().enumerate().take(tight + span).skip(tight.saturating_sub(span)) {
                *share = share.max((span - index.abs_diff(tight)) as f64 / (span - reach) as f64);
            }
        }
        for (index, share) in shares.iter_mut().enumerate().filter(|(_, share)| **share > 0.0) {
            // Only the bend itself may stray: another one nearby is still held to its lane.
            is_tight[index] |= *share >= 1.0;
            stiffness[index] *= STIFFENING.raised_to(std::mem::take(share).min(1.0));
        }
        for index in (1..line.len() - 1).filter(|&index| !is_tight[index]) {
            let chord = line[index + 1] - line[index - 1];
            let strayed =
                chord.perp(&(line[index] - targets[index])).abs() / (chord.norm() * f64::from(pegs[index].leeway));
            if strayed > SLACK {
                (weights[index], is_settled) = (weights[index] * strayed.powi(3).min(MOST_PULL), false);
            }
        }
        if is_settled {
            break;
        }
    }
    line
}

/// Positive to the left, at a point that has neighbours.
pub(super) fn curvature(line: &[Fine], index: usize) -> f64 {
    let (before, after) = (line[index] - line[index - 1], line[index + 1] - line[index]);
    2.0 * before.perp(&after)
        / (before.norm_squared() * after.norm_squared() * (before + after).norm_squared()).sqrt().max(f64::EPSILON)
}

/// Factors the five-banded system as `L D Lᵀ`, and solves it.
fn solve(targets: &[Fine], weights: &[f64], stiffness: &[f64], line: &mut Vec<Fine>) {
    let count = targets.len();
    let bend = |index: usize| if (1..count - 1).contains(&index) { stiffness[index] } else { 0.0 };
    // For each row: its pivot, and the factors of the next two rows in its column.
    let mut rows: Vec<[f64; 3]> = Vec::with_capacity(count);
    line.clear();
    for index in 0..count {
        let back =
            |steps: usize| index.checked_sub(steps).map_or(([0.0; 3], Fine::zeros()), |row| (rows[row], line[row]));
        let (([pivot1, next1, far1], value1), ([pivot2, _, far2], value2)) = (back(1), back(2));
        let diagonal = weights[index] + bend(index.wrapping_sub(1)) + 4.0 * bend(index) + bend(index + 1);
        let pivot = diagonal - next1 * next1 * pivot1 - far2 * far2 * pivot2;
        let next = -2.0 * (bend(index) + bend(index + 1)) - far1 * next1 * pivot1;
        rows.push([pivot, next / pivot, bend(index + 1) / pivot]);
        line.push((targets[index] - targets[0]) * weights[index] - value1 * next1 - value2 * far2);
    }
    let mut later = [Fine::zeros(); 2];
    for (point, [pivot, next, far]) in line.iter_mut().zip(rows).rev() {
        later = [*point / pivot - later[0] * next - later[1] * far, later[0]];
        *point = later[0] + targets[0];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::unit;

    #[test]
    fn any_corner_up_to_a_right_angle_and_a_quarter_becomes_drivable_and_the_straights_stay() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (angle, radius) = (2.0 * rng.f32(), 3.0 + 6.0 * rng.f32());
            let at = |metres: f32| Vec2::new(3000.0, 0.0) + unit(if metres < 0.0 { 0.0 } else { angle }) * metres;
            let pegs = Vec::from_iter((-80..=80).map(|metres| Peg { at: at(metres as f32), spread: 2.0, leeway: 0.3 }));
            let line = smooth(&pegs, 1.0, radius);
            let tightest = (1..160).map(|index| curvature(&line, index).abs()).fold(0.0, f64::max);
            assert!(tightest * f64::from(radius) < 1.02, "{angle} rad on {radius} m bends by {tightest}");
            assert!([0, 30, 130, 160].iter().all(|&index| (line[index].cast() - pegs[index].at).norm() < 0.05));
        }
    }
}
