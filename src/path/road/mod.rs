//! The path down the middle of a road that was modelled, with its widths and banking.

mod rims;
mod rungs;

use super::{Path, PathShape};
use crate::error::{Error, Result};
use crate::geometry::{Point, Up, Vec3, checked_point};
use rungs::Ladder;

/// Why no path can be made, and where in the plan frame.
struct Flaw(&'static str, Option<Vec3>);

impl Flaw {
    fn error(self, up: Up) -> Error {
        let place = self.1.map(|at| up.world(at)).map(|at| format!("near [{:.1}, {:.1}, {:.1}] ", at.x, at.y, at.z));
        Error::invalid("road", format!("{}{}", place.unwrap_or_default(), self.0))
    }
}

impl Path {
    /// The middle of a road's surface: a loop if the road is a ring. Walls and undersides are ignored. The road may
    /// pass over itself, but one that branches, has holes or is in pieces is refused.
    ///
    /// A mesh does not say which way it is driven: see [`starting_near`](Self::starting_near) and
    /// [`reversed`](Self::reversed).
    ///
    /// ```
    /// use wheelman::{Path, Up};
    ///
    /// let corners = [[0.0, 0.0, 4.0], [90.0, 0.0, 4.0], [90.0, 0.0, -4.0], [0.0, 0.0, -4.0]];
    /// let path = Path::from_mesh(corners, &[[0, 1, 2], [0, 2, 3]], Up::Y)?.starting_near([0.0; 3]);
    /// let (left, right) = path.waypoints()[0].edges().unwrap();
    /// assert!((left + right - 8.0).abs() < 0.01);
    /// # Ok::<(), wheelman::Error>(())
    /// ```
    pub fn from_mesh(
        vertices: impl IntoIterator<Item = impl Into<Point>>,
        triangles: &[[u32; 3]],
        up: Up,
    ) -> Result<Self> {
        let planned = |vertex| checked_point("vertex", vertex).map(|at| up.plan(at.coords));
        let vertices = vertices.into_iter().map(planned).collect::<Result<Vec<_>>>()?;
        if let Some(index) = triangles.iter().flatten().find(|&&index| index as usize >= vertices.len()) {
            return Err(Error::invalid("triangles", format!("there is no vertex {index}")));
        }
        let ladder = rims::of_surface(&vertices, triangles).and_then(|rims| match &rims[..] {
            [rim] => Ladder::inside(rim),
            [outer, inner] => Ladder::between(outer, inner, true),
            _ => Err(Flaw(
                "it branches or has a hole: give each branch, such as a pit lane, a mesh of its own",
                rims.iter().min_by_key(|rim| rim.len()).map(|rim| rim[0]),
            )),
        });
        ladder.map_err(|flaw| flaw.error(up))?.path(up)
    }

    /// The middle of the road between two edges, in the direction of the first. Either may be the left one, and they
    /// need not have as many points. Both must be loops, or neither.
    pub fn from_edges(first: &Self, second: &Self, up: Up) -> Result<Self> {
        let is_loop = |edge: &Self| edge.shape() == PathShape::Loop;
        if is_loop(first) != is_loop(second) {
            return Err(Error::invalid("road", "one edge is a loop and the other is not: close both"));
        }
        let [a, b] = [first, second].map(|edge| {
            let points = edge.waypoints().iter().chain(edge.waypoints().first().filter(|_| is_loop(edge)));
            points.map(|point| up.plan(point.position().coords)).collect::<Vec<_>>()
        });
        Ladder::between(&a, &b, is_loop(first)).map_err(|flaw| flaw.error(up))?.path(up)
    }
}
