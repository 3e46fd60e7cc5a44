//! Many cars on the same ground, and a game that interferes with them. The rig notices a contact between any two.

use std::f32::consts::{FRAC_PI_2, PI};

use wheelman::debug::{Layers, Line, LineKind};
use wheelman::rapier::Car;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::{DriverId, GoTo, Park, Point, Status, VehicleSpec};

use crate::rig::{Rig, at};

/// Walls round the ground from the origin to `far`.
fn yard(far: (f32, f32)) -> Rig {
    let mut rig = Rig::bare();
    rig.block((-2.0, -2.0), (far.0 + 2.0, far.1 + 2.0), -1.0, 0.0);
    for (from, to) in [((-2.0, -2.0), (0.0, far.1)), ((-2.0, -2.0), (far.0, 0.0))] {
        rig.wall(from, to);
        rig.wall((far.0 - to.0, far.1 - to.1), (far.0 - from.0, far.1 - from.1));
    }
    rig
}

fn bake(rig: &mut Rig) {
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
}

/// Runs a wave, taking away each car that arrives, and checks that all do, untouched.
#[track_caller]
fn assert_all_get_through(rig: &mut Rig, seconds: f64, mut interfere: impl FnMut(&mut Rig, &[DriverId])) {
    let mut wave = Vec::from_iter(
        rig.fleet.iter().filter(|car| car.behavior().downcast_ref::<GoTo>().is_some()).map(|car| car.id()),
    );
    while !wave.is_empty() && rig.fleet.time() < seconds {
        rig.step();
        for id in Vec::from_iter(wave.extract_if(.., |id| rig.status(*id) == Status::Arrived)) {
            rig.fleet.despawn(id, &mut rig.world).unwrap();
        }
        interfere(rig, &wave);
    }
    rig.assert_clean();
}

fn through(goal: Point) -> GoTo {
    GoTo::new(goal).with_tolerance(5.0).unwrap().without_stopping()
}

/// Twelve cars before a lane that doubles back twice.
fn maze() -> Rig {
    let mut rig = yard((110.0, 46.0));
    rig.wall((0.0, 14.0), (96.0, 16.0));
    rig.wall((14.0, 30.0), (110.0, 32.0));
    bake(&mut rig);
    for place in 0..12 {
        rig.add(Car::sedan().at(at(5.0 + 7.0 * place as f32, 7.0)), 10.0, through(at(100.0, 39.0)));
    }
    rig
}

fn is_every(seconds: f64, rig: &Rig) -> bool {
    rig.fleet.time() % seconds < 0.999 * f64::from(rig.world.integration_parameters.dt)
}

#[test]
fn a_dense_town_keeps_moving_and_no_two_cars_touch() {
    let (mut rig, mut rng) = (yard((158.0, 158.0)), fastrand::Rng::with_seed(5));
    for (x, y) in (0..9).map(|block| (14.0 + 48.0 * (block % 3) as f32, 14.0 + 48.0 * (block / 3) as f32)) {
        rig.wall((x, y), (x + 34.0, y + 34.0));
    }
    bake(&mut rig);
    let mut kerbside = || {
        let (along, side) = (21.0 + 48.0 * rng.u8(..3) as f32 + 20.0 * rng.f32(), if rng.bool() { 1.0 } else { -1.0 });
        let street = 7.0 + 48.0 * rng.u8(..4) as f32;
        if rng.bool() {
            (at(along, street - 3.0 * side), (1.0 - side) * FRAC_PI_2)
        } else {
            (at(street + 3.0 * side, along), side * FRAC_PI_2)
        }
    };
    let mut cars = Vec::new();
    while cars.len() < 40 {
        let (place, heading) = kerbside();
        let car = Car::sedan().at(place).heading(heading);
        if rig.fleet.is_clear(&car, &rig.world) {
            cars.push((rig.add(car, 10.0, Park), place, 0.0));
        }
    }
    let mut trips = 0;
    while rig.fleet.time() < 90.0 {
        rig.step();
        for (id, anchor, since) in &mut cars {
            let status = rig.status(*id);
            if status.is_finished() {
                assert!(matches!(status, Status::Arrived | Status::Parked), "{status}");
                trips += usize::from(status == Status::Arrived);
                rig.fleet.driver_mut(*id).unwrap().set_behavior(GoTo::new(kerbside().0).with_tolerance(3.0).unwrap());
            }
            if (rig.position(*id) - *anchor).norm() > 10.0 {
                (*anchor, *since) = (rig.position(*id), rig.fleet.time());
            }
            assert!(rig.fleet.time() < *since + 45.0, "{}", rig.fleet.explain(*id, |_| "a car").unwrap());
        }
    }
    assert_eq!(rig.touched, None);
    assert!(trips > 70, "{trips}");
}

