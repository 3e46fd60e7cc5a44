//! One driver's dealings with the arbiter: what it asks for, and keeping within what it gets.

use super::verdict::{Limit, Limits};
use super::{ACTUATION_DELAY, Avoider, BRAKING_SHARE, Decision, Standing, Subject, WRONG_WAY, Workspace};
use crate::context::{Context, Hindrance};
use crate::control::{Core, Intent, Pace, Restraint};
use crate::traffic::{Actor, Answer, CORNERING_LOSS, Reason, Request, Traffic, Trajectory, Wait};
use crate::vehicle::Motion;

/// A car that will have to give way eases off by this many m/s², down to this many m/s for a sedan.
const EASING: f32 = 2.5;
const LEAST_EASED_SPEED: f32 = 5.0;
/// Something that moves on at this share of the car's speed is being followed, not stopped for.
const FOLLOWING_SHARE: f32 = 0.7;

impl Avoider {
    /// The braking that a claim counts on, which has no time gap in reserve for the grip that a bend takes:
    /// the one that the car is in, or one of the curvature `bend` that it is turning into.
    fn sure_braking(core: &Core, motion: &Motion, bend: f32) -> f32 {
        let yaw_rate = motion.yaw_rate.abs().max(motion.speed.abs() * bend);
        let cornering = (motion.speed * yaw_rate / core.ability.grip).powi(2).min(1.0);
        Self::braking(core, motion) * (1.0 - CORNERING_LOSS * cornering)
    }

    /// Enough of `way`, after the metres that are `done`, to drive on until the next look and then brake, unless the car will stop sooner anyway.
    pub(super) fn request(
        &self,
        context: &Context,
        intent: &Intent,
        (way, done): (&Trajectory, f32),
        limits: &Limits,
    ) -> Request {
        let me = context.actor();
        // A racer's own speeds have it braking already for the bends to come.
        let is_paced = intent.course.as_ref().is_some_and(|course| course.line.is_paced);
        let bend = if is_paced { 0.0 } else { way.sharpest_bend(done + 0.5 * me.braking_distance()) };
        let braking = Self::sure_braking(context.core, context.motion, bend);
        let seconds = self.until_look.max(0.0) + context.world.step;
        let top = (me.speed + me.push * seconds).min(context.max_speed()).max(me.speed);
        let driving_on =
            0.5 * (me.speed + top) * seconds + top * (ACTUATION_DELAY + self.pedal_lag) + 0.5 * top * top / braking;
        let end = way.last().distance - done;
        let least = (0.5 * me.speed * me.speed / braking * BRAKING_SHARE + me.speed * self.pedal_lag).min(end);
        let least = if me.is_standing() { 0.0 } else { least };
        Request {
            least,
            wanted: driving_on.min(limits.room_in(seconds)).min(end).max(least),
            is_change: false,
            head: Default::default(),
        }
    }

    pub fn is_asking(&self) -> bool {
        matches!(self.standing, Standing::Asking | Standing::Extending(_))
    }

    pub fn has_requests(&self) -> bool {
        self.is_asking() || self.passage.has_news()
    }

    /// Puts its requests to the arbiter, and shows the others what comes of them.
    #[inline]
    pub fn file(&mut self, traffic: &mut Traffic, slot: usize) {
        self.passage.file(traffic, slot);
        if let Standing::Extending(head) = self.standing {
            (self.standing, (self.claim, self.claim_before)) = (Standing::Granted, traffic.extend(slot, head));
            if self.claim_before.is_some() {
                (self.until_look, self.glances) = (0.0, Default::default());
            }
            return self.show_limit(&mut traffic.actors[slot]);
        }
        let Some(application) = self.application.as_deref_mut().filter(|_| matches!(self.standing, Standing::Asking))
        else {
            return;
        };
        let (request, booking, decision) =
            (application.request, application.booking, std::mem::take(&mut application.decision));
        self.standing = Standing::Granted;
        let actor = &mut traffic.actors[slot];
        (actor.quarry, actor.unchanged) = (booking.quarry, if booking.is_new { 0.0 } else { actor.unchanged });
        let was_swerving =
            std::mem::replace(&mut actor.is_swerving, decision.swerve.is_some_and(|swerve| swerve.shift != 0.0));
        actor.exempt.clear();
        actor.exempt.extend_from_slice(&self.exempt);
        (self.claim, self.claim_before) = match traffic.grant(slot, &application.way, request) {
            Answer::Granted(metres, holder) => (metres, holder),
            Answer::Breached(holder) => (0.0, Some(holder)),
            Answer::Refused(holder) => {
                traffic.actors[slot].is_swerving = was_swerving;
                // It asks at once for more of the way that it has.
                (self.standing, self.claim_before, self.until_look) = (Standing::Refused, Some(holder), 0.0);
                return;
            }
        };
        self.taken = decision;
        let (actor, Decision { subject, swerve, .. }) = (&mut traffic.actors[slot], &self.taken);
        self.show_limit(actor);
        actor.predecessors = booking.predecessors;
        actor.booked = booking.berth.min(actor.trajectory.last().distance);
        actor.shift = swerve.filter(|_| matches!(subject, Subject::Line(_))).map_or(0.0, |swerve| swerve.shift);
        (actor.ring, actor.is_shunting) = (self.knots.ring(), booking.is_shunting);
    }

