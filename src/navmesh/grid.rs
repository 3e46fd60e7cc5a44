//! The square tiles that the map is cut into.

use super::BakeSettings;
use crate::geometry::{Area, Bounds, Up, Vec2, WORLD_LIMIT};

/// Cells along a tile's side. rerecast's 16-bit indices overflow on a large level in one piece.
pub(super) const TILE_CELLS: u8 = 64;
/// The most tiles in a mesh: 14 km square for a sedan.
pub(super) const MAX_TILES: u64 = 250_000;

/// A tile's column and row.
pub(super) type Key = (i32, i32);

/// The steps to a tile's neighbours. Side `i` faces side `i ^ 1`.
pub(super) const SIDES: [Key; 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

/// What a box covers of the map.
pub(super) fn footprint(bounds: &Bounds, up: Up) -> Area {
    Area::around([bounds.min(), bounds.max()].map(|corner| up.plan(corner.coords).xy()))
}

/// A rectangle of tiles, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Block {
    pub min: Key,
    pub max: Key,
}

impl Block {
    pub const EMPTY: Self = Self { min: (i32::MAX, i32::MAX), max: (i32::MIN, i32::MIN) };
    pub const ALL: Self = Self { min: Self::EMPTY.max, max: Self::EMPTY.min };

    pub fn of(key: Key) -> Self {
        Self { min: key, max: key }
    }

    pub fn joined(&self, other: &Self) -> Self {
        Self {
            min: (self.min.0.min(other.min.0), self.min.1.min(other.min.1)),
            max: (self.max.0.max(other.max.0), self.max.1.max(other.max.1)),
        }
    }

    pub fn within(&self, other: &Self) -> Self {
        Self {
            min: (self.min.0.max(other.min.0), self.min.1.max(other.min.1)),
            max: (self.max.0.min(other.max.0), self.max.1.min(other.max.1)),
        }
    }

    fn size(&self) -> (u64, u64) {
        let span = |min: i32, max: i32| (i64::from(max) - i64::from(min) + 1).max(0) as u64;
        (span(self.min.0, self.max.0), span(self.min.1, self.max.1))
    }

    pub fn count(&self) -> u64 {
        self.size().0.saturating_mul(self.size().1)
    }

    /// The tile at `index`, which is below the count, row by row.
    pub fn key(&self, index: u64) -> Key {
        let width = self.size().0;
        (self.min.0.wrapping_add((index % width) as i32), self.min.1.wrapping_add((index / width) as i32))
    }

    pub fn keys(self) -> impl Iterator<Item = Key> {
        (0..self.count()).map(move |index| self.key(index))
    }
}

impl BakeSettings {
    /// A corner of a tile's cells. Tiles that share the corner get the same bits.
    pub(super) fn corner(&self, key: Key, cell: [u8; 2]) -> Vec2 {
        let along = |tile: i32, axis: usize| {
            let cells = f64::from(tile) * f64::from(TILE_CELLS) + f64::from(cell[axis]);
            (self.grid_origin[axis] + cells * f64::from(self.cell_size)) as f32
        };
        Vec2::new(along(key.0, 0), along(key.1, 1))
    }

    pub(super) fn tile_area(&self, key: Key) -> Area {
        Area { min: self.corner(key, [0; 2]), max: self.corner(key, [TILE_CELLS; 2]) }
    }

    pub(super) fn tiles_over(&self, area: &Area) -> Block {
        let size = f64::from(TILE_CELLS) * f64::from(self.cell_size);
        let along = |at: Vec2, axis: usize| {
            ((f64::from(at[axis].clamp(-WORLD_LIMIT, WORLD_LIMIT)) - self.grid_origin[axis]) / size).floor() as i32
        };
        Block { min: (along(area.min, 0), along(area.min, 1)), max: (along(area.max, 0), along(area.max, 1)) }
    }

    /// The tiles that may be baked at all.
    pub(super) fn allowed_tiles(&self) -> Block {
        self.bounds.map_or(Block::ALL, |bounds| self.tiles_over(&footprint(&bounds, self.up)))
    }
}
