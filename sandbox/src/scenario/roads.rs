//! A scenario's `roads`: a file, or streets.

use serde::Deserialize;
use wheelman::roads::{JunctionControl, RoadNetwork, Sign, Street, StreetPlan};
use wheelman::world::{OriginShift, Shift};
use wheelman::{Side, Up};

use crate::error::{Checked, Place};
use crate::reading::{Coordinates, Files};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `file` or `streets`")]
pub(super) struct WrittenRoads {
    file: Option<String>,
    side: Option<Side>,
    corner_radius: Option<f32>,
    #[serde(default)]
    streets: Vec<WrittenStreet>,
    #[serde(default)]
    junctions: Vec<WrittenJunction>,
    #[serde(default)]
    signs: Vec<WrittenSign>,
    #[serde(default)]
    crossings: Vec<Coordinates<3>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `path`")]
struct WrittenStreet {
    path: Vec<Coordinates<3>>,
    lanes: Option<[u32; 2]>,
    lane_width: Option<f32>,
    speed_limit: Option<f32>,
    #[serde(default)]
    overtaking: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `at` and `control`")]
struct WrittenJunction {
    at: Coordinates<3>,
    control: JunctionControl,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `at` and `sign`")]
struct WrittenSign {
    at: Coordinates<3>,
    sign: Sign,
}

impl WrittenStreet {
    fn resolve(self) -> wheelman::Result<Street> {
        let street = Street::new(self.path.iter().map(|point| point.0))?.with_overtaking(self.overtaking);
        let street =
            self.lanes.into_iter().try_fold(street, |street, [along, against]| street.with_lanes(along, against))?;
        let street = self.lane_width.into_iter().try_fold(street, Street::with_lane_width)?;
        self.speed_limit.into_iter().try_fold(street, Street::with_speed_limit)
    }
}

impl WrittenRoads {
    pub fn resolve(self, files: &mut Files) -> Checked<RoadNetwork> {
        let is_drawn = self.side.is_some()
            || self.corner_radius.is_some()
            || !(self.streets.is_empty()
                && self.junctions.is_empty()
                && self.signs.is_empty()
                && self.crossings.is_empty());
        match &self.file {
            Some(_) if is_drawn => Err("a `file` has its own side, streets and junctions: give nothing else".into()),
            Some(name) => in_its_own_coordinates(files.roads(name)?),
            None if self.streets.is_empty() => Err("give a `file` or `streets`".into()),
            None => self.draw(),
        }
    }

    fn draw(self) -> Checked<RoadNetwork> {
        let plan = StreetPlan::new(self.side.unwrap_or_default());
        let mut plan =
            self.corner_radius.into_iter().try_fold(plan, StreetPlan::with_corner_radius).at("corner_radius")?;
        for (index, street) in self.streets.into_iter().enumerate() {
            plan = plan.with_street(street.resolve().at(format_args!("streets[{index}]"))?);
        }
        let plan =
            self.junctions.iter().fold(plan, |plan, junction| plan.with_control(junction.at.0, junction.control));
        let plan = self.signs.iter().fold(plan, |plan, sign| plan.with_sign(sign.at.0, sign.sign));
        self.crossings.iter().fold(plan, |plan, at| plan.with_crossing(at.0)).build().map_err(|cause| cause.to_string())
    }
}

/// Undoes the move to the origin that a distant network is given.
fn in_its_own_coordinates(mut roads: RoadNetwork) -> Checked<RoadNetwork> {
    if roads.origin() != [0.0; 3] {
        roads.shift(&mut OriginShift::new(roads.origin().map(|metres| -metres as f32), Up::Y).at("file")?);
    }
    Ok(roads)
}
