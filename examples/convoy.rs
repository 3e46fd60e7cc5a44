//! Three lorries in a line, with an escort on either side of the first.

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{FollowLeader, FollowPath, Path};
use wheelman_sandbox::Show;

fn main() -> wheelman::Result<()> {
    let (mut world, mut fleet, mut show) = (PhysicsWorld::new(), Fleet::new(), Show::new("convoy"));
    world.colliders.insert(ColliderBuilder::cuboid(400.0, 0.5, 400.0).translation(Vector::new(0.0, -0.5, 0.0)));

    let road = (0..=60_u8).map(f32::from).map(|step| [5.0 * step, 0.0, 25.0 * (1.0 - (0.1 * step).cos())]);
    let leader = fleet.add(Car::truck().spawn(&mut world)?, FollowPath::new(Path::new(road)?));
    fleet.driver_mut(leader)?.tuning_mut().set_max_speed(10.0)?;
    show.name(leader, "leader");

    let mut last = leader;
    for start in [-20.0, -40.0] {
        let lorry = Car::truck().at([start, 0.0, 0.0]).spawn(&mut world)?;
        last = fleet.add(lorry, FollowLeader::new(last).with_gap(20.0)?);
    }
    for offset in [7.0, -7.0] {
        let escort = Car::sedan().at([-30.0, 0.0, -2.0 * offset]).spawn(&mut world)?;
        fleet.add(escort, FollowLeader::new(leader).with_gap(3.0)?.with_offset(offset)?);
    }

    while fleet.time() < 45.0 {
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
    }
    let length = (fleet.driver(leader)?.state().position() - fleet.driver(last)?.state().position()).norm();
    println!("The leader has {}, and the last lorry stands {length:.1} m behind it", fleet.driver(leader)?.status());
    Ok(())
}
