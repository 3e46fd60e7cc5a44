//! What a car may push out of its way, and whether it is doing so.

use crate::scene::Push;

/// What a car has knocked aside is no danger to it for this many seconds.
const SCATTERING_TIME: f32 = 3.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pushing {
    /// What it drives through if that is the better way.
    pub light: Push,
    /// The kg that it may shove when there is no other way.
    pub shove_mass: f32,
    pub is_shoving: bool,
    /// Seconds for which light things that move are taken to be those that it has hit.
    scattering: f32,
}

impl Pushing {
    /// What is no wall to it just now.
    #[inline]
    pub fn limit(&self) -> Push {
        if self.is_shoving {
            Push { mass: self.shove_mass.max(self.light.mass), size: f32::INFINITY }
        } else {
            self.light
        }
    }

    pub fn may_shove(&self) -> bool {
        self.shove_mass > 0.0
    }

    /// Notes that it is about to drive through something light.
    pub fn scatter(&mut self) {
        self.scattering = SCATTERING_TIME;
    }

    /// What is no traffic to it in a tick of `step` seconds. A ball that rolls into the road still is.
    #[inline]
    pub fn advance(&mut self, step: f32) -> Push {
        self.scattering = (self.scattering - step).max(0.0);
        if self.is_shoving || self.scattering > 0.0 { self.limit() } else { Push::default() }
    }
}
