//! A behaviour of the game's own, which reads the game's data: cars patrol until they are low on fuel.

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{AreaWander, Behavior, Context, Intent, Point, Priority, Proposal, Region};
use wheelman_sandbox::Show;

/// The game's data. A driver's tag is its index into `fuel`, which runs from 0 to 1.
struct Game {
    fuel: Vec<f32>,
    pump: Point,
}

#[derive(Clone)]
struct Refuel;

impl Behavior for Refuel {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        match context.game::<Game>() {
            Some(game) if game.fuel[context.tag() as usize] < 0.25 => Intent::towards(game.pump, 6.0).into(),
            _ => Proposal::NoOpinion,
        }
    }
}

fn main() -> wheelman::Result<()> {
    let (mut world, mut fleet, mut show) = (PhysicsWorld::new(), Fleet::new(), Show::new("custom_behavior"));
    world.colliders.insert(ColliderBuilder::cuboid(200.0, 0.5, 200.0).translation(Vector::new(0.0, -0.5, 0.0)));

    let mut game = Game { fuel: vec![1.0, 0.6, 0.3], pump: Point::new(80.0, 0.0, 0.0) };
    let orders = Priority::new().with(Refuel).with(AreaWander::new(Region::circle([0.0; 3], 50.0)?));
    for tag in 0..3_u8 {
        let id = fleet.add(Car::sedan().at([0.0, 0.0, 12.0 * f32::from(tag)]).spawn(&mut world)?, orders.clone());
        fleet.driver_mut(id)?.set_tag(tag.into());
    }

    while fleet.time() < 60.0 {
        // The data is only lent for the call, so it needs no lock.
        fleet.decide_with(&world, &game)?;
        fleet.apply(&mut world);
        fleet.update_vehicles(&mut world);
        world.step();
        show.frame(&mut world, &mut fleet);

        for driver in fleet.iter() {
            let fuel = &mut game.fuel[driver.tag() as usize];
            *fuel -= 0.02 * world.integration_parameters.dt;
            if *fuel < 0.25 && (driver.state().position() - game.pump).norm() < 4.0 {
                *fuel = 1.0;
                println!("Car {} refuels at {:.1} s", driver.tag(), fleet.time());
            }
        }
    }
    Ok(())
}
