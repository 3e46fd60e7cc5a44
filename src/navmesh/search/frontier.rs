//! Best-first search over polygons.
//!
//! Each node carries the funnel of the way that led to it, so its cost is close to that of the taut line and does not
//! depend on how the ground happens to be cut into polygons.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::graph::{Graph, Spot};
use super::leaps::Crossing;
use crate::geometry::{Vec2, length};
use crate::navmesh::convex::turn;
use crate::navmesh::tiles::{Gate, PolygonId};
use crate::traffic::Tolls;

/// Overrating the distance left by this much saves most of the search, for routes a fraction of a percent longer.
const GREED: f32 = 1.05;
/// Room is made for this many nodes at the start.
const USUAL_NODES: usize = 256;
const ANY: PolygonId = PolygonId::MAX;

/// All that is in a straight line from the last corner of a way.
#[derive(Clone, Copy, Debug)]
struct Funnel {
    apex: Vec2,
    /// Of the way to the apex.
    cost: f32,
    /// The direction in which the way comes to the apex; zero at its start.
    heading: Vec2,
    /// The corners that limit the view. Either is the apex itself if there is no limit.
    left: Vec2,
    right: Vec2,
}

impl Funnel {
    fn open(apex: Vec2, cost: f32) -> Self {
        Self { apex, cost, heading: Vec2::zeros(), left: apex, right: apex }
    }

    /// Moves the apex to `point`, which is in view.
    #[inline]
    fn on_to(&self, point: Vec2, rate: f32, tolls: Option<&Tolls>) -> Self {
        let distance = length(point - self.apex);
        let next = Self::open(point, self.cost + rate * distance);
        match tolls {
            Some(tolls) if distance > 0.0 => {
                let heading = (point - self.apex) / distance;
                Self { heading, cost: next.cost + tolls.for_turn(self.heading, heading), ..next }
            }
            _ => Self { heading: self.heading, ..next },
        }
    }

    /// The corner that hides `point`, if one does.
    #[inline]
    fn corner_before(&self, point: Vec2) -> Option<Vec2> {
        if turn(self.apex, self.left, point) > 0.0 {
            Some(self.left)
        } else {
            (turn(self.apex, self.right, point) < 0.0).then_some(self.right)
        }
    }

    #[inline]
    fn up_to(&self, point: Vec2, rate: f32, tolls: Option<&Tolls>) -> Self {
        let in_view = self.corner_before(point).map_or(*self, |corner| self.on_to(corner, rate, tolls));
        in_view.on_to(point, rate, tolls)
    }

    #[inline]
    fn cost_to(&self, point: Vec2, rate: f32, tolls: Option<&Tolls>) -> f32 {
        self.up_to(point, rate, tolls).cost
    }

    /// The funnel beyond `gate`, having come in by `entry`.
    #[inline]
    fn through(mut self, entry: &Gate, gate: &Gate, rate: f32, tolls: Option<&Tolls>) -> Self {
        for _ in 0..2 {
            let corner = if turn(self.apex, self.left, gate.right) > 0.0 {
                self.left
            } else if turn(self.apex, self.right, gate.left) < 0.0 {
                self.right
            } else {
                break;
            };
            self = self.on_to(corner, rate, tolls);
            if corner != entry.left && corner != entry.right {
                (self.left, self.right) = (entry.left, entry.right);
            }
        }
        if turn(self.apex, self.left, gate.left) <= 0.0 {
            self.left = gate.left;
        }
        if turn(self.apex, self.right, gate.right) >= 0.0 {
            self.right = gate.right;
        }
        self
    }
}

/// The point of a gate that makes the way from `from` to `to` shortest.
#[inline]
pub(super) fn best_crossing(gate: &Gate, from: Vec2, to: Vec2) -> Vec2 {
    let along = gate.left - gate.right;
    let (from, to) = (from - gate.right, to - gate.right);
    let (before, beyond) = (along.perp(&from).abs(), along.perp(&to).abs());
    let share = (from.dot(&along) * beyond + to.dot(&along) * before) / ((before + beyond) * along.dot(&along));
    // Both are on the gate's line if the share is no number.
    let share = if share.is_nan() { from.dot(&along) / along.dot(&along).max(f32::MIN_POSITIVE) } else { share };
    gate.right + along * share.clamp(0.0, 1.0)
}

