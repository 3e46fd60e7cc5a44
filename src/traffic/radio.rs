//! What drivers with one target or leader tell each other. Each decides for itself from what it hears.

use super::{Actor, Role, Traffic};
use crate::control::Quarry;
use crate::geometry::{OriginShift, Pose, Shift, Vec2, Vec3};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Call {
    /// `None` is silence.
    pub subject: Option<Quarry>,
    /// It has the subject in sight, and shares that.
    pub sees: bool,
    /// The metres that it is behind the subject, if it is driving that one's way; negative in front.
    pub behind: Option<f32>,
    /// It means to stay behind.
    pub is_astern: bool,
    /// Its place in a formation: metres behind the leader, and to the left.
    pub place: Option<Vec2>,
    pub duty: Option<Duty>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Duty {
    Follow,
    BackUp,
    #[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "ways are found on a mesh"))]
    CutOff(Vec3),
    #[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "ways are found on a mesh"))]
    Block {
        block: RoadBlock,
        slot: u8,
        is_set: bool,
    },
    Box {
        flank: Flank,
        is_set: bool,
    },
    Search(Vec3),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RoadBlock {
    /// The middle of the street, facing the way that the target will come.
    pub centre: Pose,
    pub height: f32,
    /// From wall to wall, in metres.
    pub width: f32,
    pub cars: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flank {
    Front,
    Rear,
    Left,
    Right,
}

impl Traffic {
    /// Those who speak of `subject`, in the order of their slots.
    pub fn calls(&self, subject: Option<Quarry>) -> impl Iterator<Item = (&Actor, &Call)> {
        let callers = self.callers.iter().map(|&index| &self.actors[index]);
        let calls = callers.filter_map(|actor| Some((actor, actor.call.as_deref()?)));
        calls.filter(move |(actor, call)| subject.is_some() && call.subject == subject && actor.role != Role::Absent)
    }
}

impl Shift for Duty {
    fn shift(&mut self, by: &mut OriginShift) {
        match self {
            Self::CutOff(at) | Self::Search(at) => by.in_plan(at),
            Self::Block { block, .. } => {
                block.centre.shift(by);
                block.height += by.rise();
            }
            Self::Follow | Self::BackUp | Self::Box { .. } => {}
        }
    }
}

crate::geometry::shifts!(Call: duty);
