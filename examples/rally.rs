//! A rally car finds its way over generated hills, and jumps a ravine that cuts the map in two.

use wheelman::navmesh::NavLink;
use wheelman::rapier::rapier3d::parry::shape::HeightFieldFlags;
use wheelman::rapier::rapier3d::parry::utils::Array2;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{GoTo, Status, VehicleSpec};
use wheelman_sandbox::Show;

/// The map's sides, in metres. It has a height every metre.
const LENGTH: usize = 500;
const WIDTH: usize = 120;
/// Where the ravine begins and ends along the map, and the height of the ramp before it.
const RAVINE: (f32, f32) = (20.0, 31.0);
const LIP: f32 = 1.6;

fn height(x: f32, z: f32) -> f32 {
    let hills = 3.0 * (x / 19.0).sin() * (z / 15.0 + 1.0).cos() + 1.2 * (x / 11.0 + z / 13.0).sin();
    let from_the_jump = ((x - RAVINE.0).abs() - 65.0).max(0.0);
    let from_the_ends = (0.5 * LENGTH as f32 - 25.0 - x.abs()).max(0.0);
    let wildness = (from_the_jump.min(from_the_ends) / 40.0).min(1.0);
    match x {
        _ if x <= RAVINE.0 => hills * wildness + LIP * ((x - RAVINE.0 + 20.0) / 20.0).max(0.0).powf(1.6),
        _ if x < RAVINE.1 => -12.0,
        _ => hills * wildness,
    }
}

fn main() -> wheelman::Result<()> {
    let mut world = PhysicsWorld::new();
    let middle = |index: usize, side: usize| index as f32 - 0.5 * side as f32;
    let heights =
        Array2::from_fn(WIDTH + 1, LENGTH + 1, |row, column| height(middle(column, LENGTH), middle(row, WIDTH)));
    // Without the flag, a body that touches the ground catches on the edges between its triangles.
    let (size, flags) = (Vector::new(LENGTH as f32, 1.0, WIDTH as f32), HeightFieldFlags::FIX_INTERNAL_EDGES);
    world.insert(RigidBodyBuilder::fixed(), ColliderBuilder::heightfield_with_flags(heights, size, flags));

    let (mut fleet, mut show) = (Fleet::new(), Show::new("rally"));
    let spec = VehicleSpec::sedan();
    let mesh = fleet.bake_navmesh(&world, spec)?;
    fleet.navmesh_mut(mesh)?.set_links([NavLink::new([RAVINE.0, LIP, 0.0], [RAVINE.1, 0.0, 0.0])?])?;
    let car = Car::new(spec).at([-235.0, 0.0, -35.0]).spawn(&mut world)?;
    let id = fleet.add(car, GoTo::new([235.0, 0.0, 35.0]));
    fleet.driver_mut(id)?.tuning_mut().set_air(0.5)?;

    let mut took_off = None;
    while fleet.time() < 120.0 && !fleet.driver(id)?.status().is_finished() {
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        let state = *fleet.driver(id)?.state();
        if !state.is_grounded() {
            took_off.get_or_insert(state);
        } else if let Some(from) = took_off.take().filter(|from| (state.position() - from.position()).norm() > 5.0) {
            println!("Flew {:.0} m at {:.0} m/s.", (state.position() - from.position()).norm(), from.speed());
        }
    }
    assert_eq!(fleet.driver(id)?.status(), Status::Arrived);
    println!("Arrived after {:.1} s.", fleet.time());
    Ok(())
}
