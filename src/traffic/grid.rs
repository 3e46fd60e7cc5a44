//! A spatial hash of areas, rebuilt each tick without allocating.

use wide::f32x4;

use crate::geometry::{Area, Vec2};

/// In metres: about as far as a car in town looks ahead.
const CELL: f32 = 32.0;
/// Room is made for this many at a time.
const SPARE: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// The area's least corner and the opposite of its greatest, so that one comparison tests an overlap.
    bounds: f32x4,
    cell: [i32; 2],
    index: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    /// By bucket.
    sorted: Vec<Entry>,
    starts: Vec<u32>,
    /// By index, where in `sorted` it is.
    places: Vec<u32>,
    /// The furthest that any area reaches from the point that it is filed under, along each axis.
    reach: Vec2,
}

#[inline]
fn cell_of(point: Vec2) -> [i32; 2] {
    /// Makes every coordinate in the world positive, so that truncating rounds down.
    const SHIFT: f32 = 65_536.0;
    [(point.x * (1.0 / CELL) + SHIFT) as i32, (point.y * (1.0 / CELL) + SHIFT) as i32]
}

#[inline]
fn bounds_of(area: &Area) -> f32x4 {
    f32x4::from_array([area.min.x, area.min.y, -area.max.x, -area.max.y])
}

impl Grid {
    /// The cells of a row have neighbouring buckets.
    #[inline]
    fn bucket(&self, [x, y]: [i32; 2]) -> usize {
        /// A prime that keeps neighbouring rows apart.
        const ROW: i32 = 7919;
        x.wrapping_add(y.wrapping_mul(ROW)) as usize & (self.starts.len() - 2)
    }

    /// Files the indices below `count` that have an area.
    #[inline]
    pub fn rebuild(&mut self, count: usize, area_of: impl Fn(usize) -> Option<Area>) {
        let cell_under = |area: &Area| cell_of(0.5 * (area.min + area.max));
        // Sized for all, so that a steady tick never allocates.
        self.starts.clear();
        self.starts.resize(count.next_power_of_two() + 1, 0);
        self.places.clear();
        self.places.reserve_exact(count.next_multiple_of(SPARE));
        self.sorted.reserve_exact(count.next_multiple_of(SPARE).saturating_sub(self.sorted.len()));
        let mut size = Area::around([Vec2::zeros()]);
        for index in 0..count {
            let bucket = area_of(index).map(|area| {
                size = size.joined(&Area { min: Vec2::zeros(), max: area.max - area.min });
                self.bucket(cell_under(&area))
            });
            bucket.into_iter().for_each(|bucket| self.starts[bucket] += 1);
            self.places.push(bucket.map_or(u32::MAX, |bucket| bucket as u32));
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.reach = 0.5 * size.max;
        self.sorted.resize(total as usize, Entry::default());
        for (index, place) in self.places.iter_mut().enumerate().rev().filter(|(_, bucket)| **bucket != u32::MAX) {
            let (start, area) = (&mut self.starts[*place as usize], area_of(index).unwrap_or_default());
            *start -= 1;
            *place = *start;
            self.sorted[*place as usize] =
                Entry { bounds: bounds_of(&area), cell: cell_under(&area), index: index as u32 };
        }
    }

    /// Gives `index` another area.
    pub fn replace(&mut self, index: usize, area: &Area) {
        let entry = self.places.get(index).and_then(|&place| self.sorted.get_mut(place as usize));
        let Some(entry) = entry else { return };
        entry.bounds = bounds_of(area);
        // It stays filed where it was, so it must be found from that cell.
        let low = Vec2::from(entry.cell.map(|cell| (cell - cell_of(Vec2::zeros())[0]) as f32 * CELL));
        self.reach = self.reach.sup(&(low - area.min)).sup(&(area.max - low - Vec2::repeat(CELL)));
    }

    /// Visits each index whose area overlaps `area`.
    #[inline]
    pub fn visit(&self, area: &Area, mut visit: impl FnMut(usize)) {
        /// Cells are told apart to within this many metres.
        const ROUNDING: f32 = 0.5;
        let reach = self.reach + Vec2::repeat(ROUNDING);
        let (low, high) = (cell_of(area.min - reach), cell_of(area.max + reach));
        let limits = f32x4::from_array([area.max.x, area.max.y, -area.min.x, -area.min.y]);
        let mut scan = |entries: &[Entry], row: Option<i32>| {
            let near = entries.iter().filter(|entry| entry.bounds.simd_le(limits).all());
            near.filter(|entry| row.is_none_or(|row| entry.cell[1] == row))
                .for_each(|entry| visit(entry.index as usize));
        };
        let [columns, rows] = [0, 1].map(|axis| (i64::from(high[axis]) - i64::from(low[axis]) + 1) as f32);
        if !(1.0..self.sorted.len() as f32).contains(&(columns * rows)) || columns < 1.0 {
            return scan(&self.sorted, None);
        }
        for row in low[1]..=high[1] {
            let (first, last) = (self.bucket([low[0], row]), self.bucket([high[0], row]));
            let (from, to) = (self.starts[first] as usize, self.starts[last + 1] as usize);
            let parts = if first <= last { [from..to, 0..0] } else { [from..self.sorted.len(), 0..to] };
            parts.into_iter().for_each(|part| scan(&self.sorted[part], Some(row)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_just_what_trying_every_area_finds() {
        let mut rng = fastrand::Rng::with_seed(3);
        let around = |rng: &mut fastrand::Rng, at: Vec2| {
            Area::around([at, at + 90.0 * Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5)])
        };
        let anywhere = |rng: &mut fastrand::Rng| {
            let at = 900.0 * Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5);
            around(rng, at)
        };
        let mut grid = Grid::default();
        for count in [0, 3, 700, 64, 200] {
            let mut areas = Vec::from_iter((0..count).map(|_| anywhere(&mut rng)));
            grid.rebuild(count, |index| Some(areas[index]));
            for index in (0..count).step_by(7) {
                areas[index] = around(&mut rng, areas[index].min);
                grid.replace(index, &areas[index]);
            }
            for _ in 0..300 {
                let (area, mut found) = (anywhere(&mut rng), Vec::new());
                grid.visit(&area, |index| found.push(index));
                found.sort_unstable();
                assert_eq!(found, Vec::from_iter((0..count).filter(|&index| areas[index].overlaps(&area))));
            }
        }
    }
}
