use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::route::RouteCache;
use crate::error::{Error, Result, in_range};
use crate::geometry::{OriginShift, Point, Shift, Vector, checked_point, shifts};
use crate::vehicle::SURFACE_GRIPS;

/// The most waypoints in one path.
pub(crate) const MAX_WAYPOINTS: usize = 1_000_000;
/// The longest path, in metres.
const MAX_LENGTH: f32 = 500_000.0;
/// Waypoints nearer than this many metres are in the same place.
pub(crate) const SAME_PLACE: f32 = 1.0e-3;
const MAX_EDGE_METRES: f32 = 10_000.0;
const MAX_BANK_DEGREES: f32 = 60.0;
const MAX_WAIT_SECONDS: f32 = 1.0e6;

/// A point of a [`Path`], with what holds there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    pub(super) at: Point,
    pub(super) edges: Option<(f32, f32)>,
    pub(super) speed_limit: Option<f32>,
    pub(super) wait: Option<f32>,
    /// In degrees, as in files, so that saving loses nothing.
    pub(super) bank: Option<f32>,
    pub(super) grip: Option<f32>,
    pub(super) jump: bool,
    pub(super) no_respawn: bool,
}

impl Waypoint {
    /// A plain waypoint on the ground.
    pub fn new(at: impl Into<Point>) -> Self {
        Self {
            at: at.into(),
            edges: None,
            speed_limit: None,
            wait: None,
            bank: None,
            grip: None,
            jump: false,
            no_respawn: false,
        }
    }

    /// With the distances to the road's left and right edges, in metres.
    pub fn with_edges(self, left: f32, right: f32) -> Self {
        Self { edges: Some((left, right)), ..self }
    }

    /// With a limit in m/s on the stretch from here to the next waypoint.
    pub fn with_speed_limit(self, limit: f32) -> Self {
        Self { speed_limit: Some(limit), ..self }
    }

    /// With a stop of this many seconds here.
    pub fn with_wait(self, seconds: f32) -> Self {
        Self { wait: Some(seconds), ..self }
    }

    /// With the road's sideways tilt, in radians (degrees in files). It is positive where the right edge is the
    /// higher, as suits a left-hand bend.
    pub fn with_bank(self, angle: f32) -> Self {
        Self { bank: Some(angle.to_degrees()), ..self }
    }

    /// With ground that has this share of ordinary grip, from 0.02 to 10, on the stretch from here to the next
    /// waypoint. It only informs drivers: the game's own physics makes it slippery.
    pub fn with_grip(self, grip: f32) -> Self {
        Self { grip: Some(grip), ..self }
    }

    /// As the lip of a jump: cars fly from here to the next waypoint, whatever ground lies between. A gap with no
    /// ground in it is found without this. Driven backwards, it is a jump too.
    pub fn with_jump(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    /// With no car respawned on the stretch from here to the next waypoint.
    pub fn with_no_respawn(self, no_respawn: bool) -> Self {
        Self { no_respawn, ..self }
    }

    /// The same waypoint somewhere else.
    pub fn with_position(self, at: impl Into<Point>) -> Self {
        Self { at: at.into(), ..self }
    }

    /// Where it is.
    pub fn position(&self) -> Point {
        self.at
    }

    /// The distances to the left and right edges, in metres.
    pub fn edges(&self) -> Option<(f32, f32)> {
        self.edges
    }

    /// The limit from here to the next waypoint, in m/s.
    pub fn speed_limit(&self) -> Option<f32> {
        self.speed_limit
    }

    /// How long a car stops here, in seconds.
    pub fn wait(&self) -> Option<f32> {
        self.wait
    }

    /// The road's sideways tilt, in radians; 0 if none was given.
    pub fn bank(&self) -> f32 {
        self.bank.unwrap_or(0.0).to_radians()
    }

    /// The share of ordinary grip from here to the next waypoint; 1 if none was given.
    pub fn grip(&self) -> f32 {
        self.grip.unwrap_or(1.0)
    }

    /// Whether cars fly from here to the next waypoint.
    pub fn jump(&self) -> bool {
        self.jump
    }

    /// Whether respawning is barred from here to the next waypoint.
    pub fn no_respawn(&self) -> bool {
        self.no_respawn
    }

    pub(crate) fn check(&self) -> Result<()> {
        checked_point("position", self.at)?;
        for edge in self.edges.into_iter().flat_map(<[f32; 2]>::from) {
            in_range("distance to the edge", edge, 0.0..=MAX_EDGE_METRES)?;
        }
        self.speed_limit.map(|limit| in_range("speed limit", limit, 0.01..=1000.0)).transpose()?;
        self.wait.map(|wait| in_range("wait", wait, 0.0..=MAX_WAIT_SECONDS)).transpose()?;
        self.bank.map(|bank| in_range("bank in degrees", bank, -MAX_BANK_DEGREES..=MAX_BANK_DEGREES)).transpose()?;
        self.grip.map(|grip| in_range("grip", grip, SURFACE_GRIPS)).transpose()?;
        Ok(())
    }
}

/// What a car does at the last waypoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PathShape {
    /// It stops.
    #[default]
    Open,
    /// It goes on to the first.
    Loop,
    /// It stops, turns round and drives back.
    ThereAndBack,
}

