//! The cars and moving bodies round a driver.

use crate::context::{Context, Sighting};
use crate::geometry::{Maths, Vec2, length};
use crate::traffic::{Actor, Role};

/// The slope that is allowed for between two cars before they count as being on different levels.
const LEVEL_SLOPE: f32 = 0.35;

/// Which of those round it a behaviour takes notice of.
#[derive(Clone, Copy, Debug)]
pub(super) struct View {
    pub range: f32,
    /// From edge to edge, in radians.
    pub field_of_view: f32,
    /// Only drivers with the same tag who are not parked.
    pub same_tag: bool,
}

impl<'a> Context<'a> {
    /// Shows `visit` every other driver's car and every moving body whose centre is within `range` metres on the
    /// map, leaving out those on another level. The order is arbitrary, but the same in every run.
    pub fn neighbors(&self, range: f32, mut visit: impl FnMut(Sighting)) {
        let view = View { range, field_of_view: std::f32::consts::TAU, same_tag: false };
        self.in_view(view, |actor, _| visit(Sighting::of(actor, self.up())));
    }

    /// Visits each neighbour in view, with the way to it.
    pub(super) fn in_view(&self, view: View, mut visit: impl FnMut(&'a Actor, Vec2)) {
        if view.range.is_nan() || view.range < 0.0 {
            return;
        }
        let (at, least_cosine) = (self.at(), (0.5 * view.field_of_view).cosine() - f32::EPSILON);
        self.world.traffic.within(at, view.range, |actor| {
            let way = actor.body.centre.at - at;
            let distance = length(way);
            let belongs = actor.driver.is_some() && actor.tag == self.tag() && actor.role != Role::Parked;
            if actor.driver != Some(self.id())
                && !actor.is_towed
                && (belongs || !view.same_tag)
                && way.dot(&self.facing()) >= least_cosine * distance
                && (actor.low - self.motion.centre.z).abs() <= self.spec().height + LEVEL_SLOPE * distance
            {
                visit(actor, way);
            }
        });
    }
}

/// The view that a group of settings describes.
macro_rules! view_of {
    ($settings:expr) => {
        $crate::behavior::steering::neighbors::View {
            range: $settings.range,
            field_of_view: $settings.field_of_view,
            same_tag: $settings.same_tag,
        }
    };
}

pub(super) use view_of;

/// How much a neighbour counts: fully at most distances, and fading out at the edge of the range so that one that
/// comes into view does not tug at the wheel.
pub(super) fn presence(way: Vec2, range: f32) -> f32 {
    crate::context::aiming::ramp(length(way), range, 0.7 * range)
}
