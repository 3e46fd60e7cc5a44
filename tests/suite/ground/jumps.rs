use wheelman::navmesh::NavLink;
use wheelman::rapier::Car;
use wheelman::rapier::rapier3d::prelude::Vector;
use wheelman::*;

use super::up;
use crate::rig::{Rig, at};

const DECK: f32 = 6.0;
const LIP: (f32, f32) = (100.0, DECK + 1.5);

/// A ramp and the far side of a gap, high over the floor.
fn stunt(gap: f32) -> Rig {
    let mut rig = Rig::new();
    rig.road(&[(-60.0, DECK), (84.0, DECK), (88.0, DECK + 0.2), (92.0, DECK + 0.6), LIP], 30.0);
    rig.road(&[(LIP.0 + gap, DECK), (260.0, DECK)], 30.0);
    rig
}

fn over(gap: f32) -> FollowPath {
    let profile = [(-40.0, DECK), (86.0, DECK), LIP, (LIP.0 + gap, DECK), (230.0, DECK)];
    FollowPath::new(Path::new(profile.map(|(x, height)| up(x, 0.0, height))).unwrap())
}

#[track_caller]
fn assert_across(rig: &Rig, id: DriverId) {
    let at = rig.position(id);
    assert!(rig.status(id) == Status::Arrived && (at.y - DECK).abs() < 0.3, "{} at {at}", rig.status(id));
}

#[test]
fn a_gap_under_a_path_is_jumped_from_far_off_or_after_backing_up() {
    for (start, backs_up) in [(-40.0, false), (78.0, true)] {
        let mut rig = stunt(12.0);
        let id = rig.add(Car::sedan().at(up(start, 0.0, DECK)), 40.0, over(12.0));
        let mut least = start;
        rig.watch(60.0, |rig| least = least.min(rig.position(id).x));
        assert_across(&rig, id);
        assert_eq!(least < start - 5.0, backs_up);
    }
}

#[test]
fn a_car_that_cannot_make_a_jump_stops_and_says_why() {
    let mut rig = stunt(25.0);
    let id = rig.add(Car::sedan().at(up(-40.0, 0.0, DECK)), 12.0, over(25.0));
    rig.run(40.0);
    let (driver, at) = (rig.fleet.driver(id).unwrap(), rig.position(id));
    assert!(driver.status() == Status::Blocked && (85.0..98.0).contains(&at.x), "{} at {at}", driver.status());
    let why = rig.fleet.explain(id, |_| "").unwrap();
    assert!(why.contains("the jump needs"), "{why}");
}

#[test]
fn a_fast_car_waits_for_a_slow_one_to_clear_the_run_up() {
    let mut rig = stunt(12.0);
    let slow = [up(30.0, 0.0, DECK), up(70.0, 0.0, DECK), up(80.0, 12.0, DECK)];
    rig.add(Car::sedan().at(slow[0]), 3.0, FollowPath::new(Path::new(slow).unwrap()));
    let id = rig.add(Car::sedan().at(up(-40.0, 0.0, DECK)), 40.0, over(12.0));
    rig.run(70.0);
    assert_across(&rig, id);
}

#[test]
fn a_path_into_ground_that_is_not_loaded_stops_the_car_until_it_is() {
    let mut rig = Rig::bare();
    rig.road(&[(-10.0, 0.0), (150.0, 0.0)], 20.0);
    let id = rig.send(Car::sedan(), 30.0, &[(0.0, 0.0), (400.0, 0.0)]);
    rig.wait(20.0);
    assert!(rig.status(id) == Status::Blocked && (135.0..148.0).contains(&rig.position(id).x), "{}", rig.position(id));
    rig.road(&[(150.0, 0.0), (420.0, 0.0)], 20.0);
    rig.wait(30.0);
    rig.assert_clean();
}

#[test]
fn a_car_that_is_knocked_off_is_lost_and_respawns_with_room_for_its_jump() {
    let mut rig = stunt(12.0);
    let id = rig.add(Car::sedan().at(up(-40.0, 0.0, DECK)), 40.0, over(12.0));
    while rig.position(id).x < 104.0 {
        rig.step();
        assert!(rig.fleet.time() < 30.0);
    }
    rig.body(id).set_linvel(Vector::ZERO, true);
    rig.wait(2.0);
    assert_eq!(rig.status(id), Status::Lost);
    let pose = rig.fleet.respawn_pose(id, &rig.world).unwrap().unwrap();
    rig.body(id).set_position(pose, true);
    rig.body(id).set_linvel(Vector::ZERO, true);
    rig.body(id).set_angvel(Vector::ZERO, true);
    rig.wait(0.5);
    rig.watch(30.0, |rig| assert!(rig.speed(id) > -0.5, "it had to back up"));
    assert_across(&rig, id);
}

