//! Keeps a car clear of things. It says where and how fast; only the core steers and brakes.

mod fan;
mod judge;
mod map;
mod meeting;
mod modules;
mod obstacles;
mod passage;
mod rollout;
mod roundabout;
mod settings;
mod verdict;

use std::sync::Arc;

pub use map::{Candidate, ContextMap, ContextModule};
pub use modules::{DirectionInterest, GaussianSmoothing, LineTraceDanger};
pub use settings::Avoidance;

use crate::context::{Context, Hindrance, Proposal, Status};
use crate::control::{Core, Course, Intent, Pace, Quarry, Restraint, Swerve};
use crate::geometry::{Vec2, length};
use crate::path::Line;
use crate::scene::BodyId;
use crate::traffic::{Answer, DriverId, Obstruction, Reason, Request, Traffic, Trajectory, Wait, Zone};
use crate::vehicle::{Motion, VehicleSpec};
use fan::Liberty;
use judge::{Judge, Senses};
use passage::Passage;
use roundabout::Knots;
use verdict::{Limit, Verdict};

/// The share of its brakes that a car plans on for traffic and obstacles. The time gap is its other reserve.
const BRAKING_SHARE: f32 = 0.92;
/// A stop that begins at the limit of cornering has this much less braking, on average.
const CORNERING_LOSS: f32 = 0.3;
/// The seconds that it takes pedals and tyres to act.
const ACTUATION_DELAY: f32 = 0.05;
/// A way that is merely slow is compared with the others this often, in seconds.
const FAN_INTERVAL: f32 = 0.55;
/// A car that has long stood looks and compares less often, by up to this factor after as many seconds.
const MOST_DOZING: f32 = 4.0;
/// Faster than this many m/s the wrong way, the core brakes before anything else.
const WRONG_WAY: f32 = 0.5;
/// At close quarters it looks again after this share of its usual interval, before a small error becomes a contact.
const CLOSE_LOOK_SHARE: f32 = 0.35;
/// A car that will have to give way eases off by this many m/s², down to this many m/s for a sedan.
const EASING: f32 = 2.5;
const LEAST_EASED_SPEED: f32 = 5.0;
/// Something that moves on at this share of the car's speed is being followed, not stopped for.
const FOLLOWING_SHARE: f32 = 0.7;
/// An aim is looked at again at once when it has swung by this many widths where the car could stop, within these
/// limits in radians.
const SWING_WIDTHS: f32 = 0.5;
const SWING: (f32, f32) = (0.04, 0.32);

/// Buffers that one thread reuses from driver to driver.
#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    senses: Senses,
    best: Candidate,
    spare: Candidate,
    map: ContextMap,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { senses: Senses::default(), best: Candidate::blank(), spare: Candidate::blank(), map: ContextMap::EMPTY }
    }
}

/// What was last looked at. When it changes, the last look is worthless.
#[derive(Clone, Debug, Default)]
enum Subject {
    #[default]
    Nothing,
    Stop,
    Line(Arc<Line>),
    Aim {
        direction: Vec2,
        gear: f32,
    },
}

/// What a look came to.
#[derive(Clone, Debug, Default)]
struct Decision {
    subject: Subject,
    swerve: Option<Swerve>,
    verdict: Verdict,
    danger: f32,
    speed_cap: Option<f32>,
    quarry: Option<Quarry>,
    is_shunting: bool,
}

/// Where a driver stands with the arbiter.
#[derive(Clone, Debug, Default)]
enum Standing {
    /// It has the claim for what it decided.
    #[default]
    Granted,
    /// It asks in this tick.
    Asking(Decision, Request),
    /// It cannot take up its intent yet, and keeps to the way that it was on.
    Refused,
}

