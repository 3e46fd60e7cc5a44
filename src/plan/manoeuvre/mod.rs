//! Three-point turns, reversing and parking: hybrid A* from both ends at once.
//!
//! One tree grows from the car and one from the goal, and each keeps trying shots at the other. The tree at the
//! more confined end usually finds the way, and if there is none it is the first to run out. The search begins with
//! generous margins, and starts again with tighter ones only when it fails.

mod flood;
mod goal;
mod going;
mod link;
mod space;
#[cfg(test)]
pub(super) mod tests;
mod towing;
mod tree;

use std::task::Poll;

use flood::{Flood, Terrain};
pub(crate) use goal::Goal;
use going::Going;
pub(crate) use going::Patch;
use link::{Polish, Shortlist};
use space::{Space, TIERS};
use towing::Whole;
use tree::Tree;

use super::Leg;
use super::shots::{Roll, Shot};
use crate::VehicleSpec;
use crate::geometry::{Area, Pose, Vec2, WORLD_LIMIT, Wall, length};
use crate::vehicle::{Folds, Model, Train, sharpest};

/// Between the samples of a sedan's legs, in metres.
const SPACING: f32 = 0.2;
/// A way that costs no more than this over the best in the open ends the search at once.
const GOOD_ENOUGH: f32 = 1.15;
/// After the first way is found, the search goes on for half as long again and this many expansions: on plain
/// ground, and among costs.
const SECOND_THOUGHTS: (u32, u32) = (120, 600);
const FROM_START: usize = 0;
const FROM_GOAL: usize = 1;

/// How hard a search tries before it gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Keeps about 12 cm from walls and gives up soon: for when there is something else to try.
    Quick,
    /// Goes down to about 5 cm and nearly full lock.
    Thorough,
}

/// Why there is no manoeuvre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoWay {
    /// The car does not fit at the goal.
    GoalObstructed,
    /// Walls cut the goal off, within the area searched.
    CutOff,
    /// There is a gap, but no way was found to steer through it.
    TooTight,
}

/// A way that was found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Manoeuvre {
    /// Empty if the car is at the goal already.
    pub legs: Vec<Leg>,
    /// Which pose of a [`Goal::Join`] it ends at.
    pub joins: usize,
}

#[derive(Clone, Debug)]
enum Stage {
    Indexing,
    /// Trying direct shots at the goal's poses, from this one on.
    Shooting(usize),
    Flooding,
    Searching,
    Polishing(Polish),
    Done(Result<Manoeuvre, NoWay>),
}

#[derive(Clone, Debug)]
struct Way {
    cost: f32,
    rolls: Vec<Roll>,
    /// The goal tree's root that it ends at.
    root: usize,
}

/// A search for a manoeuvre, which can be carried on over many ticks.
#[derive(Clone, Debug)]
pub(crate) struct ManoeuvreSearch {
    space: Space,
    start: (Pose, Roll, f32),
    height: f32,
    goal: Goal,
    /// The goal's free poses, and the index of each in the goal.
    ends: Vec<(Pose, Roll, f32)>,
    end_indices: Vec<usize>,
    effort: Effort,
    stage: Stage,
    terrain: Terrain,
    /// What guides each tree.
    floods: Vec<Flood>,
    trees: [Tree; 2],
    tier: usize,
    expansions: u32,
    deadline: u32,
    /// The cost of the best way if there were no walls.
    open_cost: f32,
    best: Option<Way>,
}

impl ManoeuvreSearch {
    /// The area whose walls a search should be given: the ends, and room to turn round them.
    pub fn area(spec: &VehicleSpec, start: &Pose, goal: &Goal) -> Area {
        let ends = match goal {
            Goal::Pose { pose, .. } => Area::around([start.at, pose.at]),
            Goal::Point { at, .. } => Area::around([start.at, *at]),
            Goal::Join(poses) => Area::around(poses.iter().map(|(pose, _)| pose.at).chain([start.at])),
        };
        ends.grown(2.5 * spec.turning_radius() + 2.0 * spec.length)
    }

