//! Turns cars' written orders into behaviours, as the cars that they name appear.

use std::collections::HashMap;

use wheelman::{Behavior, Drivers, Park, Race, Vector, VehicleSpec, VehicleState};

use crate::drive::{Cast, Drive};
use crate::error::{Checked, Place};
use crate::scenario::{Entrant, Scenario};

pub(crate) struct Orders {
    /// By the car's index, without their rivals.
    races: HashMap<usize, Race>,
}

impl Orders {
    /// Works out the racing lines, and refuses orders that could never be given.
    pub fn prepare(scenario: &Scenario) -> Checked<Self> {
        let orders = Self { races: crate::race::prepare(scenario)? };
        let anywhere = VehicleState::new([0.0; 3], Vector::x(), Vector::y());
        let stand_in = Drivers::new().add(VehicleSpec::sedan(), anywhere, Park);
        let cast = scenario.cars.iter().map(|car| (&*car.name, stand_in)).collect();
        for (index, entrant) in scenario.cars.iter().enumerate() {
            orders.of(index, entrant, &cast).at(format_args!("{}: drive", entrant.place()))?;
        }
        Ok(orders)
    }

    /// An error if they name a car that is not in the `cast`.
    pub fn of(&self, index: usize, entrant: &Entrant, cast: &Cast) -> Checked<Box<dyn Behavior>> {
        match (&entrant.drive, self.races.get(&index)) {
            (Some(Drive::Race(entry)), Some(race)) => {
                Ok(entry.with_rival(race.clone(), &entrant.name, cast).at("race")?.into())
            }
            (Some(Drive::GoTo(orders)), _) if entrant.despawn => Ok(orders.clone().without_stopping().into()),
            (Some(drive), _) => drive.behavior(cast),
            (None, _) => Ok(Park.into()),
        }
    }
}
