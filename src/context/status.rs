//! What drivers report.

use std::fmt;

/// What a driver is doing. It displays as one lower-case word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// On its way.
    Driving,
    /// Standing for traffic, at a waypoint, or for want of anything to do.
    Waiting,
    /// Standing until its route is found.
    Planning,
    /// Working its way out of being stuck.
    Recovering,
    /// Somebody else has the wheel.
    Manual,
    /// It has no orders.
    Parked,
    /// Its orders are carried out.
    Arrived,
    /// It has tried and found no way on. It goes on by itself when the way clears.
    Blocked,
    /// There is no route to its goal.
    Unreachable(Unreachable),
    /// It lies on its side or its roof.
    Overturned,
    /// It has fallen off its road, or out of the world.
    Lost,
    /// Its inputs make no sense, so it brakes.
    Faulted(Fault),
}

impl Status {
    /// Whether it cannot get on just now, and will go on by itself when a way opens: it is `Blocked`, or a goal that is
    /// still there is `Unreachable`.
    pub fn is_held_up(self) -> bool {
        matches!(self, Self::Blocked | Self::Unreachable(_))
            && !matches!(self, Self::Unreachable(Unreachable::TargetGone | Unreachable::GotAway))
    }

    /// Whether it is done until the game does something: gives it orders, moves its target, or rights its car.
    pub fn is_final(self) -> bool {
        self.is_finished() && !self.is_held_up()
    }

    /// Whether the driver has done all that it can for now: it is [held up](Self::is_held_up), or its status is
    /// [final](Self::is_final).
    pub fn is_finished(self) -> bool {
        !matches!(self, Self::Driving | Self::Waiting | Self::Planning | Self::Recovering | Self::Manual)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Driving => "driving",
            Self::Waiting => "waiting",
            Self::Planning => "planning",
            Self::Recovering => "recovering",
            Self::Manual => "manual",
            Self::Parked => "parked",
            Self::Arrived => "arrived",
            Self::Blocked => "blocked",
            Self::Unreachable(_) => "unreachable",
            Self::Overturned => "overturned",
            Self::Lost => "lost",
            Self::Faulted(_) => "faulted",
        })
    }
}

/// Why a goal cannot be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unreachable {
    /// The car is not on ground that it can drive from.
    StartOffMesh,
    /// The goal is not on ground that the car can drive on.
    GoalOffMesh,
    /// No way leads from the one to the other.
    NoConnection,
    /// There is a way, but the car does not fit through it or into the goal.
    TooTight,
    /// The car or body that was its target has been removed.
    TargetGone,
    /// The target of a [`Tactic`](crate::chase::Tactic) has got away from it.
    GotAway,
    /// Its orders need roads, and the drivers have been given none.
    NoRoads,
}

/// What is wrong with a driver's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// Its chassis has been removed from the world, or disabled.
    NoChassis,
    /// Its state holds a NaN, or a number that no vehicle could have.
    BadState,
    /// Its behaviour proposed a NaN.
    BadIntent,
}

/// Something that happened to a driver in a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// It passed the waypoint with this index.
    Waypoint(usize),
    /// It finished a lap.
    #[non_exhaustive]
    Lap {
        /// How many it has now done.
        laps: u32,
        /// How long this one took, in seconds.
        seconds: f32,
    },
    /// In a race, its centre has crossed an edge of the track.
    OffTrack,
    /// In a race, it has gone back by three widths of the track.
    WrongWay,
    /// In a race, it has gone past the checkpoint with this index without going through it.
    MissedCheckpoint(usize),
    /// It has come to rest for its pit stop.
    PitStop,
    /// It stopped making progress, and began to recover.
    Stuck,
    /// The car or body that was its target has been removed.
    TargetGone,
    /// Its status became this finished one: arrived, blocked, overturned and so on. A car that keeps trying from
    /// one place says only once that it is blocked, or that its goal is unreachable.
    Finished(Status),
    /// Something happened in a chase.
    Chase(super::ChaseEvent),
}

/// How far a driver has got with its route.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub(crate) travelled: f32,
    pub(crate) remaining: f32,
    pub(crate) laps: u32,
}

impl Progress {
    /// Metres along the route since the car joined it.
    pub fn travelled(&self) -> f32 {
        self.travelled
    }

    /// Metres along the route to its end; infinite if it has none.
    pub fn remaining(&self) -> f32 {
        self.remaining
    }

    /// Laps finished.
    pub fn laps(&self) -> u32 {
        self.laps
    }
}
