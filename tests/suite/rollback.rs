//! The same inputs give the same motion: from a clone, and on any number of threads.

use std::f32::consts::{FRAC_PI_2, PI};

use wheelman::rapier::rapier3d::prelude::PhysicsWorld;
use wheelman::rapier::{Car, Fleet};
use wheelman::{DriverId, Event, FollowPath, GoTo, Pursue, Status, VehicleSpec, Wander};

use crate::rig::{Rig, at, path};

pub fn copy(rig: &Rig) -> Rig {
    let world = PhysicsWorld {
        gravity: rig.world.gravity,
        integration_parameters: rig.world.integration_parameters,
        islands: rig.world.islands.clone(),
        broad_phase: rig.world.broad_phase.clone(),
        narrow_phase: rig.world.narrow_phase.clone(),
        bodies: rig.world.bodies.clone(),
        colliders: rig.world.colliders.clone(),
        impulse_joints: rig.world.impulse_joints.clone(),
        multibody_joints: rig.world.multibody_joints.clone(),
        soft_bodies: rig.world.soft_bodies.clone(),
        ccd_solver: rig.world.ccd_solver.clone(),
        ..PhysicsWorld::new()
    };
    Rig { world, fleet: rig.fleet.clone(), events: Vec::new(), touched: rig.touched }
}

/// Every driver's status, and the bits of its car's state and controls; then the events.
pub type Frame = (Vec<(Status, Vec<u32>)>, Vec<Event>);

pub fn frame(fleet: &Fleet) -> Frame {
    let cars = fleet.iter().map(|driver| {
        let (state, controls) = (driver.state(), driver.controls());
        let inputs = [controls.steer(), controls.throttle(), controls.brake()].into();
        let vectors = [state.position().coords, state.forward(), state.velocity(), inputs];
        (driver.status(), vectors.iter().flatten().map(|part| part.to_bits()).collect())
    });
    (cars.collect(), fleet.events().into())
}

/// A walled yard with a car that must reverse into a bay, a knot of four, a wave with one goal and a chase.
fn yard() -> (Rig, DriverId) {
    let mut rig = Rig::bare();
    rig.block((-70.0, -60.0), (70.0, 60.0), -1.0, 0.0);
    for (from, to) in [((-52.0, 44.0), (-51.7, 50.0)), ((-48.3, 44.0), (-48.0, 50.0)), ((-52.0, 50.0), (-48.0, 50.3))] {
        rig.wall(from, to);
    }
    rig.wall((-5.0, -52.0), (0.0, -34.0));
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    // A small budget stretches searches and baking over many ticks.
    rig.fleet.set_planning_budget(6000);
    let parker = rig.add(Car::sedan().at(at(-58.0, 38.0)), 6.0, GoTo::new(at(-50.0, 47.0)).with_heading(-FRAC_PI_2));
    for (x, left) in [(25.0, 0.0), (0.0, 25.0), (-25.0, 0.0), (0.0, -25.0)] {
        rig.send(Car::sedan(), 8.0, &[(x, left), (-x, -left)]);
    }
    for x in [-60.0, -52.0, -44.0] {
        rig.add(Car::sedan().at(at(x, -44.0)), 9.0, GoTo::new(at(55.0, -44.0)).with_tolerance(10.0).unwrap());
    }
    let quarry = rig.add(Car::kart().at(at(45.0, 35.0)).heading(PI), 4.0, Wander::new());
    rig.add(Car::sedan().at(at(62.0, 48.0)), 5.0, Pursue::new(quarry));
    (rig, parker)
}

/// One tick of the game, which builds, demolishes and spawns at set times.
fn play(rig: &mut Rig, tick: usize) -> Frame {
    match tick {
        100 => drop(rig.wall((20.0, -48.0), (26.0, -28.0))),
        230 => drop(rig.add(Car::sedan().at(at(-62.0, -30.0)), 9.0, GoTo::new(at(55.0, -30.0)))),
        300 => {
            let last = rig.fleet.iter().nth(7).unwrap().id();
            rig.fleet.despawn(last, &mut rig.world).unwrap();
        }
        _ => {}
    }
    rig.step();
    frame(&rig.fleet)
}

