//! The surface and the paint of a network, for a game to draw.

use std::collections::BTreeSet;

use super::draw::{curve_between, part};
use super::lane::{Lane, rank};
use super::layout::{Layout, Movement};
use super::{LanePlace, RoadNetwork, Sign};
use crate::geometry::{Maths, Point, Pose, Side, Vec2, Vec3};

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

    fn add_lane(&mut self, lane: &Lane, layout: &Layout) {
        let count = lane.points.len();
        let quads = (1..count).flat_map(|to| [[to - 1, to, count + to], [to - 1, count + to, count + to - 1]]);
        self.add([Side::Right, Side::Left].map(|side| edge(lane, side, layout)).concat(), quads);
    }

    /// A fan from the middle of a junction to its rim.
    fn add_junction(&mut self, mut rim: Vec<Vec3>) {
        let count = rim.len();
        rim.push(rim.iter().sum::<Vec3>() / count as f32);
        self.add(rim, (0..count).map(|corner| [count, corner, (corner + 1) % count]));
    }
}

/// A junction's outline in pieces, each with whether it is a kerb, and not the mouth of a lane.
fn rim(layout: &Layout, movements: &[Movement]) -> Vec<(Vec<Vec3>, bool)> {
    /// Corners of one street face into the junction within this cosine of each other.
    const ONE_STREET: f32 = 0.9;
    let ends = movements.iter().flat_map(|movement| {
        let (entering, leaving) =
            (layout.abreast(movement.from), layout[movement.turn].next.iter().flat_map(|&lane| layout.abreast(lane)));
        entering.map(|lane| (lane, true)).chain(leaving.map(|lane| (lane, false)))
    });
    let corners = BTreeSet::from_iter(ends).into_iter().flat_map(|(lane, enters)| {
        let lane = &layout[lane];
        let (along, facing) = if enters { (lane.length(), lane.end().facing) } else { (0.0, -lane.start().facing) };
        across(lane, along).map(|corner| (Pose { at: corner.xy(), facing }, corner.z))
    });
    let mut corners = Vec::from_iter(corners);
    let centre = corners.iter().map(|corner| corner.0.at).sum::<Vec2>() / corners.len() as f32;
    let bearing = |corner: &(Pose, f32)| (corner.0.at.y - centre.y).arctangent2(corner.0.at.x - centre.x);
    corners.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
    let piece = |(&from, &to): (&(Pose, f32), &(Pose, f32))| match from.0.facing.dot(&to.0.facing) > ONE_STREET {
        true => (vec![from.0.at.push(from.1)], false),
        false => (curve_between(from, (to.0.reversed(), to.1)), true),
    };
    corners.iter().zip(corners.iter().cycle().skip(1)).map(piece).collect()
}

/// The parts of a lane that no crossing covers.
fn between_crossings(lane: &Lane, layout: &Layout) -> Vec<Lane> {
    let mut covered =
        Vec::from_iter(lane.derived.crossings.iter().map(|&(at, index)| (at, layout.crossings[index as usize].width)));
    covered.sort_by(|a, b| a.0.total_cmp(&b.0));
    let starts = std::iter::once(0.0).chain(covered.iter().map(|(at, width)| at + 0.5 * width));
    let ends = covered.iter().map(|(at, width)| at - 0.5 * width).chain([lane.length()]);
    starts
        .zip(ends)
        .filter(|(from, to)| from < to)
        .map(|(from, to)| {
            let mut part = Lane { left: lane.left, right: lane.right, ..part(lane, from, to) };
            part.derived.oncoming = lane.derived.oncoming;
            part
        })
        .collect()
}

/// One edge of a lane. On a banked road it is as high as that of the lane beside it, so that there is no step.
fn edge(lane: &Lane, side: Side, layout: &Layout) -> Vec<Vec3> {
    let mut points = lane.parallel(0.5 * side.sign() * lane.width);
    let Some(beside) = lane.beside(side).or(lane.derived.oncoming.filter(|_| side != layout.side)) else {
        return points;
    };
    for point in &mut points {
        let found = layout.nearest(*point, lane.width, |spot, _| (spot.lane == beside).then_some(0.0));
        point.z = found.map_or(point.z, |(spot, _)| 0.5 * (point.z + layout.at(spot).1));
    }
    points
}

