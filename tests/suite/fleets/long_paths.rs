use wheelman::rapier::Car;
use wheelman::{Driver, EventKind, FollowPath, GoTo, Path, PathShape, Registry, Status, Waypoint};

use super::{plain, winding};
use crate::rig::{Rig, at, follow, off_oval, oval, path};
use crate::saving::restore;

fn waypoints_passed(rig: &Rig) -> Vec<usize> {
    let passed = |kind| if let EventKind::Waypoint(index) = kind { Some(index) } else { None };
    rig.events.iter().filter_map(|event| passed(event.kind())).collect()
}

#[test]
fn a_car_drives_from_stage_to_stage_without_a_sign_of_it() {
    let (mut rig, points) = (plain(7000.0), winding(6000, 0.0));
    let id = rig.send(Car::sedan(), 30.0, &points);
    let (mut steer, mut remaining) = (0.0_f32, f32::INFINITY);
    rig.watch(230.0, |rig| {
        let driver = rig.fleet.driver(id).unwrap();
        let (x, now) = (rig.position(id).x, driver.progress().unwrap().remaining());
        assert!(now <= remaining + 0.05, "{now} m were left at {x}, after {remaining}");
        if (300.0..5800.0).contains(&x) {
            assert!(rig.speed(id) > 29.5 && (driver.controls().steer() - steer).abs() < 0.02, "at {x}");
        }
        (steer, remaining) = (driver.controls().steer(), now);
    });
    assert_eq!(rig.status(id), Status::Arrived);
    assert!((rig.position(id) - at(6000.0, points[600].1)).norm() < 0.4);
    assert_eq!(waypoints_passed(&rig), Vec::from_iter(0..=600));
}

#[test]
fn laps_of_a_long_loop_are_counted_and_end_where_it_joined() {
    let mut rig = plain(3000.0);
    let points = oval(1900.0, 150.0);
    let start = at(0.5 * (points[0].0 + points[1].0), 0.5 * (points[0].1 + points[1].1));
    let heading = (points[1].1 - points[0].1).atan2(points[1].0 - points[0].0);
    let id =
        rig.add(Car::sedan().at(start).heading(heading), 35.0, FollowPath::new(path(&points).looped()).with_laps(2));
    rig.watch(320.0, |rig| assert!(off_oval(rig.position(id), 1900.0, 150.0).abs() < 2.0));
    assert_eq!(rig.status(id), Status::Arrived);
    assert_eq!(rig.events.iter().filter(|event| matches!(event.kind(), EventKind::Lap { .. })).count(), 2);
    assert!((rig.position(id).xz() - start.xz()).norm() < 1.5, "at {}", rig.position(id));
}

#[test]
fn a_long_way_there_and_back_has_its_wait_and_its_turn() {
    let mut rig = plain(4000.0);
    let stop = |(index, &(x, left)): (usize, &(f32, f32))| {
        if index == 130 { Waypoint::new(at(x, left)).with_wait(3.0) } else { Waypoint::new(at(x, left)) }
    };
    let there_and_back = Path::from_waypoints(winding(2500, 0.0).iter().enumerate().map(stop)).unwrap();
    let id =
        rig.add(Car::sedan(), 35.0, FollowPath::new(there_and_back.with_shape(PathShape::ThereAndBack)).with_laps(1));
    let mut waited = 0.0;
    rig.watch(220.0, |rig| {
        waited += f32::from(rig.speed(id).abs() < 0.1 && (rig.position(id).x - 1300.0).abs() < 1.0) / 60.0
    });
    assert_eq!(rig.status(id), Status::Arrived);
    assert!((6.0..7.0).contains(&waited), "{waited} s");
    assert!(rig.position(id).coords.norm() < 0.5);
    assert_eq!(waypoints_passed(&rig), Vec::from_iter((0..=250).chain((0..250).rev())));
}

#[test]
fn a_car_joins_the_longest_path_anywhere_in_its_first_tick_and_again_when_it_is_moved() {
    let (mut rig, points) = (plain(60_000.0), winding(400_000, 0.0));
    let id = rig.add(Car::sedan().at(at(20_000.0, points[2000].1)), 20.0, follow(&points));
    let remaining = |rig: &Rig| rig.fleet.driver(id).unwrap().progress().unwrap().remaining();
    rig.step();
    let whole = path(&points).length();
    assert!((remaining(&rig) / whole - 0.95).abs() < 1.0e-4, "{} of {whole} m", remaining(&rig));
    rig.body(id).set_translation(at(40_000.0, points[4000].1).coords.into(), true);
    rig.wait(6.0);
    assert!((remaining(&rig) / whole - 0.9).abs() < 1.0e-3 && rig.speed(id) > 15.0);
}

#[test]
fn a_game_saved_in_a_late_stage_goes_on_from_there() {
    let (mut rig, registry) = (plain(5000.0), Registry::new());
    let id = rig.add(Car::sedan(), 35.0, follow(&winding(4500, 0.0)));
    rig.wait(70.0);
    let saved = rig.fleet.to_saved(&registry).unwrap();
    let (mut later, next) = (restore(plain(5000.0), &saved, &registry), waypoints_passed(&rig).len());
    later.run(90.0);
    assert_eq!(later.status(id), Status::Arrived);
    assert_eq!(waypoints_passed(&later), Vec::from_iter(next..=450));
}

#[test]
fn a_far_goal_on_open_ground_is_planned_a_stage_at_a_time() {
    let mut rig = plain(60_000.0);
    rig.wall((2500.0, -15.0), (2502.0, 15.0));
    let id = rig.add(Car::sedan(), 30.0, GoTo::new(at(50_000.0, 0.0)));
    rig.wait(0.5);
    assert!(rig.speed(id) > 1.0);
    rig.watch(120.0, |rig| assert!(rig.fleet.time() < 10.0 || rig.speed(id) > 25.0 || rig.position(id).x > 2000.0));
    let progress = rig.fleet.driver(id).map(Driver::progress).unwrap().unwrap();
    assert!(rig.position(id).x > 2900.0 && (progress.remaining() + rig.position(id).x - 50_000.0).abs() < 50.0);
    assert_eq!(rig.touched, None);
}
