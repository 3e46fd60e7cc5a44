//! Things that ordinary games do to a world.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::navmesh::NavArea;
use bevy_wheelman::wheelman::rapier::Class;
use bevy_wheelman::wheelman::{FollowPath, GoTo, Park, Status};
use bevy_wheelman::*;

use crate::game::*;

const START: [f32; 2] = [-50.0, 0.0];
const GOAL: [f32; 2] = [50.0, 0.0];

fn limited(orders: impl Into<Orders>) -> AiDriver {
    AiDriver::new(orders).with_setup(|driver| Ok(driver.tuning_mut().set_max_speed(12.0)?))
}

fn send(game: &mut Game) -> Entity {
    game.sedan(START, Vec3::X, limited(FollowPath::new(line(START, GOAL))))
}

/// Drives to the end, and gives the most that the car swerved and rose.
#[track_caller]
fn disturbance(game: &mut Game, car: Entity) -> (f32, f32) {
    let mut most = Vec3::ZERO;
    game.run_until(20.0, |game| {
        most = most.max(game.get::<Transform>(car).translation.abs());
        game.status(car) == Status::Arrived
    });
    (most.z, most.y)
}

#[test]
fn a_wall_for_the_player_and_a_ghost_are_not_there_for_a_car() {
    let mut game = Game::new();
    game.init_resource::<Navigation>();
    let wall = game.wall([0.0, 0.0], [0.5, 70.0]);
    game.entity(wall).insert(CollisionGroups::new(Group::GROUP_3, Group::GROUP_2));
    let car = game.sedan(START, Vec3::X, limited(GoTo::new(ground(GOAL))));
    let ghost = game.sedan([20.0, 0.0], Vec3::NEG_X, AiDriver::new(Park));
    for car in [car, ghost] {
        game.entity(car).insert(CollisionGroups::new(Group::GROUP_1, !Group::GROUP_1));
    }
    let (swerve, rise) = disturbance(&mut game, car);
    assert!(swerve < 0.3 && rise < 0.1, "{swerve} {rise}");
    assert!(game.get::<RayCastVehicleController>(car).exclude_colliders.is_empty());
}

#[test]
fn wheels_do_not_ride_on_what_is_ignored() {
    let mut game = Game::new();
    let grass = (Collider::cuboid(10.0, 0.12, 3.0), Transform::from_xyz(0.0, 0.12, 0.0));
    game.spawn((grass, ObstacleClass(Class::Ignored)));
    let car = send(&mut game);
    let (swerve, rise) = disturbance(&mut game, car);
    assert!(swerve < 0.3 && rise < 0.1, "{swerve} {rise}");
}

#[test]
fn a_parked_car_keeps_its_place_on_a_deck_that_is_moved_by_its_transform() {
    for way in [Vec3::X, Vec3::Y, Vec3::Z] {
        let mut game = Game::new();
        let deck = (RigidBody::KinematicPositionBased, Collider::cuboid(10.0, 0.5, 6.0));
        let deck = game.spawn((deck, Transform::from_xyz(0.0, 2.5, 0.0)));
        let car = game.sedan([0.0; 2], Vec3::X, AiDriver::new(Park));
        game.get_mut::<Transform>(car).translation.y = 3.0;
        for frame in 0..420 {
            game.get_mut::<Transform>(deck).translation += way * ((frame - 60) as f32 / 120.0).clamp(0.0, 2.0) / 60.0;
            game.frame();
        }
        let place = game.get::<Transform>(car).translation - game.get::<Transform>(deck).translation;
        assert!(place.distance(Vec3::Y * 0.5) < 0.3, "{place} after moving along {way}");
    }
}

#[test]
fn a_collider_without_a_body_is_given_way_to_and_is_not_baked() {
    let mut game = Game::new();
    game.init_resource::<Navigation>();
    let bus = game.spawn((Collider::cuboid(1.0, 1.0, 3.0), Transform::from_xyz(10.0, 1.05, -40.0)));
    let car = send(&mut game);
    let (mut nearest, mut revisions) = (f32::MAX, Vec::new());
    game.run_until(25.0, |game| {
        game.get_mut::<Transform>(bus).translation.z += 0.1;
        let apart = (game.at(car) - game.at(bus)).abs();
        nearest = nearest.min((apart.x - 3.1).max(apart.z - 3.9));
        revisions.extend(game.world().resource::<Navigation>().mesh().map(|mesh| mesh.revision()));
        game.status(car) == Status::Arrived
    });
    assert!(nearest > 0.2 && game.touches() == 0, "{nearest}");
    assert_eq!(revisions.get(120), revisions.last());
}

#[test]
fn a_row_of_cones_is_pushed_through() {
    let mut game = Game::new();
    for index in -20..=20 {
        let cone = (RigidBody::Dynamic, Collider::cone(0.35, 0.2), ColliderMassProperties::Mass(5.0));
        game.spawn((cone, Transform::from_xyz(0.0, 0.35, 1.5 * index as f32)));
    }
    let car = send(&mut game);
    assert!(game.arrive(car, 20.0) < 13.0);
}

#[test]
fn the_origin_is_shifted_under_a_car_and_its_mesh() {
    let mut game = Game::new();
    let mut navigation = Navigation::default();
    navigation.set_areas([NavArea::new([[0.0, 30.0], [9.0, 30.0], [9.0, 39.0]].map(ground), 3.0).unwrap()]);
    game.insert_resource(navigation);
    game.wall([10.0, 0.0], [0.5, 8.0]);
    let car = game.sedan(START, Vec3::X, limited(GoTo::new(ground(GOAL))));
    game.run_for(4.0);
    let (origin, speed, context) = (Vec3::new(500.0, 0.0, -321.5), game.speed(car), game.context());
    let revision = game.world().resource::<Navigation>().mesh().unwrap().revision();
    game.get_mut::<DriverFleet>(context).shift_origin(origin).unwrap();
    let mut placed = game.world_mut().query::<&mut Transform>();
    placed.iter_mut(game.world_mut()).for_each(|mut place| place.translation -= origin);
    for _ in 0..30 {
        game.frame();
        assert!(game.speed(car) > speed - 0.3, "{} after {speed}", game.speed(car));
    }
    game.arrive(car, 15.0);
    assert!(game.at(car).distance(ground(GOAL) - origin) < 0.6 && game.touches() == 0);
    assert_eq!(game.world().resource::<Navigation>().mesh().unwrap().revision(), revision);
    game.world_mut().resource_mut::<Navigation>().rebake();
    game.frame();
    let corner = game.world().resource::<Navigation>().mesh().unwrap().areas()[0].outline()[0];
    assert_eq!(corner, (ground([0.0, 30.0]) - origin).into());
}
