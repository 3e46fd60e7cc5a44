//! What drivers agree on beyond the next few seconds, where avoidance alone would end in a jam.

mod narrows;
mod passage;
mod roundabout;

use crate::avoid::Avoider;
use crate::context::{Context, Proposal, Status};
use crate::traffic::Actor;
use passage::Passage;
use roundabout::Roundabout;

/// A driver whose way meets another's looks for a knot every this many seconds.
const LOOK_INTERVAL: f32 = 0.6;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cooperation {
    roundabout: Option<Box<Roundabout>>,
    passage: Passage,
    until_look: f32,
}

impl Cooperation {
    /// Whether it has taken the car off its behaviour's line.
    pub fn is_diverting(&self) -> bool {
        self.roundabout.is_some() || self.passage.is_retreating()
    }

    /// Whether it is waiting for its turn, which is not being stuck.
    pub fn is_waiting(&self) -> bool {
        self.passage.waits_for.is_some()
    }

    #[inline]
    pub fn warm(&self) {
        std::hint::black_box(self.roundabout.as_ref().map(|roundabout| roundabout.ring.radius));
    }

    /// Changes the proposal to fit what has been agreed.
    pub fn review(&mut self, context: &mut Context, proposal: &mut Proposal, avoider: &Avoider) {
        let intent = match proposal {
            Proposal::Drive(intent) if avoider.settings.traffic => intent,
            // A car that stops to plan keeps its turn.
            Proposal::Stop(Status::Planning) => return self.roundabout = None,
            _ => return *self = Self::default(),
        };
        self.until_look -= context.step();
        if self.roundabout.is_none() && avoider.crossings() > 0 && self.until_look <= 0.0 && avoider.settings.swerving {
            self.until_look = LOOK_INTERVAL;
            let course = intent.course.as_ref().filter(|course| !course.line.reverse && !course.line.exact);
            self.roundabout = course
                .and_then(|course| Roundabout::find(context, intent, course, -avoider.settings.side.sign()))
                .map(Box::new);
        }
        match self.roundabout.as_mut().map(|roundabout| roundabout.intent(context, intent)) {
            Some(Some(round)) => *intent = round,
            Some(None) => self.roundabout = None,
            None => self.passage.review(context, intent),
        }
    }

    /// Shows the others what it has agreed to.
    pub fn publish(&self, actor: &mut Actor) {
        actor.ring = self.roundabout.as_ref().map(|roundabout| roundabout.ring);
        actor.claim = self.passage.claim;
        actor.waits_for = actor.waits_for.or(self.passage.waits_for);
    }
}
