//! A fleet's navmeshes, which follow its world's level colliders.

use super::mount::Mount;
use super::sense::{RapierScene, Recency, index};
use super::things::Thing;
use super::{Fleet, LevelWatcher, WorldView, checked_up};
use crate::context::NavMeshId;
use crate::driver::Drivers;
use crate::error::Result;
use crate::geometry::{Bounds, Point};
use crate::navmesh::{BakeSettings, Level, NavArea, NavMesh};
use crate::scene::Groups;

/// Looking for changes may take up to this share of the planning budget, on top of it.
const WATCHING_SHARE: u32 = 4;

impl Fleet {
    /// Bakes a navmesh from the world's level colliders, for a `&VehicleSpec` or with [`BakeSettings`], and keeps it
    /// current from then on. [`GoTo`](crate::GoTo) plans on it. Bake one for each size of vehicle, while loading.
    ///
    /// The mesh takes the fleet's up axis. Unless its settings state [`groups`](BakeSettings::groups), it holds whatever
    /// any of the fleet's cars can hit.
    pub fn bake_navmesh<'w>(
        &mut self,
        world: impl Into<WorldView<'w>>,
        settings: impl Into<BakeSettings>,
    ) -> Result<NavMeshId> {
        self.bake_navmesh_with_areas(world, settings, [])
    }

    /// The same, with areas that have their own costs or are closed.
    pub fn bake_navmesh_with_areas<'w>(
        &mut self,
        world: impl Into<WorldView<'w>>,
        settings: impl Into<BakeSettings>,
        areas: impl IntoIterator<Item = NavArea>,
    ) -> Result<NavMeshId> {
        let world = world.into();
        let settings = settings.into().with_up(checked_up(world.gravity, self.up)?)?;
        let met = self.groups_met(world);
        self.drivers.set_level(None);
        let watcher = self.watcher.get_or_insert_with(|| LevelWatcher::new(world, self.classifier.clone()));
        watcher.look_at_all(world);
        let mesh = NavMesh::bake_for(watcher.level(), settings, areas, met.unwrap_or_default())?;
        Ok(self.add_navmesh(mesh))
    }

    /// Whether the world has any level collider, by the fleet's [classifier](Self::set_classifier). What arrives after a
    /// bake is taken in a few tiles at a time, so a game that is loading waits for this.
    pub fn has_level<'w>(&self, world: impl Into<WorldView<'w>>) -> bool {
        super::level::has_level(&world.into(), &self.classifier)
    }

    /// Adds a mesh that was loaded or baked elsewhere. It too is kept current: tiles that differ from the world are
    /// baked again over the next ticks.
    pub fn add_navmesh(&mut self, mesh: NavMesh) -> NavMeshId {
        self.drivers.add_navmesh(mesh)
    }

    /// See [`Drivers::remove_navmesh`](crate::Drivers::remove_navmesh).
    pub fn remove_navmesh(&mut self, id: NavMeshId) -> Result<NavMesh> {
        self.drivers.remove_navmesh(id)
    }

    /// One mesh, to change its areas.
    pub fn navmesh_mut(&mut self, id: NavMeshId) -> Result<&mut NavMesh> {
        self.drivers.navmesh_mut(id)
    }

    /// Looks at the level colliders in `region` now. Changes are found without it, but among very many colliders one
    /// that has only been moved may take some seconds.
    pub fn mark_changed<'w>(&mut self, world: impl Into<WorldView<'w>>, region: Bounds) {
        if let Some(watcher) = &mut self.watcher {
            self.drivers.set_level(None);
            watcher.look_at(world, region);
        }
    }

    /// Looks at every level collider and re-bakes all that has changed now, however long it takes and without a
    /// tick. A game that builds while it is paused calls this before it asks a mesh about the next building.
    pub fn update_navmeshes<'w>(&mut self, world: impl Into<WorldView<'w>>) {
        self.look_at_level(world.into());
        self.drivers.update_navmeshes();
    }

    fn look_at_level(&mut self, world: WorldView) -> Level {
        let met = self.groups_met(world);
        self.drivers.set_level(None);
        let watcher = self.watcher.get_or_insert_with(|| LevelWatcher::new(world, self.classifier.clone()));
        watcher.look_at_all(world);
        self.drivers.set_level(Some(watcher.level().clone()));
        self.drivers.set_groups_met(met);
        watcher.level().clone()
    }

    /// Whether building `obstacle` would cut any of `starts` off from `goal`, on any of the fleet's meshes: see
    /// [`NavMesh::would_cut_off`]. It knows of what was built in this very tick, and
    /// [updates the meshes](Self::update_navmeshes) first if the answer depends on that. Give it the spawn points, and the
    /// places of the cars that are on their way.
    pub fn would_cut_off<'w>(
        &mut self,
        world: impl Into<WorldView<'w>>,
        obstacle: Bounds,
        starts: impl IntoIterator<Item = impl Into<Point>>,
        goal: impl Into<Point>,
    ) -> bool {
        let (starts, goal): (Vec<Point>, _) = (starts.into_iter().map(Into::into).collect(), goal.into());
        let level = self.look_at_level(world.into());
        let answers = self.navmeshes().map(|(_, mesh)| mesh.will_cut_off(&level, obstacle, &starts, goal));
        if let Some(is_cut_off) = answers.reduce(|one, other| Some(one? || other?)).flatten() {
            return is_cut_off;
        }
        self.drivers.update_navmeshes();
        self.navmeshes().any(|(_, mesh)| mesh.would_cut_off(obstacle, starts.iter().copied(), goal))
    }

    /// What the cars meet of the scenery, as they are now.
    fn groups_met(&mut self, world: WorldView) -> Option<Groups> {
        self.survey_cars(&world, true);
        let all = self.mounts.iter().flatten().any(|mount| !mount.is_settled()).then(|| index(&world, None));
        let recency = all.as_ref().map_or(Recency::Moved, Recency::Indexed);
        let scene =
            RapierScene { world, classifier: &self.classifier, cars: &self.bodies, movers: &self.movers, recency };
        let mut met = None;
        for (driver, mount) in self.drivers.iter_mut().zip(self.mounts.iter_mut().flatten()) {
            mount.review_groups(driver, &scene);
            met = met.into_iter().chain(mount.met).reduce(Groups::joined);
        }
        met
    }
}

