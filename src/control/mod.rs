//! The one steering core: nothing else makes steering, throttle or brake.

mod ability;
mod feet;
mod guide;
mod handbrake;
mod holding;
mod intent;
mod outlook;
mod pedals;
mod speeds;
mod steering;
mod towing;
mod tracks;
mod traction;
mod tuning;

pub(crate) use ability::Ability;
pub(crate) use guide::{Aim, Swerve};
pub use intent::Intent;
pub(crate) use intent::{Course, Quarry, Relief};
pub use pedals::{classic_tangent, general_tangent};
pub(crate) use steering::curvature_reached;
#[cfg(feature = "rapier")]
pub(crate) use tracks::steering_input;
pub use tuning::{PedalMode, SteeringMode, Tuning};

use crate::curve::Curve;
use crate::geometry::{Maths, Up, shifts, tan};
use crate::path::profile::support;
use crate::vehicle::{
    Controls, EARTH_GRAVITY, Experience, Handling, Model, Motion, Setting, Surfaces, Train, VehicleSpec,
};
use feet::Moment;
use outlook::{Footing, Outlook};
use steering::{Hands, Steered};
use traction::{Need, Traction};

/// The wheel turns by at most this many locks a second, so that a change of mind never jerks it. It may be quicker
/// for the bends of a line that the car is on, to within this many radians, once it has caught up with that line.
const WHEEL_RATE: f32 = 5.0;
const TRACKING_WHEEL_RATE: f32 = 15.0;
const TRACKING_ERROR: f32 = 0.12;
/// Below this many m/s, a car waits to set off until its wheel is within this share of a lock of where it should be.
const SETTING_OFF_SPEED: f32 = 0.15;
const SETTING_OFF_LAG: f32 = 0.4;

/// A speed along the way of travel, and the acceleration that keeps to it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pace {
    pub speed: f32,
    pub acceleration: f32,
}

impl Pace {
    pub const FREE: Self = Self::steady(f32::INFINITY);

    pub const fn steady(speed: f32) -> Self {
        Self { speed, acceleration: 0.0 }
    }

    /// Slowing at `braking` m/s² to rest in `distance`, after `delay` seconds at speed. The delay also eases the
    /// last metre, where a pure square root would ask for an infinite gain.
    #[inline]
    pub fn stopping(distance: f32, braking: f32, delay: f32) -> Self {
        let ease = braking * delay;
        let speed = (2.0 * braking * distance.max(0.0) + ease * ease).sqrt() - ease;
        Self { speed, acceleration: -braking * speed / (speed + ease) }
    }
}

/// What avoidance asks of the core on top of an intent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Restraint {
    pub swerve: Option<Swerve>,
    pub pace: Pace,
    /// Nothing stands in its way, so holding a bend matters more than braking.
    pub spares_grip: bool,
    /// It is for a car alongside, which ours would run wide into if it gave up the bend to brake.
    pub holds_line: bool,
    /// Nothing is so near that the tail may not slide.
    pub has_room: bool,
}

/// Which of the core's inputs set the speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Bound {
    #[default]
    Cruise,
    Bend,
    /// The turn that gets it back to its line, or round to its aim.
    Turn,
    Posted,
    Ground,
    Stop,
    Restraint,
}

/// What a car was doing in the last tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Way<'a> {
    pub course: Option<&'a Course>,
    /// How far to the left of that it meant to be, in metres.
    pub shift: f32,
    /// Its driver had the wheel.
    pub is_driving: bool,
}

/// The core's working in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Working {
    /// The angle fed to the curve, as a share of the lock.
    pub curve_input: f32,
    /// Signed.
    pub allowed_speed: f32,
    /// The tangent formula's result.
    pub pedal: f32,
    pub bound: Bound,
    /// The speed that its turn allows, and how fast the wheel is having to move, in locks a second.
    pub turning_speed: f32,
    pub wheel_speed: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Core {
    /// The model's [shape](Model::shape).
    pub spec: VehicleSpec,
    pub tuning: Tuning,
    pub curve: Curve,
    pub ability: Ability,
    pub working: Working,
    pub known: Experience,
    pub train: Train,
    sway: towing::Sway,
    /// How much harder than usual its tracks are being worked, to get them turning on the spot: 0 to 1.
    breakaway: f32,
    outlook: Outlook,
    footing: Footing,
    ground: Pace,
    traction: Traction,
    /// Where the wheel is.
    steer: f32,
    hands: Hands,
    slide: Option<Box<handbrake::Slide>>,
    /// The wheel has caught up with the line that the car is on.
    is_tracking: bool,
    /// The revision of the model that `spec` and `ability` come from; `None` once the tuning has changed.
    revision: Option<u32>,
}

