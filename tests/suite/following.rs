//! The steering core and path following, on Rapier cars.

use approx::assert_abs_diff_eq;
use wheelman::rapier::Car;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::{
    Controls, Curve, EventKind, FollowPath, Path, PathShape, SpeedLimit, Status, Tuning, VehicleSpec, Waypoint,
    classic_tangent,
};

use crate::rig::{Rig, at, follow, off_oval, oval, path};

fn laps(straight: f32, radius: f32, laps: u32) -> FollowPath {
    FollowPath::new(path(&oval(straight, radius)).looped()).with_laps(laps)
}

fn lap_times(rig: &Rig) -> Vec<f32> {
    rig.events
        .iter()
        .filter_map(|event| if let EventKind::Lap { seconds, .. } = event.kind() { Some(seconds) } else { None })
        .collect()
}

fn waypoints_passed(rig: &Rig) -> Vec<usize> {
    rig.events
        .iter()
        .filter_map(|event| if let EventKind::Waypoint(index) = event.kind() { Some(index) } else { None })
        .collect()
}

#[test]
fn each_preset_corners_near_its_grip_and_stops_where_it_joined() {
    for spec in [VehicleSpec::sedan(), VehicleSpec::truck(), VehicleSpec::kart()] {
        let mut rig = Rig::new();
        let id = rig.add(Car::new(spec).at(at(40.0, 0.0)), 100.0, laps(100.0, 30.0, 2));
        let (mut stray, mut apex) = (0.0_f32, 0.0);
        rig.watch(90.0, |rig| {
            stray = stray.max(off_oval(rig.position(id), 100.0, 30.0));
            apex = if rig.position(id).x > 129.0 { rig.speed(id) } else { apex };
        });
        rig.assert_clean();
        assert!(stray < 0.7, "{stray}");
        assert!(apex > 0.95 * (spec.grip() * 9.81 * 30.0).sqrt(), "{apex}");
        assert!((rig.position(id) - at(40.0, 0.0)).norm() < 0.3);
        assert_eq!(lap_times(&rig).len(), 2);
    }
}

#[test]
fn the_classic_formula_keeps_its_sign_past_its_pole() {
    for speed in [25.0, 59.9, 60.0, 60.1, 200.0, f32::INFINITY] {
        assert!((-10.0..0.0).contains(&classic_tangent(0.7, 1.0, 20.0, speed)));
    }
    assert_eq!(classic_tangent(0.7, f32::NAN, 0.0, 1.0), 0.0);
}

#[test]
fn a_car_in_classic_mode_uses_the_classic_formula_and_still_stops_at_its_goal() {
    let mut rig = Rig::new();
    let id = rig.send(Car::sedan(), 20.0, &[(0.0, 0.0), (100.0, 0.0), (160.0, 60.0)]);
    *rig.fleet.driver_mut(id).unwrap().tuning_mut() = Tuning::classic().with_max_speed(20.0).unwrap();
    rig.wait(4.0);
    let throttle = rig.fleet.driver(id).unwrap().controls().throttle();
    assert_abs_diff_eq!(throttle, classic_tangent(0.7, 1.0, 20.0, rig.speed(id)), epsilon = 1e-6);
    rig.run(60.0);
    rig.assert_clean();
    assert!((rig.position(id) - at(160.0, 60.0)).norm() < 0.5);
}

#[test]
fn the_curve_presets_drive_different_lines_at_much_the_same_pace() {
    let drive = |curve: Curve| {
        let mut rig = Rig::new();
        let id = rig.add(Car::sedan(), 100.0, laps(80.0, 15.0, 1));
        *rig.fleet.driver_mut(id).unwrap().curve_mut() = curve;
        let mut widest = 0.0_f32;
        rig.watch(40.0, |rig| widest = widest.max(rig.position(id).x));
        rig.assert_clean();
        (widest, rig.fleet.time())
    };
    let [gentle, default, sharp] = [Curve::gentle(), Curve::default(), Curve::sharp()].map(drive);
    assert!(gentle.0 > default.0 + 0.15 && default.0 > sharp.0 + 0.05, "{gentle:?} {default:?} {sharp:?}");
    assert!(gentle.1 < 1.15 * default.1 && sharp.1 < 1.15 * default.1, "{gentle:?} {default:?} {sharp:?}");
}

