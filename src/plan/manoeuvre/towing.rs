//! Whether trailers can follow a way. They settle going forwards and stray in reverse, so a way that ends by backing
//! is worked out from both its ends, and must agree at the change of gear.

use super::space::Space;
use crate::geometry::Pose;
use crate::plan::shots::Roll;
use crate::plan::{Leg, spend};
use crate::vehicle::{Folds, sharpest};

/// The driver makes good this many radians of fold for each reach that it backs, up to the second figure.
const MISMATCH: (f32, f32) = (0.03, 0.08);

/// All the moves from the start to the goal.
pub(super) struct Whole {
    pub start: Pose,
    pub rolls: Vec<Roll>,
}

impl Space {
    fn folds_after(&self, folds: Folds, mut rolls: impl Iterator<Item = Roll>, budget: &mut u32) -> Option<Folds> {
        rolls.try_fold(folds, |folds, roll| {
            spend(budget, 2);
            Some(self.train.rolled(folds, roll.distance, roll.turn())).filter(|folds| sharpest(folds) <= self.most_fold)
        })
    }

    /// The first of the moves that are worked out from the goal, unless the trailers cannot follow.
    fn split(&self, rolls: &[Roll], budget: &mut u32) -> Option<usize> {
        let (before, backing) =
            rolls.split_at(rolls.iter().rposition(|roll| roll.gear() > 0).map_or(0, |last| last + 1));
        if !self.train.can_reverse() && rolls.iter().any(|roll| roll.gear() < 0) {
            return None;
        }
        let arrives = self.folds_after(self.train.folds, before.iter().copied(), budget)?;
        let reaches = backing.iter().map(|roll| -roll.distance).sum::<f32>() / self.train.specs.first()?.reach;
        let needed = self.folds_after(Folds::default(), backing.iter().rev().map(Roll::undone), budget);
        if needed.is_some_and(|needed| (needed[0] - arrives[0]).abs() < (MISMATCH.0 * reaches).min(MISMATCH.1)) {
            return Some(before.len());
        }
        let ends = self.folds_after(arrives, backing.iter().copied(), budget)?;
        (sharpest(&ends) <= self.final_fold).then_some(rolls.len())
    }

    /// The cost of passing walls, if the trailers can follow and are clear.
    pub fn tow(&self, Whole { start, rolls }: &Whole, budget: &mut u32) -> Option<f32> {
        let (before, backing) = rolls.split_at(self.split(rolls, budget)?);
        let end = rolls.iter().fold(*start, |pose, roll| roll.from(&pose));
        let last = match backing.is_empty() {
            true => 0.0,
            false => {
                self.sweep_all((end, Folds::default()), backing.iter().rev().map(Roll::undone), f32::MAX, budget)?
            }
        };
        Some(last + self.sweep_all((*start, self.train.folds), before.iter().copied(), f32::MAX, budget)?)
    }

    /// Gives the samples of the `legs` that `rolls` make their folds and gaps.
    pub fn measure(&self, legs: &mut [Leg], rolls: &[Roll], budget: &mut u32) {
        let is_split = !self.train.is_empty() && self.split(rolls, budget).is_some_and(|split| split < rolls.len());
        let (count, mut folds) = (legs.len(), self.train.folds);
        for (index, leg) in legs.iter_mut().enumerate() {
            let (from_goal, last) = (is_split && index + 1 == count, leg.samples.len() - 1);
            let stride = if leg.reverse && !from_goal { -leg.spacing } else { leg.spacing };
            let mut before: Option<Pose> = None;
            folds = if from_goal { Folds::default() } else { folds };
            for step in 0..=last {
                let sample = &mut leg.samples[if from_goal { last - step } else { step }];
                if let Some(before) = before.replace(sample.pose).filter(|_| !self.train.is_empty()) {
                    folds = self.train.rolled(folds, stride, before.angle_to(sample.pose.facing));
                }
                (sample.fold, sample.gap) =
                    (folds[0], self.folded_gap(&sample.pose, folds, budget).max(-self.spec.width));
            }
        }
    }
}
