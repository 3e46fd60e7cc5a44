use serde::{Deserialize, Serialize};

use super::tracked::{Tracked, without_threat};
use super::{FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::{Context, Proposal, Target};
use crate::geometry::length;

/// Drives straight away from a target that is within the trigger distance, and otherwise has no opinion.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flee {
    target: Tracked,
    #[serde(default)]
    settings: FleeSettings,
}

settings_of!(Flee {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// It flees while the target is within this many metres.
    trigger: f32 = 40.0, 0.1..=FARTHEST;
});
target_of!(Flee);

impl Flee {
    /// Orders to flee from `target`.
    pub fn new(target: impl Into<Target>) -> Self {
        Self { target: Tracked::new(target), settings: FleeSettings::default() }
    }
}

/// The urgency of getting away from something: 0 at `range`, 1 at half of it, and more and more closer in.
pub(super) fn alarm(distance: f32, range: f32) -> f32 {
    const MOST: f32 = 100.0;
    (range / distance - 1.0).clamp(0.0, MOST)
}

impl Behavior for Flee {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let away = match self.target.find(context) {
            Ok(threat) => context.at() - threat.at(),
            Err(why) => return without_threat(why),
        };
        match alarm(length(away), self.settings.trigger) {
            0.0 => Proposal::NoOpinion,
            urgency => {
                context.mind.is_fleeing = true;
                context.heading_for(away, self.settings.speed).with_urgency(urgency).into()
            }
        }
    }

    repeats_by!(target, settings);

    shifts_origin_of!(target);

    amends_target!();
}
