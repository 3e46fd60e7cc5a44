//! What planners ask about the ground at a place, in the plan frame.

use super::search::Flood;
use super::search::graph::Graph;
use super::tiles::PolygonId;
use super::{NavMesh, convex};
use crate::geometry::{Area, Maths, Vec2, Vec3, length};

/// A point of the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ground {
    pub at: Vec3,
    /// Of a metre there.
    pub cost: f32,
}

impl NavMesh {
    /// The nearest point of the mesh within `reach` along the ground, on the level that `near` is on.
    pub(crate) fn ground(&self, near: Vec3, reach: f32) -> Option<Ground> {
        let (graph, settings) = (Graph::new(self), self.settings());
        let rise = (settings.level_gap() + reach * settings.max_slope.tangent()).min(settings.vertical_reach());
        graph.locate(near, reach, rise).map(|spot| Ground { at: spot.at, cost: graph.cell(spot.polygon).cost })
    }

    /// Pushes the mesh's edges that touch `area` and bound the ground that can be reached from `from` without
    /// leaving the area. The mesh is on the left of each. Returns the work done.
    pub(crate) fn edges_near(&self, from: Vec3, area: &Area, edges: &mut Vec<[Vec3; 2]>) -> u32 {
        self.polygons_near(from, area, |graph, polygon| {
            walls(graph, polygon, |a, b| {
                if Area::around([a, b]).overlaps(area) {
                    edges.push([graph.ground(polygon, a), graph.ground(polygon, b)]);
                }
            });
        })
    }

    /// Gives the outline and the cost of each polygon of that ground which costs more than 1. Returns the work done.
    pub(crate) fn costly_near(&self, from: Vec3, area: &Area, mut patch: impl FnMut(&[Vec2], f32)) -> u32 {
        if !self.tiles.has_costs {
            return 0;
        }
        self.polygons_near(from, area, |graph, polygon| {
            let cell = graph.cell(polygon);
            if cell.cost > 1.0 {
                patch(cell.corners, cell.cost);
            }
        })
    }

    fn polygons_near(&self, from: Vec3, area: &Area, mut visit: impl FnMut(&Graph, PolygonId)) -> u32 {
        const POLYGON_WORK: u32 = 3;
        let graph = Graph::new(self);
        let Some(start) = graph.snap(from) else { return POLYGON_WORK };
        let touches = |id| Area::around(graph.cell(id).corners.iter().copied()).overlaps(area);
        let (mut flood, mut work) = (Flood::new(start.polygon), 0);
        while let Some(polygon) = flood.next(&graph, touches) {
            work += POLYGON_WORK;
            visit(&graph, polygon);
        }
        work
    }
}

/// Gives the stretches of a polygon's sides that have no gate in them.
pub(super) fn walls(graph: &Graph, polygon: PolygonId, mut wall: impl FnMut(Vec2, Vec2)) {
    let cell = graph.cell(polygon);
    for (a, b) in convex::sides(cell.corners) {
        // Only a side on a seam, which runs exactly along an axis, is partly open.
        let on_side = |point: Vec2| convex::turn(a, b, point) == 0.0 && (point - a).dot(&(point - b)) <= 0.0;
        let mut reached = a;
        loop {
            let ahead = cell.gates.iter().filter(|gate| on_side(gate.left) && on_side(gate.right));
            let next = ahead.filter(|gate| (gate.left - reached).dot(&(b - a)) > 0.0);
            let next = next.min_by(|one, other| length(one.right - a).total_cmp(&length(other.right - a)));
            let end = next.map_or(b, |gate| gate.right);
            if (end - reached).dot(&(b - a)) > 0.0 {
                wall(reached, end);
            }
            let Some(gate) = next else { break };
            reached = gate.left;
        }
    }
}
