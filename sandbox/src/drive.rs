//! A car's `drive`: how it is written, and which of the library's behaviours it stands for.

use serde::Deserialize;
use wheelman::{Behavior, FollowPath, GoTo, Park, Path, PathShape, Point, Up};

use crate::error::{Checked, Place, within};
use crate::navigation::{WrittenGoal, goal_of};
use crate::race::{Entry, WrittenRace};
use crate::scenario::{Coordinates, Files, NameOr};

const MAX_LAPS: u32 = 1_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WrittenDrive {
    Follow(WrittenLine),
    GoTo(WrittenGoal),
    Race(WrittenRace),
}

/// A car's orders, checked and with their files read.
#[derive(Clone, Debug)]
pub(crate) enum Drive {
    Follow { path: Path, laps: u32 },
    GoTo(Box<GoTo>),
    Race(Entry),
}

impl WrittenDrive {
    pub fn resolve(self, files: &mut Files) -> Checked<Drive> {
        match self {
            Self::Follow(line) => line.resolve(files).map(|(path, laps)| Drive::Follow { path, laps }).at("follow"),
            Self::GoTo(goal) => goal.resolve().map(|orders| Drive::GoTo(Box::new(orders))).at("go_to"),
            Self::Race(race) => race.resolve(files).map(Drive::Race).at("race"),
        }
    }
}

impl Drive {
    /// Called once every car and obstacle is in the world.
    pub fn behavior(&self) -> Box<dyn Behavior> {
        match self {
            Self::Follow { path, laps } => FollowPath::new(path.clone()).with_laps(*laps).into(),
            Self::GoTo(orders) => orders.clone(),
            // `race::prepare` gives the orders, once the field's line is known.
            Self::Race(_) => Park.into(),
        }
    }

    /// The line that it is given, for plots.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Follow { path, .. } => Some(path),
            Self::Race(entry) => Some(&entry.track),
            _ => None,
        }
    }

    /// Places that the default ground must cover.
    pub fn places(&self) -> impl Iterator<Item = Point> {
        self.path().into_iter().flat_map(Path::waypoints).map(|waypoint| waypoint.position()).chain(goal_of(self))
    }
}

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
    #[serde(default)]
    pub up: Up,
}

impl WrittenLine {
    pub fn resolve(self, files: &mut Files) -> Checked<(Path, u32)> {
        let path = match self.path {
            NameOr::Name(name) => files.path(&name, self.up, self.width)?,
            NameOr::Value(points) => {
                let path = Path::new(points.iter().map(|point| point.0)).map_err(|cause| cause.to_string())?;
                Files::fitted(path, self.up, self.width)?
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
