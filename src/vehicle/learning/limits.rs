//! Finds how much a vehicle's tyres take: it starts well short of the spec, and asks for more while they stay calm.

use super::Sample;
use super::pedal::PedalLimit;
use crate::vehicle::by_speed::KNOTS;
use crate::vehicle::nerve::Nerve;
use crate::vehicle::{Model, Quantity};

/// It starts with this share of the spec's grip, this share of that for pushing, and this of its most braking.
const FIRST_GRIP: f32 = 0.7;
const FIRST_TRACTION: f32 = 0.5;
const FIRST_BRAKING: f32 = 0.88;
/// The least and the most of each that it comes to.
const GRIPS: (f32, f32) = (0.15, 2.5);
const TRACTIONS: (f32, f32) = (0.3, 1.5);
const BRAKINGS: (f32, f32) = (0.4, 1.15);
/// One axle locks before the other, at about this share of the tyres' lengthwise grip.
const LOCKING_SHARE: f32 = 0.86;
/// Strain and straying have many causes, so they leave this share of the grip that has been held calmly.
const PROVEN_SHARE: f32 = 0.85;
/// Beyond this share of its limits, a car is in an emergency, and what it does there says nothing of them.
const OVERDRIVEN: f32 = 1.2;
/// Holding this share of the believed grip calmly is a reason to try more: below the spec's, and above it.
pub(super) const PRESSING: (f32, f32) = (0.6, 0.85);
/// The share by which limits grow in a second of that, at the most and just after a slide.
pub(super) const GROWTH: (f32, f32) = (0.03, 0.002);
/// Where the tyres are the limit, from this share of the spec's grip it grows at the second share of that.
const WARY: (f32, f32) = (0.85, 0.3);
/// And the share by which they shrink in a second of strain.
const RETREAT: f32 = 0.12;
/// Strain is the slip and steering beyond what gentle driving foretells, as a share of that. A slip-curve tyre has
/// the first at about two thirds of its grip, and the second at 85%.
const CALM: f32 = 0.22;
const STRAINED: f32 = 0.55;
/// It is measured against this share of the steering too, and at least this many radians.
const STEERING_SHARE: f32 = 0.15;
const LEAST_SLIP: f32 = 0.012;
/// Tyres that slip by this many radians at the limit warn of it, so the spec's grip may be passed.
const WARNING_SLIP: f32 = 0.02;
/// So may it where full steering asks for no more than this many times it: the game means the stick to be the limit.
const STICK_LIMITED: f32 = 2.5;
/// In widths from its line: it tries no more beyond the first, goes gentler beyond the second, and has left the line
/// altogether at the third. That is remembered for about this many seconds, and counts from this share of the grip.
const ASTRAY_WIDTHS: (f32, f32, f32) = (0.2, 0.3, 1.5);
const ASTRAY_MEMORY: f32 = 4.0;
const STRAYING_USE: f32 = 0.5;
/// Straying has many causes, so the grip shrinks at this share of its rate under strain.
const STRAYING_BLAME: f32 = 0.5;
/// A pedal is to blame for strain when it has taken this share of the grip over about this many seconds.
const PEDAL_BLAME: f32 = 0.15;
const BLAME_SECONDS: f32 = 0.6;
/// The grip is cut at most once in this many seconds, since one slide is one piece of news.
const CUT_INTERVAL: f32 = 2.0;
/// What is found at one speed holds, less and less, for this many knots either way.
const SPREAD_KNOTS: f32 = 2.5;
/// Beyond that, higher speeds are given this share of it.
const UNTRIED_SHARE: f32 = 0.85;
/// The share of the grip found in a slide that is relied on afterwards.
const CAUTION: f32 = 0.93;
/// A slide at this share of the most that has been held is the vehicle's limit, and one below it the ground's.
const OWN_LIMIT: f32 = 0.85;

#[derive(Clone, Debug)]
pub(super) struct Limits {
    /// Shares of the spec's grip.
    grip: [f32; KNOTS],
    /// The most of it that has been held calmly.
    held: f32,
    /// Shares of that grip.
    traction: PedalLimit,
    braking: PedalLimit,
    nerve: Nerve,
    /// The seconds since the grip was last cut.
    since_cut: f32,
    /// Lately: the share of the grip that the pedals have taken, and the most widths that it has strayed by.
    pedalling: f32,
    astray: f32,
    is_on_line: bool,
}

