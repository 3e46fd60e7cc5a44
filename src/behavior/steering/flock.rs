use serde::{Deserialize, Serialize};

use super::alignment::heading_of;
use super::neighbors::{presence, view_of};
use super::separation::push;
use super::{FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::aiming::{direction_or, ramp};
use crate::context::{Context, Proposal};
use crate::geometry::{Vec2, left_of, length};
use crate::settings::{Degrees, any};

/// A car in the middle of the flock drives at this share of the speed, which leaves the rest for catching up.
const CRUISING_SHARE: f32 = 0.9;
/// The least share of the speed that it drops back at.
const LEAST_SHARE: f32 = 0.4;
/// At a weight of 1: the sideways pull of a distant middle, and the push of a neighbour at half the spacing, each
/// beside an alignment of 1.
const COHESION_PULL: f32 = 0.5;
const SEPARATION_PUSH: f32 = 0.5;
/// The pull of the middle is full from this many spacings away.
const FULL_PULL_SPACINGS: f32 = 3.0;

/// Separation, cohesion and alignment together, from one look at the neighbours. A car on its own drives straight on.
///
/// A car cannot move sideways or turn on the spot, so pushes and pulls along the flock's way change its speed, and
/// only those across it turn the wheel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Flock {
    settings: FlockSettings,
}

settings_of!(Flock {
    /// How far it looks, centre to centre, in metres.
    range: f32 = 60.0, 0.1..=FARTHEST;
    /// How wide it looks, from edge to edge, in radians (degrees in files).
    field_of_view: f32 = 360.0_f32.to_radians(), Degrees(1.0..=360.0);
    /// Whether it heeds only drivers that have its own tag and are not parked, or all cars and moving bodies.
    same_tag: bool = true, any();
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// Neighbours nearer than this many metres, centre to centre, push it away.
    spacing: f32 = 11.0, 0.1..=FARTHEST;
    /// The weight of keeping apart.
    separation: f32 = 1.0, 0.0..=100.0;
    /// The weight of keeping together.
    cohesion: f32 = 1.0, 0.0..=100.0;
    /// The weight of going the same way.
    alignment: f32 = 1.0, 0.0..=100.0;
});

impl Flock {
    /// With the default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Behavior for Flock {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let (settings, facing) = (&self.settings, context.facing());
        // The car counts itself, so that two of them meet half-way.
        let (mut heading, mut middle, mut away, mut count) = (facing, Vec2::zeros(), Vec2::zeros(), 1.0);
        context.in_view(view_of!(settings), |actor, way| {
            let presence = presence(way, settings.range);
            heading += heading_of(actor) * (presence * settings.alignment);
            middle += way * presence;
            away += push(way, settings.spacing);
            count += presence;
        });
        let (heading, middle) = (direction_or(heading, facing), middle / count);
        let pull =
            direction_or(middle, Vec2::zeros()) * ramp(length(middle), 0.0, FULL_PULL_SPACINGS * settings.spacing);
        let force = pull * (COHESION_PULL * settings.cohesion) + away * (SEPARATION_PUSH * settings.separation);
        let direction = heading + left_of(heading) * force.dot(&left_of(heading)).clamp(-1.0, 1.0);
        let share = (CRUISING_SHARE + force.dot(&heading)).clamp(LEAST_SHARE, 1.0);
        context.heading_for(direction, share * settings.speed.min(context.max_speed())).into()
    }

    repeats_by!(settings);
}
