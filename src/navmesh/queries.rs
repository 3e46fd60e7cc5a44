//! What users ask of a mesh, in world coordinates.

use super::search::Flood;
use super::search::graph::Graph;
use super::tiles::{PolygonId, polygon_id};
use super::{Corridor, CorridorSearch, NavMesh, NoRoute, convex, ground};
use crate::geometry::{Point, Vec2, Vec3, Vector, WORLD_LIMIT, left_of, length};

/// The cheapest line for a vehicle's centre between two places. Its corners are sharp: a driver rounds them.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    points: Vec<Point>,
    length: f32,
    cost: f32,
    complete: bool,
}

impl Route {
    /// At least two points, which follow the ground. The ends are the mesh's nearest points to those asked for.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Its length seen from above, in metres.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// Its length, with each metre weighted by the cost of its area and its slope.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// False if it only gets as near to the goal as it can.
    pub fn is_complete(&self) -> bool {
        self.complete
    }
}

/// Where a ray along the ground met the mesh's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeHit {
    point: Point,
    normal: Vector,
    distance: f32,
}

impl EdgeHit {
    /// The last point that is on the mesh.
    pub fn point(&self) -> Point {
        self.point
    }

    /// The level unit vector from the edge into the mesh; zero if the ray started off the mesh.
    pub fn normal(&self) -> Vector {
        self.normal
    }

    /// How far the ray got, seen from above, in metres.
    pub fn distance(&self) -> f32 {
        self.distance
    }
}

/// One convex polygon of a mesh, for drawing.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    outline: Vec<Point>,
    cost: f32,
}

impl Polygon {
    /// Anticlockwise seen from above. On uneven ground it has points along its sides too, to follow the heights.
    pub fn outline(&self) -> &[Point] {
        &self.outline
    }

    /// The cost of a metre.
    pub fn cost(&self) -> f32 {
        self.cost
    }
}

impl NavMesh {
    pub(super) fn plan(&self, point: impl Into<Point>) -> Vec3 {
        self.settings().up.plan(point.into().coords)
    }

    fn world(&self, point: Vec3) -> Point {
        self.settings().up.world(point).into()
    }

    /// The nearest point of the mesh that is within `within` metres of `point`, both along the ground and in
    /// height. Height counts double, so the level that `point` is on is preferred.
    pub fn nearest_point(&self, point: impl Into<Point>, within: f32) -> Option<Point> {
        let within = Some(within).filter(|&within| within >= 0.0)?.min(4.0 * WORLD_LIMIT);
        let graph = Graph::new(self);
        graph.locate(self.plan(point), within, within + graph.tolerance()).map(|spot| self.world(spot.at))
    }

    /// Goes straight along the ground from `from` towards `to`, whose height is ignored. `None` if the way is clear.
    pub fn cast_ray(&self, from: impl Into<Point>, to: impl Into<Point>) -> Option<EdgeHit> {
        let (graph, from, to) = (Graph::new(self), self.plan(from), self.plan(to).xy());
        let start = graph.locate(from, 0.0, self.settings().vertical_reach());
        let Some(start) = start.filter(|_| to.iter().all(|x| x.abs() <= 4.0 * WORLD_LIMIT)) else {
            return Some(EdgeHit { point: self.world(from), normal: Vector::zeros(), distance: 0.0 });
        };
        let walk = graph.walk(start.polygon, from.xy(), to, &mut Vec::new());
        (walk.share < 1.0).then(|| {
            let at = from.xy().lerp(&to, walk.share);
            let inward = convex::sides(graph.cell(walk.polygon).corners).map(|(a, b)| (a, left_of(b - a).normalize()));
            let facing = inward.filter(|(_, normal)| normal.dot(&(to - from.xy())) < 0.0);
            let nearest = facing.min_by(|a, b| a.1.dot(&(at - a.0)).total_cmp(&b.1.dot(&(at - b.0))));
            EdgeHit {
                point: self.world(graph.ground(walk.polygon, at)),
                normal: self.settings().up.world(nearest.map_or(Vec2::zeros(), |side| side.1).push(0.0)),
                distance: length(at - from.xy()),
            }
        })
    }

