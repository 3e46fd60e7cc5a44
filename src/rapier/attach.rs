//! Reads a vehicle off a controller that the user built.

use rapier3d::control::{DynamicRayCastVehicleController, Wheel};
use rapier3d::math::{Matrix, Pose, Rotation, Vector as Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::prelude::RigidBody;

use super::vehicle::{Running, gravity_scale};
use super::wheels::{WheelRole, Wheels};
use super::{ChassisFrame, Vehicle, WorldView};
use crate::error::{Error, Result, in_range};
use crate::geometry::{Maths, Vector};
use crate::vehicle::VehicleSpec;

const DEFAULT_LOCK_DEGREES: f32 = 35.0;
/// The default engine and brakes, and the most grip that is assumed, as multiples of the car's weight.
const DEFAULT_DRIVE: f32 = 0.45;
const DEFAULT_BRAKING: f32 = 0.9;
const MOST_ASSUMED_GRIP: f32 = 1.2;
/// The share that is used of the grip, and of the acceleration that would lift an axle.
const GRIP_RESERVE: f32 = 0.8;
const TIPPING_RESERVE: f32 = 0.5;
/// Wheels within this share of the car's length of each other are on one axle.
const SAME_AXLE: f32 = 0.05;
/// Braking in front, beyond the share that each wheel would have.
const FRONT_BRAKE_BIAS: f32 = 1.85;

/// Puts a driver onto a `DynamicRayCastVehicleController` that you built and keep.
///
/// Size, mass and wheel positions are read from it. Each tick, [`Fleet::apply_to`](super::Fleet::apply_to) writes
/// its wheels' steering, engine force and brake, and nothing else.
#[derive(Clone, Debug)]
pub struct Attachment<'a> {
    controller: &'a DynamicRayCastVehicleController,
    forward: Option<Vector>,
    steered: Option<Vec<usize>>,
    rear_steered: Option<Vec<usize>>,
    driven: Option<Vec<usize>>,
    lock: f32,
    engine_force: Option<f32>,
    brake_force: Option<f32>,
    grip: Option<f32>,
    handbrake: f32,
    pivot_rate: f32,
}

impl<'a> Attachment<'a> {
    /// An attachment with the defaults: the front axle steers by 35°, and all wheels drive.
    pub fn new(controller: &'a DynamicRayCastVehicleController) -> Self {
        let lock = DEFAULT_LOCK_DEGREES.to_radians();
        Self {
            controller,
            forward: None,
            steered: None,
            rear_steered: None,
            driven: None,
            lock,
            engine_force: None,
            brake_force: None,
            grip: None,
            handbrake: 0.0,
            pivot_rate: 0.0,
        }
    }

    /// The direction of the nose in the chassis's coordinates. The default is the controller's
    /// `index_forward_axis`, or the way that the wheels push if that axis runs along the axles.
    pub fn forward(self, forward: impl Into<Vector>) -> Self {
        Self { forward: Some(forward.into()), ..self }
    }

    /// The indices of the wheels that steer. They must be ahead of those that don't.
    pub fn steered(self, wheels: impl IntoIterator<Item = usize>) -> Self {
        Self { steered: Some(wheels.into_iter().collect()), ..self }
    }

    /// The indices of wheels at the back that steer the other way. Alone, they make a forklift; with
    /// [`steered`](Self::steered) ones, four-wheel steering.
    pub fn rear_steered(self, wheels: impl IntoIterator<Item = usize>) -> Self {
        Self { rear_steered: Some(wheels.into_iter().collect()), ..self }
    }

    /// The indices of the wheels that the engine drives.
    pub fn driven(self, wheels: impl IntoIterator<Item = usize>) -> Self {
        Self { driven: Some(wheels.into_iter().collect()), ..self }
    }

    /// The furthest that any wheel turns, in radians.
    pub fn lock(self, lock: f32) -> Self {
        Self { lock, ..self }
    }

    /// The force of all driven wheels together at full throttle, in newtons. The default is up to 0.45 of the
    /// car's weight, and less where the driven wheels would spin.
    pub fn engine_force(self, newtons: f32) -> Self {
        Self { engine_force: Some(newtons), ..self }
    }

    /// The force of all brakes together, in newtons. The default is up to 0.9 of the car's weight, and less where
    /// it would skid or pitch over.
    pub fn brake_force(self, newtons: f32) -> Self {
        Self { brake_force: Some(newtons), ..self }
    }

    /// The cornering limit as a multiple of gravity. The default is a cautious reading of the wheels'
    /// `friction_slip`, and at most 1.2.
    pub fn grip(self, grip: f32) -> Self {
        Self { grip: Some(grip), ..self }
    }

    /// Gives it a handbrake, which takes this share of `friction_slip` from the wheels that do not steer.
    pub fn handbrake(self, share: f32) -> Self {
        Self { handbrake: share, ..self }
    }

