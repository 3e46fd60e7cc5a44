//! 200 cars on random errands in a generated town, while obstacles come and go.
//!
//!     cargo bench --bench soak -- [MINUTES] [SEED] [CARS]

mod meter;

use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_2;

use meter::Meter;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{DriverId, GoTo, Park, Point, Status, Up, VehicleSpec};

const CARS: usize = 200;
/// Streets each way, the metres from one to the next, and the least and most width of one.
const STREETS: usize = 11;
const PITCH: f32 = 64.0;
const STREET_WIDTHS: (f32, f32) = (12.0, 18.0);
/// A crate is dropped every this many seconds, and this many lie about at a time.
const CRATE_INTERVAL: usize = 5;
const CRATES: usize = 20;
/// A goal within this many metres of a crate's centre is under it, and may be given up.
const BURIED: f32 = 2.0;
/// A car has moved on once it is this many metres from where it was.
const MOVING_ON: f32 = 10.0;
const STEPS_PER_SECOND: usize = 60;

struct Errand {
    id: DriverId,
    goal: Point,
    /// Where it last moved on from, and when.
    anchor: (Point, f64),
}

/// A place in a street, with the heading of the street.
fn kerbside(rng: &mut fastrand::Rng) -> (Point, f32) {
    let along = PITCH * (rng.usize(..STREETS - 1) as f32 + 0.3 + 0.4 * rng.f32());
    let (side, street) = (if rng.bool() { 1.0 } else { -1.0 }, PITCH * rng.usize(..STREETS) as f32);
    if rng.bool() {
        (Point::new(along, 0.0, street + 3.0 * side), (1.0 - side) * FRAC_PI_2)
    } else {
        (Point::new(street + 3.0 * side, 0.0, along), side * FRAC_PI_2)
    }
}

fn town(rng: &mut fastrand::Rng) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    let half = 0.5 * PITCH * (STREETS - 1) as f32;
    let mut block = |centre: Vector, size: Vector| {
        world.insert(RigidBodyBuilder::fixed().translation(centre), ColliderBuilder::cuboid(size.x, size.y, size.z))
    };
    block(Vector::new(half, -1.0, half), Vector::new(half + 12.0, 1.0, half + 12.0));
    for (edge, axis) in [-10.0, 2.0 * half + 10.0].into_iter().flat_map(|edge| [(edge, Vector::X), (edge, Vector::Z)]) {
        let other = Vector::X + Vector::Z - axis;
        block(axis * edge + other * half + Vector::Y, axis + other * (half + 11.0) + Vector::Y);
    }
    for (x, z) in (1..STREETS).flat_map(|x| (1..STREETS).map(move |z| (x as f32 - 0.5, z as f32 - 0.5))) {
        let mut side = || 0.5 * (PITCH - STREET_WIDTHS.0 - rng.f32() * (STREET_WIDTHS.1 - STREET_WIDTHS.0));
        block(Vector::new(x * PITCH, 4.0, z * PITCH), Vector::new(side(), 4.0, side()));
    }
    world.step();
    world
}

/// The resident memory in megabytes, where the system tells.
fn memory() -> Option<f32> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))?
            .trim_end_matches("kB")
            .trim()
            .parse::<f32>()
            .ok()?
            / 1024.0,
    )
}

fn main() -> wheelman::Result<()> {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<usize>().ok());
    let (minutes, seed) = (numbers.next().unwrap_or(60), numbers.next().unwrap_or(0));
    let cars = numbers.next().unwrap_or(CARS);
    let mut rng = fastrand::Rng::with_seed(seed as u64);
    let (mut world, mut fleet) = (town(&mut rng), Fleet::new());
    for spec in [VehicleSpec::sedan(), VehicleSpec::truck()] {
        fleet.bake_navmesh(&world, spec)?;
    }
    let mut errands = Vec::new();
    while errands.len() < cars {
        let (at, heading) = kerbside(&mut rng);
        let car = match errands.len() % 10 {
            0 => Car::truck(),
            1 | 2 => Car::kart(),
            _ => Car::sedan(),
        }
        .at(at)
        .heading(heading);
        if fleet.is_clear(&car, &world) {
            let id = fleet.add(car.spawn(&mut world)?, Park);
            fleet.driver_mut(id)?.tuning_mut().set_max_speed(8.0 + 6.0 * rng.f32())?;
            errands.push(Errand { id, goal: at, anchor: (at, 0.0) });
        }
    }

    let (mut crates, mut meter) = (VecDeque::new(), Meter::default());
    let (mut trips, mut given_up, mut longest_wait) = (0, 0, 0.0_f64);
    println!("minute   trips  given up  contacts  longest wait, s  memory, MB  AI/physics  mean tick, ms  worst");
    for second in 1..=60 * minutes {
        (0..STEPS_PER_SECOND).try_for_each(|_| meter.tick(&mut fleet, &mut world))?;
        let time = fleet.time();
        for errand in &mut errands {
            let driver = fleet.driver_mut(errand.id)?;
            if (driver.state().position() - errand.anchor.0).norm() > MOVING_ON {
                errand.anchor = (driver.state().position(), time);
            }
            longest_wait = longest_wait.max(time - errand.anchor.1);
            match driver.status() {
                Status::Arrived => trips += 1,
                Status::Unreachable(why) => {
                    let is_buried = |&body: &RigidBodyHandle| {
                        (world.bodies[body].translation() - Vector::from(errand.goal.coords)).length() < BURIED
                    };
                    if !crates.iter().any(is_buried) {
                        let (at, goal) = (driver.state().position(), errand.goal);
                        println!("given up at {time:.0} s: {why:?}, from {at:.0?} to {goal:.0?}");
                        given_up += 1;
                    }
                }
                Status::Parked => {}
                _ => continue,
            }
            errand.goal = kerbside(&mut rng).0;
            driver.set_behavior(GoTo::new(errand.goal).with_tolerance(3.0)?);
        }
        if second % CRATE_INTERVAL == 0 {
            let (at, heading) = kerbside(&mut rng);
            if fleet.is_clear(&Car::truck().at(at).heading(heading), &world) {
                let body = RigidBodyBuilder::fixed().translation(Vector::from(at.coords + Up::Y.vector()));
                crates.push_back(world.insert(body, ColliderBuilder::cuboid(1.0, 1.0, 1.0)).0);
            }
            if let Some(oldest) = (crates.len() > CRATES).then(|| crates.pop_front()).flatten() {
                world.remove_body(oldest);
            }
        }
        if second % (60 * minutes.div_ceil(6)) == 0 || second == 60 * minutes {
            let memory = memory().map_or("unknown".into(), |megabytes| format!("{megabytes:.1}"));
            let (contacts, cost, mean, worst) = (meter.contacts, meter.cost(), meter.mean_ms(), meter.worst_ms());
            print!("{:6}  {trips:6}  {given_up:8}  {contacts:8}  {longest_wait:15.0}", second / 60);
            println!("  {memory:>10}  {cost:10.2}  {mean:13.2}  {worst:5.1}");
        }
    }
    let waiting = errands.iter().map(|errand| fleet.time() - errand.anchor.1).fold(0.0, f64::max);
    println!("At the end, no car had waited for more than {waiting:.0} s.");
    Ok(())
}
