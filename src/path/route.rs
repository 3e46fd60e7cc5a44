//! A path made drivable for one kind of car: all of it, or one stage of a long one.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::draft::Draft;
use super::{Basis, Line, Path, PathShape, Tour};
use crate::geometry::{OriginShift, Shift, Up, shifts};
use crate::vehicle::{Model, VehicleSpec};

/// Stations are this share of the turning radius apart.
const SPACING_SHARE: f64 = 1.0 / 6.0;
const MOST_STATIONS: f64 = 1.0e6;
/// A lap of more than this many stations is driven in stages of about the second figure.
const MOST_WHOLE: f64 = 4096.0;
const STAGE: f64 = 1024.0;
/// A stage is drawn from this many stations before its start. After its end it runs on for twice the stop from top speed and
/// these seconds, within these numbers of stations.
const LEAD_IN: f64 = 256.0;
const RUN_OUT: (f32, Range<f64>) = (4.0, 512.0..2048.0);
/// The planning work for a route, for each station and for each waypoint.
const WORK: [f64; 3] = [40.0, 2.5, 0.5];
/// A route is worked out again once grip or braking has changed by this factor. Until then its speeds are scaled.
const REPLAN_FACTOR: f32 = 1.15;

/// A stretch that is driven without turning round.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub line: Arc<Line>,
    /// How far along the line each waypoint is, with its index in the path.
    pub marks: Vec<(f32, usize)>,
    /// In a stage, the place on the tour that each station stands for, from where the stage is drawn.
    pub(super) places: Vec<f32>,
}

/// In places on the tour.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stage {
    pub index: u32,
    pub own: Range<f64>,
    pub drawn: Range<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    /// At least one.
    pub sections: Vec<Section>,
    pub stage: Option<Stage>,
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

/// What a route was worked out for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Suitability {
    up: Up,
    turning_radius: f32,
    basis: Basis,
}

impl Suitability {
    /// Whether it will still do after a change of spec or gravity.
    #[inline]
    pub fn holds_for(&self, spec: &VehicleSpec, up: Up, gravity: f32) -> bool {
        let near = |now: f32, then: f32| now < then * REPLAN_FACTOR && then < now * REPLAN_FACTOR;
        up == self.up
            && near(spec.turning_radius(), self.turning_radius)
            && near(spec.grip * gravity, self.basis.cornering)
            && near(spec.braking(gravity), self.basis.braking)
    }
}

/// The routes in use for a path and its clones.
#[derive(Debug, Default)]
pub(super) struct RouteCache(Mutex<Vec<Arc<Route>>>);

/// A route that can be had.
pub(crate) struct Order<'a> {
    tour: Tour<'a>,
    model: Model,
    fit: Fit,
    stage: Option<Stage>,
}

/// Tells one route from any other, without keeping it.
#[derive(Clone, Debug)]
pub(crate) struct RouteKey {
    path: Weak<RouteCache>,
    fit: Fit,
    stage: Option<Stage>,
}

impl RouteKey {
    /// The same for all routes of one path.
    pub fn path(&self) -> usize {
        self.path.as_ptr().addr()
    }
}

impl PartialEq for RouteKey {
    fn eq(&self, other: &Self) -> bool {
        self.path.ptr_eq(&other.path) && self.fit == other.fit && self.stage == other.stage
    }
}

impl<'a> Order<'a> {
    /// For all of `path`. Its speeds are by the spec.
    pub fn new(path: &'a Path, spec: &VehicleSpec, up: Up, gravity: f32) -> Self {
        let model = Model::new(spec, gravity);
        let (basis, figures) = (Basis::of(&model), [gravity, spec.grip_aspect, model.drag(1.0), spec.wheelbase]);
        let fit =
            Fit { up, shape: path.shape(), scale: spec.scale(), turning_radius: spec.turning_radius(), basis, figures };
        Self { tour: Tour { path, up }, model, fit, stage: None }
    }

    fn spacing(&self) -> f64 {
        let by_size = (SPACING_SHARE * f64::from(self.fit.turning_radius)).min(f64::from(self.fit.scale));
        by_size.max(f64::from(self.tour.path.length()) / MOST_STATIONS)
    }

    /// Whether the path is too long to prepare in one piece.
    pub fn needs_stages(&self) -> bool {
        self.tour.length() > MOST_WHOLE * self.spacing()
    }

    fn stages(&self) -> f64 {
        (self.tour.length() / (STAGE * self.spacing())).ceil()
    }

