//! The separating-axis test for two rectangles.

use wide::f32x4;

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

/// Four rectangles, to be tested against another all at once.
pub(crate) struct FourRects {
    at: [f32x4; 2],
    facing: [f32x4; 2],
    half: [f32x4; 2],
    /// No corner is further from its centre.
    radius: f32x4,
}

impl FourRects {
    #[inline]
    pub fn new(rects: [&Rect; 4]) -> Self {
        let lanes = |of: fn(&Rect) -> Vec2| {
            let (a, b, c, d) = (of(rects[0]), of(rects[1]), of(rects[2]), of(rects[3]));
            [f32x4::from_array([a.x, b.x, c.x, d.x]), f32x4::from_array([a.y, b.y, c.y, d.y])]
        };
        let half = lanes(|rect| rect.half);
        Self {
            at: lanes(|rect| rect.centre.at),
            facing: lanes(|rect| rect.centre.facing),
            half,
            radius: half[0] + half[1],
        }
    }

    /// A bit for each whose [`separation`] from `other` is at most `margin`.
    #[inline]
    pub fn within(&self, other: &Rect, margin: f32) -> u32 {
        let splat = |v: Vec2| [f32x4::splat(v.x), f32x4::splat(v.y)];
        let ([ax, ay], [along, across], [x, y]) =
            (splat(other.centre.facing), splat(other.half), splat(other.centre.at));
        let ([bx, by], [length, width], [dx, dy]) = (self.facing, self.half, [self.at[0] - x, self.at[1] - y]);
        // Gaps along two square axes, each within the margin, come to less than twice that.
        let most = self.radius + along + across + f32x4::splat(2.0 * margin);
        if (dx * dx + dy * dy).simd_gt(most * most).all() {
            return 0;
        }
        let (cos, sin) = ((ax * bx + ay * by).abs(), (ax * by - ay * bx).abs());
        let p = (dx * ax + dy * ay).abs() - (along + length * cos + width * sin);
        let q = (dy * ax - dx * ay).abs() - (across + length * sin + width * cos);
        let r = (dx * bx + dy * by).abs() - (length + along * cos + across * sin);
        let s = (dy * bx - dx * by).abs() - (width + along * sin + across * cos);
        p.fast_max(q).fast_max(r.fast_max(s)).simd_le(f32x4::splat(margin)).to_bitmask()
    }

    /// The shares of `way` between which `mover` is within `margin` of each, as it slides that far from where it is. The
    /// first is the greater for one that it does not come so near.
    #[inline]
    pub fn passages(&self, mover: &Rect, way: Vec2, margin: f32) -> [[f32; 4]; 2] {
        /// A rate of less than this counts as this.
        const LEAST_RATE: f32 = 1.0e-6;
        let splat = |v: Vec2| [f32x4::splat(v.x), f32x4::splat(v.y)];
        let ([ax, ay], [along, across], [x, y], [wx, wy]) =
            (splat(mover.centre.facing), splat(mover.half), splat(mover.centre.at), splat(way));
        let ([bx, by], [length, width], [dx, dy]) = (self.facing, self.half, [self.at[0] - x, self.at[1] - y]);
        let (cos, sin) = ((ax * bx + ay * by).abs(), (ax * by - ay * bx).abs());
        let (mut enters, mut leaves, least) = (f32x4::ZERO, f32x4::ONE, f32x4::splat(LEAST_RATE));
        let mut narrow = |ux: f32x4, uy: f32x4, reach: f32x4| {
            let (offset, rate, reach) = (dx * ux + dy * uy, wx * ux + wy * uy, reach + f32x4::splat(margin));
            let inverse = f32x4::ONE / rate.abs().simd_gt(least).select(rate, least);
            let (a, b) = ((offset - reach) * inverse, (offset + reach) * inverse);
            (enters, leaves) = (enters.fast_max(a.fast_min(b)), leaves.fast_min(a.fast_max(b)));
        };
        narrow(ax, ay, along + length * cos + width * sin);
        narrow(-ay, ax, across + length * sin + width * cos);
        narrow(bx, by, length + along * cos + across * sin);
        narrow(-by, bx, width + along * sin + across * cos);
        [enters.to_array(), leaves.to_array()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Pose;

    #[test]
    fn four_at_once_agree_with_one_at_a_time() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut rect = || Rect {
            centre: Pose::new(10.0 * Vec2::new(rng.f32(), rng.f32()), 7.0 * rng.f32()),
            half: 3.0 * Vec2::new(rng.f32(), rng.f32()),
        };
        for _ in 0..2000 {
            let (one, four) = (rect(), [(); 4].map(|()| rect()));
            let expected = (0..4).map(|lane| u32::from(separation(&one, &four[lane]) <= 0.3) << lane).sum::<u32>();
            assert_eq!(FourRects::new(four.each_ref()).within(&one, 0.3), expected);
            let way = 2.0 * (four[0].centre.at - one.centre.at);
            let [enters, leaves] = FourRects::new(four.each_ref()).passages(&one, way, 0.3);
            for (lane, share) in (0..4).flat_map(|lane| [0.0, 0.2, 0.5, 0.7, 1.0].map(|share| (lane, share))) {
                let moved = Rect { centre: Pose { at: one.centre.at + way * share, ..one.centre }, ..one };
                let spare = separation(&moved, &four[lane]) - 0.3;
                assert!(spare.abs() < 1.0e-3 || (enters[lane]..=leaves[lane]).contains(&share) == (spare < 0.0));
            }
        }
    }
}