    /// Gives back what it has borrowed to ask with, unless `workspace` has the `most` already.
    #[inline]
    pub fn tidy(&mut self, workspace: &mut Workspace, most: usize) {
        workspace.forms.extend(self.application.take().filter(|_| workspace.forms.len() < most));
    }

    fn show_limit(&self, actor: &mut Actor) {
        let limit = self.limit();
        let room = limit.filter(|limit| limit.recedes < WRONG_WAY).map_or(f32::INFINITY, |limit| limit.room);
        (actor.hold, actor.wait) = (actor.travelled + room, limit.map(|limit| limit.wait));
    }

    /// The nearest thing that the car must stop for.
    #[inline]
    fn limit(&self) -> Option<Limit> {
        let found = self.taken.found.limits.nearest();
        let cut_short = self.claim_before.filter(|_| found.is_none_or(|limit| self.claim < limit.room));
        cut_short
            .map(|by| Limit { room: self.claim, recedes: 0.0, wait: Wait { by, reason: Reason::InTheWay } })
            .or(found)
    }

    pub fn hindrance(&self) -> Option<Hindrance> {
        self.limit().map(|Limit { room, wait, .. }| Hindrance { wait, room, at: room + self.taken.found.standoff })
    }

    /// The speed that it will allow after so many seconds and metres, if it hears nothing more.
    #[inline]
    pub fn allowed_after(&self, core: &Core, motion: &Motion, (seconds, metres): (f32, f32)) -> f32 {
        let (Decision { swerve, found, speed_cap, .. }, braking) = (&self.taken, Self::braking(core, motion));
        let timely = found.timely_speed.max(LEAST_EASED_SPEED * core.ability.speed_scale);
        let most = speed_cap.min(swerve.map_or(f32::INFINITY, |swerve| swerve.speed));
        let mut most = most.min((self.eased - EASING * seconds).max(timely));
        let room = found.limits.room_in(seconds) - metres;
        if room.is_finite() {
            most = most.min(Pace::stopping(room, braking, self.delay()).speed);
        }
        if self.claim_before.is_some() || self.is_refused() {
            most = most.min(Pace::stopping(self.claim - metres, braking, ACTUATION_DELAY + self.pedal_lag).speed);
        }
        most
    }

    /// What the core must keep to in this tick, on top of `intent`.
    #[inline]
    pub fn restraint(&mut self, core: &Core, motion: &Motion, intent: &Intent, step: f32) -> Restraint {
        let (speed, Decision { swerve, found, speed_cap, .. }) = (intent.pace_of(motion), &self.taken);
        let mut pace = Pace::steady(speed_cap.min(swerve.map_or(f32::INFINITY, |swerve| swerve.speed)));
        // Easing off early lets a crossing car by with far less braking than waiting for it would take.
        let timely = found.timely_speed.max(LEAST_EASED_SPEED * core.ability.speed_scale);
        let eased = self.eased.min(speed) - EASING * step;
        self.eased = eased.max(timely);
        if self.eased < pace.speed {
            pace = Pace { speed: self.eased, acceleration: if eased > timely { -EASING } else { 0.0 } };
        }
        let mut spares_grip = false;
        if let Some(Limit { room, recedes, .. }) = found.limits.nearest() {
            let stopping = Pace::stopping(room, Self::braking(core, motion), self.delay());
            if stopping.speed < pace.speed {
                // Behind a car that keeps its distance, there is nothing to slow for.
                let share = (1.0 - recedes / stopping.speed.max(0.1)).clamp(0.0, 1.0);
                pace = Pace { acceleration: stopping.acceleration * share, ..stopping };
            }
            spares_grip = recedes > FOLLOWING_SHARE * speed && intent.stop > room;
        }
        // The last word: whatever else it would like, the car stays within its claim.
        if self.claim_before.is_some() || self.is_refused() {
            let within = Pace::stopping(
                self.claim,
                Self::sure_braking(core, motion, 0.0),
                ACTUATION_DELAY + self.pedal_lag + step,
            );
            if within.speed < pace.speed {
                pace = within;
            }
            spares_grip = spares_grip && within.speed > speed || self.claim_before.is_none();
        }
        Restraint {
            swerve: *swerve,
            pace,
            spares_grip,
            holds_line: false,
            has_room: swerve.is_none() && self.limit().is_none(),
        }
    }
}
