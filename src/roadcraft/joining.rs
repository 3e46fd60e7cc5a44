//! Gets a car onto a lane: by a swing if it is beside one and faces its way, and otherwise by a route or a manoeuvre.

use super::manner::Manner;
use super::route::{Mark, Route, Swing};
use crate::context::{Context, Proposal, Status};
use crate::geometry::{Pose, Wall, length, shifts};
use crate::navigate::{Dash, Manoeuvre, Manoeuvring};
use crate::network::{HEADROOM, Layout, Spot};
use crate::plan::{Effort, Goal};

/// A car swings onto a lane from within this many widths of it, and this cosine.
const BESIDE: (f32, f32) = (2.8, 0.75);
/// At the end of a manoeuvre it must be within these, or it would cut that short.
const NEARLY_ON: (f32, f32) = (0.6, 0.93);
/// Within this many widths it needs no swing.
const ON_LANE: f32 = 0.25;
/// Being askew by a radian counts as this many widths, and being in a junction as this many.
const ASKEW_WIDTHS: f32 = 4.0;
const JUNCTION_WIDTHS: f32 = 0.3;
/// A manoeuvre ends this many lengths along its lane, within this many widths and radians.
const LEAD_LENGTHS: f32 = 2.0;
const TOLERANCES: (f32, f32) = (0.4, 0.2);
/// A sedan makes for a lane at this many m/s.
const APPROACH_SPEED: f32 = 7.0;
/// A car turns between the edges of a road that is this many of its lengths wide, if it finds a way in this many
/// seconds. It may overhang them by this share of its width, and they are taken for this many lengths each way.
const TURNING_LENGTHS: f32 = 1.4;
const PLANNING_SECONDS: f32 = 4.0;
const OVERHANG: f32 = 0.15;
const EDGE_LENGTHS: i32 = 6;

/// The start of a route for a car that can drive straight onto a lane, with its place there. With a `goal`, that is a
/// lane which runs the way that this faces.
pub(super) fn route_from_here(
    goal: Option<&Pose>,
    layout: &Layout,
    manner: &Manner,
    context: &Context,
) -> Option<(Route, Mark)> {
    let (pose, height) = (context.motion.pose, context.motion.centre.z);
    let (widths, cosine) = if goal.is_some() { NEARLY_ON } else { BESIDE };
    let cost = |spot: Spot, there: &Pose| {
        let lane = &layout[spot.lane];
        let is_alike =
            there.facing.dot(&pose.facing) > cosine && goal.is_none_or(|goal| goal.facing.dot(&there.facing) > 0.0);
        let is_abreast =
            there.local(pose.at).x.abs() < manner.length() && (lane.at(spot.along).1 - height).abs() < HEADROOM;
        let widths =
            ASKEW_WIDTHS * there.facing.perp(&pose.facing).abs() + JUNCTION_WIDTHS * f32::from(lane.turn.is_some());
        (is_alike && is_abreast).then_some(widths * manner.width)
    };
    let (mut spot, _) = layout.nearest(pose.at.push(height), widths * manner.width.max(1.0), cost)?;
    let off = layout.at(spot).0.local(pose.at);
    spot.along += off.x.min(0.0);
    let after = manner.ramp(off.y, context.motion.speed.abs() + manner.character.acceleration.min(manner.length()));
    let swing = (off.y.abs() > ON_LANE * manner.width).then_some(Swing { aside: off.y, before: 0.0, after });
    Some((Route::from(spot, swing, layout), Mark { leg: 0, along: spot.along }))
}

/// The nearest street, for a car that is not by one or faces the wrong way.
pub(super) fn nearest_lane(layout: &Layout, manner: &Manner, context: &Context) -> Option<Spot> {
    let facing = context.motion.pose.facing;
    let cost = |spot: Spot, there: &Pose| {
        let lane = &layout[spot.lane];
        let is_roomy = lane.turn.is_none() && lane.length() > LEAD_LENGTHS * manner.length();
        is_roomy.then_some(manner.turning_radius * (1.0 - there.facing.dot(&facing)))
    };
    let found = layout.nearest(context.motion.centre, f32::INFINITY, cost).map(|found| found.0);
    found.or_else(|| layout.nearest_street(context.motion.centre, f32::INFINITY))
}

/// A drive onto a lane.
#[derive(Clone, Debug)]
pub(super) struct Approach {
    /// Tried first, by a car that is on the road: a turn between its edges.
    turn: Option<Manoeuvre>,
    dash: Dash,
    pub goal: Pose,
}

impl Approach {
    /// To a little way along from `spot`.
    pub fn new(spot: Spot, layout: &Layout, manner: &Manner, context: &Context) -> Self {
        let (lane, tolerance) = (&layout[spot.lane], TOLERANCES.0 * manner.width);
        let (goal, height) =
            lane.at((spot.along + LEAD_LENGTHS * manner.length()).min(lane.length() - manner.length()).max(0.0));
        let [left, right] = lane.derived.room.map(|room| room + OVERHANG * manner.width);
        let edges = [left, -right].into_iter().flat_map(|aside| {
            let at = move |step: i32| lane.at(spot.along + step as f32 * manner.length()).0.offset(0.0, aside);
            (-EDGE_LENGTHS..EDGE_LENGTHS).map(move |step| Wall { a: at(step), b: at(step + 1), radius: 0.0 })
        });
        let (edges, body) = (Vec::from_iter(edges), context.spec().footprint(&context.motion.pose));
        let is_on_road = (-right..left).contains(&lane.at(spot.along).0.local(context.at()).y)
            && length(lane.at(spot.along).0.at - context.at()) < left + right
            && edges.iter().all(|edge| body.gap_to_wall(edge) > 0.0);
        let turn = (is_on_road && left + right > TURNING_LENGTHS * manner.length()).then(|| {
            let goal = Goal::Pose { pose: goal, tolerance, heading_tolerance: TOLERANCES.1 };
            Manoeuvre::new(goal).within(edges).hurried(Effort::Quick, PLANNING_SECONDS)
        });
        Self { turn, dash: Dash::to_pose((goal, height), (tolerance, TOLERANCES.1), context), goal }
    }

    pub fn advance(&mut self, context: &mut Context) -> Proposal {
        match self.turn.as_mut().map(|turn| turn.advance(context)) {
            Some(Manoeuvring::Planning) => Proposal::Stop(Status::Planning),
            Some(Manoeuvring::Drive(intent)) => intent.into(),
            Some(Manoeuvring::Done) => Proposal::Stop(Status::Arrived),
            Some(Manoeuvring::Failed) | None => {
                self.turn = None;
                self.dash.advance(context, APPROACH_SPEED * context.core.ability.speed_scale)
            }
        }
    }
}

shifts!(Approach: turn, dash, goal);
