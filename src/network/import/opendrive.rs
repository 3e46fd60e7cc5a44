//! OpenDRIVE. `xodr` works out the lanes' shapes; the priorities and the timings are inferred.

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::Vector3;
use xodr::{Direction, LaneId, LaneType, Layer, SpeedLimit};

use super::origin_for;
use crate::error::Result;
use crate::geometry::{Side, Vec2, Vec3, length};
use crate::network::draw::turn_between;
use crate::network::lane::{Lane, Turn};
use crate::network::layout::{LIMITS, Layout, WIDTHS};
use crate::network::rules::{JunctionControl, Sign};
use crate::xml::Document;

/// The metres of lane in all, and of one road or curve, beyond which a file is refused before it is sampled.
const MOST_LANE_METRES: f64 = 2.0e7;
const LONGEST_ROAD: f64 = 1.0e5;
/// In m/s: where a file gives no limit, and where it says that there is none.
const DEFAULT_LIMIT: f32 = 13.9;
const NO_LIMIT: f32 = 42.0;
/// A lane that is never this many metres wide is paint, and where it is narrower a car is on its neighbour.
const NARROWEST: f32 = 2.0;
/// Lanes are beside each other if their middles are within this many metres of their mean width apart.
const ABREAST: f32 = 1.0;
/// A way through a junction has at most this many pieces, and a lane at most this many such ways.
const MOST_PIECES: usize = 32;
const MOST_TURNS: usize = 32;
/// The numbers of the German catalogue, which most files use whatever their country.
const TRAFFIC_LIGHT: &str = "1000001";
const SIGNS: [(&str, Sign); 4] =
    [("205", Sign::GiveWay), ("206", Sign::Stop), ("301", Sign::Priority), ("306", Sign::Priority)];

pub(super) fn read(document: &Document) -> Result<Layout> {
    let (origin, side) = survey(document)?;
    let text = recentred(document, origin)?;
    let file = xodr::load_str(&text).map_err(|cause| document.fault(cause))?;
    let mut reader = Reader {
        file: &file,
        layout: Layout { side, origin: origin.into(), ..Layout::default() },
        streets: BTreeMap::new(),
    };
    reader.pave();
    reader.connect();
    reader.regulate();
    Ok(reader.layout)
}

/// Refuses a file that would take too long to sample, and finds its origin and the side that it drives on.
fn survey(document: &Document) -> Result<(Vector3<f64>, Side)> {
    let (mut places, mut side, mut road, mut metres) = (Vec::new(), Side::Right, 0.0, 0.0);
    document.walk(|element| {
        let length = || match element.number("length", None)? {
            length if (0.0..=LONGEST_ROAD).contains(&length) => Ok(length),
            length => Err(element.fault(format!("length: must be from 0 to {LONGEST_ROAD} m, not {length}"))),
        };
        match (element.depth, element.name()) {
            (1, b"road") => {
                road = length()?;
                side = if element.text("rule")?.as_deref() == Some("LHT") { Side::Left } else { side };
            }
            (_, b"geometry") => {
                metres += length()?;
                places.push(Vector3::new(element.number("x", None)?, element.number("y", None)?, 0.0));
                element.number("hdg", None)?;
            }
            (_, b"lane") => metres += road,
            _ => {}
        }
        let cause = || format!("the file has more than {} km of lanes", MOST_LANE_METRES / 1000.0);
        if metres > MOST_LANE_METRES { Err(element.fault(cause())) } else { Ok(()) }
    })?;
    Ok((origin_for(places.into_iter()), side))
}

/// The text with its roads moved to `origin`, since `xodr` gives `f32`; and without its objects, which are not read
/// and could repeat without end.
fn recentred(document: &Document, origin: Vector3<f64>) -> Result<String> {
    let (mut text, mut done) = (String::with_capacity(document.text.len()), 0);
    document.walk(|element| {
        let tag = match element.name() {
            b"geometry" => {
                let [s, x, y, heading, length] =
                    ["s", "x", "y", "hdg", "length"].map(|name| element.number(name, Some(0.0)));
                let (x, y) = (x? - origin.x, y? - origin.y);
                format!(r#"geometry s="{}" x="{x}" y="{y}" hdg="{}" length="{}""#, s?, heading?, length?)
            }
            b"repeat" => "repeat".into(),
            _ => return Ok(()),
        };
        let end = if document.text[element.span.clone()].ends_with("/>") { "/>" } else { ">" };
        text.extend([&document.text[done..element.span.start], "<", &tag, end]);
        done = element.span.end;
        Ok(())
    })?;
    Ok(text + &document.text[done..])
}

struct Reader<'a> {
    file: &'a xodr::RoadNetwork,
    layout: Layout,
    /// Our lane for each of the file's that is outside junctions.
    streets: BTreeMap<usize, u32>,
}

fn is_for_cars(lane: &xodr::Lane) -> bool {
    let is_barred = matches!(lane.kind, LaneType::Bus | LaneType::Taxi | LaneType::Shared | LaneType::Bidirectional);
    lane.kind.is_drivable() && !is_barred && lane.layer == Layer::Permanent && widest(lane) >= NARROWEST
}

fn widest(lane: &xodr::Lane) -> f32 {
    lane.widths.iter().copied().fold(lane.width, f32::max)
}

