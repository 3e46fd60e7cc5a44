//! Places on a track that are worth driving over, or keeping off.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, in_range};
use crate::geometry::{Point, checked_point, shifts};

/// A boost pad, a pick-up or a hazard, for [`Race::set_spots`](crate::Race::set_spots).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Point, f32, f32)", into = "(Point, f32, f32)")]
pub struct Spot {
    at: Point,
    radius: f32,
    worth: f32,
}

impl Spot {
    /// A disc of `radius` metres that is `worth` so many seconds to drive over; negative for a hazard. A racer goes out
    /// of its way by no more than that.
    pub fn new(at: impl Into<Point>, radius: f32, worth: f32) -> Result<Self> {
        let (radius, worth) =
            (in_range("spot's radius", radius, 0.01..=100.0)?, in_range("spot's worth", worth, -20.0..=20.0)?);
        Ok(Self { at: checked_point("spot", at)?, radius, worth })
    }

    /// Its centre.
    pub fn position(&self) -> Point {
        self.at
    }

    /// In metres.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// In seconds.
    pub fn worth(&self) -> f32 {
        self.worth
    }
}

impl TryFrom<(Point, f32, f32)> for Spot {
    type Error = Error;

    fn try_from((at, radius, worth): (Point, f32, f32)) -> Result<Self> {
        Self::new(at, radius, worth)
    }
}

impl From<Spot> for (Point, f32, f32) {
    fn from(Spot { at, radius, worth }: Spot) -> Self {
        (at, radius, worth)
    }
}

shifts!(Spot: at);
