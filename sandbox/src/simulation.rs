//! A scenario in motion.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;
use wheelman::{Controls, Driver, DriverId, EventKind, Status, Trailer, Up, VehicleState};

use crate::arrivals::Arrivals;
use crate::error::{Error, Result};
use crate::incidents::Incidents;
use crate::level::Level;
use crate::scenario::{Entrant, Scenario};

/// A finished car slower than this many m/s is at rest.
const RESTING_SPEED: f32 = 0.05;
/// The share of a step by which rounding may make a time miss it.
const STEP_ROUNDING: f64 = 1.0e-3;

/// A Rapier world, its drivers and a clock.
///
/// Between steps, every car's state is that of [`time`](Self::time), and its controls are those that the next step
/// will apply.
pub struct Simulation {
    scenario: Scenario,
    world: PhysicsWorld,
    fleet: Fleet,
    level: Level,
    cars: Vec<CarRun>,
    arrivals: Arrivals,
    incidents: Incidents,
    index_of: HashMap<DriverId, usize>,
    /// Cars that have just arrived, and leave the world before the next step.
    leaving: Vec<usize>,
    steps: u64,
    ai_time: Duration,
    physics_time: Duration,
}

impl Simulation {
    /// Builds the world, at time 0.
    pub fn new(scenario: Scenario) -> Result<Self> {
        let refusal = |cause: String| Error::input(&scenario.file, cause);
        let (mut world, mut fleet) = (PhysicsWorld::new(), Fleet::new());
        world.integration_parameters.dt = scenario.step as f32;
        fleet.set_seed(scenario.seed);
        fleet.set_roads(scenario.roads.clone());
        crate::level::classify(&scenario, &mut fleet);
        let mut level = Level::build(&scenario, &mut world).map_err(refusal)?;
        level.update(&mut world, 0.0);

        let arrivals = Arrivals::new(&scenario, level.terrain.clone()).map_err(refusal)?;
        crate::navigation::prepare(&scenario, &world, &mut fleet).map_err(refusal)?;

        let (cars, incidents) = (scenario.cars.iter().map(CarRun::pending).collect(), Incidents::new(&scenario));
        let (ai_time, physics_time, leaving, index_of) = Default::default();
        let mut simulation = Self {
            scenario,
            world,
            fleet,
            level,
            cars,
            arrivals,
            incidents,
            index_of,
            leaving,
            steps: 0,
            ai_time,
            physics_time,
        };
        simulation.act_on_cars()?;
        simulation.fleet.prepare(&simulation.world)?;
        simulation.fleet.decide(&simulation.world)?;
        simulation.take_notes();
        Ok(simulation)
    }

    /// Advances by one physics step, even if the run [is over](Self::is_over).
    pub fn step(&mut self) -> Result<()> {
        let started = Instant::now();
        for index in self.leaving.drain(..) {
            if let Some(id) = self.cars[index].id {
                self.fleet.despawn(id, &mut self.world)?;
            }
            self.cars[index].presence = Presence::Gone;
        }
        self.fleet.apply(&mut self.world);

        let physics_started = Instant::now();
        self.fleet.update_vehicles(&mut self.world);
        self.world.step();
        let physics = physics_started.elapsed();

        self.steps += 1;
        let time = self.time();
        self.level.update(&mut self.world, time);
        self.act_on_cars()?;
        self.fleet.decide(&self.world)?;
        self.physics_time += physics;
        self.ai_time += started.elapsed().saturating_sub(physics);
        self.take_notes();
        Ok(())
    }

    fn act_on_cars(&mut self) -> Result<()> {
        let time = self.time() + STEP_ROUNDING * self.scenario.step;
        let admitted = self.arrivals.admit((&self.scenario, &mut self.cars), (&mut self.world, &mut self.fleet), time);
        for index in admitted.map_err(|cause| Error::input(&self.scenario.file, cause))? {
            self.index_of.extend(self.cars[index].id.map(|id| (id, index)));
        }
        Ok(self.incidents.deal(&self.cars, (&mut self.world, &mut self.fleet), time)?)
    }

    fn take_notes(&mut self) {
        let time = self.time();
        for event in self.fleet.events() {
            if let (EventKind::Lap { seconds, .. }, Some(&index)) = (event.kind(), self.index_of.get(&event.driver())) {
                self.cars[index].lap_times.push(seconds);
            }
        }
        for (index, car) in self.cars.iter_mut().enumerate() {
            let Some(driver) = car.id.and_then(|id| self.fleet.driver(id).ok()) else { continue };
            car.note(driver, time, self.scenario.step as f32);
            if car.status == Status::Arrived && self.scenario.cars[index].despawn {
                car.presence = Presence::Leaving;
                self.leaving.push(index);
            }
        }
    }

