//! From a chain of gates to the cheapest line through or near them.

use super::Corridor;
use super::frontier::{best_crossing, refracted_crossing};
use super::graph::{Graph, Spot};
use crate::geometry::{Vec2, Vec3, length};
use crate::navmesh::convex::turn;
use crate::navmesh::tiles::Gate;

/// Rounds of short-cutting, and of sliding the points where the cost changes.
const SHORTCUT_ROUNDS: usize = 3;
const REFRACTION_ROUNDS: usize = 3;
/// A short cut is tried past at most this many corners at once.
const MAX_SKIPPED: usize = 16;
/// Where costs differ, a short cut has to save this share of what it replaces.
const LEAST_SAVING: f32 = 1.0e-5;
/// Short cuts start and end this many tolerances inside a gate, clear of the corner.
const INSET: f32 = 4.0;
/// On uneven ground heights are read every so many cells, and kept if they are this share of a cell off the line.
const SAMPLE_CELLS: f32 = 2.0;
const HEIGHT_ERROR: f32 = 0.2;
/// Gates handled for a unit of work.
const GATES_PER_WORK: usize = 3;

/// A corner of the line, on one of the gates.
#[derive(Clone, Copy)]
struct Bend {
    at: Vec2,
    gate: usize,
}

struct Line<'a> {
    graph: &'a Graph,
    /// The first and last have no width, and stand for the ends.
    gates: Vec<Gate>,
    bends: Vec<Bend>,
    effort: usize,
}

/// The corridor along `gates` to `end`, and the work that it took.
pub(super) fn corridor(graph: &Graph, mut gates: Vec<Gate>, end: Spot, complete: bool) -> (Corridor, u32) {
    gates.push(Gate { to: end.polygon, left: end.at.xy(), right: end.at.xy() });
    let mut line = Line { graph, gates, bends: Vec::with_capacity(32), effort: 0 };
    line.tighten();
    for _ in 0..SHORTCUT_ROUNDS {
        if !line.cut_short() {
            break;
        }
        line.tighten();
    }
    let cost = (1..line.bends.len()).map(|i| line.leg_cost(i)).sum();
    let points = line.drape();
    let length = points.windows(2).map(|pair| length((pair[1] - pair[0]).xy())).sum();
    (
        Corridor { points, length, cost, complete, revision: graph.revision, leap: None },
        (line.effort / GATES_PER_WORK) as u32,
    )
}

