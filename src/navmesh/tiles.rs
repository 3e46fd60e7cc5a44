//! The baked tiles, stitched into one graph of convex polygons.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::BakeSettings;
use super::convex::sides;
use super::grid::{Block, Key, SIDES, TILE_CELLS};
use super::shape::{MAX_POLYGONS, Shape, Sheet};
use crate::geometry::{Area, Vec2};

/// A tile's slot times [`MAX_POLYGONS`], plus the polygon's index in the tile.
pub(super) type PolygonId = u32;

pub(super) fn polygon_id(slot: u32, index: usize) -> PolygonId {
    slot * MAX_POLYGONS as u32 + index as u32
}

/// A way out of a polygon. Left and right are as seen when leaving.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gate {
    pub to: PolygonId,
    pub left: Vec2,
    pub right: Vec2,
}

/// A convex polygon of the graph.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub corners: &'a [Vec2],
    pub gates: &'a [Gate],
    pub cost: f32,
}

#[derive(Clone, Debug)]
struct Entry {
    corners: [u32; 2],
    gates: [u32; 2],
    cost: f32,
    extent: Area,
}

#[derive(Clone, Debug)]
pub(super) struct Tile {
    pub key: Key,
    pub shape: Arc<Shape>,
    /// Of what it was baked from.
    pub fingerprint: u64,
    origin: Vec2,
    entries: Vec<Entry>,
    corners: Vec<Vec2>,
    gates: Vec<Gate>,
}

impl Tile {
    /// A tile without gates.
    pub fn new(key: Key, shape: Shape, fingerprint: u64, settings: &BakeSettings) -> Self {
        let mut corners = Vec::with_capacity(shape.faces.iter().map(|face| face.corners.len()).sum());
        let entries = shape.faces.iter().map(|face| {
            let first = corners.len();
            corners.extend(face.corners.iter().map(|corner| settings.corner(key, corner.cell)));
            let extent = Area::around(corners[first..].iter().copied());
            Entry { corners: [first as u32, corners.len() as u32], gates: [0; 2], cost: face.cost, extent }
        });
        let entries = entries.collect();
        let origin = settings.corner(key, [0; 2]);
        Self { key, shape: Arc::new(shape), fingerprint, origin, entries, corners, gates: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn cell(&self, index: usize) -> Cell<'_> {
        let Entry { corners, gates, cost, .. } = &self.entries[index];
        Cell {
            corners: &self.corners[corners[0] as usize..corners[1] as usize],
            gates: &self.gates[gates[0] as usize..gates[1] as usize],
            cost: *cost,
        }
    }

    pub fn sheet(&self, index: usize) -> &Sheet {
        &self.shape.sheets[usize::from(self.shape.faces[index].sheet)]
    }

    pub fn height(&self, index: usize, at: Vec2, settings: &BakeSettings) -> f32 {
        self.sheet(index).height((at - self.origin) / settings.cell_size)
    }

    /// The polygons that may touch `area`.
    pub fn near(&self, area: Area) -> impl Iterator<Item = usize> {
        self.entries.iter().enumerate().filter(move |(_, entry)| entry.extent.overlaps(&area)).map(|(index, _)| index)
    }
}

/// Which of [`SIDES`] the side of a polygon lies on, if any.
fn seam(a: [u8; 2], b: [u8; 2]) -> Option<usize> {
    (0..SIDES.len()).find(|side| a[side / 2] == b[side / 2] && a[side / 2] == [0, TILE_CELLS][side % 2])
}

#[derive(Clone, Debug)]
pub(super) struct Tiles {
    pub settings: BakeSettings,
    /// Round every tile that there has been.
    pub extent: Block,
    /// No polygon costs less.
    pub least_cost: f32,
    /// Whether any polygon has had a cost of its own.
    pub has_costs: bool,
    slots: Vec<Arc<Tile>>,
    index: FxHashMap<(u32, u32), u32>,
}

impl Tiles {
    /// No two of the tiles have the same key.
    pub fn new(settings: BakeSettings, tiles: impl IntoIterator<Item = Tile>) -> Self {
        let mut all = Self {
            settings,
            extent: Block::EMPTY,
            least_cost: 1.0,
            has_costs: false,
            slots: Vec::new(),
            index: FxHashMap::default(),
        };
        tiles.into_iter().for_each(|tile| all.place(tile));
        (0..all.slots.len() as u32).for_each(|slot| all.stitch(slot));
        all
    }

    pub fn replace(&mut self, tile: Tile) {
        let key = tile.key;
        self.place(tile);
        for step in SIDES.into_iter().chain([(0, 0)]) {
            if let Some(slot) = self.slot((key.0 + step.0, key.1 + step.1)) {
                self.stitch(slot);
            }
        }
    }

