//! What one driver takes in, and shows the others, before anybody decides.

use super::Driver;
use super::resting::Rest;
use crate::avoid::Avoider;
use crate::context::{Fault, Racing, Status};
use crate::control::{Intent, Way};
use crate::driver::Tick;
use crate::geometry::{OriginShift, Shift, Up, Vector, length};
use crate::traffic::{Actor, Reason, Role};

/// A car that is further than this many of its lengths from where its velocity should have taken it was teleported.
const TELEPORT_LENGTHS: f32 = 0.5;
/// A sedan that slides sideways at more than this many m/s, and this share of its speed, is out of its driver's hands.
const SPINNING: (f32, f32) = (1.0, 0.5);
/// A speed is steady while it changes by less than this share of the grip.
const STEADY: f32 = 0.04;

impl Driver {
    /// Takes in the car's state, and shows it to the other drivers. Tells whether it is to decide in this tick.
    #[inline]
    #[cfg_attr(not(feature = "rapier"), expect(unused_variables, reason = "only a far car needs the time"))]
    pub(in crate::driver) fn sense(&mut self, actor: &mut Actor, (up, time): (Up, f64), tick: &Tick) -> bool {
        #[cfg(feature = "rapier")]
        if self.glide.is_some() {
            if time < self.sleeps_until() {
                return false;
            }
            self.glide_on(actor, tick.scene, (up, time), false);
            self.rest.elapsed = (self.rest.elapsed - tick.step).max(0.0);
        }
        self.rest.elapsed += tick.step;
        if self.rests_on(actor, up, tick.step) {
            return false;
        }
        let Rest { elapsed, rolled, .. } = std::mem::take(&mut self.rest);
        (self.mind.elapsed, self.mind.rolled) = (elapsed, rolled);
        self.take_in(actor, up, tick.gravity, tick.step);
        true
    }

