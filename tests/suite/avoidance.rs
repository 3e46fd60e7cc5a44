//! Obstacles, traffic and context modules.

use std::sync::Arc;

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Class, Classifier};
use wheelman::{
    Avoidance, Context, ContextMap, ContextModule, Controls, DirectionInterest, DriverId, FollowPath,
    GaussianSmoothing, LineTraceDanger, Park, Path, Side, SpeedLimit, Status,
};

use crate::rig::{Rig, at, oval, path};

const STRAIGHT: [(f32, f32); 2] = [(0.0, 0.0), (120.0, 0.0)];

/// The furthest that a car gets to the right and to the left of the X axis.
fn swing(rig: &mut Rig, id: DriverId, seconds: f64) -> (f32, f32) {
    let (mut right, mut left) = (0.0_f32, 0.0_f32);
    rig.watch(seconds, |rig| (right, left) = (right.max(rig.position(id).z), left.max(-rig.position(id).z)));
    (right, left)
}

#[test]
fn on_an_empty_road_avoidance_changes_no_bit_of_the_controls() {
    let record = |avoidance: Avoidance| {
        let mut rig = Rig::new();
        rig.wall((20.0, 8.0), (80.0, 40.0));
        let id = rig.add(Car::sedan(), 100.0, FollowPath::new(path(&oval(100.0, 25.0)).looped()).with_laps(1));
        *rig.fleet.driver_mut(id).unwrap().avoidance_mut() = avoidance;
        let mut bits = Vec::new();
        rig.watch(40.0, |rig| {
            let controls = rig.fleet.driver(id).unwrap().controls();
            bits.push([controls.steer(), controls.throttle(), controls.brake()].map(f32::to_bits));
        });
        bits
    };
    assert!(record(Avoidance::default()) == record(Avoidance::off()));
}

#[test]
fn every_kind_of_shape_is_driven_round_in_one_move() {
    let spikes =
        [Vector::new(-2.0, 0.0, -2.0), Vector::new(2.0, 0.0, -1.0), Vector::new(0.0, 0.0, 2.0), Vector::Y * 3.0];
    let shapes = [
        ColliderBuilder::ball(1.5),
        ColliderBuilder::cuboid(1.0, 1.0, 1.5).rotation(Vector::new(0.3, 0.5, 0.4)),
        ColliderBuilder::round_cuboid(1.0, 1.0, 1.0, 0.3),
        ColliderBuilder::capsule_z(1.5, 0.7),
        ColliderBuilder::cylinder(1.5, 0.8).rotation(Vector::X * 1.57),
        ColliderBuilder::cone(2.0, 2.0),
        ColliderBuilder::convex_hull(&spikes).unwrap(),
        ColliderBuilder::trimesh(spikes.into(), vec![[0, 1, 3], [1, 2, 3], [2, 0, 3]]).unwrap(),
        ColliderBuilder::compound(vec![
            (Pose::translation(0.0, 0.0, 1.0), SharedShape::ball(1.0)),
            (Pose::translation(0.0, 0.0, -1.0), SharedShape::cuboid(1.0, 1.0, 1.0)),
        ]),
        ColliderBuilder::voxels_from_points(Vector::ONE, &[Vector::splat(0.5), Vector::new(0.5, 0.5, -0.5)]),
    ];
    for (index, shape) in shapes.into_iter().enumerate() {
        let mut rig = Rig::new();
        rig.world.insert(RigidBodyBuilder::fixed().translation(Vector::new(60.0, 0.1, 0.0)), shape);
        let id = rig.send(Car::sedan().speed(15.0), 15.0, &STRAIGHT);
        let (right, left) = swing(&mut rig, id, 10.5);
        assert_eq!(rig.fault(), None, "shape {index}");
        assert!(right.max(left) < 5.0 && right.min(left) < 0.3, "shape {index}: {right} {left}");
    }
}

