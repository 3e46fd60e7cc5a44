//! Makes one proposal of several.

use std::f32::consts::{PI, TAU};

use crate::context::{Context, Fault, Proposal, Slowing, Status, Unreachable};
use crate::control::Intent;
use crate::geometry::{Maths, Pose, Vec2, left_of, length, wrap};

/// Bearings that are more than this many radians apart are opposed, and may be mixed round either side.
const OPPOSED: f32 = 0.85 * PI;
/// A part with less than this share of the weight does not take another off its line.
const NEGLIGIBLE: f32 = 0.01;
/// Urgency above this counts for no more, which keeps sums finite.
const MOST_URGENCY: f32 = 1.0e6;

/// An urgency that can be used as a weight, whatever a behaviour put there.
pub(super) fn urgency(intent: &Intent) -> f32 {
    if intent.urgency > 0.0 { intent.urgency.min(MOST_URGENCY) } else { 0.0 }
}

/// The rear axle, facing the way that `intent` would move it.
fn travel(intent: &Intent, context: &Context) -> Pose {
    if intent.gear() < 0.0 { context.motion.pose.reversed() } else { context.motion.pose }
}

/// The angle and the distance to an intent's aim.
pub(super) fn bearing(intent: &Intent, context: &Context) -> (f32, f32) {
    let pose = travel(intent, context);
    let way = context.up().plan(intent.aim.coords).xy() - pose.at;
    (pose.angle_to(way), length(way).min(context.far()))
}

/// `intent` aimed elsewhere. It has left any line that it had, but keeps to that line's speed.
pub(super) fn redirected(intent: Intent, (angle, distance): (f32, f32), context: &Context) -> Intent {
    let pose = travel(&intent, context);
    let way: Vec2 = pose.facing * angle.cosine() + left_of(pose.facing) * angle.sine();
    let speed = if intent.course.is_some() { context.speed_of(&intent).copysign(intent.speed) } else { intent.speed };
    let aim = context.up().point(pose.at + way * distance, context.motion.centre.z);
    Intent { aim, speed, curvature: 0.0, course: None, ..intent }
}

/// The weighted mean of the intents that are in one gear.
#[derive(Default)]
struct Mean {
    heaviest: Option<(Intent, f32)>,
    weight: f32,
    angle: f32,
    distance: f32,
    /// The weighted sum of the speeds of the parts that have one in mind, and their weight.
    speed: (f32, f32),
    urgency: f32,
    limits: Option<Slowing>,
}

impl Mean {
    fn add(&mut self, intent: Intent, weight: f32, context: &Context) {
        let (angle, distance) = bearing(&intent, context);
        self.weight += weight;
        let (share, turn) = (weight / self.weight, wrap(angle - self.angle));
        // Angles are mixed, not vectors, so that opposed parts give a way round and never cancel.
        let [short, long] = [turn, turn - TAU.copysign(turn)].map(|turn| wrap(self.angle + share * turn));
        let effort = |angle: f32| wrap(angle - context.leaning()).abs();
        self.angle = if turn.abs() > OPPOSED && effort(long) < effort(short) { long } else { short };
        self.distance += share * (distance - self.distance);
        if intent.speed.is_finite() {
            self.speed = (self.speed.0 + weight * context.core.ability.cruise(&intent), self.speed.1 + weight);
        }
        // No other part may hurry the car past a stop, or into a bend of a line that it is still near.
        let limit = if intent.course.is_some() { context.speed_of(&intent) } else { f32::INFINITY };
        self.limits =
            Some(Slowing::to_speed(limit).with_stop_in(intent.stop).and(self.limits.unwrap_or(Slowing::NONE)));
        self.urgency = self.urgency.max(urgency(&intent));
        match &mut self.heaviest {
            Some((heaviest, most)) if *most >= weight => heaviest.quarry = heaviest.quarry.or(intent.quarry),
            lighter => {
                let quarry = intent.quarry.or(lighter.as_ref().and_then(|(before, _)| before.quarry));
                *lighter = Some((Intent { quarry, ..intent }, weight));
            }
        }
    }

    fn finish(self, context: &Context) -> Option<Intent> {
        let (heaviest, weight) = self.heaviest?;
        let is_exact = heaviest.course.as_ref().is_some_and(|course| course.line.exact);
        if weight >= (1.0 - NEGLIGIBLE) * self.weight || is_exact {
            return Some(heaviest);
        }
        let speed = if self.speed.1 > 0.0 { self.speed.0 / self.speed.1 } else { f32::INFINITY };
        let (gear, mixed) = (heaviest.gear(), redirected(heaviest, (self.angle, self.distance), context));
        let mixed = Intent { speed: speed * gear, urgency: self.urgency, ..mixed };
        Some(self.limits.unwrap_or(Slowing::NONE).apply(mixed, context))
    }
}

/// Gathers the parts' proposals in one tick.
#[derive(Default)]
pub(super) struct Mixer {
    forwards: Mean,
    reverse: Mean,
    slowing: Option<Slowing>,
    stop: Option<Status>,
    /// A part has lost its target.
    bereft: bool,
}

impl Mixer {
    /// `weight` gives an intent's weight from its urgency.
    pub fn add(&mut self, proposal: Proposal, weight: impl Fn(f32) -> f32, context: &Context) {
        match proposal {
            Proposal::Drive(intent) if !intent.is_sane() => self.stop = Some(Status::Faulted(Fault::BadIntent)),
            Proposal::Drive(intent) => {
                let (weight, mean) = (
                    weight(urgency(&intent)),
                    if intent.gear() < 0.0 { &mut self.reverse } else { &mut self.forwards },
                );
                if weight > 0.0 {
                    mean.add(intent, weight, context);
                }
            }
            Proposal::Slow(slowing) => self.slowing = Some(slowing.and(self.slowing.unwrap_or(Slowing::NONE))),
            Proposal::Stop(Status::Unreachable(Unreachable::TargetGone)) => self.bereft = true,
            Proposal::Stop(status) => self.stop = self.stop.or(Some(status)),
            Proposal::NoOpinion => {}
        }
    }

    pub fn finish(self, context: &Context) -> Proposal {
        if let Some(status) = self.stop {
            return Proposal::Stop(status);
        }
        let mean = if self.reverse.weight > self.forwards.weight { self.reverse } else { self.forwards };
        match (mean.finish(context), self.slowing) {
            (Some(intent), slowing) => slowing.unwrap_or(Slowing::NONE).apply(intent, context).into(),
            (None, _) if self.bereft => Proposal::Stop(Status::Unreachable(Unreachable::TargetGone)),
            (None, Some(slowing)) => Proposal::Slow(slowing),
            (None, None) => Proposal::NoOpinion,
        }
    }
}
