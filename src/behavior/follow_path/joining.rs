//! Finding a car's place on its path: at first, after it has been moved, and from one stage to the next.

use std::sync::Arc;

use super::{Cursor, FollowPath};
use crate::context::Context;
use crate::path::{Order, PathShape, Route, Section, Tour};

/// A car within this many lengths of both ends of a path begins it, if the path is this many times longer than that.
const START_LENGTHS: f32 = 3.0;
const ROUND_TRIP_FACTOR: f32 = 2.0;
/// A car that has been moved stays on its way out, or on its way back, whichever way it now faces. The other counts
/// as this many turning radii further.
const LOYALTY_RADII: f32 = 3.0;

impl FollowPath {
    pub(super) fn tour(&self, context: &Context) -> Tour<'_> {
        Tour { path: &self.path, up: context.up() }
    }

    pub(super) fn order(&self, context: &Context) -> Order<'_> {
        Order::new(&self.path, context.spec(), context.up(), context.model().gravity())
    }

    #[inline]
    pub(super) fn wants_another_route(cursor: &Cursor, context: &Context) -> bool {
        !Self::is_suited(cursor, context) || cursor.has_left_its_stage(context.spec().length)
    }

    /// Puts the cursor on the route that the car needs, if that can be had now.
    pub(super) fn find_place(&mut self, context: &mut Context) {
        let before = self.cursor.take();
        let found = match &before {
            Some(cursor) if self.is_astray || !Self::is_suited(cursor, context) => self.join(Some(cursor), context),
            Some(cursor) => self.change_stage(cursor, context),
            None => self.resume(context),
        };
        self.is_astray &= found.is_none();
        self.cursor = found.or(before);
    }

    /// Finds the car's place afresh, counting any way that it was carried as travelled. `None` while it waits for its route.
    pub(super) fn join(&mut self, before: Option<&Cursor>, context: &mut Context) -> Option<Cursor> {
        let (route, (section, along)) = if !self.is_whole && self.order(context).needs_stages() {
            self.place_in_a_stage(before, context)?
        } else {
            self.place_on_the_whole(before, context)?
        };
        let along = route.sections[section].line.project(context.motion.centre.xy(), along).along;
        let cursor = Cursor::new(route, (section, along), self.tour(context));
        match before {
            Some(before) => self.carry(before, &cursor),
            None if self.travelled == 0.0 => self.lap_began = context.time(),
            None => {}
        }
        Some(cursor)
    }

    /// The same place in the stage that it has come to.
    fn change_stage(&mut self, before: &Cursor, context: &mut Context) -> Option<Cursor> {
        let (route, (section, along)) = self.stage_at(before.round(), None, context)?;
        let here = before.section().line.at(before.along).pose.at;
        let along = route.sections[section].line.project(here, along).along;
        let mut cursor = Cursor::new(route, (section, along), self.tour(context));
        cursor.take_over_from(before, &self.path);
        self.carry(before, &cursor);
        Some(cursor)
    }

    fn carry(&mut self, from: &Cursor, to: &Cursor) {
        let scale = to.lap_length / from.lap_length;
        let carried = to.round() - scale * from.round();
        let laps = if self.path.shape() == PathShape::Open { 0.0 } else { (carried / to.lap_length).round() };
        self.travelled = scale * self.travelled + carried - laps * to.lap_length;
    }

    /// A round trip ends where it begins, and a car that is given it there is meant to drive it. `cost` is how far off
    /// the nearest place is, which is `done` metres from the start and `left` from the end.
    fn is_to_begin(&self, (done, left): (f64, f64), cost: f32, context: &Context) -> bool {
        let near = START_LENGTHS * context.spec().length;
        let start = context.up().plan(self.path.waypoints()[0].position().coords);
        let is_new = self.travelled == 0.0 && self.path.shape() == PathShape::Open;
        let is_at_start = (start - context.motion.centre).norm() < cost + near;
        is_new && is_at_start && left < f64::from(near) && done > f64::from(ROUND_TRIP_FACTOR * near)
    }

    fn place_on_the_whole(&self, before: Option<&Cursor>, context: &mut Context) -> Option<(Arc<Route>, (usize, f32))> {
        let kept = before.filter(|cursor| cursor.route.stage.is_none() && Self::is_suited(cursor, context));
        let route = kept.map(|cursor| cursor.route.clone()).or_else(|| context.fetch(self.order(context)))?;
        let (motion, turn_cost) = (context.motion, context.spec().turning_radius());
        let offer = |(index, section): (usize, &Section)| {
            let (along, cost) = section.line.nearest(motion.centre, motion.pose.facing, turn_cost);
            let is_own = before.is_some_and(|before| before.section == index);
            (index, along, cost - if is_own { LOYALTY_RADII * turn_cost } else { 0.0 })
        };
        let (section, along, cost) =
            route.sections.iter().enumerate().map(offer).min_by(|a, b| a.2.total_cmp(&b.2)).unwrap_or_default();
        let done = route.place(section, along);
        let left = route.sections[section..].iter().map(|section| section.line.length()).sum::<f32>() - along;
        let begins = before.is_none() && self.is_to_begin((done, f64::from(left)), cost, context);
        Some((route, if begins { (0, 0.0) } else { (section, along) }))
    }

    fn place_in_a_stage(&self, before: Option<&Cursor>, context: &mut Context) -> Option<(Arc<Route>, (usize, f32))> {
        let (tour, motion, turn_cost) = (self.tour(context), context.motion, context.spec().turning_radius());
        let (lap, shape) = (tour.length(), self.path.shape());
        let was_going_back = before.map(|before| (before.round() / before.lap_length).rem_euclid(1.0) > 0.5);
        let surcharge = |place: f64| match shape {
            // Where it ends where it began, its start wins.
            PathShape::Open => 0.5 * turn_cost * (place / lap) as f32,
            PathShape::ThereAndBack if was_going_back == Some(place < 0.5 * lap) => LOYALTY_RADII * turn_cost,
            _ => 0.0,
        };
        let (place, cost) = tour.nearest(motion.centre, (motion.pose.facing, turn_cost), surcharge);
        let begins = before.is_none() && self.is_to_begin((place, lap - place), cost, context);
        self.stage_at(if begins { 0.0 } else { place }, before, context)
    }

    fn stage_at(&self, place: f64, kept: Option<&Cursor>, context: &mut Context) -> Option<(Arc<Route>, (usize, f32))> {
        let tour = self.tour(context);
        let place = if tour.is_closed() { place.rem_euclid(tour.length()) } else { place };
        let has_it = |cursor: &&Cursor| cursor.route.stage.as_ref().is_some_and(|stage| stage.own.contains(&place));
        let kept = kept.filter(has_it).filter(|cursor| Self::is_suited(cursor, context));
        let route =
            kept.map(|cursor| cursor.route.clone()).or_else(|| context.fetch(self.order(context).stage_at(place)))?;
        let found = route.find(place);
        Some((route, found))
    }

    #[inline]
    fn is_suited(cursor: &Cursor, context: &Context) -> bool {
        cursor.suits.holds_for(context.spec(), context.up(), context.model().gravity())
    }
}