#[test]
fn kerbs_ramps_decks_and_cones_are_not_obstacles() {
    let mut rig = Rig::new();
    rig.block((20.0, -20.0), (25.0, 20.0), 0.0, 0.12);
    rig.block((35.0, -20.0), (45.0, 20.0), 1.8, 2.5);
    let hump = [(55.0, 0.0), (70.0, 1.5), (80.0, 1.5), (95.0, 0.0)]
        .map(|(x, y)| [Vector::new(x, y, -4.0), Vector::new(x, y, 4.0)]);
    rig.fix(ColliderBuilder::convex_hull(hump.as_flattened()).unwrap());
    let cone = ColliderBuilder::cone(0.35, 0.2).mass(2.0).user_data(1);
    rig.world.insert(RigidBodyBuilder::dynamic().translation(Vector::new(108.0, 0.35, 0.0)), cone);
    rig.fleet.set_classifier(Classifier::new(|_, collider, body| {
        if collider.user_data == 1 { Class::Ignored } else { Class::of(collider, body) }
    }));
    let id = rig.send(Car::sedan().speed(8.0), 8.0, &STRAIGHT);
    rig.watch(18.0, |rig| {
        let position = rig.position(id);
        assert!(position.x > 105.0 || position.z.abs() < 0.05 && rig.speed(id) > 7.0, "{position}");
    });
    assert_eq!(rig.status(id), Status::Arrived);
}

#[test]
fn it_swerves_to_the_side_of_a_bridge_that_has_room_and_stops_if_neither_has() {
    for (edge, ends) in [(6.0, Status::Arrived), (2.5, Status::Blocked)] {
        let mut rig = Rig::new();
        rig.block((-10.0, -2.5), (130.0, edge), 5.5, 6.0);
        rig.block((60.0, -1.0), (62.0, 1.5), 6.0, 8.0);
        let id = rig.add(
            Car::sedan().at([0.0, 6.0, 0.0]),
            15.0,
            FollowPath::new(Path::new([[0.0, 6.0, 0.0], [120.0, 6.0, 0.0]]).unwrap()),
        );
        rig.watch(60.0, |rig| assert!(rig.position(id).y > 5.9));
        assert_eq!((rig.status(id), rig.touched), (ends, None));
    }
}

#[test]
fn it_does_not_leave_the_width_of_its_path_to_get_round() {
    let mut rig = Rig::new();
    rig.wall((60.0, -2.0), (62.0, 2.0));
    let id = rig.add(Car::sedan(), 15.0, FollowPath::new(path(&STRAIGHT).with_width(6.0).unwrap()));
    let (right, left) = swing(&mut rig, id, 60.0);
    assert_eq!((rig.status(id), rig.touched), (Status::Blocked, None));
    assert!(right.max(left) < 2.2);
}

#[test]
fn head_on_both_move_to_the_side_that_they_keep_to() {
    for (side, sign) in [(Side::Right, 1.0), (Side::Left, -1.0)] {
        let mut rig = Rig::new();
        let cars = [STRAIGHT, [STRAIGHT[1], STRAIGHT[0]]].map(|line| rig.send(Car::sedan(), 12.0, &line));
        rig.fleet.iter_mut().for_each(|driver| driver.avoidance_mut().set_side(side).unwrap());
        let mut abreast = None;
        rig.watch(16.0, |rig| {
            if rig.position(cars[0]).x > rig.position(cars[1]).x {
                abreast.get_or_insert(cars.map(|id| (rig.position(id).z * sign, rig.speed(id))));
            }
        });
        rig.assert_clean();
        let [(first, speed), (second, _)] = abreast.unwrap();
        assert!(first > 0.6 && second < -0.6 && speed > 11.0, "{abreast:?}");
    }
}

#[test]
fn at_a_crossing_the_car_with_priority_is_not_slowed() {
    for favoured in 0..2 {
        let mut rig = Rig::new();
        let cars = [[(-60.0, 0.0), (60.0, 0.0)], [(0.0, -60.0), (0.0, 60.0)]]
            .map(|line| rig.send(Car::sedan().speed(12.0), 12.0, &line));
        rig.fleet.driver_mut(cars[favoured]).unwrap().set_priority(1);
        let mut named = false;
        rig.watch(20.0, |rig| {
            assert!(rig.fleet.time() > 7.0 || rig.speed(cars[favoured]) > 11.7);
            named |=
                rig.fleet.driver(cars[1 - favoured]).unwrap().readout().limited_by() == SpeedLimit::Car(cars[favoured]);
        });
        rig.assert_clean();
        assert!(named);
    }
}

