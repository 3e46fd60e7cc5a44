//! Convex outlines on the map, anticlockwise.

use crate::geometry::{Vec2, Wall};

/// Each corner with the next.
pub(super) fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> + '_ {
    (0..corners.len()).map(|i| (corners[i], corners[if i + 1 == corners.len() { 0 } else { i + 1 }]))
}

/// Positive if `point` is to the left of the line from `a` through `b`.
#[inline]
pub(super) fn turn(a: Vec2, b: Vec2, point: Vec2) -> f32 {
    (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x)
}

/// The point itself if it is inside.
pub(super) fn nearest(corners: &[Vec2], point: Vec2) -> Vec2 {
    let facing = sides(corners).filter(|&(a, b)| turn(a, b, point) < 0.0);
    let candidates = facing.map(|(a, b)| Wall { a, b, radius: 0.0 }.nearest(point));
    candidates.min_by(|a, b| (a - point).norm_squared().total_cmp(&(b - point).norm_squared())).unwrap_or(point)
}

/// Negative if the outline runs clockwise.
pub(super) fn area(corners: &[Vec2]) -> f32 {
    0.5 * sides(corners).map(|(a, b)| turn(corners[0], a, b)).sum::<f32>()
}

pub(super) fn middle(corners: &[Vec2]) -> Vec2 {
    corners[0] + corners.iter().map(|corner| corner - corners[0]).sum::<Vec2>() / corners.len() as f32
}

/// The part where `side`, a linear function, is not negative.
pub(super) fn clipped(corners: &[Vec2], side: impl Fn(Vec2) -> f32) -> Vec<Vec2> {
    let mut kept = Vec::with_capacity(corners.len() + 1);
    for (a, b) in sides(corners) {
        let (from, to) = (side(a), side(b));
        if from >= 0.0 {
            kept.push(a);
        }
        if from * to < 0.0 {
            kept.push(a + (b - a) * (from / (from - to)));
        }
    }
    kept.dedup();
    kept
}

/// Whether two outlines share more than their edges.
pub(super) fn overlap(one: &[Vec2], other: &[Vec2]) -> bool {
    let parts = |own: &[Vec2], rest: &[Vec2]| {
        sides(own).any(|(a, b)| a != b && rest.iter().all(|&corner| turn(a, b, corner) <= 0.0))
    };
    !parts(one, other) && !parts(other, one)
}