/// A lane's two edges at `along`.
fn across(lane: &Lane, along: f32) -> [Vec3; 2] {
    let (pose, height) = lane.at(along);
    [0.5, -0.5].map(|share| pose.offset(0.0, share * lane.width).push(height))
}

fn sign(lane: &Lane, layout: &Layout) -> Option<Sign> {
    let turns =
        lane.next.iter().filter(|&&turn| layout[turn].derived.is_contested).filter_map(|&turn| layout[turn].turn);
    let best = turns
        .max_by_key(|turn| (turn.light.is_some(), turn.must_stop, turn.rank))
        .filter(|turn| turn.light.is_none())?;
    if best.must_stop { Some(Sign::Stop) } else { (best.rank <= rank::MINOR).then_some(Sign::GiveWay) }
}

impl RoadNetwork {
    /// The surface of every lane and junction: to draw, or to make a collider of.
    pub fn mesh(&self) -> RoadMesh {
        let mut all = Triangles::default();
        self.layout.lanes.iter().for_each(|lane| all.add_lane(lane, &self.layout));
        for movements in self.layout.junctions() {
            all.add_junction(rim(&self.layout, &movements).into_iter().flat_map(|piece| piece.0).collect());
        }
        RoadMesh { vertices: self.in_world(all.vertices), triangles: all.triangles }
    }

    /// Every line of paint.
    pub fn markings(&self) -> Vec<Marking> {
        let (layout, mut markings) = (&*self.layout, Vec::new());
        let mut paint =
            |kind, points: Vec<Vec3>, width| markings.push(Marking { kind, points: self.in_world(points), width });
        for (lane, index) in layout.lanes.iter().zip(0..).filter(|(lane, _)| lane.turn.is_none()) {
            let parts = between_crossings(lane, layout);
            let mut along = |kind, side: Side| {
                let parts = if kind == MarkingKind::Edge { std::slice::from_ref(lane) } else { &parts };
                parts.iter().for_each(|part| paint(kind, edge(part, side, layout), LINE_WIDTH));
            };
            along(
                if lane.beside(layout.side).is_some() { MarkingKind::LaneLine } else { MarkingKind::Edge },
                layout.side,
            );
            // A line that two lanes share is painted once.
            let offside = match lane.derived.oncoming {
                Some(other) if other < index && layout[other].derived.oncoming == Some(index) => None,
                Some(_) => Some(if lane.overtaking { MarkingKind::BrokenCentre } else { MarkingKind::SolidCentre }),
                None => lane.beside(layout.side.other()).is_none().then_some(MarkingKind::Edge),
            };
            offside.into_iter().for_each(|kind| along(kind, layout.side.other()));
            let is_lit = lane.next.iter().any(|&turn| layout[turn].turn.is_some_and(|turn| turn.light.is_some()));
            let kind = match sign(lane, layout) {
                Some(Sign::GiveWay) => MarkingKind::GiveWayLine,
                None if !is_lit => continue,
                _ => MarkingKind::StopLine,
            };
            paint(kind, across(lane, lane.length() - 0.5 * STOP_LINE_WIDTH).to_vec(), STOP_LINE_WIDTH);
        }
        // Lanes that only follow on from one another, as in OpenDRIVE, make junctions with no room in them.
        let kerbs = layout
            .junctions()
            .into_iter()
            .filter(|movements| movements.len() > 1)
            .flat_map(|movements| rim(layout, &movements));
        kerbs.filter(|piece| piece.1).for_each(|(points, _)| paint(MarkingKind::Edge, points, LINE_WIDTH));
        layout
            .crossings
            .iter()
            .for_each(|crossing| paint(MarkingKind::Crossing, crossing.ends.to_vec(), crossing.width));
        markings
    }

    /// The end of each lane that has to stop or to give way and has no light, for a game to put a sign by.
    pub fn signs(&self) -> impl Iterator<Item = (LanePlace, Sign)> {
        self.lanes().filter_map(|lane| Some((lane.place(lane.length()), sign(lane.record(), &self.layout)?)))
    }

    fn in_world(&self, points: Vec<Vec3>) -> Vec<Point> {
        points.into_iter().map(|point| self.up().world(point).into()).collect()
    }
}
