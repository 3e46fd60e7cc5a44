//! A file of each saved format, as a release wrote it. Later releases must open them, so they are never rewritten:
//! a new version of a format gets a new file.

use std::path::PathBuf;

use wheelman::*;

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", name].iter().collect()
}

#[test]
fn curve_v1() {
    let keys = [
        Key::new(0.0, 0.0).with_interpolation(Interpolation::Linear),
        Key::new(0.25, 0.5).with_tangents(2.0, 0.5),
        Key::new(0.75, 0.875).with_interpolation(Interpolation::Step),
        Key::new(1.0, 1.0),
    ];
    let curve = Curve::load(fixture("curve-v1.toml")).unwrap();
    assert_eq!(curve.keys(), keys);
    assert_eq!([0.125, 0.9].map(|x| curve.sample(x)), [0.25, 0.875]);
}

#[test]
fn path_v1() {
    let waypoints = [
        Waypoint::new([0.0, 0.0, 0.0]),
        Waypoint::new([60.0, 1.0, 0.0]).with_edges(4.0, 3.5).with_speed_limit(12.0),
        Waypoint::new([60.0, 0.0, 40.0]).with_wait(2.0).with_bank(10.0_f32.to_radians()),
    ];
    let path = Path::load(fixture("path-v1.toml")).unwrap();
    assert_eq!((path.shape(), path.waypoints()), (PathShape::Loop, &waypoints[..]));
    #[cfg(feature = "navmesh")]
    assert_eq!(postcard::from_bytes::<Path>(&postcard::to_stdvec(&path).unwrap()).unwrap(), path);
}

#[test]
fn tuning_v1() {
    let tuning = Tuning::load(fixture("tuning-v1.toml")).unwrap();
    assert_eq!((tuning.steering(), tuning.pedals()), (SteeringMode::Classic, PedalMode::Classic));
    assert_eq!([tuning.max_speed(), tuning.effort(), tuning.pedal_gain()], [25.0, 0.75, 0.7]);

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("again.toml");
    tuning.save(&file).unwrap();
    assert_eq!(Tuning::load(file).unwrap(), tuning);
    for (text, expected) in
        [("version = 2", "version 2"), ("effort = 1", "no version"), ("version = 1\neffort = 9", "effort")]
    {
        let error = Tuning::from_bytes("t.toml", text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with("t.toml") && error.contains(expected), "{error}");
    }
}

#[test]
fn handling_v1() {
    use handling::Quantity::*;

    let known = handling::Handling::load(fixture("handling-v1.toml")).unwrap();
    let at_30 = [Grip, SteeringLag, Drift, Traction, Braking, Engine, Brakes, PedalLag]
        .map(|quantity| known.at(quantity, 30.0));
    assert_eq!(at_30, [1.625, 0.125, 0.25, 0.5, 0.75, 6.5, 14.0, 0.0625].map(Some));
    assert_eq!(known.at(Lock, 50.0), Some(5.0_f32.to_radians()));
    assert!(known.is_stated(Lock) && !known.is_stated(Drift));
}

/// Of the built-in sedan.
#[cfg(feature = "rapier")]
#[test]
fn calibration_v1() {
    let found = rapier::Calibration::load(fixture("calibration-v1.toml")).unwrap();
    assert_eq!(
        [found.spec().mass(), found.spec().grip(), found.tuning().braking_distance()],
        [1200.0, 1.04, 220.09132]
    );
    assert_eq!((found.measured().braking(), found.measured().rolls_over()), (9.814108, false));
    assert_eq!((found.curve().keys().len(), found.curve().sample(0.25)), (2, 0.25));
}

/// A field of 40 m by 30 m with a wall across most of it, and dear ground in a corner.
#[cfg(feature = "navmesh")]
#[test]
fn navmesh_v1() {
    let mesh = navmesh::NavMesh::load(fixture("navmesh-v1.bin")).unwrap();
    assert_eq!(mesh.areas().iter().map(navmesh::NavArea::cost).collect::<Vec<_>>(), [Some(3.0)]);
    let route = mesh.route([5.0, 0.0, 5.0], [35.0, 0.0, 5.0]).unwrap();
    assert!(route.points().iter().any(|point| point.z > 20.0) && (42.0..50.0).contains(&route.length()), "{route:?}");
}

