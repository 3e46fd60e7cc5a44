//! What drivers tell each other of their plans beyond their trajectories.

use crate::geometry::{Pose, Vec2, Vec3, Wall};

/// A roundabout that drivers have made up among themselves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
    pub centre: Vec2,
    pub radius: f32,
    /// 1 for anticlockwise, -1 for clockwise.
    pub turn: f32,
}

/// A driver's interest in a passage that is too narrow for two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    /// Evenly spaced from its mouth to its far end, or to where the car will park in it.
    pub points: [Vec3; Self::POINTS],
    pub parks: bool,
    /// How far the car is past the mouth; negative before it.
    pub depth: f32,
    /// It has its turn.
    pub granted: bool,
    /// Seconds for which it has waited for its turn.
    pub waited: f32,
    /// It is inside and cannot back out.
    pub cornered: bool,
}

impl Claim {
    pub const POINTS: usize = 9;

    /// The direction of the passage where it runs within `width` of `point`.
    pub fn direction_near(&self, point: Vec3, width: f32) -> Option<Vec2> {
        let is_near = |pair: &&[Vec3]| {
            let level = (pair[0].z.min(pair[1].z) - width..pair[0].z.max(pair[1].z) + width).contains(&point.z);
            level && Wall { a: pair[0].xy(), b: pair[1].xy(), radius: width }.distance_to(point.xy()) < 0.0
        };
        self.points.windows(2).find(is_near).and_then(|pair| (pair[1] - pair[0]).xy().try_normalize(0.0))
    }

    /// The cosine of the angle between the two where they share ground.
    pub fn alignment(&self, other: &Self, width: f32) -> Option<f32> {
        let one_way = |a: &Self, b: &Self| {
            a.points.windows(2).find_map(|pair| {
                let own = Pose { at: pair[0].xy(), facing: (pair[1] - pair[0]).xy().try_normalize(0.0)? };
                Some(b.direction_near(0.5 * (pair[0] + pair[1]), width)?.dot(&own.facing))
            })
        };
        one_way(self, other).or_else(|| one_way(other, self))
    }
}
