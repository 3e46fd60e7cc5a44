//! Files, saved games, rollback and a moving origin.

use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::Vector;
use wheelman::{Registry, SavedGame};

use super::*;
use crate::rollback::{copy, frame};

fn fixture(name: &str) -> String {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", name].join("/")
}

fn small() -> StreetPlan {
    let streets = [street(&[(-60.0, 0.0), (60.0, 0.0)]).with_name("High Street"), street(&[(0.0, 0.0), (0.0, 60.0)])];
    plan(streets).with_control(at(0.0, 0.0), JunctionControl::Lights).with_crossing(at(40.0, 0.0))
}

#[test]
fn a_network_comes_back_from_its_file() {
    let (folder, roads) = (tempfile::tempdir().unwrap(), small().build().unwrap());
    let file = folder.path().join("town.json");
    roads.save(&file).unwrap();
    let again = RoadNetwork::load(&file).unwrap();
    assert_eq!((again.mesh(), again.markings()), (roads.mesh(), roads.markings()));
    assert!(again.signal_heads(30.0).eq(roads.signal_heads(30.0)));

    let released = RoadNetwork::load(fixture("roads-v1.json")).unwrap();
    let lane = released.lane(released.nearest(at(30.0, -2.0)).unwrap().lane).unwrap();
    assert_eq!((released.lanes().len(), released.signal_heads(0.0).count(), lane.name()), (12, 6, "High Street"));

    let text = std::fs::read_to_string(&file).unwrap();
    for (from, to, expected) in [
        ("\"version\":1", "\"version\":2", "version 2"),
        ("\"next\":[6", "\"next\":[66", "names lane 66"),
        ("\"width\":3.5", "\"width\":-1", "its width"),
        ("\"light\":[0,0]", "\"light\":[0,9]", "names a light"),
        ("[22.0,", "[-22.0,", "signals[0]"),
    ] {
        let error =
            RoadNetwork::from_bytes("town.json", text.replacen(from, to, 1).as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with("town.json") && error.contains(expected), "{error}");
    }
}

#[test]
fn a_network_with_any_lanes_joined_to_any_others_is_refused_or_driven_without_a_panic() {
    let (text, mut rng) = (std::fs::read_to_string(fixture("roads-v1.json")).unwrap(), fastrand::Rng::with_seed(2));
    for _ in 0..60 {
        let mut record: serde_json::Value = serde_json::from_str(&text).unwrap();
        for _ in 0..8 {
            let lane = &mut record["lanes"][rng.usize(..12)];
            match rng.u8(..5) {
                0 => lane["next"] = serde_json::json!([rng.u32(..12), rng.u32(..12)]),
                1 => lane[if rng.bool() { "left" } else { "right" }] = rng.u32(..12).into(),
                2 => lane["points"][0] = lane["points"][1].clone(),
                3 => lane["turn"] = serde_json::Value::Null,
                _ => lane["points"][0][rng.usize(..3)] = (200.0 * rng.f32()).into(),
            }
        }
        let Ok(roads) = RoadNetwork::from_bytes("town.json", record.to_string().as_bytes()) else { continue };
        let mut rig = Rig::new();
        assert!(!roads.mesh().triangles.is_empty() && !roads.markings().is_empty());
        rig.fleet.set_roads(roads);
        let cars = [
            rig.add(Car::sedan().at(at(-25.0, -2.0)), 40.0, Roam::new()),
            rig.add(Car::sedan().at(at(25.0, -2.0)), 40.0, travel(2.0, 40.0)),
        ];
        rig.wait(6.0);
        assert!(cars.iter().all(|&car| !matches!(rig.status(car), Status::Faulted(_))));
    }
}

fn restored(saved: &SavedGame, registry: &Registry) -> wheelman::Result<Rig> {
    let mut rig = Rig::new();
    rig.fleet = Fleet::restore(saved, registry, |driver| {
        let state = driver.state();
        Car::sedan().at(state.position()).heading(wheelman::Up::Y.heading(state.forward())).spawn(&mut rig.world)
    })?;
    Ok(rig)
}

#[test]
fn a_saved_game_keeps_trips_closures_and_lights() {
    let roads = RoadNetwork::load(fixture("roads-v1.json")).unwrap();
    let mut rig = Rig::new();
    rig.fleet.set_roads(roads.clone());
    let car = rig.sedan((-50.0, -2.0), travel(2.0, 45.0).with_character(Character::careful()));
    rig.sedan((50.0, 2.0), Roam::new());
    let (approach, closed) = (rig.lane_at(-50.0, -2.0), rig.lane_at(50.0, -2.0));
    rig.fleet.roads_mut().unwrap().set_light(approach, Some(Light::Red)).unwrap();
    rig.fleet.roads_mut().unwrap().set_closed(closed, true).unwrap();
    rig.wait(4.0);
    let saved = rig.fleet.to_saved(&Registry::new()).unwrap();
    for saved in [saved, SavedGame::load(fixture("saved-roads-v1.json")).unwrap()] {
        let fault = |registry| restored(&saved, &registry).err().unwrap().to_string();
        assert!(fault(Registry::new()).contains("with_roads"));
        assert!(fault(Registry::new().with_roads(&crossroads().build().unwrap())).contains("other lanes"));
        let mut rig = restored(&saved, &Registry::new().with_roads(&roads)).unwrap();
        rig.wait(15.0);
        assert!(rig.position(car).x < -13.0 && rig.roads().lane(closed).unwrap().is_closed());
        rig.fleet.roads_mut().unwrap().set_light(approach, None).unwrap();
        rig.see_home(car, 70.0);
    }
}

#[test]
fn a_clone_drives_on_alike_and_so_does_a_town_whose_origin_moves() {
    let mut rig = town(grid(Side::Right, 3).with_control(at(90.0, 90.0), JunctionControl::Lights));
    let cars = rig.populate(16, 5, 7);
    rig.wait(9.0);
    let (mut clone, mut moved, origin) = (copy(&rig), copy(&rig), Vector::new(256.0, 0.0, -128.0));
    moved.world.bodies.iter_mut().for_each(|(_, body)| body.set_translation(body.translation() - origin, false));
    moved.fleet.shift_origin(origin.to_array()).unwrap();
    assert_eq!(moved.roads().origin(), [256.0, 0.0, -128.0]);
    for step in 0..900 {
        [&mut rig, &mut clone, &mut moved].into_iter().for_each(Rig::step);
        assert!(frame(&rig.fleet) == frame(&clone.fleet), "at step {step}");
        let apart = |&car: &DriverId| (Vector::from(rig.position(car) - moved.position(car)) - origin).length();
        assert!(step > 120 || cars.iter().map(apart).all(|metres| metres < 0.5), "at step {step}");
    }
    assert_eq!(moved.touched, None);
}