#[test]
fn a_crowd_that_criss_crosses_a_field_keeps_moving() {
    let (mut rig, mut rng) = (yard((156.0, 156.0)), fastrand::Rng::with_seed(0));
    bake(&mut rig);
    let mut places = Vec::from_iter((0..144).map(|n| at(12.0 * (1 + n / 12) as f32, 12.0 * (1 + n % 12) as f32)));
    rng.shuffle(&mut places);
    for &place in &places[..60] {
        rig.add(Car::sedan().at(place).heading(4.0 * FRAC_PI_2 * rng.f32()), 15.0, Park);
    }
    let mut trips = 0;
    while rig.fleet.time() < 90.0 {
        rig.step();
        for driver in rig.fleet.iter_mut().filter(|driver| driver.status().is_finished()) {
            trips += usize::from(driver.status() == Status::Arrived);
            driver.set_behavior(through(places[rng.usize(..places.len())]));
        }
    }
    assert_eq!(rig.touched, None);
    assert!(trips > 335, "{trips}");
}

#[test]
fn stuns_delay_a_wave_but_never_jam_it_at_any_step() {
    for rate in [60.0, 15.0] {
        let (mut rig, mut rng) = (maze(), fastrand::Rng::with_seed(1));
        rig.world.integration_parameters.dt = 1.0 / rate;
        assert_all_get_through(&mut rig, 120.0, |rig, wave| {
            if let Some(&id) = rng.choice(wave).filter(|_| is_every(2.0, rig) && rig.fleet.time() < 60.0) {
                rig.fleet.driver_mut(id).unwrap().slow(0.0, 1.5).unwrap();
            }
        });
    }
}

#[test]
fn a_car_that_is_left_facing_its_own_wave_is_given_room_to_turn() {
    let mut rig = maze();
    let turned = rig.fleet.iter().nth(7).unwrap().id();
    rig.body(turned).set_rotation(Rotation::from_rotation_y(PI), true);
    assert_all_get_through(&mut rig, 100.0, |_, _| ());
}

#[test]
fn two_queues_share_the_lane_beside_parked_lorries() {
    let mut rig = yard((240.0, 8.0));
    bake(&mut rig);
    for x in [108.0, 120.0, 132.0] {
        rig.add(Car::truck().at(at(x, 1.7)), 0.1, Park);
    }
    for place in (0..4).map(|place| 9.0 * place as f32) {
        rig.add(Car::sedan().at(at(20.0 + place, 2.0)), 10.0, through(at(230.0, 2.0)));
        rig.add(Car::sedan().at(at(220.0 - place, 6.0)).heading(PI), 10.0, through(at(10.0, 6.0)));
    }
    assert_all_get_through(&mut rig, 100.0, |rig, wave| {
        assert!(wave.iter().all(|&id| rig.status(id) != Status::Blocked));
    });
}

#[test]
fn nobody_pulls_out_of_the_queue_for_a_lane_as_the_car_in_it_comes_near() {
    for start in [-5.0, -8.0] {
        let mut rig = Rig::new();
        for side in [3.5, -4.5] {
            rig.wall((-120.0, side), (400.0, side + 1.0));
        }
        for x in [40.0, 49.0, 58.0] {
            rig.add(Car::truck().at(at(x, -1.95)), 0.1, Park);
        }
        rig.send(Car::sedan().at(at(start, -1.75)), 10.0, &[(start, -1.75), (150.0, -1.75)]);
        let queue = [110.0, 150.0]
            .map(|x| rig.send(Car::sedan().at(at(x, 1.75)).heading(PI), 10.0, &[(x, 1.75), (x - 210.0, 1.75)]));
        rig.watch(14.0, |rig| assert!(queue.iter().all(|&id| rig.position(id).z < -1.5), "from {start} m"));
        rig.run(50.0);
        rig.assert_clean();
    }
}

#[test]
fn a_car_that_was_flung_flat_against_a_wall_peels_away_from_it() {
    for gap in [0.012, 0.02, 0.03] {
        let mut rig = yard((120.0, 5.4));
        bake(&mut rig);
        let id = rig.add(Car::sedan().at(at(20.0, 0.9 + gap)), 10.0, through(at(110.0, 2.7)));
        rig.watch(30.0, |rig| assert!(rig.position(id).z < -0.9));
        assert_eq!(rig.status(id), Status::Arrived, "{gap} m from the wall");
    }
}