    /// A point within `radius` metres of `from` that can be reached from it, spread evenly over such ground. The
    /// same seed gives the same point. `None` if `from` is off the mesh. The radius may be infinite.
    pub fn random_point(&self, from: impl Into<Point>, radius: f32, seed: u64) -> Option<Point> {
        /// Draws after which the start itself will do.
        const DRAWS: usize = 64;
        let graph = Graph::new(self);
        let start = graph.snap(self.plan(from)).filter(|_| radius >= 0.0)?;
        let (centre, radius) = (start.at.xy(), radius.min(4.0 * WORLD_LIMIT));
        let touches = |id| length(convex::nearest(graph.cell(id).corners, centre) - centre) <= radius;
        let (mut flood, mut triangles, mut total) = (Flood::new(start.polygon), Vec::new(), 0.0);
        while let Some(polygon) = flood.next(&graph, touches) {
            let near = (0..2).fold(graph.cell(polygon).corners.to_vec(), |outline, axis| {
                let outline = convex::clipped(&outline, |at| radius + (at - centre)[axis]);
                convex::clipped(&outline, |at| radius - (at - centre)[axis])
            });
            for pair in near.windows(2).skip(1) {
                total += f64::from(convex::turn(near[0], pair[0], pair[1]).max(0.0));
                triangles.push((total, polygon, [near[0], pair[0], pair[1]]));
            }
        }
        let mut rng = fastrand::Rng::with_seed(seed);
        let draws = (0..DRAWS).filter_map(|_| {
            let (share, u, v) = (rng.f64() * total, rng.f32().sqrt(), rng.f32());
            let &(_, polygon, [a, b, c]) = triangles.get(triangles.partition_point(|triangle| triangle.0 < share))?;
            Some(graph.ground(polygon, a + (b - a + (c - b) * v) * u))
        });
        Some(self.world({ draws }.find(|at| length(at.xy() - centre) <= radius).unwrap_or(start.at)))
    }

    /// The cheapest route between two points, each within the mesh's [`reach`](super::BakeSettings::reach). It
    /// takes any [link](super::NavLink), whether or not a vehicle could.
    pub fn route(&self, from: impl Into<Point>, to: impl Into<Point>) -> Result<Route, NoRoute> {
        CorridorSearch::new(self.plan(from), self.plan(to))
            .leaping(self.leaps())
            .finish(self)
            .map(|corridor| self.route_of(corridor))
    }

    /// Like [`route`](Self::route), but if the goal cannot be reached it leads to the nearest point that can.
    pub fn route_or_nearest(&self, from: impl Into<Point>, to: impl Into<Point>) -> Result<Route, NoRoute> {
        let search = CorridorSearch::new(self.plan(from), self.plan(to)).leaping(self.leaps()).or_nearest(true);
        search.finish(self).map(|corridor| self.route_of(corridor))
    }

    fn route_of(&self, Corridor { points, length, cost, complete, .. }: Corridor) -> Route {
        Route { points: points.into_iter().map(|point| self.world(point)).collect(), length, cost, complete }
    }

    fn polygon_ids(&self) -> impl Iterator<Item = PolygonId> {
        self.tiles.all().zip(0..).flat_map(|(tile, slot)| (0..tile.len()).map(move |index| polygon_id(slot, index)))
    }

    /// Every polygon, for drawing.
    pub fn polygons(&self) -> impl Iterator<Item = Polygon> {
        let graph = Graph::new(self);
        self.polygon_ids().map(move |id| {
            let cell = graph.cell(id);
            let outline = convex::sides(cell.corners).flat_map(|(a, b)| self.draped(&graph, id, a, b)).collect();
            Polygon { outline, cost: cell.cost }
        })
    }

    /// The mesh's edge as short lines, each with the mesh on its left, for drawing.
    pub fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        let graph = Graph::new(self);
        self.polygon_ids().flat_map(move |id| {
            let mut lines = Vec::new();
            ground::walls(&graph, id, |a, b| {
                let points: Vec<_> = self.draped(&graph, id, a, b).chain([self.world(graph.ground(id, b))]).collect();
                lines.extend(points.windows(2).map(|pair| [pair[0], pair[1]]));
            });
            lines
        })
    }

    /// Points on a polygon's ground from `a` to just short of `b`.
    fn draped(&self, graph: &Graph, id: PolygonId, a: Vec2, b: Vec2) -> impl Iterator<Item = Point> {
        const SPACING_CELLS: f32 = 6.0;
        let spacing = SPACING_CELLS * self.settings().cell_size;
        let count = if graph.level(id).is_some() { 1.0 } else { (length(b - a) / spacing).ceil() };
        (0..count as usize).map(move |i| self.world(graph.ground(id, a + (b - a) * (i as f32 / count))))
    }
}
