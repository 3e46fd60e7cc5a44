//! A spatial hash of points, rebuilt each tick without allocating.

use crate::geometry::{Area, Vec2};

/// In metres: about as far as a car in town looks ahead.
const CELL: f32 = 32.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    /// Cell and index of each point, in the order given and then sorted by bucket.
    given: Vec<([i32; 2], u32)>,
    sorted: Vec<([i32; 2], u32)>,
    starts: Vec<u32>,
}

#[inline]
fn cell_of(point: Vec2) -> [i32; 2] {
    /// Makes every coordinate in the world positive, so that truncating rounds down.
    const SHIFT: f32 = 65_536.0;
    [(point.x * (1.0 / CELL) + SHIFT) as i32, (point.y * (1.0 / CELL) + SHIFT) as i32]
}

impl Grid {
    #[inline]
    fn bucket(&self, [x, y]: [i32; 2]) -> usize {
        /// A prime that keeps neighbouring rows apart.
        const ROW: i32 = 7919;
        x.wrapping_add(y.wrapping_mul(ROW)) as usize & (self.starts.len() - 2)
    }

    pub fn rebuild(&mut self, points: impl Iterator<Item = (usize, Vec2)>) {
        self.given.clear();
        self.given.extend(points.map(|(index, point)| (cell_of(point), index as u32)));
        self.starts.clear();
        self.starts.resize(self.given.len().next_power_of_two() + 1, 0);
        self.sorted.clone_from(&self.given);
        for &(cell, _) in &self.given {
            let bucket = self.bucket(cell);
            self.starts[bucket] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        for &entry in self.given.iter().rev() {
            let bucket = self.bucket(entry.0);
            self.starts[bucket] -= 1;
            self.sorted[self.starts[bucket] as usize] = entry;
        }
    }

    /// Visits each point in `area` once, and some near it.
    #[inline]
    pub fn visit(&self, area: &Area, mut visit: impl FnMut(usize)) {
        let (low, high) = (cell_of(area.min), cell_of(area.max));
        let cells = (0..2).map(|axis| (i64::from(high[axis]) - i64::from(low[axis]) + 1) as f32).product::<f32>();
        if 2.0 * cells > self.given.len() as f32 || self.given.is_empty() {
            return self.given.iter().for_each(|&(_, index)| visit(index as usize));
        }
        for cell in (low[1]..=high[1]).flat_map(|y| (low[0]..=high[0]).map(move |x| [x, y])) {
            let bucket = self.bucket(cell);
            let entries = &self.sorted[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
            entries.iter().filter(|entry| entry.0 == cell).for_each(|&(_, index)| visit(index as usize));
        }
    }
}
