//! Where a mesh has changed, so that only the routes there need planning again.

use std::collections::VecDeque;
use std::sync::Arc;

use super::tiles::Tile;
use super::{BakeSettings, NavMesh, convex};
use crate::geometry::{Area, OriginShift, Shift, Vec2, left_of};

/// Whoever has missed more changes than this is told that everything has changed.
const REMEMBERED: usize = 1024;
/// Outlines of the same ground differ by less than this many cells.
const OUTLINE_NOISE: f32 = 1.5;

#[derive(Clone, Debug, Default)]
pub(super) struct Changes {
    revision: u64,
    last_opening: u64,
    /// The area of each of the latest revisions.
    areas: Arc<VecDeque<Area>>,
}

impl Changes {
    pub fn record(&mut self, area: Area, opens: bool) {
        let areas = Arc::make_mut(&mut self.areas);
        if areas.len() == REMEMBERED {
            areas.pop_front();
        }
        areas.push_back(area);
        self.revision += 1;
        if opens {
            self.last_opening = self.revision;
        }
    }
}

impl NavMesh {
    /// A number that grows whenever a tile's polygons change.
    pub fn revision(&self) -> u64 {
        self.changes.revision
    }

    /// Whether a tile that touches `area` has changed since `revision`.
    pub(crate) fn changed_since(&self, revision: u64, area: &Area) -> bool {
        let Changes { revision: now, areas, .. } = &self.changes;
        let missed = now.checked_sub(revision).filter(|&missed| missed <= areas.len() as u64);
        missed.is_none_or(|missed| areas.iter().rev().take(missed as usize).any(|changed| changed.overlaps(area)))
    }

    /// Whether ground has appeared or become cheaper anywhere since `revision`.
    pub(crate) fn opened_since(&self, revision: u64) -> bool {
        self.changes.last_opening > revision
    }
}

/// Whether `new` has ground that `old` lacks or charges more for.
pub(super) fn opens(old: Option<&Tile>, new: &Tile, settings: &BakeSettings) -> bool {
    let Some(old) = old else { return new.len() > 0 };
    let noise = OUTLINE_NOISE * settings.cell_size;
    let cost_near = |tile: &Tile, at: Vec2, height: f32, within: f32| {
        let there = tile.near(Area::around([at]).grown(within)).filter(|&i| {
            (convex::nearest(tile.cell(i).corners, at) - at).norm() <= within
                && (tile.height(i, at, settings) - height).abs() < settings.level_gap()
        });
        there.map(|i| tile.cell(i).cost).fold(f32::INFINITY, f32::min)
    };
    let gains = |at: Vec2, height: f32| cost_near(new, at, height, 0.0) < cost_near(old, at, height, noise);
    let gains_in_middle = |tile: &Tile, i: usize| {
        let middle = convex::middle(tile.cell(i).corners);
        gains(middle, tile.height(i, middle, settings))
    };
    // One large polygon may have swallowed a hole, so look just beyond the old edges too.
    let gains_beyond = |i: usize| {
        let sides = convex::sides(old.cell(i).corners).zip(&old.shape.faces[i].corners);
        sides.filter(|(_, corner)| corner.across.is_none()).any(|((a, b), _)| {
            let beyond = (a + b) * 0.5 - left_of(b - a).normalize() * (1.2 * noise);
            gains(beyond, old.height(i, beyond, settings))
        })
    };
    // A roof that leads nowhere opens nothing.
    (0..new.len()).any(|i| gains_in_middle(new, i) && leads_off_tile(new, i))
        || (0..old.len()).any(|i| gains_in_middle(old, i) || gains_beyond(i))
}

fn leads_off_tile(tile: &Tile, from: usize) -> bool {
    let (mut seen, mut open) = (vec![false; tile.len()], vec![from]);
    while let Some(i) = open.pop() {
        for corner in &tile.shape.faces[i].corners {
            if corner.cell.iter().any(|x| x.is_multiple_of(super::grid::TILE_CELLS)) {
                return true;
            }
            open.extend(corner.across.map(usize::from).filter(|&j| !std::mem::replace(&mut seen[j], true)));
        }
    }
    false
}

impl Shift for Changes {
    fn shift(&mut self, by: &mut OriginShift) {
        Arc::make_mut(&mut self.areas).iter_mut().for_each(|area| area.shift(by));
    }
}
