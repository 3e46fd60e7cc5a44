//! The context modules that come with the crate.

use std::f32::consts::PI;
use std::sync::Arc;

use super::verdict::MASKED;
use super::{ContextMap, ContextModule};
use crate::context::Context;
use crate::error::{Error, Result, in_range};
use crate::geometry::{Maths, Vector};
use crate::scene::{Ray, RayHit};

/// From 1 straight on, down a cosine to -1 at `within` radians and beyond.
#[inline]
pub(super) fn falloff(angle: f32, within: f32) -> f32 {
    (angle.abs().min(within) * PI / within).cosine()
}

/// Interest in one direction of the world, falling off as a cosine. At the default angle of 180° it is the plain
/// dot product.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DirectionInterest {
    direction: Vector,
    angle: f32,
    weight: f32,
}

impl DirectionInterest {
    /// Interest in `direction`, as strong as the driver's interest in its own intent.
    pub fn new(direction: impl Into<Vector>) -> Result<Self> {
        let unit = direction.into().try_normalize(0.0).filter(|unit| unit.norm() > 0.5);
        Ok(Self {
            direction: unit.ok_or_else(|| Error::invalid("direction", "must be finite, and not zero"))?,
            angle: PI,
            weight: 1.0,
        })
    }

    /// With the angle at which interest has fallen as far as it goes, in radians.
    pub fn with_angle(self, angle: f32) -> Result<Self> {
        Ok(Self { angle: in_range("angle", angle, 0.01..=PI)?, ..self })
    }

    /// With a factor on the interest.
    pub fn with_weight(self, weight: f32) -> Result<Self> {
        Ok(Self { weight: in_range("weight", weight, -10.0..=10.0)?, ..self })
    }
}

impl ContextModule for DirectionInterest {
    fn score(&self, _: &Context, map: &mut ContextMap) {
        for candidate in map.candidates_mut() {
            candidate.add_interest(self.weight * falloff(candidate.direction().angle(&self.direction), self.angle));
        }
    }

    fn adds_interest(&self) -> bool {
        true
    }
}

type HitFilter = dyn Fn(&RayHit) -> bool + Send + Sync;

/// Danger from a level ray along each candidate's direction: 0 at its full range, and 1 at the car.
#[derive(Clone)]
pub struct LineTraceDanger {
    range: f32,
    height: f32,
    filter: Option<Arc<HitFilter>>,
}

impl LineTraceDanger {
    /// Rays of `range` metres, from `height` metres above the ground under the car's centre.
    pub fn new(range: f32, height: f32) -> Result<Self> {
        Ok(Self {
            range: in_range("range", range, 0.01..=10_000.0)?,
            height: in_range("height", height, -100.0..=100.0)?,
            filter: None,
        })
    }

    /// Counts only the hits that `filter` accepts.
    pub fn with_filter(self, filter: impl Fn(&RayHit) -> bool + Send + Sync + 'static) -> Self {
        Self { filter: Some(Arc::new(filter)), ..self }
    }
}

impl ContextModule for LineTraceDanger {
    fn score(&self, context: &Context, map: &mut ContextMap) {
        let from = context.state().position() + context.up().vector() * self.height;
        for candidate in map.candidates_mut() {
            let hit = context.ray(Ray::new(from, candidate.direction(), self.range));
            if let Some(hit) = hit.filter(|hit| self.filter.as_ref().is_none_or(|accepts| accepts(hit))) {
                candidate.raise_danger(1.0 - (hit.distance() - 0.5 * context.spec().length) / self.range);
            }
        }
    }
}

impl std::fmt::Debug for LineTraceDanger {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LineTraceDanger")
            .field("range", &self.range)
            .field("height", &self.height)
            .finish_non_exhaustive()
    }
}

/// Spreads the danger that has been written so far to neighbouring directions, so that the car gives things a
/// wider berth. It never lowers a danger, nor masks a candidate. Add it last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GaussianSmoothing {
    deviation: f32,
}

impl GaussianSmoothing {
    /// Smoothing with this standard deviation, in radians.
    pub fn new(deviation: f32) -> Result<Self> {
        Ok(Self { deviation: in_range("deviation", deviation, 0.001..=PI)? })
    }
}

impl ContextModule for GaussianSmoothing {
    fn score(&self, _: &Context, map: &mut ContextMap) {
        let mut before = [(0.0, 0.0); super::fan::MOST_CANDIDATES];
        for (slot, candidate) in before.iter_mut().zip(map.candidates()) {
            *slot = (candidate.angle, candidate.danger.min(0.99 * MASKED));
        }
        let before = &before[..map.count];
        for candidate in map.candidates_mut() {
            let weight = |angle: f32| (-0.5 * ((angle - candidate.angle) / self.deviation).powi(2)).exponential();
            let (sum, total) = before.iter().fold((0.0, 0.0), |(sum, total), &(angle, danger)| {
                (sum + danger * weight(angle), total + weight(angle))
            });
            candidate.raise_danger(sum / total);
        }
    }
}
