//! Latitudes and longitudes into metres, on the plane that touches the WGS 84 ellipsoid at an origin.

use std::path::Path as FileName;

use nalgebra::Vector3;

use crate::error::Result;
use crate::geometry::{Maths, Point, Up};
use crate::path::Path;

/// In metres.
const EQUATOR_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;
/// A plane is 0.3% out this many metres from where it touches.
const FARTHEST: f64 = 500_000.0;

/// The place on Earth where a world has its origin, for recordings that must fit each other or a map.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeoOrigin {
    /// In degrees north.
    pub latitude: f64,
    /// In degrees east.
    pub longitude: f64,
    /// In metres.
    pub elevation: f64,
}

impl GeoOrigin {
    /// In degrees north, degrees east and metres.
    pub const fn new(latitude: f64, longitude: f64, elevation: f64) -> Self {
        Self { latitude, longitude, elevation }
    }

    /// As [`Path::load_with_up`], with latitudes and longitudes measured from here.
    pub fn load_path(self, file: impl AsRef<FileName>, up: Up) -> Result<Path> {
        Path::load_on(file.as_ref(), Chart::new(up, Some(self)))
    }

    /// The same for [`Path::from_bytes`].
    pub fn path_from_bytes(self, name: impl AsRef<FileName>, bytes: &[u8], up: Up) -> Result<Path> {
        Path::read(name.as_ref(), bytes, Chart::new(up, Some(self)), None)
    }
}

/// Lays places on the ground of a world.
#[derive(Clone, Copy)]
pub(super) struct Chart {
    pub up: Up,
    /// Latitude and longitude in degrees. Without one it is the first place, and so is the elevation that counts as 0.
    origin: Option<[f64; 2]>,
    datum: Option<f64>,
    /// Of the last place that had one, in metres.
    height: f64,
}

impl Chart {
    pub fn new(up: Up, origin: Option<GeoOrigin>) -> Self {
        let (origin, datum) = origin.map(|it| ([it.latitude, it.longitude], it.elevation)).unzip();
        Self { up, origin, datum, height: 0.0 }
    }

    /// East is the map's x, and north its y.
    pub fn point(&mut self, place: [f64; 2], elevation: Option<f64>) -> Result<Point, String> {
        let origin = *self.origin.get_or_insert(checked(place)?);
        let ((sin_north, cos_north), (sin_east, cos_east)) = sines(checked(origin)?);
        let offset = in_space(place) - in_space(origin);
        if offset.norm() > FARTHEST {
            let kilometres = offset.norm() / 1000.0;
            return Err(format!(
                "is {kilometres:.0} km from the first point: delete whichever was recorded with no fix"
            ));
        }
        if let Some(elevation) = elevation {
            self.height = elevation - *self.datum.get_or_insert(elevation);
        }
        let east = cos_east * offset.y - sin_east * offset.x;
        let north = cos_north * offset.z - sin_north * (cos_east * offset.x + sin_east * offset.y);
        Ok(self.up.world(Vector3::new(east, north, self.height).cast()).into())
    }
}

fn checked([latitude, longitude]: [f64; 2]) -> Result<[f64; 2], String> {
    if latitude.abs() <= 90.0 && longitude.abs() <= 360.0 {
        return Ok([latitude, longitude]);
    }
    Err(format!("latitude {latitude} and longitude {longitude} are no place on Earth: give them in decimal degrees"))
}

fn sines([latitude, longitude]: [f64; 2]) -> ((f64, f64), (f64, f64)) {
    (latitude.to_radians().sine_cosine(), longitude.to_radians().sine_cosine())
}

/// From the Earth's centre, at sea level.
fn in_space(place: [f64; 2]) -> Vector3<f64> {
    let ((sin_north, cos_north), (sin_east, cos_east)) = sines(place);
    let radius = EQUATOR_RADIUS / (1.0 - ECCENTRICITY_SQUARED * sin_north * sin_north).sqrt();
    radius * Vector3::new(cos_north * cos_east, cos_north * sin_east, (1.0 - ECCENTRICITY_SQUARED) * sin_north)
}
