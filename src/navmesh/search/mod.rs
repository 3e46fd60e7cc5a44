//! Finding corridors, a little at a time.

mod field;
mod frontier;
pub(super) mod graph;
mod leaps;
mod spread;
mod taut;

use std::task::Poll;

pub(crate) use self::field::GoalField;
use self::frontier::Frontier;
pub(crate) use self::graph::Obstruction;
use self::graph::{Graph, Spot};
use self::leaps::Crossing;
pub(crate) use self::spread::{Reached, Spread};
use rustc_hash::FxHashMap;

use super::tiles::PolygonId;
use super::{Leap, NavMesh, spend};
use crate::geometry::{Area, Vec3};
use crate::traffic::Tolls;

/// Units of work for finding both ends on the mesh, and for settling one polygon.
const LOCATE_WORK: u32 = 15;
const SETTLE_WORK: u32 = 3;
/// And for looking up the congestion on the ways out of one.
const TOLL_WORK: u32 = 2;
/// And for bending the ways out of it, where costs differ.
const REFRACTION_WORK: u32 = 2;
/// After this many polygons a search starts to check, at every so many more, whether the goal is shut in.
const DOUBT_AFTER: u32 = 256;
const DOUBT_EVERY: u32 = 4;
/// A search that was overtaken by this many re-bakes gives what it has, so that constant change cannot starve it.
const MAX_RESTARTS: u8 = 2;

/// Why there is no route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum NoRoute {
    /// There is no drivable ground within the mesh's reach of the start.
    #[error("the start is off the navmesh")]
    StartOffMesh,
    /// There is no drivable ground within the mesh's reach of the goal.
    #[error("the goal is off the navmesh")]
    GoalOffMesh,
    /// Both ends are on the mesh, but no way joins them.
    #[error("no way leads to the goal")]
    NoConnection,
}

impl From<NoRoute> for crate::error::Error {
    fn from(cause: NoRoute) -> Self {
        Self::invalid("route", cause.to_string())
    }
}

/// The cheapest line for a vehicle's centre, in the plan frame. It touches the mesh's edge at its corners.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Corridor {
    /// At least two, from the mesh's nearest point to the start to its nearest point to the goal. On uneven ground
    /// there are more points than corners.
    pub points: Vec<Vec3>,
    /// On the map.
    pub length: f32,
    /// With the costs of areas and tolls.
    pub cost: f32,
    /// False if it only gets as near to the goal as it can.
    pub complete: bool,
    /// That of the mesh that it was found on.
    pub revision: u64,
    /// Its first leap, after the index of the point where that starts. The next three points are the leap's.
    pub leap: Option<(usize, Leap)>,
}

impl Corridor {
    /// Whether a tile near one of its legs has changed since it was found.
    pub fn is_stale(&self, mesh: &NavMesh) -> bool {
        self.points.windows(2).any(|leg| mesh.changed_since(self.revision, &Area::around([leg[0].xy(), leg[1].xy()])))
    }
}

/// A search for one corridor, which can be put down and taken up again.
#[derive(Clone, Debug)]
pub(crate) struct CorridorSearch {
    start: Vec3,
    goal: Vec3,
    obstructions: Vec<Obstruction>,
    tolls: Option<Tolls>,
    leaps: Vec<Leap>,
    or_nearest: bool,
    restarts: u8,
    state: State,
}

#[derive(Clone, Debug)]
enum State {
    New,
    /// With the number of obstructions that have been cut out.
    Cutting(Graph, usize),
    Searching(Box<Progress>),
    Done(Result<Corridor, NoRoute>),
}

impl CorridorSearch {
    /// Both points are on the ground, under a vehicle's centre.
    pub fn new(start: Vec3, goal: Vec3) -> Self {
        Self {
            start,
            goal,
            obstructions: Vec::new(),
            tolls: None,
            leaps: Vec::new(),
            or_nearest: false,
            restarts: 0,
            state: State::New,
        }
    }

