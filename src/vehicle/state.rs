use super::VehicleSpec;
use crate::geometry::{Maths, Point, Pose, Up, Vec2, Vec3, Vector, WORLD_LIMIT, length, shifts};

/// Beyond this many m/s or rad/s the physics has blown up.
const SANE_RATE: f32 = 1.0e4;
/// The heading of a car whose nose has less than this cosine with the level says little.
const LEAST_LEVEL: f32 = 0.5;
/// The cosine of the most that a motorbike leans without having fallen: 70°.
const MOST_LEAN_COSINE: f32 = 0.34;

/// Where a vehicle is and how it moves, in world coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VehicleState {
    position: Point,
    forward: Vector,
    roof: Vector,
    velocity: Vector,
    angular_velocity: Vector,
    grounded: bool,
    ground_velocity: Vector,
    ground_spin: Vector,
}

impl VehicleState {
    /// A vehicle at rest on its wheels. `position` is the point on the ground under the centre of its
    /// footprint; `forward` and `roof` are the directions of its nose and its roof.
    pub fn new(position: impl Into<Point>, forward: impl Into<Vector>, roof: impl Into<Vector>) -> Self {
        Self {
            position: position.into(),
            forward: forward.into().normalize(),
            roof: roof.into().normalize(),
            velocity: Vector::zeros(),
            angular_velocity: Vector::zeros(),
            grounded: true,
            ground_velocity: Vector::zeros(),
            ground_spin: Vector::zeros(),
        }
    }

    /// With the velocity of the centre of its footprint, in m/s.
    pub fn with_velocity(self, velocity: impl Into<Vector>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// With its angular velocity, in rad/s.
    pub fn with_angular_velocity(self, angular_velocity: impl Into<Vector>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// With whether any wheel is on the ground.
    pub fn with_grounded(self, grounded: bool) -> Self {
        Self { grounded, ..self }
    }

    /// On ground that moves under it at `velocity` m/s and turns at `angular_velocity` rad/s: a ferry or a lift. Its
    /// driver then brakes and keeps its speed relative to that.
    pub fn with_ground_motion(self, velocity: impl Into<Vector>, angular_velocity: impl Into<Vector>) -> Self {
        Self { ground_velocity: velocity.into(), ground_spin: angular_velocity.into(), ..self }
    }

    /// The velocity of the ground under it, in m/s.
    pub fn ground_velocity(&self) -> Vector {
        self.ground_velocity
    }

    /// The point on the ground under the centre of the footprint.
    pub fn position(&self) -> Point {
        self.position
    }

    /// The unit vector of its nose.
    pub fn forward(&self) -> Vector {
        self.forward
    }

    /// The unit vector of its roof.
    pub fn roof(&self) -> Vector {
        self.roof
    }

    /// In m/s.
    pub fn velocity(&self) -> Vector {
        self.velocity
    }

    /// In rad/s.
    pub fn angular_velocity(&self) -> Vector {
        self.angular_velocity
    }

    /// Whether any wheel is on the ground.
    pub fn is_grounded(&self) -> bool {
        self.grounded
    }

    /// The speed over the ground along its nose, in m/s: negative in reverse, and zero in a pure sideways slide.
    pub fn speed(&self) -> f32 {
        (self.velocity - self.ground_velocity).dot(&self.forward)
    }

    /// Over the ground: the speed to the left in m/s, and the turning to the left in rad/s.
    #[cfg(feature = "rapier")]
    pub(crate) fn skid(&self) -> (f32, f32) {
        let sideways = (self.velocity - self.ground_velocity).dot(&self.roof.cross(&self.forward));
        (sideways, (self.angular_velocity - self.ground_spin).dot(&self.roof))
    }

    /// A motorbike without its lean, unless it is lying on its side.
    fn righted(&self, up: Up) -> Self {
        let upright = (up.vector() - self.forward * self.forward.dot(&up.vector())).try_normalize(LEAST_LEVEL);
        let Some(roof) = upright.filter(|roof| roof.dot(&self.roof) > MOST_LEAN_COSINE) else { return *self };
        let turning = (self.angular_velocity - self.ground_spin).dot(&roof);
        Self { roof, angular_velocity: self.ground_spin + roof * turning, ..*self }
    }

    /// The same in the plan frame, or `None` if it holds a number that no vehicle could have.
    #[inline]
    pub(crate) fn motion(&self, up: Up, spec: &VehicleSpec) -> Option<Motion> {
        if spec.leans { self.righted(up).as_motion(up, spec) } else { self.as_motion(up, spec) }
    }

    fn as_motion(&self, up: Up, spec: &VehicleSpec) -> Option<Motion> {
        let (over_ground, spin) = (self.velocity - self.ground_velocity, self.angular_velocity - self.ground_spin);
        let within = |v: &Vector, limit: f32| v.dot(v) <= 3.0 * limit * limit;
        let sane = within(&self.position.coords, WORLD_LIMIT)
            & within(&self.forward, 1.0)
            & within(&self.roof, 1.0)
            & within(&over_ground, SANE_RATE)
            & within(&spin, SANE_RATE);
        if !sane {
            return None;
        }
        let (centre, forward, velocity) = (up.plan(self.position.coords), up.plan(self.forward), up.plan(over_ground));
        let level = length(forward.xy());
        let facing = if level > f32::EPSILON { forward.xy() / level } else { Vec2::x() };
        let about_roof = spin.dot(&self.roof);
        // On the map, as bends are: a car that leans turns about its roof by less.
        let swing = up.plan(spin.cross(&self.forward)).xy();
        let yaw_rate = facing.perp(&swing) / level.max(LEAST_LEVEL);
        let sideways = over_ground.dot(&self.roof.cross(&self.forward));
        Some(Motion {
            pose: Pose { at: centre.xy() - facing * spec.axle_to_centre(), facing },
            centre,
            velocity: velocity.xy(),
            rise: velocity.z,
            speed: self.speed(),
            slide: sideways - about_roof * spec.axle_to_centre(),
            yaw_rate,
            swing: if spec.is_tracked() { yaw_rate * spec.lever() } else { 0.0 },
            roll_rate: spin.dot(&self.forward),
            climb: forward.z,
            roof: up.plan(self.roof),
            grounded: self.grounded,
        })
    }
}

/// A vehicle's state in the plan frame, with speeds over the ground.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Motion {
    /// Of the rear axle.
    pub pose: Pose,
    /// The ground under the centre of the footprint.
    pub centre: Vec3,
    pub velocity: Vec2,
    /// Upwards.
    pub rise: f32,
    /// Along the nose.
    pub speed: f32,
    /// The rear axle's speed to the left.
    pub slide: f32,
    pub yaw_rate: f32,
    /// On tracks, the speed that turning to the left gives its corners; else 0.
    pub swing: f32,
    /// Positive as it leans to the right, out of a left-hand bend.
    pub roll_rate: f32,
    /// The sine of the nose's pitch.
    pub climb: f32,
    pub roof: Vec3,
    pub grounded: bool,
}

impl Motion {
    /// The angle from the vertical to the roof, across the car: positive to the right, out of a left-hand bend.
    pub fn lean(&self) -> f32 {
        self.roof.xy().perp(&self.pose.facing).clamp(-1.0, 1.0).arcsine()
    }
}

shifts!(VehicleState: position);
shifts!(Motion: pose; plan centre);
