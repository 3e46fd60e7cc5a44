use serde::{Deserialize, Serialize};

use super::FARTHEST;
use super::flee::alarm;
use super::neighbors::view_of;
use crate::behavior::Behavior;
use crate::context::aiming::direction_or;
use crate::context::{Context, Proposal};
use crate::geometry::{Vec2, length};
use crate::settings::{Degrees, any};

/// Steers away from neighbours, the more urgently the nearer they are. With none in view it has no opinion.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Separation {
    settings: SeparationSettings,
}

settings_of!(Separation {
    /// How far it looks, centre to centre, in metres.
    range: f32 = 10.0, 0.1..=FARTHEST;
    /// How wide it looks, from edge to edge, in radians (degrees in files).
    field_of_view: f32 = 300.0_f32.to_radians(), Degrees(1.0..=360.0);
    /// Whether it heeds only drivers that have its own tag and are not parked, or all cars and moving bodies.
    same_tag: bool = false, any();
});

impl Separation {
    /// With the default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

/// The push away from a neighbour that lies `way` off.
pub(super) fn push(way: Vec2, range: f32) -> Vec2 {
    direction_or(-way, Vec2::zeros()) * alarm(length(way), range)
}

impl Behavior for Separation {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let mut away = Vec2::zeros();
        context.in_view(view_of!(self.settings), |_, way| away += push(way, self.settings.range));
        match length(away) {
            0.0 => Proposal::NoOpinion,
            urgency => context.heading_for(away, f32::INFINITY).with_urgency(urgency).into(),
        }
    }

    repeats_by!(settings);
}
