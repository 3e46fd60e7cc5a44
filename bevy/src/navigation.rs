//! The navmeshes of the default Rapier context, as a resource.

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_rapier3d::prelude::DefaultRapierContext;
use wheelman::NavMeshId;
use wheelman::navmesh::{BakeSettings, NavArea, NavLink, NavMesh};
use wheelman::world::{OriginShift, Shift};

use crate::DriverFleet;
use crate::physics::Physics;

/// A vehicle shares the mesh of one that is up to this many times as wide and as tall.
const SHARING_RATIO: f32 = 1.2;
/// Or of one that is smaller by no more than measuring the same car twice might give.
const SHARING_SLACK: f32 = 0.995;
/// The most meshes that are baked unasked. Further sizes of vehicle take the mesh that suits them best.
const MOST_FITTED_MESHES: usize = 8;

/// Navmeshes of the default Rapier context's level colliders, on which `GoTo` plans. Insert it to have them.
///
/// A mesh is baked whole in the update in which it is first needed and there is a level. From then on, colliders that come, go or move
/// are baked into it a few tiles at a time. Replacing or removing the resource drops its meshes.
#[derive(Resource, Debug)]
pub struct Navigation {
    entries: Vec<Entry>,
    fits_vehicles: bool,
    areas: Vec<NavArea>,
    areas_changed: bool,
    /// Unless meshes keep their own.
    links: Option<Vec<NavLink>>,
    links_changed: bool,
    /// The fleet's, when the areas and links were last moved with it.
    origin: Option<DVec3>,
    /// Copies, for the game to query.
    meshes: Vec<(NavMeshId, NavMesh)>,
}

#[derive(Debug)]
struct Entry {
    settings: BakeSettings,
    state: State,
}

#[derive(Debug)]
enum State {
    Wanted,
    Given(Box<NavMesh>),
    InFleet(NavMeshId),
    Failed,
}

impl Default for Navigation {
    /// One mesh for each size of vehicle that has an `AiDriver`, up to eight, baked when the first of that size appears.
    fn default() -> Self {
        Self { fits_vehicles: true, ..Self::new::<BakeSettings>([]) }
    }
}

impl Navigation {
    /// Just these meshes, each for a `VehicleSpec` or with [`BakeSettings`], baked in the next update of the physics.
    pub fn new<S: Into<BakeSettings>>(sizes: impl IntoIterator<Item = S>) -> Self {
        let entries = sizes.into_iter().map(|size| Entry { settings: size.into(), state: State::Wanted }).collect();
        Self {
            entries,
            fits_vehicles: false,
            areas: Vec::new(),
            areas_changed: false,
            links: None,
            links_changed: false,
            origin: None,
            meshes: Vec::new(),
        }
    }

    /// With a mesh that was baked beforehand. It too is kept current, so add it once the level has been spawned.
    pub fn with_mesh(mut self, mesh: NavMesh) -> Self {
        self.entries.push(Entry { settings: *mesh.settings(), state: State::Given(Box::new(mesh)) });
        self
    }

    /// Replaces, in every mesh, the areas that have their own costs or are closed.
    pub fn set_areas(&mut self, areas: impl IntoIterator<Item = NavArea>) {
        (self.areas, self.areas_changed) = (areas.into_iter().collect(), true);
    }

    /// Replaces, in every mesh, the jumps and drops that routes may take.
    pub fn set_links(&mut self, links: impl IntoIterator<Item = NavLink>) {
        (self.links, self.links_changed) = (Some(links.into_iter().collect()), true);
    }

