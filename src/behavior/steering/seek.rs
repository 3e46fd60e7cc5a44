use serde::{Deserialize, Serialize};

use super::FLAT_OUT;
use super::tracked::Tracked;
use crate::behavior::Behavior;
use crate::context::{Context, Proposal, Target};
use crate::control::Intent;

/// Drives straight at a target, without slowing for it. It never finishes: past the target it turns round.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seek {
    target: Tracked,
    #[serde(default)]
    settings: SeekSettings,
}

settings_of!(Seek {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
});
target_of!(Seek);

impl Seek {
    /// Orders to seek `target`.
    pub fn new(target: impl Into<Target>) -> Self {
        Self { target: Tracked::new(target), settings: SeekSettings::default() }
    }
}

impl Behavior for Seek {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        match self.target.find(context) {
            Ok(target) => Intent::towards(target.position(), self.settings.speed).into(),
            Err(why) => Proposal::Stop(why),
        }
    }

    repeats_by!(target, settings);

    shifts_origin_of!(target);

    amends_target!();
}
