//! A generated town, shared by the benchmarks here and in `peers`.

mod solids;

pub use solids::{PLOT, solids};
use wheelman::Point;
use wheelman::navmesh::{Level, NavMesh};

/// A square town of `side` metres.
pub fn town(side: f32) -> wheelman::Result<Level> {
    let mut level = Level::new();
    for solid in solids(side) {
        level.add_box(solid)?;
    }
    Ok(level)
}

/// Pairs of points anywhere in the streets.
pub fn trips(mesh: &NavMesh, count: u64) -> Vec<[Point; 2]> {
    let point = |seed| mesh.random_point([PLOT, 0.0, PLOT / 2.0], f32::INFINITY, seed).expect("a street");
    (0..count).map(|trip| [point(2 * trip), point(2 * trip + 1)]).collect()
}
