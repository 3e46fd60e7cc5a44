//! Puts a saved game's drivers into vehicles that the game has made again.

use super::{Fleet, Vehicle};
use crate::behavior::Registry;
use crate::driver::{Drivers, SavedDriver, SavedGame};
use crate::error::Error;

impl Fleet {
    /// The fleet of a [saved game](Drivers::to_saved), with the ids and the clock that it had. `vehicle_of` gives each
    /// driver a vehicle in the new world; the driver keeps its saved spec. Targets that named a chassis name the new one.
    ///
    /// Give the fleet its classifier, any fixed up axis and its navmeshes again, the last in the same order.
    /// `vehicle_of` is not called if the game cannot be restored.
    pub fn restore<E: From<Error>>(
        saved: &SavedGame,
        registry: &Registry,
        vehicle_of: impl FnMut(SavedDriver<'_>) -> Result<Vehicle, E>,
    ) -> Result<Self, E> {
        Drivers::restore(saved, registry)?;
        let vehicles = saved.drivers().map(vehicle_of).collect::<Result<Vec<_>, E>>()?;
        let moved =
            saved.drivers().zip(&vehicles).filter_map(|(then, now)| Some((then.chassis()?, now.chassis.into())));
        let mut fleet = Self::new();
        fleet.drivers = Drivers::restore_among(saved, registry, moved.collect())?;
        for (driver, vehicle) in saved.drivers().zip(vehicles) {
            if let Some(state) = vehicle.state {
                fleet.driver_mut(driver.id())?.set_state(state);
            }
            fleet.stranded.extend(driver.is_far().then_some(vehicle.chassis));
            fleet.seat(driver.id(), vehicle);
        }
        Ok(fleet)
    }
}