    /// Bakes every mesh whole again in the next update: for a new level, which would take long tile by tile.
    pub fn rebake(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.state = State::Wanted);
        self.meshes.clear();
    }

    /// The first mesh, to query, once it is baked.
    pub fn mesh(&self) -> Option<&NavMesh> {
        self.meshes.first().map(|(_, mesh)| mesh)
    }

    /// Every mesh that is baked, with the id that `GoTo::with_navmesh` takes.
    pub fn meshes(&self) -> impl Iterator<Item = (NavMeshId, &NavMesh)> {
        self.meshes.iter().map(|(id, mesh)| (*id, mesh))
    }

    fn ids(&self) -> impl Iterator<Item = NavMeshId> {
        self.entries.iter().filter_map(|entry| if let State::InFleet(id) = entry.state { Some(id) } else { None })
    }

    /// Moves what meshes will be baked with. What the game has only just set is where it wants it.
    fn follow_origin(&mut self, fleet: &DriverFleet) {
        let Some(before) = self.origin.replace(fleet.origin()).filter(|&before| before != fleet.origin()) else {
            return;
        };
        let Ok(by) = &mut OriginShift::new((fleet.origin() - before).as_vec3(), fleet.up()) else { return };
        if !self.areas_changed {
            self.areas.shift(by);
        }
        if !self.links_changed {
            self.links.shift(by);
        }
        for Entry { settings, .. } in &mut self.entries {
            let mut bounds = settings.bounds();
            bounds.shift(by);
            *settings = settings.with_bounds(bounds).unwrap_or(*settings);
        }
    }

    fn want_meshes_for(&mut self, fleet: &DriverFleet) {
        for wanted in fleet.iter().map(|driver| BakeSettings::from(driver.spec())) {
            let suits = |Entry { settings, .. }: &Entry| {
                [settings.clearance() / wanted.clearance(), settings.height() / wanted.height()]
                    .iter()
                    .all(|ratio| (SHARING_SLACK..=SHARING_RATIO).contains(ratio))
            };
            if self.entries.len() < MOST_FITTED_MESHES && !self.entries.iter().any(suits) {
                self.entries.push(Entry { settings: wanted, state: State::Wanted });
            }
        }
    }
}

/// `ours` are the meshes that this system has put into the fleet.
pub(crate) fn bake(
    navigation: Option<ResMut<Navigation>>,
    context: Single<(Physics, &mut DriverFleet), With<DefaultRapierContext>>,
    mut ours: Local<(Option<Entity>, Vec<NavMeshId>)>,
) {
    let ((physics, mut fleet), (home, ours)) = (context.into_inner(), &mut *ours);
    let mut navigation = navigation.map(ResMut::into_inner);
    if home.replace(physics.entity).is_some_and(|home| home != physics.entity) {
        ours.clear();
        navigation.iter_mut().for_each(|navigation| navigation.rebake());
    }
    let is_wanted = |id| navigation.as_ref().is_some_and(|navigation| navigation.ids().any(|known| known == id));
    for id in ours.extract_if(.., |id| !is_wanted(*id)) {
        let _ = fleet.fleet.remove_navmesh(id);
    }
    let Some(navigation) = navigation else { return };
    // A mesh is copied on writing, so the resource lets go of it while the fleet works.
    navigation.meshes.clear();
    navigation.follow_origin(&fleet);
    if navigation.fits_vehicles {
        navigation.want_meshes_for(&fleet);
    }
    let Navigation { entries, areas, areas_changed, links, links_changed, .. } = navigation;
    for Entry { settings, state } in entries {
        let added = match state {
            // A scene's colliders may arrive long after the cars.
            State::Wanted | State::Given(_) if !fleet.has_level(physics.view()) => continue,
            State::Wanted => fleet.fleet.bake_navmesh_with_areas(physics.view(), *settings, areas.iter().cloned()),
            State::Given(mesh) => Ok(fleet.fleet.add_navmesh(NavMesh::clone(mesh))),
            State::InFleet(_) | State::Failed => continue,
        };
        ours.extend(added.as_ref().ok());
        *links_changed = links.is_some();
        *state = added.map(State::InFleet).unwrap_or_else(|error| {
            log::error!("A navmesh could not be baked: {error}");
            State::Failed
        });
    }
    if let Some(links) = links.as_ref().filter(|_| std::mem::take(links_changed)) {
        for &id in &*ours {
            if let Err(error) = fleet.fleet.navmesh_mut(id).and_then(|mesh| mesh.set_links(links.iter().copied())) {
                log::error!("A navmesh's links could not be set: {error}");
            }
        }
    }
    if std::mem::take(areas_changed) {
        for &id in &*ours {
            if let Err(error) = fleet.fleet.navmesh_mut(id).and_then(|mesh| mesh.set_areas(areas.iter().cloned())) {
                log::error!("A navmesh's areas could not be set: {error}");
            }
        }
    }
}

pub(crate) fn publish(mut navigation: If<ResMut<Navigation>>, fleet: Single<&DriverFleet, With<DefaultRapierContext>>) {
    let meshes = navigation.ids().filter_map(|id| Some((id, fleet.navmesh(id).ok()?.clone()))).collect();
    navigation.meshes = meshes;
    for failure in fleet.tile_failures().iter().filter(|_| fleet.decided) {
        log::warn!("A navmesh tile at {:?} keeps its old shape: {}", failure.bounds(), failure.cause());
    }
}
