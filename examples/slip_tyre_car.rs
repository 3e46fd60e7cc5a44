//! Calibrates the slip-tyre car of `cars/slip_tyre.rs`, races it on a line that suits it, and knocks its tail out.

#[path = "cars/circuit.rs"]
mod circuit;
#[path = "cars/slip_tyre.rs"]
mod slip_tyre;

use slip_tyre::{SlipTyre, Wheels};
use wheelman::racing::{LineSettings, RacingLine};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Fleet, Vehicle, calibrate};
use wheelman::{DriverId, EventKind, Race, Result};
use wheelman_sandbox::Show;

fn spawn(world: &mut PhysicsWorld) -> Result<(Vehicle, Wheels)> {
    world.integration_parameters.dt = 1.0 / 120.0;
    SlipTyre::default().spawn(world, Vector::ZERO, 0.0)
}

/// One step of the game.
fn step(wheels: &mut Wheels, world: &mut PhysicsWorld, fleet: &mut Fleet, id: DriverId) -> Result<()> {
    fleet.drive(&mut *world)?;
    let is_grounded = wheels.update(world, fleet.driver(id)?.controls());
    world.step();
    fleet.set_grounded(id, is_grounded)
}

fn main() -> Result<()> {
    // A game does this once, and ships the file: see `Calibration::save`.
    let found = calibrate(spawn, step)?;
    print!("{found}");

    let (mut world, mut fleet) = (PhysicsWorld::new(), Fleet::new());
    world.colliders.insert(ColliderBuilder::cuboid(600.0, 1.0, 600.0).translation(Vector::NEG_Y));
    let line =
        RacingLine::with_handling(&circuit::circuit()?, found.spec(), found.handling(), LineSettings::default())?;
    let (vehicle, mut wheels) = spawn(&mut world)?;
    let id = fleet.add(vehicle, Race::new(&line).with_laps(3));
    found.apply(fleet.driver_mut(id)?);

    let mut show = Show::new("slip_tyre_car");
    while !fleet.driver(id)?.status().is_finished() {
        step(&mut wheels, &mut world, &mut fleet, id)?;
        show.frame(&mut world, &mut fleet);
        for event in fleet.events() {
            let EventKind::Lap { laps, seconds, .. } = event.kind() else { continue };
            println!("lap {laps}: {seconds:.2} s");
            if laps == 2 {
                println!("a knock of 1.5 rad/s");
                let body = &mut world.bodies[fleet.chassis(id)?];
                body.set_angvel(body.angvel() + Vector::Y * 1.5, true);
            }
        }
    }
    Ok(())
}
