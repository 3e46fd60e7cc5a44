use serde::{Deserialize, Serialize};

use crate::behavior::Behavior;
use crate::context::{Context, Proposal, Slowing};
use crate::error::Result;

/// Scales down the speed of whatever it is combined with. Alone it has no opinion.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Slow {
    settings: SlowSettings,
}

settings_of!(Slow {
    /// The share of the speed that is left, from 0 to 1.
    share: f32 = 0.5, 0.0..=1.0;
});

impl Slow {
    /// Orders to go at this share, from 0 to 1, of the speed.
    pub fn new(share: f32) -> Result<Self> {
        Self::default().with_share(share)
    }
}

impl Behavior for Slow {
    fn propose(&mut self, _: &mut Context) -> Proposal {
        Proposal::Slow(Slowing::to_share(self.settings.share))
    }

    repeats_by!(settings);
}
