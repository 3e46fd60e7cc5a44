//! How much room there is to each side of a stretch of line.

use super::Gap;
use crate::geometry::{Area, Rect};
use crate::path::Station;
use crate::scene::{Prober, Survey};

/// The metres to the left and to the right of each of `stations`, up to `reach`, before a wall, a drop or one of `cars`.
/// The stations are `spacing` metres apart. Where something stands on the line, one of the two is negative.
pub(crate) fn breadths(
    prober: &Prober,
    stations: &[Station],
    cars: &[Rect],
    (spacing, reach): (f32, f32),
) -> Vec<(f32, f32)> {
    let ground = Vec::from_iter(stations.iter().map(|station| station.pose.at.push(station.height)));
    let seen = Survey::glimpse_along(prober, Area::around(ground.iter().map(|at| at.xy())).grown(reach), &ground);
    let across = |station: &Station| {
        let station = Station { left: reach, right: reach, ..*station };
        let mut gap = Gap::across(&station, seen.walls(), cars.iter(), (0.5 * spacing, reach), prober.spec.width);
        if !seen.is_level() {
            gap.feel_for_drops(prober, &station, reach);
        }
        (gap.left, -gap.right)
    };
    stations.iter().map(across).collect()
}
