//! Roaming cars, a tenth of them trucks, in a drawn town with 20 km of lanes.
//!
//!     cargo bench --features roads --bench city -- [MINUTES] [SEED] [CARS] [NETWORK]
//!
//! With a saved network, or with a SUMO or OpenDRIVE file and its feature, they roam that instead.

mod meter;
mod streets;

use std::time::Instant;

use meter::Meter;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::roads::RoadNetwork;

const CARS: usize = 300;
const STREETS: usize = 8;
/// A car has moved on once it is this many metres from where it was.
const MOVING_ON: f32 = 10.0;
const STEPS_PER_SECOND: usize = 60;

fn main() -> wheelman::Result<()> {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<usize>().ok());
    let (minutes, seed) = (numbers.next().unwrap_or(60), numbers.next().unwrap_or(0));
    let (cars, file) = (numbers.next().unwrap_or(CARS), std::env::args().skip(1).find(|word| word.contains('.')));
    let (mut rng, mut world, mut fleet) = (fastrand::Rng::with_seed(seed as u64), PhysicsWorld::new(), Fleet::new());
    let (plan, start) = (streets::plan(STREETS, &mut rng)?, Instant::now());
    let roads = file.as_ref().map_or_else(|| plan.build(), RoadNetwork::load)?;
    let (built, lanes) = (start.elapsed(), Vec::from_iter(roads.lanes().filter(|lane| !lane.is_turn())));
    let cycle = roads.signals().filter_map(|signal| Some(roads.program(signal).ok()?.cycle())).fold(0.0, f32::max);
    let kilometres = lanes.iter().map(|lane| lane.length()).sum::<f32>() / 1000.0;
    println!(
        "{kilometres:.1} km of lanes between junctions, built in {built:.1?}; the longest cycle takes {cycle:.0} s."
    );

    if file.is_some() {
        let mesh = roads.mesh();
        let vertices = mesh.vertices.iter().map(|point| point.coords.into()).collect();
        let surface = ColliderBuilder::trimesh(vertices, mesh.triangles)
            .map_err(|cause| wheelman::Error::invalid("mesh", cause.to_string()))?;
        let lowest = mesh.vertices.iter().fold(f32::MAX, |lowest, point| lowest.min(point.y));
        world.colliders.insert(surface);
        world.colliders.insert(ColliderBuilder::cuboid(1.0e4, 1.0, 1.0e4).translation(Vector::Y * (lowest - 1.01)));
    } else {
        streets::build(STREETS, &mut world);
    }
    world.step();
    fleet.set_seed(seed as u64);
    streets::fill(cars, &roads, (&mut fleet, &mut world), &mut rng)?;
    let mut anchors = Vec::from_iter(fleet.iter().map(|driver| (driver.id(), driver.state().position(), 0.0)));
    fleet.set_roads(roads);

    let (mut meter, mut longest_wait, mut metres) = (Meter::default(), 0.0_f64, 0.0);
    println!("minute  mean speed, m/s  contacts  longest wait, s  AI/physics  mean tick, ms  worst");
    for second in 1..=60 * minutes {
        (0..STEPS_PER_SECOND).try_for_each(|_| meter.tick(&mut fleet, &mut world))?;
        for (id, anchor, since) in &mut anchors {
            let driver = fleet.driver(*id)?;
            // One that has driven off the edge of an imported map has nothing to wait for.
            if (driver.state().position() - *anchor).norm() > MOVING_ON
                || driver.status().is_held_up() && file.is_some()
            {
                (*anchor, *since) = (driver.state().position(), fleet.time());
            }
            let wait = fleet.time() - *since;
            if wait as usize == 2 * cycle.max(30.0) as usize {
                println!("a long wait at {:.0} s, at {anchor:.0?}: {}", fleet.time(), fleet.explain(*id, |_| "a car")?);
            }
            (longest_wait, metres) = (longest_wait.max(wait), metres + f64::from(driver.state().speed()));
        }
        if second % (60 * minutes.div_ceil(6)) == 0 || second == 60 * minutes {
            let (speed, cost) = (metres / (second * anchors.len()) as f64, meter.cost());
            let (contacts, mean, worst) = (meter.contacts, meter.mean_ms(), meter.worst_ms());
            println!(
                "{:6}  {speed:15.1}  {contacts:8}  {longest_wait:15.0}  {cost:10.2}  {mean:13.2}  {worst:5.1}",
                second / 60
            );
        }
    }
    Ok(())
}
