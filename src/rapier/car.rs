//! Ready-made cars.

use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::math::{Matrix, Pose, Rotation, Vector as Vec3};
use rapier3d::prelude::{
    ColliderBuilder, ColliderSet, InteractionGroups, MassProperties, PhysicsWorld, RigidBody, RigidBodyBuilder,
    RigidBodySet,
};

use super::vehicle::Running;
use super::wheels::{HOLDING_SPEED, WheelRole, Wheels};
use super::{ChassisFrame, Vehicle, checked_up};
use crate::error::{Error, Result, in_range};
use crate::geometry::{Maths, Point, Up, Vector, checked_point};
use crate::scene::Groups;
use crate::vehicle::{EARTH_GRAVITY, VehicleSpec, VehicleState, checked_gravity};

/// A sedan's measures, in metres. Other cars' scale with their length to the power of `HEIGHT_EXPONENT`.
const WHEEL_RADIUS: f32 = 0.33;
const SPRING_LENGTH: f32 = 0.3;
const SPRING_TRAVEL: f32 = 0.25;
const CENTRE_OF_MASS_HEIGHT: f32 = 0.45;
const GROUND_CLEARANCE: f32 = 0.3;
const HEIGHT_EXPONENT: f32 = 0.8;
/// A sedan's springs, for each kilogram of the car: N/m, N·s/m in and out, and N.
const STIFFNESS: f32 = 30.0;
const COMPRESSION_DAMPING: f32 = 2.5;
const REBOUND_DAMPING: f32 = 3.0;
const MOST_SPRING_FORCE: f32 = 25.0;
/// The track as a share of the width, and the squared radii of gyration as shares of width² and length².
const TRACK_SHARE: f32 = 0.89;
const ROLL_GYRATION: f32 = 0.129;
const YAW_GYRATION: f32 = 0.09;
const PITCH_GYRATION: f32 = 0.085;
/// `friction_slip` over the spec's grip. With equal grip at both ends, a car spins.
const FRONT_GRIP: f32 = 1.01;
const REAR_GRIP: f32 = 1.24 * FRONT_GRIP;
/// A tank stands on this share of its length, and its turning follows the input within this many seconds.
const TRACK_BASE: f32 = 0.8;
const TURNING_LAG: f32 = 0.05;
const FRONT_DRIVE_SHARE: f32 = 0.4;
const FRONT_BRAKE_SHARE: f32 = 0.65;
/// Rapier's side grip is tuned for this many steps a second.
pub(super) const SIDE_GRIP_RATE: f32 = 60.0;

/// A four-wheeled car or a tank that matches its [`VehicleSpec`], to spawn into a world.
///
/// Its body's origin is on the ground under the centre of its footprint, with +X forward and +Y up. The world's
/// gravity says which way is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Car {
    spec: VehicleSpec,
    at: Point,
    heading: f32,
    speed: f32,
    /// In place of the three above.
    exact: Option<VehicleState>,
    collision_groups: InteractionGroups,
    solver_groups: InteractionGroups,
    /// For a trailer: the metres of its nose that lie over its tug, and meet nothing.
    pub(super) overlap: f32,
}

impl Car {
    /// A car to this spec, at rest at the origin.
    pub fn new(spec: VehicleSpec) -> Self {
        let all = InteractionGroups::all();
        Self {
            spec,
            at: Point::origin(),
            heading: 0.0,
            speed: 0.0,
            exact: None,
            collision_groups: all,
            solver_groups: all,
            overlap: 0.0,
        }
    }

    /// A [`VehicleSpec::sedan`].
    pub fn sedan() -> Self {
        Self::new(VehicleSpec::sedan())
    }

    /// A [`VehicleSpec::truck`].
    pub fn truck() -> Self {
        Self::new(VehicleSpec::truck())
    }

    /// A [`VehicleSpec::kart`].
    pub fn kart() -> Self {
        Self::new(VehicleSpec::kart())
    }

