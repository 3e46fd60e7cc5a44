//! A road network on the map.

use wheelman::Up;
use wheelman::roads::{Marking, MarkingKind, RoadNetwork};

use super::map::Map;
use super::svg::Svg;

const TARMAC: &str = "#b9bfc7";
/// Paint is at least this many pixels wide, so that it shows on the map of a whole town.
const THINNEST_PAINT: f32 = 0.6;

/// The metres of paint and of gap, for a line that is broken.
pub(crate) fn dashes(kind: MarkingKind) -> Option<[f32; 2]> {
    match kind {
        MarkingKind::LaneLine => Some([2.0, 4.0]),
        MarkingKind::BrokenCentre => Some([4.0, 2.0]),
        MarkingKind::GiveWayLine => Some([0.6, 0.3]),
        MarkingKind::Crossing => Some([0.5, 0.5]),
        _ => None,
    }
}

/// Whether it parts the two directions, and so is yellow.
pub(crate) fn is_centre(kind: MarkingKind) -> bool {
    matches!(kind, MarkingKind::SolidCentre | MarkingKind::BrokenCentre)
}

pub(super) fn draw(svg: &mut Svg, map: &Map, roads: &RoadNetwork) {
    let roads = roads.clone().with_up(Up::Y);
    let mesh = roads.mesh();
    // As one path, the triangles have no seams between them.
    svg.add(format_args!("<path class='roads' fill='{TARMAC}' d='"));
    for corners in mesh.triangles {
        let [[ax, ay], [bx, by], [cx, cy]] = corners.map(|corner| map.pixel(mesh.vertices[corner as usize]));
        svg.add(format_args!("M{ax:.1} {ay:.1} {bx:.1} {by:.1} {cx:.1} {cy:.1}z"));
    }
    svg.add(format_args!("'/>\n<g class='markings' fill='none' stroke-linecap='butt'>\n"));
    roads.markings().iter().for_each(|marking| draw_marking(svg, map, marking));
    svg.add(format_args!("</g>\n"));
}

fn draw_marking(svg: &mut Svg, map: &Map, marking: &Marking) {
    let colour = if is_centre(marking.kind) { "#ffe27a" } else { "white" };
    let mut style = format!("stroke='{colour}' stroke-width='{:.2}'", map.pixels(marking.width).max(THINNEST_PAINT));
    if let Some([paint, gap]) = dashes(marking.kind) {
        style += &format!(" stroke-dasharray='{:.2} {:.2}'", map.pixels(paint), map.pixels(gap));
    }
    svg.shape("polyline", marking.points.iter().map(|&point| map.pixel(point)), &style);
}