impl Limits {
    /// `upright` is the cornering, in gravities, that is sure not to tip it.
    pub fn new(model: &Model, upright: f32) -> Self {
        let known = |quantity: Quantity| model.knows(quantity).then(|| model.shares(quantity));
        let aspect = (LOCKING_SHARE * model.spec().grip_aspect).min(BRAKINGS.1);
        let first = FIRST_GRIP.min(upright / model.spec().grip);
        Self {
            grip: known(Quantity::Grip).unwrap_or([first; KNOTS]),
            held: known(Quantity::Grip).map_or(0.0, |grip| grip.into_iter().fold(f32::MAX, f32::min)),
            traction: PedalLimit::new(known(Quantity::Traction).map_or(FIRST_TRACTION, |shares| shares[0]), TRACTIONS),
            braking: PedalLimit::new(
                known(Quantity::Braking).map_or(FIRST_BRAKING * aspect, |shares| shares[0]),
                (BRAKINGS.0, aspect),
            ),
            since_cut: CUT_INTERVAL,
            pedalling: 0.0,
            astray: 0.0,
            is_on_line: false,
            nerve: Nerve::new(GROWTH),
        }
    }

    /// `upright` is the most cornering, in gravities, that is safe to try.
    pub fn observe(&mut self, sample: &Sample, upright: f32) {
        let Sample { feel, here, at, speed, model, seconds, .. } = *sample;
        let (by_spec, across) = (model.spec().grip * model.gravity() * sample.surface, feel.across.abs());
        let side = feel.across.signum();
        let slip = here.drift * across / speed;
        let extra = (-feel.slide * side / speed - slip).max(0.0)
            + ((feel.steer.average * here.lock - feel.angle) * side).max(0.0);
        let strain = extra / (slip + STEERING_SHARE * feel.angle.abs() + LEAST_SLIP);
        let (used, pedalling) = (across / sample.grip(), feel.along / sample.grip());
        if strain > STRAINED && (PRESSING.0..OVERDRIVEN).contains(&sample.tyre_use()) {
            let shrunk = 1.0 - RETREAT * seconds * (strain / STRAINED).min(3.0);
            self.blamed_pedal().into_iter().for_each(|pedal| pedal.doubt(shrunk));
            if used > PRESSING.1 {
                self.doubt_grip(|knot| 1.0 - (1.0 - shrunk) * nearness(at.to(knot)));
            }
            return;
        }
        if strain > CALM || self.astray > ASTRAY_WIDTHS.0 {
            return;
        }
        self.held = self.held.max(across / by_spec);
        if sample.tyre_use() < PRESSING.0 {
            return;
        }
        let growth = self.nerve.growth(seconds);
        self.traction.grow(used, pedalling, seconds);
        self.braking.grow(used, -pedalling, seconds);
        let is_stick_limited =
            speed * speed * here.curvature < STICK_LIMITED * by_spec && speed > model.typical_speed();
        // A game may state less grip than its ground has, so only ordinary ground can prove more than the spec.
        let warns = (here.drift * here.cornering / speed > WARNING_SLIP || is_stick_limited) && sample.surface >= 1.0;
        let most =
            (across / by_spec / PRESSING.0).min(1.0).max(if warns { across / by_spec / PRESSING.1 } else { 0.0 });
        let (most, now) = (most.min(upright / model.spec().grip), at.read(|knot| self.grip[knot]));
        self.scale_grip(|knot, grip| {
            // Grip may owe much to speed, and control is harder at a higher one.
            let is_implied = if at.to(knot) > 0.0 { grip < UNTRIED_SHARE * now } else { grip < now.min(1.0) };
            let reach = if is_implied { 1.0 } else { nearness(at.to(knot)) };
            let growth = growth * reach * if grip >= WARY.0 && !is_stick_limited { WARY.1 } else { 1.0 };
            (1.0 + growth).min((most / grip).max(1.0))
        });
    }