    /// A thorough search from rest at `start`, on the level at `height`. `walls` are all those in `area`, which the
    /// footprint does not leave.
    pub fn new(spec: &VehicleSpec, start: Pose, height: f32, goal: Goal, walls: Vec<Wall>, area: Area) -> Self {
        let space = Space::new(spec, walls, area.grown(-length(spec.footprint(&start).half)));
        Self {
            terrain: Terrain::new(&space),
            space,
            start: (start, Roll::default(), 0.0),
            height,
            goal,
            ends: Vec::new(),
            end_indices: Vec::new(),
            effort: Effort::Thorough,
            stage: Stage::Indexing,
            floods: Vec::new(),
            trees: Default::default(),
            tier: 0,
            expansions: 0,
            deadline: 0,
            open_cost: f32::INFINITY,
            best: None,
        }
    }

    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// With trailers, behind a `tug`. Its area needs their length more.
    pub fn towing(mut self, train: &Train, tug: &Model) -> Self {
        let space = &mut self.space;
        let planned = train.most_fold(tug).unwrap_or(f32::MAX);
        (space.most_fold, space.final_fold) =
            (planned.max(sharpest(&train.folds) + 0.01), self.goal.most_fold(goal::TOLERANCE_SHARE));
        (space.train, space.area) = (train.clone(), space.area.grown(-0.5 * train.length()));
        self
    }

    /// Keeps off this ground where that is cheaper.
    pub fn weighing(mut self, patches: &[Patch], budget: &mut u32) -> Self {
        self.space.going = Going::new(patches, &self.space.area, self.space.spec.width, budget);
        self
    }

    /// The car comes to the start moving forwards, so setting off in reverse costs a stop.
    pub fn rolling(mut self) -> Self {
        self.start.1 = Roll { distance: 1.0, curvature: 0.0 };
        self
    }

    /// Searches while the budget lasts. Once it is ready, it gives the same answer again for nothing.
    pub fn advance(&mut self, budget: &mut u32) -> Poll<Result<Manoeuvre, NoWay>> {
        loop {
            let next = match &mut self.stage {
                Stage::Done(result) => return Poll::Ready(result.clone()),
                _ if *budget == 0 => return Poll::Pending,
                Stage::Indexing => self.space.index.build(budget).then(|| self.place_ends(budget)),
                &mut Stage::Shooting(end) => Some(self.shoot_directly(end, budget)),
                Stage::Flooding => self.flood(budget),
                Stage::Searching => self.search(budget),
                Stage::Polishing(polish) => {
                    let rolls = polish.advance(&self.space, budget).then(|| std::mem::take(&mut polish.rolls));
                    rolls.map(|rolls| self.finish(&rolls, budget))
                }
            };
            if let Some(next) = next {
                self.stage = next;
            }
        }
    }

    fn place_ends(&mut self, budget: &mut u32) -> Stage {
        let folds = self.space.train.folds;
        if self.goal.is_met(&self.space.spec, &self.start.0, goal::TOLERANCE_SHARE)
            && sharpest(&folds) <= self.space.final_fold
        {
            return self.finish(&[], budget);
        }
        (self.end_indices, self.ends) = self.goal.poses(&self.space, budget).into_iter().unzip();
        let is_sane = [self.space.area.min, self.space.area.max, self.start.0.at, self.start.0.facing]
            .iter()
            .all(|v| v.abs().sum() < 4.0 * WORLD_LIMIT);
        if self.ends.is_empty() && !matches!(self.goal, Goal::Point { .. }) || !is_sane {
            return Stage::Done(Err(NoWay::GoalObstructed));
        }
        let ends = self.ends.iter().map(|end| (end.0, Folds::default())).chain([(self.start.0, folds)]);
        let gaps = ends.map(|(pose, folds)| (pose, self.space.folded_gap(&pose, folds, budget)));
        self.space.cramped_ends = gaps.filter(|(_, gap)| *gap < 1.25 * self.space.margin_of(&TIERS[0])).collect();
        self.begin_tier(0, budget);
        Stage::Shooting(0)
    }

    fn begin_tier(&mut self, tier: usize, budget: &mut u32) {
        (self.tier, self.space.tier, self.expansions) = (tier, TIERS[tier], 0);
        self.deadline = TIERS[tier].most_expansions / if self.effort == Effort::Quick { 3 } else { 1 };
        self.trees = [
            Tree::new(false, &[self.start], self.ends.first().map(|end| end.0.facing), &self.space, budget),
            Tree::new(true, &self.ends, Some(self.start.0.facing), &self.space, budget),
        ];
    }