/// The cheapest point to cross a gate at between two ends, where a metre costs differently on its two sides.
pub(super) fn refracted_crossing(gate: &Gate, ends: [Vec2; 2], rates: [f32; 2]) -> Vec2 {
    const HALVINGS: usize = 10;
    let along = gate.left - gate.right;
    let pull = |at: Vec2, i: usize| rates[i] * (at - ends[i]).dot(&along) / length(at - ends[i]).max(f32::MIN_POSITIVE);
    let (mut low, mut high) = (gate.right, gate.left);
    for _ in 0..HALVINGS {
        let middle = (low + high) * 0.5;
        *(if pull(middle, 0) + pull(middle, 1) > 0.0 { &mut high } else { &mut low }) = middle;
    }
    // A line that wants the very end of a gate has to touch it, for a short cut to be tried there.
    if low == gate.right { low } else { high }
}

#[derive(Clone, Debug)]
struct Node {
    /// The gate that it was entered by; its `to` is the node's polygon.
    entry: Gate,
    /// About where.
    crossing: Vec2,
    funnel: Funnel,
    parent: u32,
    estimate: f32,
    settled: bool,
    /// The crossing that led to it, if no gate did.
    by: Option<u16>,
}

#[derive(Clone, Debug)]
pub(super) struct Frontier {
    nodes: Vec<Node>,
    /// By polygon and the polygon before it. Where all costs the same the best way in is as good as any, and the
    /// latter is [`ANY`]; otherwise that key gives the way in that was settled first.
    index: FxHashMap<(PolygonId, PolygonId), u32>,
    /// The bits of an estimate, which order as it does, above a node's index.
    open: BinaryHeap<Reverse<u64>>,
    /// Without a target it spreads evenly.
    target: Option<(Vec2, Option<PolygonId>)>,
    pub tolls: Option<Tolls>,
    pub crossings: Vec<Crossing>,
}

impl Frontier {
    pub fn new(from: Spot, target: Option<(Vec2, Option<PolygonId>)>) -> Self {
        let at = from.at.xy();
        let mut frontier = Self {
            nodes: Vec::with_capacity(USUAL_NODES),
            index: FxHashMap::with_capacity_and_hasher(USUAL_NODES, Default::default()),
            open: BinaryHeap::with_capacity(USUAL_NODES),
            target,
            tolls: None,
            crossings: Vec::new(),
        };
        let entry = Gate { to: from.polygon, left: at, right: at };
        frontier.nodes.push(Node {
            entry,
            crossing: at,
            funnel: Funnel::open(at, 0.0),
            parent: 0,
            estimate: 0.0,
            settled: false,
            by: None,
        });
        frontier.index.insert((from.polygon, ANY), 0);
        frontier.open.push(Reverse(0));
        frontier
    }

    fn node(&self, polygon: PolygonId) -> Option<&Node> {
        self.index.get(&(polygon, ANY)).map(|&i| &self.nodes[i as usize])
    }

    /// For a car that is already going the way of `heading`, to which `tolls` apply from the start.
    pub fn heading(mut self, heading: Vec2, tolls: Tolls) -> Self {
        (self.nodes[0].funnel.heading, self.tolls) = (heading, Some(tolls));
        self
    }

    /// The gate by which a polygon was reached, and the polygon before that.
    pub fn entry(&self, polygon: PolygonId) -> Option<(Gate, PolygonId)> {
        self.node(polygon).map(|node| (node.entry, self.nodes[node.parent as usize].entry.to))
    }

    /// The cost of a point in a polygon that has been reached, and the direction in which the way comes to it.
    pub fn arrival(&self, polygon: PolygonId, point: Vec2, rate: f32) -> Option<(f32, Vec2)> {
        let end = self.node(polygon)?.funnel.up_to(point, rate, self.tolls.as_ref());
        Some((end.cost, end.heading))
    }

    pub fn has_settled(&self, polygon: PolygonId) -> bool {
        self.node(polygon).is_some_and(|node| node.settled)
    }

    /// No polygon that is still open has a lower estimate.
    pub fn least_open(&self) -> f32 {
        self.open.peek().map_or(0.0, |next| f32::from_bits((next.0 >> 32) as u32))
    }

    pub fn has_seen(&self, polygon: PolygonId) -> bool {
        self.index.contains_key(&(polygon, ANY))
    }

