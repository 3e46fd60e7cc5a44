//! Collects a scene's shapes, keeping only the faces that are too steep to drive on.

use std::f32::consts::TAU;

use nalgebra::UnitQuaternion;

use super::{BodyId, Observer};
use crate::geometry::{Area, Bounds, Maths, Point, Pose, Rect, Up, Vec2, Vec3, Vector, Wall, left_of};

/// An axis counts as vertical when its level part is less than this share of it.
const PLUMB: f32 = 0.01;
/// A leaning cylinder is taken as a prism of this many sides.
const CYLINDER_SIDES: usize = 12;
/// A surface within this many metres of the car's wheels is the floor that it stands on.
const FLOOR_TOLERANCE: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(super) enum Piece {
    Upright { wall: Wall, low: f32, high: f32 },
    Ball { centre: Vec3, radius: f32 },
    Face([Vec3; 3]),
}

/// Where a [`Scene`](crate::Scene) reports its shapes. Report ground, ramps and roofs too: the driver works out
/// what is in its way.
#[derive(Clone, Debug, Default)]
pub struct Solids {
    up: Up,
    area: Area,
    heights: (f32, f32),
    /// The height of the car's wheels, and the cosine of its steepest slope.
    level: f32,
    least_upness: f32,
    pub(super) pieces: Vec<Piece>,
    /// Those of things that the car can push aside.
    pub(super) light: Vec<Piece>,
    /// The height of a level floor at the car's wheels that covers the whole area.
    floor: Option<f32>,
    /// Something in the area might be driven on besides that floor.
    pub(super) uneven: bool,
    pub(crate) has_loose_things: bool,
    /// How many faces have been looked at.
    pub(crate) faces: u32,
    pub(super) ignored_body: Option<BodyId>,
    pub(super) observer: Observer,
}

impl Solids {
    pub(super) fn begin(&mut self, up: Up, area: Area, heights: (f32, f32), level: f32, max_slope: f32) {
        self.pieces.clear();
        self.light.clear();
        self.faces = 0;
        (self.up, self.area, self.heights, self.level) = (up, area, heights, level);
        (self.least_upness, self.floor, self.uneven, self.has_loose_things) = (max_slope.cosine(), None, false, false);
    }

    /// The height of the ground, if it is the same all over the area.
    pub(super) fn level_floor(&self) -> Option<f32> {
        self.floor.filter(|_| !self.uneven)
    }

    /// The part of the world that is asked about.
    pub fn region(&self) -> Bounds {
        self.up.bounds(self.area, self.heights.0, self.heights.1)
    }

    /// Whether the shapes of this body are wanted. Those of a body that the driver is pursuing are not.
    pub fn wants(&self, body: BodyId) -> bool {
        self.ignored_body != Some(body)
    }

    /// The car that asks.
    pub fn observer(&self) -> &Observer {
        &self.observer
    }

    /// Takes the shapes that `report` gives as those of one loose thing, of `mass` kg and with a longest side of `size`
    /// metres. A driver pushes through what is [light enough](crate::Avoidance::push_mass).
    pub fn loose(&mut self, mass: f32, size: f32, report: impl FnOnce(&mut Self)) {
        let (first, ground) = (self.pieces.len(), (self.floor, self.uneven));
        report(self);
        if self.observer.pushes(mass, size) {
            self.light.extend(self.pieces.drain(first..));
            (self.floor, self.uneven) = ground;
        }
    }

