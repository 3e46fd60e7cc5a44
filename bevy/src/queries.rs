//! Questions for the drivers that need the physics too.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::prelude::DefaultRapierContext;
use wheelman::rapier::Car;
use wheelman::{Bounds, VehicleSpec, VehicleState};

use crate::DriverFleet;
use crate::physics::Physics;

/// A system parameter for spawning, respawning and building, in the default Rapier context.
///
/// It knows the world as Rapier last saw it, so not what `Commands` have spawned since. It holds the [`DriverFleet`],
/// so a system that takes it reaches that through [`fleet`](Self::fleet).
#[derive(SystemParam)]
pub struct DriverQueries<'w, 's> {
    context: Single<'w, 's, (Physics, &'static mut DriverFleet), With<DefaultRapierContext>>,
}

impl DriverQueries<'_, '_> {
    /// The drivers.
    pub fn fleet(&mut self) -> &mut DriverFleet {
        &mut self.context.1
    }

    /// Whether a [`car`](crate::car) could be spawned at `pose`: nothing is in the way, and no car is too near to stop.
    pub fn is_clear(&self, spec: VehicleSpec, pose: Transform) -> bool {
        let (physics, fleet) = &*self.context;
        let state = VehicleState::new(pose.translation, *pose.forward(), *pose.up());
        fleet.is_clear(&Car::new(spec).in_state(state), physics.view())
    }

    /// Where to put a car that has overturned or is lost: see [`respawn_pose`](wheelman::rapier::Fleet::respawn_pose).
    /// Give it that translation and rotation, and zero its `Velocity`.
    pub fn respawn_pose(&self, car: Entity) -> Option<Transform> {
        let (physics, fleet) = &*self.context;
        let pose = fleet.respawn_pose(fleet.of(car)?.id(), physics.view()).ok()??;
        Some(Transform::from_translation(pose.translation).with_rotation(pose.rotation))
    }

    /// Whether building `obstacle` would cut any of `starts` off from `goal`, on any mesh of [`Navigation`](crate::Navigation).
    pub fn would_cut_off(&mut self, obstacle: Bounds, starts: impl IntoIterator<Item = Vec3>, goal: Vec3) -> bool {
        let (physics, fleet) = &mut *self.context;
        fleet.fleet.would_cut_off(physics.view(), obstacle, starts, goal)
    }
}
