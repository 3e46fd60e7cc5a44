//! Getting unstuck, and taking turns.

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Class, Classifier};
use wheelman::{EventKind, FollowPath, Path, Status, VehicleSpec};

use crate::rig::{Rig, at, follow};

fn got_stuck(rig: &Rig) -> bool {
    rig.events.iter().any(|event| event.kind() == EventKind::Stuck)
}

#[test]
fn a_car_with_its_nose_to_a_box_backs_off_and_goes_round() {
    let mut rig = Rig::new();
    rig.wall((2.6, -4.0), (5.0, 4.0));
    rig.wall((-9.0, -4.0), (-8.0, 4.0));
    rig.send(Car::sedan(), 10.0, &[(0.0, 0.0), (60.0, 0.0)]);
    rig.run(40.0);
    rig.assert_clean();
    assert!(got_stuck(&rig));
}

#[test]
fn a_blocked_car_says_so_and_goes_on_when_the_way_clears() {
    let mut rig = Rig::new();
    rig.wall((-10.0, 3.0), (100.0, 4.0));
    rig.wall((-10.0, -4.0), (100.0, -3.0));
    rig.wall((-11.0, -4.0), (-10.0, 4.0));
    let gate = rig.wall((40.0, -3.0), (41.0, 3.0));
    let id = rig.send(Car::sedan(), 10.0, &[(0.0, 0.0), (90.0, 0.0)]);
    rig.run(40.0);
    assert_eq!(rig.status(id), Status::Blocked);
    rig.wait(20.0);
    assert_eq!(rig.status(id), Status::Blocked);
    rig.world.remove_body(gate);
    rig.wait(12.0);
    rig.assert_clean();
}

#[test]
fn bouncing_on_a_wall_that_it_cannot_sense_counts_as_stuck() {
    let mut rig = Rig::new();
    rig.fix(ColliderBuilder::cuboid(1.0, 2.0, 80.0).translation(Vector::X * 20.0).restitution(0.9).user_data(1));
    rig.fleet.set_classifier(Classifier::new(|_, collider, body| {
        if collider.user_data == 1 { Class::Ignored } else { Class::of(collider, body) }
    }));
    let id = rig.send(Car::sedan(), 6.0, &[(0.0, 0.0), (60.0, 0.0)]);
    rig.run(90.0);
    assert!(got_stuck(&rig));
    assert_eq!(rig.status(id), Status::Blocked);
}

#[test]
fn a_slow_queue_and_a_long_jump_are_not_being_stuck() {
    let mut rig = Rig::new();
    for (place, speed) in [0.4, 10.0, 10.0, 10.0].into_iter().enumerate() {
        let x = -7.0 * place as f32;
        let id = rig.send(Car::sedan(), speed, &[(x, 0.0), (x + 14.0, 0.0)]);
        rig.fleet.driver_mut(id).unwrap().avoidance_mut().set_swerving(false).unwrap();
    }
    let flier = rig.send(Car::sedan().speed(5.0), 5.0, &[(0.0, 50.0), (80.0, 50.0)]);
    rig.body(flier).set_gravity_scale(0.2, true);
    rig.body(flier).set_linvel(Vector::new(5.0, 4.0, 0.0), true);
    rig.wait(4.0);
    rig.body(flier).set_gravity_scale(1.0, true);
    rig.run(45.0);
    assert!(!got_stuck(&rig) && rig.fleet.iter().all(|driver| driver.status() == Status::Arrived));
}

