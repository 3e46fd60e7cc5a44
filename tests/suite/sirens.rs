//! Making way for a car that has its siren on.

use std::f32::consts::PI;

use wheelman::rapier::{Car, Fleet};
use wheelman::{
    Controls, DriverId, EventKind, Flee, GoTo, Park, Pursue, Registry, Seek, Side, SpeedLimit, Status, VehicleSpec,
};

use crate::rig::{Rig, at, follow};

/// In metres.
const TRIP: f32 = 240.0;
const FAR: f32 = 600.0;
/// In m/s.
const HURRY: f32 = 20.0;
const CRUISE: f32 = 8.0;
/// Half the width of a street with just room for three sedans abreast, in metres.
const STREET: f32 = 4.2;

type Model = fn() -> Car;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Orders {
    Path,
    Route,
    Aim,
}

/// A street along +X with a lane each way, between walls that are `half_width` from its middle.
struct Street {
    rig: Rig,
    half_width: f32,
    orders: Orders,
}

impl Street {
    fn new(half_width: f32, orders: Orders) -> Self {
        let (mut rig, (from, to)) = (Rig::bare(), (-80.0, FAR + 20.0));
        rig.block((from, -half_width - 1.0), (to, half_width + 1.0), -1.0, 0.0);
        rig.wall((from, half_width), (to, half_width + 1.0));
        rig.wall((from, -half_width - 1.0), (to, -half_width));
        Self { rig, half_width, orders }
    }

    /// A car that drives its lane from one x to another.
    fn send(&mut self, car: Car, speed: f32, (from, to): (f32, f32)) -> DriverId {
        let (lane, heading) = if to > from { (-0.4 * self.half_width, 0.0) } else { (0.4 * self.half_width, PI) };
        let (car, goal) = (car.at(at(from, lane)).heading(heading), at(to, lane));
        match self.orders {
            Orders::Path => self.rig.add(car, speed, follow(&[(from, lane), (to, lane)])),
            Orders::Route => self.rig.add(car, speed, GoTo::new(goal)),
            Orders::Aim => self.rig.add(car, speed, Seek::new(goal)),
        }
    }

    /// A sedan with its siren on, and one that starts 40 m ahead of it.
    fn with_two_cars(half_width: f32, cop_speed: f32) -> (Rig, DriverId, DriverId) {
        let mut street = Self::new(half_width, Orders::Path);
        let cop = street.send(Car::sedan(), cop_speed, (0.0, FAR));
        let civilian = street.send(Car::sedan(), CRUISE, (40.0, FAR));
        set_siren(&mut street.rig, cop, true);
        (street.rig, cop, civilian)
    }

    /// The seconds that a car in a hurry takes through two-way traffic, all of which must go on afterwards.
    fn trip(mut self, (cop, civilian): (Model, Model), seed: u64, has_siren: bool) -> f64 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let cop = self.send(cop(), HURRY, (0.0, FAR));
        let ahead = (0..4).map(|place| (30.0 + 35.0 * place as f32, FAR));
        let oncoming = (0..10).map(|place| (80.0 + 42.0 * place as f32, -70.0));
        let mut others =
            Vec::from_iter(ahead.chain(oncoming).map(|(from, to)| {
                self.send(civilian(), CRUISE - 1.0 + 2.0 * rng.f32(), (from + 15.0 * rng.f32(), to))
            }));
        let rig = &mut self.rig;
        if self.orders == Orders::Route {
            rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
        }
        set_siren(rig, cop, has_siren);
        let step = |rig: &mut Rig, others: &mut Vec<DriverId>| {
            rig.step();
            for id in Vec::from_iter(others.extract_if(.., |id| rig.position(*id).x < -40.0)) {
                rig.fleet.despawn(id, &mut rig.world).unwrap();
            }
        };
        while rig.position(cop).x < TRIP {
            step(rig, &mut others);
            assert!(rig.fleet.time() < 60.0, "seed {seed}: {}", explain(rig, cop));
        }
        let seconds = rig.fleet.time();
        // The siren stays on, so those that it has passed must go on by themselves.
        let is_over = |rig: &Rig, id| rig.position(id).x < rig.position(cop).x && is_going(rig, id);
        while let Some(&id) = others.iter().find(|&&id| has_siren && !is_over(rig, id)) {
            assert!(rig.fleet.time() < seconds + 30.0, "seed {seed}: {}", explain(rig, id));
            step(rig, &mut others);
        }
        assert_untroubled(rig);
        seconds
    }
}

