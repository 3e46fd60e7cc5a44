//! Calibrates a tall van that is built directly with Rapier and has its own drag and gearbox.
//!
//! Name a file to save the result in: `cargo run --example calibrate -- van.toml`.

use wheelman::rapier::rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};
use wheelman::rapier::{Attachment, Fleet, Vehicle, calibrate};
use wheelman::{DriverId, Result};

fn spawn(world: &mut PhysicsWorld) -> Result<(Vehicle, DynamicRayCastVehicleController)> {
    let chassis = world.bodies.insert(RigidBodyBuilder::dynamic().translation(Vector::Y * 1.7));
    world.colliders.insert_with_parent(
        ColliderBuilder::cuboid(2.5, 1.1, 0.95).mass(2200.0),
        chassis,
        &mut world.bodies,
    );
    let tuning = WheelTuning {
        suspension_stiffness: 30.0,
        suspension_compression: 2.5,
        suspension_damping: 3.0,
        max_suspension_force: 60_000.0,
        friction_slip: 1.1,
        ..WheelTuning::default()
    };
    let mut wheels = DynamicRayCastVehicleController::new(chassis);
    for (x, z) in [(1.6, 0.85), (1.6, -0.85), (-1.6, 0.85), (-1.6, -0.85)] {
        wheels.add_wheel(Vector::new(x, -1.0, z), Vector::NEG_Y, Vector::Z, 0.35, 0.38, &tuning);
    }
    let vehicle = Attachment::new(&wheels).driven([2, 3]).engine_force(7000.0).build(&*world)?;
    Ok((vehicle, wheels))
}

/// One step of the game.
fn step(
    wheels: &mut DynamicRayCastVehicleController,
    world: &mut PhysicsWorld,
    fleet: &mut Fleet,
    id: DriverId,
) -> Result<()> {
    fleet.drive(&mut *world)?;
    fleet.apply_to(id, wheels, &*world)?;
    let (driver, seconds) = (fleet.driver(id)?, world.integration_parameters.dt);
    if driver.controls().throttle() > 0.0 {
        let gear = 1 + (driver.state().speed() / 10.0) as u32;
        wheels.wheels_mut().iter_mut().for_each(|wheel| wheel.engine_force /= (gear as f32).sqrt());
    }
    let body = &mut world.bodies[wheels.chassis];
    body.apply_impulse(body.linvel() * (-1.9 * body.linvel().length() * seconds), true);
    fleet.update_attached(wheels, &mut *world);
    world.step();
    Ok(())
}

fn main() -> Result<()> {
    let found = calibrate(spawn, step)?;
    print!("{found}");
    // In the game: `Calibration::load(file)?.apply(fleet.driver_mut(id)?)`.
    std::env::args().nth(1).map_or(Ok(()), |file| found.save(file))
}
