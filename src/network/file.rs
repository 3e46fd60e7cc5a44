//! A network in a file: our own JSON, or another program's XML.

use std::path::Path;

use serde::Deserialize;

use super::RoadNetwork;
use super::layout::Layout;
use crate::error::Result;
use crate::storage;

pub(super) const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 256 << 20;

/// What is read first, so that a newer file is refused as such and not for a field that we don't know.
#[derive(Deserialize)]
#[serde(expecting = "a road network")]
struct Heading {
    version: u32,
}

impl RoadNetwork {
    /// Reads a network that was [saved](Self::save); a SUMO network, with the `sumo` feature; or OpenDRIVE, with the
    /// `opendrive` feature. The content says which it is.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&file, &storage::read(file.as_ref(), MAX_FILE_BYTES)?)
    }

    /// Reads the content of such a file, as an asset loader has it. Errors cite `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        const GZIP: [u8; 2] = [0x1F, 0x8B];
        let file = name.as_ref();
        storage::within_limit(file, bytes, MAX_FILE_BYTES)?;
        if bytes.starts_with(&GZIP) {
            return Err(storage::fault(file, None, "is compressed: unpack it with gunzip first"));
        }
        let text = storage::text(bytes);
        let layout = if text.trim_start().starts_with('<') { imported(file, &text) } else { saved(file, &text) }?;
        Self::of(layout).map_err(|cause| storage::fault(file, None, cause))
    }

    /// Writes it as JSON. A failure leaves the old file as it was. Closures and lights that the game has set are not
    /// part of it: a [`SavedGame`](crate::SavedGame) has those.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        let file = file.as_ref();
        let bytes = serde_json::to_vec(&*self.layout).map_err(|cause| storage::fault(file, None, cause))?;
        storage::within_limit(file, &bytes, MAX_FILE_BYTES)?;
        storage::save(file, &bytes)
    }
}

fn saved(file: &Path, text: &str) -> Result<Layout> {
    let Heading { version } = serde_json::from_str(text).map_err(|cause| storage::fault(file, None, cause))?;
    if !(1..=VERSION).contains(&version) {
        let cause = format!("version {version} is not supported: the newest that this release reads is {VERSION}");
        return Err(storage::fault(file, None, cause));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|cause| storage::fault(file, None, cause))
}

#[cfg(any(feature = "sumo", feature = "opendrive"))]
use super::import::read as imported;

#[cfg(not(any(feature = "sumo", feature = "opendrive")))]
fn imported(file: &Path, _: &str) -> Result<Layout> {
    Err(storage::fault(file, None, "is XML, which needs the `sumo` or the `opendrive` feature"))
}

/// A number that depends on which lanes there are and how they join, and not on where the origin is. Saved games hold
/// it, so it must never be worked out in another way.
pub(super) fn fingerprint(layout: &Layout) -> u64 {
    digest(layout.lanes.iter().flat_map(|lane| lane.next.iter().copied().chain([u32::MAX])))
}

/// One that depends on the lanes' shapes and limits too.
pub(super) fn edition(layout: &Layout) -> u64 {
    let figures = layout.lanes.iter().flat_map(|lane| lane.points.iter().flatten().chain([&lane.width, &lane.limit]));
    fingerprint(layout) ^ digest(figures.map(|figure| figure.to_bits()))
}

/// FNV-1a, a word at a time.
pub(super) fn digest(numbers: impl Iterator<Item = u32>) -> u64 {
    const BASIS: u64 = 0xCBF2_9CE4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01B3;
    numbers.fold(BASIS, |hash, number| (hash ^ u64::from(number)).wrapping_mul(PRIME))
}
