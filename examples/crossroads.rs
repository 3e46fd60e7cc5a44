//! Four streams cross at a junction with no signals. An ambulance has priority.

use std::f32::consts::FRAC_PI_2;

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{FollowPath, Path, Up};
use wheelman_sandbox::Show;

fn main() -> wheelman::Result<()> {
    let mut world = PhysicsWorld::new();
    world.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(150.0, 1.0, 150.0).translation(Vector::NEG_Y));
    let mut fleet = Fleet::new();
    let mut show = Show::new("crossroads");

    for heading in [0.0, 1.0, 2.0, 3.0].map(|quarter| quarter * FRAC_PI_2) {
        let (ahead, right) = (Up::Y.direction(heading), Up::Y.direction(heading - FRAC_PI_2));
        let building = ColliderBuilder::cuboid(20.0, 4.0, 20.0)
            .translation(Vector::from((ahead + right) * 27.0) + Vector::Y * 4.0);
        world.insert(RigidBodyBuilder::fixed(), building);
        for (place, car) in [Car::sedan(), Car::truck(), Car::kart()].into_iter().enumerate() {
            let start = ahead * (-45.0 - 16.0 * place as f32) + right * 2.5;
            let lane = Path::new([start, start + ahead * 140.0])?;
            let id = fleet.add(car.at(start).heading(heading).spawn(&mut world)?, FollowPath::new(lane));
            let driver = fleet.driver_mut(id)?;
            driver.tuning_mut().set_max_speed(12.0)?;
            driver.avoidance_mut().set_swerving(false)?;
            if heading == 0.0 && place == 0 {
                driver.set_priority(1);
                show.name(id, "ambulance");
            }
        }
    }

    let mut contacts = 0;
    while !fleet.iter().all(|driver| driver.status().is_finished()) {
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        contacts += world.contact_pairs().filter(|pair| pair.has_any_active_contact()).count();
    }
    println!("{} cars crossed in {:.1} s, with {contacts} contacts", fleet.len(), fleet.time());
    Ok(())
}