#[test]
fn nothing_respawns_where_waypoints_bar_it() {
    let mut rig = Rig::new();
    rig.road(&[(-10.0, DECK), (200.0, DECK)], 8.0);
    let waypoints = [0.0, 40.0, 190.0].map(|x| Waypoint::new(up(x, 0.0, DECK)).with_no_respawn(x == 40.0));
    let id =
        rig.add(Car::sedan().at(up(0.0, 0.0, DECK)), 15.0, FollowPath::new(Path::from_waypoints(waypoints).unwrap()));
    rig.wait(11.0);
    rig.body(id).set_translation(Vector::new(140.0, DECK, 20.0), true);
    rig.wait(2.0);
    let pose = rig.fleet.respawn_pose(id, &rig.world).unwrap().unwrap();
    assert!((25.0..43.0).contains(&pose.translation.x), "{pose:?}");
}

fn linked(gap: f32) -> (Rig, NavMeshId) {
    let mut rig = Rig::bare();
    rig.road(&[(0.0, DECK), (84.0, DECK), (88.0, DECK + 0.2), (92.0, DECK + 0.6), LIP], 40.0);
    rig.road(&[(LIP.0 + gap, DECK), (200.0, DECK)], 40.0);
    let mesh = rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    let link = NavLink::new(up(LIP.0, 0.0, LIP.1), up(LIP.0 + gap, 0.0, DECK)).unwrap();
    rig.fleet.navmesh_mut(mesh).unwrap().set_links([link]).unwrap();
    (rig, mesh)
}

#[test]
fn go_to_takes_a_link_from_any_start_to_any_goal() {
    for seed in 0..8 {
        let ((mut rig, _), mut rng) = (linked(10.0), fastrand::Rng::with_seed(seed));
        let car = Car::sedan().at(up(8.0 + 70.0 * rng.f32(), 24.0 * rng.f32() - 12.0, DECK)).heading(6.3 * rng.f32());
        let id = rig.add(car, 30.0, GoTo::new(up(118.0 + 70.0 * rng.f32(), 24.0 * rng.f32() - 12.0, DECK)));
        rig.run(90.0);
        assert_eq!(rig.status(id), Status::Arrived, "seed {seed}: {}", rig.position(id));
    }
}

#[test]
fn a_link_leads_one_way_and_only_for_cars_that_can_fly_it() {
    for (from, to, speed) in [(180.0, 20.0, 30.0), (20.0, 180.0, 8.0)] {
        let (mut rig, _) = linked(10.0);
        let id = rig.add(Car::sedan().at(up(from, 0.0, DECK)), speed, GoTo::new(up(to, 0.0, DECK)));
        rig.run(10.0);
        assert_eq!(rig.status(id), Status::Unreachable(Unreachable::NoConnection));
    }
}

#[test]
fn a_link_that_is_taken_away_is_given_up_and_taken_again_when_it_is_back() {
    let (mut rig, mesh) = linked(10.0);
    let id = rig.add(Car::sedan().at(up(8.0, 0.0, DECK)), 30.0, GoTo::new(up(180.0, 0.0, DECK)));
    rig.wait(2.0);
    let links = rig.fleet.navmesh(mesh).unwrap().links().to_vec();
    rig.fleet.navmesh_mut(mesh).unwrap().set_links([]).unwrap();
    rig.wait(15.0);
    assert!(matches!(rig.status(id), Status::Unreachable(_)) && rig.position(id).x < LIP.0, "{}", rig.position(id));
    rig.fleet.navmesh_mut(mesh).unwrap().set_links(links).unwrap();
    rig.wait(50.0);
    assert_across(&rig, id);
}