    /// Takes the blame for a slide at `got` m/s², unless the car has held much more. Says whether it did.
    pub fn slid(&mut self, sample: &Sample, got: f32) -> bool {
        let share = got / (sample.model.spec().grip * sample.model.gravity());
        if share < OWN_LIMIT * self.held.min(sample.at.read(|knot| self.grip[knot])) {
            return false;
        }
        self.cut_to(sample, CAUTION * share);
        true
    }

    /// Takes in how well the line is being held. Straying near the limit is a reason to go gentler, whatever its cause.
    pub fn pass(&mut self, sample: &Sample) {
        let Sample { feel, seconds, .. } = *sample;
        self.since_cut += seconds;
        self.pedalling += (feel.along / sample.grip() - self.pedalling) * (seconds / BLAME_SECONDS).min(1.0);
        let astray = sample.astray / sample.model.spec().width;
        let is_growing = astray > self.astray;
        self.astray = astray.max(self.astray * (1.0 - seconds / ASTRAY_MEMORY));
        // A car that has far to go to its line has not strayed from it.
        self.is_on_line = astray < ASTRAY_WIDTHS.0 || self.is_on_line && astray < ASTRAY_WIDTHS.2;
        if self.is_on_line
            && is_growing
            && astray > ASTRAY_WIDTHS.1
            && (STRAYING_USE..OVERDRIVEN).contains(&sample.tyre_use())
            && sample.is_fair
        {
            let shrunk = 1.0 - RETREAT * seconds;
            // Too much throttle shows as strain, but too much brake may only show here.
            if self.pedalling < -PEDAL_BLAME {
                self.braking.doubt(shrunk * shrunk);
            }
            self.doubt_grip(|knot| 1.0 - STRAYING_BLAME * (1.0 - shrunk) * nearness(sample.at.to(knot).min(0.0)));
        }
    }

    /// Goes towards this share of the spec's grip, and is slow to try more again.
    pub fn cut_to(&mut self, sample: &Sample, share: f32) {
        if self.since_cut < CUT_INTERVAL {
            return;
        }
        let now = sample.at.read(|knot| self.grip[knot]);
        let factor =
            (share / now).clamp(if self.held > 0.0 { OWN_LIMIT * (self.held / now).min(1.0) } else { 0.0 }, 1.0);
        self.scale_grip(|_, grip| factor.max((factor * now / grip).min(1.0)));
        self.held = self.held.min(factor * now / CAUTION);
        self.since_cut = 0.0;
        self.nerve.shake();
    }

    /// The tail has stepped out.
    pub fn overdid_pedal(&mut self, sample: &Sample) {
        let is_to_blame = sample.is_fair && sample.tyre_use() < OVERDRIVEN && self.astray < ASTRAY_WIDTHS.2;
        if let Some(pedal) = self.blamed_pedal().filter(|_| is_to_blame) {
            pedal.disprove(1.0 - 2.0 * RETREAT * sample.seconds);
        }
    }

    fn blamed_pedal(&mut self) -> Option<&mut PedalLimit> {
        let pedal = if self.pedalling > 0.0 { &mut self.traction } else { &mut self.braking };
        (self.pedalling.abs() > PEDAL_BLAME).then_some(pedal)
    }

    fn doubt_grip(&mut self, factor: impl Fn(usize) -> f32) {
        let least = PROVEN_SHARE * self.held.min(1.0);
        self.scale_grip(|knot, grip| factor(knot).max((least / grip).min(1.0)));
    }

    fn scale_grip(&mut self, factor: impl Fn(usize, f32) -> f32) {
        for (knot, grip) in self.grip.iter_mut().enumerate() {
            *grip = (*grip * factor(knot, *grip)).clamp(GRIPS.0.min(*grip), GRIPS.1.max(*grip));
        }
    }

    /// What it makes of a quantity, if that is one of its own.
    pub fn shares(&self, quantity: Quantity) -> Option<[f32; KNOTS]> {
        match quantity {
            Quantity::Grip => Some(self.grip),
            Quantity::Traction => Some([self.traction.share(); KNOTS]),
            Quantity::Braking => Some([self.braking.share(); KNOTS]),
            _ => None,
        }
    }
}

/// 1 at the speed of a sample, falling to 0 some `knots` away.
fn nearness(knots: f32) -> f32 {
    (1.0 - knots.abs() / SPREAD_KNOTS).max(0.0)
}
