//! The racing line as users hold it.

use std::sync::Arc;

use super::branch::{Branch, Fork};
use super::drawn::{self, Traced};
use super::lanes::{self, Across};
use super::optimise::Optimiser;
use super::pace::{duration, flat_out};
use super::track::Track;
use crate::error::{Error, Result};
use crate::geometry::{Point, Up, Vec2, Vec3, checked_point, shifts};
use crate::path::{Limits, Line, Path, PathShape, Place, Route, Station, Waypoint};
use crate::settings::{any, settings};
use crate::vehicle::{EARTH_GRAVITY, Handling, Model, VehicleSpec};

/// The line is optimised at points this many car lengths apart, or this share of the narrowest width if that is more.
const POINT_LENGTHS: f32 = 0.9;
const POINT_WIDTH_SHARE: f32 = 0.2;
const MOST_POINTS: f32 = 50_000.0;
/// It is driven through this many stations for each of those points.
const STATIONS_PER_POINT: f64 = 4.0;
/// A checkpoint is given within this many widths of the track.
const CHECKPOINT_WIDTHS: f32 = 5.0;
/// The shortest track, in car lengths.
const LEAST_LENGTHS: f32 = 5.0;

settings! {
    /// What a [`RacingLine`] depends on besides its track and its car.
    pub struct LineSettings {
        /// The world's up axis.
        up: Up = Up::Y, any();
        /// In m/s².
        gravity: f32 = EARTH_GRAVITY, 1.0e-3..=1.0e4;
        /// The room left between the car's side and the edge, in widths of the car. Raise it where the edge is a wall.
        margin: f32 = 0.15, 0.0..=10.0;
        /// How much of the end of an open stage lies past the finish, in metres. Cars that need more to stop in go
        /// straight on from its end.
        run_off: f32 = 0.0, 0.0..=100_000.0;
    }
}

/// The quickest way round a track, for one size and kind of car.
///
/// Work it out once, while the level loads. Clones are cheap and share it. Other cars can race on it, each at its
/// own speeds, so make it for the widest of the field.
#[derive(Clone, Debug)]
pub struct RacingLine(Arc<Shared>);

#[derive(Clone, Debug)]
struct Shared {
    line: Line,
    /// For each station, the lanes' offsets and the speed of the car that it was made for.
    lanes: Vec<Across>,
    speeds: Vec<f32>,
    lap_time: f32,
    settings: LineSettings,
    /// What it was made from.
    track: Path,
    model: Model,
    is_drawn: bool,
    forks: Vec<Fork>,
    /// Metres from the start, in order.
    checkpoints: Vec<f32>,
}

impl PartialEq for RacingLine {
    /// Whether one is a clone of the other.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl RacingLine {
    /// The line on `track`, a loop or an open stage whose waypoints all have edges. A loop's start and finish is at
    /// its first waypoint. Heights, banking, grip and speed limits count; waits do not.
    pub fn new(track: &Path, spec: &VehicleSpec) -> Result<Self> {
        Self::with_settings(track, spec, LineSettings::default())
    }

    /// The same, with other settings than the defaults.
    pub fn with_settings(track: &Path, spec: &VehicleSpec, settings: LineSettings) -> Result<Self> {
        Self::with_handling(track, spec, &Handling::new(), settings)
    }

    /// The same, for a car whose grip, lock or power vary with speed as its `handling` says.
    pub fn with_handling(
        track: &Path,
        spec: &VehicleSpec,
        handling: &Handling,
        settings: LineSettings,
    ) -> Result<Self> {
        Self::draw(track, &Model::new(spec, settings.gravity).with_handling(handling), settings, None)
    }

    /// The line that a designer drew or a player recorded, as it is: only jitter is smoothed away. Cars still have the
    /// width of `track` to pass in. `drawn` must stay on the track and go once along it, and its speed limits count.
    pub fn as_drawn(track: &Path, drawn: &Path, spec: &VehicleSpec, settings: LineSettings) -> Result<Self> {
        Self::draw(track, &Model::new(spec, settings.gravity), settings, Some(drawn))
    }

