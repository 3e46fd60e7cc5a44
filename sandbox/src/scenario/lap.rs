//! The scenario that a bare path file stands for.

use wheelman::{Curve, Path, PathShape, Tuning, Up, VehicleSpec};

use super::Entrant;
use crate::drive::Drive;

/// A path is taken for a circuit if its ends are nearer than this share of its length.
const CLOSING_SHARE: f32 = 0.1;
/// The narrowest track that a car is put on, in widths of that car.
const TRACK_WIDTHS: f32 = 3.0;
/// No car is scaled down further than this.
const MIN_SCALE: f32 = 0.1;
/// The run is given time for this speed throughout, in m/s.
const SLOWEST_PACE: f32 = 1.0;
const SPARE_SECONDS: f32 = 60.0;

/// One car at the start of the path, and the seconds that it is allowed.
pub(super) fn entrant(path: Path) -> wheelman::Result<(Entrant, f64)> {
    let path = if is_circuit(&path) { path.looped() } else { path };
    let points = path.waypoints();
    let (at, spec) = (points[0].position(), car_that_fits(&path)?);
    let offsets = || points.iter().map(|point| point.position() - at);
    let ahead = offsets().find(|offset| offset.norm() > spec.wheelbase()).or_else(|| offsets().next_back());
    let pace = points.iter().filter_map(|point| point.speed_limit()).fold(SLOWEST_PACE, f32::min);
    let one_way = path.length() / pace + points.iter().filter_map(|point| point.wait()).sum::<f32>();
    let car = Entrant {
        trailer: None,
        name: "car".into(),
        entry: 0,
        appears: None,
        at,
        heading: Up::Y.heading(ahead.unwrap_or_default()),
        speed: 0.0,
        despawn: false,
        siren: false,
        spec,
        curve: Curve::default(),
        tuning: Tuning::default(),
        avoidance: Default::default(),
        incidents: Vec::new(),
        drive: Some(Drive::Follow { path, laps: 1 }),
    };
    Ok((car, f64::from(2.0 * one_way + SPARE_SECONDS)))
}

fn is_circuit(path: &Path) -> bool {
    let points = path.waypoints();
    let gap = (points[0].position() - points[points.len() - 1].position()).norm();
    let longest = points.windows(2).map(|pair| (pair[1].position() - pair[0].position()).norm()).fold(0.0, f32::max);
    let ends_meet = gap <= CLOSING_SHARE * path.length() || (gap <= longest && gap <= 0.5 * path.length());
    path.shape() == PathShape::Open && points.len() >= 3 && ends_meet
}

/// A sedan, shrunk if the track is one for model cars.
fn car_that_fits(path: &Path) -> wheelman::Result<VehicleSpec> {
    let car = VehicleSpec::sedan();
    let widths = path.waypoints().iter().filter_map(|point| point.edges()).map(|(left, right)| left + right);
    let room = widths.reduce(f32::max).map_or(1.0, |widest| widest / (TRACK_WIDTHS * car.width()));
    if room >= 1.0 {
        return Ok(car);
    }
    // Model tracks bend tightly for their width, so leave twice the room.
    let scale = (0.5 * room).max(MIN_SCALE);
    let bulk = scale.powi(3);
    car.with_length(car.length() * scale)?
        .with_width(car.width() * scale)?
        .with_height(car.height() * scale)?
        .with_wheelbase(car.wheelbase() * scale)?
        .with_rear_overhang(car.rear_overhang() * scale)?
        .with_max_step(car.max_step() * scale)?
        .with_mass(car.mass() * bulk)?
        .with_engine_force(car.engine_force() * bulk)?
        .with_brake_force(car.brake_force() * bulk)?
        .with_power(car.power() * bulk * scale.sqrt())?
        .with_drag(car.drag() * scale * scale)
}
