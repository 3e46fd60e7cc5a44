//! A path made drivable for one kind of car.

use std::sync::{Arc, Mutex, PoisonError};

use super::cusps::cusps;
use super::rounding::{Knot, rounded};
use super::smoothing::{Chain, width_for_noise};
use super::{Basis, Line, Path, PathShape, Station};
use crate::geometry::{OriginShift, Pose, Shift, Up, Vec2, shifts};
use crate::vehicle::{Model, VehicleSpec};

/// Stations are this share of the turning radius apart.
const SPACING_SHARE: f64 = 1.0 / 6.0;
const MOST_STATIONS: f64 = 1.0e6;
/// Sparse corners are rounded to this many turning radii, and no bend is left tighter than the second figure.
const ROUNDING_RADII: f64 = 1.45;
const TIGHTEST_RADII: f64 = 1.1;
/// In metres for a sedan: how far a gentle corner is cut, the least width of smoothing, and how near a waypoint
/// may be to the last one before it is passed over.
const CORNER_CUT: f64 = 0.35;
const SMOOTHING_WIDTH: f64 = 2.4;
const NEAREST_WAYPOINT: f64 = 0.3;
/// A corner of a long bend may be cut by this many metres, for a sedan, or by this share of the way to the road's edge.
const BEND_CUT: f64 = 1.0;
const BEND_CUT_SHARE: f64 = 0.5;
/// A hairpin is judged over this many turning radii on either side.
const HAIRPIN_RADII: f64 = 2.0;
/// A route is worked out again once grip or braking has changed by this factor. Until then its speeds are scaled.
const REPLAN_FACTOR: f32 = 1.15;

/// A stretch that is driven without turning round.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub line: Arc<Line>,
    /// How far along the line each waypoint is, with its index in the path.
    pub marks: Vec<(f32, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    /// At least one.
    pub sections: Vec<Section>,
    fit: Fit,
}

/// All that a route depends on besides its waypoints.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Fit {
    up: Up,
    shape: PathShape,
    scale: f32,
    turning_radius: f32,
    basis: Basis,
    /// The rest of what its speeds depend on.
    figures: [f32; 4],
}

/// The routes in use for a path and its clones.
#[derive(Debug, Default)]
pub(super) struct RouteCache(Mutex<Vec<Arc<Route>>>);

impl Route {
    /// The route along `path` for this car, shared with any like car that is already on it. Its speeds are by the spec.
    pub fn shared(path: &Path, spec: &VehicleSpec, up: Up, gravity: f32) -> Arc<Self> {
        let model = Model::new(spec, gravity);
        let (basis, figures) = (Basis::of(&model), [gravity, spec.grip_aspect, model.drag(1.0), spec.wheelbase]);
        let fit =
            Fit { up, shape: path.shape(), scale: spec.scale(), turning_radius: spec.turning_radius(), basis, figures };
        let mut cache = path.routes().0.lock().unwrap_or_else(PoisonError::into_inner);
        // Drivers know a line by its address. So a route stays while any of its lines is held, or whether a driver
        // met the same line again would depend on whether some clone of its fleet still had the route.
        let is_held = |section: &Section| Arc::strong_count(&section.line) > 1;
        cache.retain(|route| Arc::strong_count(route) > 1 || route.sections.iter().any(is_held));
        cache.iter().find(|route| route.fit == fit).cloned().unwrap_or_else(|| {
            let route = Arc::new(Self::new(path, fit, &model));
            cache.push(route.clone());
            route
        })
    }

    #[inline]
    pub fn up(&self) -> Up {
        self.fit.up
    }

    /// Whether it will still do after a change of spec or gravity.
    pub fn suits(&self, spec: &VehicleSpec, up: Up, gravity: f32) -> bool {
        let near = |now: f32, then: f32| now < then * REPLAN_FACTOR && then < now * REPLAN_FACTOR;
        let planned = &self.fit.basis;
        up == self.fit.up
            && near(spec.turning_radius(), self.fit.turning_radius)
            && near(spec.grip * gravity, planned.cornering)
            && near(spec.braking(gravity), planned.braking)
    }

    fn new(path: &Path, fit: Fit, model: &Model) -> Self {
        let tour = Tour { path, fit, model };
        let mut knots = tour.knots();
        let lap = Knot::w() * tour.visits() as f64;
        let closed = fit.shape != PathShape::Open;
        let reach = HAIRPIN_RADII * f64::from(fit.turning_radius);
        let has_edges = |knot: &Knot| path.waypoints()[tour.waypoint(knot.w as isize).0].edges().is_some();
        let cusps = |knots: &[Knot], closed| cusps(knots, closed, reach, |knot| !has_edges(knot));
        if closed {
            let Some(&first) = cusps(&knots, true).first() else {
                return Self { sections: vec![tour.section(&knots, Some(lap))], fit };
            };
            knots = knots[first..].iter().copied().chain(knots[..=first].iter().map(|knot| knot + lap)).collect();
        }
        let ends = [vec![0], cusps(&knots, false), vec![knots.len() - 1]].concat();
        Self { sections: ends.windows(2).map(|ends| tour.section(&knots[ends[0]..=ends[1]], None)).collect(), fit }
    }
}

/// The waypoints in the order that one lap visits them.
struct Tour<'a> {
    path: &'a Path,
    model: &'a Model,
    fit: Fit,
}

