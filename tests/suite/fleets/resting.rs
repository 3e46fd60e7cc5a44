use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use wheelman::rapier::Car;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::{Behavior, Context, Controls, DriverId, FollowPath, Park, Proposal, Status};

use super::{add_bystanders, plain, winding};
use crate::rig::{Rig, at, follow};
use crate::rollback::copy;

fn controls(rig: &Rig, id: DriverId) -> Controls {
    rig.fleet.driver(id).unwrap().controls()
}

/// A car of a large fleet, which has just decided and is about to rest.
fn cruising() -> (Rig, DriverId) {
    let mut rig = plain(2000.0);
    let id = rig.send(Car::sedan(), 15.0, &winding(1500, 0.0));
    add_bystanders(&mut rig);
    rig.wait(8.0);
    let before = controls(&rig, id);
    while controls(&rig, id) == before {
        rig.step();
    }
    (rig, id)
}

#[test]
fn a_car_of_a_large_fleet_decides_seldom_and_drives_as_it_would_alone() {
    let corners = [(0.0, 0.0), (150.0, 0.0), (150.0, 60.0), (260.0, 90.0), (400.0, 90.0)];
    for (car, speed) in [(Car::sedan(), 14.0), (Car::truck(), 12.0), (Car::kart(), 10.0)] {
        let [(alone, alone_held), (among_many, held)] = [false, true].map(|is_large| {
            let mut rig = plain(1000.0);
            let id = rig.send(car, speed, &corners);
            is_large.then(|| add_bystanders(&mut rig));
            let (mut trace, mut held, mut before) = (Vec::new(), 0, Controls::STOP);
            rig.watch(70.0, |rig| {
                held += usize::from(std::mem::replace(&mut before, controls(rig, id)) == before && rig.speed(id) > 1.0);
                trace.push(rig.position(id));
            });
            assert_eq!(rig.status(id), Status::Arrived);
            (trace, held)
        });
        let off = |point: &wheelman::Point| {
            let to_side = |pair: &[wheelman::Point]| {
                let (side, out) = ((pair[1] - pair[0]).xz(), (point - pair[0]).xz());
                (out - side * (out.dot(&side) / side.norm_squared().max(1.0e-9)).clamp(0.0, 1.0)).norm()
            };
            alone.windows(2).map(to_side).fold(f32::MAX, f32::min)
        };
        let strayed = among_many.iter().step_by(5).map(off).fold(0.0, f32::max);
        assert!(strayed < 0.08, "strayed {strayed} m");
        assert!(among_many.len().abs_diff(alone.len()) < alone.len() / 100);
        assert!(held > among_many.len() * 6 / 10 && held > alone_held, "held {held} of {}", among_many.len());
    }
}

