//! The one model of a vehicle, which answers for the core, rollouts, profiles, racing lines and planners.

use super::by_speed::{Between, KNOTS, MANOEUVRING_KNOT, knot_speed};
use super::{Burden, Handling, Quantity, VehicleSpec};
use crate::geometry::{Maths, atan, tan};

/// The speed at which a sedan's figures are taken where one must do for all, in m/s.
const TYPICAL_SPEED: f32 = 12.0;
/// Braking in a bend unloads the rear tyres, so however long a spec says their grip is, it is taken as at most this.
const TRAIL_BRAKING_ASPECT: f32 = 1.15;
/// Driving out of a bend unloads the front ones likewise.
const DRIVING_ASPECT: f32 = 0.95;
/// However hard it is cornering, a car may use this share of its traction.
const LEAST_SPARE: f32 = 0.25;
/// Where steering fades with speed, a bend is planned on this share of it. The rest is for corrections.
const LOCK_SHARE: f32 = 0.95;
/// And on tracks, on this share of the turning that they give.
const TURNING_SHARE: f32 = 0.85;
/// A lock that has faded by less than this share is as good as it is at a crawl.
const LOCK_TOLERANCE: f32 = 0.04;
/// Planners see the lock in steps of this factor, so that like cars that are learning share their routes.
const LOCK_STEP: f32 = 1.05;
/// The top speed follows the engine in steps of this share, so that it holds still while that is learnt.
const ENGINE_STEP: f32 = 0.125;
/// The front axle's share of the grip, times its lever in wheelbases, over the squared gyration in lengths.
const AGILITY: f32 = 2.1;
/// The same for tracks, which turn it with all their grip.
const TRACKS_AGILITY: f32 = 5.0;
/// A vehicle swings from straight into its hardest turn in no fewer than this many of its lags.
const SWING_LAGS: f32 = 1.5;

/// What a vehicle can do at one speed, on level ground of ordinary grip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Capability {
    /// The angle of the wheels that full steering acts like, and the curvature that it gives.
    pub lock: f32,
    pub curvature: f32,
    /// In seconds, beyond those of a car that answers at once.
    pub steering_lag: f32,
    pub drift: f32,
    pub pedal_lag: f32,
    /// What the tyres take, in m/s²: sideways, pushing and braking.
    pub cornering: f32,
    pub traction: f32,
    pub retardation: f32,
    /// What full pedals ask of them.
    pub engine: f32,
    pub brakes: f32,
    /// The hardest braking in a straight line.
    pub braking: f32,
}

impl Capability {
    /// The seconds from the steering input to a change in the way of travel.
    #[inline]
    pub fn lag(&self) -> f32 {
        self.steering_lag + self.drift
    }

    /// The push that a driver asks of tyres with this share of their traction to `spare`, in m/s². Grip is measured at
    /// a steady speed, so the `upkeep` that holds that speed is always there.
    #[inline]
    pub fn usable_traction(&self, spare: f32, upkeep: f32) -> f32 {
        (self.traction * spare).max(upkeep + LEAST_SPARE * self.traction)
    }

    /// The same on ground with this share of ordinary grip.
    #[inline]
    pub fn on(self, grip: f32) -> Self {
        Self {
            cornering: grip * self.cornering,
            traction: grip * self.traction,
            retardation: grip * self.retardation,
            braking: grip.min(1.0) * self.braking,
            ..self
        }
    }
}

/// Every quantity at every knot. Those that a spec has are shares of that, so that they follow nitro, rain or a load.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tables {
    pub shares: [[f32; KNOTS]; Quantity::ALL.len()],
    pub sources: [Source; Quantity::ALL.len()],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Spec,
    Learnt,
    Stated,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Model {
    spec: VehicleSpec,
    gravity: f32,
    pace: f32,
    /// By the spec alone, at rest.
    plain: Capability,
    /// What it tows, and its own mass with that.
    burden: Option<Box<Burden>>,
    mass: f32,
    /// `None` while the spec says it all.
    tables: Option<Box<Tables>>,
    /// Counts the changes that are worth planning speeds again for.
    pub(super) revision: u32,
}