    /// For just the stage that has this place on the tour.
    pub fn stage_at(self, place: f64) -> Self {
        let (lap, count) = (self.tour.length(), self.stages());
        let place = if self.tour.is_closed() { place.rem_euclid(lap) } else { place };
        self.stage((place / lap * count) as u32)
    }

    pub fn stage(self, index: u32) -> Self {
        let (lap, count, spacing, top) = (self.tour.length(), self.stages(), self.spacing(), self.model.top_speed());
        let index = index.min(count as u32 - 1);
        let own = lap * f64::from(index) / count..lap * f64::from(index + 1) / count;
        let run_out = f64::from(top * (RUN_OUT.0 + top / self.fit.basis.braking)) / spacing;
        let (from, to) =
            (own.start - LEAD_IN * spacing, own.end + run_out.clamp(RUN_OUT.1.start, RUN_OUT.1.end) * spacing);
        let drawn = if self.tour.is_closed() { from..to } else { from.max(0.0)..to.min(lap) };
        Self { stage: Some(Stage { index, own, drawn }), ..self }
    }

    /// The planning work that it takes.
    pub fn work(&self) -> u32 {
        let Range { start, end } = self.stage.as_ref().map_or(0.0..self.tour.length(), |stage| stage.drawn.clone());
        let waypoints = (self.tour.visit_before(end) - self.tour.visit_before(start)) as f64;
        (WORK[0] + WORK[1] * (end - start) / self.spacing() + WORK[2] * waypoints) as u32
    }

    pub fn key(&self) -> RouteKey {
        RouteKey { path: Arc::downgrade(self.tour.path.routes()), fit: self.fit, stage: self.stage.clone() }
    }

    /// The route, shared with any like car that is already on it.
    pub fn fetch(self) -> Arc<Route> {
        let mut cache = self.tour.path.routes().0.lock().unwrap_or_else(PoisonError::into_inner);
        // Drivers know a line by its address. So a route stays while any of its lines is held, or whether a driver
        // met the same line again would depend on whether some clone of its fleet still had the route.
        let is_held = |section: &Section| Arc::strong_count(&section.line) > 1;
        cache.retain(|route| Arc::strong_count(route) > 1 || route.sections.iter().any(is_held));
        let known = cache.iter().find(|route| route.fit == self.fit && route.stage == self.stage).cloned();
        known.unwrap_or_else(|| {
            let stretch = self.stage.as_ref().map(|stage| stage.drawn.clone());
            let sections = Draft { tour: self.tour, model: &self.model, spacing: self.spacing(), stretch }.sections();
            let route = Arc::new(Route { sections, stage: self.stage, fit: self.fit });
            cache.push(route.clone());
            route
        })
    }
}

impl Route {
    /// All of the route along `path` for this car, outside any budget: for a short path, or while loading.
    pub fn shared(path: &Path, spec: &VehicleSpec, up: Up, gravity: f32) -> Arc<Self> {
        Order::new(path, spec, up, gravity).fetch()
    }

    pub fn suitability(&self) -> Suitability {
        Suitability { up: self.fit.up, turning_radius: self.fit.turning_radius, basis: self.fit.basis }
    }

    /// How far into a lap a place on one of its lines is: along the lines, or in a stage along the tour.
    #[inline]
    pub fn place(&self, section: usize, along: f32) -> f64 {
        let Some(stage) = &self.stage else {
            return f64::from(
                self.sections[..section].iter().map(|section| section.line.length()).sum::<f32>() + along,
            );
        };
        let Section { line, places, .. } = &self.sections[section];
        let inside = along.clamp(0.0, line.length());
        let index = ((inside / line.spacing()) as usize).min(places.len() - 2);
        let between = (places[index + 1] - places[index]) * (inside / line.spacing() - index as f32);
        stage.drawn.start + f64::from(places[index] + between + along - inside)
    }

    /// The section of a stage that has a place on the tour, and how far along it that is.
    pub fn find(&self, place: f64) -> (usize, f32) {
        let place = (place - self.stage.as_ref().map_or(0.0, |stage| stage.drawn.start)) as f32;
        let before = self.sections.partition_point(|section| section.places.last().is_some_and(|&end| end < place));
        let section = before.min(self.sections.len() - 1);
        let Section { line, places, .. } = &self.sections[section];
        let next = places.partition_point(|&known| known < place).clamp(1, places.len() - 1);
        let share = (place - places[next - 1]) / (places[next] - places[next - 1]).max(f32::EPSILON);
        (section, ((next - 1) as f32 + share.clamp(0.0, 1.0)) * line.spacing())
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
