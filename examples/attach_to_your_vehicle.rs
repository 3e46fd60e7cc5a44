//! A driver on a ray-cast vehicle that the game builds, keeps and updates itself.

use wheelman::rapier::rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Attachment, Fleet};
use wheelman::{FollowPath, Path};
use wheelman_sandbox::Show;

fn main() -> wheelman::Result<()> {
    let mut world = PhysicsWorld::new();
    world.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(200.0, 1.0, 200.0).translation(Vector::NEG_Y));

    // Your vehicle, as Rapier's own example makes one.
    let body = RigidBodyBuilder::dynamic().translation(Vector::Y * 0.7);
    let (chassis, _) = world.insert(body, ColliderBuilder::cuboid(2.0, 0.3, 0.9).mass(1100.0));
    let mut vehicle = DynamicRayCastVehicleController::new(chassis);
    let tuning = WheelTuning {
        suspension_stiffness: 30.0,
        suspension_compression: 2.5,
        suspension_damping: 3.0,
        ..WheelTuning::default()
    };
    for (x, z) in [(1.3, 0.8), (1.3, -0.8), (-1.3, 0.8), (-1.3, -0.8)] {
        vehicle.add_wheel(Vector::new(x, -0.1, z), Vector::NEG_Y, Vector::Z, 0.3, 0.33, &tuning);
    }

    // Its size and mass are read from it. The rest has defaults.
    let attached = Attachment::new(&vehicle).driven([2, 3]).engine_force(5000.0).build(&world)?;
    let path = Path::new([[0.0, 0.0, 0.0], [80.0, 0.0, 0.0], [80.0, 0.0, -50.0], [0.0, 0.0, -50.0]])?;
    let mut fleet = Fleet::new();
    let id = fleet.add(attached, FollowPath::new(path));

    let mut show = Show::new("attach_to_your_vehicle");
    while !fleet.driver(id)?.status().is_finished() {
        fleet.drive(&mut world)?;
        fleet.apply_to(id, &mut vehicle, &world)?;

        let filter = QueryFilter::default().exclude_sensors().exclude_rigid_body(chassis);
        let dispatcher = world.narrow_phase.query_dispatcher();
        let queries =
            world.broad_phase.as_query_pipeline_mut(dispatcher, &mut world.bodies, &mut world.colliders, filter);
        vehicle.update_vehicle(world.integration_parameters.dt, queries);
        world.step();
        show.frame(&mut world, &mut fleet);
    }
    println!("{} after {:.1} s", fleet.driver(id)?.status(), fleet.time());
    Ok(())
}