/// Two terraces, with a drop from the upper one.
#[cfg(feature = "navmesh")]
#[test]
fn navmesh_v2() {
    let mesh = navmesh::NavMesh::load(fixture("navmesh-v2.bin")).unwrap();
    assert_eq!((mesh.settings().easy_slope(), mesh.settings().easy_kink()), (0.25, 0.125));
    assert_eq!(
        (mesh.settings().groups(), mesh.settings().grid_origin()),
        (Some(world::Groups::new(1, 6)), [0.0, 0.25])
    );
    assert_eq!(mesh.links().iter().map(navmesh::NavLink::cost).collect::<Vec<_>>(), [2.0]);
    let (upper, lower) = ([5.0, 2.0, 6.0], [35.0, 0.0, 6.0]);
    assert!(mesh.route(upper, lower).is_ok() && mesh.route(lower, upper).is_err());
}

/// Eight seconds into a game with a lapping truck, a chase of it, an errand and a race.
#[cfg(all(feature = "rapier", feature = "racing"))]
#[test]
fn saved_game_v1() {
    use crate::rig::{Rig, at, oval, path};
    use crate::saving::{Charge, restore};

    let track: Vec<_> = oval(60.0, 25.0).iter().map(|&(x, left)| (x, left + 200.0)).collect();
    let line =
        racing::RacingLine::new(&path(&track).looped().with_width(14.0).unwrap(), &VehicleSpec::sedan()).unwrap();
    let registry = Registry::new().with_behavior::<Charge>("charge").with_racing_line("oval", &line);
    let saved = SavedGame::load(fixture("saved-game-v1.json")).unwrap();
    assert!((saved.time() - 8.0).abs() < 0.02);
    assert_eq!(saved.drivers().map(|driver| driver.tag()).collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
    let ids: Vec<_> = saved.drivers().map(|driver| driver.id()).collect();

    let mut rig = restore(Rig::new(), &saved, &registry);
    let driver = |index: usize| rig.fleet.driver(ids[index]).unwrap();
    assert_eq!((driver(0).spec().length(), driver(0).tuning().max_speed(), driver(0).priority()), (8.0, 7.0, 2));
    assert!(driver(0).progress().unwrap().travelled() > 20.0);
    assert_eq!(driver(1).behavior().downcast_ref::<Pursue>().unwrap().target(), ids[0].into());
    assert_eq!(driver(2).behavior().downcast_ref::<Sequence>().unwrap().active(), Some(1));
    assert_eq!(driver(3).behavior().downcast_ref::<Race>().unwrap().laps(), Some(1));
    // The last holds one of each remaining kind of behaviour.
    assert_eq!(driver(4).behavior().downcast_ref::<Sequence>().unwrap().parts().len(), 22);

    for id in [ids[1], ids[4]] {
        rig.fleet.despawn(id, &mut rig.world).unwrap();
    }
    rig.run(60.0);
    rig.assert_clean();
    assert!(rig.position(ids[0]).coords.norm() < 1.0 && (rig.position(ids[2]) - at(90.0, -60.0)).norm() < 1.0);
}

/// Two named cars, in their second lap of three.
#[cfg(all(feature = "rapier", feature = "racing"))]
#[test]
fn standings_v1() {
    use crate::rig::{oval, path};

    let track = path(&oval(60.0, 25.0)).looped().with_width(14.0).unwrap();
    let line = racing::RacingLine::new(&track, &VehicleSpec::sedan()).unwrap();
    let saved = serde_json::from_slice(&std::fs::read(fixture("standings-v1.json")).unwrap()).unwrap();
    let standings = racing::Standings::<String>::restore(&saved, &line).unwrap();
    for (standing, (name, seconds)) in standings.order().iter().zip([("Birch", 16.0), ("Ash", 20.0)]) {
        assert_eq!((standing.car().as_str(), standing.laps()), (name, 1));
        assert!((standing.best_lap().unwrap() - seconds).abs() < 0.3, "{standing:?}");
    }
    assert_eq!(standings.order().len(), 2);
}