#[test]
fn go_to_drops_off_two_terraces_in_a_row() {
    let mut rig = Rig::bare();
    for (index, height) in [2.0, 1.0, 0.0].into_iter().enumerate() {
        rig.block((90.0 * index as f32, -30.0), (90.0 * (index + 1) as f32, 30.0), -1.0, height);
    }
    let mesh = rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    let drop = |x, left, height| NavLink::new(up(x, left, height), up(x + 1.5, left, height - 1.0)).unwrap();
    rig.fleet.navmesh_mut(mesh).unwrap().set_links([drop(90.0, 10.0, 2.0), drop(180.0, -5.0, 1.0)]).unwrap();
    let route = rig.fleet.navmesh(mesh).unwrap().route(up(10.0, 0.0, 2.0), up(250.0, 0.0, 0.0)).unwrap();
    assert!(route.points().contains(&up(180.0, -5.0, 1.0)) && (240.0..246.0).contains(&route.length()), "{route:?}");
    let id = rig.add(Car::sedan().at(up(10.0, 0.0, 2.0)), 25.0, GoTo::new(up(250.0, 0.0, 0.0)));
    rig.run(60.0);
    assert_eq!(rig.status(id), Status::Arrived, "{}", rig.position(id));
}

#[test]
fn a_path_off_a_terrace_is_taken_fast_enough_to_clear_the_belly() {
    let mut rig = Rig::new();
    rig.block((-10.0, -10.0), (60.0, 10.0), 0.0, 0.8);
    let path = Path::new([up(0.0, 0.0, 0.8), at(120.0, 0.0)]).unwrap();
    let id = rig.add(Car::sedan().at(up(0.0, 0.0, 0.8)), 20.0, FollowPath::new(path));
    rig.run(20.0);
    assert_eq!(rig.status(id), Status::Arrived, "{}", rig.position(id));
}

#[test]
fn a_slot_between_planks_is_no_gap() {
    let mut rig = Rig::bare();
    for plank in 0..80 {
        rig.block(
            (plank as f32 - 10.0, -5.0),
            (plank as f32 - if plank % 7 == 0 { 9.3 } else { 9.06 }, 5.0),
            -0.2,
            0.0,
        );
    }
    let id = rig.send(Car::sedan(), 4.0, &[(0.0, 0.0), (60.0, 0.0)]);
    rig.run(25.0);
    assert_eq!(rig.status(id), Status::Arrived, "{}", rig.position(id));
}

#[cfg(feature = "racing")]
#[test]
fn a_racer_that_falls_is_lost_and_does_not_race_on_under_its_track() {
    let mut rig = Rig::new();
    let ring = |radius: f32, step: u8| {
        let (sin, cos) = (f32::from(step) * 5.0).to_radians().sin_cos();
        up(radius * sin, 60.0 - radius * cos, DECK)
    };
    rig.ribbon((0..=72).map(|step| [ring(54.0, step), ring(66.0, step)]));
    let track = Path::new((0..72).map(|step| ring(60.0, step))).unwrap().looped().with_width(12.0).unwrap();
    let line = racing::RacingLine::new(&track, &VehicleSpec::sedan()).unwrap();
    let id = rig.add(Car::sedan().at(ring(60.0, 0)), 20.0, Race::new(&line));
    rig.wait(5.0);
    let under = rig.body(id).translation() - 2.5 * Vector::Y;
    rig.body(id).set_translation(under, true);
    rig.wait(2.0);
    assert_eq!(rig.status(id), Status::Lost);
    rig.wait(8.0);
    assert!(rig.status(id) == Status::Lost && rig.speed(id).abs() < 0.1);
}

fn nearing(rig: &mut Rig, id: DriverId, x: f32) {
    while rig.position(id).x < x {
        rig.step();
        assert!(rig.fleet.time() < 30.0);
    }
}

#[test]
fn new_orders_or_a_slowing_never_brake_a_car_into_the_gap() {
    for (index, x) in (60..112).step_by(4).enumerate() {
        let (mut rig, _) = linked(12.0);
        let id = rig.add(Car::sedan().at(up(10.0, 0.0, DECK)), 24.0, GoTo::new(up(190.0, 0.0, DECK)));
        nearing(&mut rig, id, x as f32);
        let driver = rig.fleet.driver_mut(id).unwrap();
        match index % 2 {
            0 => driver.set_behavior(GoTo::new(up(175.0, 5.0, DECK))),
            _ => driver.slow(0.4, 5.0).unwrap(),
        }
        rig.wait(45.0);
        assert_across(&rig, id);
    }
}