impl Core {
    pub fn new(spec: VehicleSpec) -> Self {
        let (tuning, known) = (Tuning::default(), Experience::new(Model::new(&spec, EARTH_GRAVITY)));
        Self {
            spec,
            tuning,
            curve: Curve::default(),
            ability: Ability::new(&spec, &tuning, &known, 0.0, 1.0),
            working: Working::default(),
            known,
            train: Train::default(),
            sway: Default::default(),
            breakaway: 0.0,
            outlook: Outlook::default(),
            footing: Footing { stated: 1.0, ahead: 1.0 },
            ground: Pace::FREE,
            traction: Traction::default(),
            steer: 0.0,
            hands: Hands::default(),
            slide: None,
            is_tracking: false,
            revision: None,
        }
    }

    #[inline]
    pub fn model(&self) -> &Model {
        &self.known.model
    }

    pub fn set_spec(&mut self, spec: &VehicleSpec) {
        self.known.model.rebase(spec, self.known.model.gravity());
        self.spec = self.model().shape();
    }

    pub fn set_handling(&mut self, handling: &Handling) {
        self.known.replace_model(self.model().clone().with_handling(handling));
        self.spec = self.model().shape();
    }

    pub fn tuning_mut(&mut self) -> &mut Tuning {
        self.revision = None;
        &mut self.tuning
    }

    /// The share of the expected grip that the car has been found to have where it is.
    pub fn grip_found(&self) -> f32 {
        self.known.underfoot / self.footing.stated
    }

    /// Takes in how the car answered `controls`.
    pub fn observe(&mut self, motion: &Motion, mut controls: Controls, way: Way, gravity: f32, step: f32) {
        if self.spec.is_tracked() {
            controls.set_steer(self.steer);
        }
        if gravity != self.model().gravity() {
            let spec = *self.model().spec();
            self.known.model.rebase(&spec, gravity);
        }
        let on_line = way.course.map(|Course { place, .. }| {
            let (station, ahead) = (&place.station, self.spec.axle_to_centre());
            (station.pose.offset(ahead, 0.0).push(station.height), (place.offset - way.shift).abs())
        });
        let (before, stated_grip) = ((self.known.underfoot, self.known.slippery.share()), self.footing.stated);
        self.known.observe(motion, controls, Setting { stated_grip, on_line, is_driving: way.is_driving }, step);
        if self.revision.replace(self.model().revision()) != self.revision {
            self.spec = self.model().shape();
            self.ability = Ability::new(&self.spec, &self.tuning, &self.known, motion.speed, self.footing.ahead);
        } else if !self.model().is_plain() || before != (self.known.underfoot, self.known.slippery.share()) {
            self.ability.update(&self.tuning, &self.known, motion.speed, self.footing.ahead);
        }
    }

    /// Looks at the ground that `intent` leads over, whose shape allows `relief`.
    #[inline]
    pub fn look_ahead(&mut self, intent: &Intent, motion: &Motion, surfaces: &Surfaces, relief: Relief) {
        (self.ground, self.ability.boost) = (relief.pace, relief.boost);
        let station = intent.course.as_ref().map(|course| &course.place.station).filter(|station| station.bank != 0.0);
        let tilt = station.map_or(0.0, |station| station.bank.tangent() * station.curvature.signum());
        let grip = self.known.here.cornering / self.ability.gravity;
        let support = if tilt > 0.0 { support(grip, tilt) } else { relief.support };
        if std::mem::replace(&mut self.ability.support, support) != support {
            self.ability.update(&self.tuning, &self.known, motion.speed, self.footing.ahead);
        }
        let footing = self.outlook.review(intent.course.as_ref(), motion, &self.known, surfaces);
        if footing != self.footing {
            self.known.underfoot *= footing.stated / self.footing.stated;
            self.footing = footing;
            self.ability.update(&self.tuning, &self.known, motion.speed, footing.ahead);
        }
    }

    /// Forgets the last inputs, after a teleport or while somebody else drives.
    pub fn let_go(&mut self) {
        self.known.slides.let_go();
        self.slide = None;
    }

    /// Eases the wheel over to new orders.
    pub fn change_mind(&mut self) {
        self.is_tracking = false;
    }

    /// Takes the wheel over where somebody else has left it.
    pub fn inherit(&mut self, controls: Controls) {
        (self.steer, self.is_tracking) = (if self.spec.is_tracked() { 0.0 } else { controls.steer() }, false);
    }

    /// How fast the wheel may turn, in locks a second.
    #[inline]
    pub fn wheel_rate(&self, aim: &Aim, on_a_line: bool) -> f32 {
        if on_a_line && self.is_tracking && aim.error.abs() < TRACKING_ERROR { TRACKING_WHEEL_RATE } else { WHEEL_RATE }
    }

