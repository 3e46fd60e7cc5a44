//! Giving cells their costs, and grouping them into regions that each get an outline and heights.

use rerecast::{AreaType, CompactHeightfield, RegionId};

use super::voxels::Scale;
use crate::geometry::{Area, Vec2};
use crate::navmesh::area::Zone;
use crate::navmesh::grid::TILE_CELLS;
use crate::navmesh::shape::Sheet;

/// Islands of fewer cells than this are dropped.
pub(super) const LEAST_ISLAND: u16 = 8;

/// Which cells are in a zone or within `margin` cells of it.
fn cover(zone: &Zone, size: usize, margin: f32) -> Vec<bool> {
    let mut covered = vec![false; size * size];
    let cells = |low: f32, high: f32| (low - 0.5).ceil() as usize..((high + 0.5).floor() as usize).min(size);
    let mut crossings = vec![Vec::new(); size];
    for side in zone.sides() {
        let Area { min, max } = side.area().grown(margin);
        for row in cells(min.y, max.y) {
            let (y, a, b) = (row as f32 + 0.5, side.a, side.b);
            if (a.y <= y) != (b.y <= y) {
                crossings[row].push(a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y));
            }
            for column in cells(min.x, max.x) {
                covered[row * size + column] |= side.distance_to(Vec2::new(column as f32 + 0.5, y)) < margin;
            }
        }
    }
    for (row, crossings) in crossings.iter_mut().enumerate() {
        crossings.sort_by(f32::total_cmp);
        for column in crossings.chunks_exact(2).flat_map(|pair| cells(pair[0], pair[1])) {
            covered[row * size + column] = true;
        }
    }
    covered
}

/// Marks the zones on the eroded floors, and returns the cost of each area id, counted down from the highest.
/// Ids are given only now, since rerecast overwrites and merges those of triangles.
pub(super) fn mark_zones(
    floors: &mut CompactHeightfield,
    zones: &[Zone],
    clearance: u16,
    scale: &Scale,
) -> Result<Vec<f32>, String> {
    let mut costs = vec![1.0];
    for zone in zones {
        if let Some(cost) = zone.cost.filter(|cost| !costs.contains(cost)) {
            costs.push(cost);
        }
        if costs.len() > usize::from(u8::MAX) {
            return Err(format!("its areas have more than {} different costs", u8::MAX - 1));
        }
        let index = costs.iter().position(|&cost| Some(cost) == zone.cost);
        let area = index.map_or(AreaType::NOT_WALKABLE, |index| AreaType(u8::MAX - index as u8));
        let margin = if zone.cost.is_some_and(|cost| cost <= 1.0) { 0.0 } else { f32::from(clearance) + 0.5 };
        let heights = zone.heights[0] - scale.voxel..=zone.heights[1] + scale.voxel;
        let covered = cover(zone, floors.width.into(), margin);
        for i in floors.cells.iter().zip(covered).filter(|pair| pair.1).flat_map(|(cell, _)| cell.index_range()) {
            if floors.areas[i].is_walkable() && heights.contains(&scale.height(floors.spans[i].y)) {
                floors.areas[i] = area;
            }
        }
    }
    Ok(costs)
}

