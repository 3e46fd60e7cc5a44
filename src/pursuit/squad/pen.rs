//! The place where a slow target has stopped. One that shunts about there is taken to stand, or the box would follow
//! each twitch, swap its ends at each change of gear, and so open itself.

use crate::context::{Context, Sighting};
use crate::geometry::{Pose, Vec2, length, shifts};
use crate::pursuit::STANDING_SPEED;

/// It has left the place at this many of its lengths, or at this many m/s, for a sedan.
const LEAVING_LENGTHS: f32 = 0.6;
const LEAVING_SPEED: f32 = 2.5;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pen {
    place: Option<Pose>,
}

shifts!(Pen: place);

impl Pen {
    /// `seen`, or the target at rest in its place, if it is still there.
    pub fn steadied(&mut self, seen: &Sighting, is_slow: bool, context: &Context) -> Sighting {
        let (pace, mut steadied) = (length(seen.plan_velocity), *seen);
        self.place = self.place.filter(|place| {
            length(seen.at() - place.at) < LEAVING_LENGTHS * seen.length()
                && pace < LEAVING_SPEED * context.core.ability.speed_scale
        });
        if self.place.is_none() && is_slow && pace < 0.2 * STANDING_SPEED {
            self.place = Some(seen.footprint.centre);
        }
        if let Some(place) = self.place {
            (steadied.footprint.centre, steadied.plan_velocity) = (place, Vec2::zeros());
        }
        steadied
    }
}
