use serde::{Deserialize, Serialize};

use super::FARTHEST;
use super::neighbors::view_of;
use crate::behavior::Behavior;
use crate::context::{Context, Proposal, Slowing};
use crate::geometry::left_of;
use crate::settings::{Degrees, any};

/// An error in the gap is made good over this many seconds.
const SETTLING_TIME: f32 = 2.0;
/// A car is in the same lane if less than this share of a width would lie between the two.
const LANE_ROOM: f32 = 0.4;
/// The share of its brakes that it allows the car in front.
const LEADER_BRAKING_SHARE: f32 = 0.5;

/// Slows behind slower neighbours ahead, and so does not pass them. It only has an opinion on speed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Queuing {
    settings: QueuingSettings,
}

settings_of!(Queuing {
    /// How far it looks, centre to centre, in metres.
    range: f32 = 80.0, 0.1..=FARTHEST;
    /// How wide it looks, from edge to edge, in radians (degrees in files).
    field_of_view: f32 = 120.0_f32.to_radians(), Degrees(1.0..=360.0);
    /// Whether it heeds only drivers that have its own tag and are not parked, or all cars and moving bodies.
    same_tag: bool = false, any();
    /// The room that it leaves to one that stands, bumper to bumper, in metres.
    gap: f32 = 3.0, 0.0..=FARTHEST;
    /// The time that it leaves besides to one that moves, in seconds.
    time_gap: f32 = 1.0, 0.0..=60.0;
});

impl Queuing {
    /// With the default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Behavior for Queuing {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let (settings, spec, facing) = (&self.settings, context.spec(), context.facing());
        let braking = LEADER_BRAKING_SHARE * context.core.ability.braking;
        let mut slowing = None;
        context.in_view(view_of!(settings), |other, way| {
            let nose = other.body.centre.facing;
            // Along a bend, the line between two cars in a lane runs half-way between their headings.
            let lane = if nose.dot(&facing) > 0.0 { (nose + facing).normalize() } else { facing };
            let extent = |axis| other.body.half.dot(&other.body.centre.local_direction(axis).abs());
            let beside = way.dot(&left_of(lane)).abs() - extent(left_of(lane)) - 0.5 * spec.width;
            let speed = other.velocity.dot(&lane);
            let oncoming = !other.is_standing() && speed < -0.5 * other.speed;
            if way.dot(&lane) <= 0.0 || beside > LANE_ROOM * spec.width || oncoming {
                return;
            }
            let (speed, room) = (speed.max(0.0), way.dot(&lane) - extent(lane) - 0.5 * spec.length - settings.gap);
            let spare = room - settings.time_gap * speed;
            let closing = (spare / SETTLING_TIME).min((2.0 * braking * spare.max(0.0)).sqrt());
            let behind = Slowing::to_speed(speed + closing).with_stop_in(room + 0.5 * speed * speed / braking);
            slowing = Some(behind.and(slowing.unwrap_or(Slowing::NONE)));
        });
        slowing.map_or(Proposal::NoOpinion, Proposal::Slow)
    }

    repeats_by!(settings);
}
