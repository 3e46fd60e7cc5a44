//! What a saved game holds of the roads: which they were, and what the game had changed on them.

use serde::{Deserialize, Serialize};

use crate::behavior::Registry;
use crate::driver::Drivers;
use crate::error::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record {
    /// As text, since some readers of JSON round large numbers.
    network: String,
    changes: serde_json::Value,
}

fn refusal(cause: impl ToString) -> Error {
    Error::invalid("saved game: roads", cause.to_string())
}

#[cfg(feature = "roads")]
impl Drivers {
    pub(super) fn saved_roads(&self) -> Result<Option<Record>> {
        let Some(roads) = &self.roads else { return Ok(None) };
        let changes = serde_json::to_value(roads.changes()).map_err(refusal)?;
        Ok(Some(Record { network: roads.fingerprint.to_string(), changes }))
    }

    pub(super) fn restore_roads(&mut self, saved: &Record, registry: &Registry) -> Result<()> {
        let roads = registry
            .roads
            .clone()
            .ok_or_else(|| refusal("it was saved with roads: give them to `Registry::with_roads`"))?;
        if roads.fingerprint.to_string() != saved.network {
            return Err(refusal("the registry's roads have other lanes than those that it was saved with"));
        }
        let changes = serde_path_to_error::deserialize(&saved.changes).map_err(refusal)?;
        self.roads = Some(roads.with_changes(changes).map_err(refusal)?);
        Ok(())
    }
}

#[cfg(not(feature = "roads"))]
impl Drivers {
    pub(super) fn saved_roads(&self) -> Result<Option<Record>> {
        Ok(None)
    }

    pub(super) fn restore_roads(&mut self, _: &Record, _: &Registry) -> Result<()> {
        Err(refusal("it was saved with roads, which need the `roads` feature"))
    }
}