    /// A [`VehicleSpec::tractor`].
    pub fn tractor() -> Self {
        Self::new(VehicleSpec::tractor())
    }

    /// A [`VehicleSpec::tank`].
    pub fn tank() -> Self {
        Self::new(VehicleSpec::tank())
    }

    /// Standing level on this point of the ground.
    pub fn at(self, at: impl Into<Point>) -> Self {
        Self { at: at.into(), ..self }
    }

    /// Facing this many radians to the left of +X.
    pub fn heading(self, heading: f32) -> Self {
        Self { heading, ..self }
    }

    /// Already moving forwards, in m/s.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Placed, tilted and moving just as in `state`, whatever else it is told: on a slope, or from a saved game.
    pub fn in_state(self, state: VehicleState) -> Self {
        Self { exact: Some(state), ..self }
    }

    /// With these collision groups on its hull. Its driver avoids only what it can hit.
    pub fn collision_groups(self, groups: InteractionGroups) -> Self {
        Self { collision_groups: groups, ..self }
    }

    /// With these solver groups, which count in the same way.
    pub fn solver_groups(self, groups: InteractionGroups) -> Self {
        Self { solver_groups: groups, ..self }
    }

    pub(super) fn groups(&self) -> Groups {
        Groups::from(self.collision_groups).with_solver(self.solver_groups.into())
    }

    /// What it can do.
    pub fn spec(&self) -> &VehicleSpec {
        &self.spec
    }

    pub(super) fn state(&self, up: Up) -> VehicleState {
        let forward = up.direction(self.heading);
        self.exact
            .unwrap_or_else(|| VehicleState::new(self.at, forward, up.vector()).with_velocity(forward * self.speed))
    }

    /// Adds the car to a world.
    pub fn spawn(&self, world: &mut PhysicsWorld) -> Result<Vehicle> {
        self.spawn_in(&mut world.bodies, &mut world.colliders, world.gravity)
    }

    /// Adds the car to separate sets, in a world with this gravity in m/s².
    pub fn spawn_in(
        &self,
        bodies: &mut RigidBodySet,
        colliders: &mut ColliderSet,
        gravity: impl Into<Vector>,
    ) -> Result<Vehicle> {
        let (spec, gravity) = (&self.spec, gravity.into());
        checked_point("the car's position", self.at)?;
        in_range("heading", self.heading, -1.0e4..=1.0e4)?;
        in_range("speed", self.speed, -1000.0..=1000.0)?;
        let weight = checked_gravity(gravity.norm())? / EARTH_GRAVITY;
        if spec.rear_overhang + spec.wheelbase > 1.001 * spec.length {
            return Err(Error::invalid("wheelbase", "with rear_overhang, it must fit within the length"));
        }
        if spec.is_tracked() && spec.rear_overhang < 0.1 * spec.length {
            return Err(Error::invalid("rear_overhang", "on tracks it runs to the point of turning, near the middle"));
        }
        let up = checked_up(gravity, None)?;
        let state = self.state(up);
        let (forward, roof) = (Vec3::from(state.forward()), Vec3::from(state.roof()));
        if state.motion(up, spec).is_none() || forward.cross(roof).length() < 0.99 {
            return Err(Error::invalid(
                "the car's state",
                "holds a number that no vehicle could have, or its roof is not square to its nose",
            ));
        }
        let rotation = Rotation::from_mat3(&Matrix::from_cols(forward, roof, forward.cross(roof)));
        let pose = Pose::from_parts(state.position().coords.into(), rotation.normalize());
        let body = RigidBodyBuilder::dynamic()
            .pose(pose)
            .linvel(state.velocity().into())
            .angvel(state.angular_velocity().into());
        let chassis = bodies.insert(body.can_sleep(false));
        let tall = spec.scale().raised_to(HEIGHT_EXPONENT);
        colliders.insert_with_parent(self.hull(tall), chassis, bodies);
        if self.overlap > 0.0 {
            let nose = self.block(0.5 * spec.length - self.overlap, 0.5 * spec.length, tall).0;
            colliders.insert_with_parent(
                nose.collision_groups(InteractionGroups::none()).density(0.0),
                chassis,
                bodies,
            );
        }
        let mut controller = DynamicRayCastVehicleController::new(chassis);
        let wheels = self.fit_wheels(&mut controller, tall, weight);
        // Tracks hold it sideways by themselves.
        let side_stiffness = if spec.is_tracked() { 0.0 } else { self.side_stiffness(tall) };
        Ok(Vehicle {
            chassis,
            frame: ChassisFrame { ground: Vec3::ZERO, forward: Vec3::X, roof: Vec3::Y },
            running: Running::Own { wheels, controller, surface_grip: 1.0, side_stiffness },
            spec: *spec,
            state: Some(state),
        })
    }