    fn draw(path: &Path, model: &Model, settings: LineSettings, drawn: Option<&Path>) -> Result<Self> {
        let spec = &model.shape();
        let spacing = f64::from(point_spacing(path, spec)?);
        let route = Route::shared(path, spec, settings.up, settings.gravity);
        let [section] = &route.sections[..] else {
            return Err(Error::invalid("track", "doubles back on itself, where a car would have to turn round"));
        };
        if section.line.length() < LEAST_LENGTHS * spec.length {
            return Err(Error::invalid("track", format!("must be at least {LEAST_LENGTHS} times as long as the car")));
        }
        let track = Track::new(path, settings.up, &section.line, model);
        let margin = (0.5 + settings.margin) * spec.width;
        let optimiser = Optimiser { track: &track, spec, model, margin, spacing };
        let traced = drawn.map(|drawn| Traced::new(drawn, &track, spec, settings)).transpose()?;
        let coarse = traced.as_ref().map_or_else(|| optimiser.line(), |traced| traced.draft(&track, spacing));
        let (mut fine, places) = track.draw(&coarse.knots, spacing / STATIONS_PER_POINT);
        traced.iter().for_each(|traced| traced.post_limits(&mut fine));
        let (lanes, speeds) = (lanes::offsets(&optimiser, &coarse, &places), optimiser.speeds(&fine));
        let line = Line::new(fine.stations, fine.spacing as f32, fine.looped, model);
        if !line.is_loop() && settings.run_off >= line.length() {
            return Err(Error::invalid("run_off", format!("must be less than the stage's {:.0} m", line.length())));
        }
        let lap_time = duration(&speeds, line.spacing(), line.is_loop());
        let (track, model, forks, checkpoints) = (path.clone(), model.clone(), Vec::new(), Vec::new());
        Ok(Self(Arc::new(Shared {
            line,
            lanes,
            speeds,
            lap_time,
            settings,
            track,
            model,
            is_drawn: drawn.is_some(),
            forks,
            checkpoints,
        })))
    }

    /// With one more way round a part of the track. Each takes as long to work out as the line did.
    pub fn with_branch(mut self, branch: &Branch) -> Result<Self> {
        let Shared { track, model, settings, .. } = &*self.0;
        let way = branch.spliced_into(track, settings.up)?;
        let mut fork = Fork::new(branch, &self, Self::draw(&way, model, *settings, None)?);
        if self.0.is_drawn {
            let drawn = drawn::through(&fork, &self)?;
            fork = Fork::new(branch, &self, Self::draw(&way, model, *settings, Some(&drawn))?);
        }
        Arc::make_mut(&mut self.0).forks.push(fork);
        Ok(self)
    }

    /// With a checkpoint across the track beside each of these points, in place of any that it had. A car gets no
    /// further in the race than one that it has not gone through, unless it passed that on a branch.
    pub fn with_checkpoints(mut self, points: impl IntoIterator<Item = impl Into<Point>>) -> Result<Self> {
        let along = |(index, point): (usize, Point)| {
            let Place { along, station, .. } = self.locate(checked_point("checkpoint", point)?);
            let away = (self.up().plan(point.coords).xy() - station.pose.at).norm();
            let is_beside = away < CHECKPOINT_WIDTHS * (station.left + station.right);
            is_beside
                .then_some(along)
                .ok_or_else(|| Error::invalid(format!("checkpoint {index}"), format!("is {away:.0} m from the track")))
        };
        let mut checkpoints =
            points.into_iter().map(Into::into).enumerate().map(along).collect::<Result<Vec<f32>>>()?;
        checkpoints.sort_by(f32::total_cmp);
        Arc::make_mut(&mut self.0).checkpoints = checkpoints;
        Ok(self)
    }

    /// The point of the line that is `distance` metres from the start.
    pub fn point_at(&self, distance: f32) -> Point {
        let station = self.0.line.at(distance);
        self.up().point(station.pose.at, station.height)
    }

    /// The nearest place of the line, on the level of `point`.
    pub(crate) fn locate(&self, point: Point) -> Place {
        let at = self.up().plan(point.coords);
        self.0.line.project(at.xy(), self.0.line.nearest(at, Vec2::zeros(), 0.0).0)
    }

    /// Whether a place is on the track as the game gave it, which is wider at sharp corners than the line's own edges.
    pub(super) fn covers(&self, at: Vec3) -> bool {
        let (points, plan) = (self.0.track.waypoints(), |point: &Waypoint| self.up().plan(point.position().coords));
        points.iter().zip(points[1..].iter().chain(self.is_loop().then(|| &points[0]))).any(|(from, to)| {
            let (side, offset) = (plan(to) - plan(from), at - plan(from));
            let share = (offset.xy().dot(&side.xy()) / side.xy().norm_squared().max(f32::EPSILON)).clamp(0.0, 1.0);
            let edge = |point: &Waypoint| {
                point.edges().map_or(0.0, |(left, right)| if side.xy().perp(&offset.xy()) > 0.0 { left } else { right })
            };
            let (away, room) = (offset - side * share, edge(from) + (edge(to) - edge(from)) * share);
            away.xy().norm() <= room && away.z.abs() < room
        })
    }

    pub(crate) fn forks(&self) -> &[Fork] {
        &self.0.forks
    }

