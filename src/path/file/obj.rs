//! Wavefront OBJ polylines: `v` lines, put in order by `l` lines if there are any.

use super::number::Numbers;
use super::{Fault, push, quoted};
use crate::path::chains::chains;
use crate::path::waypoints::MAX_WAYPOINTS;
use crate::path::{Path, PathShape, Waypoint};

/// Each edge may be listed by itself, and once in each direction.
const MAX_INDICES: usize = 4 * MAX_WAYPOINTS;

#[derive(Default)]
struct Model {
    vertices: Vec<Waypoint>,
    /// Vertex indices from 0, with the line that gave them.
    polylines: Vec<(usize, Vec<usize>)>,
    indices: usize,
    has_faces: bool,
    numbers: Numbers,
}

pub(super) fn read(text: &str) -> Result<Path, Fault> {
    let mut model = Model::default();
    let mut statement = String::new();
    for (index, line) in text.lines().chain([""]).enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.extend([line.trim_end_matches('\\'), " "]);
        if !line.ends_with('\\') {
            model.take(index + 1, &statement).map_err(|cause| Fault::at(index + 1, cause))?;
            statement.clear();
        }
    }
    let mut order = model.order()?;
    let place = |end: Option<&usize>| end.map(|&index| model.vertices[index].position());
    let closed = order.len() > 3 && place(order.first()) == place(order.last());
    order.truncate(order.len() - usize::from(closed));
    let path = Path::from_waypoints(order.into_iter().map(|index| model.vertices[index])).map_err(Fault::new)?;
    Ok(path.with_shape(if closed { PathShape::Loop } else { PathShape::Open }))
}

impl Model {
    fn take(&mut self, line: usize, statement: &str) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => {
                let mut next = || self.numbers.read(words.next().ok_or("a vertex needs x, y and z")?);
                let at = [next()?, next()?, next()?].map(|coordinate| coordinate as f32);
                push(&mut self.vertices, Waypoint::new(at))?;
            }
            Some("l") => {
                let indices =
                    words.take(MAX_INDICES + 1).map(|word| self.index(word)).collect::<Result<Vec<_>, _>>()?;
                self.indices += indices.len();
                if indices.len() < 2 {
                    return Err("a line needs two vertices or more".into());
                }
                if self.indices > MAX_INDICES {
                    return Err(format!("the lines name more than {MAX_INDICES} vertices"));
                }
                self.polylines.push((line, indices));
            }
            Some("f") => self.has_faces = true,
            Some("surf") => return Err("this is a NURBS surface, not a line: export only the path's edges".into()),
            Some("curv") => return Err("this is a NURBS curve: export it as a mesh of edges".into()),
            _ => {}
        }
        Ok(())
    }

    /// OBJ counts from 1, or back from the latest vertex.
    fn index(&self, word: &str) -> Result<usize, String> {
        let index = match word.split('/').next().unwrap_or_default().parse::<isize>() {
            Ok(number @ 1..) => Some(number.unsigned_abs() - 1),
            Ok(number @ ..=-1) => self.vertices.len().checked_add_signed(number),
            _ => None,
        };
        index.ok_or_else(|| format!("{} is not the number of a vertex", quoted(word)))
    }

    /// The vertices in driving order. A loop ends with its first one again.
    fn order(&self) -> Result<Vec<usize>, Fault> {
        for (line, indices) in &self.polylines {
            if let Some(index) = indices.iter().find(|&&index| index >= self.vertices.len()) {
                return Err(Fault::at(*line, format!("there is no vertex {}", index + 1)));
            }
        }
        let Some((_, first)) = self.polylines.first() else {
            if self.has_faces {
                return Err(Fault::new("is a surface, not a line: export only the path's edges"));
            }
            return Ok((0..self.vertices.len()).collect());
        };
        // Lines that follow on from each other are taken as written, so they may cross at a shared vertex.
        if self.polylines.windows(2).all(|pair| pair[0].1.last() == pair[1].1.first()) {
            let rest = self.polylines.iter().flat_map(|(_, indices)| &indices[1..]);
            return Ok(first[..1].iter().chain(rest).copied().collect());
        }
        self.chained()
    }

    /// Joins edges that come in any order and direction, as they do once a mesh has been edited.
    fn chained(&self) -> Result<Vec<usize>, Fault> {
        let edges = || {
            self.polylines.iter().flat_map(|(line, indices)| indices.windows(2).map(|edge| (*line, [edge[0], edge[1]])))
        };
        let mut lines = chains(self.vertices.len(), edges().map(|(_, edge)| edge)).map_err(|branch| Fault {
            line: edges().nth(branch.edge).map(|(line, _)| line),
            cause: format!("the line branches at vertex {}", branch.vertex + 1),
        })?;
        match &lines[..] {
            [first, second, ..] => Err(Fault::new(format!(
                "holds more than one line (vertex {} is not joined to vertex {}): join them, or export one",
                second[0] + 1,
                first[0] + 1
            ))),
            _ => Ok(lines.pop().unwrap_or_default()),
        }
    }
}
