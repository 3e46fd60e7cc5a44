//! Keeps a car clear of things. It says where and how fast; only the core steers and brakes.

mod fan;
mod judge;
mod map;
mod meeting;
mod modules;
mod obstacles;
mod overlap;
mod rollout;
mod settings;
mod sweep;
mod verdict;

use std::sync::Arc;

pub use map::{Candidate, ContextMap, ContextModule};
pub use modules::{DirectionInterest, GaussianSmoothing, LineTraceDanger};
pub use settings::Avoidance;

use crate::context::{Context, Hindrance, Obstruction};
use crate::control::{Intent, Pace, Quarry, Restraint, Swerve};
use crate::geometry::{Vec2, length};
use crate::path::Line;
use crate::scene::BodyId;
use crate::traffic::{Actor, DriverId, Trajectory};
use judge::{Judge, Senses};

use verdict::Verdict;

/// The share of its brakes that a car plans on for traffic and obstacles. The time gap is its other reserve.
const BRAKING_SHARE: f32 = 0.92;
/// The seconds that it takes pedals and tyres to act.
const ACTUATION_DELAY: f32 = 0.05;
/// A way that is merely slow is compared with the others this often, in seconds.
const FAN_INTERVAL: f32 = 0.55;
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
    subject: Subject,
    swerve: Option<Swerve>,
    /// The swerve of the way that it was on before it had to stop.
    last_swerve: Option<Swerve>,
    verdict: Verdict,
    danger: f32,
    speed_cap: f32,
    /// The speed that it has eased off to for a crossing.
    eased: f32,
    /// Seconds until the next look, and until the next comparison of ways.
    until_look: f32,
    until_fan: f32,
    /// The trajectory to publish at the end of this tick.
    draft: Trajectory,
    pub drafted: bool,
    /// The seconds that its car's brakes take to bite.
    pub pedal_lag: f32,
    /// It has just changed its way.
    pub changed: bool,
}

impl Avoider {
    /// `phase`, from 0 to 1, spreads drivers' looks over the ticks.
    pub fn new(phase: f32) -> Self {
        let settings = Avoidance::default();
        Self { until_look: phase * settings.think_interval, speed_cap: f32::INFINITY, settings, ..Self::default() }
    }

    /// See `Driver::warm`.
    #[inline]
    pub fn warm(&self) {
        std::hint::black_box((self.swerve.is_some(), self.last_swerve.is_some(), self.verdict.room, self.until_look));
    }

    /// The seconds that may pass before the car acts on something new.
    pub fn reaction(&self) -> f32 {
        self.settings.think_interval + ACTUATION_DELAY + self.pedal_lag
    }

    /// The seconds at speed that it allows for before braking.
    fn delay(&self) -> f32 {
        self.settings.time_gap.max(self.reaction() + ACTUATION_DELAY)
    }

    fn braking(context: &Context) -> f32 {
        let (ability, motion) = (&context.core.ability, context.motion);
        let (share, climb) =
            if motion.speed < -0.1 { (0.5 * BRAKING_SHARE, -motion.climb) } else { (BRAKING_SHARE, motion.climb) };
        (share * ability.full_braking + ability.gravity * climb.min(0.0)).max(0.2 * ability.full_braking)
    }

    fn ignores(&self, other: &Actor, intent: &Intent) -> bool {
        let is_quarry = |quarry| match quarry {
            Quarry::Car(slot) => other.driver.is_some_and(|id| id.slot == slot),
            Quarry::Body(number) => other.body_id == Some(BodyId::new(number)),
        };
        intent.quarry.is_some_and(is_quarry) || other.driver.is_some_and(|id| self.exempt.contains(&id))
    }

    /// The line that the car is following, if it has one.
    pub fn line(&self) -> Option<&Line> {
        if let Subject::Line(line) = &self.subject { Some(line) } else { None }
    }

    /// How many drivers' ways cross or join its own.
    pub fn crossings(&self) -> usize {
        self.verdict.crossings
    }

    /// Makes it look again in the next tick.
    pub fn look_again(&mut self) {
        self.danger = 0.0;
        self.until_fan = 0.0;
        self.until_look -= self.settings.think_interval;
    }

    /// Drops all that it had found, after a teleport or while somebody else drives.
    pub fn forget(&mut self) {
        (self.subject, self.swerve, self.verdict) = (Subject::Nothing, None, Verdict::default());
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
        if (self.is_due(context.step()) && moved()) || !matches!(self.subject, Subject::Stop) {
            self.forget();
            rollout::coast(context, &mut self.draft);
            (self.subject, self.drafted) = (Subject::Stop, true);
        }
        context.mind.hindrance = None;
    }

