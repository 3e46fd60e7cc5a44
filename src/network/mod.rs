//! Road networks: lanes, junctions and signals; drawing, importing and saving them; and routes along them.

mod conditions;
mod draw;
mod file;
#[cfg(any(feature = "sumo", feature = "opendrive"))]
mod import;
mod lane;
mod layout;
mod rules;
mod scenery;
mod search;
mod signals;
mod views;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use conditions::{Changes, Prospect};
pub use draw::{Street, StreetPlan};
pub(crate) use layout::{HEADROOM, Layout, Spot};
pub use rules::{JunctionControl, Sign};
pub use scenery::{Marking, MarkingKind, RoadMesh};
pub(crate) use search::{Found, Rider, Search, Stage};
pub use signals::{Light, Program};
pub use views::{Lane, LaneId, LanePlace, SignalHead, SignalId};

use crate::error::{Error, Result};
use crate::geometry::{OriginShift, Point, Shift, Side, Up};

/// Lanes, junctions and signals. Draw one with a [`StreetPlan`] or [`load`](Self::load) it, and give it to the drivers
/// with [`set_roads`](crate::Drivers::set_roads). Clones share their lanes, and so are cheap.
#[derive(Clone, Debug)]
pub struct RoadNetwork {
    pub(crate) layout: Arc<Layout>,
    changes: Arc<Changes>,
    prospects: Arc<Vec<Prospect>>,
    /// Tells networks with different lanes apart.
    pub(crate) fingerprint: u64,
    /// The same for their shapes too, as they were when it was made.
    pub(crate) edition: u64,
    /// Tells one set of closures from another.
    pub(crate) revision: u64,
    /// The seconds that a car can expect to queue on each lane that has a queue.
    pub(crate) delays: Arc<BTreeMap<u32, f32>>,
}

impl RoadNetwork {
    fn of(mut layout: Layout) -> Result<Self, String> {
        layout.version = file::VERSION;
        layout.lanes.iter_mut().for_each(|lane| lane.derived = Default::default());
        layout.prepare()?;
        let prospects = conditions::prospects(&layout, &Default::default()).into();
        let (fingerprint, (changes, delays)) = (file::fingerprint(&layout), Default::default());
        let edition = file::edition(&layout);
        Ok(Self { layout: layout.into(), changes, prospects, fingerprint, edition, revision: 0, delays })
    }

    /// The side that traffic keeps to.
    pub fn side(&self) -> Side {
        self.layout.side
    }

    /// The world's up axis. An imported network has Y, and its file's `x, y` become `x, -z`.
    pub fn up(&self) -> Up {
        self.layout.up
    }

    /// The same network, turned to lie in a world with another up axis.
    pub fn with_up(mut self, up: Up) -> Self {
        Arc::make_mut(&mut self.layout).up = up;
        self
    }

    /// What to add to its points to have those that it was made with, in metres. It is zero unless the origin has been
    /// shifted, or an imported file lay over 10 km from its own, where `f32` is coarse: that is moved to the origin.
    pub fn origin(&self) -> [f64; 3] {
        let axes = [0, 1, 2].map(|axis| self.up().world(crate::geometry::Vec3::ith(axis, 1.0)).cast::<f64>());
        axes.iter().zip(self.layout.origin).map(|(axis, metres)| axis * metres).sum::<nalgebra::Vector3<f64>>().into()
    }

