//! What a game reads of lanes and lights.

use serde::{Deserialize, Serialize};

use super::{Light, RoadNetwork};
use crate::geometry::{Point, Side};

/// Names a lane of a [`RoadNetwork`]. It stays the same when the network is saved and loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LaneId(pub(crate) u32);

/// Names a signal of a [`RoadNetwork`], likewise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SignalId(pub(super) u32);

/// A lane of a street from one junction to the next, or a turn through a junction.
#[derive(Clone, Copy)]
pub struct Lane<'a> {
    pub(super) network: &'a RoadNetwork,
    pub(super) index: u32,
}

/// A place in the middle of a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LanePlace {
    /// The lane.
    pub lane: LaneId,
    /// The metres from its start.
    pub along: f32,
    /// The point on the road.
    pub position: Point,
    /// The way that traffic runs there, in radians.
    pub heading: f32,
}

/// One light, for a game to draw. A lane has one for each turn that leads on from it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SignalHead {
    /// The signal that works it.
    pub signal: SignalId,
    /// Which light it is in that one's [`Program`](super::Program).
    pub index: usize,
    /// The middle of its stop line, on the lane that comes up to it.
    pub line: LanePlace,
    /// The turn that it is for.
    pub turn: LaneId,
    /// The side that this goes to, unless it is straight on.
    pub arrow: Option<Side>,
    /// What it shows.
    pub light: Light,
}

impl<'a> Lane<'a> {
    pub(super) fn record(&self) -> &'a super::lane::Lane {
        &self.network.layout[self.index]
    }

    /// Which lane it is.
    pub fn id(&self) -> LaneId {
        LaneId(self.index)
    }

    /// Its street's name, or its id in the file that it came from. It may be empty.
    pub fn name(&self) -> &'a str {
        &self.record().name
    }

    /// Its middle, in the direction of travel.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Point> + use<'a> {
        let up = self.network.up();
        self.record().points.iter().map(move |&point| up.world(point).into())
    }

    /// In metres, on the map.
    pub fn length(&self) -> f32 {
        self.record().length()
    }

    /// In metres.
    pub fn width(&self) -> f32 {
        self.record().width
    }

    /// In m/s.
    pub fn speed_limit(&self) -> f32 {
        self.record().limit
    }

    /// Whether it leads through a junction.
    pub fn is_turn(&self) -> bool {
        self.record().turn.is_some()
    }

    /// Whether the game has [closed](RoadNetwork::set_closed) it.
    pub fn is_closed(&self) -> bool {
        self.network.is_closed(self.index)
    }

    /// The lanes that lead on from its end.
    pub fn next(&self) -> impl ExactSizeIterator<Item = LaneId> + use<'a> {
        self.record().next.iter().copied().map(LaneId)
    }

    /// The lane on this side of it that runs the same way.
    pub fn beside(&self, side: Side) -> Option<LaneId> {
        self.record().beside(side).map(LaneId)
    }

    /// The lane beside it that runs the other way.
    pub fn oncoming(&self) -> Option<LaneId> {
        self.record().derived.oncoming.map(LaneId)
    }

    /// The place that is `along` metres from its start, or else its nearer end.
    pub fn place(&self, along: f32) -> LanePlace {
        let along = if along > 0.0 { along.min(self.length()) } else { 0.0 };
        let (pose, height) = self.record().at(along);
        LanePlace {
            lane: self.id(),
            along,
            position: self.network.up().point(pose.at, height),
            heading: pose.heading(),
        }
    }
}

impl std::fmt::Debug for Lane<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Lane").field("id", &self.id()).field("name", &self.name()).finish_non_exhaustive()
    }
}

impl RoadNetwork {
    /// Every light, as it is at this time of the drivers' [clock](crate::Drivers::time). They come in a fixed order.
    pub fn signal_heads(&self, time: f64) -> impl Iterator<Item = SignalHead> {
        self.lanes().flat_map(move |lane| {
            lane.next().filter_map(move |turn| {
                let record = &self.layout[turn.0];
                let ((signal, index), light) = (record.turn?.light?, self.light(turn.0, time)?);
                let (line, arrow) = (lane.place(lane.length()), record.turns_to());
                Some(SignalHead { signal: SignalId(signal), index: index as usize, line, turn, arrow, light })
            })
        })
    }
}
