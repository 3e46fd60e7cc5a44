//! A driver on an entity drives it.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::rapier::Class;
use bevy_wheelman::wheelman::{
    Behavior, Context, Controls, EventKind, FollowPath, GoTo, Proposal, Pursue, Sequence, Status, VehicleSpec,
};
use bevy_wheelman::*;

use crate::game::*;

#[test]
fn a_car_of_the_games_own_is_measured_and_laps_a_track() {
    let mut game = Game::new();
    let driver = AiDriver::new(FollowPath::new(circle(25.0)).with_laps(2));
    let car = game.spawn((home_made(), Transform::from_xyz(25.0, 0.7, 0.0), driver));
    game.run_until(40.0, |game| {
        assert!((game.at(car).length() - 25.0).abs() < 1.0, "it left the track at {}", game.at(car));
        game.status(car) == Status::Arrived
    });
    let spec = game.driver(car).spec();
    let measured = [(spec.length(), 3.8), (spec.width(), 1.8), (spec.wheelbase(), 2.4), (spec.mass(), 900.0)];
    assert!(measured.iter().all(|(found, built)| (found / built - 1.0).abs() < 1.0e-3), "{spec:?}");
    assert_eq!((game.laps(car).len(), game.events(car).last()), (2, Some(&ARRIVED)));
    assert_eq!(game.get::<AiDriver>(car).progress().unwrap().laps(), 2);
    assert_eq!((game.touches(), logged()), (0, vec![]));
}

#[test]
fn the_ready_made_cars_stand_level_and_reach_a_goal_behind_them() {
    for spec in [VehicleSpec::kart(), VehicleSpec::truck()] {
        let (mut game, goal) = (Game::new(), ground([10.0, 25.0]));
        let car = game.spawn((car(spec).unwrap(), Transform::default(), AiDriver::default()));
        game.run_for(1.0);
        let pose = *game.get::<Transform>(car);
        assert!(pose.translation.length() < 0.05 && pose.up().y > 0.999, "{pose:?}");
        assert!(game.driver(car).state().forward().z < -0.999);
        assert!((game.driver(car).spec().mass() / spec.mass() - 1.0).abs() < 1.0e-3);
        game.get_mut::<AiDriver>(car).set_orders(GoTo::new(goal));
        game.arrive(car, 30.0);
        assert!(game.at(car).distance(goal) < 0.6);
    }
}

#[test]
fn two_cars_cross_untouched_where_heedless_ones_collide() {
    let touches = |heeds: bool| {
        let mut game = Game::new();
        let cars =
            [([-40.0, 0.0], [40.0, 0.0], Vec3::X), ([0.0, -40.0], [0.0, 40.0], Vec3::Z)].map(|(from, to, way)| {
                let driver = AiDriver::new(FollowPath::new(line(from, to)));
                game.sedan(from, way, driver.with_setup(move |driver| Ok(driver.avoidance_mut().set_traffic(heeds)?)))
            });
        game.run_until(25.0, |game| game.touches() > 0 || cars.iter().all(|&car| game.status(car) == Status::Arrived));
        game.touches()
    };
    assert_eq!(touches(true), 0);
    assert!(touches(false) > 0);
}

#[test]
fn an_observer_hears_of_the_arrival_and_gives_the_next_orders() {
    let mut game = Game::new();
    let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(GoTo::new(ground([15.0, 0.0]))));
    game.entity(car).observe(|event: On<DriverEvent>, mut drivers: Query<&mut AiDriver>, mut given: Local<bool>| {
        if event.kind == ARRIVED && !std::mem::replace(&mut *given, true) {
            drivers.get_mut(event.entity).unwrap().set_orders(GoTo::new(ground([35.0, 5.0])));
        }
    });
    game.arrive(car, 20.0);
    assert!(game.at(car).distance(ground([35.0, 5.0])) < 0.6);
    assert_eq!(game.events(car), [ARRIVED; 2]);
}

#[test]
fn orders_that_are_repeated_in_every_frame_change_nothing() {
    let drive = |repeats: bool| {
        let mut game = Game::new();
        let goal = game.spawn(Transform::from_xyz(25.0, 0.0, 10.0));
        let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(Orders::aimed_at(goal, GoTo::new)));
        game.run_until(15.0, |game| {
            let arrived = game.status(car) == Status::Arrived;
            if repeats {
                game.get_mut::<AiDriver>(car).set_orders(Orders::aimed_at(goal, GoTo::new));
            }
            arrived
        });
        game.at(car)
    };
    assert_eq!(drive(true), drive(false));
}

#[test]
fn a_target_without_a_body_is_followed_as_it_moves() {
    let mut game = Game::new();
    let marker = game.spawn(Transform::from_xyz(25.0, 0.0, 0.0));
    let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(Orders::aimed_at(marker, GoTo::new)));
    for _ in 0..180 {
        game.get_mut::<Transform>(marker).translation += Vec3::new(0.1, 0.0, 0.1);
        game.frame();
    }
    assert!(game.speed(car) > 5.0, "it must drive on while its goal moves");
    game.arrive(car, 15.0);
    assert!(game.at(car).distance(game.at(marker)) < 0.6);

    game.get_mut::<Transform>(marker).translation += Vec3::new(8.0, 0.0, 8.0);
    game.run_until(15.0, |game| game.events(car) == [ARRIVED; 2]);
    assert!(game.at(car).distance(game.at(marker)) < 0.6);
}

