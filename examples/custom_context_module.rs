//! A context module of the game's own keeps a car out of oil slicks, which are no colliders.

use std::sync::Arc;

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{Context, ContextMap, ContextModule, FollowPath, Path};
use wheelman_sandbox::Show;

const SLICK_RADIUS: f32 = 3.0;

struct OilSlicks(Vec<wheelman::Point>);

impl OilSlicks {
    fn distance(&self, point: wheelman::Point) -> f32 {
        self.0.iter().map(|slick| (slick - point).norm() - SLICK_RADIUS).fold(f32::MAX, f32::min)
    }
}

impl ContextModule for OilSlicks {
    fn score(&self, context: &Context, map: &mut ContextMap) {
        for candidate in map.candidates_mut() {
            if candidate.positions().any(|(_, position)| self.distance(position) < context.spec().width()) {
                // Below 1, so that the car would still rather be oily than hit something.
                candidate.raise_danger(0.7);
                candidate.cap_speed(6.0);
            }
        }
    }
}

fn main() -> wheelman::Result<()> {
    let mut world = PhysicsWorld::new();
    world.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(250.0, 1.0, 50.0).translation(Vector::NEG_Y));
    let slicks = Arc::new(OilSlicks(vec![[60.0, 0.0, 1.0].into(), [140.0, 0.0, -1.0].into()]));

    let mut fleet = Fleet::new();
    let id = fleet.add(Car::sedan().spawn(&mut world)?, FollowPath::new(Path::new([[0.0; 3], [200.0, 0.0, 0.0]])?));
    fleet.driver_mut(id)?.tuning_mut().set_max_speed(12.0)?;
    fleet.driver_mut(id)?.add_context_module(slicks.clone());

    let (mut show, mut nearest) = (Show::new("custom_context_module"), f32::MAX);
    while !fleet.driver(id)?.status().is_finished() {
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        nearest = nearest.min(slicks.distance(fleet.driver(id)?.state().position()));
    }
    println!(
        "{} after {:.1} s, its centre never nearer than {nearest:.1} m to the oil",
        fleet.driver(id)?.status(),
        fleet.time()
    );
    Ok(())
}
