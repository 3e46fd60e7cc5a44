//! Making steep ground cost more, so that routes prefer easy ground.

use rerecast::{AreaType, CompactHeightfield};

use super::voxels::Scale;
use crate::geometry::Vec2;
use crate::navmesh::BakeSettings;
use crate::navmesh::area::COSTS;

/// Ground that is steeper than each share of the easy slope costs so many times as much.
const GRADES: [(f32, f32); 2] = [(0.6, 1.6), (1.0, 8.0)];
/// From this many radians on, the easy slope says that slopes are free.
const FREE: f32 = 1.39;
/// Each round of smoothing reaches a cell further. Together they span about a wheelbase, so a kerb is no slope.
const SMOOTHING_ROUNDS: usize = 6;

/// The factor by which the slope of each floor raises its cost; nothing where none does.
pub(super) fn factors(floors: &CompactHeightfield, scale: &Scale, settings: &BakeSettings) -> Vec<f32> {
    let level = floors.spans.first().map(|span| span.y);
    if settings.easy_slope >= FREE || floors.spans.iter().all(|span| Some(span.y) == level) {
        return Vec::new();
    }
    let around = neighbours(floors);
    let rise = |from: usize, to: usize| (f32::from(floors.spans[to].y) - f32::from(floors.spans[from].y)) * scale.voxel;
    let gradient = |(i, &[west, north, east, south]): (usize, &[usize; 4])| {
        let along = |from, to| rise(from, to) / (settings.cell_size * if from == i || to == i { 1.0 } else { 2.0 });
        Vec2::new(along(west, east), along(south, north))
    };
    let mut gradients: Vec<Vec2> = around.iter().enumerate().map(gradient).collect();
    let grades = GRADES.map(|(share, factor)| ((share * settings.easy_slope).tan().powi(2), factor));
    if gradients.iter().all(|gradient| gradient.norm_squared() <= grades[0].0) {
        return Vec::new();
    }
    for _ in 0..SMOOTHING_ROUNDS {
        let mean = |(i, near): (usize, &[usize; 4])| near.iter().fold(gradients[i], |sum, &j| sum + gradients[j]) / 5.0;
        gradients = around.iter().enumerate().map(mean).collect();
    }
    let factor =
        |gradient: &Vec2| grades.iter().rfind(|grade| gradient.norm_squared() > grade.0).map_or(1.0, |grade| grade.1);
    gradients.iter().map(factor).collect()
}

/// The floor in each direction from each floor, or itself where it has no neighbour.
fn neighbours(floors: &CompactHeightfield) -> Vec<[usize; 4]> {
    let (size, mut around) = (i32::from(floors.width), vec![[0; 4]; floors.spans.len()]);
    for (x, y) in (0..size).flat_map(|y| (0..size).map(move |x| (x, y))) {
        for i in floors.cells[(y * size + x) as usize].index_range() {
            let towards =
                |direction| floors.spans[i].con(direction).map(|layer| floors.con_indices(x, y, direction, layer).2);
            around[i] = [0, 1, 2, 3].map(|direction| towards(direction).unwrap_or(i));
        }
    }
    around
}

/// Multiplies the costs of the floors by `factors`, as far as there are area ids left for the products.
pub(super) fn mark(floors: &mut CompactHeightfield, factors: &[f32], costs: &mut Vec<f32>) {
    for (area, factor) in
        floors.areas.iter_mut().zip(factors).filter(|(area, factor)| area.is_walkable() && **factor > 1.0)
    {
        let cost = (factor * costs[usize::from(u8::MAX - area.0)]).min(*COSTS.end());
        let index = costs.iter().position(|&known| known == cost).unwrap_or(costs.len());
        if index < usize::from(u8::MAX) {
            costs.extend((index == costs.len()).then_some(cost));
            *area = AreaType(u8::MAX - index as u8);
        }
    }
}
