use std::any::Any;

use crate::scene::Scene;
use crate::vehicle::EARTH_GRAVITY;

/// What [`Drivers`](crate::Drivers) are told of the world for one tick.
#[derive(Clone, Copy)]
pub struct Tick<'a> {
    pub(crate) step: f32,
    pub(crate) gravity: f32,
    pub(crate) scene: &'a dyn Scene,
    pub(crate) game: &'a (dyn Any + Sync),
}

impl<'a> Tick<'a> {
    /// A tick of `step` seconds on an empty plain, under 9.81 m/s² of gravity.
    pub fn new(step: f32) -> Self {
        Self { step, gravity: EARTH_GRAVITY, scene: &(), game: &() }
    }

    /// With the strength of gravity, in m/s².
    pub fn with_gravity(self, gravity: f32) -> Self {
        Self { gravity, ..self }
    }

    /// With the scene that the drivers sense.
    pub fn with_scene(self, scene: &'a dyn Scene) -> Self {
        Self { scene, ..self }
    }

    /// With data of the game's, for its own behaviours to read through [`Context::game`](crate::Context::game).
    pub fn with_game(self, game: &'a (dyn Any + Sync)) -> Self {
        Self { game, ..self }
    }
}

impl std::fmt::Debug for Tick<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tick").field("step", &self.step).field("gravity", &self.gravity).finish_non_exhaustive()
    }
}
