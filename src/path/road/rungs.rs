//! Pairs each point of one edge of a road with the point across from it, by walking along both with the shortest rung.

use super::Flaw;
use crate::error::Result;
use crate::geometry::{Maths, Up, Vec3, left_of, length};
use crate::path::chains::nearest_share;
use crate::path::waypoints::MAX_WAYPOINTS;
use crate::path::{Path, PathShape, Waypoint};

/// Edges are walked in steps of this share of the road's width, and waypoints are this share apart.
const STEP_WIDTHS: f32 = 0.125;
const SPACING_WIDTHS: f32 = 0.5;
/// The usual width is the median at this many places.
const PROBES: usize = 31;
/// In metres.
const NARROWEST: f32 = 0.05;
/// A rung has gone into a branch at this many usual widths; or at the second figure, if it also lies along an edge.
const WIDEST: f32 = 4.0;
const WIDEST_ASLANT: f32 = 2.0;
/// Directions whose cosine is above this run along each other.
const ALONG: f32 = 0.85;
/// At the end of a road the rung closes: to under this share of the width, and by at least this share of each step.
const CLOSED_WIDTHS: f32 = 0.25;
const CLOSING_STEPS: f32 = 0.3;

const NO_ROAD: Flaw = Flaw("has no two edges that run side by side", None);

type Rung = [Vec3; 2];

/// A road as rungs from edge to edge, in the plan frame.
pub(super) struct Ladder {
    rungs: Vec<Rung>,
    width: f32,
    is_loop: bool,
}

impl Ladder {
    /// Edges that are loops end with their first points again.
    pub fn between(a: &[Vec3], b: &[Vec3], is_loop: bool) -> Result<Self, Flaw> {
        // Where a road passes over itself, the nearest point of the other edge is not the one across.
        let mut probes: Vec<_> =
            evenly(a, metres(a) / PROBES as f32)?.into_iter().map(|at| [at, nearest_on(b, at)]).collect();
        probes.sort_by(|a, b| span(a).total_cmp(&span(b)));
        let usual = Some(probes[probes.len() / 2]).filter(|rung| span(rung) >= NARROWEST).ok_or(NO_ROAD)?;
        let (first, width) = (a[0], span(&usual));
        let (mut a, mut b) = (evenly(a, STEP_WIDTHS * width)?, evenly(b, STEP_WIDTHS * width)?);
        for (edge, start) in [&mut a, &mut b].into_iter().zip(usual).filter(|_| is_loop) {
            edge.pop();
            let start = nearest(edge, start, |_| true).ok_or(NO_ROAD)?;
            edge.rotate_left(start);
            edge.push(edge[0]);
        }
        let backwards: Vec<_> = b.iter().rev().copied().collect();
        let rungs = |b: &[Vec3]| walk(&a, b).map(|rung| f64::from(span(&rung))).sum::<f64>();
        let b = if rungs(&backwards) < rungs(&b) { backwards } else { b };
        let mut rungs: Vec<_> = walk(&a, &b).collect();
        if is_loop {
            rungs.pop();
            let start = rungs.iter().position(|rung| (rung[0] - first).norm() <= STEP_WIDTHS * width);
            rungs.rotate_left(start.unwrap_or(0));
            rungs.push(rungs[0]);
        }
        Self { rungs, width, is_loop }.checked()
    }

    /// From the one outline of a road with two ends.
    pub fn inside(rim: &[Vec3]) -> Result<Self, Flaw> {
        let mut ring = evenly(rim, STEP_WIDTHS * (2.0 * swept_area(rim).abs() / metres(rim)).max(NARROWEST))?;
        let (step, inward) = ((ring[1] - ring[0]).norm(), swept_area(rim).signum());
        ring.pop();
        let heading = |index: usize| (ring[(index + 1) % ring.len()] - ring[index]).normalize();
        let rung_from = |near: usize| {
            let faces_it = |far: usize| {
                heading(far).dot(&heading(near)) < -ALONG
                    && inward * left_of(heading(near).xy()).dot(&(ring[far] - ring[near]).xy()) > 0.0
            };
            nearest(&ring, ring[near], faces_it).map(|far| ((ring[far] - ring[near]).norm(), near, far))
        };
        let mut seeds: Vec<_> = (0..PROBES).filter_map(|probe| rung_from(probe * ring.len() / PROBES)).collect();
        seeds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &(width, near, far) = seeds.get(seeds.len() / 2).filter(|seed| seed.0 >= NARROWEST).ok_or(NO_ROAD)?;
        // From that rung, the two edges meet at each end of the road.
        let to_the_end = |from: usize, to: usize| {
            let count = (to + ring.len() - from) % ring.len() + 1;
            let out: Vec<_> = ring.iter().cycle().skip(from).take(count).copied().collect();
            let back: Vec<_> = out.iter().rev().copied().collect();
            let mut rungs: Vec<_> = walk(&out, &back).take(count).collect();
            while let [.., before, last] = &rungs[..]
                && (span(last) < CLOSED_WIDTHS * width || span(before) - span(last) > CLOSING_STEPS * step)
            {
                rungs.pop();
            }
            rungs
        };
        let behind = to_the_end(far, near).into_iter().skip(1).rev().map(|[a, b]| [b, a]);
        Self { rungs: behind.chain(to_the_end(near, far)).collect(), width, is_loop: false }.checked()
    }

