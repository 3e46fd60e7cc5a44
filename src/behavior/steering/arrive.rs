use serde::{Deserialize, Serialize};

use super::tracked::Tracked;
use super::{FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::{Context, Proposal, Status, Target};
use crate::control::Intent;
use crate::geometry::length;
use crate::pursuit::Detour;

/// A sedan that is slower than this many m/s has stopped.
const STOPPED_SPEED: f32 = 0.15;
/// It aims to stop this share of the tolerance from a car or a body.
const BODY_SHARE: f32 = 0.6;

/// Drives straight to a target and comes to rest there. It sets off again if the target leaves. To one on
/// another floor, it finds a route as [`GoTo`](crate::GoTo) does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arrive {
    target: Tracked,
    #[serde(default)]
    settings: ArriveSettings,
    #[serde(default)]
    arrived: bool,
    #[serde(skip)]
    detour: Detour,
}

settings_of!(Arrive {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// How near it must be, in metres: its centre to a point, or its footprint to that of a car or a body.
    tolerance: f32 = 0.5, 0.05..=FARTHEST;
});
target_of!(Arrive);

impl Arrive {
    /// Orders to stop at `target`.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: Tracked::new(target),
            settings: ArriveSettings::default(),
            arrived: false,
            detour: Detour::default(),
        }
    }
}

impl Behavior for Arrive {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let target = match self.target.find(context) {
            Ok(target) => target,
            Err(why) => return Proposal::Stop(why),
        };
        if let Some(detour) = self.detour.change_floors(context, &target, self.settings.speed, None) {
            self.arrived = false;
            return detour;
        }
        let (tolerance, quarry, way) = (self.settings.tolerance, target.quarry(), target.at() - context.at());
        let distance = if quarry.is_some() { target.gap(context) } else { length(way) };
        let stopped = context.motion.speed.abs() < STOPPED_SPEED * context.core.ability.speed_scale;
        // Twice the tolerance once there, or creeping on a slope would set it off round the block.
        self.arrived = if self.arrived { distance <= 2.0 * tolerance } else { distance <= tolerance && stopped };
        if self.arrived {
            return Proposal::Stop(Status::Arrived);
        }
        let stop = match quarry {
            Some(_) => distance - BODY_SHARE * tolerance,
            None if distance <= tolerance => way.dot(&context.facing()),
            None => distance,
        };
        Intent { quarry, stop: stop.max(0.0), ..Intent::towards(target.position(), self.settings.speed) }.into()
    }

    repeats_by!(target, settings);

    shifts_origin_of!(target, detour);

    amends_target!();
}
