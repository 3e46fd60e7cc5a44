use wheelman::rapier::rapier3d::parry::utils::Array2;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet, Vehicle, Viewer};
use wheelman::{Controls, DriverId, FollowPath, GoTo, Park, Path, Registry, Status, VehicleSpec, Waypoint};

use super::{plain, winding};
use crate::rig::{Rig, at};
use crate::rollback::copy;

fn is_far(rig: &Rig, id: DriverId) -> bool {
    let is_far = rig.fleet.driver(id).unwrap().is_far();
    assert_eq!(rig.world.bodies[rig.fleet.chassis(id).unwrap()].is_enabled(), !is_far);
    is_far
}

fn watch_from(rig: &mut Rig, x: f32, range: f32) {
    rig.fleet.set_viewers([Viewer::new(at(x, 0.0), range).unwrap()]);
}

/// A car that is far, and well on its way.
fn gliding() -> (Rig, DriverId) {
    let mut rig = plain(2000.0);
    let id = rig.send(Car::sedan(), 15.0, &[(0.0, 0.0), (1500.0, 0.0)]);
    rig.fleet.set_viewers([]);
    rig.wait(8.0);
    assert!(is_far(&rig, id) && rig.speed(id) > 14.5);
    (rig, id)
}

/// Asserts that a car's velocity changes by no more than `most` m/s² for some seconds, and returns whether it had physics.
fn assert_smooth(rig: &mut Rig, id: DriverId, seconds: f64, most: f32) -> bool {
    let mut before = None;
    rig.watch(seconds, |rig| {
        let body = &rig.world.bodies[rig.fleet.chassis(id).unwrap()];
        let now = (!is_far(rig, id)).then(|| (body.linvel(), body.angvel()));
        if let Some(((velocity, spin), (then, spun))) = now.zip(std::mem::replace(&mut before, now)) {
            let jolt = 60.0 * (velocity - then).length().max((spin - spun).length());
            assert!(jolt < most, "{jolt} at {} s", rig.fleet.time());
        }
    });
    before.is_some()
}

#[test]
fn no_car_is_far_until_there_are_viewers_nor_after_they_are_cleared() {
    let mut rig = plain(2000.0);
    let id = rig.send(Car::sedan(), 15.0, &winding(1000, 0.0));
    rig.watch(2.0, |rig| assert!(!is_far(rig, id)));
    watch_from(&mut rig, -500.0, 100.0);
    rig.wait(2.0);
    assert!(is_far(&rig, id));
    rig.fleet.clear_viewers();
    rig.step();
    assert!(!is_far(&rig, id) && rig.fleet.viewers().is_none());
    assert!(Viewer::new([f32::NAN, 0.0, 0.0], 1.0).is_err() && Viewer::new([0.0; 3], -1.0).is_err());
}

#[test]
fn a_far_trip_takes_as_long_as_a_physical_one_and_ends_at_its_goal() {
    for (car, speed) in [(Car::sedan(), 12.0), (Car::sedan(), 35.0), (Car::truck(), 15.0), (Car::kart(), 14.0)] {
        let [physical, far] = [false, true].map(|is_unseen| {
            let mut rig = plain(1000.0);
            rig.wall((200.0, 185.0), (202.0, 210.0));
            let given = rig.send(car, speed, &[(0.0, 0.0), (200.0, 0.0), (200.0, 60.0), (330.0, 90.0), (400.0, 20.0)]);
            let found = rig.add(car.at(at(100.0, 200.0)), speed, GoTo::new(at(300.0, 200.0)));
            is_unseen.then(|| rig.fleet.set_viewers([]));
            let (mut times, mut far_ticks) = ([0.0; 2], 0.0);
            rig.watch(90.0, |rig| {
                for (time, id) in
                    times.iter_mut().zip([given, found]).filter(|(_, id)| rig.status(*id) != Status::Arrived)
                {
                    (*time, far_ticks) = (rig.fleet.time(), far_ticks + f64::from(is_far(rig, id)));
                }
            });
            for (id, goal) in [(given, at(400.0, 20.0)), (found, at(300.0, 200.0))] {
                let why = rig.fleet.explain(id, |_| "a car").unwrap();
                assert!(
                    (rig.position(id) - goal).norm() < 1.1 && rig.status(id) == Status::Arrived,
                    "{why} at {} at {speed}, {is_unseen}",
                    rig.position(id)
                );
            }
            assert_eq!(far_ticks > 50.0 * (times[0] + times[1]), is_unseen);
            times
        });
        let is_alike = |(far, physical): (f64, f64)| (far / physical - 1.0).abs() < 0.05;
        assert!(far.into_iter().zip(physical).all(is_alike), "{far:?} against {physical:?} at {speed}");
    }
}

