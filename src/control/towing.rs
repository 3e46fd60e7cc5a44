//! Steering with a trailer: backing it along a line, and never letting it jackknife.

use super::{Aim, Core};
use crate::geometry::{Pose, length, wrap};
use crate::path::{Line, Place};
use crate::vehicle::{Folds, Motion, TrailerSpec, Train};

/// Going forwards, the wheel is unwound as a fold nears this many radians, within this many reaches.
const MOST_FOLD: f32 = 1.19;
const UNWINDING_REACHES: f32 = 0.3;
/// Backing, an error dies away over this many reaches. It is answered with at most this many radians of fold, and
/// this many beyond what a plan may have.
const SETTLING_REACHES: f32 = 0.45;
const MOST_CORRECTION: f32 = 0.45;
const SPARE_FOLD: f32 = 0.07;
/// It backs at up to this many reaches a second, and this many m/s.
const BACKING_SPEED: (f32, f32) = (0.55, 3.0);
/// A trailer sways when its tyres slip by this many radians, averaged over this many seconds, above this many m/s.
const SWAYING_SLIP: f32 = 0.08;
const SWAY_MEMORY: f32 = 0.5;
const LEAST_SWAYING_SPEED: f32 = 6.0;
/// The driver then comes down to this share of its speed, and tries more again by this many m/s².
const CALMING_SHARE: f32 = 0.8;
const DARING: f32 = 0.1;

/// What a driver has felt of its trailer's tyres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sway {
    slip: f32,
    /// The speed that it keeps below, in m/s.
    calm_speed: f32,
}

impl Default for Sway {
    fn default() -> Self {
        Self { slip: 0.0, calm_speed: f32::INFINITY }
    }
}

impl Core {
    /// Takes in its trailers, and tells whether they are other than before.
    pub fn couple(
        &mut self,
        specs: impl Iterator<Item = TrailerSpec> + Clone,
        folds: Folds,
        motion: &Motion,
        step: f32,
    ) -> bool {
        if !specs.clone().eq(self.train.specs.iter().copied()) {
            (self.train, self.sway) = (Train { specs: specs.collect(), folds }, Sway::default());
            self.known.model.tow(self.train.burden());
            self.spec = self.model().shape();
            return true;
        }
        let expected = self.train.rolled(self.train.folds, motion.speed * step, motion.yaw_rate * step);
        let (sway, least) = (&mut self.sway, LEAST_SWAYING_SPEED * self.ability.speed_scale);
        let slips = self.train.specs.iter().enumerate().map(|(at, spec)| (folds[at] - expected[at]).abs() * spec.reach);
        let slip = if motion.speed > least { slips.fold(0.0, f32::max) / (motion.speed * step) } else { 0.0 };
        sway.slip += (slip.min(1.0) - sway.slip) * (step / SWAY_MEMORY).min(1.0);
        sway.calm_speed += DARING * step;
        if sway.slip > SWAYING_SLIP {
            sway.calm_speed = sway.calm_speed.min(CALMING_SHARE * length(motion.velocity)).max(least);
        }
        self.train.folds = folds;
        false
    }

    /// The most speed that its trailers allow in this gear.
    #[inline]
    pub(super) fn towing_speed(&self, gear: f32) -> f32 {
        match self.train.specs.first() {
            None => f32::INFINITY,
            Some(_) if gear > 0.0 => self.sway.calm_speed,
            Some(first) if self.train.can_reverse() => (BACKING_SPEED.0 * first.reach).min(BACKING_SPEED.1),
            Some(_) => 0.0,
        }
    }

    /// What becomes of `aim` with a trailer at `fold`, for a rear axle at `pose` that faces its way of travel.
    pub fn towing(&self, aim: Aim, (pose, fold): (&Pose, f32), line: Option<(&Line, &Place)>, gear: f32) -> Aim {
        let Some(spec) = self.train.specs.first() else { return aim };
        let steady = spec.steady_curvature(fold);
        let curvature = if gear > 0.0 {
            let most = |side: f32| steady + (side * MOST_FOLD - fold) / (UNWINDING_REACHES * spec.reach);
            let kept = aim.curvature_wanted().clamp(most(-1.0), most(1.0));
            if kept == aim.curvature_wanted() {
                return aim;
            }
            kept
        } else {
            // The trailer leads, so it is what is steered: its error asks for a fold, and that for the wheel.
            let (aside, askew, planned, bend) =
                line.map_or((0.0, -wrap(aim.error + fold), 0.0, 0.0), |(line, place)| {
                    let planned = line.fold_at(place.along);
                    let meant = spec.axle(&place.station.pose.reversed(), planned).reversed();
                    let axle = spec.axle(&pose.reversed(), fold);
                    (meant.local(axle.at).y, meant.angle_to(-axle.facing), planned, -place.station.curvature)
                });
            let rate = (SETTLING_REACHES * spec.reach).recip();
            let correction =
                (spec.reach * rate * (askew + aside * rate / 3.0)).clamp(-MOST_CORRECTION, MOST_CORRECTION);
            let lock = self.model().at(0.0).curvature;
            let most = spec.most_fold(lock) + SPARE_FOLD;
            let excess = fold - (planned + correction).clamp(-most, most);
            let folding = (bend - spec.steady_curvature(planned)) * spec.leverage(planned);
            -(steady + (folding + 3.0 * rate * spec.reach * excess) / spec.leverage(fold)).clamp(-lock, lock)
        };
        Aim { error: 0.0, curvature, nose: (0.0, 0.0), ..aim }
    }
}
