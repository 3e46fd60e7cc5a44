//! What a race leaves with its driver: for avoidance and the others in this tick, and for later orders.

use std::sync::Arc;

use crate::control::Pace;
use crate::geometry::shifts;
use crate::traffic::{Announcement, Obstruction};

#[derive(Clone, Debug)]
pub(crate) struct Racing {
    /// `None` unless it is racing in this tick.
    pub announcement: Option<Arc<Announcement>>,
    /// What keeps it behind the cars of its pack, where those are, and which sets that pace.
    pub pace: Pace,
    pub nearness: Nearness,
    pub leader: Option<Obstruction>,
    /// No car is so near that a slide would touch it.
    pub has_room: bool,
    /// It is leaving the grid, where the cars that stand in its way are leaving too.
    pub is_launching: bool,
    /// Of a race that it has not finished.
    pub count: Option<LapCount>,
}

/// Where a car is that a racer must slow for. The last matters most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(feature = "racing"), allow(dead_code))]
pub(crate) enum Nearness {
    Ahead,
    Alongside,
    /// So close ahead that braking comes before the bend.
    Urgent,
}

impl Default for Racing {
    fn default() -> Self {
        Self {
            announcement: None,
            pace: Pace::FREE,
            nearness: Nearness::Ahead,
            leader: None,
            has_room: true,
            is_launching: false,
            count: None,
        }
    }
}

shifts!(Racing: announcement);

/// How far a race has got, in metres and seconds.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LapCount {
    /// Tells the line from any other.
    pub lap_length: f32,
    pub distance: f64,
    pub started_at: f64,
    pub laps_done: u32,
    pub lap_began: f64,
    /// How far it has driven since.
    pub away: f32,
}
