//! Many drivers, ticked together.

use super::Driver;
use super::deadlocks::Deadlocks;
use super::deciding::Beat;
use super::planners::Planners;
use crate::avoid::Workspace;
use crate::behavior::Behavior;
use crate::context::{EventKind, Lines};
use crate::error::{Error, Result};
use crate::geometry::{OriginShift, Point, Shift, Up};
use crate::traffic::{Actor, DriverId, Traffic};
use crate::vehicle::{Surface, SurfaceId, Surfaces, VehicleSpec, VehicleState};

const DEFAULT_PLANNING_BUDGET: u32 = 20_000;

/// Makes room for one more. Doubling would leave up to half of a large fleet's memory unused.
pub(crate) fn reserve_a_slot<T>(slots: &mut Vec<T>) {
    if slots.len() == slots.capacity() {
        slots.reserve_exact(1 + slots.len() / 32);
    }
}

/// Something that happened to a driver in the last tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub(super) driver: DriverId,
    pub(super) kind: EventKind,
}

impl Event {
    /// Whom it happened to.
    pub fn driver(&self) -> DriverId {
        self.driver
    }

    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }
}

/// Drivers for any physics: give each its car's [`VehicleState`], call [`decide`](Self::decide), and apply its
/// [`Controls`](crate::Controls). On Rapier, `Fleet` does all three.
#[derive(Clone, Debug)]
pub struct Drivers {
    pub(super) slots: Vec<Option<Driver>>,
    /// One for each slot, as of the last tick.
    pub(super) beats: Vec<Beat>,
    /// The ids that empty slots will have next.
    pub(super) vacant: Vec<DriverId>,
    pub(super) traffic: Traffic,
    #[cfg(feature = "navmesh")]
    pub(super) navigation: super::navigation::Navigation,
    #[cfg(feature = "roads")]
    pub(super) roads: Option<crate::network::RoadNetwork>,
    pub(super) surfaces: Surfaces,
    pub(super) events: Vec<Event>,
    /// What happened while they prepared, which is told with the next tick.
    pub(super) untold: Vec<Event>,
    pub(super) is_prepared: bool,
    pub(super) workspaces: Vec<Workspace>,
    pub(super) deadlocks: Deadlocks,
    pub(super) up: Up,
    pub(super) seed: u64,
    pub(super) time: f64,
    planning_budget: u32,
    pub(super) planners: Planners,
    pub(super) lines: Lines,
}

impl Default for Drivers {
    fn default() -> Self {
        Self::new()
    }
}

impl Drivers {
    /// No drivers, in a world where Y is up.
    pub fn new() -> Self {
        Self {
            slots: Vec::new(),
            beats: Vec::new(),
            vacant: Vec::new(),
            traffic: Traffic::default(),
            #[cfg(feature = "navmesh")]
            navigation: Default::default(),
            #[cfg(feature = "roads")]
            roads: None,
            surfaces: Surfaces::default(),
            events: Vec::new(),
            untold: Vec::new(),
            is_prepared: false,
            workspaces: Vec::new(),
            deadlocks: Deadlocks::default(),
            up: Up::Y,
            seed: 0,
            time: 0.0,
            planning_budget: DEFAULT_PLANNING_BUDGET,
            planners: Planners::default(),
            lines: Lines::default(),
        }
    }

    /// The world's up axis.
    pub fn up(&self) -> Up {
        self.up
    }

    /// Changes the [`up`](Self::up) axis.
    pub fn set_up(&mut self, up: Up) {
        self.up = up;
    }

    /// Seeds the random numbers of the drivers that are added from now on.
    pub fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    /// The work that all searches and other long jobs may do in one tick, in units of about 0.1 µs; 20,000 at first.
    pub fn planning_budget(&self) -> u32 {
        self.planning_budget
    }

    /// Changes the [`planning_budget`](Self::planning_budget).
    pub fn set_planning_budget(&mut self, units: u32) {
        self.planning_budget = units;
    }

