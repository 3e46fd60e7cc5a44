//! Ways between two poses on open ground: Reeds-Shepp and Dubins curves, and turns towards a point.
//!
//! Every candidate is handed to a visitor, as the shortest is often not the best or not free.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use crate::geometry::{Maths, Pose, Vec2, length, wrap};

/// Rounding may leave a piece this far below zero, in turning radii.
const ROUNDING: f32 = 1.0e-4;
/// In 1/m.
const PIVOT_CURVATURE: f32 = 1.0e4;
/// A turn on the spot by less than this many radians, or a straight of less than this many metres, is left out.
const LEAST_PIVOT: f32 = 0.004;
const LEAST_STRAIGHT: f32 = 0.02;
const LEFT: f32 = 1.0;
const STRAIGHT: f32 = 0.0;
const RIGHT: f32 = -1.0;

/// A move with the wheels held still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Roll {
    /// Negative in reverse.
    pub distance: f32,
    pub curvature: f32,
}

impl Roll {
    /// A turn on the spot, by so many radians to the left: an arc too small to see.
    pub fn pivot(angle: f32) -> Self {
        Self { distance: angle / PIVOT_CURVATURE, curvature: PIVOT_CURVATURE }
    }

    #[inline]
    pub fn is_pivot(&self) -> bool {
        self.curvature == PIVOT_CURVATURE
    }

    /// The radians by which it turns to the left.
    #[inline]
    pub fn turn(&self) -> f32 {
        self.distance * self.curvature
    }

    /// 1 forwards, -1 in reverse, 2 and -2 for turning on the spot, 0 for no move.
    #[inline]
    pub fn gear(&self) -> i8 {
        (i8::from(self.distance > 0.0) - i8::from(self.distance < 0.0)) << u8::from(self.is_pivot())
    }

    #[inline]
    pub fn from(&self, pose: &Pose) -> Pose {
        pose.rolled(self.distance, self.curvature)
    }

    /// The move that undoes this one.
    #[inline]
    pub fn undone(&self) -> Self {
        Self { distance: -self.distance, ..*self }
    }
}

/// Up to five moves.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shot {
    rolls: [Roll; 5],
    count: usize,
}

impl Shot {
    /// From (side, signed length in radii) pairs.
    #[inline]
    fn new(radius: f32, pieces: impl Iterator<Item = (f32, f32)>) -> Self {
        let mut shot = Self::default();
        for (side, size) in pieces.filter(|(_, size)| size.abs() > ROUNDING) {
            shot.rolls[shot.count] = Roll { distance: size * radius, curvature: side / radius };
            shot.count += 1;
        }
        shot
    }

    pub fn rolls(&self) -> &[Roll] {
        &self.rolls[..self.count]
    }

    pub fn length(&self) -> f32 {
        self.rolls().iter().map(|roll| roll.distance.abs()).sum()
    }
}

/// A goal as seen from a start at the origin, in turning radii.
#[derive(Clone, Copy)]
struct Relative {
    at: Vec2,
    facing: Vec2,
    turn: f32,
}

impl Relative {
    fn new(from: &Pose, to: &Pose, radius: f32) -> Self {
        let facing = from.local_direction(to.facing);
        Self { at: from.local(to.at) / radius, facing, turn: facing.y.arctangent2(facing.x) }
    }

    /// The problem with forwards and reverse swapped (`gear` -1), or left and right (`side` -1).
    fn mirrored(&self, gear: f32, side: f32) -> Self {
        Self {
            at: Vec2::new(self.at.x * gear, self.at.y * side),
            facing: Vec2::new(self.facing.x, self.facing.y * gear * side),
            turn: self.turn * gear * side,
        }
    }

    /// The problem whose answers are this one's with the pieces in the opposite order.
    fn back_to_front(&self) -> Self {
        Self { at: Vec2::new(self.at.dot(&self.facing), self.at.perp(&self.facing)), ..*self }
    }

    /// The distance and bearing from the centre of the start's left circle to that of the goal's circle on `side`.
    fn between_circles(&self, side: f32) -> (f32, f32) {
        let span = Vec2::new(self.at.x - side * self.facing.y, self.at.y + side * self.facing.x - 1.0);
        (length(span), span.y.arctangent2(span.x))
    }
}

