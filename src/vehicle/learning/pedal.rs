//! How much of the grip one pedal is trusted with.

use super::limits::{GROWTH, PRESSING};
use crate::geometry::Maths;
use crate::vehicle::nerve::Nerve;

/// More is tried where the bend takes this share of the grip, so that too much shows, and the pedal this of its limit.
const FILLING: (f32, f32) = (0.3, 0.65);
/// Up to this share of the grip, or the second of what has been proved, a straight will do.
const STRAIGHT_SHARES: (f32, f32) = (0.6, 0.92);
/// Doubts leave this share of what has been proved, however many there are.
const PROVEN_SHARE: f32 = 0.8;
/// A slide takes this share as much off what has been proved as off the limit.
const DISPROOF: f32 = 0.3;

#[derive(Clone, Debug)]
pub(super) struct PedalLimit {
    share: f32,
    /// The most that it has used calmly.
    proven: f32,
    range: (f32, f32),
    nerve: Nerve,
}

impl PedalLimit {
    pub fn new(share: f32, range: (f32, f32)) -> Self {
        Self { share, proven: share, range: (range.0.min(share), range.1.max(share)), nerve: Nerve::new(GROWTH) }
    }

    pub fn share(&self) -> f32 {
        self.share
    }

    /// Something went amiss while the pedal was down.
    pub fn doubt(&mut self, factor: f32) {
        self.share = (self.share * factor).max(self.range.0).max(PROVEN_SHARE * self.proven);
        self.nerve.shake();
    }

    /// The tail stepped out while it was.
    pub fn disprove(&mut self, factor: f32) {
        self.proven *= 1.0 - DISPROOF * (1.0 - factor);
        self.doubt(factor);
    }

    /// Tries more, if the pedal is what fills calm tyres. `used` and `pedalling` are shares of the grip.
    pub fn grow(&mut self, used: f32, pedalling: f32, seconds: f32) {
        let filled = pedalling / self.share;
        let is_known = self.share < STRAIGHT_SHARES.0.max(STRAIGHT_SHARES.1 * self.proven);
        if (used > FILLING.0 || is_known) && filled > FILLING.1 && used.hypotenuse(filled) > PRESSING.1 {
            self.share = (self.share * (1.0 + self.nerve.growth(seconds))).min(self.range.1);
            self.proven = self.proven.max(self.share);
        }
    }
}
