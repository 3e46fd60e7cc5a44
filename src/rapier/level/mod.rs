//! Navmeshes from the level colliders of a Rapier world.

mod shapes;
mod watcher;

pub use watcher::LevelWatcher;

use super::{Classifier, WorldView, up_against};
use crate::error::Result;
use crate::navmesh::{BakeSettings, NavMesh};
use crate::vehicle::VehicleSpec;

/// Bakes the world's fixed, solid colliders for a vehicle, with up against gravity. The world need not have been
/// stepped.
///
/// For other settings, areas or a [`Classifier`], give a [`LevelWatcher`]'s level to [`NavMesh::bake`].
pub fn bake_navmesh<'a>(world: impl Into<WorldView<'a>>, vehicle: &VehicleSpec) -> Result<NavMesh> {
    let world = world.into();
    let settings = BakeSettings::from(vehicle).with_up(up_against(world.gravity))?;
    NavMesh::bake(LevelWatcher::new(world, Classifier::default()).level(), settings)
}