impl Model {
    /// A vehicle that is just as its spec says, and weighs `gravity` newtons a kilogram.
    pub fn new(spec: &VehicleSpec, gravity: f32) -> Self {
        let cornering = spec.grip * gravity;
        let plain = Capability {
            lock: spec.max_steer,
            curvature: spec.turning_radius().recip(),
            steering_lag: 0.0,
            drift: 0.0,
            pedal_lag: 0.0,
            cornering,
            traction: cornering * spec.grip_aspect.min(DRIVING_ASPECT),
            retardation: cornering * spec.grip_aspect.min(TRAIL_BRAKING_ASPECT),
            engine: spec.engine_force / spec.mass,
            brakes: spec.brake_force / spec.mass,
            braking: spec.braking(gravity),
        };
        Self {
            spec: *spec,
            gravity,
            pace: spec.pace(),
            plain,
            burden: None,
            mass: spec.mass,
            tables: None,
            revision: 0,
        }
    }

    /// The same with what `handling` says in place of anything that was known.
    pub fn with_handling(mut self, handling: &Handling) -> Self {
        (self.tables, self.revision) = (None, self.revision.wrapping_add(1));
        for quantity in Quantity::ALL.into_iter().filter(|&quantity| handling.at(quantity, 0.0).is_some()) {
            let share = |knot: usize| {
                handling.at(quantity, knot_speed(knot)).unwrap_or_default() / self.unit(quantity, knot_speed(knot))
            };
            let source = if handling.is_stated(quantity) { Source::Stated } else { Source::Learnt };
            self.set_shares(quantity, std::array::from_fn(share), source);
        }
        self
    }

    /// All that is known beyond the spec.
    pub fn handling(&self) -> Handling {
        let mut handling = Handling::new();
        for quantity in Quantity::ALL.into_iter().filter(|&quantity| self.knows(quantity)) {
            let point = |(knot, share): (usize, f32)| (knot_speed(knot), share * self.unit(quantity, knot_speed(knot)));
            let points = self.shares(quantity).into_iter().enumerate().map(point);
            handling.put(quantity, points, self.is_stated(quantity));
        }
        handling
    }

    /// Takes another spec or weight, and keeps what is known in proportion.
    pub fn rebase(&mut self, spec: &VehicleSpec, gravity: f32) {
        let burden = self.burden.take();
        *self =
            Self { tables: self.tables.take(), revision: self.revision.wrapping_add(1), ..Self::new(spec, gravity) };
        let Some(burden) = burden else { return };
        self.mass += burden.mass;
        let plain = &mut self.plain;
        plain.cornering = plain.cornering.min(burden.grip * gravity);
        (plain.engine, plain.brakes) =
            (spec.engine_force / self.mass, (spec.brake_force + burden.brake_force) / self.mass);
        plain.braking = plain.braking.min(plain.brakes);
        self.burden = Some(burden);
    }

    /// Takes on trailers, or is rid of them.
    pub fn tow(&mut self, burden: Option<Burden>) {
        self.burden = burden.map(Box::new);
        self.rebase(&{ self.spec }, self.gravity);
    }

    /// What a share of 1 is.
    fn unit(&self, quantity: Quantity, speed: f32) -> f32 {
        match quantity {
            Quantity::Lock => self.spec.max_steer,
            Quantity::Grip => self.spec.grip,
            Quantity::Engine => self.spec.drive_force(speed) / self.mass,
            Quantity::Brakes => self.plain.brakes,
            _ => 1.0,
        }
    }

    fn source(&self, quantity: Quantity) -> Source {
        self.tables.as_ref().map_or(Source::Spec, |tables| tables.sources[quantity as usize])
    }

    /// Whether it has been stated or learnt.
    #[inline]
    pub fn knows(&self, quantity: Quantity) -> bool {
        self.source(quantity) != Source::Spec
    }

    pub fn is_stated(&self, quantity: Quantity) -> bool {
        self.source(quantity) == Source::Stated
    }

    pub(super) fn shares(&self, quantity: Quantity) -> [f32; KNOTS] {
        let by_spec = match quantity {
            Quantity::SteeringLag | Quantity::Drift | Quantity::PedalLag => 0.0,
            Quantity::Traction => self.plain.traction / self.plain.cornering,
            Quantity::Braking => self.spec.grip_aspect.min(1.0),
            _ => 1.0,
        };
        let known = self.tables.as_ref().filter(|_| self.knows(quantity));
        known.map_or([by_spec; KNOTS], |tables| tables.shares[quantity as usize])
    }