    pub fn avoiding(mut self, obstructions: impl IntoIterator<Item = Obstruction>) -> Self {
        self.obstructions.extend(obstructions);
        self
    }

    /// May take these.
    pub fn leaping(self, leaps: impl IntoIterator<Item = Leap>) -> Self {
        Self { leaps: leaps.into_iter().collect(), ..self }
    }

    /// Prefers ways that are less crowded.
    pub fn weighing(self, tolls: Option<Tolls>) -> Self {
        Self { tolls, ..self }
    }

    /// If the goal cannot be reached, gives an incomplete corridor to the nearest point that can.
    pub fn or_nearest(self, or_nearest: bool) -> Self {
        Self { or_nearest, ..self }
    }

    /// Goes on while there is work to spend. Once it is ready it keeps giving the same answer.
    pub fn advance(&mut self, mesh: &NavMesh, work: &mut u32) -> Poll<Result<Corridor, NoRoute>> {
        while *work > 0 && !matches!(self.state, State::Done(_)) {
            self.step(mesh, work);
        }
        if let State::Done(outcome) = &self.state { Poll::Ready(outcome.clone()) } else { Poll::Pending }
    }

    /// Runs to the end.
    pub fn finish(mut self, mesh: &NavMesh) -> Result<Corridor, NoRoute> {
        loop {
            match self.state {
                State::Done(outcome) => return outcome,
                _ => self.step(mesh, &mut { u32::MAX }),
            }
        }
    }

    fn step(&mut self, mesh: &NavMesh, work: &mut u32) {
        let (outcome, revision) = match &mut self.state {
            State::New => return self.state = State::Cutting(Graph::new(mesh), 0),
            State::Cutting(graph, done) => {
                if let Some(obstruction) = self.obstructions.get(*done) {
                    *done += 1;
                    return spend(work, graph.obstruct(obstruction));
                }
                spend(work, LOCATE_WORK * (1 + self.leaps.len() as u32));
                let graph = std::mem::replace(graph, Graph::new(mesh));
                let revision = graph.revision;
                match Progress::new(graph, self.start, self.goal, &self.leaps, self.or_nearest) {
                    Ok(mut progress) => {
                        progress.frontier.tolls.clone_from(&self.tolls);
                        return self.state = State::Searching(Box::new(progress));
                    }
                    Err(why) => (Err(why), revision),
                }
            }
            State::Searching(progress) => match progress.advance(work) {
                Poll::Ready(outcome) => (outcome, progress.graph.revision),
                Poll::Pending => return,
            },
            State::Done(_) => return,
        };
        let overtaken = mesh.opened_since(revision) || outcome.as_ref().is_ok_and(|corridor| corridor.is_stale(mesh));
        if overtaken && self.restarts < MAX_RESTARTS {
            (self.restarts, self.state) = (self.restarts + 1, State::New);
        } else {
            self.state = State::Done(outcome);
        }
    }
}

/// The polygons that can be reached from one, found one at a time.
#[derive(Clone, Debug)]
pub(super) struct Flood {
    seen: FxHashMap<PolygonId, ()>,
    open: std::collections::VecDeque<PolygonId>,
}

impl Flood {
    pub fn new(from: PolygonId) -> Self {
        Self { seen: [(from, ())].into_iter().collect(), open: [from].into() }
    }

    /// The next polygon. Only neighbours that are `allowed` will follow.
    pub fn next(&mut self, graph: &Graph, allowed: impl Fn(PolygonId) -> bool) -> Option<PolygonId> {
        let polygon = self.open.pop_front()?;
        let beyond = graph.cell(polygon).gates.iter().map(|gate| gate.to);
        self.open.extend(beyond.filter(|&to| self.seen.insert(to, ()).is_none() && allowed(to)));
        Some(polygon)
    }
}

