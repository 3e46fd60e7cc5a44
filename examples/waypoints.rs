//! A sedan laps a few waypoints twice, slowing for a village and stopping at a depot.

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{EventKind, FollowPath, Path, Waypoint};
use wheelman_sandbox::Show;

fn main() -> wheelman::Result<()> {
    let mut world = PhysicsWorld::new();
    world.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(200.0, 1.0, 200.0).translation(Vector::NEG_Y));

    let path = Path::from_waypoints([
        Waypoint::new([-60.0, 0.0, 0.0]),
        Waypoint::new([90.0, 0.0, 0.0]),
        Waypoint::new([110.0, 0.0, -60.0]).with_speed_limit(8.0),
        Waypoint::new([40.0, 0.0, -80.0]),
        Waypoint::new([-10.0, 0.0, -60.0]).with_wait(2.0),
        Waypoint::new([-60.0, 0.0, -40.0]),
    ])?;
    let mut fleet = Fleet::new();
    let id = fleet.add(Car::sedan().spawn(&mut world)?, FollowPath::new(path.looped()).with_laps(2));

    let mut show = Show::new("waypoints");
    while !fleet.driver(id)?.status().is_finished() {
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        for event in fleet.events() {
            if let EventKind::Lap { laps, seconds, .. } = event.kind() {
                println!("lap {laps}: {seconds:.1} s");
            }
        }
    }
    println!("{} after {:.1} s", fleet.driver(id)?.status(), fleet.time());
    Ok(())
}
