//! The `travel` and `roam` drives.

use serde::Deserialize;
use wheelman::roads::{Character, Roam, Travel};

use crate::error::Checked;
use crate::reading::Coordinates;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `target`")]
pub(crate) struct WrittenTravel {
    target: Coordinates<3>,
    tolerance: Option<f32>,
    #[serde(default)]
    character: Character,
}

impl WrittenTravel {
    pub fn resolve(self) -> Checked<Travel> {
        let orders = Travel::new(self.target.0).with_character(self.character);
        self.tolerance.into_iter().try_fold(orders, Travel::with_tolerance).map_err(|cause| cause.to_string())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct WrittenRoam {
    #[serde(default)]
    character: Character,
}

impl WrittenRoam {
    pub fn resolve(self) -> Roam {
        Roam::new().with_character(self.character)
    }
}
