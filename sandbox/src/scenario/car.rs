//! Cars as they are written, and once checked.

use serde::Deserialize;
use serde_json::{Map, Value};
use wheelman::{Curve, Point, Tuning, VehicleSpec};

use super::{Coordinates, Files, MAX_DEGREES, MAX_SPEED, NameOr};
use crate::drive::{Drive, WrittenDrive};
use crate::error::{Checked, Place, within};

const MAX_NAME_CHARS: usize = 200;
/// In m/s².
const GRAVITY: f32 = 9.81;

#[derive(Clone, Debug)]
pub(crate) struct Entrant {
    pub name: String,
    pub at: Point,
    /// In radians.
    pub heading: f32,
    pub speed: f32,
    pub despawn: bool,
    pub spec: VehicleSpec,
    pub curve: Curve,
    pub tuning: Tuning,
    pub drive: Option<Drive>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `at`")]
pub(super) struct WrittenCar {
    name: Option<String>,
    at: Coordinates<3>,
    #[serde(default)]
    heading: f32,
    #[serde(default)]
    speed: f32,
    max_speed: Option<f32>,
    #[serde(default)]
    despawn: bool,
    vehicle: Option<NameOr<Map<String, Value>>>,
    curve: Option<NameOr<Curve>>,
    tuning: Option<NameOr<Tuning>>,
    drive: Option<WrittenDrive>,
}

impl WrittenCar {
    pub fn name(&self, index: usize) -> String {
        self.name.clone().unwrap_or_else(|| format!("car{index}"))
    }

    pub fn resolve(self, name: String, files: &mut Files) -> Checked<Entrant> {
        within("the length of its name", name.chars().count(), 1..=MAX_NAME_CHARS)?;
        if name.contains(char::is_control) {
            return Err("name: must not hold line breaks or other control characters".into());
        }
        let mut tuning = match self.tuning {
            Some(NameOr::Value(tuning)) => tuning,
            Some(NameOr::Name(name)) if name == "classic" => Tuning::classic(),
            Some(NameOr::Name(name)) if name != "default" => {
                return Err(format!("tuning: no preset `{name}`: there are default, classic"));
            }
            _ => Tuning::default(),
        };
        if let Some(limit) = self.max_speed {
            tuning.set_max_speed(limit).map_err(|cause| cause.to_string())?;
        }
        Ok(Entrant {
            name,
            at: self.at.0.into(),
            heading: within("heading", self.heading, -MAX_DEGREES..=MAX_DEGREES)?.to_radians(),
            speed: within("speed", self.speed, -MAX_SPEED..=MAX_SPEED)?,
            despawn: self.despawn,
            spec: match self.vehicle {
                None => VehicleSpec::sedan(),
                Some(NameOr::Name(name)) => model(&name).at("vehicle")?,
                Some(NameOr::Value(fields)) => customised(fields).at("vehicle")?,
            },
            curve: match self.curve {
                None => Curve::default(),
                Some(NameOr::Name(name)) => files.curve(&name)?,
                Some(NameOr::Value(curve)) => curve,
            },
            tuning,
            drive: self.drive.map(|drive| drive.resolve(files)).transpose().at("drive")?,
        })
    }
}

fn model(name: &str) -> Checked<VehicleSpec> {
    match name {
        "sedan" => Ok(VehicleSpec::sedan()),
        "truck" => Ok(VehicleSpec::truck()),
        "kart" => Ok(VehicleSpec::kart()),
        _ => Err(format!("no model `{name}`: there are sedan, truck, kart")),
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
