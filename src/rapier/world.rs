//! The parts of the user's world that we borrow for a call.

use rapier3d::prelude::{
    BroadPhaseBvh, ColliderSet, ImpulseJointSet, IslandManager, MultibodyJointSet, PhysicsWorld, RigidBodySet,
};

use crate::geometry::{Up, Vector};
use crate::vehicle::EARTH_GRAVITY;

/// A read-only loan of a Rapier world. A `&PhysicsWorld` converts into one; a game that keeps the separate sets
/// calls [`new`](Self::new).
#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    pub(crate) bodies: &'a RigidBodySet,
    pub(crate) colliders: &'a ColliderSet,
    pub(crate) broad_phase: &'a BroadPhaseBvh,
    pub(crate) islands: &'a IslandManager,
    pub(crate) joints: Option<(&'a ImpulseJointSet, &'a MultibodyJointSet)>,
    pub(crate) gravity: Vector,
    pub(crate) step: f32,
}

impl<'a> WorldView<'a> {
    /// A view of separate sets, with 9.81 m/s² of gravity and a step of 1/60 s.
    pub fn new(
        bodies: &'a RigidBodySet,
        colliders: &'a ColliderSet,
        broad_phase: &'a BroadPhaseBvh,
        islands: &'a IslandManager,
    ) -> Self {
        Self {
            bodies,
            colliders,
            broad_phase,
            islands,
            joints: None,
            gravity: Vector::y() * -EARTH_GRAVITY,
            step: 1.0 / 60.0,
        }
    }

    /// With the world's joints, so that bodies jointed to a chassis count as part of that car.
    pub fn with_joints(self, impulse: &'a ImpulseJointSet, multibody: &'a MultibodyJointSet) -> Self {
        Self { joints: Some((impulse, multibody)), ..self }
    }

    /// With the world's gravity, in m/s².
    pub fn with_gravity(self, gravity: impl Into<Vector>) -> Self {
        Self { gravity: gravity.into(), ..self }
    }

    /// With the length of the coming physics step, in seconds.
    pub fn with_step(self, step: f32) -> Self {
        Self { step, ..self }
    }

    pub(super) fn has_step(&self) -> bool {
        self.step > 0.0 && self.step.is_finite()
    }
}

impl<'a> From<&'a PhysicsWorld> for WorldView<'a> {
    fn from(world: &'a PhysicsWorld) -> Self {
        Self::new(&world.bodies, &world.colliders, &world.broad_phase, &world.islands)
            .with_joints(&world.impulse_joints, &world.multibody_joints)
            .with_gravity(world.gravity)
            .with_step(world.integration_parameters.dt)
    }
}

impl std::fmt::Debug for WorldView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WorldView").field("gravity", &self.gravity).field("step", &self.step).finish_non_exhaustive()
    }
}

/// A loan of a Rapier world whose bodies may be pushed. A `&mut PhysicsWorld` converts into one; a game that keeps
/// the separate sets calls [`new`](Self::new).
pub struct WorldMut<'a> {
    pub(super) bodies: &'a mut RigidBodySet,
    pub(super) colliders: &'a mut ColliderSet,
    pub(super) broad_phase: &'a BroadPhaseBvh,
    islands: &'a IslandManager,
    joints: Option<(&'a ImpulseJointSet, &'a MultibodyJointSet)>,
    pub(super) gravity: Vector,
    pub(super) step: f32,
}

impl<'a> WorldMut<'a> {
    /// A loan of separate sets, with 9.81 m/s² of gravity and a step of 1/60 s.
    pub fn new(
        bodies: &'a mut RigidBodySet,
        colliders: &'a mut ColliderSet,
        broad_phase: &'a BroadPhaseBvh,
        islands: &'a IslandManager,
    ) -> Self {
        let WorldView { gravity, step, .. } = WorldView::new(bodies, colliders, broad_phase, islands);
        Self { bodies, colliders, broad_phase, islands, joints: None, gravity, step }
    }

    /// See [`WorldView::with_joints`].
    pub fn with_joints(self, impulse: &'a ImpulseJointSet, multibody: &'a MultibodyJointSet) -> Self {
        Self { joints: Some((impulse, multibody)), ..self }
    }

    /// See [`WorldView::with_gravity`].
    pub fn with_gravity(self, gravity: impl Into<Vector>) -> Self {
        Self { gravity: gravity.into(), ..self }
    }

    /// See [`WorldView::with_step`].
    pub fn with_step(self, step: f32) -> Self {
        Self { step, ..self }
    }

    /// The same world, to read.
    pub fn view(&self) -> WorldView<'_> {
        let Self { broad_phase, islands, joints, gravity, step, .. } = *self;
        WorldView { bodies: self.bodies, colliders: self.colliders, broad_phase, islands, joints, gravity, step }
    }
}

impl<'a> From<&'a mut PhysicsWorld> for WorldMut<'a> {
    fn from(world: &'a mut PhysicsWorld) -> Self {
        Self::new(&mut world.bodies, &mut world.colliders, &world.broad_phase, &world.islands)
            .with_joints(&world.impulse_joints, &world.multibody_joints)
            .with_gravity(world.gravity)
            .with_step(world.integration_parameters.dt)
    }
}

impl<'a> From<&'a mut WorldMut<'_>> for WorldMut<'a> {
    fn from(world: &'a mut WorldMut<'_>) -> Self {
        let WorldMut { broad_phase, islands, joints, gravity, step, .. } = *world;
        Self { bodies: world.bodies, colliders: world.colliders, broad_phase, islands, joints, gravity, step }
    }
}

impl std::fmt::Debug for WorldMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("WorldMut").field(&self.view()).finish()
    }
}

/// The axis nearest to the opposite of `gravity`.
pub(crate) fn up_against(gravity: Vector) -> Up {
    [Up::X, Up::Z]
        .into_iter()
        .fold(Up::Y, |best, up| if up.vector().dot(&gravity) < best.vector().dot(&gravity) { up } else { best })
}

/// The up axis that is `given`, or else the same, unless gravity pulls the way that no [`Up`] has for down.
pub(crate) fn checked_up(gravity: Vector, given: Option<Up>) -> crate::Result<Up> {
    let axis = gravity.iamax();
    if given.is_none() && gravity[axis] > 0.0 {
        let name = ["X", "Y", "Z"][axis];
        let cause =
            format!("pulls along +{name}, but up must be +X, +Y or +Z: turn the world so that it pulls along -{name}");
        return Err(crate::Error::invalid("gravity", cause));
    }
    Ok(given.unwrap_or_else(|| up_against(gravity)))
}
