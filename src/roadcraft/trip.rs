//! A car on its route: where it is, what it may do, and what it does about that in each tick.

use std::collections::VecDeque;

use super::manner::Manner;
use super::neighbours::Neighbours;
use super::passages::Passage;
use super::permits::Waiting;
use super::route::{Mark, Pass, Route};
use super::speed::Limits;
use super::way::Way;
use crate::context::{Context, Custody};
use crate::geometry::{Area, OriginShift, Shift};
use crate::network::RoadNetwork;
use crate::path::Place;
use crate::traffic::{Actor, FORESIGHT, Permit, Reason, RoadUser};

/// A way is laid again when this many seconds and stations of it are left, or half that inside a passage. This many
/// stations behind the car are kept, so that the new line is the old one where the car is.
const LEAST_WAY: (f32, f32) = (9.0, 130.0);
const KEPT_STATIONS: f32 = 30.0;
/// A car is in its lane within this many widths of its line, and this cosine.
const IN_LANE: (f32, f32) = (0.4, 0.95);
/// What moves on at this many m/s is being followed, and not waited for.
const FOLLOWING_SPEED: f32 = 0.2;
/// What it shows must hold for this many seconds.
const SHOWN_FOR: f32 = 0.7;
/// Behind a car that stands, it looks only this often, in seconds.
const QUEUING_INTERVAL: f32 = 1.5;
/// It has left a passage within this many stations of its end.
const LEAVING: f32 = 0.5;

#[derive(Clone, Debug)]
pub(super) struct Trip {
    pub route: Route,
    pub way: Way,
    pub place: Place,
    /// The first passage that it has not left.
    pub next: usize,
    /// The orders of its permits, for that passage and those after it.
    pub orders: VecDeque<f64>,
    pub limits: Limits,
    pub waiting: Waiting,
    pub neighbours: Neighbours,
    /// The speed that it is asking of the core, and how fast that is growing.
    pub speed: f32,
    pub gaining: f32,
    /// Seconds until it next looks round, and next thinks of another lane.
    pub until_look: f32,
    pub until_passing: f32,
}

impl Trip {
    pub fn begin(route: Route, here: Mark, manner: Manner, network: &RoadNetwork, context: &mut Context) -> Self {
        let way = Way::lay(&route, here, &network.layout, manner, context);
        let place = way.line.project(context.motion.pose.at, way.find(here));
        let ((orders, limits, neighbours), waiting) = (Default::default(), Waiting::new(&manner, context));
        let (next, speed) =
            (way.passages.partition_point(|passage| passage.to <= place.along), context.motion.speed.max(0.0));
        Self {
            route,
            way,
            place,
            next,
            orders,
            limits,
            waiting,
            neighbours,
            speed,
            gaining: 0.0,
            until_look: 0.0,
            until_passing: 0.0,
        }
    }

    pub fn along(&self) -> f32 {
        self.place.along
    }

    pub fn mark(&self) -> Mark {
        self.way.mark(self.along())
    }

    pub fn manner(&self) -> &Manner {
        &self.way.manner
    }

    pub fn passages(&self) -> &[Passage] {
        &self.way.passages[self.next..]
    }

    /// The first passage that it has no permit for.
    pub fn wanted(&self) -> Option<&Passage> {
        self.passages().get(self.orders.len())
    }

    /// Where it will stop, if nothing is in its way.
    pub fn intended(&self) -> f32 {
        self.wanted().map_or(self.way.end, |passage| passage.from)
    }

    /// Whether its nose is over the line.
    pub fn has_entered(&self, passage: &Passage) -> bool {
        self.along() > passage.from + self.manner().standoff() - self.manner().nose
    }

    pub fn is_in_passage(&self) -> bool {
        self.passages().first().is_some_and(|passage| self.has_entered(passage))
    }

    pub fn is_yet_to_end(&self, pass: &Pass) -> bool {
        self.along() < self.way.find(pass.start) + pass.parts.iter().sum::<f32>()
    }

    pub fn is_in_lane(&self, context: &Context) -> bool {
        self.place.offset.abs() < IN_LANE.0 * self.manner().width
            && self.place.station.pose.facing.dot(&context.motion.pose.facing) > IN_LANE.1
            && context.mind.custody != Custody::Diverted
    }

    /// Moves on to where the car now is, and returns by how many metres.
    #[inline]
    pub fn follow_car(&mut self, context: &Context) -> f32 {
        let before = self.along();
        self.place = self.way.line.project(context.motion.pose.at, before + context.motion.speed * context.step());
        while self
            .passages()
            .first()
            .is_some_and(|passage| self.along() > passage.to - LEAVING * self.way.line.spacing())
        {
            self.next += 1;
            self.orders.pop_front();
        }
        self.along() - before
    }

    /// Whether less is left of it than this `share` of what it likes.
    #[inline]
    pub fn is_way_short(&self, share: f32, context: &Context) -> bool {
        let least = share * (LEAST_WAY.0 * context.motion.speed).max(LEAST_WAY.1 * self.way.line.spacing());
        !self.way.is_whole && self.way.end - self.along() < if self.is_in_passage() { 0.5 * least } else { least }
    }