fn set_siren(rig: &mut Rig, id: DriverId, is_on: bool) {
    rig.fleet.driver_mut(id).unwrap().set_siren(is_on);
}

fn explain(rig: &Rig, id: DriverId) -> String {
    rig.fleet.explain(id, |_| "the other").unwrap()
}

fn waits_for_siren(rig: &Rig, id: DriverId) -> bool {
    let limit = rig.fleet.driver(id).unwrap().readout().limited_by();
    rig.status(id) == Status::Waiting && matches!(limit, SpeedLimit::Siren(_))
}

/// Runs for `seconds`, and tells whether a siren ever slowed the driver.
fn is_slowed_within(rig: &mut Rig, id: DriverId, seconds: f64) -> bool {
    let mut is_slowed = false;
    rig.watch(seconds, |rig| {
        is_slowed |= matches!(rig.fleet.driver(id).unwrap().readout().limited_by(), SpeedLimit::Siren(_));
    });
    is_slowed
}

#[track_caller]
fn run_until_it_waits(rig: &mut Rig, id: DriverId) {
    let end = rig.fleet.time() + 15.0;
    while !waits_for_siren(rig, id) {
        rig.step();
        assert!(rig.fleet.time() < end, "{}", explain(rig, id));
    }
}

fn is_going(rig: &Rig, id: DriverId) -> bool {
    rig.status(id) == Status::Driving && rig.speed(id) > 0.6 * CRUISE
}

#[track_caller]
fn assert_goes_on(rig: &Rig, id: DriverId) {
    assert!(is_going(rig, id), "{}", explain(rig, id));
}

#[track_caller]
fn assert_untroubled(rig: &Rig) {
    assert_eq!(rig.touched, None);
    let is_trouble = |kind| matches!(kind, EventKind::Stuck | EventKind::Finished(Status::Blocked));
    assert_eq!(rig.events.iter().find(|event| is_trouble(event.kind())), None);
}

#[track_caller]
fn assert_saves_a_quarter(half_width: f32, orders: Orders, models: (Model, Model), seed: u64) {
    let [without, with] = [false, true].map(|siren| Street::new(half_width, orders).trip(models, seed, siren));
    println!("{orders:?}, {} m wide, seed {seed}: {without:.1} s without, {with:.1} s with", 2.0 * half_width);
    assert!(with < 0.75 * without);
}

#[test]
fn a_siren_cuts_a_trip_through_two_way_traffic_by_a_quarter() {
    for seed in 0..4 {
        assert_saves_a_quarter(STREET, Orders::Path, (Car::sedan, Car::sedan), seed);
    }
}

#[test]
fn it_does_so_for_routes_and_for_orders_that_give_only_an_aim() {
    for orders in [Orders::Route, Orders::Aim] {
        assert_saves_a_quarter(STREET, orders, (Car::sedan, Car::sedan), 0);
    }
}

#[test]
fn it_does_so_for_karts_and_trucks() {
    assert_saves_a_quarter(3.2, Orders::Path, (Car::kart, Car::kart), 0);
    assert_saves_a_quarter(6.0, Orders::Path, (Car::truck, Car::truck), 0);
}

#[test]
fn in_a_street_too_narrow_for_three_abreast_it_costs_nothing() {
    let trip = |siren| Street::new(3.0, Orders::Path).trip((Car::sedan, Car::sedan), 1, siren);
    let (without, with) = (trip(false), trip(true));
    assert!(with < 1.05 * without, "{with} s with, {without} s without");
}

#[test]
fn a_driver_waits_at_its_own_side_says_why_and_goes_on_when_the_siren_is_off() {
    for (side, left) in [(Side::Right, -1.0), (Side::Left, 1.0)] {
        let mut rig = Rig::new();
        let cop = rig.send(Car::sedan(), 4.0, &[(0.0, 0.0), (FAR, 0.0)]);
        let civilian = rig.send(Car::sedan(), CRUISE, &[(40.0, 0.0), (FAR, 0.0)]);
        rig.fleet.driver_mut(civilian).unwrap().avoidance_mut().set_side(side).unwrap();
        set_siren(&mut rig, cop, true);
        run_until_it_waits(&mut rig, civilian);
        assert!(-rig.position(civilian).z * left > 2.5, "{}", rig.position(civilian));
        assert_eq!(rig.fleet.driver(civilian).unwrap().readout().limited_by(), SpeedLimit::Siren(cop));
        assert!(explain(&rig, civilian).starts_with("waiting for the siren of the other"));
        set_siren(&mut rig, cop, false);
        rig.wait(6.0);
        assert_goes_on(&rig, civilian);
        assert!(rig.position(civilian).z.abs() < 0.3 && rig.position(civilian).x > rig.position(cop).x);
        assert_untroubled(&rig);
    }
}

