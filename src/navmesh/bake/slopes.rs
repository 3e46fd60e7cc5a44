//! Making steep and sharply kinked ground cost more, so that routes prefer easy ground.

use rerecast::{AreaType, CompactHeightfield};

use super::voxels::Scale;
use crate::geometry::{Maths, Vec2};
use crate::navmesh::BakeSettings;
use crate::navmesh::area::COSTS;

/// Ground that is steeper than each share of the easy slope costs so many times as much.
const GRADES: [(f32, f32); 2] = [(0.6, 1.6), (1.0, 8.0)];
/// Ground within a clearance of a kink costs this many times as much. A kink is measured over so many cells each way.
const KINK_COST: f32 = 40.0;
const KINK_CELLS: usize = 2;
/// From this many radians on, a setting says that slopes or kinks are free.
const FREE: f32 = 1.39;
/// Each round of smoothing reaches a cell further. Together they span about a wheelbase, so a kerb is no slope.
const SMOOTHING_ROUNDS: usize = 6;

/// The floor to the west, north, east and south of each floor, or itself where it has no neighbour.
type Neighbours = [[usize; 4]];

/// The factor by which the lie of each floor raises its cost; nothing where all are level.
pub(super) fn factors(floors: &CompactHeightfield, scale: &Scale, settings: &BakeSettings) -> Vec<f32> {
    let level = floors.spans.first().map(|span| span.y);
    if floors.spans.iter().all(|span| Some(span.y) == level) {
        return Vec::new();
    }
    let around = neighbours(floors);
    let heights: Vec<f32> = floors.spans.iter().map(|span| f32::from(span.y) * scale.voxel).collect();
    let mut factors = by_slope(&heights, &around, settings).unwrap_or_else(|| vec![1.0; heights.len()]);
    for (factor, _) in factors.iter_mut().zip(near_kinks(&heights, &around, settings)).filter(|(_, is_near)| *is_near) {
        *factor = KINK_COST;
    }
    factors
}

fn near_kinks(heights: &[f32], around: &Neighbours, settings: &BakeSettings) -> Vec<bool> {
    if settings.easy_kink >= FREE {
        return Vec::new();
    }
    let slope = |i: usize, direction: usize| {
        let end = (0..KINK_CELLS).try_fold(i, |at, _| Some(around[at][direction]).filter(|&next| next != at))?;
        Some((heights[end] - heights[i]) / (KINK_CELLS as f32 * settings.cell_size))
    };
    let kink = |i: usize, axis: usize| {
        let slopes = slope(i, axis).zip(slope(i, axis + 2)).filter(|(one, other)| one + other != 0.0);
        slopes.map_or(0.0, |(one, other)| one.arctangent() + other.arctangent())
    };
    let is_sharp = |i| kink(i, 0).powi(2) + kink(i, 1).powi(2) > settings.easy_kink.powi(2);
    let mut near: Vec<bool> = (0..heights.len()).map(is_sharp).collect();
    for _ in 0..if near.contains(&true) { settings.clearance_cells() } else { 0 } {
        near = around.iter().zip(&near).map(|(others, &own)| own || others.iter().any(|&j| near[j])).collect();
    }
    near
}

fn by_slope(heights: &[f32], around: &Neighbours, settings: &BakeSettings) -> Option<Vec<f32>> {
    let rise = |from: usize, to: usize| heights[to] - heights[from];
    let gradient = |(i, &[west, north, east, south]): (usize, &[usize; 4])| {
        let along = |from, to| rise(from, to) / (settings.cell_size * if from == i || to == i { 1.0 } else { 2.0 });
        Vec2::new(along(west, east), along(south, north))
    };
    let mut gradients: Vec<Vec2> = around.iter().enumerate().map(gradient).collect();
    let grades = GRADES.map(|(share, factor)| ((share * settings.easy_slope).tangent().powi(2), factor));
    if settings.easy_slope >= FREE || gradients.iter().all(|gradient| gradient.norm_squared() <= grades[0].0) {
        return None;
    }
    for _ in 0..SMOOTHING_ROUNDS {
        let mean = |(i, near): (usize, &[usize; 4])| near.iter().fold(gradients[i], |sum, &j| sum + gradients[j]) / 5.0;
        gradients = around.iter().enumerate().map(mean).collect();
    }
    let factor =
        |gradient: &Vec2| grades.iter().rfind(|grade| gradient.norm_squared() > grade.0).map_or(1.0, |grade| grade.1);
    Some(gradients.iter().map(factor).collect())
}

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
