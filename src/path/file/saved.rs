//! The form that keeps all of a path.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::ser::ValueSerializer;

use crate::error::Result;
use crate::path::{Path, PathShape, Waypoint};
use crate::storage;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `waypoints`")]
struct Written<'a> {
    #[serde(default)]
    shape: PathShape,
    waypoints: Cow<'a, [Waypoint]>,
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Written { shape: self.shape(), waypoints: self.waypoints().into() }.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Path {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let written = Written::deserialize(from)?;
        let path = Self::from_waypoints(written.waypoints.iter().copied()).map_err(serde::de::Error::custom)?;
        Ok(path.with_shape(written.shape))
    }
}

pub(super) fn read(name: &std::path::Path, bytes: &[u8]) -> Result<Path> {
    storage::from_toml(name, bytes, VERSION)
}

/// A line for each waypoint, which suits both editing and version control.
pub(super) fn write(path: &Path) -> Result<String, toml::ser::Error> {
    let mut text = format!("version = {VERSION}\nshape = ");
    path.shape().serialize(ValueSerializer::new(&mut text))?;
    text += "\nwaypoints = [\n";
    for waypoint in path.waypoints() {
        text += "    ";
        waypoint.serialize(ValueSerializer::new(&mut text))?;
        text += ",\n";
    }
    Ok(text + "]\n")
}
