//! The navmeshes that drivers plan on, and keeping them current.

use std::collections::VecDeque;

use super::{Driver, Drivers};
use crate::behavior::GoTo;
use crate::context::{NavMeshId, NavMeshes, Wish};
use crate::error::{Error, Result};
use crate::geometry::{Up, shifts};
use crate::navmesh::{Level, NavMesh, TileFailure};

#[derive(Clone, Debug, Default)]
pub(super) struct Navigation {
    pub meshes: NavMeshes,
    level: Option<Level>,
    failures: Vec<TileFailure>,
}

impl Navigation {
    /// Re-bakes what has changed with no more than `budget`, and returns the work done.
    pub fn update(&mut self, budget: u32) -> u32 {
        self.failures.clear();
        let Some(level) = &self.level else { return 0 };
        let mut left = budget;
        for (_, mesh) in &mut self.meshes.all {
            self.failures.extend(mesh.update(level, &mut left));
        }
        budget - left
    }

    /// Finds shared corridors for the first `served` of the slots in `queue`, and returns the work done.
    pub fn serve_waves(
        &mut self,
        slots: &[Option<Driver>],
        queue: &VecDeque<usize>,
        served: usize,
        up: Up,
        budget: u32,
    ) -> u32 {
        /// How far down the queue it looks for others with the same goal.
        const LOOK_AHEAD: usize = 64;
        let wish = |&slot: &usize| {
            let driver = slots[slot].as_ref()?;
            let to = driver.behavior().downcast_ref::<GoTo>()?.wanted_goal()?;
            Some(Wish { driver: driver.id(), from: up.plan(driver.state().position().coords), to })
        };
        let (first, mut left) = (Vec::from_iter(queue.iter().take(served).filter_map(wish)), budget);
        self.meshes.serve(&first, queue.iter().skip(served).take(LOOK_AHEAD).filter_map(wish), &mut left);
        budget - left
    }
}

fn unknown() -> Error {
    Error::invalid("navmesh", "it has been removed, or belongs to other drivers")
}

impl Drivers {
    /// Gives the drivers a mesh for [`GoTo`](crate::GoTo) to plan on. Add one for each size of vehicle.
    pub fn add_navmesh(&mut self, mesh: NavMesh) -> NavMeshId {
        self.navigation.meshes.add(mesh)
    }

    /// Takes a mesh away. Cars that were using it plan again.
    pub fn remove_navmesh(&mut self, id: NavMeshId) -> Result<NavMesh> {
        let all = &mut self.navigation.meshes.all;
        Ok(all.remove(all.iter().position(|(known, _)| *known == id).ok_or_else(unknown)?).1)
    }

    /// One mesh, to query.
    pub fn navmesh(&self, id: NavMeshId) -> Result<&NavMesh> {
        self.navmeshes().find(|(known, _)| *known == id).map(|(_, mesh)| mesh).ok_or_else(unknown)
    }

    /// One mesh, to change its areas or mark a region as changed.
    pub fn navmesh_mut(&mut self, id: NavMeshId) -> Result<&mut NavMesh> {
        let found = self.navigation.meshes.all.iter_mut().find(|(known, _)| *known == id);
        found.map(|(_, mesh)| mesh).ok_or_else(unknown)
    }

    /// Every mesh, in the order in which they were added.
    pub fn navmeshes(&self) -> impl Iterator<Item = (NavMeshId, &NavMesh)> {
        self.navigation.meshes.all.iter().map(|(id, mesh)| (*id, mesh))
    }

    /// Sets the level that the meshes are kept current with, out of the planning budget. With `None`, as at first,
    /// they are left as they are. A `Fleet` makes its own from its world.
    pub fn set_level(&mut self, level: Option<Level>) {
        self.navigation.level = level;
    }

    /// Has the meshes that state no groups hold what these meet. With no cars to say, they stay as they are.
    #[cfg(feature = "rapier")]
    pub(crate) fn set_groups_met(&mut self, met: Option<crate::scene::Groups>) {
        if let Some((met, level)) = met.zip(self.navigation.level.as_ref()) {
            self.navigation.meshes.all.iter_mut().for_each(|(_, mesh)| mesh.meet(met, level));
        }
    }

    /// The level that was [set](Self::set_level), to change.
    pub fn level_mut(&mut self) -> Option<&mut Level> {
        self.navigation.level.as_mut()
    }

    /// Re-bakes all that has changed now, however long it takes and without a tick: for a game that builds while it
    /// is paused.
    pub fn update_navmeshes(&mut self) {
        self.navigation.update(u32::MAX);
    }

    /// The tiles that failed to re-bake in the last tick, and keep the polygons that they had.
    pub fn tile_failures(&self) -> &[TileFailure] {
        &self.navigation.failures
    }
}

shifts!(Navigation: meshes, level, failures);