    /// Whether the two are clones, with the same lanes in the same place, whatever has since been closed or set. What
    /// was drawn for one then does for the other.
    pub fn shares_lanes_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.layout, &other.layout)
    }

    /// Every lane: those of streets, and the turns through junctions.
    pub fn lanes(&self) -> impl ExactSizeIterator<Item = Lane<'_>> {
        (0..self.layout.lanes.len() as u32).map(|index| Lane { network: self, index })
    }

    /// One lane.
    pub fn lane(&self, id: LaneId) -> Result<Lane<'_>> {
        self.lanes().nth(id.0 as usize).ok_or_else(|| Error::invalid("lane", format!("there is no lane {}", id.0)))
    }

    /// The nearest place on a lane of a street; `None` for a point that is not in the world.
    pub fn nearest(&self, point: impl Into<Point>) -> Option<LanePlace> {
        let spot = self.layout.nearest_street(self.up().plan(point.into().coords), f32::INFINITY)?;
        Some(Lane { network: self, index: spot.lane }.place(spot.along))
    }

    /// Closes a lane, or opens it again. Cars that are on it drive off it. No other enters it, unless it could
    /// no longer stop at its ease before the junction that leads there.
    pub fn set_closed(&mut self, lane: LaneId, is_closed: bool) -> Result<()> {
        if self.lane(lane)?.is_closed() != is_closed {
            let closed = &mut Arc::make_mut(&mut self.changes).closed;
            let _ = if is_closed { closed.insert(lane.0) } else { closed.remove(&lane.0) };
            self.review_closures();
        }
        Ok(())
    }

    fn review_closures(&mut self) {
        self.prospects = conditions::prospects(&self.layout, &self.changes.closed).into();
        self.revision = file::digest(self.changes.closed.iter().copied());
    }

    /// Every signal. One signal works all the lights of a junction.
    pub fn signals(&self) -> impl ExactSizeIterator<Item = SignalId> + use<> {
        (0..self.layout.signals.len() as u32).map(SignalId)
    }

    /// The program that a signal is running.
    pub fn program(&self, signal: SignalId) -> Result<&Program> {
        let own = self.changes.programs.get(&signal.0).or(self.layout.signals.get(signal.0 as usize));
        own.ok_or_else(|| Error::invalid("signal", format!("there is no signal {}", signal.0)))
    }

    /// Has a signal run another program, with as many lights; or with `None` the one that it came with.
    pub fn set_program(&mut self, signal: SignalId, program: Option<Program>) -> Result<()> {
        let checked = conditions::fits(&self.layout, signal.0, program.as_ref().unwrap_or(self.program(signal)?));
        checked.map_err(|cause| Error::invalid("program", cause))?;
        let programs = &mut Arc::make_mut(&mut self.changes).programs;
        programs.remove(&signal.0);
        programs.extend(program.map(|program| (signal.0, program)));
        Ok(())
    }

    /// Holds the light of a turn, or all the lights at the end of a street's lane, whatever the program says; or with
    /// `None` lets them follow it again.
    pub fn set_light(&mut self, lane: LaneId, light: Option<Light>) -> Result<()> {
        let own = self.lane(lane)?.record();
        let turns = if own.turn.is_some() { std::slice::from_ref(&lane.0) } else { &own.next };
        let lit = Vec::from_iter(turns.iter().copied().filter(|&turn| self.light(turn, 0.0).is_some()));
        if lit.is_empty() {
            return Err(Error::invalid("lane", format!("lane {} has no light", lane.0)));
        }
        let lights = &mut Arc::make_mut(&mut self.changes).lights;
        lights.retain(|turn, _| !lit.contains(turn));
        lights.extend(lit.into_iter().filter_map(|turn| Some((turn, light?))));
        Ok(())
    }

    /// What the light at the start of a lane shows, if it has one.
    pub(crate) fn light(&self, lane: u32, time: f64) -> Option<Light> {
        let (signal, light) = self.layout[lane].turn?.light?;
        let held = self.changes.lights.get(&lane).copied();
        held.or_else(|| Some(self.program(SignalId(signal)).ok()?.lights_at(time)[light as usize]))
    }

    pub(crate) fn prospect(&self, lane: u32) -> Prospect {
        self.prospects[lane as usize]
    }

    pub(crate) fn is_closed(&self, lane: u32) -> bool {
        self.prospect(lane) == Prospect::Closed
    }

    pub(crate) fn delay(&self, lane: u32) -> f32 {
        self.delays.get(&lane).copied().unwrap_or(0.0)
    }

    pub(crate) fn changes(&self) -> &Changes {
        &self.changes
    }

    pub(crate) fn with_changes(mut self, changes: Changes) -> Result<Self, String> {
        changes.check(&self.layout)?;
        self.changes = changes.into();
        self.review_closures();
        Ok(self)
    }
}

impl Shift for RoadNetwork {
    fn shift(&mut self, by: &mut OriginShift) {
        self.layout.shift(by);
    }
}