#[derive(Clone, Debug)]
struct Progress {
    graph: Graph,
    frontier: Frontier,
    wanted: Vec3,
    goal: Option<Spot>,
    /// The nearest that it has come and how near that is, if that will do.
    nearest: Option<(Spot, f32)>,
    /// Spreads from the goal, so that one that is shut in is known without searching the rest of the world.
    doubt: Option<Flood>,
    connected: bool,
    settled: u32,
}

impl Progress {
    fn new(graph: Graph, start: Vec3, wanted: Vec3, leaps: &[Leap], or_nearest: bool) -> Result<Self, NoRoute> {
        let start = graph.snap(start).ok_or(NoRoute::StartOffMesh)?;
        let goal = graph.snap(wanted);
        if goal.is_none() && !(or_nearest && wanted.iter().all(|x| x.abs() <= crate::geometry::WORLD_LIMIT)) {
            return Err(NoRoute::GoalOffMesh);
        }
        let target = (goal.map_or(wanted, |goal| goal.at).xy(), goal.map(|goal| goal.polygon));
        let (mut frontier, nearest) = (Frontier::new(start, Some(target)), or_nearest.then_some((start, f32::MAX)));
        frontier.crossings.extend(leaps.iter().filter_map(|leap| Crossing::of(leap, &graph, start)));
        Ok(Self { graph, frontier, wanted, goal, nearest, doubt: None, connected: false, settled: 0 })
    }

    fn advance(&mut self, work: &mut u32) -> Poll<Result<Corridor, NoRoute>> {
        while *work > 0 {
            spend(work, SETTLE_WORK + if self.frontier.tolls.is_some() { TOLL_WORK } else { 0 });
            spend(work, if self.graph.has_costs() { REFRACTION_WORK } else { 0 });
            let Some(polygon) = self.frontier.settle(&self.graph) else {
                let nearest = self.nearest.ok_or(NoRoute::NoConnection);
                return Poll::Ready(nearest.map(|nearest| self.corridor(nearest.0, false, work)));
            };
            if let Some(goal) = self.goal.filter(|goal| goal.polygon == polygon) {
                return Poll::Ready(Ok(self.corridor(goal, true, work)));
            }
            self.settled += 1;
            if let Some(nearest) = &mut self.nearest {
                spend(work, 1);
                *nearest =
                    std::cmp::min_by(*nearest, self.graph.approach(polygon, self.wanted), |a, b| a.1.total_cmp(&b.1));
            } else if self.goal_is_shut_in() {
                return Poll::Ready(Err(NoRoute::NoConnection));
            }
        }
        Poll::Pending
    }

    fn goal_is_shut_in(&mut self) -> bool {
        let due = !self.connected && self.settled >= DOUBT_AFTER && self.settled.is_multiple_of(DOUBT_EVERY);
        let Some(goal) = self.goal.filter(|_| due) else { return false };
        let next = self.doubt.get_or_insert_with(|| Flood::new(goal.polygon)).next(&self.graph, |_| true);
        let is_landed_on = |polygon| self.frontier.crossings.iter().any(|way| way.to.polygon == polygon);
        self.connected = next.is_some_and(|polygon| self.frontier.has_seen(polygon) || is_landed_on(polygon));
        next.is_none()
    }

    fn corridor(&self, end: Spot, complete: bool, work: &mut u32) -> Corridor {
        let (corridor, spent) = leaps::corridor(&self.graph, self.frontier.way_to(end.polygon), end, complete);
        spend(work, spent);
        corridor
    }
}

/// Whether there is a route on a graph that may have been cut.
pub(super) fn connects(graph: &Graph, start: Vec3, goal: Vec3, leaps: &[Leap]) -> bool {
    let progress = Progress::new(graph.clone(), start, goal, leaps, false);
    progress.is_ok_and(|mut progress| matches!(progress.advance(&mut { u32::MAX }), Poll::Ready(Ok(_))))
}
