//! The drivers of one Rapier context.

use std::collections::BTreeMap;
use std::ops::Deref;

use bevy::math::DVec3;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_rapier3d::prelude::{RapierContextSimulation, RapierRigidBodyHandle};
use wheelman::handling::{Surface, SurfaceId};
use wheelman::rapier::{ChassisFrame, Classifier, Fleet};
use wheelman::world::OriginShift;
use wheelman::{Driver, DriverId, TrailerSpec, Up};

use crate::seat::Seat;

/// The [`Fleet`] of a Rapier context, on that context's entity: take a `Single<&mut DriverFleet>`.
///
/// It has each car's whole [`Driver`], and dereferences to the fleet for reading. Drivers are added and removed through
/// [`AiDriver`](crate::AiDriver).
#[derive(Component, Clone, Debug, Default)]
pub struct DriverFleet {
    pub(crate) fleet: Fleet,
    /// Ordered, since the order in which drivers leave decides the ids of later ones.
    pub(crate) seats: BTreeMap<Entity, Seat>,
    pub(crate) entities: HashMap<DriverId, Entity>,
    /// Whether the drivers have decided in this update, which they don't in a pause.
    pub(crate) decided: bool,
    /// Whether the last decision was refused, so that a lasting fault is logged once.
    pub(crate) refused: bool,
    pub(crate) wants_preparing: bool,
    pub(crate) reads_classes: bool,
    /// Cars, and the colliders that their wheels skip in this update at our word.
    pub(crate) excluded: Vec<(Entity, Entity)>,
    origin: DVec3,
}

impl DriverFleet {
    /// The driver of this car, once it has taken its seat.
    pub fn of(&self, car: Entity) -> Option<&Driver> {
        self.fleet.driver(self.seats.get(&car)?.id?).ok()
    }

    /// The same, to change.
    pub fn of_mut(&mut self, car: Entity) -> Option<&mut Driver> {
        self.fleet.driver_mut(self.seats.get(&car)?.id?).ok()
    }

    /// Every driver, to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Driver> {
        self.fleet.iter_mut()
    }

    /// See [`Fleet::add_trailer`]. The body is that of the trailer's entity, and the game works its wheels.
    pub fn add_trailer(
        &mut self,
        body: &RapierRigidBodyHandle,
        spec: TrailerSpec,
        frame: ChassisFrame,
    ) -> wheelman::Result<()> {
        self.fleet.add_trailer(body.0, spec, frame)
    }

    /// See [`Fleet::add_surface`].
    pub fn add_surface(&mut self, surface: Surface) -> SurfaceId {
        self.fleet.add_surface(surface)
    }

    /// See [`Fleet::remove_surface`].
    pub fn remove_surface(&mut self, id: SurfaceId) -> Option<Surface> {
        self.fleet.remove_surface(id)
    }

    /// See [`Fleet::set_roads`]. For roads from a file, there is [`RoadsHandle`](crate::RoadsHandle).
    #[cfg(feature = "roads")]
    pub fn set_roads(&mut self, roads: impl Into<Option<wheelman::roads::RoadNetwork>>) {
        self.fleet.set_roads(roads);
    }

    /// The roads, to close lanes or set lights.
    #[cfg(feature = "roads")]
    pub fn roads_mut(&mut self) -> Option<&mut wheelman::roads::RoadNetwork> {
        self.fleet.roads_mut()
    }

    /// Call it when a level and its cars have been spawned. In the first update in which all those cars are seated and
    /// the scenery, paths and roads have loaded, it [does all the work](Fleet::prepare) that they would wait for, however long that takes.
    pub fn prepare(&mut self) {
        self.wants_preparing = true;
    }

    /// See [`Fleet::set_seed`].
    pub fn set_seed(&mut self, seed: u64) {
        self.fleet.set_seed(seed);
    }

    /// See [`Fleet::set_planning_budget`].
    pub fn set_planning_budget(&mut self, units: u32) {
        self.fleet.set_planning_budget(units);
    }

    /// See [`Fleet::set_up`].
    pub fn set_up(&mut self, up: Up) {
        self.fleet.set_up(up);
    }

    /// See [`Fleet::set_classifier`].
    pub fn set_classifier(&mut self, classifier: Classifier) {
        self.fleet.set_classifier(classifier);
    }

    /// See [`Fleet::shift_origin`]. Take `origin` from every root `Transform` in the same frame. The areas and links of
    /// [`Navigation`](crate::Navigation) move too, and path assets stay where they were in the level.
    pub fn shift_origin(&mut self, origin: Vec3) -> wheelman::Result<OriginShift> {
        self.fleet.shift_origin(origin).inspect(|_| self.origin += origin.as_dvec3())
    }

    /// Where the origin now is, from where it was at first.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The car of this driver.
    pub fn entity(&self, id: DriverId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }
}

impl Deref for DriverFleet {
    type Target = Fleet;

    fn deref(&self) -> &Fleet {
        &self.fleet
    }
}

pub(crate) fn equip_contexts(
    mut commands: Commands,
    bare: Query<Entity, (With<RapierContextSimulation>, Without<DriverFleet>)>,
) {
    for context in &bare {
        commands.entity(context).insert(DriverFleet::default());
    }
}
