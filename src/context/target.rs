//! What a behaviour can be aimed at, and how it finds it.

use serde::{Deserialize, Serialize};

use super::Context;
use crate::geometry::{OriginShift, Point, Pose, Rect, Shift, Up, Vec2, Vector, length};
use crate::scene::BodyId;
use crate::traffic::{Actor, DriverId};

/// A place, a car with a driver, or any other body. Points, arrays, ids and Rapier's `RigidBodyHandle` convert into one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// A fixed point on the ground.
    Point(#[serde(deserialize_with = "point_or_nan")] Point),
    /// The car of this driver.
    Driver(DriverId),
    /// A body of the scene, moving or not.
    Body(BodyId),
}

/// JSON writes what is no number as `null`, and one car's bad target must not cost the game its save.
fn point_or_nan<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Point, D::Error> {
    Ok(<[Option<f32>; 3]>::deserialize(from)?.map(|coordinate| coordinate.unwrap_or(f32::NAN)).into())
}

impl Target {
    /// A target that has moved by no more than this many metres between two orders is the same one.
    pub(crate) const SMALL_MOVE: f32 = 10.0;

    /// Whether the two are the same, or points within `metres` of each other.
    pub(crate) fn is_within(self, metres: f32, other: Self) -> bool {
        if let (Self::Point(one), Self::Point(other)) = (self, other) {
            (one - other).norm() <= metres
        } else {
            self == other
        }
    }
}

impl From<Point> for Target {
    fn from(point: Point) -> Self {
        Self::Point(point)
    }
}

impl From<Vector> for Target {
    fn from(point: Vector) -> Self {
        Self::Point(point.into())
    }
}

impl From<[f32; 3]> for Target {
    fn from(point: [f32; 3]) -> Self {
        Self::Point(point.into())
    }
}

impl From<DriverId> for Target {
    fn from(driver: DriverId) -> Self {
        Self::Driver(driver)
    }
}

impl From<BodyId> for Target {
    fn from(body: BodyId) -> Self {
        Self::Body(body)
    }
}

/// A target or a neighbour, as it is in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// Of no size for a point.
    pub(crate) footprint: Rect,
    /// The height of its underside.
    pub(crate) height: f32,
    pub(crate) plan_velocity: Vec2,
    pub(crate) driver: Option<DriverId>,
    pub(crate) body: Option<BodyId>,
    tag: u64,
    up: Up,
}

impl Sighting {
    pub(crate) fn of(actor: &Actor, up: Up) -> Self {
        Self {
            footprint: actor.body,
            height: actor.low,
            plan_velocity: actor.velocity,
            driver: actor.driver,
            body: actor.body_id,
            tag: if actor.driver.is_some() { actor.tag } else { 0 },
            up,
        }
    }

    fn still(footprint: Rect, height: f32, up: Up) -> Self {
        Self { footprint, height, plan_velocity: Vec2::zeros(), driver: None, body: None, tag: 0, up }
    }

    /// The centre of its footprint on the map.
    pub(crate) fn at(&self) -> Vec2 {
        self.footprint.centre.at
    }

    /// The point under the centre of its footprint.
    pub fn position(&self) -> Point {
        self.up.point(self.at(), self.height)
    }

    /// The level part of its velocity, in m/s.
    pub fn velocity(&self) -> Vector {
        self.up.world(self.plan_velocity.push(0.0))
    }

    /// The level unit vector of a car's nose. A body has no nose, so this runs either way along its longest side.
    pub fn forward(&self) -> Vector {
        self.up.world(self.footprint.centre.facing.push(0.0))
    }

    /// Its footprint's length, in metres; 0 for a point.
    pub fn length(&self) -> f32 {
        2.0 * self.footprint.half.x
    }

    /// Its footprint's width, in metres; 0 for a point.
    pub fn width(&self) -> f32 {
        2.0 * self.footprint.half.y
    }

    /// Its driver, if it has one.
    pub fn driver(&self) -> Option<DriverId> {
        self.driver
    }

    /// Its driver's [tag](crate::Driver::tag), or 0 if it has no driver.
    pub fn tag(&self) -> u64 {
        self.tag
    }

    /// The same thing, to aim a behaviour at.
    pub fn target(&self) -> Target {
        self.driver.map(Target::Driver).or(self.body.map(Target::Body)).unwrap_or(Target::Point(self.position()))
    }
}

impl Context<'_> {
    /// Where a target is now; `None` once it has been removed from the world.
    pub fn locate(&self, target: impl Into<Target>) -> Option<Sighting> {
        let (traffic, up) = (self.world.traffic, self.up());
        match target.into() {
            Target::Point(point) => {
                let at = up.plan(point.coords);
                Some(Sighting::still(Rect { centre: Pose::new(at.xy(), 0.0), half: Vec2::zeros() }, at.z, up))
            }
            Target::Driver(id) => traffic.driver(id).map(|actor| Sighting::of(actor, up)),
            Target::Body(id) => {
                let body = self.scene().body(id).filter(|body| body.is_sane())?;
                let (footprint, low, _) = body.shadow(up);
                let plan_velocity = up.plan(body.velocity()).xy();
                let mut found = Sighting { body: Some(id), plan_velocity, ..Sighting::still(footprint, low, up) };
                // A chassis is better known as its driver's car, which has a nose and stands on its wheels.
                traffic.within(footprint.centre.at, length(footprint.half), |actor| {
                    if actor.driver.is_some() && actor.body_id == Some(id) {
                        found = Sighting::of(actor, up);
                    }
                });
                Some(found)
            }
        }
    }
}

impl Shift for Target {
    fn shift(&mut self, by: &mut OriginShift) {
        if let Self::Point(point) = self {
            point.shift(by);
        }
    }
}
