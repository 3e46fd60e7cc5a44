//! Opens out turns that are both too tight and too sharp to be cured by cutting the corner.

use super::smoothing::Peg;
use crate::geometry::{Maths, Pose, length};
use crate::plan::{Shot, dubins};

/// A hairpin turns by this many radians within this many turning radii.
const HAIRPIN: (f32, f32) = (1.9, 1.9);
/// It is drawn this many times wider than the tightest bend, as smoothing will shrink it.
const WIDENING: f32 = 1.12;
/// Its ends are sought up to this many radii further out, in steps of this many.
const SEARCH: (f32, f32) = (2.5, 0.25);
/// A radian of turning counts as this many radii of road that is replaced.
const TURNING_COST: f32 = 5.0;

/// Moves the `pegs` of each hairpin onto the way round it that turns least, and no tighter than `radius`.
pub(super) fn open_hairpins(pegs: &mut [Peg], spacing: f32, radius: f32) {
    let pose = |pegs: &[Peg], index: usize| {
        let chord = pegs[index + 1].at - pegs[index - 1].at;
        Pose { at: pegs[index].at, facing: chord / length(chord).max(f32::EPSILON) }
    };
    let (span, last) = ((HAIRPIN.1 * radius / spacing).ceil() as usize, pegs.len() - 2);
    let is_hairpin = |pegs: &[Peg], index: usize| {
        index + span <= last && pose(pegs, index).facing.dot(&pose(pegs, index + span).facing) < HAIRPIN.0.cosine()
    };
    let mut first = 1;
    while let Some(start) = (first..last).find(|&index| is_hairpin(pegs, index)) {
        let middle = (start + (start..last).find(|&index| !is_hairpin(pegs, index)).unwrap_or(start) + span) / 2;
        let steps = (0..=(SEARCH.0 / SEARCH.1) as usize)
            .map(|step| span / 2 + (step as f32 * SEARCH.1 * radius / spacing) as usize);
        let mut best: Option<(f32, usize, usize, Shot)> = None;
        for (back, on) in steps.clone().flat_map(|back| steps.clone().map(move |on| (back, on))) {
            let (from, to) = (middle.saturating_sub(back).max(1), (middle + on).min(last));
            dubins(&pose(pegs, from), &pose(pegs, to), WIDENING * radius, |shot| {
                let turning: f32 = shot.rolls().iter().map(|roll| roll.turn().abs()).sum();
                let cost = TURNING_COST * radius * turning + (to - from) as f32 * spacing;
                best = best.filter(|best| best.0 <= cost).or(Some((cost, from, to, shot)));
            });
        }
        let Some((_, from, to, shot)) = best else { return };
        let start = pose(pegs, from);
        for (step, peg) in pegs[from..=to].iter_mut().enumerate() {
            let mut left = shot.length() * step as f32 / (to - from).max(1) as f32;
            let reached = shot.rolls().iter().fold(start, |pose, roll| {
                let metres = left.min(roll.distance);
                left -= metres;
                pose.rolled(metres, roll.curvature)
            });
            *peg = Peg { at: reached.at, spread: peg.spread.min(0.3 * radius), ..*peg };
        }
        first = to.max(first + 1);
    }
}
