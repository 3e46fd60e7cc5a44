//! A Rapier context, as wheelman borrows it.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy_rapier3d::prelude::{
    RapierConfiguration, RapierContextColliders, RapierContextJoints, RapierContextSimulation, RapierRigidBodySet,
    SimulationMode,
};
use wheelman::rapier::WorldView;

/// Steps shorter than this many seconds are taken for a pause.
const SHORTEST_STEP: f32 = 1.0e-6;

#[derive(QueryData)]
pub struct Physics {
    pub entity: Entity,
    pub simulation: &'static RapierContextSimulation,
    pub colliders: &'static RapierContextColliders,
    pub joints: &'static RapierContextJoints,
    pub bodies: &'static RapierRigidBodySet,
    pub configuration: &'static RapierConfiguration,
}

impl PhysicsItem<'_, '_> {
    pub fn view(&self) -> WorldView<'_> {
        let Self { simulation, colliders, joints, bodies, configuration, .. } = self;
        WorldView::new(&bodies.bodies, &colliders.colliders, &simulation.broad_phase, &simulation.islands)
            .with_joints(&joints.impulse_joints, &joints.multibody_joints)
            .with_gravity(configuration.gravity)
            .with_step(step(simulation))
    }

    pub fn is_running(&self) -> bool {
        self.configuration.physics_pipeline_active
            && self.configuration.simulation_mode == SimulationMode::Full
            && step(self.simulation) >= SHORTEST_STEP
    }
}

/// The last step, not the coming one: it is what Rapier multiplies the wheels' forces by, and the time that has passed.
pub(crate) fn step(simulation: &RapierContextSimulation) -> f32 {
    simulation.integration_parameters.dt
}
