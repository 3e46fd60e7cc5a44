//! How fast a driver tries for more grip: slowly after a slide, and ever faster while nothing comes of it.

/// The rate doubles in this many seconds near the limit, times the number of frights so far, up to the second figure.
const DOUBLING: f32 = 8.0;
const MOST_FRIGHTS: f32 = 3.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Nerve {
    /// Shares a second: now, at the most, and just after a slide.
    rate: f32,
    rates: (f32, f32),
    frights: f32,
}

impl Nerve {
    pub fn new(rates: (f32, f32)) -> Self {
        Self { rate: rates.0, rates, frights: 0.0 }
    }

    pub fn shake(&mut self) {
        if self.rate > self.rates.1 {
            self.frights = (self.frights + 1.0).min(MOST_FRIGHTS);
        }
        self.rate = self.rates.1;
    }

    /// The share to add after these seconds near the limit.
    pub fn growth(&mut self, seconds: f32) -> f32 {
        let doubling = DOUBLING * self.frights.max(1.0);
        self.rate = (self.rate * (1.0 + std::f32::consts::LN_2 * seconds / doubling)).min(self.rates.0);
        self.rate * seconds
    }
}