    /// What the core must keep to in this tick, on top of `intent`.
    pub fn restrain(&mut self, context: &mut Context, intent: &Intent, workspace: &mut Workspace) -> Restraint {
        /// Faster than this many m/s the wrong way, the core brakes before anything else.
        const WRONG_WAY: f32 = 0.5;
        let speed = context.motion.speed * intent.gear();
        if speed < -WRONG_WAY {
            self.stand(context);
            return Restraint::NONE;
        }
        self.verdict.room += (self.verdict.recedes - speed) * context.step();
        if !matches!(self.subject, Subject::Stop) {
            self.last_swerve = self.swerve;
        }
        let is_new = self.changes_subject(context, intent);
        if self.is_due(context.step()) || is_new {
            if let Some(Quarry::Body(number)) = intent.quarry {
                context.mind.passes = Some(BodyId::new(number));
            }
            let is_found = intent.course.as_ref().is_some_and(|course| course.line.is_found);
            self.look(context, intent, is_new && is_found && speed > WRONG_WAY, workspace);
            if context.time() == 0.0 {
                // A Rapier world answers no query before its first step.
                self.look_again();
            }
            context.mind.passes = None;
            let is_alarming = self.verdict.is_blocked || self.danger >= verdict::MASKED;
            if is_new
                && is_alarming
                && speed > WRONG_WAY
                && self.verdict.danger_at < context.actor().stopping_distance()
                && context.time() > 0.0
            {
                // The way that it was on left room to stop, and the new one does not.
                self.stand(context);
                return Restraint { halts: true, swerve: self.last_swerve, ..Restraint::NONE };
            }
        }
        let Verdict { room, recedes, by, .. } = self.verdict;
        context.mind.hindrance = by.map(|by| Hindrance { by, room, at: room + self.verdict.standoff });
        let mut pace = Pace::steady(self.speed_cap.min(self.swerve.map_or(f32::INFINITY, |swerve| swerve.speed)));
        // Easing off early lets a crossing car by with far less braking than waiting for it would take.
        let timely = self.verdict.timely_speed.max(LEAST_EASED_SPEED * context.core.ability.speed_scale);
        let eased = self.eased.min(speed) - EASING * context.step();
        self.eased = eased.max(timely);
        if self.eased < pace.speed {
            pace = Pace { speed: self.eased, acceleration: if eased > timely { -EASING } else { 0.0 } };
        }
        if room.is_finite() {
            let stopping = Pace::stopping(room, Self::braking(context), self.delay());
            if stopping.speed < pace.speed {
                // Behind a car that keeps its distance, there is nothing to slow for.
                pace = Pace {
                    acceleration: stopping.acceleration * (1.0 - recedes / stopping.speed.max(0.1)).clamp(0.0, 1.0),
                    ..stopping
                };
            }
        }
        Restraint {
            swerve: self.swerve,
            pace,
            halts: false,
            spares_grip: recedes > FOLLOWING_SHARE * speed && intent.stop > room,
        }
    }

    fn changes_subject(&mut self, context: &Context, intent: &Intent) -> bool {
        let direction = || {
            (context.up().plan(intent.aim.coords).xy() - context.motion.pose.at).try_normalize(0.0).unwrap_or(Vec2::x())
        };
        match (&mut self.subject, &intent.course) {
            (Subject::Line(line), Some(course)) if Arc::ptr_eq(line, &course.line) => return false,
            (Subject::Aim { direction: before, gear }, None) if *gear == intent.gear() => {
                let angle =
                    (SWING_WIDTHS * context.spec().width / context.actor().stopping_distance()).clamp(SWING.0, SWING.1);
                let swung = before.dot(&direction()) < 1.0 - 0.5 * angle * angle;
                *before = if swung { direction() } else { *before };
                return swung;
            }
            (_, Some(course)) => self.subject = Subject::Line(course.line.clone()),
            (_, None) => self.subject = Subject::Aim { direction: direction(), gear: intent.gear() },
        }
        (self.swerve, self.danger) = (None, 0.0);
        true
    }

    fn look(&mut self, context: &Context, intent: &Intent, is_rerouted: bool, workspace: &mut Workspace) {
        let Workspace { senses, best, spare, map } = workspace;
        let mut judge = Judge::new(context, intent, self, senses);
        judge.is_rerouted = is_rerouted;
        let choice = fan::choose(&mut judge, best, spare, map, self.until_fan <= 0.0);
        if judge.is_at_close_quarters() {
            self.until_look = self.until_look.min(CLOSE_LOOK_SHARE * self.settings.think_interval);
        }
        if choice.fanned {
            self.until_fan = FAN_INTERVAL;
        }
        self.changed = best.shift() != self.swerve.map_or(0.0, |swerve| swerve.shift);
        (self.swerve, self.verdict, self.danger, self.speed_cap) =
            (best.swerve, best.verdict, best.danger, best.speed_cap);
        if best.danger >= verdict::MASKED && best.danger > best.verdict.danger {
            self.speed_cap = 0.0;
        }
        self.draft.copy_from(&best.way);
        self.drafted = true;
        if self.inspected {
            (**self.map.get_or_insert_with(|| Box::new(ContextMap::EMPTY))).clone_from(map);
        }
    }

    /// Shows the others what it decided in this tick.
    pub fn publish(&mut self, actor: &mut Actor) {
        std::mem::swap(&mut actor.trajectory, &mut self.draft);
        let Verdict { room, recedes, by, .. } = self.verdict;
        (actor.travelled, actor.hold) = (0.0, if recedes > 0.5 { f32::INFINITY } else { room });
        actor.waits_for = if let Some(Obstruction::Driver(id)) = by { Some(id) } else { None };
        actor.elbow_room = if let Subject::Line(line) = &self.subject { line.elbow_room } else { None };
        actor.shift =
            self.swerve.filter(|_| matches!(self.subject, Subject::Line(_))).map_or(0.0, |swerve| swerve.shift);
        self.drafted = false;
    }
}
