//! From a direction on the map to an [`Intent`].

use crate::context::Context;
use crate::control::Intent;
use crate::geometry::{Maths, Vec2, Vector, left_of, length};

/// An aim that stands for a direction is this many turning radii away, or this many seconds of travel if that is more.
/// The core treats anything nearer as a point to drive through.
const FAR_RADII: f32 = 4.0;
const FAR_SECONDS: f32 = 3.0;
/// A car that is turning is taken to have turned for this many seconds more, so that a choice of side sticks.
const TURN_COMMITMENT: f32 = 0.4;

/// A turn that is in no hurry takes this share of the grip, and of the lock.
const EASY_GRIP_SHARE: f32 = 0.55;
const EASY_LOCK_SHARE: f32 = 0.6;

/// `direction` turned left by `angle` radians.
pub(crate) fn turned(direction: Vec2, angle: f32) -> Vec2 {
    let (sin, cos) = angle.sine_cosine();
    direction * cos + left_of(direction) * sin
}

/// `vector` at unit length, or `fallback` if it has no direction.
pub(crate) fn direction_or(vector: Vec2, fallback: Vec2) -> Vec2 {
    let size = length(vector);
    if size < 1.0e-4 { fallback } else { vector / size }
}

/// From 0 at `from` to 1 at `to`, with no corner at either end.
pub(crate) fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let share = if from == to { f32::from(value >= to) } else { ((value - from) / (to - from)).clamp(0.0, 1.0) };
    share * share * (3.0 - 2.0 * share)
}

impl Context<'_> {
    /// The intent to drive in a direction, whose vertical part is ignored, at up to `speed` m/s.
    pub fn along(&self, direction: impl Into<Vector>, speed: f32) -> Intent {
        self.heading_for(self.up().plan(direction.into()).xy(), speed)
    }

    pub(crate) fn heading_for(&self, direction: Vec2, speed: f32) -> Intent {
        let pose = &self.motion.pose;
        self.making_for(pose.at + direction_or(direction, pose.facing) * self.far(), speed)
    }

    pub(crate) fn making_for(&self, point: Vec2, speed: f32) -> Intent {
        Intent::towards(self.up().point(point, self.motion.centre.z), speed)
    }

    /// `intent`, turning towards its aim in a sweep and not on full lock, unless that would pass the aim by.
    pub(crate) fn at_ease(&self, intent: Intent) -> Intent {
        /// The sweep is this much tighter than the arc through the aim.
        const SPARE: f32 = 1.2;
        let (ability, aim) = (&self.core.ability, self.motion.pose.local(self.up().plan(intent.aim.coords).xy()));
        let easy =
            (EASY_GRIP_SHARE * ability.cornering / self.motion.speed.powi(2)).min(EASY_LOCK_SHARE * ability.lock);
        Intent { tightest: easy.max(SPARE * 2.0 * aim.y.abs() / aim.norm_squared()), ..intent }
    }

    /// The distance from which an aim is only a direction.
    pub(crate) fn far(&self) -> f32 {
        (FAR_RADII / self.core.ability.lock).max(FAR_SECONDS * self.motion.speed.abs())
    }

    /// The angle from the nose to where it will soon point.
    pub(crate) fn leaning(&self) -> f32 {
        TURN_COMMITMENT * self.motion.yaw_rate
    }

    /// The centre of the car's footprint.
    pub(crate) fn at(&self) -> Vec2 {
        self.motion.centre.xy()
    }

    pub(crate) fn facing(&self) -> Vec2 {
        self.motion.pose.facing
    }
}
