//! Networks from other programs' XML.

#[cfg(feature = "opendrive")]
mod opendrive;
#[cfg(feature = "sumo")]
mod sumo;

use std::path::Path;

use nalgebra::Vector3;

use super::layout::Layout;
use crate::error::Result;
use crate::xml::Document;

/// A network that lies further than this many metres from its origin is moved there, by whole kilometres.
const FAR: f64 = 10_000.0;
const KILOMETRE: f64 = 1000.0;

pub(super) fn read(file: &Path, text: &str) -> Result<Layout> {
    let document = Document { file, text };
    match document.root()?.as_str() {
        #[cfg(feature = "sumo")]
        "net" => sumo::read(&document),
        #[cfg(not(feature = "sumo"))]
        "net" => Err(document.fault("is a SUMO network, which needs the `sumo` feature")),
        #[cfg(feature = "opendrive")]
        "OpenDRIVE" => opendrive::read(&document),
        #[cfg(not(feature = "opendrive"))]
        "OpenDRIVE" => Err(document.fault("is OpenDRIVE, which needs the `opendrive` feature")),
        "osm" => {
            Err(document
                .fault("is an OpenStreetMap file: convert it with `netconvert --osm-files FILE -o town.net.xml`"))
        }
        other => {
            Err(document.fault(format!("is neither a SUMO network nor OpenDRIVE: its root element is <{other:.40}>")))
        }
    }
}

/// The origin for a network with these points.
fn origin_for(points: impl Iterator<Item = Vector3<f64>>) -> Vector3<f64> {
    let (low, high) =
        points.map(|point| (point, point)).reduce(|a, b| (a.0.inf(&b.0), a.1.sup(&b.1))).unwrap_or_default();
    let middle = (0.5 * (low + high)).xy();
    if middle.amax() > FAR {
        middle.map(|metres| (metres / KILOMETRE).round() * KILOMETRE).push(0.0)
    } else {
        Vector3::zeros()
    }
}
