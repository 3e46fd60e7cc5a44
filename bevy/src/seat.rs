//! Keeps each fleet's drivers in step with the entities that have an `AiDriver`.

use std::sync::Arc;

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy_rapier3d::prelude::{RapierContextEntityLink, RapierRigidBodyHandle, RayCastVehicleController};
use bevy_rapier3d::rapier::control::DynamicRayCastVehicleController;
use bevy_rapier3d::rapier::prelude::{ColliderHandle, RigidBodyHandle};
use wheelman::rapier::{Attachment, ChassisFrame, Fleet, Vehicle};
use wheelman::{Curve, DriverId, Status};

use crate::car::ReadyMade;
use crate::driver::release;
use crate::orders::{Briefing, Sources, StandBy, describe};
use crate::physics::{Physics, PhysicsItem};
use crate::{AiDriver, CarSpec, CurveAsset, CustomVehicle, DriverFleet, PathAsset};

/// What the plugin remembers of one car.
#[derive(Clone, Debug, Default)]
pub(crate) struct Seat {
    /// `None` while the vehicle cannot be driven.
    pub id: Option<DriverId>,
    measured: Option<Build>,
    briefing: Briefing,
    /// The version of its curve asset that the driver was last given.
    curve: Option<Curve>,
    pub vehicle_error: Option<Arc<str>>,
    setup_error: Option<Arc<str>>,
}

/// What a vehicle was made of when it was measured.
#[derive(Clone, Debug)]
struct Build {
    chassis: RigidBodyHandle,
    colliders: Vec<ColliderHandle>,
    wheels: usize,
    spec: Option<CarSpec>,
    custom: Option<ChassisFrame>,
    remeasurings: u32,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Car {
    entity: Entity,
    driver: &'static mut AiDriver,
    controller: &'static mut RayCastVehicleController,
    chassis: &'static RapierRigidBodyHandle,
    context: &'static RapierContextEntityLink,
    spec: Option<&'static CarSpec>,
    custom: Option<&'static CustomVehicle>,
    is_ready_made: Has<ReadyMade>,
}

pub(crate) fn seat_drivers(
    mut contexts: Query<(Physics, &mut DriverFleet)>,
    mut cars: Query<Car>,
    transforms: Query<&GlobalTransform>,
    paths: Option<Res<Assets<PathAsset>>>,
    curves: Option<Res<Assets<CurveAsset>>>,
) {
    // A sweep, since `RemovedComponents` misses removals when frames pass without a fixed step.
    for (physics, mut fleet) in &mut contexts {
        let DriverFleet { fleet, seats, entities, .. } = &mut *fleet;
        seats.retain(|&entity, seat| {
            let car = cars.get(entity).ok().filter(|car| car.context.0 == physics.entity);
            let stays = car.is_some_and(|car| car.driver.id() == seat.id && seat.is_kept(car.driver, fleet));
            if let Some(id) = seat.id.filter(|_| !stays) {
                entities.remove(&id);
                let _ = fleet.remove(id);
            }
            stays
        });
    }
    let position = |entity| transforms.get(entity).ok().map(GlobalTransform::translation);
    for mut car in &mut cars {
        let Ok((physics, mut fleet)) = contexts.get_mut(car.context.0) else { continue };
        let origin = fleet.origin().as_vec3();
        let DriverFleet { fleet, seats, entities, .. } = &mut *fleet;
        let seat = seats.entry(car.entity).or_default();
        let before = seat.id;
        seat.fit(&mut car, fleet, &physics);
        if before != seat.id {
            before.and_then(|id| entities.remove(&id));
            entities.extend(seat.id.map(|id| (id, car.entity)));
        }
        if car.driver.id() != seat.id {
            car.driver.report.id = seat.id;
        }
        if let Some((id, custom)) = seat.id.zip(car.custom) {
            let _ = fleet.set_grounded(id, custom.is_grounded);
        }
        let Some(driver) = seat.id.and_then(|id| fleet.driver_mut(id).ok()) else { continue };
        let sources = Sources { bodies: physics.bodies, position: &position, paths: paths.as_deref(), origin };
        seat.briefing.update(&car.driver.orders, driver, sources);
        let curve = car.driver.curve.as_ref().and_then(|handle| curves.as_ref()?.get(handle));
        if let Some(CurveAsset(curve)) = curve.filter(|curve| seat.curve.as_ref() != Some(&curve.0)) {
            (*driver.curve_mut(), seat.curve) = (curve.clone(), Some(curve.clone()));
        }
    }
}

impl Seat {
    /// A far car's wheels do no work.
    pub fn near_driver(&self, fleet: &Fleet) -> Option<DriverId> {
        self.id.filter(|&id| fleet.driver(id).is_ok_and(|driver| !driver.is_far()))
    }