impl<'a> Reader<'a> {
    fn junction_of(&self, lane: LaneId) -> Option<&'a str> {
        self.file.road(self.file.road_lane(lane)?.road)?.junction()
    }

    /// The lane's points in the direction of travel, less the ends at which it tapers away.
    fn points(lane: &xodr::Lane) -> Vec<Vec3> {
        let points = lane.center.points();
        let is_wide = |index: &usize| lane.widths.get(*index).is_none_or(|&width| width >= NARROWEST);
        let (first, last) = ((0..points.len()).find(is_wide), (0..points.len()).rfind(is_wide));
        let kept = &points[first.unwrap_or(0)..=last.unwrap_or(points.len() - 1)];
        let mut points = Vec::from_iter(kept.iter().map(|point| Vec3::from(point.to_array())));
        if lane.direction == Direction::Backward {
            points.reverse();
        }
        points
    }

    fn limit(&self, lane: &xodr::Lane) -> Option<f32> {
        Some(match self.file.speed_limit_at(lane.id, 0.5 * lane.center.length())? {
            SpeedLimit::Max(speed) => speed.clamp(*LIMITS.start(), *LIMITS.end()),
            SpeedLimit::Unlimited => NO_LIMIT,
        })
    }

    fn pave(&mut self) {
        let mut sections = BTreeMap::<_, Vec<(i32, u32)>>::new();
        for lane in self.file.lanes().iter().filter(|lane| is_for_cars(lane)) {
            let Some(place) = self.file.road_lane(lane.id).filter(|_| self.junction_of(lane.id).is_none()) else {
                continue;
            };
            let name = format!(
                "{}/{}/{}",
                self.file.road(place.road).map_or("", |road| road.od_id()),
                place.section,
                place.od_id
            );
            let (width, limit) = (widest(lane).min(*WIDTHS.end()), self.limit(lane).unwrap_or(DEFAULT_LIMIT));
            let own = self.layout.push(Lane { name, ..Lane::new(Self::points(lane), Vec2::x(), width, limit) });
            self.streets.insert(lane.id.0, own);
            let is_backward = lane.direction == Direction::Backward;
            let from_the_right = if is_backward { -place.od_id } else { place.od_id };
            sections.entry((place.road.0, place.section, is_backward)).or_default().push((from_the_right, own));
        }
        for mut lanes in sections.into_values() {
            lanes.sort_unstable();
            for pair in lanes.windows(2) {
                let (right, left) = (&self.layout[pair[0].1], &self.layout[pair[1].1]);
                let (short, long) = if right.length() < left.length() { (right, left) } else { (left, right) };
                let middle = short.at(0.5 * short.length()).0.at;
                if length(long.at(long.project(middle)).0.at - middle) < 0.5 * (right.width + left.width) + ABREAST {
                    self.layout.set_abreast(&[pair[0].1, pair[1].1]);
                }
            }
        }
    }

    fn connect(&mut self) {
        let mut junctions = BTreeMap::new();
        for (id, from) in self.streets.clone() {
            for (pieces, to) in self.ways_on(LaneId(id)) {
                let bridge = turn_between(&self.layout[from], &self.layout[to]);
                let points = pieces.iter().flat_map(|piece| Self::points(piece));
                // Lanes that follow on directly may still merge, so all that enter one lane make a junction.
                let key = pieces.first().map_or((None, to), |piece| (self.junction_of(piece.id), 0));
                let count = junctions.len() as u32;
                let turn = Some(Turn { junction: *junctions.entry(key).or_insert(count), ..Turn::default() });
                let lane = match pieces.first() {
                    Some(first) => Lane::new(
                        points,
                        bridge.start().facing,
                        bridge.width,
                        self.limit(first).unwrap_or(bridge.limit),
                    ),
                    None => bridge,
                };
                self.layout.join(from, Lane { turn, ..lane }, to);
            }
        }
    }

    /// Each street's lane that `lane` leads to, with the lanes of the junction between.
    fn ways_on(&self, lane: LaneId) -> Vec<(Vec<&'a xodr::Lane>, u32)> {
        let (mut ways, mut open, mut seen) = (Vec::new(), vec![(lane, Vec::new())], BTreeSet::new());
        while let Some((last, pieces)) = open.pop().filter(|_| ways.len() < MOST_TURNS) {
            for next in self.file.successors(last).filter(|next| is_for_cars(next)) {
                match self.streets.get(&next.id.0) {
                    Some(&to) => ways.push((pieces.clone(), to)),
                    None if pieces.len() < MOST_PIECES && seen.insert(next.id.0) => {
                        open.push((next.id, [&pieces[..], &[next]].concat()))
                    }
                    None => {}
                }
            }
        }
        ways
    }

    fn regulate(&mut self) {
        let (mut signs, mut lit) = (BTreeMap::new(), BTreeSet::new());
        for signal in self.file.signals().iter().filter(|signal| !signal.invalidated) {
            for lane in signal.lanes.iter().filter_map(|&lane| self.approach(lane)) {
                lit.extend((signal.dynamic && signal.kind == TRAFFIC_LIGHT).then_some(lane));
                signs.extend(SIGNS.iter().find(|sign| sign.0 == signal.kind).map(|sign| (lane, sign.1)));
            }
        }
        for movements in self.layout.junctions() {
            let is_lit = movements.iter().any(|movement| lit.contains(&movement.from));
            let has_arms =
                movements.iter().any(|other| self.layout.abreast(movements[0].from).all(|lane| lane != other.from));
            let control = if is_lit && has_arms { JunctionControl::Lights } else { JunctionControl::GiveWay };
            self.layout.regulate(&movements, control, |lane| signs.get(&lane).copied());
        }
    }

    /// The street's lane whose end a signal on `lane` stands at.
    fn approach(&self, lane: LaneId) -> Option<u32> {
        let back = std::iter::successors(self.file.lane(lane), |lane| self.file.lane(*lane.predecessors.first()?));
        back.take(MOST_PIECES).find_map(|lane| self.streets.get(&lane.id.0).copied())
    }
}
