//! Roads that are drawn as lines.

mod curves;
mod graph;
mod junction;

#[cfg(any(feature = "sumo", feature = "opendrive"))]
pub(super) use curves::turn_between;
pub(super) use curves::{curve_between, part};

use super::RoadNetwork;
use super::lane::{Lane, parallel};
use super::layout::{Crossing, LIMITS, Layout, WIDTHS};
use super::rules::{JunctionControl, Sign};
use crate::error::{Error, Result, in_range};
use crate::geometry::{Point, Side, Up, Vec2, checked_point, length};
use graph::{Edge, Graph};

const DEFAULT_LANE_WIDTH: f32 = 3.5;
/// 50 km/h.
const DEFAULT_LIMIT: f32 = 13.9;
const DEFAULT_CORNER_RADIUS: f32 = 6.0;
const MOST_LANES: u32 = 8;
/// A control, a sign or a crossing belongs to what is within this many metres of it.
const REACH: f32 = 15.0;
/// In metres.
const CROSSING_WIDTH: f32 = 3.0;
const ROUNDABOUT_RADII: std::ops::RangeInclusive<f32> = 8.0..=200.0;

/// One street of a [`StreetPlan`]: a line with lanes.
#[derive(Clone, Debug, PartialEq)]
pub struct Street {
    points: Vec<Point>,
    lanes: [u32; 2],
    lane_width: f32,
    speed_limit: f32,
    overtaking: bool,
    name: String,
}

impl Street {
    /// A street through these points, with a lane of 3.5 m each way and a limit of 13.9 m/s. Its corners are rounded.
    pub fn new(points: impl IntoIterator<Item = impl Into<Point>>) -> Result<Self> {
        let points = points.into_iter().map(|point| checked_point("a street's point", point));
        let points = points.collect::<Result<Vec<_>>>()?;
        if points.iter().all(|point| *point == points[0]) {
            return Err(Error::invalid("street", "needs two distinct points"));
        }
        let (lane_width, speed_limit) = (DEFAULT_LANE_WIDTH, DEFAULT_LIMIT);
        Ok(Self { points, lanes: [1, 1], lane_width, speed_limit, overtaking: false, name: String::new() })
    }

    /// With so many lanes `along` its line and `against` it, up to 8 each. The two directions meet at the line, and a
    /// one-way street is centred on it.
    pub fn with_lanes(self, along: u32, against: u32) -> Result<Self> {
        if along.max(against) > MOST_LANES || along + against == 0 {
            let cause =
                format!("must be from 0 to {MOST_LANES} each way and at least 1 in all, not {along} and {against}");
            return Err(Error::invalid("lanes", cause));
        }
        Ok(Self { lanes: [along, against], ..self })
    }

    /// With lanes this many metres wide.
    pub fn with_lane_width(self, metres: f32) -> Result<Self> {
        Ok(Self { lane_width: in_range("lane width", metres, WIDTHS)?, ..self })
    }

    /// With this limit, in m/s.
    pub fn with_speed_limit(self, speed: f32) -> Result<Self> {
        Ok(Self { speed_limit: in_range("speed limit", speed, LIMITS)?, ..self })
    }

    /// Whether slow cars may be passed on the oncoming lane. They may not at first; what has stopped for good always may.
    pub fn with_overtaking(self, overtaking: bool) -> Self {
        Self { overtaking, ..self }
    }

    /// With a name, which its [lanes](super::Lane::name) have too.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The metres from its line to its further kerb.
    fn half_width(&self) -> f32 {
        let [along, against] = self.lanes;
        self.lane_width
            * if along.min(against) == 0 { 0.5 * (along + against) as f32 } else { along.max(against) as f32 }
    }
}

/// Streets, and how their junctions are controlled. Junctions form wherever streets cross or touch on one level.
///
/// ```
/// use wheelman::{Side, roads::{JunctionControl, Street, StreetPlan}};
/// let roads = StreetPlan::new(Side::Right)
///     .with_street(Street::new([[-90.0, 0.0, 0.0], [90.0, 0.0, 0.0]])?.with_lanes(2, 2)?)
///     .with_street(Street::new([[0.0, 0.0, -90.0], [0.0, 0.0, 90.0]])?)
///     .with_control([0.0, 0.0, 0.0], JunctionControl::Lights)
///     .build()?;
/// assert_eq!(roads.signals().count(), 1);
/// # Ok::<(), wheelman::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct StreetPlan {
    side: Side,
    up: Up,
    corner_radius: f32,
    streets: Vec<Street>,
    controls: Vec<(Point, JunctionControl)>,
    signs: Vec<(Point, Sign)>,
    crossings: Vec<Point>,
}

impl StreetPlan {
    /// No streets yet, for traffic that keeps to this side, in a world where Y is up.
    pub fn new(side: Side) -> Self {
        let (streets, controls, signs, crossings) = Default::default();
        Self { side, up: Up::Y, corner_radius: DEFAULT_CORNER_RADIUS, streets, controls, signs, crossings }
    }

    /// For a world with another up axis.
    pub fn with_up(self, up: Up) -> Self {
        Self { up, ..self }
    }

    /// With kerbs of this radius at corners, in metres. The 6 m that it is at first suits a truck; an articulated lorry
    /// wants 10.
    pub fn with_corner_radius(self, metres: f32) -> Result<Self> {
        Ok(Self { corner_radius: in_range("corner radius", metres, 0.1..=100.0)?, ..self })
    }

    /// With one more street.
    pub fn with_street(self, street: Street) -> Self {
        self.with_streets([street])
    }

