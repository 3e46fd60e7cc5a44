//! The poses that hybrid A* has reached from one end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::flood::Flood;
use super::space::Space;
use crate::geometry::{Pose, Vec2, length};
use crate::plan::shots::Roll;
use crate::plan::spend;
use crate::vehicle::Folds;

/// Trusting the estimate more than the cost so far finds a way much sooner; polishing wins back the length. The
/// other queues trust it far more, and get out of places that the first would flood: one heeds only the walls, for
/// long, cramped passages, and the other the heading too, for turning round in many moves.
const GREED: [f32; 3] = [1.5, 8.0, 8.0];
/// To the third queue, a radian of heading is worth this many turning radii of distance.
const TURN_WORTH: f32 = 4.0;
/// After this many expansions the queues take turns.
const PATIENCE: u32 = 200;
/// One move, as a share of the turning radius.
const STRIDE: f32 = 0.36;
/// Poses beside a wall are told apart finely only within this many car lengths of the root, where it may be boxed in.
const FINE_LENGTHS: f32 = 0.8;
/// The steering tried from each pose, as shares of the tier's lock, and the length of each move in strides.
const MOVES: [(f32, f32); 5] = [(0.0, 1.0), (1.0, 1.0), (-1.0, 1.0), (0.45, 1.0), (-0.45, 1.0)];
/// Tried as well alongside a wall, where any more steering would swing the tail into it.
const PEELING_MOVES: [(f32, f32); 2] = [(0.06, 3.0), (-0.06, 3.0)];

/// On tracks it also turns on the spot, by this many radians to either side.
const PIVOT: f32 = std::f32::consts::FRAC_PI_8;
/// Folds within this many radians of each other count as one.
const FOLD_CELL: f32 = 0.14;

type Cells = FxHashMap<u64, u32>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub pose: Pose,
    /// The move between the parent and this pose, as the car would drive it. At a root, how the car arrives or
    /// leaves.
    pub roll: Roll,
    pub cost: f32,
    pub folds: Folds,
    gap: f32,
    /// A root is its own parent.
    parent: u32,
    /// Whether its place in the queue allows for turning as well as for walls.
    estimated: bool,
    /// It has been expanded, or a cheaper one has taken its cell.
    closed: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    /// Grown from the goal, against time.
    backwards: bool,
    pub nodes: Vec<Node>,
    open: [BinaryHeap<Reverse<(u32, u32)>>; GREED.len()],
    /// The way that the car faces at the other end, if that is set.
    wanted: Option<Vec2>,
    pops: u32,
    cells: Cells,
    /// One expanded node for each large cell, for the other tree to aim at.
    landmarks: Cells,
}

/// The cell of side `cell` that a pose is in, with headings split as finely as a corner `lever` away moves.
fn key(space: &Space, pose: &Pose, cell: f32, lever: f32) -> u64 {
    let at = (pose.at - space.area.min) / cell;
    let (x, y) = (pose.facing.x, pose.facing.y);
    // Rises with the heading from -2 to 2, without trigonometry.
    let turn = (1.0 - x / (x.abs() + y.abs())).copysign(y);
    let heading = ((turn + 2.0) * std::f32::consts::FRAC_PI_2 * lever / cell) as u64;
    (at.x as i64 as u64 & 0xf_ffff) << 40 | (at.y as i64 as u64 & 0xf_ffff) << 20 | (heading & 0xffff) << 4
}

/// The bits of a key that tell folds apart, above any that a heading takes.
fn fold_key(folds: &Folds) -> u64 {
    ((folds[0] / FOLD_CELL).round() as i64 as u64 & 0xf) << 60
}

fn landmark_key(space: &Space, pose: &Pose) -> u64 {
    key(space, pose, 0.4 * space.radius(), space.radius())
}

impl Tree {
    /// From (pose, how the car moves there, cost) of each root.
    pub fn new(
        backwards: bool,
        roots: &[(Pose, Roll, f32)],
        wanted: Option<Vec2>,
        space: &Space,
        budget: &mut u32,
    ) -> Self {
        let mut tree = Self { backwards, wanted, ..Self::default() };
        for &(pose, roll, cost) in roots {
            let folds = if backwards { Folds::default() } else { space.train.folds };
            let (gap, parent) = (space.folded_gap(&pose, folds, budget), tree.nodes.len() as u32);
            tree.nodes.push(Node { pose, roll, cost, folds, gap, parent, estimated: false, closed: false });
            tree.queue(parent, [0.0; GREED.len()]);
        }
        tree
    }

    fn as_driven(&self, grown: Roll) -> Roll {
        if self.backwards { grown.undone() } else { grown }
    }

    fn priority(&self, queue: usize, node: u32, estimate: f32) -> u32 {
        (self.nodes[node as usize].cost + GREED[queue] * estimate).max(0.0).to_bits()
    }

    fn queue(&mut self, node: u32, estimates: [f32; GREED.len()]) {
        for (queue, estimate) in estimates.into_iter().enumerate() {
            let priority = self.priority(queue, node, estimate);
            self.open[queue].push(Reverse((priority, node)));
        }
    }

    fn turn(&self) -> usize {
        if self.pops > PATIENCE { self.pops as usize % GREED.len() } else { 0 }
    }

