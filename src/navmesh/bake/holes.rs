//! Joining the outline of each hole to that of its region. rerecast leaves them apart, and then fails on the hole.

use glam::U16Vec3;
use rerecast::{Contour, ContourSet, RegionVertexId};

use crate::navmesh::convex::sides;
use crate::navmesh::shape::cell_turn;

type Vertex = (U16Vec3, u32);

pub(super) fn cell(vertex: U16Vec3) -> [u8; 2] {
    [vertex.x as u8, vertex.z as u8]
}

/// Twice the area. Outlines run clockwise, so theirs is negative and that of holes positive.
fn twice_area<T: Copy>(ring: &[(U16Vec3, T)]) -> i32 {
    sides(ring).map(|(a, b)| cell_turn([0; 2], cell(a.0), cell(b.0))).sum()
}

/// Whether `to` is on the ground's side of corner `i`.
fn opens_towards(ring: &[Vertex], i: usize, to: [u8; 2]) -> bool {
    let [before, at, after] = [i + ring.len() - 1, i, i + 1].map(|i| cell(ring[i % ring.len()].0));
    let (right_of_arrival, right_of_exit) = (cell_turn(before, at, to) < 0, cell_turn(at, after, to) < 0);
    if cell_turn(before, at, after) <= 0 {
        right_of_arrival && right_of_exit
    } else {
        right_of_arrival || right_of_exit
    }
}

/// Whether the segment meets the ring anywhere but at its own ends.
fn meets(ring: &[Vertex], a: [u8; 2], b: [u8; 2]) -> bool {
    sides(ring).any(|(c, d)| {
        let (c, d) = (cell(c.0), cell(d.0));
        let (first, second) = (cell_turn(a, b, c), cell_turn(a, b, d));
        let between = (0..2).all(|axis| (a[axis].min(b[axis])..=a[axis].max(b[axis])).contains(&c[axis]));
        (first == 0 && between && c != a && c != b)
            || (first * second < 0 && cell_turn(c, d, a) * cell_turn(c, d, b) < 0)
    })
}

/// Joins the last of `holes`, which reaches furthest left, to the outline by the shortest free bridge.
fn bridge(outline: &mut Vec<Vertex>, holes: &[Vec<Vertex>]) -> Option<()> {
    let hole = holes.last()?;
    let mut starts: Vec<_> = (0..hole.len()).collect();
    starts.sort_by_key(|&j| cell(hole[j].0));
    let (i, j) = starts.into_iter().find_map(|j| {
        let from = cell(hole[j].0);
        let faces = |&i: &usize| opens_towards(outline, i, from) && opens_towards(hole, j, cell(outline[i].0));
        let mut ends: Vec<_> = (0..outline.len()).filter(faces).collect();
        ends.sort_by_key(|&i| (0..2).map(|k| u32::from(cell(outline[i].0)[k].abs_diff(from[k])).pow(2)).sum::<u32>());
        let free = |&i: &usize| !holes.iter().chain([&*outline]).any(|ring| meets(ring, from, cell(outline[i].0)));
        Some((ends.into_iter().find(free)?, j))
    })?;
    let detour: Vec<_> = hole[j..].iter().chain(&hole[..=j]).chain([&outline[i]]).copied().collect();
    outline.splice(i + 1..i + 1, detour);
    Some(())
}

/// Leaves one outline for each region. Fails if simplifying has bent one out of shape.
pub(super) fn merge(set: &mut ContourSet) -> Option<()> {
    let mut contours = std::mem::take(&mut set.contours);
    contours.sort_by_key(|contour| (contour.region, twice_area(&contour.raw_vertices)));
    for group in contours.chunk_by_mut(|a, b| a.region == b.region) {
        // rerecast's removal of border vertices is broken, and stitching by overlap has no need of it.
        for vertex in group.iter_mut().flat_map(|contour| &mut contour.vertices) {
            vertex.1 &= !RegionVertexId::BORDER_VERTEX.bits();
        }
        let (first, rest) = group.split_first_mut()?;
        let mut outline = std::mem::take(&mut first.vertices);
        let mut holes: Vec<_> = rest.iter_mut().map(|hole| std::mem::take(&mut hole.vertices)).collect();
        if twice_area(&outline) >= 0 || holes.iter().any(|hole| twice_area(hole) <= 0) {
            return None;
        }
        holes.sort_by_key(|hole| std::cmp::Reverse(hole.iter().map(|vertex| cell(vertex.0)).min()));
        while !holes.is_empty() {
            bridge(&mut outline, &holes)?;
            holes.pop();
        }
        set.contours.push(Contour { vertices: outline, raw_vertices: Vec::new(), ..*first });
    }
    Some(())
}
