use super::{Point, Vector};

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Bounds {
    min: Point,
    max: Point,
}

impl Bounds {
    /// The box between two opposite corners, in metres.
    pub fn new(corner: impl Into<Point>, opposite: impl Into<Point>) -> Self {
        let (a, b) = (corner.into(), opposite.into());
        Self { min: a.inf(&b), max: a.sup(&b) }
    }

    /// The corner with the least coordinates.
    pub fn min(&self) -> Point {
        self.min
    }

    /// The corner with the greatest coordinates.
    pub fn max(&self) -> Point {
        self.max
    }

    /// The same box with `margin` metres more on every side.
    pub fn grown(&self, margin: f32) -> Self {
        Self::new(self.min - Vector::repeat(margin), self.max + Vector::repeat(margin))
    }

    /// Whether the two boxes share a point.
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }
}
