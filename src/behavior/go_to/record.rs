//! Serde for [`GoTo`]: its orders, without its route or its choice of navmesh.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{GoTo, Orders};
use crate::behavior::Target;

/// Angles are in degrees.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    target: Target,
    heading: Option<f32>,
    tolerance: f32,
    heading_tolerance: f32,
    or_nearest: bool,
    stops: bool,
}

impl Serialize for GoTo {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Orders { target, heading, tolerance, heading_tolerance, or_nearest, stops, .. } = self.orders;
        let (heading, heading_tolerance) = (heading.map(f32::to_degrees), heading_tolerance.to_degrees());
        Written { target, heading, tolerance, heading_tolerance, or_nearest, stops }.serialize(to)
    }
}

impl<'de> Deserialize<'de> for GoTo {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Written { target, heading, tolerance, heading_tolerance, or_nearest, stops } = Written::deserialize(from)?;
        let checked = Self::new(target).with_tolerance(tolerance);
        let mut read = (checked.and_then(|read| read.with_heading_tolerance(heading_tolerance.to_radians())))
            .map_err(serde::de::Error::custom)?;
        read.orders = Orders { heading: heading.map(f32::to_radians), or_nearest, stops, ..read.orders };
        Ok(read)
    }
}
