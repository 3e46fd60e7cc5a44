//! The speeds of a car that is driven flat out.

use crate::path::profile::{Lie, Stations};
use crate::path::{Limits, Station};
use crate::vehicle::Quantity;

/// No speed is taken to be below this many m/s, so that times stay finite on a hill that is too steep.
const LEAST_SPEED: f32 = 0.5;

/// The speed at each of a line's stations, for a car that passes the first at up to `start` and keeps below `top`.
/// On a loop it is that of a flying lap. `engine` is how many times its engine it has.
pub(crate) fn flat_out(
    (stations, spacing, looped): Stations,
    (limits, engine): (&Limits, f32),
    start: f32,
    top: f32,
) -> Vec<f32> {
    let model = limits.model;
    let count = stations.len();
    let allowed = |station: &Station| station.speed.min(station.limit).min(top).max(LEAST_SPEED);
    let mut speeds: Vec<f32> = stations.iter().map(allowed).collect();
    speeds[0] = speeds[0].min(start.max(LEAST_SPEED));
    for step in 0..if looped { 2 * count } else { count - 1 } {
        let (index, next) = (step % count, (step + 1) % count);
        let (speed, slope) = (speeds[index], Lie::at(stations, index, spacing, looped, model.gravity()).slope);
        let here = model.at(speed).on(stations[index].grip);
        let (spare, upkeep) =
            (limits.spare(speed, &here, &stations[index]), model.drag(speed) + model.gravity() * slope.max(0.0));
        let traction =
            if model.knows(Quantity::Traction) { here.usable_traction(spare, upkeep) } else { here.traction * spare };
        let drive = (engine * here.engine).min(traction);
        let push = drive - model.drag(speed) - model.gravity() * slope;
        speeds[next] = speeds[next].min((speed * speed + 2.0 * push * spacing).max(0.0).sqrt().max(LEAST_SPEED));
    }
    speeds
}

/// The seconds that it takes to drive at these speeds.
pub(super) fn duration(speeds: &[f32], spacing: f32, looped: bool) -> f32 {
    let next = speeds[1..].iter().chain(looped.then(|| &speeds[0]));
    speeds.iter().zip(next).map(|(from, to)| f64::from(2.0 * spacing / (from + to))).sum::<f64>() as f32
}
