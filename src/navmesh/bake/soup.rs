//! Gathering the triangles and areas of one tile.

use crate::geometry::{Area, Maths, Vec2, Vec3, WORLD_LIMIT};
use crate::navmesh::area::Zone;
use crate::navmesh::convex::{self, turn};
use crate::navmesh::grid::{Key, TILE_CELLS};
use crate::navmesh::hash::{mix, mix_floats};
use crate::navmesh::shape::Shape;
use crate::navmesh::{BakeSettings, Level};
use crate::scene::Groups;

const MAX_TRIANGLES: usize = 1_000_000;
/// Lets ground pass whose slope is the limit, give or take rounding; in radians.
const SLOPE_SLACK: f32 = 1.0e-3;
/// Ground whose heights are within this share of a cell is level.
const LEVEL_WITHIN: f32 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    /// In cells from the corner of the tile's border, with the height in metres.
    pub corners: [Vec3; 3],
    /// The upward part of its unit normal.
    pub facing: f32,
    /// If it can be driven on, the most that it rises from one cell to the next, in metres.
    pub rise: Option<f32>,
    pub solid: bool,
    part: u32,
}

impl Triangle {
    pub fn heights(&self) -> (f32, f32) {
        let [a, b, c] = self.corners.map(|corner| corner.z);
        (a.min(b).min(c), a.max(b).max(c))
    }

    pub fn extent(&self) -> Area {
        Area::around(self.corners.map(|corner| corner.xy()))
    }
}

/// All that bears on a tile.
#[derive(Clone, Debug)]
pub(super) struct Soup {
    /// Those that can be driven on come first.
    pub triangles: Vec<Triangle>,
    /// In the triangles' coordinates.
    pub zones: Vec<Zone>,
    /// Cells along a side, borders included.
    pub size: u16,
    /// Zero if there are no triangles. It does not depend on their order.
    pub fingerprint: u64,
    /// How many triangles were looked at.
    pub examined: u32,
}

/// Whether a triangle touches the square from the origin to `size`.
fn touches(corners: [Vec2; 3], size: f32) -> bool {
    let square = [Vec2::zeros(), Vec2::new(size, 0.0), Vec2::repeat(size), Vec2::new(0.0, size)];
    let apart = |i: usize| {
        let (a, b) = (corners[i], corners[(i + 1) % 3]);
        let own = turn(a, b, corners[(i + 2) % 3]);
        let turns = square.map(|corner| turn(a, b, corner));
        turns.iter().all(|&turn| turn < own.min(0.0)) || turns.iter().all(|&turn| turn > own.max(0.0))
    };
    Area::around(corners).overlaps(&Area { min: square[0], max: square[2] }) && !(0..3).any(apart)
}

impl Soup {
    pub fn gather(
        key: Key,
        (level, groups): (&Level, Groups),
        zones: &[Zone],
        settings: &BakeSettings,
    ) -> Result<Self, String> {
        let area = settings.tile_area(key).grown(settings.border());
        let size = u16::from(TILE_CELLS) + 2 * settings.border_cells();
        let local = |at: Vec2| (at - area.min) / settings.cell_size;
        let least_facing = (settings.max_slope + SLOPE_SLACK).cosine();
        let column = settings.up.bounds(area, -WORLD_LIMIT, WORLD_LIMIT);
        let mut soup = Self { triangles: Vec::new(), zones: Vec::new(), size, fingerprint: 0, examined: 0 };
        let mut sound = true;
        for (source, part) in level.parts_within(&column).filter(|part| groups.meets(&part.groups())).zip(0..) {
            source.triangles(&column, &mut |corners, solid| {
                soup.examined = soup.examined.saturating_add(1);
                let [a, b, c] = corners.map(|corner| settings.up.plan(corner.coords));
                // rerecast panics on an infinite vertex, and gives an empty mesh for a NaN.
                sound &= [a, b, c].iter().flatten().all(|x| x.abs() <= 1.0e3 * WORLD_LIMIT);
                let flat = [a, b, c].map(|corner| local(corner.xy()));
                if !sound || soup.triangles.len() > MAX_TRIANGLES || !touches(flat, size.into()) {
                    return;
                }
                let normal = (b - a).cast::<f64>().cross(&(c - a).cast()).try_normalize(0.0).unwrap_or_default();
                let normal = normal.cast::<f32>();
                // A thin surface stops a wheel from either side, so its winding means nothing.
                let drivable = if solid { normal.z } else { normal.z.abs() } >= least_facing;
                let rise = drivable.then(|| normal.xy().amax() / normal.z.abs() * settings.cell_size);
                let corners = [flat[0].push(a.z), flat[1].push(b.z), flat[2].push(c.z)];
                soup.triangles.push(Triangle { corners, facing: normal.z, rise, solid, part });
                let print = mix_floats(solid.into(), corners.iter().flatten().copied());
                soup.fingerprint = soup.fingerprint.wrapping_add(print);
            });
        }
        if !sound {
            return Err("a vertex is not a finite number, or is far outside the world".into());
        }
        if soup.triangles.len() > MAX_TRIANGLES {
            return Err(format!("it has more than {MAX_TRIANGLES} triangles"));
        }
        // rerecast lets ground that is added after a wall make the wall's top drivable.
        soup.triangles.sort_by_key(|triangle| triangle.rise.is_none());
        for zone in zones.iter().filter(|zone| zone.extent.overlaps(&area) && !soup.triangles.is_empty()) {
            let outline: Vec<_> = zone.outline.iter().map(|&corner| local(corner)).collect();
            let print = mix_floats(0, outline.iter().flatten().copied().chain(zone.heights).chain(zone.cost));
            soup.fingerprint = mix(soup.fingerprint, print);
            soup.examined = soup.examined.saturating_add(outline.len() as u32);
            soup.zones.push(Zone { extent: Area::around(outline.iter().copied()), outline, ..*zone });
        }
        Ok(soup)
    }

    pub fn ground(&self) -> &[Triangle] {
        &self.triangles[..self.triangles.partition_point(|triangle| triangle.rise.is_some())]
    }

    /// The tile's shape if that is plain without voxels: nothing at all, or level ground with nothing on it.
    pub fn plain_shape(&self, settings: &BakeSettings) -> Option<Shape> {
        let Some(first) = self.ground().first() else { return Some(Shape::default()) };
        let (height, slack) = (first.corners[0].z, LEVEL_WITHIN * settings.cell_size);
        let bare = self.triangles.iter().all(|triangle| {
            let (low, high) = triangle.heights();
            high <= height + slack && (triangle.rise.is_none() || low >= height - slack)
        });
        let covered = || self.ground().chunk_by(|a, b| a.part == b.part).any(|part| self.is_covered_by(part));
        (bare && self.zones.is_empty() && covered()).then(|| Shape::open(height, 1.0))
    }

    /// Whether the triangles that face one way add up to the tile's area; a surface may be modelled on both sides.
    fn is_covered_by(&self, triangles: &[Triangle]) -> bool {
        /// In square cells.
        const SLACK: f32 = 0.25;
        let size = f32::from(self.size);
        let mut areas = [0.0; 2];
        for triangle in triangles {
            let inside = (0..2).fold(triangle.corners.map(|corner| corner.xy()).to_vec(), |outline, axis| {
                convex::clipped(&convex::clipped(&outline, |at| at[axis]), |at| size - at[axis])
            });
            areas[usize::from(triangle.facing > 0.0)] += convex::area(&inside).abs();
        }
        areas.iter().any(|area| (area - size * size).abs() < SLACK)
    }
}
