//! The steering behaviours, one to a file, and what they share.

/// Declares the settings of a behaviour that has a `settings` field, and the methods that reach them.
macro_rules! settings_of {
    ($behavior:ident {
        $($(#[doc = $doc:literal])+ $field:ident: $ty:ty = $default:expr, $kind:expr;)+
    }) => {
        pastey::paste! {
            $crate::settings::settings! {
                #[doc = concat!("The settings of [`", stringify!($behavior), "`].")]
                pub struct [<$behavior Settings>] {
                    $($(#[doc = $doc])+ $field: $ty = $default, $kind;)+
                }
            }

            impl $behavior {
                /// Its settings.
                pub fn settings(&self) -> &[<$behavior Settings>] {
                    &self.settings
                }

                /// The same, to change at any tick.
                pub fn settings_mut(&mut self) -> &mut [<$behavior Settings>] {
                    &mut self.settings
                }

                /// With all of these settings.
                pub fn with_settings(mut self, settings: [<$behavior Settings>]) -> Self {
                    self.settings = settings;
                    self
                }

                $(
                    $(#[doc = $doc])+
                    ///
                    /// A value that is out of range is an error.
                    pub fn [<with_ $field>](mut self, value: $ty) -> $crate::Result<Self> {
                        self.settings.[<set_ $field>](value).map(|()| self)
                    }
                )+
            }
        }
    };
}

/// Declares the methods of a behaviour that has a `target` field.
macro_rules! target_of {
    ($behavior:ident) => {
        impl $behavior {
            /// Its target.
            pub fn target(&self) -> $crate::Target {
                self.target.get()
            }

            /// Changes its target, at any tick.
            pub fn set_target(&mut self, target: impl Into<$crate::Target>) {
                self.target.set(target.into());
            }
        }
    };
}

/// Declares `Behavior::repeats` for a behaviour whose orders are these fields.
macro_rules! repeats_by {
    ($($field:ident),+) => {
        fn repeats(&self, current: &dyn $crate::Behavior) -> bool {
            current.downcast_ref::<Self>().is_some_and(|current| $(current.$field == self.$field)&&+)
        }
    };
}

/// Declares `Behavior::amends` for a behaviour whose orders are a target and its settings.
macro_rules! amends_target {
    () => {
        fn amends(&self, current: &mut dyn $crate::Behavior) -> bool {
            let is_alike = |current: &&mut Self| {
                current.settings == self.settings
                    && current.target().is_within($crate::Target::SMALL_MOVE, self.target())
            };
            current.downcast_mut::<Self>().filter(is_alike).map(|current| current.set_target(self.target())).is_some()
        }
    };
}

pub(super) use {amends_target, repeats_by, settings_of, target_of};

mod alignment;
mod area_wander;
mod arrive;
mod catch_up;
mod cohesion;
mod containment;
mod evade;
mod flee;
mod flock;
mod follow_leader;
mod hold_direction;
mod neighbors;
mod pursue;
mod queuing;
mod relative_wander;
mod seek;
mod separation;
mod simple_wander;
mod slow;
pub(super) mod tracked;
mod wall_approach;
mod wander;

pub use alignment::{Alignment, AlignmentSettings};
pub use area_wander::{AreaWander, AreaWanderSettings};
pub use arrive::{Arrive, ArriveSettings};
pub use cohesion::{Cohesion, CohesionSettings};
pub use containment::{Containment, ContainmentSettings};
pub use evade::{Evade, EvadeSettings};
pub use flee::{Flee, FleeSettings};
pub use flock::{Flock, FlockSettings};
pub use follow_leader::{FollowLeader, FollowLeaderSettings};
pub use hold_direction::{Move, MoveSettings};
pub use pursue::{Pursue, PursueSettings};
pub use queuing::{Queuing, QueuingSettings};
pub use relative_wander::{RelativeWander, RelativeWanderSettings};
pub use seek::{Seek, SeekSettings};
pub use separation::{Separation, SeparationSettings};
pub use simple_wander::{SimpleWander, SimpleWanderSettings};
pub use slow::{Slow, SlowSettings};
pub use wall_approach::{WallApproach, WallApproachSettings};
pub use wander::{Wander, WanderSettings};

/// A speed setting that leaves the limit to the driver, in m/s.
pub(super) const FLAT_OUT: f32 = 1000.0;
/// The default speed of behaviours that have nowhere to be, in m/s.
const CRUISE: f32 = 10.0;
/// The most that a distance setting may be, in metres.
pub(super) const FARTHEST: f32 = 10_000.0;
