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
    let mut rig = town(grid(Side::Right, 3).with_control(at(90.0, 90.0), Control::Lights));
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
        .map(|(car, x)| [-2.0, 2.0].map(|left| rig.put(car.clone(), (x, left), Roam::new())));
    rig.assert_flows(cars.as_flattened(), 70.0, 25.0);
}