/// One driver's avoidance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Avoider {
    pub settings: Avoidance,
    pub modules: Vec<Arc<dyn ContextModule>>,
    /// Drivers whose cars it does not avoid.
    pub exempt: Vec<DriverId>,
    pub inspected: bool,
    /// The last decision's map, if it is `inspected`.
    pub map: Option<Box<ContextMap>>,
    /// The seconds that its car's brakes take to bite.
    pub pedal_lag: f32,
    taken: Decision,
    standing: Standing,
    /// The way that it is asking for.
    draft: Trajectory,
    /// The metres that are left of its claim, and who cut that short.
    claim: f32,
    claim_before: Option<Obstruction>,
    passage: Passage,
    knots: Knots,
    /// The speed that it has eased off to for a crossing.
    eased: f32,
    /// Seconds until the next look, and until the next comparison of ways.
    until_look: f32,
    until_fan: f32,
}

impl Avoider {
    /// `phase`, from 0 to 1, spreads drivers' looks over the ticks.
    pub fn new(phase: f32) -> Self {
        let settings = Avoidance::default();
        Self { until_look: phase * settings.think_interval, passage: Passage::new(phase), settings, ..Self::default() }
    }

    /// See `Driver::warm`.
    #[inline]
    pub fn warm(&self) {
        std::hint::black_box((
            self.taken.swerve.is_some(),
            self.taken.verdict.nearest().is_some(),
            self.until_look,
            self.passage.wait().is_some(),
        ));
    }

    /// The seconds that may pass before the car acts on something new.
    pub fn reaction(&self) -> f32 {
        self.settings.think_interval + ACTUATION_DELAY + self.pedal_lag
    }

    /// The seconds at speed that it allows for before braking.
    fn delay(&self) -> f32 {
        self.settings.time_gap.max(self.reaction() + ACTUATION_DELAY)
    }

    /// The share of a sedan's margins that this vehicle keeps.
    pub fn size(spec: &VehicleSpec) -> f32 {
        (spec.width / 1.8).min(1.0)
    }

    /// The braking that it plans on, in m/s².
    fn braking(core: &Core, motion: &Motion) -> f32 {
        let ability = &core.ability;
        let (share, climb) =
            if motion.speed < -0.1 { (0.5 * BRAKING_SHARE, -motion.climb) } else { (BRAKING_SHARE, motion.climb) };
        (share * ability.full_braking + ability.gravity * climb.min(0.0)).max(0.2 * ability.full_braking)
    }

    /// The same for a claim, which has no time gap in reserve for the grip that a bend takes.
    fn sure_braking(core: &Core, motion: &Motion) -> f32 {
        let cornering = (motion.speed * motion.yaw_rate / core.ability.grip).powi(2).min(1.0);
        Self::braking(core, motion) * (1.0 - CORNERING_LOSS * cornering)
    }

    /// The line that the car is following, if it has one.
    pub fn line(&self) -> Option<&Line> {
        if let Subject::Line(line) = &self.taken.subject { Some(line) } else { None }
    }

    pub fn zone(&self) -> Option<Zone> {
        self.taken.verdict.zone
    }

