//! What drivers report of a chase, and what they tell each other.

use serde::{Deserialize, Serialize};

use super::{Context, EventKind, Sighting};
use crate::control::Quarry;
use crate::traffic::{Actor, Call};

/// The moves that a [`Tactic`](crate::chase::Tactic) can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TacticKind {
    /// Keeps a distance behind the target.
    Tail,
    /// Draws level with it, and stays there.
    Alongside,
    /// Gets ahead of it, and brakes until it stands.
    BrakeCheck,
    /// Drives into it.
    Ram,
    /// Steers into its rear quarter, to spin it round.
    Pit,
}

/// Why a [`Tactic`](crate::chase::Tactic) failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TacticFailure {
    /// It did not get into place within its time limit.
    OutOfTime,
    /// The target got round it, swerved clear, or did not spin.
    Evaded,
    /// The target has been removed.
    TargetGone,
}

/// A driver's part in a [`Squad`](crate::chase::Squad).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SquadRole {
    /// It is the first behind the target.
    Follower,
    /// It follows too, having nowhere better to be.
    Backup,
    /// It makes for a place that the target is likely to come to, by another way.
    CutOff,
    /// It has a place in a road block.
    RoadBlock,
    /// It has a side of the box round a slow target.
    Box,
}

/// Something that happened to a driver in a chase.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ChaseEvent {
    /// Its move has worked.
    Succeeded(TacticKind),
    /// Its move has not.
    Failed(TacticKind, TacticFailure),
    /// Its PIT has made contact. Success or failure follows.
    Struck,
    /// It has taken this role in its squad.
    Assigned(SquadRole),
    /// Every car of its road block is in place. Only one of them says so.
    RoadBlockFormed,
    /// The target stands, and is shut in. Only one of the squad says so.
    BoxedIn,
    /// A target that was shut in is moving again, or is free to.
    BrokeOut,
    /// It has the target in sight, or has been told where that is.
    Spotted,
    /// It has lost sight of the target, and makes for the last known place.
    LostSight,
    /// It has been to the last known place, and searches the ways that lead on.
    Searching,
    /// Its search is over.
    GaveUp,
}

impl Sighting {
    /// Names it to avoidance and on the radio, unless it is a mere point.
    pub(crate) fn quarry(&self) -> Option<Quarry> {
        self.driver.map(|id| Quarry::Car(id.slot)).or(self.body.map(|id| Quarry::Body(id.number())))
    }

    pub(crate) fn shares_floor(&self, context: &Context) -> bool {
        context.is_on_floor_of(self.at().push(self.height))
    }

    /// The distance between its footprint and that of the car that is looking.
    pub(crate) fn gap(&self, context: &Context) -> f32 {
        context.spec().footprint(&context.motion.pose).gap_to(&self.footprint)
    }
}

impl<'a> Context<'a> {
    pub(crate) fn report(&mut self, event: ChaseEvent) {
        self.emit(EventKind::Chase(event));
    }

    /// What this driver will say about `subject`. It falls silent unless it says it again in each tick.
    pub(crate) fn call(&mut self, subject: Option<Quarry>) -> &mut Call {
        let call = self.mind.call.get_or_insert_default();
        if call.subject != subject {
            **call = Call { subject, ..Call::default() };
        }
        call
    }

    /// The other drivers who spoke of `subject` in the last tick, and what they said.
    pub(crate) fn fellows(
        &self,
        subject: Option<Quarry>,
    ) -> impl Iterator<Item = (&'a Actor, &'a Call)> + Clone + use<'a> {
        let me = Some(self.id());
        self.world.traffic.calls(subject).filter(move |(actor, _)| actor.driver != me)
    }

    /// Counts `timer` down, and tells whether it has run out. It then starts again with about `interval` seconds, so
    /// that drivers do not fall into step.
    pub(crate) fn is_due(&mut self, timer: &mut f32, interval: f32) -> bool {
        *timer -= self.step();
        let is_due = *timer <= 0.0;
        if is_due {
            *timer = interval * (0.9 + 0.2 * self.random());
        }
        is_due
    }
}
