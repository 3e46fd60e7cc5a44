//! Lines from the edges of a mesh, which come in any order and direction.

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

use crate::geometry::Vector;

/// Vertices within this many metres of each other are one. Exporters split them for normals and textures.
pub(crate) const WELD: f32 = 0.005;

/// Where a third edge meets a vertex.
pub(crate) struct Branch {
    pub vertex: usize,
    pub edge: usize,
}

/// The lines that `edges` make among this many `vertices`, each from its lowest end. A loop ends with its first again.
pub(crate) fn chains(vertices: usize, edges: impl IntoIterator<Item = [usize; 2]>) -> Result<Vec<Vec<usize>>, Branch> {
    let mut neighbours = vec![ArrayVec::<usize, 2>::new(); vertices];
    for (edge, [a, b]) in edges.into_iter().enumerate() {
        for (vertex, other) in [(a, b), (b, a)] {
            if vertex != other && !neighbours[vertex].contains(&other) {
                neighbours[vertex].try_push(other).map_err(|_| Branch { vertex, edge })?;
            }
        }
    }
    let mut lines = Vec::new();
    for (degree, start) in [1, 2].into_iter().flat_map(|degree| (0..vertices).map(move |start| (degree, start))) {
        if neighbours[start].len() == degree {
            let (mut line, mut at) = (vec![start], start);
            while let Some(&next) = neighbours[at].iter().min() {
                neighbours[at].retain(|other| *other != next);
                neighbours[next].retain(|other| *other != at);
                line.push(next);
                at = next;
            }
            lines.push(line);
        }
    }
    Ok(lines)
}

/// For each vertex, the first that is in the same place.
pub(crate) fn welded(vertices: &[Vector]) -> Vec<usize> {
    let mut firsts = FxHashMap::<[i32; 3], usize>::default();
    let weld = |(index, vertex): (usize, &Vector)| {
        let cell = vertex.map(|metres| (metres / WELD).round() as i32);
        let around = (0..27).map(|step| [0, 1, 2].map(|axis| cell[axis] + step / [1, 3, 9][axis] % 3 - 1));
        let near =
            around.filter_map(|cell| firsts.get(&cell)).find(|&&first| (vertices[first] - vertex).amax() <= WELD);
        near.copied().unwrap_or_else(|| *firsts.entry(cell.into()).or_insert(index))
    };
    vertices.iter().enumerate().map(weld).collect()
}

/// The share of the way from `from` to `to` at which an edge is nearest to `point`.
pub(super) fn nearest_share(from: Vector, to: Vector, point: Vector) -> f32 {
    ((point - from).dot(&(to - from)) / (to - from).norm_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}
