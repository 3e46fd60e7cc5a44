//! A goal inside something solid, which a long car gets near enough to only by pulling up beside it.

use std::f32::consts::TAU;

use crate::context::Context;
use crate::geometry::{Area, Pose, left_of, length, unit};
use crate::navigate::Orders;
use crate::navigate::aim::Aim;
use crate::navigate::manoeuvre::SURVEY_WORK;
use crate::plan::{Goal, spend};
use crate::scene::Survey;

/// Places are tried at this many bearings from the goal.
const BEARINGS: u32 = 48;
/// In widths: how far inside the tolerance they lie, and the least and the ample room beside them.
const INSET: f32 = 0.15;
const ROOM: (f32, f32) = (0.05, 0.4);
/// In radians.
const HEADING_TOLERANCE: f32 = 0.15;
/// A metre of room is worth driving this many further for.
const ROOM_WORTH: f32 = 30.0;

/// The best pose at the edge of a point's tolerance, if something solid is within that.
#[cfg_attr(not(feature = "navmesh"), expect(unused_variables, reason = "only a mesh has more to say of a place"))]
pub(super) fn place(aim: &Aim, orders: &Orders, context: &Context, budget: &mut u32) -> Option<Aim> {
    let (Goal::Point { at, tolerance }, spec) = (&aim.goal, context.spec()) else { return None };
    let (inset, car) = (INSET * spec.width, context.motion.centre.xy());
    let radius = Some(tolerance - inset).filter(|&radius| radius > 0.5 * spec.width)?;
    let walls = Survey::along(&context.prober(), Area::around([*at]).grown(radius + spec.length), &[aim.at]);
    spend(budget, SURVEY_WORK.0 + (SURVEY_WORK.1 + BEARINGS / 4) * walls.len() as u32);
    walls.iter().find(|wall| wall.distance_to(*at) < radius)?;
    let offer = |bearing: u32| {
        let out = unit(TAU * bearing as f32 / BEARINGS as f32);
        let centre = at + out * radius;
        #[cfg(feature = "navmesh")]
        if let Some((_, mesh)) = orders.mesh(context) {
            mesh.ground(centre.push(aim.at.z), 0.5 * spec.width)?;
        }
        let facing = left_of(out) * 1.0_f32.copysign(left_of(out).dot(&(centre - car)));
        let pose = Pose { at: centre - facing * spec.axle_to_centre(), facing };
        let body = spec.footprint(&pose);
        let room = walls.iter().map(|wall| body.gap_to_wall(wall)).fold(ROOM.1 * spec.width, f32::min);
        // It is easiest to pull up where one is passing anyway.
        let cost = length(centre - car) + spec.turning_radius() * TAU * out.dot(&(centre - car).normalize()).abs()
            - ROOM_WORTH * room;
        (room > ROOM.0 * spec.width).then_some((cost, centre, pose))
    };
    let (_, centre, pose) = (0..BEARINGS).filter_map(offer).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let goal = Goal::Pose { pose, tolerance: inset, heading_tolerance: HEADING_TOLERANCE };
    Some(Aim { at: centre.push(aim.at.z), tolerance: inset, goal, body: aim.body })
}
