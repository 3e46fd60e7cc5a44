//! A sedan, a truck and a kart cross a town on navmeshes, and a street is shut while they are on their way.

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{EventKind, GoTo, Status, VehicleSpec};
use wheelman_sandbox::Show;

/// From one crossing to the next, and from wall to wall, in metres.
const BLOCK: f32 = 40.0;
const STREET: f32 = 12.0;

fn add_box(world: &mut PhysicsWorld, [x, y, z]: [f32; 3], [length, height, width]: [f32; 3]) {
    let body = RigidBodyBuilder::fixed().translation(Vector::new(x, y + height / 2.0, z));
    world.insert(body, ColliderBuilder::cuboid(length / 2.0, height / 2.0, width / 2.0));
}

/// The crossing of two streets.
fn crossing(column: u8, row: u8) -> [f32; 3] {
    [BLOCK * f32::from(column), 0.0, BLOCK * f32::from(row)]
}

fn main() -> wheelman::Result<()> {
    let mut world = PhysicsWorld::new();
    add_box(&mut world, [2.5 * BLOCK, -1.0, 1.5 * BLOCK], [5.0 * BLOCK + STREET, 1.0, 3.0 * BLOCK + STREET]);
    for (column, row) in (0..5).flat_map(|column| (0..3).map(move |row| (column, row))) {
        let [x, y, z] = crossing(column, row);
        add_box(&mut world, [x + BLOCK / 2.0, y, z + BLOCK / 2.0], [BLOCK - STREET, 8.0, BLOCK - STREET]);
    }

    let (mut fleet, mut show) = (Fleet::new(), Show::new("navmesh_town"));
    let trips = [
        ("sedan", VehicleSpec::sedan(), crossing(0, 1), crossing(5, 1)),
        ("truck", VehicleSpec::truck(), crossing(1, 3), crossing(4, 0)),
        ("kart", VehicleSpec::kart(), crossing(5, 2), crossing(0, 0)),
    ];
    let mut names = Vec::new();
    for (name, spec, from, to) in trips {
        // One mesh for each size of vehicle. The fleet keeps them current, and each car picks its own.
        fleet.bake_navmesh(&world, spec)?;
        let id = fleet.add(Car::new(spec).at(from).spawn(&mut world)?, GoTo::new(to));
        fleet.driver_mut(id)?.tuning_mut().set_max_speed(12.0)?;
        show.name(id, name);
        names.push((id, name));
    }

    let mut is_shut = false;
    while fleet.time() < 90.0 && !fleet.iter().all(|driver| driver.status().is_finished()) {
        if !is_shut && fleet.time() > 4.0 {
            // Nothing need be told of it.
            add_box(&mut world, [3.5 * BLOCK, 0.0, BLOCK], [2.0, 2.0, STREET]);
            is_shut = true;
        }
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        for (id, name) in &names {
            let has_arrived = |event: &wheelman::Event| event.kind() == EventKind::Finished(Status::Arrived);
            if fleet.events().iter().any(|event| event.driver() == *id && has_arrived(event)) {
                println!("The {name} arrived after {:.1} s.", fleet.time());
            }
        }
    }
    Ok(())
}