#[test]
fn a_car_that_is_stunned_into_the_gap_is_soon_lost_and_respawns_before_its_run() {
    let mut rig = Rig::bare();
    rig.road(&[(-60.0, DECK), (84.0, DECK), (88.0, DECK + 0.2), (92.0, DECK + 0.6), LIP], 30.0);
    rig.road(&[(LIP.0 + 12.0, DECK), (260.0, DECK)], 30.0);
    let id = rig.add(Car::sedan().at(up(-40.0, 0.0, DECK)), 22.0, over(12.0));
    nearing(&mut rig, id, 82.0);
    rig.fleet.driver_mut(id).unwrap().slow(0.0, 3.0).unwrap();
    nearing(&mut rig, id, LIP.0 + 1.0);
    rig.wait(2.0);
    assert_eq!(rig.status(id), Status::Lost);
    assert!(rig.fleet.respawn_pose(id, &rig.world).unwrap().unwrap().translation.x < 70.0);
}

#[test]
fn a_car_with_no_line_is_lost_after_a_long_fall() {
    let mut rig = Rig::new();
    let deck = rig.road(&[(-10.0, 10.0), (200.0, 10.0)], 8.0);
    let id = rig.add(Car::sedan().at(up(0.0, 0.0, 10.0)), 10.0, Seek::new(up(190.0, 0.0, 10.0)));
    rig.wait(4.0);
    rig.world.bodies[deck].set_enabled(false);
    rig.wait(2.0);
    assert_eq!(rig.status(id), Status::Lost);
}

#[test]
fn a_jump_is_taken_only_as_fast_as_leaves_room_to_stop() {
    for (room, is_walled, jumps) in [(16.0, true, false), (45.0, true, true), (16.0, false, false), (45.0, false, true)]
    {
        let (mut rig, far) = (Rig::new(), LIP.0 + 12.0);
        rig.road(&[(-60.0, DECK), (84.0, DECK), (88.0, DECK + 0.2), (92.0, DECK + 0.6), LIP], 30.0);
        rig.road(&[(far, DECK), (far + room + f32::from(is_walled), DECK)], 30.0);
        if is_walled {
            rig.block((far + room, -15.0), (far + room + 1.0, 15.0), DECK, DECK + 3.0);
        }
        let id = rig.add(Car::sedan().at(up(-40.0, 0.0, DECK)), 40.0, over(12.0));
        rig.wait(20.0);
        let at = rig.position(id);
        assert!(at.y > DECK - 0.1 && at.x < far + room - 2.2 && (at.x > far) == jumps, "{room} {is_walled}: {at}");
    }
}

#[test]
fn a_run_up_that_is_too_short_is_explained() {
    let mut rig = stunt(12.0);
    rig.block((76.0, -15.0), (77.0, 15.0), DECK, DECK + 3.0);
    let id = rig.add(Car::sedan().at(up(81.0, 0.0, DECK)), 40.0, over(12.0));
    rig.run(20.0);
    let said = rig.fleet.explain(id, |_| "").unwrap();
    assert!(said.starts_with("blocked: the jump needs a run of"), "{said}");
}

#[cfg(feature = "racing")]
#[test]
fn racers_who_are_held_up_on_a_run_up_all_get_over() {
    for x in [30.0, 45.0, 55.0, 62.0] {
        let mut rig = stunt(12.0);
        let profile = [(-40.0, DECK), (86.0, DECK), LIP, (LIP.0 + 12.0, DECK), (200.0, DECK)];
        let track = Path::new(profile.map(|(x, height)| up(x, 0.0, height))).unwrap().with_width(12.0).unwrap();
        let line = racing::RacingLine::new(&track, &VehicleSpec::sedan()).unwrap();
        let cars = [(-20.0, 2.5), (-28.0, -2.5), (-36.0, 2.5)]
            .map(|(x, left)| rig.add(Car::sedan().at(up(x, left, DECK)), 22.0, Race::new(&line)));
        nearing(&mut rig, cars[0], x);
        rig.fleet.driver_mut(cars[0]).unwrap().slow(0.0, 3.0).unwrap();
        rig.run(90.0);
        cars.iter().for_each(|&id| assert_across(&rig, id));
    }
}
