//! Where a target has been, and where the walls let it go next.

use std::f32::consts::FRAC_PI_2;

use super::Trail;
use crate::context::vantage::Vantage;
use crate::context::{Context, Sighting, Target};
use crate::geometry::{Maths, Pose, Vec2, Vec3, left_of, length, shifts};
use crate::traffic::Role;

/// Slower than this many m/s, a target is standing.
pub(crate) const STANDING_SPEED: f32 = 0.5;
/// The trail reaches at least this many lengths back.
const TRAIL_LENGTHS: f32 = 16.0;
/// A target that has not been watched for this many seconds is taken up afresh.
const LONGEST_BLINK: f64 = 1.1;
/// Its turning and braking are averaged over this many seconds, and are expected to last this many more.
const MEMORY: f32 = 0.2;
const TURN_TIME: f32 = 0.7;
const TURN_STEPS: usize = 4;
/// A forecast keeps this many widths from a wall, and is turned by at most this many.
const WALL_WIDTHS: f32 = 1.4;
const MOST_WALLS: usize = 6;
/// With less than this cosine along a wall, it could go either way. A way is one if it has this many lengths.
const GLANCING: f32 = 0.4;
const LEAST_WAY_LENGTHS: f32 = 2.0;

#[derive(Clone, Debug)]
pub(super) struct Wake {
    of: Target,
    seen_at: f64,
    pub trail: Trail,
    /// In rad/s, to the left.
    turning: f32,
    /// In m/s, and in m/s² less than before.
    pace: f32,
    slowing: f32,
}

shifts!(Wake: of, trail);

impl Wake {
    /// Brings `kept` up to date, and tells whether it had to be begun again.
    pub fn follow(kept: &mut Option<Box<Self>>, seen: &Sighting, context: &Context) -> bool {
        kept.take_if(|kept| {
            !kept.of.is_within(Target::SMALL_MOVE, seen.target()) || context.time() > kept.seen_at + LONGEST_BLINK
        });
        let (before, axis) = (kept.as_ref().map(|kept| kept.trail.head().facing), seen.footprint.centre.facing);
        let facing = match before {
            _ if length(seen.plan_velocity) > STANDING_SPEED => seen.plan_velocity.normalize(),
            _ if seen.driver.is_some() => axis,
            Some(before) => before,
            None => axis * 1.0_f32.copysign(axis.dot(&(seen.at() - context.at()))),
        };
        let (head, seen_at) = (Pose { at: seen.at(), facing }, context.time());
        let pace = length(seen.plan_velocity);
        let wake = kept.get_or_insert_with(|| {
            Box::new(Self {
                of: seen.target(),
                seen_at,
                trail: Trail::new(head, seen.height),
                turning: 0.0,
                pace,
                slowing: 0.0,
            })
        });
        (wake.of, wake.seen_at) = (seen.target(), seen_at);
        let turned = before.map_or(0.0, |before| before.perp(&facing)) / context.step();
        let (slowed, share) = (std::mem::replace(&mut wake.pace, pace) - pace, (context.step() / MEMORY).min(1.0));
        wake.turning += (turned - wake.turning) * share;
        wake.slowing += (slowed / context.step() - wake.slowing) * share;
        wake.trail.extend(head, seen.height, TRAIL_LENGTHS * context.spec().length, context.at());
        before.is_none()
    }

    /// The m/s that the target is about to lose.
    pub fn loss(&self) -> f32 {
        (self.slowing * TURN_TIME).max(0.0)
    }