#[test]
fn crowds_at_both_ends_of_a_single_lane_let_each_other_out() {
    let mut rig = yard((220.0, 100.0));
    rig.wall((90.0, 0.0), (130.0, 47.25));
    rig.wall((90.0, 52.75), (130.0, 100.0));
    bake(&mut rig);
    for place in 0..16 {
        let (back, across) = (10.0 * (place / 4) as f32, 38.0 + 8.0 * (place % 4) as f32);
        rig.add(Car::sedan().at(at(50.0 - back, across)), 10.0, through(at(210.0, 50.0)));
        rig.add(Car::sedan().at(at(170.0 + back, across)).heading(PI), 10.0, through(at(10.0, 50.0)));
    }
    assert_all_get_through(&mut rig, 130.0, |_, _| ());
}

#[test]
fn a_route_through_heavy_traffic_makes_few_turns() {
    let mut rig = yard((264.0, 400.0));
    for (x, y) in (0..25).map(|block| (14.0 + 50.0 * (block / 5) as f32, 14.0 + 50.0 * (block % 5) as f32)) {
        rig.wall((x, y), (x + 36.0, y + 36.0));
    }
    bake(&mut rig);
    for place in 0..120 {
        let (x, y) = (10.0 + 4.0 * (place % 40) as f32, 275.0 + 8.0 * (place / 40) as f32);
        let other = rig.send(Car::sedan().at(at(x, y)).heading(FRAC_PI_2), 10.0, &[(x, y), (x, 390.0)]);
        rig.fleet.driver_mut(other).unwrap().slow(0.0, 100.0).unwrap();
    }
    let id = rig.add(Car::sedan().at(at(20.0, 255.0)), 12.0, through(at(257.0, 20.0)));
    let mut turned = 0.0;
    while rig.status(id) != Status::Arrived && rig.fleet.time() < 70.0 {
        rig.step();
        turned += rig.body(id).angvel().y.abs() * rig.world.integration_parameters.dt;
    }
    assert!(rig.status(id) == Status::Arrived && turned < 4.0 * FRAC_PI_2, "it turned by {turned} rad");
}

#[test]
fn a_queue_leaves_a_junction_free_and_can_say_why() {
    let mut rig = Rig::new();
    let queue = Vec::from_iter((0..5).map(|place| {
        let id = rig.send(Car::sedan(), 8.0, &[(12.0 - 22.0 * place as f32, 0.0), (150.0 - 8.0 * place as f32, 0.0)]);
        let settings = rig.fleet.driver_mut(id).unwrap().avoidance_mut();
        *settings = settings.with_swerving(false).unwrap().with_recovery(false).unwrap();
        // So that only the want of room holds it.
        rig.fleet.driver_mut(id).unwrap().set_priority(1);
        id
    }));
    rig.fleet.driver_mut(queue[0]).unwrap().slow(0.0, 22.0).unwrap();
    let crossing = (0..10).map(|place| 15.0 * place as f32);
    let crossing = Vec::from_iter(crossing.map(|y| rig.send(Car::sedan(), 8.0, &[(0.0, -15.0 - y), (0.0, 180.0 - y)])));
    let (mut told, mut kinds) = (String::new(), std::collections::HashSet::new());
    rig.watch(21.9, |rig| {
        rig.fleet.debug_draw(Layers::CLAIMS | Layers::ZONES | Layers::WAITS, &mut |line: Line| {
            kinds.insert(line.kind());
        });
        told.extend(queue.iter().map(|&id| rig.fleet.explain(id, |_| "a car").unwrap()));
    });
    assert!(crossing.iter().all(|&id| -rig.position(id).z > 5.0), "the queue stands in the junction");
    assert_eq!(kinds, [LineKind::Claim, LineKind::Zone, LineKind::Wait].into());
    for words in ["it is stunned", "ahead in the queue", "no room beyond a zone", "4 cars on, is stunned"] {
        assert!(told.contains(words), "{words}: {}", &told[told.len() / 2..][..600]);
    }
    rig.run(60.0);
    rig.assert_clean();
}

#[test]
fn a_wave_with_one_goal_all_gets_there() {
    let mut rig = yard((160.0, 120.0));
    rig.wall((70.0, 45.0), (72.0, 120.0));
    bake(&mut rig);
    for place in 0..6 {
        rig.add(Car::sedan().at(at(20.0, 60.0 - 7.0 * place as f32)), 12.0, through(at(120.0, 70.0)));
    }
    assert_all_get_through(&mut rig, 40.0, |_, _| ());
}

#[test]
fn a_squad_gathers_at_a_rally_point_without_shutting_its_own_cars_out() {
    let mut rig = yard((140.0, 60.0));
    bake(&mut rig);
    for place in 0..8 {
        let orders = GoTo::new(at(110.0, 30.0)).with_tolerance(15.0).unwrap();
        rig.add(Car::sedan().at(at(5.0 + 8.0 * place as f32, 30.0)), 10.0, orders);
    }
    rig.run(60.0);
    rig.assert_clean();
}

