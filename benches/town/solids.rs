//! What a generated town is made of.

use wheelman::Bounds;

/// Each building stands on a plot of this side, in metres.
pub const PLOT: f32 = 40.0;

/// The ground of a square town of `side` metres, then buildings of uneven sizes, with a pillar at every other corner.
pub fn solids(side: f32) -> Vec<Bounds> {
    let (mut solids, mut rng) = (vec![Bounds::new([0.0, -1.0, 0.0], [side, 0.0, side])], fastrand::Rng::with_seed(1));
    let plots = (side / PLOT) as u32;
    for plot in 0..plots * plots {
        let [x, z] = [plot % plots, plot / plots].map(|n| n as f32 * PLOT);
        let [west, north, east, south] = [(); 4].map(|()| 3.0 + 6.0 * rng.f32());
        let height = 6.0 + 20.0 * rng.f32();
        solids.push(Bounds::new([x + west, 0.0, z + north], [x + PLOT - east, height, z + PLOT - south]));
        if rng.bool() {
            solids.push(Bounds::new([x + 1.0, 0.0, z + 1.0], [x + 1.6, 3.0, z + 1.6]));
        }
    }
    solids
}
