//! Distances round the walls for a disc as wide as the car: the search's sense of direction.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::space::Space;
use crate::geometry::Vec2;
use crate::plan::spend;
use crate::plan::walls::Grid;

/// A cell's side over the car's width: the most at which a thin wall still closes an unbroken row of cells.
const CELL_SHARE: f32 = 0.4;
const MOST_CELLS_A_SIDE: usize = 256;
/// What a step costs where the disc probably does not fit, beside one where it does.
const DOUBTFUL_COST: f32 = 12.0;

/// What it costs to cross each cell: infinite where the car's centre cannot be anywhere in it.
#[derive(Clone, Debug)]
pub(super) struct Terrain {
    grid: Grid,
    costs: Vec<f32>,
    drawn: usize,
}

impl Terrain {
    pub fn new(space: &Space) -> Self {
        let cell = CELL_SHARE * space.spec.width.min(space.spec.length);
        Self { grid: Grid::new(&space.area, cell, MOST_CELLS_A_SIDE), costs: Vec::new(), drawn: 0 }
    }

    /// Draws walls while the budget lasts, and tells whether all are drawn.
    pub fn build(&mut self, space: &Space, budget: &mut u32) -> bool {
        if self.costs.is_empty() {
            self.costs = vec![1.0; self.grid.len()];
            spend(budget, self.grid.len() as u32 / 64);
            if let Some(going) = &space.going {
                self.grid.over(&space.area).for_each(|(cell, centre)| self.costs[cell] += going.extra_at(centre));
                spend(budget, self.grid.len() as u32 / 16);
            }
        }
        let radius = 0.5 * space.spec.width.min(space.spec.length);
        let slack = self.grid.cell * std::f32::consts::FRAC_1_SQRT_2;
        let walls = space.index.walls();
        while self.drawn < walls.len() && *budget > 0 {
            let work = self.grid.near(&walls[self.drawn], radius, |cell, distance| {
                let doubt = (radius - distance) / slack;
                let cost = if doubt > 1.0 { f32::INFINITY } else { 1.0 + DOUBTFUL_COST * doubt * doubt };
                self.costs[cell] = self.costs[cell].max(cost);
            });
            spend(budget, work);
            self.drawn += 1;
        }
        self.drawn == walls.len()
    }
}

/// Dijkstra's search from some places, carried only a little beyond the nearest of some others.
#[derive(Clone, Debug)]
pub(super) struct Flood {
    grid: Grid,
    distances: Vec<f32>,
    /// The bits of a positive float sort as it does.
    open: BinaryHeap<Reverse<(u32, u32)>>,
    targets: Vec<usize>,
    overrun: f32,
    /// Where it stops; infinite until a target is reached.
    limit: f32,
}

impl Flood {
    pub fn new(terrain: &Terrain, sources: &[(Vec2, f32)], targets: &[(Vec2, f32)], overrun: f32) -> Self {
        let grid = terrain.grid;
        let targets = targets.iter().map(|(at, _)| grid.index(*at)).collect();
        let distances = vec![f32::INFINITY; grid.len()];
        let mut flood = Self { grid, distances, open: BinaryHeap::new(), targets, overrun, limit: f32::INFINITY };
        for &(at, distance) in sources {
            flood.offer(grid.index(at), distance.max(0.0));
        }
        flood
    }

    #[inline]
    fn offer(&mut self, cell: usize, distance: f32) {
        if distance < self.distances[cell] {
            self.distances[cell] = distance;
            self.open.push(Reverse((distance.to_bits(), cell as u32)));
        }
    }

    /// Spreads while the budget lasts, and tells whether it has finished.
    pub fn spread(&mut self, terrain: &Terrain, budget: &mut u32) -> bool {
        let Grid { columns, rows, cell: side, .. } = self.grid;
        while *budget > 0 {
            let Some(Reverse((bits, cell))) = self.open.pop() else { return true };
            let (distance, cell) = (f32::from_bits(bits), cell as usize);
            if distance > self.limit {
                self.open.clear();
                return true;
            }
            spend(budget, 1);
            if distance > self.distances[cell] {
                continue;
            }
            if self.limit.is_infinite() && self.targets.contains(&cell) {
                self.limit = distance + self.overrun;
            }
            let (column, row) = (cell % columns, cell / columns);
            // A car that touches a wall may have its centre in a closed cell.
            let cost = |to: usize, targets: &[usize]| match terrain.costs[to] {
                f32::INFINITY if targets.contains(&to) => DOUBTFUL_COST,
                cost => cost,
            };
            let across = [(column > 0).then(|| cell - 1), (column + 1 < columns).then(|| cell + 1)];
            let along = [(row > 0).then(|| cell - columns), (row + 1 < rows).then(|| cell + columns)];
            for to in across.into_iter().chain(along).flatten() {
                self.offer(to, distance + side * cost(to, &self.targets));
            }
            for a in across.into_iter().flatten() {
                for b in along.into_iter().flatten() {
                    if terrain.costs[a].min(terrain.costs[b]).is_finite() {
                        let to = a + b - cell;
                        self.offer(to, distance + side * std::f32::consts::SQRT_2 * terrain.costs[to]);
                    }
                }
            }
        }
        false
    }

    pub fn reached_a_target(&self) -> bool {
        self.limit.is_finite()
    }

    #[inline]
    pub fn distance(&self, at: Vec2) -> f32 {
        self.distances[self.grid.index(at)].min(self.limit + self.overrun)
    }
}
