//! A large town full of roaming cars, of which only those near a moving viewer have physics.
//!
//!     cargo bench --features roads,parallel --bench far -- [SECONDS] [SEED] [CARS] [RANGE]
//!
//! The viewer sees for RANGE metres. With a range that covers the town, every car is physical.

mod meter;
mod streets;

use meter::Meter;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Fleet, Viewer};

/// Cars to each block.
const DENSITY: f32 = 5.0;
/// The viewer circles the town's centre at this many m/s, half way to its edge.
const VIEWER_SPEED: f32 = 20.0;
/// The seconds at the start that are not counted, while the cars set off.
const WARMING_UP: usize = 20;
const STEPS_PER_SECOND: usize = 60;

fn main() -> wheelman::Result<()> {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<usize>().ok());
    let [seconds, seed, cars, range] = [60, 0, 10_000, 360].map(|usual| numbers.next().unwrap_or(usual));
    let (mut rng, mut world, mut fleet) = (fastrand::Rng::with_seed(seed as u64), PhysicsWorld::new(), Fleet::new());
    let size = (cars as f32 / DENSITY).sqrt().ceil() as usize;
    let roads = streets::plan(size, &mut rng)?.build()?;
    streets::build(size, &mut world);
    fleet.set_seed(seed as u64);
    streets::fill(cars, &roads, (&mut fleet, &mut world), &mut rng)?;
    fleet.set_roads(roads);
    fleet.prepare(&world)?;

    let (mut meter, middle) = (Meter::default(), 0.5 * streets::PITCH * (size - 1) as f32);
    let (mut near, mut metres) = (0, 0.0);
    for second in 0..WARMING_UP + seconds {
        if second == WARMING_UP {
            (meter, near, metres) = (Meter::default(), 0, 0.0);
        }
        for _ in 0..STEPS_PER_SECOND {
            let (sin, cos) = (VIEWER_SPEED * fleet.time() as f32 / (0.5 * middle)).sin_cos();
            fleet.set_viewers([Viewer::new(
                [middle * (1.0 + 0.5 * cos), 0.0, middle * (1.0 + 0.5 * sin)],
                range as f32,
            )?]);
            meter.tick(&mut fleet, &mut world)?;
        }
        near += fleet.iter().filter(|driver| !driver.is_far()).count();
        metres += fleet.iter().map(|driver| f64::from(driver.state().speed())).sum::<f64>();
    }
    let (speed, whole) = (metres / (seconds * fleet.len()) as f64, meter.mean_ms() * (1.0 + meter.cost().recip()));
    println!("  cars   near  mean speed, m/s  contacts  mean tick, ms  drivers' part  their worst");
    print!("{:6}  {:5}  {speed:15.2}  {:8}", fleet.len(), near / seconds, meter.contacts);
    println!("  {whole:13.2}  {:13.2}  {:11.1}", meter.mean_ms(), meter.worst_ms());
    Ok(())
}
