//! Many drivers, ticked together.

use super::deadlocks::Deadlocks;
use super::planners::Planners;
use super::{Driver, Tick};
use crate::avoid::Workspace;
use crate::behavior::Behavior;
use crate::context::{EventKind, Lines, World};
use crate::error::{Error, Result, in_range};
use crate::geometry::{OriginShift, Point, Shift, Up};
use crate::traffic::{Actor, CONGESTION_INTERVAL, DriverId, Traffic};
use crate::vehicle::{Surface, SurfaceId, Surfaces, VehicleSpec, VehicleState, checked_gravity};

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
    driver: DriverId,
    kind: EventKind,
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
    /// The ids that empty slots will have next.
    pub(super) vacant: Vec<DriverId>,
    pub(super) traffic: Traffic,
    #[cfg(feature = "navmesh")]
    pub(super) navigation: super::navigation::Navigation,
    #[cfg(feature = "roads")]
    pub(super) roads: Option<crate::network::RoadNetwork>,
    pub(super) surfaces: Surfaces,
    events: Vec<Event>,
    workspaces: Vec<Workspace>,
    deadlocks: Deadlocks,
    up: Up,
    pub(super) seed: u64,
    pub(super) time: f64,
    planning_budget: u32,
    planners: Planners,
    lines: Lines,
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
            vacant: Vec::new(),
            traffic: Traffic::default(),
            #[cfg(feature = "navmesh")]
            navigation: Default::default(),
            #[cfg(feature = "roads")]
            roads: None,
            surfaces: Surfaces::default(),
            events: Vec::new(),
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

    /// The work that all searches may do in one tick, in units of about 0.1 µs; 20,000 at first.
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
        self.planners.queue.retain(|&planner| planner != slot);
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
        match self.slots.get_mut(id.slot as usize) {
            Some(Some(driver)) if driver.id() == id => Ok(driver),
            _ => Err(Error::UnknownDriver),
        }
    }

    #[cfg(feature = "rapier")]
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
        self.lines.shift(&mut by);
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

    /// Has every driver decide on its [`Controls`](crate::Controls).
    ///
    /// A car with a bad state brakes and says so in its status, and the others drive on. A step or a gravity that
    /// is not above zero is an error, and every car brakes.
    pub fn decide(&mut self, tick: &Tick) -> Result<()> {
        self.events.clear();
        let checked = in_range("step", tick.step, 1.0e-6..=1.0).and(checked_gravity(tick.gravity));
        #[cfg(feature = "roads")]
        let checked = checked.and(self.check_roads());
        if let Err(error) = checked {
            self.iter_mut().for_each(|driver| *driver.controls_mut() = crate::Controls::STOP);
            return Err(error);
        }
        let (up, gravity, step) = (self.up, tick.gravity, tick.step);
        super::spread::for_each_batch(&mut self.slots, &mut self.traffic.actors, |slots, actors| {
            for (driver, actor) in slots.iter().zip(&*actors) {
                driver.iter().for_each(|driver| driver.warm_senses(actor));
            }
            for (driver, actor) in slots.iter_mut().zip(actors) {
                driver.iter_mut().for_each(|driver| driver.sense(actor, up, gravity, step));
            }
        });
        self.traffic.index(self.slots.len(), tick.scene, self.up);
        if self.time % CONGESTION_INTERVAL < f64::from(step)
            && self.traffic.actors.iter().any(|car| car.destination.is_some())
        {
            self.traffic.congestion = self.traffic.congestion.with(&self.traffic.actors).into();
        }
        #[cfg(feature = "roads")]
        self.survey_roads(step);
        let spare_work = self.share_planning_budget() / self.len().max(1) as u32;
        self.lines.tidy(self.time);
        self.surfaces.prepare(up);
        let knots = self.deadlocks.drop_courtesies(&mut self.traffic, &mut self.slots, self.time);
        let Tick { scene, game, .. } = *tick;
        let world = World {
            scene,
            traffic: &self.traffic,
            #[cfg(feature = "navmesh")]
            navmeshes: &self.navigation.meshes,
            #[cfg(feature = "roads")]
            roads: self.roads.as_ref(),
            game,
            up: self.up,
            surfaces: &self.surfaces,
            step,
            time: self.time,
            is_backlogged: self.planners.is_backlogged,
            spare_work,
            lines: &self.lines,
        };
        self.deadlocks.retreat(knots, &world, &mut self.slots);
        super::spread::for_each(
            &mut self.slots,
            &mut self.workspaces,
            |slot| slot.iter().for_each(Driver::warm),
            |slot, workspace| {
                if let Some(driver) = slot {
                    driver.decide(&world, workspace);
                }
            },
        );
        self.collect(step);
        self.time += f64::from(step);
        Ok(())
    }

    /// Returns the units that nobody has asked for.
    fn share_planning_budget(&mut self) -> u32 {
        let budget = self.planning_budget;
        // Re-baking comes first, but leaves half to any driver that is waiting.
        #[cfg(feature = "navmesh")]
        let budget = budget - self.navigation.update(if self.planners.queue.is_empty() { budget } else { budget / 2 });
        let served = self.planners.sort(&mut self.slots, budget, self.time);
        #[cfg(feature = "navmesh")]
        let budget =
            budget - self.navigation.serve_waves(&self.slots, &self.planners.queue, served, self.up, budget / 2);
        self.planners.serve(&mut self.slots, served, budget)
    }

    /// Answers the drivers in a fixed order, and gathers what they have to tell.
    fn collect(&mut self, step: f32) {
        self.deadlocks.waiting.clear();
        for (slot, driver) in self.slots.iter_mut().enumerate() {
            let Some(driver) = driver else { continue };
            driver.settle(&mut self.traffic, self.up, step);
            if (driver.mind.hindrance.is_some() || driver.is_on_road()) && driver.state().speed().abs() < 1.0 {
                self.deadlocks.waiting.push(slot);
            }
            let mind = &mut driver.mind;
            self.planners.enrol(slot, &mut mind.work, self.time);
            if !mind.prepared.is_empty() {
                std::mem::take(&mut mind.prepared).into_iter().for_each(|line| self.lines.add(line, self.time));
            }
            if !mind.events.is_empty() {
                self.events.extend(mind.events.drain(..).map(|kind| Event { driver: mind.id, kind }));
            }
        }
    }
}
