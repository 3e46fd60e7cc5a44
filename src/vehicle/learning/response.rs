//! Learns how far and how soon a vehicle answers its inputs.
//!
//! Gains are learnt from gentle driving, where the tyres are not in question. That is what tells a low gain from a
//! slide: a hard turn teaches much only while nothing is known of its speed.

use super::Sample;
use super::estimate::{Doubt, Estimate};
use crate::geometry::Maths;
use crate::vehicle::by_speed::{Between, KNOTS};
use crate::vehicle::{Model, Quantity};

/// Gains are estimated as logarithms, and lags in seconds.
const LOCK_DOUBT: Doubt = Doubt { at_rest: 0.2, step: 0.12, trend: 0.1, wander: 0.002 };
const PEDAL_DOUBT: Doubt = Doubt { at_rest: 0.3, step: 0.15, trend: 0.0, wander: 0.003 };
const LAG_DOUBT: Doubt = Doubt { at_rest: 0.1, step: 0.02, trend: 0.0, wander: 0.0003 };
const DRIFT_DOUBT: Doubt = Doubt { at_rest: 0.15, step: 0.05, trend: 0.0, wander: 0.0003 };
/// The share of that doubt that is left of something that was learnt before.
const DOUBT_LEFT: f32 = 0.2;
/// First guesses, in seconds.
const FIRST_LAG: f32 = 0.1;
const FIRST_DRIFT: f32 = 0.03;
const LONGEST_LAG: f32 = 1.0;
/// A gain is taken to be from this share of the spec's to this many times it.
const GAINS: (f32, f32) = (0.005, 5.0);
/// Errors in a sample of a gain: always, and more at the limit of the tyres, as shares of it.
const GAIN_NOISE: f32 = 0.15;
const SATURATION_NOISE: f32 = 1.0;
/// Camber, bumps and rolling resistance amount to about this many m/s².
const FORCE_NOISE: f32 = 0.15;
/// No lag is modelled to better than this many seconds.
const LAG_NOISE: f32 = 0.05;
/// The lag is learnt below this share of the grip.
const GENTLE_SHARE: f32 = 0.5;
/// A gain is known once its deviation is below this share of it.
const KNOWN: f32 = 0.08;
/// With less than this share of the expected push, the car is changing gear or is held by something.
const INTERRUPTED_DRIVE: f32 = 0.5;

#[derive(Clone, Debug)]
pub(super) struct Response {
    lock: Estimate,
    lag: Estimate,
    drift: Estimate,
    engine: Estimate,
    brakes: Estimate,
    /// It is the same at any speed, so all samples go to one knot.
    pedal_lag: Estimate,
}

impl Response {
    pub fn new(model: &Model) -> Self {
        let share = |quantity| if model.knows(quantity) { DOUBT_LEFT } else { 1.0 };
        let gain = |quantity, doubt| Estimate::new(model.shares(quantity).map(f32::logarithm), doubt, share(quantity));
        let lag = |quantity, first, doubt| {
            let guess = if model.knows(quantity) { model.shares(quantity) } else { [first; KNOTS] };
            Estimate::new(guess, doubt, share(quantity))
        };
        Self {
            lock: gain(Quantity::Lock, LOCK_DOUBT),
            lag: lag(Quantity::SteeringLag, FIRST_LAG, LAG_DOUBT),
            drift: lag(Quantity::Drift, FIRST_DRIFT, DRIFT_DOUBT),
            pedal_lag: lag(Quantity::PedalLag, FIRST_LAG, LAG_DOUBT),
            engine: gain(Quantity::Engine, PEDAL_DOUBT),
            brakes: gain(Quantity::Brakes, PEDAL_DOUBT),
        }
    }

    pub fn knows_steering(&self, sample: &Sample) -> bool {
        sample.model.is_stated(Quantity::Lock) || self.lock.variance(sample.at) < KNOWN * KNOWN
    }

    pub fn observe(&mut self, sample: &Sample) {
        self.observe_steering(sample);
        self.observe_pedals(sample);
        self.observe_pedal_lag(sample);
    }