#[test]
fn an_overturned_or_fallen_car_is_offered_a_free_place_on_its_deck() {
    for (shift, roll, status) in [(0.0, std::f32::consts::PI, Status::Overturned), (7.0, 0.0, Status::Lost)] {
        let mut rig = Rig::new();
        rig.block((-10.0, -4.0), (130.0, 4.0), 5.5, 6.0);
        let id = rig.add(
            Car::sedan().at([0.0, 6.0, 0.0]),
            8.0,
            FollowPath::new(Path::new([[0.0, 6.0, 0.0], [120.0, 6.0, 0.0]]).unwrap()),
        );
        rig.wait(6.0);
        let x = rig.position(id).x;
        rig.body(id).set_position(Pose::from_parts(Vector::new(x, 7.6, shift), Rotation::from_rotation_x(roll)), true);
        rig.body(id).set_linvel(Vector::ZERO, true);
        rig.run(5.0);
        assert_eq!(rig.status(id), status);
        rig.block((x - 6.0, -4.0), (x - 3.0, 4.0), 6.0, 7.0);
        let blocker = rig.block((x - 3.0, -4.0), (x + 3.0, 4.0), 6.0, 6.6);
        rig.world.step();
        let pose = rig.fleet.respawn_pose(id, &rig.world).unwrap().unwrap();
        assert!(
            (pose.translation.y - 6.0).abs() < 0.05
                && pose.translation.x < x - 8.0
                && (pose.rotation * Vector::X).x > 0.99,
            "{pose:?}"
        );
        rig.world.remove_body(blocker);
        rig.body(id).set_position(pose, true);
        rig.body(id).set_vels(RigidBodyVelocity::zero(), true);
        rig.wait(0.1);
        assert!(!rig.status(id).is_finished());
    }
}

#[test]
fn a_spawn_point_is_clear_only_with_nothing_on_it_or_bearing_down_on_it() {
    let mut rig = Rig::new();
    rig.wall((-30.0, 10.0), (-10.0, 30.0));
    rig.send(Car::sedan().speed(15.0), 15.0, &[(0.0, 0.0), (200.0, 0.0)]);
    rig.wait(0.2);
    let is_clear = |x: f32, y: f32| rig.fleet.is_clear(&Car::sedan().at(at(x, y)), &rig.world);
    assert!(is_clear(-10.0, 0.0) && is_clear(20.0, 5.0) && is_clear(150.0, 0.0));
    assert!(!is_clear(3.0, 0.0) && !is_clear(20.0, 0.0) && !is_clear(-20.0, 20.0) && !is_clear(-9.0, 20.0));
}

/// A lane 3.8 m wide from x = -`half` to `half`, in a wall that cannot be driven round.
fn single_lane(half: f32) -> Rig {
    let mut rig = Rig::new();
    rig.wall((-half, 1.9), (half, 200.0));
    rig.wall((-half, -200.0), (half, -1.9));
    rig
}

#[test]
fn opposing_queues_take_turns_through_a_single_lane() {
    for (half, car) in
        [(0.5, Car::sedan()), (20.0, Car::sedan()), (60.0, Car::kart()), (20.0, Car::new(VehicleSpec::truck()))]
    {
        let mut rig = single_lane(half);
        for (side, place) in [-1.0, 1.0].into_iter().flat_map(|side| (0..3).map(move |place| (side, place as f32))) {
            let far = half + 90.0;
            rig.send(
                car,
                8.0,
                &[(side * (half + 35.0 + 12.0 * place), 0.0), (-side * far, 0.0), (-side * (far + 30.0), 8.0 * place)],
            );
        }
        rig.run(120.0);
        assert_eq!(rig.fault(), None, "{half} {car:?}");
    }
}

#[test]
fn of_two_that_meet_inside_a_lane_one_backs_out() {
    let mut rig = single_lane(30.0);
    rig.send(Car::sedan(), 8.0, &[(-20.0, 0.0), (80.0, 0.0)]);
    rig.send(Car::sedan(), 8.0, &[(20.0, 0.0), (-80.0, 0.0)]);
    rig.run(60.0);
    rig.assert_clean();
}

#[test]
fn a_stream_through_a_lane_does_not_starve_the_other_side() {
    let mut rig = single_lane(15.0);
    for place in 0..24 {
        let x = -35.0 - 12.0 * place as f32;
        rig.send(Car::sedan(), 8.0, &[(x, 0.0), (x + 450.0, 0.0)]);
    }
    let lone = rig.send(Car::sedan(), 8.0, &[(70.0, 0.0), (-25.0, 0.0), (-45.0, 25.0)]);
    rig.run(40.0);
    assert_eq!((rig.status(lone), rig.touched), (Status::Arrived, None));
}

#[test]
fn a_car_that_will_park_in_a_lane_lets_one_that_goes_further_in_first() {
    let mut rig = single_lane(20.0);
    rig.send(Car::sedan(), 8.0, &[(-50.0, 0.0), (-5.0, 0.0)]);
    rig.add(Car::sedan().at(at(-62.0, 0.0)), 8.0, follow(&[(-62.0, 0.0), (12.0, 0.0)]));
    rig.run(60.0);
    rig.assert_clean();
}