    /// How many drivers' ways cross or join its own.
    fn crossings(&self) -> usize {
        self.taken.verdict.crossings
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.standing, Standing::Refused)
    }

    /// Whether it is waiting for its turn in a single lane.
    pub fn awaits_turn(&self) -> bool {
        self.passage.wait().is_some()
    }

    pub fn is_going_round(&self) -> bool {
        self.knots.ring().is_some()
    }

    /// Makes it look again in the next tick.
    pub fn look_again(&mut self) {
        (self.taken.danger, self.until_fan, self.until_look) = (0.0, 0.0, 0.0);
    }

    /// Drops all that it had found, after a teleport or while somebody else drives.
    pub fn forget(&mut self) {
        (self.taken, self.standing, self.claim_before) = (Decision::default(), Standing::Granted, None);
    }

    /// Drops its part in roundabouts and lanes, for new orders.
    pub fn withdraw(&mut self) {
        self.knots = Knots::default();
        self.passage.leave();
    }

    /// Gives up its turn to `other`, whom it is making room for.
    pub fn yield_to(&mut self, other: DriverId) {
        self.knots = Knots::default();
        self.passage.yield_to(other);
    }

    /// Fits a behaviour's proposal to what lies beyond the next few seconds: a knot, or a single lane.
    #[inline]
    pub fn look_ahead(&mut self, context: &Context, proposal: &mut Proposal) {
        match proposal {
            Proposal::Drive(intent) if self.settings.traffic => {
                let may_join = self.crossings() > 0 && self.settings.swerving;
                self.knots.review(context, intent, may_join, self.settings.side.sign());
                self.passage.review(context, intent);
            }
            // A car that stops to plan keeps its turn.
            Proposal::Stop(Status::Planning) => self.knots = Knots::default(),
            _ => self.withdraw(),
        }
    }

    /// For a tick in which recovery drives.
    pub fn divert(&mut self) {
        self.passage.divert();
    }

    fn is_due(&mut self, step: f32) -> bool {
        self.until_look -= step;
        self.until_fan -= step;
        let due = self.until_look <= 0.0;
        if due {
            let interval = self.settings.think_interval.max(step);
            self.until_look = interval - (-self.until_look) % interval;
        }
        due
    }

    /// For a car that is braking to a stand: tells the others so.
    pub fn stand(&mut self, context: &mut Context) {
        let moved = || length(context.motion.velocity) > 0.0;
        self.standing = Standing::Granted;
        if (self.is_due(context.step()) && moved()) || !matches!(self.taken.subject, Subject::Stop) {
            rollout::coast(context, &mut self.draft);
            let metres = self.draft.last().distance;
            let decision = Decision { subject: Subject::Stop, ..Decision::default() };
            self.standing = Standing::Asking(decision, Request { least: metres, wanted: metres, is_change: false });
        }
        context.mind.hindrance = None;
    }

    /// Looks round if it is time to, and tells whether it must hear from the arbiter before it drives `intent`.
    #[inline]
    pub fn review(&mut self, context: &mut Context, intent: &Intent, workspace: &mut Workspace) -> bool {
        let (speed, step) = (context.motion.speed * intent.gear(), context.step());
        if speed < -WRONG_WAY {
            self.stand(context);
            return matches!(self.standing, Standing::Asking(..));
        }
        self.taken.verdict.advance(speed, step);
        self.claim -= speed.max(0.0) * step;
        let subject = self.new_subject(context, intent);
        // A car that has gained more speed than it asked for must not outrun its claim.
        let is_short = self.claim_before.is_none()
            && self.claim
                < context.actor().braking_distance().min(intent.stop).min(self.taken.verdict.room_in(0.0))
                    - context.spec().width;
        let is_due = self.is_due(step) || is_short;
        if is_due || subject.is_some() {
            self.look(context, intent, subject, workspace);
        } else {
            self.standing = Standing::Granted;
        }
        matches!(self.standing, Standing::Asking(..))
    }

    /// What `intent` is about, if that is not what was last looked at.
    #[inline]
    fn new_subject(&self, context: &Context, intent: &Intent) -> Option<Subject> {
        let Some(course) = &intent.course else {
            let towards = context.up().plan(intent.aim.coords).xy() - context.motion.pose.at;
            let direction = towards.try_normalize(0.0).unwrap_or(Vec2::x());
            let angle =
                (SWING_WIDTHS * context.spec().width / context.actor().stopping_distance()).clamp(SWING.0, SWING.1);
            let is_same = matches!(self.taken.subject, Subject::Aim { direction: before, gear } if gear == intent.gear() && before.dot(&direction) >= 1.0 - 0.5 * angle * angle);
            return (!is_same).then_some(Subject::Aim { direction, gear: intent.gear() });
        };
        let is_same = matches!(&self.taken.subject, Subject::Line(line) if Arc::ptr_eq(line, &course.line));
        (!is_same).then(|| Subject::Line(course.line.clone()))
    }

    fn look(&mut self, context: &mut Context, intent: &Intent, subject: Option<Subject>, workspace: &mut Workspace) {
        let (Workspace { senses, best, spare, map }, me) = (workspace, context.actor());
        if let Some(Quarry::Body(number)) = intent.quarry {
            context.mind.ignored_body = Some(BodyId::new(number));
        }
        let mut judge = Judge::new(context, intent, self, senses);
        let is_aside = |course: &Course| {
            self.taken.swerve.is_some_and(|swerve| course.place.offset * swerve.shift.signum() > me.body.half.y)
        };
        let carries_on = match (&subject, &self.taken.subject) {
            (None, _) | (Some(Subject::Aim { .. }), Subject::Aim { .. }) => true,
            // A new line that leads on from the old one is no reason to drop a swerve.
            (Some(Subject::Line(_)), Subject::Line(_)) => intent.course.as_ref().is_some_and(is_aside),
            _ => false,
        };
        if carries_on {
            (judge.swerve, judge.danger) = (self.taken.swerve, self.taken.danger);
        }
        let liberty = match self.standing {
            Standing::Refused if subject.is_none() => Liberty::KeepOn,
            _ if self.until_fan <= 0.0 => Liberty::Improve,
            _ => Liberty::Evade,
        };
        let has_fanned = fan::choose(&mut judge, best, spare, map, liberty);
        let dozing = me.standing.clamp(1.0, MOST_DOZING);
        if judge.is_at_close_quarters() {
            self.until_look = self.until_look.min(CLOSE_LOOK_SHARE * self.settings.think_interval);
        } else if me.is_fixture() && best.verdict.room_in(0.0) < me.body.half.y {
            self.until_look = dozing * self.settings.think_interval;
        }
        context.mind.ignored_body = None;
        if has_fanned {
            self.until_fan = FAN_INTERVAL * dozing;
        }
        if context.time() == 0.0 {
            // A Rapier world answers no query before its first step.
            (self.until_look, self.until_fan) = (self.until_look - self.settings.think_interval, 0.0);
        }
        if self.inspected {
            (**self.map.get_or_insert_with(|| Box::new(ContextMap::EMPTY))).clone_from(map);
        }

        let is_new = subject.is_some() || best.shift() != self.taken.swerve.map_or(0.0, |swerve| swerve.shift);
        let can_keep_on = !me.is_standing() && matches!(self.taken.subject, Subject::Line(_) | Subject::Aim { .. });
        let mut request = self.request(context, best);
        // Turning onto a new way takes time and grip from the brakes.
        let turning_in = me.stopping_distance().min(best.way.last().distance).max(request.least);
        if is_new && can_keep_on && best.way.parts_from(&me.trajectory, me.travelled, turning_in, me.margin) {
            request = Request { least: turning_in, wanted: request.wanted.max(turning_in), is_change: true };
        }
        if subject.is_some() && request.is_change && best.verdict.wall_at < me.stopping_distance() {
            // The way that it was on left room to stop, and the new one does not.
            return self.standing = Standing::Refused;
        }
        let is_masked = best.danger >= verdict::MASKED && best.danger > best.verdict.danger;
        let decision = Decision {
            subject: subject.unwrap_or_else(|| self.taken.subject.clone()),
            swerve: best.swerve,
            verdict: best.verdict,
            danger: best.danger,
            speed_cap: Some(if is_masked { 0.0 } else { best.speed_cap }),
            quarry: intent.quarry,
            is_shunting: intent.course.as_ref().is_some_and(|course| !course.line.sequel.is_empty())
                && best.way.last().distance > intent.stop + me.body.half.y,
        };
        self.draft.copy_from(&best.way);
        self.standing = Standing::Asking(decision, request);
    }

    /// Enough of `candidate` to drive on until the next look and then brake, unless the car will stop sooner anyway.
    fn request(&self, context: &Context, candidate: &Candidate) -> Request {
        let (me, braking) = (context.actor(), Self::sure_braking(context.core, context.motion));
        let seconds = self.until_look.max(0.0) + context.step();
        let top = (me.speed + me.push * seconds).min(context.max_speed()).max(me.speed);
        let driving_on =
            0.5 * (me.speed + top) * seconds + top * (ACTUATION_DELAY + self.pedal_lag) + 0.5 * top * top / braking;
        let end = candidate.way.last().distance;
        let least = (0.5 * me.speed * me.speed / braking * BRAKING_SHARE + me.speed * self.pedal_lag).min(end);
        let least = if me.is_standing() { 0.0 } else { least };
        Request {
            least,
            wanted: driving_on.min(candidate.verdict.room_in(seconds)).min(end).max(least),
            is_change: false,
        }
    }

    /// Puts its requests to the arbiter, and shows the others what comes of them.
    #[inline]
    pub fn file(&mut self, traffic: &mut Traffic, slot: usize) {
        self.passage.file(traffic, slot);
        if !matches!(self.standing, Standing::Asking(..)) {
            return;
        }
        let Standing::Asking(decision, request) = std::mem::take(&mut self.standing) else { return };
        let actor = &mut traffic.actors[slot];
        actor.quarry = decision.quarry;
        actor.exempt.clone_from(&self.exempt);
        (self.claim, self.claim_before) = match traffic.grant(slot, &mut self.draft, request) {
            Answer::Granted(metres, holder) => (metres, holder),
            Answer::Breached(holder) => (0.0, Some(holder)),
            Answer::Refused(holder) => {
                // It asks at once for more of the way that it has.
                (self.standing, self.claim_before, self.until_look) = (Standing::Refused, Some(holder), 0.0);
                return;
            }
        };
        self.taken = decision;
        let (actor, Decision { subject, swerve, verdict, .. }) = (&mut traffic.actors[slot], &self.taken);
        let limit = self.limit();
        actor.hold = limit.filter(|limit| limit.recedes < WRONG_WAY).map_or(f32::INFINITY, |limit| limit.room);
        (actor.wait, actor.predecessors) = (limit.map(|limit| limit.wait), verdict.predecessors);
        actor.booked = verdict.berth.min(actor.trajectory.last().distance);
        actor.shift = swerve.filter(|_| matches!(subject, Subject::Line(_))).map_or(0.0, |swerve| swerve.shift);
        (actor.ring, actor.is_shunting) = (self.knots.ring(), self.taken.is_shunting);
    }

    /// The nearest thing that the car must stop for.
    #[inline]
    fn limit(&self) -> Option<Limit> {
        let found = self.taken.verdict.nearest();
        let cut_short = self.claim_before.filter(|_| found.is_none_or(|limit| self.claim < limit.room));
        cut_short
            .map(|by| Limit { room: self.claim, recedes: 0.0, wait: Wait { by, reason: Reason::InTheWay } })
            .or(found)
    }

    pub fn hindrance(&self) -> Option<Hindrance> {
        self.limit().map(|Limit { room, wait, .. }| Hindrance { wait, room, at: room + self.taken.verdict.standoff })
    }

    /// What the core must keep to in this tick, on top of `intent`.
    #[inline]
    pub fn restraint(&mut self, core: &Core, motion: &Motion, intent: &Intent, step: f32) -> Restraint {
        let (speed, Decision { swerve, verdict, speed_cap, .. }) = (motion.speed * intent.gear(), &self.taken);
        let cap = speed_cap.unwrap_or(f32::INFINITY);
        let mut pace = Pace::steady(cap.min(swerve.map_or(f32::INFINITY, |swerve| swerve.speed)));
        // Easing off early lets a crossing car by with far less braking than waiting for it would take.
        let timely = verdict.timely_speed.max(LEAST_EASED_SPEED * core.ability.speed_scale);
        let eased = self.eased.min(speed) - EASING * step;
        self.eased = eased.max(timely);
        if self.eased < pace.speed {
            pace = Pace { speed: self.eased, acceleration: if eased > timely { -EASING } else { 0.0 } };
        }
        let mut spares_grip = false;
        if let Some(Limit { room, recedes, .. }) = verdict.nearest() {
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
            let within =
                Pace::stopping(self.claim, Self::sure_braking(core, motion), ACTUATION_DELAY + self.pedal_lag + step);
            if within.speed < pace.speed {
                pace = within;
            }
            spares_grip = spares_grip && within.speed > speed || self.claim_before.is_none();
        }
        Restraint { swerve: *swerve, pace, spares_grip }
    }
}
