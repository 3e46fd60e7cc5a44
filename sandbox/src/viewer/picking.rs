//! What is under the pointer.

use kiss3d::glamx::Vec3;
use wheelman::rapier::rapier3d::prelude::{Collider, PhysicsWorld, Ray, RigidBodyHandle};

/// In metres.
const REACH: f32 = 1.0e5;

pub(super) struct Hit {
    pub at: Vec3,
    pub body: Option<RigidBodyHandle>,
}

/// The first solid collider that `accept` takes. Rapier's own queries would miss what was dropped during a pause.
pub(super) fn pick(world: &PhysicsWorld, ray: &Ray, accept: impl Fn(&Collider) -> bool) -> Option<Hit> {
    let solids = world.colliders.iter_enabled().map(|(_, collider)| collider).filter(|one| !one.is_sensor());
    let hits = solids.filter(|one| accept(one)).filter_map(|one| {
        Some((one.shape().cast_ray(one.position(), ray, REACH, true).filter(|&distance| distance > 0.0)?, one))
    });
    let (distance, collider) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Hit { at: ray.point_at(distance), body: collider.parent() })
}

pub(super) fn is_fixed(world: &PhysicsWorld, collider: &Collider) -> bool {
    collider.parent().and_then(|body| world.bodies.get(body)).is_none_or(|body| body.is_fixed())
}

/// The fixed ground under a point, or up to `headroom` metres over it.
pub(super) fn ground_at(world: &PhysicsWorld, at: Vec3, sky: Vec3, headroom: f32) -> Option<Vec3> {
    pick(world, &Ray::new(at + headroom * sky, -sky), |collider| is_fixed(world, collider)).map(|hit| hit.at)
}
