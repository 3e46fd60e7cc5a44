//! Eight cars race on a figure of eight with a bridge, the quickest from the back.

use std::f32::consts::TAU;

use wheelman::racing::{RacingLine, Standings};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Path, Point, Race, Racer, Up, VehicleSpec};
use wheelman_sandbox::Show;

const NAMES: [&str; 8] = ["Ash", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Rowan"];
const LAPS: u32 = 4;
const POINTS: u32 = 500;

/// The middle of the road, a `share` of the way round. It crosses itself once at the top and once at the bottom.
fn centre(share: f32) -> Point {
    let angle = TAU * (share - 0.03);
    Point::new(420.0 * angle.sin(), 4.0 - 4.0 * angle.cos(), 130.0 * (2.0 * angle).sin() + 35.0 * (5.0 * angle).sin())
}

/// The point `metres` to the left of it, and the road's heading there.
fn beside(share: f32, metres: f32) -> (Point, f32) {
    let heading = Up::Y.heading(centre(share + 0.001) - centre(share - 0.001));
    (centre(share) + Up::Y.direction(heading + 0.25 * TAU) * metres, heading)
}

fn road() -> Result<ColliderBuilder, Box<dyn std::error::Error>> {
    let edges = |index: u32| [-9.0, 9.0].map(|side| Vector::from(beside(index as f32 / POINTS as f32, side).0.coords));
    let quad = |index: u32| {
        let (here, next) = (2 * index, 2 * ((index + 1) % POINTS));
        [[here, next, here + 1], [next, next + 1, here + 1]]
    };
    Ok(ColliderBuilder::trimesh((0..POINTS).flat_map(edges).collect(), (0..POINTS).flat_map(quad).collect())?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut world, mut fleet) = (PhysicsWorld::new(), Fleet::new());
    world.colliders.insert(road()?);
    let track = Path::new((0..POINTS).map(|index| centre(index as f32 / POINTS as f32)))?.with_width(13.0)?.looped();
    let line = RacingLine::new(&track, &VehicleSpec::sedan())?;
    println!("{:.0} m, which a sedan should lap in {:.2} s", line.length(), line.lap_time());

    let mut show = Show::new("race");
    for (slot, name) in NAMES.into_iter().enumerate() {
        let (at, heading) = beside(-0.003 * (slot + 1) as f32, if slot.is_multiple_of(2) { 2.5 } else { -2.5 });
        let racer = Racer::default().with_skill(0.3 + 0.1 * slot as f32)?.with_mistakes(0.3)?;
        let car = Car::sedan().at(at + Up::Y.vector() * 0.1).heading(heading).spawn(&mut world)?;
        show.name(fleet.add(car, Race::new(&line).with_laps(LAPS).with_racer(racer)), name);
    }

    let (mut standings, mut shown) = (Standings::new(&line, LAPS), 0);
    while fleet.iter().any(|driver| !driver.status().is_finished()) {
        standings.update(fleet.time(), NAMES.into_iter().zip(fleet.iter().map(|driver| driver.state().position())))?;
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        if standings.order().iter().all(|car| car.laps() > shown) {
            shown += 1;
            println!("\nAfter lap {shown}     gap  best lap");
            for car in standings.order() {
                println!("{:2} {:8} {:7.2} {:9.2}", car.place(), car.car(), car.gap(), car.best_lap().unwrap_or(0.0));
            }
        }
    }
    Ok(())
}
