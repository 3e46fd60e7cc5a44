use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::FLAT_OUT;
use crate::behavior::Behavior;
use crate::context::{Context, Proposal};
use crate::error::{Result, in_range};
use crate::geometry::{unit, wrap};
use crate::settings::Degrees;

/// Holds a direction, for ever.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Move {
    settings: MoveSettings,
}

settings_of!(Move {
    /// The [heading](crate::Up::heading) to hold, in radians (degrees in files).
    heading: f32 = 0.0, Degrees(-360.0..=360.0);
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
});

impl Move {
    /// Orders to drive on a [heading](crate::Up::heading), in radians.
    pub fn new(heading: f32) -> Result<Self> {
        Self::default().with_heading(wrap(in_range("heading", heading, -1000.0 * TAU..=1000.0 * TAU)?))
    }
}

impl Behavior for Move {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        context.heading_for(unit(self.settings.heading), self.settings.speed).into()
    }

    repeats_by!(settings);
}
