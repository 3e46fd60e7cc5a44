use serde::{Deserialize, Serialize};

use crate::behavior::Behavior;
use crate::context::{Context, Proposal};
use crate::network::LaneId;
use crate::roadcraft::{Character, Conduct, Motoring, Purpose};

/// Drives about the [roads](crate::Drivers::set_roads) for ever, under their rules. It chooses its turns by chance, and
/// keeps out of dead ends, closures and jams where it can.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Roam {
    #[serde(default)]
    character: Character,
    #[serde(skip)]
    motoring: Motoring,
}

impl Roam {
    /// Orders to roam.
    pub fn new() -> Self {
        Self::default()
    }

    /// With another character.
    pub fn with_character(self, character: Character) -> Self {
        Self { character, ..self }
    }

    /// How it behaves.
    pub fn character(&self) -> &Character {
        &self.character
    }

    /// The same, to change at any tick.
    pub fn character_mut(&mut self) -> &mut Character {
        &mut self.character
    }

    /// The lane that it is on, and those that it has chosen to take next.
    pub fn lanes(&self) -> impl Iterator<Item = LaneId> {
        self.motoring.lanes().map(LaneId)
    }
}

impl Behavior for Roam {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        self.motoring.advance(Purpose::Anywhere, Conduct::Lawful(&self.character), context)
    }

    fn amends(&self, current: &mut dyn Behavior) -> bool {
        current.downcast_mut::<Self>().map(|current| current.character = self.character).is_some()
    }

    shifts_origin_of!(motoring);
}