#[test]
fn nobody_waits_long_for_a_siren_that_stands_or_creeps() {
    for (share, seconds) in [(0.0, 9.0), (0.3, 25.0)] {
        let (mut rig, cop, civilian) = Street::with_two_cars(STREET, 4.0);
        run_until_it_waits(&mut rig, civilian);
        rig.fleet.driver_mut(cop).unwrap().slow(share, f32::INFINITY).unwrap();
        rig.wait(seconds);
        assert_goes_on(&rig, civilian);
        assert!(rig.position(civilian).x > rig.position(cop).x);
        assert_untroubled(&rig);
    }
}

#[test]
fn a_car_drives_on_through_a_single_lane_and_pulls_over_beyond_it() {
    let mut rig = Rig::new();
    rig.wall((-10.0, 1.8), (120.0, 3.0));
    rig.wall((-10.0, -3.0), (120.0, -1.8));
    let cop = rig.send(Car::sedan(), HURRY, &[(0.0, 0.0), (FAR, 0.0)]);
    let civilian = rig.send(Car::sedan(), CRUISE, &[(30.0, 0.0), (FAR, 0.0)]);
    set_siren(&mut rig, cop, true);
    rig.wait(3.0);
    rig.watch(25.0, |rig| assert!(rig.position(civilian).x > 120.0 || rig.speed(civilian) > 0.5 * CRUISE));
    assert!(rig.position(cop).x > rig.position(civilian).x + 50.0);
    assert_goes_on(&rig, civilian);
    assert_untroubled(&rig);
}

#[test]
fn a_standing_queue_opens_for_a_siren() {
    let mut street = Street::new(STREET, Orders::Path);
    let cop = street.send(Car::sedan(), HURRY, (0.0, FAR));
    let queue = [1, 2, 3, 4, 5].map(|place| street.send(Car::sedan(), CRUISE, (6.0 * place as f32, FAR)));
    let rig = &mut street.rig;
    set_siren(rig, cop, true);
    rig.wait(25.0);
    for id in queue {
        assert!(rig.position(cop).x > rig.position(id).x + 50.0, "{}", explain(rig, cop));
        assert_goes_on(rig, id);
    }
    assert_untroubled(rig);
}

#[test]
fn crossing_traffic_keeps_out_of_its_way() {
    let crosses_first = |has_siren| {
        let mut rig = Rig::new();
        let cop = rig.send(Car::sedan(), 15.0, &[(0.0, 0.0), (FAR, 0.0)]);
        let crossing = [(98.0, 1.0), (102.0, -1.0)]
            .map(|(x, side)| (rig.send(Car::sedan(), CRUISE, &[(x, 45.0 * side), (x, -FAR * side)]), side));
        set_siren(&mut rig, cop, has_siren);
        while rig.position(cop).x < 100.0 && rig.fleet.time() < 20.0 {
            rig.step();
        }
        let have_entered = crossing.map(|(id, side)| -rig.position(id).z * side < 5.0);
        rig.wait(5.0);
        crossing.into_iter().for_each(|(id, _)| assert_goes_on(&rig, id));
        assert!(rig.position(cop).x > 150.0);
        assert_untroubled(&rig);
        have_entered
    };
    assert_eq!([false, true].map(crosses_first), [[true; 2], [false; 2]]);
}

#[test]
fn a_lane_opens_for_a_player() {
    let mut street = Street::new(STREET, Orders::Path);
    let others = [(50.0, FAR), (80.0, FAR), (190.0, -70.0)].map(|way| street.send(Car::sedan(), CRUISE, way));
    let rig = &mut street.rig;
    let player = rig.add(Car::sedan().at(at(0.0, 0.0)), HURRY, Park);
    set_siren(rig, player, true);
    let mut have_waited = [false; 3];
    while rig.fleet.time() < 20.0 {
        let throttle = if rig.speed(player) < 12.0 { 1.0 } else { 0.0 };
        rig.fleet.driver_mut(player).unwrap().take_wheel(Controls::new(0.0, throttle, 0.0));
        rig.step();
        have_waited.iter_mut().zip(others).for_each(|(has, id)| *has |= waits_for_siren(rig, id));
    }
    assert_eq!(have_waited, [true; 3]);
    others.into_iter().for_each(|id| assert_goes_on(rig, id));
    assert_untroubled(rig);
}

