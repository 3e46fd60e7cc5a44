//! Straight lines for orders that give only an aim. A car can move over from a line and keep parallel, but not from a bearing.

use std::sync::Arc;

use super::hearing::foresight;
use crate::context::Context;
use crate::control::{Course, Intent};
use crate::geometry::{Pose, Vec2, length};
use crate::path::{Line, Station};
use crate::traffic::{ALIGNED, Actor};

/// A siren's car keeps to its line while that leads within this many radians of its aim.
const MOST_STRAY: f32 = 0.15;
/// Within this many lengths of its aim, it makes straight for that.
const CLOSING_LENGTHS: f32 = 2.0;
/// It takes a line for those who make way within this many times as far as it reads its own way.
const RANGE_FACTOR: f32 = 1.5;

fn aim_of(context: &Context, intent: &Intent) -> Vec2 {
    context.up().plan(intent.aim.coords).xy()
}

/// A line from the car towards its aim.
pub(super) fn straight_on(context: &Context, intent: &Intent) -> Arc<Line> {
    let (motion, spacing) = (context.motion, foresight(context));
    let towards = aim_of(context, intent) - motion.pose.at;
    let start = Pose { facing: towards.try_normalize(0.0).unwrap_or(motion.pose.facing), ..motion.pose };
    let climb = motion.climb * start.facing.dot(&motion.pose.facing);
    let station = |ahead| Station::new(start.rolled(ahead, 0.0), motion.centre.z + climb * ahead, 0.0);
    Arc::new(Line::new([0.0, spacing].map(station).into(), spacing, false, context.model()))
}

pub(super) fn course_on(context: &Context, line: Arc<Line>) -> Course {
    Course { place: line.project(context.motion.pose.at, 0.0), line }
}

/// Has `intent` follow `line`, unless it has a line of its own.
pub(super) fn line_up(context: &Context, intent: &mut Intent, line: Option<&Arc<Line>>) {
    if let Some(line) = line.filter(|_| intent.course.is_none()) {
        let followed = context.follow(line, line.project(context.motion.pose.at, 0.0), intent.stop);
        *intent = Intent { speed: intent.speed, quarry: intent.quarry, ..followed };
    }
}

/// The line on which a siren's car passes those who make way, if any do. It has `kept` one from its last look.
pub(super) fn line_past(context: &Context, intent: &Intent, kept: Option<Arc<Line>>) -> Option<Arc<Line>> {
    let (me, pose, aim) = (context.actor(), context.motion.pose, aim_of(context, intent));
    let range = length(aim - pose.at);
    if intent.course.is_some() || range < CLOSING_LENGTHS * context.spec().length || pose.local(aim).x < ALIGNED * range
    {
        return None;
    }
    let is_to_pass = |other: &Actor| other.is_making_way && pose.local(other.body.centre.at).x > -other.body.half.x;
    let mut is_wanted = false;
    context.world.traffic.near(me, pose.at, RANGE_FACTOR * foresight(context), |other| is_wanted |= is_to_pass(other));
    let leads_there = |line: &Arc<Line>| {
        let abreast = line.project(pose.at, 0.0).station.pose;
        abreast.angle_to(aim - abreast.at).abs() < MOST_STRAY
    };
    is_wanted.then(|| kept.filter(leads_there).unwrap_or_else(|| straight_on(context, intent)))
}
