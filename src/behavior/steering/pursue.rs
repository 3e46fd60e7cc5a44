use serde::{Deserialize, Serialize};

use super::aiming::{direction_or, ramp};
use super::detour::Detour;
use super::sight::free_run;
use super::tracked::Tracked;
use super::{FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::{Context, Proposal, Sighting, Status, Target};
use crate::control::{Intent, Pace};
use crate::geometry::{Vec2, length};
use crate::settings::any;

/// A chase is planned on at most this many m/s more than the car is doing.
pub(super) const SPEED_IN_HAND: f32 = 12.0;
/// The prediction is whole from this many lengths away.
const FADE_LENGTHS: f32 = 1.5;
/// Holding off, it sheds its closing speed on this share of its grip or brakes, easing over this many seconds.
const CLOSING_SHARE: f32 = 0.5;
const CLOSING_EASE: f32 = 0.2;
/// Holding off, it closes to this share of the set distance, so that it does get within it.
const HOLDING_SHARE: f32 = 0.55;
/// A pursuer that stays on its target leaves this many seconds besides, in case that brakes.
const SHADOWING_TIME: f32 = 0.3;
/// In m/s: slower than the first a target is standing, and from the second it is approached from right astern.
const SETTLED_SPEED: f32 = 0.2;
const ASTERN_SPEED: f32 = 5.0;
/// A ram has struck within this many metres.
const TOUCHING: f32 = 0.05;

/// Intercepts a target: aims for the place where the two can meet. It has arrived when it is within the set distance,
/// or on contact if it rams. Where the straight way is shut or leads to another floor, it finds a route as [`GoTo`](crate::GoTo) does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pursue {
    target: Tracked,
    #[serde(default)]
    settings: PursueSettings,
    /// The target that it has caught.
    #[serde(default)]
    caught: Option<Target>,
    #[serde(skip)]
    detour: Detour,
}

settings_of!(Pursue {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// The furthest ahead that it predicts, in seconds. At 0 it aims at the target itself.
    look_ahead_time: f32 = 10.0, 0.0..=600.0;
    /// Whether it drives into the target. If not, it matches the target's velocity as it closes.
    ram: bool = false, any();
    /// How near it comes if it does not ram, footprint to footprint, in metres.
    distance: f32 = 1.0, 0.2..=FARTHEST;
    /// Whether it stays on the target for ever. If not, it brakes and has arrived once it has caught it.
    relentless: bool = false, any();
});
target_of!(Pursue);

impl Pursue {
    /// Orders to catch `target`.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: Tracked::new(target),
            settings: PursueSettings::default(),
            caught: None,
            detour: Detour::default(),
        }
    }

    fn intercept(&self, context: &Context, target: &Sighting, gap: f32) -> Intent {
        let (settings, ability, velocity) = (&self.settings, &context.core.ability, target.plan_velocity);
        // Holding off, it comes up behind a moving target, where it can brake without touching it.
        let lengths = if settings.ram { 0.0 } else { 0.5 * (target.length() + context.spec().length) };
        let astern =
            direction_or(velocity, Vec2::zeros()) * (-lengths * ramp(length(velocity), SETTLED_SPEED, ASTERN_SPEED));
        let way = target.at() + astern - context.at();
        let (distance, towards) = (length(way), direction_or(way, context.facing()));
        let top = settings.speed.min(ability.max_speed).min(context.motion.speed.max(0.0) + SPEED_IN_HAND);
        let mut closing = closing_speed(towards, velocity, top);
        let (mut speed, mut trust) = (settings.speed, ramp(gap, 0.0, FADE_LENGTHS * context.spec().length));
        let mut stop = f32::INFINITY;
        if !settings.ram {
            let shadowing = if settings.relentless { SHADOWING_TIME * length(velocity) } else { 0.0 };
            let room = gap - shadowing - (HOLDING_SHARE * settings.distance).max(settings.distance - 1.0);
            let braking = CLOSING_SHARE * ability.braking.min(ability.cornering);
            let safe = Pace::stopping(room, braking, CLOSING_EASE).speed + room.min(0.0);
            if safe < closing {
                // The target's own velocity, and what can still be shed before reaching it.
                let wanted = velocity + towards * safe;
                if wanted.dot(&towards) < 0.0 && wanted.dot(&context.facing()) < 0.0 {
                    return context.heading_for(context.facing(), 0.0);
                }
                (closing, speed, trust) = (safe, length(wanted).min(speed), 1.0);
            }
            // Telling avoidance where it will stop keeps it from swerving for what lies behind the target.
            stop = if length(velocity) < SETTLED_SPEED { room.max(0.0) } else { stop };
        }
        let seconds = (distance / closing.max(f32::EPSILON)).min(settings.look_ahead_time) * trust;
        Intent { stop, ..context.making_for(predicted(context, target, seconds) + astern, speed) }
    }
}

/// How fast a chaser that does `speed` closes on a constant bearing, `towards` something that has this `velocity`.
/// Zero or less if it cannot.
pub(super) fn closing_speed(towards: Vec2, velocity: Vec2, speed: f32) -> f32 {
    let across = towards.perp(&velocity);
    (speed * speed - across * across).max(0.0).sqrt() - towards.dot(&velocity)
}

/// Where `target` will be in some seconds, if no wall stops it first.
pub(super) fn predicted(context: &Context, target: &Sighting, seconds: f32) -> Vec2 {
    let (run, nose) = (length(target.plan_velocity) * seconds, length(target.footprint.half));
    let direction = direction_or(target.plan_velocity, Vec2::zeros());
    if run <= nose {
        return target.at() + direction * run;
    }
    // The ray starts clear of a body's own shape.
    let free = free_run(context, target.at() + direction * nose, direction, run + context.spec().length);
    target.at() + direction * (free - context.spec().length).clamp(nose, run)
}

impl Behavior for Pursue {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        if self.caught == Some(self.target.get()) && !self.settings.relentless {
            return Proposal::Stop(Status::Arrived);
        }
        let target = match self.target.find(context) {
            Ok(target) => target,
            Err(why) => return Proposal::Stop(why),
        };
        let gap = target.gap(context);
        let near_enough = if self.settings.ram { TOUCHING } else { self.settings.distance };
        if gap <= near_enough && !self.settings.relentless && target.shares_floor(context) {
            self.caught = Some(self.target.get());
            return Proposal::Stop(Status::Arrived);
        }
        let detour = self.detour.advance(context, &target, self.settings.speed);
        detour.unwrap_or_else(|| Intent { quarry: target.quarry(), ..self.intercept(context, &target, gap) }.into())
    }

    repeats_by!(target, settings);

    shifts_origin_of!(target, caught, detour);

    amends_target!();
}
