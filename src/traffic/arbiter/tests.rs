//! The arbiter alone, with boxes on straight rails that know nothing but their claims.

use super::{Answer, Request};
use crate::geometry::{Pose, Rect, Up, Vec2, unit};
use crate::traffic::{Actor, DriverId, Obstruction, Reason, Role, Traffic, Trajectory, Wait};

const STEP: f32 = 0.05;
const HALF: Vec2 = Vec2::new(2.2, 0.9);

fn id(slot: usize) -> DriverId {
    DriverId { slot: slot as u32, generation: 0 }
}

fn rail(from: Pose, metres: f32) -> Trajectory {
    let mut way = Trajectory::default();
    way.begin(HALF);
    for distance in (0..=16).map(|step| metres * step as f32 / 16.0) {
        way.push(Pose { at: from.offset(distance, 0.0), ..from }, distance, 0.1 * distance, 0.0);
    }
    way.seal();
    way
}

/// Each car is at a place, with a heading and a speed.
fn traffic(cars: impl IntoIterator<Item = ([f32; 2], f32, f32)>) -> Traffic {
    let mut traffic = Traffic::default();
    for (slot, (at, heading, speed)) in cars.into_iter().enumerate() {
        let centre = Pose { at: at.into(), facing: unit(heading) };
        let mut car = Actor {
            role: Role::Cooperating,
            driver: Some(id(slot)),
            body: Rect { centre, half: HALF },
            high: 1.4,
            speed,
            braking: 8.0,
            push: 4.0,
            margin: 0.3,
            trajectory: rail(centre, 60.0),
            ..Actor::default()
        };
        car.claimed = car.braking_distance();
        traffic.actors.push(car);
    }
    traffic.outlines = traffic.actors.iter().map(Actor::outline).collect();
    traffic.index(traffic.actors.len(), &(), Up::Z);
    traffic
}

fn ask(traffic: &mut Traffic, slot: usize, turn: f32, wanted: f32) -> Answer {
    let car = &traffic.actors[slot];
    let pose = Pose { facing: unit(car.body.centre.heading() + turn), ..car.body.centre };
    let request = Request { least: car.braking_distance(), wanted, is_change: turn != 0.0, head: Default::default() };
    traffic.grant(slot, &rail(pose, 60.0), request)
}

#[test]
fn a_claim_ends_short_of_one_that_crosses_it() {
    let mut traffic = traffic([([-15.0, 0.0], 0.0, 5.0), ([0.0, -15.0], 90.0_f32.to_radians(), 5.0)]);
    assert_eq!(ask(&mut traffic, 0, 0.0, 20.0), Answer::Granted(20.0, None));
    let Answer::Granted(metres, holder) = ask(&mut traffic, 1, 0.0, 20.0) else { panic!("it can stop in time") };
    assert_eq!(holder, Some(Obstruction::Driver(id(0))));
    assert!((11.5..11.9).contains(&metres), "{metres}");
}

#[test]
fn a_follower_may_claim_ground_that_its_leader_will_have_left() {
    let mut traffic = traffic([([8.0, 0.0], 0.0, 20.0), ([0.0, 0.0], 0.0, 20.0)]);
    assert_eq!(ask(&mut traffic, 1, 0.0, 27.0), Answer::Granted(27.0, None));
    let answer = ask(&mut traffic, 1, 0.0, 40.0);
    assert!(matches!(answer, Answer::Granted(metres, Some(_)) if metres < 28.6), "{answer:?}");
}

#[test]
fn a_car_does_not_drive_on_into_one_that_is_alongside() {
    let mut traffic = traffic([([0.0, 0.0], 0.0, 8.0), ([-1.0, 2.3], -0.1, 10.0)]);
    assert_eq!(ask(&mut traffic, 0, 0.0, 8.0), Answer::Breached(Obstruction::Driver(id(1))));
}

