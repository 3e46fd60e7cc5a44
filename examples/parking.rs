//! One car parks along a kerb and another backs into a bay, with no navmesh.

use std::f32::consts::FRAC_PI_2;

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{GoTo, Park};
use wheelman_sandbox::Show;

fn main() -> wheelman::Result<()> {
    let mut world = PhysicsWorld::new();
    world.insert(RigidBodyBuilder::fixed().translation(-Vector::Y), ColliderBuilder::cuboid(60.0, 1.0, 60.0));
    for z in [1.4, -16.0] {
        let wall = RigidBodyBuilder::fixed().translation(Vector::new(0.0, 0.5, z));
        world.insert(wall, ColliderBuilder::cuboid(25.0, 0.5, 0.1));
    }

    let (mut fleet, mut show) = (Fleet::new(), Show::new("parking"));
    for x in [-10.0, -5.0, 5.0, 10.0] {
        fleet.add(Car::sedan().at([x, 0.0, 0.0]).spawn(&mut world)?, Park);
    }
    for x in [-2.6, 0.0, 2.6, 7.8, 10.4] {
        fleet.add(Car::sedan().at([x, 0.0, -13.4]).heading(-FRAC_PI_2).spawn(&mut world)?, Park);
    }

    let mut parking = Vec::new();
    for (name, from, to, heading) in [
        ("parallel", [-14.0, 0.0, -3.0], [0.0, 0.0, 0.0], 0.0),
        ("bay", [-6.0, 0.0, -8.5], [5.2, 0.0, -13.4], -FRAC_PI_2),
    ] {
        let orders = GoTo::new(to).with_heading(heading).with_tolerance(0.2)?;
        let id = fleet.add(Car::sedan().at(from).spawn(&mut world)?, orders);
        show.name(id, name);
        parking.push((name, id));
    }

    while fleet.time() < 60.0 && !fleet.iter().all(|driver| driver.status().is_finished()) {
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
    }
    for (name, id) in parking {
        println!("{name}: {} by {:.1} s", fleet.driver(id)?.status(), fleet.time());
    }
    Ok(())
}
