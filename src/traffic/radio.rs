//! What drivers with one target or leader tell each other. Each decides for itself from what it hears.

use super::{Actor, Role, Traffic};
use crate::control::Quarry;
use crate::geometry::{OriginShift, Shift, Vec2, Vec3};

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
    /// Its place in a formation: metres ahead of the leader, and to the left.
    pub place: Option<Vec2>,
    /// There is no room for that.
    pub is_squeezed: bool,
    pub duty: Option<Duty>,
    /// It is in its place for that.
    pub is_set: bool,
    /// The subject is boxed in.
    pub holds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Duty {
    Follow,
    BackUp,
    /// It waits by a box or a road block that has no need of it.
    #[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "ways are found on a mesh"))]
    StandBy,
    #[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "ways are found on a mesh"))]
    CutOff(Vec3),
    Block(RoadBlock),
    Box(Flank),
    Search(Vec3),
}

/// One car's place in a road block. It is in the plan frame, in saved games too.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RoadBlock {
    /// The middle of the street, and the way that the target will be going there, in radians.
    pub centre: Vec3,
    pub heading: f32,
    /// From wall to wall, in metres.
    pub width: f32,
    pub cars: u8,
    /// It is made by cars that come the other way than the target will.
    pub faces_target: bool,
    /// In the order in which they park.
    pub slot: u8,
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
    pub fn calls(&self, subject: Option<Quarry>) -> impl Iterator<Item = (&Actor, &Call)> + Clone {
        let callers = self.callers.iter().map(|&index| &self.actors[index]);
        let calls = callers.filter_map(|actor| Some((actor, actor.call.as_deref()?)));
        calls.filter(move |(actor, call)| subject.is_some() && call.subject == subject && actor.role != Role::Absent)
    }
}

impl Shift for Duty {
    fn shift(&mut self, by: &mut OriginShift) {
        match self {
            Self::CutOff(at) | Self::Search(at) => by.in_plan(at),
            Self::Block(block) => block.shift(by),
            Self::Follow | Self::BackUp | Self::StandBy | Self::Box(_) => {}
        }
    }
}

crate::geometry::shifts!(Call: duty);
crate::geometry::shifts!(RoadBlock: ; plan centre);
