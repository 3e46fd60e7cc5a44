//! What a racer tells the others. Racers keep clear of each other by this, at gaps that claims would not allow.

use std::sync::Arc;

use super::{Actor, DriverId};
use crate::geometry::{length, shifts};
use crate::path::Line;
use crate::scene::BodyId;

/// A racer notices any other that is within this many lengths.
const FAR_LENGTHS: f32 = 10.0;

/// Names a car or a body from tick to tick.
pub(crate) type Who = (Option<DriverId>, Option<BodyId>);

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "racing"), expect(dead_code, reason = "only racers read it"))]
pub(crate) struct Announcement {
    /// The line that it will keep to until it announces another, with its speeds; and how far along that it was.
    pub line: Arc<Line>,
    pub along: f32,
    /// The least speed that it means to slow to within its braking distance; 0 if it may have to stop.
    pub floor: f32,
    /// It has cars ahead to keep behind, and so may brake sooner than its line says.
    pub follows: bool,
    /// The seconds that it would take for a lap alone, and the laps that it has done.
    pub lap_time: f32,
    pub laps: f64,
    /// The car that it is trying to pass, and the one that it is leaving room to pass.
    pub attacks: Option<DriverId>,
    pub gives_way_to: Option<DriverId>,
    /// When it will next choose a line.
    pub thinks_at: f64,
    /// Those that it keeps clear of by racecraft, in place of avoidance.
    pub pack: Vec<Who>,
}

shifts!(Announcement: line);

impl Actor {
    pub fn who(&self) -> Who {
        (self.driver, self.body_id)
    }

    /// Whether its racecraft keeps it clear of `other`, so long as it keeps to its line.
    #[inline]
    pub fn races(&self, other: &Self) -> bool {
        // A quick car notices a slow one before that notices it.
        let is_far = || length(other.body.centre.at - self.body.centre.at) > FAR_LENGTHS * 2.0 * self.body.half.max();
        self.racer.as_ref().is_some_and(|racer| {
            racer.pack.contains(&other.who())
                || other.racer.as_ref().is_some_and(|theirs| theirs.pack.contains(&self.who())) && is_far()
        })
    }
}