    fn place(&mut self, tile: Tile) {
        self.extent = self.extent.joined(&Block::of(tile.key));
        self.least_cost = tile.entries.iter().fold(self.least_cost, |least, entry| least.min(entry.cost));
        self.has_costs |= tile.entries.iter().any(|entry| entry.cost != 1.0);
        match self.slot(tile.key) {
            Some(slot) => self.slots[slot as usize] = Arc::new(tile),
            None => {
                self.index.insert((tile.key.0 as u32, tile.key.1 as u32), self.slots.len() as u32);
                self.slots.push(Arc::new(tile));
            }
        }
    }

    /// Finds the gates of a tile's polygons.
    fn stitch(&mut self, slot: u32) {
        let tile = &self.slots[slot as usize];
        let mut gates = Vec::with_capacity(tile.corners.len());
        let mut ranges = Vec::with_capacity(tile.len());
        for (index, face) in tile.shape.faces.iter().enumerate() {
            let first = gates.len() as u32;
            for ((a, b), (right, left)) in sides(&face.corners).zip(sides(tile.cell(index).corners)) {
                match a.across {
                    Some(other) => gates.push(Gate { to: polygon_id(slot, other.into()), left, right }),
                    None => self.cross_seam(tile, index, a.cell, b.cell, &mut gates),
                }
            }
            ranges.push([first, gates.len() as u32]);
        }
        gates.shrink_to_fit();
        let tile = Arc::make_mut(&mut self.slots[slot as usize]);
        tile.gates = gates;
        tile.entries.iter_mut().zip(ranges).for_each(|(entry, range)| entry.gates = range);
    }

    /// Adds the gates in the side from `a` to `b` that lead to the next tile. The two tiles' corners seldom match
    /// on uneven ground, so sides are paired by overlap and height.
    fn cross_seam(&self, tile: &Tile, index: usize, a: [u8; 2], b: [u8; 2], gates: &mut Vec<Gate>) {
        let Some(side) = seam(a, b) else { return };
        let Some(slot) = self.slot((tile.key.0 + SIDES[side].0, tile.key.1 + SIDES[side].1)) else { return };
        let (other, axis) = (&self.slots[slot as usize], 1 - side / 2);
        let point = |along: u8| self.settings.corner(tile.key, if axis == 0 { [along, a[1]] } else { [a[0], along] });
        let reach = Area::around([point(a[axis]), point(b[axis])]);
        for beyond in other.near(reach) {
            for (c, d) in sides(&other.shape.faces[beyond].corners) {
                let low = a[axis].min(b[axis]).max(c.cell[axis].min(d.cell[axis]));
                let high = a[axis].max(b[axis]).min(c.cell[axis].max(d.cell[axis]));
                if low >= high || seam(c.cell, d.cell) != Some(side ^ 1) {
                    continue;
                }
                let (low, high) = (point(low), point(high));
                let middle = (low + high) * 0.5;
                let rise = tile.height(index, middle, &self.settings) - other.height(beyond, middle, &self.settings);
                if rise.abs() < self.settings.level_gap() {
                    let (right, left) = if a[axis] < b[axis] { (low, high) } else { (high, low) };
                    gates.push(Gate { to: polygon_id(slot, beyond), left, right });
                }
            }
        }
    }

    fn slot(&self, key: Key) -> Option<u32> {
        self.index.get(&(key.0 as u32, key.1 as u32)).copied()
    }

    pub fn get(&self, key: Key) -> Option<&Tile> {
        self.slot(key).map(|slot| &*self.slots[slot as usize])
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &Tile> {
        self.slots.iter().map(|tile| &**tile)
    }

    /// A polygon's tile, and its index there.
    #[inline]
    pub fn find(&self, id: PolygonId) -> (&Tile, usize) {
        (&self.slots[id as usize / MAX_POLYGONS], id as usize % MAX_POLYGONS)
    }

    /// The polygons that may touch `area`.
    pub fn near(&self, area: Area) -> impl Iterator<Item = PolygonId> {
        let block = self.settings.tiles_over(&area).within(&self.extent);
        // A few tiles far apart make a vast block that is nearly empty.
        let sparse = block.count() > self.slots.len() as u64;
        let listed = if sparse { Block::EMPTY } else { block }.keys().filter_map(|key| self.slot(key));
        let slots = listed.chain(0..if sparse { self.slots.len() as u32 } else { 0 });
        slots.flat_map(move |slot| self.slots[slot as usize].near(area).map(move |index| polygon_id(slot, index)))
    }
}
