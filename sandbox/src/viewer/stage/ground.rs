//! Flat ground as a chequer, which shows scale and speed.

use kiss3d::glamx::Vec3;
use wheelman::rapier::rapier3d::prelude::Collider;

use crate::solids::{ENDLESS, Triangle, triangles};

/// In metres, unless the ground is so large that there would be more than this many along it.
const SQUARE: f32 = 10.0;
const MOST_SQUARES: f32 = 120.0;
/// A face whose normal has more of an upward part than this is level.
const LEVEL: f32 = 0.999;

/// The dark faces and the light ones, if the collider is a level box or plane.
pub(super) fn chequer(collider: &Collider, sky: Vec3) -> Option<[Vec<Triangle>; 2]> {
    let up = collider.position().rotation.inverse() * sky;
    let (up, half, top) = match (collider.shape().as_cuboid(), collider.shape().as_halfspace()) {
        (Some(cuboid), _) if up.abs().max_element() > LEVEL => {
            (up.round(), cuboid.half_extents, up.round() * cuboid.half_extents)
        }
        (_, Some(plane)) if plane.normal.dot(up) > LEVEL => (plane.normal, Vec3::splat(ENDLESS), Vec3::ZERO),
        _ => return None,
    };
    let is_top = |face: &Triangle| face.iter().all(|&corner| (corner - top).dot(up).abs() < 1.0e-3);
    let sides = collider.shape().as_cuboid().map_or(Vec::new(), |cuboid| triangles(cuboid));
    let mut faces = [sides.into_iter().filter(|face| !is_top(face)).collect(), Vec::new()];

    let east = up.any_orthonormal_vector();
    let axes = [east, up.cross(east)].map(|axis| axis * half.dot(axis.abs()));
    let counts = axes.map(|axis| (2.0 * axis.length() / SQUARE).round().clamp(1.0, MOST_SQUARES) as usize);
    let along = |axis: usize, index: usize| axes[axis] * (2.0 * index as f32 / counts[axis] as f32 - 1.0);
    for (column, row) in (0..counts[0]).flat_map(|column| (0..counts[1]).map(move |row| (column, row))) {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| top + along(0, column + x) + along(1, row + y));
        faces[(column + row) % 2].extend([[a, b, c], [a, c, d]]);
    }
    Some(faces)
}
