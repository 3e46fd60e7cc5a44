use std::sync::Arc;

use super::Pace;
use crate::geometry::{Point, WORLD_LIMIT, shifts};
use crate::path::{Line, Place};
use crate::vehicle::{Motion, VehicleSpec};

/// A line, and where the car's rear axle is on it.
#[derive(Clone, Debug)]
pub(crate) struct Course {
    pub line: Arc<Line>,
    pub place: Place,
}

/// The target that a behaviour is closing on, which avoidance leaves to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quarry {
    /// The car of the driver in this slot.
    Car(u32),
    /// The body with this number.
    Body(u64),
}

/// Where a driver wants to go, and how fast. Behaviours propose one; avoidance restrains it; the core drives it.
#[derive(Clone, Debug)]
pub struct Intent {
    pub(crate) aim: Point,
    pub(crate) curvature: f32,
    /// Signed, and so is its zero: a car that stops in reverse keeps steering as in reverse.
    pub(crate) speed: f32,
    /// How fast `speed` is growing, in m/s².
    pub(crate) acceleration: f32,
    pub(crate) stop: f32,
    pub(crate) urgency: f32,
    /// With a course, the core follows the line and `aim` only describes it.
    pub(crate) course: Option<Course>,
    pub(crate) quarry: Option<Quarry>,
    /// The tightest bend with which it turns towards its aim, in 1/m. A swerve may be tighter.
    pub(crate) tightest: f32,
    /// The radians to the left by which it turns on the spot. `speed` and `stop` are then those of its corners.
    pub(crate) pivot: f32,
}

impl Intent {
    /// Drive towards `aim` at up to `speed` m/s: in reverse if it is negative. The core slows for the turn.
    pub fn towards(aim: impl Into<Point>, speed: f32) -> Self {
        Self {
            aim: aim.into(),
            curvature: 0.0,
            speed,
            acceleration: 0.0,
            stop: f32::INFINITY,
            urgency: 1.0,
            course: None,
            quarry: None,
            tightest: f32::INFINITY,
            pivot: 0.0,
        }
    }

    /// Coming to rest after `distance` metres.
    pub fn with_stop_in(self, distance: f32) -> Self {
        Self { stop: distance, ..self }
    }

    /// With the bend of the line that leads to the aim, in 1/m; positive to the left.
    pub fn with_curvature(self, curvature: f32) -> Self {
        Self { curvature, ..self }
    }

    /// With another speed, in m/s.
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, acceleration: 0.0, ..self }
    }

    /// With how much it matters beside others that it is combined with. The default is 1.
    pub fn with_urgency(self, urgency: f32) -> Self {
        Self { urgency, ..self }
    }

    /// The point to drive towards.
    pub fn aim(&self) -> Point {
        self.aim
    }

    /// The bend of the line, in 1/m; positive to the left.
    pub fn curvature(&self) -> f32 {
        self.curvature
    }

    /// The most speed wanted, in m/s; negative in reverse.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// The distance to a stop, in metres; infinite if there is none.
    pub fn stop_in(&self) -> f32 {
        self.stop
    }

    /// How much it matters beside others.
    pub fn urgency(&self) -> f32 {
        self.urgency
    }

    /// 1 forwards, -1 in reverse.
    #[inline]
    pub(crate) fn gear(&self) -> f32 {
        1.0_f32.copysign(self.speed)
    }

    /// A turn on the spot by `angle`, in place of this.
    pub(crate) fn pivoting(self, angle: f32, spec: &VehicleSpec) -> Self {
        let (speed, stop) = (self.speed.abs().min(spec.pivot_rate * spec.lever()), angle.abs() * spec.lever());
        Self { speed, stop, pivot: angle, course: None, curvature: 0.0, ..self }
    }

    #[inline]
    pub(crate) fn is_pivot(&self) -> bool {
        self.pivot != 0.0
    }

    /// The m/s at which a car is doing this; negative the wrong way.
    #[inline]
    pub(crate) fn pace_of(&self, motion: &Motion) -> f32 {
        if self.is_pivot() { motion.swing * self.pivot.signum() } else { motion.speed * self.gear() }
    }

    /// The same way, for a car whose rear axle has moved on to `at`.
    pub(crate) fn seen_from(mut self, at: crate::geometry::Vec2) -> Self {
        if let Some(Course { line, place }) = &mut self.course {
            *place = line.project(at, place.along);
        }
        self
    }

    pub(crate) fn is_sane(&self) -> bool {
        self.aim.iter().all(|coordinate| coordinate.abs() <= 10.0 * WORLD_LIMIT)
            && self.curvature.is_finite()
            && !(self.speed.is_nan() || self.stop.is_nan())
    }
}

/// What the shape of the ground ahead allows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relief {
    pub pace: Pace,
    /// The factors by which banks that the line does not state raise the cornering here, and at most its speeds.
    pub support: f32,
    pub boost: f32,
}

impl Relief {
    pub const LEVEL: Self = Self { pace: Pace::FREE, support: 1.0, boost: 1.0 };
}

shifts!(Course: line, place);
shifts!(Intent: aim, course);
