//! One driver's tick: behaviour, ground, recovery, avoidance, claim and core.

use super::Driver;
use crate::avoid::Workspace;
use crate::context::{Context, Custody, EventKind, Fault, Nearness, Proposal, Status, World};
use crate::control::{Intent, Pace};
use crate::geometry::Up;
use crate::traffic::{Actor, Traffic};
use crate::vehicle::{Controls, Motion};

/// Being blocked is news again this many lengths further on.
const NEWS_LENGTHS: f32 = 2.0;

/// A car that avoidance holds below this many m/s is waiting.
const HELD_SPEED: f32 = 0.1;

/// Below this many m/s, a car that stops no longer steers.
const PULLING_UP_SPEED: f32 = 0.5;

/// What a driver means to do in this tick.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    intent: Intent,
    status: Status,
}

impl Driver {
    /// Decides on the controls, unless it must first hear from the arbiter. Tells whether it has anything to file with that.
    pub(in crate::driver) fn decide(&mut self, world: &World, workspace: &mut Workspace) -> bool {
        (self.mind.destination, self.mind.calm_for) = (None, if world.is_large { f32::INFINITY } else { 0.0 });
        #[cfg(feature = "roads")]
        self.mind.road.iter_mut().for_each(|road| road.is_current = false);
        match (self.fault, self.manual) {
            (Some(fault), _) => self.halt(Controls::STOP, Status::Faulted(fault)),
            (None, Some(controls)) => {
                self.core.inherit(controls);
                self.halt(controls, Status::Manual);
            }
            (None, None) => self.drive(world, workspace),
        }
        if self.pending.is_none() {
            self.look_forward(world.step);
        }
        self.avoider.has_requests()
    }

    /// Asks for the claim that it has decided on.
    #[inline]
    pub(in crate::driver) fn file(&mut self, traffic: &mut Traffic) {
        self.avoider.file(traffic, self.mind.id.slot as usize);
    }

    /// Drives within the claim that it has got. Tells whether it has shown the others anything new.
    #[inline]
    pub(in crate::driver) fn settle(&mut self, actor: &mut Actor, up: Up, step: f32) -> bool {
        #[cfg(feature = "roads")]
        self.show_wait(actor);
        if let Some(plan) = self.pending.take() {
            self.act(plan, up, step);
            self.look_forward(step);
        }
        // The others must not wait for its next decision to hear of this one.
        let announces = (self.is_resting() || self.is_far()) && self.fault.is_none();
        if announces {
            self.mind.rolled = 0.0;
            self.announce(actor, false);
        }
        #[cfg(feature = "rapier")]
        self.plan_glide();
        announces
    }

    #[inline]
    fn look_forward(&mut self, step: f32) {
        if !self.is_far() {
            self.begin_rest(step);
        }
    }

    pub(in crate::driver) fn is_on_road(&self) -> bool {
        #[cfg(feature = "roads")]
        return self.mind.road.is_some();
        #[cfg(not(feature = "roads"))]
        false
    }

    fn report(&mut self, status: Status) {
        if status != self.status && status.is_finished() && status != Status::Parked && self.is_news(status) {
            self.mind.events.push(EventKind::Finished(status));
        }
        self.status = status;
    }

    /// A car that tries again and again from one place says only once that it cannot go on.
    fn is_news(&mut self, status: Status) -> bool {
        let (here, near) = (self.motion.centre, NEWS_LENGTHS * self.core.spec.length);
        if !matches!(status, Status::Blocked | Status::Unreachable(_)) {
            self.told.clear();
            return true;
        }
        self.told.retain(|&(_, at)| (at - here).norm() < near);
        let is_new = self.told.iter().all(|&(told, _)| told != status);
        self.told.extend(is_new.then_some((status, here)));
        is_new
    }

    fn halt(&mut self, controls: Controls, status: Status) {
        (self.controls, self.intent) = (controls, None);
        self.report(status);
    }

