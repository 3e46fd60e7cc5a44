//! From triangles to the cells that a vehicle's centre can be on.
//!
//! rerecast is given coordinates in cells, which keeps its clipping exact. Its y is our height, and its z our y.

use glam::{Vec3 as GlamVec3, Vec3A};
use rerecast::{Aabb3d, AreaType, CompactHeightfield, Heightfield, HeightfieldBuilder};

use super::soup::{Soup, Triangle};
use crate::geometry::Vec2;
use crate::navmesh::BakeSettings;

/// Voxels to the highest step.
const STEP_VOXELS: f32 = 4.0;
/// rerecast keeps headroom in a byte, and heights in 16 bits.
const MAX_HEADROOM_VOXELS: f32 = 200.0;
const MAX_VOXELS: f32 = 60_000.0;
/// rerecast numbers the floors over one cell in 6 bits.
const MAX_FLOORS: usize = 60;
/// A face of a solid that looks down more squarely than this is a ceiling, and needs no voxels of its own.
const CEILING_FACING: f32 = -0.99;

/// Ground is a bridge if it is no wider than so many clearances and so many cells.
const BRIDGE_CELLS: (u16, u16) = (3, 4);

/// The steps to the neighbouring cells, in the order of rerecast's directions.
const STEPS: [(i32, i32); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];

/// How heights are counted in a tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    /// The height of the bottom of the lowest voxel, and of one voxel, in metres.
    pub base: f32,
    pub voxel: f32,
    /// In voxels.
    top: f32,
    headroom: u16,
    step: u16,
}

impl Scale {
    pub fn new(soup: &Soup, settings: &BakeSettings) -> Self {
        let spans = soup.ground().iter().map(Triangle::heights);
        let (low, high) = spans.fold((f32::MAX, f32::MIN), |all, one| (all.0.min(one.0), all.1.max(one.1)));
        let range = high - low + settings.height;
        let fine = (settings.max_step / STEP_VOXELS).min(0.25 * settings.height);
        let voxel = fine.max(settings.height / MAX_HEADROOM_VOXELS).max(range / MAX_VOXELS);
        Self {
            // Round heights fall in the middle of a voxel, where rounding errors cannot move them to the next.
            base: ((low / voxel).floor() - 1.5) * voxel,
            voxel,
            top: range / voxel + 8.0,
            headroom: (settings.height / voxel - 0.5).ceil().max(1.0) as u16,
            step: (settings.max_step / voxel + 0.01).min(MAX_HEADROOM_VOXELS) as u16,
        }
    }

    fn voxels(&self, height: f32) -> f32 {
        (height - self.base) / self.voxel
    }

    /// The height of ground whose top is at `voxels`.
    pub fn height(&self, voxels: u16) -> f32 {
        self.base + (f32::from(voxels) - 0.5) * self.voxel
    }

    pub fn field(&self, size: u16) -> Result<Heightfield, String> {
        let aabb = Aabb3d { min: GlamVec3::ZERO, max: GlamVec3::new(size.into(), self.top, size.into()) };
        HeightfieldBuilder { aabb, cell_size: 1.0, cell_height: 1.0 }.build().map_err(|error| error.to_string())
    }

    /// Adds a triangle, and returns roughly how many cells it covered.
    pub fn rasterize(&self, field: &mut Heightfield, triangle: &Triangle) -> Result<u32, String> {
        if triangle.solid && triangle.facing < CEILING_FACING {
            return Ok(0);
        }
        // Until the cells are joined up, the area id is the slope: the highest id wins a merge.
        let area = triangle.rise.map_or(0, |rise| ((rise / self.voxel - 0.01).ceil() as u8).saturating_add(1));
        let corners = triangle.corners.map(|corner| Vec3A::new(corner.x, self.voxels(corner.z), corner.y));
        field.rasterize_triangle(corners, AreaType(area), self.step).map_err(|error| error.to_string())?;
        let (extent, size) = (triangle.extent(), f32::from(field.width));
        let reach = extent.max.inf(&Vec2::repeat(size)) - extent.min.sup(&Vec2::zeros());
        Ok((0.6 * reach.x * reach.y * triangle.facing.abs().ceil() + reach.x + reach.y) as u32)
    }

