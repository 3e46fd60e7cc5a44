//! Shapes on the map, and the distances between them.

use super::{Pose, Vec2, length};

/// A rectangle along the map's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Area {
    pub min: Vec2,
    pub max: Vec2,
}

impl Default for Area {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Area {
    pub const EMPTY: Self = Self { min: Vec2::new(f32::MAX, f32::MAX), max: Vec2::new(f32::MIN, f32::MIN) };

    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        points.into_iter().fold(Self::EMPTY, |area, point| area.joined(&Self { min: point, max: point }))
    }

    #[inline]
    pub fn joined(&self, other: &Self) -> Self {
        // One instruction each, where `min` and `max` take several.
        let (least, most) = (|a: f32, b: f32| if b < a { b } else { a }, |a: f32, b: f32| if b > a { b } else { a });
        Self {
            min: Vec2::new(least(self.min.x, other.min.x), least(self.min.y, other.min.y)),
            max: Vec2::new(most(self.max.x, other.max.x), most(self.max.y, other.max.y)),
        }
    }

    #[inline]
    pub fn grown(&self, margin: f32) -> Self {
        Self { min: self.min - Vec2::repeat(margin), max: self.max + Vec2::repeat(margin) }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }
}

/// A piece of an obstacle's outline: all within `radius` of a segment. A pillar has `a == b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wall {
    pub a: Vec2,
    pub b: Vec2,
    pub radius: f32,
}

impl Wall {
    #[inline]
    pub fn area(&self) -> Area {
        Area::around([self.a, self.b]).grown(self.radius)
    }

    /// The point of the segment that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let along = self.b - self.a;
        let share = (point - self.a).dot(&along) / along.dot(&along).max(f32::MIN_POSITIVE);
        self.a + along * share.clamp(0.0, 1.0)
    }

    /// Negative inside.
    #[inline]
    pub fn distance_to(&self, point: Vec2) -> f32 {
        length(point - self.nearest(point)) - self.radius
    }
}

/// A solid rectangle at any angle, such as a car's footprint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub centre: Pose,
    /// Half the length and half the width.
    pub half: Vec2,
}

impl Rect {
    /// Anticlockwise from the front left.
    pub fn corners(&self) -> [Vec2; 4] {
        let (x, y) = (self.half.x, self.half.y);
        [(x, y), (-x, y), (-x, -y), (x, -y)].map(|(ahead, left)| self.centre.offset(ahead, left))
    }

    pub fn walls(&self) -> [Wall; 4] {
        let corners = self.corners();
        [0, 1, 2, 3].map(|i| Wall { a: corners[i], b: corners[(i + 1) % 4], radius: 0.0 })
    }

    #[inline]
    pub fn area(&self) -> Area {
        let (cos, sin) = (self.centre.facing.x.abs(), self.centre.facing.y.abs());
        let reach = Vec2::new(cos * self.half.x + sin * self.half.y, sin * self.half.x + cos * self.half.y);
        Area { min: self.centre.at - reach, max: self.centre.at + reach }
    }

    /// The gap to a wall: zero or less where they touch.
    pub fn gap_to_wall(&self, wall: &Wall) -> f32 {
        let (a, b) = (self.centre.local(wall.a), self.centre.local(wall.b));
        let (middle, reach) = ((a + b) * 0.5, (b - a) * 0.5);
        let side = middle.perp(&reach);
        let crosses = middle.x.abs() <= self.half.x + reach.x.abs()
            && middle.y.abs() <= self.half.y + reach.y.abs()
            && side.abs() <= self.half.x * reach.y.abs() + self.half.y * reach.x.abs();
        if crosses {
            return -wall.radius;
        }
        let outside =
            |p: Vec2| length(Vec2::new((p.x.abs() - self.half.x).max(0.0), (p.y.abs() - self.half.y).max(0.0)));
        // Only the corner that lies furthest towards the segment's line can be nearer than the segment's ends are.
        let corner = Vec2::new(self.half.x.copysign(side * reach.y), self.half.y.copysign(-side * reach.x));
        outside(a).min(outside(b)).min(Wall { a, b, radius: 0.0 }.distance_to(corner)) - wall.radius
    }

    /// The gap to another rectangle: zero where they touch.
    pub fn gap_to(&self, other: &Self) -> f32 {
        let centre = other.centre.local(self.centre.at);
        if centre.x.abs() <= other.half.x && centre.y.abs() <= other.half.y {
            return 0.0;
        }
        other.walls().iter().map(|wall| self.gap_to_wall(wall)).fold(f32::MAX, f32::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gap_to_a_wall_matches_sampling_along_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut point = || Vec2::new(rng.f32() * 12.0 - 6.0, rng.f32() * 12.0 - 6.0);
        for _ in 0..2000 {
            let rect = Rect { centre: Pose::new(point(), point().x), half: Vec2::new(2.1, 0.9) };
            let wall = Wall { a: point(), b: point(), radius: 0.0 };
            let sampled = (0..=1000)
                .map(|i| rect.centre.local(wall.a.lerp(&wall.b, i as f32 / 1000.0)))
                .map(|p| (p.abs() - rect.half).sup(&Vec2::zeros()).norm())
                .fold(f32::MAX, f32::min);
            approx::assert_abs_diff_eq!(rect.gap_to_wall(&wall), sampled, epsilon = 0.01);
        }
    }
}
