use wheelman::rapier::Car;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::{Bounds, DriverId, Evade, FollowPath, GoTo, Park, Status, VehicleSpec};

use super::{plain, winding};
use crate::rig::{Rig, at, path};

fn count(rig: &Rig, status: Status) -> usize {
    rig.fleet.iter().filter(|driver| driver.status() == status).count()
}

fn on_separate_paths(cars: usize) -> Rig {
    let mut rig = plain(2000.0);
    for left in (0..cars).map(|car| 15.0 * car as f32) {
        rig.add(Car::sedan().at(at(0.3, left)), 20.0, FollowPath::new(path(&winding(1000, left))));
    }
    rig
}

#[test]
fn many_new_paths_are_prepared_over_several_ticks() {
    let mut rig = on_separate_paths(60);
    (0..3).for_each(|_| rig.step());
    assert!((40..60).contains(&count(&rig, Status::Planning)));
    rig.wait(1.0);
    assert!(rig.fleet.iter().all(|driver| driver.state().speed() > 1.0));
}

#[test]
fn a_path_is_still_driven_with_no_budget_at_all() {
    let mut rig = on_separate_paths(5);
    rig.fleet.set_planning_budget(0);
    rig.wait(1.5);
    assert!(rig.fleet.iter().all(|driver| driver.state().speed() > 1.0));
}

#[test]
fn cars_on_one_path_pay_for_it_once() {
    let (mut rig, points) = (plain(4000.0), winding(2100, 0.0));
    let shared = path(&points);
    for &(x, left) in points.iter().step_by(2).take(100) {
        rig.add(Car::sedan().at(at(x, left)), 20.0, FollowPath::new(shared.clone()));
    }
    (0..3).for_each(|_| rig.step());
    assert_eq!(count(&rig, Status::Planning), 0);
}

#[test]
fn who_waits_does_not_depend_on_what_a_copy_of_the_fleet_has_prepared() {
    let mut rigs = [on_separate_paths(30), on_separate_paths(30)];
    rigs[1].fleet = rigs[0].fleet.clone();
    rigs.iter_mut().for_each(|rig| rig.wait(1.0));
    assert!(rigs[0].fleet.iter().zip(rigs[1].fleet.iter()).all(|(one, other)| one.state() == other.state()));
}

#[test]
fn after_preparing_every_car_sets_off_in_the_first_tick_of_a_world_that_was_never_stepped() {
    let mut rig = on_separate_paths(60);
    rig.wall((-40.0, -120.0), (40.0, -118.0));
    let errand = rig.add(Car::sedan().at(at(0.0, -100.0)), 10.0, GoTo::new(at(0.0, -140.0)));
    rig.fleet.prepare(&rig.world).unwrap();
    assert_eq!((rig.fleet.time(), rig.fleet.events().len()), (0.0, 0));
    rig.step();
    assert_eq!(count(&rig, Status::Driving), 61);
    assert_eq!(rig.events.len(), 60, "each has passed its first waypoint");
    rig.wait(25.0);
    assert_eq!((rig.status(errand), rig.touched), (Status::Arrived, None));
    assert_eq!(rig.fleet.driver(errand).unwrap().behavior().downcast_ref::<GoTo>().unwrap().routes_taken(), 1);
}

#[test]
fn a_crowd_that_takes_fright_at_once_gets_away_without_a_touch() {
    let mut rig = plain(2000.0);
    let threat = rig.add(Car::sedan().at(at(4.5, 4.5)), 10.0, Park);
    let place = |car: usize| at(9.0 * (car % 8) as f32 - 31.5, 9.0 * (car / 8) as f32 - 31.5 + 4.5);
    let cars: Vec<DriverId> =
        (0..64).map(|car| rig.add(Car::sedan().at(place(car)), 15.0, Evade::new(threat))).collect();
    rig.wait(25.0);
    let away = cars.iter().filter(|&&id| (rig.position(id) - rig.position(threat)).norm() > 50.0).count();
    assert!(away >= 56 && rig.touched.is_none(), "{away} got away; touched at {:?}", rig.touched);
}

/// A wall across a yard, with gates in the middle and 30 m to each side.
fn yard_with_gates() -> Rig {
    let mut rig = plain(60.0);
    for (from, to) in [(-60.0, -35.0), (-25.0, -5.0), (5.0, 25.0), (35.0, 60.0)] {
        rig.block((-3.0, from), (3.0, to), 0.0, 3.0);
    }
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    rig.wait(0.1);
    rig
}

fn would_cut_off(rig: &mut Rig, gate: f32) -> bool {
    let site = Bounds::new(at(-3.0, gate + 5.0), at(3.0, gate - 5.0) + wheelman::Vector::y() * 3.0);
    rig.fleet.would_cut_off(&rig.world, site, [at(-40.0, 0.0)], at(40.0, 0.0))
}

#[test]
fn towers_that_are_not_yet_baked_count_without_being_baked() {
    let mut rig = yard_with_gates();
    let revision = |rig: &Rig| rig.fleet.navmeshes().next().unwrap().1.revision();
    let before = revision(&rig);
    rig.block((-3.0, -35.0), (3.0, -25.0), 0.0, 3.0);
    assert!(!would_cut_off(&mut rig, 0.0));
    let last = rig.block((-3.0, 25.0), (3.0, 35.0), 0.0, 3.0);
    assert!(would_cut_off(&mut rig, 0.0));
    assert_eq!(revision(&rig), before);
    rig.wait(1.0);
    rig.world.remove_body(last);
    assert!(!would_cut_off(&mut rig, 0.0), "a tower that is sold opens its gate at once");
}

#[test]
fn what_only_seems_to_shut_a_gate_is_baked_to_find_out() {
    let slanted =
        ColliderBuilder::cuboid(9.0, 1.5, 0.2).rotation(Vector::Y * 0.8).translation(Vector::new(-12.0, 1.5, -27.0));
    let kerb = ColliderBuilder::cuboid(3.0, 0.02, 5.0).translation(Vector::new(0.0, 0.02, -30.0));
    for thing in [slanted, kerb] {
        let mut rig = yard_with_gates();
        rig.block((-3.0, -35.0), (3.0, -25.0), 0.0, 3.0);
        rig.fix(thing);
        let answer = would_cut_off(&mut rig, 0.0);
        rig.fleet.update_navmeshes(&rig.world);
        assert_eq!(answer, would_cut_off(&mut rig, 0.0));
        assert!(!answer);
    }
}

#[test]
fn on_voxels_a_car_goes_round_a_pillar_and_stops_short_of_a_pit() {
    let mut rig = Rig::bare();
    let is_pit = |x: i32| (120..130).contains(&x);
    let ground = (-10..150)
        .filter(|&x| !is_pit(x))
        .flat_map(|x| (-20..20).flat_map(move |z| (-3..0).map(move |y| IVector::new(x, y, z))));
    let pillar = (0..3).flat_map(|y| (-1..1).map(move |z| IVector::new(50, y, z)));
    rig.fix(ColliderBuilder::voxels(Vector::ONE, &Vec::from_iter(ground.chain(pillar))));
    let id = rig.send(Car::sedan(), 10.0, &[(0.0, 0.0), (145.0, 0.0)]);
    rig.wait(25.0);
    assert!((100.0..119.0).contains(&rig.position(id).x) && rig.position(id).y > -0.2, "at {}", rig.position(id));
    assert_eq!(rig.touched, None);
}
