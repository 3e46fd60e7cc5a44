use serde::{Deserialize, Serialize};

use crate::behavior::Behavior;
use crate::behavior::steering::tracked::Tracked;
use crate::behavior::steering::{FLAT_OUT, amends_target, repeats_by, settings_of, target_of};
use crate::context::{Context, Proposal, SquadRole, Target};
use crate::pursuit::{Briefing, Member};
use crate::settings::any;

/// Catches a target together with every other driver who has these orders for the same one. They share out the
/// [roles](SquadRole), and change them as the chase goes. Cutting off and road blocks need a navmesh.
///
/// It never finishes. [`ChaseEvent::BoxedIn`](crate::chase::ChaseEvent::BoxedIn) says that the target is caught.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Squad {
    target: Tracked,
    #[serde(default)]
    settings: SquadSettings,
    #[serde(default)]
    progress: Member,
}

settings_of!(Squad {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// A target that stays under this many m/s is boxed in. At 0 none is.
    box_speed: f32 = 10.0, 0.0..=FLAT_OUT;
    /// Whether it takes part in road blocks.
    road_blocks: bool = true, any();
    /// Whether it rams the target while it is the follower.
    ram: bool = false, any();
});
target_of!(Squad);

impl Squad {
    /// Orders to catch `target`, which is a car or a body. Give a clone to each of the squad.
    pub fn new(target: impl Into<Target>) -> Self {
        Self { target: Tracked::new(target), settings: SquadSettings::default(), progress: Member::default() }
    }

    /// This driver's role; `None` until it has heard from the others.
    pub fn role(&self) -> Option<SquadRole> {
        self.progress.role()
    }

    /// Whether the target is boxed in just now.
    pub fn holds_target(&self) -> bool {
        self.progress.is_held()
    }
}

impl Behavior for Squad {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let SquadSettings { speed, box_speed, road_blocks, ram } = self.settings;
        match self.target.follow(context) {
            Ok(seen) => self.progress.advance(&seen, &Briefing { speed, box_speed, road_blocks, rams: ram }, context),
            Err(why) => {
                self.progress = Member::default();
                Proposal::Stop(why)
            }
        }
    }

    repeats_by!(target, settings);

    amends_target!();

    shifts_origin_of!(target, progress);
}
