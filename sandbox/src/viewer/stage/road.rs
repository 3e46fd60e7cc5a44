//! Tarmac between a path's edges.

use kiss3d::glamx::Vec3;
use kiss3d::scene::SceneNode3d;
use wheelman::{Path, PathShape};

use super::paint::{MARKING, TARMAC, add_faces, opaque, two_sided};
use crate::solids::Triangle;

/// In metres.
const LIFT: f32 = 0.03;
const MARKING_WIDTH: f32 = 0.25;
/// Round a sharp corner the edge reaches out at most this many times its distance.
const LONGEST_MITRE: f32 = 2.0;

pub(super) struct Road {
    pub path: Path,
    node: SceneNode3d,
}

impl Road {
    pub fn new(parent: &mut SceneNode3d, path: &Path, sky: Vec3) -> Self {
        let mut node = parent.add_group();
        let mut add =
            |faces, colour| add_faces(&mut node, &two_sided(faces), opaque(colour), 0.95).set_casts_shadows(false);
        add(strip(path, sky, |left, right| [left, -right]), TARMAC);
        let left = strip(path, sky, |left, _| [left + MARKING_WIDTH, left]);
        add([left, strip(path, sky, |_, right| [-right, -right - MARKING_WIDTH])].concat(), MARKING);
        Self { path: path.clone(), node }
    }
}

impl Drop for Road {
    fn drop(&mut self) {
        self.node.remove();
    }
}

/// The ground between two offsets to the left, which `offsets` works out from the distances to the edges.
fn strip(path: &Path, sky: Vec3, offsets: impl Fn(f32, f32) -> [f32; 2]) -> Vec<Triangle> {
    let (points, is_loop) = (path.waypoints(), path.shape() == PathShape::Loop);
    let count = points.len();
    let at = |index: usize| Vec3::from(points[index % count].position().coords);
    let left_after = |index: usize| {
        let exists = is_loop || index % count + 1 < count;
        if exists { sky.cross(at(index + 1) - at(index)).normalize_or_zero() } else { Vec3::ZERO }
    };
    let across = |index: usize| {
        let (before, after) = (left_after(index + count - 1), left_after(index));
        let middle = (before + after).try_normalize()?;
        let mitre = middle / middle.dot(before).max(middle.dot(after)).max(LONGEST_MITRE.recip());
        let (left, right) = points[index % count].edges()?;
        Some(offsets(left, right).map(|offset| at(index) + LIFT * sky + offset * mitre))
    };
    let stretches = (0..count - usize::from(!is_loop)).filter_map(|index| across(index).zip(across(index + 1)));
    stretches.flat_map(|([a, b], [d, c])| [[a, b, c], [a, c, d]]).collect()
}