    pub(super) fn set_shares(&mut self, quantity: Quantity, shares: [f32; KNOTS], source: Source) {
        if self.tables.is_none() {
            let shares = Quantity::ALL.map(|quantity| self.shares(quantity));
            self.tables = Some(Box::new(Tables { shares, sources: [Source::Spec; _] }));
        }
        if let Some(tables) = &mut self.tables {
            (tables.shares[quantity as usize], tables.sources[quantity as usize]) = (shares, source);
        }
    }

    /// As it was given.
    #[inline]
    pub fn spec(&self) -> &VehicleSpec {
        &self.spec
    }

    /// The spec with the lock that the vehicle really has at a crawl, or that its trailers leave it: the shape that routes are fitted to.
    pub fn shape(&self) -> VehicleSpec {
        let share = self.shares(Quantity::Lock)[MANOEUVRING_KNOT];
        let stepped = LOCK_STEP.raised_to((share.logarithm() / LOCK_STEP.logarithm() + 0.2).floor());
        let share = if self.source(Quantity::Lock) == Source::Learnt { stepped } else { share };
        let own = VehicleSpec { max_steer: Quantity::Lock.clamp(share * self.spec.max_steer), ..self.spec };
        self.burden.as_ref().map_or(own, |burden| VehicleSpec {
            max_steer: own.max_steer.min((own.wheelbase / burden.turning_radius).arctangent()),
            height: own.height.max(burden.height),
            ..own
        })
    }

    /// In m/s².
    #[inline]
    pub fn gravity(&self) -> f32 {
        self.gravity
    }

