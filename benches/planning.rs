//! The worst tick while 100 cars plan routes across a town at once.

use std::time::Instant;

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{GoTo, Status, VehicleSpec};

/// Streets each way, and the metres between them.
const STREETS: u16 = 10;
const BLOCK: f32 = 50.0;
/// Every run does the same work in each tick, so the least time for a tick is the one that was not interrupted.
const RUNS: usize = 7;

/// The time that the drivers took in each tick, in milliseconds, until all had a route.
fn run() -> wheelman::Result<Vec<f64>> {
    let (mut world, mut fleet, mut rng) = (PhysicsWorld::new(), Fleet::new(), fastrand::Rng::with_seed(1));
    let half = 0.5 * BLOCK * f32::from(STREETS);
    let middle = Vector::new(half - 0.5 * BLOCK, -1.0, half - 0.5 * BLOCK);
    world.colliders.insert(ColliderBuilder::cuboid(half + BLOCK, 1.0, half + BLOCK).translation(middle));
    let mut crossings: Vec<_> = (0..STREETS * STREETS)
        .map(|i| Vector::new(f32::from(i % STREETS), 0.0, f32::from(i / STREETS)) * BLOCK)
        .collect();
    for &crossing in &crossings {
        let building = ColliderBuilder::cuboid(16.0 + 4.0 * rng.f32(), 4.0, 16.0 + 4.0 * rng.f32());
        world.colliders.insert(building.translation(crossing + Vector::new(0.5 * BLOCK, 4.0, 0.5 * BLOCK)));
    }
    fleet.bake_navmesh(&world, VehicleSpec::sedan())?;
    let starts = crossings.clone();
    rng.shuffle(&mut crossings);
    for (start, goal) in starts.into_iter().zip(crossings) {
        let car = Car::sedan().at(start).heading(std::f32::consts::TAU * rng.f32()).spawn(&mut world)?;
        let id = fleet.add(car, GoTo::new((goal + Vector::X * 15.0).to_array()));
        fleet.driver_mut(id)?.tuning_mut().set_max_speed(12.0)?;
    }

    let is_waiting = |driver: &wheelman::Driver| {
        let has_none = driver.behavior().downcast_ref::<GoTo>().is_some_and(|orders| orders.routes_taken() == 0);
        has_none && matches!(driver.status(), Status::Driving | Status::Planning)
    };
    let mut times = Vec::new();
    while fleet.iter().any(is_waiting) {
        let began = Instant::now();
        fleet.decide(&world)?;
        times.push(began.elapsed().as_secs_f64() * 1.0e3);
        fleet.apply(&mut world);
        fleet.update_vehicles(&mut world);
        world.step();
    }
    Ok(times)
}

fn main() -> wheelman::Result<()> {
    let mut times = run()?;
    for _ in 1..RUNS {
        times.iter_mut().zip(run()?).for_each(|(least, time)| *least = least.min(time));
    }
    times.sort_by(f64::total_cmp);
    let (ticks, median, worst) = (times.len(), times[times.len() / 2], times[times.len() - 1]);
    println!(
        "100 cars had routes after {ticks} ticks. Planning and driving: {median:.2} ms a tick, {worst:.2} at worst."
    );
    Ok(())
}
