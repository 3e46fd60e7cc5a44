//! Keeping a mesh current: which tiles are stale, and re-baking them within a budget.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::area::Zone;
use super::bake::Bake;
use super::grid::{Block, Key, MAX_TILES, footprint};
use super::mesh::{checked_areas, level_tiles, too_large};
use super::shape::Shape;
use super::tiles::Tile;
use super::{BakeSettings, Level, NavArea, NavMesh, changes, spend};
use crate::error::Result;
use crate::geometry::{Area, Bounds, OriginShift, Shift};

/// A change of more tiles than this waits behind the small ones.
const SMALL_CHANGE: u64 = 64;
/// More large changes than this are merged into one.
const MAX_SWEEPS: usize = 16;
/// More tiles than this are more than a few doors keep busy.
const LONG_QUEUE: usize = 32;
/// Units of work for each polygon of a tile that is put in, and how many tiles' places are copied for one unit.
const STITCH_WORK: u32 = 30;
const COPIES_PER_WORK: u32 = 8;

/// A tile that could not be baked, and keeps the polygons that it had.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the navmesh tile from {} to {} was not baked: {cause}", bounds.min(), bounds.max())]
pub struct TileFailure {
    bounds: Bounds,
    cause: String,
}

impl TileFailure {
    pub(super) fn new(key: Key, cause: String, level: &Level, settings: &BakeSettings) -> Self {
        Self::over(settings.tile_area(key), cause, level, settings)
    }

    fn over(area: Area, cause: String, level: &Level, settings: &BakeSettings) -> Self {
        let [low, high] = level.bounds().map_or([0.0; 2], |b| [b.min(), b.max()].map(|p| settings.up.plan(p.coords).z));
        Self { bounds: settings.up.bounds(area, low, high), cause }
    }

    /// Where the tile is.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// What is wrong with it.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

/// The tiles that may be stale.
#[derive(Clone, Debug, Default)]
pub(super) struct Backlog {
    queue: VecDeque<Key>,
    queued: BTreeSet<Key>,
    /// Large blocks, and how many of the tiles of each are done.
    sweeps: VecDeque<(Block, u64)>,
    under_way: Option<Arc<Bake>>,
    /// The level's stamp when there last were none, unless tiles have since been marked for any other reason.
    pub baked_for: Option<u64>,
}

impl Shift for TileFailure {
    fn shift(&mut self, by: &mut OriginShift) {
        self.bounds.shift(by);
    }
}

impl Backlog {
    /// Puts the tile that is under way back in the queue.
    pub fn interrupt(&mut self) {
        if let Some(bake) = self.under_way.take() {
            self.add(Block::of(bake.key));
        }
    }

    fn add(&mut self, block: Block) {
        self.baked_for = None;
        if block.count() <= SMALL_CHANGE {
            let fresh = block.keys().filter(|&key| self.queued.insert(key));
            self.queue.extend(fresh);
        } else if !self.sweeps.contains(&(block, 0)) {
            if self.sweeps.len() < MAX_SWEEPS {
                self.sweeps.push_back((block, 0));
            } else if let Some(last) = self.sweeps.back_mut() {
                *last = (last.0.joined(&block), 0);
            }
        }
    }

    /// The next tile to look at, or a block that is too large to be looked at.
    fn next(&mut self, limits: Block) -> Option<Result<Key, Block>> {
        while let Some(key) = self.queue.pop_front() {
            self.queued.remove(&key);
            if Block::of(key).within(&limits).count() > 0 {
                return Some(Ok(key));
            }
        }
        while let Some((block, done)) = self.sweeps.pop_front() {
            let block = if done == 0 { block.within(&limits) } else { block };
            if block.count() > 16 * MAX_TILES {
                return Some(Err(block));
            }
            if done < block.count() {
                self.sweeps.push_front((block, done + 1));
                return Some(Ok(block.key(done)));
            }
        }
        None
    }
}

impl NavMesh {
    /// Re-bakes the tiles where the level has changed, or that were marked, for as long as `work` lasts. Call it
    /// once a tick; it costs nothing when all is current. Returns the tiles that failed in this call.
    ///
    /// What is spent is taken from `work`. A unit is a fixed amount of computing, about 0.1 µs, and a tile takes
    /// some 10,000. The stage of a tile that is under way when the work runs out is finished.
    pub fn update(&mut self, level: &Level, work: &mut u32) -> Vec<TileFailure> {
        let baked_for = self.backlog.baked_for;
        self.note_changes(level);
        let mut failed = Vec::new();
        while *work > 0 && !self.is_current() {
            let settings = *self.settings();
            let mut bake = match self.backlog.under_way.take() {
                Some(bake) => Arc::unwrap_or_clone(bake),
                None => match self.begin_next(level, work) {
                    Ok(Some(bake)) => bake,
                    Ok(None) => continue,
                    Err((key, failure)) => {
                        self.failures.insert(key, failure.clone());
                        failed.push(failure);
                        continue;
                    }
                },
            };
            match bake.advance(work).map(|shape| self.put(&bake, shape?, work)) {
                None => self.backlog.under_way = Some(Arc::new(bake)),
                Some(Ok(())) => _ = self.failures.remove(&bake.key),
                Some(Err(cause)) => {
                    let failure = TileFailure::new(bake.key, cause, level, &settings);
                    self.failures.insert(bake.key, failure.clone());
                    failed.push(failure);
                }
            }
        }
        self.backlog.baked_for = if self.is_current() { self.stamp } else { baked_for };
        failed
    }