    pub(super) fn checkpoints(&self) -> &[f32] {
        &self.0.checkpoints
    }

    /// The seconds that another car would take for a lap, at up to `top` m/s.
    pub(crate) fn lap_time_of(&self, model: &Model, top: f32) -> f32 {
        let (stations, spacing, looped) = self.0.line.once_round();
        let own = Line::new(stations.to_vec(), spacing, looped, model);
        duration(&flat_out(own.once_round(), (&Limits::new(model), 1.0), f32::INFINITY, top), spacing, looped)
    }

    /// From the start to the finish, in metres on the map.
    pub fn length(&self) -> f32 {
        self.0.line.length() - if self.is_loop() { 0.0 } else { self.0.settings.run_off }
    }

    /// Whether it is a circuit, and not an open stage.
    pub fn is_loop(&self) -> bool {
        self.0.line.is_loop()
    }

    /// The seconds that its car should take for a flying lap, or for the whole of an open stage.
    pub fn lap_time(&self) -> f32 {
        self.0.lap_time
    }

    /// The speed of its car on such a lap, in m/s, `distance` metres from the start.
    pub fn speed_at(&self, distance: f32) -> f32 {
        self.0.speeds[self.index(self.station_at(distance))]
    }

    /// The line as a path with the track's edges, banking, grip and marks: to draw, to save, or for `FollowPath`.
    pub fn to_path(&self) -> Result<Path> {
        let waypoint = |station: &Station| {
            let plain = Waypoint::new(self.up().point(station.pose.at, station.height));
            let edged = plain.with_edges(station.left.max(0.0), station.right.max(0.0));
            let banked = if station.bank == 0.0 { edged } else { edged.with_bank(station.bank) };
            let marked = banked.with_jump(station.is_flown).with_no_respawn(station.bars_respawn);
            if station.grip == 1.0 { marked } else { marked.with_grip(station.grip) }
        };
        let path = Path::from_waypoints(self.0.line.stations()[..self.0.lanes.len()].iter().map(waypoint))?;
        Ok(if self.is_loop() { path.looped() } else { path })
    }

    pub(crate) fn line(&self) -> &Line {
        &self.0.line
    }

    pub(crate) fn up(&self) -> Up {
        self.0.settings.up
    }

    /// The number of the station at or before `distance`, counting on through the laps.
    pub(crate) fn station_at(&self, distance: impl Into<f64>) -> i64 {
        (distance.into() / self.spacing()).floor() as i64
    }

    /// Exact enough that hours of laps add up.
    pub(crate) fn spacing(&self) -> f64 {
        f64::from(self.0.line.length()) / (self.0.line.stations().len() - 1) as f64
    }

    fn index(&self, number: i64) -> usize {
        let count = self.0.lanes.len() as i64;
        (if self.is_loop() { number.rem_euclid(count) } else { number.clamp(0, count - 1) }) as usize
    }

    /// A station by its number. Past its ends, an open stage runs straight on.
    pub(crate) fn station(&self, number: i64) -> Station {
        let index = self.index(number);
        let mut station = self.0.line.stations()[index];
        if !self.is_loop() && number != index as i64 {
            let beyond: Vec2 = station.pose.facing * ((number - index as i64) as f32 * self.0.line.spacing());
            (station.pose.at, station.curvature) = (station.pose.at + beyond, 0.0);
        }
        station
    }

    pub(crate) fn lanes(&self, number: i64) -> &Across {
        &self.0.lanes[self.index(number)]
    }
}

/// Checks that `track` can be raced on, and says how closely to work on it.
fn point_spacing(track: &Path, spec: &VehicleSpec) -> Result<f32> {
    if track.shape() == PathShape::ThereAndBack {
        return Err(Error::invalid("track", "must be a loop or an open stage, not there and back"));
    }
    let mut narrowest = f32::INFINITY;
    for (index, waypoint) in track.waypoints().iter().enumerate() {
        let refusal = |cause: String| Error::invalid(format!("track waypoint {index}"), cause);
        let (left, right) = waypoint.edges().ok_or_else(|| refusal("has no edges: give the track a width".into()))?;
        if left + right < spec.width {
            return Err(refusal(format!("is {} m wide, and the car is {} m", left + right, spec.width)));
        }
        narrowest = narrowest.min(left + right);
    }
    let spacing = (POINT_LENGTHS * spec.length).max((POINT_WIDTH_SHARE * narrowest).min(4.0 * spec.length));
    if track.length() > MOST_POINTS * spacing {
        return Err(Error::invalid(
            "track",
            format!("is longer than {:.0} m, the most for this car", MOST_POINTS * spacing),
        ));
    }
    Ok(spacing)
}

shifts!(RacingLine: 0);
shifts!(Shared: line, track, forks);
