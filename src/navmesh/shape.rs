//! What baking a tile gives, and what a file holds of it: convex polygons on the tile's cells, and heights.

use serde::{Deserialize, Serialize};

use super::area::COSTS;
use super::convex::sides;
use super::grid::TILE_CELLS;
use crate::geometry::{Vec2, WORLD_LIMIT};

pub(super) const MAX_POLYGONS: usize = 1 << 12;
pub(super) const MAX_CORNERS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Shape {
    pub faces: Vec<Face>,
    pub sheets: Vec<Sheet>,
}

/// A convex polygon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Face {
    /// Anticlockwise.
    pub corners: Vec<Corner>,
    pub sheet: u16,
    pub cost: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Corner {
    pub cell: [u8; 2],
    /// The face of this tile beyond the side that starts here.
    pub across: Option<u16>,
}

/// The heights of ground that nowhere lies over itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Sheet {
    Level(f32),
    /// A height of `base + step * n` at the centre of each cell of a rectangle, row by row.
    Uneven {
        base: f32,
        step: f32,
        first: [u8; 2],
        width: u8,
        steps: Vec<u16>,
    },
}

impl Sheet {
    /// The height at a place given in cells from the tile's corner.
    pub fn height(&self, at: Vec2) -> f32 {
        match self {
            Self::Level(height) => *height,
            Self::Uneven { base, step, first, width, steps } => {
                let width = usize::from(*width);
                let between = |at: f32, first: u8, count: usize| {
                    let at = (at - 0.5 - f32::from(first)).clamp(0.0, (count - 1) as f32);
                    (at as usize, (at as usize + 1).min(count - 1), at.fract())
                };
                let (x0, x1, across) = between(at.x, first[0], width);
                let (y0, y1, along) = between(at.y, first[1], steps.len() / width);
                let blend = |a: f32, b: f32, share: f32| a + (b - a) * share;
                let row = |y: usize| blend(steps[y * width + x0].into(), steps[y * width + x1].into(), across);
                base + step * blend(row(y0), row(y1), along)
            }
        }
    }

    fn is_sound(&self) -> bool {
        let sane = |height: f32| height.abs() <= 2.0 * WORLD_LIMIT;
        match self {
            Self::Level(height) => sane(*height),
            Self::Uneven { base, step, width, steps, .. } => {
                sane(*base) && sane(*step) && !steps.is_empty() && steps.len().is_multiple_of(usize::from(*width))
            }
        }
    }
}

/// Positive if `c` is to the left of the line from `a` through `b`.
pub(super) fn cell_turn(a: [u8; 2], b: [u8; 2], c: [u8; 2]) -> i32 {
    let [a, b, c] = [a, b, c].map(|cell| cell.map(i32::from));
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

impl Face {
    pub fn is_convex(&self) -> bool {
        let turns = || {
            sides(&self.corners).flat_map(|(a, b)| self.corners.iter().map(move |c| cell_turn(a.cell, b.cell, c.cell)))
        };
        turns().all(|turn| turn >= 0) && turns().any(|turn| turn > 0)
    }
}

impl Shape {
    /// A whole tile of level ground.
    pub fn open(height: f32, cost: f32) -> Self {
        let cells = [[0, 0], [TILE_CELLS, 0], [TILE_CELLS, TILE_CELLS], [0, TILE_CELLS]];
        let corners = cells.map(|cell| Corner { cell, across: None }).to_vec();
        Self { faces: vec![Face { corners, sheet: 0, cost }], sheets: vec![Sheet::Level(height)] }
    }

    /// Checks all that queries rely on.
    pub fn check(&self) -> Result<(), &'static str> {
        let require = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        require(self.faces.len() <= MAX_POLYGONS, "too many polygons")?;
        require(self.sheets.iter().all(Sheet::is_sound), "bad heights")?;
        require(self.faces.iter().all(|face| face.corners.len() <= MAX_CORNERS), "too many corners")?;
        for (face, index) in self.faces.iter().zip(0..) {
            require(usize::from(face.sheet) < self.sheets.len(), "a polygon without heights")?;
            require(COSTS.contains(&face.cost), "a cost out of range")?;
            require(face.corners.iter().flat_map(|c| c.cell).all(|x| x <= TILE_CELLS), "a corner outside the tile")?;
            require(face.is_convex(), "a polygon that is not convex")?;
            for (a, b) in sides(&face.corners) {
                let returns = |other: &Face| {
                    sides(&other.corners).any(|(c, d)| c.across == Some(index) && c.cell == b.cell && d.cell == a.cell)
                };
                let mutual = a.across.is_none_or(|other| self.faces.get(usize::from(other)).is_some_and(returns));
                require(mutual && a.cell != b.cell, "polygons that do not meet")?;
            }
        }
        Ok(())
    }
}
