//! Getting into a post by a target that stands.

use crate::context::{Context, Proposal, Sighting, Status};
use crate::geometry::{Pose, Vec2, length, shifts};
use crate::navigate::Dash;

/// It parks to within this many widths and radians.
const TOLERANCE: (f32, f32) = (0.3, 0.25);
/// Where it cannot, it comes within this many lengths of the target, and tries again after standing for this many seconds.
const NEAR_LENGTHS: f32 = 2.5;
const RETRY_TIME: f32 = 5.0;

#[derive(Clone, Debug)]
pub(super) struct Parking {
    post: Pose,
    dash: Dash,
    /// The seconds that it has stood since it gave the post up.
    given_up: Option<f32>,
}

shifts!(Parking: post, dash);

impl Parking {
    /// Unless it must `face` as the post does, it goes in nose first.
    pub fn new((post, height): (Pose, f32), faces: bool, context: &Context) -> Self {
        let (spec, way) = (context.spec(), post.at - context.at());
        let way = if length(way) < spec.length { context.facing() } else { way };
        let pose = if !faces && post.facing.dot(&way) < 0.0 { post.reversed() } else { post };
        Self {
            post,
            dash: Dash::to_pose((pose, height), (TOLERANCE.0 * spec.width, TOLERANCE.1), context),
            given_up: None,
        }
    }

    /// Whether it will do for a post at this place.
    pub fn is_for(&self, at: Vec2, context: &Context) -> bool {
        length(at - self.post.at) < TOLERANCE.0 * context.spec().width
            && self.given_up.is_none_or(|stood| stood < RETRY_TIME)
    }

    pub fn advance(&mut self, seen: &Sighting, speed: f32, context: &mut Context) -> Proposal {
        if let Some(stood) = self.given_up.as_mut().filter(|_| context.actor().is_standing()) {
            *stood += context.step();
        }
        match self.dash.advance(context, speed) {
            Proposal::Stop(status) if status.is_finished() => {
                if status != Status::Arrived && self.given_up.is_none() {
                    (self.dash, self.given_up) =
                        (Dash::up_to(seen.target(), NEAR_LENGTHS * context.spec().length), Some(0.0));
                }
                Proposal::Stop(Status::Waiting)
            }
            proposal => proposal,
        }
    }
}
