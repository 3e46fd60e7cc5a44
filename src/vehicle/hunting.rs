//! Notices the wheel swinging from side to side, which means that the driver corrects faster than the car can answer.

/// A swing counts if the error reaches this share of the hardest turn, and changes sides within this many seconds.
const LEAST_SWING: f32 = 0.08;
const LONGEST_SWING: f32 = 0.8;
/// After this many in a row, each one leaves this share of the gain.
const SWINGS_ALLOWED: u8 = 3;
const CALMING: f32 = 0.8;
const LEAST_SHARE: f32 = 0.1;
/// The share that comes back each second.
const RECOVERY: f32 = 0.008;

#[derive(Clone, Debug)]
pub(crate) struct Hunting {
    /// The share of its gain that the driver steers with.
    pub share: f32,
    /// The side of the last swing, the seconds since it began, and how many there have been.
    side: f32,
    since: f32,
    swings: u8,
}

impl Default for Hunting {
    fn default() -> Self {
        Self { share: 1.0, side: 0.0, since: 0.0, swings: 0 }
    }
}

impl Hunting {
    /// `error` is the shortfall of yaw rate, as a share of the most that the car has.
    #[inline]
    pub fn observe(&mut self, error: f32, step: f32) {
        self.since += step;
        self.share = (self.share + RECOVERY * step).min(1.0);
        if error.abs() > LEAST_SWING && error.signum() != self.side {
            self.swings = if self.since < LONGEST_SWING { self.swings.saturating_add(1) } else { 0 };
            (self.side, self.since) = (error.signum(), 0.0);
            if self.swings > SWINGS_ALLOWED {
                self.share = (CALMING * self.share).max(LEAST_SHARE);
            }
        }
    }
}
