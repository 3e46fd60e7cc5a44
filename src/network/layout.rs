//! All that is fixed in a network: as it is drawn, imported or saved, and with what is worked out from that.

use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};
use serde::{Deserialize, Serialize};

use super::lane::{Lane, SAME_POINT, crossing};
use super::signals::Program;
use crate::geometry::{Area, Maths, OriginShift, Pose, Rect, Shift, Side, Up, Vec2, Vec3, WORLD_LIMIT, Wall, length};

/// In metres and m/s.
pub(super) const WIDTHS: std::ops::RangeInclusive<f32> = 0.1..=100.0;
pub(super) const LIMITS: std::ops::RangeInclusive<f32> = 0.1..=1000.0;
/// Roads whose heights differ by more than this many metres are on different levels.
pub(crate) const HEADROOM: f32 = 2.5;
/// Two ways through a junction meet if they come within this share of their mean width.
const MEETING_WIDTHS: f32 = 0.85;
/// With more ways through it than this, a junction's all count as meeting.
const MOST_COMPARED: usize = 64;
/// An oncoming lane is beside a lane if at most this many metres lie between them.
const WIDEST_MEDIAN: f32 = 1.0;

/// Where people cross: from one kerb to the other, and how wide.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Crossing {
    pub ends: [Vec3; 2],
    pub width: f32,
}

impl Crossing {
    pub fn ground(&self) -> Rect {
        let (at, across) = (0.5 * (self.ends[0] + self.ends[1]).xy(), (self.ends[1] - self.ends[0]).xy());
        let facing = across.try_normalize(0.0).unwrap_or(Vec2::x());
        Rect { centre: Pose { at, facing }, half: 0.5 * Vec2::new(length(across), self.width) }
    }
}

type Index = RTree<GeomWithData<rstar::primitives::Line<[f32; 2]>, (u32, u32)>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a road network")]
pub(crate) struct Layout {
    pub version: u32,
    pub up: Up,
    pub side: Side,
    /// Where the plan frame's origin is, in the coordinates that it was made in.
    pub origin: [f64; 3],
    pub lanes: Vec<Lane>,
    pub signals: Vec<Program>,
    pub crossings: Vec<Crossing>,
    /// Every segment, with its lane and its number there.
    #[serde(skip)]
    pub(super) index: Index,
}

/// A place on a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub lane: u32,
    pub along: f32,
}

/// One way through a junction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Movement {
    pub from: u32,
    pub turn: u32,
}

impl std::ops::Index<u32> for Layout {
    type Output = Lane;

    #[inline]
    fn index(&self, lane: u32) -> &Lane {
        &self.lanes[lane as usize]
    }
}

impl Layout {
    pub fn push(&mut self, lane: Lane) -> u32 {
        self.lanes.push(lane);
        self.lanes.len() as u32 - 1
    }

    /// Joins two lanes by a way through a junction.
    pub(super) fn join(&mut self, from: u32, turn: Lane, to: u32) {
        let turn = self.push(Lane { next: vec![to], ..turn });
        self.lanes[from as usize].next.push(turn);
    }

    /// Makes `lanes` neighbours, from right to left.
    pub(super) fn set_abreast(&mut self, lanes: &[u32]) {
        for pair in lanes.windows(2) {
            self.lanes[pair[0] as usize].left = Some(pair[1]);
            self.lanes[pair[1] as usize].right = Some(pair[0]);
        }
    }

    pub fn at(&self, spot: Spot) -> (Pose, f32) {
        self[spot.lane].at(spot.along)
    }

    /// The lanes that run the same way as `lane` on this side of it, nearest first.
    pub fn beside(&self, lane: u32, side: Side) -> impl Iterator<Item = u32> + Clone {
        /// A damaged file could have them go round in a ring.
        const MOST_ABREAST: usize = 32;
        std::iter::successors(self[lane].beside(side), move |&lane| self[lane].beside(side)).take(MOST_ABREAST)
    }

