//! A line that is drawn in a moment, through points that will soon be out of date.

use super::rounding::{Knot, rounded};
use super::smoothing::Chain;
use super::{Line, Station};
use crate::geometry::{Pose, Vec2, Vec3};
use crate::vehicle::Model;

/// In metres for a sedan: between stations, the width of smoothing, and how far a gentle corner is cut.
const SPACING: f64 = 1.0;
const SMOOTHING_WIDTH: f64 = 2.0;
const CORNER_CUT: f64 = 0.5;
/// Sparse corners are rounded to this many turning radii, and no bend is left tighter than the second figure.
const ROUNDING_RADII: f64 = 2.5;
const TIGHTEST_RADII: f64 = 1.15;
/// It is driven at this share of the speed that its bends allow, as the next may be tighter.
const SPEED_SHARE: f32 = 0.93;

impl Line {
    /// Through at least two points of the ground.
    pub fn sketched(points: &[Vec3], model: &Model) -> Self {
        let shape = model.shape();
        let (scale, radius) = (f64::from(shape.scale()), f64::from(shape.turning_radius()));
        let mut knots: Vec<Knot> = points.iter().map(|point| point.cast().push(0.0)).collect();
        knots.dedup_by(|next, kept| (*next - *kept).xy().norm() < 0.5 * SPACING * scale);
        knots.extend((knots.len() == 1).then(|| knots[0] + Knot::x() * scale));
        let drawn = rounded(&knots, None, (CORNER_CUT * scale, |_: &Knot| CORNER_CUT * scale), ROUNDING_RADII * radius);
        let chain = Chain::new(&drawn, None, SPACING * scale).smoothed(SMOOTHING_WIDTH * scale);
        let chain = chain.opened((TIGHTEST_RADII * radius).recip());
        let station = |index: isize| {
            let (knot, along) = (chain.get(index), (chain.get(index + 1) - chain.get(index - 1)).xy().cast::<f32>());
            let pose = Pose { at: knot.xy().cast(), facing: along.try_normalize(0.0).unwrap_or(Vec2::x()) };
            Station::new(pose, knot.z as f32, chain.curvature(index) as f32)
        };
        let mut line =
            Self::new((0..chain.knots.len() as isize).map(station).collect(), chain.spacing as f32, false, model);
        line.is_sketch = true;
        line.scale_speeds(SPEED_SHARE);
        line
    }
}
