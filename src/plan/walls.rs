//! A spatial index that tells how near a footprint is to the walls.

use super::spend;
use crate::geometry::{Area, Rect, Vec2, Wall, length};

/// Cells laid over an area. Places outside it belong to the cell nearest to them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    origin: Vec2,
    pub cell: f32,
    pub columns: usize,
    pub rows: usize,
}

impl Grid {
    /// Cells of size `cell`, or larger ones where a side would have more than `most`.
    pub fn new(area: &Area, cell: f32, most: usize) -> Self {
        let size = area.max - area.min;
        let cell = cell.max(size.x.max(size.y) / most as f32);
        let count = |side: f32| ((side / cell).ceil() as usize).clamp(1, most);
        Self { origin: area.min, cell, columns: count(size.x), rows: count(size.y) }
    }

    pub fn len(&self) -> usize {
        self.columns * self.rows
    }

    #[inline]
    fn place(&self, point: Vec2) -> (usize, usize) {
        let cells = (point - self.origin) / self.cell;
        ((cells.x as usize).min(self.columns - 1), (cells.y as usize).min(self.rows - 1))
    }

    #[inline]
    pub fn index(&self, point: Vec2) -> usize {
        let (column, row) = self.place(point);
        row * self.columns + column
    }

    /// The cells that touch `area`, each with its centre.
    pub fn over(&self, area: &Area) -> impl Iterator<Item = (usize, Vec2)> {
        let (low, high) = (self.place(area.min), self.place(area.max));
        let places = (low.1..=high.1).flat_map(move |row| (low.0..=high.0).map(move |column| (column, row)));
        places.map(|(column, row)| {
            (row * self.columns + column, self.origin + Vec2::new(column as f32 + 0.5, row as f32 + 0.5) * self.cell)
        })
    }

    /// Visits the cells whose centres are within `reach` of a wall, with that distance. Returns the work done.
    pub fn near(&self, wall: &Wall, reach: f32, mut visit: impl FnMut(usize, f32)) -> u32 {
        let area = wall.area().grown(reach);
        let (low, high) = (self.place(area.min), self.place(area.max));
        let along = wall.b - wall.a;
        let mut tried = 0;
        for row in low.1..=high.1 {
            let y = self.origin.y + (row as f32 + 0.5) * self.cell;
            let (mut first, mut last) = (low.0, high.0);
            if along.y.abs() > self.cell {
                let x = wall.a.x + along.x * (y - wall.a.y) / along.y;
                let half = (reach + wall.radius) * length(along) / along.y.abs();
                first = first.max(self.place(Vec2::new(x - half, y)).0);
                last = last.min(self.place(Vec2::new(x + half, y)).0);
            }
            for column in first..=last {
                let distance = wall.distance_to(Vec2::new(self.origin.x + (column as f32 + 0.5) * self.cell, y));
                if distance <= reach {
                    visit(row * self.columns + column, distance);
                }
                tried += 1;
            }
        }
        1 + tried / 8
    }
}

/// Walls, listed under every cell from which a footprint could come within `sight` of them.
#[derive(Clone, Debug)]
pub(super) struct WallIndex {
    walls: Vec<Wall>,
    filed: usize,
    grid: Grid,
    cells: Vec<Vec<u32>>,
    reach: f32,
    sight: f32,
}

impl WallIndex {
    const MOST_CELLS_A_SIDE: usize = 96;

    /// For footprints of half size `half` whose centres are in `area`. Call [`build`](Self::build) before asking.
    pub fn new(walls: Vec<Wall>, area: &Area, half: Vec2, sight: f32) -> Self {
        let grid = Grid::new(area, (1.3 * length(half)).max(0.9 * sight), Self::MOST_CELLS_A_SIDE);
        let reach = length(half) + sight + grid.cell * std::f32::consts::FRAC_1_SQRT_2;
        Self { walls, filed: 0, grid, cells: Vec::new(), reach, sight }
    }

    /// Files walls while the budget lasts, and tells whether all are filed.
    pub fn build(&mut self, budget: &mut u32) -> bool {
        if self.cells.is_empty() {
            self.cells.resize(self.grid.len(), Vec::new());
            spend(budget, self.grid.len() as u32 / 16);
        }
        while self.filed < self.walls.len() && *budget > 0 {
            let wall = &self.walls[self.filed];
            spend(budget, 2 * self.grid.near(wall, self.reach, |cell, _| self.cells[cell].push(self.filed as u32)));
            self.filed += 1;
        }
        self.filed == self.walls.len()
    }

    pub fn sight(&self) -> f32 {
        self.sight
    }

    pub fn walls(&self) -> &[Wall] {
        &self.walls
    }

    /// The walls that may be within sight of a footprint centred at `centre`.
    #[inline]
    pub fn around(&self, centre: Vec2) -> impl ExactSizeIterator<Item = &Wall> {
        self.cells[self.grid.index(centre)].iter().map(|&wall| &self.walls[wall as usize])
    }

    /// The gap to the nearest wall, up to the index's sight. A slight overlap gives its depth, negative.
    pub fn gap(&self, body: &Rect, budget: &mut u32) -> f32 {
        /// Overlaps are measured down to this share of the half width.
        const SKIN: f32 = 0.3;
        let walls = self.around(body.centre.at);
        let mut effort = 8 + walls.len() as u32;
        let mut least = self.sight;
        for wall in walls {
            let (a, b) = (body.centre.local(wall.a), body.centre.local(wall.b));
            let apart = ((a + b).abs() - (a - b).abs()) * 0.5 - body.half;
            if apart.x.max(apart.y) - wall.radius >= least.max(0.0) {
                continue;
            }
            effort += 4;
            let mut gap = body.gap_to_wall(wall);
            if gap <= -wall.radius {
                let skin = SKIN * body.half.min();
                gap = gap.min(Rect { half: body.half - Vec2::repeat(skin), ..*body }.gap_to_wall(wall) - skin);
            }
            least = least.min(gap);
        }
        spend(budget, effort.div_ceil(16));
        least
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Pose;

    #[test]
    fn the_index_finds_the_same_gap_as_trying_every_wall() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut point = || Vec2::new(rng.f32(), rng.f32()) * 80.0;
        let mut walls: Vec<_> = (0..6).map(|_| Wall { a: point(), b: point(), radius: 0.0 }).collect();
        walls.extend((0..40).map(|_| point()).map(|at| Wall { a: at, b: at, radius: 0.7 }));
        let half = Vec2::new(2.1, 0.9);
        let mut index = WallIndex::new(walls.clone(), &Area { min: Vec2::zeros(), max: Vec2::repeat(80.0) }, half, 1.5);
        while !index.build(&mut 50) {}
        for _ in 0..5000 {
            let body = Rect { centre: Pose::new(point(), point().x), half };
            let least = walls.iter().map(|wall| body.gap_to_wall(wall)).fold(1.5, f32::min);
            assert_eq!(index.gap(&body, &mut 0).max(0.0), least.max(0.0));
        }
    }
}
