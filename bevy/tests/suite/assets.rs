//! Curves and paths load from files, and follow them.

use bevy::asset::LoadState;
use bevy::prelude::*;
use bevy_wheelman::wheelman::{Curve, FollowPath, Status};
use bevy_wheelman::*;

use crate::game::*;

#[test]
fn a_path_is_waited_for_and_a_new_version_keeps_the_count_of_laps() {
    let (mut game, folder, server) = Game::with_assets();
    let (file, track) = (folder.path().join("ring.path.toml"), server.load("ring.path.toml"));
    let car = game.sedan([12.0, 0.0], Vec3::NEG_Z, AiDriver::new(Orders::along(track, FollowPath::new)));
    game.run_for(1.0);
    assert_eq!((game.status(car), game.events(car)), (Status::Waiting, vec![]));

    let length =
        |game: &Game| game.driver(car).behavior().downcast_ref::<FollowPath>().map(|orders| orders.path().length());
    circle(12.0).save(&file).unwrap();
    // Bevy watches only what has loaded.
    server.reload("ring.path.toml");
    game.await_files(|game| length(game).is_some());
    game.run_until(60.0, |game| game.laps(car).len() == 1);

    circle(18.0).save(&file).unwrap();
    game.await_files(|game| length(game) > Some(100.0));
    game.run_until(60.0, |game| (game.at(car).length() - 18.0).abs() < 0.3);
    assert!(game.get::<AiDriver>(car).progress().unwrap().laps() >= 1);
    assert_eq!(logged(), Vec::<String>::new());
}

#[test]
fn a_curve_follows_its_file_and_outlasts_a_bad_edit() {
    let (mut game, folder, server) = Game::with_assets();
    let file = folder.path().join("steering.toml");
    Curve::gentle().save(&file).unwrap();
    let curve = server.load("steering.toml");
    let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::default().with_curve(curve.clone()));
    game.run_for(0.1);
    game.await_files(|game| *game.driver(car).curve() == Curve::gentle());

    std::fs::write(&file, "version = 1\nkeys = 3\n").unwrap();
    game.await_files(|_| server.load_state(&curve).is_failed());
    assert_eq!(*game.driver(car).curve(), Curve::gentle());

    Curve::sharp().save(&file).unwrap();
    game.await_files(|game| *game.driver(car).curve() == Curve::sharp());
}

#[test]
fn a_table_loads_under_any_name_and_a_bad_one_names_its_line() {
    let (mut game, folder, server) = Game::with_assets();
    std::fs::write(folder.path().join("lane.csv"), "x,y\n0,0\n30,40\n").unwrap();
    std::fs::write(folder.path().join("bad.csv"), "x,y\n0,0\n30,forty\n").unwrap();
    let [good, bad]: [Handle<PathAsset>; 2] = ["lane.csv", "bad.csv"].map(|name| server.load(name));
    game.await_files(|_| server.is_loaded(&good) && server.load_state(&bad).is_failed());
    assert_eq!(game.world().resource::<Assets<PathAsset>>().get(&good).unwrap().length(), 50.0);
    let LoadState::Failed(error) = server.load_state(&bad) else { unreachable!() };
    assert!(error.to_string().contains("bad.csv, line 3"), "{error}");
}

#[cfg(feature = "gltf")]
#[test]
fn one_part_of_a_model_is_a_path() {
    let (mut game, folder, server) = Game::with_assets();
    let model = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 3]}], "nodes": [
        {"name": "Lane", "children": [1, 2]}, {"name": "A.001"}, {"name": "A.002", "translation": [30, 0, 40]},
        {"name": "Pits", "children": [4, 5]}, {"name": "B.001"}, {"name": "B.002", "translation": [20, 0, 0]}]}"#;
    std::fs::write(folder.path().join("level.gltf"), model).unwrap();
    let part = |settings: &mut PathSettings| settings.part = Some("Lane".into());
    let lane: Handle<PathAsset> = server.load_builder().with_settings(part).load("level.gltf");
    game.await_files(|_| server.is_loaded(&lane));
    assert_eq!(game.world().resource::<Assets<PathAsset>>().get(&lane).unwrap().length(), 50.0);
}
