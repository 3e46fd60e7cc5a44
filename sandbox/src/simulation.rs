//! A scenario in motion.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::PhysicsWorld;
use wheelman::{Driver, DriverId, EventKind, Status};

use crate::arrivals::Arrivals;
use crate::car_run::{CarRun, Presence};
use crate::error::{Error, Result};
use crate::incidents::Incidents;
use crate::level::Level;
use crate::scenario::Scenario;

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
            if car.status() == Status::Arrived && self.scenario.cars[index].despawn {
                car.presence = Presence::Leaving;
                self.leaving.push(index);
            }
        }
    }

    /// Whether the scenario's duration is up, or every car has appeared, has had its stuns and kicks, has finished and
    /// is at rest.
    pub fn is_over(&self) -> bool {
        self.time() + STEP_ROUNDING * self.scenario.step >= self.scenario.duration
            || self.incidents.are_over(self.time()) && self.cars.iter().all(CarRun::is_done)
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
