//! The wanders, containment and wall approach.

use wheelman::{
    AreaWander, Containment, Move, Priority, Region, RelativeWander, Side, SimpleWander, WallApproach, Wander,
};

use super::*;

/// Where a car is, and its heading, each second.
fn roam(orders: impl Behavior, seed: u64, rate: f32, seconds: usize) -> Vec<(Spot, f32)> {
    let mut yard = Yard::new();
    yard.world.integration_parameters.dt = rate.recip();
    yard.fleet.set_seed(seed);
    let car = yard.car((0.0, 0.0, 0.0), 30.0, orders);
    let second = |_| {
        yard.run(1.0);
        (yard.at(car), yard.heading(car))
    };
    (0..seconds).map(second).collect()
}

fn turn(from: f32, to: f32) -> f32 {
    (to - from + 540.0) % 360.0 - 180.0
}

fn an_ell() -> Region {
    let corners = [(0.0, 0.0), (100.0, 0.0), (100.0, 40.0), (40.0, 40.0), (40.0, 100.0), (0.0, 100.0)];
    Region::outline(corners.map(|(east, north)| point(east - 20.0, north - 20.0))).unwrap()
}

#[test]
fn wander_meanders_by_its_seed_and_not_by_the_step() {
    let end = |seed, rate| roam(Wander::new(), seed, rate, 15)[14].0;
    assert_eq!(end(1, 60.0), end(1, 60.0));
    assert_near((end(1, 30.0) - end(1, 120.0)).norm(), 0.0, 6.0);
    // Any two walks may happen to end close together, so it is the mean that is judged.
    let apart = [2, 3, 4, 5, 6].map(|seed| (end(1, 60.0) - end(seed, 60.0)).norm());
    assert!(apart.iter().all(|&metres| metres > 1.0) && apart.iter().sum::<f32>() / 5.0 > 20.0, "{apart:?}");
    let turns: Vec<_> = roam(Wander::new(), 1, 60.0, 40).windows(2).map(|pair| turn(pair[0].1, pair[1].1)).collect();
    assert!(turns.iter().any(|&turn| turn > 8.0) && turns.iter().any(|&turn| turn < -8.0), "{turns:?}");
    assert!(turns.iter().all(|turn| turn.abs() < 30.0), "{turns:?}");
}

#[test]
fn simple_wander_holds_each_direction_and_relative_wander_keeps_near_the_last() {
    let legs = |track: Vec<(Spot, f32)>| {
        assert!(track.chunks(10).all(|leg| turn(leg[7].1, leg[9].1).abs() < 2.0));
        let ends: Vec<_> = track.chunks(10).map(|leg| leg[9].1).collect();
        ends.windows(2).map(|pair| turn(pair[0], pair[1]).abs()).fold(0.0, f32::max)
    };
    let simple = SimpleWander::new().with_interval(10.0).unwrap().with_speed(6.0).unwrap();
    let relative = RelativeWander::new().with_interval(10.0).unwrap().with_speed(6.0).unwrap();
    assert!(legs(roam(simple, 3, 60.0, 80)) > 90.0);
    assert_near(legs(roam(relative, 3, 60.0, 80)), 30.0, 16.0);
}

#[test]
fn area_wander_covers_a_region_and_stays_in_it() {
    for seed in 0..4 {
        let track = roam(AreaWander::new(an_ell()), seed, 60.0, 150);
        assert!(track.iter().all(|(at, _)| an_ell().contains(point(at.x, at.y), Up::Y)), "seed {seed}");
        assert!(track.iter().any(|(at, _)| at.x > 45.0) && track.iter().any(|(at, _)| at.y > 45.0), "seed {seed}");
    }
}

#[test]
fn area_wander_can_pause_at_its_goals() {
    let track = roam(AreaWander::new(an_ell()).with_pause(3.0).unwrap(), 0, 60.0, 60);
    let stands: Vec<_> = track.windows(2).map(|pair| (pair[0].0 - pair[1].0).norm() < 0.1).collect();
    assert!(stands.windows(2).filter(|pair| pair[0] && !pair[1]).count() >= 3);
}

#[test]
fn containment_turns_early_enough_for_its_speed() {
    let circle = Region::circle(point(0.0, 0.0), 120.0).unwrap();
    for (region, model, limit) in [
        (&circle, Car::sedan(), 30.0),
        (&circle, Car::truck(), 20.0),
        (&an_ell(), Car::sedan(), 25.0),
        (&an_ell(), Car::kart(), 15.0),
    ] {
        for heading in [0.0, 45.0, 200.0_f32] {
            let mut yard = Yard::new();
            let straight_on = Wander::new().with_radius(0.0).unwrap().with_speed(limit).unwrap();
            let orders = Priority::new().with(Containment::new(region.clone())).with(straight_on);
            let car = yard.add(model, (0.0, 0.0, heading), limit, orders);
            let mut driven = 0.0;
            yard.watch(40.0, |yard| {
                let at = yard.at(car);
                assert!(region.contains(point(at.x, at.y), Up::Y), "at {at:?} from {heading} at {limit} m/s");
                driven += yard.speed(car) / 60.0;
            });
            assert!(driven > 250.0, "{driven} m");
        }
    }
}

#[test]
fn containment_brings_a_car_back_in_and_holds_it_against_other_orders() {
    let (mut yard, region) = (Yard::new(), Region::circle(point(0.0, 0.0), 50.0).unwrap());
    let car =
        yard.car((90.0, 0.0, 0.0), 12.0, Priority::new().with(Containment::new(region)).with(Move::new(0.0).unwrap()));
    yard.run(14.0);
    assert_within(yard.range(30.0, |yard| yard.at(car).norm()), 0.0, 50.0);
}

#[test]
fn wall_approach_keeps_its_offset_and_rounds_corners() {
    for (side, sign) in [(Side::Left, -1.0), (Side::Right, 1.0)] {
        let mut yard = Yard::new();
        yard.wall((-20.0, -10.0), (120.0, 10.0));
        let orders = WallApproach::new().with_offset(3.0).unwrap().with_side(Some(side)).unwrap();
        let car = yard.car((0.0, sign * 30.0, 0.0), 20.0, orders);
        yard.run(8.0);
        assert_within(yard.range(3.0, |yard| sign * yard.at(car).y - 10.9), 2.8, 3.3);
        yard.run(16.0);
        assert_near(-sign * yard.at(car).y - 10.9, 3.0, 0.3);
        assert!(!yard.touched);
    }
}