#[test]
fn a_clone_continues_bit_for_bit_whenever_it_was_made() {
    const TICKS: usize = 900;
    const MOMENTS: [&str; 4] = ["searching", "reversing", "giving way", "re-baking"];
    let (mut rig, parker) = yard();
    let (mut frames, mut clones, mut seen) = (Vec::new(), Vec::new(), [0; MOMENTS.len()]);
    for tick in 0..TICKS {
        let is_now = [
            rig.fleet.iter().any(|driver| driver.status() == Status::Planning),
            rig.speed(parker) < -0.5,
            rig.fleet.iter().any(|driver| matches!(driver.readout().limited_by(), wheelman::SpeedLimit::Car(_))),
            tick > 100 && rig.fleet.navmeshes().any(|(_, mesh)| !mesh.is_current()),
        ];
        for ((name, is_now), seen) in MOMENTS.iter().zip(is_now).zip(&mut seen) {
            *seen += usize::from(is_now);
            if is_now && [1, 3, 20].contains(seen) {
                clones.push((name, tick, copy(&rig)));
            }
        }
        frames.push(play(&mut rig, tick));
    }
    assert!(seen.iter().all(|&ticks| ticks >= 3), "ticks spent {MOMENTS:?}: {seen:?}");

    // The clones run after the original has gone on with all that they share, and then with no clone beside them.
    clones.push((&"never cloned", 0, yard().0));
    for (name, from, mut clone) in clones {
        for (tick, expected) in frames.iter().enumerate().skip(from) {
            assert!(play(&mut clone, tick) == *expected, "{name} at tick {from}: differs at tick {tick}");
        }
    }
}

#[test]
fn a_future_that_is_rolled_back_leaves_no_trace() {
    let (mut steady, mut rolling) = (yard().0, yard().0);
    for tick in 0..400 {
        if tick % 40 == 2 {
            let kept = copy(&rolling);
            rolling.wall((-30.0, -50.0), (-27.0, -38.0));
            for driver in rolling.fleet.iter_mut().step_by(2) {
                driver.set_behavior(GoTo::new(at(55.0, -44.0)));
            }
            rolling.wait(0.4);
            rolling = kept;
        }
        assert!(play(&mut rolling, tick) == play(&mut steady, tick), "differs at tick {tick}");
    }
}

#[test]
fn merely_keeping_a_clone_changes_nothing() {
    let run = |keeps_clones: bool| {
        let (mut rig, mut clones, road) = (Rig::new(), Vec::new(), path(&[(0.0, 0.0), (120.0, 0.0)]));
        rig.wall((40.0, -1.5), (43.0, 1.0));
        let id = rig.add(Car::sedan(), 10.0, FollowPath::new(road.clone()));
        let tick = |tick: u32| {
            if tick % 25 == 24 {
                clones.extend(keeps_clones.then(|| rig.fleet.clone()));
                // New orders let go of the route that was fitted to the path, but a clone does not.
                rig.fleet.driver_mut(id).unwrap().set_behavior(FollowPath::new(road.clone()).with_laps(tick));
            }
            rig.step();
            frame(&rig.fleet)
        };
        (0..500).map(tick).collect::<Vec<_>>()
    };
    assert_eq!(run(true).iter().zip(run(false)).position(|(a, b)| *a != b), None);
}

#[cfg(feature = "parallel")]
#[test]
fn any_number_of_threads_gives_the_same_motion() {
    let run = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut rig = yard().0;
            rig.block((70.0, -100.0), (370.0, 100.0), -1.0, 0.0);
            for knot in 0..24 {
                let (x, left) = (100.0 + 48.0 * (knot % 6) as f32, -72.0 + 48.0 * (knot / 6) as f32);
                for arm in 0..6 {
                    let (sin, cos) = (arm as f32 * PI / 3.0 + knot as f32).sin_cos();
                    let ends = [18.0, -18.0].map(|reach| (x + reach * cos, left + reach * sin));
                    rig.send(Car::sedan(), 8.0, &ends);
                }
            }
            assert!(rig.fleet.len() > 128, "a smaller fleet stays on one thread");
            (0..320).map(|tick| play(&mut rig, tick)).collect::<Vec<_>>()
        })
    };
    let alone = run(1);
    for threads in [2, 3] {
        assert_eq!(run(threads).iter().zip(&alone).position(|(a, b)| a != b), None, "on {threads} threads");
    }
}

#[test]
fn a_rig_and_a_tank_replay_bit_for_bit() {
    let mut rig = Rig::new();
    let lorry = rig.add(Car::tractor(), 6.0, GoTo::new(at(-25.0, 3.0)).with_heading(0.0));
    rig.fleet.tow(lorry, wheelman::TrailerSpec::semi(), &mut rig.world).unwrap();
    rig.add(Car::tank().at(at(0.0, -20.0)), 8.0, GoTo::new(at(-40.0, -20.0)).with_heading(3.0));
    rig.watch(2.0, |_| {});
    let mut other = copy(&rig);
    for _ in 0..600 {
        rig.step();
        other.step();
        assert!(frame(&rig.fleet) == frame(&other.fleet));
    }
    assert!(rig.position(lorry).x < -5.0);
}
