//! One tick of the drivers: deciding, telling the game, and writing the wheels.

use bevy::prelude::*;
use bevy_rapier3d::plugin::RapierConfiguration;
use bevy_rapier3d::prelude::{
    RapierContextColliders, RapierContextEntityLink, RapierContextSimulation, RapierRigidBodySet,
    RayCastVehicleController,
};
use wheelman::rapier::WorldMut;
use wheelman::{EventKind, Fault, Status};

use crate::driver::Report;
use crate::physics::{Physics, step};
use crate::seat::Seat;
use crate::{AiDriver, CustomVehicle, DriverEvent, DriverFleet};

/// Exclusive, so that the game's own behaviours can read the whole `World` through `Context::game`.
pub(crate) fn decide(
    world: &mut World,
    with_fleets: &mut QueryState<Entity, With<DriverFleet>>,
    contexts: &mut QueryState<Physics>,
) {
    for context in with_fleets.iter(world).collect::<Vec<_>>() {
        let prepares = is_ready_to_prepare(world, context, contexts);
        let Some(mut home) = world.get_mut::<DriverFleet>(context) else { continue };
        let mut fleet = std::mem::take(&mut home.fleet);
        let world_now: &World = world;
        let running = contexts.get(world_now, context).ok().filter(|physics| physics.is_running());
        let outcome = running.map(|physics| {
            if prepares {
                fleet.prepare_with(physics.view(), world_now)?;
            }
            fleet.decide_with(physics.view(), world_now)
        });
        let Some(mut home) = world.get_mut::<DriverFleet>(context) else { continue };
        // A world without gravity is refused, which is nobody's concern while it has no cars.
        let refusal = outcome.as_ref().and_then(|outcome| outcome.as_ref().err()).filter(|_| !fleet.is_empty());
        if let Some(error) = refusal.filter(|_| !home.refused) {
            log::error!("The drivers of Rapier context {context} cannot drive: {error}");
        }
        home.wants_preparing &= !(prepares && outcome.is_some());
        (home.fleet, home.decided, home.refused) = (fleet, outcome.is_some(), refusal.is_some());
    }
}

/// Whether the game has asked for that, and all that it has spawned has arrived.
fn is_ready_to_prepare(world: &World, context: Entity, contexts: &mut QueryState<Physics>) -> bool {
    let Some(home) = world.get::<DriverFleet>(context).filter(|home| home.wants_preparing) else { return false };
    #[cfg(feature = "roads")]
    if world.contains_resource::<crate::RoadsHandle>() && home.roads().is_none() {
        return false;
    }
    let has_cars = !home.is_empty() && !home.seats.values().any(Seat::is_pending);
    has_cars && contexts.get(world, context).is_ok_and(|physics| home.has_level(physics.view()))
}

pub(crate) fn report(
    mut commands: Commands,
    mut messages: MessageWriter<DriverEvent>,
    fleets: Query<&DriverFleet>,
    mut cars: Query<(Entity, &mut AiDriver, Option<&RapierContextEntityLink>)>,
) {
    let mut send = |entity, kind| {
        messages.write(DriverEvent { entity, kind });
        commands.trigger(DriverEvent { entity, kind });
    };
    for (entity, mut component, context) in &mut cars {
        let fleet = context.and_then(|context| fleets.get(context.0).ok());
        let (seat, old) = (fleet.and_then(|fleet| fleet.seats.get(&entity)), &component.report);
        let mut new = match fleet.and_then(|fleet| fleet.of(entity)) {
            Some(driver) => Report {
                id: Some(driver.id()),
                status: driver.status(),
                progress: driver.progress(),
                controls: driver.controls(),
                is_far: driver.is_far(),
                error: None,
            },
            None if seat.is_some_and(|seat| seat.vehicle_error.is_some()) => {
                Report::unseated(Status::Faulted(Fault::BadState))
            }
            None if old.id.is_some() => Report::unseated(Status::Faulted(Fault::NoChassis)),
            None => Report::unseated(old.status),
        };
        new.error = seat.and_then(|seat| seat.error().cloned());
        if let Some(error) = new.error.as_ref().filter(|_| new.error != old.error) {
            log::error!("The `AiDriver` of {entity}: {error}");
        }
        if new.id.is_none() && new.status != old.status {
            send(entity, EventKind::Finished(new.status));
        }
        if new != *old {
            component.report = new;
        }
    }
    for fleet in fleets.iter().filter(|fleet| fleet.decided) {
        for event in fleet.events() {
            if let Some(entity) = fleet.entity(event.driver()) {
                send(entity, event.kind());
            }
        }
    }
}

pub(crate) fn apply(
    mut contexts: Query<(
        &mut DriverFleet,
        &mut RapierRigidBodySet,
        &mut RapierContextColliders,
        &RapierContextSimulation,
        &RapierConfiguration,
    )>,
    mut cars: Query<&mut RayCastVehicleController, (With<AiDriver>, Without<CustomVehicle>)>,
) {
    for (mut fleet, mut bodies, mut colliders, simulation, configuration) in &mut contexts {
        if !fleet.decided || fleet.is_empty() {
            continue;
        }
        let DriverFleet { fleet, seats, .. } = &mut *fleet;
        let mut world =
            WorldMut::new(&mut bodies.bodies, &mut colliders.colliders, &simulation.broad_phase, &simulation.islands)
                .with_gravity(configuration.gravity)
                .with_step(step(simulation));
        fleet.apply(&mut world);
        for (&entity, seat) in &*seats {
            let (Some(id), Ok(controller)) = (seat.near_driver(fleet), cars.get_mut(entity)) else { continue };
            let RayCastVehicleController { wheels, raw: Some(raw), .. } = controller.into_inner() else { continue };
            // Wheels that the driver does not steer are the game's to turn.
            for (raw, wheel) in raw.wheels_mut().iter_mut().zip(&*wheels) {
                (raw.steering, raw.friction_slip) = (wheel.steering, wheel.tuning.friction_slip);
                raw.side_friction_stiffness = wheel.tuning.side_friction_stiffness;
            }
            // It fails for the one update in which a new chassis has not been measured yet.
            if fleet.apply_to(id, raw, world.view()).is_ok() {
                // Rapier overwrites its own wheels from the component's.
                for (wheel, raw) in wheels.iter_mut().zip(raw.wheels()) {
                    (wheel.engine_force, wheel.brake, wheel.steering) = (raw.engine_force, raw.brake, raw.steering);
                    wheel.tuning.friction_slip = raw.friction_slip;
                    wheel.tuning.side_friction_stiffness = raw.side_friction_stiffness;
                }
            }
        }
    }
}
