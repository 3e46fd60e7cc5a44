//! The surface and the paint of a network, for a game to draw.

use super::RoadNetwork;
use super::lane::{Lane, rank};
use super::layout::{Layout, Movement};
use crate::geometry::{Point, Vec3};

/// In metres.
const LINE_WIDTH: f32 = 0.12;
const STOP_LINE_WIDTH: f32 = 0.4;

/// Triangles that face up, wound anticlockwise. Those of a junction overlap.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RoadMesh {
    /// The corners.
    pub vertices: Vec<Point>,
    /// Three indices of corners for each triangle.
    pub triangles: Vec<[u32; 3]>,
}

/// What a [`Marking`] means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MarkingKind {
    /// The edge of the road.
    Edge,
    /// Between lanes that run the same way.
    LaneLine,
    /// Between the two directions, where cars may not overtake.
    SolidCentre,
    /// The same, where they may.
    BrokenCentre,
    /// At a light or a stop sign.
    StopLine,
    /// Where a minor road gives way.
    GiveWayLine,
    /// From kerb to kerb, where people cross.
    Crossing,
}

/// A line of paint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marking {
    /// What it means.
    pub kind: MarkingKind,
    /// Its middle, on the road's surface.
    pub points: Vec<Point>,
    /// In metres.
    pub width: f32,
}

#[derive(Default)]
struct Triangles {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Triangles {
    /// Adds `vertices`, and those of the triangles between them that have some area, each facing up.
    fn add(&mut self, vertices: Vec<Vec3>, triangles: impl Iterator<Item = [usize; 3]>) {
        /// In square metres.
        const LEAST_AREA: f32 = 1.0e-4;
        for [a, b, c] in triangles {
            let area = 0.5 * (vertices[b] - vertices[a]).xy().perp(&(vertices[c] - vertices[a]).xy());
            let corners = if area > 0.0 { [a, b, c] } else { [a, c, b] };
            self.triangles
                .extend((area.abs() > LEAST_AREA).then(|| corners.map(|corner| (self.vertices.len() + corner) as u32)));
        }
        self.vertices.extend(vertices);
    }

    fn add_lane(&mut self, lane: &Lane) {
        let count = lane.points.len();
        let quads = (1..count).flat_map(|to| [[to - 1, to, count + to], [to - 1, count + to, count + to - 1]]);
        self.add([lane.parallel(-0.5 * lane.width), lane.parallel(0.5 * lane.width)].concat(), quads);
    }

    /// A fan between the ends of the junction's streets.
    fn add_junction(&mut self, layout: &Layout, movements: &[Movement]) {
        let ends = movements.iter().flat_map(|movement| {
            let entering = &layout[movement.from];
            let leaving = layout[movement.turn].next.iter().map(|&lane| across(&layout[lane], 0.0));
            leaving.chain([across(entering, entering.length())]).flatten()
        });
        let mut rim = Vec::from_iter(ends);
        let centre = rim.iter().sum::<Vec3>() / rim.len() as f32;
        let bearing = |point: &Vec3| (point.y - centre.y).atan2(point.x - centre.x);
        rim.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
        rim.dedup();
        let count = rim.len();
        rim.push(centre);
        self.add(rim, (0..count).map(|corner| [count, corner, (corner + 1) % count]));
    }
}

/// A lane's two edges at `along`.
fn across(lane: &Lane, along: f32) -> [Vec3; 2] {
    let (pose, height) = lane.at(along);
    [0.5, -0.5].map(|share| pose.offset(0.0, share * lane.width).push(height))
}

impl RoadNetwork {
    /// The surface of every lane and junction: to draw, or to make a collider of.
    pub fn mesh(&self) -> RoadMesh {
        let mut all = Triangles::default();
        self.layout.lanes.iter().for_each(|lane| all.add_lane(lane));
        self.layout.junctions().iter().for_each(|movements| all.add_junction(&self.layout, movements));
        RoadMesh { vertices: self.in_world(all.vertices), triangles: all.triangles }
    }

    /// Every line of paint.
    pub fn markings(&self) -> Vec<Marking> {
        let (layout, mut markings) = (&*self.layout, Vec::new());
        let mut paint =
            |kind, points: Vec<Vec3>, width| markings.push(Marking { kind, points: self.in_world(points), width });
        for (lane, index) in layout.lanes.iter().zip(0..).filter(|(lane, _)| lane.turn.is_none()) {
            let edge = |side: crate::Side| lane.parallel(0.5 * side.sign() * lane.width);
            let kerbside = if lane.beside(layout.side).is_some() { MarkingKind::LaneLine } else { MarkingKind::Edge };
            paint(kerbside, edge(layout.side), LINE_WIDTH);
            // A line that two lanes share is painted once.
            let offside = match lane.derived.oncoming {
                Some(other) if other < index && layout[other].derived.oncoming == Some(index) => None,
                Some(_) => Some(if lane.overtaking { MarkingKind::BrokenCentre } else { MarkingKind::SolidCentre }),
                None => lane.beside(layout.side.other()).is_none().then_some(MarkingKind::Edge),
            };
            offside.into_iter().for_each(|kind| paint(kind, edge(layout.side.other()), LINE_WIDTH));
            let turns = lane.next.iter().filter(|&&turn| layout[turn].derived.is_contested);
            let turns = Vec::from_iter(turns.filter_map(|&turn| layout[turn].turn));
            let line = || across(lane, lane.length() - 0.5 * STOP_LINE_WIDTH).to_vec();
            if turns.iter().any(|turn| turn.must_stop || turn.light.is_some()) {
                paint(MarkingKind::StopLine, line(), STOP_LINE_WIDTH);
            } else if turns.iter().map(|turn| turn.rank).max().is_some_and(|best| best <= rank::MINOR) {
                paint(MarkingKind::GiveWayLine, line(), STOP_LINE_WIDTH);
            }
        }
        layout
            .crossings
            .iter()
            .for_each(|crossing| paint(MarkingKind::Crossing, crossing.ends.to_vec(), crossing.width));
        markings
    }

    fn in_world(&self, points: Vec<Vec3>) -> Vec<Point> {
        points.into_iter().map(|point| self.up().world(point).into()).collect()
    }
}