#[test]
fn a_car_has_its_physics_before_it_comes_into_range_and_takes_them_up_smoothly() {
    let mut rig = plain(2000.0);
    let id = rig.send(Car::sedan(), 15.0, &winding(1000, 0.0));
    watch_from(&mut rig, 400.0, 100.0);
    rig.wait(10.0);
    assert!(is_far(&rig, id));
    assert!(assert_smooth(&mut rig, id, 12.0, 3.0));
    rig.watch(25.0, |rig| assert!(!is_far(rig, id) || rig.position(id).x > 500.0));
    assert!(is_far(&rig, id));
}

#[test]
fn a_cut_of_the_camera_finds_the_car_where_it_should_be_by_now() {
    for delay in 0..5 {
        let (mut rig, id) = gliding();
        let decided = rig.position(id).x;
        while rig.position(id).x == decided {
            rig.step();
        }
        let (x, time) = (rig.position(id).x, rig.fleet.time());
        (0..6 * delay).for_each(|_| rig.step());
        watch_from(&mut rig, x, 50.0);
        rig.step();
        let expected = x + 15.0 * (rig.fleet.time() - time) as f32;
        assert!(!is_far(&rig, id) && (rig.position(id).x - expected).abs() < 0.1);
        assert!(assert_smooth(&mut rig, id, 1.0, 2.0));
    }
}

#[test]
fn on_hills_it_comes_back_on_its_wheels() {
    let height = |x: f32, z: f32| 5.0 * (x / 45.0).sin() + 3.0 * (z / 60.0).sin();
    for x in [150.0, 190.0, 230.0, 270.0] {
        let mut rig = Rig::bare();
        let along = |index: usize| 2.0 * index as f32 - 400.0;
        let heights = (0..401 * 401).map(|cell| height(along(cell / 401), along(cell % 401))).collect();
        rig.fix(ColliderBuilder::heightfield(Array2::new(401, 401, heights), Vector::new(800.0, 1.0, 800.0)));
        let id = rig.send(Car::sedan().at([0.0, 0.3, 0.0]), 12.0, &[(0.0, 0.0), (390.0, 0.0)]);
        watch_from(&mut rig, x + 40.0, 40.0);
        rig.wait(8.0);
        assert!(is_far(&rig, id) && (rig.position(id).y - height(rig.position(id).x, 0.0)).abs() < 0.1);
        assert!(assert_smooth(&mut rig, id, f64::from(x) / 12.0 - 5.0, 4.5));
    }
}

#[test]
fn a_players_car_or_a_loose_body_meets_a_physical_car() {
    let (mut rig, id) = gliding();
    let player = rig.add(Car::sedan().at(at(400.0, 4.0)).heading(std::f32::consts::PI).speed(20.0), 30.0, Park);
    rig.fleet.driver_mut(player).unwrap().take_wheel(Controls::new(0.0, 0.3, 0.0));
    let (resting, rolling) = (at(600.0, 0.0), at(900.0, 2.0));
    for (place, speed) in [(resting, 0.0), (rolling, 1.0)] {
        let body = RigidBodyBuilder::dynamic()
            .translation(Vector::from(place.coords) + Vector::Y * 0.3)
            .linvel(Vector::X * speed);
        rig.world.insert(body, ColliderBuilder::ball(0.3).mass(3.0));
    }
    let (mut met, mut far_between) = (0, 0);
    rig.watch(70.0, |rig| {
        let others = rig
            .world
            .bodies
            .iter()
            .filter(|(handle, body)| body.is_dynamic() && *handle != rig.fleet.chassis(id).unwrap());
        let is_near =
            others.into_iter().any(|(_, body)| (-3.0..15.0).contains(&(body.translation().x - rig.position(id).x)));
        assert!(!(is_far(rig, player) || is_near && is_far(rig, id)), "at {}", rig.position(id));
        (met, far_between) = (met + usize::from(is_near), far_between + usize::from(is_far(rig, id)));
    });
    assert!(met > 150 && far_between > 2000, "{met}, {far_between}");
}

