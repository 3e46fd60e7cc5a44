use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use super::{CRUISE, FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::aiming::ramp;
use crate::context::{Context, Proposal};
use crate::geometry::{Maths, left_of, wrap};
use crate::settings::Degrees;

/// The point is jittered every this many seconds, whatever the step, and glides between.
const JITTER_INTERVAL: f32 = 0.5;

/// Meanders, by steering for a point that is jittered round a circle ahead of the car.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wander {
    settings: WanderSettings,
    #[serde(skip)]
    dice: Dice,
    /// The point's angle round the circle at the last jitter, and how far it is moving until the next.
    #[serde(skip)]
    angle: f32,
    #[serde(skip)]
    jitter: f32,
}

settings_of!(Wander {
    /// The most speed, in m/s.
    speed: f32 = CRUISE, 0.0..=FLAT_OUT;
    /// How far ahead the circle is, in metres.
    distance: f32 = 20.0, 0.1..=FARTHEST;
    /// The circle's radius, in metres. More makes for tighter turns.
    radius: f32 = 2.5, 0.0..=FARTHEST;
    /// The most that the point moves round the circle in a second, in radians (degrees in files).
    jitter: f32 = PI, Degrees(0.0..=720.0);
});

impl Wander {
    /// With the default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Behavior for Wander {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let settings = &self.settings;
        while let Some(throw) = self.dice.throw(context, JITTER_INTERVAL) {
            (self.angle, self.jitter) = (wrap(self.angle + self.jitter), throw * settings.jitter * JITTER_INTERVAL);
        }
        let (sin, cos) = (self.angle + self.jitter * ramp(self.dice.since, 0.0, JITTER_INTERVAL)).sine_cosine();
        self.dice.wait(context);
        let facing = context.facing();
        let way = facing * (settings.distance + settings.radius * cos) + left_of(facing) * (settings.radius * sin);
        context.heading_for(way, settings.speed).into()
    }

    repeats_by!(settings);
}

/// Random numbers that come by the clock, so that a run is the same at any step and whatever else the driver draws.
#[derive(Clone, Debug, Default)]
pub(super) struct Dice {
    rng: Option<fastrand::Rng>,
    /// Seconds since the last throw was due.
    since: f32,
}

impl Dice {
    /// A number from -1 to 1: at once the first time, and then each time that `interval` seconds have been waited.
    pub fn throw(&mut self, context: &mut Context, interval: f32) -> Option<f32> {
        if self.rng.is_some() {
            if self.since < interval {
                return None;
            }
            self.since -= interval;
        }
        let rng = self.rng.get_or_insert_with(|| fastrand::Rng::with_seed(context.mind.rng.u64(..)));
        Some(2.0 * rng.f32() - 1.0)
    }

    pub fn wait(&mut self, context: &Context) {
        self.since += context.step();
    }
}
