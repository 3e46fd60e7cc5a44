//! Keeps a car clear of things. It says where and how fast; only the core steers and brakes.

mod claiming;
mod fan;
mod glance;
mod judge;
mod look;
mod making_way;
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

use thin_vec::ThinVec;

use crate::context::{Context, Proposal, Status};
use crate::control::{Core, Swerve};
use crate::geometry::{OriginShift, Shift, Vec2};
use crate::path::Line;
use crate::traffic::{DriverId, Head, Obstruction, Request, Trajectory, Wait};
use crate::vehicle::{Motion, VehicleSpec};
use glance::Glances;
use judge::Senses;
use making_way::MakingWay;
use passage::Passage;
use roundabout::Knots;
use verdict::{Booking, Findings};

/// The share of its brakes that a car plans on for traffic and obstacles. The time gap is its other reserve.
const BRAKING_SHARE: f32 = 0.92;
/// The seconds that it takes pedals and tyres to act.
const ACTUATION_DELAY: f32 = 0.05;
/// Faster than this many m/s the wrong way, the core brakes before anything else.
const WRONG_WAY: f32 = 0.5;
/// The planning work that a first comparison of ways is expected to take.
const FIRST_FAN_WORK: u32 = 2_000;
/// Slower than this many m/s, it is held where it is.
const STANDING_SPEED: f32 = 0.05;

/// Buffers that one thread reuses from driver to driver.
#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    senses: Senses,
    best: Candidate,
    spare: Candidate,
    map: ContextMap,
    /// Few drivers ask in any one tick, so they borrow these.
    #[expect(clippy::vec_box, reason = "a driver holds one by its pointer")]
    forms: Vec<Box<Application>>,
}

impl Default for Workspace {
    fn default() -> Self {
        Self {
            senses: Senses::default(),
            best: Candidate::blank(),
            spare: Candidate::blank(),
            map: ContextMap::EMPTY,
            forms: Vec::new(),
        }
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
#[derive(Clone, Debug)]
struct Decision {
    subject: Subject,
    swerve: Option<Swerve>,
    found: Findings,
    danger: f32,
    speed_cap: f32,
}

impl Default for Decision {
    fn default() -> Self {
        Self {
            subject: Subject::Nothing,
            swerve: None,
            found: Findings::default(),
            danger: 0.0,
            speed_cap: f32::INFINITY,
        }
    }
}

/// All that a driver asks of the arbiter, and will take up if that is granted.
#[derive(Clone, Debug, Default)]
struct Application {
    way: Trajectory,
    request: Request,
    decision: Decision,
    booking: Booking,
}

/// Where a driver stands with the arbiter.
#[derive(Clone, Debug, Default)]
enum Standing {
    /// It has the claim for what it decided.
    #[default]
    Granted,
    /// It asks in this tick, with its [`Application`].
    Asking,
    /// It asks for more of the way that it has.
    Extending(Head),
    /// It cannot take up its intent yet, and keeps to the way that it was on.
    Refused,
}

/// One driver's avoidance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Avoider {
    pub settings: Avoidance,
    pub modules: ThinVec<Arc<dyn ContextModule>>,
    /// Drivers whose cars it does not avoid.
    pub exempt: ThinVec<DriverId>,
    pub has_siren: bool,
    pub inspected: bool,
    /// The last decision's map, if it is `inspected`.
    pub map: Option<Box<ContextMap>>,
    /// The seconds that its car's brakes take to bite.
    pub pedal_lag: f32,
    taken: Decision,
    standing: Standing,
    application: Option<Box<Application>>,
    /// The metres that are left of its claim, and who cut that short.
    claim: f32,
    claim_before: Option<Obstruction>,
    passage: Passage,
    knots: Knots,
    making_way: Option<Box<MakingWay>>,
    /// The line on which it passes those who make way for it, if its orders give only an aim.
    line_past: Option<Arc<Line>>,
    /// The speed that it has eased off to for a crossing.
    eased: f32,
    /// Seconds until the next look, and until the next comparison of ways.
    until_look: f32,
    until_fan: f32,
    /// The planning work that the last comparison took, and whether it is waiting for as much.
    fan_work: u32,
    awaits_fan: bool,
    /// And what the last look without one took.
    look_work: u32,
    /// For a far car: the seconds between its looks.
    pub lull: f32,
    glances: Glances,
}

impl Avoider {
    /// `phase`, from 0 to 1, spreads drivers' looks over the ticks.
    pub fn new(phase: f32) -> Self {
        let settings = Avoidance::default();
        Self {
            until_look: phase * settings.think_interval,
            passage: Passage::new(phase),
            knots: Knots::new(phase),
            settings,
            fan_work: FIRST_FAN_WORK,
            ..Self::default()
        }
    }

