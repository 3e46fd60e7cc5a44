use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use super::wander::Dice;
use super::{CRUISE, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::{Context, Proposal};
use crate::geometry::unit;

/// Picks any direction, holds it for a while, and picks another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SimpleWander {
    settings: SimpleWanderSettings,
    #[serde(skip)]
    dice: Dice,
    #[serde(skip)]
    heading: f32,
}

settings_of!(SimpleWander {
    /// The most speed, in m/s.
    speed: f32 = CRUISE, 0.0..=FLAT_OUT;
    /// The seconds from one direction to the next.
    interval: f32 = 6.0, 0.1..=3600.0;
});

impl SimpleWander {
    /// With the default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Behavior for SimpleWander {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        while let Some(throw) = self.dice.throw(context, self.settings.interval) {
            self.heading = PI * throw;
        }
        self.dice.wait(context);
        context.at_ease(context.heading_for(unit(self.heading), self.settings.speed)).into()
    }

    repeats_by!(settings);
}