    /// The sum of all steps so far, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Puts a driver with these orders into a vehicle.
    pub fn add(&mut self, spec: VehicleSpec, state: VehicleState, behavior: impl Into<Box<dyn Behavior>>) -> DriverId {
        let id = self.vacant.pop().unwrap_or_else(|| {
            reserve_a_slot(&mut self.slots);
            reserve_a_slot(&mut self.traffic.actors);
            self.beats.reserve_exact(self.slots.capacity() - self.beats.len());
            self.traffic.outlines.reserve_exact(self.slots.capacity().saturating_sub(self.traffic.outlines.len()));
            self.slots.push(None);
            DriverId { slot: self.slots.len() as u32 - 1, generation: 0 }
        });
        let slot = id.slot as usize;
        let seed = fastrand::Rng::with_seed(self.seed).u64(..) ^ (u64::from(id.generation) << 32 | u64::from(id.slot));
        self.slots[slot] = Some(Driver::new(id, spec, state, behavior.into(), seed));
        self.traffic.actors.resize_with(self.traffic.actors.len().max(slot + 1), Actor::default);
        self.traffic.actors[slot] = Actor::default();
        id
    }

    /// Takes a driver away. Others no longer see its car, unless the scene reports it.
    pub fn remove(&mut self, id: DriverId) -> Result<()> {
        self.driver(id)?;
        let slot = id.slot as usize;
        (self.slots[slot], self.traffic.actors[slot]) = (None, Actor::default());
        self.planners.forget(slot);
        self.beats.get_mut(slot).into_iter().for_each(|beat| *beat = Beat::default());
        self.vacant.push(DriverId { generation: id.generation.wrapping_add(1), ..id });
        Ok(())
    }

    /// One driver.
    pub fn driver(&self, id: DriverId) -> Result<&Driver> {
        match self.slots.get(id.slot as usize) {
            Some(Some(driver)) if driver.id() == id => Ok(driver),
            _ => Err(Error::UnknownDriver),
        }
    }

    /// One driver, to change.
    pub fn driver_mut(&mut self, id: DriverId) -> Result<&mut Driver> {
        self.beats.get_mut(id.slot as usize).into_iter().for_each(Beat::stir);
        match self.slots.get_mut(id.slot as usize) {
            Some(Some(driver)) if driver.id() == id => Ok(driver),
            _ => Err(Error::UnknownDriver),
        }
    }

    #[cfg(feature = "rapier")]
    pub(crate) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    #[cfg(feature = "rapier")]
    #[inline]
    pub(crate) fn in_slot(&self, slot: usize) -> Option<&Driver> {
        self.slots.get(slot)?.as_ref()
    }

    #[cfg(feature = "rapier")]
    pub(crate) fn in_slot_mut(&mut self, slot: usize) -> Option<&mut Driver> {
        self.slots.get_mut(slot)?.as_mut()
    }

    #[cfg(feature = "rapier")]
    pub(crate) fn clear_events(&mut self) {
        self.events.clear();
    }

    /// Every driver.
    pub fn iter(&self) -> impl Iterator<Item = &Driver> {
        self.slots.iter().flatten()
    }

    /// Every driver, to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Driver> {
        self.beats.iter_mut().for_each(Beat::stir);
        self.slots.iter_mut().flatten()
    }

    /// How many drivers there are.
    pub fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Tells every driver of ground with more or less grip than usual. Where surfaces overlap, the latest counts.
    pub fn add_surface(&mut self, surface: Surface) -> SurfaceId {
        self.surfaces.add(surface)
    }

    /// Takes a surface away, and gives it back if it was there.
    pub fn remove_surface(&mut self, id: SurfaceId) -> Option<Surface> {
        self.surfaces.remove(id)
    }

    /// Every surface, earliest first.
    pub fn surfaces(&self) -> impl Iterator<Item = (SurfaceId, &Surface)> {
        self.surfaces.iter()
    }

    /// Makes `origin` the origin for every driver, with its orders, paths and routes, and for the navmeshes, their level
    /// and the surfaces. No car slows. From the next tick on, give states and a scene that have been moved likewise.
    ///
    /// What it returns moves the paths, racing lines and standings that the game holds itself.
    pub fn shift_origin(&mut self, origin: impl Into<Point>) -> Result<OriginShift> {
        let mut by = OriginShift::new(origin, self.up)?;
        self.iter_mut().for_each(|driver| driver.shift(&mut by));
        self.traffic.shift(&mut by);
        self.surfaces.shift(&mut by);
        #[cfg(feature = "roads")]
        self.roads.shift(&mut by);
        #[cfg(feature = "navmesh")]
        self.navigation.shift(&mut by);
        Ok(by)
    }

    pub(crate) fn traffic(&self) -> &Traffic {
        &self.traffic
    }

    /// What happened in the last tick.
    pub fn events(&self) -> &[Event] {
        &self.events
    }
}
