//! One driver's tick: behaviour, cooperation, recovery, avoidance and core.

use std::hint::black_box;
use std::sync::Arc;

use super::Driver;
use crate::avoid::Workspace;
use crate::behavior::FollowPath;
use crate::context::{Context, EventKind, Fault, Proposal, Status, World};
use crate::control::{Course, Intent, Restraint, Way};
use crate::geometry::{Up, length};
use crate::traffic::{Actor, Role};
use crate::vehicle::Controls;

/// A car that is further than this many of its lengths from where its velocity should have taken it was teleported.
const TELEPORT_LENGTHS: f32 = 0.5;

/// Being blocked is news again this many lengths further on.
const NEWS_LENGTHS: f32 = 2.0;

/// A car that avoidance holds below this many m/s is waiting.
const HELD_SPEED: f32 = 0.1;

/// Below this many m/s, a car that stops no longer steers.
const PULLING_UP_SPEED: f32 = 0.5;

impl Driver {
    /// Reads what [`sense`](Self::sense) is about to; see [`warm`](Self::warm).
    #[inline]
    pub(in crate::driver) fn warm_senses(&self, actor: &Actor) {
        black_box((
            self.core.spec.length,
            self.core.ability.lock,
            self.core.grip_found(),
            self.motion.centre.x,
            self.state.position().x,
        ));
        black_box((self.avoider.settings.think_interval, self.mind.tag, self.status));
        actor.warm();
    }

    /// Takes in the car's state, and shows it to the other drivers.
    pub(in crate::driver) fn sense(&mut self, actor: &mut Actor, up: Up, gravity: f32, step: f32) {
        let spec = &self.core.spec;
        let Some(motion) = self.state.motion(up, spec).filter(|_| self.fault != Some(Fault::NoChassis)) else {
            self.fault.get_or_insert(Fault::BadState);
            actor.role = Role::Absent;
            return;
        };
        let (speed, moved) = (length(motion.velocity), motion.centre - self.motion.centre);
        let leeway = TELEPORT_LENGTHS * spec.length + 4.0 * speed * step;
        let jumped = actor.role == Role::Absent || moved.dot(&moved) > leeway * leeway;
        if jumped {
            self.displace();
            self.intent = None;
            self.core.known.feel.interrupt();
        }
        let rolled = length(motion.pose.at - self.motion.pose.at);
        actor.travelled += rolled;
        actor.delayed = actor.delayed * (1.0 - rolled / self.core.spec.length).max(0.0)
            + if actor.waits_for.is_some() { step } else { 0.0 };
        actor.side = self.avoider.settings.side.sign();
        self.motion = motion;
        let course = self.intent.as_ref().and_then(|intent| intent.course.as_ref());
        let way = Way { course, shift: actor.shift, is_driving: self.manual.is_none() };
        self.core.observe(&motion, self.controls, way, gravity * self.gravity_scale, step);
        self.avoider.pedal_lag = self.core.ability.pedal_lag;
        (actor.driver, actor.body_id, actor.priority, actor.tag) =
            (Some(self.mind.id), self.chassis, self.priority, self.mind.tag);
        actor.body = self.core.spec.footprint(&motion.pose);
        (actor.low, actor.high) = (motion.centre.z, motion.centre.z + self.core.spec.height);
        (actor.velocity, actor.speed, actor.braking) = (motion.velocity, speed, self.core.ability.full_braking);
        actor.standing = if actor.is_standing() && !jumped { actor.standing + step } else { 0.0 };
        (actor.reaction, actor.turning_radius) = (self.avoider.reaction(), self.core.ability.lock.recip());
        actor.role = match self.status {
            _ if self.manual.is_some() => Role::Heedless,
            status if status.is_finished() => Role::Parked,
            _ if self.avoider.settings.traffic => Role::Cooperating,
            _ => Role::Heedless,
        };
        if jumped || self.manual.is_some() {
            actor.extrapolate(motion.yaw_rate);

            self.avoider.forget();
        }
    }

    /// Reads what its decision is about to. A large fleet does not fit in the cache, and a short loop over several
    /// cars waits for their memory all at once, where deciding would wait for each link of each chain in turn.
    #[inline]
    pub(crate) fn warm(&self) {
        if let Some(Course { line, place }) = self.intent.as_ref().and_then(|intent| intent.course.as_ref()) {
            black_box(Arc::strong_count(line));
            line.warm(place.along);
        }
        let (core, mind) = (&self.core, &self.mind);
        black_box((
            core.spec.length,
            core.spec.max_slope,
            core.tuning.speed_band,
            core.ability.lock,
            core.curve.is_identity(),
        ));
        black_box((
            mind.displaced,
            mind.events.len(),
            self.motion.speed,
            self.motion.pose.at.x,
            self.slowed.len(),
            self.recovery.is_diverting(),
        ));
        self.avoider.warm();
        self.cooperation.warm();
        self.behavior.downcast_ref().into_iter().for_each(FollowPath::warm);
    }

