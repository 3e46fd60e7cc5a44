use serde::{Deserialize, Serialize};

use crate::error::{Result, in_range};

/// Half a turn over the smallest lock is 180.
const MAX_X: f32 = 1000.0;
const MAX_SLOPE: f32 = 1000.0;

/// How a [`Curve`](super::Curve) goes from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds this key's value, and jumps at the next key.
    Step,
    /// In a straight line.
    Linear,
    /// In a cubic that stays between the two keys' values, unless their tangents say otherwise.
    #[default]
    Smooth,
}

/// A point that a [`Curve`](super::Curve) passes through. It is checked when a curve takes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a key such as { x = 0.5, y = 0.4 }")]
pub struct Key {
    pub(super) x: f32,
    pub(super) y: f32,
    #[serde(default)]
    pub(super) interpolation: Interpolation,
    #[serde(default)]
    pub(super) tangents: Option<(f32, f32)>,
}

impl Key {
    /// A smooth key with automatic tangents. `x` is from 0 to 1,000 and `y` from -1 to 1.
    pub fn new(x: f32, y: f32) -> Self {
        Self { x, y, interpolation: Interpolation::Smooth, tangents: None }
    }

    /// With another way of going from here to the next key.
    pub fn with_interpolation(self, interpolation: Interpolation) -> Self {
        Self { interpolation, ..self }
    }

    /// With the slopes (dy/dx) at which smooth stretches arrive here and leave.
    pub fn with_tangents(self, arriving: f32, leaving: f32) -> Self {
        Self { tangents: Some((arriving, leaving)), ..self }
    }

    /// The steering angle, as a share of the car's lock.
    pub fn x(&self) -> f32 {
        self.x
    }

    /// The steering input at that angle.
    pub fn y(&self) -> f32 {
        self.y
    }

    /// How the curve goes from here to the next key.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// The arriving and leaving slopes, unless they are automatic.
    pub fn tangents(&self) -> Option<(f32, f32)> {
        self.tangents
    }

    /// `splines` itself accepts NaN keys.
    pub(super) fn check(&self) -> Result<()> {
        in_range("x", self.x, 0.0..=MAX_X)?;
        in_range("y", self.y, -1.0..=1.0)?;
        for slope in self.tangents.into_iter().flat_map(<[f32; 2]>::from) {
            in_range("tangent", slope, -MAX_SLOPE..=MAX_SLOPE)?;
        }
        Ok(())
    }
}

impl From<(f32, f32)> for Key {
    fn from((x, y): (f32, f32)) -> Self {
        Self::new(x, y)
    }
}

impl From<[f32; 2]> for Key {
    fn from([x, y]: [f32; 2]) -> Self {
        Self::new(x, y)
    }
}
