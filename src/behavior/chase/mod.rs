//! Orders for police.

mod sight;
mod squad;
mod tactic;

pub use sight::{Sight, SightSettings};
pub use squad::{Squad, SquadSettings};
pub use tactic::{Tactic, TacticSettings};

/// The most that a setting of time may be, in seconds.
const LONGEST: f32 = 1.0e6;