    /// `lane`, and all the others of its carriageway.
    pub fn abreast(&self, lane: u32) -> impl Iterator<Item = u32> + Clone {
        std::iter::once(lane).chain(self.beside(lane, Side::Left)).chain(self.beside(lane, Side::Right))
    }

    /// The lane that a car on this one would turn back into.
    pub fn way_back(&self, lane: u32) -> Option<u32> {
        let oncoming = self.abreast(lane).find_map(|lane| self[lane].derived.oncoming)?;
        self.beside(oncoming, self.side).last().or(Some(oncoming))
    }

    /// The place with the least cost, which is its distance from `point` plus whatever `extra` adds; and that cost.
    /// Places for which `extra` gives `None`, and those beyond `range`, are passed over.
    pub fn nearest(&self, point: Vec3, range: f32, extra: impl Fn(Spot, &Pose) -> Option<f32>) -> Option<(Spot, f32)> {
        /// A metre of height counts as this many on the map.
        const HEIGHT_WEIGHT: f32 = 3.0;
        let mut best: Option<(Spot, f32)> = None;
        if !point.iter().all(|coordinate| coordinate.abs() <= 10.0 * WORLD_LIMIT) {
            return None;
        }
        for (segment, square) in self.index.nearest_neighbor_iter_with_distance_2([point.x, point.y]) {
            let (away, (lane, index)) = (square.sqrt(), segment.data);
            if away > best.map_or(range, |best| best.1.min(range)) {
                break;
            }
            let spot = Spot { lane, along: self[lane].along_segment(index as usize, point.xy()) };
            let (pose, height) = self.at(spot);
            let cost = extra(spot, &pose).map(|extra| extra + away.hypotenuse(HEIGHT_WEIGHT * (height - point.z)));
            // Ties go by number, as the order of the index is not promised.
            if let Some(cost) = cost.filter(|&cost| best.is_none_or(|best| (cost, lane) < (best.1, best.0.lane))) {
                best = Some((spot, cost));
            }
        }
        best
    }

    /// The nearest place on a street.
    pub fn nearest_street(&self, point: Vec3, range: f32) -> Option<Spot> {
        self.nearest(point, range, |spot, _| self[spot.lane].turn.is_none().then_some(0.0)).map(|found| found.0)
    }

    /// Each segment that reaches into `area`, as its lane and its number there.
    pub fn segments_in(&self, area: Area) -> impl Iterator<Item = (u32, usize)> {
        let found = self.index.locate_in_envelope_intersecting(AABB::from_corners(area.min.into(), area.max.into()));
        found.map(|segment| (segment.data.0, segment.data.1 as usize))
    }

    /// The movements of each junction.
    pub(super) fn junctions(&self) -> Vec<Vec<Movement>> {
        let mut all = std::collections::BTreeMap::<u32, Vec<Movement>>::new();
        for (lane, from) in self.lanes.iter().zip(0..).filter(|(lane, _)| lane.turn.is_none()) {
            for (turn, way) in lane.next.iter().filter_map(|&turn| Some((turn, self[turn].turn?))) {
                all.entry(way.junction).or_default().push(Movement { from, turn });
            }
        }
        all.into_values().collect()
    }

    /// The radians by which a movement turns to the left.
    pub(super) fn angle_of(&self, Movement { from, turn }: Movement) -> f32 {
        /// A lane shorter than this many metres may point anywhere.
        const TRUSTED_LENGTH: f32 = 1.0;
        let trusted = |lane: &u32| self[*lane].length() > TRUSTED_LENGTH;
        let to = self[turn].next.first().copied().filter(trusted).map_or(self[turn].end(), |to| self[to].start());
        Some(from).filter(trusted).map_or(self[turn].start(), |from| self[from].end()).angle_to(to.facing)
    }