    /// Has [`update`](Self::update) look again at the tiles that `region` bears on, and re-bake those whose
    /// geometry differs. Changes made through a [`Level`] need no marking.
    pub fn mark_changed(&mut self, region: Bounds) {
        self.mark(footprint(&region, self.settings().up));
    }

    /// Replaces its areas. The tiles where they differ are re-baked by [`update`](Self::update).
    pub fn set_areas(&mut self, areas: impl IntoIterator<Item = NavArea>) -> Result<()> {
        let areas = checked_areas(areas)?;
        let zones: Arc<[_]> = areas.iter().map(|area| Zone::new(area, self.settings().up)).collect();
        let (old_areas, old_zones) = (self.areas.clone(), self.zones.clone());
        let head = areas.iter().zip(old_areas.iter()).take_while(|(a, b)| a == b).count();
        let tail = areas[head..].iter().rev().zip(old_areas[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        for zone in [&zones, &old_zones].into_iter().flat_map(|zones| &zones[head..zones.len() - tail]) {
            self.mark(zone.extent);
        }
        (self.areas, self.zones) = (areas, zones);
        Ok(())
    }

    /// Whether every change that it has been told of is baked.
    pub fn is_current(&self) -> bool {
        self.backlog.queue.is_empty() && self.backlog.sweeps.is_empty() && self.backlog.under_way.is_none()
    }

    /// Whether so much is waiting to be baked that the mesh says little of the level, as when that has just been loaded.
    pub(crate) fn is_far_behind(&self) -> bool {
        !self.backlog.sweeps.is_empty() || self.backlog.queue.len() > LONG_QUEUE
    }

    /// Has it hold the parts of `level` that `met` meets, unless its settings state groups.
    #[cfg(feature = "rapier")]
    pub(crate) fn meet(&mut self, met: crate::scene::Groups, level: &Level) {
        if self.groups == met || self.settings().groups.is_some() {
            return;
        }
        let before = std::mem::replace(&mut self.groups, met);
        for part in level.parts().filter(|part| before.meets(&part.groups()) != met.meets(&part.groups())) {
            match part.bounds() {
                Some(bounds) => self.mark_changed(bounds),
                None => self.backlog.add(Block::ALL),
            }
        }
    }

    /// The tiles whose last bake failed.
    pub fn tile_failures(&self) -> impl Iterator<Item = &TileFailure> {
        self.failures.values()
    }

    fn mark(&mut self, area: Area) {
        let settings = self.settings();
        self.backlog.add(settings.tiles_over(&area.grown(settings.border())));
    }

    fn note_changes(&mut self, level: &Level) {
        let known = self.stamp.replace(level.stamp());
        if known != self.stamp {
            match known.and_then(|stamp| level.changes_since(stamp)) {
                Some(changes) => changes.into_iter().for_each(|region| self.mark_changed(region)),
                None => self.backlog.add(Block::ALL),
            }
            // Endless ground is baked as far as the level reaches, which may now be further.
            let wanted = level_tiles(level, self.settings());
            if level.is_endless() && wanted.within(&self.tiles.extent) != wanted {
                self.backlog.add(wanted);
            }
        }
    }

    /// Starts on the next tile of the backlog, unless it turns out to be as it was.
    fn begin_next(&mut self, level: &Level, work: &mut u32) -> Result<Option<Bake>, (Key, TileFailure)> {
        let settings = &self.tiles.settings;
        let limits = level_tiles(level, settings);
        let key = match self.backlog.next(if limits.count() > 0 {
            limits.joined(&self.tiles.extent)
        } else {
            self.tiles.extent
        }) {
            None => return Ok(None),
            Some(Ok(key)) => key,
            Some(Err(block)) => {
                let area = settings.tile_area(block.min).joined(&settings.tile_area(block.max));
                return Err((
                    block.min,
                    TileFailure::over(area, format!("the change {}", too_large()), level, settings),
                ));
            }
        };
        let bake = Bake::new(key, (level, self.groups), &self.zones, settings, work)
            .map_err(|cause| (key, TileFailure::new(key, cause, level, settings)))?;
        if bake.fingerprint() == self.tiles.get(key).map_or(0, |tile| tile.fingerprint) {
            self.failures.remove(&key);
            return Ok(None);
        }
        Ok(Some(bake))
    }

    fn put(&mut self, bake: &Bake, shape: Shape, work: &mut u32) -> Result<(), String> {
        let (settings, count) = (self.settings(), self.tiles.all().len());
        let (old, area) = (self.tiles.get(bake.key), settings.tile_area(bake.key));
        if old.is_none() && count as u64 >= MAX_TILES {
            return Err(format!("the level {}", too_large()));
        }
        let tile = Tile::new(bake.key, shape, bake.fingerprint(), settings);
        spend(work, STITCH_WORK * (1 + tile.len() + old.map_or(0, Tile::len)) as u32);
        // Charged whether or not a clone shares the table, since a clone must not change what happens.
        spend(work, count as u32 / COPIES_PER_WORK);
        if old.map_or(tile.len() > 0, |old| old.shape != tile.shape) {
            self.changes.record(area, changes::opens(old, &tile, &self.tiles.settings));
        }
        Arc::make_mut(&mut self.tiles).replace(tile);
        Ok(())
    }
}
