//! The quickest lanes to a place, found a few at a time.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::task::Poll;

use super::{RoadNetwork, Spot};
use crate::geometry::{Side, length};

/// The work of looking on from one lane.
const LANE_WORK: u32 = 6;
/// In seconds: a change of lane, and one with too little room.
const CHANGE_COST: f32 = 1.5;
const CRAMPED_COST: f32 = 25.0;
/// The same for each radian of a turn, for giving way, and for a light.
const TURN_COST: f32 = 1.8;
const GIVING_WAY_COST: f32 = 1.5;
const LIGHT_COST: f32 = 8.0;
/// And for a lane that is used both ways.
const SHARED_COST: f32 = 8.0;
/// And for each of its own widths by which a vehicle would cut a corner, beyond the first this many.
const CUTTING_COST: f32 = 90.0;
const MOST_CUTTING_COST: f32 = 400.0;
const FREE_CUT: f32 = 0.6;
/// And for a lane that it has given up waiting for, or is too wide for.
const SHUNNED_COST: f32 = 240.0;
/// To turn back in the street is a last resort for those who keep the rules, and quick for those who don't.
const TURNING_BACK_COST: (f32, f32) = (3000.0, 12.0);
/// No route is slower than the straight line at this many m/s, unless the vehicle is.
const LAWFUL_SPEED: f32 = 30.0;

/// The vehicle that a route is for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rider {
    /// In metres.
    pub turning_radius: f32,
    pub width: f32,
    /// The least road that a change of lane takes, and what it keeps clear of changes before the end of a lane.
    pub change: f32,
    pub reserve: f32,
    pub top_speed: f32,
    pub is_lawless: bool,
    pub shunned: Option<u32>,
}

impl Rider {
    /// The seconds that entering a lane costs it, besides driving along that.
    pub fn toll(&self, network: &RoadNetwork, lane: u32) -> f32 {
        let record = &network.layout[lane];
        let is_shunned = self.shunned == Some(lane) || record.width < self.width && record.turn.is_none();
        let toll = network.delay(lane)
            + if record.derived.is_shared { SHARED_COST } else { 0.0 }
            + if is_shunned { SHUNNED_COST } else { 0.0 };
        let Some(turn) = record.turn else { return toll };
        let waiting = match () {
            _ if self.is_lawless || !record.derived.is_contested => 0.0,
            _ if turn.light.is_some() => LIGHT_COST,
            _ if turn.rank < super::lane::rank::MAJOR_NEAR => GIVING_WAY_COST * f32::from(1 + u8::from(turn.must_stop)),
            _ => 0.0,
        };
        let cut = (record.cut(self.turning_radius) / self.width - FREE_CUT).max(0.0);
        toll + waiting + TURN_COST * record.derived.angle.abs() + (CUTTING_COST * cut).min(MOST_CUTTING_COST)
    }

    fn seconds(&self, network: &RoadNetwork, lane: u32, metres: f32) -> f32 {
        metres.max(0.0) / if self.is_lawless { self.top_speed } else { network.layout[lane].limit.min(self.top_speed) }
    }
}

/// How a lane of a route is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Ahead(u32),
    Sideways(u32),
}

