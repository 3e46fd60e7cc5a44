//! Behaviours that are made of others. They nest.

mod balanced;
mod blend;
mod mixing;
mod priority;
mod record;
mod sequence;
mod strength;

pub use balanced::Balanced;
pub use blend::Blend;
pub use priority::{Priority, PrioritySettings};
pub use sequence::{Sequence, SequenceSettings};
pub use strength::{Strength, StrengthSettings};

use super::{Behavior, Sight};
use crate::context::Custody;
use crate::context::{Context, Proposal};

/// Declares the methods that reach into a combinator, given how to list its parts.
macro_rules! parts_of {
    ($combinator:ident, |$part:ident| $behavior:expr) => {
        impl $combinator {
            /// Its parts, in order.
            pub fn parts(&self) -> impl ExactSizeIterator<Item = &dyn $crate::Behavior> {
                self.parts.iter().map(|$part| &*$behavior)
            }

            /// The same, to change.
            pub fn parts_mut(&mut self) -> impl ExactSizeIterator<Item = &mut dyn $crate::Behavior> {
                self.parts.iter_mut().map(|$part| &mut *$behavior)
            }

            /// Amends each part of `current`. If one cannot be, all will be replaced anyway.
            fn amends_the_parts_of(&self, current: &mut Self) -> bool {
                self.parts.len() == current.parts.len()
                    && self.parts().zip(current.parts_mut()).all(|(a, b)| a.repeats(b) || a.amends(b))
            }

            fn has_the_parts_of(&self, current: &Self) -> bool {
                self.parts.len() == current.parts.len() && self.parts().zip(current.parts()).all(|(a, b)| a.repeats(b))
            }
        }
    };
}
use parts_of;

impl dyn Behavior {
    /// The first `T`, looking at this behaviour and then depth first into the parts of combinators, to change its
    /// settings.
    pub fn find_mut<T: Behavior>(&mut self) -> Option<&mut T> {
        fn among<'a, T: Behavior>(mut parts: impl Iterator<Item = &'a mut dyn Behavior>) -> Option<&'a mut T> {
            parts.find_map(|part| part.find_mut())
        }
        if self.downcast_ref::<T>().is_some() {
            self.downcast_mut()
        } else if self.downcast_ref::<Blend>().is_some() {
            among(self.downcast_mut::<Blend>()?.parts_mut())
        } else if self.downcast_ref::<Balanced>().is_some() {
            among(self.downcast_mut::<Balanced>()?.parts_mut())
        } else if self.downcast_ref::<Priority>().is_some() {
            among(self.downcast_mut::<Priority>()?.parts_mut())
        } else if self.downcast_ref::<Sequence>().is_some() {
            among(self.downcast_mut::<Sequence>()?.parts_mut())
        } else if self.downcast_ref::<Sight>().is_some() {
            self.downcast_mut::<Sight>()?.part_mut().find_mut()
        } else {
            self.downcast_mut::<Strength>()?.part_mut().find_mut()
        }
    }
}

/// Asks a part, telling it if the car has moved while it was not being asked.
pub(super) fn ask(part: &mut dyn Behavior, context: &mut Context, was_idle: bool) -> Proposal {
    let custody = context.mind.custody;
    context.mind.custody = match custody {
        Custody::Kept if was_idle => Custody::Moved,
        Custody::Diverted if was_idle => Custody::HandedBack,
        _ => custody,
    };
    let proposal = part.propose(context);
    context.mind.custody = custody;
    proposal
}
