//! Calibrates a scenario's vehicle.

use wheelman::rapier::{Calibration, Car, calibrate};

use crate::error::{Error, Result};
use crate::scenario::Scenario;

impl Scenario {
    /// Measures the vehicle of the car with this name, or else of the first, at the scenario's step.
    pub fn calibrate(&self, name: Option<&str>) -> Result<Calibration> {
        let entrant = self.cars.iter().find(|car| name.is_none_or(|name| car.name == name));
        let missing = || name.map_or("has no cars".into(), |name| format!("has no car named {name:?}"));
        let entrant = entrant.ok_or_else(|| Error::input(&self.file, missing()))?;
        calibrate(
            |world| {
                world.integration_parameters.dt = self.step as f32;
                Ok((Car::new(entrant.spec).spawn(world)?, ()))
            },
            |(), world, fleet, _| fleet.drive(&mut *world).map(|()| world.step()),
        )
        .map_err(|cause| Error::input(&self.file, format!("{}: {cause}", entrant.name)))
    }
}
