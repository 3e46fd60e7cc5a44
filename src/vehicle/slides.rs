//! Notices when the tyres have no more to give, and how much that is.

use super::{Capability, Feel, Lagged, Model, Motion};
use crate::geometry::{Vec2, length};

/// A car that gets less than this share of what it asks for, for this many seconds, is sliding.
const SLIDING_SHARE: f32 = 0.8;
const SLIDING_TIME: f32 = 0.35;
/// The same share for braking, which varies more with the pedal and the load.
const SKIDDING_SHARE: f32 = 0.6;
/// It is pressing on when it asks for this share of the grip that it believes in, and holding if it gets the second.
const PRESSING_SHARE: f32 = 0.6;
const HOLDING_SHARE: f32 = 0.92;
/// Below this many m/s, for a sedan, lock limits a turn sooner than grip does.
const LEAST_SPEED: f32 = 4.0;
/// With less than this share of its weight on the tyres, it is the crest that loses the grip, and not the surface.
const LEAST_LOAD: f32 = 0.6;

/// How the tyres are doing in one tick. Figures are in m/s², under the car's whole weight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Adhesion {
    /// Little is asked of them.
    #[default]
    Easy,
    /// They give this much cornering, which is all that is asked.
    Holding(f32),
    /// They fall short, but not by enough or for long enough to be sure.
    Doubtful,
    /// They give this much, and have no more.
    Sliding(f32),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SlideSense {
    /// The curvature and the brake pedal last asked for.
    asked: Option<(f32, f32)>,
    /// In m/s².
    cornering: Lagged,
    braking: Lagged,
    short_for: f32,
    /// The most that they have given lately, while short.
    most: f32,
}

impl SlideSense {
    #[inline]
    pub fn ask(&mut self, curvature: f32, brake: f32) {
        self.asked = Some((curvature, brake));
    }

    pub fn let_go(&mut self) {
        self.asked = None;
    }

    /// `surface` is the share of ordinary grip that the ground is believed to have.
    #[inline]
    pub fn observe(
        &mut self,
        (motion, feel): (&Motion, &Feel),
        (model, here): (&Model, &Capability),
        surface: f32,
        step: f32,
    ) -> Adhesion {
        let is_fast = motion.speed > LEAST_SPEED * model.pace();
        let Some((curvature, brake)) = self.asked.take().filter(|_| motion.grounded && is_fast) else {
            *self = Self::default();
            return Adhesion::Easy;
        };
        let weight = Feel::weight(step);
        self.cornering.follow(curvature * motion.speed * motion.speed, here.lag(), step, weight);
        self.braking.follow(brake * here.brakes, here.pedal_lag, step, weight);
        let (wanted, believed) = (self.cornering.average.abs(), surface * here.cornering);
        let got = feel.across * self.cornering.average.signum();
        // A driver who has unwound the wheel is not running wide, whatever the averages say.
        let asking = curvature * motion.speed * motion.speed * self.cornering.average.signum();
        let runs_wide = wanted.min(asking) > believed && got > 0.0 && got < SLIDING_SHARE * wanted;
        let braking = self.braking.average.min(surface * here.braking);
        let skids = braking > PRESSING_SHARE * surface * here.retardation
            && (0.0..SKIDDING_SHARE * braking).contains(&-feel.along);
        let load = (1.0 + feel.upward / model.gravity()).min(1.0);
        let is_short = (runs_wide || skids) && feel.is_settled() && load > LEAST_LOAD;
        self.short_for = if is_short { self.short_for + step } else { 0.0 };
        let lengthwise = if feel.along > 0.0 { here.traction } else { here.retardation };
        let aspect = if model.is_plain() { model.spec().grip_aspect } else { lengthwise / here.cornering };
        let given = length(Vec2::new(feel.across, feel.along / aspect)) / load.max(LEAST_LOAD);
        // The averages still hold some of the ground before the slide for its first half.
        self.most =
            if self.short_for > 0.5 * SLIDING_TIME { given.max(self.most + (given - self.most) * weight) } else { 0.0 };
        if self.short_for > SLIDING_TIME + here.steering_lag {
            Adhesion::Sliding(self.most)
        } else if wanted < PRESSING_SHARE * believed && !skids {
            Adhesion::Easy
        } else if got > HOLDING_SHARE * wanted.min(believed) && !is_short {
            Adhesion::Holding(got)
        } else {
            Adhesion::Doubtful
        }
    }
}
