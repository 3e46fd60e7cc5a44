//! Cars, drivers and targets come, go and are rebuilt.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::{EventKind, Fault, FollowPath, GoTo, Status, Unreachable, VehicleSpec};
use bevy_wheelman::*;

use crate::game::*;

const GONE: Status = Status::Unreachable(Unreachable::TargetGone);

fn eastwards() -> AiDriver {
    AiDriver::new(GoTo::new(ground([40.0, 0.0])))
}

#[test]
fn a_car_and_its_target_can_be_despawned_on_the_move() {
    let mut game = Game::new();
    let quarry = game.sedan([-20.0, 0.0], Vec3::X, eastwards());
    let [first, second] =
        [-6.0, 6.0].map(|z| game.sedan([-50.0, z], Vec3::X, AiDriver::new(Orders::aimed_at(quarry, GoTo::new))));
    game.run_for(2.5);
    assert!(game.speed(first) > 3.0 && game.speed(second) > 3.0);

    game.entity(first).despawn();
    game.run_for(0.5);
    assert_eq!((game.fleet().len(), game.status(second)), (2, Status::Driving));

    game.entity(quarry).despawn();
    // It takes the places that the quarry had in Rapier and in the fleet, and must not be taken for it.
    let newcomer = game.sedan([0.0, 30.0], Vec3::X, eastwards());
    game.arrive(newcomer, 15.0);
    assert_eq!(game.events(second), [EventKind::TargetGone, EventKind::Finished(GONE)]);
    assert!(game.speed(second).abs() < 0.05);
    assert!(game.fleet().len() == 2 && game.fleet().of(first).is_none());
    assert_eq!((game.touches(), logged()), (0, vec![]));
}

#[test]
fn a_target_without_a_body_can_be_despawned_before_or_after_it_is_looked_up() {
    for seconds in [0.0, 1.0] {
        let mut game = Game::new();
        let marker = game.spawn(Transform::from_xyz(40.0, 0.0, 0.0));
        let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(Orders::aimed_at(marker, GoTo::new)));
        game.run_for(seconds);
        game.entity(marker).despawn();
        game.run_for(0.5);
        assert_eq!(game.events(car), [EventKind::TargetGone, EventKind::Finished(GONE)]);
    }
}

#[test]
fn a_player_takes_the_car_over_and_hands_it_back() {
    let mut game = Game::new();
    let car = game.sedan([0.0, 0.0], Vec3::X, eastwards());
    game.run_for(1.0);
    game.entity(car).remove::<AiDriver>();
    game.get_mut::<RayCastVehicleController>(car).wheels[3].engine_force = 7.0;
    game.run_for(0.2);
    let forces = game.get::<RayCastVehicleController>(car).wheels.iter().map(|wheel| wheel.engine_force);
    assert_eq!((forces.collect::<Vec<_>>(), game.fleet().len()), (vec![0.0, 0.0, 0.0, 7.0], 0));

    game.entity(car).insert(AiDriver::default());
    game.run_for(0.2);
    game.entity(car).insert(eastwards());
    game.arrive(car, 15.0);
    assert_eq!(game.fleet().len(), 1);
}

#[test]
fn a_cloned_component_is_a_driver_of_its_own() {
    let mut game = Game::new();
    let first = game.sedan([0.0, 0.0], Vec3::X, eastwards());
    game.run_for(0.5);
    let copy = game.get::<AiDriver>(first).clone();
    let second = game.sedan([0.0, 20.0], Vec3::X, copy);
    game.run_for(1.0);
    assert!(game.fleet().len() == 2 && game.speed(first) > 1.0 && game.speed(second) > 1.0);
    assert_eq!(game.events(second), []);
}

