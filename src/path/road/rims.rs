//! The outlines of the part of a mesh that a car could stand on.

use std::collections::{BTreeMap, BTreeSet};

use super::Flaw;
use crate::geometry::Vec3;
use crate::path::chains::{WELD, chains, welded};

/// A face is road if its normal is at least this upright: the cosine of the steepest bank.
const LEAST_UPNESS: f32 = 0.5;

type Edge = [usize; 2];

/// Each ends with its first point again. `vertices` are in the plan frame.
pub(super) fn of_surface(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Vec<Vec<Vec3>>, Flaw> {
    let faces = top_faces(vertices, triangles);
    let sides = unshared(faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
    let sides = unshared(split_at_corners(vertices, &sides));
    let mut pieces = Pieces::new(vertices.len());
    faces
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c]])
        .chain(sides.iter().copied())
        .for_each(|edge| pieces.join(edge));
    let Some(&[first, _]) = sides.first() else {
        return Err(Flaw("has no face that is level enough to drive on: check which axis is up", None));
    };
    if let Some(&[apart, _]) = sides.iter().find(|side| pieces.of(side[0]) != pieces.of(first)) {
        let cause = "is a piece that is not joined to the rest: take the road's surface alone, and close its gaps";
        return Err(Flaw(cause, Some(vertices[apart])));
    }
    let rims = chains(vertices.len(), sides).map_err(|branch| {
        Flaw(
            "it branches, or touches itself at a point: give each branch a mesh of its own",
            Some(vertices[branch.vertex]),
        )
    })?;
    Ok(rims.iter().map(|rim| rim.iter().map(|&index| vertices[index]).collect()).collect())
}

/// Welded, with no walls or undersides, and each once.
fn top_faces(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[usize; 3]> {
    let (same, mut seen) = (welded(vertices), BTreeSet::new());
    let normal = |[a, b, c]: [usize; 3]| (vertices[b] - vertices[a]).cross(&(vertices[c] - vertices[a]));
    let mut faces: Vec<_> = triangles.iter().map(|corners| corners.map(|corner| same[corner as usize])).collect();
    faces.retain(|&face| {
        let mut sorted = face;
        sorted.sort_unstable();
        normal(face).z.abs() > LEAST_UPNESS * normal(face).norm() && seen.insert(sorted)
    });
    // Single faces are often flipped, so it is whole sheets that face up or down.
    let (mut sheets, mut upness) = (Pieces::new(vertices.len()), vec![0.0; vertices.len()]);
    faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c]]).for_each(|edge| sheets.join(edge));
    faces.iter().for_each(|&face| upness[sheets.of(face[0])] += normal(face).z);
    if upness.iter().any(|&upness| upness > 0.0) {
        faces.retain(|face| upness[sheets.of(face[0])] > 0.0);
    }
    faces
}

/// Those that come an odd number of times.
fn unshared(edges: impl IntoIterator<Item = Edge>) -> Vec<Edge> {
    let mut is_odd = BTreeMap::<Edge, bool>::new();
    edges.into_iter().for_each(|[a, b]| *is_odd.entry([a.min(b), a.max(b)]).or_default() ^= true);
    is_odd.into_iter().filter_map(|(edge, is_odd)| is_odd.then_some(edge)).collect()
}

/// Where tiles meet, a corner of one may lie partway along a side of the other.
fn split_at_corners(vertices: &[Vec3], sides: &[Edge]) -> Vec<Edge> {
    let corners: BTreeSet<usize> = sides.iter().flatten().copied().collect();
    let by_axis = [0, 1].map(|axis| {
        let mut sorted = Vec::from_iter(corners.iter().copied());
        sorted.sort_by(|&a, &b| vertices[a][axis].total_cmp(&vertices[b][axis]));
        sorted
    });
    let split = |&[a, b]: &Edge| {
        let (from, side) = (vertices[a], vertices[b] - vertices[a]);
        let [by_x, by_y] = [0, 1].map(|axis| {
            let below = |limit: f32| by_axis[axis].partition_point(|&corner| vertices[corner][axis] < limit);
            &by_axis[axis]
                [below(from[axis] + side[axis].min(0.0) - WELD)..below(from[axis] + side[axis].max(0.0) + WELD)]
        });
        let share = |corner: usize| (vertices[corner] - from).dot(&side) / side.norm_squared();
        let lies_on_it = |&corner: &usize| {
            ![a, b].contains(&corner)
                && (0.0..1.0).contains(&share(corner))
                && (from + side * share(corner) - vertices[corner]).norm() < WELD
        };
        let mut stops: Vec<_> =
            std::cmp::min_by_key(by_x, by_y, |near| near.len()).iter().copied().filter(lies_on_it).collect();
        stops.sort_by(|&a, &b| share(a).total_cmp(&share(b)));
        let stops = [&[a], &stops[..], &[b]].concat();
        stops.windows(2).map(|pair| [pair[0], pair[1]]).collect::<Vec<_>>()
    };
    sides.iter().flat_map(split).collect()
}

/// Which vertices are joined, by union-find.
struct Pieces(Vec<usize>);

impl Pieces {
    fn new(vertices: usize) -> Self {
        Self((0..vertices).collect())
    }

    fn of(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }

    fn join(&mut self, edge: Edge) {
        let [a, b] = edge.map(|vertex| self.of(vertex));
        self.0[a.max(b)] = a.min(b);
    }
}