    /// With more streets.
    pub fn with_streets(mut self, streets: impl IntoIterator<Item = Street>) -> Self {
        self.streets.extend(streets);
        self
    }

    /// With a control for the junction within 15 m of a point.
    pub fn with_control(mut self, junction: impl Into<Point>, control: JunctionControl) -> Self {
        self.controls.push((junction.into(), control));
        self
    }

    /// With a sign at the end of the lane that is nearest to a point, for it and the lanes beside it.
    pub fn with_sign(mut self, lane: impl Into<Point>, sign: Sign) -> Self {
        self.signs.push((lane.into(), sign));
        self
    }

    /// With a crossing for people over the street at a point.
    pub fn with_crossing(mut self, at: impl Into<Point>) -> Self {
        self.crossings.push(at.into());
        self
    }

    /// Lays out the lanes and junctions. A control, sign or crossing that is far from any street is an error.
    pub fn build(&self) -> Result<RoadNetwork> {
        let mut graph = Graph::of(&self.streets, self.up)?;
        let mut controls = std::collections::BTreeMap::new();
        for &(at, control) in &self.controls {
            let node = graph.junction_near(self.up.plan(at.coords), REACH);
            controls.insert(node.ok_or_else(|| misplaced("control", at, "junction"))?, (at, control));
        }
        for (node, (at, control)) in controls {
            match control {
                JunctionControl::Roundabout(radius) => {
                    let radius = in_range("a roundabout's radius", radius, ROUNDABOUT_RADII)?;
                    graph.make_roundabout(node, radius, self.side).map_err(|cause| {
                        Error::invalid(format!("the roundabout at [{}, {}, {}]", at.x, at.y, at.z), cause)
                    })?;
                }
                control => graph.nodes[node].control = control,
            }
        }
        let mut layout = Layout { up: self.up, side: self.side, ..Layout::default() };
        let setbacks = junction::setbacks(&graph, self.corner_radius);
        let carriageways =
            graph.edges.iter().zip(setbacks).map(|(edge, setbacks)| self.pave(edge, setbacks, &mut layout));
        let carriageways = Vec::from_iter(carriageways);
        junction::connect(&graph, &carriageways, &mut layout);
        let invalid = |cause| Error::invalid("street plan", cause);
        layout.prepare().map_err(invalid)?;
        self.regulate(&graph, &carriageways, &mut layout)?;
        for &at in &self.crossings {
            layout.crossings.push(self.crossing(at, &layout).ok_or_else(|| misplaced("crossing", at, "street"))?);
        }
        RoadNetwork::of(layout).map_err(invalid)
    }

    /// Adds an edge's lanes, and returns those along it and those against it, each from the kerb.
    fn pave(&self, edge: &Edge, setbacks: [f32; 2], layout: &mut Layout) -> [Vec<u32>; 2] {
        let street = &edge.street;
        let line = curves::rounded(&edge.line.points, self.corner_radius + street.half_width());
        let line = Lane::new(line, Vec2::x(), 0.0, 0.0);
        let mut points = curves::part(&line, setbacks[0], line.length() - setbacks[1]).points;
        [0, 1].map(|direction| {
            let (count, width) = (street.lanes[direction], street.lane_width);
            let kerb = width * count as f32 * if street.lanes[1 - direction] == 0 { 0.5 } else { 1.0 };
            let lanes = Vec::from_iter((0..count).map(|index| {
                let points = parallel(&points, self.side.sign() * (kerb - width * (index as f32 + 0.5)));
                let lane = Lane::new(points, Vec2::x(), width, street.speed_limit);
                layout.push(Lane { name: street.name.clone(), overtaking: street.overtaking, ..lane })
            }));
            let mut from_the_right = lanes.clone();
            if self.side == Side::Left {
                from_the_right.reverse();
            }
            layout.set_abreast(&from_the_right);
            points.reverse();
            lanes
        })
    }

    fn regulate(&self, graph: &Graph, carriageways: &[[Vec<u32>; 2]], layout: &mut Layout) -> Result<()> {
        let mut signs = std::collections::BTreeMap::new();
        for (_, lanes) in graph.edges.iter().zip(carriageways).filter(|(edge, _)| edge.is_ring) {
            signs.extend(lanes[0].iter().map(|&lane| (lane, Sign::Priority)));
        }
        for &(at, sign) in &self.signs {
            let spot = layout.nearest_street(self.up.plan(at.coords), REACH);
            signs.insert(spot.ok_or_else(|| misplaced("sign", at, "street"))?.lane, sign);
        }
        for movements in layout.junctions() {
            let node = layout[movements[0].turn].turn.map_or(0, |turn| turn.junction as usize);
            layout.regulate(&movements, graph.nodes[node].control, |lane| signs.get(&lane).copied());
        }
        Ok(())
    }

    fn crossing(&self, at: Point, layout: &Layout) -> Option<Crossing> {
        let spot = layout.nearest_street(self.up.plan(at.coords), REACH)?;
        let ((pose, height), [left, right]) = (layout.at(spot), layout[spot.lane].derived.room);
        let ends = [left, -right].map(|metres| pose.offset(0.0, metres).push(height));
        (length((ends[0] - ends[1]).xy()) > 0.0).then_some(Crossing { ends, width: CROSSING_WIDTH })
    }
}

fn misplaced(what: &str, at: Point, near: &str) -> Error {
    Error::invalid(format!("the {what} at [{}, {}, {}]", at.x, at.y, at.z), format!("no {near} is within {REACH} m"))
}