    /// The curvature that the wheel is set for.
    pub fn curvature(&self) -> f32 {
        tan(self.steer * self.known.here.lock) / self.spec.wheelbase
    }

    /// Brakes as hard as it can. The wheel stays as it is, which keeps the car near the way that was found clear.
    pub fn halt(&mut self, motion: &Motion, step: f32) -> Controls {
        self.is_tracking = false;
        self.working = Working { pedal: -1.0, bound: Bound::Stop, ..Working::default() };
        Controls::new(self.steering_input(motion), 0.0, self.unlocked(1.0, motion, Need::Urgent, step))
    }

    /// It has been `held` for so many seconds since it last drove, besides the `step`.
    pub fn drive(
        &mut self,
        intent: &Intent,
        restraint: &Restraint,
        motion: &Motion,
        up: Up,
        (step, held): (f32, f32),
    ) -> Controls {
        if intent.is_pivot() {
            return self.pivot(intent, restraint, motion, step);
        }
        let gear = intent.gear();
        let speed = motion.speed * gear;
        let mut aim = guide::aim(self, intent, restraint.swerve.as_ref(), motion, up, held);
        if !self.train.is_empty() {
            let pose = if gear < 0.0 { motion.pose.reversed() } else { motion.pose };
            let line = intent.course.as_ref().map(|course| (&*course.line, &course.place));
            aim = self.towing(aim, (&pose, self.train.folds[0]), line, gear);
        }
        let (mut pace, bound) = self.allowed(intent, restraint, &aim, speed);
        if bound == Bound::Stop {
            pace = self.creeping(pace, intent.stop, motion, step);
        }
        let must_stop =
            bound == Bound::Restraint && !restraint.holds_line && speed > pace.speed + self.tuning.speed_band;
        let Steered { input: curve_input, steer: wanted, shortfall } = if self.spec.handbrake > 0.0
            || self.slide.is_some()
        {
            let is_cramped = intent.course.as_ref().is_some_and(|course| course.line.exact);
            let may_slide =
                gear > 0.0 && self.train.is_empty() && restraint.has_room && !is_cramped && self.spec.handbrake > 0.0;
            self.review_slide(&aim, motion, may_slide.then_some(pace.speed), intent.course.as_ref(), step);
            let sliding = self.steering_in_slide(&aim, motion);
            let sliding = sliding.map(|input| Steered { input, steer: self.curve.sample(input), shortfall: 0.0 });
            sliding.unwrap_or_else(|| steering::steer(self, &aim, motion, gear, must_stop))
        } else {
            steering::steer(self, &aim, motion, gear, must_stop)
        };
        if !self.model().is_plain() {
            self.hands.follow(&self.known, (&aim, motion), shortfall / self.ability.grip, step);
            self.known.hunting.observe(shortfall * speed / self.ability.grip, step);
        }
        // A braked car still creeps, and with its wheel turned it would slowly swing out of its queue.
        let wanted = if intent.speed == 0.0 && speed.abs() < SETTING_OFF_SPEED { 0.0 } else { wanted };
        let has_line = intent.course.as_ref().is_some_and(|course| !course.line.is_sketch);
        let most = self.wheel_rate(&aim, has_line) * step;
        let is_on_line = has_line && aim.error.abs() < TRACKING_ERROR;
        self.is_tracking = is_on_line && (self.is_tracking || (wanted - self.steer).abs() <= most);
        let wheel_speed = (wanted - self.steer).abs() / (step + held);
        self.steer += (wanted - self.steer).clamp(-most, most);
        let steer = self.steer;
        if speed.abs() < SETTING_OFF_SPEED && (wanted - steer).abs() > SETTING_OFF_LAG {
            pace = Pace::steady(0.0);
        }
        // The pedals are not eased for a slide that is meant.
        let gripping = self.slide.is_some().then_some(Motion { slide: 0.0, ..*motion });
        let motion = gripping.as_ref().unwrap_or(motion);
        let moment = Moment { intent, restraint, aim: &aim, motion, pace, bound, shortfall, step };
        let (pedal, throttle, brake) = self.work_pedals(moment);
        self.working = Working {
            curve_input,
            allowed_speed: pace.speed * gear,
            pedal,
            bound,
            turning_speed: self.speed_for(&aim, gear),
            wheel_speed,
        };
        Controls::new(self.steering_input(motion), throttle * gear, brake)
            .with_handbrake(self.slide.as_ref().map_or(0.0, |slide| slide.handbrake))
    }
}

shifts!(Core: outlook, known);