    /// The floors with headroom, joined where a vehicle can roll from one to the next.
    pub fn floors(&self, mut field: Heightfield, clearance: u16) -> Result<CompactHeightfield, String> {
        field.filter_low_hanging_walkable_obstacles(self.step);
        field.filter_walkable_low_height_spans(self.headroom);
        let solids = Solids::of(&field)?;
        let steepest = field.allocated_spans.values().map(|span| span.area.0.saturating_sub(1)).max().unwrap_or(0);
        let mut floors =
            field.into_compact(self.headroom, self.step + u16::from(steepest)).map_err(|error| error.to_string())?;
        // rerecast has one limit for steps and slopes, which either refuses ramps or climbs walls. Here a rise
        // beyond the highest step has to be explained by the slope of the ground.
        let size = i32::from(floors.width);
        let mut ledges = Vec::new();
        for (x, y) in (0..size).flat_map(|y| (0..size).map(move |x| (x, y))) {
            for i in floors.cells[(y * size + x) as usize].index_range() {
                let floor = floors.spans[i].y;
                for (direction, step) in (0..).zip(STEPS) {
                    if let Some(layer) = floors.spans[i].con(direction) {
                        let j = floors.con_indices(x, y, direction, layer).2;
                        let slope = u16::from(floors.areas[i].0.max(floors.areas[j].0) - 1);
                        if floor.abs_diff(floors.spans[j].y) <= self.step + slope {
                            continue;
                        }
                        floors.spans[i].set_con(direction, None);
                    }
                    // A cell at a drop may be mostly air, just as one at a wall may be mostly wall.
                    let (x, y) = (x + step.0, y + step.1);
                    let inside = (0..size).contains(&x) && (0..size).contains(&y);
                    if inside && !solids.any_between((y * size + x) as usize, floor, floor + self.headroom) {
                        ledges.push((i, (x - step.0, y - step.1), (direction + 2) % 4));
                    }
                }
            }
        }
        floors.areas.fill(AreaType::DEFAULT_WALKABLE);
        // A bridge cannot spare that cell. There the route's own rays find where the ground ends.
        for (i, cell, inwards) in ledges {
            if carries_on(&floors, i, cell, inwards, BRIDGE_CELLS.0 * clearance + BRIDGE_CELLS.1) {
                floors.areas[i] = AreaType::NOT_WALKABLE;
            }
        }
        Ok(floors)
    }

    /// Counts, for each floor, how a face of a solid passes over it. rerecast sees only surfaces, so it finds ground
    /// inside a building; there the faces overhead do not cancel out. Returns how many cells were looked at.
    pub fn carve(&self, floors: &mut CompactHeightfield, depth: &mut [i32], triangle: &Triangle) -> u32 {
        /// Near the centre of a cell, but on no edge that a level is likely to have.
        const PROBE: (f64, f64) = (0.500_314_159, 0.500_141_421);
        let [a, b, c] = triangle.corners.map(|p| [p.x, p.y, self.voxels(p.z)].map(f64::from));
        let twice_area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
        if !triangle.solid || twice_area == 0.0 || a[2].max(b[2]).max(c[2]) < 0.0 {
            return 0;
        }
        let slope_x = ((b[2] - a[2]) * (c[1] - a[1]) - (c[2] - a[2]) * (b[1] - a[1])) / twice_area;
        let slope_y = ((c[2] - a[2]) * (b[0] - a[0]) - (b[2] - a[2]) * (c[0] - a[0])) / twice_area;
        let size = usize::from(floors.width);
        let cells = |low: f64, high: f64, probe: f64| {
            (low - probe).ceil().max(0.0) as usize..((high - probe).ceil().max(0.0) as usize).min(size)
        };
        let mut count = 0;
        for row in cells(a[1].min(b[1]).min(c[1]), a[1].max(b[1]).max(c[1]), PROBE.1) {
            let y = row as f64 + PROBE.1;
            let crossed = [(a, b), (b, c), (c, a)].into_iter().filter(|(p, q)| (p[1] <= y) != (q[1] <= y));
            let crossings = crossed.map(|(p, q)| p[0] + (q[0] - p[0]) * (y - p[1]) / (q[1] - p[1]));
            let (low, high) = crossings.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
            for column in cells(low, high, PROBE.0) {
                let height = a[2] + slope_x * (column as f64 + PROBE.0 - a[0]) + slope_y * (y - a[1]);
                for i in floors.cells[row * size + column].index_range() {
                    let above = height - f64::from(floors.spans[i].y);
                    if above > 0.25 {
                        depth[i] += if twice_area > 0.0 { 1 } else { -1 };
                        if above < f64::from(self.headroom) {
                            floors.areas[i] = AreaType::NOT_WALKABLE;
                        }
                    }
                }
                count += 1;
            }
        }
        count
    }
}

/// Whether the floor `i` of a cell leads on for so many cells in a direction.
fn carries_on(floors: &CompactHeightfield, i: usize, (x, y): (i32, i32), direction: u8, cells: u16) -> bool {
    let step =
        |(x, y, i): (i32, i32, usize), _| Some(floors.con_indices(x, y, direction, floors.spans[i].con(direction)?));
    (0..cells).try_fold((x, y, i), step).is_some()
}

/// The solid runs over each cell, which rerecast forgets once it has found the floors.
struct Solids {
    starts: Vec<u32>,
    runs: Vec<(u16, u16)>,
}

impl Solids {
    fn of(field: &Heightfield) -> Result<Self, String> {
        let mut solids = Self { starts: vec![0], runs: Vec::with_capacity(field.allocated_spans.len()) };
        for first in &field.spans {
            let spans = std::iter::successors(first.map(|key| field.span(key)), |s| s.next.map(|key| field.span(key)));
            let mut floors = 0;
            for span in spans {
                floors += usize::from(span.area.is_walkable());
                solids.runs.push((span.min, span.max));
            }
            if floors > MAX_FLOORS {
                return Err(format!("it has more than {MAX_FLOORS} floors over one another"));
            }
            solids.starts.push(solids.runs.len() as u32);
        }
        Ok(solids)
    }

    fn any_between(&self, cell: usize, low: u16, high: u16) -> bool {
        let runs = &self.runs[self.starts[cell] as usize..self.starts[cell + 1] as usize];
        runs.iter().any(|run| run.1 >= low && run.0 <= high)
    }
}
