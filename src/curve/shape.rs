//! Checked keys, and the splines between them.

use splines::Spline;

use super::{Interpolation, Key};
use crate::error::{Error, Result};

const MAX_KEYS: usize = 1024;
/// Keys nearer than this in x are in the same place.
const MIN_SPACING: f32 = 1.0e-6;

pub(super) struct Shape {
    pub keys: Vec<Key>,
    /// One spline from each key to the next. In a single spline a Bézier stretch would drop to a quadratic
    /// before a step or linear key.
    stretches: Vec<Spline<f32, f32>>,
}

impl Shape {
    pub fn new(keys: impl IntoIterator<Item = Key>) -> Result<Self> {
        let mut keys: Vec<Key> = keys.into_iter().take(MAX_KEYS + 1).collect();
        if !(2..=MAX_KEYS).contains(&keys.len()) {
            return Err(Error::invalid("curve", format!("must have from 2 to {MAX_KEYS} keys")));
        }
        for (index, key) in keys.iter().enumerate() {
            key.check().map_err(|cause| Error::invalid(format!("keys[{index}]"), cause.to_string()))?;
        }
        keys.sort_by(|a, b| a.x.total_cmp(&b.x));
        if let Some(pair) = keys.windows(2).find(|pair| pair[1].x - pair[0].x < MIN_SPACING) {
            return Err(Error::invalid("curve", format!("has two keys at x = {}", pair[0].x)));
        }
        let stretches = (0..keys.len() - 1).map(|index| stretch(&keys, index)).collect();
        Ok(Self { keys, stretches })
    }

    /// Whether it is y = x up to 1, and 1 from there on.
    pub fn is_identity(&self) -> bool {
        let straight = |key: &Key| key.interpolation == Interpolation::Linear;
        self.keys.iter().all(|key| key.y == key.x.min(1.0))
            && self.keys.iter().any(|key| key.x == 1.0)
            && self.keys[..self.keys.len() - 1].iter().all(straight)
    }

    /// The value at `x`, which is above 0.
    pub fn sample(&self, x: f32) -> f32 {
        let Some(index) = self.keys.partition_point(|key| key.x <= x).checked_sub(1) else {
            return self.keys[0].y * (x / self.keys[0].x);
        };
        // `splines` has no value at or past its last key.
        let between = self.stretches.get(index).and_then(|stretch| stretch.sample(x));
        between.unwrap_or(self.keys[index].y).clamp(-1.0, 1.0)
    }
}

fn stretch(keys: &[Key], index: usize) -> Spline<f32, f32> {
    let (from, to) = (keys[index], keys[index + 1]);
    let kind = match from.interpolation {
        // Rounding can make the share of the stretch 1 just short of its end, so put the threshold out of reach.
        Interpolation::Step => splines::Interpolation::Step(f32::INFINITY),
        Interpolation::Linear => splines::Interpolation::Linear,
        // Not Catmull-Rom, which overshoots and has no value on its end stretches.
        Interpolation::Smooth => {
            let third = (to.x - from.x) / 3.0;
            let leaving = from.tangents.map_or_else(|| automatic_slope(keys, index), |slopes| slopes.1);
            let arriving = to.tangents.map_or_else(|| automatic_slope(keys, index + 1), |slopes| slopes.0);
            splines::Interpolation::StrokeBezier(to.y - arriving * third, from.y + leaving * third)
        }
    };
    Spline::from_vec(vec![splines::Key::new(from.x, from.y, kind), splines::Key::new(to.x, to.y, kind)])
}

/// A slope at a key that lets neither neighbouring stretch overshoot: level at a peak, a plateau or the last key,
/// and otherwise the weighted harmonic mean of the two chords (Fritsch and Butland).
fn automatic_slope(keys: &[Key], index: usize) -> f32 {
    let chord = |from: &Key, to: &Key| {
        let rise = if from.interpolation == Interpolation::Step { 0.0 } else { to.y - from.y };
        (to.x - from.x, rise / (to.x - from.x))
    };
    let Some(next) = keys.get(index + 1) else { return 0.0 };
    let (run_after, after) = chord(&keys[index], next);
    let Some(previous) = index.checked_sub(1) else { return after };
    let (run_before, before) = chord(&keys[previous], &keys[index]);
    if before * after <= 0.0 {
        return 0.0;
    }
    let (weight_before, weight_after) = (2.0 * run_after + run_before, run_after + 2.0 * run_before);
    (weight_before + weight_after) / (weight_before / before + weight_after / after)
}