/// Waypoints to drive through. Clones are cheap, and cars that follow clones share the work of preparing them.
#[derive(Clone, Debug)]
pub struct Path {
    waypoints: Arc<[Waypoint]>,
    /// The metres from the first to each, along the straight lines between them.
    distances: Arc<[f64]>,
    shape: PathShape,
    routes: Arc<RouteCache>,
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape
            && (Arc::ptr_eq(&self.waypoints, &other.waypoints) || self.waypoints == other.waypoints)
    }
}

impl Path {
    /// An open path through `points`, which lie on the ground. At least two must differ.
    pub fn new(points: impl IntoIterator<Item = impl Into<Point>>) -> Result<Self> {
        Self::from_waypoints(points.into_iter().map(Waypoint::new))
    }

    /// An open path through waypoints that may have edges, limits and waits.
    pub fn from_waypoints(waypoints: impl IntoIterator<Item = Waypoint>) -> Result<Self> {
        let waypoints: Arc<[Waypoint]> = waypoints.into_iter().take(MAX_WAYPOINTS + 1).collect();
        if waypoints.len() > MAX_WAYPOINTS {
            return Err(Error::invalid("path", format!("has more than {MAX_WAYPOINTS} waypoints")));
        }
        for (index, waypoint) in waypoints.iter().enumerate() {
            waypoint.check().map_err(|cause| Error::invalid(format!("waypoint {index}"), cause.to_string()))?;
        }
        if waypoints.iter().all(|other| (other.at - waypoints[0].at).norm() < SAME_PLACE) {
            return Err(Error::invalid("path", "needs at least two different points"));
        }
        let path = Self::of_checked(waypoints, PathShape::Open);
        in_range("path length", path.length(), 0.0..=MAX_LENGTH)?;
        Ok(path)
    }

    /// With the same waypoints in another order.
    pub(super) fn rearranged(&self, waypoints: impl Iterator<Item = Waypoint>) -> Self {
        Self::of_checked(waypoints.collect(), self.shape)
    }

    fn of_checked(waypoints: Arc<[Waypoint]>, shape: PathShape) -> Self {
        let sides = waypoints.windows(2).scan(0.0, |sum, pair| {
            *sum += f64::from(Vector::norm(&(pair[1].at - pair[0].at)));
            Some(*sum)
        });
        let distances = std::iter::once(0.0).chain(sides).collect();
        Self { waypoints, distances, shape, routes: Arc::default() }
    }

    /// The same waypoints as a loop.
    pub fn looped(self) -> Self {
        self.with_shape(PathShape::Loop)
    }

    /// The same waypoints in another shape.
    pub fn with_shape(self, shape: PathShape) -> Self {
        Self { shape, ..self }
    }

    /// The same path down the middle of a road `width` metres from edge to edge.
    pub fn with_width(self, width: f32) -> Result<Self> {
        let half = 0.5 * in_range("width", width, 0.01..=MAX_EDGE_METRES)?;
        Ok(Self::from_waypoints(self.waypoints.iter().map(|point| point.with_edges(half, half)))?
            .with_shape(self.shape))
    }

    /// The waypoints, as they were given.
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    /// What a car does at the last waypoint.
    pub fn shape(&self) -> PathShape {
        self.shape
    }

    /// The length of the straight lines between the waypoints, in metres: once round a loop, otherwise one way.
    pub fn length(&self) -> f32 {
        self.metres_to(self.waypoints.len() - usize::from(self.shape != PathShape::Loop)) as f32
    }

    /// From the first waypoint to the one with this `index`; or with one more than the last, back to the first.
    pub(super) fn metres_to(&self, index: usize) -> f64 {
        let last = self.waypoints.len() - 1;
        let closing = || f64::from(Vector::norm(&(self.waypoints[0].at - self.waypoints[last].at)));
        self.distances.get(index).copied().unwrap_or_else(|| self.distances[last] + closing())
    }

    pub(super) fn distances(&self) -> &[f64] {
        &self.distances
    }

    pub(super) fn routes(&self) -> &Arc<RouteCache> {
        &self.routes
    }
}

shifts!(Waypoint: at);

impl Shift for Path {
    fn shift(&mut self, by: &mut OriginShift) {
        self.waypoints.shift(by);
        self.routes.shift(by);
    }
}