    /// The most promising node that is still to be expanded.
    pub fn pop(&mut self) -> Option<u32> {
        let turn = self.turn();
        let mut popped = std::iter::from_fn(|| self.open[turn].pop()).map(|Reverse((_, node))| node);
        popped.find(|&node| !self.nodes[node as usize].closed)
    }

    /// Puts a popped node back, the first time only, if a better estimate drops it behind another. Otherwise it is
    /// closed.
    pub fn defer(&mut self, node: u32, estimate: f32) -> bool {
        let (turn, first) = (self.turn(), !std::mem::replace(&mut self.nodes[node as usize].estimated, true));
        let priority = self.priority(turn, node, estimate);

        let behind = first && turn == 0 && self.open[turn].peek().is_some_and(|Reverse((next, _))| *next < priority);
        if behind {
            self.open[turn].push(Reverse((priority, node)));
        } else {
            (self.nodes[node as usize].closed, self.pops) = (true, self.pops + 1);
        }
        behind
    }

    /// Adds the poses one move on from a node. A move that meets a wall is kept as far as it goes.
    pub fn expand(&mut self, parent: u32, estimate: f32, space: &Space, flood: &Flood, budget: &mut u32) {
        let from = self.nodes[parent as usize];
        self.landmarks.entry(landmark_key(space, &from.pose)).or_insert(parent);
        let (radius, scale) = (space.radius(), space.spec.scale());
        let stride = STRIDE * radius.min(2.0 * space.spec.length);
        let coarse = space.tier.coarse_cell * stride;
        let near_root = length(from.pose.at - self.nodes[0].pose.at) < FINE_LENGTHS * space.spec.length;
        let peeling = if near_root && from.gap < 1.5 * space.margin_of(&space.tier) { &PEELING_MOVES[..] } else { &[] };
        for gear in [1.0, -1.0] {
            let rolls = MOVES.iter().chain(peeling);
            let rolls =
                rolls.map(|&(steer, strides)| Roll { distance: gear * stride * strides, curvature: steer / radius });
            for tried in rolls.chain(space.train.lets_pivot(&space.spec).then(|| Roll::pivot(gear * PIVOT))) {
                if self.as_driven(tried).gear() == -1 && !space.train.can_reverse() {
                    continue;
                }
                spend(budget, 1);
                let (full, folds) =
                    (tried.from(&from.pose), space.train.rolled(from.folds, tried.distance, tried.turn()));
                let least = from.cost + stride + space.joint_cost(from.roll, self.as_driven(tried));
                let holder =
                    self.cells.get(&(key(space, &full, coarse, radius) | fold_key(&folds) | u64::from(gear > 0.0)));
                if !near_root && holder.is_some_and(|&holder| self.nodes[holder as usize].cost <= least + 0.5 * stride)
                {
                    continue;
                }
                let sweep = space.sweep((&from.pose, from.folds), from.gap, tried, budget);
                spend(budget, 1);
                let grown = Roll { distance: sweep.distance, ..tried };
                if space.extent(grown) < (space.tier.shortest * scale).min(stride) {
                    continue;
                }
                let (pose, roll) = (grown.from(&from.pose), self.as_driven(grown));
                let step = space.joint_cost(from.roll, roll) + space.roll_cost(roll);
                let cost = from.cost + step + sweep.cramped;
                let fine = sweep.gap < 0.5 * space.comfort();
                let (cell, lever) = match (fine, near_root) {
                    (true, true) => (space.tier.fine_cell * scale, space.spec.length),
                    (true, false) => (space.tier.cramped_cell * stride, radius),
                    (false, _) => (coarse, radius),
                };
                let key = key(space, &pose, cell, lever)
                    | fold_key(&sweep.folds)
                    | u64::from(fine && near_root) << 2
                    | u64::from(fine) << 1
                    | u64::from(gear > 0.0);
                let node = self.nodes.len() as u32;
                let holder = self.cells.entry(key).or_insert(node);
                if let Some(rival) = self.nodes.get_mut(*holder as usize) {
                    if rival.cost <= cost + 0.1 * stride {
                        continue;
                    }
                    rival.closed = true;
                    *holder = node;
                }
                self.nodes.push(Node {
                    pose,
                    roll,
                    cost,
                    folds: sweep.folds,
                    gap: sweep.gap,
                    parent,
                    estimated: false,
                    closed: false,
                });
                let round_walls = flood.distance(space.spec.footprint(&pose).centre.at);
                let askew = self.wanted.map_or(0.0, |facing| pose.angle_to(facing).abs());
                self.queue(
                    node,
                    [round_walls.max(estimate - step), round_walls, round_walls + TURN_WORTH * radius * askew],
                );
            }
        }
    }

    /// A node near `pose` and facing much the same way.
    pub fn landmark(&self, space: &Space, pose: &Pose) -> Option<u32> {
        self.landmarks.get(&landmark_key(space, pose)).copied()
    }

    /// The moves from a node back to its root, nearest first, and that root.
    pub fn lineage(&self, mut node: u32) -> (Vec<Roll>, usize) {
        let mut rolls = Vec::new();
        while self.nodes[node as usize].parent != node {
            rolls.push(self.nodes[node as usize].roll);
            node = self.nodes[node as usize].parent;
        }
        (rolls, node as usize)
    }
}
