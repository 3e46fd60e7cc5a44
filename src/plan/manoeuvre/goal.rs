use super::space::{Space, TIERS};
use crate::VehicleSpec;
use crate::geometry::{Maths, OriginShift, Pose, Shift, Vec2, left_of, length};
use crate::plan::shots::Roll;

/// The share of a tolerance that a plan may use up. The rest is for the follower.
pub(super) const TOLERANCE_SHARE: f32 = 0.5;

/// A line is joined with trailers that are folded by at most this many radians.
const JOINING_FOLD: f32 = 0.35;

/// Where a manoeuvre ends.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Goal {
    /// At rest with the rear axle at `pose`. The tolerances are for the centre of the footprint, in metres, and for
    /// the heading, in radians.
    Pose { pose: Pose, tolerance: f32, heading_tolerance: f32 },
    /// At rest with the centre of the footprint within `tolerance` of `at`, facing any way.
    Point { at: Vec2, tolerance: f32 },
    /// At any of these poses, ready to go on forwards. Each comes with the metres that remain from it, of which
    /// only the differences matter. Those that are too near a wall are passed over.
    Join(Vec<(Pose, f32)>),
}

impl Goal {
    /// Whether a car at `pose` is within a `share` of the tolerances.
    pub fn is_met(&self, spec: &VehicleSpec, pose: &Pose, share: f32) -> bool {
        let centre = |pose: &Pose| spec.footprint(pose).centre.at;
        match self {
            Self::Pose { pose: goal, tolerance, heading_tolerance } => {
                length(centre(pose) - centre(goal)) <= share * tolerance
                    && pose.angle_to(goal.facing).abs() <= share * heading_tolerance
            }
            Self::Point { at, tolerance } => length(centre(pose) - at) <= share * tolerance,
            Self::Join(_) => false,
        }
    }

    /// The radians by which a trailer may be folded there, within a `share` of the tolerances.
    pub fn most_fold(&self, share: f32) -> f32 {
        match self {
            Self::Pose { heading_tolerance, .. } => share * heading_tolerance,
            Self::Point { .. } => f32::INFINITY,
            Self::Join(_) => JOINING_FOLD,
        }
    }

    /// The free poses that meet the goal, each with its index, the move after it and its cost. A point has none.
    pub(super) fn poses(&self, space: &Space, budget: &mut u32) -> Vec<(usize, (Pose, Roll, f32))> {
        let least_gap = 0.5 * space.margin_of(&TIERS[TIERS.len() - 1]);
        match self {
            Self::Pose { pose, tolerance, heading_tolerance } => {
                let (pose, gap) = roomiest(space, pose, *tolerance, *heading_tolerance, budget);
                Vec::from_iter((gap >= least_gap).then_some((0, (pose, Roll::default(), 0.0))))
            }
            Self::Point { .. } => Vec::new(),
            Self::Join(poses) => {
                let least = poses.iter().map(|(_, rest)| *rest).fold(f32::MAX, f32::min);
                let onwards = Roll { distance: 1.0, curvature: 0.0 };
                let free = poses.iter().enumerate().filter(|(_, (pose, _))| space.gap(pose, budget) >= least_gap);
                free.map(|(index, &(pose, rest))| (index, (pose, onwards, rest - least))).collect()
            }
        }
    }
}

/// The pose within the plan's share of the tolerances that best trades room against being off the goal, and its gap.
fn roomiest(space: &Space, goal: &Pose, tolerance: f32, heading_tolerance: f32, budget: &mut u32) -> (Pose, f32) {
    /// Metres of room that a metre off the goal must buy.
    const PRICE: f32 = 0.5;
    let enough = space.margin_of(&TIERS[0]);
    let mut best = (*goal, space.gap(goal, budget));
    let mut best_score = best.1;
    if best.1 >= enough {
        return best;
    }
    let (centre, ahead) = (space.spec.footprint(goal).centre, space.spec.axle_to_centre());
    for share in [0.25, 0.5, 1.0].map(|share| share * TOLERANCE_SHARE) {
        let (shift, swing) = (share * tolerance.min(2.0 * space.spec.length), share * heading_tolerance.min(1.0));
        for direction in 0..8 {
            let offset = crate::geometry::unit(direction as f32 * std::f32::consts::FRAC_PI_4) * shift;
            for turn in [0.0, swing, -swing] {
                let facing = centre.facing * turn.cosine() + left_of(centre.facing) * turn.sine();
                let pose = Pose { at: centre.offset(offset.x, offset.y) - facing * ahead, facing };
                let gap = space.gap(&pose, budget);
                let score = gap.min(enough) - PRICE * (shift + turn.abs() * space.spec.length);
                if gap > 0.0 && (score > best_score || best.1 <= 0.0) {
                    (best, best_score) = ((pose, gap), score);
                }
            }
        }
    }
    best
}

impl Shift for Goal {
    fn shift(&mut self, by: &mut OriginShift) {
        match self {
            Self::Pose { pose, .. } => pose.shift(by),
            Self::Point { at, .. } => by.on_map(at),
            Self::Join(places) => places.iter_mut().for_each(|(pose, _)| pose.shift(by)),
        }
    }
}