#[test]
fn a_combination_names_several_entities_and_outlives_the_first() {
    let mut game = Game::new();
    let moving = (RigidBody::KinematicVelocityBased, Velocity::linear(Vec3::Z * 4.0), Collider::ball(0.5));
    let runner = game.spawn((moving, Transform::from_xyz(30.0, 0.6, -10.0)));
    let depot = game.spawn(Transform::from_xyz(45.0, 0.0, 45.0));
    let orders = Orders::new(move |lookup| {
        Ok(Sequence::new().then(Pursue::new(lookup.target(runner))).then(GoTo::new(lookup.target(depot))))
    });
    let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(orders));
    game.run_for(0.1);
    let part = |game: &Game| game.driver(car).behavior().downcast_ref::<Sequence>().unwrap().active();
    game.run_until(15.0, |game| part(game) == Some(1));
    assert!(game.at(car).distance(game.at(runner)) < 4.5);

    game.entity(runner).despawn();
    game.arrive(car, 20.0);
    assert!(game.at(car).distance(game.at(depot)) < 0.6);
    assert_eq!(game.events(car), [ARRIVED]);
}

#[test]
fn a_moving_target_without_a_body_is_pursued_round_a_wall() {
    let mut game = Game::new();
    game.wall([20.0, 0.0], [0.5, 15.0]);
    let marker = game.spawn(Transform::from_xyz(35.0, 0.0, 0.0));
    let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(Orders::aimed_at(marker, Pursue::new)));
    game.run_until(25.0, |game| {
        game.get_mut::<Transform>(marker).translation.x += 0.01;
        game.status(car) == Status::Arrived
    });
    assert!(game.at(car).distance(game.at(marker)) < 4.0 && game.touches() == 0);
}

#[test]
fn a_behaviour_of_the_games_own_reads_components() {
    #[derive(Component)]
    struct Fuel;

    #[derive(Clone)]
    struct WhileFuelled(FollowPath);

    impl Behavior for WhileFuelled {
        fn propose(&mut self, context: &mut Context) -> Proposal {
            let fuel = context.game::<World>().and_then(|world| world.get::<Fuel>(Entity::from_bits(context.tag())));
            if fuel.is_some() { self.0.propose(context) } else { Proposal::NoOpinion }
        }
    }

    let mut game = Game::new();
    let car =
        game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(WhileFuelled(FollowPath::new(line([0.0; 2], [15.0, 0.0])))));
    game.run_for(1.0);
    assert!(game.at(car).length() < 0.05);
    game.entity(car).insert(Fuel);
    game.arrive(car, 10.0);
}

#[test]
fn controls_can_be_edited_between_the_sets() {
    fn cut_engines(mut fleet: Single<&mut DriverFleet>) {
        fleet.iter_mut().for_each(|driver| *driver.controls_mut() = Controls::STOP);
    }
    let mut game = Game::new();
    game.add_systems(PostUpdate, cut_engines.after(WheelmanSystems::Decide).before(WheelmanSystems::Apply));
    let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(GoTo::new(ground([30.0, 0.0]))));
    game.run_for(1.0);
    assert!(game.get::<AiDriver>(car).controls().throttle() > 0.0 && game.at(car).length() < 0.05);
}

#[test]
fn the_attachment_says_which_wheels_drive_and_where_the_nose_is() {
    let mut game = Game::new();
    let driver = AiDriver::new(GoTo::new(ground([0.0, 30.0])));
    let driver = driver.with_attachment(|attachment| attachment.forward(Vec3::Z).driven([0, 1]));
    let car = game.spawn((home_made(), Transform::from_xyz(0.0, 0.7, 0.0), driver));
    game.run_for(1.5);
    let pushing = game.get::<RayCastVehicleController>(car).wheels.iter().map(|wheel| wheel.engine_force != 0.0);
    assert_eq!(pushing.collect::<Vec<_>>(), [true, true, false, false]);
    assert!(game.speed(car) > 2.0 && game.at(car).z > 1.0);
}

#[test]
fn an_ignored_obstacle_is_driven_through() {
    let touches = |class: Class| {
        let mut game = Game::new();
        let cone = (RigidBody::Dynamic, Transform::from_xyz(20.0, 0.5, 0.0), ObstacleClass(class));
        game.spawn((cone, children![(Collider::cuboid(0.3, 0.5, 0.3), Transform::default())]));
        let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(FollowPath::new(line([0.0; 2], [45.0, 0.0]))));
        game.run_until(20.0, |game| game.at(car).x > 30.0);
        assert!(!game.events(car).contains(&EventKind::Stuck));
        game.touches()
    };
    assert_eq!(touches(Class::Loose), 0);
    assert!(touches(Class::Ignored) > 0);
}