#[test]
fn a_rebuilt_vehicle_is_measured_again_and_keeps_its_driver() {
    let mut game = Game::new();
    let driver = AiDriver::new(FollowPath::new(circle(20.0)));
    let car = game.spawn((home_made(), Transform::from_xyz(20.0, 0.7, 0.0), driver));
    game.run_for(2.0);
    let (id, travelled) = (game.driver(car).id(), game.driver(car).progress().unwrap().travelled());

    game.entity(car).with_child((Collider::cuboid(1.2, 0.1, 0.2), Transform::from_xyz(0.0, 0.2, 1.7)));
    game.run_for(0.1);
    assert!((game.driver(car).spec().width() - 2.4).abs() < 0.01);

    game.get_mut::<RayCastVehicleController>(car).wheels[..2].iter_mut().for_each(|wheel| {
        wheel.chassis_connection_point.z -= 0.2;
    });
    game.get_mut::<AiDriver>(car).remeasure();
    game.run_for(0.1);
    assert!((game.driver(car).spec().wheelbase() - 2.6).abs() < 0.01);
    assert!(game.driver(car).id() == id && game.driver(car).progress().unwrap().travelled() > travelled);
}

#[test]
fn a_vehicle_that_cannot_be_driven_says_why_once_and_drives_when_mended() {
    let mut game = Game::new();
    let car = game.sedan([0.0, 0.0], Vec3::X, eastwards());
    game.run_for(0.5);
    let rear = game.get_mut::<RayCastVehicleController>(car).wheels.split_off(2);
    game.run_for(0.2);
    assert_eq!(game.events(car), [EventKind::Finished(Status::Faulted(Fault::BadState))]);
    assert!(game.get::<AiDriver>(car).error().unwrap().contains("wheels"));
    assert!(game.get::<RayCastVehicleController>(car).wheels.iter().all(|wheel| wheel.engine_force == 0.0));
    assert_eq!(logged().len(), 1);

    game.get_mut::<RayCastVehicleController>(car).wheels.extend(rear);
    game.arrive(car, 15.0);
    assert_eq!(game.get::<AiDriver>(car).error(), None);
}

#[test]
fn a_car_that_loses_its_body_reports_it_and_drives_on_with_a_new_one() {
    let mut game = Game::new();
    let car = game.sedan([0.0, 0.0], Vec3::X, eastwards());
    game.run_for(0.5);
    game.entity(car).remove::<(RigidBody, Collider)>();
    game.run_for(0.2);
    assert_eq!(game.events(car), [EventKind::Finished(Status::Faulted(Fault::NoChassis))]);
    game.entity(car).insert(bevy_wheelman::car(VehicleSpec::sedan()).unwrap());
    game.arrive(car, 15.0);
    assert_eq!((game.fleet().len(), logged()), (1, vec![]));
}

#[test]
fn bad_orders_and_bad_targets_stop_the_car() {
    let mut game = Game::new();
    let orders = Orders::new(|_| Ok(GoTo::new(Vec3::X * 40.0).with_tolerance(-1.0)?));
    let refused = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(orders));
    let nowhere = game.spawn(Transform::from_translation(Vec3::NAN));
    let lost = game.sedan([0.0, 10.0], Vec3::X, AiDriver::new(Orders::aimed_at(nowhere, GoTo::new)));
    game.run_for(0.5);
    for car in [refused, lost] {
        assert_eq!(game.events(car), [EventKind::Finished(Status::Faulted(Fault::BadIntent))]);
    }
    assert!(matches!(&logged()[..], [only] if only.contains("tolerance")));
}

#[test]
fn each_rapier_context_has_a_fleet_of_its_own() {
    let mut game = Game::new();
    let other = game.spawn(RapierContextSimulation::default());
    let link = RapierContextEntityLink(other);
    game.spawn((Collider::cuboid(70.0, 0.5, 70.0), Transform::from_xyz(0.0, -0.5, 0.0), link));
    let [here, there] = [(); 2].map(|()| game.sedan([0.0, 0.0], Vec3::X, eastwards()));
    game.entity(there).insert(link);
    game.arrive(here, 15.0);
    game.arrive(there, 1.0);
    assert_eq!((game.fleet().len(), game.get::<DriverFleet>(other).len(), game.touches()), (1, 1, 0));
}
