//! Notices when a car has less grip than its spec claims.

use crate::geometry::Vec2;
use crate::vehicle::Motion;

/// Accelerations are averaged over this many seconds.
const AVERAGING: f32 = 0.15;
/// A car that corners at less than this share of what is asked, for this many seconds, is sliding.
const SLIDING_SHARE: f32 = 0.8;
const SLIDING_TIME: f32 = 0.35;
/// The share of the grip measured in a slide that is relied on afterwards.
const CAUTION: f32 = 0.96;
const LEAST_SHARE: f32 = 0.15;
/// The share won back for each second of hard cornering without a slide.
const RECOVERY_RATE: f32 = 0.004;
/// Below this many m/s, lock limits a turn sooner than grip does.
const LEAST_SPEED: f32 = 4.0;
/// The estimate moves in steps of at least this, so that it is seldom worked into the ability.
const RESOLUTION: f32 = 0.002;

#[derive(Clone, Debug)]
pub(super) struct GripSense {
    share: f32,
    /// Won back, but not yet in `share`.
    regained: f32,
    /// The curvature last asked for.
    asked: Option<f32>,
    velocity: Vec2,
    /// Averages, in m/s²: the cornering asked for and got, and the lengthwise acceleration.
    wanted: f32,
    across: f32,
    along: f32,
    sliding_for: f32,
}

impl GripSense {
    pub fn new() -> Self {
        let (velocity, asked) = (Vec2::zeros(), None);
        Self { share: 1.0, regained: 0.0, asked, velocity, wanted: 0.0, across: 0.0, along: 0.0, sliding_for: 0.0 }
    }

    pub fn share(&self) -> f32 {
        self.share
    }

    pub fn ask(&mut self, curvature: f32) {
        self.asked = Some(curvature);
    }

    pub fn let_go(&mut self) {
        self.asked = None;
    }

    /// Whether the estimate has changed. `claimed` is the spec's cornering limit, in m/s².
    pub fn observe(&mut self, motion: &Motion, claimed: f32, aspect: f32, step: f32) -> bool {
        let change = motion.pose.local_direction(motion.velocity - self.velocity) / step;
        self.velocity = motion.velocity;
        let Some(asked) = self.asked.take().filter(|_| motion.grounded && motion.speed > LEAST_SPEED) else {
            (self.wanted, self.across, self.along, self.sliding_for) = (0.0, 0.0, 0.0, 0.0);
            return false;
        };
        let weight = (step / AVERAGING).min(1.0);
        self.wanted += (asked * motion.speed * motion.speed - self.wanted) * weight;
        self.across += (change.y - self.across) * weight;
        self.along += (change.x - self.along) * weight;
        let (believed, got) = (self.share * claimed, self.across * self.wanted.signum());
        let pressing = self.wanted.abs() > 0.6 * believed;
        let sliding = self.wanted.abs() > believed && got > 0.0 && got < SLIDING_SHARE * self.wanted.abs();
        self.sliding_for = if sliding { self.sliding_for + step } else { 0.0 };
        let before = self.share;
        if self.sliding_for > SLIDING_TIME {
            let measured = CAUTION * got.hypot(self.along / aspect) / claimed;
            if measured < CAUTION * self.share - RESOLUTION || self.share < CAUTION && measured < self.share {
                self.share = (self.share + (measured - self.share) * weight).max(LEAST_SHARE);
            }
        } else if pressing && self.share < 1.0 {
            // Cornering harder than was believed possible is proof; holding on is a reason to try a little more.
            self.regained += RECOVERY_RATE * step + (CAUTION * got / claimed - self.share).max(0.0) * weight;
            if self.regained > RESOLUTION {
                self.share = (self.share + std::mem::take(&mut self.regained)).min(1.0);
            }
        }
        self.share != before
    }
}