/// Visits the Reeds-Shepp curves from one pose to another, among which is the shortest way with reversing.
pub(super) fn reeds_shepp(from: &Pose, to: &Pose, radius: f32, mut visit: impl FnMut(Shot)) {
    let goal = Relative::new(from, to, radius);
    for (gear, side) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
        let restore = |&(turn, size): &(f32, f32)| (turn * side, size * gear);
        let mut in_order = |word: &[(f32, f32)]| visit(Shot::new(radius, word.iter().map(restore)));
        let mirrored = goal.mirrored(gear, side);
        let circles = [LEFT, RIGHT].map(|side| mirrored.between_circles(side));
        symmetric_words(mirrored.turn, circles, &mut in_order);
        lopsided_words(mirrored.turn, circles, &mut in_order);
        let mirrored = goal.back_to_front().mirrored(gear, side);
        let circles = [LEFT, RIGHT].map(|side| mirrored.between_circles(side));
        lopsided_words(mirrored.turn, circles, &mut |word| visit(Shot::new(radius, word.iter().rev().map(restore))));
    }
}

// Each word below reaches the goal whatever the signs of its first and last arcs. Those with signs that Reeds and
// Shepp rule out are never the shortest, but may have fewer cusps or miss a wall, so they are kept.

/// Words that begin with a left turn and have the same form when read from the end.
fn symmetric_words(turn: f32, [same, other]: [(f32, f32); 2], emit: &mut impl FnMut(&[(f32, f32)])) {
    emit(&[(LEFT, same.1), (STRAIGHT, same.0), (LEFT, wrap(turn - same.1))]);
    let (span, bearing) = other;
    if span >= 2.0 {
        let tangent = (span * span - 4.0).sqrt();
        let slant = 2.0_f32.arctangent2(tangent);
        let first = wrap(bearing + slant);
        emit(&[(LEFT, first), (STRAIGHT, tangent), (RIGHT, wrap(first - turn))]);
        if tangent >= 4.0 {
            let first = wrap(first + FRAC_PI_2);
            let (quarter, last) = (-FRAC_PI_2, wrap(first - turn));
            emit(&[(LEFT, first), (RIGHT, quarter), (STRAIGHT, 4.0 - tangent), (LEFT, quarter), (RIGHT, last)]);
        }
        let cos = (20.0 - span * span) / 16.0;
        if cos >= 0.0 {
            let middle = cos.min(1.0).arccosine();
            let first = wrap(bearing + FRAC_PI_2 + (2.0 * middle.sine() / span).min(1.0).arcsine());
            emit(&[(LEFT, first), (RIGHT, -middle), (LEFT, -middle), (RIGHT, wrap(first - turn))]);
        }
    } else {
        let middle = ((2.0 + span) / 4.0).arccosine();
        let first = wrap(bearing + FRAC_PI_2 + middle);
        emit(&[(LEFT, first), (RIGHT, middle), (LEFT, -middle), (RIGHT, wrap(first - 2.0 * middle - turn))]);
    }
}

/// Words that begin with a left turn and must also be tried from the end.
fn lopsided_words(turn: f32, [same, other]: [(f32, f32); 2], emit: &mut impl FnMut(&[(f32, f32)])) {
    let (span, bearing) = same;
    if span <= 4.0 {
        let middle = -2.0 * (span / 4.0).arcsine();
        let first = wrap(bearing + 0.5 * middle + PI);
        emit(&[(LEFT, first), (RIGHT, middle), (LEFT, wrap(turn - first + middle))]);
    }
    if span * span >= 8.0 {
        let tangent = (span * span - 4.0).sqrt();
        let first = wrap(bearing + tangent.arctangent2(-2.0));
        emit(&[(LEFT, first), (RIGHT, -FRAC_PI_2), (STRAIGHT, 2.0 - tangent), (LEFT, wrap(turn - FRAC_PI_2 - first))]);
    }
    let (span, bearing) = other;
    if span >= 2.0 {
        let first = wrap(bearing + FRAC_PI_2);
        emit(&[(LEFT, first), (RIGHT, -FRAC_PI_2), (STRAIGHT, 2.0 - span), (RIGHT, wrap(first + FRAC_PI_2 - turn))]);
    }
}

/// The same angle, from zero to a full turn.
fn onwards(angle: f32) -> f32 {
    (angle + ROUNDING).rem_euclid(TAU) - ROUNDING
}

/// Visits the Dubins curves from one pose to another, among which is the shortest way forwards.
pub(crate) fn dubins(from: &Pose, to: &Pose, radius: f32, mut visit: impl FnMut(Shot)) {
    let goal = Relative::new(from, to, radius);
    for side in [1.0, -1.0] {
        let mut emit = |word: [(f32, f32); 3]| {
            visit(Shot::new(radius, word.into_iter().map(|(turn, size)| (turn * side, size))));
        };
        let goal = goal.mirrored(1.0, side);
        let (span, bearing) = goal.between_circles(LEFT);
        emit([(LEFT, onwards(bearing)), (STRAIGHT, span), (LEFT, onwards(goal.turn - bearing))]);
        if span <= 4.0 {
            let middle = TAU - 2.0 * (span / 4.0).arcsine();
            let first = onwards(bearing + 0.5 * middle);
            emit([(LEFT, first), (RIGHT, middle), (LEFT, onwards(goal.turn - first + middle))]);
        }
        let (span, bearing) = goal.between_circles(RIGHT);
        if span >= 2.0 {
            let tangent = (span * span - 4.0).sqrt();
            let first = onwards(bearing + 2.0_f32.arctangent2(tangent));
            emit([(LEFT, first), (STRAIGHT, tangent), (RIGHT, onwards(first - goal.turn))]);
        }
    }
}

