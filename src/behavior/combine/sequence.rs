use serde::{Deserialize, Serialize};

use super::{ask, parts_of};
use crate::behavior::Behavior;
use crate::behavior::steering::settings_of;
use crate::context::{Context, Proposal, Status, Unreachable};
use crate::error::{Error, Result, in_range};
use crate::settings::any;

/// Carries out its parts one after another, and has arrived when the last is done.
///
/// A part is done when it arrives, when its target is removed, or when its time is up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sequence {
    parts: Vec<Part>,
    #[serde(default)]
    settings: SequenceSettings,
    #[serde(default)]
    index: usize,
    /// The seconds that the present part has had.
    #[serde(default)]
    elapsed: f64,
    /// The present part as it was before it began, for the next time round.
    #[serde(default)]
    unused: Option<Box<dyn Behavior>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Part {
    behavior: Box<dyn Behavior>,
    #[serde(default)]
    seconds: Option<Seconds>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f32", into = "f32")]
struct Seconds(f32);

impl TryFrom<f32> for Seconds {
    type Error = Error;

    fn try_from(seconds: f32) -> Result<Self> {
        in_range("seconds", seconds, 0.0..=1.0e6).map(Self)
    }
}

impl From<Seconds> for f32 {
    fn from(seconds: Seconds) -> Self {
        seconds.0
    }
}

settings_of!(Sequence {
    /// Whether it starts again after the last part. Each part is then put back as it was when its turn began.
    looped: bool = false, any();
    /// Whether it also moves on from a part that is blocked or whose goal is unreachable. If not, it reports that.
    skip_failures: bool = false, any();
});
parts_of!(Sequence, |part| part.behavior);

impl Sequence {
    /// A sequence of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// With one more part at the end.
    pub fn then(mut self, part: impl Into<Box<dyn Behavior>>) -> Self {
        self.parts.push(Part { behavior: part.into(), seconds: None });
        self
    }

    /// With one more part at the end, which has at most `seconds`. With [`Park`](crate::Park), that is a wait.
    pub fn then_for(mut self, part: impl Into<Box<dyn Behavior>>, seconds: f32) -> Result<Self> {
        self.parts.push(Part { behavior: part.into(), seconds: Some(seconds.try_into()?) });
        Ok(self)
    }

    /// The index of the part that is under way; `None` once all are done.
    pub fn active(&self) -> Option<usize> {
        (self.index < self.parts.len()).then_some(self.index)
    }

    /// What the present part proposes, or `None` if it is done.
    fn advance(&mut self, context: &mut Context) -> Option<Proposal> {
        let Part { behavior, seconds } = &mut self.parts[self.index];
        if seconds.is_some_and(|seconds| self.elapsed >= f64::from(seconds.0)) {
            return None;
        }
        let begins = self.unused.is_none();
        self.unused.get_or_insert_with(|| behavior.clone());
        self.elapsed += f64::from(context.step());
        match ask(&mut **behavior, context, begins) {
            Proposal::Stop(Status::Arrived | Status::Unreachable(Unreachable::TargetGone)) => None,
            Proposal::Stop(Status::Blocked | Status::Unreachable(_)) if self.settings.skip_failures => None,
            Proposal::Stop(Status::Parked) if seconds.is_some() => Some(Proposal::Stop(Status::Waiting)),
            proposal => Some(proposal),
        }
    }
}

impl Behavior for Sequence {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        // Once round at most, in case every part is done as soon as it is asked.
        for _ in 0..self.parts.len() {
            if self.index >= self.parts.len() && self.settings.looped {
                self.index = 0;
            } else if self.index >= self.parts.len() {
                break;
            }
            if let Some(proposal) = self.advance(context) {
                return proposal;
            }
            if let Some(unused) = self.unused.take() {
                self.parts[self.index].behavior = unused;
            }
            (self.index, self.elapsed, context.mind.progress) = (self.index + 1, 0.0, None);
        }
        Proposal::Stop(if self.settings.looped { Status::Waiting } else { Status::Arrived })
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some_and(|current| {
            let times_match = self.parts.iter().zip(&current.parts).all(|(a, b)| a.seconds == b.seconds);
            self.settings == current.settings && times_match && self.has_the_parts_of(current)
        })
    }

    fn shift_origin(&mut self, by: &mut crate::world::OriginShift) {
        self.parts_mut().for_each(|part| part.shift_origin(by));
        self.unused.iter_mut().for_each(|part| part.shift_origin(by));
    }

    fn amends(&self, current: &mut dyn Behavior) -> bool {
        current.downcast_mut::<Self>().is_some_and(|current| {
            let times_match = self.parts.iter().zip(&current.parts).all(|(a, b)| a.seconds == b.seconds);
            // A change to a part that is over for good is a new errand.
            let over = if current.settings.looped { 0 } else { current.index };
            let keeps_the_past = self.parts().zip(current.parts()).take(over).all(|(a, b)| a.repeats(b));
            let is_amended =
                self.settings == current.settings && times_match && keeps_the_past && self.amends_the_parts_of(current);
            if let Some((unused, part)) =
                current.unused.as_mut().zip(self.parts.get(current.index)).filter(|_| is_amended)
            {
                *unused = part.behavior.clone();
            }
            is_amended
        })
    }
}
