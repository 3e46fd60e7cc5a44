//! What was found along one candidate.

use crate::control::Quarry;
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

/// The nearest that moves away, and the nearest that does not: the one may be about to uncover the other.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits([Option<Limit>; 2]);

impl Limits {
    #[inline]
    pub fn nearest(&self) -> Option<Limit> {
        match self.0 {
            [Some(one), Some(other)] => Some(if other.room < one.room { other } else { one }),
            [one, other] => one.or(other),
        }
    }

    /// The least room that there will be in `seconds`, if the car stood still.
    pub fn room_in(&self, seconds: f32) -> f32 {
        self.0
            .iter()
            .flatten()
            .fold(f32::INFINITY, |least, limit| least.min(limit.room + limit.recedes.max(0.0) * seconds))
    }

    /// Moves on by `metres` in a `step`.
    #[inline]
    pub fn advance(&mut self, metres: f32, step: f32) {
        self.0.iter_mut().flatten().for_each(|limit| limit.room += limit.recedes * step - metres);
    }
}

/// What a driver keeps of a [`Verdict`] until its next look.
#[derive(Clone, Copy, Debug)]
pub(super) struct Findings {
    pub limits: Limits,
    pub standoff: f32,
    /// From where to where the zone runs.
    pub zone: Option<(f32, f32)>,
    pub timely_speed: f32,
    pub has_crossings: bool,
}

impl From<&Verdict> for Findings {
    fn from(&Verdict { limits, standoff, zone, timely_speed, crossings, .. }: &Verdict) -> Self {
        let zone = zone.map(|zone| (zone.from, zone.to));
        Self { limits, standoff, zone, timely_speed, has_crossings: crossings > 0 }
    }
}

impl Default for Findings {
    fn default() -> Self {
        Self::from(&Verdict::default())
    }
}

/// What it tells the others of one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Booking {
    pub berth: f32,
    pub predecessors: Predecessors,
    pub quarry: Option<Quarry>,
    pub is_shunting: bool,
    /// The way is another than the one that it had shown.
    pub is_new: bool,
}

impl From<&Verdict> for Booking {
    fn from(&Verdict { berth, predecessors, .. }: &Verdict) -> Self {
        Self { berth, predecessors, quarry: None, is_shunting: false, is_new: true }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub limits: Limits,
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
            limits: Limits::default(),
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
        let limit = &mut self.limits.0[usize::from(recedes > 0.0)];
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
        self.limits.nearest()
    }

    pub fn is_following(&self) -> bool {
        self.nearest().is_some_and(|limit| limit.recedes > 0.0)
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
