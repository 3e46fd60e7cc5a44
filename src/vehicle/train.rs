//! How trailers follow what tows them.

use thin_vec::ThinVec;

use super::{Model, TrailerSpec, VehicleSpec};
use crate::geometry::{Maths, Pose, Rect, Vec2, left_of};

pub(crate) const MOST_TRAILERS: usize = 4;

/// The radians by which each trailer's tug is turned to the left of it.
pub(crate) type Folds = [f32; MOST_TRAILERS];

/// The tightest bend of a route is the one that would in the end fold a trailer by this many radians.
const STEADY_FOLD: f32 = 1.13;
/// A plan folds it by at most this many, and this share of the fold that full lock could no longer undo in reverse.
const PLANNED_FOLD: f32 = 1.05;
const RECOVERABLE_SHARE: f32 = 0.8;
/// Folds are followed in steps of this share of a reach.
const STEP_REACHES: f32 = 0.2;

/// The trailers of one vehicle, nearest first; for most, none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Train {
    pub specs: ThinVec<TrailerSpec>,
    /// As they now are.
    pub folds: Folds,
}

/// What trailers take from the vehicle that tows them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Burden {
    pub mass: f32,
    pub brake_force: f32,
    pub grip: f32,
    pub top_speed: f32,
    pub turning_radius: f32,
    pub height: f32,
}

impl TrailerSpec {
    /// The metres by which its tug's turning folds it, for each reach.
    pub(crate) fn leverage(&self, fold: f32) -> f32 {
        self.reach - self.hitch * fold.cosine()
    }

    /// The curvature of its tug at which it keeps this fold.
    pub(crate) fn steady_curvature(&self, fold: f32) -> f32 {
        fold.sine() / self.leverage(fold)
    }

    /// Its axle, behind a tug's at `pose`.
    pub(crate) fn axle(&self, tug: &Pose, fold: f32) -> Pose {
        let (sin, cos) = fold.sine_cosine();
        let facing = tug.facing * cos - left_of(tug.facing) * sin;
        Pose { at: tug.offset(self.hitch, 0.0) - facing * self.reach, facing }
    }

    /// The most that a plan may fold it, behind a tug whose curvature at full lock is `lock`.
    pub(crate) fn most_fold(&self, lock: f32) -> f32 {
        let offset = lock * self.hitch;
        let critical = (lock * self.reach / offset.hypotenuse(1.0)).min(1.0).arcsine() - offset.arctangent();
        PLANNED_FOLD.min(RECOVERABLE_SHARE * critical)
    }
}

impl Train {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.specs.is_empty()
    }

    /// One wheel cannot keep two trailers from folding.
    pub fn can_reverse(&self) -> bool {
        self.specs.len() < 2
    }

    /// Whether its `tug` can turn on the spot. With a trailer it would run into that.
    #[inline]
    pub fn lets_pivot(&self, tug: &VehicleSpec) -> bool {
        tug.is_tracked() && self.is_empty()
    }

    /// The most that a plan may fold any of them; `None` if there are none.
    pub fn most_fold(&self, tug: &Model) -> Option<f32> {
        self.specs.iter().map(|spec| spec.most_fold(tug.at(0.0).curvature)).reduce(f32::min)
    }

    /// From the tug's rear axle to the last tail, in line.
    pub fn length(&self) -> f32 {
        let axle: f32 = self.specs.iter().map(|spec| spec.reach - spec.hitch).sum();
        axle + self.specs.last().map_or(0.0, |spec| spec.rear_overhang)
    }

    pub fn burden(&self) -> Option<Burden> {
        let all = |value: fn(&TrailerSpec) -> f32| self.specs.iter().map(value);
        Some(Burden {
            mass: all(|spec| spec.mass).sum(),
            brake_force: all(TrailerSpec::brake_force).sum(),
            grip: all(|spec| spec.grip).reduce(f32::min)?,
            top_speed: all(|spec| spec.max_speed).reduce(f32::min)?,
            turning_radius: all(|spec| spec.steady_curvature(STEADY_FOLD).powi(-2)).sum::<f32>().sqrt(),
            height: all(|spec| spec.height).reduce(f32::max)?,
        })
    }

    /// The folds of all, where only the first one's is known.
    pub fn like(&self, fold: f32) -> Folds {
        std::array::from_fn(|index| if index < self.specs.len() { fold } else { 0.0 })
    }

    /// The same trailers at other folds.
    pub fn folded(&self, folds: Folds) -> Self {
        Self { folds, ..self.clone() }
    }

    /// The `folds` after the tug has rolled `distance` metres (negative in reverse) and turned `turn` radians left.
    #[inline]
    pub fn rolled(&self, mut folds: Folds, distance: f32, turn: f32) -> Folds {
        let Some(reach) = self.specs.iter().map(|spec| spec.reach).reduce(f32::min) else { return folds };
        let steps = ((distance.abs() / reach).max(turn.abs()) / STEP_REACHES).ceil().clamp(1.0, 1.0e4);
        let change = |folds: &Folds| {
            let (mut change, mut ahead, mut turned) = (Folds::default(), distance / steps, turn / steps);
            for ((spec, fold), change) in self.specs.iter().zip(folds).zip(&mut change) {
                let ((sin, cos), aside) = (fold.sine_cosine(), spec.hitch * turned);
                let own = (ahead * sin + aside * cos) / spec.reach;
                (*change, ahead, turned) = (turned - own, ahead * cos - aside * sin, own);
            }
            change
        };
        for _ in 0..steps as usize {
            let first = change(&folds);
            let middle = change(&std::array::from_fn(|index| folds[index] + 0.5 * first[index]));
            folds = std::array::from_fn(|index| folds[index] + middle[index]);
        }
        folds
    }

    /// The footprints behind a tug whose rear axle is at `pose`.
    pub fn bodies(&self, mut pose: Pose, folds: Folds) -> impl Iterator<Item = Rect> {
        self.specs.iter().zip(folds).map(move |(spec, fold)| {
            pose = spec.axle(&pose, fold);
            spec.footprint(&pose)
        })
    }

    /// The same in pieces that are no larger across than `tug`, for an index of walls that was made for that.
    pub fn pieces(&self, tug: &VehicleSpec, pose: Pose, folds: Folds) -> impl Iterator<Item = Rect> {
        let square = 0.25 * (tug.length * tug.length + tug.width * tug.width);
        self.bodies(pose, folds).flat_map(move |Rect { centre, half }| {
            let count = (half.x / (square - half.y * half.y).max(0.25 * square).sqrt()).ceil();
            (0..count as usize).map(move |index| Rect {
                centre: Pose { at: centre.offset(half.x * ((2 * index + 1) as f32 / count - 1.0), 0.0), ..centre },
                half: Vec2::new(half.x / count, half.y),
            })
        })
    }
}

/// The greatest of them, either way.
pub(crate) fn sharpest(folds: &Folds) -> f32 {
    folds.iter().fold(0.0, |most, fold| most.max(fold.abs()))
}
