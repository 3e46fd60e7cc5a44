//! What a driver wants. Each behaviour proposes an [`Intent`](crate::Intent); none of them steers.

/// Declares `Behavior::shift_origin` for a behaviour whose places are in these fields.
macro_rules! shifts_origin_of {
    ($($field:ident),+) => {
        fn shift_origin(&mut self, by: &mut $crate::geometry::OriginShift) {
            $($crate::geometry::Shift::shift(&mut self.$field, by);)+
        }
    };
}

mod chase;
mod combine;
mod follow_path;
mod go_to;
#[cfg(feature = "roads")]
mod motoring;
mod park;
#[cfg(feature = "racing")]
mod race;
mod registry;
mod steering;

use std::any::Any;

pub use chase::{Sight, SightSettings, Squad, SquadSettings, Tactic, TacticSettings};
pub use combine::{
    Balanced, Blend, Priority, PrioritySettings, Sequence, SequenceSettings, Strength, StrengthSettings,
};
pub use follow_path::FollowPath;
pub use go_to::GoTo;
#[cfg(feature = "roads")]
pub use motoring::{Roam, Travel};
pub use park::Park;
#[cfg(feature = "racing")]
pub use race::{Race, Racer};
pub use registry::Registry;
pub(crate) use registry::Saving;
pub use steering::{
    Alignment, AlignmentSettings, AreaWander, AreaWanderSettings, Arrive, ArriveSettings, Cohesion, CohesionSettings,
    Containment, ContainmentSettings, Evade, EvadeSettings, Flee, FleeSettings, Flock, FlockSettings, FollowLeader,
    FollowLeaderSettings, Move, MoveSettings, Pursue, PursueSettings, Queuing, QueuingSettings, RelativeWander,
    RelativeWanderSettings, Seek, SeekSettings, Separation, SeparationSettings, SimpleWander, SimpleWanderSettings,
    Slow, SlowSettings, WallApproach, WallApproachSettings, Wander, WanderSettings,
};

use crate::context::{Context, Proposal};
use crate::geometry::OriginShift;

/// A saved count of laps is at most this, which leaves room to count on.
const MOST_LAPS: u32 = 1 << 30;

/// A driver's orders. Implement it for anything that is `Clone`, so that a fleet can be cloned for rollback.
pub trait Behavior: sealed::Cloneable + Any + Send + Sync {
    /// Says where to go in this tick. It is still asked after it has finished.
    fn propose(&mut self, context: &mut Context) -> Proposal;

    /// Whether these are the orders that `current` is already carrying out. If so, giving them to a driver
    /// leaves `current` and its progress in place.
    fn repeats(&self, current: &dyn Behavior) -> bool {
        let _ = current;
        false
    }

    /// If these are the orders that `current` is carrying out but for a target that has moved a little, moves the target
    /// of `current` and says so. A game may then give fresh orders on every tick, and the car keeps its route.
    fn amends(&self, current: &mut dyn Behavior) -> bool {
        let _ = current;
        false
    }

    /// Moves every place that it holds, when the game [shifts the origin](crate::Drivers::shift_origin).
    fn shift_origin(&mut self, by: &mut OriginShift) {
        let _ = by;
    }
}

mod sealed {
    use super::Behavior;

    /// What a boxed [`Behavior`] needs of its own type. Everything that is `Clone` has it.
    pub trait Cloneable {
        fn boxed_clone(&self) -> Box<dyn Behavior>;
        fn behavior_name(&self) -> &'static str;
    }

    impl<T: Behavior + Clone> Cloneable for T {
        fn boxed_clone(&self) -> Box<dyn Behavior> {
            Box::new(self.clone())
        }

        fn behavior_name(&self) -> &'static str {
            std::any::type_name::<T>()
        }
    }
}

impl Clone for Box<dyn Behavior> {
    fn clone(&self) -> Self {
        (**self).boxed_clone()
    }
}

impl<T: Behavior> From<T> for Box<dyn Behavior> {
    fn from(behavior: T) -> Self {
        Box::new(behavior)
    }
}

impl dyn Behavior {
    /// The behaviour as its own type, if it is a `T`.
    pub fn downcast_ref<T: Behavior>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    /// The behaviour as its own type, if it is a `T`, to change its settings.
    pub fn downcast_mut<T: Behavior>(&mut self) -> Option<&mut T> {
        (self as &mut dyn Any).downcast_mut()
    }
}

impl std::fmt::Debug for dyn Behavior {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.behavior_name())
    }
}
