//! A car or a moving body, as the others see it.

use std::sync::Arc;

use thin_vec::ThinVec;

use super::{Announcement, Call, Head, Lane, Leave, Predecessors, Siren, Tow, Trajectory, Wait};
use crate::control::Quarry;
use crate::geometry::{OriginShift, Rect, Shift, Vec2, shifts};
use crate::scene::{BodyId, Groups, Push};

/// A stop that begins at the limit of cornering has this much less braking, on average.
pub(crate) const CORNERING_LOSS: f32 = 0.3;
/// Slower than this many m/s, a car is standing.
const STANDING_SPEED: f32 = 0.2;
/// A driver who has stood for this many seconds, with nobody to wait for, is taken to stay.
const STALLING_TIME: f32 = 5.0;
/// A car that will go less than this share of half its width stays where it is.
const STAYING: f32 = 0.3;

/// Names a driver. Once the driver is removed the id stays invalid, even when its place is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct DriverId {
    pub(crate) slot: u32,
    pub(crate) generation: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// An empty slot, or a car whose state is not known.
    #[default]
    Absent,
    /// It publishes its trajectory, and gives way when it should.
    Cooperating,
    /// It moves as it pleases: a body, or a car in a player's hands.
    Heedless,
    /// It has no wish to move.
    Parked,
}

/// A roundabout that drivers have made up among themselves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
    pub centre: Vec2,
    pub radius: f32,
    /// 1 for anticlockwise, -1 for clockwise.
    pub turn: f32,
}

/// What changes in every tick comes first, so that a large fleet touches little memory.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(crate) struct Actor {
    /// Its footprint, facing as its nose does.
    pub body: Rect,
    /// The heights of its wheels and its roof.
    pub low: f32,
    pub high: f32,
    pub velocity: Vec2,
    pub speed: f32,
    /// The metres of its trajectory that it has done.
    pub travelled: f32,
    #[cfg(feature = "roads")]
    pub road: Option<Box<super::RoadUser>>,
    /// Its hardest braking and acceleration, in m/s².
    pub braking: f32,
    pub push: f32,
    /// How far along its trajectory it is sure to be at rest.
    pub claimed: f32,
    /// It holds all of its claim, unless that has outgrown it.
    pub head: Head,
    pub role: Role,
    pub driver: Option<DriverId>,
    pub body_id: Option<BodyId>,
    /// The room that it wants beside other cars, in metres.
    pub margin: f32,
    /// The seconds that may pass before it acts on something new.
    pub reaction: f32,
    pub turning_radius: f32,
    pub priority: i32,
    pub tag: u64,
    /// Seconds since it last moved.
    pub standing: f32,
    /// The part of those for which it has not been waiting for traffic.
    pub idling: f32,
    /// Seconds for which it has been kept waiting, which fade as it gets on. Creeping does not clear them.
    pub delayed: f32,
    /// Seconds since it last changed its way or its speed.
    pub unchanged: f32,
    /// 1 if it keeps to the left, and -1 if to the right.
    pub side: f32,
    /// The goal that it is finding its own way to.
    pub destination: Option<Vec2>,
    /// Where it means to go.
    pub trajectory: Trajectory,
    /// How far along that it has booked its turn.
    pub booked: f32,
    /// The drivers that it lets go first.
    pub predecessors: Predecessors,
    /// What it must stop for, and how far along its trajectory.
    pub wait: Option<Wait>,
    pub hold: f32,
    /// What it may do to undo a deadlock.
    pub leave: Option<Leave>,
    /// How far it means to be to the left of its line.
    pub shift: f32,
    /// Its trajectory runs on through a change of gear.
    pub is_shunting: bool,
    pub ring: Option<Ring>,
    pub lane: Lane,
    /// Those that it drives through.
    pub quarry: Option<Quarry>,
    pub exempt: ThinVec<DriverId>,
    pub groups: Groups,
    /// For a car, the moving body that it stands on; for a body, the chassis that tows it.
    pub partner: Option<BodyId>,
    /// The highest thing that it drives over, in metres.
    pub bumper: f32,
    /// In kg, and infinite if it cannot be pushed; and its longest side, in metres.
    pub mass: f32,
    pub size: f32,
    /// What it is pushing its way through just now.
    pub pushing: Push,
    pub racer: Option<Arc<Announcement>>,
    pub call: Option<Box<Call>>,
    /// It is leaving its line to get round something.
    pub is_swerving: bool,
    /// It is part of something that turns on the spot, and will queue behind nobody.
    pub orbits: bool,
    pub siren: Option<Box<Siren>>,
    /// It is pulling over or waiting for a siren.
    pub is_making_way: bool,
    pub tow: Option<Box<Tow>>,
    /// It is a trailer of its driver's.
    pub is_towed: bool,
    /// It is on its line along a road, where the rules keep it from others who are, and avoidance need not.
    pub keeps_lane: bool,
}

