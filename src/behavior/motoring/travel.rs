use serde::{Deserialize, Deserializer, Serialize};

use crate::behavior::Behavior;
use crate::context::{Context, EventKind, Fault, Proposal, Status, Target, Unreachable};
use crate::error::{Result, in_range};
use crate::geometry::{WORLD_LIMIT, checked_point};
use crate::network::LaneId;
use crate::roadcraft::{Character, Conduct, Motoring, Purpose};

const DEFAULT_TOLERANCE: f32 = 2.0;

/// Goes by the [roads](crate::Drivers::set_roads), under their rules, to the place on a lane that is nearest to its
/// target, and stops there. A car that is off the road drives to it first.
///
/// To leave the road at the end, follow it with a [`GoTo`](crate::GoTo) in a [`Sequence`](crate::Sequence).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Travel {
    target: Target,
    #[serde(deserialize_with = "read_tolerance")]
    tolerance: f32,
    #[serde(default)]
    character: Character,
    #[serde(default)]
    has_arrived: bool,
    #[serde(default)]
    travelled: f32,
    #[serde(skip)]
    is_target_gone: bool,
    #[serde(skip)]
    motoring: Motoring,
}

fn checked_tolerance(metres: f32) -> Result<f32> {
    in_range("tolerance", metres, 0.01..=WORLD_LIMIT)
}

fn read_tolerance<'de, D: Deserializer<'de>>(from: D) -> Result<f32, D::Error> {
    checked_tolerance(f32::deserialize(from)?).map_err(serde::de::Error::custom)
}

impl Travel {
    /// Orders to travel to a point, a car or a body.
    pub fn new(target: impl Into<Target>) -> Self {
        let (character, has_arrived, travelled, is_target_gone, motoring) = Default::default();
        Self {
            target: target.into(),
            tolerance: DEFAULT_TOLERANCE,
            character,
            has_arrived,
            travelled,
            is_target_gone,
            motoring,
        }
    }

    /// It has arrived if it has to stop within this many metres before its place; 2 at first. It has also
    /// arrived right behind something that stands on its place for good.
    pub fn with_tolerance(self, metres: f32) -> Result<Self> {
        Ok(Self { tolerance: checked_tolerance(metres)?, ..self })
    }

    /// With another character.
    pub fn with_character(self, character: Character) -> Self {
        Self { character, ..self }
    }

    /// Where it is going.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Changes the [`target`](Self::target). It drives on while it finds the new route.
    pub fn set_target(&mut self, target: impl Into<Target>) {
        let target = target.into();
        (self.has_arrived, self.target) = (self.has_arrived && target == self.target, target);
    }

    /// How it behaves.
    pub fn character(&self) -> &Character {
        &self.character
    }

    /// The same, to change at any tick.
    pub fn character_mut(&mut self) -> &mut Character {
        &mut self.character
    }

    /// The lane that it is on, and the rest of its route.
    pub fn lanes(&self) -> impl Iterator<Item = LaneId> {
        self.motoring.lanes().map(LaneId)
    }
}

impl Behavior for Travel {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        if self.has_arrived {
            return Proposal::Stop(Status::Arrived);
        }
        let Some(seen) = context.locate(self.target) else {
            if !std::mem::replace(&mut self.is_target_gone, true) {
                context.emit(EventKind::TargetGone);
            }
            return Proposal::Stop(Status::Unreachable(Unreachable::TargetGone));
        };
        if checked_point("target", seen.position()).is_err() {
            return Proposal::Stop(Status::Faulted(Fault::BadIntent));
        }
        // It stops behind a car or a body, and not where that is.
        let size = if seen.length() > 0.0 { seen.length() + 2.0 * context.spec().length } else { 0.0 };
        let purpose = Purpose::To(seen.at().push(seen.height), self.tolerance + size);
        self.motoring.travelled = self.travelled;
        let proposal = self.motoring.advance(purpose, Conduct::Lawful(&self.character), context);
        (self.travelled, self.is_target_gone) = (self.motoring.travelled, false);
        self.has_arrived = matches!(proposal, Proposal::Stop(Status::Arrived));
        proposal
    }

    fn amends(&self, current: &mut dyn Behavior) -> bool {
        let Some(current) = current.downcast_mut::<Self>() else { return false };
        let is_amended = self.target.is_within(Target::SMALL_MOVE, current.target);
        if is_amended {
            current.set_target(self.target);
            (current.tolerance, current.character) = (self.tolerance, self.character);
        }
        is_amended
    }

    shifts_origin_of!(target, motoring);
}