    /// The part of its body between two distances ahead of its middle, and the centre of that.
    fn block(&self, from: f32, to: f32, tall: f32) -> (ColliderBuilder, Vec3) {
        let (spec, floor) = (&self.spec, (GROUND_CLEARANCE * tall).min(0.5 * self.spec.height));
        let centre = Vec3::new(0.5 * (from + to), 0.5 * (floor + spec.height), 0.0);
        (
            ColliderBuilder::cuboid(0.5 * (to - from), 0.5 * (spec.height - floor), 0.5 * spec.width)
                .translation(centre),
            centre,
        )
    }

    /// How far its front and its rear wheels are ahead of the "rear axle".
    fn axles(&self) -> [f32; 2] {
        let (spec, half) = (&self.spec, TRACK_BASE * self.spec.wheelbase.min(self.spec.rear_overhang));
        if spec.is_tracked() { [half, -half] } else { [spec.wheelbase, 0.0] }
    }

    fn hull(&self, tall: f32) -> ColliderBuilder {
        let (spec, [front, rear]) = (&self.spec, self.axles());
        let (block, centre) = self.block(-0.5 * spec.length, 0.5 * spec.length - self.overlap, tall);
        let centre_of_mass = Vec3::new(0.5 * (front + rear) - spec.axle_to_centre(), CENTRE_OF_MASS_HEIGHT * tall, 0.0);
        block
            .collision_groups(self.collision_groups)
            .solver_groups(self.solver_groups)
            .mass_properties(MassProperties::new(centre_of_mass - centre, spec.mass, self.inertia()))
    }

    /// About its nose, its roof and its axles.
    fn inertia(&self) -> Vec3 {
        let (across, along) = (self.spec.width.powi(2), self.spec.length.powi(2));
        self.spec.mass * Vec3::new(ROLL_GYRATION * across, YAW_GYRATION * along, PITCH_GYRATION * along)
    }

    /// Rapier squares the inverse inertia in a tyre's side impulse. That is nothing in a real car, and takes all but a
    /// few hundredths of the side grip from a model. This is the factor that gives it back.
    fn side_stiffness(&self, tall: f32) -> f32 {
        let lever = Vec3::new(CENTRE_OF_MASS_HEIGHT * tall, 0.5 * self.spec.wheelbase, 0.0);
        1.0 + self.spec.mass * (lever / self.inertia()).length_squared()
    }