    pub(in crate::driver) fn decide(&mut self, world: &World, workspace: &mut Workspace) {
        let status = match (self.fault, self.manual) {
            (Some(fault), _) => self.halt(Controls::STOP, Status::Faulted(fault)),
            (None, Some(controls)) => {
                self.core.inherit(controls);
                self.halt(controls, Status::Manual)
            }
            (None, None) => self.drive(world, workspace),
        };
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

    fn halt(&mut self, controls: Controls, status: Status) -> Status {
        (self.controls, self.intent) = (controls, None);
        status
    }

    fn drive(&mut self, world: &World, workspace: &mut Workspace) -> Status {
        let mut context =
            Context { world, core: &self.core, state: &self.state, motion: &self.motion, mind: &mut self.mind };
        let mut proposal = self.behavior.propose(&mut context);
        let was_diverted = context.mind.recovering && !context.mind.displaced;
        self.slowed.retain_mut(|(_, left)| {
            *left -= world.step;
            *left > 0.0
        });
        match (&mut proposal, self.slowed.iter().map(|&(share, _)| share).reduce(f32::min)) {
            (Proposal::Drive(intent), _) if !intent.is_sane() => {
                proposal = Proposal::Stop(Status::Faulted(Fault::BadIntent))
            }
            (Proposal::Drive(_), Some(0.0)) => proposal = Proposal::NoOpinion,
            (Proposal::Drive(intent), Some(share)) => {
                intent.speed = intent.speed.abs().min(share * context.max_speed()).copysign(intent.speed)
            }
            _ => {}
        }
        self.cooperation.review(&mut context, &mut proposal, &self.avoider);
        let status = self.recovery.review(
            &mut context,
            &mut proposal,
            self.avoider.settings.recovery && !self.cooperation.is_waiting(),
        );
        let diverted = self.cooperation.is_diverting() || self.recovery.is_diverting();
        (context.mind.recovering, context.mind.displaced) = (diverted || was_diverted, was_diverted && !diverted);
        let (intent, stopping) = match proposal {
            Proposal::Drive(intent) => (Some(intent), None),
            Proposal::Stop(status @ (Status::Overturned | Status::Lost | Status::Faulted(_))) => (None, Some(status)),
            Proposal::Stop(status) => (pulling_up(self.intent.take(), &context), Some(status)),
            Proposal::NoOpinion | Proposal::Slow(_) => {
                (pulling_up(self.intent.take(), &context), Some(Status::Waiting))
            }
        };
        let Some(mut intent) = intent else {
            self.avoider.stand(&mut context);
            let controls = self.core.halt(&self.motion, world.step);
            // What is felt of a faulted car cannot be trusted to ease its brakes.
            let is_faulted = matches!(stopping, Some(Status::Faulted(_)));
            let controls = if is_faulted { Controls::new(controls.steer(), 0.0, 1.0) } else { controls };
            return self.halt(controls, stopping.unwrap_or(status));
        };
        self.core.look_ahead(&intent, &self.motion, world.surfaces);
        let mut context =
            Context { world, core: &self.core, state: &self.state, motion: &self.motion, mind: &mut self.mind };
        let mut restraint = self.avoider.restrain(&mut context, &intent, workspace);
        let last_line = self.intent.take_if(|last| restraint.halts && last.course.is_some());
        if let Some(last) = pulling_up(last_line, &context) {
            (intent, restraint) = (last, Restraint { halts: false, spares_grip: true, ..restraint });
        }
        self.controls = self.core.drive(&intent, &restraint, &self.motion, world.up, world.step);
        self.intent = (!restraint.halts).then_some(intent);
        let held = (self.cooperation.is_waiting() || restraint.pace.speed < HELD_SPEED)
            && self.core.working.allowed_speed.abs().max(self.motion.speed.abs()) < HELD_SPEED;
        stopping.unwrap_or(if held && status == Status::Driving { Status::Waiting } else { status })
    }
}

/// A car that is told to stop while it is moving keeps to the way that it was on, which is known to be clear.
fn pulling_up(last: Option<Intent>, context: &Context) -> Option<Intent> {
    let mut intent = last.filter(|last| context.motion.speed * last.gear() > PULLING_UP_SPEED)?.with_stop_in(0.0);
    if let Some(Course { line, place }) = &mut intent.course {
        *place = line.project(context.motion.pose.at, place.along);
    }
    Some(intent)
}
