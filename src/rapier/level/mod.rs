//! Navmeshes from the level colliders of a Rapier world.

mod shapes;
mod watcher;

pub use watcher::LevelWatcher;
pub(super) use watcher::has_level;

use super::{Classifier, WorldView, checked_up};
use crate::error::Result;
use crate::navmesh::{BakeSettings, NavMesh};

/// Bakes the world's [level](super::Class::of) colliders for a `&VehicleSpec` or with [`BakeSettings`], with up against gravity.
/// The world need not have been stepped.
///
/// The mesh is yours, to save or to query. For one that drivers plan on, use
/// [`Fleet::bake_navmesh`](super::Fleet::bake_navmesh). For areas or a [`Classifier`], give a [`LevelWatcher`]'s
/// level to [`NavMesh::bake`].
pub fn bake_navmesh<'a>(world: impl Into<WorldView<'a>>, settings: impl Into<BakeSettings>) -> Result<NavMesh> {
    let world = world.into();
    let settings = settings.into().with_up(checked_up(world.gravity, None)?)?;
    NavMesh::bake(LevelWatcher::new(world, Classifier::default()).level(), settings)
}
