//! Cuts streets into edges at the places where they meet.

use std::f32::consts::TAU;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::Street;
use super::curves::part;
use crate::error::{Error, Result};
use crate::geometry::{Area, Maths, Side, Up, Vec2, Vec3, length, unit};
use crate::network::lane::{Lane, crossing};
use crate::network::layout::HEADROOM;
use crate::network::rules::JunctionControl;

/// A street that ends within this many metres of another's kerb touches it.
const TOUCHING: f32 = 0.5;
/// Meetings within this many lane widths of each other are one junction.
const JUNCTION_WIDTHS: f32 = 2.0;
/// A roundabout's lane is this many times as wide as its widest arm's, and has a limit for this many m/s² of cornering.
const RING_WIDENING: f32 = 1.5;
const RING_CORNERING: f32 = 4.0;
/// It is drawn in chords of this many radians.
const RING_CHORD: f32 = 0.1;

pub(super) struct Node {
    pub at: Vec3,
    pub control: JunctionControl,
    /// Its edges, each with the end that is here.
    pub arms: Vec<(usize, usize)>,
}

pub(super) struct Edge {
    /// Without its points.
    pub street: Street,
    pub line: Lane,
    pub is_ring: bool,
}

pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

/// A place on a street where an edge may end.
#[derive(Clone, Copy)]
struct Cut {
    street: usize,
    along: f32,
    /// The place where it meets the other street.
    at: Vec3,
}

fn point(line: &Lane, along: f32) -> Vec3 {
    let (pose, height) = line.at(along);
    pose.at.push(height)
}

fn envelope(area: Area) -> AABB<[f32; 2]> {
    AABB::from_corners(area.min.into(), area.max.into())
}

impl Graph {
    pub fn of(streets: &[Street], up: Up) -> Result<Self> {
        let line = |(index, street): (usize, &Street)| {
            let points = street.points.iter().map(|point| up.plan(point.coords));
            let line = Lane::new(points, Vec2::x(), street.lane_width, street.speed_limit);
            let cause = || format!("is shorter than it is wide, where {up:?} is up");
            (line.length() >= street.lane_width)
                .then_some(line)
                .ok_or_else(|| Error::invalid(format!("street {index}"), cause()))
        };
        let lines = streets.iter().enumerate().map(line).collect::<Result<Vec<_>>>()?;
        let mut cuts = cuts(streets, &lines);
        cuts.sort_by(|a, b| a.street.cmp(&b.street).then(a.along.total_cmp(&b.along)));
        let reach = |cut: &Cut| JUNCTION_WIDTHS * streets[cut.street].lane_width;
        let (mut nodes, node_of) = cluster(&cuts, reach);
        let mut edges = Vec::new();
        for (pair, ends) in cuts.windows(2).zip(node_of.windows(2)).filter(|(pair, _)| pair[0].street == pair[1].street)
        {
            let street = &streets[pair[0].street];
            let shortest = if ends[0] == ends[1] { TAU * reach(&pair[0]) } else { 0.0 };
            if pair[1].along - pair[0].along > shortest {
                ends.iter().enumerate().for_each(|(end, &node)| nodes[node].arms.push((edges.len(), end)));
                let line = part(&lines[pair[0].street], pair[0].along, pair[1].along);
                let street = Street { points: Vec::new(), name: street.name.clone(), ..*street };
                edges.push(Edge { street, line, is_ring: false });
            }
        }
        Ok(Self { nodes, edges })
    }