    fn take_in(&mut self, actor: &mut Actor, up: Up, gravity: f32, step: f32) {
        let elapsed = self.mind.elapsed;
        let spec = &self.core.spec;
        let Some(motion) = self.state.motion(up, spec).filter(|_| self.fault != Some(Fault::NoChassis)) else {
            self.fault.get_or_insert(Fault::BadState);
            actor.role = Role::Absent;
            return;
        };
        if self.mind.observer.carrier.is_some() || self.state.ground_velocity() != Vector::zeros() {
            self.ride(actor, up, step);
        }
        let spec = &self.core.spec;
        let (speed, moved) = (length(motion.velocity), motion.centre - self.motion.centre);
        let leeway = TELEPORT_LENGTHS * spec.length + 4.0 * speed * step;
        let jumped = actor.role == Role::Absent || moved.dot(&moved) > leeway * leeway;
        if jumped {
            self.displace();
            self.intent = None;
            self.core.known.feel.interrupt();
        }
        if let Some(racing) = &mut self.mind.racing {
            // A car that is put somewhere between two races is not coming back to the first.
            let count = racing.count.filter(|_| !jumped || actor.role == Role::Absent);
            actor.racer = std::mem::replace(&mut **racing, Racing { count, ..Racing::default() }).announcement;
            actor.racer.take_if(|_| jumped);
        }
        let swing = if self.intent.as_ref().is_some_and(Intent::is_pivot) { motion.swing.abs() } else { 0.0 };
        let (speed, rolled) = (speed.max(swing), length(motion.pose.at - self.motion.pose.at).max(swing * step));
        (actor.travelled, self.mind.rolled) = (actor.travelled + rolled, self.mind.rolled + rolled);
        let rolled = self.mind.rolled;
        self.mind.racing.iter_mut().flat_map(|racing| &mut racing.count).for_each(|count| count.away += rolled);
        actor.delayed = actor.delayed * (1.0 - rolled / self.core.spec.length).max(0.0)
            + if actor.held_by().is_some() { elapsed } else { 0.0 };
        let is_changing = (motion.speed - self.motion.speed).abs() > STEADY * self.core.ability.grip * elapsed;
        actor.unchanged = if is_changing || jumped || actor.is_swerving { 0.0 } else { actor.unchanged + elapsed };
        (actor.side, self.motion) = (self.avoider.settings.side.sign(), motion);
        if std::mem::take(&mut self.mind.is_jostled) {
            self.core.known.feel.interrupt();
        }
        let course = self.intent.as_ref().and_then(|intent| intent.course.as_ref());
        let way = Way { course, shift: actor.shift, is_driving: self.manual.is_none() && !self.is_far() };
        self.core.observe(&motion, self.controls, way, gravity * self.gravity_scale, elapsed);
        self.avoider.pedal_lag = self.core.ability.pedal_lag;
        (actor.driver, actor.body_id, actor.priority, actor.tag) =
            (Some(self.mind.id), self.mind.observer.body, self.priority, self.mind.tag);
        if let Some(call) = &mut self.mind.call {
            // Those who are joining a chase fall in behind those who are in it.
            actor.priority = actor.priority.saturating_add(call.behind.is_some().into());
            **actor.call.get_or_insert_default() = std::mem::take(call);
        }
        let pushing = &mut self.mind.pushing;
        (pushing.light, pushing.shove_mass) =
            (self.avoider.settings.push(&self.core.spec), self.avoider.settings.shove_mass);
        pushing.is_shoving = self.recovery.is_shoving();
        (actor.groups, actor.partner, actor.pushing) =
            (self.groups, self.mind.observer.carrier, pushing.advance(elapsed));
        (actor.mass, actor.size, actor.bumper) = (self.core.spec.mass, self.core.spec.length, self.core.spec.max_step);
        actor.body = self.core.spec.footprint(&motion.pose);
        (actor.low, actor.high) = (motion.centre.z, motion.centre.z + self.core.spec.height);
        (actor.velocity, actor.speed, actor.braking) = (motion.velocity, speed, self.core.ability.full_braking);
        actor.standing = if actor.is_standing() && !jumped { actor.standing + elapsed } else { 0.0 };
        let is_queuing = actor.wait.is_some_and(|wait| wait.reason != Reason::Stays);
        actor.idling = if is_queuing { 0.0 } else { (actor.idling + elapsed).min(actor.standing) };
        actor.push = self.core.model().push(speed).max(0.0) + self.core.ability.gravity * motion.climb.abs();
        actor.margin = self.avoider.settings.clearance * Avoider::size(&self.core.spec);
        let is_spinning = motion.slide.abs() > (SPINNING.0 * self.core.ability.speed_scale).max(SPINNING.1 * speed);
        (actor.reaction, actor.turning_radius) = (self.avoider.reaction(), self.core.ability.lock.recip());
        self.announce(actor, is_spinning);
        if jumped || self.manual.is_some() || is_spinning {
            actor.extrapolate(motion.yaw_rate);
        }
        if jumped || self.manual.is_some() {
            self.avoider.forget();
        }
        if !self.trailers.is_empty() || actor.tow.is_some() {
            self.sense_trailers(actor, up, step);
        }
        if self.siren() || actor.siren.is_some() {
            self.sound_siren(actor, up, elapsed);
        }
    }

    /// Shows the others what has come of its last decision.
    #[inline]
    pub(super) fn announce(&mut self, actor: &mut Actor, is_spinning: bool) {
        actor.role = match self.status {
            _ if self.manual.is_some() || is_spinning => Role::Heedless,
            status if status.is_finished() && status != Status::Blocked => Role::Parked,
            _ if self.avoider.settings.traffic => Role::Cooperating,
            _ => Role::Heedless,
        };
        (actor.destination, actor.is_making_way) = (self.mind.destination, self.avoider.is_making_way());
        #[cfg(feature = "roads")]
        if self.mind.road.is_some() || actor.road.is_some() {
            self.show_on_road(actor);
        }
    }

    /// Takes the way that it has shown the others along with the ground that it stands on.
    fn ride(&mut self, actor: &mut Actor, up: Up, step: f32) {
        let carried = &mut OriginShift::by(self.state.ground_velocity() * step, up);
        self.motion.shift(carried);
        actor.trajectory.shift(carried);
        actor.head.hull.shift(carried);
        // What the ground does to the car says nothing of its tyres.
        self.core.known.feel.interrupt();
    }
}
