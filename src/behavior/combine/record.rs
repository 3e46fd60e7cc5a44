//! Serde for boxed behaviours: each of the crate's own goes by its name. It is what lets combinators be saved.

use std::cell::Cell;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::behavior::registry::Custom;
use crate::behavior::*;

/// Combinators in a file nest at most this deep, so that no file can overflow the stack.
const DEEPEST: u32 = 32;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// One level of nesting, for as long as it lives.
struct Level;

impl Level {
    fn enter() -> Result<Self, String> {
        DEPTH.set(DEPTH.get() + 1);
        let level = Self;
        if DEPTH.get() > DEEPEST { Err(format!("behaviours nest more than {DEEPEST} deep")) } else { Ok(level) }
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

/// Formats that write no names go by position in these enums, so add to their ends. Positions after the list depend on
/// the features.
macro_rules! records {
    ($($name:ident),+) => {
        #[derive(Serialize)]
        #[serde(rename = "Behavior", rename_all = "snake_case")]
        enum Written<'a> {
            Park,
            Custom(Custom),
            $($name(&'a $name),)+
            #[cfg(feature = "racing")]
            Race(&'a Race),
#[cfg(feature = "roads")]
Travel(&'a Travel),
#[cfg(feature = "roads")]
Roam(&'a Roam),
        }

        #[derive(Deserialize)]
        #[serde(rename = "Behavior", rename_all = "snake_case")]
        enum Read {
            Park,
            Custom(Custom),
            $($name(Box<$name>),)+
            #[cfg(feature = "racing")]
            Race(Box<Race>),
#[cfg(feature = "roads")]
Travel(Box<Travel>),
#[cfg(feature = "roads")]
Roam(Box<Roam>),
        }

        fn written(behavior: &dyn Behavior) -> Result<Written<'_>, String> {
            let own = (behavior.downcast_ref::<Park>().map(|_| Written::Park))
                $(.or_else(|| behavior.downcast_ref().map(Written::$name)))+;
            #[cfg(feature = "racing")]
            let own = own.or_else(|| behavior.downcast_ref().map(Written::Race));
#[cfg(feature = "roads")]
let own = own.or_else(|| behavior.downcast_ref().map(Written::Travel));
#[cfg(feature = "roads")]
let own = own.or_else(|| behavior.downcast_ref().map(Written::Roam));
            own.map_or_else(|| Custom::of(behavior).map(Written::Custom), Ok)
        }

        fn boxed(read: Read) -> Result<Box<dyn Behavior>, String> {
            Ok(match read {
                Read::Park => Park.into(),
                Read::Custom(custom) => custom.behavior()?,
                $(Read::$name(behavior) => behavior,)+
                #[cfg(feature = "racing")]
                Read::Race(behavior) => behavior,
#[cfg(feature = "roads")]
Read::Travel(behavior) => behavior,
#[cfg(feature = "roads")]
Read::Roam(behavior) => behavior,
            })
        }
    };
}

records! {
    FollowPath, GoTo,
    Seek, Flee, Arrive, Move, Slow, Pursue, Evade, FollowLeader, Wander, SimpleWander, RelativeWander, AreaWander,
    Separation, Cohesion, Alignment, Flock, Containment, WallApproach, Queuing,
    Blend, Balanced, Priority, Strength, Sequence,
    Tactic, Squad, Sight
}

/// Writes the orders, the settings and the progress. A behaviour of your own is an error, except in a
/// [`SavedGame`](crate::SavedGame).
impl Serialize for dyn Behavior {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        use serde::ser::Error;
        let _level = Level::enter().map_err(S::Error::custom)?;
        written(self).map_err(S::Error::custom)?.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Box<dyn Behavior> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let _level = Level::enter().map_err(serde::de::Error::custom)?;
        boxed(Read::deserialize(from)?).map_err(serde::de::Error::custom)
    }
}
