use super::{Bounds, Maths, Point, Vec2, Vec3, Vector};

/// Which axis of a right-handed world points up.
///
/// Heading 0 faces +X (+Y where X is up), and a positive heading turns left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Up {
    /// +X is up.
    X,
    /// +Y is up, as in Rapier's and Bevy's defaults.
    #[default]
    Y,
    /// +Z is up, as in Blender.
    Z,
}

impl Up {
    /// The unit vector that points up.
    pub fn vector(self) -> Vector {
        self.world(Vec3::z())
    }

    /// The level unit vector at `heading` radians.
    pub fn direction(self, heading: f32) -> Vector {
        self.world(Vec3::new(heading.cosine(), heading.sine(), 0.0))
    }

    /// The heading of a direction, in radians.
    pub fn heading(self, direction: impl Into<Vector>) -> f32 {
        let plan = self.plan(direction.into());
        plan.y.arctangent2(plan.x)
    }

    /// World to plan frame. It is a rotation, so it suits positions and directions alike.
    #[inline]
    pub(crate) fn plan(self, v: Vector) -> Vec3 {
        match self {
            Self::X => Vec3::new(v.y, v.z, v.x),
            Self::Y => Vec3::new(v.x, -v.z, v.y),
            Self::Z => v,
        }
    }

    /// Plan frame to world.
    #[inline]
    pub(crate) fn world(self, v: Vec3) -> Vector {
        match self {
            Self::X => Vector::new(v.z, v.x, v.y),
            Self::Y => Vector::new(v.x, v.z, -v.y),
            Self::Z => v,
        }
    }

    /// The world point at a place on the map and a height.
    #[inline]
    pub(crate) fn point(self, at: Vec2, height: f32) -> Point {
        self.world(at.push(height)).into()
    }

    /// The world box over an area of the map, between two heights.
    pub(crate) fn bounds(self, area: super::Area, low: f32, high: f32) -> Bounds {
        Bounds::new(self.point(area.min, low), self.point(area.max, high))
    }
}
