//! The path of a `follow` or a `race`.

use serde::Deserialize;
use wheelman::{Path, PathShape, Up};

use crate::error::{Checked, within};
use crate::reading::{Coordinates, Files, NameOr};

const MAX_LAPS: u32 = 1_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `path`")]
pub(crate) struct WrittenLine {
    pub path: NameOr<Vec<Coordinates<3>>>,
    pub closed: Option<bool>,
    #[serde(default)]
    pub there_and_back: bool,
    pub laps: Option<u32>,
    pub width: Option<f32>,
    /// The axis that is up in the file's 3D points.
    pub up: Option<Up>,
}

impl WrittenLine {
    pub fn resolve(self, files: &mut Files) -> Checked<(Path, u32)> {
        let path = match self.path {
            NameOr::Name(name) => files.path(&name, self.up, self.width)?,
            NameOr::Value(points) => {
                let path = Path::new(points.iter().map(|point| point.0)).map_err(|cause| cause.to_string())?;
                Files::fitted(path, self.up.unwrap_or_default(), self.width)?
            }
        };
        let shape = match (self.closed, self.there_and_back) {
            (Some(true), true) => return Err("a path cannot be both `closed` and `there_and_back`".into()),
            (_, true) => PathShape::ThereAndBack,
            (Some(true), _) => PathShape::Loop,
            (Some(false), _) if path.shape() == PathShape::Loop => PathShape::Open,
            _ => path.shape(),
        };
        let laps = within("laps", self.laps.unwrap_or(1), 1..=MAX_LAPS)?;
        if laps > 1 && shape == PathShape::Open {
            return Err("laps: an open path is driven once: set `closed` or `there_and_back`".into());
        }
        Ok((path.with_shape(shape), laps))
    }
}
