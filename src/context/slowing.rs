//! An opinion on speed alone.

use super::Context;
use crate::control::{Course, Intent};

/// An opinion on speed alone. A combinator applies it to whatever its other parts propose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slowing {
    share: f32,
    limit: f32,
    stop: f32,
}

impl Slowing {
    pub(crate) const NONE: Self = Self { share: 1.0, limit: f32::INFINITY, stop: f32::INFINITY };

    /// Down to this share, from 0 to 1, of the speed that the car would have had.
    pub fn to_share(share: f32) -> Self {
        Self { share: share.clamp(0.0, 1.0), ..Self::NONE }
    }

    /// Down to at most `limit` m/s.
    pub fn to_speed(limit: f32) -> Self {
        Self { limit: limit.max(0.0), ..Self::NONE }
    }

    /// Also coming to rest within `distance` metres.
    pub fn with_stop_in(self, distance: f32) -> Self {
        Self { stop: distance.max(0.0), ..self }
    }

    /// Both at once.
    pub(crate) fn and(self, other: Self) -> Self {
        Self { share: self.share * other.share, limit: self.limit.min(other.limit), stop: self.stop.min(other.stop) }
    }

    /// The same intent, on the same line, but slower.
    pub(crate) fn apply(self, intent: Intent, context: &Context) -> Intent {
        // `min` would hide a NaN, which the driver should report.
        if self == Self::NONE || !intent.is_sane() {
            return intent;
        }
        let speed = if self.share == 1.0 { intent.speed.abs() } else { self.share * context.speed_of(&intent) };
        let speed = if speed > self.limit { self.limit } else { speed };
        Intent { speed: speed.copysign(intent.speed), stop: intent.stop.min(self.stop), ..intent }
    }
}

impl Context<'_> {
    /// The speed that an intent comes to here, with its line's bends and limits counted in. It has no sign.
    pub(crate) fn speed_of(&self, intent: &Intent) -> f32 {
        let ability = &self.core.ability;
        let on_line = |Course { line, place }: &Course| self.core.pace_on(line, place.along, 1.0).speed;
        ability.cruise(intent).min(intent.course.as_ref().map_or(f32::INFINITY, on_line))
    }
}
