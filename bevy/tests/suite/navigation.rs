//! The navmesh resource follows the colliders.

use bevy::prelude::*;
use bevy_wheelman::wheelman::navmesh::{NavArea, NavMesh};
use bevy_wheelman::wheelman::{GoTo, VehicleSpec};
use bevy_wheelman::*;

use crate::game::*;

const START: [f32; 2] = [-40.0, 0.0];
const GOAL: [f32; 2] = [40.0, 0.0];

fn mesh(game: &Game) -> &NavMesh {
    game.world().resource::<Navigation>().mesh().unwrap()
}

fn route_length(game: &Game) -> f32 {
    mesh(game).route(ground(START), ground(GOAL)).unwrap().length()
}

#[test]
fn a_car_reaches_its_goal_round_a_wall_that_is_spawned_later() {
    let mut game = Game::new();
    game.init_resource::<Navigation>();
    let car = game.sedan(START, Vec3::X, AiDriver::new(GoTo::new(ground(GOAL))));
    game.run_for(1.5);
    assert!(game.speed(car) > 2.0 && route_length(&game) < 80.5);

    let wall = game.wall([10.0, 0.0], [0.5, 25.0]);
    game.run_until(2.0, |game| route_length(game) > 95.0);
    game.arrive(car, 30.0);
    assert!(game.at(car).distance(ground(GOAL)) < 0.6);
    assert_eq!((game.events(car), game.touches(), logged()), (vec![ARRIVED], 0, vec![]));

    game.get_mut::<Transform>(wall).translation.z = 40.0;
    game.run_until(2.0, |game| route_length(game) < 80.5);
    game.get_mut::<Transform>(wall).translation.z = 0.0;
    game.run_until(2.0, |game| route_length(game) > 95.0);
    game.entity(wall).despawn();
    game.run_until(2.0, |game| route_length(game) < 80.5);
}

#[test]
fn there_is_one_mesh_for_each_size_of_vehicle_while_the_resource_lasts() {
    let mut game = Game::new();
    game.init_resource::<Navigation>();
    for (x, spec) in [(0.0, VehicleSpec::sedan()), (10.0, VehicleSpec::truck()), (20.0, VehicleSpec::sedan())] {
        game.spawn((car(spec).unwrap(), Transform::from_xyz(x, 0.0, 0.0), AiDriver::default()));
    }
    game.run_for(0.1);
    assert_eq!((game.world().resource::<Navigation>().meshes().count(), game.fleet().navmeshes().count()), (2, 2));

    let saved = mesh(&game).clone();
    game.insert_resource(Navigation::new::<VehicleSpec>([]).with_mesh(saved));
    game.frame();
    assert!(game.fleet().navmeshes().count() == 1 && route_length(&game) < 80.5);

    game.world_mut().remove_resource::<Navigation>();
    game.frame();
    assert_eq!(game.fleet().navmeshes().count(), 0);
}

#[test]
fn areas_close_ground_and_a_new_level_is_baked_at_once() {
    let mut game = Game::new();
    game.insert_resource(Navigation::new([VehicleSpec::sedan()]));
    game.frame();
    assert!(route_length(&game) < 80.5);

    let closed = NavArea::closed([[-2.0, -30.0], [2.0, -30.0], [2.0, 30.0], [-2.0, 30.0]].map(ground)).unwrap();
    game.world_mut().resource_mut::<Navigation>().set_areas([closed]);
    game.run_until(2.0, |game| route_length(game) > 100.0);

    game.wall([20.0, 0.0], [0.5, 70.0]);
    game.world_mut().resource_mut::<Navigation>().rebake();
    game.frame();
    assert!(mesh(&game).route(ground(START), ground(GOAL)).is_err());
    assert_eq!((mesh(&game).areas().len(), game.fleet().navmeshes().count()), (1, 1));
}
