//! Drives a car of bodies, joints and motors, which is in `cars/jointed.rs`.

#[path = "cars/jointed.rs"]
mod jointed;

use jointed::Jointed;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::{FollowPath, Path};
use wheelman_sandbox::Show;

fn main() -> wheelman::Result<()> {
    let (mut world, mut fleet) = (PhysicsWorld::new(), Fleet::new());
    world.colliders.insert(ColliderBuilder::cuboid(200.0, 1.0, 200.0).translation(Vector::NEG_Y).friction(1.0));
    let (vehicle, car) = Jointed::spawn(&mut world)?;
    let path = Path::new([[0.0, 0.0, 0.0], [60.0, 0.0, 0.0], [60.0, 0.0, -40.0], [0.0, 0.0, -40.0]])?;
    let id = fleet.add(vehicle, FollowPath::new(path));

    let mut show = Show::new("jointed_car");
    while !fleet.driver(id)?.status().is_finished() {
        fleet.drive(&mut world)?;
        car.update(&mut world, fleet.driver(id)?.controls());
        world.step();
        show.frame(&mut world, &mut fleet);
    }
    println!("{} after {:.1} s", fleet.driver(id)?.status(), fleet.time());
    Ok(())
}
