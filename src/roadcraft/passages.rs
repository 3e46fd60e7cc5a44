//! Finds the stretches of a way on which a vehicle is not within a lane of its own, and so needs a permit.

use super::knots::Knots;
use super::manner::Manner;
use super::route::Route;
use crate::geometry::Rect;
use crate::network::Layout;
use crate::traffic::IN_LANE;

/// The rank of a vehicle that leaves its lane outside a junction, which gives way to everybody.
const OUT_OF_LANE: u8 = 0;
/// A vehicle is in its lane while it keeps this many metres inside the edge; or in one too narrow for that, while it
/// strays by less than the second figure.
const EDGE: (f32, f32) = (0.1, 0.3);
/// A car waits between two passages only if it has this share of its length to spare.
const BERTH_SPARE: f32 = 0.25;

/// Distances are along the line, for the rear axle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Passage {
    /// Where the car waits for it, and where it is clear of it.
    pub from: f32,
    pub to: f32,
    /// Its first way through a junction.
    pub gate: Option<u32>,
    /// The lane that it leads into.
    pub exit: u32,
    /// It begins at a light or a stop sign, which may hold a car that has left its last junction only in part.
    pub is_controlled: bool,
}

pub(super) struct Sweep<'a> {
    pub route: &'a Route,
    pub layout: &'a Layout,
    pub knots: &'a Knots,
    /// For each station, its metres along the knots, and the vehicle and its trailers.
    pub metres: &'a [f32],
    pub bodies: &'a [Rect],
    pub manner: &'a Manner,
}

impl Sweep<'_> {
    fn is_out_of_lane(&self, station: usize) -> bool {
        let (metres, units) = (self.metres[station], self.bodies.len() / self.metres.len());
        let here = self.knots.at(metres);
        let sticks_out = |body: &Rect| {
            [-1.0, 0.0, 1.0].into_iter().any(|share| {
                let point = body.centre.offset(share * body.half.x, 0.0);
                let ahead = point - here.pose.at;
                let knot = self.knots.at(metres + ahead.norm().copysign(ahead.dot(&here.pose.facing)));
                let lane = &self.layout[knot.lane];
                let room = (0.5 * lane.width - EDGE.0 - body.half.y).max(EDGE.1 * self.manner.scale);
                !lane.derived.is_contested && knot.pose.local(point).y.abs() > room
            })
        };
        here.is_aside
            || [metres - self.manner.tail, metres + self.manner.standoff()]
                .iter()
                .any(|&metres| self.layout[self.knots.at(metres).lane].derived.is_shared)
            || self.bodies[station * units..][..units].iter().any(sticks_out)
    }
}

/// The passages up to `end`, and the rank at each station. `along` turns metres along the knots into those of the line.
pub(super) fn passages(sweep: &Sweep, along: impl Fn(f32) -> f32, end: f32) -> (Vec<Passage>, Vec<u8>) {
    let Sweep { route, layout, knots, manner, .. } = *sweep;
    let (spacing, mut ranks, mut parts) = (knots.spacing, vec![IN_LANE; sweep.metres.len()], Vec::<Passage>::new());
    if manner.is_lawless {
        return (parts, ranks);
    }
    for station in (0..ranks.len()).filter(|&station| sweep.is_out_of_lane(station)) {
        let (at, exit) = (station as f32 * spacing, knots.at(sweep.metres[station]).lane);
        ranks[station] = OUT_OF_LANE;
        match parts.last_mut().filter(|last| last.to > at - spacing) {
            Some(last) => (last.to, last.exit) = (at + spacing, exit),
            None => {
                parts.push(Passage { from: at - spacing, to: at + spacing, gate: None, exit, is_controlled: false })
            }
        }
    }
    for (leg, start) in route.legs.iter().zip(&knots.starts) {
        let lane = &layout[leg.lane];
        let Some(turn) = lane.turn.filter(|_| lane.derived.is_contested) else { continue };
        let (from, to) = (along(start - leg.from) - manner.standoff(), along(start + leg.to - leg.from) + manner.tail);
        // Its rank in the junction holds for the swing out of it too.
        let within = (from.max(0.0) / spacing) as usize + 1..((to / spacing) as usize + 1).min(ranks.len());
        let swing = ranks
            .iter()
            .skip(within.end)
            .take((manner.length() / spacing) as usize)
            .take_while(|&&rank| rank == OUT_OF_LANE);
        (within.start..within.end + swing.count()).for_each(|station| ranks[station] = turn.rank);
        let (exit, is_controlled) =
            (lane.next.first().copied().unwrap_or(leg.lane), turn.must_stop || turn.light.is_some());
        parts.push(Passage { from, to, gate: Some(leg.lane), exit, is_controlled });
    }
    parts.sort_by(|a, b| a.from.total_cmp(&b.from));
    let mut passages = Vec::<Passage>::new();
    for mut part in parts.into_iter().filter(|part| part.from < end) {
        part.to = part.to.min(end);
        match passages.last_mut().filter(|last| part.from < last.to + BERTH_SPARE * manner.length()) {
            Some(last) if part.is_controlled => {
                part.to = part.to.max(std::mem::replace(&mut last.to, part.from));
                passages.push(part);
            }
            Some(last) => {
                last.exit = if part.to > last.to { part.exit } else { last.exit };
                (last.to, last.gate) = (last.to.max(part.to), last.gate.or(part.gate));
            }
            None => passages.push(part),
        }
    }
    (passages, ranks)
}
