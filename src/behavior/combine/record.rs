//! Serde for boxed behaviours: each of the crate's own goes by its name. It is what lets combinators be saved.

use std::cell::Cell;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::behavior::*;
use crate::path::Path;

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

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PathOrders {
    path: Path,
    laps: Option<u32>,
}

/// Formats that write no names go by position in this list, so add to its end.
macro_rules! records {
    ($($name:ident),+) => {
        #[derive(Serialize)]
        #[serde(rename = "Behavior", rename_all = "snake_case")]
        enum Written<'a> {
            Park,
            FollowPath(PathOrders),
            $($name(&'a $name),)+
        }

        #[derive(Deserialize)]
        #[serde(rename = "Behavior", rename_all = "snake_case")]
        enum Read {
            Park,
            FollowPath(PathOrders),
            $($name(Box<$name>),)+
        }

        fn written(behavior: &dyn Behavior) -> Option<Written<'_>> {
            let path_orders = |orders: &FollowPath| PathOrders { path: orders.path().clone(), laps: orders.laps() };
            (behavior.downcast_ref::<Park>().map(|_| Written::Park))
                .or_else(|| behavior.downcast_ref().map(path_orders).map(Written::FollowPath))
                $(.or_else(|| behavior.downcast_ref().map(Written::$name)))+
        }

        fn boxed(read: Read) -> Box<dyn Behavior> {
            match read {
                Read::Park => Park.into(),
                Read::FollowPath(PathOrders { path, laps }) => {
                    laps.into_iter().fold(FollowPath::new(path), FollowPath::with_laps).into()
                }
                $(Read::$name(behavior) => behavior,)+
            }
        }
    };
}

records! {
    GoTo, Seek, Flee, Arrive, Move, Slow, Pursue, Evade, FollowLeader, Wander, SimpleWander, RelativeWander, AreaWander,
    Separation, Cohesion, Alignment, Flock, Containment, WallApproach, Queuing,
    Blend, Balanced, Priority, Strength, Sequence
}

/// Writes the orders and the settings. A behaviour of your own is an error.
impl Serialize for dyn Behavior {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        use serde::ser::Error;
        let _level = Level::enter().map_err(S::Error::custom)?;
        written(self).ok_or_else(|| S::Error::custom("only the crate's own behaviours can be written"))?.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Box<dyn Behavior> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let _level = Level::enter().map_err(serde::de::Error::custom)?;
        Read::deserialize(from).map(boxed)
    }
}
