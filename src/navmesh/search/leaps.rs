//! Links as ways between polygons.

use super::graph::{Graph, Spot};
use super::taut;
use crate::geometry::{Maths, Vec3, length};
use crate::navmesh::tiles::Gate;
use crate::navmesh::{Corridor, Leap};

/// The mesh ends within its clearance and this many cells of an edge.
const EDGE_CELLS: f32 = 3.0;

/// A leap with its ends on the mesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub leap: Leap,
    pub from: Spot,
    pub to: Spot,
    pub cost: f32,
}

impl Crossing {
    /// `None` unless the mesh runs straight on from each side of the gap, as far as the leap needs. The search
    /// sets out from `origin`.
    pub fn of(leap: &Leap, graph: &Graph, origin: Spot) -> Option<Self> {
        let settings = graph.settings();
        let margin = settings.clearance + EDGE_CELLS * settings.cell_size;
        let run = |edge: Vec3, to: Vec3, away: Vec3| {
            let inset = (away - edge).xy().try_normalize(0.0)? * -margin;
            let near = graph.locate(
                edge + inset.push(0.0),
                margin,
                settings.level_gap() + margin * settings.max_slope.tangent(),
            )?;
            if length((to - edge).xy()) <= margin {
                return Some((near, margin));
            }
            let walk = graph.walk(near.polygon, near.at.xy(), to.xy(), &mut Vec::new());
            (walk.share == 1.0)
                .then(|| (Spot { polygon: walk.polygon, at: graph.ground(walk.polygon, to.xy()) }, margin + walk.cost))
        };
        let ((from, before), (to, after)) =
            (run(leap.lip, leap.start, leap.landing)?, run(leap.landing, leap.end, leap.lip)?);
        let cost = before + leap.rate * length((leap.landing - leap.lip).xy()) + after;
        let (low, high) = (from.at.z.min(leap.lip.z), from.at.z.max(leap.lip.z));
        let is_begun = leap.is_begun && (origin.at.z - origin.at.z.clamp(low, high)).abs() < settings.level_gap();
        let from = if is_begun { origin } else { from };
        Some(Self { leap: Leap { start: from.at, end: to.at, is_begun, ..*leap }, from, to, cost })
    }
}

/// The corridor through `pieces`, each of which but the last ends in a crossing, and the work that it took.
pub(super) fn corridor(
    graph: &Graph,
    pieces: Vec<(Vec<Gate>, Option<Crossing>)>,
    end: Spot,
    complete: bool,
) -> (Corridor, u32) {
    let mut whole =
        Corridor { points: Vec::new(), length: 0.0, cost: 0.0, complete, revision: graph.revision, leap: None };
    let mut work = 0;
    for (gates, crossing) in pieces {
        let (piece, spent) = taut::corridor(graph, gates, crossing.map_or(end, |crossing| crossing.from), complete);
        whole.points.extend(piece.points);
        (whole.length, whole.cost, work) = (whole.length + piece.length, whole.cost + piece.cost, work + spent);
        if let Some(Crossing { leap, cost, .. }) = crossing {
            whole.leap.get_or_insert((whole.points.len() - 1, leap));
            whole.points.extend([leap.lip, leap.landing]);
            (whole.length, whole.cost) = (whole.length + length((leap.end - leap.start).xy()), whole.cost + cost);
        }
    }
    (whole, work)
}