    /// In the open a shot is the answer, and nothing more need be set up.
    fn shoot_directly(&mut self, end: usize, budget: &mut u32) -> Stage {
        let end_node = (end < self.ends.len()).then_some(end as u32);
        let list = self.shortlist(0, end_node, budget);
        self.open_cost = self.open_cost.min(list.least_cost() + self.ends.get(end).map_or(0.0, |end| end.2));
        self.try_link(0, end_node, &list, budget);
        if end + 1 < self.ends.len() {
            return Stage::Shooting(end + 1);
        }
        // The shots at a point are too few to hold the best way to one that is close by.
        let is_close =
            matches!(self.goal, Goal::Point { at, .. } if self.open_cost > 2.0 * length(at - self.start.0.at));
        match &self.best {
            Some(way) if way.cost <= GOOD_ENOUGH * self.open_cost && !is_close => self.finish(&way.rolls, budget),
            _ => Stage::Flooding,
        }
    }

    fn flood(&mut self, budget: &mut u32) -> Option<Stage> {
        if !self.terrain.build(&self.space, budget) {
            return None;
        }
        if self.floods.is_empty() {
            let centre = |(pose, _, cost): &(Pose, Roll, f32)| (self.space.spec.footprint(pose).centre.at, *cost);
            let start = [centre(&self.start)];
            let ends: Vec<_> = match self.goal {
                Goal::Point { at, tolerance } => spots_within(at, goal::TOLERANCE_SHARE * tolerance),
                _ => self.ends.iter().map(centre).collect(),
            };
            let overrun = 2.0 * self.space.radius() + self.space.spec.length;
            self.floods.push(Flood::new(&self.terrain, &ends, &start, overrun));
            if !self.ends.is_empty() {
                self.floods.push(Flood::new(&self.terrain, &start, &ends, overrun));
            }
        }
        for flood in &mut self.floods {
            if !flood.spread(&self.terrain, budget) {
                return None;
            }
            if !flood.reached_a_target() && self.best.is_none() {
                return Some(Stage::Done(Err(NoWay::CutOff)));
            }
        }
        if self.best.is_some() {
            self.deadline = self.second_thoughts();
        }
        Some(Stage::Searching)
    }

    fn search(&mut self, budget: &mut u32) -> Option<Stage> {
        let side = self.expansions as usize % self.floods.len();
        if self.expansions < self.deadline
            && let Some(node) = self.trees[side].pop()
        {
            self.visit(side, node, budget);
            return None;
        }
        if let Some(way) = &self.best {
            let after = self.ends.get(way.root).map_or(Roll::default(), |end| end.1);
            return Some(Stage::Polishing(Polish::new(self.start.0, way.rolls.clone(), (self.start.1, after))));
        }
        if self.tier + 1 == TIERS.len() - usize::from(self.effort == Effort::Quick) {
            return Some(Stage::Done(Err(NoWay::TooTight)));
        }
        self.begin_tier(self.tier + 1, budget);
        None
    }

    fn visit(&mut self, side: usize, node: u32, budget: &mut u32) {
        let here = self.trees[side].nodes[node as usize];
        let round_walls = self.floods[side].distance(self.space.spec.footprint(&here.pose).centre.at);
        let (from, to) = if side == FROM_START { (node, self.handiest_end(&here.pose)) } else { (0, Some(node)) };
        let list = self.shortlist(from, to, budget);
        let beyond = to.filter(|_| side == FROM_START).map_or(0.0, |end| self.ends[end as usize].2);
        let in_the_open = list.least_cost() + beyond;
        let estimate = match self.goal {
            Goal::Point { .. } => round_walls.max(in_the_open.min(round_walls + 2.0 * self.space.radius())),
            _ => round_walls.max(in_the_open),
        };
        if self.trees[side].defer(node, estimate) {
            return;
        }
        self.expansions += 1;
        if self.best.as_ref().is_some_and(|way| here.cost + 0.9 * estimate >= way.cost) {
            return;
        }
        self.try_link(from, to, &list, budget);
        if let Goal::Point { at, .. } = self.goal
            && self.goal.is_met(&self.space.spec, &here.pose, goal::TOLERANCE_SHARE)
        {
            let short_by = length(self.space.spec.footprint(&here.pose).centre.at - at);
            self.record(here.cost + 3.0 * short_by, node, Shot::default(), None);
        }
        // Where both ends are confined, no shot reaches a root and the trees must meet in between.
        for ahead in [1.0, -1.0] {
            let probe = here.pose.rolled(ahead * self.space.radius(), 0.0);
            if let Some(other) = self.trees[1 - side].landmark(&self.space, &probe) {
                let (from, to) = if side == FROM_START { (node, other) } else { (other, node) };
                let list = self.shortlist(from, Some(to), budget);
                self.try_link(from, Some(to), &list, budget);
            }
        }
        self.trees[side].expand(node, estimate, &self.space, &self.floods[side], budget);
    }

