use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use super::wander::Dice;
use super::{CRUISE, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::{Context, Proposal};
use crate::geometry::{unit, wrap};

/// Picks a direction at intervals, each one blended with the last, so that it keeps roughly to its way.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RelativeWander {
    settings: RelativeWanderSettings,
    #[serde(skip)]
    dice: Dice,
    #[serde(skip)]
    heading: Option<f32>,
}

settings_of!(RelativeWander {
    /// The most speed, in m/s.
    speed: f32 = CRUISE, 0.0..=FLAT_OUT;
    /// The seconds from one direction to the next.
    interval: f32 = 3.0, 0.1..=3600.0;
    /// The share of the way, from 0 to 1, that it turns from the last direction to the random one.
    blend: f32 = 0.25, 0.0..=1.0;
});

impl RelativeWander {
    /// With the default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Behavior for RelativeWander {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        // After something else has had the wheel, the last direction is the one that the car was left in.
        let mut heading =
            self.heading.filter(|_| !context.mind.custody.is_regained()).unwrap_or(context.motion.pose.heading());
        while let Some(throw) = self.dice.throw(context, self.settings.interval) {
            heading = wrap(heading + PI * throw * self.settings.blend);
        }
        self.dice.wait(context);
        self.heading = Some(heading);
        context.at_ease(context.heading_for(unit(heading), self.settings.speed)).into()
    }

    repeats_by!(settings);
}