impl Stage {
    pub fn lane(self) -> u32 {
        let (Self::Ahead(lane) | Self::Sideways(lane)) = self;
        lane
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Found {
    /// The lanes after the first.
    pub stages: Vec<Stage>,
    /// How far along the last one the goal is; `None` if the car must first turn back on that.
    pub goal: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Start,
    To(Stage),
    TurnBack,
    Arrive,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// Where the car comes onto the lane.
    entry: Spot,
    /// The changes of lane that it has made on this street.
    changes: u8,
    /// It came onto this street part of the way along.
    is_partway: bool,
    cost: f32,
    step: Step,
    before: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Search {
    rider: Rider,
    /// Any of these will do.
    goals: Vec<Spot>,
    nodes: Vec<Node>,
    /// By the bits of the estimate, which order as it does.
    open: BinaryHeap<Reverse<(u32, u32)>>,
    done: BTreeSet<(u32, u8, bool)>,
}

impl Search {
    pub fn new(rider: Rider, start: Spot, goals: Vec<Spot>) -> Self {
        let first = Node { entry: start, changes: 0, is_partway: true, cost: 0.0, step: Step::Start, before: 0 };
        Self { rider, goals, nodes: vec![first], open: [Reverse((0, 0))].into(), done: BTreeSet::new() }
    }

    pub fn advance(&mut self, network: &RoadNetwork, work: &mut u32) -> Poll<Option<Found>> {
        while *work > 0 {
            let Some(Reverse((_, index))) = self.open.pop() else { return Poll::Ready(None) };
            let node = self.nodes[index as usize];
            if matches!(node.step, Step::Arrive) {
                return Poll::Ready(Some(self.trace(node)));
            }
            *work = work.saturating_sub(LANE_WORK);
            if self.done.insert((node.entry.lane, node.changes, node.is_partway)) {
                self.expand(network, Node { before: index, ..node });
            }
        }
        Poll::Pending
    }

    /// `node` names itself as the one before.
    fn expand(&mut self, network: &RoadNetwork, node: Node) {
        /// More changes than this on one street would only be to and fro.
        const MOST_CHANGES: u8 = 7;
        let (rider, layout, Spot { lane, along }) = (self.rider, &*network.layout, node.entry);
        let record = &layout[lane];
        let needed = along + f32::from(node.changes) * rider.change + rider.reserve;
        let until = |end: f32| {
            let shortfall = if node.changes == 0 { 0.0 } else { ((needed - end) / rider.change).max(0.0) };
            node.cost + rider.seconds(network, lane, end - along) + CRAMPED_COST * shortfall
        };
        // A change of lane can reach back into the junction before, and not back past the car.
        let least =
            if node.is_partway && node.changes > 0 { needed - 0.5 * rider.change - rider.reserve } else { along };
        let goals = self.goals.iter().filter(|goal| goal.lane == lane && goal.along >= least);
        if let Some(entry) = goals.copied().next() {
            self.add(network, Node { entry, cost: until(entry.along), step: Step::Arrive, ..node });
        }
        for &next in record.next.iter().filter(|_| !node.is_partway || record.length() >= least) {
            let (entry, step) = (Spot { lane: next, along: 0.0 }, Step::To(Stage::Ahead(next)));
            let cost = until(record.length()) + rider.toll(network, next);
            self.add(network, Node { entry, changes: 0, is_partway: false, cost, step, ..node });
        }
        let sides = [Side::Left, Side::Right].into_iter().filter(|_| node.changes < MOST_CHANGES);
        for next in sides.filter_map(|side| record.beside(side)) {
            let (entry, step) = (Spot { lane: next, along }, Step::To(Stage::Sideways(next)));
            // The more room there is, the likelier a gap.
            let haste = rider.change / (record.length() - along).max(rider.change);
            let cost = node.cost
                + CHANGE_COST * (1.0 + 4.0 * haste)
                + (rider.toll(network, next) - 0.5 * network.delay(lane)).max(0.0);
            self.add(network, Node { entry, changes: node.changes + 1, cost, step, ..node });
        }
        if let Some(back) = layout.way_back(lane).filter(|_| node.changes == 0) {
            let at = along.max(rider.turning_place(record.length()));
            let entry = Spot { lane: back, along: layout[back].project(record.at(at).0.at) };
            let cost = until(at) + if rider.is_lawless { TURNING_BACK_COST.1 } else { TURNING_BACK_COST.0 };
            self.add(network, Node { entry, is_partway: true, cost, step: Step::TurnBack, ..node });
            // A goal that lies further back than the place to turn in is reached from the lane's end.
            if self.goals.iter().any(|goal| layout.abreast(back).any(|lane| lane == goal.lane)) {
                let entry = Spot { lane: back, along: 0.0 };
                self.add(network, Node { entry, is_partway: false, cost: cost + 1.0, step: Step::TurnBack, ..node });
            }
        }
    }

    fn add(&mut self, network: &RoadNetwork, node: Node) {
        if network.is_closed(node.entry.lane) && !matches!(node.step, Step::Arrive) {
            return;
        }
        let here = network.layout.at(node.entry).0.at;
        let away = self.goals.iter().map(|&goal| length(network.layout.at(goal).0.at - here)).fold(f32::MAX, f32::min);
        let speed = if self.rider.is_lawless { self.rider.top_speed } else { self.rider.top_speed.min(LAWFUL_SPEED) };
        self.open.push(Reverse(((node.cost + away / speed).to_bits(), self.nodes.len() as u32)));
        self.nodes.push(node);
    }

    fn trace(&self, last: Node) -> Found {
        let mut found = Found { stages: Vec::new(), goal: Some(last.entry.along) };
        let mut node = last;
        loop {
            match node.step {
                Step::Start => break,
                Step::To(stage) => found.stages.push(stage),
                Step::TurnBack => found = Found { stages: Vec::new(), goal: None },
                Step::Arrive => {}
            }
            node = self.nodes[node.before as usize];
        }
        found.stages.reverse();
        found
    }
}

impl Rider {
    /// How far along a lane of this length it turns back, unless it is further along already: clear of the junction.
    pub fn turning_place(&self, length: f32) -> f32 {
        (2.0 * self.change).min(0.5 * length)
    }
}
