//! A quantity that varies smoothly with speed, estimated by a Kalman filter from samples at any speed.

use nalgebra::{SMatrix, SVector};

use crate::vehicle::by_speed::{Between, KNOTS};

/// A sample further out than this many deviations counts as if it were that far.
const OUTLYING: f32 = 2.0;

/// How far a first guess may be out, as standard deviations.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    /// At the lowest speed.
    pub at_rest: f32,
    /// From one knot to the next: by itself, and in a trend that goes on.
    pub step: f32,
    pub trend: f32,
    /// How far the truth may move from one sample to the next.
    pub wander: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Estimate {
    mean: SVector<f32, KNOTS>,
    covariance: SMatrix<f32, KNOTS, KNOTS>,
    wander: f32,
}

impl Estimate {
    /// `share` scales the doubt: less for a guess that has been learnt before.
    pub fn new(guess: [f32; KNOTS], doubt: Doubt, share: f32) -> Self {
        let covariance = SMatrix::from_fn(|a, b| {
            let (near, far) = (a.min(b) as f32, a.max(b) as f32);
            let trend = doubt.trend.powi(2) * near * near * (3.0 * far - near) / 6.0;
            share * share * (doubt.at_rest.powi(2) + doubt.step.powi(2) * near + trend)
        });
        Self { mean: guess.into(), covariance, wander: doubt.wander.powi(2) }
    }

    pub fn means(&self) -> [f32; KNOTS] {
        self.mean.into()
    }

    pub fn at(&self, at: Between) -> f32 {
        at.read(|knot| self.mean[knot])
    }

    pub fn variance(&self, at: Between) -> f32 {
        at.read(|row| at.read(|column| self.covariance[(row, column)])).max(0.0)
    }

    /// Takes in a sample with this variance.
    pub fn observe(&mut self, at: Between, value: f32, variance: f32) {
        if !(value.is_finite() && variance.is_finite()) {
            return;
        }
        self.covariance[(at.knot, at.knot)] += self.wander * (1.0 - at.share);
        self.covariance[(at.knot + 1, at.knot + 1)] += self.wander * at.share;
        let (surprise, expected) = (value - self.at(at), self.variance(at) + variance);
        let spread = expected * (surprise.abs() / (OUTLYING * expected.sqrt())).max(1.0);
        let shared = self.covariance.column(at.knot).lerp(&self.covariance.column(at.knot + 1), at.share);
        self.mean += shared * (surprise / spread);
        self.covariance.ger(-spread.recip(), &shared, &shared, 1.0);
    }
}