#[test]
fn a_car_with_a_quarter_less_grip_than_it_believes_learns_in_the_first_corner() {
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 100.0, laps(150.0, 30.0, 4));
    rig.fleet.set_surface_grip(id, 0.75).unwrap();
    let (mut past_first, mut stray) = (false, 0.0_f32);
    rig.watch(150.0, |rig| {
        past_first |= rig.position(id).z < -50.0 && rig.position(id).x < 90.0;
        stray = if past_first { stray.max(off_oval(rig.position(id), 150.0, 30.0)) } else { 0.0 };
    });
    rig.assert_clean();
    assert!(stray < 2.0, "{stray}");
    assert!((0.62..0.8).contains(&rig.fleet.driver(id).unwrap().readout().grip_found()));
}

#[test]
fn a_spec_that_changes_on_the_way_is_driven_to() {
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 100.0, laps(150.0, 30.0, 2));
    let mut stray = 0.0_f32;
    rig.watch(120.0, |rig| {
        let rain = (1.04 - 0.02 * rig.fleet.time() as f32).max(0.5);
        rig.fleet.driver_mut(id).unwrap().set_spec(VehicleSpec::sedan().with_grip(rain).unwrap());
        stray = stray.max(off_oval(rig.position(id), 150.0, 30.0));
    });
    rig.assert_clean();
    assert!(stray < 1.5, "{stray}");
}

#[test]
fn limits_and_waits_are_kept_and_waypoints_are_reported_in_order() {
    let point = |x: f32| Waypoint::new(at(x, 0.0));
    let stops = [point(0.0), point(60.0).with_speed_limit(5.0), point(90.0), point(130.0).with_wait(2.0), point(160.0)];
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 20.0, FollowPath::new(Path::from_waypoints(stops).unwrap()));
    let mut waited = 0.0;
    rig.watch(40.0, |rig| {
        let (x, driver) = (rig.position(id).x, rig.fleet.driver(id).unwrap());
        if (63.0..88.0).contains(&x) {
            assert_abs_diff_eq!(rig.speed(id), 5.0, epsilon = 0.25);
            assert_eq!(driver.readout().limited_by(), SpeedLimit::Posted);
        }
        waited += f32::from((x - 130.0).abs() < 0.3 && driver.status() == Status::Waiting) / 60.0;
        assert_abs_diff_eq!(driver.progress().unwrap().remaining(), 160.0 - x, epsilon = 0.3);
    });
    rig.assert_clean();
    assert_abs_diff_eq!(waited, 2.0, epsilon = 0.2);
    assert_eq!(waypoints_passed(&rig), [0, 1, 2, 3, 4]);
    assert_eq!(rig.events.last().unwrap().kind(), EventKind::Finished(Status::Arrived));
}

#[test]
fn a_loop_reports_each_waypoint_once_a_lap_and_keeps_its_limits_across_the_seam() {
    let corners = [(0.0, 0.0), (80.0, 0.0), (80.0, 60.0), (0.0, 60.0)].map(|(x, y)| Waypoint::new(at(x, y)));
    let square = Path::from_waypoints([corners[0], corners[1].with_speed_limit(1.5), corners[2], corners[3]]).unwrap();
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan().at(at(40.0, 0.0)), 15.0, FollowPath::new(square.looped()).with_laps(2));
    rig.watch(200.0, |rig| assert!(rig.position(id).x > 10.0 || rig.speed(id) > 4.0));
    rig.assert_clean();
    assert_eq!(waypoints_passed(&rig), [1, 2, 3, 0, 1, 2, 3, 0]);
}

#[test]
fn there_and_back_turns_round_at_each_end_and_keeps_to_a_narrow_road() {
    let road =
        path(&[(0.0, 0.0), (30.0, 0.0), (60.0, 0.0)]).with_width(8.0).unwrap().with_shape(PathShape::ThereAndBack);
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 10.0, FollowPath::new(road).with_laps(2));
    rig.watch(150.0, |rig| assert!(rig.position(id).z.abs() < 3.5, "{}", rig.position(id)));
    rig.assert_clean();
    assert_eq!(waypoints_passed(&rig), [0, 1, 2, 1, 0, 1, 2, 1, 0]);
    assert!(rig.position(id).coords.norm() < 0.5);
}

