//! What to call the cars of any fleet.

use std::collections::BTreeMap;

use wheelman::{DriverId, Drivers};

#[derive(Default)]
pub(crate) struct Names {
    /// Each with how many were known before it.
    names: BTreeMap<DriverId, (usize, String)>,
}

impl Names {
    pub fn set(&mut self, id: DriverId, name: String) {
        self.names.insert(id, (self.number(id), name));
    }

    /// Numbers the cars that have no name yet.
    pub fn meet(&mut self, drivers: &Drivers) {
        for driver in drivers.iter() {
            let number = self.names.len();
            self.names.entry(driver.id()).or_insert_with(|| (number, format!("car {}", number + 1)));
        }
    }

    pub fn of(&self, id: DriverId) -> &str {
        self.names.get(&id).map_or("a car", |(_, name)| name)
    }

    pub fn number(&self, id: DriverId) -> usize {
        self.names.get(&id).map_or(self.names.len(), |&(number, _)| number)
    }

    #[cfg(feature = "viewer")]
    pub fn find(&self, name: &str) -> Option<DriverId> {
        self.names.iter().find(|(_, (_, known))| known == name).map(|(&id, _)| id)
    }
}