    /// Whether its car is yet to be measured, or its path to load.
    pub fn is_pending(&self) -> bool {
        self.measured.is_none() || self.briefing.awaits_a_path()
    }

    pub fn error(&self) -> Option<&Arc<str>> {
        self.vehicle_error.as_ref().or(self.briefing.error.as_ref()).or(self.setup_error.as_ref())
    }

    /// A component that has replaced a refused one has no error yet, and deserves a try of its own.
    fn is_kept(&self, component: &AiDriver, fleet: &Fleet) -> bool {
        self.id.map_or(component.error().is_some(), |id| fleet.driver(id).is_ok())
    }

    /// Measures the vehicle if it is new or has been rebuilt, and puts a driver into it.
    fn fit(&mut self, car: &mut CarItem, fleet: &mut Fleet, physics: &PhysicsItem) {
        let (chassis, wheels) = (car.chassis.0, car.controller.wheels.len());
        // Rapier's own controller catches up with the component in the update that follows.
        let raw = car.controller.raw.as_ref().filter(|raw| raw.chassis == chassis && raw.wheels().len() == wheels);
        let (Some(raw), Some(body)) = (raw, physics.bodies.bodies.get(chassis)) else { return };
        // A scene's colliders arrive some frames after its root.
        if self.measured.is_none() && body.colliders().is_empty() {
            return;
        }
        let (spec, remeasurings) = (car.spec.copied(), car.driver.remeasurings);
        let custom = car.custom.map(|custom| custom.frame);
        if self.measured.as_ref().is_some_and(|build| {
            (build.chassis, &*build.colliders, build.wheels, build.spec, build.custom, build.remeasurings)
                == (chassis, body.colliders(), wheels, spec, custom, remeasurings)
        }) {
            return;
        }
        self.measured =
            Some(Build { chassis, colliders: body.colliders().to_vec(), wheels, spec, custom, remeasurings });
        self.vehicle_error = None;
        match (measure(car, raw, physics), self.id) {
            (Ok(vehicle), Some(id)) => drop(fleet.replace_vehicle(id, vehicle)),
            (Ok(vehicle), None) => self.take_seat(car, fleet, vehicle),
            (Err(error), id) => {
                if id.is_some_and(|id| fleet.remove(id).is_ok()) {
                    release(&mut car.controller);
                }
                let vehicle_error = Some(describe("its vehicle", &error));
                *self = Self { measured: self.measured.take(), vehicle_error, ..Self::default() };
            }
        }
    }

    fn take_seat(&mut self, car: &CarItem, fleet: &mut Fleet, vehicle: Vehicle) {
        let id = fleet.add(vehicle, StandBy(Status::Waiting));
        self.id = Some(id);
        if let Ok(driver) = fleet.driver_mut(id) {
            driver.set_tag(car.entity.to_bits());
            driver.set_learning(!car.is_ready_made);
            let outcome = car.driver.setups.iter().try_for_each(|setup| setup(driver));
            self.setup_error = outcome.err().map(|error| describe("its setup", &error));
        }
    }
}

fn measure(car: &CarItem, raw: &DynamicRayCastVehicleController, physics: &PhysicsItem) -> wheelman::Result<Vehicle> {
    if let Some((custom, spec)) = car.custom.zip(car.spec) {
        return Ok(Vehicle::new(raw.chassis, spec.0, custom.frame));
    }
    // The component is the newer of the two when the game has just changed it.
    let mut current = DynamicRayCastVehicleController::new(raw.chassis);
    (current.index_up_axis, current.index_forward_axis) =
        (car.controller.index_up_axis, car.controller.index_forward_axis);
    for wheel in &car.controller.wheels {
        let (at, rest) = (wheel.chassis_connection_point, wheel.suspension_rest_length);
        current.add_wheel(at, wheel.direction, wheel.axle, rest, wheel.radius, &wheel.tuning);
    }
    let attachment = car.driver.fitting.iter().fold(Attachment::new(&current), |attachment, fit| fit(attachment));
    let vehicle = attachment.build(physics.view())?;
    Ok(car.spec.into_iter().fold(vehicle, |vehicle, spec| vehicle.with_spec(spec.0)))
}
