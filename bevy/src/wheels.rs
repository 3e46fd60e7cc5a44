//! Shows Rapier's wheels the ground as the drivers know it, for the length of one update of the vehicles.

use bevy::prelude::*;
use bevy_rapier3d::prelude::{
    RapierContextColliders, RapierContextSimulation, RapierRigidBodySet, RayCastVehicleController,
};
use wheelman::rapier::WorldMut;

use crate::{AiDriver, DriverFleet};

type Context = (
    &'static mut DriverFleet,
    &'static mut RapierRigidBodySet,
    &'static mut RapierContextColliders,
    &'static RapierContextSimulation,
);

/// Has wheels skip what is no ground, and gives cars on ferries and lifts their velocities relative to those.
pub(crate) fn prepare(mut contexts: Query<Context>, mut cars: Query<&mut RayCastVehicleController, With<AiDriver>>) {
    for (mut fleet, mut bodies, mut colliders, simulation) in &mut contexts {
        if !fleet.decided || fleet.is_empty() {
            continue;
        }
        let DriverFleet { fleet, seats, excluded, .. } = &mut *fleet;
        let mut world =
            WorldMut::new(&mut bodies.bodies, &mut colliders.colliders, &simulation.broad_phase, &simulation.islands);
        fleet.set_velocities_relative(true, &mut world);
        let mut found = Vec::new();
        for (&car, seat) in &*seats {
            let Some((id, raw)) = seat
                .near_driver(fleet)
                .zip(cars.get(car).ok().and_then(|controller| controller.raw.as_ref()))
                .filter(|(_, raw)| !raw.wheels().is_empty())
            else {
                continue;
            };
            found.extend(fleet.false_ground(id, raw, world.view()).into_iter().flatten().map(|handle| (car, handle)));
        }
        for (car, handle) in found {
            if let (Ok(mut controller), Some(other)) = (cars.get_mut(car), colliders.collider_entity(handle)) {
                excluded.extend(controller.exclude_colliders.insert(other).then_some((car, other)));
            }
        }
    }
}

/// Undoes [`prepare`].
pub(crate) fn restore(mut contexts: Query<Context>, mut cars: Query<&mut RayCastVehicleController>) {
    for (mut fleet, mut bodies, mut colliders, simulation) in &mut contexts {
        if !fleet.decided || fleet.is_empty() {
            continue;
        }
        let world =
            WorldMut::new(&mut bodies.bodies, &mut colliders.colliders, &simulation.broad_phase, &simulation.islands);
        fleet.fleet.set_velocities_relative(false, world);
        for (car, other) in fleet.excluded.drain(..) {
            if let Ok(mut controller) = cars.get_mut(car) {
                controller.exclude_colliders.remove(&other);
            }
        }
    }
}