/// Brings the drivers' level up to date, for the groups that their cars meet.
pub(super) fn watch_level(
    watcher: &mut Option<LevelWatcher>,
    (drivers, mounts): (&mut Drivers, &mut [Option<Mount>]),
    scene: &RapierScene,
) {
    // The level is copied on writing, so the drivers let go of it first.
    drivers.set_level(None);
    if drivers.navmeshes().next().is_none() {
        *watcher = None;
        return;
    }
    let (world, mut work) = (scene.world, drivers.planning_budget() / WATCHING_SHARE);
    let watcher = watcher.get_or_insert_with(|| LevelWatcher::new(world, scene.classifier.clone()));
    watcher.update(world, &mut work);
    // A bridge that lifts cannot wait for the watcher to come round.
    for thing in scene.movers.placed().filter_map(|id| Thing::find(id, &world)) {
        thing.colliders(&world).for_each(|(handle, ..)| watcher.notice(&world, handle));
    }
    drivers.set_level(Some(watcher.level().clone()));
    let mut met = None;
    for (slot, mount) in mounts.iter_mut().enumerate().filter_map(|(slot, mount)| Some((slot, mount.as_mut()?))) {
        // Whatever changes a driver's groups has it decide.
        if let Some(driver) =
            (drivers.beat(slot).decides || mount.met.is_none()).then(|| drivers.in_slot_mut(slot)).flatten()
        {
            mount.review_groups(driver, scene);
        }
        met = met.into_iter().chain(mount.met).reduce(Groups::joined);
    }
    drivers.set_groups_met(met);
}