#[test]
fn a_far_car_obeys_the_game() {
    let (mut rig, id) = gliding();
    rig.fleet.driver_mut(id).unwrap().slow(0.0, 4.0).unwrap();
    rig.wait(3.0);
    assert!(is_far(&rig, id) && rig.speed(id) == 0.0);
    rig.wait(8.0);
    assert!(rig.speed(id) > 14.0);
    rig.body(id).set_translation(Vector::new(800.0, 0.0, 0.0), true);
    rig.wait(3.0);
    assert!(is_far(&rig, id) && (820.0..850.0).contains(&rig.position(id).x), "at {}", rig.position(id));
    rig.fleet.driver_mut(id).unwrap().set_behavior(GoTo::new(at(800.0, 30.0)));
    rig.run(40.0);
    assert!(rig.status(id) == Status::Arrived && (rig.position(id) - at(800.0, 30.0)).norm() < 1.1);
    rig.world.remove_body(rig.fleet.chassis(id).unwrap());
    rig.wait(0.6);
    assert!(matches!(rig.status(id), Status::Faulted(_)));
}

#[test]
fn a_far_car_stops_for_a_new_wall_and_goes_round_a_parked_car() {
    let (mut rig, id) = gliding();
    let parked = rig.add(Car::sedan().at(at(200.0, 0.0)), 10.0, Park);
    rig.wall((400.0, -300.0), (402.0, 300.0));
    rig.watch(30.0, |rig| {
        let apart = (rig.position(id) - rig.position(parked)).abs();
        assert!((apart.x > 4.3 || apart.z > 1.85) && rig.position(id).x < 398.0, "at {}", rig.position(id));
    });
    assert!(rig.position(id).x > 370.0 && rig.touched.is_none());
}

#[test]
fn a_chassis_that_loses_its_driver_has_its_physics_back() {
    let (mut rig, id) = gliding();
    let vehicle = rig.fleet.remove(id).unwrap();
    rig.step();
    assert!(rig.world.bodies[vehicle.chassis()].is_enabled());

    let (mut rig, id) = gliding();
    let spare = Car::truck().at(at(rig.position(id).x, 10.0)).spawn(&mut rig.world).unwrap();
    let old = rig.fleet.replace_vehicle(id, spare).unwrap();
    let second = rig.fleet.add(old, Park);
    rig.watch(3.0, |rig| assert!([id, second].iter().all(|&id| !matches!(rig.status(id), Status::Faulted(_)))));
    assert!(rig.speed(id) > 2.0 && rig.speed(second) < 0.1);
}

#[test]
fn a_world_that_was_saved_with_far_cars_is_restored_and_an_origin_shifted() {
    let (mut rig, id) = gliding();
    let (registry, chassis) = (Registry::new(), rig.fleet.chassis(id).unwrap());
    let offset = rig.fleet.shift_origin(at(100.0, 0.0)).unwrap().offset();
    rig.world
        .bodies
        .iter_mut()
        .for_each(|(_, body)| body.set_translation(body.translation() + Vector::from(offset), false));
    rig.watch(2.0, |rig| assert!(is_far(rig, id) && rig.speed(id) > 14.5));
    assert!((15.0..40.0).contains(&rig.position(id).x), "at {}", rig.position(id));

    let saved = rig.fleet.to_saved(&registry).unwrap();
    let frame = wheelman::rapier::ChassisFrame::new([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]).unwrap();
    let same = |_: wheelman::SavedDriver| Ok::<_, wheelman::Error>(Vehicle::new(chassis, VehicleSpec::sedan(), frame));
    rig.fleet = Fleet::restore(&saved, &registry, same).unwrap();
    rig.step();
    assert!(!is_far(&rig, id) && rig.status(id) == Status::Driving && rig.speed(id) > 14.5);
}

#[test]
fn what_the_game_tells_a_far_driver_takes_effect_in_the_next_tick() {
    for delay in 0..6 {
        let [physical, far] = [false, true].map(|is_unseen| {
            let (mut rig, id) = gliding();
            (0..5 * delay).for_each(|_| rig.step());
            let mut player = copy(&rig);
            player.fleet.driver_mut(id).unwrap().take_wheel(Controls::STOP);
            player.step();
            assert!(!is_far(&player, id));

            (!is_unseen).then(|| rig.fleet.clear_viewers());
            for _ in 0..180 {
                rig.fleet.driver_mut(id).unwrap().slow(0.0, 0.1).unwrap();
                rig.step();
            }
            assert!(rig.speed(id) < 0.1 && is_far(&rig, id) == is_unseen);
            rig.position(id).x
        });
        assert!((far - physical).abs() < 2.0, "it stopped at {far} m, and not at {physical} m");
    }
}

