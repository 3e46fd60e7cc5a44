//! The parts of the user's world that we borrow for a call.

use rapier3d::prelude::{BroadPhaseBvh, ColliderSet, ImpulseJointSet, MultibodyJointSet, PhysicsWorld, RigidBodySet};

use crate::Vector;
use crate::vehicle::EARTH_GRAVITY;

/// A read-only loan of a Rapier world. A `&PhysicsWorld` converts into one; a game that keeps the separate sets
/// calls [`new`](Self::new).
#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    pub(crate) bodies: &'a RigidBodySet,
    pub(crate) colliders: &'a ColliderSet,
    pub(crate) broad_phase: &'a BroadPhaseBvh,
    pub(crate) joints: Option<(&'a ImpulseJointSet, &'a MultibodyJointSet)>,
    pub(crate) gravity: Vector,
    pub(crate) step: f32,
}

impl<'a> WorldView<'a> {
    /// A view of separate sets, with 9.81 m/s² of gravity and a step of 1/60 s.
    pub fn new(bodies: &'a RigidBodySet, colliders: &'a ColliderSet, broad_phase: &'a BroadPhaseBvh) -> Self {
        Self { bodies, colliders, broad_phase, joints: None, gravity: Vector::y() * -EARTH_GRAVITY, step: 1.0 / 60.0 }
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
}

impl<'a> From<&'a PhysicsWorld> for WorldView<'a> {
    fn from(world: &'a PhysicsWorld) -> Self {
        Self::new(&world.bodies, &world.colliders, &world.broad_phase)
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