    #[inline]
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// Whether the spec says it all.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.tables.is_none()
    }

    #[inline]
    pub fn at(&self, speed: f32) -> Capability {
        let engine = self.spec.drive_force(speed) / self.mass;
        match &self.tables {
            None => Capability { engine, ..self.plain },
            Some(tables) => self.tabled(tables, Between::knots(speed), engine),
        }
    }

    fn tabled(&self, tables: &Tables, at: Between, engine: f32) -> Capability {
        let share = |quantity: Quantity| at.read(|knot| tables.shares[quantity as usize][knot]);
        let (lock, grip) = (Quantity::Lock.clamp(share(Quantity::Lock) * self.plain.lock), share(Quantity::Grip));
        let (cornering, brakes) = (grip * self.plain.cornering, share(Quantity::Brakes) * self.plain.brakes);
        let known = |quantity: Quantity| self.knows(quantity).then(|| share(quantity) * cornering);
        let retardation = known(Quantity::Braking);
        Capability {
            lock,
            curvature: tan(lock) / self.spec.wheelbase,
            steering_lag: share(Quantity::SteeringLag),
            drift: share(Quantity::Drift),
            pedal_lag: share(Quantity::PedalLag),
            cornering,
            traction: known(Quantity::Traction).unwrap_or(grip * self.plain.traction),
            retardation: retardation.unwrap_or(grip * self.plain.retardation),
            engine: share(Quantity::Engine) * engine,
            brakes,
            braking: brakes.min(retardation.unwrap_or(cornering * self.spec.grip_aspect.min(1.0))),
        }
    }

    /// The speed of a sedan's 12 m/s, for this size.
    pub fn typical_speed(&self) -> f32 {
        TYPICAL_SPEED * self.pace
    }

    /// The spec's [pace](VehicleSpec::pace), which every tick reads.
    #[inline]
    pub fn pace(&self) -> f32 {
        self.pace
    }

    /// The hardest that it corners at `speed`, by its tyres or by its lock, in m/s². Below the typical speed any car
    /// runs out of lock, which says nothing of how briskly it may be driven.
    pub fn cornering(&self, speed: f32) -> f32 {
        if !self.knows(Quantity::Lock) {
            return self.at(speed).cornering;
        }
        let brisk = speed.abs().max(self.typical_speed());
        self.at(speed).cornering.min(brisk * brisk * self.at(brisk).curvature)
    }

    /// The braking that it has all the way from `speed` to rest, in m/s².
    pub fn braking_from(&self, speed: f32) -> f32 {
        // Three quarters of a stop's length are above half its speed.
        self.at(speed).braking.min(self.at(0.5 * speed).braking)
    }

    /// The acceleration that it has left at `speed`, on a level straight, in m/s².
    #[inline]
    pub fn push(&self, speed: f32) -> f32 {
        let here = self.at(speed);
        let drive = if self.knows(Quantity::Traction) { here.engine.min(here.traction) } else { here.engine };
        (drive - self.drag(speed)).max(0.0)
    }

    /// In m/s².
    #[inline]
    pub fn drag(&self, speed: f32) -> f32 {
        self.spec.drag * speed * speed / self.mass
    }

    /// The speed on the level at which drag uses up the engine, in m/s.
    pub fn top_speed(&self) -> f32 {
        let by_spec = self.spec.top_speed();
        let more = Between::knots(by_spec).read(|knot| self.shares(Quantity::Engine)[knot]);
        // A weaker engine finds its own top speed; only a stronger one must not be held to the spec's.
        let own = by_spec * ((more / ENGINE_STEP).floor() * ENGINE_STEP).max(1.0).sqrt();
        self.burden.as_ref().map_or(own, |burden| own.min(burden.top_speed))
    }

    /// The fastest that it turns, in rad/s, apart from its lock and grip.
    #[inline]
    pub fn most_yaw_rate(&self) -> f32 {
        if self.spec.is_tracked() { self.spec.pivot_rate } else { f32::INFINITY }
    }

    /// About the fastest that it can change its rate of turning at `speed`, in rad/s².
    #[inline]
    pub fn yaw_acceleration(&self, speed: f32) -> f32 {
        let here = self.at(speed);
        let agility = if self.spec.is_tracked() { TRACKS_AGILITY } else { AGILITY };
        let by_tyres = agility * here.cornering * self.spec.wheelbase / (self.spec.length * self.spec.length);
        if self.is_plain() {
            return by_tyres;
        }
        let yaw_rate = (here.cornering / speed).min(here.curvature * speed.max(knot_speed(MANOEUVRING_KNOT)));
        by_tyres.min(yaw_rate / (SWING_LAGS * here.lag()))
    }

    /// The least that `value` is at any speed.
    pub fn least(&self, value: impl Fn(f32) -> f32) -> f32 {
        let knots = if self.is_plain() { 0..1 } else { MANOEUVRING_KNOT..KNOTS };
        knots.map(knot_speed).map(value).fold(f32::INFINITY, f32::min)
    }

    /// The highest speed, in m/s, up to which it is never above what `allowed` makes of a speed. That is `least` or
    /// more.
    #[inline]
    pub fn fastest(&self, least: f32, allowed: impl Fn(f32) -> f32) -> f32 {
        if self.is_plain() {
            return least;
        }
        let (mut slower, mut in_hand) = (least, (allowed(least) - least).max(0.0));
        for speed in (0..KNOTS).map(knot_speed).filter(|&speed| speed > least) {
            let most = allowed(speed);
            if most < speed {
                return slower + (speed - slower) / (1.0 + (speed - most) / in_hand);
            }
            (slower, in_hand) = (speed, most - speed);
        }
        slower + in_hand
    }

    /// The highest speed at which its steering still makes a bend of this curvature, in m/s.
    #[inline]
    pub fn fastest_within_lock(&self, curvature: f32) -> f32 {
        if self.spec.is_tracked() {
            return TURNING_SHARE * self.spec.pivot_rate / curvature;
        }
        let Some(tables) = self.tables.as_ref().filter(|_| self.knows(Quantity::Lock)) else { return f32::INFINITY };
        let locks = &tables.shares[Quantity::Lock as usize];
        let needed = atan(self.spec.wheelbase * curvature / LOCK_SHARE) / self.plain.lock;
        let needed = needed.min((1.0 - LOCK_TOLERANCE) * locks[MANOEUVRING_KNOT]);
        (MANOEUVRING_KNOT + 1..KNOTS).find(|&knot| locks[knot] < needed).map_or(f32::INFINITY, |knot| {
            let share = (locks[knot - 1] - needed) / (locks[knot - 1] - locks[knot]);
            knot_speed(knot - 1) + (knot_speed(knot) - knot_speed(knot - 1)) * share
        })
    }
}
