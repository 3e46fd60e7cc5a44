//! A driver learns the arcade car of `cars/arcade.rs` as it races, and a second starts from what the first has learnt.
//!
//! Name a file to save that in: `cargo run --example arcade_car -- buggy.toml`.

#[path = "cars/arcade.rs"]
mod arcade;
#[path = "cars/circuit.rs"]
mod circuit;

use arcade::Arcade;
use wheelman::handling::Handling;
use wheelman::racing::RacingLine;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::{EventKind, Race, Result};
use wheelman_sandbox::Show;

fn race(name: &str, laps: u32, handling: &Handling) -> Result<Handling> {
    let (mut world, mut fleet, car) = (PhysicsWorld::new(), Fleet::new(), Arcade::default());
    world.colliders.insert(ColliderBuilder::cuboid(600.0, 1.0, 600.0).translation(Vector::NEG_Y));
    let line = RacingLine::new(&circuit::circuit()?, &car.spec()?)?;
    let id = fleet.add(car.spawn(&mut world, Vector::ZERO, 0.0)?, Race::new(&line).with_laps(laps));
    fleet.driver_mut(id)?.set_handling(handling);

    let mut show = Show::new("arcade_car");
    while !fleet.driver(id)?.status().is_finished() {
        fleet.drive(&mut world)?;
        let seconds = world.integration_parameters.dt;
        car.update(&mut world.bodies[fleet.chassis(id)?], fleet.driver(id)?.controls(), seconds);
        world.step();
        show.frame(&mut world, &mut fleet);
        for event in fleet.events() {
            if let EventKind::Lap { laps, seconds, .. } = event.kind() {
                println!("{name}, lap {laps}: {seconds:.2} s");
            }
        }
    }
    Ok(fleet.driver(id)?.handling())
}

fn main() -> Result<()> {
    let learnt = race("novice", 3, &Handling::new())?;
    print!("{learnt}");
    race("briefed", 1, &learnt)?;
    std::env::args().nth(1).map_or(Ok(()), |file| learnt.save(file))
}
