//! Choosing among the shots between two poses, and using them to shorten a way that was found.

use super::space::Space;
use super::towing::Whole;
use crate::geometry::{Pose, Vec2};
use crate::plan::shots::{self, Roll, Shot};
use crate::plan::spend;

/// The work of listing and costing every shot between two poses.
const SHOTS_WORK: u32 = 22;
const KEPT: usize = 4;

/// The cheapest few shots in the open, with their costs, cheapest first.
pub(super) struct Shortlist([(f32, Shot); KEPT]);

impl Shortlist {
    fn gather(space: &Space, before: Roll, after: Roll, list: impl FnOnce(&mut dyn FnMut(Shot))) -> Self {
        let mut best = [(f32::INFINITY, Shot::default()); KEPT];
        list(&mut |shot| {
            if shot.length() >= best[KEPT - 1].0 {
                return;
            }
            let cost = space.open_cost(before, shot.rolls(), after);
            // Several words give the same curve.
            let is_new = best.iter().all(|(other, _)| (other - cost).abs() > 1.0e-3);
            if let Some(place) = best.iter().position(|(other, _)| cost < *other).filter(|_| is_new) {
                best[place..].rotate_right(1);
                best[place] = (cost, shot);
            }
        });
        Self(best)
    }

    /// Between two poses, each with the move that the car makes beyond it.
    pub fn between(space: &Space, from: (Pose, Roll), to: (Pose, Roll), budget: &mut u32) -> Self {
        spend(budget, SHOTS_WORK);
        Self::gather(space, from.1, to.1, |visit| {
            shots::dubins(&from.0, &to.0, space.radius(), &mut *visit);
            if space.train.lets_pivot(&space.spec) {
                shots::pivoting(&from.0, (to.0.at, 0.0), Some(to.0.facing), &mut *visit);
            }
            if space.train.can_reverse() {
                shots::reeds_shepp(&from.0, &to.0, space.radius(), visit);
            }
        })
    }

    /// From a pose until the centre of the footprint is on `point`.
    pub fn towards(space: &Space, from: (Pose, Roll), point: Vec2, budget: &mut u32) -> Self {
        spend(budget, SHOTS_WORK / 4);
        Self::gather(space, from.1, Roll::default(), |visit| {
            if space.train.lets_pivot(&space.spec) {
                shots::pivoting(&from.0, (point, space.spec.axle_to_centre()), None, &mut *visit);
            }
            shots::towards_point(&from.0, point, space.spec.axle_to_centre(), space.radius(), visit);
        })
    }

    pub fn least_cost(&self) -> f32 {
        self.0[0].0
    }

    /// The cheapest that is free and costs less than `limit`, walls counted. With trailers, that depends on the `whole`
    /// way that a shot would be part of.
    pub fn best_free(
        &self,
        space: &Space,
        from: &Pose,
        mut limit: f32,
        whole: impl Fn(&Shot) -> Whole,
        budget: &mut u32,
    ) -> Option<(f32, Shot)> {
        let mut best = None;
        for &(cost, shot) in &self.0 {
            let mut cramped = || match space.train.is_empty() {
                true => space.trace(from, shot.rolls(), limit - cost, budget),
                false => space.looks_free(from, shot.rolls(), budget).then(|| space.tow(&whole(&shot), budget))?,
            };
            if cost < limit
                && !has_a_twitch(space, shot.rolls())
                && let Some(cramped) = cramped().filter(|cramped| space.train.is_empty() || cost + cramped < limit)
            {
                limit = cost + cramped;
                best = Some((limit, shot));
            }
        }
        best
    }
}

/// Whether it changes direction for a move too short to drive.
fn has_a_twitch(space: &Space, rolls: &[Roll]) -> bool {
    let shortest = 0.5 * space.tier.shortest * space.spec.scale();
    let legs = || rolls.chunk_by(|a, b| a.gear() == b.gear());
    legs().count() > 1
        && legs().any(|leg| !leg[0].is_pivot() && leg.iter().map(|roll| roll.distance.abs()).sum::<f32>() < shortest)
}

/// Replaces runs of moves with cheaper shots, from the start onwards.
#[derive(Clone, Debug)]
pub(super) struct Polish {
    pub rolls: Vec<Roll>,
    /// The moves that the car makes before the first and after the last.
    beyond: (Roll, Roll),
    start: Pose,
    /// The run being tried begins at this move, and this pose.
    first: usize,
    from: Pose,
    /// How many moves it has; zero before the longest is tried.
    span: usize,
}

impl Polish {
    const LONGEST_RUN: usize = 24;

    pub fn new(start: Pose, rolls: Vec<Roll>, beyond: (Roll, Roll)) -> Self {
        Self { rolls, beyond, start, first: 0, from: start, span: 0 }
    }

    /// Works while the budget lasts, and tells whether it has finished.
    pub fn advance(&mut self, space: &Space, budget: &mut u32) -> bool {
        while self.first + 1 < self.rolls.len() {
            if *budget == 0 {
                return false;
            }
            if self.span == 0 {
                self.span = Self::LONGEST_RUN.min(self.rolls.len() - self.first);
            }
            let improved = self.try_run(space, budget);
            self.span -= 1 + self.span / 6;
            if improved || self.span < 2 {
                let Some(roll) = self.rolls.get(self.first) else { break };
                (self.from, self.first, self.span) = (roll.from(&self.from), self.first + 1, 0);
            }
        }
        true
    }

    fn try_run(&mut self, space: &Space, budget: &mut u32) -> bool {
        let range = self.first..self.first + self.span;
        let before = self.first.checked_sub(1).map_or(self.beyond.0, |i| self.rolls[i]);
        let after = self.rolls.get(range.end).copied().unwrap_or(self.beyond.1);
        let run = &self.rolls[range.clone()];
        let to = run.iter().fold(self.from, |pose, roll| roll.from(&pose));
        // Only a real gain counts, which also bounds how often moves can be replaced.
        let gain = 0.05 * space.spec.length;
        let open = space.open_cost(before, run, after) - gain;
        let list = Shortlist::between(space, (self.from, before), (to, after), budget);
        if list.least_cost() > open + space.spec.length {
            return false;
        }
        let whole = |rolls: &[Roll]| Whole {
            start: self.start,
            rolls: [&self.rolls[..range.start], rolls, &self.rolls[range.end..]].concat(),
        };
        let cramped = match space.train.is_empty() {
            true => space.trace(&self.from, run, f32::MAX, budget),
            false => space.tow(&whole(run), budget),
        };
        let found =
            list.best_free(space, &self.from, open + cramped.unwrap_or(0.0), |shot| whole(shot.rolls()), budget);
        let Some((_, shot)) = found else { return false };
        self.rolls.splice(range, shot.rolls().iter().copied());
        true
    }
}
