//! On a way that was found clear, most looks only make sure that nothing has changed. In a large fleet, so does every
//! other look among drivers that are still some way off.

use super::verdict::MASKED;
use super::{Avoider, Candidate, Standing, Workspace};
use crate::context::Context;
use crate::control::Intent;
use crate::geometry::Area;

/// Glances stand in for looks for at most this share of the horizon, which falls short by as much.
const HORIZON_SHARE: f32 = 0.33;
/// Or for a far car, this many of its beats.
const FAR_LOOKS: f32 = 3.2;
/// Among other drivers they stand in for this many looks.
const LOOKS_IN_TRAFFIC: f32 = 1.0;
/// A way is clear below this danger.
const CLEAR: f32 = 0.03;
/// The car is on it within this many widths and radians, and within this share of its speed and so many m/s for a sedan.
const ON_LINE: (f32, f32) = (0.06, 0.04);
const SAME_SPEED: (f32, f32) = (0.12, 0.6);
/// A way ends where it did within this many widths.
const SAME_END: f32 = 0.15;
/// What is left of it must be this many times what the car needs to stop.
const STOPPING_FACTOR: f32 = 1.5;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Glances {
    /// The time until which they will do.
    until: f64,
    /// The car's speed at the last look.
    speed: f32,
    /// Until this time, what other drivers do can wait for its next look: their claims keep them off it.
    trusts_until: f64,
}

fn is_on_line(intent: &Intent, context: &Context) -> bool {
    intent.course.as_ref().is_some_and(|course| {
        let (line, place) = (&course.line, &course.place);
        !(line.exact || line.reverse || line.is_paced)
            && line.sequel.is_empty()
            && place.offset.abs() < ON_LINE.0 * context.spec().width
            && place.station.pose.facing.dot(&context.motion.pose.facing) > 1.0 - 0.5 * ON_LINE.1 * ON_LINE.1
    })
}

impl Avoider {
    /// Notes whether glances will do after a look that has chosen `best`.
    pub(super) fn plan_glances(&mut self, best: &Candidate, intent: &Intent, context: &Context) {
        let found = &best.verdict;
        let is_plain = self.modules.is_empty()
            && !self.inspected
            && best.way.towed.is_empty()
            && intent.quarry.is_none()
            && best.swerve.is_none()
            && found.wall_at.min(found.light_at).is_infinite()
            && is_on_line(intent, context);
        let is_clear = best.danger < CLEAR && found.crossings == 0 && found.zone.is_none();
        // Half a look more allows for ticks that do not divide the interval.
        let (me, pause) = (context.actor(), (LOOKS_IN_TRAFFIC + 1.5) * self.settings.think_interval);
        let is_unpressed = context.world.is_large
            && self.lull == 0.0
            && !(found.is_blocked || found.head_on || me.is_standing())
            && best.danger < 0.5 * MASKED
            && found.limits.room_in(pause) > me.speed * pause + me.stopping_distance();
        let (seconds, in_traffic) = match (is_plain && is_clear, is_plain && is_unpressed) {
            (true, false) => ((HORIZON_SHARE * self.settings.horizon).max(FAR_LOOKS * self.lull), 0.0),
            (true, true) => (HORIZON_SHARE * self.settings.horizon, pause),
            (false, true) => (pause, pause),
            (false, false) => (0.0, 0.0),
        };
        let after = |seconds: f32| context.time() + f64::from(seconds);
        self.glances = Glances { until: after(seconds), trusts_until: after(in_traffic), speed: context.motion.speed };
    }

    /// Asks for more of the way that it has, if that is as clear as it was. Tells whether it is.
    pub(super) fn glance(&mut self, context: &mut Context, intent: &Intent, workspace: &mut Workspace) -> bool {
        let (me, traffic, spec, speed) = (context.actor(), context.world.traffic, context.spec(), context.motion.speed);
        let next_look = context.time() + f64::from(self.until_look);
        let trusts = next_look <= self.glances.trusts_until;
        let is_as_it_was = next_look <= self.glances.until
            && self.claim_before.is_none()
            && traffic.sirens.is_empty()
            && !self.awaits_turn()
            && (trusts
                || (speed - self.glances.speed).abs()
                    < SAME_SPEED.0 * speed + SAME_SPEED.1 * context.core.ability.speed_scale)
            && is_on_line(intent, context);
        if !is_as_it_was {
            return false;
        }
        let (left, leeway) = (me.trajectory.last().distance - me.travelled, SAME_END * spec.width);
        let stops = me.trajectory.stops && (intent.stop - left).abs() < leeway;
        let urgent = STOPPING_FACTOR * me.stopping_distance() + spec.length;
        if !(stops || intent.stop > left && left > urgent) {
            return false;
        }
        if self.settings.traffic && !traffic.is_steady_in(&me.trajectory.area, context.id().slot as usize, trusts) {
            return false;
        }
        let way = &me.trajectory;
        if self.settings.obstacles && left > leeway {
            // The rest can wait for the next look.
            let near = &way.steps[way.index_at(me.travelled)..=way.index_at(me.travelled + urgent)];
            let area = near.iter().fold(Area::EMPTY, |area, step| area.joined(&step.sweep.area()));
            if !workspace.senses.is_clear(context, (area, way), self.settings.clearance * Self::size(spec)) {
                return false;
            }
        }
        let request = self.request(context, intent, (way, me.travelled), &self.taken.found.limits);
        self.standing = Standing::Extending(way.head_over(me.travelled, me.travelled + request.wanted));
        true
    }
}