impl Line<'_> {
    /// The cost of a metre beyond a gate.
    fn rate(&self, gate: usize) -> f32 {
        self.graph.cell(self.gates[gate].to).cost
    }

    /// The cost of the leg that ends at a bend.
    fn leg_cost(&self, bend: usize) -> f32 {
        let (from, to) = (self.bends[bend - 1], self.bends[bend]);
        length(to.at - from.at) * self.rate(from.gate)
    }

    /// Finds the bends: taut within each stretch of one cost, and refracted where the cost changes.
    fn tighten(&mut self) {
        let last = self.gates.len() - 1;
        let (start, end) = (Bend { at: self.gates[0].left, gate: 0 }, Bend { at: self.gates[last].left, gate: last });
        let changes = (1..last).filter(|&i| self.graph.has_costs() && self.rate(i - 1) != self.rate(i));
        let mut pins: Vec<_> =
            changes.map(|gate| Bend { at: best_crossing(&self.gates[gate], start.at, end.at), gate }).collect();
        for round in 0..=REFRACTION_ROUNDS {
            self.bends.clear();
            self.bends.push(start);
            pins.iter().chain([&end]).for_each(|&pin| self.pull(pin));
            if pins.is_empty() || round == REFRACTION_ROUNDS {
                break;
            }
            for pin in &mut pins {
                let i = self.bends.partition_point(|bend| bend.gate < pin.gate);
                let (ends, rates) =
                    ([i - 1, i + 1].map(|i| self.bends[i].at), [pin.gate - 1, pin.gate].map(|i| self.rate(i)));
                pin.at = refracted_crossing(&self.gates[pin.gate], ends, rates);
                self.effort += GATES_PER_WORK;
                self.bends[i].at = pin.at;
            }
        }
    }

    /// Pulls a string from the last bend to `end`.
    fn pull(&mut self, end: Bend) {
        let mut apex = self.bends[self.bends.len() - 1];
        let (mut left, mut right, mut gate) = (apex, apex, apex.gate + 1);
        let tolerance = self.graph.tolerance();
        while gate <= end.gate {
            self.effort += 1;
            let next = if gate == end.gate { Gate { to: 0, left: end.at, right: end.at } } else { self.gates[gate] };
            let corner = if turn(apex.at, left.at, next.right) > 0.0 && turn(apex.at, right.at, next.right) >= 0.0 {
                Some(left)
            } else {
                (turn(apex.at, right.at, next.left) < 0.0 && turn(apex.at, left.at, next.left) <= 0.0).then_some(right)
            };
            if let Some(corner) = corner {
                self.bends.push(corner);
                (apex, left, right, gate) = (corner, corner, corner, corner.gate + 1);
                continue;
            }
            // A gate that the apex lies on limits nothing, and rounding could turn it back to front.
            let across = next.left - next.right;
            let (aside, along) = (turn(next.right, next.left, apex.at), (apex.at - next.right).dot(&across));
            let width = across.norm_squared();
            if aside * aside <= tolerance * tolerance * width && (0.0..=width).contains(&along) && left.at == right.at {
                if let Some(bend) = self.bends.last_mut().filter(|bend| gate < end.gate && bend.gate > 0) {
                    // Short cuts start better from the last of the gates that meet at a corner.
                    bend.gate = if self.graph.has_costs() { bend.gate } else { gate };
                }
            } else {
                if turn(apex.at, left.at, next.left) <= 0.0 {
                    left = Bend { at: next.left, gate };
                }
                if turn(apex.at, right.at, next.right) >= 0.0 {
                    right = Bend { at: next.right, gate };
                }
            }
            gate += 1;
        }
        self.bends.push(end);
    }

    /// A point of a bend's gate just clear of the bend.
    fn inset(&self, bend: Bend) -> Vec2 {
        let inward = (self.gates[bend.gate].left + self.gates[bend.gate].right) * 0.5 - bend.at;
        bend.at + inward * (INSET * self.graph.tolerance() / length(inward)).min(1.0)
    }

    /// Reroutes the gates wherever a straight line past some bends is cheaper. A search has to choose a side of
    /// every corner of a polygon, even of those in open ground. Returns whether anything changed.
    fn cut_short(&mut self) -> bool {
        let mut gates = Vec::new();
        let (mut copied, mut from) = (0, 0);
        let (mut passed, mut best) = (Vec::new(), Vec::new());
        while from + 2 < self.bends.len() {
            let start = self.bends[from];
            let (mut cost, mut reached) = (self.leg_cost(from + 1), None);
            for to in from + 2..self.bends.len().min(from + 2 + MAX_SKIPPED) {
                let end = self.bends[to];
                cost += self.leg_cost(to);
                passed.clear();
                let walk = self.graph.walk(self.gates[start.gate].to, self.inset(start), self.inset(end), &mut passed);
                self.effort += 1 + passed.len();
                // It ends on the gate, so in the polygon on one side of it or the other, if it is on the right level.
                let rejoins = [end.gate - 1, end.gate].into_iter().find(|&gate| self.gates[gate].to == walk.polygon);
                let Some(gate) = rejoins.filter(|_| walk.share == 1.0) else { break };
                if !self.graph.has_costs() || walk.cost < cost * (1.0 - LEAST_SAVING) {
                    reached = Some((to, gate));
                    std::mem::swap(&mut passed, &mut best);
                }
            }
            let Some((to, gate)) = reached else {
                from += 1;
                continue;
            };
            gates.extend_from_slice(&self.gates[copied..=start.gate]);
            gates.append(&mut best);
            (copied, from) = (gate + 1, to);
        }
        if copied == 0 {
            return false;
        }
        gates.extend_from_slice(&self.gates[copied..]);
        let end = gates.pop();
        self.gates.clear();
        for gate in gates {
            // Into a polygon and straight back out.
            if self.gates.len() >= 2 && self.gates[self.gates.len() - 2].to == gate.to {
                self.gates.pop();
            } else {
                self.gates.push(gate);
            }
        }
        self.gates.extend(end);
        true
    }

    /// The bends with their heights, and as many points between them as it takes to follow the ground.
    fn drape(&mut self) -> Vec<Vec3> {
        let (graph, cell) = (self.graph, self.graph.settings().cell_size);
        let mut points = Vec::with_capacity(self.bends.len());
        points.push(graph.ground(self.gates[0].to, self.bends[0].at));
        let mut samples = Vec::new();
        for leg in self.bends.windows(2) {
            let (from, to, gates) = (leg[0].at, leg[1].at, &self.gates[leg[0].gate..=leg[1].gate]);
            let (first, last) = (points[points.len() - 1], graph.ground(gates[gates.len() - 2].to, to));
            if gates.iter().any(|gate| graph.level(gate.to) != Some(first.z)) {
                samples.clear();
                samples.push(first);
                let mut entry = from;
                for pair in gates.windows(2) {
                    let exit = best_crossing(&pair[1], from, to);
                    let count = (length(exit - entry) / (SAMPLE_CELLS * cell)).ceil();
                    let places = (0..count as usize).map(|i| entry + (exit - entry) * ((i as f32 + 0.5) / count));
                    samples.extend(places.map(|at| graph.ground(pair[0].to, at)));
                    entry = exit;
                }
                samples.push(last);
                self.effort += 2 * samples.len();
                keep_crests(&samples, HEIGHT_ERROR * cell, &mut points);
            }
            if length(to - points[points.len() - 1].xy()) > graph.tolerance() {
                points.push(last);
            }
        }
        // There are always two ends, and the last is exact.
        let end = self.gates[self.gates.len() - 1];
        points.truncate((points.len() - 1).max(1));
        points.push(graph.ground(end.to, end.left));
        points
    }
}

/// Pushes those of the inner samples of a straight leg without which its height would be off by more than `error`.
fn keep_crests(samples: &[Vec3], error: f32, points: &mut Vec<Vec3>) {
    let (mut kept, mut slopes) = (samples[0], (f32::MIN, f32::MAX));
    for pair in samples.windows(2) {
        let run = |from: Vec3| length((pair[1] - from).xy()).max(f32::EPSILON);
        if !(slopes.0..=slopes.1).contains(&((pair[1].z - kept.z) / run(kept))) {
            (kept, slopes) = (pair[0], (f32::MIN, f32::MAX));
            points.push(kept);
        }
        let (rise, run) = (pair[1].z - kept.z, run(kept));
        slopes = (slopes.0.max((rise - error) / run), slopes.1.min((rise + error) / run));
    }
}