    /// Adds the target's likely way for some `metres`, from where it is. One that `confides` has published its start.
    pub fn forecast(&self, seen: &Sighting, confides: bool, metres: f32, context: &Context, way: &mut Vec<Vec3>) {
        let (mut pose, speed) = (self.trail.head(), length(seen.plan_velocity));
        let (mut height, mut left) = (seen.height, metres);
        way.push(pose.at.push(height));
        let driver = seen.driver.filter(|_| confides).and_then(|id| context.world.traffic.driver(id));
        if let Some(driver) = driver.filter(|driver| driver.role == Role::Cooperating && !driver.is_shunting) {
            let ahead = driver.trajectory.steps.iter().filter(|step| step.distance > driver.travelled + seen.width());
            for step in ahead.take_while(|step| step.distance < driver.travelled + metres) {
                (pose, height, left) = (step.pose, step.height, metres + driver.travelled - step.distance);
                way.push(pose.at.push(height));
            }
        } else if speed > STANDING_SPEED {
            let turn = (self.turning * TURN_TIME).clamp(-FRAC_PI_2, FRAC_PI_2) / TURN_STEPS as f32;
            let stride = speed * TURN_TIME / TURN_STEPS as f32;
            for _ in 0..TURN_STEPS {
                let next = pose.rolled(stride, turn / stride);
                let (vantage, margin) = (clear_of(seen, pose, height, context), WALL_WIDTHS * context.spec().width);
                if vantage.free_run(next.facing, stride + margin) < stride + margin {
                    break;
                }
                (pose, height, left) = (next, ground(next.at, height, stride, context), left - stride);
                way.push(pose.at.push(height));
            }
        }
        self.run_on(seen, (pose, height), left, context, way);
    }

    /// Goes straight on, and along each wall that it comes to.
    fn run_on(&self, seen: &Sighting, from: (Pose, f32), mut left: f32, context: &Context, way: &mut Vec<Vec3>) {
        let ((mut pose, mut height), spec) = (from, context.spec());
        for _ in 0..MOST_WALLS {
            let wall = clear_of(seen, pose, height, context).wall(pose.facing, left);
            let run = wall.map_or(left, |wall| {
                let steepness = (-pose.facing.dot(&wall.normal)).max(f32::EPSILON);
                (wall.distance - (WALL_WIDTHS * spec.width - wall.inset).max(0.0) / steepness).max(0.0)
            });
            // Over hills the heights matter, but a point near a corner would leave no room to round that.
            let strides = (run / (2.0 * spec.length)).floor().max(1.0);
            for _ in 0..strides as usize {
                pose.at += pose.facing * (run / strides);
                height = ground(pose.at, height, run / strides, context);
                way.push(pose.at.push(height));
            }
            left -= run;
            let Some(wall) = wall else { break };
            let along = left_of(wall.normal);
            let lean = along.dot(&pose.facing);
            let vantage = clear_of(seen, pose, height, context);
            let [one, other] = [1.0, -1.0].map(|sign| vantage.free_run(along * sign, left));
            let least = (LEAST_WAY_LENGTHS * spec.length).min(left);
            // Turning left takes it to the right, as the wall sees it.
            let hint = if lean.abs() > GLANCING { lean } else { lean - self.turning * TURN_TIME };
            pose.facing = match (one >= least && lean > -GLANCING, other >= least && lean < GLANCING) {
                (true, true) => along * 1.0_f32.copysign(hint),
                (true, false) => along,
                (false, true) => -along,
                (false, false) => break,
            };
        }
    }
}

/// A place to look on from. Rays would meet a target that is a body of the scene, so they start beyond that.
fn clear_of<'a, 'c>(seen: &Sighting, pose: Pose, height: f32, context: &'a Context<'c>) -> Vantage<'a, 'c> {
    let within = if seen.driver.is_none() { length(seen.footprint.half) - length(pose.at - seen.at()) } else { 0.0 };
    Vantage::at(context, pose.offset(within.max(0.0), 0.0).push(height))
}

/// The height at a place that is `away` metres from one of a known `height`.
fn ground(at: Vec2, height: f32, away: f32, context: &Context) -> f32 {
    let (prober, spec) = (context.prober(), context.spec());
    let rise = away * spec.max_slope.tangent();
    let near = prober.cast_between(at, height + 0.5 * spec.height, height - rise - spec.height, height);
    near.or_else(|| prober.cast(at.push(height), rise)).map_or(height, |footing| footing.at.z)
}
