//! Brings a scenario's cars into the world, each at its time.

use std::collections::HashSet;

use wheelman::Park;
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::{ColliderHandle, PhysicsWorld};

use crate::car_run::CarRun;
use crate::error::{Checked, Place};
use crate::orders::Orders;
use crate::scenario::Scenario;
use crate::standing;

pub(crate) struct Arrivals {
    orders: Orders,
    terrain: Vec<ColliderHandle>,
    /// The cars whose time has not come, the next last.
    later: Vec<usize>,
    /// Those that wait for their place to clear, the longest waiting first.
    due: Vec<usize>,
    /// Those that stand until every car that their orders name has appeared.
    idle: Vec<usize>,
}

impl Arrivals {
    pub fn new(scenario: &Scenario, terrain: Vec<ColliderHandle>) -> Checked<Self> {
        let mut later: Vec<usize> = (0..scenario.cars.len()).collect();
        let time = |index: &usize| scenario.cars[*index].appears.unwrap_or(f64::NEG_INFINITY);
        later.sort_by(|a, b| time(b).total_cmp(&time(a)).then(b.cmp(a)));
        Ok(Self { orders: Orders::prepare(scenario)?, terrain, later, due: Vec::new(), idle: Vec::new() })
    }

    /// Spawns the cars that are due by `time` and have room, and returns their indices.
    pub fn admit(
        &mut self,
        (scenario, cars): (&Scenario, &mut [CarRun]),
        (world, fleet): (&mut PhysicsWorld, &mut Fleet),
        time: f64,
    ) -> Checked<Vec<usize>> {
        while let Some(index) = self.later.pop_if(|&mut next| scenario.cars[next].appears.is_none_or(|at| at <= time)) {
            self.due.push(index);
        }
        let (mut admitted, mut taken) = (Vec::new(), HashSet::new());
        for index in std::mem::take(&mut self.due) {
            let entrant = &scenario.cars[index];
            let car = |world: &PhysicsWorld| standing::car(entrant, &self.terrain, world);
            // Only the first in the queue for a place may take it, or small cars would keep a large one out for ever.
            let is_first = taken.insert(entrant.at.coords.map(f32::to_bits));
            if entrant.appears.is_some() && !(is_first && fleet.is_clear(&car(world), &*world)) {
                self.due.push(index);
                continue;
            }
            let id = fleet.add(car(world).spawn(world).at(entrant.place())?, Park);
            entrant.trailer.map(|spec| fleet.tow(id, spec, world)).transpose().at(entrant.place())?;
            let driver = fleet.driver_mut(id).at(entrant.place())?;
            (*driver.curve_mut(), *driver.tuning_mut()) = (entrant.curve.clone(), entrant.tuning);
            *driver.avoidance_mut() = entrant.avoidance;
            driver.set_siren(entrant.siren);
            driver.set_tag(entrant.drive.as_ref().map_or(0, |drive| drive.tag()));
            cars[index].appear(driver);
            admitted.push(index);
        }
        if !admitted.is_empty() {
            self.idle.extend(&admitted);
            self.give_orders(scenario, cars, fleet);
        }
        Ok(admitted)
    }

    fn give_orders(&mut self, scenario: &Scenario, cars: &[CarRun], fleet: &mut Fleet) {
        let cast = cars.iter().filter_map(|car| Some((car.name(), car.id?))).collect();
        self.idle.retain(|&index| {
            let Some(driver) = cars[index].id.and_then(|id| fleet.driver_mut(id).ok()) else { return false };
            self.orders.of(index, &scenario.cars[index], &cast).map(|orders| driver.set_behavior(orders)).is_err()
        });
    }
}
