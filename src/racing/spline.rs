//! Cubic B-splines, whose curvature has no steps.

use nalgebra::SVector;

use crate::geometry::Maths;

/// The fewest spans that a curve is cut into.
const FEWEST_SPANS: usize = 8;

pub(super) struct Spline<const N: usize> {
    controls: Vec<SVector<f64, N>>,
    looped: bool,
}

impl<const N: usize> Spline<N> {
    /// A curve that rounds off `controls`, of which there are at least two.
    pub fn near(controls: Vec<SVector<f64, N>>, looped: bool) -> Self {
        Self { controls, looped }
    }

    /// A curve that all but passes through `points`.
    pub fn through(points: Vec<SVector<f64, N>>, looped: bool) -> Self {
        let plain = Self::near(points, looped);
        let sharpened = |index| 2.0 * plain.control(index) - plain.sample(index as f64)[0];
        Self::near((0..plain.controls.len() as isize).map(sharpened).collect(), looped)
    }

    /// An open curve runs straight on past its ends.
    fn control(&self, index: isize) -> SVector<f64, N> {
        let count = self.controls.len() as isize;
        if self.looped {
            return self.controls[index.rem_euclid(count) as usize];
        }
        let inside = index.clamp(0, count - 2) as usize;
        self.controls[inside].lerp(&self.controls[inside + 1], (index - inside as isize) as f64)
    }

    /// The value and its first two derivatives, `at` so many spans from the start.
    pub fn sample(&self, at: f64) -> [SVector<f64, N>; 3] {
        let (index, t) = (at.floor() as isize, at - at.floor());
        let [a, b, c, d] = [-1, 0, 1, 2].map(|step| self.control(index + step));
        let (slope, bend, change) = (0.5 * (c - a), a - 2.0 * b + c, d - a + 3.0 * (b - c));
        [
            b + bend / 6.0 + t * (slope + t * (0.5 * bend + t * change / 6.0)),
            slope + t * (bend + 0.5 * t * change),
            bend + t * change,
        ]
    }

    /// Where to sample for points about `spacing` apart in the first two coordinates, and how far apart they are.
    pub fn evenly(&self, spacing: f64) -> (Vec<f64>, f64) {
        /// Each span is measured in this many pieces.
        const PIECES: usize = 4;
        let pieces = PIECES * (self.controls.len() - usize::from(!self.looped));
        let piece = |index: usize| {
            let [_, slope, _] = self.sample((index as f64 + 0.5) / PIECES as f64);
            (slope[0].hypotenuse(slope[1]) / PIECES as f64).max(f64::MIN_POSITIVE)
        };
        let lengths: Vec<f64> = (0..pieces).map(piece).collect();
        let total: f64 = lengths.iter().sum();
        let spans = ((total / spacing).round() as usize).max(FEWEST_SPANS);
        let (spacing, mut places, mut reached) = (total / spans as f64, Vec::with_capacity(spans + 1), 0.0);
        for (index, length) in lengths.iter().enumerate() {
            while places.len() < spans && places.len() as f64 * spacing < reached + length {
                places.push((index as f64 + (places.len() as f64 * spacing - reached) / length) / PIECES as f64);
            }
            reached += length;
        }
        places.resize(spans + usize::from(!self.looped), (pieces / PIECES) as f64);
        (places, spacing)
    }
}