    /// The seconds that may pass before the car acts on something new.
    pub fn reaction(&self) -> f32 {
        self.settings.think_interval.max(self.lull) + ACTUATION_DELAY + self.pedal_lag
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

    /// The line that the car is following, if it has one.
    pub fn line(&self) -> Option<&Line> {
        if let Subject::Line(line) = &self.taken.subject { Some(line) } else { None }
    }

    /// From where to where along its way the next zone runs.
    pub fn zone(&self) -> Option<(f32, f32)> {
        self.taken.found.zone
    }

    /// Whether other drivers' ways cross or join its own.
    fn has_crossings(&self) -> bool {
        self.taken.found.has_crossings
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.standing, Standing::Refused)
    }

    /// Whether it is waiting for its turn in a single lane.
    pub fn awaits_turn(&self) -> bool {
        self.passage.wait().is_some()
    }

    /// The siren that it is stopping for.
    fn siren_wait(&self) -> Option<Wait> {
        self.making_way.as_ref()?.wait()
    }

    /// Whether it has a place to wait for a siren, or is on its way there.
    pub fn is_making_way(&self) -> bool {
        self.siren_wait().is_some()
    }

    pub fn is_going_round(&self) -> bool {
        self.knots.ring().is_some()
    }

    /// Makes it look again in the next tick.
    pub fn look_again(&mut self) {
        (self.taken.danger, self.until_fan, self.until_look) = (0.0, 0.0, 0.0);
        self.distrust();
    }

    /// Has its next look take nothing for granted.
    pub fn distrust(&mut self) {
        self.glances = Glances::default();
    }

    /// The seconds for which it needs to do nothing.
    #[inline]
    pub fn calm_for(&self, motion: &Motion) -> f32 {
        let is_pressed = self.claim_before.is_some() && motion.speed.abs() > STANDING_SPEED || self.is_refused();
        if is_pressed || self.making_way.is_some() || self.has_siren {
            0.0
        } else {
            self.until_look.min(self.passage.calm_for())
        }
    }

    /// The metres that are left of its claim.
    #[cfg(feature = "rapier")]
    pub fn claim(&self) -> f32 {
        self.claim
    }

    /// Whether the scenery is nearer than the `metres` that the car needs to stop.
    #[cfg(feature = "rapier")]
    pub fn is_too_late_for_a_wall(&self, metres: f32) -> bool {
        self.hindrance().is_some_and(|hindrance| hindrance.wait.by == Obstruction::Scenery && hindrance.at < metres)
    }

    /// Drops all that it had found, after a teleport or while somebody else drives.
    pub fn forget(&mut self) {
        (self.taken, self.standing, self.claim_before) = (Decision::default(), Standing::Granted, None);
        (self.making_way, self.line_past) = (None, None);
    }

    /// Drops its part in roundabouts and lanes, for new orders.
    pub fn withdraw(&mut self) {
        self.knots.leave();
        self.passage.leave();
    }

    /// Gives up its turn to `other`, whom it is making room for.
    pub fn yield_to(&mut self, other: DriverId) {
        self.knots.leave();
        self.passage.yield_to(other);
    }

    /// Fits a behaviour's proposal to what lies beyond the next few seconds: a knot, or a single lane.
    #[inline]
    pub fn look_ahead(&mut self, context: &Context, proposal: &mut Proposal) {
        match proposal {
            Proposal::Drive(intent) if intent.is_pivot() => self.knots.leave(),
            Proposal::Drive(intent) if self.settings.traffic && !context.actor().keeps_lane => {
                let may_join = self.has_crossings() && self.settings.swerving;
                self.knots.review(context, intent, may_join, self.settings.side.sign());
                self.passage.review(context, intent);
            }
            // A car that stops to plan keeps its turn.
            Proposal::Stop(Status::Planning) => self.knots.leave(),
            _ => self.withdraw(),
        }
    }

    /// For a tick in which recovery drives.
    pub fn divert(&mut self) {
        self.passage.divert();
    }
}

impl Shift for Avoider {
    fn shift(&mut self, by: &mut OriginShift) {
        if let Subject::Line(line) = &mut self.taken.subject {
            line.shift(by);
        }
        self.passage.shift(by);
        self.knots.shift(by);
        self.making_way.shift(by);
        self.line_past.shift(by);
        self.map = None;
    }
}