    /// Refuses what cannot be driven, and works out all that is not saved.
    pub(super) fn prepare(&mut self) -> Result<(), String> {
        if self.lanes.is_empty() {
            return Err("has no lane that a car may use".into());
        }
        for (index, lane) in self.lanes.iter().enumerate() {
            let name = || if lane.name.is_empty() { index.to_string() } else { format!("{:?}", lane.name) };
            self.check(lane).map_err(|cause| format!("lane {}: {cause}", name()))?;
        }
        let is_sane = |crossing: &Crossing| crossing.ends.iter().all(is_in_world) && WIDTHS.contains(&crossing.width);
        if let Some(index) = self.crossings.iter().position(|crossing| !is_sane(crossing)) {
            return Err(format!("crossing {index}: its place or width is out of range"));
        }
        self.lanes.iter_mut().for_each(Lane::measure);
        self.reindex();
        for movements in self.junctions() {
            for &movement in &movements {
                let is_contested = movements.len() > MOST_COMPARED || self.is_contested(movement, &movements);
                let angle = self.angle_of(movement);
                let derived = &mut self.lanes[movement.turn as usize].derived;
                (derived.is_contested, derived.angle) = (is_contested, angle);
            }
        }
        for lane in 0..self.lanes.len() {
            self.lanes[lane].derived.oncoming = self.find_oncoming(&self.lanes[lane]);
            self.lanes[lane].derived.is_shared = self.is_shared(&self.lanes[lane]);
        }
        for lane in 0..self.lanes.len() {
            self.lanes[lane].derived.room = [Side::Left, Side::Right].map(|side| self.room(lane as u32, side));
        }
        self.place_crossings();
        Ok(())
    }

    fn check(&self, lane: &Lane) -> Result<(), String> {
        let is_apart = |pair: &[Vec3]| length((pair[1] - pair[0]).xy()) >= 0.5 * SAME_POINT;
        let mut named = lane.next.iter().chain(&lane.left).chain(&lane.right);
        let is_lit = |(signal, light): (u32, u32)| {
            self.signals.get(signal as usize).is_some_and(|program| (light as usize) < program.light_count())
        };
        Err(if !lane.points.iter().all(is_in_world) {
            format!("has a point that is not within {WORLD_LIMIT} m of the origin")
        } else if lane.points.len() < 2 || !lane.points.windows(2).any(is_apart) {
            "needs two distinct points".into()
        } else if !WIDTHS.contains(&lane.width) {
            format!("its width must be from {} to {} m, not {}", WIDTHS.start(), WIDTHS.end(), lane.width)
        } else if !LIMITS.contains(&lane.limit) {
            format!("its speed limit must be from {} to {} m/s, not {}", LIMITS.start(), LIMITS.end(), lane.limit)
        } else if let Some(missing) = named.find(|&&other| other as usize >= self.lanes.len()) {
            format!("names lane {missing}, and there is none")
        } else if !lane.turn.and_then(|turn| turn.light).is_none_or(is_lit) {
            "names a light that its signal does not have".into()
        } else {
            return Ok(());
        })
    }

    fn reindex(&mut self) {
        let segments = self.lanes.iter().zip(0..).flat_map(|(lane, id)| {
            lane.segments().zip(0..).map(move |(Wall { a, b, .. }, index)| {
                GeomWithData::new(rstar::primitives::Line::new(a.into(), b.into()), (id, index))
            })
        });
        self.index = RTree::bulk_load(segments.filter(|segment| segment.geom().from != segment.geom().to).collect());
    }