    /// Lays its way again, for a route that is the same up to the car. It keeps the permits that are still for the same.
    pub fn relay(&mut self, manner: Manner, network: &RoadNetwork, context: &Context) {
        let (here, before) = (self.mark(), self.along());
        self.route.pass = self.route.pass.filter(|pass| self.is_yet_to_end(pass));
        self.route.trim(here, KEPT_STATIONS * self.way.line.spacing() + manner.length());
        let old = std::mem::replace(&mut self.way, Way::lay(&self.route, here, &network.layout, manner, context));
        self.place = self.way.line.project(context.motion.pose.at, self.way.find(here));
        let (moved, held) = (self.along() - before, &old.passages[self.next..]);
        self.next =
            self.way.passages.partition_point(|passage| passage.to - LEAVING * self.way.line.spacing() < self.along());
        let is_same = |(old, new): &(&Passage, &Passage)| {
            let is_alike =
                (old.gate, old.exit) == (new.gate, new.exit) && (old.from + moved - new.from).abs() < manner.length();
            is_alike || old.from < before && self.has_entered(new)
        };
        let kept = held.iter().zip(self.passages()).take_while(is_same).count();
        self.orders.truncate(kept);
        self.until_look = 0.0;
    }

    /// What it shows to others, in the buffers of `old`.
    pub fn as_shown(&self, old: Option<&mut RoadUser>, speed: f32, network: &RoadNetwork) -> RoadUser {
        let (manner, lane) = (self.manner(), self.route[self.mark().leg].lane);
        let mut permits = old.map(|old| std::mem::take(&mut old.permits)).unwrap_or_default();
        permits.clear();
        let held = self.passages().iter().zip(&self.orders);
        permits.extend(held.map(|(passage, &order)| Permit { to: passage.to, order, exit: passage.exit }));
        let (nearest, soon) = (self.limits.nearest(), speed + SHOWN_FOR * manner.character.acceleration);
        let stops_by = self.along() + SHOWN_FOR * soon + 0.5 * soon * soon / manner.character.braking;
        let wanted =
            self.waiting.wish.map_or(0.0, |wish| wish.stretch.1).max(permits.last().map_or(0.0, |last| last.to));
        let foreseen = self.way.swath.area((self.along(), wanted.max(self.along() + FORESIGHT * soon)));
        RoadUser {
            foreseen: foreseen.grown(manner.width),
            ground: self
                .way
                .swath
                .ground((self.along(), permits.last().map_or(stops_by, |last| last.to.max(stops_by)))),
            wished: self.waiting.wish.map_or(Area::EMPTY, |wish| self.way.swath.area(wish.stretch)),
            swath: self.way.swath.clone(),
            along: self.along(),
            permits,
            wish: self.waiting.wish,
            limit: nearest.at,
            intended: self.intended(),
            wait: nearest.wait,
            follows: nearest.recedes > FOLLOWING_SPEED,
            slows_for_bend: self.way.post(self.along()).speed < manner.cruise(network.layout[lane].limit),
            acceleration: manner.character.acceleration,
            braking: manner.character.braking,
            cruise: manner.cruise(network.layout[lane].limit),
            queue_length: manner.length() + manner.character.queue_gap,
            scale: manner.scale,
            lane,
            indicator: self.way.post(self.along()).indicator.or(self.waiting.indicator),
            is_in_lane: true,
            is_patient: self.waiting.forbearance > 0.0,
            is_current: true,
            is_news: true,
        }
    }

    /// Whether it stands in a queue that has not moved in the seconds `since` it last looked, so that nothing else matters.
    #[inline]
    pub fn is_queuing(&self, since: f32, context: &Context) -> bool {
        let ahead = self.limits.nearest().wait.filter(|wait| wait.reason == Reason::Ahead && since < QUEUING_INTERVAL);
        let is_held = |ahead: &Actor| ahead.standing > since && ahead.keeps_lane && !ahead.is_fixture();
        self.speed == 0.0
            && self.gaining <= 0.0
            && self.orders.is_empty()
            && context.actor().leave.is_none()
            && context.world.traffic.holder(ahead).is_some_and(is_held)
    }

    /// Looks round, and finds how far it may go. `elapsed` is the seconds since it last did.
    pub fn look(&mut self, elapsed: f32, network: &RoadNetwork, context: &mut Context) {
        let mut neighbours = std::mem::take(&mut self.neighbours);
        neighbours.look(self, context);
        self.review_forbearance(elapsed, &neighbours, network, context);
        self.until_passing -= elapsed;
        if self.until_passing <= 0.0 && self.is_in_lane(context) {
            self.consider_other_lanes(&mut neighbours, network, context);
        }
        self.review_permits(elapsed, &neighbours, network, context);
        self.limits = self.find_limits(&neighbours, network, context);
        self.neighbours = neighbours;
    }
}

impl Shift for Trip {
    fn shift(&mut self, by: &mut OriginShift) {
        self.way.shift(by);
        self.place.shift(by);
    }
}