    /// `weight` is gravity as a multiple of Earth's.
    fn fit_wheels(&self, controller: &mut DynamicRayCastVehicleController, tall: f32, weight: f32) -> Wheels {
        let (spec, firm) = (&self.spec, weight / tall);
        let tuning = WheelTuning {
            suspension_stiffness: STIFFNESS * firm,
            suspension_compression: COMPRESSION_DAMPING * firm.sqrt(),
            suspension_damping: REBOUND_DAMPING * firm.sqrt(),
            max_suspension_travel: SPRING_TRAVEL * tall,
            max_suspension_force: MOST_SPRING_FORCE * weight * spec.mass,
            ..WheelTuning::default()
        };
        let sag = EARTH_GRAVITY / (4.0 * STIFFNESS);
        let mount = (WHEEL_RADIUS + SPRING_LENGTH - sag) * tall;
        let half_track = 0.5 * TRACK_SHARE * spec.width;
        let fit = |(front, left): (bool, f32)| {
            let ahead = self.axles()[usize::from(!front)];
            let at = Vec3::new(ahead - spec.axle_to_centre(), mount, -left);
            controller.add_wheel(at, Vec3::NEG_Y, Vec3::Z, SPRING_LENGTH * tall, WHEEL_RADIUS * tall, &tuning);
            let share = |of_front: f32| 0.5 * if front { of_front } else { 1.0 - of_front };
            WheelRole {
                steers_at: (front && !spec.is_tracked()).then_some((ahead, left)),
                drive: share(FRONT_DRIVE_SHARE),
                brake: share(FRONT_BRAKE_SHARE),
                sense: 1.0,
            }
        };
        Wheels::new(
            [(true, half_track), (true, -half_track), (false, half_track), (false, -half_track)].map(fit).into(),
        )
    }
}

/// Sets one of our own cars' tyres for this grip, side stiffness and step.
pub(super) fn set_tyres(controller: &mut DynamicRayCastVehicleController, (grip, stiffness): (f32, f32), step: f32) {
    for (wheel, share) in controller.wheels_mut().iter_mut().zip([FRONT_GRIP, FRONT_GRIP, REAR_GRIP, REAR_GRIP]) {
        wheel.friction_slip = share * grip;
        // Rapier removes a fixed share of the slide in each step, however long the step is.
        wheel.side_friction_stiffness = stiffness * (SIDE_GRIP_RATE * step).min(2.0);
    }
}

/// Adds what Rapier's vehicle lacks: air resistance, and tyres that stick instead of creeping down a side slope.
pub(super) fn add_friction(
    body: &mut RigidBody,
    wheels: &Wheels,
    (spec, state): (&VehicleSpec, &VehicleState),
    gravity: Vector,
    step: f32,
) {
    let velocity = body.linvel();
    let mut impulse = -velocity * (spec.drag * velocity.length() * step).min(spec.mass);
    if let Some(anchor) = wheels
        .anchor
        .filter(|_| state.is_grounded() && velocity.distance(state.ground_velocity().into()) < HOLDING_SPEED)
    {
        /// Seconds in which a slip is taken back.
        const STICKING_TIME: f32 = 0.06;
        let side = state.roof().cross(&state.forward());
        let slip = (state.position().coords - Vector::from(anchor)).dot(&side);
        let most = spec.grip * gravity.dot(&state.roof()).abs();
        let hold = (-gravity.dot(&side) - slip / STICKING_TIME.max(3.0 * step).powi(2)).clamp(-most, most);
        impulse += Vec3::from(side) * (spec.mass * hold * step);
    }
    body.apply_impulse(impulse, false);
}

/// What tracks do that ray-cast wheels cannot, as far as `grip` m/s² allow: they hold a tank sideways and turn it.
pub(super) fn work_tracks(
    body: &mut RigidBody,
    (spec, state): (&VehicleSpec, &VehicleState),
    steer: f32,
    grip: f32,
    step: f32,
) {
    let (left, (sliding, turning)) = (Vec3::from(state.roof().cross(&state.forward())), state.skid());
    let most = grip * step;
    let sliding = sliding - turning * spec.axle_to_centre();
    // The turn of this step swings the nose, and the tracks swing its travel with it.
    let held = (turning * state.speed() * step - sliding).clamp(-most, most);
    let roof = Vec3::from(state.roof());
    let inertia = roof.dot(body.mass_properties().effective_angular_inertia() * roof);
    let (gyration, lever) = (inertia / spec.mass, 0.25 * spec.length);
    let swung = (steer * spec.pivot_rate - turning) * (step / TURNING_LAG).min(0.5) * gyration;
    body.apply_impulse(left * (spec.mass * held), false);
    body.apply_torque_impulse(roof * (spec.mass * swung.clamp(-most * lever, most * lever)), false);
}
