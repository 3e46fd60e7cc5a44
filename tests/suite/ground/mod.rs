//! Ground that is not level. The rig counts a body that touches the ground as a contact.

mod banks;
mod floors;
mod hills;
mod jumps;
mod routes;

use wheelman::rapier::rapier3d::parry::shape::HeightFieldFlags;
use wheelman::rapier::rapier3d::parry::utils::Array2;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::{DriverId, Point};

use crate::rig::Rig;

pub fn up(x: f32, left: f32, height: f32) -> Point {
    Point::new(x, height, -left)
}

impl Rig {
    /// Land that reaches `half` metres to each side of the origin, with a height every metre.
    pub fn land(half: (usize, usize), height: impl Fn(f32, f32) -> f32) -> Self {
        let sample = |row: usize, column: usize| height(column as f32 - half.0 as f32, half.1 as f32 - row as f32);
        let heights = Array2::from_fn(2 * half.1 + 1, 2 * half.0 + 1, sample);
        let size = Vector::new(2.0 * half.0 as f32, 1.0, 2.0 * half.1 as f32);
        let mut rig = Self::bare();
        rig.fix(ColliderBuilder::heightfield_with_flags(heights, size, HeightFieldFlags::FIX_INTERNAL_EDGES));
        rig
    }

    /// A surface between pairs of points.
    pub fn ribbon(&mut self, rungs: impl IntoIterator<Item = [Point; 2]>) -> RigidBodyHandle {
        let corners: Vec<Vector> = rungs.into_iter().flatten().map(|at| at.coords.into()).collect();
        let faces = (0..corners.len() as u32 - 2).step_by(2).flat_map(|i| [[i, i + 1, i + 2], [i + 1, i + 3, i + 2]]);
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
        self.fix(ColliderBuilder::trimesh_with_flags(corners, faces.collect(), flags).unwrap())
    }

    /// A road along +X through these distances and heights.
    pub fn road(&mut self, profile: &[(f32, f32)], width: f32) -> RigidBodyHandle {
        self.ribbon(profile.iter().map(|&(x, height)| [0.5, -0.5].map(|side| up(x, side * width, height))))
    }

    /// Runs, and returns the longest that the car was off the ground for, in seconds.
    pub fn longest_flight(&mut self, id: DriverId, seconds: f64) -> f32 {
        let (mut flown, mut longest) = (0.0, 0.0_f32);
        self.watch(seconds, |rig| {
            let is_grounded = rig.fleet.driver(id).unwrap().state().is_grounded() || rig.fleet.time() < 1.0;
            flown = if is_grounded { 0.0 } else { flown + 1.0 / 60.0 };
            longest = longest.max(flown);
        });
        longest
    }
}
