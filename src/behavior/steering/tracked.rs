//! A target that a behaviour keeps its eye on.

use serde::{Deserialize, Serialize};

use crate::context::{Context, EventKind, Fault, Proposal, Sighting, Status, Target, Unreachable};
use crate::geometry::{Point, Vec2, checked_point, shifts};

/// Seconds between looks at which floor it is on.
const FLOOR_INTERVAL: f64 = 0.3;
/// The moves of a point are averaged over this many seconds. It has stopped after a pause of this many, at the most.
const DRIFT_MEMORY: f32 = 0.1;
const LONGEST_PAUSE: f32 = 1.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(in crate::behavior) struct Tracked {
    target: Target,
    /// Its loss has been reported.
    #[serde(skip)]
    gone: bool,
    /// It was on another floor when last looked at, and the time of the next look.
    #[serde(skip)]
    elsewhere: (bool, f64),
    #[serde(skip)]
    drift: Option<Drift>,
}

/// The last move of a point that the game keeps moving.
#[derive(Clone, Copy, Debug)]
struct Drift {
    to: Point,
    at: f64,
    /// Since the move before.
    seconds: f32,
    velocity: Vec2,
}

impl PartialEq for Tracked {
    fn eq(&self, other: &Self) -> bool {
        self.target == other.target
    }
}

impl Tracked {
    pub fn new(target: impl Into<Target>) -> Self {
        Self { target: target.into(), gone: false, elsewhere: (false, 0.0), drift: None }
    }

    pub fn get(&self) -> Target {
        self.target
    }

    pub fn set(&mut self, target: Target) {
        if target != self.target {
            *self = Self {
                drift: self.drift.filter(|_| self.target.is_within(Target::SMALL_MOVE, target)),
                ..Self::new(target)
            };
        }
    }

    /// Where the target is, or else why the car must stop.
    pub fn find(&mut self, context: &mut Context) -> Result<Sighting, Status> {
        if matches!(self.target, Target::Point(point) if checked_point("target", point).is_err()) {
            return Err(Status::Faulted(Fault::BadIntent));
        }
        let found = context.locate(self.target);
        if !std::mem::replace(&mut self.gone, found.is_none()) && self.gone {
            context.emit(EventKind::TargetGone);
        }
        found.ok_or(Status::Unreachable(Unreachable::TargetGone))
    }

    /// The same, where a point that the game keeps moving has the velocity of its moves.
    pub fn follow(&mut self, context: &mut Context) -> Result<Sighting, Status> {
        let (mut seen, now) = (self.find(context)?, context.time());
        if let Target::Point(to) = self.target {
            let drift = self.drift.get_or_insert(Drift { to, at: now, seconds: 0.0, velocity: Vec2::zeros() });
            let seconds = (now - drift.at) as f32;
            if to != drift.to && seconds > 0.0 {
                let velocity = context.up().plan(to - drift.to).xy() / seconds;
                let velocity = drift.velocity.lerp(&velocity, (seconds / DRIFT_MEMORY).min(1.0));
                *drift = Drift { to, at: now, seconds, velocity };
            } else if seconds > (2.0 * drift.seconds).min(LONGEST_PAUSE) {
                drift.velocity = Vec2::zeros();
            }
            seen.plan_velocity = drift.velocity;
        }
        Ok(seen)
    }

    /// Whether the target, which is where it was `seen`, is on a floor above or below the car's.
    pub fn is_on_another_floor(&mut self, context: &Context, seen: &Sighting) -> bool {
        if context.time() >= self.elsewhere.1 {
            self.elsewhere = (!seen.shares_floor(context), context.time() + FLOOR_INTERVAL);
        }
        self.elsewhere.0
    }
}

/// What a behaviour that keeps away from its target proposes when it cannot find it.
pub(in crate::behavior) fn without_threat(why: Status) -> Proposal {
    if matches!(why, Status::Faulted(_)) { Proposal::Stop(why) } else { Proposal::NoOpinion }
}

shifts!(Tracked: target, drift);
shifts!(Drift: to);
