//! Stands a scenario's cars on sloping ground.

use wheelman::rapier::Car;
use wheelman::rapier::rapier3d::prelude::{ColliderHandle, PhysicsWorld, Ray};
use wheelman::{Point, Up, Vector, VehicleState};

use crate::reading::WORLD_LIMIT;
use crate::scenario::Entrant;

/// Its wheels are about this share of its length and its width from its middle.
const WHEELS: (f32, f32) = (0.31, 0.45);
/// A car is taken to be meant for a mesh that is within this share of its height, above or below.
const REACH: f32 = 0.5;

/// The car on any of `terrain` that it was put on, or else level.
pub(crate) fn car(entrant: &Entrant, terrain: &[ColliderHandle], world: &PhysicsWorld) -> Car {
    let level = Car::new(entrant.spec).at(entrant.at).heading(entrant.heading).speed(entrant.speed);
    state(entrant, terrain, world).map_or(level, |state| level.in_state(state))
}

fn state(entrant: &Entrant, terrain: &[ColliderHandle], world: &PhysicsWorld) -> Option<VehicleState> {
    let spec = &entrant.spec;
    let ground = |near: Point, reach: f32| {
        let heights = terrain.iter().filter_map(|&handle| {
            let collider = &world.colliders[handle];
            // Nothing is under a height field, so a car that is put there is meant for its surface.
            let top = match collider.shape().as_heightfield() {
                Some(_) => collider.compute_aabb().maxs.y.min(WORLD_LIMIT) + reach,
                None => near.y + reach,
            };
            let ray = Ray::new([near.x, top, near.z].into(), [0.0, -1.0, 0.0].into());
            Some(top - collider.shape().cast_ray(collider.position(), &ray, top - near.y + reach, true)?)
        });
        heights.reduce(f32::max).map(|height| Point::new(near.x, height, near.z))
    };
    let middle = ground(entrant.at, REACH * spec.height())?;
    let facing = Up::Y.direction(entrant.heading);
    let (ahead, left) = (facing * WHEELS.0 * spec.length(), Vector::y().cross(&facing) * WHEELS.1 * spec.width());
    let wheels = [ahead + left, ahead - left, left - ahead, -ahead - left].map(|way| ground(middle + way, way.norm()));
    let [front_left, front_right, rear_left, rear_right] = [wheels[0]?, wheels[1]?, wheels[2]?, wheels[3]?];
    let forward = ((front_left - rear_left) + (front_right - rear_right)).normalize();
    let roof = (front_right - rear_left).cross(&(front_left - rear_right));
    let at = middle.sup(&((front_left + front_right.coords + rear_left.coords + rear_right.coords) / 4.0));
    Some(VehicleState::new(Point::new(middle.x, at.y, middle.z), forward, roof).with_velocity(forward * entrant.speed))
}
