//! Baking one tile, in stages that can be spread over ticks.

mod holes;
mod polygons;
mod regions;
mod slopes;
mod soup;
mod voxels;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rerecast::{AreaType, CompactHeightfield, Heightfield};

use self::soup::Soup;
use self::voxels::Scale;
use super::area::Zone;
use super::grid::Key;
use super::shape::Shape;
use super::{BakeSettings, Level, spend};

/// How cells are grouped into regions.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Partition {
    Flood,
    /// rerecast's watershed, merging regions of fewer cells than this.
    Watershed(u16),
}

/// Ways to outline a tile, and how many cells the outlines may stray. A simplified outline now and then crosses
/// itself, and then the next way is tried; the last ones follow the cells exactly.
const ATTEMPTS: [(Partition, f32); 8] = [
    (Partition::Flood, 0.95),
    (Partition::Flood, 0.75),
    (Partition::Watershed(400), 0.95),
    (Partition::Watershed(0), 0.95),
    (Partition::Flood, 0.0),
    (Partition::Watershed(400), 0.5),
    (Partition::Watershed(400), 0.0),
    (Partition::Watershed(0), 0.0),
];

/// Units of work for looking up a tile's parts, and for each triangle gathered or drawn.
const GATHER_WORK: u32 = 20;
const TRIANGLE_WORK: u32 = 2;
/// Units of work for a hundred cells in each stage.
const RASTER_WORK: u32 = 45;
const FLOOR_WORK: u32 = 70;
const CARVE_WORK: u32 = 6;
const ERODE_WORK: u32 = 35;
const SLOPE_WORK: u32 = 60;
const ZONE_WORK: u32 = 15;
const FLOOD_WORK: u32 = 25;
const WATERSHED_WORK: u32 = 200;
const OUTLINE_WORK: u32 = 45;
/// Triangulating takes this many units of work for a hundred times the square of an outline's corners.
const TRIANGULATE_WORK: u32 = 25;

fn per_hundred(count: usize, work: u32) -> u32 {
    u32::try_from(count as u64 * u64::from(work) / 100).unwrap_or(u32::MAX)
}

#[derive(Clone, Debug)]
enum Stage {
    Begin,
    Rasterize { field: Heightfield, next: usize },
    FindFloors(Heightfield),
    Carve { floors: CompactHeightfield, depth: Vec<i32>, next: usize },
    Erode(CompactHeightfield),
    Partition { floors: CompactHeightfield, attempt: usize },
    Outline { floors: CompactHeightfield, attempt: usize },
    Done(Shape),
}

/// A tile on its way from triangles to polygons.
#[derive(Clone, Debug)]
pub(super) struct Bake {
    pub key: Key,
    settings: BakeSettings,
    soup: Soup,
    scale: Scale,
    costs: Vec<f32>,
    stage: Stage,
}

impl Bake {
    /// Takes what it needs from the level, which is then free to change.
    pub fn new(
        key: Key,
        level: (&Level, crate::scene::Groups),
        zones: &[Zone],
        settings: &BakeSettings,
        work: &mut u32,
    ) -> Result<Self, String> {
        spend(work, GATHER_WORK);
        let soup = Soup::gather(key, level, zones, settings)?;
        spend(work, soup.examined.saturating_add(soup.triangles.len() as u32));
        let scale = Scale::new(&soup, settings);
        Ok(Self { key, settings: *settings, soup, scale, costs: Vec::new(), stage: Stage::Begin })
    }

    /// Of all that the tile is baked from; zero if that is nothing.
    pub fn fingerprint(&self) -> u64 {
        self.soup.fingerprint
    }

    /// Goes on while there is work to spend. Gives the shape, or why there is none, once.
    pub fn advance(&mut self, work: &mut u32) -> Option<Result<Shape, String>> {
        while *work > 0 {
            let stage = std::mem::replace(&mut self.stage, Stage::Begin);
            // Whatever else rerecast may trip over costs the game a tile, and no more.
            match catch_unwind(AssertUnwindSafe(|| self.after(stage, work))) {
                Ok(Ok(Stage::Done(shape))) => return Some(Ok(shape)),
                Ok(Ok(next)) => self.stage = next,
                Ok(Err(cause)) => return Some(Err(cause)),
                Err(_) => return Some(Err("its geometry broke the voxeliser".into())),
            }
        }
        None
    }

