//! The mesh, and baking the whole of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::area::Zone;
use super::bake::Bake;
use super::changes::Changes;
use super::grid::{Block, Key, MAX_TILES, TILE_CELLS, footprint};
use super::tiles::{Tile, Tiles};
use super::update::Backlog;
use super::{BakeSettings, Level, NavArea, NavLink, TileFailure};
use crate::error::{Error, Result};
use crate::geometry::{Area, Vec2};
use crate::scene::Groups;

const MAX_AREAS: usize = 100_000;
/// Endless ground is baked for this many tiles beyond everything else.
const ENDLESS_MARGIN: f32 = 4.0;

/// Where the centre of a vehicle of one size can be, as convex polygons on any number of levels.
///
/// Bake one for each size of vehicle. Clones are cheap, and share all that has not been re-baked since.
#[derive(Clone)]
pub struct NavMesh {
    pub(super) tiles: Arc<Tiles>,
    pub(super) areas: Arc<[NavArea]>,
    pub(super) zones: Arc<[Zone]>,
    pub(super) links: Arc<[NavLink]>,
    /// It holds the parts that these meet.
    pub(super) groups: Groups,
    /// That of the level when its changes were last noted.
    pub(super) stamp: Option<u64>,
    pub(super) backlog: Backlog,
    pub(super) changes: Changes,
    pub(super) failures: BTreeMap<Key, TileFailure>,
}

impl NavMesh {
    /// Bakes a level for a `&VehicleSpec`, or with [`BakeSettings`].
    ///
    /// A level of more than 250,000 tiles is refused. A tile that cannot be baked is left empty, and listed in
    /// [`tile_failures`](Self::tile_failures).
    pub fn bake(level: &Level, settings: impl Into<BakeSettings>) -> Result<Self> {
        Self::bake_with_areas(level, settings, [])
    }

    /// Bakes a level with up to 100,000 areas that have their own costs or are closed.
    pub fn bake_with_areas(
        level: &Level,
        settings: impl Into<BakeSettings>,
        areas: impl IntoIterator<Item = NavArea>,
    ) -> Result<Self> {
        Self::bake_for(level, settings.into(), areas, Groups::ALL)
    }

    /// The same for cars that have `met` these groups, unless the settings state others.
    pub(crate) fn bake_for(
        level: &Level,
        settings: BakeSettings,
        areas: impl IntoIterator<Item = NavArea>,
        met: Groups,
    ) -> Result<Self> {
        let settings = settings.checked()?;
        let mut mesh = Self::of(Tiles::new(settings, []), areas, met)?;
        let keys = keys_to_bake(level, &settings)?;
        let bake = |&key: &Key| {
            let mut bake = Bake::new(key, (level, mesh.groups), &mesh.zones, &settings, &mut 0)?;
            loop {
                if let Some(shape) = bake.advance(&mut { u32::MAX }) {
                    return shape.map(|shape| Tile::new(key, shape, bake.fingerprint(), &settings));
                }
            }
        };
        #[cfg(feature = "parallel")]
        let baked: Vec<_> = {
            use rayon::prelude::*;
            keys.par_iter().map(bake).collect()
        };
        #[cfg(not(feature = "parallel"))]
        let baked: Vec<_> = keys.iter().map(bake).collect();
        let tiles = baked.into_iter().zip(keys).filter_map(|(tile, key)| {
            tile.map_err(|cause| mesh.failures.insert(key, TileFailure::new(key, cause, level, &settings))).ok()
        });
        mesh.tiles = Arc::new(Tiles::new(settings, tiles.filter(|tile| tile.fingerprint != 0)));
        mesh.stamp = Some(level.stamp());
        Ok(mesh)
    }

    pub(super) fn of(tiles: Tiles, areas: impl IntoIterator<Item = NavArea>, met: Groups) -> Result<Self> {
        let areas = checked_areas(areas)?;
        Ok(Self {
            groups: tiles.settings.groups.unwrap_or(met),
            zones: areas.iter().map(|area| Zone::new(area, tiles.settings.up)).collect(),
            areas,
            links: Arc::default(),
            tiles: Arc::new(tiles),
            stamp: None,
            backlog: Backlog::default(),
            changes: Changes::default(),
            failures: BTreeMap::new(),
        })
    }

    /// What it was baked with.
    pub fn settings(&self) -> &BakeSettings {
        &self.tiles.settings
    }

    /// Its areas.
    pub fn areas(&self) -> &[NavArea] {
        &self.areas
    }
}

impl std::fmt::Debug for NavMesh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (tiles, revision) = (self.tiles.all().len(), self.revision());
        f.debug_struct("NavMesh").field("tiles", &tiles).field("revision", &revision).finish_non_exhaustive()
    }
}

pub(super) fn checked_areas(areas: impl IntoIterator<Item = NavArea>) -> Result<Arc<[NavArea]>> {
    let areas: Arc<[_]> = areas.into_iter().take(MAX_AREAS + 1).collect();
    if areas.len() > MAX_AREAS {
        return Err(Error::invalid("areas", format!("there must be at most {MAX_AREAS}")));
    }
    Ok(areas)
}

/// The tiles that the level may have ground in.
pub(super) fn level_tiles(level: &Level, settings: &BakeSettings) -> Block {
    let area = level.bounds().map(|bounds| footprint(&bounds, settings.up));
    let block = match (level.is_endless(), settings.bounds) {
        (true, Some(_)) => Block::ALL,
        (true, None) => {
            let margin = ENDLESS_MARGIN * f32::from(TILE_CELLS) * settings.cell_size;
            settings.tiles_over(&area.unwrap_or(Area::around([Vec2::zeros()])).grown(margin))
        }
        (false, _) => area.map_or(Block::EMPTY, |area| settings.tiles_over(&area)),
    };
    block.within(&settings.allowed_tiles())
}

pub(super) fn too_large() -> String {
    format!("covers more than {MAX_TILES} tiles: set the bake's bounds, or a larger cell size")
}

fn keys_to_bake(level: &Level, settings: &BakeSettings) -> Result<Vec<Key>> {
    let whole = level_tiles(level, settings);
    if whole.count() <= MAX_TILES {
        return Ok(whole.keys().collect());
    }
    // Islands far apart may still be few enough.
    let mut keys = BTreeSet::new();
    let parts = level.part_bounds().map(|bounds| settings.tiles_over(&footprint(&bounds, settings.up)).within(&whole));
    for block in level.is_endless().then_some(whole).into_iter().chain(parts) {
        keys.extend(block.keys().take(MAX_TILES as usize + 1));
        if keys.len() as u64 > MAX_TILES {
            return Err(Error::invalid("level", too_large()));
        }
    }
    Ok(keys.into_iter().collect())
}
