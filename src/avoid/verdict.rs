//! What was found along one candidate.

use crate::context::Obstruction;

/// A way that is blocked at the very horizon has this danger, and one blocked at once has this much more.
const BLOCKED_DANGER: f32 = 0.2;
const NEARNESS_DANGER: f32 = 0.65;
/// Danger at which a candidate is masked: the car could not stop in time.
pub(super) const MASKED: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    /// The car must be able to stop within this many metres, a distance that grows by `recedes` m/s.
    pub room: f32,
    pub recedes: f32,
    /// How far beyond that room the thing itself is.
    pub standoff: f32,
    pub by: Option<Obstruction>,
    /// The way will have cleared by the time that a car at this many m/s has to brake for it.
    pub timely_speed: f32,
    pub danger: f32,
    /// How far along the way the greatest danger is.
    pub danger_at: f32,
    /// The danger is from something that comes the other way.
    pub head_on: bool,
    /// Something on it will not simply pass.
    pub is_blocked: bool,
    /// How far along the way a wall or a drop is.
    pub wall_at: f32,
    /// How many drivers' ways cross or join this one.
    pub crossings: usize,
}

impl Default for Verdict {
    fn default() -> Self {
        Self {
            room: f32::INFINITY,
            recedes: 0.0,
            standoff: 0.0,
            by: None,
            timely_speed: f32::INFINITY,
            danger: 0.0,
            danger_at: f32::INFINITY,
            head_on: false,
            is_blocked: false,
            wall_at: f32::INFINITY,
            crossings: 0,
        }
    }
}

impl Verdict {
    pub fn stop_within(&mut self, room: f32, recedes: f32, by: Obstruction) {
        if room < self.room {
            (self.room, self.recedes, self.by) = (room, recedes, Some(by));
        }
    }

    pub fn raise(&mut self, danger: f32, at: f32) {
        if danger > self.danger {
            (self.danger, self.danger_at) = (danger, at);
        }
    }

    /// The way ends at `distance`, of `horizon` that were looked at, and the car needs `stopping` metres to stop.
    pub fn blocked_at(&mut self, distance: f32, horizon: f32, stopping: f32) {
        let danger = if distance < stopping {
            MASKED + 1.0 - distance.max(0.0) / stopping
        } else {
            BLOCKED_DANGER + NEARNESS_DANGER * (1.0 - distance / horizon).max(0.0)
        };
        self.is_blocked = true;
        self.raise(danger, distance);
    }
}
