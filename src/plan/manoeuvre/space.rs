//! Where the car may be, and what moving there costs. Costs are in metres of forward driving in the open.

use super::going::Going;
use crate::VehicleSpec;
use crate::geometry::{Area, Pose, Wall, length};
use crate::plan::shots::Roll;
use crate::plan::walls::WallIndex;
use crate::vehicle::{Folds, Train, sharpest};

/// A metre in reverse.
const REVERSE_COST: f32 = 1.8;
/// A stop to change direction, for a sedan.
const CUSP_COST: f32 = 8.0;
/// A metre that the corners go in a turn on the spot.
const PIVOT_COST: f32 = 0.8;
/// A trailer's corners move at most this many times as fast as its tug's.
const TRAILER_SWING: f32 = 1.3;
/// Turning the wheels from straight to full lock, for a sedan.
const STEERING_COST: f32 = 0.3;
/// Added to a metre driven while all but touching a wall.
const CRAMPED_COST: f32 = 3.0;
/// Walls farther than this from a sedan cost nothing, in metres.
const COMFORT: f32 = 0.7;
/// How far from a sedan walls are looked for, in metres, which is also the longest stride between checks.
const SIGHT: f32 = 1.5;
/// Within this many car lengths of an end that is nearer to a wall than the margin, the car may be as near.
const EXCUSED_LENGTHS: f32 = 1.5;

/// How boldly one round of the search plans. Lengths are in metres, for a sedan.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tier {
    /// The share of the tightest curvature that is used.
    pub lock: f32,
    pub margin: f32,
    /// Poses beside a wall, near an end, that are within about this distance of each other count as one.
    pub fine_cell: f32,
    /// The same away from the ends, and in the open, as shares of a move.
    pub cramped_cell: f32,
    pub coarse_cell: f32,
    /// The shortest move worth making.
    pub shortest: f32,
    pub most_expansions: u32,
}

pub(super) const TIERS: [Tier; 3] = [
    Tier {
        lock: 0.85,
        margin: 0.25,
        fine_cell: 0.4,
        cramped_cell: 0.5,
        coarse_cell: 0.7,
        shortest: 0.5,
        most_expansions: 3500,
    },
    Tier {
        lock: 0.9,
        margin: 0.12,
        fine_cell: 0.16,
        cramped_cell: 0.3,
        coarse_cell: 0.6,
        shortest: 0.25,
        most_expansions: 6000,
    },
    Tier {
        lock: 0.96,
        margin: 0.055,
        fine_cell: 0.06,
        cramped_cell: 0.2,
        coarse_cell: 0.5,
        shortest: 0.12,
        most_expansions: 10_000,
    },
];

/// The part of a move that is free.
pub(super) struct Sweep {
    /// Signed, as the move's is.
    pub distance: f32,
    /// The gap at the end of it.
    pub gap: f32,
    /// The cost of passing near walls and over costly ground.
    pub cramped: f32,
    pub folds: Folds,
}

#[derive(Clone, Debug)]
pub(super) struct Space {
    pub spec: VehicleSpec,
    pub index: WallIndex,
    /// The centre of the footprint stays in here.
    pub area: Area,
    pub tier: Tier,
    pub going: Option<Going>,
    /// The ends that are near walls, with their gaps.
    pub cramped_ends: Vec<(Pose, f32)>,
    /// Its trailers as they are at the start, and how far they may fold on the way and at the end.
    pub train: Train,
    pub most_fold: f32,
    pub final_fold: f32,
}

impl Space {
    pub fn new(spec: &VehicleSpec, walls: Vec<Wall>, area: Area) -> Self {
        let half = spec.footprint(&Pose::default()).half;
        let index = WallIndex::new(walls, &area, half, SIGHT * spec.scale());
        let (cramped_ends, train, most_fold, final_fold) = Default::default();
        Self { spec: *spec, index, area, tier: TIERS[0], going: None, cramped_ends, train, most_fold, final_fold }
    }

    pub fn radius(&self) -> f32 {
        self.spec.turning_radius() / self.tier.lock
    }

    pub fn comfort(&self) -> f32 {
        COMFORT * self.spec.scale()
    }

    /// A tier's margin for this car. A long car is not much harder to place than a sedan.
    pub fn margin_of(&self, tier: &Tier) -> f32 {
        tier.margin * self.spec.scale().sqrt()
    }

    /// With any trailers in line.
    pub fn gap(&self, pose: &Pose, budget: &mut u32) -> f32 {
        self.folded_gap(pose, Folds::default(), budget)
    }

    /// Far below zero outside the area, or folded too far.
    #[inline]
    pub fn folded_gap(&self, pose: &Pose, folds: Folds, budget: &mut u32) -> f32 {
        let gap = self.tug_gap(pose, budget);
        if self.train.is_empty() || gap < 0.0 {
            return gap;
        }
        if sharpest(&folds) > self.most_fold {
            return f32::MIN;
        }
        self.train.pieces(&self.spec, *pose, folds).fold(gap, |gap, piece| gap.min(self.index.gap(&piece, budget)))
    }

    fn tug_gap(&self, pose: &Pose, budget: &mut u32) -> f32 {
        let body = self.spec.footprint(pose);
        let centre = Area { min: body.centre.at, max: body.centre.at };
        if self.area.overlaps(&centre) { self.index.gap(&body, budget) } else { f32::MIN }
    }

