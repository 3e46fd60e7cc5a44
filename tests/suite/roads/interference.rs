//! What a game does to traffic.

use wheelman::rapier::rapier3d::prelude::Vector;
use wheelman::{Controls, Park};

use super::*;

#[test]
fn a_car_that_is_knocked_off_its_lane_rejoins_it() {
    for (push, spin) in [(6.0, 0.0), (-9.0, 1.5), (12.0, 4.0), (-3.0, -7.0)] {
        let mut rig = town(plan([street(&[(0.0, 0.0), (400.0, 0.0)])]));
        let car = rig.sedan((10.0, -2.0), travel(300.0, -2.0));
        rig.wait(6.0);
        let velocity = rig.body(car).linvel() + Vector::Z * push;
        rig.body(car).set_linvel(velocity, true);
        rig.body(car).set_angvel(Vector::Y * spin, true);
        let track = rig.see_home(car, 50.0);
        assert!(track.iter().filter(|at| at.x > 190.0).all(|at| (at.z - 1.75).abs() < 0.3), "{push} {spin}");
    }
}

#[test]
fn traffic_lives_with_stuns_wrecks_crates_and_a_reckless_player() {
    let mut rig = town(grid(Side::Right, 3).with_control(at(90.0, 90.0), JunctionControl::Lights));
    rig.wall((44.0, 90.6), (46.0, 92.8));
    rig.add(Car::sedan().at(at(90.0, 180.0)).heading(0.7), 40.0, Park);
    rig.put(Car::truck(), (182.0, 45.0), Park);
    let (cars, mut rng) = (rig.populate(22, 8, 3), fastrand::Rng::with_seed(3));
    for _ in 0..12 {
        rig.fleet.driver_mut(cars[rng.usize(..cars.len())]).unwrap().slow(0.0, 7.0).unwrap();
        rig.wait(4.0);
    }
    rig.fleet.driver_mut(cars[0]).unwrap().take_wheel(Controls::STOP);
    rig.wait(10.0);
    rig.fleet.driver_mut(cars[0]).unwrap().give_back_wheel();
    rig.assert_flows(&cars, 110.0, 94.0);
}

#[test]
fn new_orders_at_speed_do_not_slow_it() {
    let mut rig = town(plan([street(&[(0.0, 0.0), (600.0, 0.0)])]));
    let car = rig.sedan((10.0, -2.0), Roam::new());
    rig.wait(7.0);
    for step in 0..600 {
        rig.fleet.driver_mut(car).unwrap().set_behavior(travel(400.0 + 0.2 * step as f32, -2.0));
        rig.step();
        assert!(rig.speed(car) > 13.0, "at step {step}");
    }
    rig.see_home(car, 40.0);
    assert!((rig.position(car).x - 520.0).abs() < 3.0);
}

#[test]
fn traffic_runs_at_15_hz_and_in_karts_and_tanks() {
    let mut rig = town(grid(Side::Right, 3));
    rig.world.integration_parameters.dt = 1.0 / 15.0;
    let cars = rig.populate(24, 6, 5);
    rig.assert_flows(&cars, 120.0, 45.0);

    let mut rig = town(grid(Side::Right, 2));
    let cars = [(Car::kart(), 25.0), (Car::tank(), 45.0), (Car::kart(), 65.0)]
        .map(|(car, x)| [-2.0, 2.0].map(|left| rig.put(car, (x, left), Roam::new())));
    rig.assert_flows(cars.as_flattened(), 70.0, 25.0);
}

#[test]
fn a_player_who_stands_just_past_a_junction_is_no_part_of_the_queue_for_the_next() {
    let avenue = street(&[(0.0, 0.0), (180.0, 0.0)]).with_lanes(2, 2).unwrap();
    let streets = [avenue, street(&[(0.0, -90.0), (0.0, 90.0)]), street(&[(80.0, -90.0), (80.0, 90.0)])];
    let mut rig = town(plan(streets).with_control(at(80.0, 0.0), JunctionControl::Lights));
    for lane in [rig.lane_at(50.0, -2.0), rig.lane_at(50.0, -5.0)] {
        rig.fleet.roads_mut().unwrap().set_light(lane, Some(Light::Red)).unwrap();
    }
    let player = rig.sedan((20.0, -5.0), Park);
    rig.fleet.driver_mut(player).unwrap().take_wheel(Controls::STOP);
    let lorry = rig.put(Car::truck(), (2.0, -50.0), travel(150.0, -5.0));
    rig.wait(35.0);
    assert!(rig.position(lorry).x > 55.0 && rig.touched.is_none(), "at {}", rig.position(lorry));
}

#[test]
fn cars_that_are_put_nose_to_nose_in_a_junction_sort_it_out() {
    for (other, (x, left), heading) in
        [(Car::sedan(), (-9.0, -1.0), 3.0), (Car::truck(), (-7.6, 0.6), 3.6), (Car::truck(), (-7.3, 3.0), 4.0)]
    {
        let mut rig = town(crossroads());
        rig.sedan((-14.7, -2.0), travel(2.0, 60.0));
        rig.sedan((-21.0, -2.0), travel(60.0, -2.0));
        rig.add(other.at(at(x, left)).heading(heading), 40.0, travel(-90.0, 2.0));
        rig.run(60.0);
        rig.assert_clean();
    }
}
