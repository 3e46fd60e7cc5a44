//! SUMO networks, as `netconvert` writes them.

use std::collections::BTreeMap;

use nalgebra::Vector3;

use super::origin_for;
use crate::error::Result;
use crate::geometry::{Side, Vec2, Vec3};
use crate::network::draw::turn_between;
use crate::network::lane::{Lane, Turn, rank};
use crate::network::layout::{Crossing, LIMITS, Layout, Movement, WIDTHS};
use crate::network::signals::{Light, Program};
use crate::xml::{Document, Element};

/// SUMO's own, in metres.
const DEFAULT_WIDTH: f64 = 3.2;
/// A way through a junction has at most this many pieces.
const MOST_PIECES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Function {
    Street,
    Internal,
    Crossing,
    Other,
}

struct Edge {
    id: String,
    function: Function,
    /// The junction that it leads to.
    to: String,
}

struct WrittenLane {
    id: String,
    edge: usize,
    index: u32,
    shape: Vec<Vector3<f64>>,
    width: f32,
    limit: f32,
    is_for_cars: bool,
}

struct Connection {
    /// Edges, with the lanes' indices there.
    from: (String, u32),
    to: (String, u32),
    via: Option<String>,
    light: Option<(String, u32)>,
    direction: String,
    state: String,
    offset: usize,
}

struct Logic {
    id: String,
    seconds_late: f32,
    phases: Vec<(f32, Vec<Light>)>,
    offset: usize,
}