    pub fn junction_near(&self, at: Vec3, range: f32) -> Option<usize> {
        let junctions = self.nodes.iter().enumerate().filter(|(_, node)| node.arms.len() > 1);
        let near = junctions.map(|(index, node)| (index, (node.at - at).norm())).filter(|(_, away)| *away <= range);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// The point of an arm that is `metres` from its node.
    pub fn out_along(&self, (edge, end): (usize, usize), metres: f32) -> Vec3 {
        let line = &self.edges[edge].line;
        point(line, if end == 0 { metres } else { line.length() - metres })
    }

    /// Puts a ring of one-way edges in place of a node.
    pub fn make_roundabout(&mut self, node: usize, radius: f32, side: Side) -> Result<(), String> {
        let (centre, arms) = (self.nodes[node].at, std::mem::take(&mut self.nodes[node].arms));
        let mut entries = Vec::new();
        for (edge, end) in arms {
            let whole = self.edges[edge].line.length();
            if whole < 1.5 * radius {
                return Err(format!("a street is only {whole:.0} m long, and needs 1.5 times the radius"));
            }
            let at = self.out_along((edge, end), radius);
            let (from, to) = if end == 0 { (radius, whole) } else { (0.0, whole - radius) };
            self.edges[edge].line = part(&self.edges[edge].line, from, to);
            // Traffic that keeps right goes round anticlockwise.
            entries.push((-side.sign() * (at.y - centre.y).arctangent2(at.x - centre.x), self.nodes.len(), edge));
            self.nodes.push(Node { at, control: JunctionControl::GiveWay, arms: vec![(edge, end)] });
        }
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let widest = entries.iter().map(|entry| self.edges[entry.2].street.lane_width).fold(0.0, f32::max);
        let fastest = entries.iter().map(|entry| self.edges[entry.2].street.speed_limit).fold(0.0, f32::max);
        let (lane_width, speed_limit) = (RING_WIDENING * widest, (RING_CORNERING * radius).sqrt().min(fastest));
        let ring = Street {
            points: Vec::new(),
            lanes: [1, 0],
            lane_width,
            speed_limit,
            overtaking: false,
            name: String::new(),
        };
        for (&(angle, from, _), &(next, to, _)) in entries.iter().zip(entries.iter().cycle().skip(1)) {
            let (sweep, [low, high]) = ((next - angle).rem_euclid(TAU), [from, to].map(|node| self.nodes[node].at.z));
            let chords = (sweep / RING_CHORD).ceil().max(1.0);
            let points = (0..=chords as usize).map(|step| step as f32 / chords).map(|share| {
                (centre.xy() + unit(-side.sign() * (angle + share * sweep)) * radius).push(low + (high - low) * share)
            });
            self.nodes[from].arms.push((self.edges.len(), 0));
            self.nodes[to].arms.push((self.edges.len(), 1));
            let line = Lane::new(points, Vec2::x(), lane_width, speed_limit);
            self.edges.push(Edge { street: ring.clone(), line, is_ring: true });
        }
        Ok(())
    }
}

/// Every street's ends, and the places where another crosses it or ends on it.
fn cuts(streets: &[Street], lines: &[Lane]) -> Vec<Cut> {
    let segments = lines.iter().enumerate().flat_map(|(street, line)| {
        let reach = streets[street].half_width() + TOUCHING;
        line.segments().enumerate().map(move |(index, segment)| {
            GeomWithData::new(Rectangle::from_aabb(envelope(segment.area().grown(reach))), (street, index))
        })
    });
    let index = RTree::bulk_load(segments.collect());
    let near = |area: Area| index.locate_in_envelope_intersecting(envelope(area)).map(|found| found.data);
    let is_level = |cut: Cut| ((point(&lines[cut.street], cut.along).z - cut.at.z).abs() < HEADROOM).then_some(cut);
    let mut cuts = Vec::new();
    for (street, line) in lines.iter().enumerate() {
        for along in [0.0, line.length()] {
            let end = point(line, along);
            let touches = near(Area::around([end.xy()])).filter_map(|(other, segment)| {
                let (there, reach) =
                    (lines[other].along_segment(segment, end.xy()), streets[other].half_width() + TOUCHING);
                let at = point(&lines[other], there).xy().push(end.z);
                let is_itself = other == street && (there - along).abs() < TAU * reach;
                is_level(Cut { street: other, along: there, at })
                    .filter(|_| length((at - end).xy()) <= reach && !is_itself)
            });
            let mut touches = Vec::from_iter(touches);
            let away = |cut: &Cut| length((cut.at - end).xy());
            touches.sort_by(|a, b| away(a).total_cmp(&away(b)).then(a.street.cmp(&b.street)));
            let at = touches.first().map_or(end, |nearest| nearest.at);
            cuts.push(Cut { street, along, at });
            cuts.extend(touches.into_iter().map(|cut| Cut { at, ..cut }));
        }
        for (number, segment) in line.segments().enumerate() {
            for (other, theirs) in near(segment.area()).filter(|&found| found > (street, number + 1)) {
                let Some((share, _)) = crossing(&segment, &lines[other].segment(theirs)) else { continue };
                let at = line.points[number].lerp(&line.points[number + 1], share);
                if let Some(cut) =
                    is_level(Cut { street: other, along: lines[other].along_segment(theirs, at.xy()), at })
                {
                    cuts.extend([cut, Cut { street, along: line.along_segment(number, at.xy()), at }]);
                }
            }
        }
    }
    cuts
}

/// A node for each group of cuts that lie within `reach` of each other, and the node of each cut.
fn cluster(cuts: &[Cut], reach: impl Fn(&Cut) -> f32) -> (Vec<Node>, Vec<usize>) {
    let places = cuts.iter().enumerate().map(|(index, cut)| GeomWithData::new([cut.at.x, cut.at.y], index));
    let (index, mut node_of, mut nodes) = (RTree::bulk_load(places.collect()), vec![None; cuts.len()], Vec::new());
    for first in 0..cuts.len() {
        let (mut open, mut area) = (Vec::from_iter(node_of[first].is_none().then_some(first)), Area::EMPTY);
        while let Some(member) = open.pop() {
            let cut = &cuts[member];
            area = area.joined(&Area::around([cut.at.xy()]));
            for other in index.locate_within_distance([cut.at.x, cut.at.y], reach(cut).powi(2)).map(|found| found.data)
            {
                if node_of[other].is_none() && (cuts[other].at.z - cut.at.z).abs() < HEADROOM {
                    node_of[other] = Some(nodes.len());
                    open.push(other);
                }
            }
        }
        if area != Area::EMPTY {
            let at = (0.5 * (area.min + area.max)).push(cuts[first].at.z);
            nodes.push(Node { at, control: JunctionControl::default(), arms: Vec::new() });
        }
    }
    (nodes, node_of.into_iter().flatten().collect())
}
