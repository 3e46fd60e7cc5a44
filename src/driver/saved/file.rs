//! A saved game as JSON, and inside other formats.

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Record, SavedGame};
use crate::error::{Error, Result};
use crate::storage;

pub(super) const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 256 << 20;

/// What is read first, so that a newer file is refused as such and not for a field that we don't know.
#[derive(Deserialize)]
#[serde(expecting = "a saved game")]
struct Heading {
    version: u32,
}

impl SavedGame {
    /// Writes it as JSON. A failure leaves the old file as it was.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        storage::save(file.as_ref(), self.to_json()?.as_bytes())
    }

    /// Reads a file that was [saved](Self::save), by this release or an earlier one.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&file, &storage::read(file.as_ref(), MAX_FILE_BYTES)?)
    }

    /// Reads the content of such a file. Errors cite `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let file = name.as_ref();
        storage::within_limit(file, bytes, MAX_FILE_BYTES)?;
        let text = storage::text(bytes);
        let Heading { version } = serde_json::from_str(&text).map_err(|cause| storage::fault(file, None, cause))?;
        if !(1..=VERSION).contains(&version) {
            let cause = format!("version {version} is not supported: the newest that this release reads is {VERSION}");
            return Err(storage::fault(file, None, cause));
        }
        let record: Record = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text))
            .map_err(|cause| storage::fault(file, None, cause))?;
        record.check().map_err(|cause| storage::fault(file, None, cause))?;
        Ok(Self(record))
    }

    /// Text that is known to load: a game that is too large or nests too deep must not replace one that does.
    fn to_json(&self) -> Result<String> {
        let text = serde_json::to_string(&self.0).map_err(|cause| Error::invalid("saved game", cause.to_string()))?;
        Self::from_bytes("saved game", text.as_bytes()).map(|_| text)
    }
}

/// One string, which holds the JSON. So it keeps its version and its field names in any format, binary or not.
impl Serialize for SavedGame {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&self.to_json().map_err(ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for SavedGame {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::from_bytes("saved game", String::deserialize(from)?.as_bytes()).map_err(de::Error::custom)
    }
}