    fn observe_steering(&mut self, sample: &Sample) {
        let Sample { feel, here, at, speed, model, .. } = *sample;
        let (steer, asked) = (feel.steer.average, feel.steer.average * here.lock);
        // The wheel angle that a sideways acceleration of 1 m/s² amounts to.
        let per_force = model.spec().wheelbase / (speed * speed);
        let saturation = SATURATION_NOISE * sample.tyre_use().powi(3);
        let (lag_doubt, lock_doubt) = (self.lag.variance(at), self.lock.variance(at));
        if feel.angle * steer > 0.0 {
            let swing = feel.steer.rate() / steer;
            let variance = GAIN_NOISE.powi(2)
                + saturation.powi(2)
                + (FORCE_NOISE * per_force / feel.angle.abs().max(0.3 * asked.abs())).powi(2)
                + (lag_doubt + LAG_NOISE.powi(2)) * (4.0 * swing).powi(2);
            let gain = (feel.angle / steer / model.spec().max_steer).clamp(GAINS.0, GAINS.1);
            self.lock.observe(at, gain.logarithm(), variance);
        }
        // A turn that is late is short by its rate of change times the lateness.
        let turning = feel.steer.rate() * here.lock;
        let misfit = asked * asked * (16.0 * lock_doubt + GAIN_NOISE.powi(2) + saturation.powi(2))
            + (FORCE_NOISE * per_force).powi(2);
        let lag = here.steering_lag + (asked - feel.angle) / turning;
        // Soft tyres answer later near their limit, and under the brakes.
        let unbalanced = 2.0 * here.drift * feel.along / here.cornering;
        if feel.across.abs() < GENTLE_SHARE * here.cornering {
            let variance =
                misfit / (turning * turning) + 4.0 * (LAG_NOISE.powi(2) + lag_doubt + unbalanced * unbalanced);
            self.lag.observe(at, lag.clamp(-LONGEST_LAG, LONGEST_LAG), variance);
        }

        let drift = -feel.slide / feel.across;
        let settling = (feel.across_now - feel.across) / feel.across;
        let error = (GAIN_NOISE + saturation + settling.abs() + 2.0 * FORCE_NOISE / feel.across.abs())
            * (here.drift + FIRST_DRIFT);
        self.drift.observe(at, drift.clamp(-LONGEST_LAG, 2.0 * LONGEST_LAG), error * error);
    }

    fn observe_pedals(&mut self, sample: &Sample) {
        let Sample { feel, here, at, model, .. } = *sample;
        let (estimate, pedal, other, full, got) = if feel.throttle.average > feel.brake.average {
            (&mut self.engine, feel.throttle, feel.brake, here.engine, feel.along)
        } else {
            (&mut self.brakes, feel.brake, feel.throttle, here.brakes, -feel.along)
        };
        let asked = pedal.average * full;
        if got <= 0.0 || asked <= 0.0 {
            return;
        }
        // Tyres can only give less than is asked, so more is always the gain.
        let shortfall = match got / asked {
            1.0.. => 0.0,
            INTERRUPTED_DRIVE.. => SATURATION_NOISE * sample.tyre_use().powi(2),
            _ => 1.0 + SATURATION_NOISE * sample.tyre_use().powi(2),
        };
        // Drag is the spec's guess, and cornering scrubs speed off.
        let unknown = 2.0 * FORCE_NOISE + 0.3 * model.drag(sample.speed) + 0.05 * feel.across.abs();
        let changing =
            (pedal.rate().abs() * 4.0 * (LAG_NOISE + here.pedal_lag) + 10.0 * other.average.abs()) / pedal.average;
        let variance = GAIN_NOISE.powi(2) + shortfall.powi(2) + (unknown / asked).powi(2) + changing.powi(2);
        estimate.observe(
            at,
            (estimate.at(at) + (got / asked).logarithm()).clamp(GAINS.0.logarithm(), GAINS.1.logarithm()),
            variance,
        );
    }

    fn observe_pedal_lag(&mut self, sample: &Sample) {
        let Sample { feel, here, at, model, .. } = *sample;
        let asked = feel.throttle.average * here.engine - feel.brake.average * here.brakes;
        let changing = feel.throttle.rate() * here.engine - feel.brake.rate() * here.brakes;
        let doubt = if asked > 0.0 { &self.engine } else { &self.brakes }.variance(at);
        let saturation = SATURATION_NOISE * sample.tyre_use().powi(3);
        let misfit = asked * asked * (16.0 * doubt + GAIN_NOISE.powi(2) + saturation.powi(2))
            + (2.0 * FORCE_NOISE + 0.3 * model.drag(sample.speed)).powi(2);
        let (lag, first) = (here.pedal_lag + (asked - feel.along) / changing, Between::knots(0.0));
        let variance = misfit / (changing * changing) + 4.0 * (LAG_NOISE.powi(2) + self.pedal_lag.variance(first));
        self.pedal_lag.observe(first, lag.clamp(-LONGEST_LAG, LONGEST_LAG), variance);
    }

    /// What it makes of a quantity, if that is one of its own.
    pub fn shares(&self, quantity: Quantity) -> Option<[f32; KNOTS]> {
        let gains = |estimate: &Estimate| estimate.means().map(|log| log.exponential().clamp(GAINS.0, GAINS.1));
        let lags = |estimate: &Estimate| estimate.means().map(|lag| lag.clamp(0.0, LONGEST_LAG));
        Some(match quantity {
            Quantity::Lock => gains(&self.lock),
            Quantity::SteeringLag => lags(&self.lag),
            Quantity::Drift => lags(&self.drift),
            Quantity::Engine => gains(&self.engine),
            Quantity::Brakes => gains(&self.brakes),
            Quantity::PedalLag => [lags(&self.pedal_lag)[0]; KNOTS],
            _ => return None,
        })
    }
}
