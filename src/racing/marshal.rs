//! How far a car has really raced: through branches and checkpoints, and which way round.

use super::{Odometer, RacingLine};
use crate::context::EventKind;
use crate::geometry::{Vec2, Vec3, length, shifts};
use crate::path::Place;

/// In widths of the track: how far past an edge a checkpoint and a branch reach, and how far inside a car is back on.
const GATE: f32 = 0.5;
const VERGE: f32 = 0.25;
const BACK_ON: f32 = 0.03;
/// A car is going the wrong way once it has lost the first many widths, until it has gained the second.
const WRONG_WAY: (f32, f32) = (3.0, 0.5);
/// Between two readings, a car that drove along the track got no more than this many times as far as it moved.
const MOST_GAIN: f32 = 2.0;
/// A car that has missed a checkpoint is held this many metres short of it.
const SHORT: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Marshal {
    /// Where it is on the main line, or where it counts as being while it is on a branch.
    pub odometer: Odometer,
    /// The index of that branch, and the place along its line.
    pub branch: Option<(usize, f32)>,
    /// The metres from the start that count.
    pub distance: f64,
    pub is_off_track: bool,
    pub is_wrong_way: bool,
    pub missed: Option<usize>,
    /// The furthest that it has been, or while it goes the wrong way the least far.
    turning_point: f64,
}

shifts!(Marshal: odometer);

/// How many widths of the track a place is past the nearer edge; negative on the track.
fn beyond_edge(Place { offset, station, .. }: &Place) -> f32 {
    (offset - station.left).max(-offset - station.right) / (station.left + station.right)
}

impl Marshal {
    pub fn new(odometer: Odometer) -> Self {
        let (distance, is_off_track) = (odometer.distance, beyond_edge(&odometer.place) > 0.0);
        Self {
            odometer,
            branch: None,
            distance,
            is_off_track,
            is_wrong_way: false,
            missed: None,
            turning_point: distance,
        }
    }

    /// For a car that had `distance` to its name. If it was held at a checkpoint, it still is.
    pub fn resumed(racing: &RacingLine, distance: f64) -> Self {
        let mut marshal = Self::new(Odometer::reading(racing, distance));
        let past = distance + 2.0 * SHORT;
        marshal.credit(racing, (distance, past), false, |_| {});
        let odometer = marshal.missed.map_or(marshal.odometer, |_| Odometer::reading(racing, past));
        Self { odometer, distance, ..marshal }
    }

    pub fn advance(&mut self, racing: &RacingLine, (at, facing): (Vec3, Vec2), mut tell: impl FnMut(EventKind)) {
        let (before, was_on_branch) = (self.odometer, self.branch.is_some());
        let place = self.follow(racing, at, facing);
        let (width, now) = (place.station.left + place.station.right, self.odometer.distance);
        let (gained, moved) = ((now - before.distance) as f32, length(at.xy() - before.at));
        let is_by_branch = was_on_branch || self.branch.is_some();
        let has_driven = is_by_branch || gained.abs() <= MOST_GAIN * moved + VERGE * width;

        let is_off = beyond_edge(&place) > if self.is_off_track { -BACK_ON } else { 0.0 }
            && (self.is_off_track
                || !racing.forks().iter().map(|fork| &fork.line).chain([racing]).any(|way| way.covers(at)));
        if !std::mem::replace(&mut self.is_off_track, is_off) && is_off {
            tell(EventKind::OffTrack);
        }
        let back = (self.turning_point - now) as f32 * if self.is_wrong_way { -1.0 } else { 1.0 };
        if back < 0.0 || !has_driven || moved > width {
            self.turning_point = now;
        } else if back > width * if self.is_wrong_way { WRONG_WAY.1 } else { WRONG_WAY.0 } {
            (self.is_wrong_way, self.turning_point) = (!self.is_wrong_way, now);
            self.is_wrong_way.then(|| tell(EventKind::WrongWay));
        }

        let lap = if racing.is_loop() { f64::from(racing.line().length()) } else { f64::INFINITY };
        let forfeited = if racing.is_loop() { ((now - self.distance) / lap).round() * lap } else { 0.0 };
        let is_fair = has_driven && (is_by_branch || beyond_edge(&place) < GATE);
        self.credit(racing, (before.distance - forfeited, now - forfeited), is_fair, tell);
    }

    /// Moves the odometer, and gives the place on the main line or on the branch that the car is on.
    fn follow(&mut self, racing: &RacingLine, at: Vec3, facing: Vec2) -> Place {
        let on_branch = |index: usize, guess: f32, verge: f32| {
            let fork = racing.forks().get(index)?;
            let place = fork.line.line().project(at.xy(), guess);
            let share = fork.own.entered_by(&fork.line, place.along) / fork.own.span;
            let is_level = (place.station.height - at.z).abs() < place.station.left + place.station.right;
            ((0.0..1.0).contains(&share) && beyond_edge(&place) < verge && is_level).then_some((index, place, share))
        };
        let so_far = self.odometer.distance;
        let found = self.branch.and_then(|(index, along)| on_branch(index, along, VERGE)).or_else(|| {
            self.odometer.advance(racing, at, facing);
            let mut forks = racing.forks().iter().enumerate().filter(|_| beyond_edge(&self.odometer.place) > 0.0);
            forks.find_map(|(index, fork)| on_branch(index, fork.line.line().nearest(at, Vec2::zeros(), 0.0).0, 0.0))
        });
        self.branch = found.map(|(index, place, _)| (index, place.along));
        let Some((index, place, share)) = found else { return self.odometer.place };
        let (main, lap) = (racing.forks()[index].main, f64::from(racing.line().length()));
        let along = f64::from(main.from + share * main.span);
        let laps = if racing.is_loop() { ((so_far - along) / lap).round() } else { 0.0 };
        self.odometer = Odometer { at: at.xy(), ..Odometer::reading(racing, laps * lap + along) };
        place
    }

    /// Counts a move between two distances, as far as the first checkpoint that it has not gone through.
    fn credit(&mut self, racing: &RacingLine, (from, to): (f64, f64), is_fair: bool, mut tell: impl FnMut(EventKind)) {
        let lap = f64::from(racing.line().length());
        let ahead = racing.checkpoints().iter().enumerate().map(|(index, &along)| {
            let laps =
                if racing.is_loop() { ((self.distance - f64::from(along)) / lap).floor().max(-1.0) + 1.0 } else { 0.0 };
            (index, laps * lap + f64::from(along))
        });
        let passed = ahead.filter(|&(_, gate)| self.distance < gate && gate <= to && !(is_fair && from < gate));
        let missed = passed.min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((index, _)) = missed.filter(|&(index, _)| self.missed != Some(index)) {
            tell(EventKind::MissedCheckpoint(index));
        }
        (self.missed, self.distance) = (missed.map(|(index, _)| index), missed.map_or(to, |(_, gate)| gate - SHORT));
    }
}
