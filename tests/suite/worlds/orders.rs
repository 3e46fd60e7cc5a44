//! Doing what the orders say.

use wheelman::{
    Arrive, Behavior, FollowLeader, FollowPath, GoTo, Priority, Sequence, Status, Unreachable, VehicleSpec,
};

use super::*;
use crate::rig::{at, oval, path};

#[test]
fn fresh_orders_to_a_goal_that_sways_keep_the_route() {
    for is_combined in [false, true] {
        let mut rig = yard();
        rig.wall((60.0, -20.0), (62.0, 20.0));
        rig.fleet.set_planning_budget(500);
        rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
        let orders = |time: f64| -> Box<dyn Behavior> {
            let go = GoTo::new(at(ROAD, 0.5 * time.sin() as f32)).with_tolerance(3.0).unwrap();
            if is_combined { Priority::new().with(go).into() } else { go.into() }
        };
        let id = rig.add(Car::sedan(), 15.0, orders(0.0));
        assert_untouched(&mut rig, id, 20.0, |rig| {
            let orders = orders(rig.fleet.time());
            rig.fleet.driver_mut(id).unwrap().set_behavior(orders);
        });
    }
}

#[test]
fn a_lorry_pulls_up_beside_a_solid_goal() {
    for (half, tolerance, has_mesh) in [(1.0, 4.0, true), (1.0, 4.0, false), (12.0, 15.0, true)] {
        let mut rig = yard();
        rig.fix(block([60.0, 0.0, 0.0], [half, 1.0, half]));
        if has_mesh {
            rig.fleet.bake_navmesh(&rig.world, VehicleSpec::truck()).unwrap();
        }
        let id = rig.add(Car::truck(), 15.0, GoTo::new(at(60.0, 0.0)).with_tolerance(tolerance).unwrap());
        assert_untouched(&mut rig, id, 40.0, |rig| assert!(!rig.status(id).is_held_up(), "{half} {has_mesh}"));
        assert!((rig.position(id) - at(60.0, 0.0)).norm() <= tolerance);
    }
}

#[test]
fn a_round_trip_is_driven_from_just_behind_its_start() {
    let (mut rig, points) = (Rig::new(), [vec![(30.0, 0.0)], oval(60.0, 20.0), vec![(30.0, 0.0)]].concat());
    let id = rig.add(Car::sedan().at(at(27.0, 0.0)), 15.0, FollowPath::new(path(&points)));
    assert!(trip(&mut rig, id, 30.0, |_| {}).0 > 39.0);
}

#[test]
fn rows_that_are_closer_than_a_car_can_turn_are_all_driven() {
    for spacing in [1.0, 2.5, 5.0, 7.0] {
        let rows = (0..4).flat_map(|row| [[0.0, 50.0], [50.0, 0.0]][row % 2].map(|x| (x, spacing * row as f32)));
        let (mut rig, mut nearest) = (Rig::new(), [f32::MAX; 4]);
        let id = rig.send(Car::sedan(), 5.0, &rows.collect::<Vec<_>>());
        trip(&mut rig, id, 90.0, |rig| {
            for (row, nearest) in nearest.iter_mut().enumerate() {
                *nearest = nearest.min((rig.position(id) - at(25.0, spacing * row as f32)).norm());
            }
        });
        assert!(nearest.iter().all(|&nearest| nearest < 0.5), "{spacing}: {nearest:?}");
    }
}

#[test]
fn a_car_waits_at_one_of_two_doors_that_take_turns() {
    let mut rig = yard();
    rig.wall((50.0, -30.0), (51.0, 30.0));
    let doors = [rig.wall((50.0, -40.0), (51.0, -30.0)), rig.wall((50.0, 30.0), (51.0, 40.0))];
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    let id = rig.add(Car::sedan(), 5.0, GoTo::new(at(80.0, 0.0)));
    assert_untouched(&mut rig, id, 70.0, |rig| {
        for (index, door) in doors.into_iter().enumerate() {
            rig.world.bodies[door].set_enabled((rig.fleet.time() / 8.0) as usize % 2 == index);
        }
    });
}

#[test]
fn a_lorry_far_behind_its_leader_keeps_to_the_trail_between_walls() {
    let mut rig = Rig::new();
    for (from, to) in [
        ((0.0, -6.0), (156.0, -5.0)),
        ((155.0, -5.0), (156.0, 55.0)),
        ((0.0, 5.0), (143.0, 66.0)),
        ((155.0, 54.0), (260.0, 55.0)),
        ((143.0, 66.0), (260.0, 67.0)),
    ] {
        rig.wall(from, to);
    }
    let kart = rig.send(Car::kart(), 18.0, &[(110.0, 0.0), (150.0, 0.0), (150.0, 60.0), (250.0, 60.0)]);
    let lorry = rig.add(Car::truck(), 25.0, FollowLeader::new(kart));
    rig.wait(60.0);
    assert!(
        rig.touched.is_none() && (rig.position(lorry) - rig.position(kart)).norm() < 20.0,
        "{}",
        rig.position(lorry)
    );
}

#[test]
fn a_status_says_whether_the_car_will_go_on() {
    let mut rig = yard();
    let wall = rig.wall((60.0, -40.0), (62.0, 40.0));
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    let id = rig.add(Car::sedan(), 15.0, GoTo::new(at(ROAD, 0.0)));
    rig.wait(3.0);
    assert!(rig.status(id).is_held_up() && rig.status(id).is_finished() && !rig.status(id).is_final());
    rig.world.remove_body(wall);
    assert_untouched(&mut rig, id, 16.0, |_| {});
    assert!(Status::Unreachable(Unreachable::TargetGone).is_final() && !Status::Waiting.is_held_up());
}

#[test]
fn fresh_errands_are_run_as_they_were_last_given() {
    let errands = |first: f32, second: f32| {
        Sequence::new().then(Arrive::new(at(30.0, first))).then(Arrive::new(at(90.0, second)))
    };
    for is_looped in [true, false] {
        let mut rig = yard();
        let orders = |first| errands(first, 0.0).with_looped(is_looped).unwrap();
        let id = rig.add(Car::sedan(), 15.0, orders(0.0));
        // Round after round if it is on its way there, and once more if it has been.
        rig.wait(if is_looped { 1.0 } else { 9.0 });
        rig.fleet.driver_mut(id).unwrap().set_behavior(orders(8.0));
        rig.wait(if is_looped { 12.0 } else { 0.0 });
        let mut nearest = f32::INFINITY;
        rig.watch(30.0, |rig| nearest = nearest.min((rig.position(id) - at(30.0, 8.0)).norm()));
        assert!(nearest < 2.5, "{is_looped}: {nearest}");
    }
}