/// Visits the ways, each a turn and then a straight, that bring the spot `ahead` of the axle onto `point`.
pub(super) fn towards_point(from: &Pose, point: Vec2, ahead: f32, radius: f32, mut visit: impl FnMut(Shot)) {
    let local = from.local(point) / radius;
    for side in [LEFT, RIGHT] {
        let span = Vec2::new(local.x, local.y * side - 1.0);
        let square = span.norm_squared() - 1.0;
        if square < 0.0 {
            continue;
        }
        for tangent in [square.sqrt(), -square.sqrt()] {
            let turn = onwards(span.y.arctangent2(span.x) + 1.0_f32.arctangent2(tangent));
            for turn in [turn, turn - TAU] {
                visit(Shot::new(radius, [(side, turn), (STRAIGHT, tangent - ahead / radius)].into_iter()));
            }
        }
    }
}

/// Visits the ways, each a turn on the spot, a straight and a turn to any `facing`, that bring the spot `ahead` of the
/// axle onto `point`.
pub(super) fn pivoting(from: &Pose, (point, ahead): (Vec2, f32), facing: Option<Vec2>, mut visit: impl FnMut(Shot)) {
    let (span, distance) = (point - from.at, length(point - from.at));
    for gear in [1.0, -1.0] {
        let first = if distance < LEAST_STRAIGHT { 0.0 } else { from.angle_to(span * gear) };
        let last = facing.map_or(0.0, |facing| wrap(from.angle_to(facing) - first));
        let straight = Roll { distance: gear * distance - ahead, curvature: 0.0 };
        let mut shot = Shot::default();
        for roll in [Roll::pivot(first), straight, Roll::pivot(last)] {
            if roll.turn().abs() > LEAST_PIVOT || roll.distance.abs() >= LEAST_STRAIGHT {
                (shot.rolls[shot.count], shot.count) = (roll, shot.count + 1);
            }
        }
        visit(shot);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs() -> impl Iterator<Item = (Pose, Pose)> {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut pose = move |size: f32| Pose::new(Vec2::new(rng.f32(), rng.f32()) * size, rng.f32() * TAU);
        (0..3000).map(move |i| (pose(2.0), pose([2.0, 6.0, 20.0][i % 3])))
    }

    fn end(from: &Pose, shot: &Shot) -> Pose {
        shot.rolls().iter().fold(*from, |pose, roll| roll.from(&pose))
    }

    fn assert_reaches(from: &Pose, to: &Pose, shot: &Shot) {
        let end = end(from, shot);
        assert!(length(end.at - to.at) < 0.01 && end.angle_to(to.facing).abs() < 0.003, "{shot:?}");
    }

    #[test]
    fn reeds_shepp_curves_reach_the_goal_and_hold_the_shortest() {
        const RADIUS: f32 = 2.0;
        let oracle = |pose: &Pose| reeds_shepp_lib::Pose {
            x: f64::from(pose.at.x / RADIUS),
            y: f64::from(pose.at.y / RADIUS),
            theta_degree: f64::from(pose.heading().to_degrees()),
        };
        for (from, to) in pairs() {
            let mut shortest = f32::MAX;
            reeds_shepp(&from, &to, RADIUS, |shot| {
                assert_reaches(&from, &to, &shot);
                shortest = shortest.min(shot.length());
            });
            let best = reeds_shepp_lib::get_optimal_path(oracle(&from), oracle(&to)).unwrap();
            approx::assert_abs_diff_eq!(shortest, reeds_shepp_lib::path_length(&best) as f32 * RADIUS, epsilon = 0.01);
        }
    }

    #[test]
    fn dubins_curves_reach_the_goal_forwards() {
        for (from, to) in pairs() {
            let mut count = 0;
            dubins(&from, &to, 2.0, |shot| {
                assert_reaches(&from, &to, &shot);
                assert!(shot.rolls().iter().all(|roll| roll.gear() == 1));
                count += 1;
            });
            assert!(count >= 2);
        }
    }

    #[test]
    fn turns_towards_a_point_bring_the_centre_onto_it() {
        for (from, to) in pairs() {
            let mut count = 0;
            towards_point(&from, to.at, 1.3, 2.0, |shot| {
                assert!(length(end(&from, &shot).offset(1.3, 0.0) - to.at) < 0.01);
                count += 1;
            });
            assert!(count >= 4);
        }
    }
}