#[test]
fn cars_that_are_door_to_door_inch_apart_whichever_way_they_are_bound() {
    for (gap, bearing) in [-0.01, 0.01, 0.1].into_iter().flat_map(|gap| [1.6_f32, 3.1, 4.7].map(|way| (gap, way))) {
        let mut rig = Rig::new();
        let goal = at(150.0 * bearing.cos(), 150.0 * bearing.sin());
        let cars =
            [0.0, 1.8 + gap].map(|left| rig.add(Car::sedan().at(at(0.0, left)), 10.0, wheelman::Seek::new(goal)));
        rig.wait(20.0);
        assert!(cars.iter().all(|&car| rig.position(car).coords.norm() > 12.0), "gap {gap}, bearing {bearing}");
    }
}

#[test]
fn a_car_that_keeps_trying_from_one_place_says_once_that_it_cannot_go_on() {
    let mut rig = Rig::new();
    for (from, to) in
        [((-4.0, -2.5), (4.0, -1.5)), ((-4.0, 1.5), (4.0, 2.5)), ((-4.0, -2.0), (-3.0, 2.0)), ((3.0, -2.0), (4.0, 2.0))]
    {
        rig.wall(from, to);
    }
    rig.add(Car::sedan(), 10.0, wheelman::GoTo::new(at(40.0, 0.0)));
    rig.wait(40.0);
    assert_eq!(rig.events.iter().filter(|event| matches!(event.kind(), EventKind::Finished(_))).count(), 1);
}

#[test]
fn a_car_spawns_on_a_hillside_at_speed_and_a_wreck_there_is_put_back_clear_of_a_crowd() {
    let (mut rig, tilt) = (Rig::bare(), Rotation::from_rotation_z(0.2));
    rig.fix(ColliderBuilder::cuboid(200.0, 1.0, 200.0).translation(tilt * Vector::NEG_Y).rotation(Vector::Z * 0.2));
    let state =
        |x: f32, z: f32| wheelman::VehicleState::new(tilt * Vector::new(x, 0.0, z), tilt * Vector::X, tilt * Vector::Y);
    let moving = state(0.0, 30.0).with_velocity(tilt * Vector::X * 15.0);
    let runner = rig.add(Car::sedan().in_state(moving), 15.0, wheelman::Seek::new(state(190.0, 30.0).position()));
    let [wreck, ..] = [0.0, -5.0].map(|x| rig.add(Car::sedan().in_state(state(x, 0.0)), 10.0, wheelman::Park));
    rig.wait(1.0);
    assert!(rig.speed(runner) > 14.5 && rig.touched.is_none());

    let body = rig.body(wreck);
    body.set_translation(body.translation() + Vector::Y * 1.8, true);
    body.set_rotation(tilt * Rotation::from_rotation_x(3.1), true);
    rig.wait(3.0);
    rig.add(Car::sedan().in_state(state(0.0, 2.0)), 10.0, wheelman::Park);
    let pose = rig.fleet.respawn_pose(wreck, &rig.world).unwrap().expect("a place");
    let place = tilt.inverse() * pose.translation;
    assert!(place.y.abs() < 0.1 && (2.0..10.0).contains(&place.length()), "{place}");
}

#[test]
fn a_car_that_stalls_before_a_lane_loses_its_turn_and_says_whom_it_waits_for() {
    let mut rig = single_lane(20.0);
    let first = rig.send(Car::sedan(), 8.0, &[(-60.0, 0.0), (45.0, 0.0), (70.0, -20.0)]);
    let second = rig.send(Car::sedan(), 8.0, &[(80.0, 0.0), (-22.0, 0.0), (-35.0, 20.0)]);
    while rig.position(first).x < -42.0 {
        rig.step();
    }
    rig.fleet.driver_mut(first).unwrap().slow(0.0, 8.0).unwrap();
    let mut told = String::new();
    rig.watch(16.0, |rig| {
        assert!([first, second].iter().any(|&id| rig.position(id).x.abs() > 20.0), "both are in the lane");
        told.extend([first, second].map(|id| rig.fleet.explain(id, |_| "a car").unwrap()));
    });
    assert!(told.contains("for a car, which has the turn"));
    assert_eq!(told.find("the goal, which").map(|at| &told[at - 150..at + 150]), None);
    rig.run(60.0);
    rig.assert_clean();
}
