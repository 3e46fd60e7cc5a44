//! Rapier's bodies and colliders in our terms, as they are now and not as the last step left them.

use rapier3d::math::{Pose, Vector as Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::{
    Collider, ColliderHandle, InteractionGroups, InteractionTestMode, RigidBody, RigidBodyHandle, RigidBodySet,
};

use super::WorldView;
use crate::geometry::Vector;
use crate::scene::{BodyId, Groups};

/// Marks the id of a collider that has no body. No generation of Rapier's gets this high.
const BODILESS: u64 = 1 << 63;

impl From<RigidBodyHandle> for BodyId {
    fn from(handle: RigidBodyHandle) -> Self {
        let (index, generation) = handle.into_raw_parts();
        Self::new(u64::from(generation) << 32 | u64::from(index))
    }
}

impl From<BodyId> for RigidBodyHandle {
    fn from(id: BodyId) -> Self {
        Self::from_raw_parts(id.number() as u32, (id.number() >> 32) as u32)
    }
}

impl From<RigidBodyHandle> for crate::Target {
    fn from(handle: RigidBodyHandle) -> Self {
        Self::Body(handle.into())
    }
}

impl From<Vec3> for crate::Target {
    fn from(point: Vec3) -> Self {
        Vector::from(point).into()
    }
}

impl From<ColliderHandle> for BodyId {
    /// For a collider that has no body, such as a character's.
    fn from(handle: ColliderHandle) -> Self {
        let (index, generation) = handle.into_raw_parts();
        Self::new(BODILESS | u64::from(generation) << 32 | u64::from(index))
    }
}

impl From<InteractionGroups> for Groups {
    #[inline]
    fn from(groups: InteractionGroups) -> Self {
        Self::new(groups.memberships.bits(), groups.filter.bits())
            .by_either_filter(groups.test_mode == InteractionTestMode::Or)
    }
}

#[inline]
pub(super) fn groups_of(collider: &Collider) -> Groups {
    Groups::from(collider.collision_groups()).with_solver(collider.solver_groups().into())
}

/// The id of what a collider moves with: its body, or itself.
#[inline]
pub(super) fn id_of(handle: ColliderHandle, collider: &Collider) -> BodyId {
    collider.parent().map_or_else(|| handle.into(), BodyId::from)
}

/// A collider follows its body only in the next step.
#[inline]
pub(super) fn pose_of(collider: &Collider, bodies: &RigidBodySet) -> Pose {
    match (collider.parent().and_then(|parent| bodies.get(parent)), collider.position_wrt_parent()) {
        (Some(body), Some(offset)) => *body.position() * *offset,
        _ => *collider.position(),
    }
}

/// Nor does it learn before then that its body has been switched on or off.
#[inline]
pub(super) fn is_enabled(collider: &Collider, body: Option<&RigidBody>) -> bool {
    let is_off_with_its_body = || {
        let mut probe = collider.clone();
        probe.set_enabled(true);
        !probe.is_enabled()
    };
    body.map_or(collider.is_enabled(), |body| body.is_enabled() && (collider.is_enabled() || is_off_with_its_body()))
}

/// The box round a shape. One that has been mirrored has negative extents, and collides all the same.
pub(super) fn box_of(shape: &dyn Shape, pose: &Pose) -> Aabb {
    let Some(cuboid) = shape.as_cuboid().filter(|cuboid| cuboid.half_extents.min_element() < 0.0) else {
        return shape.compute_aabb(pose);
    };
    Aabb::from_half_extents(Vec3::ZERO, cuboid.half_extents.abs()).transform_by(pose)
}

/// A body, or a collider that has none.
#[derive(Clone, Copy)]
pub(super) enum Thing<'a> {
    Body(&'a RigidBody),
    Collider(ColliderHandle, &'a Collider),
}

impl<'a> Thing<'a> {
    #[inline]
    pub fn find(id: BodyId, world: &WorldView<'a>) -> Option<Self> {
        if id.number() & BODILESS == 0 {
            return world.bodies.get(id.into()).map(Self::Body);
        }
        let handle = ColliderHandle::from_raw_parts(id.number() as u32, ((id.number() ^ BODILESS) >> 32) as u32);
        let collider = world.colliders.get(handle)?;
        collider.parent().map_or(Some(Self::Collider(handle, collider)), |body| world.bodies.get(body).map(Self::Body))
    }

    pub fn body(self) -> Option<&'a RigidBody> {
        if let Self::Body(body) = self { Some(body) } else { None }
    }

    pub fn pose(self) -> &'a Pose {
        match self {
            Self::Body(body) => body.position(),
            Self::Collider(_, collider) => collider.position(),
        }
    }

    /// Each with its place in the thing's own axes.
    pub fn colliders(
        self,
        world: &WorldView<'a>,
    ) -> impl Iterator<Item = (ColliderHandle, &'a Collider, Pose)> + Clone + use<'a> {
        let (set, alone) = (world.colliders, if let Self::Collider(handle, _) = self { Some(handle) } else { None });
        let handles = self.body().into_iter().flat_map(|body| body.colliders().iter().copied()).chain(alone);
        handles.filter_map(move |handle| {
            let collider = set.get(handle)?;
            Some((handle, collider, collider.position_wrt_parent().copied().unwrap_or(Pose::IDENTITY)))
        })
    }

    /// The box, in its own axes, round its solid colliders.
    pub fn extent(self, world: &WorldView<'a>) -> Option<Aabb> {
        let solid = self.colliders(world).filter(|(_, collider, _)| !collider.is_sensor());
        solid.map(|(_, collider, place)| box_of(collider.shape(), &place)).reduce(|all, one| all.merged(&one))
    }
}

/// The kg of a body that a car could push. One that is kept upright is a character, and is never run over; one that a
/// joint holds may be a bollard or the plank of a bridge.
#[inline]
pub(super) fn loose_mass(handle: RigidBodyHandle, world: &WorldView) -> Option<f32> {
    let body =
        world.bodies.get(handle).filter(|body| body.is_dynamic() && !body.is_rotation_locked().contains(&true))?;
    (body.mass() > 0.0 && jointed_to(handle, world).next().is_none()).then(|| body.mass())
}

/// The bodies that enabled joints hold to one.
pub(super) fn jointed_to<'a>(
    body: RigidBodyHandle,
    world: &WorldView<'a>,
) -> impl Iterator<Item = RigidBodyHandle> + use<'a> {
    world.joints.into_iter().flat_map(move |(impulse, multibody)| {
        let held = impulse.attached_joints(body).filter(|joint| joint.3.data.is_enabled());
        held.map(move |(a, b, ..)| if a == body { b } else { a }).chain(multibody.attached_bodies(body))
    })
}
