//! Passive pathfinding: drives the waypoints that it is given.

mod record;

use std::hint::black_box;
use std::sync::Arc;

use super::Behavior;
use crate::context::Custody;
use crate::context::{Context, EventKind, Progress, Proposal, Status};
use crate::geometry::{length, shifts};
use crate::navigate::{Manoeuvre, Manoeuvring};
use crate::path::{Path, PathShape, Place, Route, Section};
use crate::plan::Goal;

/// A car is at a stop when it is within this many metres of it and slower than this many m/s, for a sedan.
const STOP_WINDOW: f32 = 0.1;
const STOPPED_SPEED: f32 = 0.1;
/// It has arrived within this many metres of the end.
const ARRIVAL_TOLERANCE: f32 = 0.4;
/// How long it waits before it tries again for an end that it cannot get to.
const RETRY_SECONDS: f64 = 5.0;
/// A car within this many lengths of both ends of a path begins it, if the path is this many times longer than that.
const START_LENGTHS: f32 = 3.0;
const ROUND_TRIP_FACTOR: f32 = 2.0;

/// Follows a [`Path`]: joins it at the nearest sensible place, drives it as fast as grip and limits allow, and
/// stops at its end.
///
/// A loop, or a there-and-back path, is driven for ever unless [`with_laps`](Self::with_laps) says otherwise; the
/// car then stops where it joined.
#[derive(Clone, Debug)]
pub struct FollowPath {
    path: Path,
    laps: Option<u32>,
    cursor: Option<Cursor>,
    /// Where the cursor was when it was saved.
    bookmark: Option<record::Bookmark>,
    /// Metres along the route since joining it. It is `f64` so that hours of laps lose nothing.
    travelled: f64,
    laps_done: u32,
    lap_began: f64,
    /// When the wait that is under way ends.
    leaves_at: Option<f64>,
    /// Makes up the last of the way, when the car comes to its end beside the line.
    last_metres: Option<Box<Manoeuvre>>,
    arrived: bool,
    /// From the rear axle to the centre of the car, in metres.
    lead: f32,
}

/// Where the car is on its route. Distances are those of the car's centre.
#[derive(Clone, Debug)]
struct Cursor {
    route: Arc<Route>,
    section: usize,
    along: f32,
    /// The next waypoint in the section, and the next with a wait.
    mark: usize,
    waiting_mark: Option<usize>,
    /// The distance to the next waypoint.
    to_mark: f32,
    lap_length: f32,
}

impl FollowPath {
    /// Orders to follow `path`.
    pub fn new(path: Path) -> Self {
        Self {
            path,
            laps: None,
            cursor: None,
            bookmark: None,
            travelled: 0.0,
            laps_done: 0,
            lap_began: 0.0,
            leaves_at: None,
            last_metres: None,
            arrived: false,
            lead: 0.0,
        }
    }

    /// Stops after this many laps of a loop, or round trips of a there-and-back path.
    pub fn with_laps(self, laps: u32) -> Self {
        Self { laps: Some(laps), ..self }
    }

    /// The path that it follows.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many laps it was told to drive.
    pub fn laps(&self) -> Option<u32> {
        self.laps
    }

    /// Changes the [`laps`](Self::laps), as when the flag falls early. It is too late once it has arrived.
    pub fn set_laps(&mut self, laps: Option<u32>) {
        self.laps = laps;
    }

    /// Changes the path under the car, which rejoins it and keeps its count of laps.
    pub fn set_path(&mut self, path: Path) {
        if path != self.path {
            (self.path, self.cursor, self.leaves_at, self.last_metres, self.arrived) = (path, None, None, None, false);
            self.bookmark = None;
        }
    }

    /// See `Driver::warm`.
    #[inline]
    pub(crate) fn warm(&self) {
        if let Some(cursor) = self.cursor.as_ref().filter(|_| !self.arrived) {
            black_box((
                self.path.shape(),
                self.travelled,
                cursor.route.up(),
                cursor.section().marks.get(cursor.mark).copied(),
            ));
            cursor.section().line.warm(cursor.along - self.lead);
        }
    }