    /// Whether the scenario's duration is up, or every car has appeared, has had its stuns and kicks, has finished and
    /// is at rest.
    pub fn is_over(&self) -> bool {
        let is_done = |car: &CarRun| match car.presence {
            Presence::Pending => false,
            Presence::Here => car.status.is_finished() && car.pace < RESTING_SPEED,
            Presence::Leaving | Presence::Gone => true,
        };
        self.time() + STEP_ROUNDING * self.scenario.step >= self.scenario.duration
            || self.incidents.are_over(self.time()) && self.cars.iter().all(is_done)
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        self.steps as f64 * self.scenario.step
    }

    /// How many steps have been taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Every car, in the scenario's order, including those that have despawned or are yet to appear.
    pub fn cars(&self) -> &[CarRun] {
        &self.cars
    }

    /// What is being simulated.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The physics world.
    pub fn world(&self) -> &PhysicsWorld {
        &self.world
    }

    /// The drivers.
    pub fn fleet(&self) -> &Fleet {
        &self.fleet
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn parts_mut(&mut self) -> (&mut PhysicsWorld, &mut Fleet) {
        (&mut self.world, &mut self.fleet)
    }

    /// One driver, to change its curve, tuning or orders.
    pub fn driver_mut(&mut self, id: DriverId) -> Result<&mut Driver> {
        Ok(self.fleet.driver_mut(id)?)
    }

    /// The wall time spent in Rapier's `update_vehicle` and `step`.
    pub fn physics_time(&self) -> Duration {
        self.physics_time
    }

    /// The wall time spent on the rest of the steps: reading states, sensing, planning, deciding and writing inputs.
    pub fn ai_time(&self) -> Duration {
        self.ai_time
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Presence {
    Pending,
    Here,
    Leaving,
    Gone,
}

/// One car: how it is now (or was when it despawned), and how it has done so far.
#[derive(Clone, Debug)]
pub struct CarRun {
    name: String,
    /// From when it appears, and still after it has gone.
    pub(crate) id: Option<DriverId>,
    pub(crate) presence: Presence,
    state: VehicleState,
    trailer: Option<Trailer>,
    controls: Controls,
    status: Status,
    appeared_at: Option<f64>,
    finished_at: Option<f64>,
    distance: f64,
    /// Its speed over the last step. A body at rest on ray-cast springs reports a vertical velocity, but stays put.
    pace: f32,
    top_speed: f32,
    lap_times: Vec<f32>,
}

impl CarRun {
    fn pending(entrant: &Entrant) -> Self {
        Self {
            name: entrant.name.clone(),
            id: None,
            presence: Presence::Pending,
            state: VehicleState::new(entrant.at, Up::Y.direction(entrant.heading), Up::Y.vector()),
            trailer: None,
            controls: Controls::STOP,
            status: Status::Waiting,
            appeared_at: None,
            finished_at: None,
            distance: 0.0,
            pace: 0.0,
            top_speed: 0.0,
            lap_times: Vec::new(),
        }
    }

    pub(crate) fn appear(&mut self, driver: &Driver) {
        (self.id, self.presence, self.state) = (Some(driver.id()), Presence::Here, *driver.state());
    }

    fn note(&mut self, driver: &Driver, time: f64, step: f32) {
        let moved = (driver.state().position() - self.state.position()).norm();
        self.pace = if self.appeared_at.is_some() { moved / step } else { driver.state().speed().abs() };
        self.appeared_at.get_or_insert(time);
        self.distance += f64::from(moved);
        (self.state, self.controls, self.status) = (*driver.state(), driver.controls(), driver.status());
        self.trailer = driver.trailers().first().copied();
        self.top_speed = self.top_speed.max(self.state.speed().abs());
        self.finished_at = self.status.is_finished().then(|| self.finished_at.unwrap_or(time));
    }

    /// Its name in the scenario.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its driver in the [`fleet`](Simulation::fleet), unless it has despawned or is yet to appear.
    pub fn driver(&self) -> Option<DriverId> {
        self.id.filter(|_| self.presence != Presence::Gone)
    }

    /// Where it is and how it moves.
    pub fn state(&self) -> &VehicleState {
        &self.state
    }

    /// What it tows.
    pub fn trailer(&self) -> Option<&Trailer> {
        self.trailer.as_ref()
    }

    /// Its driver's inputs.
    pub fn controls(&self) -> Controls {
        self.controls
    }

    /// What its driver is doing; waiting, if it is yet to appear.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Its status in a word, which is `pending` until it appears.
    pub(crate) fn status_word(&self) -> String {
        if self.presence == Presence::Pending { "pending".into() } else { self.status.to_string() }
    }

    /// When it came into the world, in seconds.
    pub fn appeared_at(&self) -> Option<f64> {
        self.appeared_at
    }

    /// When its driver finished, in seconds.
    pub fn finished_at(&self) -> Option<f64> {
        self.finished_at
    }

    /// How far it has moved, in metres.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The fastest that it has gone, in m/s.
    pub fn top_speed(&self) -> f32 {
        self.top_speed
    }

    /// The time of each completed lap, in seconds.
    pub fn lap_times(&self) -> &[f32] {
        &self.lap_times
    }
}