/// The streets' lanes by edge and index, each with the junction that it leads to.
type Streets<'a> = BTreeMap<(&'a str, u32), (u32, &'a str)>;

#[derive(Default)]
struct Net {
    is_left_hand: bool,
    edges: Vec<Edge>,
    lanes: Vec<WrittenLane>,
    connections: Vec<Connection>,
    logics: Vec<Logic>,
}

pub(super) fn read(document: &Document) -> Result<Layout> {
    let mut net = Net::default();
    document.walk(|element| net.take_in(element))?;
    let origin = origin_for(net.lanes.iter().flat_map(|lane| lane.shape.iter().copied()));
    let side = if net.is_left_hand { Side::Left } else { Side::Right };
    let mut layout = Layout { side, origin: origin.into(), ..Layout::default() };
    let streets = net.pave(&mut layout);
    net.connect(&streets, document, &mut layout)?;
    reach_past_barred_lanes(&streets, &mut layout);
    Ok(layout)
}

/// A bus lane can part a street's lanes, so that a car which turns onto one side of it could not change to the other.
/// It is given a turn onto that side too.
fn reach_past_barred_lanes(streets: &Streets, layout: &mut Layout) {
    let edges = BTreeMap::from_iter(streets.iter().map(|(&(edge, _), &(lane, _))| (lane, edge)));
    for Movement { from, turn } in layout.junctions().into_iter().flatten() {
        let edge = edges[&layout[turn].next[0]];
        for (_, &(lane, _)) in streets.range((edge, 0)..=(edge, u32::MAX)) {
            let mut exits = layout.abreast(from).flat_map(|from| &layout[from].next).map(|&turn| layout[turn].next[0]);
            if !exits.any(|exit| layout.abreast(exit).any(|reached| reached == lane)) {
                drop(exits);
                layout.join(from, Lane { turn: layout[turn].turn, ..turn_between(&layout[from], &layout[lane]) }, lane);
            }
        }
    }
}

fn points(lane: &WrittenLane, layout: &Layout) -> Vec<Vec3> {
    lane.shape.iter().map(|point| (point - Vector3::from(layout.origin)).cast()).collect()
}

impl Net {
    fn take_in(&mut self, element: &Element) -> Result<()> {
        let index = |name: &str| element.number(name, None).map(|number| number as u32);
        match (element.depth, element.name()) {
            (0, _) => self.is_left_hand = matches!(element.text("lefthand")?.as_deref(), Some("true" | "1")),
            (1, b"edge") => {
                let function = match element.text("function")?.as_deref() {
                    None | Some("normal") => Function::Street,
                    Some("internal") => Function::Internal,
                    Some("crossing") => Function::Crossing,
                    Some(_) => Function::Other,
                };
                self.edges.push(Edge {
                    id: element.required("id")?,
                    function,
                    to: element.text("to")?.unwrap_or_default(),
                });
            }
            (2, b"lane") if !self.edges.is_empty() => self.lanes.push(WrittenLane::of(element, self.edges.len() - 1)?),
            (1, b"connection") => self.connections.push(Connection {
                from: (element.required("from")?, index("fromLane")?),
                to: (element.required("to")?, index("toLane")?),
                via: element.text("via")?,
                light: element
                    .text("tl")?
                    .zip(Some(element.number("linkIndex", Some(-1.0))?))
                    .and_then(|(id, index)| (index >= 0.0).then_some((id, index as u32))),
                direction: element.text("dir")?.unwrap_or_default(),
                state: element.text("state")?.unwrap_or_default(),
                offset: element.span.start,
            }),
            (1, b"tlLogic") => self.logics.push(Logic {
                id: element.required("id")?,
                seconds_late: element.number("offset", Some(0.0))? as f32,
                phases: Vec::new(),
                offset: element.span.start,
            }),
            (2, b"phase") => {
                let light =
                    |letter| light(letter).ok_or_else(|| element.fault(format!("state: {letter:?} is not a light")));
                let lights = element.required("state")?.chars().map(light).collect::<Result<_>>()?;
                let phase = (element.number("duration", None)? as f32, lights);
                self.logics.last_mut().into_iter().for_each(|logic| logic.phases.push(phase.clone()));
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds the streets and crossings.
    fn pave(&self, layout: &mut Layout) -> Streets<'_> {
        let mut streets = BTreeMap::new();
        for lane in &self.lanes {
            let (edge, points) = (&self.edges[lane.edge], points(lane, layout));
            if edge.function == Function::Crossing {
                layout.crossings.push(Crossing { ends: [points[0], points[points.len() - 1]], width: lane.width });
            } else if edge.function == Function::Street && lane.is_for_cars {
                // The stated length can be metres off, so the shape is trusted.
                let own =
                    layout.push(Lane { name: lane.id.clone(), ..Lane::new(points, Vec2::x(), lane.width, lane.limit) });
                streets.insert((&*edge.id, lane.index), (own, &*edge.to));
                // Lanes count from the kerb.
                if let Some(&(outer, _)) = lane.index.checked_sub(1).and_then(|index| streets.get(&(&*edge.id, index)))
                {
                    layout.set_abreast(&if self.is_left_hand { [own, outer] } else { [outer, own] });
                }
            }
        }
        streets
    }

    fn connect(&self, streets: &Streets<'_>, document: &Document, layout: &mut Layout) -> Result<()> {
        let mut signals = BTreeMap::new();
        for Logic { id, seconds_late, phases, offset } in &self.logics {
            let program = Program::new(phases.clone()).and_then(|program| program.with_offset(*seconds_late));
            let program = program.map_err(|cause| document.fault_at(*offset, format!("<tlLogic>: {cause}")))?;
            // Of several programs for one signal, SUMO runs the last.
            let signal = *signals.entry(&**id).or_insert(layout.signals.len());
            layout.signals.splice(signal..(signal + 1).min(layout.signals.len()), [program]);
        }
        fn key((edge, index): &(String, u32)) -> (&str, u32) {
            (edge, *index)
        }
        let by_id = BTreeMap::from_iter(self.lanes.iter().map(|lane| (&*lane.id, lane)));
        let edges = std::collections::BTreeSet::from_iter(self.edges.iter().map(|edge| &*edge.id));
        let onward = BTreeMap::from_iter(self.connections.iter().map(|link| (key(&link.from), link)));
        let major = self.connections.iter().filter(|link| matches!(&*link.state, "M" | "O"));
        let major = std::collections::BTreeSet::from_iter(major.map(|link| &*link.from.0));
        let mut junctions = BTreeMap::new();
        for link in &self.connections {
            let fault = |what: &str, id: &str| {
                document.fault_at(link.offset, format!("<connection>: there is no {what} {id:.40?}"))
            };
            if let Some(missing) = [&link.from.0, &link.to.0].into_iter().find(|edge| !edges.contains(edge.as_str())) {
                return Err(fault("edge", missing));
            }
            let (Some(&(from, junction)), Some(&(to, _))) =
                (streets.get(&key(&link.from)), streets.get(&key(&link.to)))
            else {
                continue;
            };
            let (mut pieces, mut via) = (Vec::new(), link.via.as_deref());
            while let Some(id) = via.filter(|_| pieces.len() < MOST_PIECES) {
                let piece = *by_id.get(id).ok_or_else(|| fault("lane", id))?;
                pieces.push(piece);
                via = onward.get(&(&*self.edges[piece.edge].id, piece.index)).and_then(|link| link.via.as_deref());
            }
            // Its U-turns are drawn too tight for any car.
            if link.direction.eq_ignore_ascii_case("t") || !pieces.iter().all(|piece| piece.is_for_cars) {
                continue;
            }
            let mut turn = turn_between(&layout[from], &layout[to]);
            if !pieces.is_empty() {
                let points = pieces.iter().flat_map(|piece| points(piece, layout));
                turn = Lane::new(points, layout[from].end().facing, pieces[0].width, turn.limit);
            }
            // A level crossing has a signal and no program.
            let light = link.light.as_ref().and_then(|(id, index)| Some((*signals.get(&**id)? as u32, *index)));
            let count = junctions.len() as u32;
            let (junction, must_stop) =
                (*junctions.entry(junction).or_insert(count), matches!(&*link.state, "s" | "w"));
            let rank = link.rank(major.contains(&*link.from.0), layout.side);
            let name = link.via.clone().unwrap_or_default();
            layout.join(from, Lane { name, turn: Some(Turn { junction, rank, must_stop, light }), ..turn }, to);
        }
        Ok(())
    }
}

impl Connection {
    fn rank(&self, is_on_major_road: bool, side: Side) -> u8 {
        let across = if side == Side::Right { "l" } else { "r" };
        let (is_across, is_straight) = (self.direction.eq_ignore_ascii_case(across), self.direction == "s");
        match &*self.state {
            "M" | "O" if is_straight => rank::MAJOR,
            "M" | "O" => rank::MAJOR_NEAR,
            _ if is_on_major_road => rank::MAJOR_ACROSS,
            _ if is_across => rank::MINOR_ACROSS,
            _ => rank::MINOR,
        }
    }
}

impl WrittenLane {
    fn of(element: &Element, edge: usize) -> Result<Self> {
        let point = |text: &str| match text
            .split(',')
            .map(|part| element.parse("shape", part))
            .collect::<Result<Vec<_>>>()?[..]
        {
            [x, y] => Ok(Vector3::new(x, y, 0.0)),
            [x, y, z] => Ok(Vector3::new(x, y, z)),
            _ => Err(element.fault(format!("shape: {text:.40?} is not a point"))),
        };
        let shape = element.required("shape")?.split_whitespace().map(point).collect::<Result<Vec<_>>>()?;
        if shape.is_empty() {
            return Err(element.fault("shape: has no point"));
        }
        let names_cars = |list: String| list.split_whitespace().any(|class| matches!(class, "passenger" | "all"));
        let limit = element.number("speed", None)? as f32;
        // A network that was made from OpenDRIVE keeps that one's kinds of lane, of which shoulders allow cars.
        let is_verge = matches!(
            element.text("type")?.as_deref(),
            Some("shoulder" | "border" | "none" | "stop" | "parking" | "restricted")
        );
        Ok(Self {
            id: element.required("id")?,
            edge,
            index: element.number("index", None)? as u32,
            shape,
            width: (element.number("width", Some(DEFAULT_WIDTH))? as f32).max(*WIDTHS.start()),
            limit: limit.min(*LIMITS.end()),
            is_for_cars: element.text("allow")?.is_none_or(names_cars)
                && !element.text("disallow")?.is_some_and(names_cars)
                && !is_verge
                && limit >= *LIMITS.start(),
        })
    }
}

fn light(letter: char) -> Option<Light> {
    Some(match letter {
        'r' | 'R' | 'u' => Light::Red,
        'y' | 'Y' => Light::Amber,
        'G' => Light::Green,
        'g' | 's' => Light::GiveWay,
        'o' | 'O' => Light::Off,
        _ => return None,
    })
}
