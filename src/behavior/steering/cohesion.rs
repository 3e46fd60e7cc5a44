use serde::{Deserialize, Serialize};

use super::FARTHEST;
use super::neighbors::{presence, view_of};
use crate::behavior::Behavior;
use crate::context::aiming::ramp;
use crate::context::{Context, Proposal};
use crate::geometry::{Vec2, length};
use crate::settings::{Degrees, any};

/// Steers for the middle of its neighbours. With none in view, or once it is among them, it has no opinion.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cohesion {
    settings: CohesionSettings,
}

settings_of!(Cohesion {
    /// How far it looks, centre to centre, in metres.
    range: f32 = 60.0, 0.1..=FARTHEST;
    /// How wide it looks, from edge to edge, in radians (degrees in files).
    field_of_view: f32 = 360.0_f32.to_radians(), Degrees(1.0..=360.0);
    /// Whether it heeds only drivers that have its own tag and are not parked, or all cars and moving bodies.
    same_tag: bool = true, any();
    /// It is content within this many metres of the middle.
    radius: f32 = 8.0, 0.0..=FARTHEST;
});

impl Cohesion {
    /// With the default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Behavior for Cohesion {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let (mut sum, mut count) = (Vec2::zeros(), 0.0_f32);
        context.in_view(view_of!(self.settings), |_, way| {
            let presence = presence(way, self.settings.range);
            (sum, count) = (sum + way * presence, count + presence);
        });
        let (middle, radius) = (sum / count.max(f32::MIN_POSITIVE), self.settings.radius);
        match ramp(length(middle), radius, 2.0 * radius + context.spec().length) * count.min(1.0) {
            0.0 => Proposal::NoOpinion,
            urgency => context.heading_for(middle, f32::INFINITY).with_urgency(urgency).into(),
        }
    }

    repeats_by!(settings);
}
