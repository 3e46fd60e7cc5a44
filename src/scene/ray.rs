//! Rays, and what they meet.

use super::{BodyId, Observer};
use crate::geometry::{Point, Vector};

/// A straight line to look along.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    from: Point,
    direction: Vector,
    reach: f32,
    observer: Observer,
}

impl Ray {
    /// From a point, along a `direction` of unit length, for `reach` metres.
    pub fn new(from: impl Into<Point>, direction: impl Into<Vector>, reach: f32) -> Self {
        Self { from: from.into(), direction: direction.into(), reach, observer: Observer::default() }
    }

    /// Cast for one car, so that it meets only what that car can hit; see [`Context::ray`](crate::Context::ray).
    pub fn with_observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// The car that it is cast for.
    pub fn observer(&self) -> &Observer {
        &self.observer
    }

    /// Where it starts.
    pub fn origin(&self) -> Point {
        self.from
    }

    /// The unit vector that it runs along.
    pub fn direction(&self) -> Vector {
        self.direction
    }

    /// How far it goes, in metres.
    pub fn reach(&self) -> f32 {
        self.reach
    }
}

/// What a ray met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    distance: f32,
    normal: Vector,
    body: Option<BodyId>,
}

impl RayHit {
    /// A hit `distance` metres along the ray, on a surface with this unit normal.
    pub fn new(distance: f32, normal: impl Into<Vector>) -> Self {
        Self { distance, normal: normal.into(), body: None }
    }

    /// With the body that was hit.
    pub fn with_body(self, body: BodyId) -> Self {
        Self { body: Some(body), ..self }
    }

    /// In metres; 0 if the ray began inside something.
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// The surface's unit normal.
    pub fn normal(&self) -> Vector {
        self.normal
    }

    /// The body that was hit, if the scene says.
    pub fn body(&self) -> Option<BodyId> {
        self.body
    }
}