#[test]
fn other_sirens_the_chased_the_fleeing_and_the_heedless_do_not_make_way() {
    let is_slowed = |change: fn(&mut Fleet, DriverId, DriverId)| {
        let (mut rig, cop, civilian) = Street::with_two_cars(STREET, 6.0);
        change(&mut rig.fleet, cop, civilian);
        is_slowed_within(&mut rig, civilian, 6.0)
    };
    assert!(is_slowed(|_, _, _| ()));
    assert!(!is_slowed(|fleet, _, id| fleet.driver_mut(id).unwrap().set_siren(true)));
    assert!(!is_slowed(|fleet, _, id| fleet.driver_mut(id).unwrap().avoidance_mut().set_heeds_sirens(false).unwrap()));
    assert!(!is_slowed(|fleet, cop, id| fleet.driver_mut(cop).unwrap().set_behavior(Pursue::new(id))));
    assert!(!is_slowed(|fleet, cop, id| {
        fleet.driver_mut(id).unwrap().set_behavior(Flee::new(cop).with_trigger(FAR).unwrap());
    }));
}

#[cfg(feature = "racing")]
#[test]
fn a_racer_does_not_make_way() {
    let track = crate::rig::path(&crate::rig::oval(200.0, 40.0)).with_width(12.0).unwrap().looped();
    let line = wheelman::racing::RacingLine::new(&track, &VehicleSpec::sedan()).unwrap();
    let mut rig = Rig::new();
    let cop = rig.send(Car::sedan(), 6.0, &[(0.0, 0.0), (FAR, 0.0)]);
    let racer = rig.add(Car::sedan().at(at(40.0, 0.0)), CRUISE, wheelman::Race::new(&line));
    set_siren(&mut rig, cop, true);
    assert!(!is_slowed_within(&mut rig, racer, 6.0));
    assert_goes_on(&rig, racer);
}

#[test]
fn a_siren_is_not_heeded_on_another_floor_or_beyond_a_wall() {
    let mut rig = Rig::new();
    rig.block((-10.0, -4.0), (FAR, 4.0), 5.0, 6.0);
    rig.wall((-10.0, 2.5), (FAR, 3.0));
    let cop = rig.send(Car::sedan(), 12.0, &[(0.0, 0.0), (FAR, 0.0)]);
    let beside = rig.send(Car::sedan(), CRUISE, &[(30.0, 5.5), (FAR, 5.5)]);
    let [start, end] = [30.0, FAR].map(|x| wheelman::Point::new(x, 6.0, 0.0));
    let above = rig.add(Car::sedan().at(start), CRUISE, Seek::new(end));
    set_siren(&mut rig, cop, true);
    rig.wait(3.0);
    rig.watch(8.0, |rig| [beside, above].into_iter().for_each(|id| assert_goes_on(rig, id)));
    assert_untroubled(&rig);
}

#[test]
fn a_saved_game_keeps_the_siren_and_who_heeds_it() {
    let (mut rig, cop, civilian) = Street::with_two_cars(STREET, HURRY);
    rig.fleet.driver_mut(cop).unwrap().avoidance_mut().set_heeds_sirens(false).unwrap();
    rig.wait(1.0);
    let text = serde_json::to_string(&rig.fleet.to_saved(&Registry::new()).unwrap()).unwrap();
    let mut after = Street::new(STREET, Orders::Path).rig;
    after.fleet = Fleet::restore(&serde_json::from_str(&text).unwrap(), &Registry::new(), |driver| {
        Car::new(*driver.spec()).in_state(driver.state()).spawn(&mut after.world)
    })
    .unwrap();
    let kept = [cop, civilian].map(|id| after.fleet.driver(id).unwrap());
    assert_eq!(kept.map(|driver| (driver.siren(), driver.avoidance().heeds_sirens())), [(true, false), (false, true)]);
    assert!(is_slowed_within(&mut after, civilian, 6.0));
}