#[test]
fn a_swerve_into_a_claim_is_refused_and_the_old_way_stands() {
    let mut traffic = traffic([([0.0, 3.0], 0.0, 15.0), ([0.0, 0.0], 0.0, 15.0)]);
    assert_eq!(ask(&mut traffic, 1, 0.2, 18.0), Answer::Refused(Obstruction::Driver(id(0))));
    assert_eq!(traffic.actors[1].trajectory.last().pose.at, Vec2::new(60.0, 0.0));
}

#[test]
fn a_car_that_is_put_where_it_cannot_stop_is_told_so() {
    let mut traffic = traffic([([10.0, 0.0], 0.0, 0.0), ([0.0, 0.0], 0.0, 15.0)]);
    assert_eq!(ask(&mut traffic, 1, 0.0, 18.0), Answer::Breached(Obstruction::Driver(id(0))));
}

/// Speeds up if the car could still stop within its claim, or else brakes.
fn roll(car: &mut Actor, is_stunned: bool) {
    let (room, faster) = (car.claimed - car.travelled, (car.speed + car.push * STEP).min(14.0));
    let can_go = !is_stunned && faster * STEP + 0.5 * faster * faster / car.braking < room;
    let speed = if can_go { faster } else { (car.speed - car.braking * STEP).max(0.0) };
    car.travelled += if speed > 0.0 { 0.5 * (car.speed + speed) * STEP } else { car.braking_distance() };
    (car.speed, car.body.centre) = (speed, car.trajectory.pose_at(car.travelled));
    car.standing = if car.is_standing() { car.standing + STEP } else { 0.0 };
}

#[test]
fn granted_claims_never_overlap_and_every_wait_ends() {
    const CARS: usize = 12;
    let mut deadlocks = 0;
    for seed in 0..24 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut traffic = traffic((0..CARS).map(|slot| {
            let (bearing, radius) = ((slot / 2) as f32 + 0.3 * rng.f32(), 30.0 + 12.0 * (slot % 2) as f32);
            ((-unit(bearing) * radius).into(), bearing + 0.5 * (rng.f32() - 0.5), 0.0)
        }));
        let (mut marks, all) = (Vec::new(), Vec::from_iter(0..CARS));
        for _ in 0..1500 {
            traffic.outlines = traffic.actors.iter().map(Actor::outline).collect();
            traffic.index(CARS, &(), Up::Z);
            for slot in 0..CARS {
                // Cars ask at odd times, as if some were stunned.
                if traffic.actors[slot].role == Role::Absent || rng.f32() < 0.7 {
                    continue;
                }
                let wanted = traffic.actors[slot].braking_distance() + 8.0 * rng.f32() + 2.0;
                let (hold, holder) = match ask(&mut traffic, slot, 0.0, wanted) {
                    Answer::Granted(metres, holder) => (metres, holder),
                    Answer::Breached(holder) | Answer::Refused(holder) => (0.0, Some(holder)),
                };
                let car = &mut traffic.actors[slot];
                (car.hold, car.wait) = (hold, holder.map(|by| Wait { by, reason: Reason::InTheWay }));
                assert_eq!(traffic.trespass(slot), None, "seed {seed}");
            }
            for car in &mut traffic.actors {
                roll(car, rng.f32() < 0.1);
                car.role = if car.body.centre.at.norm() > 50.0 { Role::Absent } else { car.role };
            }
            let present = Vec::from_iter(traffic.actors.iter().filter(|car| car.role != Role::Absent));
            for (index, car) in present.iter().enumerate() {
                assert!(present[..index].iter().all(|other| car.body.gap_to(&other.body) > 0.0), "seed {seed}");
            }
            // A box on a rail cannot retreat, so one of each cycle is lifted out.
            for cycle in traffic.deadlocks(&all, &mut marks) {
                deadlocks += 1;
                traffic.actors[cycle[0]].role = Role::Absent;
            }
        }
        assert!(traffic.actors.iter().all(|car| car.role == Role::Absent), "seed {seed}: a wait has lasted");
    }
    assert!(deadlocks > 10, "only {deadlocks} cycles were put to the test");
}
