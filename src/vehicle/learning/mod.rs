//! Refines the model of a vehicle from how it is driven.

mod balance;
mod estimate;
mod limits;
mod pedal;
mod response;

use super::by_speed::{Between, KNOTS};
use super::model::Source;
use super::{Capability, Feel, Model, Quantity};
use crate::geometry::Maths;
use balance::Balance;
use limits::Limits;
use response::Response;

/// The seconds from one sample to the next.
const INTERVAL: f32 = 0.05;
/// Nothing is learnt below this many m/s, for a sedan; and nothing of the limits below the second figure.
const LEAST_SPEED: f32 = 1.0;
const LEAST_SPEED_FOR_LIMITS: f32 = 5.0;
/// Limits are not learnt while a crest or a dip changes its weight by this share.
const MOST_HEAVE: f32 = 0.2;
/// After a wheel has lifted, it keeps to this share of the cornering that did it.
const TIPPING_CAUTION: f32 = 0.88;

/// Speeds are planned again when one of these has changed by this share, and at most once in this many seconds.
const PLANNED_ON: [Quantity; 5] =
    [Quantity::Lock, Quantity::Grip, Quantity::Traction, Quantity::Braking, Quantity::Brakes];
const REVISION_SHARE: f32 = 0.015;
const REVISION_INTERVAL: f32 = 0.3;

/// What holds in one tick, besides the vehicle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Circumstances {
    /// Forwards, in m/s.
    pub speed: f32,
    /// How far it is from where it means to be, in metres.
    pub astray: f32,
    /// The share of ordinary grip that the ground is believed to have.
    pub surface: f32,
    /// It has not found the ground worse than the game says.
    pub is_as_stated: bool,
    /// Its tail has stepped out.
    pub oversteers: bool,
    /// Its tyres have no more to give, and it is cornering at this many m/s².
    pub slides_at: Option<f32>,
}

#[derive(Clone, Copy)]
struct Sample<'a> {
    model: &'a Model,
    feel: &'a Feel,
    here: Capability,
    speed: f32,
    at: Between,
    astray: f32,
    surface: f32,
    /// Nothing but the vehicle itself sets its limits: the ground is as stated, and it has its whole weight.
    is_fair: bool,
    /// Since the last one.
    seconds: f32,
}

impl Sample<'_> {
    /// The cornering that it believes in on this ground, in m/s².
    fn grip(&self) -> f32 {
        self.here.cornering * self.surface
    }

    /// The share of their believed grip that the tyres are giving, or are being asked for in a bend.
    fn tyre_use(&self) -> f32 {
        let (feel, here) = (self.feel, &self.here);
        let asked = (feel.steer.average * here.curvature * self.speed * self.speed).abs();
        let lengthwise = if feel.along > 0.0 { here.traction } else { here.retardation };
        let across = feel.across.abs().max(asked.min(self.grip())) / here.cornering;
        across.hypotenuse(feel.along / lengthwise) / self.surface
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Learner {
    response: Response,
    limits: Limits,
    balance: Balance,
    unsampled: f32,
    /// The model as it was at its last revision, and the seconds since then.
    revised: [[f32; KNOTS]; PLANNED_ON.len()],
    unrevised: f32,
    /// The steering's gain is known at the present speed, so a turn that falls short is a slide.
    pub knows_steering: bool,
    /// The slide that is under way is the vehicle's own limit, and not the ground's.
    pub owns_slide: bool,
    /// The lean from which the wheel is unwound, in radians.
    pub most_lean: Option<f32>,
}

impl Learner {
    /// Goes on from what `model` has learnt, and gives it cautious guesses for the rest.
    pub fn new(model: &mut Model) -> Self {
        let learner = Self {
            response: Response::new(model),
            limits: Limits::new(model, balance::SAFE_SHARE * balance::tipping(model.spec())),
            balance: Balance::default(),
            unsampled: 0.0,
            revised: Default::default(),
            unrevised: 0.0,
            knows_steering: false,
            owns_slide: false,
            most_lean: None,
        };
        learner.teach(model);
        model.revision = model.revision.wrapping_add(1);
        learner
    }

    pub fn observe(&mut self, model: &mut Model, feel: &Feel, now: Circumstances, step: f32) {
        self.unsampled += step;
        if self.unsampled < INTERVAL - 0.5 * step {
            return;
        }
        let (seconds, pace) = (std::mem::take(&mut self.unsampled), model.pace());
        let Circumstances { speed, astray, surface, .. } = now;
        (self.most_lean, self.owns_slide) = (self.most_lean.filter(|_| speed > LEAST_SPEED * pace), false);
        if speed < LEAST_SPEED * pace || !feel.is_settled() {
            return;
        }
        let (here, at) = (model.at(speed), Between::knots(speed));
        let is_fair = now.is_as_stated && feel.upward.abs() < MOST_HEAVE * model.gravity();
        let sample = Sample { model, feel, here, speed, at, astray, surface, is_fair, seconds };
        self.limits.pass(&sample);
        self.knows_steering = self.response.knows_steering(&sample);
        self.most_lean = self.balance.most_lean(&sample);
        let finds_grip = !model.is_stated(Quantity::Grip) && is_fair;
        if self.most_lean.is_some_and(|most| feel.lean * feel.across.signum() > most) {
            let share = feel.across.abs() / (model.spec().grip * model.gravity());
            self.limits.cut_to(
                &sample,
                TIPPING_CAUTION * share.max(TIPPING_CAUTION * at.read(|knot| model.shares(Quantity::Grip)[knot])),
            );
        } else if let Some(got) = now.slides_at {
            self.owns_slide = finds_grip && self.limits.slid(&sample, got / surface);
        } else if now.oversteers && self.knows_steering {
            self.limits.overdid_pedal(&sample);
        } else {
            self.response.observe(&sample);
            self.balance.observe(&sample);
            if self.knows_steering && is_fair && speed > LEAST_SPEED_FOR_LIMITS * pace {
                self.limits.observe(&sample, self.balance.most_cornering(model.spec()));
            }
        }
        self.teach(model);
        self.revise(model, seconds);
    }

    fn revise(&mut self, model: &mut Model, seconds: f32) {
        self.unrevised += seconds;
        if self.unrevised < REVISION_INTERVAL {
            return;
        }
        let now = PLANNED_ON.map(|quantity| model.shares(quantity));
        let mut pairs = now.as_flattened().iter().zip(self.revised.as_flattened());
        if pairs.any(|(now, then)| (now - then).abs() > REVISION_SHARE * then) {
            (self.revised, self.unrevised, model.revision) = (now, 0.0, model.revision.wrapping_add(1));
        }
    }

    fn teach(&self, model: &mut Model) {
        for quantity in Quantity::ALL {
            let shares = self.response.shares(quantity).or_else(|| self.limits.shares(quantity));
            if let Some(shares) = shares.filter(|_| !model.is_stated(quantity)) {
                model.set_shares(quantity, shares, Source::Learnt);
            }
        }
    }
}
