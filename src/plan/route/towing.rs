//! Trailers along a line that was fitted for their tug alone. Where they do not fit, a manoeuvre swings wide.

use super::{LEAST_GAP, RouteFit};
use crate::plan::spend;
use crate::vehicle::{Folds, sharpest};

/// The share of a goal's tolerance that the last fold may use.
const TOLERANCE_SHARE: f32 = 0.5;

impl RouteFit {
    /// Notes their gaps and flaws from the sample `from` on, where they have these `folds`.
    pub(super) fn drag(&mut self, from: usize, mut folds: Folds, budget: &mut u32) {
        let (spec, train, count) = (&self.trip.spec, &self.trip.train, self.line.len());
        let Some(most) = train.most_fold(&self.trip.model) else { return };
        let mut before = None;
        for (index, checked) in self.line.iter_mut().enumerate().skip(from) {
            let pose = checked.sample.pose;
            if let Some(before) = before.replace(pose) {
                folds = train.rolled(folds, self.spacing, before.angle_to(pose.facing));
            }
            let mut gap = checked.alone.0;
            for piece in train.pieces(spec, pose, folds) {
                let section = self.corridor.section(checked.along - (piece.centre.at - pose.at).norm());
                if section.holds(piece.centre.at) {
                    gap = gap.min(section.index.gap(&piece, budget));
                }
            }
            let most = if index + 1 == count { most.min(self.trip.goal.most_fold(TOLERANCE_SHARE)) } else { most };
            let squeeze = if gap < checked.alone.0 { 1.0 - gap / (LEAST_GAP * spec.scale().sqrt()) } else { 0.0 };
            checked.flaw = checked.alone.1 + squeeze.max(0.0) + (sharpest(&folds) - most).max(0.0);
            (checked.sample.gap, checked.sample.fold, checked.folds) = (gap, folds[0], folds);
            spend(budget, 1);
        }
    }
}
