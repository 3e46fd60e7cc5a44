//! A part of the map.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Area, Point, Up, Vec2, WORLD_LIMIT, Wall, checked_point, length};
use crate::error::{Error, Result, in_range};

const MOST_CORNERS: usize = 1000;

/// A part of the map, at any height: a circle, or an outline that need not be convex. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Shape", into = "Shape")]
pub struct Region(Shape);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Shape {
    Circle { centre: Point, radius: f32 },
    Outline(Arc<[Point]>),
}

impl TryFrom<Shape> for Region {
    type Error = Error;

    fn try_from(shape: Shape) -> Result<Self> {
        match shape {
            Shape::Circle { centre, radius } => Self::circle(centre, radius),
            Shape::Outline(corners) => Self::outline(corners.iter().copied()),
        }
    }
}

impl From<Region> for Shape {
    fn from(region: Region) -> Self {
        region.0
    }
}

impl Region {
    /// All within `radius` metres of `centre`.
    pub fn circle(centre: impl Into<Point>, radius: f32) -> Result<Self> {
        let (centre, radius) = (checked_point("centre", centre)?, in_range("radius", radius, 0.01..=WORLD_LIMIT)?);
        Ok(Self(Shape::Circle { centre, radius }))
    }

    /// All inside an outline of 3 to 1,000 corners, in either winding.
    pub fn outline(corners: impl IntoIterator<Item = impl Into<Point>>) -> Result<Self> {
        let checked = corners.into_iter().take(MOST_CORNERS + 1).map(|corner| checked_point("outline", corner));
        let corners: Arc<[Point]> = checked.collect::<Result<_>>()?;
        if !(3..=MOST_CORNERS).contains(&corners.len()) {
            return Err(Error::invalid("outline", format!("needs from 3 to {MOST_CORNERS} corners")));
        }
        let spans_ground = |pair: &[Point]| (pair[0] - corners[0]).cross(&(pair[1] - corners[0])).norm() > 1.0e-4;
        if !corners.windows(2).any(spans_ground) {
            return Err(Error::invalid("outline", "encloses no ground: its corners are in one line"));
        }
        Ok(Self(Shape::Outline(corners)))
    }

    /// Whether `point` is inside, in a world with this up axis.
    pub fn contains(&self, point: impl Into<Point>, up: Up) -> bool {
        self.depth(up.plan(point.into().coords).xy(), up) >= 0.0
    }

    /// How far inside `at` is, in metres; negative outside.
    pub(crate) fn depth(&self, at: Vec2, up: Up) -> f32 {
        let corners = match &self.0 {
            Shape::Circle { centre, radius } => return radius - length(at - up.plan(centre.coords).xy()),
            Shape::Outline(corners) => corners,
        };
        let (mut nearest, mut inside) = (f32::MAX, false);
        for side in sides(corners, up) {
            nearest = nearest.min(side.distance_to(at));
            let straddles = (side.a.y > at.y) != (side.b.y > at.y);
            inside ^= straddles && ((side.b - side.a).perp(&(at - side.a)) > 0.0) == (side.b.y > side.a.y);
        }
        if inside { nearest } else { -nearest }
    }

    /// Whether the straight way between two points inside stays inside.
    pub(crate) fn joins(&self, from: Vec2, to: Vec2, up: Up) -> bool {
        let Shape::Outline(corners) = &self.0 else { return true };
        let parts = |a: Vec2, b: Vec2, p: Vec2, q: Vec2| (b - a).perp(&(p - a)) * (b - a).perp(&(q - a)) < 0.0;
        !sides(corners, up).any(|side| parts(side.a, side.b, from, to) && parts(from, to, side.a, side.b))
    }

    /// The metres, up to `reach`, that can be driven from `from` in `direction` before the edge, or further outside.
    pub(crate) fn run(&self, from: Vec2, direction: Vec2, reach: f32, up: Up) -> f32 {
        const MOST_STRIDES: usize = 32;
        let (floor, least) = (self.depth(from, up).min(0.0), reach / MOST_STRIDES as f32);
        let (mut run, mut depth) = (0.0, self.depth(from, up));
        for _ in 0..MOST_STRIDES {
            let next = (run + depth.max(least)).min(reach);
            depth = self.depth(from + direction * next, up);
            if depth < floor || run == reach {
                break;
            }
            run = next;
        }
        run
    }

    /// The direction in which the depth grows fastest, at no particular length.
    pub(crate) fn inward(&self, at: Vec2, up: Up) -> Vec2 {
        /// In metres: long enough for `f32` far from the origin.
        const BASE: f32 = 0.5;
        let slope = |axis: Vec2| self.depth(at + axis * BASE, up) - self.depth(at - axis * BASE, up);
        Vec2::new(slope(Vec2::x()), slope(Vec2::y()))
    }

    pub(crate) fn area(&self, up: Up) -> Area {
        match &self.0 {
            Shape::Circle { centre, radius } => Area::around([up.plan(centre.coords).xy()]).grown(*radius),
            Shape::Outline(corners) => Area::around(sides(corners, up).map(|side| side.a)),
        }
    }
}

fn sides(corners: &[Point], up: Up) -> impl Iterator<Item = Wall> {
    let flat = move |corner: &Point| up.plan(corner.coords).xy();
    corners.iter().zip(corners.iter().cycle().skip(1)).map(move |(a, b)| Wall { a: flat(a), b: flat(b), radius: 0.0 })
}

impl super::Shift for Region {
    fn shift(&mut self, by: &mut super::OriginShift) {
        match &mut self.0 {
            Shape::Circle { centre, .. } => centre.shift(by),
            Shape::Outline(corners) => corners.shift(by),
        }
    }
}