#[test]
fn a_far_car_never_passes_through_a_wall_however_late_that_is_built() {
    for (ahead, delay) in (4..24).step_by(3).flat_map(|ahead| [0, 10, 20].map(|delay| (ahead, delay))) {
        let (mut rig, id) = gliding();
        (0..delay).for_each(|_| rig.step());
        let wall = rig.position(id).x + ahead as f32;
        rig.wall((wall, -300.0), (wall + 0.5, 300.0));
        rig.world.step();
        rig.watch(3.0, |rig| assert!(rig.position(id).x < wall, "{ahead} m ahead, after {delay} ticks"));
    }
}

#[test]
fn a_far_car_stays_where_the_game_has_put_it_when_the_camera_cuts() {
    let (mut rig, id) = gliding();
    rig.body(id).set_translation(Vector::new(800.0, 0.0, 0.0), true);
    rig.fleet.clear_viewers();
    rig.wait(1.0);
    assert!((805.0..820.0).contains(&rig.position(id).x), "at {}", rig.position(id));
}

#[test]
fn preparing_in_mid_game_serves_far_cars_and_costs_them_no_ground() {
    let (mut rig, id) = gliding();
    let parked = super::add_bystanders(&mut rig);
    rig.wait(2.0);
    rig.fleet.set_planning_budget(1);
    let mut unprepared = copy(&rig);
    for &car in &parked {
        let from = rig.position(car);
        let path = Path::new([from, from + wheelman::Vector::x() * 2000.0]).unwrap();
        rig.fleet.driver_mut(car).unwrap().set_behavior(FollowPath::new(path));
    }
    for _ in 0..60 {
        rig.fleet.prepare(&rig.world).unwrap();
        [&mut rig, &mut unprepared].into_iter().for_each(Rig::step);
        assert!(parked.iter().all(|&car| rig.status(car) != Status::Planning));
    }
    for rig in [&mut rig, &mut unprepared] {
        rig.fleet.clear_viewers();
        rig.step();
    }
    assert!((rig.position(id) - unprepared.position(id)).norm() < 0.3);
}

#[test]
fn a_parked_car_keeps_its_cargo_and_falls_when_its_ground_goes() {
    let mut rig = Rig::bare();
    let ground = rig.world.colliders.insert(ColliderBuilder::cuboid(100.0, 1.0, 100.0).translation(Vector::NEG_Y));
    let [laden, empty] = [0.0, 50.0].map(|x| rig.add(Car::sedan().at(at(x, 0.0)), 10.0, Park));
    let crate_ = ColliderBuilder::cuboid(0.4, 0.4, 0.4).mass(50.0);
    let (cargo, _) = rig.world.insert(RigidBodyBuilder::dynamic().translation(Vector::Y * 2.0), crate_);
    rig.fleet.set_viewers([]);
    rig.wait(15.0);
    assert!(!is_far(&rig, laden) && is_far(&rig, empty) && rig.world.bodies[cargo].translation().y > 1.3);
    rig.world.colliders[ground].set_enabled(false);
    rig.wait(2.0);
    assert!(rig.position(empty).y < -5.0);
}

#[test]
fn a_far_bus_keeps_its_timetable() {
    let [physical, far] = [false, true].map(|is_unseen| {
        let mut rig = plain(1000.0);
        let stops = (0..=10).map(|stop| Waypoint::new(at(30.0 * stop as f32, 0.0)).with_wait(1.0));
        rig.add(Car::sedan(), 30.0, FollowPath::new(Path::from_waypoints(stops).unwrap()));
        is_unseen.then(|| rig.fleet.set_viewers([]));
        rig.run(100.0);
        rig.fleet.time()
    });
    assert!((far / physical - 1.0).abs() < 0.05 && far < 90.0, "{far} s against {physical} s");
}

#[test]
fn a_far_car_on_steep_hills_between_sparse_waypoints_is_not_lost() {
    let mut rig = Rig::bare();
    let heights = (0..201 * 201).map(|cell| 12.0 * ((4.0 * (cell / 201) as f32 - 400.0) / 45.0).sin()).collect();
    rig.fix(ColliderBuilder::heightfield(Array2::new(201, 201, heights), Vector::new(800.0, 1.0, 800.0)));
    let id = rig.send(Car::sedan().at([0.0, 0.7, 0.0]), 25.0, &[(0.0, 0.0), (380.0, 0.0)]);
    rig.fleet.set_viewers([]);
    rig.watch(40.0, |rig| assert_ne!(rig.status(id), Status::Lost));
    assert_eq!(rig.status(id), Status::Arrived);
}