#[test]
fn the_same_path_given_on_every_tick_keeps_its_progress() {
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 100.0, laps(60.0, 20.0, 2));
    rig.watch(45.0, |rig| {
        if rig.status(id) != Status::Arrived {
            rig.fleet.driver_mut(id).unwrap().set_behavior(laps(60.0, 20.0, 2));
        }
    });
    rig.assert_clean();
    assert_eq!(lap_times(&rig).len(), 2);
}

#[test]
fn a_teleported_car_goes_on_from_where_it_lands() {
    let mut rig = Rig::new();
    let id = rig.send(Car::sedan(), 15.0, &[(0.0, 0.0), (300.0, 0.0), (300.0, 20.0), (0.0, 20.0)]);
    rig.wait(3.0);
    rig.body(id)
        .set_position(Pose::from_parts(at(60.0, 20.0).into(), Rotation::from_rotation_y(std::f32::consts::PI)), true);
    rig.body(id).set_linvel(Vector::ZERO, true);
    rig.run(9.0);
    rig.assert_clean();
}

#[test]
fn a_player_takes_the_wheel_and_gives_it_back() {
    let mut rig = Rig::new();
    let id = rig.send(Car::sedan(), 10.0, &[(0.0, 0.0), (150.0, 0.0)]);
    rig.fleet.driver_mut(id).unwrap().take_wheel(Controls::new(0.2, 0.6, 0.0));
    rig.wait(4.0);
    assert!(rig.status(id) == Status::Manual && rig.position(id).z < -5.0);
    rig.fleet.driver_mut(id).unwrap().give_back_wheel();
    rig.run(30.0);
    rig.assert_clean();
}

#[test]
fn controls_can_be_edited_between_deciding_and_applying() {
    let mut rig = Rig::new();
    let id = rig.send(Car::sedan(), 10.0, &[(0.0, 0.0), (150.0, 0.0)]);
    for _ in 0..60 {
        rig.fleet.decide(&rig.world).unwrap();
        rig.fleet.driver_mut(id).unwrap().controls_mut().set_throttle(0.2);
        rig.fleet.apply(&mut rig.world);
        rig.fleet.update_vehicles(&mut rig.world);
        rig.step_world();
    }
    assert_abs_diff_eq!(rig.speed(id), 0.2 * 5.0, epsilon = 0.08);
}

#[test]
fn a_slowed_car_keeps_to_its_share_and_a_stunned_one_stands() {
    let mut rig = Rig::new();
    let id = rig.send(Car::sedan(), 10.0, &[(0.0, 0.0), (150.0, 0.0)]);
    for (share, speed) in [(0.5, 5.0), (0.0, 0.0)] {
        rig.fleet.driver_mut(id).unwrap().slow(share, 6.0).unwrap();
        rig.wait(5.9);
        assert_abs_diff_eq!(rig.speed(id), speed, epsilon = 0.1);
    }
    rig.run(20.0);
    rig.assert_clean();
    assert!(rig.events.iter().all(|event| event.kind() != EventKind::Stuck));
}

#[test]
fn random_sparse_paths_are_driven_to_their_ends() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let points: Vec<_> = (0..rng.usize(2..8)).map(|_| (rng.f32() * 80.0, rng.f32() * 80.0)).collect();
        let mut rig = Rig::new();
        let car = [Car::sedan(), Car::truck(), Car::kart()][seed as usize % 3];
        let id = rig.add(car.at(at(points[0].0, points[0].1)).heading(rng.f32() * 6.3), 15.0, follow(&points));
        rig.run(180.0);
        let end = points[points.len() - 1];
        assert_eq!(rig.fault(), None, "seed {seed}");
        assert!((rig.position(id) - at(end.0, end.1)).norm() < 0.5, "seed {seed}");
    }
}

#[test]
fn of_slowings_that_overlap_the_strongest_counts() {
    let mut rig = Rig::new();
    let id = rig.send(Car::sedan(), 10.0, &[(0.0, 0.0), (400.0, 0.0)]);
    for (share, seconds) in [(0.0, 3.0), (0.8, 1.0), (0.5, 8.0)] {
        rig.fleet.driver_mut(id).unwrap().slow(share, seconds).unwrap();
    }
    for (seconds, share) in [(2.5, 0.0), (5.0, 0.5), (4.0, 1.0)] {
        rig.wait(seconds);
        assert_eq!(rig.fleet.driver(id).unwrap().slowed_to(), share);
        assert!((rig.speed(id) - 10.0 * share).abs() < 0.2);
    }
}
