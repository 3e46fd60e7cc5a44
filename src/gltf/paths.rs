//! The path that a part of a model draws.

use super::names::{is_called, listed, number_of, stem_of};
use super::{Model, Node};
use crate::error::Result;
use crate::geometry::{Maths, Point, Vector};
use crate::path::chains::{chains, welded};
use crate::path::{Path, PathShape, Waypoint};

/// The node that says where a lap begins, and which way it goes.
const START: &str = "Start";
/// Loose edges that span less than this share of their object were left over from modelling it.
const STRAY_SHARE: f32 = 0.25;

impl Model {
    /// The path that this part draws, from the first of these that it has:
    ///
    /// | what | path |
    /// |---|---|
    /// | one line of loose edges | along it |
    /// | two such lines | [between them](Path::from_edges), with widths and banking |
    /// | faces | [down their middle](Path::from_mesh), with widths and banking |
    /// | numbered empties | through them, open; their tilt is the banking, and if scaled, their X is half the width |
    ///
    /// Lines and faces have no direction of their own. If the file has a node called `Start`, a loop begins there and
    /// goes the way that it faces, and an open path begins at the nearer end.
    pub fn path(&self) -> Result<Path> {
        // An object may be named for its road, and have verges too.
        let paved = self.title.as_ref().and_then(|title| self.made_of(title));
        let (vertices, triangles) = paved.as_ref().unwrap_or(self).gathered(|primitive| &primitive.triangles)?;
        let lines = if self.has_only_stray_edges() { Vec::new() } else { self.lines()? };
        let path = match &lines[..] {
            [line] => Ok(line.clone()),
            [first, second] => Path::from_edges(first, second, self.up),
            [] if triangles.is_empty() => return self.through_empties(),
            [] => Path::from_mesh(vertices, &triangles, self.up),
            _ => {
                return Err(
                    self.ambiguous(format!("has {} lines, and a path is one, or the two edges of a road", lines.len()))
                );
            }
        };
        Ok(self.directed(path.map_err(|cause| self.ambiguous(cause.to_string()))?))
    }

    /// Its faces of this material, if it has any.
    fn made_of(&self, material: &str) -> Option<Self> {
        let mut part = self.clone();
        part.kept.iter_mut().for_each(|(_, primitives)| primitives.retain(|one| is_called(&one.material, material)));
        part.kept.iter().any(|(_, primitives)| !primitives.is_empty()).then_some(part)
    }

    /// Whether all its loose edges are small scraps in meshes of faces.
    fn has_only_stray_edges(&self) -> bool {
        self.kept.iter().all(|(_, primitives)| {
            let [lines, faces] = [true, false].map(|are_edges| {
                let points =
                    primitives.iter().filter(|one| one.edges.is_empty() != are_edges).flat_map(|one| &one.vertices);
                let corners = points.map(|&at| (at, at)).reduce(|a, b| (a.0.inf(&b.0), a.1.sup(&b.1)));
                corners.map_or(0.0, |(low, high)| (high - low).norm())
            });
            lines <= STRAY_SHARE * faces
        })
    }

    fn ambiguous(&self, cause: String) -> crate::Error {
        match self.title {
            None if self.kept.len() > 1 => {
                self.fault(format!("{cause}. Name the part that is the path: there are {}", listed(self.names())))
            }
            _ => self.fault(cause),
        }
    }

    fn lines(&self) -> Result<Vec<Path>> {
        let (vertices, edges) = self.gathered(|primitive| &primitive.edges)?;
        let same = welded(&vertices.iter().map(|vertex| vertex.coords).collect::<Vec<_>>());
        let lines =
            chains(vertices.len(), edges.iter().map(|edge| edge.map(|end| same[end as usize]))).map_err(|branch| {
                let [x, y, z] = vertices[branch.vertex].into();
                self.ambiguous(format!(
                    "the line branches at [{x:.1}, {y:.1}, {z:.1}]: make each branch an object of its own"
                ))
            })?;
        let path = |line: &Vec<usize>| {
            let is_loop = line.first() == line.last();
            let path = Path::new(line[..line.len() - usize::from(is_loop)].iter().map(|&index| vertices[index]));
            Ok(path.map_err(|cause| self.fault(cause))?.with_shape(if is_loop {
                PathShape::Loop
            } else {
                PathShape::Open
            }))
        };
        lines.iter().map(path).collect()
    }

    fn directed(&self, path: Path) -> Path {
        let starts = self.nodes.iter().filter(|node| is_called(&node.name, START));
        let Some(start) = starts.min_by_key(|node| node.name.len()) else { return path };
        let start = self.spawn_point(start);
        let path = path.starting_near(start.position);
        let points = path.waypoints();
        let towards = |index: usize| (points[index].position() - points[0].position()).normalize();
        let ahead = towards(1) - towards(points.len() - 1);
        let is_backwards = path.shape() == PathShape::Loop && ahead.dot(&self.up.direction(start.heading)) < 0.0;
        if is_backwards { path.reversed() } else { path }
    }

    fn through_empties(&self) -> Result<Path> {
        let is_gate = |node: &&Node| node.is_empty && (self.title.is_some() || !is_called(&node.name, START));
        let mut gates: Vec<_> = self.own_nodes().filter(is_gate).collect();
        gates.sort_by_key(|node| number_of(&node.name));
        if gates.len() < 2 {
            let advice = "to export a curve from Blender, convert it to a mesh and tick Data > Mesh > Loose Edges";
            return Err(self.fault(format!("has no faces, no lines and no row of empties: {advice}")));
        }
        let is_unordered = |pair: &&[&Node]| {
            let [a, b] = [&pair[0].name, &pair[1].name];
            number_of(a) == number_of(b) || !stem_of(a).eq_ignore_ascii_case(stem_of(b))
        };
        if let Some([a, b]) = gates.windows(2).find(is_unordered) {
            let advice = "give the empties one name, and each a number of its own";
            return Err(self.ambiguous(format!("{:.40?} and {:.40?} have no order: {advice}", a.name, b.name)));
        }
        let has_widths = gates.iter().any(|gate| gate.is_scaled);
        let axis = |index: usize, axis: usize| -> Vector { (self.placing * gates[index].pose).column(axis).xyz() };
        let waypoint = |index: usize| {
            let ahead = axis((index + 1).min(gates.len() - 1), 3) - axis(index.saturating_sub(1), 3);
            let left = self.up.vector().cross(&ahead).try_normalize(0.0).unwrap_or_default();
            let (sky, half) = (axis(index, 1), axis(index, 0).norm());
            let bank = sky.dot(&left).arctangent2(sky.dot(&self.up.vector()).abs());
            let waypoint = Waypoint::new(Point::from(axis(index, 3))).with_bank(bank);
            if has_widths { waypoint.with_edges(half, half) } else { waypoint }
        };
        Path::from_waypoints((0..gates.len()).map(waypoint)).map_err(|cause| self.fault(cause))
    }
}
