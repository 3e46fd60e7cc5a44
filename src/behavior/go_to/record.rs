//! Serde for [`GoTo`]: its orders and progress, without its route.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{GoTo, Journey, Orders};
use crate::context::Target;
use crate::geometry::Vec3;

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
    /// Counted from 1, in the order in which the meshes were added.
    navmesh: Option<u64>,
    #[serde(default)]
    travelled: f32,
    /// Where on the map the goal was, if the car has arrived.
    reached: Option<Vec3>,
}

impl Serialize for GoTo {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Orders { target, heading, tolerance, heading_tolerance, or_nearest, stops, .. } = self.orders;
        let (heading, heading_tolerance) = (heading.map(f32::to_degrees), heading_tolerance.to_degrees());
        #[cfg(feature = "navmesh")]
        let navmesh = self.orders.mesh.map(|id| id.0);
        #[cfg(not(feature = "navmesh"))]
        let navmesh = None;
        let (travelled, reached) = self.journey.to_saved();
        Written { target, heading, tolerance, heading_tolerance, or_nearest, stops, navmesh, travelled, reached }
            .serialize(to)
    }
}

impl<'de> Deserialize<'de> for GoTo {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let written = Written::deserialize(from)?;
        let Written { target, heading, tolerance, heading_tolerance, or_nearest, stops, .. } = written;
        let checked = Self::new(target).with_tolerance(tolerance);
        let mut read = (checked.and_then(|read| read.with_heading_tolerance(heading_tolerance.to_radians())))
            .map_err(serde::de::Error::custom)?;
        read.orders = Orders { heading: heading.map(f32::to_radians), or_nearest, stops, ..read.orders };
        read.journey = Journey::restore(written.travelled, written.reached);
        #[cfg(feature = "navmesh")]
        let read = written.navmesh.map(crate::context::NavMeshId).into_iter().fold(read, Self::with_navmesh);
        Ok(read)
    }
}
