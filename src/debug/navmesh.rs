//! The overlay of a navmesh.

use super::pen::{Ink, Pen};
use super::{LineKind, LineSink};
use crate::navmesh::NavMesh;

const PLAIN: Ink = (LineKind::NavMeshPolygon, [0.2, 0.7, 0.65, 0.45]);
const COSTLY: Ink = (LineKind::NavMeshPolygon, [0.9, 0.65, 0.2, 0.7]);
const EDGE: Ink = (LineKind::NavMeshEdge, [0.25, 0.95, 0.85, 1.0]);
const LINK: Ink = (LineKind::NavMeshEdge, [1.0, 0.4, 0.9, 1.0]);

impl NavMesh {
    /// Draws its polygons, its edge and its links. A large mesh has many lines: keep them from frame to frame if you can.
    pub fn debug_draw(&self, sink: &mut dyn LineSink) {
        let up = self.settings().up();
        let mut pen = Pen::new(sink, up);
        for polygon in self.polygons() {
            let outline = polygon.outline().iter().chain(polygon.outline().first());
            pen.strip(outline.map(|point| up.plan(point.coords)), if polygon.cost() > 1.0 { COSTLY } else { PLAIN });
        }
        self.edges().for_each(|[from, to]| pen.line(up.plan(from.coords), up.plan(to.coords), EDGE));
        self.leaps().for_each(|leap| pen.line(leap.lip, leap.landing, LINK));
    }
}