impl Actor {
    /// Whether it is the `quarry` or among the `exempt`.
    pub fn is_among(&self, quarry: Option<Quarry>, exempt: &[DriverId]) -> bool {
        let is_quarry = |quarry| match quarry {
            Quarry::Car(slot) => self.driver.is_some_and(|id| id.slot == slot),
            Quarry::Body(number) => self.body_id == Some(BodyId::new(number)),
        };
        quarry.is_some_and(is_quarry) || self.driver.is_some_and(|id| exempt.contains(&id))
    }

    pub fn is_chased_by(&self, other: &Self) -> bool {
        self.is_among(other.quarry, &[]) && !other.is_standing()
    }

    /// Whether it gives way to `other` when it should.
    pub fn heeds(&self, other: &Self) -> bool {
        self.role == Role::Cooperating
            && !other.is_among(self.quarry, &self.exempt)
            && self.minds(other)
            && (self.is_swerving || !self.races(other))
    }

    /// Whether `other` could be in its way at all. A ghost is not, nor its own ferry or trailer, nor what it is pushing.
    #[inline]
    pub fn minds(&self, other: &Self) -> bool {
        let is_own = || other.body_id == self.partner || other.partner.is_some() && other.partner == self.body_id;
        let is_pushed =
            self.pushing.moves(other.mass, other.size) && (other.driver.is_none() || other.role == Role::Parked);
        let is_same_rig = (self.is_towed || other.is_towed) && self.driver == other.driver;
        self.groups.meets(&other.groups) && !(is_pushed || is_same_rig || other.driver.is_none() && is_own())
    }

    /// Whether the rules of the road keep it clear of `other`.
    #[inline]
    pub fn shares_rules_with(&self, other: &Self) -> bool {
        self.keeps_lane && other.keeps_lane && !other.is_fixture()
    }

    /// Whether it is part of the scenery, for now: parked, abandoned, at its post, or stalled for good.
    pub fn is_fixture(&self) -> bool {
        let is_posted = || self.call.as_ref().is_some_and(|call| call.is_set);
        self.is_standing() && (self.role != Role::Cooperating || self.idling > STALLING_TIME || is_posted())
    }

    /// Whether it stands, and has no way to go just now.
    pub fn is_resting(&self) -> bool {
        let way = &self.trajectory;
        let is_over = way.stops && way.last().distance - self.travelled < STAYING * self.body.half.y;
        way.steps.len() == 1 || self.is_standing() && is_over || self.is_fixture()
    }

    /// What it stands waiting for.
    pub fn held_by(&self) -> Option<Wait> {
        self.wait.filter(|_| self.is_standing() && self.hold - self.travelled < self.body.half.y)
    }

    /// How far along its trajectory its claim ends. One that has been pushed needs more than it was granted.
    pub fn claim_end(&self) -> f32 {
        self.claimed.max(self.travelled + self.braking_distance())
    }

    /// Whether its claim reaches past `distance` metres from where it is.
    pub fn has_claimed(&self, distance: f32) -> bool {
        self.claimed - self.travelled > distance + STAYING * self.body.half.y
    }

    /// The seconds until it has gone `distance` further, if nothing holds it.
    pub fn time_to(&self, distance: f32) -> f32 {
        self.trajectory.time_at(self.travelled + distance) - self.trajectory.time_at(self.travelled)
    }

    /// Its footprint at the end of what it has booked: it may have to stand there.
    pub fn berth(&self) -> Rect {
        Rect { centre: self.trajectory.pose_at(self.booked.max(self.claimed)), half: self.trajectory.half }
    }

    pub fn is_standing(&self) -> bool {
        self.speed < STANDING_SPEED
    }

    pub fn braking_distance(&self) -> f32 {
        0.5 * self.speed * self.speed / self.braking
    }

    /// The distance that it covers before it can be at rest, if something new turns up.
    pub fn stopping_distance(&self) -> f32 {
        self.speed * self.reaction + self.braking_distance()
    }

    /// The same, if it is to turn as hard as it can meanwhile.
    pub fn swerving_distance(&self) -> f32 {
        self.speed * self.reaction + self.braking_distance() / (1.0 - CORNERING_LOSS)
    }

    /// The metres in which it can stop on a way. Turning onto a new one takes time and grip from its brakes.
    pub fn stopping_on(&self, is_change: bool) -> f32 {
        if is_change { self.stopping_distance() } else { self.braking_distance() }
    }
}

shifts!(Ring: ; map centre);

impl Shift for Actor {
    fn shift(&mut self, by: &mut OriginShift) {
        self.body.shift(by);
        (self.low, self.high) = (self.low + by.rise(), self.high + by.rise());
        self.destination.iter_mut().for_each(|at| by.on_map(at));
        self.trajectory.shift(by);
        self.head.hull.shift(by);
        self.ring.shift(by);
        self.lane.shift(by);
        self.racer.shift(by);
        self.tow.shift(by);
        #[cfg(feature = "roads")]
        self.road.shift(by);
    }
}