    fn drive(&mut self, world: &World, workspace: &mut Workspace) {
        // A driver that is slowed decides in every tick.
        self.slowed.retain_mut(|(_, left)| {
            *left -= world.step;
            *left > 0.0
        });
        let share = self.slowed_to();
        self.mind.is_fleeing = false;
        let mut context =
            Context { world, core: &self.core, state: &self.state, motion: &self.motion, mind: &mut self.mind };
        let mut proposal = match self.behavior.propose(&mut context) {
            Proposal::Drive(intent) if !intent.is_sane() => Proposal::Stop(Status::Faulted(Fault::BadIntent)),
            proposal => proposal,
        };
        context.mind.is_recoupled = false;
        // A stun leaves turns and manoeuvres as they are, to go on with afterwards.
        let is_stunned = share == 0.0 && !matches!(proposal, Proposal::Stop(status) if status.is_finished());
        let most =
            if share < 1.0 || context.mind.racing.is_none() { share * context.max_speed() } else { f32::INFINITY };
        slow_down(&mut proposal, most);
        let ground = self.scout.review(&mut context, &mut proposal, self.avoider.settings.obstacles, is_stunned);
        if !is_stunned && !self.recovery.is_making_room() {
            self.avoider.look_ahead(&context, &mut proposal);
        }
        if self.avoider.may_make_way(&context) {
            let is_free = !self.recovery.is_diverting() && !context.mind.is_fleeing;
            self.avoider.make_way(&context, &mut proposal, is_free);
        }
        let may_struggle = self.avoider.settings.recovery && !self.avoider.awaits_turn() && !context.mind.queues();
        let status = self.recovery.review(&mut context, &mut proposal, may_struggle, is_stunned);
        context.mind.is_inching = self.recovery.is_inching();
        if self.recovery.is_diverting() {
            slow_down(&mut proposal, share * context.max_speed());
            self.avoider.divert();
            context.mind.racing.iter_mut().for_each(|racing| (racing.announcement, racing.pace) = (None, Pace::FREE));
        }
        context.mind.custody = match context.mind.custody {
            _ if self.recovery.is_diverting() || self.avoider.is_going_round() => Custody::Diverted,
            Custody::Diverted => Custody::HandedBack,
            _ => Custody::Kept,
        };
        let pulling_up = || kept_up(self.intent.clone(), context.motion).map(|intent| intent.with_stop_in(0.0));
        let (intent, status) = match proposal {
            Proposal::Drive(intent) if self.core.train.lets_pivot(&self.core.spec) && !self.recovery.is_diverting() => {
                let was_pivoting = self.intent.as_ref().is_some_and(Intent::is_pivot);
                (Some(self.core.facing_first(intent, was_pivoting, context.motion, world.up)), status)
            }
            Proposal::Drive(intent) => (Some(intent), status),
            Proposal::Stop(status @ (Status::Overturned | Status::Lost | Status::Faulted(_))) => (None, status),
            Proposal::Stop(status) => (pulling_up(), status),
            Proposal::NoOpinion | Proposal::Slow(_) => (pulling_up(), Status::Waiting),
        };
        let Some(intent) = intent else {
            self.avoider.stand(&mut context, workspace);
            let controls = self.core.halt(&self.motion, world.step);
            // What is felt of a faulted car cannot be trusted to ease its brakes.
            let is_faulted = matches!(status, Status::Faulted(_));
            return self.halt(if is_faulted { Controls::new(controls.steer(), 0.0, 1.0) } else { controls }, status);
        };
        if self.status == Status::Planning {
            self.core.change_mind();
        }
        self.core.look_ahead(&intent, &self.motion, world.surfaces, ground);
        let mut context =
            Context { world, core: &self.core, state: &self.state, motion: &self.motion, mind: &mut self.mind };
        if self.avoider.review(&mut context, &intent, workspace) {
            self.pending = Some(Plan { intent, status });
        } else {
            self.act(Plan { intent, status }, world.up, world.step);
        }
    }

    fn act(&mut self, Plan { intent, status }: Plan, up: Up, step: f32) {
        let intent = if self.avoider.is_refused() { kept_up(self.intent.take(), &self.motion) } else { Some(intent) };
        self.mind.hindrance = self.avoider.hindrance();
        let Some(intent) = intent else {
            let controls = self.core.halt(&self.motion, step);
            return self.halt(controls, status);
        };
        let mut restraint = self.avoider.restraint(&self.core, &self.motion, &intent, self.mind.elapsed);
        if let Some(racing) = &self.mind.racing {
            restraint.has_room &= racing.has_room;
            if racing.pace.speed < restraint.pace.speed {
                (restraint.pace, restraint.spares_grip) = (racing.pace, racing.nearness != Nearness::Urgent);
                restraint.holds_line = racing.nearness == Nearness::Alongside;
            }
        }
        let steps = if self.is_far() { (self.mind.elapsed, 0.0) } else { (step, self.mind.elapsed - step) };
        self.controls = self.core.drive(&intent, &restraint, &self.motion, up, steps);
        let is_told_to_stand = intent.speed == 0.0 && self.is_on_road();
        self.intent = Some(intent);
        let allowed = if self.avoider.awaits_turn() || is_told_to_stand {
            self.core.working.allowed_speed.abs()
        } else {
            restraint.pace.speed
        };
        let is_held = allowed.max(self.motion.speed.abs()) < HELD_SPEED;
        self.report(if is_held && status == Status::Driving { Status::Waiting } else { status });
    }
}

fn slow_down(proposal: &mut Proposal, most: f32) {
    match proposal {
        Proposal::Drive(_) if most == 0.0 => *proposal = Proposal::NoOpinion,
        Proposal::Drive(intent) if intent.speed.abs() > most => {
            (intent.speed, intent.acceleration) = (most.copysign(intent.speed), 0.0)
        }
        _ => {}
    }
}

/// The way that a moving car was on, which is known to be clear, from where it is now.
fn kept_up(last: Option<Intent>, motion: &Motion) -> Option<Intent> {
    last.filter(|last| last.pace_of(motion) > PULLING_UP_SPEED).map(|last| last.seen_from(motion.pose.at))
}