    /// Files do not name every pair of movements that meet, so that is found from the ground.
    fn is_contested(&self, movement: Movement, all: &[Movement]) -> bool {
        let lane = &self[movement.turn];
        let meets = |other: &Lane| {
            let near = MEETING_WIDTHS * 0.5 * (lane.width + other.width);
            let is_near = |a: &Wall, b: &Wall| a.distance_to(b.a).min(a.distance_to(b.b)) < near;
            let touch = |a: &Wall, b: &Wall| crossing(a, b).is_some() || is_near(a, b) || is_near(b, a);
            other.next == lane.next || lane.segments().any(|a| other.segments().any(|b| touch(&a, &b)))
        };
        lane.turn.is_some_and(|turn| turn.must_stop || turn.light.is_some())
            || all.iter().any(|other| other.from != movement.from && meets(&self[other.turn]))
    }

    fn find_oncoming(&self, lane: &Lane) -> Option<u32> {
        let is_innermost = lane.beside(self.side.other()).is_none();
        self.opposed(lane, 0.5, -self.side.sign() * lane.width).filter(|_| is_innermost)
    }

    fn is_shared(&self, lane: &Lane) -> bool {
        [0.25, 0.5, 0.75].into_iter().any(|share| self.opposed(lane, share, 0.0).is_some())
    }

    /// The street's lane that runs against `lane`, so many metres to the `left` of it at this `share` of its length.
    fn opposed(&self, lane: &Lane, share: f32, left: f32) -> Option<u32> {
        /// The cosine within which it runs the other way.
        const OPPOSED: f32 = -0.9;
        let (pose, height) = lane.at(share * lane.length());
        let is_opposed = |spot: Spot, there: &Pose| {
            (self[spot.lane].turn.is_none() && there.facing.dot(&pose.facing) < OPPOSED).then_some(0.0)
        };
        let found = self.nearest(pose.offset(0.0, left).push(height), WIDEST_MEDIAN.min(0.5 * lane.width), is_opposed);
        found.filter(|found| found.1 < HEADROOM && lane.turn.is_none()).map(|found| found.0.lane)
    }

    fn room(&self, lane: u32, side: Side) -> f32 {
        /// In a junction there is room for this many lanes on each side.
        const JUNCTION_LANES: f32 = 1.5;
        let own = &self[lane];
        if own.turn.is_some() {
            return (0.5 + JUNCTION_LANES) * own.width;
        }
        let last = self.beside(lane, side).last().unwrap_or(lane);
        let oncoming = self[last].derived.oncoming.filter(|_| side != self.side);
        let all = self.beside(lane, side).chain(oncoming.into_iter().flat_map(|lane| self.abreast(lane)));
        0.5 * own.width + all.map(|lane| self[lane].width).sum::<f32>()
    }

    fn place_crossings(&mut self) {
        let mut found = Vec::new();
        for (Crossing { ends, .. }, index) in self.crossings.iter().zip(0..) {
            let across = Wall { a: ends[0].xy(), b: ends[1].xy(), radius: 0.0 };
            for (lane, segment) in self.segments_in(across.area()) {
                let Some((share, _)) = crossing(&across, &self[lane].segment(segment)) else { continue };
                let at = ends[0].lerp(&ends[1], share);
                let along = self[lane].along_segment(segment, at.xy());
                found.extend(((self[lane].at(along).1 - at.z).abs() < HEADROOM).then_some((lane, along, index)));
            }
        }
        for (lane, along, index) in found {
            self.lanes[lane as usize].derived.crossings.push((along, index));
        }
    }
}

fn is_in_world(point: &Vec3) -> bool {
    point.iter().all(|coordinate| coordinate.abs() <= WORLD_LIMIT)
}

impl Shift for Layout {
    fn shift(&mut self, by: &mut OriginShift) {
        let points = self.lanes.iter_mut().flat_map(|lane| &mut lane.points);
        points.chain(self.crossings.iter_mut().flat_map(|crossing| &mut crossing.ends)).for_each(|at| by.in_plan(at));
        let mut step = Vec3::zeros();
        by.in_plan(&mut step);
        self.origin.iter_mut().zip(&step).for_each(|(origin, step)| *origin -= f64::from(*step));
        self.reindex();
    }
}