    fn after(&mut self, stage: Stage, work: &mut u32) -> Result<Stage, String> {
        let Self { soup, scale, settings, .. } = &*self;
        Ok(match stage {
            Stage::Begin => match soup.plain_shape(settings) {
                Some(shape) => Stage::Done(shape),
                None => Stage::Rasterize { field: scale.field(soup.size)?, next: 0 },
            },
            Stage::Rasterize { mut field, mut next } => {
                while let Some(triangle) = soup.triangles.get(next).filter(|_| *work > 0) {
                    let cells = scale.rasterize(&mut field, triangle)?;
                    spend(work, TRIANGLE_WORK + per_hundred(cells as usize, RASTER_WORK));
                    next += 1;
                }
                if next < soup.triangles.len() { Stage::Rasterize { field, next } } else { Stage::FindFloors(field) }
            }
            Stage::FindFloors(field) => {
                spend(work, per_hundred(field.allocated_spans.len(), FLOOR_WORK));
                let floors = scale.floors(field, settings.clearance_cells())?;
                Stage::Carve { depth: vec![0; floors.spans.len()], floors, next: 0 }
            }
            Stage::Carve { mut floors, mut depth, mut next } => {
                while let Some(triangle) = soup.triangles.get(next).filter(|_| *work > 0) {
                    let cells = scale.carve(&mut floors, &mut depth, triangle);
                    spend(work, u32::from(triangle.solid) + per_hundred(cells as usize, CARVE_WORK));
                    next += 1;
                }
                if next < soup.triangles.len() {
                    return Ok(Stage::Carve { floors, depth, next });
                }
                let buried = floors.areas.iter_mut().zip(depth).filter(|pair| pair.1 > 0);
                buried.for_each(|(area, _)| *area = AreaType::NOT_WALKABLE);
                Stage::Erode(floors)
            }
            Stage::Erode(mut floors) => {
                spend(work, per_hundred(floors.spans.len(), ERODE_WORK + ZONE_WORK * soup.zones.len() as u32));
                let factors = slopes::factors(&floors, scale, settings);
                spend(work, per_hundred(factors.len(), SLOPE_WORK));
                floors.erode_walkable_area(settings.clearance_cells());
                self.costs = regions::mark_zones(&mut floors, &soup.zones, settings.clearance_cells(), scale)?;
                slopes::mark(&mut floors, &factors, &mut self.costs);
                Stage::Partition { floors, attempt: 0 }
            }
            Stage::Partition { mut floors, attempt } => {
                let border = settings.border_cells();
                let parted = match ATTEMPTS.get(attempt).ok_or("its outlines cross themselves")?.0 {
                    Partition::Flood => {
                        spend(work, per_hundred(floors.spans.len(), FLOOD_WORK));
                        regions::flood(&mut floors, border)
                    }
                    Partition::Watershed(merge_below) => {
                        spend(work, per_hundred(floors.spans.len(), WATERSHED_WORK));
                        floors.build_distance_field();
                        floors.build_regions(border, regions::LEAST_ISLAND, merge_below).is_ok()
                    }
                };
                if parted {
                    Stage::Outline { floors, attempt }
                } else {
                    Stage::Partition { floors, attempt: attempt + 1 }
                }
            }
            Stage::Outline { floors, attempt } => {
                let (shape, outlines) = polygons::shape(&floors, ATTEMPTS[attempt].1, &self.costs, scale);
                spend(work, per_hundred(floors.spans.len(), OUTLINE_WORK));
                spend(work, per_hundred(outlines.iter().map(|corners| corners * corners).sum(), TRIANGULATE_WORK));
                shape.map_or(Stage::Partition { floors, attempt: attempt + 1 }, Stage::Done)
            }
            done @ Stage::Done(_) => done,
        })
    }
}