#[test]
fn a_car_sets_off_on_a_long_route_before_all_of_it_is_fitted() {
    let mut rig = yard((700.0, 40.0));
    bake(&mut rig);
    rig.fleet.set_planning_budget(3000);
    let cars = [8.0, 16.0, 24.0, 32.0].map(|y| rig.add(Car::sedan().at(at(10.0, y)), 15.0, GoTo::new(at(690.0, y))));
    rig.wait(2.5);
    assert!(cars.iter().all(|&id| rig.speed(id) > 1.0), "{:?}", cars.map(|id| rig.speed(id)));
    rig.wait(8.0);
    rig.watch(60.0, |rig| {
        assert!(cars.iter().all(|&id| rig.speed(id) > 13.0 || rig.position(id).x > 640.0), "it waits for a stage");
    });
    rig.assert_clean();
}

#[test]
fn under_load_routes_are_finished_one_after_another() {
    let mut rig = yard((130.0, 330.0));
    bake(&mut rig);
    rig.fleet.set_planning_budget(500);
    let rows = (0..32).map(|row| 10.0 + 10.0 * row as f32);
    let cars = Vec::from_iter(rows.map(|y| rig.add(Car::sedan().at(at(10.0, y)), 10.0, GoTo::new(at(120.0, y)))));
    let mut routed = Vec::new();
    rig.watch(20.0, |rig| routed.push(cars.iter().filter(|&&id| rig.status(id) != Status::Planning).count()));
    let [half, all] = [16, 32].map(|count| routed.iter().position(|&routed| routed >= count).unwrap());
    assert!(all > 60 && 10 * half < 7 * all, "half after {half} ticks, and all after {all}");
}

#[test]
fn cars_with_one_goal_in_a_lane_do_not_wait_for_each_other_to_go_first() {
    let mut rig = yard((160.0, 40.0));
    rig.wall((70.0, 0.0), (160.0, 17.8));
    rig.wall((70.0, 22.2), (160.0, 40.0));
    bake(&mut rig);
    for (x, stop) in [(30.0, 107.0), (20.0, 110.0)] {
        rig.add(Car::sedan().at(at(x, 20.0)), 10.0, GoTo::new(at(stop, 20.0)));
    }
    assert_all_get_through(&mut rig, 18.0, |rig, wave| {
        let is_held = |&id: &DriverId| rig.position(id).x < 80.0 && rig.speed(id) < 3.0;
        assert!(rig.fleet.time() < 3.0 || !wave.iter().any(is_held), "at {} s", rig.fleet.time());
    });
}

#[test]
fn a_car_does_not_give_way_to_its_pursuer() {
    let mut rig = Rig::new();
    let quarry = rig.send(Car::sedan(), 12.0, &[(0.0, 0.0), (250.0, 0.0)]);
    let pursuer = rig.add(Car::sedan().at(at(10.0, -70.0)).heading(FRAC_PI_2), 16.0, wheelman::Pursue::new(quarry));
    rig.wait(5.0);
    while rig.status(pursuer) != Status::Arrived && rig.position(quarry).x < 200.0 {
        rig.step();
        assert!(rig.speed(quarry) > 11.5, "{} m/s at {} s", rig.speed(quarry), rig.fleet.time());
    }
    assert_eq!((rig.status(pursuer), rig.touched), (Status::Arrived, None));
}

#[test]
fn a_sudden_stop_in_a_bend_is_made_within_the_claim() {
    let mut rig = Rig::new();
    let ring = (0..36).map(|step| (10.0 * step as f32).to_radians().sin_cos());
    let ring = crate::rig::path(&Vec::from_iter(ring.map(|(sin, cos)| (60.0 * sin, 60.0 - 60.0 * cos)))).looped();
    let id = rig.add(Car::sedan(), 40.0, wheelman::FollowPath::new(ring));
    rig.wait(15.0);
    rig.fleet.set_planning_budget(1);
    rig.fleet.driver_mut(id).unwrap().set_behavior(GoTo::new(at(300.0, 0.0)));
    rig.wait(0.25);
    let said = rig.fleet.explain(id, |_| "").unwrap();
    let claimed: f32 = said.split(' ').skip_while(|&word| word != "with").nth(1).unwrap().parse().unwrap();
    let from = rig.position(id);
    rig.wait(4.0);
    let driven = (rig.position(id) - from).norm();
    assert!(rig.speed(id) < 0.1 && driven > 15.0 && driven < claimed + 1.0, "{driven} m after {said}");
}
