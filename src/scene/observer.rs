//! On whose behalf a scene is asked.

use super::{BodyId, Groups};

/// The car for which a [`Ray`](crate::Ray) is cast or [`Solids`](crate::Solids) are gathered. A scene leaves out what
/// that car cannot hit. The default can hit everything.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Observer {
    pub(crate) body: Option<BodyId>,
    pub(crate) groups: Groups,
    pub(crate) carrier: Option<BodyId>,
    pub(crate) push: Push,
}

/// The most mass, in kg, and the longest side, in metres, of what a car pushes aside.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Push {
    pub mass: f32,
    pub size: f32,
}

impl Push {
    #[inline]
    pub fn moves(&self, mass: f32, size: f32) -> bool {
        mass < self.mass && size <= self.size
    }
}

impl Observer {
    /// Its chassis, if the scene knows it by one.
    pub fn body(&self) -> Option<BodyId> {
        self.body
    }

    /// What it collides with.
    pub fn groups(&self) -> Groups {
        self.groups
    }

    /// The moving body that it stands on. To this car, that is at rest.
    pub fn carrier(&self) -> Option<BodyId> {
        self.carrier
    }

    /// Whether it would push aside a loose thing of `mass` kg whose longest side is `size` metres. Rays pass through
    /// those.
    pub fn pushes(&self, mass: f32, size: f32) -> bool {
        self.push.moves(mass, size)
    }
}
