//! Ground that moves: ferries, lifts and turntables.

use rapier3d::control::DynamicRayCastVehicleController;
use rapier3d::math::{Pose, Vector as Vec3};
use rapier3d::prelude::{ColliderSet, RigidBody};

use super::movers::Twist;
use super::sense::RapierScene;
use super::things::{Thing, id_of};
use crate::scene::BodyId;

/// The moving thing that a car stands on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Carrier {
    pub id: BodyId,
    pub pose: Pose,
    pub twist: Twist,
    /// The car's roof, if it is on a dynamic body.
    sprung_along: Option<Vec3>,
    /// What has been taken from the chassis's velocities while its wheels are updated.
    lent: Option<(Vec3, Vec3)>,
}

/// What more than half of the wheels that touch anything are on.
pub(super) fn ground_under(controller: &DynamicRayCastVehicleController, colliders: &ColliderSet) -> Option<BodyId> {
    let touched = controller.wheels().iter().filter_map(|wheel| wheel.raycast_info().ground_object);
    let grounds = touched.filter_map(|handle| Some(id_of(handle, colliders.get(handle)?)));
    let count = grounds.clone().count();
    grounds.clone().find(|&ground| 2 * grounds.clone().filter(|&other| other == ground).count() > count)
}

impl Carrier {
    /// `ground`, if it moves and is no mere plank under a car of `mass` kg.
    pub fn of(ground: BodyId, (mass, roof): (f32, Vec3), scene: &RapierScene) -> Option<Self> {
        let (twist, thing) = (scene.movers.twist_of(ground)?, Thing::find(ground, &scene.world)?);
        let dynamic = thing.body().filter(|body| body.is_dynamic());
        let carrier = Self { id: ground, pose: *thing.pose(), twist, sprung_along: dynamic.map(|_| roof), lent: None };
        dynamic.is_none_or(|body| body.mass() >= mass).then_some(carrier)
    }

    pub fn is_entered(&self) -> bool {
        self.lent.is_some()
    }

    /// Takes its motion from the chassis. Rapier's springs take all ground to be at rest, and its tyres all but dynamic
    /// bodies.
    pub fn enter(&mut self, chassis: &mut RigidBody) {
        if self.lent.is_none() {
            let (linear, angular) = (self.twist.at(chassis.center_of_mass()), self.twist.angular);
            let (linear, angular) =
                self.sprung_along.map_or((linear, angular), |roof| (linear.project_onto_normalized(roof), Vec3::ZERO));
            chassis.set_linvel(chassis.linvel() - linear, false);
            chassis.set_angvel(chassis.angvel() - angular, false);
            self.lent = Some((linear, angular));
        }
    }

    /// Gives that back.
    pub fn leave(&mut self, chassis: &mut RigidBody) {
        if let Some((linear, angular)) = self.lent.take() {
            chassis.set_linvel(chassis.linvel() + linear, false);
            chassis.set_angvel(chassis.angvel() + angular, false);
        }
    }
}
