//! What to call the cars of any fleet.

use std::collections::BTreeMap;

use wheelman::{DriverId, Drivers};

#[derive(Default)]
pub(crate) struct Names {
    names: BTreeMap<DriverId, String>,
}

impl Names {
    pub fn set(&mut self, id: DriverId, name: String) {
        self.names.insert(id, name);
    }

    /// Numbers the cars that have no name yet.
    pub fn meet(&mut self, drivers: &Drivers) {
        for driver in drivers.iter() {
            let number = self.names.len() + 1;
            self.names.entry(driver.id()).or_insert_with(|| format!("car {number}"));
        }
    }

    pub fn of(&self, id: DriverId) -> &str {
        self.names.get(&id).map_or("a car", String::as_str)
    }
}
