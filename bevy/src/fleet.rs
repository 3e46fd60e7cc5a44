//! The drivers of one Rapier context.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_rapier3d::prelude::RapierContextSimulation;
use wheelman::rapier::Fleet;
use wheelman::{Driver, DriverId};

use crate::seat::Seat;

/// The [`Fleet`] of a Rapier context, on that context's entity: take a `Single<&mut DriverFleet>`.
///
/// It has each car's whole [`Driver`], and dereferences to the fleet for its seed, planning budget and classifier.
/// Add and remove drivers through [`AiDriver`](crate::AiDriver), not here.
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
    pub(crate) reads_classes: bool,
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

impl DerefMut for DriverFleet {
    fn deref_mut(&mut self) -> &mut Fleet {
        &mut self.fleet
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
