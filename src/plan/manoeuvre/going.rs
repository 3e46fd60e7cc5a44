//! What the ground costs, beyond the metres driven on it.

use crate::geometry::{Area, Vec2};
use crate::plan::spend;
use crate::plan::walls::Grid;

/// A cell's side over the car's width.
const CELL_SHARE: f32 = 0.25;
const MOST_CELLS_A_SIDE: usize = 192;
/// A greater cost would only make the search exhaust itself on a goal that lies in such ground.
const HIGHEST_COST: f32 = 20.0;

/// A convex piece of ground, anticlockwise, where a metre for the car's centre has this cost.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub corners: Vec<Vec2>,
    pub cost: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Going {
    grid: Grid,
    extra: Vec<f32>,
}

impl Going {
    /// `None` if all the ground is plain.
    pub fn new(patches: &[Patch], area: &Area, width: f32, budget: &mut u32) -> Option<Self> {
        patches.first()?;
        let grid = Grid::new(area, CELL_SHARE * width, MOST_CELLS_A_SIDE);
        let mut extra = vec![0.0; grid.len()];
        for Patch { corners, cost } in patches {
            let sides = || corners.iter().zip(corners.iter().cycle().skip(1));
            let mut tried = 0;
            for (cell, centre) in grid.over(&Area::around(corners.iter().copied())) {
                if sides().all(|(a, b)| (b - a).perp(&(centre - a)) >= 0.0) {
                    extra[cell] = cost.min(HIGHEST_COST) - 1.0;
                }
                tried += 1;
            }
            spend(budget, 1 + tried / 16);
        }
        Some(Self { grid, extra })
    }

    #[inline]
    pub fn extra_at(&self, at: Vec2) -> f32 {
        self.extra[self.grid.index(at)]
    }
}