    /// The goal's pose that looks cheapest from `pose`, by a rough guess.
    fn handiest_end(&self, pose: &Pose) -> Option<u32> {
        let radius = self.space.radius();
        let guess = |(end, _, rest): &(Pose, Roll, f32)| {
            let span = end.at - pose.at;
            let distance = length(span).max(f32::EPSILON);
            let askew = 2.0 - (pose.facing + end.facing).dot(&span) / distance;
            rest + distance + radius * askew * (1.0 + 2.0 * radius / distance)
        };
        let guesses = self.ends.iter().map(guess).enumerate();
        guesses.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(end, _)| end as u32)
    }

    /// The shots from a node of the start's tree to one of the goal's, or else to the goal's point.
    fn shortlist(&self, from: u32, to: Option<u32>, budget: &mut u32) -> Shortlist {
        let from = &self.trees[FROM_START].nodes[from as usize];
        if let Goal::Point { at, .. } = self.goal {
            return Shortlist::towards(&self.space, (from.pose, from.roll), at, budget);
        }
        let to = &self.trees[FROM_GOAL].nodes[to.unwrap_or(0) as usize];
        Shortlist::between(&self.space, (from.pose, from.roll), (to.pose, to.roll), budget)
    }

    fn try_link(&mut self, from: u32, to: Option<u32>, list: &Shortlist, budget: &mut u32) {
        let node = &self.trees[FROM_START].nodes[from as usize];
        let outside = node.cost + to.map_or(0.0, |to| self.trees[FROM_GOAL].nodes[to as usize].cost);
        let limit = self.best.as_ref().map_or(f32::MAX, |way| way.cost) - outside;
        let whole = |shot: &Shot| Whole { start: self.start.0, rolls: self.way_by(from, shot, to).0 };
        if let Some((cost, shot)) = list.best_free(&self.space, &node.pose, limit, whole, budget) {
            self.record(outside + cost, from, shot, to);
        }
    }

    /// Walls stop a bad shot, but costly ground does not, so there the first way found says little of the best.
    fn second_thoughts(&self) -> u32 {
        if self.space.going.is_some() { SECOND_THOUGHTS.1 } else { SECOND_THOUGHTS.0 }
    }

    /// All the moves of the way that has this link, and the goal tree's root that it ends at.
    fn way_by(&self, from: u32, shot: &Shot, to: Option<u32>) -> (Vec<Roll>, usize) {
        let (mut rolls, _) = self.trees[FROM_START].lineage(from);
        rolls.reverse();
        rolls.extend(shot.rolls());
        let (rest, root) = to.map(|to| self.trees[FROM_GOAL].lineage(to)).unwrap_or_default();
        rolls.extend(rest);
        (rolls, root)
    }

    fn record(&mut self, cost: f32, from: u32, shot: Shot, to: Option<u32>) {
        if self.best.as_ref().is_some_and(|way| way.cost <= cost) {
            return;
        }
        let (rolls, root) = self.way_by(from, &shot, to);
        if self.best.replace(Way { cost, rolls, root }).is_none() {
            self.deadline = self.expansions + self.expansions / 2 + self.second_thoughts();
        }
    }

    fn finish(&self, rolls: &[Roll], budget: &mut u32) -> Stage {
        let spec = &self.space.spec;
        let mut legs = Leg::along(spec, self.start.0, self.height, rolls, SPACING * spec.scale());
        self.space.measure(&mut legs, rolls, budget);
        let joins = self.best.as_ref().and_then(|way| self.end_indices.get(way.root)).copied().unwrap_or(0);
        Stage::Done(Ok(Manoeuvre { legs, joins }))
    }
}

/// A point and a ring round it, each with its distance from the point.
fn spots_within(at: Vec2, radius: f32) -> Vec<(Vec2, f32)> {
    let ring = (0..12).map(|i| (at + crate::geometry::unit(i as f32 * std::f32::consts::FRAC_PI_6) * radius, radius));
    ring.chain([(at, 0.0)]).collect()
}