    /// Finds the car's place afresh, counting any way that it was carried as travelled.
    fn join(&mut self, context: &Context, before: Option<Cursor>) -> Cursor {
        let (spec, motion, world) = (context.spec(), context.motion, context.world);
        let gravity = context.model().gravity();
        let kept = before.as_ref().map(|cursor| &cursor.route).filter(|route| route.suits(spec, world.up, gravity));
        let route = kept.cloned().unwrap_or_else(|| Route::shared(&self.path, spec, world.up, gravity));
        let turn_cost = spec.turning_radius();
        let offer = |(index, section): (usize, &Section)| {
            let (along, cost) = section.line.nearest(motion.centre, motion.pose.facing, turn_cost);
            // A car that has been moved stays on its way out, or on its way back, whichever way it now faces.
            let loyalty =
                if before.as_ref().is_some_and(|before| before.section == index) { 3.0 * turn_cost } else { 0.0 };
            (index, along, cost - loyalty)
        };
        let (mut section, mut along, cost) =
            route.sections.iter().enumerate().map(offer).min_by(|a, b| a.2.total_cmp(&b.2)).unwrap_or_default();
        // A round trip ends where it begins, and a car that is given it there is meant to drive it.
        let (start, near) = (route.sections[0].line.at(0.0), START_LENGTHS * spec.length);
        let lengths = route.sections.iter().map(|section| section.line.length());
        let (done, left) =
            (lengths.clone().take(section).sum::<f32>() + along, lengths.skip(section).sum::<f32>() - along);
        let is_at_start = (start.pose.at.push(start.height) - motion.centre).norm() < cost + near;
        let is_new = before.is_none() && self.travelled == 0.0 && self.path.shape() == PathShape::Open;
        if is_new && is_at_start && left < near && done > ROUND_TRIP_FACTOR * near {
            (section, along) = (0, 0.0);
        }
        let along = route.sections[section].line.project(motion.centre.xy(), along).along;
        let lap_length = route.sections.iter().map(|section| section.line.length()).sum();
        let mut cursor = Cursor { route, section, along, mark: 0, waiting_mark: None, to_mark: 0.0, lap_length };
        cursor.find_marks(&self.path);
        match before {
            Some(before) => {
                let carried = cursor.round() - before.round();
                let laps = if self.path.shape() == PathShape::Open { 0.0 } else { (carried / lap_length).round() };
                self.travelled *= f64::from(lap_length / before.lap_length);
                self.travelled += f64::from(carried - laps * lap_length);
            }
            None if self.travelled == 0.0 => self.lap_began = world.time,
            None => {}
        }
        cursor
    }

    /// Moves the cursor to the car, and returns where its rear axle is.
    fn advance(&mut self, cursor: &mut Cursor, context: &mut Context) -> Place {
        let (line, lead) = (&cursor.section().line, context.spec().axle_to_centre());
        let place = line.project(context.motion.pose.at, cursor.along - lead + context.motion.speed * context.step());
        let moved = line.between(cursor.along, place.along + lead);
        (cursor.along, self.lead) = (place.along + lead, lead);
        cursor.to_mark -= moved;
        self.travelled += f64::from(moved);
        while cursor.to_mark <= 0.0 && cursor.waiting_mark != Some(cursor.mark) {
            cursor.pass_mark(&self.path, context);
        }
        if self.path.shape() != PathShape::Open
            && self.travelled >= f64::from(self.laps_done + 1) * f64::from(cursor.lap_length)
        {
            self.finish_lap(context);
        }
        place
    }

    fn finish_lap(&mut self, context: &mut Context) {
        self.laps_done += 1;
        context.emit(EventKind::Lap { laps: self.laps_done, seconds: (context.time() - self.lap_began) as f32 });
        self.lap_began = context.time();
    }

    fn remaining(&self, cursor: &Cursor) -> f32 {
        match (self.path.shape(), self.laps) {
            (PathShape::Open, _) => cursor.lap_length - cursor.round(),
            (_, Some(laps)) => (f64::from(laps) * f64::from(cursor.lap_length) - self.travelled) as f32,
            (_, None) => f32::INFINITY,
        }
    }

    fn drive(&mut self, cursor: &mut Cursor, context: &mut Context) -> Proposal {
        let place = self.advance(cursor, context);
        let remaining = self.remaining(cursor);
        context.mind.progress =
            Some(Progress { travelled: self.travelled as f32, remaining: remaining.max(0.0), laps: self.laps_done });
        let line = &cursor.section().line;
        let to_turn = if line.is_loop() { f32::INFINITY } else { line.length() - cursor.along };
        let to_wait = cursor.waiting_mark.map_or(f32::INFINITY, |mark| cursor.distance_to(mark));
        let stop = remaining.min(to_turn).min(to_wait);
        let ability = &context.core.ability;
        let window = STOP_WINDOW * ability.scale.min(1.0);
        if let Some(manoeuvre) = &mut self.last_metres {
            match manoeuvre.advance(context) {
                Manoeuvring::Planning => return Proposal::Stop(Status::Planning),
                Manoeuvring::Drive(intent) => return intent.into(),
                Manoeuvring::Done => return self.arrive(context),
                Manoeuvring::Failed => {
                    if context.time() >= *self.leaves_at.get_or_insert(context.time() + RETRY_SECONDS) {
                        (self.last_metres, self.leaves_at) = (None, None);
                    }
                    return Proposal::Stop(Status::Blocked);
                }
            }
        }
        if stop > window || context.motion.speed.abs() > STOPPED_SPEED * ability.speed_scale {
            return context.follow(line, place, stop).into();
        }
        if let Some(mark) = cursor.waiting_mark.filter(|&mark| mark == cursor.mark && to_wait <= window) {
            let seconds = self.path.waypoints()[cursor.section().marks[mark].1].wait().unwrap_or(0.0);
            if context.time() >= *self.leaves_at.get_or_insert(context.time() + f64::from(seconds)) {
                self.leaves_at = None;
                cursor.pass_mark(&self.path, context);
            }
        } else if cursor.to_mark <= window {
            cursor.pass_mark(&self.path, context);
        } else if remaining <= window {
            let (at, tolerance) =
                (line.at(cursor.along + remaining).pose.at, ARRIVAL_TOLERANCE * ability.scale.min(1.0));
            if length(at - context.motion.centre.xy()) <= tolerance {
                return self.arrive(context);
            }
            self.last_metres = Some(Box::new(Manoeuvre::new(Goal::Point { at, tolerance })));
        } else {
            self.travelled += f64::from(to_turn);
            cursor.turn_round(&self.path);
        }
        Proposal::Stop(Status::Waiting)
    }

