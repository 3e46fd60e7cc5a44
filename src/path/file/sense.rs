//! Tables that parse, but whose points cannot be what their writer meant.

use crate::error::{Error, Result};
use crate::geometry::{Area, Point, Up, Vec2, Vector, length};
use crate::path::{Path, Waypoint};

/// A row of sums is this many times as far from the last point as any two points are apart.
const SUMS_LEAP: f32 = 3.0;
/// Longitudes and latitudes span less than the first figure, or less than the second in steps of under the third.
const DEGREES: (f32, f32, f32) = (0.2, 5.0, 0.01);
/// The sines of slopes: that no car climbs, that a car does not by default, and that no road keeps up.
const CLIFF: f32 = 0.75;
const TOO_STEEP: f32 = 0.5;
const RELENTLESS: f32 = 0.2;
/// A path lies on its side if this share of it is too steep, and it climbs this many times less with another axis up.
const STEEP_SHARE: f32 = 0.1;
const FLATTER: f32 = 5.0;

fn steps(waypoints: &[Waypoint]) -> impl Iterator<Item = Vector> + Clone {
    waypoints.windows(2).map(|pair| pair[1].position() - pair[0].position())
}

/// Whether the last point is the sum of the others.
pub(super) fn ends_in_sums(waypoints: &[Waypoint]) -> bool {
    let [points @ .., before, last] = waypoints else { return false };
    let all = || points.iter().chain([before]).map(|point| point.position().coords.cast::<f64>());
    let (sum, longest) =
        (all().sum::<nalgebra::Vector3<f64>>().cast(), steps(&waypoints[..=points.len()]).map(|step| step.norm()));
    let leap = (last.position() - before.position()).norm();
    points.len() > 2
        && (last.position().coords - sum).norm() < 0.01 * leap
        && leap > SUMS_LEAP * longest.fold(0.0, f32::max)
}

/// Whether the points are longitudes and latitudes, when `map` gives those two of a point's numbers and its third.
pub(super) fn are_degrees(waypoints: &[Waypoint], map: impl Fn(Point) -> Vector) -> bool {
    let points = || waypoints.iter().map(|point| map(point.position()));
    let area = Area::around(points().map(|point| point.xy()));
    let (span, far): (Vec2, _) = (area.max - area.min, area.min.abs().sup(&area.max.abs()));
    let moves = || points().zip(points().skip(1)).map(|(from, to)| to - from);
    let stride = moves().map(|step| length(step.xy())).sum::<f32>() / moves().count() as f32;
    // A recording of a straight road along the third axis hardly moves in the other two either, but there it jitters.
    let is_steady = |axis: usize| {
        moves().map(|step| step[axis]).sum::<f32>().abs() > 0.9 * moves().map(|step| step[axis].abs()).sum::<f32>()
    };
    let runs_along_third =
        is_steady(2) && moves().map(|step| step.z).sum::<f32>().abs() > 1.0 && !(is_steady(0) && is_steady(1));
    let is_small = span.max() < DEGREES.0 || span.max() < DEGREES.1 && stride < DEGREES.2;
    is_small
        && span.min() > 0.0
        && far.max() <= 180.0
        && far.min() <= 90.0
        && far.max() > DEGREES.1
        && !runs_along_third
}

impl Path {
    /// Refuses a path that no car could drive with this axis `up`, but that is a level road with another: a recording
    /// from a world where Z is up, say. Loading does not check, so that such a path can be [turned](Self::reoriented).
    pub fn check_up(&self, up: Up) -> Result<()> {
        let driven =
            || steps(self.waypoints()).zip(self.waypoints()).filter(|(_, from)| !from.jump()).map(|(step, _)| step);
        let rise = |step: Vector, axis: Up| step.dot(&axis.vector()).abs();
        let (whole, climb) =
            (driven().map(|step| step.norm()).sum::<f32>(), |axis| driven().map(|step| rise(step, axis)).sum::<f32>());
        let is_steeper = |sine: f32| {
            driven().filter(|&step| rise(step, up) > sine * step.norm()).map(|step| step.norm()).sum::<f32>()
                > STEEP_SHARE * whole
        };
        // A straight ramp does not move along one axis at all.
        let is_likelier = |&other: &Up| {
            FLATTER * climb(other) < climb(up)
                && (is_steeper(CLIFF) || climb(other) > 0.0 && is_steeper(TOO_STEEP) && climb(up) > RELENTLESS * whole)
        };
        match [Up::Z, Up::Y, Up::X].into_iter().find(is_likelier) {
            Some(other) => Err(Error::invalid(
                "path",
                format!("is too steep to drive with {up:?} up, and looks drawn with {other:?} up"),
            )),
            None => Ok(()),
        }
    }
}
