//! Curve files, and the presets that are embedded from them.

use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Curve, Key};
use crate::error::{Error, Result};
use crate::storage;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

static PRESETS: LazyLock<[Curve; 3]> = LazyLock::new(|| {
    [
        include_str!("../../curves/default.toml"),
        include_str!("../../curves/gentle.toml"),
        include_str!("../../curves/sharp.toml"),
    ]
    .map(|text| Curve::from_bytes("preset", text.as_bytes()).expect("the embedded presets are tested"))
});

impl Default for Curve {
    /// The line y = x: the wheels turn by exactly the angle asked for.
    fn default() -> Self {
        PRESETS[0].clone()
    }
}

impl Curve {
    /// The names that [`preset`](Self::preset) knows.
    pub const PRESETS: &[&str] = &["default", "gentle", "sharp"];

    /// Soft round the centre: the car turns in late and runs wide.
    pub fn gentle() -> Self {
        PRESETS[1].clone()
    }

    /// Quick round the centre: the car turns in early and hugs the inside.
    pub fn sharp() -> Self {
        PRESETS[2].clone()
    }

    /// One of [`PRESETS`](Self::PRESETS), by name.
    pub fn preset(name: &str) -> Result<Self> {
        let unknown = || Error::invalid("curve", format!("no preset `{name}`: there are {}", Self::PRESETS.join(", ")));
        Self::PRESETS.iter().position(|&known| known == name).map(|index| PRESETS[index].clone()).ok_or_else(unknown)
    }

    /// Reads a curve file (TOML).
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&file, &storage::read(file.as_ref(), MAX_FILE_BYTES)?)
    }

    /// Reads the content of a curve file, as an asset loader has it. Errors cite `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        storage::within_limit(name.as_ref(), bytes, MAX_FILE_BYTES)?;
        storage::from_toml(name.as_ref(), bytes, VERSION)
    }

    /// Writes a file that [`load`](Self::load) reads back exactly. A failure leaves the old file as it was.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        storage::save_toml(file.as_ref(), self, VERSION)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `keys`")]
struct Written {
    keys: Vec<Key>,
}

impl Serialize for Curve {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Written { keys: self.keys().to_vec() }.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Curve {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::new(Written::deserialize(from)?.keys).map_err(serde::de::Error::custom)
    }
}
