//! The little that a tick needs to know of every actor, kept apart so that all of it fits in the cache.

use super::{Actor, Role};
use crate::geometry::{Area, Vec2};

/// A driver is steady once it has kept its way and its speed for this many seconds, which is longer than any other takes
/// to look.
const STEADYING_TIME: f32 = 0.45;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outline {
    /// What its body and its trajectory cover, and where it was when it last decided.
    pub area: Area,
    pub at: Vec2,
    /// On a road, all that it holds, wants or will soon drive.
    #[cfg(feature = "roads")]
    pub foreseen: Area,
    pub width: f32,
    pub turning_radius: f32,
    pub role: Role,
    pub is_steady: bool,
    #[cfg(feature = "roads")]
    pub is_standing: bool,
    pub is_fixture: bool,
    pub keeps_lane: bool,
    /// Claims do not keep it clear of everybody.
    pub is_unruly: bool,
    #[cfg(feature = "rapier")]
    pub speed: f32,
    pub is_calling: bool,
    pub has_siren: bool,
    pub tows: bool,
    pub finds_its_way: bool,
}

impl Actor {
    #[inline]
    pub fn outline(&self) -> Outline {
        Outline {
            area: self.trajectory.area.joined(&self.body.area()),
            at: self.body.centre.at,
            #[cfg(feature = "roads")]
            foreseen: self.foreseen(),
            width: 2.0 * self.body.half.y,
            turning_radius: self.turning_radius,
            role: self.role,
            is_steady: self.role != Role::Heedless && self.unchanged > STEADYING_TIME,
            #[cfg(feature = "roads")]
            is_standing: self.is_standing(),
            is_fixture: self.is_fixture(),
            keeps_lane: self.keeps_lane && !self.is_fixture(),
            is_unruly: self.role == Role::Heedless
                || self.quarry.is_some()
                || self.racer.is_some()
                || !self.exempt.is_empty(),
            #[cfg(feature = "rapier")]
            speed: self.speed,
            is_calling: self.call.as_ref().is_some_and(|call| call.subject.is_some()),
            has_siren: self.siren.is_some(),
            tows: self.tow.is_some(),
            finds_its_way: self.destination.is_some(),
        }
    }
}