/// Makes a region of each connected piece of ground of one cost, which is several times as quick as a watershed and
/// gives fewer polygons. Returns false if some piece lies over itself, and so has no outline.
pub(super) fn flood(floors: &mut CompactHeightfield, border: u16) -> bool {
    let (size, inner) = (i32::from(floors.width), i32::from(border)..i32::from(floors.width - border));
    let cells = || (0..size).flat_map(|y| (0..size).map(move |x| (x, y)));
    for (x, y) in cells() {
        // As in rerecast, each side's border is a region of its own, so that outlines keep the tile's corners.
        let side = [y < inner.start, y >= inner.end, x < inner.start, x >= inner.end].iter().position(|&is| is);
        for i in floors.cells[(y * size + x) as usize].index_range() {
            let side = side.filter(|_| floors.areas[i].is_walkable());
            floors.spans[i].region =
                side.map_or(RegionId::NONE, |n| RegionId::from(n as u16 + 1) | RegionId::BORDER_REGION);
        }
    }
    let (mut next, mut piece, mut islands) = (5, Vec::new(), Vec::new());
    let mut claimed = vec![0; floors.cells.len()];
    for (x, y) in cells() {
        for seed in floors.cells[(y * size + x) as usize].index_range() {
            if floors.spans[seed].region != RegionId::NONE || !floors.areas[seed].is_walkable() {
                continue;
            }
            floors.spans[seed].region = next.into();
            piece.clear();
            piece.push((x, y, seed));
            let (mut done, mut alone) = (0, true);
            while let Some(&(x, y, i)) = piece.get(done) {
                done += 1;
                if std::mem::replace(&mut claimed[(y * size + x) as usize], next) == next {
                    return false;
                }
                for direction in 0..4 {
                    let Some(layer) = floors.spans[i].con(direction) else { continue };
                    let (x, y, j) = floors.con_indices(x, y, direction, layer);
                    if floors.spans[j].region == RegionId::NONE && floors.areas[j] == floors.areas[seed] {
                        floors.spans[j].region = next.into();
                        piece.push((x, y, j));
                    }
                    alone &= !floors.areas[j].is_walkable() || floors.spans[j].region == next.into();
                }
            }
            if alone && piece.len() < LEAST_ISLAND.into() {
                islands.extend(piece.iter().map(|cell| cell.2));
            }
            next += 1;
            if next == RegionId::BORDER_REGION.bits() {
                return false;
            }
        }
    }
    islands.into_iter().for_each(|i| floors.spans[i].region = RegionId::NONE);
    (floors.border_size, floors.max_region) = (border, next.into());
    true
}

/// The heights of each of `regions`, which are sorted.
pub(super) fn sheets(floors: &CompactHeightfield, regions: &[RegionId], scale: &Scale) -> Vec<Sheet> {
    let mut members = vec![Vec::new(); regions.len()];
    for (x, y) in (0..TILE_CELLS).flat_map(|y| (0..TILE_CELLS).map(move |x| (x, y))) {
        let cell = floors.cell_at(floors.border_size + u16::from(x), floors.border_size + u16::from(y));
        for span in &floors.spans[cell.index_range()] {
            if let Ok(index) = regions.binary_search(&span.region) {
                members[index].push(([x, y], span.y));
            }
        }
    }
    members.iter().map(|cells| sheet(cells, scale)).collect()
}

fn sheet(cells: &[([u8; 2], u16)], scale: &Scale) -> Sheet {
    let level = cells.first().map_or(0, |cell| cell.1);
    if cells.iter().all(|cell| cell.1 == level) {
        return Sheet::Level(scale.height(level));
    }
    let first = [0, 1].map(|axis| cells.iter().map(|cell| cell.0[axis]).min().unwrap_or(0));
    let [width, rows] = [0, 1].map(|axis| cells.iter().map(|cell| cell.0[axis] - first[axis] + 1).max().unwrap_or(1));
    let stride = usize::from(width);
    let mut steps = vec![u16::MAX; stride * usize::from(rows)];
    let mut known = Vec::with_capacity(steps.len());
    for &([x, y], height) in cells {
        let i = usize::from(y - first[1]) * stride + usize::from(x - first[0]);
        steps[i] = height;
        known.push(i);
    }
    // A simplified outline strays beyond its cells, so the rest take the nearest height.
    let mut done = 0;
    while let Some(&i) = known.get(done).filter(|_| known.len() < steps.len()) {
        done += 1;
        let beside = [(i % stride > 0).then(|| i - 1), (i % stride + 1 < stride).then_some(i + 1)];
        for j in beside.into_iter().chain([i.checked_sub(stride), Some(i + stride)]).flatten() {
            if steps.get(j) == Some(&u16::MAX) {
                steps[j] = steps[i];
                known.push(j);
            }
        }
    }
    Sheet::Uneven { base: scale.height(0), step: scale.voxel, first, width, steps }
}
