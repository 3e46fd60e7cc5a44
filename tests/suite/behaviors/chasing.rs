//! Pursue and evade.

use wheelman::{Avoidance, Evade, Move, Park, Pursue, Region};

use super::*;

/// A car that crosses ahead at 12 m/s and takes no notice of anything, and one that pursues it at 16.
fn crossing(pursue: impl Fn(Pursue) -> wheelman::Result<Pursue>) -> (Yard, DriverId, DriverId) {
    let mut yard = Yard::new();
    let quarry = yard.add(Car::sedan().speed(12.0), (0.0, 0.0, 0.0), 12.0, Move::new(0.0).unwrap());
    *yard.fleet.driver_mut(quarry).unwrap().avoidance_mut() = Avoidance::off();
    let chaser = yard.add(Car::sedan().speed(16.0), (50.0, -110.0, 70.0), 16.0, pursue(Pursue::new(quarry)).unwrap());
    (yard, chaser, quarry)
}

#[test]
fn prediction_catches_sooner_than_a_tail_chase() {
    let [led, trailed] = [10.0, 0.0].map(|seconds| {
        let (mut yard, chaser, _) = crossing(|pursue| pursue.with_ram(true)?.with_look_ahead_time(seconds));
        yard.arrival(chaser, 25.0)
    });
    // At best they meet after 7.2 s.
    assert!(led < 7.6 && trailed > led + 3.0, "{led} s and {trailed} s");
}

#[test]
fn holding_off_comes_within_a_metre_and_does_not_touch() {
    let (mut yard, chaser, quarry) = crossing(Ok);
    yard.arrival(chaser, 13.0);
    assert!(yard.apart(chaser, quarry) < 5.4);
    yard.run(3.0);
    assert!(!yard.touched);
}

#[test]
fn a_relentless_pursuer_stays_on_its_target() {
    let (mut yard, chaser, quarry) = crossing(|pursue| pursue.with_relentless(true)?.with_distance(3.0));
    yard.run(15.0);
    assert_within(yard.range(10.0, |yard| yard.apart(chaser, quarry)), 5.0, 12.0);
    assert!(!yard.touched && yard.status(chaser) == Status::Driving);
}

#[test]
fn a_ram_hits_a_resting_body_and_a_chassis_at_speed() {
    for is_car in [false, true] {
        let mut yard = Yard::new();
        let parked = is_car.then(|| yard.car((50.0, 10.0, 90.0), 0.0, Park));
        let body = parked.map(|car| yard.fleet.chassis(car).unwrap()).unwrap_or_else(|| yard.block(50.0, 10.0));
        let car = yard.car((0.0, 0.0, 0.0), 10.0, Pursue::new(body).with_ram(true).unwrap());
        let mut approach = 0.0;
        yard.watch(7.0, |yard| approach = if yard.at(car).x < 46.0 { yard.speed(car) } else { approach });
        assert!(yard.touched && approach > 9.5 && yard.status(car) == Status::Arrived, "{approach} m/s");
    }
}

#[test]
fn a_pursuer_finds_its_way_round_a_pocket() {
    let mut yard = Yard::new();
    for (from, to) in [((20.0, 18.0), (50.0, 20.0)), ((48.0, -18.0), (50.0, 18.0)), ((20.0, -20.0), (50.0, -18.0))] {
        yard.wall(from, to);
    }
    let quarry = yard.car((80.0, 0.0, 0.0), 0.0, Park);
    let car = yard.car((0.0, 0.0, 0.0), 12.0, Pursue::new(quarry));
    yard.arrival(car, 16.0);
    yard.run(1.0);
    assert!(!yard.touched && yard.apart(car, quarry) < 5.4);
}

#[test]
fn an_evader_stays_ahead_in_a_closed_yard() {
    let mut yard = Yard::new();
    for side in [-101.0, 100.0] {
        yard.wall((side, -101.0), (side + 1.0, 101.0));
        yard.wall((-101.0, side), (101.0, side + 1.0));
    }
    let (runner, chaser) = (yard.car((0.0, 0.0, 0.0), 18.0, Park), yard.car((-45.0, 5.0, 0.0), 10.0, Park));
    yard.order(runner, Evade::new(chaser));
    yard.order(chaser, Pursue::new(runner));
    assert_within(yard.range(60.0, |yard| yard.apart(runner, chaser)), 8.0, 200.0);
    assert!(!yard.touched);
}

#[test]
fn an_evader_passes_up_a_dead_end() {
    let mut yard = Yard::new();
    // Straight away from the threat is a blind alley.
    for (from, to) in [((25.0, 6.0), (90.0, 7.0)), ((89.0, -6.0), (90.0, 6.0)), ((25.0, -7.0), (90.0, -6.0))] {
        yard.wall(from, to);
    }
    let (runner, chaser) = (yard.car((0.0, 0.0, 0.0), 14.0, Park), yard.car((-30.0, 0.0, 0.0), 10.0, Park));
    yard.order(runner, Evade::new(chaser));
    yard.order(chaser, Pursue::new(runner));
    assert_within(yard.range(20.0, |yard| yard.apart(runner, chaser)), 15.0, 200.0);
    assert!(yard.at(runner).norm() > 150.0 && !yard.touched);
}

#[test]
fn an_evader_keeps_from_every_threat_and_within_its_region() {
    let mut yard = Yard::new();
    let [west, east] = [-25.0, 25.0].map(|east| yard.car((east, 0.0, 0.0), 10.0, Park));
    let region =
        Region::outline([(-40.0, -15.0), (40.0, -15.0), (40.0, 300.0), (-40.0, 300.0)].map(|(x, y)| point(x, y)));
    let thief = yard.car((0.0, 0.0, 0.0), 15.0, Evade::new(west).and_from(east).within(region.unwrap()));
    yard.run(8.0);
    let at = yard.at(thief);
    assert!(at.x.abs() < 40.0 && at.y > 45.0, "{at}");
}