#[test]
fn a_follower_that_may_not_pass_keeps_its_time_gap_and_stops_in_time() {
    let mut rig = Rig::new();
    let leader = rig.send(Car::kart(), 10.0, &[(20.0, 0.0), (900.0, 0.0)]);
    let follower = rig.send(Car::sedan(), 25.0, &[(0.0, 0.0), (900.0, 0.0)]);
    *rig.fleet.driver_mut(follower).unwrap().avoidance_mut() =
        Avoidance::default().with_swerving(false).unwrap().with_time_gap(1.5).unwrap();
    rig.wait(20.0);
    let gap = rig.position(leader).x - rig.position(follower).x - 3.05;
    assert!((15.0..18.0).contains(&gap), "{gap}");
    rig.fleet.driver_mut(leader).unwrap().take_wheel(Controls::STOP);
    rig.wait(4.0);
    assert_eq!(rig.touched, None);
}

#[test]
fn an_exempt_car_is_rammed() {
    let mut rig = Rig::new();
    let victim = rig.add(Car::sedan().at(at(40.0, 0.0)), 10.0, Park);
    let rammer = rig.send(Car::sedan(), 10.0, &STRAIGHT);
    rig.fleet.driver_mut(rammer).unwrap().set_exempt(victim, true);
    rig.run(6.0);
    assert!(rig.touched.is_some());
}

#[test]
fn bodies_that_do_not_cooperate_are_missed_from_any_angle() {
    let mut faults = Vec::new();
    for seed in 0..48_u64 {
        let (mut rig, mut rng) = (Rig::new(), fastrand::Rng::with_seed(seed));
        let (angle, speed) = (0.35 + 5.6 * seed as f32 / 48.0, 3.0 + 12.0 * rng.f32());
        let velocity = Vector::new(angle.cos(), 0.0, -angle.sin()) * speed;
        let start = Vector::new(60.0, 0.0, 0.0) - velocity * 5.0;
        if seed % 2 == 0 {
            let crate_ =
                RigidBodyBuilder::kinematic_velocity_based().translation(start + Vector::Y * 1.2).linvel(velocity);
            rig.world.insert(crate_, ColliderBuilder::cuboid(1.0, 1.0, 1.0));
        } else {
            let player = rig.add(Car::sedan().at(start).heading(angle).speed(speed), 100.0, Park);
            rig.fleet.driver_mut(player).unwrap().take_wheel(Controls::default());
        }
        let id = rig.send(Car::sedan().speed(12.0), 12.0, &[(0.0, 0.0), (160.0, 0.0)]);
        rig.run(25.0);
        faults.extend(
            (rig.status(id) != Status::Arrived || rig.touched.is_some()).then(|| (seed, rig.status(id), rig.touched)),
        );
    }
    assert_eq!(faults, []);
}