    /// Makes it a tank that turns about the middle of its wheels at up to so many rad/s. Its wheels lose their side
    /// friction, and [`Fleet::apply`](super::Fleet::apply) holds and turns the chassis as tracks would.
    pub fn tracked(self, pivot_rate: f32) -> Self {
        Self { pivot_rate, ..self }
    }

    /// Measures the vehicle. The world need not have been stepped.
    pub fn build<'w>(&self, world: impl Into<WorldView<'w>>) -> Result<Vehicle> {
        let world = world.into();
        let chassis = self.controller.chassis;
        let mut body =
            world.bodies.get(chassis).ok_or_else(|| Error::invalid("chassis", "is not in the world"))?.clone();
        // Rapier leaves this to the first step.
        body.recompute_mass_properties_from_colliders(world.colliders);
        let gravity = crate::vehicle::checked_gravity(world.gravity.norm())? * gravity_scale(&body);
        let layout = Layout::read(self, &body, &world, gravity)?;
        let is_front = |index: usize| layout.wheels[index].x > layout.front() - SAME_AXLE * layout.extent.extents().x;
        let behind = self.chosen("rear-steered wheels", self.rear_steered.as_deref(), |_| false)?;
        let ahead = self.chosen("steered wheels", self.steered.as_deref(), |index| {
            self.rear_steered.is_none() && is_front(index)
        })?;
        let driven = self.chosen("driven wheels", self.driven.as_deref(), |_| true)?;
        let steered: Vec<bool> = ahead.iter().zip(&behind).map(|(ahead, behind)| ahead | behind).collect();
        let all_steer = self.pivot_rate > 0.0 || self.rear_steered.is_some() && !steered.contains(&false);
        let unsteered = layout.wheels.iter().zip(&steered).filter(|(_, steers)| all_steer || !**steers);
        let rear = mean(unsteered.map(|(wheel, _)| wheel.x));
        let are_beyond = |chosen: &[bool], side: f32| {
            layout.wheels.iter().zip(chosen).all(|(wheel, chosen)| !chosen || side * (wheel.x - rear) > 0.0)
        };
        if !are_beyond(&ahead, 1.0) {
            return Err(Error::invalid(
                "steered wheels",
                "must be ahead of wheels that do not steer; is `forward` right?",
            ));
        }
        if !are_beyond(&behind, -1.0) {
            return Err(Error::invalid("rear-steered wheels", "must be behind the others; is `forward` right?"));
        }
        let roles = self.roles(&layout, &steered, &driven, rear);
        let spec = self.spec(&layout, &roles, body.mass(), gravity, rear)?;
        let middle = layout.extent.center();
        let ground = layout.axes * Vec3::new(middle.x, middle.y, layout.ground);
        let frame = ChassisFrame { ground, forward: layout.axes.x_axis, roof: layout.axes.z_axis };
        let running = Running::Attached { wheels: Wheels::new(roles), mass: body.mass(), grounded: true, ground: None };
        Ok(Vehicle { chassis, frame, running, spec, state: Some(frame.state(&body)) })
    }

    fn chosen(&self, what: &str, given: Option<&[usize]>, default: impl Fn(usize) -> bool) -> Result<Vec<bool>> {
        let count = self.controller.wheels().len();
        if given.is_some_and(|given| given.is_empty() || given.iter().any(|&index| index >= count)) {
            return Err(Error::invalid(what, format!("must be one or more indices below {count}")));
        }
        Ok((0..count).map(|index| given.map_or_else(|| default(index), |given| given.contains(&index))).collect())
    }

    fn roles(&self, layout: &Layout, steered: &[bool], driven: &[bool], rear: f32) -> Vec<WheelRole> {
        let bias = |steers: bool| if steers { FRONT_BRAKE_BIAS } else { 1.0 };
        let braking: f32 = steered.iter().copied().map(bias).sum();
        let drivers = driven.iter().filter(|&&drives| drives).count() as f32;
        let middle = mean(layout.wheels.iter().map(|wheel| wheel.y));
        let role = |(index, wheel): (usize, &Wheel)| WheelRole {
            steers_at: steered[index].then(|| (layout.wheels[index].x - rear, layout.wheels[index].y - middle)),
            drive: if driven[index] { drivers.recip() } else { 0.0 },
            brake: bias(steered[index]) / braking,
            sense: layout.axes.z_axis.cross(wheel.axle_cs).dot(layout.axes.x_axis).signum(),
        };
        self.controller.wheels().iter().enumerate().map(role).collect()
    }

    fn spec(&self, layout: &Layout, roles: &[WheelRole], mass: f32, gravity: f32, rear: f32) -> Result<VehicleSpec> {
        let steered = || roles.iter().filter_map(|role| role.steers_at);
        let tangent = in_range("lock", self.lock, 0.02..=1.4)?.tangent();
        // The inner wheel reaches the lock first.
        let curvature =
            steered().map(|(ahead, left)| tangent / (ahead.abs() + left.abs() * tangent)).fold(f32::MAX, f32::min);
        let wheelbase = steered().map(|(ahead, _)| ahead.abs()).fold(0.0, f32::max);
        let slip = self.controller.wheels().iter().map(|wheel| wheel.friction_slip).fold(f32::MAX, f32::min);
        let grip = self.grip.unwrap_or((GRIP_RESERVE * slip).min(MOST_ASSUMED_GRIP));
        let hindmost = if self.rear_steered.is_some() || self.pivot_rate > 0.0 {
            layout.wheels.iter().map(|wheel| wheel.x).fold(rear, f32::min)
        } else {
            rear
        };
        let tipping =
            |lever: f32| TIPPING_RESERVE * lever.abs() / (layout.centre_of_mass.z - layout.ground).max(f32::EPSILON);
        let traction = grip * roles.iter().filter(|role| role.drive > 0.0).count() as f32 / roles.len() as f32;
        let drive = DEFAULT_DRIVE.min(traction).min(tipping(layout.centre_of_mass.x - hindmost));
        let braking = DEFAULT_BRAKING.min(grip).min(tipping(layout.front() - layout.centre_of_mass.x));
        let size = layout.extent.extents();
        let radius = self.controller.wheels().iter().map(|wheel| wheel.radius).fold(f32::MAX, f32::min);
        VehicleSpec::default()
            .with_length(size.x)?
            .with_width(size.y)?
            .with_height(layout.extent.maxs.z - layout.ground)?
            .with_wheelbase(wheelbase)?
            .with_rear_overhang(rear - layout.extent.mins.x)?
            .with_max_steer((curvature * wheelbase).arctangent())?
            .with_pivot_rate(self.pivot_rate)?
            .with_grip(grip)?
            .with_handbrake(self.handbrake)?
            .with_mass(mass)?
            .with_engine_force(self.engine_force.unwrap_or(drive * mass * gravity))?
            .with_power(1.0e12)?
            .with_brake_force(self.brake_force.unwrap_or(braking * mass * gravity))?
            .with_drag(0.0)?
            .with_max_step((0.6 * radius).min(0.7 * (layout.extent.mins.z - layout.ground)).max(0.1 * radius))
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// A vehicle's geometry along (forward, left, roof).
struct Layout {
    /// Those three directions in the chassis's coordinates.
    axes: Matrix,
    wheels: Vec<Vec3>,
    extent: Aabb,
    centre_of_mass: Vec3,
    /// The height of the ground when it stands on its springs.
    ground: f32,
}

impl Layout {
    fn read(attachment: &Attachment, body: &RigidBody, world: &WorldView, gravity: f32) -> Result<Self> {
        let wheels = attachment.controller.wheels();
        if wheels.len() < 3 {
            return Err(Error::invalid("wheels", "a vehicle needs at least three"));
        }
        let roof = -wheels.iter().map(|wheel| wheel.direction_cs).sum::<Vec3>();
        let axle = wheels[0].axle_cs.normalize_or_zero();
        let named = Vec3::AXES.get(attachment.controller.index_forward_axis).copied();
        let named = named.filter(|axis| axis.dot(axle).abs() < 0.5 && axis.dot(roof.normalize_or_zero()).abs() < 0.5);
        let forward = attachment.forward.map(Vec3::from).or(named).unwrap_or(roof.cross(axle));
        let ChassisFrame { forward, roof, .. } = ChassisFrame::new([0.0; 3], forward, roof)?;
        let axes = Matrix::from_cols(forward, roof.cross(forward), roof);
        let into_layout = Pose::from_rotation(Rotation::from_mat3(&axes.transpose()));
        let solid = body
            .colliders()
            .iter()
            .filter_map(|&handle| world.colliders.get(handle))
            .filter(|collider| !collider.is_sensor());
        let boxes = solid.map(|collider| {
            collider.shape().compute_aabb(&(into_layout * *collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY)))
        });
        let mut extent = boxes.fold(Aabb::new_invalid(), |all, one| all.merged(&one));
        let sag = gravity / wheels.iter().map(|wheel| wheel.suspension_stiffness).sum::<f32>();
        let mounts: Vec<Vec3> = wheels.iter().map(|wheel| into_layout * wheel.chassis_connection_point_cs).collect();
        let drop = |wheel: &Wheel| wheel.suspension_rest_length - sag.min(wheel.max_suspension_travel) + wheel.radius;
        let ground = mean(mounts.iter().zip(wheels).map(|(mount, wheel)| mount.z - drop(wheel))).min(extent.mins.z);
        for &mount in &mounts {
            extent.take_point(mount.with_z(mount.z.max(extent.mins.z.min(extent.maxs.z))));
        }
        let centre_of_mass = into_layout * body.mass_properties().local_mprops.local_com;
        Ok(Self { axes, wheels: mounts, extent, centre_of_mass, ground })
    }

    fn front(&self) -> f32 {
        self.wheels.iter().map(|wheel| wheel.x).fold(f32::MIN, f32::max)
    }
}
