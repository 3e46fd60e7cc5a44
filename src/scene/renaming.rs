//! Gives the bodies that a saved game names their new ids, however deep in a behaviour they are.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use super::BodyId;

thread_local! {
    /// Serde hands no context down to a field, so it waits here.
    static NEW_IDS: RefCell<BTreeMap<BodyId, BodyId>> = const { RefCell::new(BTreeMap::new()) };
}

/// While it lives, ids that are read on this thread are translated.
pub(crate) struct Renaming(BTreeMap<BodyId, BodyId>);

impl Renaming {
    pub fn begin(new_ids: BTreeMap<BodyId, BodyId>) -> Self {
        Self(NEW_IDS.replace(new_ids))
    }
}

impl Drop for Renaming {
    fn drop(&mut self) {
        NEW_IDS.set(std::mem::take(&mut self.0));
    }
}

impl<'de> Deserialize<'de> for BodyId {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "BodyId")]
        struct Written(u64);

        let id = Self::new(Written::deserialize(from)?.0);
        Ok(NEW_IDS.with_borrow(|new_ids| new_ids.get(&id).copied().unwrap_or(id)))
    }
}
