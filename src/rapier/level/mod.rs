//! Navmeshes from the level colliders of a Rapier world.

mod shapes;
mod watcher;

pub use watcher::LevelWatcher;

use super::{Classifier, WorldView, up_against};
use crate::error::Result;
use crate::navmesh::{BakeSettings, NavMesh};

/// Bakes the world's fixed, solid colliders for a `&VehicleSpec` or with [`BakeSettings`], with up against gravity.
/// The world need not have been stepped.
///
/// The mesh is yours, to save or to query. For one that drivers plan on, use
/// [`Fleet::bake_navmesh`](super::Fleet::bake_navmesh). For areas or a [`Classifier`], give a [`LevelWatcher`]'s
/// level to [`NavMesh::bake`].
pub fn bake_navmesh<'a>(world: impl Into<WorldView<'a>>, settings: impl Into<BakeSettings>) -> Result<NavMesh> {
    let world = world.into();
    let settings = settings.into().with_up(up_against(world.gravity))?;
    NavMesh::bake(LevelWatcher::new(world, Classifier::default()).level(), settings)
}
