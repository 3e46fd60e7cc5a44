//! A Rapier body that a driver can be put into.

use rapier3d::control::DynamicRayCastVehicleController;
use rapier3d::math::{Matrix, Pose, Rotation, Vector as Vec3};
use rapier3d::prelude::{RigidBody, RigidBodyHandle};

use super::wheels::Wheels;
use crate::error::{Error, Result};
use crate::geometry::{Point, Vector, checked_point};
use crate::vehicle::{GRAVITY_SCALES, VehicleSpec, VehicleState};

/// How a vehicle sits in its chassis body's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChassisFrame {
    pub(super) ground: Vec3,
    pub(super) forward: Vec3,
    pub(super) roof: Vec3,
}

impl ChassisFrame {
    /// `ground` is the point under the centre of the footprint when the vehicle stands on its wheels; `forward` and
    /// `roof` are the directions of its nose and roof.
    pub fn new(ground: impl Into<Point>, forward: impl Into<Vector>, roof: impl Into<Vector>) -> Result<Self> {
        let (ground, forward, roof) =
            (checked_point("ground", ground)?, Vec3::from(forward.into()), Vec3::from(roof.into()));
        let square =
            roof.try_normalize().and_then(|roof| Some((forward.reject_from_normalized(roof).try_normalize()?, roof)));
        let (forward, roof) =
            square.ok_or_else(|| Error::invalid("chassis frame", "forward and roof must be different directions"))?;
        Ok(Self { ground: ground.coords.into(), forward, roof })
    }

    #[inline]
    pub(super) fn state(&self, body: &RigidBody) -> VehicleState {
        let pose = body.position();
        let ground = *pose * self.ground;
        // At the height of the centre of mass, where rocking on the springs does not show as speed.
        let roof = pose.rotation * self.roof;
        let velocity = body.velocity_at_point(ground + roof * roof.dot(body.center_of_mass() - ground));
        VehicleState::new(Vector::from(ground), pose.rotation * self.forward, roof)
            .with_velocity(velocity)
            .with_angular_velocity(body.angvel())
    }

    /// Where the chassis of a vehicle in `state` is.
    pub(super) fn pose(&self, state: &VehicleState) -> Pose {
        let axes =
            |forward: Vec3, roof: Vec3| Rotation::from_mat3(&Matrix::from_cols(forward, roof, forward.cross(roof)));
        let rotation = axes(state.forward().into(), state.roof().into()) * axes(self.forward, self.roof).inverse();
        Pose::from_parts(Vec3::from(state.position().coords) - rotation * self.ground, rotation.normalize())
    }
}

/// A chassis's weight, as a multiple of what the world's gravity gives. A game that switches gravity off for it
/// applies its own, which is taken to be the world's.
#[inline]
pub(super) fn gravity_scale(chassis: &RigidBody) -> f32 {
    let scale = chassis.gravity_scale();
    if scale >= *GRAVITY_SCALES.start() { scale.min(*GRAVITY_SCALES.end()) } else { 1.0 }
}

/// Who turns a driver's controls into forces.
#[derive(Clone, Debug)]
pub(super) enum Running {
    /// The fleet, on a controller that it owns.
    Own { wheels: Wheels, controller: DynamicRayCastVehicleController, surface_grip: f32, side_stiffness: f32 },
    /// The fleet, on a controller that the user lends it.
    Attached { wheels: Wheels, mass: f32, grounded: bool, ground: Option<crate::scene::BodyId> },
    /// The user.
    Custom { grounded: bool },
}

/// A vehicle in a Rapier world, ready for [`Fleet::add`](super::Fleet::add). It comes from
/// [`Car::spawn`](super::Car::spawn), [`Attachment::build`](super::Attachment::build) or [`Vehicle::new`].
#[derive(Clone, Debug)]
pub struct Vehicle {
    pub(super) chassis: RigidBodyHandle,
    pub(super) frame: ChassisFrame,
    pub(super) running: Running,
    pub(super) spec: VehicleSpec,
    /// As it was when the vehicle was made.
    pub(super) state: Option<VehicleState>,
}

impl Vehicle {
    /// Any chassis body, such as that of a car of joints and motors. You apply its driver's controls; bodies that
    /// are jointed to it count as the car.
    pub fn new(chassis: RigidBodyHandle, spec: VehicleSpec, frame: ChassisFrame) -> Self {
        Self { chassis, frame, running: Running::Custom { grounded: true }, spec, state: None }
    }

    /// Whether it is built to its spec, so that there is nothing to learn.
    pub(super) fn is_ready_made(&self) -> bool {
        matches!(self.running, Running::Own { .. })
    }

    /// Its chassis body.
    pub fn chassis(&self) -> RigidBodyHandle {
        self.chassis
    }

    /// The spec that its driver will start with.
    pub fn spec(&self) -> &VehicleSpec {
        &self.spec
    }

    /// With another spec for its driver, such as one that was measured.
    pub fn with_spec(self, spec: VehicleSpec) -> Self {
        Self { spec, ..self }
    }
}