#[test]
fn whatever_the_game_changes_acts_in_the_next_tick() {
    type Change = fn(&mut wheelman::Driver);
    let changes: [Change; 4] = [
        |driver| driver.set_behavior(Park),
        |driver| driver.slow(0.0, 5.0).unwrap(),
        |driver| driver.tuning_mut().set_max_speed(3.0).unwrap(),
        |driver| {
            driver
                .behavior_mut()
                .downcast_mut::<FollowPath>()
                .unwrap()
                .set_path(crate::rig::path(&[(0.0, 0.0), (90.0, 0.0)]))
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let (mut rig, id) = cruising();
        change(rig.fleet.driver_mut(id).unwrap());
        rig.step();
        assert!(controls(&rig, id).brake() > 0.3, "change {index}");
    }
}

#[test]
fn an_edit_of_the_controls_lasts_for_one_tick() {
    let (mut rig, id) = cruising();
    let decided = controls(&rig, id);
    rig.fleet.driver_mut(id).unwrap().controls_mut().set_brake(1.0);
    rig.step();
    assert_eq!(controls(&rig, id), decided);
}

#[test]
fn a_blow_or_a_teleport_is_answered_at_once() {
    type Meddling = fn(&mut RigidBody);
    let blow: Meddling = |body| body.set_linvel(body.linvel() + Vector::Z * 3.0, true);
    let spin: Meddling = |body| body.set_angvel(Vector::Y * 1.5, true);
    let teleport: Meddling = |body| body.set_translation(body.translation() + Vector::Z * 3.0, true);
    for (index, meddle) in [blow, spin, teleport].into_iter().enumerate() {
        let (mut rig, id) = cruising();
        let before = controls(&rig, id);
        meddle(rig.body(id));
        rig.step();
        assert!((controls(&rig, id).steer() - before.steer()).abs() > 0.01, "meddling {index}");
    }
}

#[test]
fn progress_grows_in_every_tick() {
    let (mut rig, id) = cruising();
    let travelled = |rig: &Rig| rig.fleet.driver(id).unwrap().progress().unwrap().travelled();
    let mut before = travelled(&rig);
    rig.watch(3.0, |rig| {
        assert!((travelled(rig) - std::mem::replace(&mut before, travelled(rig)) - 0.25).abs() < 0.02)
    });
}

#[test]
fn on_a_way_that_was_clear_a_car_stops_for_a_wall_that_appears_at_any_moment() {
    for delay in 0..12 {
        let mut rig = plain(2000.0);
        let id = rig.send(Car::sedan(), 15.0, &[(0.0, 0.0), (900.0, 0.0)]);
        add_bystanders(&mut rig);
        rig.wait(6.0 + f64::from(delay) / 12.0);
        // What it covers until its next look and in braking, its nose, and a little.
        let x = rig.position(id).x + 15.0 * 0.3 + 12.5 + 2.1 + 1.0;
        rig.wall((x, -200.0), (x + 1.0, 200.0));
        rig.wait(3.0);
        assert_eq!(rig.touched, None, "after {delay}");
    }
}

#[test]
fn a_column_stops_behind_a_car_that_is_stunned_at_any_moment() {
    for delay in 0..6 {
        let mut rig = plain(2000.0);
        let road = [(0.0, 0.0), (1500.0, 0.0)];
        let cars = Vec::from_iter(
            (0..40)
                .rev()
                .map(|car| rig.add(Car::sedan().at(at(16.0 * car as f32, 0.0)).speed(15.0), 15.0, follow(&road))),
        );
        rig.fleet.iter_mut().for_each(|driver| driver.avoidance_mut().set_swerving(false).unwrap());
        rig.fleet.prepare(&rig.world).unwrap();
        rig.wait(4.0 + f64::from(delay) / 7.0);
        rig.fleet.driver_mut(cars[0]).unwrap().slow(0.0, 20.0).unwrap();
        rig.wait(5.0);
        let speed = rig.speed(cars[2]);
        rig.wait(5.0);
        assert!(rig.touched.is_none() && speed < 0.5, "after {delay}: {:?}, {speed} m/s", rig.touched);
    }
}

#[derive(Clone, Debug)]
struct Counting(FollowPath, Arc<AtomicUsize>);

impl Behavior for Counting {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        assert_eq!(context.step(), 1.0 / 60.0);
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.propose(context)
    }
}

#[test]
fn a_games_own_behaviour_is_asked_in_every_tick() {
    let (mut rig, asked) = (plain(2000.0), Arc::new(AtomicUsize::new(0)));
    rig.add(Car::sedan(), 15.0, Counting(follow(&winding(1000, 0.0)), asked.clone()));
    add_bystanders(&mut rig);
    (0..600).for_each(|_| rig.step());
    assert_eq!(asked.load(Ordering::Relaxed), 600);
}

#[test]
fn a_short_stun_lasts_as_long_whenever_the_driver_last_decided() {
    let mut rig = plain(2000.0);
    add_bystanders(&mut rig);
    let id = rig.send(Car::sedan(), 15.0, &[(0.0, 0.0), (1500.0, 0.0)]);
    rig.wait(8.0);
    for _ in 0..12 {
        let (mut stunned, mut ticks) = (copy(&rig), 0);
        stunned.fleet.driver_mut(id).unwrap().slow(0.0, 0.16).unwrap();
        stunned.watch(1.0, |rig| ticks += usize::from(rig.fleet.driver(id).unwrap().slowed_to() == 0.0));
        assert_eq!(ticks, 9);
        rig.step();
    }
}
