//! A driver whose controls will do for a few ticks leaves them as they are, and only watches that nothing befalls its car.

use super::Driver;
use crate::behavior::{Behavior, FollowPath, GoTo, Park};
use crate::geometry::{Pose, Up, Vec2, length};
use crate::traffic::Actor;
use crate::vehicle::Controls;

/// A change of velocity by more than this many times what its grip allows is a blow.
const BLOW_GRIPS: f32 = 1.0;
/// So is a change of its turning by this many rad/s.
const SWING: f32 = 0.25;
/// It has been moved if it is this many lengths from where it was heading.
const MOVED_LENGTHS: f32 = 0.01;
/// The ground must allow this many times its speed, for this many seconds.
const GROUND_RESERVE: (f32, f32) = (1.1, 0.5);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rest {
    /// The seconds after its last decision from which it must decide again.
    lasts: f32,
    /// The seconds and the metres since that decision.
    pub elapsed: f32,
    pub rolled: f32,
    /// What it decided on, whatever the game has made of that.
    controls: Controls,
    /// In m/s² and metres.
    blow: f32,
    leeway: f32,
    axle_to_centre: f32,
}

/// The game's own behaviours, and those that react to others, are asked in every tick.
fn lets_rest(behavior: &dyn Behavior) -> bool {
    let kind = (behavior as &dyn std::any::Any).type_id();
    let kinds = [
        std::any::TypeId::of::<FollowPath>(),
        std::any::TypeId::of::<GoTo>(),
        std::any::TypeId::of::<Park>(),
        #[cfg(feature = "roads")]
        std::any::TypeId::of::<crate::roads::Roam>(),
        #[cfg(feature = "roads")]
        std::any::TypeId::of::<crate::roads::Travel>(),
    ];
    kinds.contains(&kind)
}

impl Driver {
    /// Has it decide afresh in the next tick, since something has changed.
    pub(in crate::driver) fn wake(&mut self) {
        self.rest.lasts = 0.0;
        self.avoider.distrust();
        #[cfg(feature = "rapier")]
        self.glide.iter_mut().for_each(|glide| glide.lasts = 0.0);
    }

    /// Works out how long what it has just decided will do.
    #[inline]
    pub(super) fn begin_rest(&mut self, step: f32) {
        let (core, motion, mind, avoider) = (&self.core, &self.motion, &self.mind, &self.avoider);
        let may_rest = mind.calm_for > 0.0
            && motion.grounded
            && !(mind.custody.is_regained() || self.recovery.is_diverting())
            && self.manual.is_none()
            && self.slowed.is_empty()
            && self.trailers.is_empty()
            && mind.observer.carrier.is_none()
            && lets_rest(&*self.behavior)
            && self.scout.is_calm(GROUND_RESERVE.0 * motion.speed, GROUND_RESERVE.1 * motion.speed);
        let holds = match &self.intent {
            _ if !may_rest => return,
            Some(intent) => {
                core.holds_for((intent, self.controls), motion, |after| avoider.allowed_after(core, motion, after))
            }
            // Its turn to plan will wake it.
            None if self.status.is_finished() || mind.work.wanted => core.stands_for(motion),
            None => return,
        };
        // It decides in the last tick that its controls hold for, and in the first that something else is due.
        let holds = holds - 0.99 * step;
        let lasts = holds.min(avoider.calm_for(motion)).min(mind.calm_for / motion.speed.abs());
        let (blow, leeway) = (BLOW_GRIPS * core.ability.grip, MOVED_LENGTHS * core.spec.length);
        let (controls, axle_to_centre) = (self.controls, core.spec.axle_to_centre());
        self.rest =
            Rest { lasts: if lasts > step { lasts } else { 0.0 }, controls, blow, leeway, axle_to_centre, ..self.rest };
    }

    pub(super) fn is_resting(&self) -> bool {
        self.rest.lasts > 0.0
    }

    /// Tells whether it rests through this tick, and if so shows the others where its car has got to.
    #[inline]
    pub(super) fn rests_on(&mut self, actor: &mut Actor, up: Up, step: f32) -> bool {
        let Self { rest, state, motion, .. } = self;
        if rest.elapsed >= rest.lasts || self.fault.is_some() || !state.is_grounded() {
            return false;
        }
        let (centre, velocity) = (up.plan(state.position().coords), up.plan(state.velocity()).xy());
        let astray = (centre - motion.centre).xy() - velocity * step;
        let is_undisturbed = (velocity - motion.velocity).norm_squared() <= (rest.blow * step).powi(2)
            && astray.norm_squared() <= rest.leeway * rest.leeway
            && (centre.z - motion.centre.z).abs() <= rest.leeway + actor.speed * step;
        let facing = up.plan(state.forward()).xy().normalize();
        let swing = up.plan(state.angular_velocity()).z - motion.yaw_rate;
        let is_undisturbed =
            is_undisturbed && swing.abs() < SWING && facing.dot(&motion.pose.facing) > 1.0 - MOVED_LENGTHS;
        if is_undisturbed {
            self.controls = rest.controls;
            let axle_to_centre = rest.axle_to_centre;
            self.move_on(actor, (Pose { at: centre.xy(), facing }, centre.z), velocity, axle_to_centre);
        }
        is_undisturbed
    }

    /// Takes in that the middle of its car has come to a pose and a height between two decisions.
    #[inline]
    pub(super) fn move_on(
        &mut self,
        actor: &mut Actor,
        (centre, height): (Pose, f32),
        velocity: Vec2,
        axle_to_centre: f32,
    ) {
        let (motion, axle) = (&mut self.motion, centre.offset(-axle_to_centre, 0.0));
        let rolled = length(axle - motion.pose.at);
        (motion.pose, motion.centre, motion.velocity) = (Pose { at: axle, ..centre }, centre.at.push(height), velocity);
        (actor.body.centre, actor.velocity, actor.speed) = (centre, velocity, length(velocity));
        (actor.low, actor.high) = (height, actor.high + height - actor.low);
        (actor.travelled, self.rest.rolled) = (actor.travelled + rolled, self.rest.rolled + rolled);
        #[cfg(feature = "roads")]
        actor.road.iter_mut().for_each(|road| road.along += rolled);
    }
}
