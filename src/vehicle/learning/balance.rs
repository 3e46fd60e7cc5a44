//! Notices a tall vehicle lifting its inner wheels: its lean then grows faster than its cornering.

use super::Sample;
use crate::vehicle::VehicleSpec;

/// The height of the centre of mass as a share of the roof's.
const CENTRE_HEIGHT: f32 = 0.45;
/// Below this share of the cornering that would tip such a box, any lean is the springs' or the ground's.
pub(super) const SAFE_SHARE: f32 = 0.55;
/// A vehicle that leans by less than this many radians for each gravity is kept upright by its game.
const LEANING: f32 = 0.015;
/// Each such radian takes this share off what would tip a rigid box, down to the safe share.
const LEANING_LOSS: f32 = 2.5;
/// Wheels are lifting at this many times the lean that the springs would give, and this many radians more.
const LIFTING: (f32, f32) = (1.2, 0.03);
/// The springs are judged by about this many seconds of cornering at 1 g, and by no less than the second figure.
const MEMORY: f32 = 5.0;
const LEAST_EVIDENCE: f32 = 0.02;

#[derive(Clone, Debug, Default)]
pub(super) struct Balance {
    /// Sums of lean times cornering, and of cornering squared, in gravities.
    product: f32,
    square: f32,
}

/// The cornering, in gravities, that would tip a box of this shape.
pub(super) fn tipping(spec: &VehicleSpec) -> f32 {
    VehicleSpec::HALF_TRACK * spec.width / (CENTRE_HEIGHT * spec.height)
}

impl Balance {
    /// The radians of lean for each gravity of cornering.
    fn gradient(&self) -> f32 {
        (self.product / self.square.max(f32::MIN_POSITIVE)).max(0.0)
    }

    pub fn observe(&mut self, sample: &Sample) {
        let cornering = sample.feel.across / sample.model.gravity();
        if cornering.abs() < SAFE_SHARE * tipping(sample.model.spec()) {
            let kept = 1.0 - (cornering * cornering * sample.seconds / MEMORY).min(1.0);
            self.product = kept * self.product + sample.feel.lean * cornering * sample.seconds;
            self.square = kept * self.square + cornering * cornering * sample.seconds;
        }
    }

    /// The most cornering that is safe to try, in gravities.
    pub fn most_cornering(&self, spec: &VehicleSpec) -> f32 {
        let is_upright = self.gradient() <= LEANING && self.square > LEAST_EVIDENCE;
        if is_upright { f32::INFINITY } else { tipping(spec) * (1.0 - LEANING_LOSS * self.gradient()).max(SAFE_SHARE) }
    }

    /// The lean beyond which its wheels are lifting, in radians, if it corners hard enough for that.
    pub fn most_lean(&self, sample: &Sample) -> Option<f32> {
        let cornering = sample.feel.across.abs() / sample.model.gravity();
        let is_possible = cornering + sample.feel.lean.abs() > SAFE_SHARE * tipping(sample.model.spec());
        let usual = self.gradient() * cornering.max(sample.here.cornering / sample.model.gravity());
        (is_possible && self.gradient() > LEANING).then_some(LIFTING.0 * usual + LIFTING.1)
    }
}
