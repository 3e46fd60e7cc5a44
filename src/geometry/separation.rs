//! The separating-axis test for two rectangles.

use super::{Rect, Vec2, left_of};

/// How far the sum of two rectangles reaches along the axes of the first and then of the second.
#[inline]
pub(crate) fn reaches(a: &Rect, b: &Rect) -> [(Vec2, f32); 4] {
    let (cos, sin) = (a.centre.facing.dot(&b.centre.facing).abs(), a.centre.facing.perp(&b.centre.facing).abs());
    [
        (a.centre.facing, a.half.x + b.half.x * cos + b.half.y * sin),
        (left_of(a.centre.facing), a.half.y + b.half.x * sin + b.half.y * cos),
        (b.centre.facing, b.half.x + a.half.x * cos + a.half.y * sin),
        (left_of(b.centre.facing), b.half.y + a.half.x * sin + a.half.y * cos),
    ]
}

/// The widest gap between two rectangles along any of their axes: never more than the true gap, and negative
/// where they overlap.
#[inline]
pub(crate) fn separation(a: &Rect, b: &Rect) -> f32 {
    let apart = b.centre.at - a.centre.at;
    let [p, q, r, s] = reaches(a, b).map(|(axis, reach)| apart.dot(&axis).abs() - reach);
    let most = |a: f32, b: f32| if a > b { a } else { b };
    most(most(p, q), most(r, s))
}
