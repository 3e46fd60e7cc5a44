//! Towing: room for the trailer, backing, traffic, and hitching.

use std::f32::consts::{FRAC_PI_2, PI};

use wheelman::rapier::rapier3d::prelude::SphericalJointBuilder;
use wheelman::rapier::{Car, ChassisFrame, Fleet};
use wheelman::{Behavior, DriverId, GoTo, Park, Registry, SavedGame, Seek, Status, TrailerSpec, VehicleSpec};

use crate::rig::{Rig, at, follow};

fn semi(rig: &mut Rig, (x, left, heading): (f32, f32, f32), orders: impl Into<Box<dyn Behavior>>) -> DriverId {
    let id = rig.add(Car::tractor().at(at(x, left)).heading(heading), 8.0, orders);
    rig.fleet.tow(id, TrailerSpec::semi(), &mut rig.world).unwrap();
    id
}

/// The sharpest fold of a rig, in degrees.
fn fold(rig: &Rig, id: DriverId) -> f32 {
    let driver = rig.fleet.driver(id).unwrap();
    let noses = || std::iter::once(driver.state()).chain(driver.trailers().iter().map(|trailer| trailer.state()));
    noses().zip(noses().skip(1)).map(|(a, b)| a.forward().angle(&b.forward()).to_degrees()).fold(0.0, f32::max)
}

#[track_caller]
fn arrives(rig: &mut Rig, ids: &[DriverId], seconds: f64) {
    let end = rig.fleet.time() + seconds;
    while rig.fleet.time() < end && ids.iter().any(|&id| rig.status(id) != Status::Arrived) {
        rig.step();
        assert!(ids.iter().all(|&id| fold(rig, id) < 72.0));
    }
    for &id in ids {
        assert_eq!((rig.status(id), rig.touched), (Status::Arrived, None), "at {}", rig.position(id));
    }
}

#[test]
fn a_semi_swings_wide_at_a_corner_on_a_route_and_on_a_path() {
    let orders: [Box<dyn Behavior>; 2] =
        [GoTo::new(at(60.0, 60.0)).into(), follow(&[(0.0, 0.0), (60.0, 0.0), (60.0, 60.0)]).into()];
    for orders in orders {
        let mut rig = Rig::new();
        rig.wall((-20.0, 5.0), (55.0, 70.0));
        rig.wall((-20.0, -6.0), (66.0, -5.0));
        rig.wall((65.0, -5.0), (66.0, 70.0));
        let id = semi(&mut rig, (0.0, 0.0, 0.0), orders);
        arrives(&mut rig, &[id], 60.0);
    }
}

#[test]
fn a_semi_backs_into_a_dock_from_anywhere_in_the_yard() {
    let mut rng = fastrand::Rng::with_seed(20);
    for _ in 0..5 {
        let mut rig = Rig::new();
        rig.wall((-50.0, -16.0), (-2.25, 0.0));
        rig.wall((2.25, -16.0), (50.0, 0.0));
        rig.wall((-50.0, -17.0), (50.0, -16.0));
        let start = (60.0 * rng.f32() - 30.0, 18.0 + 10.0 * rng.f32(), 2.0 * PI * rng.f32());
        let id = semi(&mut rig, start, GoTo::new(at(0.0, -2.0)).with_heading(FRAC_PI_2));
        arrives(&mut rig, &[id], 120.0);
        assert!(fold(&rig, id) < 5.0, "from {start:?}");
    }
}

#[test]
fn no_order_jackknifes_a_rig() {
    let mut rig = Rig::new();
    let id = semi(&mut rig, (0.0, 0.0, 0.0), Park);
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..12 {
        let target = rig.position(id) + at(60.0 * rng.f32() - 30.0, 60.0 * rng.f32() - 30.0).coords;
        rig.fleet.driver_mut(id).unwrap().set_behavior(Seek::new(target));
        rig.watch(6.0, |rig| assert!(fold(rig, id) < 72.0));
    }
}

#[test]
fn cars_wait_for_the_whole_rig() {
    for delay in [0.0, 8.0, 16.0, 24.0] {
        let mut rig = Rig::new();
        let lorry = semi(&mut rig, (-25.0, 0.0, 0.0), follow(&[(-25.0, 0.0), (50.0, 0.0)]));
        let from = -35.0 - delay;
        let car = rig.send(Car::sedan().at(at(0.0, from)).heading(FRAC_PI_2), 10.0, &[(0.0, from), (0.0, 40.0)]);
        arrives(&mut rig, &[lorry, car], 30.0);
    }
}

#[test]
fn a_road_train_turns_round_without_reversing() {
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 8.0, GoTo::new(at(-25.0, 4.0)));
    for _ in 0..2 {
        let spec = TrailerSpec::caravan().with_hitch(-2.1).and_then(|spec| spec.with_mass(300.0)).unwrap();
        rig.fleet.tow(id, spec, &mut rig.world).unwrap();
    }
    rig.watch(40.0, |rig| assert!(rig.speed(id) > -0.1 && fold(rig, id) < 72.0));
    assert_eq!((rig.status(id), rig.touched), (Status::Arrived, None));
}

