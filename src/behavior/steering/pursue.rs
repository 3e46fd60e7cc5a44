use serde::{Deserialize, Serialize};

use super::tracked::Tracked;
use super::{FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::{Context, Proposal, Status, Target};
use crate::geometry::length;
use crate::pursuit::{Closing, Post, Pursuit, Ramming, TOUCHING};
use crate::settings::any;

/// Holding off, it closes to this share of the set distance, so that it does get within it.
const HOLDING_SHARE: f32 = 0.55;
/// A pursuer that stays on its target leaves this many seconds besides, in case that brakes.
const SHADOWING_TIME: f32 = 0.3;

/// Catches a target. Over open ground it aims for the place where the two can meet. Among walls it finds a route as
/// [`GoTo`](crate::GoTo) does, and then drives the target's own way, never too fast for a turn that the target could
/// take. It has arrived when it is within the set distance, or on contact if it rams.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pursue {
    target: Tracked,
    #[serde(default)]
    settings: PursueSettings,
    /// The target that it has caught.
    #[serde(default)]
    caught: Option<Target>,
    #[serde(skip)]
    pursuit: Pursuit,
    #[serde(skip)]
    ramming: Ramming,
}

settings_of!(Pursue {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// The furthest ahead that it predicts, in seconds. At 0 it aims at the target itself.
    look_ahead_time: f32 = 10.0, 0.0..=600.0;
    /// Whether it drives into the target. If not, it matches the target's velocity as it closes.
    ram: bool = false, any();
    /// How near it comes if it does not ram, footprint to footprint, in metres.
    distance: f32 = 1.0, 0.2..=FARTHEST;
    /// Whether it stays on the target for ever. If not, it brakes and has arrived once it has caught it.
    relentless: bool = false, any();
});
target_of!(Pursue);

impl Pursue {
    /// Orders to catch `target`.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: Tracked::new(target),
            settings: PursueSettings::default(),
            caught: None,
            pursuit: Pursuit::default(),
            ramming: Ramming::default(),
        }
    }
}

impl Behavior for Pursue {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        if self.caught == Some(self.target.get()) && !self.settings.relentless {
            return Proposal::Stop(Status::Arrived);
        }
        let target = match self.target.find(context) {
            Ok(target) => target,
            Err(why) => return Proposal::Stop(why),
        };
        let gap = target.gap(context);
        let near_enough = if self.settings.ram { TOUCHING } else { self.settings.distance };
        if gap <= near_enough && !self.settings.relentless && target.shares_floor(context) {
            self.caught = Some(self.target.get());
            return Proposal::Stop(Status::Arrived);
        }
        let PursueSettings { speed, distance, relentless, .. } = self.settings;
        let post = if self.settings.ram {
            self.ramming.post(&target, speed, context)
        } else {
            let shadowing = if relentless { SHADOWING_TIME * length(target.plan_velocity) } else { 0.0 };
            let at = Post::astern(shadowing + (HOLDING_SHARE * distance).max(distance - 1.0), &target, context);
            Post { at, closing: if relentless { Closing::Hold } else { Closing::Catch }, speed }
        };
        (self.pursuit.foresight, self.pursuit.says_when_cut_off) = (Some(self.settings.look_ahead_time), true);
        self.pursuit.watch(&target, context);
        self.pursuit.drive(&target, post, context)
    }

    repeats_by!(target, settings);

    shifts_origin_of!(target, caught, pursuit);

    amends_target!();
}
