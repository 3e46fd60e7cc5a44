use serde::{Deserialize, Serialize};

use super::mixing::Mixer;
use super::parts_of;
use crate::behavior::Behavior;
use crate::context::{Context, Proposal};

/// Mixes its parts' bearings and speeds, each in proportion to its share of the total urgency.
///
/// A part with no opinion drops out. If a part stops or finishes, so does the whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Balanced {
    parts: Vec<Box<dyn Behavior>>,
}

parts_of!(Balanced, |part| *part);

impl Balanced {
    /// A balance of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// With one more part.
    pub fn with(mut self, part: impl Into<Box<dyn Behavior>>) -> Self {
        self.parts.push(part.into());
        self
    }
}

impl Behavior for Balanced {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let mut mixer = Mixer::default();
        for part in &mut self.parts {
            mixer.add(part.propose(context), |urgency| urgency, context);
        }
        mixer.finish(context)
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref().is_some_and(|current| self.has_the_parts_of(current))
    }

    fn shift_origin(&mut self, by: &mut crate::world::OriginShift) {
        self.parts_mut().for_each(|part| part.shift_origin(by));
    }

    fn amends(&self, current: &mut dyn Behavior) -> bool {
        current.downcast_mut::<Self>().is_some_and(|current| self.amends_the_parts_of(current))
    }
}
