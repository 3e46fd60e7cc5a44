//! A flock of karts that wanders inside a circle.

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Blend, Containment, Flock, Priority, Region, Wander};
use wheelman_sandbox::Show;

fn main() -> wheelman::Result<()> {
    let (mut world, mut fleet, mut show) = (PhysicsWorld::new(), Fleet::new(), Show::new("flock"));
    world.colliders.insert(ColliderBuilder::cuboid(200.0, 0.5, 200.0).translation(Vector::new(0.0, -0.5, 0.0)));

    let roam = Blend::new().with(Flock::new().with_spacing(8.0)?, 3.0)?.with(Wander::new(), 1.0)?;
    let orders = Priority::new().with(Containment::new(Region::circle([0.0; 3], 120.0)?)).with(roam);
    for index in 0..20_u8 {
        let at = [9.0 * f32::from(index % 5), 0.0, 9.0 * f32::from(index / 5)];
        let id = fleet.add(Car::kart().at(at).heading(2.4 * f32::from(index)).spawn(&mut world)?, orders.clone());
        fleet.driver_mut(id)?.tuning_mut().set_max_speed(9.0)?;
    }

    while fleet.time() < 60.0 {
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
    }
    let farthest = fleet.iter().map(|driver| driver.state().position().coords.norm()).fold(0.0, f32::max);
    println!("After a minute the farthest kart is {farthest:.0} m from the middle");
    Ok(())
}