    fn is_excused(&self, pose: &Pose, gap: f32) -> bool {
        let tightest = self.margin_of(&TIERS[TIERS.len() - 1]);
        self.cramped_ends.iter().any(|(end, end_gap)| {
            let least = (0.8 * end_gap).max(tightest).min(end_gap - 0.1 * tightest);
            gap >= least && length(pose.at - end.at) < EXCUSED_LENGTHS * self.spec.length
        })
    }

    /// Rolls from a pose whose gap is `gap` until the move ends or a wall is too near.
    pub fn sweep(&self, (from, mut folds): (&Pose, Folds), gap: f32, roll: Roll, budget: &mut u32) -> Sweep {
        let (margin, comfort, bend) = (self.margin_of(&self.tier), self.comfort(), roll.curvature.abs());
        let nose = self.spec.axle_to_nose().max(self.spec.rear_overhang);
        // No corner moves faster than this beside the axle, so a stride of one gap cannot jump a wall.
        let corner_speed = ((1.0 + 0.5 * bend * self.spec.width).powi(2) + (bend * nose).powi(2)).sqrt();
        let corner_speed = if self.train.is_empty() { corner_speed } else { TRAILER_SWING * corner_speed };
        let squeeze = |gap: f32| (1.0 - gap / comfort).max(0.0).powi(2);
        let (mut done, mut gap, mut cramped) = (0.0, gap, 0.0);
        let mut stride_limit = f32::MAX;
        while done < roll.distance.abs() {
            let stride = (gap.max(0.5 * margin) / corner_speed).min(stride_limit);
            let next = (done + stride).min(roll.distance.abs());
            let pose = from.rolled(next.copysign(roll.distance), roll.curvature);
            let rolled = (next - done).copysign(roll.distance);
            let next_folds = self.train.rolled(folds, rolled, rolled * roll.curvature);
            let next_gap = self.folded_gap(&pose, next_folds, budget);
            if next_gap < margin && !self.is_excused(&pose, next_gap) {
                if next - done < margin.min(0.5 * self.tier.shortest * self.spec.scale()) || next_gap == f32::MIN {
                    break;
                }
                stride_limit = 0.5 * (next - done);
                continue;
            }
            if next <= done {
                break;
            }
            cramped += 0.5 * CRAMPED_COST * (squeeze(gap) + squeeze(next_gap)) * (next - done);
            if let Some(going) = &self.going {
                cramped += going.extra_at(self.spec.footprint(&pose).centre.at) * (next - done);
            }
            (done, gap, folds) = (next, next_gap, next_folds);
        }
        Sweep { distance: done.copysign(roll.distance), gap, cramped, folds }
    }

    /// The cost of passing walls along `rolls`, if they are free and it is under `limit`.
    pub fn trace(&self, from: &Pose, rolls: &[Roll], limit: f32, budget: &mut u32) -> Option<f32> {
        self.looks_free(from, rolls, budget)
            .then(|| self.sweep_all((*from, Folds::default()), rolls.iter().copied(), limit, budget))?
    }

    /// Most shots run right into something, which a few looks find sooner than a sweep does.
    pub fn looks_free(&self, from: &Pose, rolls: &[Roll], budget: &mut u32) -> bool {
        let mut pose = *from;
        rolls.iter().all(|roll| {
            let middle = pose.rolled(0.5 * roll.distance, roll.curvature);
            pose = roll.from(&pose);
            [&middle, &pose].into_iter().all(|pose| {
                let gap = self.tug_gap(pose, budget);
                gap >= self.margin_of(&self.tier) || self.is_excused(pose, gap)
            })
        })
    }

    pub fn sweep_all(
        &self,
        (mut pose, mut folds): (Pose, Folds),
        rolls: impl Iterator<Item = Roll>,
        limit: f32,
        budget: &mut u32,
    ) -> Option<f32> {
        let (mut gap, mut cramped) = (self.folded_gap(&pose, folds, budget), 0.0);
        for roll in rolls {
            let sweep = self.sweep((&pose, folds), gap, roll, budget);
            (pose, folds, gap, cramped) = (roll.from(&pose), sweep.folds, sweep.gap, cramped + sweep.cramped);
            if sweep.distance != roll.distance || cramped >= limit {
                return None;
            }
        }
        Some(cramped)
    }

    /// The cost of going from one move to the next. A move of no distance is a standstill.
    #[inline]
    pub fn joint_cost(&self, a: Roll, b: Roll) -> f32 {
        let cost = match a.gear() * b.gear() {
            -1 => CUSP_COST,
            1 => STEERING_COST * (a.curvature - b.curvature).abs() * self.spec.wheelbase * 1.5,
            -2 | 2 => 0.5 * CUSP_COST,
            -4 => CUSP_COST,
            _ => 0.0,
        };
        cost * self.spec.scale()
    }

    #[inline]
    pub fn roll_cost(&self, roll: Roll) -> f32 {
        if roll.is_pivot() { PIVOT_COST * self.extent(roll) } else { roll.distance.max(-REVERSE_COST * roll.distance) }
    }

    /// The metres of a move: for a turn on the spot, those of the corners.
    #[inline]
    pub fn extent(&self, roll: Roll) -> f32 {
        if roll.is_pivot() { roll.turn().abs() * self.spec.lever() } else { roll.distance.abs() }
    }

    /// The cost of `rolls` in the open, driven between two other moves.
    #[inline]
    pub fn open_cost(&self, before: Roll, rolls: &[Roll], after: Roll) -> f32 {
        let (cost, last) = rolls.iter().fold((0.0, before), |(cost, last), &roll| {
            (cost + self.joint_cost(last, roll) + self.roll_cost(roll), roll)
        });
        cost + self.joint_cost(last, after)
    }
}
