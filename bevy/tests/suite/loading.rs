//! Levels and cars that arrive over several frames, as scenes do, and building on them.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::rapier::{Class, Classifier};
use bevy_wheelman::wheelman::{Bounds, FollowPath, GoTo, Status, VehicleSpec};
use bevy_wheelman::*;

use crate::game::*;

#[test]
fn a_car_waits_quietly_for_the_colliders_of_its_scene() {
    let mut game = Game::new();
    let driver = AiDriver::new(GoTo::new([0.0, 0.0, -30.0])).with_attachment(|car| car.forward(Vec3::NEG_Z));
    let car = game.spawn((home_made(), Transform::from_xyz(0.0, 0.75, 0.0), driver));
    let hull = game.entity(car).take::<(Collider, ColliderMassProperties)>().unwrap();
    game.run_for(0.3);
    assert_eq!((game.status(car), game.events(car), logged()), (Status::Waiting, vec![], vec![]));
    let node = game.spawn((Transform::default(), ChildOf(car)));
    game.spawn((hull, Transform::default(), ChildOf(node)));
    game.arrive(car, 15.0);
}

#[test]
fn a_level_that_arrives_after_its_cars_is_baked_whole_and_driven_round() {
    let mut game = Game::new();
    let ground = game.ground;
    let floor = game.entity(ground).take::<Collider>().unwrap();
    game.init_resource::<Navigation>();
    let car = game.sedan([-30.0, 0.0], Vec3::X, AiDriver::new(GoTo::new([30.0, 0.0, 0.0])));
    game.entity(car).insert(GravityScale(0.0));
    game.run_for(1.0);
    game.entity(car).insert(GravityScale(1.0));
    game.spawn((floor, Transform::default(), ChildOf(ground)));
    game.spawn((Collider::cuboid(1.0, 2.0, 40.0), Transform::from_xyz(0.0, 2.0, 0.0), ChildOf(ground)));
    game.run_for(0.05);
    let route = game.world().resource::<Navigation>().mesh().unwrap().route([-30.0, 0.0, 0.0], [30.0, 0.0, 0.0]);
    assert!(route.unwrap().length() > 95.0);
    game.arrive(car, 40.0);
    assert_eq!((game.touches(), logged()), (0, vec![]));
}

#[test]
fn a_level_with_no_fixed_collider_is_baked() {
    for body in [RigidBody::KinematicPositionBased, RigidBody::Dynamic] {
        let mut game = Game::new();
        let ground = game.ground;
        game.entity(ground).insert((body, LockedAxes::all()));
        game.run_for(0.05);
        if body == RigidBody::Dynamic {
            let context = game.context();
            game.get_mut::<DriverFleet>(context).set_classifier(Classifier::new(|_, _, _| Class::Level));
        }
        game.insert_resource(Navigation::new([VehicleSpec::sedan()]));
        game.run_for(0.05);
        let mesh = game.world().resource::<Navigation>().mesh().unwrap();
        assert!(mesh.route([-30.0, 0.0, 0.0], [30.0, 0.0, 0.0]).is_ok());
    }
}

#[test]
fn prepared_cars_do_not_wait_for_the_budget() {
    let waiting = [false, true].map(|prepares| {
        let mut game = Game::new();
        let lane = |z: f32| game.sedan([-60.0, z], Vec3::X, AiDriver::new(GoTo::new([60.0, 0.0, z])));
        let cars = [-30.0, -10.0, 10.0, 30.0].map(lane);
        game.frame();
        let context = game.context();
        let mut fleet = game.get_mut::<DriverFleet>(context);
        fleet.set_planning_budget(50);
        if prepares {
            fleet.prepare();
        }
        game.run_for(0.1);
        cars.iter().filter(|&&car| game.status(car) == Status::Planning).count()
    });
    assert!(waiting[0] > 0 && waiting[1] == 0, "{waiting:?}");
}

#[test]
fn a_game_asks_where_it_may_spawn_build_and_respawn() {
    let mut game = Game::new();
    game.insert_resource(Navigation::new([VehicleSpec::sedan()]));
    game.wall([0.0, -38.0], [1.0, 32.0]);
    game.wall([0.0, 38.0], [1.0, 32.0]);
    let car = game.sedan([-40.0, 0.0], Vec3::X, AiDriver::new(FollowPath::new(line([-40.0, 0.0], [40.0, 0.0]))));
    game.run_for(1.0);
    game.get_mut::<Transform>(car).rotate_local_z(3.1);
    game.get_mut::<Transform>(car).translation.y = 2.0;
    game.run_until(10.0, |game| game.status(car) == Status::Overturned);
    let ask = move |mut queries: DriverQueries| {
        let clear = [0.0, 20.0].map(|x| queries.is_clear(VehicleSpec::sedan(), Transform::from_xyz(x, 0.0, 30.0)));
        let site = |x: f32| Bounds::new([x - 1.0, 0.0, -6.0], [x + 1.0, 3.0, 6.0]);
        let cuts = [0.0, 20.0].map(|x| queries.would_cut_off(site(x), [ground([-20.0, 0.0])], ground([40.0, 0.0])));
        assert_eq!((clear, cuts), ([false, true], [true, false]));
        queries.respawn_pose(car)
    };
    let pose = game.world_mut().run_system_once(ask).unwrap();
    game.entity(car).insert((Option::<Transform>::unwrap(pose), Velocity::zero()));
    game.arrive(car, 20.0);
}
