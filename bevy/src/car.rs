//! wheelman's ready-made car, as components.

use bevy::prelude::*;
use bevy_rapier3d::prelude::{
    Collider, ColliderMassProperties, MassProperties, RayCastVehicleController, RigidBody, VehicleWheel, WheelTuning,
};
use bevy_rapier3d::rapier::control::Wheel;
use bevy_rapier3d::rapier::prelude::PhysicsWorld;
use wheelman::rapier::{Car, Fleet};
use wheelman::{Park, VehicleSpec};

/// What the driver of this entity believes that its vehicle can do, in place of what it would measure.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct CarSpec(pub VehicleSpec);

/// Marks a car that is built to its spec, so that its driver has nothing to learn.
#[derive(Component)]
pub(crate) struct ReadyMade;

/// The body, collider, wheels and [`CarSpec`] of a car or a tank that matches `spec`, sprung for Earth's gravity.
///
/// Its origin is on the ground under its centre, and like all in Bevy it faces -Z with +Y up. It has no air resistance.
pub fn car(spec: VehicleSpec) -> wheelman::Result<impl Bundle> {
    // It is built in a world of its own and copied, so that there is one recipe for a car that handles well.
    let (mut world, mut fleet) = (PhysicsWorld::new(), Fleet::new());
    let id = fleet.add(Car::new(spec).spawn(&mut world)?, Park);
    // The tyres get their grip with the first controls.
    fleet.apply(&mut world);
    let turn = Quat::from_rotation_arc(Vec3::X, Vec3::NEG_Z);
    let wheels = fleet.controller(id)?.into_iter().flat_map(|controller| controller.wheels());
    let controller = RayCastVehicleController::new(wheels.map(|wheel| turned(wheel, turn)).collect());
    let (mut hulls, mut mass) = (Vec::new(), MassProperties::default());
    for (_, hull) in world.colliders.iter() {
        let offset = hull.position_wrt_parent().map_or(Vec3::ZERO, |pose| pose.translation);
        hulls.push((turn * offset, turn, Collider::from(hull.shared_shape().clone())));
        mass = MassProperties::from_rapier(hull.mass_properties());
        mass.local_center_of_mass = turn * (offset + mass.local_center_of_mass);
        mass.principal_inertia_local_frame = turn * mass.principal_inertia_local_frame;
    }
    let body = (RigidBody::Dynamic, Collider::compound(hulls), ColliderMassProperties::MassProperties(mass));
    Ok((body, controller, CarSpec(spec.with_drag(0.0)?), ReadyMade))
}

fn turned(wheel: &Wheel, turn: Quat) -> VehicleWheel {
    let tuning = WheelTuning {
        suspension_stiffness: wheel.suspension_stiffness,
        suspension_compression: wheel.damping_compression,
        suspension_damping: wheel.damping_relaxation,
        max_suspension_travel: wheel.max_suspension_travel,
        side_friction_stiffness: wheel.side_friction_stiffness,
        friction_slip: wheel.friction_slip,
        max_suspension_force: wheel.max_suspension_force,
    };
    let [at, down, axle] = [wheel.chassis_connection_point_cs, wheel.direction_cs, wheel.axle_cs].map(|way| turn * way);
    VehicleWheel::new(at, down, axle, wheel.suspension_rest_length, wheel.radius, tuning)
}
