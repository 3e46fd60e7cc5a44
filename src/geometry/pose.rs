use std::f32::consts::{PI, TAU};

use super::Maths;

/// A place or direction on the map.
pub(crate) type Vec2 = nalgebra::Vector2<f32>;
/// A place or direction in the plan frame: z is height.
pub(crate) type Vec3 = nalgebra::Vector3<f32>;

/// `v` turned a quarter turn to the left.
#[inline]
pub(crate) fn left_of(v: Vec2) -> Vec2 {
    Vec2::new(-v.y, v.x)
}

#[inline]
pub(crate) fn length(v: Vec2) -> f32 {
    (v.x * v.x + v.y * v.y).sqrt()
}

/// The unit vector at `heading`.
#[inline]
pub(crate) fn unit(heading: f32) -> Vec2 {
    let (sin, cos) = heading.sine_cosine();
    Vec2::new(cos, sin)
}

/// The same angle within half a turn of zero.
#[inline]
pub(crate) fn wrap(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}

/// A place and a facing on the map. A car's pose is that of the middle of its rear axle, which is the one
/// point that moves the way it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub at: Vec2,
    /// Unit length.
    pub facing: Vec2,
}

impl Default for Pose {
    fn default() -> Self {
        Self { at: Vec2::zeros(), facing: Vec2::x() }
    }
}

impl Pose {
    pub fn new(at: Vec2, heading: f32) -> Self {
        Self { at, facing: unit(heading) }
    }

    pub fn heading(&self) -> f32 {
        self.facing.y.arctangent2(self.facing.x)
    }

    /// A point of the map as (ahead, left) of this pose.
    #[inline]
    pub fn local(&self, point: Vec2) -> Vec2 {
        self.local_direction(point - self.at)
    }

    #[inline]
    pub fn local_direction(&self, v: Vec2) -> Vec2 {
        Vec2::new(v.x * self.facing.x + v.y * self.facing.y, v.y * self.facing.x - v.x * self.facing.y)
    }

    /// The point of the map that is `ahead` and `left` of this pose.
    #[inline]
    pub fn offset(&self, ahead: f32, left: f32) -> Vec2 {
        self.at + self.facing * ahead + left_of(self.facing) * left
    }

    /// The signed angle from the facing to `direction`.
    #[inline]
    pub fn angle_to(&self, direction: Vec2) -> f32 {
        let local = self.local_direction(direction);
        super::atan2(local.y, local.x)
    }

    /// The same place, facing the other way.
    #[inline]
    pub fn reversed(&self) -> Self {
        Self { at: self.at, facing: -self.facing }
    }

    /// The pose after rolling `distance` (negative in reverse) with the wheels set for `curvature`.
    #[inline]
    pub fn rolled(&self, distance: f32, curvature: f32) -> Self {
        /// Below this half turn, in radians, a short series is as exact as `f32`.
        const SMALL_ANGLE: f32 = 0.15;
        let half = 0.5 * distance * curvature;
        let square = half * half;
        let (sinc, cos) = if half.abs() < SMALL_ANGLE {
            (1.0 - square * (1.0 / 6.0 - square / 120.0), 1.0 - square * (0.5 - square / 24.0))
        } else {
            (half.sine() / half, half.cosine())
        };
        let turn = |v: Vec2| v * cos + left_of(v) * (sinc * half);
        let chord = turn(self.facing);
        Self { at: self.at + chord * (distance * sinc), facing: turn(chord) }
    }

    /// A `share` of the way to a pose nearby.
    #[inline]
    pub fn towards(&self, other: &Self, share: f32) -> Self {
        let facing = self.facing + (other.facing - self.facing) * share;
        let size = length(facing);
        Self {
            at: self.at + (other.at - self.at) * share,
            facing: if size > f32::EPSILON { facing / size } else { self.facing },
        }
    }
}
