//! Two police cars chase a faster thief among the blocks of a walled town, and ram it if they can.

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Evade, Park, Pursue, Status, VehicleSpec};
use wheelman_sandbox::Show;

fn main() -> wheelman::Result<()> {
    let (mut world, mut fleet, mut show) = (PhysicsWorld::new(), Fleet::new(), Show::new("police_chase"));
    let mut block = |centre: [f32; 3], [x, y, z]: [f32; 3]| {
        world.colliders.insert(ColliderBuilder::cuboid(0.5 * x, 0.5 * y, 0.5 * z).translation(Vector::from(centre)));
    };
    block([0.0, -0.5, 0.0], [262.0, 1.0, 262.0]);
    for side in [-1.0, 1.0] {
        block([130.0 * side, 1.0, 0.0], [2.0, 2.0, 260.0]);
        block([0.0, 1.0, 130.0 * side], [260.0, 2.0, 2.0]);
        block([55.0 * side, 4.0, 55.0], [50.0, 8.0, 50.0]);
        block([55.0 * side, 4.0, -55.0], [50.0, 8.0, 50.0]);
    }
    // Pursuers find their way round the blocks on it, and the thief sees dead ends.
    fleet.bake_navmesh(&world, VehicleSpec::sedan())?;

    let thief = fleet.add(Car::sedan().spawn(&mut world)?, Park);
    show.name(thief, "thief");
    let mut police = Vec::new();
    for (name, at) in [("unit 1", [-50.0, 0.0, 0.0]), ("unit 2", [-100.0, 0.0, 100.0])] {
        let orders = Pursue::new(thief).with_ram(true)?.with_speed(15.0)?;
        let unit = fleet.add(Car::sedan().at(at).spawn(&mut world)?, orders);
        show.name(unit, name);
        police.push(unit);
    }
    fleet.driver_mut(thief)?.set_behavior(Evade::new(police[0]).with_speed(19.0)?.with_trigger(100.0)?);

    while fleet.time() < 60.0 {
        // The thief minds whichever unit is nearer.
        let position = |id| fleet.driver(id).map(|driver| driver.state().position());
        let (here, first, second) = (position(thief)?, position(police[0])?, position(police[1])?);
        let nearer = police[usize::from((second - here).norm() < (first - here).norm())];
        if let Some(evade) = fleet.driver_mut(thief)?.behavior_mut().find_mut::<Evade>() {
            evade.set_target(nearer);
        }

        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        if fleet.iter().any(|driver| driver.status() == Status::Arrived) {
            println!("Caught after {:.1} s", fleet.time());
            return Ok(());
        }
    }
    println!("The thief got away");
    Ok(())
}