    /// Settles the most promising polygon and returns it, unless there is none left.
    pub fn settle(&mut self, graph: &Graph) -> Option<PolygonId> {
        let current = loop {
            let index = self.open.pop()?.0 as u32;
            if !std::mem::replace(&mut self.nodes[index as usize].settled, true) {
                break index;
            }
        };
        let Node { entry, crossing: entered_at, funnel, parent, .. } = self.nodes[current as usize];
        let (cell, came_from) = (graph.cell(entry.to), self.nodes[parent as usize].entry.to);
        let (varied, weight) = (graph.has_costs(), GREED * graph.tiles.least_cost);
        let tolls = self.tolls.as_ref();
        if varied {
            self.index.entry((entry.to, ANY)).or_insert(current);
        }
        for gate in cell.gates.iter().filter(|gate| gate.to != came_from) {
            let slot = self.index.entry((gate.to, if varied { entry.to } else { ANY }));
            if matches!(&slot, Entry::Occupied(known) if self.nodes[*known.get() as usize].settled) {
                continue;
            }
            let mut beyond = funnel.through(&entry, gate, cell.cost, tolls);
            let rate = if varied { graph.cell(gate.to).cost } else { cell.cost };
            let aim = |from: Vec2| match self.target {
                Some((at, _)) if rate != cell.cost => refracted_crossing(gate, [from, at], [cell.cost, rate]),
                target => best_crossing(gate, from, target.map_or(from, |target| target.0)),
            };
            let straight = aim(beyond.apex);
            let crossing = beyond.corner_before(straight).map_or(straight, aim);
            beyond.cost += tolls.map_or(0.0, |tolls| tolls.congestion.toll(entered_at, crossing));
            let cost = beyond.cost_to(crossing, cell.cost, tolls);
            if rate != cell.cost {
                let heading = beyond.on_to(crossing, rate, tolls).heading;
                beyond = Funnel { heading, ..Funnel::open(crossing, cost) };
            }
            let estimate = match self.target {
                Some((at, polygon)) if polygon == Some(gate.to) => beyond.cost_to(at, rate, tolls),
                Some((at, _)) => cost + weight * length(at - crossing),
                None => cost,
            };
            let node =
                Node { entry: *gate, crossing, funnel: beyond, parent: current, estimate, settled: false, by: None };
            offer(node, slot, &mut self.nodes, &mut self.open);
        }
        for (way, index) in self.crossings.iter().zip(0..).filter(|(way, _)| way.from.polygon == entry.to) {
            let (at, to) = (way.to.at.xy(), way.to.polygon);
            let beyond = Funnel::open(at, funnel.cost_to(way.from.at.xy(), cell.cost, tolls) + way.cost);
            let estimate = beyond.cost + self.target.map_or(0.0, |target| weight * length(target.0 - at));
            let (slot, entry) =
                (self.index.entry((to, if varied { entry.to } else { ANY })), Gate { to, left: at, right: at });
            let node = Node {
                entry,
                crossing: at,
                funnel: beyond,
                parent: current,
                estimate,
                settled: false,
                by: Some(index),
            };
            offer(node, slot, &mut self.nodes, &mut self.open);
        }
        Some(entry.to)
    }

    /// The way to a polygon that has been seen, in pieces that end at its crossings. Each has its gates, after one of no
    /// width at its start.
    pub fn way_to(&self, polygon: PolygonId) -> Vec<(Vec<Gate>, Option<Crossing>)> {
        let last = self.index.get(&(polygon, ANY)).copied();
        let (mut pieces, mut piece) = (Vec::new(), (Vec::with_capacity(USUAL_NODES / 4), None));
        for index in std::iter::successors(last, |&i| (i != 0).then(|| self.nodes[i as usize].parent)) {
            let node = &self.nodes[index as usize];
            piece.0.push(node.entry);
            if index == 0 || node.by.is_some() {
                piece.0.reverse();
                let before = (Vec::new(), node.by.map(|by| self.crossings[usize::from(by)]));
                pieces.insert(0, std::mem::replace(&mut piece, before));
            }
        }
        pieces
    }
}

/// Opens `node`, unless its slot has one that is settled or as good.
#[inline]
fn offer(
    node: Node,
    slot: Entry<(PolygonId, PolygonId), u32>,
    nodes: &mut Vec<Node>,
    open: &mut BinaryHeap<Reverse<u64>>,
) {
    let (index, estimate) = (*slot.or_insert(nodes.len() as u32), node.estimate);
    match nodes.get_mut(index as usize) {
        Some(known) if known.settled || known.estimate <= estimate => return,
        Some(known) => *known = node,
        None => nodes.push(node),
    }
    open.push(Reverse(u64::from(estimate.to_bits()) << 32 | u64::from(index)));
}
