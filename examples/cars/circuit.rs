//! Somewhere to try a car.

use std::f32::consts::TAU;

use wheelman::{Path, Result};

/// A loop of 1.3 km with slow and fast bends both ways, 12 m wide. It leaves the origin along +X.
pub fn circuit() -> Result<Path> {
    let at = |index: u16| {
        let angle = f32::from(index) * TAU / 400.0;
        let radius = 170.0 * (1.0 + 0.3 * (2.0 * angle).cos() + 0.22 * (3.0 * angle).cos());
        [radius * angle.sin(), 0.0, radius * angle.cos() - 170.0 * 1.52]
    };
    Ok(Path::new((0..400).map(at))?.with_width(12.0)?.looped())
}