#[test]
fn a_trailer_is_left_behind_and_hitched_again() {
    let mut rig = Rig::new();
    let id = semi(&mut rig, (0.0, 0.0, 0.0), GoTo::new(at(30.0, 0.0)).with_heading(0.0));
    arrives(&mut rig, &[id], 20.0);
    let trailer = rig.fleet.unhitch(id, &mut rig.world).unwrap().unwrap();
    let left_at = rig.world.bodies[trailer].translation();
    for goal in [at(60.0, 10.0), at(30.0, 0.0)] {
        rig.fleet.driver_mut(id).unwrap().set_behavior(GoTo::new(goal).with_heading(0.0));
        arrives(&mut rig, &[id], 40.0);
        assert!(rig.fleet.driver(id).unwrap().trailers().is_empty());
        assert_eq!(rig.fleet.hitch(id, trailer, &mut rig.world).is_ok(), goal.x == 30.0);
    }
    assert!(rig.world.bodies[trailer].translation().distance(left_at) < 0.1);
    rig.fleet.driver_mut(id).unwrap().set_behavior(GoTo::new(at(70.0, -20.0)));
    arrives(&mut rig, &[id], 30.0);
    assert!(rig.world.bodies[trailer].translation().x > 50.0);
}

#[test]
fn the_measures_of_a_games_own_trailer_are_read_from_its_joint() {
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 8.0, Park);
    let trailer = Car::sedan().at(at(-6.0, 0.0)).spawn(&mut rig.world).unwrap().chassis();
    let frame = ChassisFrame::new([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]).unwrap();
    rig.fleet.add_trailer(trailer, TrailerSpec::caravan(), frame).unwrap();
    let joint =
        SphericalJointBuilder::new().local_anchor1([3.5, 0.4, 0.0].into()).local_anchor2([-2.5, 0.4, 0.0].into());
    rig.world.impulse_joints.insert(trailer, rig.fleet.chassis(id).unwrap(), joint, true);
    rig.step();
    let spec = *rig.fleet.driver(id).unwrap().trailers()[0].spec();
    assert!((spec.hitch() + 1.2).abs() < 1.0e-3 && (spec.reach() - 3.85).abs() < 1.0e-3, "{spec:?}");
}

fn restored(saved: &SavedGame) -> Rig {
    let mut rig = Rig::new();
    let Rig { world, fleet, .. } = &mut rig;
    *fleet = Fleet::restore(saved, &Registry::new(), |driver| {
        Car::new(*driver.spec()).in_state(driver.state()).spawn(world)
    })
    .unwrap();
    for driver in saved.drivers() {
        for trailer in driver.trailers() {
            let body = fleet.spawn_trailer(*trailer.spec(), *trailer.state(), world).unwrap();
            fleet.hitch(driver.id(), body, world).unwrap();
        }
    }
    rig.step();
    rig
}

#[test]
fn a_rig_and_a_tank_go_on_from_a_saved_game() {
    let mut rig = Rig::new();
    let lorry = semi(&mut rig, (0.0, 0.0, 0.0), GoTo::new(at(20.0, 50.0)));
    let tank = rig.add(Car::tank().at(at(0.0, -30.0)), 8.0, GoTo::new(at(-40.0, -30.0)).with_heading(PI));
    rig.watch(3.0, |_| {});
    let saved = rig.fleet.to_saved(&Registry::new()).unwrap();
    let mut again = restored(&saved);
    assert!((fold(&again, lorry) - fold(&rig, lorry)).abs() < 1.0 && fold(&rig, lorry) > 5.0);
    arrives(&mut again, &[lorry, tank], 40.0);

    // The file is never rewritten.
    let file = [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", "saved-rigs-v1.json"].join("/");
    let mut old = restored(&SavedGame::load(file).unwrap());
    assert!(fold(&old, lorry) > 5.0 && old.fleet.driver(tank).unwrap().spec().is_tracked());
    arrives(&mut old, &[lorry, tank], 40.0);
}

#[test]
fn impossible_geometry_names_its_field() {
    let mut rig = Rig::new();
    let id = rig.add(Car::tractor(), 8.0, Park);
    for (spec, field) in [
        (TrailerSpec::semi().with_rear_overhang(13.0), "rear_overhang"),
        (TrailerSpec::semi().with_hitch(9.0), "hitch"),
    ] {
        let error = rig.fleet.tow(id, spec.unwrap(), &mut rig.world).unwrap_err().to_string();
        assert!(error.contains(field), "{error}");
    }
    let error = Car::new(VehicleSpec::tank().with_rear_overhang(0.0).unwrap()).spawn(&mut rig.world).unwrap_err();
    assert!(error.to_string().contains("rear_overhang"));
}

#[test]
fn a_driver_slows_for_a_trailer_that_sways() {
    let speed_with = |kick: f32| {
        let mut rig = Rig::new();
        let id = rig.add(Car::sedan().speed(20.0), 20.0, follow(&[(0.0, 0.0), (400.0, 0.0)]));
        let trailer = rig.fleet.tow(id, TrailerSpec::caravan(), &mut rig.world).unwrap();
        rig.watch(6.0, |rig| {
            // Its tyres have let go, as on a badly loaded one.
            let (swing, body) = (kick * (5.0 * rig.fleet.time() as f32).cos(), &mut rig.world.bodies[trailer]);
            body.apply_impulse([0.0, 0.0, swing].into(), true);
        });
        rig.speed(id)
    };
    let (calm, swaying) = (speed_with(0.0), speed_with(350.0));
    assert!(calm > 19.5 && swaying < 17.0, "{calm} and {swaying}");
}

#[test]
fn a_tank_that_tows_goes_round_instead_of_turning_on_the_spot() {
    let mut rig = Rig::new();
    let id = rig.add(Car::tank(), 8.0, Seek::new(at(-80.0, 0.0)));
    rig.fleet.tow(id, TrailerSpec::caravan().with_hitch(-3.5).unwrap(), &mut rig.world).unwrap();
    rig.watch(15.0, |rig| assert!(fold(rig, id) < 72.0));
    assert!(rig.position(id).x < -20.0);
}