impl Tour<'_> {
    fn visits(&self) -> usize {
        let count = self.path.waypoints().len();
        if self.fit.shape == PathShape::ThereAndBack { 2 * count - 2 } else { count }
    }

    /// The waypoint of a visit, and whether the car leaves it on its way back.
    fn waypoint(&self, visit: isize) -> (usize, bool) {
        let (last, visits) = (self.path.waypoints().len() - 1, self.visits() as isize);
        let visit =
            if self.fit.shape == PathShape::Open { visit.clamp(0, visits - 1) } else { visit.rem_euclid(visits) };
        let back = self.fit.shape == PathShape::ThereAndBack && visit as usize >= last;
        (if back { visits - visit } else { visit } as usize, back)
    }

    fn knot(&self, visit: isize) -> Knot {
        let at = self.path.waypoints()[self.waypoint(visit).0].position();
        self.fit.up.plan(at.coords).cast::<f64>().push(visit as f64)
    }

    /// At least two knots, no two neighbours of which are in one place.
    fn knots(&self) -> Vec<Knot> {
        let nearest = NEAREST_WAYPOINT * f64::from(self.fit.scale);
        let apart = |a: &Knot, b: &Knot| (a - b).xy().norm() >= nearest;
        let mut knots: Vec<Knot> = (0..self.visits() as isize).map(|visit| self.knot(visit)).collect();
        let end = if self.fit.shape == PathShape::Open { knots[knots.len() - 1] } else { knots[0] };
        knots.dedup_by(|next, kept| !apart(next, kept));
        while knots.len() > 1 && !apart(&knots[knots.len() - 1], &end) {
            knots.pop();
        }
        if knots.len() == 1 && !apart(&knots[0], &end) {
            // All of the path lies under the car: any short line will do.
            return vec![end - Knot::new(nearest, 0.0, 0.0, end.w), end + Knot::w() * f64::EPSILON];
        }
        knots.extend((self.fit.shape == PathShape::Open).then_some(end));
        knots
    }

    fn section(&self, knots: &[Knot], lap: Option<Knot>) -> Section {
        let (scale, radius) = (f64::from(self.fit.scale), f64::from(self.fit.turning_radius));
        let spacing = (SPACING_SHARE * radius).min(scale).max(f64::from(self.path.length()) / MOST_STATIONS);
        let width = width_for_noise(knots, scale).max((SMOOTHING_WIDTH * scale).min(radius));
        let leeway = |knot: &Knot| {
            let edges = self.path.waypoints()[self.waypoint(knot.w.floor() as isize).0].edges();
            (BEND_CUT * scale).max(edges.map_or(0.0, |(left, right)| BEND_CUT_SHARE * f64::from(left.min(right))))
        };
        let drawn = rounded(knots, lap, (CORNER_CUT * scale, leeway), ROUNDING_RADII * radius);
        let chain = Chain::new(&drawn, lap, spacing).smoothed(width).opened((TIGHTEST_RADII * radius).recip());
        let stations = (0..chain.knots.len() as isize).map(|index| self.station(&chain, index)).collect();
        let line = Line::new(stations, chain.spacing as f32, lap.is_some(), self.model);
        Section { marks: self.marks(&chain, lap.is_some()), line: Arc::new(line) }
    }

    fn station(&self, chain: &Chain, index: isize) -> Station {
        let knot = chain.get(index);
        let along = (chain.get(index + 1) - chain.get(index - 1)).xy().cast::<f32>();
        let pose = Pose { at: knot.xy().cast(), facing: along.try_normalize(0.0).unwrap_or(Vec2::x()) };
        let mut station = Station::new(pose, knot.z as f32, chain.curvature(index) as f32);
        let (visit, share) = (knot.w.floor() as isize, knot.w - knot.w.floor());
        let ((from, back), (to, _)) = (self.waypoint(visit), self.waypoint(visit + 1));
        let (from, to) = (&self.path.waypoints()[from], &self.path.waypoints()[to]);
        let stretch = if back { to } else { from };
        (station.limit, station.grip) = (stretch.speed_limit().unwrap_or(station.limit), stretch.grip());
        (station.is_flown, station.bars_respawn) = (stretch.jump(), stretch.no_respawn());
        station.bank = (from.bank() + (to.bank() - from.bank()) * share as f32) * if back { -1.0 } else { 1.0 };
        if let (Some(near), Some(far)) = (from.edges(), to.edges().or(from.edges())) {
            let mix = |a: f32, b: f32| a + (b - a) * share as f32;
            let (left, right) = (mix(near.0, far.0), mix(near.1, far.1));
            let (left, right) = if back { (right, left) } else { (left, right) };
            // The edges stay where they were drawn, though the line has moved.
            let drawn = pose.local(self.knot(visit).lerp(&self.knot(visit + 1), share).xy().cast()).y;
            (station.left, station.right) = (left + drawn, right - drawn);
        }
        station
    }

    fn marks(&self, chain: &Chain, looped: bool) -> Vec<(f32, usize)> {
        /// Smoothing leaves the end knots' numbers this near to whole.
        const ROUNDING: f64 = 1.0e-6;
        let spans = chain.knots.len() - usize::from(!looped);
        let mut visit = (chain.get(0).w - ROUNDING).ceil();
        let mut marks = Vec::new();
        for index in 0..spans as isize {
            let (from, to) = (chain.get(index).w, chain.get(index + 1).w);
            while visit <= to + ROUNDING && (!looped || marks.len() < self.visits()) {
                let share = ((visit - from) / (to - from).max(ROUNDING)).clamp(0.0, 1.0);
                marks.push((((index as f64 + share) * chain.spacing) as f32, self.waypoint(visit as isize).0));
                visit += 1.0;
            }
        }
        marks
    }
}

shifts!(Section: line);
shifts!(Route: sections);

impl Clone for RouteCache {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }
}

impl Shift for RouteCache {
    fn shift(&mut self, by: &mut OriginShift) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).shift(by);
    }
}
