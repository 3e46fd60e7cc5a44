//! Draws a tour, or a stretch of it, as lines that one kind of car can drive.

use std::ops::Range;
use std::sync::Arc;

use super::cusps::cusps;
use super::rounding::{Knot, rounded};
use super::route::Section;
use super::smoothing::{Chain, width_for_noise};
use super::{Line, Station, Tour};
use crate::geometry::{Pose, Vec2};
use crate::vehicle::Model;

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

pub(super) struct Draft<'a> {
    pub tour: Tour<'a>,
    pub model: &'a Model,
    /// Between stations, in metres.
    pub spacing: f64,
    /// The places between which it is drawn, unless that is all the way.
    pub stretch: Option<Range<f64>>,
}

impl Draft<'_> {
    pub fn sections(&self) -> Vec<Section> {
        let (tour, mut knots) = (&self.tour, self.knots());
        let lap = Knot::w() * tour.visits() as f64;
        let reach = HAIRPIN_RADII * f64::from(self.model.spec().turning_radius());
        let has_edges = |knot: &Knot| tour.path.waypoints()[tour.waypoint(knot.w as isize).0].edges().is_some();
        let cusps = |knots: &[Knot], closed| cusps(knots, closed, reach, |knot| !has_edges(knot));
        if self.is_closed() {
            let Some(&first) = cusps(&knots, true).first() else { return vec![self.section(&knots, Some(lap))] };
            knots = knots[first..].iter().copied().chain(knots[..=first].iter().map(|knot| knot + lap)).collect();
        }
        let ends = [vec![0], cusps(&knots, false), vec![knots.len() - 1]].concat();
        ends.windows(2).map(|ends| self.section(&knots[ends[0]..=ends[1]], None)).collect()
    }

    fn is_closed(&self) -> bool {
        self.tour.is_closed() && self.stretch.is_none()
    }

    /// At least two knots, no two neighbours of which are in one place.
    fn knots(&self) -> Vec<Knot> {
        let nearest = NEAREST_WAYPOINT * f64::from(self.model.spec().scale());
        let apart = |a: &Knot, b: &Knot| (a - b).xy().norm() >= nearest;
        let mut knots = match self.stretch {
            Some(Range { start, end }) => {
                let inner = self.tour.visit_before(start) + 1..=self.tour.visit_before(end);
                let (first, last) = (self.tour.knot_at(start), self.tour.knot_at(end));
                Vec::from_iter([first].into_iter().chain(inner.map(|visit| self.tour.knot(visit))).chain([last]))
            }
            None => Vec::from_iter((0..self.tour.visits() as isize).map(|visit| self.tour.knot(visit))),
        };
        let end = if self.is_closed() { knots[0] } else { knots[knots.len() - 1] };
        knots.dedup_by(|next, kept| !apart(next, kept));
        while knots.len() > 1 && !apart(&knots[knots.len() - 1], &end) {
            knots.pop();
        }
        if knots.len() == 1 && !apart(&knots[0], &end) {
            // All of the path lies under the car: any short line will do.
            return vec![end - Knot::new(nearest, 0.0, 0.0, end.w), end + Knot::w() * f64::EPSILON];
        }
        knots.extend((!self.is_closed()).then_some(end));
        knots
    }

    fn section(&self, knots: &[Knot], lap: Option<Knot>) -> Section {
        let (scale, radius) = (f64::from(self.model.spec().scale()), f64::from(self.model.spec().turning_radius()));
        let width = width_for_noise(knots, scale).max((SMOOTHING_WIDTH * scale).min(radius));
        let leeway = |knot: &Knot| {
            let edges = self.tour.path.waypoints()[self.tour.waypoint(knot.w.floor() as isize).0].edges();
            (BEND_CUT * scale).max(edges.map_or(0.0, |(left, right)| BEND_CUT_SHARE * f64::from(left.min(right))))
        };
        let drawn = rounded(knots, lap, (CORNER_CUT * scale, leeway), ROUNDING_RADII * radius);
        let chain = Chain::new(&drawn, lap, self.spacing).smoothed(width).opened((TIGHTEST_RADII * radius).recip());
        let stations = (0..chain.knots.len() as isize).map(|index| self.station(&chain, index)).collect();
        let line = Line::new(stations, chain.spacing as f32, lap.is_some(), self.model);
        let place = |start: f64| move |knot: &Knot| (self.tour.metres_at(knot.w) - start) as f32;
        let places = self.stretch.iter().flat_map(|stretch| chain.knots.iter().map(place(stretch.start))).collect();
        Section { marks: self.marks(&chain, lap.is_some()), line: Arc::new(line), places }
    }

    fn station(&self, chain: &Chain, index: isize) -> Station {
        let knot = chain.get(index);
        let along = (chain.get(index + 1) - chain.get(index - 1)).xy().cast::<f32>();
        let pose = Pose { at: knot.xy().cast(), facing: along.try_normalize(0.0).unwrap_or(Vec2::x()) };
        let mut station = Station::new(pose, knot.z as f32, chain.curvature(index) as f32);
        let (visit, share) = (knot.w.floor() as isize, knot.w - knot.w.floor());
        let ((from, back), (to, _)) = (self.tour.waypoint(visit), self.tour.waypoint(visit + 1));
        let (from, to) = (&self.tour.path.waypoints()[from], &self.tour.path.waypoints()[to]);
        let stretch = if back { to } else { from };
        (station.limit, station.grip) = (stretch.speed_limit().unwrap_or(station.limit), stretch.grip());
        (station.is_flown, station.bars_respawn) = (stretch.jump(), stretch.no_respawn());
        station.bank = (from.bank() + (to.bank() - from.bank()) * share as f32) * if back { -1.0 } else { 1.0 };
        if let (Some(near), Some(far)) = (from.edges(), to.edges().or(from.edges())) {
            let mix = |a: f32, b: f32| a + (b - a) * share as f32;
            let (left, right) = (mix(near.0, far.0), mix(near.1, far.1));
            let (left, right) = if back { (right, left) } else { (left, right) };
            // The edges stay where they were drawn, though the line has moved.
            let drawn = pose.local(self.tour.knot(visit).lerp(&self.tour.knot(visit + 1), share).xy().cast()).y;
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
            while visit <= to + ROUNDING && (!looped || marks.len() < self.tour.visits()) {
                let share = ((visit - from) / (to - from).max(ROUNDING)).clamp(0.0, 1.0);
                marks.push((((index as f64 + share) * chain.spacing) as f32, self.tour.waypoint(visit as isize).0));
                visit += 1.0;
            }
        }
        marks
    }
}
