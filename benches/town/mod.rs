//! A generated town, shared by the benchmarks here and in `peers`.

use wheelman::navmesh::{Level, NavMesh};
use wheelman::{Bounds, Point};

/// Each building stands on a plot of this side, in metres.
const PLOT: f32 = 40.0;

/// A square town of `side` metres: buildings of uneven sizes, with a pillar at every other corner.
pub fn town(side: f32) -> wheelman::Result<Level> {
    let (mut level, mut rng) = (Level::new(), fastrand::Rng::with_seed(1));
    level.add_box(Bounds::new([0.0, -1.0, 0.0], [side, 0.0, side]))?;
    let plots = (side / PLOT) as u32;
    for plot in 0..plots * plots {
        let [x, z] = [plot % plots, plot / plots].map(|n| n as f32 * PLOT);
        let [west, north, east, south] = [(); 4].map(|()| 3.0 + 6.0 * rng.f32());
        let height = 6.0 + 20.0 * rng.f32();
        level.add_box(Bounds::new([x + west, 0.0, z + north], [x + PLOT - east, height, z + PLOT - south]))?;
        if rng.bool() {
            level.add_box(Bounds::new([x + 1.0, 0.0, z + 1.0], [x + 1.6, 3.0, z + 1.6]))?;
        }
    }
    Ok(level)
}

/// Pairs of points anywhere in the streets.
pub fn trips(mesh: &NavMesh, count: u64) -> Vec<[Point; 2]> {
    let point = |seed| mesh.random_point([PLOT, 0.0, PLOT / 2.0], f32::INFINITY, seed).expect("a street");
    (0..count).map(|trip| [point(2 * trip), point(2 * trip + 1)]).collect()
}
