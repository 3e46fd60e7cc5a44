use nalgebra::UnitQuaternion;

use super::Groups;
use crate::geometry::{Point, Pose, Rect, Up, Vec2, Vector, WORLD_LIMIT};

/// Names a body of a [`Scene`](crate::Scene). A Rapier `RigidBodyHandle` converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct BodyId(u64);

impl BodyId {
    /// An id from a number of your choosing.
    pub fn new(number: u64) -> Self {
        Self(number)
    }

    /// The number that it was made from.
    pub fn number(self) -> u64 {
        self.0
    }
}

/// Something without a driver, as the box that holds it: a player's car, a rolling crate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    id: BodyId,
    centre: Point,
    size: Vector,
    rotation: UnitQuaternion<f32>,
    velocity: Vector,
    angular_velocity: Vector,
    pub(crate) groups: Groups,
    /// Infinite if it cannot be pushed.
    pub(crate) mass: f32,
    /// The chassis that tows it.
    pub(crate) tug: Option<BodyId>,
}

impl Body {
    /// A box at rest along the world's axes, `size` metres from face to face.
    pub fn new(id: BodyId, centre: impl Into<Point>, size: impl Into<Vector>) -> Self {
        let (rotation, still) = (UnitQuaternion::identity(), Vector::zeros());
        Self {
            id,
            centre: centre.into(),
            size: size.into().abs(),
            rotation,
            velocity: still,
            angular_velocity: still,
            groups: Groups::ALL,
            mass: f32::INFINITY,
            tug: None,
        }
    }

    /// Turned about its centre.
    pub fn with_rotation(self, rotation: impl Into<UnitQuaternion<f32>>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// With the velocity of its centre, in m/s.
    pub fn with_velocity(self, velocity: impl Into<Vector>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// With its angular velocity, in rad/s.
    pub fn with_angular_velocity(self, angular_velocity: impl Into<Vector>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// Colliding only with these groups. Drivers of other cars take no notice of it, unless it is their target.
    pub fn with_groups(self, groups: impl Into<Groups>) -> Self {
        Self { groups: groups.into(), ..self }
    }

    /// As a loose thing of so many kg, which a driver may [push aside](crate::Avoidance::push_mass).
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Which body it is.
    pub fn id(&self) -> BodyId {
        self.id
    }

    /// The centre of its box.
    pub fn position(&self) -> Point {
        self.centre
    }

    /// In m/s.
    pub fn velocity(&self) -> Vector {
        self.velocity
    }

    /// In rad/s.
    pub fn angular_velocity(&self) -> Vector {
        self.angular_velocity
    }

    pub(crate) fn longest_side(&self) -> f32 {
        self.size.max()
    }

    pub(crate) fn is_sane(&self) -> bool {
        let vectors = [self.centre.coords, self.size, self.rotation.imag(), self.velocity, self.angular_velocity];
        vectors.iter().flatten().all(|value| value.abs() <= WORLD_LIMIT)
    }

    /// Its shadow on the map, and the heights of its bottom and top.
    pub(crate) fn shadow(&self, up: Up) -> (Rect, f32, f32) {
        let axes = [0, 1, 2].map(|axis| up.plan(self.rotation * Vector::ith(axis, 0.5 * self.size[axis])));
        let longest = axes.iter().map(|axis| axis.xy()).max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
        let centre = up.plan(self.centre.coords);
        let pose =
            Pose { at: centre.xy(), facing: longest.and_then(|axis| axis.try_normalize(0.0)).unwrap_or(Vec2::x()) };
        let half = axes.iter().map(|axis| pose.local_direction(axis.xy()).abs()).sum();
        let rise: f32 = axes.iter().map(|axis| axis.z.abs()).sum();
        (Rect { centre: pose, half }, centre.z - rise, centre.z + rise)
    }
}
