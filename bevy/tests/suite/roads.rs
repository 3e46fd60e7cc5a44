//! Roads from a file, with traffic.

use bevy::prelude::*;
use bevy_wheelman::wheelman::roads::{Ambient, RoadNetwork, Roam, Street, StreetPlan, Travel};
use bevy_wheelman::wheelman::{Side, Up};
use bevy_wheelman::*;

use crate::game::*;

fn ring(half: f32) -> RoadNetwork {
    let corners = [[0.0, -half], [half, -half], [half, half], [-half, half], [-half, -half], [0.0, -half]];
    StreetPlan::new(Side::Right).with_street(Street::new(corners.map(ground)).unwrap()).build().unwrap()
}

#[test]
fn a_car_waits_for_its_roads_travels_in_traffic_and_takes_up_a_new_version() {
    let (mut game, folder, server) = Game::with_assets();
    let file = folder.path().join("town.json");
    ring(50.0).save(&file).unwrap();
    game.insert_resource(RoadsHandle(server.load("town.json")));
    let car = game.sedan([-20.0, -48.25], Vec3::X, AiDriver::new(Travel::new([0.0, 0.0, 48.25])));
    game.frame();
    game.await_files(|game| game.fleet().roads().is_some());
    game.run_for(0.2);
    let ambient = Ambient::default().with_nearest(30.0).and_then(|ambient| ambient.with_density(8.0)).unwrap();
    let plan = ambient.plan(game.fleet(), &[game.at(car).into()], |_| false);
    assert!(!plan.spawns.is_empty());
    let traffic = plan.spawns.iter().map(|place| {
        let facing = Up::Y.direction(place.heading).into();
        game.sedan([place.position.x, place.position.z], facing, AiDriver::new(Roam::new()))
    });
    let traffic: Vec<_> = traffic.collect();
    game.arrive(car, 60.0);
    assert!(traffic.iter().all(|&other| game.get::<AiDriver>(other).progress().unwrap().travelled() > 50.0));
    assert_eq!((game.touches(), logged()), (0, vec![]));

    ring(30.0).save(&file).unwrap();
    game.await_files(|game| game.fleet().roads().unwrap().nearest([0.0, 0.0, 50.0]).unwrap().position.z < 35.0);
}
