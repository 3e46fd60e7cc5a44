//! What was found along one candidate.

use crate::traffic::{Predecessors, Wait, Zone};

/// A way that is blocked at the very horizon has this danger, and one blocked at once has this much more.
const BLOCKED_DANGER: f32 = 0.2;
const NEARNESS_DANGER: f32 = 0.65;
/// Danger at which a candidate is masked: the car could not stop in time.
pub(super) const MASKED: f32 = 1.0;

/// Something that the car must be able to stop for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    /// Within this many metres, a distance that grows by `recedes` m/s.
    pub room: f32,
    pub recedes: f32,
    pub wait: Wait,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    /// The nearest that moves away, and the nearest that does not: the one may be about to uncover the other.
    pub limits: [Option<Limit>; 2],
    /// How far beyond its room a lasting obstacle is.
    pub standoff: f32,
    /// How far the car can book its way, and what ends that.
    pub berth: f32,
    pub berth_before: Option<Wait>,
    /// The zone that it is kept out of, or else the next.
    pub zone: Option<Zone>,
    pub predecessors: Predecessors,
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
    /// And something that the car would push aside.
    pub light_at: f32,
    /// How many drivers' ways cross or join this one.
    pub crossings: usize,
}

impl Default for Verdict {
    fn default() -> Self {
        Self {
            limits: [None; 2],
            berth: f32::INFINITY,
            berth_before: None,
            zone: None,
            predecessors: Predecessors::default(),
            standoff: 0.0,
            timely_speed: f32::INFINITY,
            danger: 0.0,
            danger_at: f32::INFINITY,
            head_on: false,
            is_blocked: false,
            wall_at: f32::INFINITY,
            light_at: f32::INFINITY,
            crossings: 0,
        }
    }
}

impl Verdict {
    pub fn stop_within(&mut self, room: f32, recedes: f32, wait: Wait) {
        let limit = &mut self.limits[usize::from(recedes > 0.0)];
        if limit.is_none_or(|limit| room < limit.room) {
            *limit = Some(Limit { room, recedes, wait });
        }
    }

    pub fn book_within(&mut self, room: f32, wait: Wait) {
        if room < self.berth {
            (self.berth, self.berth_before) = (room, Some(wait));
        }
    }

    #[inline]
    pub fn nearest(&self) -> Option<Limit> {
        match self.limits {
            [Some(one), Some(other)] => Some(if other.room < one.room { other } else { one }),
            [one, other] => one.or(other),
        }
    }

    /// The least room that there will be in `seconds`, if the car stood still.
    pub fn room_in(&self, seconds: f32) -> f32 {
        self.limits
            .iter()
            .flatten()
            .fold(f32::INFINITY, |least, limit| least.min(limit.room + limit.recedes.max(0.0) * seconds))
    }

    pub fn is_following(&self) -> bool {
        self.nearest().is_some_and(|limit| limit.recedes > 0.0)
    }

    /// Moves on by a `step` at `speed`.
    #[inline]
    pub fn advance(&mut self, speed: f32, step: f32) {
        self.limits.iter_mut().flatten().for_each(|limit| limit.room += (limit.recedes - speed) * step);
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
