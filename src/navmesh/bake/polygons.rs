//! From regions to convex polygons.

use rerecast::{BuildContoursFlags, CompactHeightfield, PolygonNavmesh, RegionId};

use super::holes;
use super::regions::{LEAST_ISLAND, sheets};
use super::voxels::Scale;
use crate::navmesh::convex::sides;
use crate::navmesh::shape::{Corner, Face, MAX_CORNERS, Shape, cell_turn};

/// The shape of the floors' regions, with outlines that stray by at most `error` cells, and the number of corners
/// that they had. There is no shape if an outline crosses itself.
pub(super) fn shape(
    floors: &CompactHeightfield,
    error: f32,
    costs: &[f32],
    scale: &Scale,
) -> (Option<Shape>, Vec<usize>) {
    let mut contours = floors.build_contours(error, 0, BuildContoursFlags::empty());
    let merged = holes::merge(&mut contours);
    let sizes = contours.contours.iter().map(|contour| contour.vertices.len()).collect();
    let regions: Vec<_> = contours.contours.iter().map(|contour| contour.region).collect();
    let shape = || {
        merged.filter(|()| !loses_a_region(floors, &regions))?;
        // rerecast merges triangles in cubic time, so it is asked for triangles alone.
        let faces = merge(triangles(&contours.into_polygon_mesh(3).ok()?, &regions, costs)?)?;
        let shape = Shape { faces, sheets: sheets(floors, &regions, scale) };
        shape.check().is_ok().then_some(shape)
    };
    (shape(), sizes)
}

/// Whether a region that matters was so narrow that its outline collapsed, which would close a lane.
fn loses_a_region(floors: &CompactHeightfield, outlined: &[RegionId]) -> bool {
    let mut sizes = vec![0_u32; usize::from(floors.max_region.bits()) + 1];
    for span in &floors.spans {
        if let Some(size) = sizes.get_mut(usize::from(span.region.bits())) {
            *size += 1;
        }
    }
    let lost = |(&size, id): (&u32, u16)| size >= LEAST_ISLAND.into() && outlined.binary_search(&id.into()).is_err();
    sizes.iter().zip(0..=u16::MAX).skip(1).any(lost)
}

/// rerecast's triangles, turned anticlockwise.
fn triangles(mesh: &PolygonNavmesh, regions: &[RegionId], costs: &[f32]) -> Option<Vec<Face>> {
    let pairs = mesh.polygons.chunks_exact(3).zip(mesh.polygon_neighbors.chunks_exact(3));
    let faces = pairs.enumerate().map(|(i, (vertices, neighbours))| {
        let corners = [(2, 1), (1, 0), (0, 2)].map(|(corner, side)| Corner {
            cell: holes::cell(mesh.vertices[usize::from(vertices[corner])]),
            across: Some(neighbours[side]).filter(|other| other & RegionId::BORDER_REGION.bits() == 0),
        });
        (cell_turn(corners[0].cell, corners[1].cell, corners[2].cell) >= 0).then_some(Face {
            corners: corners.to_vec(),
            sheet: regions.binary_search(&mesh.regions[i]).ok()? as u16,
            cost: *costs.get(usize::from(u8::MAX - mesh.areas[i].0))?,
        })
    });
    faces.collect()
}

/// Joins neighbours on one sheet for as long as the result is convex, across the longest sides first.
fn merge(mut faces: Vec<Face>) -> Option<Vec<Face>> {
    let mut shared = Vec::new();
    for (face, index) in faces.iter().zip(0..) {
        for (a, b) in sides(&face.corners) {
            let length: u32 = (0..2).map(|axis| u32::from(a.cell[axis].abs_diff(b.cell[axis])).pow(2)).sum();
            shared.extend(a.across.filter(|&other| other > index).map(|other| (length, index, other, a.cell, b.cell)));
        }
    }
    shared.sort_unstable_by(|a, b| b.cmp(a));
    let mut owners: Vec<u16> = (0..faces.len() as u16).collect();
    let owner = |owners: &[u16], mut face: u16| {
        while owners[usize::from(face)] != face {
            face = owners[usize::from(face)];
        }
        usize::from(face)
    };
    for (_, one, other, a, b) in shared {
        let (one, other) = (owner(&owners, one), owner(&owners, other));
        let (first, second) = (&faces[one], &faces[other]);
        if one == other || first.sheet != second.sheet || first.corners.len() + second.corners.len() - 2 > MAX_CORNERS {
            continue;
        }
        let without_side = |face: &Face, side| {
            let i = sides(&face.corners).position(|(from, to)| (from.cell, to.cell) == side)?;
            Some([&face.corners[i + 1..], &face.corners[..i]].concat())
        };
        let joined = Face { corners: [without_side(first, (a, b))?, without_side(second, (b, a))?].concat(), ..*first };
        if joined.is_convex() {
            (faces[one], owners[other]) = (joined, one as u16);
            faces[other].corners.clear();
        }
    }
    let kept: Vec<_> = (0..faces.len()).filter(|&i| faces[i].is_convex()).collect();
    // A triangle without area may go, unless it is the way between two others.
    if faces.iter().any(|face| face.corners.iter().filter(|c| c.across.is_some()).count() > 1 && !face.is_convex()) {
        return None;
    }
    faces.retain(Face::is_convex);
    for corner in faces.iter_mut().flat_map(|face| &mut face.corners) {
        corner.across = corner.across.and_then(|other| Some(kept.binary_search(&owner(&owners, other)).ok()? as u16));
    }
    Some(faces)
}
