//! The top level of a scenario file, in TOML or JSON.

use std::collections::HashSet;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use wheelman::navmesh::NavLink;

use super::car::WrittenCar;
use super::obstacle::WrittenObstacle;
use super::roads::WrittenRoads;
use super::{Area, Ground, MAX_STEPS, Scenario};
use crate::error::{Checked, Place, within};
use crate::polygon::convex_pieces;
use crate::reading::{Coordinates, Files, WORLD_LIMIT};

const VERSION: u32 = 1;
const MAX_CARS: usize = 100_000;
const MAX_OBSTACLES: usize = 200_000;
const MAX_AREAS: usize = 10_000;

#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Toml,
    Json,
}

impl Syntax {
    pub fn of(file: &std::path::Path, text: &str) -> Self {
        let is_named_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        if is_named_json || text.trim_start().starts_with('{') { Self::Json } else { Self::Toml }
    }

    pub fn parse<T: DeserializeOwned>(self, text: &str) -> Checked<T> {
        match self {
            Self::Json => {
                let mut reader = serde_json::Deserializer::from_str(text);
                let value = serde_path_to_error::deserialize(&mut reader).map_err(|cause| cause.to_string())?;
                reader.end().map(|()| value).map_err(|cause| cause.to_string())
            }
            Self::Toml => {
                let line = |error: &toml::de::Error| {
                    let above = text.bytes().take(error.span().map_or(0, |span| span.start));
                    1 + above.filter(|&byte| byte == b'\n').count()
                };
                let reader = toml::Deserializer::parse(text)
                    .map_err(|error| format!("line {}: {}", line(&error), error.message()))?;
                serde_path_to_error::deserialize(reader).map_err(|error| {
                    format!("line {}: {}: {}", line(error.inner()), error.path(), error.inner().message())
                })
            }
        }
    }
}

/// What is read first, so that a newer file is refused as such and not for a field that we don't know.
#[derive(Deserialize)]
#[serde(expecting = "a table")]
pub(super) struct Heading {
    version: Option<u32>,
    /// Marks a saved path.
    pub waypoints: Option<IgnoredAny>,
}

impl Heading {
    pub fn check(&self) -> Checked<()> {
        match self.version {
            Some(1..=VERSION) => Ok(()),
            Some(other) => Err(format!("version {other} is not supported: this release reads version {VERSION}")),
            None => Err(format!("has no version: add `version = {VERSION}` at the top")),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenScenario {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    step: Option<f64>,
    duration: Option<f64>,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    ground: WrittenGround,
    #[serde(default)]
    obstacles: Vec<WrittenObstacle>,
    #[serde(default)]
    areas: Vec<WrittenArea>,
    #[serde(default)]
    links: Vec<WrittenLink>,
    roads: Option<WrittenRoads>,
    #[serde(default)]
    cars: Vec<WrittenCar>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct WrittenGround {
    min: Option<Coordinates<2>>,
    max: Option<Coordinates<2>>,
    height: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `outline` and `cost`")]
struct WrittenArea {
    outline: Vec<Coordinates<2>>,
    cost: f32,
}

impl WrittenArea {
    fn resolve(self) -> Checked<Area> {
        let outline: Vec<_> = self.outline.iter().map(|point| point.0).collect();
        convex_pieces(&outline).at("outline")?;
        Ok(Area { outline, cost: within("cost", self.cost, 0.01..=1.0e6)? })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `lip` and `landing`")]
struct WrittenLink {
    lip: Coordinates<3>,
    landing: Coordinates<3>,
    cost: Option<f32>,
}

impl WrittenScenario {
    pub fn resolve(self, mut scenario: Scenario, mut files: Files) -> Checked<Scenario> {
        within(
            "the number of cars",
            self.cars.iter().map(WrittenCar::count).fold(0, usize::saturating_add),
            0..=MAX_CARS,
        )?;
        within("the number of obstacles", self.obstacles.len(), 0..=MAX_OBSTACLES)?;
        within("the number of areas", self.areas.len(), 0..=MAX_AREAS)?;
        scenario.step = within("step", self.step.unwrap_or(scenario.step), 1.0e-4..=0.25)?;
        let longest = (MAX_STEPS * scenario.step).round();
        scenario.duration = within("duration", self.duration.unwrap_or(scenario.duration), 0.0..=longest)?;
        scenario.seed = self.seed;
        for (index, obstacle) in self.obstacles.into_iter().enumerate() {
            scenario.obstacles.push(obstacle.resolve(&mut files).at(format_args!("obstacles[{index}]"))?);
        }
        for (index, area) in self.areas.into_iter().enumerate() {
            scenario.areas.push(area.resolve().at(format_args!("areas[{index}]"))?);
        }
        for (index, WrittenLink { lip, landing, cost }) in self.links.into_iter().enumerate() {
            let link = NavLink::new(lip.0, landing.0).and_then(|link| link.with_cost(cost.unwrap_or(1.0)));
            scenario.links.push(link.at(format_args!("links[{index}]"))?);
        }
        scenario.roads = self.roads.map(|roads| roads.resolve(&mut files)).transpose().at("roads")?;
        let mut names = HashSet::new();
        for (index, car) in self.cars.into_iter().enumerate() {
            let name = car.name(index);
            let place = format!("cars[{index}] ({:.40})", name.escape_debug().to_string());
            let cars = car.resolve(index, &mut files).at(&place)?;
            if !cars.iter().all(|car| names.insert(car.name.clone())) {
                return Err(format!("{place}: another car has this name"));
            }
            if scenario.roads.is_none() && cars.iter().flat_map(|car| &car.drive).any(|drive| drive.needs_roads()) {
                return Err(format!("{place}: `travel` and `roam` need `[roads]`"));
            }
            scenario.cars.extend(cars);
        }
        scenario.ground = self.ground.resolve(&scenario).at("ground")?;
        scenario.inputs = files.read;
        Ok(scenario)
    }
}

impl WrittenGround {
    fn resolve(self, scenario: &Scenario) -> Checked<Ground> {
        let height = within("height", self.height, -WORLD_LIMIT..=WORLD_LIMIT)?;
        match (self.min, self.max) {
            (None, None) => Ok(Ground { height, ..scenario.covering_ground() }),
            (Some(Coordinates(min)), Some(Coordinates(max))) if min[0] < max[0] && min[1] < max[1] => {
                Ok(Ground { min, max, height })
            }
            (Some(_), Some(_)) => Err("`min` must be less than `max` in both x and z".into()),
            _ => Err("give both `min` and `max`, or neither".into()),
        }
    }
}