    /// A box, `size` metres from face to face before it is turned about its centre.
    pub fn cuboid(
        &mut self,
        centre: impl Into<Point>,
        size: impl Into<Vector>,
        rotation: impl Into<UnitQuaternion<f32>>,
    ) {
        let (centre, size, rotation) = (self.up.plan(centre.into().coords), size.into(), rotation.into());
        let axes = [0, 1, 2].map(|axis| self.up.plan(rotation * Vector::ith(axis, 1.0)));
        let half = 0.5 * size.abs();
        // The lean that matters is how far it lifts a corner, which on a wide floor is more than it seems.
        let is_vertical = |axis: &usize| {
            let lift = axes[(axis + 1) % 3].z.abs() * half[(axis + 1) % 3]
                + axes[(axis + 2) % 3].z.abs() * half[(axis + 2) % 3];
            axes[*axis].xy().norm_squared() < PLUMB * PLUMB && lift < 0.2 * FLOOR_TOLERANCE
        };
        let Some(vertical) = (0..3).find(is_vertical) else {
            let corner = |bits: usize| {
                (0..3).fold(centre, |at, i| at + axes[i] * if bits >> i & 1 == 1 { half[i] } else { -half[i] })
            };
            for [a, b, c, d] in [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]] {
                self.quad([a, b, c, d].map(corner));
            }
            return;
        };
        let (along, across) = ((vertical + 1) % 3, (vertical + 2) % 3);
        let rect = Rect {
            centre: Pose { at: centre.xy(), facing: axes[along].xy() },
            half: Vec2::new(half[along], half[across]),
        };
        let (low, high) = (centre.z - half[vertical], centre.z + half[vertical]);
        if (high - self.level).abs() < FLOOR_TOLERANCE && self.is_covered_by(&rect) {
            self.floor = Some(self.floor.map_or(high, |floor| floor.max(high)));
            return;
        }
        for wall in rect.walls() {
            self.upright(wall, low, high);
        }
    }

    /// A cylinder between the centres of its two ends.
    pub fn cylinder(&mut self, end: impl Into<Point>, other_end: impl Into<Point>, radius: f32) {
        let (a, b) = (self.up.plan(end.into().coords), self.up.plan(other_end.into().coords));
        let axis = (b - a).try_normalize(0.0).unwrap_or(Vec3::z());
        if axis.xy().norm() < PLUMB {
            return self.upright(Wall { a: a.xy(), b: b.xy(), radius }, a.z.min(b.z), a.z.max(b.z));
        }
        let across = left_of(axis.xy()).normalize().push(0.0);
        let outer = radius / (0.5 * TAU / CYLINDER_SIDES as f32).cosine();
        let spoke = |side: usize| {
            let (sin, cos) = (TAU * (side as f32 + 0.5) / CYLINDER_SIDES as f32).sine_cosine();
            (across * cos + axis.cross(&across) * sin) * outer
        };
        for (this, next) in (0..CYLINDER_SIDES).map(|side| (spoke(side), spoke(side + 1))) {
            self.quad([a + this, a + next, b + next, b + this]);
            self.face([a, a + this, a + next]);
            self.face([b, b + this, b + next]);
        }
    }

    /// A ball.
    pub fn ball(&mut self, centre: impl Into<Point>, radius: f32) {
        let centre = self.up.plan(centre.into().coords);
        if Area::around([centre.xy()]).grown(radius).overlaps(&self.area) {
            self.pieces.push(Piece::Ball { centre, radius });
        }
    }

    /// A triangle of a mesh, in either winding.
    pub fn triangle(&mut self, corners: [impl Into<Point>; 3]) {
        self.face(corners.map(|corner| self.up.plan(corner.into().coords)));
    }

    fn is_covered_by(&self, rect: &Rect) -> bool {
        let (centre, half) = (0.5 * (self.area.min + self.area.max), 0.5 * (self.area.max - self.area.min));
        let (local, facing) = (rect.centre.local(centre).abs(), rect.centre.facing.abs());
        local.x + half.dot(&facing) <= rect.half.x && local.y + half.dot(&facing.yx()) <= rect.half.y
    }

    fn upright(&mut self, wall: Wall, low: f32, high: f32) {
        if wall.area().overlaps(&self.area) && low <= self.heights.1 && high >= self.heights.0 {
            self.pieces.push(Piece::Upright { wall, low, high });
        }
    }

    fn quad(&mut self, [a, b, c, d]: [Vec3; 4]) {
        self.face([a, b, c]);
        self.face([a, c, d]);
    }

    fn face(&mut self, [a, b, c]: [Vec3; 3]) {
        self.faces += 1;
        let normal = (b - a).cross(&(c - a));
        let size = normal.dot(&normal);
        if !size.is_normal() || !Area::around([a.xy(), b.xy(), c.xy()]).overlaps(&self.area) {
            return;
        }
        if normal.z * normal.z < self.least_upness * self.least_upness * size {
            self.pieces.push(Piece::Face([a, b, c]));
        } else if normal.z * normal.z < (1.0 - PLUMB * PLUMB) * size || a.z > self.level + FLOOR_TOLERANCE {
            self.uneven = true;
        }
    }
}

/// For scenery that is made of very many small faces.
#[cfg(feature = "rapier")]
impl Solids {
    /// Whether a unit vector is so near to vertical that what is square to it is level over all the area.
    pub(crate) fn is_vertical(&self, direction: Vector) -> bool {
        let tilt = self.up.plan(direction).xy().norm();
        tilt < PLUMB && tilt * (self.area.max - self.area.min).norm() < 0.2 * FLOOR_TOLERANCE
    }

    /// The squared gradient from which ground is a wall, and whether it still matters what gentler ground there is.
    pub(crate) fn wanted_ground(&self) -> (f32, bool) {
        (self.least_upness.powi(-2) - 1.0, !self.uneven)
    }

    /// A point that is inside any floor that the car stands on.
    pub(crate) fn underfoot(&self) -> Point {
        self.up.point(0.5 * (self.area.min + self.area.max), self.level - FLOOR_TOLERANCE)
    }

    /// A level slab that covers all the area, by a point in its middle and its thickness.
    pub(crate) fn floor(&mut self, middle: Point, thickness: f32) {
        let top = self.up.plan(middle.coords).z + 0.5 * thickness;
        if (top - self.level).abs() < FLOOR_TOLERANCE {
            self.floor = Some(self.floor.map_or(top, |floor| floor.max(top)));
        }
    }

    /// A rectangle, by its centre and the ways from there to the middles of two sides that meet.
    pub(crate) fn panel(&mut self, centre: Point, reaches: [Vector; 2]) {
        let (centre, [a, b]) = (self.up.plan(centre.coords), reaches.map(|reach| self.up.plan(reach)));
        match [(a, b), (b, a)].into_iter().find(|(rise, _)| rise.xy().norm() < PLUMB * rise.z.abs()) {
            Some((rise, run)) => {
                let wall = Wall { a: (centre - run).xy(), b: (centre + run).xy(), radius: 0.0 };
                self.upright(wall, centre.z - rise.z.abs(), centre.z + rise.z.abs());
            }
            None => self.quad([centre - a - b, centre + a - b, centre + a + b, centre - a + b]),
        }
    }
}
