use serde::{Deserialize, Serialize};

use super::mixing::urgency;
use super::{ask, parts_of};
use crate::behavior::Behavior;
use crate::behavior::steering::settings_of;
use crate::context::{Context, Proposal, Slowing, Status};
use crate::control::Intent;
use crate::geometry::{Point, shifts};

/// Does what the first of its parts that has an opinion says.
///
/// So that two parts do not take turns at the wheel, one takes over only when its urgency reaches the threshold, then
/// keeps the wheel for as long as it has any opinion, and its last word holds a little longer. A part whose goal is
/// unreachable is passed over. Opinions on speed alone apply to the parts after them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Priority {
    parts: Vec<Box<dyn Behavior>>,
    #[serde(default)]
    settings: PrioritySettings,
    #[serde(skip)]
    active: Option<usize>,
    /// How many parts were asked in the last tick.
    #[serde(skip)]
    asked: usize,
    #[serde(skip)]
    last_word: Option<LastWord>,
}

#[derive(Clone, Debug)]
struct LastWord {
    intent: Intent,
    /// Where the car was, and when.
    from: Point,
    time: f64,
}

settings_of!(Priority {
    /// The urgency at which a part takes the wheel from a later one.
    threshold: f32 = 0.1, 0.0..=1.0e6;
    /// The seconds for which the car keeps to a part's last bearing once that part has no more to say.
    hold: f32 = 0.5, 0.0..=60.0;
});
parts_of!(Priority, |part| *part);

impl Priority {
    /// A list of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// With one more part, which ranks below those before it.
    pub fn with(mut self, part: impl Into<Box<dyn Behavior>>) -> Self {
        self.parts.push(part.into());
        self
    }

    /// The index of the part that had the wheel in the last tick.
    pub fn active(&self) -> Option<usize> {
        self.active
    }

    /// The active part's last intent, carried along with the car, while it holds.
    fn held(&self, context: &Context) -> Option<Intent> {
        let word =
            self.last_word.as_ref().filter(|word| context.time() - word.time <= f64::from(self.settings.hold))?;
        let moved = context.state().position() - word.from;
        let (aim, stop) = (word.intent.aim + moved, (word.intent.stop - moved.norm()).max(0.0));
        (!context.mind.custody.is_regained()).then(|| Intent { aim, stop, ..word.intent.clone() })
    }
}

impl Behavior for Priority {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let asked_before = self.asked;
        let (mut slowing, mut chosen, mut fallback) = (None, None, None);
        for index in 0..self.parts.len() {
            self.asked = index + 1;
            let is_active = self.active == Some(index);
            match ask(&mut *self.parts[index], context, index >= asked_before) {
                Proposal::Slow(own) => slowing = Some(own.and(slowing.unwrap_or(Slowing::NONE))),
                Proposal::NoOpinion if is_active => chosen = self.held(context).map(|held| (index, held.into())),
                Proposal::NoOpinion => {}
                lost @ Proposal::Stop(Status::Unreachable(_)) => fallback = fallback.or(Some((index, lost))),
                Proposal::Drive(faint) if !is_active && urgency(&faint) < self.settings.threshold => {
                    if !matches!(fallback, Some((_, Proposal::Drive(_)))) {
                        fallback = Some((index, faint.into()));
                    }
                }
                proposal => {
                    // A place on a line is only good for one tick.
                    self.last_word = match &proposal {
                        Proposal::Drive(intent) if intent.course.is_none() => Some(LastWord {
                            intent: intent.clone(),
                            from: context.state().position(),
                            time: context.time(),
                        }),
                        _ => None,
                    };
                    chosen = Some((index, proposal));
                }
            }
            if chosen.is_some() {
                break;
            }
        }
        if chosen.is_none() {
            (chosen, self.last_word) = (fallback, None);
        }
        self.active = chosen.as_ref().map(|(index, _)| *index);
        match (chosen, slowing) {
            (Some((_, Proposal::Drive(intent))), Some(slowing)) => slowing.apply(intent, context).into(),
            (Some((_, proposal)), _) => proposal,
            (None, slowing) => slowing.map_or(Proposal::NoOpinion, Proposal::Slow),
        }
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current
            .downcast_ref::<Self>()
            .is_some_and(|current| self.settings == current.settings && self.has_the_parts_of(current))
    }

    fn shift_origin(&mut self, by: &mut crate::world::OriginShift) {
        self.parts_mut().for_each(|part| part.shift_origin(by));
        crate::world::Shift::shift(&mut self.last_word, by);
    }

    fn amends(&self, current: &mut dyn Behavior) -> bool {
        current
            .downcast_mut::<Self>()
            .is_some_and(|current| self.settings == current.settings && self.amends_the_parts_of(current))
    }
}

shifts!(LastWord: intent, from);