#[test]
fn random_meetings_end_with_every_car_arrived_and_untouched() {
    let seeds = std::env::var("WHEELMAN_SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    let mut faults = Vec::new();
    for seed in 0..seeds {
        let (mut rig, mut rng) = (Rig::new(), fastrand::Rng::with_seed(seed));
        let mut ends: Vec<(f32, f32)> = Vec::new();
        for _ in 0..rng.usize(2..9) {
            let (speed, angle, miss) =
                (5.0 + 17.0 * rng.f32(), rng.f32() * std::f32::consts::TAU, 6.0 * rng.f32() - 3.0);
            let reach = 20.0 + speed * (4.0 + rng.f32());
            let line = [-reach, reach]
                .map(|along| (along * angle.cos() - miss * angle.sin(), along * angle.sin() + miss * angle.cos()));
            if line.iter().all(|a| ends.iter().all(|b| (a.0 - b.0).hypot(a.1 - b.1) > 28.0)) {
                ends.extend(line);
                let car = [Car::sedan(), Car::truck(), Car::kart()][rng.usize(..3)];
                rig.send(car.speed(if rng.bool() { speed } else { 0.0 }), speed, &line);
            }
        }
        rig.run(75.0);
        faults.extend(rig.fault().map(|fault| (seed, fault)));
    }
    assert_eq!(faults, []);
}

/// Keeps cars off a disc that is no collider.
struct Puddle;

impl ContextModule for Puddle {
    fn score(&self, _: &Context, map: &mut ContextMap) {
        for candidate in map.candidates_mut() {
            if candidate.positions().any(|(_, position)| (position - at(60.0, 0.0)).norm() < 5.0) {
                candidate.raise_danger(0.8);
            }
        }
    }
}

#[test]
fn a_user_s_module_steers_the_car_and_its_map_can_be_read() {
    let mut rig = Rig::new();
    let id = rig.send(Car::sedan(), 12.0, &STRAIGHT);
    rig.fleet.driver_mut(id).unwrap().add_context_module(Arc::new(Puddle));
    rig.fleet.driver_mut(id).unwrap().set_inspected(true);
    let mut widest_fan = 0;
    rig.watch(20.0, |rig| {
        assert!((rig.position(id) - at(60.0, 0.0)).norm() > 3.8);
        widest_fan =
            widest_fan.max(rig.fleet.driver(id).unwrap().context_map().map_or(0, |map| map.candidates().len()));
    });
    rig.assert_clean();
    assert!(widest_fan > 10);
}

#[test]
fn the_shipped_modules_pull_push_and_widen() {
    let swing_with = |modules: Vec<Arc<dyn ContextModule>>, has_pillar: bool| {
        let mut rig = Rig::new();
        if has_pillar {
            rig.block((60.0, -3.0), (62.0, 3.0), 2.0, 4.0);
        }
        let id = rig.send(Car::sedan(), 10.0, &STRAIGHT);
        modules.into_iter().for_each(|module| rig.fleet.driver_mut(id).unwrap().add_context_module(module));
        swing(&mut rig, id, 9.0)
    };
    assert!(swing_with(vec![Arc::new(DirectionInterest::new([1.0, 0.0, -1.0]).unwrap())], false).1 > 3.0);
    let trace = |height: f32| LineTraceDanger::new(40.0, height).unwrap();
    let widest = |modules| Some(swing_with(modules, true)).map_or(0.0, |(right, left)| right.max(left));
    assert!(widest(vec![Arc::new(trace(0.5))]) < 0.1);
    assert!(widest(vec![Arc::new(trace(3.0).with_filter(|_| false))]) < 0.1);
    let plain = widest(vec![Arc::new(trace(3.0))]);
    assert!(
        plain > 2.0 && widest(vec![Arc::new(trace(3.0)), Arc::new(GaussianSmoothing::new(0.2).unwrap())]) > plain + 0.3
    );
}

#[test]
fn cars_that_converge_from_all_sides_go_round_without_stopping() {
    for count in [8, 11, 14] {
        let mut rig = Rig::new();
        for angle in (0..count).map(|index| index as f32 * std::f32::consts::TAU / count as f32) {
            let (x, y) = (55.0 * angle.cos(), 55.0 * angle.sin());
            rig.send(Car::sedan(), 10.0, &[(x, y), (-x, -y)]);
        }
        rig.watch(20.0, |rig| {
            for state in rig.fleet.iter().map(|driver| driver.state()) {
                let out = state.position().coords.norm();
                assert!(out > 0.9 * count as f32 && (out > 45.0 || state.speed() > 3.0), "{count} cars: {state:?}");
            }
        });
        rig.assert_clean();
    }
}

#[test]
fn new_orders_that_lead_into_a_wall_too_near_to_stop_for_are_braked_for_first() {
    for aim in [at(42.0, 30.0), at(60.0, 12.0)] {
        let mut rig = Rig::new();
        rig.wall((-10.0, 2.2), (200.0, 3.0));
        let id = rig.send(Car::truck().speed(12.0), 12.0, &STRAIGHT);
        rig.wait(3.0);
        rig.fleet.driver_mut(id).unwrap().set_behavior(FollowPath::new(Path::new([at(36.0, 0.0), aim]).unwrap()));
        rig.wait(6.0);
        assert_eq!(rig.touched, None, "{aim}");
    }
}
