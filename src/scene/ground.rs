//! Feels for the ground with rays, telling slopes from ledges and drops.

use super::{BodyId, Observer, Ray, RayHit, Scene};
use crate::geometry::{Maths, Up, Vec2, Vec3, length};
use crate::vehicle::{Motion, VehicleSpec};

/// A car may roll down a step this many times as high as one that it can climb.
pub(crate) const DROP_STEPS: f32 = 2.5;
/// An edge is located to this share of the car's width.
const EDGE_PRECISION: f32 = 0.15;

/// A ray can slip through the seam between two triangles, so one that misses is cast again this many widths aside.
const SEAM: [f32; 2] = [0.004, 0.0025];

/// A point of the ground, with its slope.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footing {
    pub at: Vec3,
    /// The rise for each metre along x and y.
    pub gradient: Vec2,
}

impl Footing {
    pub fn level(at: Vec3) -> Self {
        Self { at, gradient: Vec2::zeros() }
    }

    fn with_normal(at: Vec3, normal: Vec3) -> Self {
        Self { at, gradient: -normal.xy() / normal.z }
    }

    #[inline]
    pub fn height_at(&self, point: Vec2) -> f32 {
        self.at.z + self.gradient.dot(&(point - self.at.xy()))
    }

    /// The same plane, at another point.
    pub fn carried_to(&self, point: Vec2) -> Self {
        Self { at: point.push(self.height_at(point)), gradient: self.gradient }
    }
}

/// The ground that a car would be on, known at some points and taken as plane round each.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ground(pub Vec<Footing>);

impl Ground {
    pub fn nearest_by(&self, distance: impl Fn(Vec2) -> f32) -> Option<&Footing> {
        let scored = self.0.iter().map(|footing| (distance(footing.at.xy()), footing));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, footing)| footing)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Prober<'a> {
    pub scene: &'a dyn Scene,
    pub up: Up,
    pub spec: &'a VehicleSpec,
    /// The steepest ground that counts as such, in radians: more than the car can climb, where its road is banked.
    pub steepest: f32,
    /// A body to take no notice of.
    pub ignored_body: Option<BodyId>,
    pub observer: Observer,
    /// What the car could push aside is surveyed as walls all the same.
    pub is_fussy: bool,
}

impl<'a> Prober<'a> {
    pub fn new(scene: &'a dyn Scene, up: Up, spec: &'a VehicleSpec, observer: Observer) -> Self {
        Self { scene, up, spec, steepest: spec.max_slope, ignored_body: None, observer, is_fussy: false }
    }

    pub fn ray(&self, ray: Ray) -> Option<RayHit> {
        self.scene.ray(&ray.with_observer(self.observer))
    }

    /// The ground under a car, and whether the scene's rays found it.
    pub fn under(&self, motion: &Motion) -> (Footing, bool) {
        let upright = motion.roof.z > self.steepest.cosine();
        let guess = Footing::with_normal(motion.centre, if upright { motion.roof } else { Vec3::z() });
        self.cast(motion.centre, 0.5 * self.spec.height).map_or((guess, false), |footing| (footing, true))
    }

    /// The first surface that can be driven on, from `above` metres over `expected` down to a car's length below.
    pub fn cast(&self, expected: Vec3, above: f32) -> Option<Footing> {
        self.cast_between(expected.xy(), expected.z + above, expected.z - self.spec.length, expected.z)
    }

    /// The same between two heights. Under a body that is ignored, it is taken to be at `hidden`.
    pub fn cast_between(&self, at: Vec2, top: f32, bottom: f32, hidden: f32) -> Option<Footing> {
        let hit = self.down(at, top, bottom)?;
        if self.ignored_body.is_some() && hit.body() == self.ignored_body {
            return Some(Footing::level(at.push(hidden)));
        }
        let normal = self.up.plan(hit.normal());
        (hit.distance() > 0.0 && normal.z.abs() >= self.steepest.cosine())
            .then(|| Footing::with_normal(at.push(top - hit.distance()), normal))
    }

    /// The height of the first thing between two heights, whatever it is.
    pub fn surface_between(&self, at: Vec2, top: f32, bottom: f32) -> Option<f32> {
        self.down(at, top, bottom).map(|hit| top - hit.distance())
    }

    fn down(&self, at: Vec2, top: f32, bottom: f32) -> Option<RayHit> {
        let cast = |at| self.ray(Ray::new(self.up.point(at, top), -self.up.vector(), (top - bottom).max(0.0)));
        cast(at).or_else(|| cast(at + Vec2::from(SEAM) * self.spec.width))
    }

    /// The ground at `to`, if one ray shows that it carries on from `from`. `rise` is a hint of how much higher it is.
    pub fn stride(&self, from: &Footing, to: Vec2, rise: f32) -> Option<Footing> {
        let expected = from.height_at(to).max(from.at.z + rise);
        let found = self.cast(to.push(expected), self.spec.height)?;
        // Somewhere between, the ground changes from the one slope to the other.
        let (by_old, by_new) = (from.height_at(to), from.at.z + found.at.z - found.height_at(from.at.xy()));
        let step = self.spec.max_step;
        (by_old.min(by_new) - DROP_STEPS * step..=by_old.max(by_new) + step).contains(&found.at.z).then_some(found)
    }

    /// The ground at `to`; or the last good footing on the way, if there is a ledge or a drop.
    pub fn walk(&self, from: Footing, to: Vec2) -> Result<Footing, Footing> {
        self.walk_within(from, to, EDGE_PRECISION * self.spec.width)
    }

    /// The same, locating an edge to within `precision` metres.
    pub fn walk_within(&self, mut from: Footing, to: Vec2, precision: f32) -> Result<Footing, Footing> {
        /// Bounds the work on ground that is rough at every scale.
        const MOST_RAYS: usize = 24;
        let mut share = 1.0_f32;
        for _ in 0..MOST_RAYS {
            let way = (to - from.at.xy()) * share;
            match self.stride(&from, from.at.xy() + way, 0.0) {
                Some(found) if share == 1.0 => return Ok(found),
                Some(found) => (from, share) = (found, (share / (1.0 - share)).min(1.0)),
                None if length(way) < precision => break,
                None => share *= 0.5,
            }
        }
        Err(from)
    }
}

/// The height under a wheel, which rolls over a slot of up to two kerbs' heights. `under` feels so many metres ahead.
pub(crate) fn spanning_slots(spec: &VehicleSpec, mut under: impl FnMut(f32) -> Option<f32>) -> Option<f32> {
    under(0.0).or_else(|| {
        let mut beside = |side: f32| under(side * spec.max_step).or_else(|| under(2.0 * side * spec.max_step));
        Some(0.5 * (beside(1.0)? + beside(-1.0)?))
    })
}
