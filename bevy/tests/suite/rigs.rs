//! Tanks and trailers.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::rapier::ChassisFrame;
use bevy_wheelman::wheelman::{GoTo, TrailerSpec, VehicleSpec};
use bevy_wheelman::*;

use crate::game::*;

#[test]
fn a_tank_turns_on_the_spot() {
    let mut game = Game::new();
    let driver = AiDriver::new(GoTo::new([0.0; 3]).with_heading(0.0));
    let tank = game.spawn((car(VehicleSpec::tank()).unwrap(), Transform::default(), driver));
    game.run_for(0.5);
    game.run_until(8.0, |game| {
        assert!(game.at(tank).length() < 0.3);
        game.events(tank).contains(&ARRIVED)
    });
    assert!(game.get::<Transform>(tank).forward().x > 0.99);
}

#[test]
fn a_jointed_trailer_is_towed() {
    let mut game = Game::new();
    let tug = game.sedan([0.0, 0.0], Vec3::NEG_Z, AiDriver::new(GoTo::new([20.0, 0.0, -30.0])));
    let joint =
        SphericalJointBuilder::new().local_anchor1(Vec3::new(0.0, 0.4, 2.3)).local_anchor2(Vec3::new(0.0, 0.0, -3.25));
    let sledge = (RigidBody::Dynamic, Collider::cuboid(1.0, 0.4, 2.25), ColliderMassProperties::Mass(100.0));
    let trailer = game.spawn((sledge, Transform::from_xyz(0.0, 0.4, 5.55), ImpulseJoint::new(tug, joint)));
    game.run_for(0.1);
    let (body, context) = (*game.get::<RapierRigidBodyHandle>(trailer), game.context());
    let frame = ChassisFrame::new([0.0, -0.4, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]).unwrap();
    game.get_mut::<DriverFleet>(context).add_trailer(&body, TrailerSpec::caravan(), frame).unwrap();
    game.arrive(tug, 30.0);
    let spec = game.driver(tug).trailers()[0].spec();
    assert!((spec.hitch() + 1.0).abs() < 0.01 && (spec.reach() - 3.6).abs() < 0.01, "{spec:?}");
}
