//! Surfaces, from Wavefront OBJ or glTF.

use wheelman::gltf::Model;
use wheelman::nalgebra::Rotation3;
use wheelman::{Point, Vector};

use super::values::WORLD_LIMIT;
use crate::error::{Checked, Place, within};
use crate::polygon::{MAX_CORNERS, triangles};

const MAX_TRIANGLES: usize = 4_000_000;

#[derive(Debug, Default)]
pub(crate) struct Mesh {
    pub vertices: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
}

/// Where a mesh is put. It is scaled, then turned by `heading` radians, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placing {
    pub at: Point,
    pub heading: f32,
    pub scale: f32,
}

impl Default for Placing {
    fn default() -> Self {
        Self { at: Point::origin(), heading: 0.0, scale: 1.0 }
    }
}

impl Mesh {
    pub(crate) fn of_model(model: &Model) -> Checked<Self> {
        let (vertices, triangles) = model.triangles().map_err(|cause| cause.to_string())?;
        within("the number of triangles", triangles.len(), 0..=MAX_TRIANGLES)?;
        Ok(Self { vertices, triangles })
    }

    pub(crate) fn placed(&self, Placing { at, heading, scale }: Placing) -> Checked<Self> {
        let turn = Rotation3::from_axis_angle(&Vector::y_axis(), heading);
        let vertices: Vec<_> = self.vertices.iter().map(|vertex| at + turn * vertex.coords * scale).collect();
        let farthest = vertices.iter().map(|vertex| vertex.coords.amax()).fold(0.0, f32::max);
        within("a coordinate", farthest, 0.0..=WORLD_LIMIT)?;
        Ok(Self { vertices, triangles: self.triangles.clone() })
    }

    pub(crate) fn from_obj(text: &str) -> Checked<Self> {
        let (mut mesh, mut statement) = (Self::default(), String::new());
        for (index, line) in text.lines().chain([""]).enumerate() {
            let line = line.split('#').next().unwrap_or_default().trim_end();
            statement.extend([line.trim_end_matches('\\'), " "]);
            if !line.ends_with('\\') {
                mesh.take(&statement).at(format_args!("line {}", index + 1))?;
                statement.clear();
            }
        }
        if mesh.triangles.is_empty() {
            return Err("has no faces (`f` lines)".into());
        }
        Ok(mesh)
    }

    fn take(&mut self, statement: &str) -> Checked<()> {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => {
                let mut next = || {
                    let word = words.next().ok_or("a vertex needs x, y and z")?;
                    let number = word.parse().map_err(|_| format!("`{word:.40}` is not a number"))?;
                    within("a coordinate", number, -WORLD_LIMIT..=WORLD_LIMIT)
                };
                self.vertices.push(Point::new(next()?, next()?, next()?));
            }
            Some("f") => {
                let face = words.take(MAX_CORNERS + 1).map(|word| self.index(word)).collect::<Checked<Vec<_>>>()?;
                within("the corners of a face", face.len(), 3..=MAX_CORNERS)?;
                self.add_face(&face);
                within("the number of triangles", self.triangles.len(), 0..=MAX_TRIANGLES)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// OBJ counts from 1, or back from the latest vertex.
    fn index(&self, word: &str) -> Checked<u32> {
        let count = self.vertices.len() as i64;
        let number = word.split('/').next().and_then(|number| number.parse::<i64>().ok());
        let index = number.map(|number| if number < 0 { count + number } else { number - 1 });
        let known = index.filter(|index| (0..count).contains(index));
        known.map(|index| index as u32).ok_or_else(|| format!("there is no vertex `{word:.40}` above this face"))
    }

    fn add_face(&mut self, face: &[u32]) {
        if let [a, b, c] = *face {
            return self.triangles.push([a, b, c]);
        }
        // A fan would spill out of a concave face, so cut it as seen along its normal.
        let corners: Vec<Vector> =
            face.iter().map(|&index| self.vertices[index as usize] - self.vertices[face[0] as usize]).collect();
        let across = corners.windows(2).map(|edge| edge[0].cross(&edge[1])).sum::<Vector>().iamax();
        let flat: Vec<[f32; 2]> = corners.iter().map(|at| [at[(across + 1) % 3], at[(across + 2) % 3]]).collect();
        self.triangles.extend(triangles(&flat).into_iter().map(|triangle| triangle.map(|corner| face[corner])));
    }
}