    fn arrive(&mut self, context: &mut Context) -> Proposal {
        if self.path.shape() != PathShape::Open && self.laps.is_some_and(|laps| self.laps_done < laps) {
            self.finish_lap(context);
        }
        context.mind.progress =
            Some(Progress { travelled: self.travelled as f32, remaining: 0.0, laps: self.laps_done });
        self.arrived = true;
        Proposal::Stop(Status::Arrived)
    }
}

impl Behavior for FollowPath {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        if self.arrived {
            return Proposal::Stop(Status::Arrived);
        }
        let mut cursor = match self.cursor.take() {
            Some(cursor)
                if context.mind.custody != Custody::Moved
                    && cursor.route.suits(context.spec(), context.up(), context.model().gravity()) =>
            {
                cursor
            }
            before => self.resume(context).unwrap_or_else(|| self.join(context, before)),
        };
        let proposal = self.drive(&mut cursor, context);
        self.cursor = Some(cursor);
        proposal
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some_and(|current| current.laps == self.laps && current.path == self.path)
    }

    shifts_origin_of!(path, cursor, last_metres);
}

impl Cursor {
    fn section(&self) -> &Section {
        &self.route.sections[self.section]
    }

    /// The distance from the start of the route.
    fn round(&self) -> f32 {
        self.route.sections[..self.section].iter().map(|section| section.line.length()).sum::<f32>() + self.along
    }

    fn distance_to(&self, mark: usize) -> f32 {
        let Section { line, marks } = self.section();
        self.to_mark + marks[mark].0 - marks[self.mark].0 + if mark < self.mark { line.length() } else { 0.0 }
    }

    /// Looks up the next waypoint after a jump. One that the car is all but at still lies ahead.
    fn find_marks(&mut self, path: &Path) {
        let Section { line, marks } = &self.route.sections[self.section];
        self.mark = marks.partition_point(|mark| mark.0 < self.along - line.spacing());
        let mut from = self.along;
        if line.is_loop() && self.mark == marks.len() {
            (self.mark, from) = (0, from - line.length());
        }
        self.to_mark = marks.get(self.mark).map_or(f32::INFINITY, |mark| mark.0 - from);
        self.find_wait(path);
    }

    fn find_wait(&mut self, path: &Path) {
        let Section { line, marks } = self.section();
        let mut ahead = (self.mark..marks.len()).chain(0..if line.is_loop() { self.mark } else { 0 });
        self.waiting_mark = ahead.find(|&mark| path.waypoints()[marks[mark].1].wait().is_some());
    }

    fn pass_mark(&mut self, path: &Path, context: &mut Context) {
        let Section { line, marks } = &self.route.sections[self.section];
        let (passed, (at, waypoint)) = (self.mark, marks[self.mark]);
        context.emit(EventKind::Waypoint(waypoint));
        self.mark = if line.is_loop() { (passed + 1) % marks.len() } else { passed + 1 };
        let seam = if self.mark <= passed { line.length() } else { 0.0 };
        self.to_mark += marks.get(self.mark).map_or(f32::INFINITY, |next| next.0 - at + seam);
        if self.waiting_mark == Some(passed) {
            self.find_wait(path);
        }
    }

    /// Goes on to the next section, whose first waypoint is the one just passed.
    fn turn_round(&mut self, path: &Path) {
        self.section = (self.section + 1) % self.route.sections.len();
        (self.along, self.mark) = (0.0, 1);
        self.to_mark = self.section().marks.get(1).map_or(f32::INFINITY, |mark| mark.0);
        self.find_wait(path);
    }
}

shifts!(Cursor: route);
