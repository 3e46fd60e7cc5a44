//! A target that a behaviour keeps its eye on.

use serde::{Deserialize, Serialize};

use crate::context::{Context, EventKind, Fault, Proposal, Sighting, Status, Target, Unreachable};
use crate::geometry::{checked_point, shifts};

/// Seconds between looks at which floor it is on.
const FLOOR_INTERVAL: f64 = 0.3;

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
}

impl PartialEq for Tracked {
    fn eq(&self, other: &Self) -> bool {
        self.target == other.target
    }
}

impl Tracked {
    pub fn new(target: impl Into<Target>) -> Self {
        Self { target: target.into(), gone: false, elsewhere: (false, 0.0) }
    }

    pub fn get(&self) -> Target {
        self.target
    }

    pub fn set(&mut self, target: Target) {
        if target != self.target {
            *self = Self::new(target);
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

shifts!(Tracked: target);
