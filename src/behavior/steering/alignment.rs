use serde::{Deserialize, Serialize};

use super::FARTHEST;
use super::neighbors::{presence, view_of};
use crate::behavior::Behavior;
use crate::context::aiming::direction_or;
use crate::context::{Context, Proposal};
use crate::geometry::{Vec2, length};
use crate::settings::{Degrees, any};
use crate::traffic::Actor;

/// Steers the way that its neighbours are going. With none in view it has no opinion.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alignment {
    settings: AlignmentSettings,
}

settings_of!(Alignment {
    /// How far it looks, centre to centre, in metres.
    range: f32 = 40.0, 0.1..=FARTHEST;
    /// How wide it looks, from edge to edge, in radians (degrees in files).
    field_of_view: f32 = 360.0_f32.to_radians(), Degrees(1.0..=360.0);
    /// Whether it heeds only drivers that have its own tag and are not parked, or all cars and moving bodies.
    same_tag: bool = true, any();
    /// Whether it takes their mean speed too.
    match_speed: bool = false, any();
});

impl Alignment {
    /// With the default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

/// The way that a neighbour is headed.
pub(super) fn heading_of(actor: &Actor) -> Vec2 {
    if actor.driver.is_some() { actor.body.centre.facing } else { direction_or(actor.velocity, Vec2::zeros()) }
}

impl Behavior for Alignment {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let (mut heading, mut speed, mut count) = (Vec2::zeros(), 0.0, 0.0_f32);
        context.in_view(view_of!(self.settings), |actor, way| {
            let presence = presence(way, self.settings.range);
            heading += heading_of(actor) * presence;
            (speed, count) = (speed + actor.speed * presence, count + presence);
        });
        let speed = if self.settings.match_speed { speed / count } else { f32::INFINITY };
        // Neighbours that disagree give little to go by.
        match length(heading) / count.max(1.0) {
            0.0 => Proposal::NoOpinion,
            urgency => context.heading_for(heading, speed).with_urgency(urgency).into(),
        }
    }

    repeats_by!(settings);
}