    fn checked(self) -> Result<Self, Flaw> {
        let is_astray = |pair: &&[Rung]| {
            let ([a, b], moved) = (pair[1], pair[1][0] - pair[0][0] + pair[1][1] - pair[0][1]);
            let is_aslant = moved.normalize().dot(&(b - a).normalize()).abs() > ALONG;
            span(&pair[1]) > self.width * if is_aslant { WIDEST_ASLANT } else { WIDEST }
        };
        match self.rungs.windows(2).find(is_astray) {
            None if metres(&Vec::from_iter(self.rungs.iter().map(middle))) < self.width => Err(NO_ROAD),
            Some(pair) => Err(Flaw(
                "it branches, or opens into a square: give each branch, such as a pit lane, a mesh of its own",
                Some(middle(&pair[1])),
            )),
            None => Ok(self),
        }
    }

    pub fn path(&self, up: Up) -> Result<Path> {
        let middles: Vec<_> = self.rungs.iter().map(middle).collect();
        let whole = metres(&middles);
        let spacing = whole / (whole / (SPACING_WIDTHS * self.width)).ceil();
        let (mut kept, mut reached) = (vec![self.rungs[0]], 0.0);
        for (pair, &rung) in middles.windows(2).zip(&self.rungs[1..]) {
            reached += (pair[1] - pair[0]).norm();
            if reached >= kept.len() as f32 * spacing && reached < whole - 0.5 * spacing {
                kept.push(rung);
            }
        }
        kept.extend(self.rungs.last().filter(|_| !self.is_loop));
        let count = kept.len();
        let waypoint = |index: usize| {
            let [before, after] = if self.is_loop {
                [(index + count - 1) % count, (index + 1) % count]
            } else {
                [index.saturating_sub(1), (index + 1).min(count - 1)]
            };
            let ahead = (middle(&kept[after]) - middle(&kept[before])).try_normalize(0.0).unwrap_or_default();
            let rung = kept[index][1] - kept[index][0];
            let across = rung - ahead * rung.dot(&ahead);
            let leftward = across * left_of(ahead.xy()).dot(&across.xy()).signum();
            let half = 0.5 * length(across.xy());
            Waypoint::new(up.world(middle(&kept[index])))
                .with_edges(half, half)
                .with_bank((-leftward.z).arctangent2(2.0 * half))
        };
        let path = Path::from_waypoints((0..count).map(waypoint))?;
        Ok(path.with_shape(if self.is_loop { PathShape::Loop } else { PathShape::Open }))
    }
}

/// From the first points of both to the last, moving one end of the rung at a time.
fn walk(a: &[Vec3], b: &[Vec3]) -> impl Iterator<Item = Rung> {
    let rung = move |[i, j]: [usize; 2]| Some([*a.get(i)?, *b.get(j)?]);
    let next = move |&[i, j]: &[usize; 2]| {
        let moves = [[i + 1, j], [i, j + 1]].into_iter().filter_map(|ends| Some((span(&rung(ends)?), ends)));
        moves.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, ends)| ends)
    };
    std::iter::successors(Some([0, 0]), next).filter_map(rung)
}

fn span([a, b]: &Rung) -> f32 {
    (b - a).norm()
}

fn middle([a, b]: &Rung) -> Vec3 {
    0.5 * (a + b)
}

fn metres(line: &[Vec3]) -> f32 {
    line.windows(2).map(|pair| f64::from((pair[1] - pair[0]).norm())).sum::<f64>() as f32
}

/// In m², and positive for a loop that runs anticlockwise.
fn swept_area(line: &[Vec3]) -> f32 {
    let from_first = |at: Vec3| (at - line[0]).xy().cast::<f64>();
    (0.5 * line.windows(2).map(|pair| from_first(pair[0]).perp(&from_first(pair[1]))).sum::<f64>()) as f32
}

fn nearest(points: &[Vec3], to: Vec3, counts: impl Fn(usize) -> bool) -> Option<usize> {
    let distance = |index: usize| (points[index] - to).norm_squared();
    (0..points.len()).filter(|&index| counts(index)).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
}

fn nearest_on(line: &[Vec3], to: Vec3) -> Vec3 {
    let feet = line.windows(2).map(|pair| pair[0] + (pair[1] - pair[0]) * nearest_share(pair[0], pair[1], to));
    feet.min_by(|a, b| (a - to).norm_squared().total_cmp(&(b - to).norm_squared())).unwrap_or(line[0])
}

/// The same line with three or more points, at most `step` metres apart.
fn evenly(line: &[Vec3], step: f32) -> Result<Vec<Vec3>, Flaw> {
    let whole = f64::from(metres(line));
    let steps = Some((whole / f64::from(step)).ceil().max(2.0)).filter(|&steps| steps <= MAX_WAYPOINTS as f64);
    let steps = steps.ok_or(Flaw("is too long for its width: check its scale", None))?;
    let (mut points, mut reached) = (Vec::new(), 0.0);
    for pair in line.windows(2) {
        let side = f64::from((pair[1] - pair[0]).norm());
        while let due = points.len() as f64 * whole / steps
            && due < reached + side
            && (points.len() as f64) < steps
        {
            points.push(pair[0].lerp(&pair[1], ((due - reached) / side) as f32));
        }
        reached += side;
    }
    points.extend(line.last());
    if points.len() < 3 { Err(NO_ROAD) } else { Ok(points) }
}
