//! Ground given as a grid of heights.

use wheelman::{Point, Vector};

use crate::error::{Checked, Place, within};
use crate::reading::{Mesh, WORLD_LIMIT};

const SIDES: std::ops::RangeInclusive<usize> = 2..=2049;

#[derive(Debug)]
pub(crate) struct HeightField {
    /// Its middle, where the height is 0.
    pub at: Point,
    /// Its extent along x and z, and the metres that a height of 1 stands for.
    pub size: Vector,
    /// Each runs along +x, and they follow one another along +z.
    pub rows: Vec<Vec<f32>>,
}

impl HeightField {
    pub fn new(at: Point, size: Vector, rows: Vec<Vec<f32>>) -> Checked<Self> {
        within("the number of rows of `heights`", rows.len(), SIDES)?;
        let columns = within("the length of a row of `heights`", rows[0].len(), SIDES)?;
        for (index, row) in rows.iter().enumerate() {
            if row.len() != columns {
                return Err(format!("heights[{index}]: has {} numbers, but the first row has {columns}", row.len()));
            }
            for height in row {
                within("a height in metres", height * size.y, -WORLD_LIMIT..=WORLD_LIMIT)
                    .at(format_args!("heights[{index}]"))?;
            }
        }
        Ok(Self { at, size, rows })
    }

    /// The same surface, for drawing.
    pub fn mesh(&self) -> Mesh {
        let (rows, columns) = (self.rows.len() as u32, self.rows[0].len() as u32);
        let places =
            |rows: u32, columns: u32| (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)));
        let vertex = |(row, column): (u32, u32)| {
            let share = |index: u32, count: u32| index as f32 / (count - 1) as f32 - 0.5;
            let height = self.rows[row as usize][column as usize];
            self.at + Vector::new(share(column, columns), height, share(row, rows)).component_mul(&self.size)
        };
        let cells = places(rows - 1, columns - 1).map(|(row, column)| row * columns + column);
        let triangles = cells.flat_map(|i| [[i, i + columns, i + 1], [i + columns, i + columns + 1, i + 1]]);
        Mesh { vertices: places(rows, columns).map(vertex).collect(), triangles: triangles.collect() }
    }
}
