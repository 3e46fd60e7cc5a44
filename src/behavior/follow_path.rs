//! Passive pathfinding: drives the waypoints that it is given.

mod cursor;
mod joining;
mod record;

use cursor::Cursor;

use super::Behavior;
use crate::context::Custody;
use crate::context::{Context, EventKind, Progress, Proposal, Status};
use crate::geometry::length;
use crate::navigate::{Manoeuvre, Manoeuvring};
use crate::path::{Path, PathShape, Place};
use crate::plan::Goal;

/// A car is at a stop when it is within this many metres of it and slower than this many m/s, for a sedan.
const STOP_WINDOW: f32 = 0.1;
const STOPPED_SPEED: f32 = 0.1;
/// It has arrived within this many metres of the end.
const ARRIVAL_TOLERANCE: f32 = 0.4;
/// How long it waits before it tries again for an end that it cannot get to.
const RETRY_SECONDS: f64 = 5.0;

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
    /// The car has been moved since the cursor last found it.
    is_astray: bool,
    /// It is not driven in stages, however long it is.
    is_whole: bool,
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
            is_astray: false,
            is_whole: false,
        }
    }

    /// Stops after this many laps of a loop, or round trips of a there-and-back path.
    pub fn with_laps(self, laps: u32) -> Self {
        Self { laps: Some(laps), ..self }
    }

    /// For trials, which have time to spare and must all drive the very same line.
    #[cfg(feature = "rapier")]
    pub(crate) fn in_one_piece(self) -> Self {
        Self { is_whole: true, ..self }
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

    /// Moves the cursor to the car, and returns where its rear axle is.
    fn advance(&mut self, cursor: &mut Cursor, context: &mut Context) -> Place {
        let (line, lead) = (&cursor.line, context.spec().axle_to_centre());
        let place = line.project(context.motion.pose.at, cursor.along - lead + context.motion.speed * context.step());
        let moved = line.between(cursor.along, place.along + lead);
        let before = cursor.stage().is_some().then(|| cursor.round());
        (cursor.along, cursor.to_mark) = (place.along + lead, cursor.to_mark - moved);
        self.travelled += before.map_or(f64::from(moved), |before| cursor.round() - before);
        while cursor.to_mark <= 0.0 && cursor.waiting_mark != Some(cursor.mark) {
            cursor.pass_mark(&self.path, context);
        }
        if self.to_lap(cursor) <= 0.0 {
            self.finish_lap(context);
        }
        place
    }

    fn finish_lap(&mut self, context: &mut Context) {
        self.laps_done += 1;
        context.emit(EventKind::Lap { laps: self.laps_done, seconds: (context.time() - self.lap_began) as f32 });
        self.lap_began = context.time();
    }

    /// The metres until it next completes a lap.
    fn to_lap(&self, cursor: &Cursor) -> f64 {
        let is_open = self.path.shape() == PathShape::Open;
        if is_open { f64::INFINITY } else { f64::from(self.laps_done + 1) * cursor.lap_length - self.travelled }
    }

    fn remaining(&self, cursor: &Cursor) -> f64 {
        match (self.path.shape(), self.laps) {
            (PathShape::Open, _) => cursor.lap_length - cursor.round(),
            (_, Some(laps)) => f64::from(laps) * cursor.lap_length - self.travelled,
            (_, None) => f64::INFINITY,
        }
    }

    fn drive(&mut self, cursor: &mut Cursor, context: &mut Context) -> Proposal {
        let place = self.advance(cursor, context);
        let remaining = self.remaining(cursor);
        context.mind.progress = Some(Progress {
            travelled: self.travelled as f32,
            remaining: remaining.max(0.0) as f32,
            laps: self.laps_done,
        });
        let remaining = cursor.distance_on(remaining);
        let line = &cursor.line;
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
            context.rest_within(self.to_lap(cursor) as f32);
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
        } else if cursor.is_cut_short(self.tour(context)) {
            return Proposal::Stop(Status::Planning);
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
        self.is_astray |= context.mind.custody == Custody::Moved;
        if self.is_astray || self.cursor.as_ref().is_none_or(|cursor| Self::wants_another_route(cursor, context)) {
            self.find_place(context);
        }
        // Until a better route is ready, the one that it has will do.
        let Some(mut cursor) = self.cursor.take_if(|_| !self.is_astray) else {
            return Proposal::Stop(Status::Planning);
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
