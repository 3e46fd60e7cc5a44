//! What drivers cost beside Rapier's own work on the same cars.
//!
//!     cargo bench --bench crowd -- [lanes|knots] [CARS]

mod meter;

use std::f32::consts::TAU;

use meter::Meter;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{FollowPath, Path, Result, Up};

const CARS_IN_A_LANE: usize = 100;
const CARS_IN_A_KNOT: usize = 16;

/// A car, its path, and its top speed in m/s.
type Entry = (Car, Path, f32);

/// Winding lanes 5 m apart, with a car every 20 m.
fn lanes(cars: usize) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for lane in 0..cars.div_ceil(CARS_IN_A_LANE) {
        let at = |x: f32| [x, 0.0, -5.0 * lane as f32 - 10.0 * (x / 50.0).sin()];
        let path = Path::new((0..480).map(|point| at(5.0 * point as f32)))?;
        for x in (0..CARS_IN_A_LANE).map(|car| 20.0 * car as f32) {
            let car = Car::sedan().at(at(x)).heading((0.2 * (x / 50.0).cos()).atan()).speed(12.0);
            entries.push((car, path.clone(), 12.0));
        }
    }
    Ok(entries)
}

/// Circles of cars that each make for the opposite side.
fn knots(cars: usize) -> Result<Vec<Entry>> {
    let entry = |car: usize| {
        let (knot, heading) = (car / CARS_IN_A_KNOT, TAU * car as f32 / CARS_IN_A_KNOT as f32);
        let centre = wheelman::Point::new(150.0 * (knot % 8) as f32, 0.0, 150.0 * (knot / 8) as f32);
        let reach = 50.0 * Up::Y.direction(heading);
        Ok((Car::sedan().at(centre - reach).heading(heading), Path::new([centre - reach, centre + reach])?, 10.0))
    };
    (0..cars).map(entry).collect()
}

fn run(name: &str, entries: Vec<Entry>) -> Result<()> {
    let (mut world, mut fleet, mut meter) = (PhysicsWorld::new(), Fleet::new(), Meter::default());
    world.colliders.insert(ColliderBuilder::cuboid(5000.0, 1.0, 5000.0).translation(Vector::NEG_Y));
    for (car, path, speed) in entries {
        let id = fleet.add(car.spawn(&mut world)?, FollowPath::new(path));
        fleet.driver_mut(id)?.tuning_mut().set_max_speed(speed)?;
    }
    fleet.prepare(&world)?;
    while fleet.time() < 20.0 && !fleet.iter().all(|driver| driver.status().is_finished()) {
        meter.tick(&mut fleet, &mut world)?;
    }
    let (cars, each) = (fleet.len(), 1000.0 * meter.mean_ms() / fleet.len() as f64);
    println!("{name:5}  {cars:6}  {:8}  {:10.2}  {each:9.2}  {:14.1}", meter.contacts, meter.cost(), meter.worst_ms());
    Ok(())
}

fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let cars = words.iter().find_map(|word| word.parse().ok());
    let wants = |name: &str| words.iter().all(|word| word == name || word.parse::<usize>().is_ok());
    println!("scene    cars  contacts  AI/physics  a car, µs  worst tick, ms");
    if wants("lanes") {
        cars.map_or(vec![1000, 10_000], |cars| vec![cars])
            .into_iter()
            .try_for_each(|cars| run("lanes", lanes(cars)?))?;
    }
    if wants("knots") {
        run("knots", knots(cars.unwrap_or(1024))?)?;
    }
    Ok(())
}
