//! Cars as they are written, and once checked.

use serde::Deserialize;
use serde_json::{Map, Value};
use wheelman::{Avoidance, Curve, Point, TrailerSpec, Tuning, VehicleSpec};

use super::incident::{self, Incident, WrittenKick, WrittenStun};
use crate::drive::{Drive, WrittenDrive};
use crate::error::{Checked, Place, within};
use crate::reading::{Coordinates, Files, MAX_DEGREES, MAX_SPEED, NameOr};

const MAX_NAME_CHARS: usize = 200;
const MAX_WAVE: u32 = 100_000;
/// In seconds.
const LATEST: f64 = 1.0e9;
/// In m/s².
const GRAVITY: f32 = 9.81;

#[derive(Clone, Debug)]
pub(crate) struct Entrant {
    pub name: String,
    /// Of its table in the file, which the cars of a wave share.
    pub entry: usize,
    /// From when it waits for room to spawn; `None` if it is there from the start.
    pub appears: Option<f64>,
    pub at: Point,
    /// In radians.
    pub heading: f32,
    pub speed: f32,
    pub despawn: bool,
    pub siren: bool,
    pub spec: VehicleSpec,
    pub trailer: Option<TrailerSpec>,
    pub curve: Curve,
    pub tuning: Tuning,
    pub avoidance: Avoidance,
    pub incidents: Vec<Incident>,
    pub drive: Option<Drive>,
}

impl Entrant {
    /// Where it was written, for errors.
    pub fn place(&self) -> String {
        format!("cars[{}] ({})", self.entry, self.name)
    }
}

/// Like cars that appear one after another.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `count` and `every`")]
struct Wave {
    count: u32,
    every: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `at`")]
pub(super) struct WrittenCar {
    name: Option<String>,
    at: NameOr<Coordinates<3>>,
    heading: Option<f32>,
    #[serde(default)]
    speed: f32,
    max_speed: Option<f32>,
    #[serde(default)]
    despawn: bool,
    #[serde(default)]
    siren: bool,
    appears: Option<f64>,
    wave: Option<Wave>,
    vehicle: Option<NameOr<Map<String, Value>>>,
    trailer: Option<NameOr<TrailerSpec>>,
    curve: Option<NameOr<Curve>>,
    tuning: Option<NameOr<Tuning>>,
    avoidance: Option<NameOr<Avoidance>>,
    #[serde(default)]
    stuns: Vec<WrittenStun>,
    #[serde(default)]
    kicks: Vec<WrittenKick>,
    drive: Option<WrittenDrive>,
}

impl WrittenCar {
    pub fn name(&self, index: usize) -> String {
        self.name.clone().unwrap_or_else(|| format!("car{index}"))
    }

    /// How many cars it stands for.
    pub fn count(&self) -> usize {
        self.wave.map_or(1, |wave| wave.count as usize)
    }

    /// The car, or every car of its wave.
    pub fn resolve(self, entry: usize, files: &mut Files) -> Checked<Vec<Entrant>> {
        let (wave, first) = (self.wave, self.first(entry, files)?);
        let Some(Wave { count, every }) = wave else { return Ok(vec![first]) };
        let (count, every) = (within("wave.count", count, 1..=MAX_WAVE)?, within("wave.every", every, 0.0..=LATEST)?);
        let member = |number: u32| Entrant {
            name: format!("{}-{}", first.name, number + 1),
            appears: Some(first.appears.unwrap_or(0.0) + f64::from(number) * every),
            ..first.clone()
        };
        Ok((0..count).map(member).collect())
    }

    fn first(self, entry: usize, files: &mut Files) -> Checked<Entrant> {
        let name = self.name(entry);
        within("the length of its name", name.chars().count(), 1..=MAX_NAME_CHARS)?;
        if name.contains(char::is_control) {
            return Err("name: must not hold line breaks or other control characters".into());
        }
        let mut tuning = match self.tuning {
            Some(NameOr::Value(tuning)) => tuning,
            Some(NameOr::Name(name)) => files.tuning(&name).at("tuning")?,
            None => Tuning::default(),
        };
        if let Some(limit) = self.max_speed {
            tuning.set_max_speed(limit).map_err(|cause| cause.to_string())?;
        }
        let (at, facing) = files.place(self.at).at("at")?;
        let heading = self.heading.map(|degrees| within("heading", degrees, -MAX_DEGREES..=MAX_DEGREES)).transpose()?;
        Ok(Entrant {
            name,
            entry,
            appears: self.appears.map(|time| within("appears", time, 0.0..=LATEST)).transpose()?,
            at,
            heading: heading.map(f32::to_radians).or(facing).unwrap_or(0.0),
            speed: within("speed", self.speed, -MAX_SPEED..=MAX_SPEED)?,
            despawn: self.despawn,
            siren: self.siren,
            spec: match self.vehicle {
                None => VehicleSpec::sedan(),
                Some(NameOr::Name(name)) => model(&name).at("vehicle")?,
                Some(NameOr::Value(fields)) => customised(fields).at("vehicle")?,
            },
            trailer: match self.trailer {
                None => None,
                Some(NameOr::Value(spec)) => Some(spec.checked().at("trailer")?),
                Some(NameOr::Name(name)) if name == "semi" => Some(TrailerSpec::semi()),
                Some(NameOr::Name(name)) if name == "caravan" => Some(TrailerSpec::caravan()),
                Some(NameOr::Name(name)) => {
                    return Err(format!("trailer: no preset `{name}`: there are semi, caravan"));
                }
            },
            curve: match self.curve {
                None => Curve::default(),
                Some(NameOr::Name(name)) => files.curve(&name)?,
                Some(NameOr::Value(curve)) => curve,
            },
            tuning,
            avoidance: match self.avoidance {
                Some(NameOr::Value(avoidance)) => avoidance,
                Some(NameOr::Name(name)) if name == "off" => Avoidance::off(),
                Some(NameOr::Name(name)) if name != "default" => {
                    return Err(format!("avoidance: no preset `{name}`: there are default, off"));
                }
                _ => Avoidance::default(),
            },
            incidents: incident::resolve(self.stuns, self.kicks)?,
            drive: self.drive.map(|drive| drive.resolve(files)).transpose().at("drive")?,
        })
    }
}

fn model(name: &str) -> Checked<VehicleSpec> {
    match name {
        "sedan" => Ok(VehicleSpec::sedan()),
        "truck" => Ok(VehicleSpec::truck()),
        "kart" => Ok(VehicleSpec::kart()),
        "tractor" => Ok(VehicleSpec::tractor()),
        "tank" => Ok(VehicleSpec::tank()),
        _ => Err(format!("no model `{name}`: there are sedan, truck, kart, tractor, tank")),
    }
}

/// A model with any of the spec's settings changed.
fn customised(mut changes: Map<String, Value>) -> Checked<VehicleSpec> {
    let preset = match changes.remove("model") {
        None => VehicleSpec::sedan(),
        Some(Value::String(name)) => model(&name)?,
        Some(other) => model(&other.to_string())?,
    };
    if changes.is_empty() {
        return Ok(preset);
    }
    let brakes_are_given = changes.contains_key("brake_force");
    let mut settings = serde_json::to_value(preset).map_err(|cause| cause.to_string())?;
    for (name, value) in changes {
        settings[name] = value;
    }
    let spec: VehicleSpec = serde_path_to_error::deserialize(settings).map_err(|cause| cause.to_string())?;
    if brakes_are_given {
        return Ok(spec);
    }
    spec.with_brake_force(spec.mass() * spec.grip().min(1.0) * GRAVITY).map_err(|cause| cause.to_string())
}
