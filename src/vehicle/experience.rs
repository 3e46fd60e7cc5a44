//! All that one driver has come to know of its vehicle and of the ground.

use super::{
    Adhesion, Capability, Circumstances, Controls, Feel, Hunting, Learner, Model, Motion, Quantity, SlideSense,
    Slippery, Whereabouts,
};
use crate::geometry::{Vec2, Vec3, atan, length, shifts};

/// The rear tyres slip by this many radians in any hard bend, or this many times what the drift foretells at the limit.
const USUAL_SLIP: f32 = 0.03;
const LIMIT_DRIFTS: f32 = 1.4;
/// Slip angles are measured as if a sedan did at least this many m/s. They count in full from the second figure.
const SLIP_SPEEDS: (f32, f32) = (3.0, 6.0);
/// The tail has stepped out when it slips by this many radians more than is usual.
const STEPPED_OUT: f32 = 0.02;

/// Feedback stays steady up to the first gain, and the second for each delay that the car's own smoothing lasts. Soft
/// tyres smooth its turning by about this share of its drift.
const STABLE_GAIN: (f32, f32) = (0.4, 0.7);
const YAW_DRIFTS: f32 = 0.3;

/// What else holds in a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    /// The share of ordinary grip that the game says the ground has.
    pub stated_grip: f32,
    /// The nearest point of the line that it is following, and its distance from where it means to be.
    pub on_line: Option<(Vec3, f32)>,
    /// The driver has the wheel.
    pub is_driving: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Experience {
    pub model: Model,
    /// What the vehicle can do at its present speed, on ordinary ground.
    pub here: Capability,
    /// The share of that grip that it believes in where it is.
    pub underfoot: f32,
    /// The most that it may steer for a shortfall of yaw rate without starting to hunt, as a multiple of the shortfall.
    pub stable_gain: f32,
    pub hunting: Hunting,
    pub feel: Feel,
    pub slides: SlideSense,
    pub slippery: Slippery,
    pub is_learning: bool,
    /// Made in the first tick of learning, so that a driver which never learns keeps to its spec.
    learner: Option<Box<Learner>>,
}

impl Experience {
    pub fn new(model: Model) -> Self {
        let (hunting, feel, slides, slippery) = Default::default();
        Self {
            here: model.at(0.0),
            model,
            underfoot: 1.0,
            stable_gain: STABLE_GAIN.0,
            hunting,
            feel,
            slides,
            slippery,
            is_learning: true,
            learner: None,
        }
    }

    /// Puts `model` in place of all that it knew of the vehicle.
    pub fn replace_model(&mut self, model: Model) {
        (self.model, self.learner) = (model, None);
    }

    /// The lean from which its wheels have been found to lift, in radians.
    #[inline]
    pub fn most_lean(&self) -> Option<f32> {
        self.learner.as_ref().filter(|_| self.is_learning)?.most_lean
    }

    /// The angle by which the rear axle slips to the left, faded out at a crawl.
    #[inline]
    pub fn slip(&self, motion: &Motion) -> f32 {
        let (least, full) = SLIP_SPEEDS;
        let pace = self.model.pace();
        let weight = ((length(Vec2::new(motion.speed, motion.slide)) / pace - least) / (full - least)).clamp(0.0, 1.0);
        weight * atan(motion.slide / motion.speed.abs().max(least * pace))
    }

    /// The most slip that is only how this vehicle corners at `speed`, in radians.
    #[inline]
    pub fn most_slip(&self, speed: f32) -> f32 {
        let (here, speed) = (&self.here, speed.abs().max(SLIP_SPEEDS.0 * self.model.pace()));
        USUAL_SLIP.max(LIMIT_DRIFTS * here.drift * (here.cornering / speed).min(here.curvature * speed))
    }

    /// The radians by which the rear tyres slip more than the cornering that they give explains.
    #[inline]
    pub fn excess_slip(&self, motion: &Motion) -> f32 {
        let cornering =
            self.feel.across.abs().max(self.feel.across_now.abs()).min(self.here.cornering / self.underfoot.min(1.0));
        let explained =
            LIMIT_DRIFTS * self.here.drift * cornering / motion.speed.abs().max(SLIP_SPEEDS.0 * self.model.pace());
        self.slip(motion).abs()
            - if self.model.knows(Quantity::Drift) { explained.max(0.3 * USUAL_SLIP) } else { USUAL_SLIP }
    }

    /// Takes in the motion that came of `controls`.
    #[inline]
    pub fn observe(&mut self, motion: &Motion, controls: Controls, setting: Setting, step: f32) {
        if self.is_learning && self.learner.is_none() {
            self.learner = Some(Box::new(Learner::new(&mut self.model)));
        }
        self.here = self.model.at(motion.speed);
        if !self.model.is_plain() {
            // A game that delays its pedals is taken to delay the wheel too.
            let (here, delay) = (&self.here, self.here.pedal_lag.max(step) + 0.5 * step);
            let smoothing = (here.steering_lag - here.pedal_lag).max(0.0) + YAW_DRIFTS * here.drift;
            self.stable_gain = self.hunting.share * (STABLE_GAIN.0 + STABLE_GAIN.1 * smoothing / delay);
        }
        let (at, size) = (setting.on_line.map_or(motion.centre, |on_line| on_line.0), self.model.spec().length);
        self.underfoot = setting.stated_grip * self.slippery.share_at(at, size);
        self.feel.observe(motion, controls, (&self.model, &self.here), step);
        let mut adhesion = self.slides.observe((motion, &self.feel), (&self.model, &self.here), self.underfoot, step);
        if self.is_learning && setting.is_driving {
            adhesion = self.learn(motion, adhesion, setting, step);
        }
        let car = Whereabouts { at, came: motion.velocity.push(motion.rise), size };
        let (expected, weight) = (setting.stated_grip * self.here.cornering, Feel::weight(step));
        match adhesion {
            Adhesion::Sliding(got) => self.slippery.slide(got / expected, car, weight),
            _ if self.slippery.is_idle() => return,
            Adhesion::Holding(got) => self.slippery.hold(got / expected, car, weight, step),
            Adhesion::Easy | Adhesion::Doubtful => {}
        }
        self.slippery.pass(adhesion == Adhesion::Easy, car, step);
    }

    /// What is left of `adhesion` to blame on the ground.
    fn learn(&mut self, motion: &Motion, adhesion: Adhesion, setting: Setting, step: f32) -> Adhesion {
        let oversteers = self.excess_slip(motion) > STEPPED_OUT;
        let Some(learner) = &mut self.learner else { return adhesion };
        let slides_at = if let Adhesion::Sliding(got) = adhesion { Some(got) } else { None };
        let now = Circumstances {
            speed: motion.speed,
            astray: setting.on_line.map_or(0.0, |on_line| on_line.1),
            surface: self.underfoot,
            is_as_stated: self.underfoot == setting.stated_grip,
            oversteers,
            slides_at: slides_at.filter(|_| learner.knows_steering),
        };
        learner.observe(&mut self.model, &self.feel, now, step);
        let is_explained = !learner.knows_steering || learner.owns_slide;
        if slides_at.is_some() && is_explained { Adhesion::Doubtful } else { adhesion }
    }
}

shifts!(Experience: slippery);
