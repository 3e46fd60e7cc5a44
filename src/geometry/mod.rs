//! The maths that every other module shares.
//!
//! The public API speaks in world coordinates. Inside, everything works in the *plan frame*: x and y span the
//! map, z is height, and angles run anticlockwise. [`Up`] converts between the two.

mod angles;
mod bounds;
mod maths;
mod pose;
mod region;
mod separation;
mod shapes;
mod shift;
mod side;
mod up;

pub(crate) use angles::{atan, atan2, tan};
pub use bounds::Bounds;
pub(crate) use maths::Maths;
pub(crate) use pose::{Pose, Vec2, Vec3, left_of, length, unit, wrap};
pub use region::Region;
pub(crate) use separation::{FourRects, reaches, separation};
pub(crate) use shapes::{Area, Rect, Wall};
pub(crate) use shift::shifts;
pub use shift::{OriginShift, Shift};
pub use side::Side;
pub use up::Up;

/// A position in the world, in metres.
pub type Point = nalgebra::Point3<f32>;
/// A direction, velocity or size in the world.
pub type Vector = nalgebra::Vector3<f32>;

/// The farthest from the origin that a coordinate may be, in metres. `f32` resolves 6 cm there.
pub(crate) const WORLD_LIMIT: f32 = 1.0e6;

/// Passes a point whose coordinates are all numbers within the world's limit.
pub(crate) fn checked_point(what: &str, point: impl Into<Point>) -> crate::Result<Point> {
    let point = point.into();
    for &coordinate in point.iter() {
        crate::error::in_range(what, coordinate, -WORLD_LIMIT..=WORLD_LIMIT)?;
    }
    Ok(point)
}
