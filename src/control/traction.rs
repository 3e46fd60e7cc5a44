//! Keeps the pedals to what the tyres take: no wheelspin, no locked brakes, and a lift in a slide.

use crate::vehicle::{Experience, Feel, Motion, Quantity};

/// The throttle is shut by the time that the tail slips this many radians more than is usual, from the first figure.
const LIFTING_SLIP: (f32, f32) = (0.01, 0.05);
/// The brake is eased likewise, down to this much.
const EASING_SLIP: f32 = 0.03;
pub(super) const LEAST_BRAKE: f32 = 0.35;
/// Unless it must stop, it comes right off the brake between this many radians and twice as many, until the slide is
/// past catching at the second figure.
const RELEASING_SLIP: f32 = 0.06;
const SPUN_SLIP: f32 = 1.0;
/// Above this many m/s, braking can bring the tail round.
const SLIDING_SPEED: f32 = 10.0;
/// Front wheels that are braked or driven too hard do not steer, so the pedals are eased over these shares of missing
/// cornering.
const UNDERSTEER: (f32, f32) = (0.15, 0.9);
/// A stop that cannot wait may ask this many times the braking that is planned on.
const URGENT_BRAKING: f32 = 1.25;
/// Below this many m/s, for a sedan, a car that gets nowhere is given this much more throttle each second.
const STALLED_SPEED: f32 = 1.0;
const STALL_RATE: f32 = 0.5;
/// Wheels may be locked when the brakes give less than this share of what they should, for this many seconds.
const LOCKED_SHARE: f32 = 0.75;
const LOCKED_TIME: f32 = 0.1;
/// The pedal then comes back to this share of what they did give. The wheels are turning again when they give less than
/// the second, or after this many seconds. If they then fall short even of the pedal, they were not locked, only weak.
const RELEASE: (f32, f32) = (0.2, 0.5);
const LONGEST_RELEASE: f32 = 0.7;
/// It goes on again at this share of the most that they have given, and is squeezed by these shares each second: the
/// first time, and once it is known where they lock.
const REAPPLIED: f32 = 0.93;
const SQUEEZE: (f32, f32) = (1.0, 0.05);
/// Unless that gives this many times what locked wheels did, easing is no use.
const WORTHWHILE: f32 = 1.1;

/// Figures are in m/s².
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Brakes {
    #[default]
    Biting,
    /// They have fallen short for this many seconds.
    Short(f32),
    /// `locked` is what they gave, and `best` the most that they have in this stop.
    Released {
        locked: f32,
        best: f32,
        since: f32,
    },
    Squeezed {
        locked: f32,
        best: f32,
        asked: f32,
        rate: f32,
    },
    /// Easing them gains nothing.
    Flat,
}

impl Brakes {
    fn after(self, known: &Experience, gear: f32, step: f32) -> Self {
        let (feel, here) = (&known.feel, &known.here);
        let (got, got_now) = (-feel.along * gear, -feel.along_now * gear);
        let is_short = |got: f32, pedal: f32| (0.0..LOCKED_SHARE * pedal * here.brakes).contains(&got);
        let are_locked = is_short(got, feel.brake.average) && is_short(got_now, feel.brake.now);
        match self {
            Self::Biting if are_locked => Self::Short(0.0),
            Self::Short(time) if are_locked && time > LOCKED_TIME => {
                Self::Released { locked: got_now, best: got_now, since: 0.0 }
            }
            Self::Short(time) if are_locked => Self::Short(time + step),
            Self::Short(_) => Self::Biting,
            Self::Released { locked, best, since }
                if since < LONGEST_RELEASE && (got_now > RELEASE.1 * locked || since < here.pedal_lag + step) =>
            {
                Self::Released { locked, best, since: since + step }
            }
            Self::Released { .. } if is_short(got_now, feel.brake.now) => Self::Flat,
            Self::Released { locked, best, .. } => {
                let rate = if best > locked { SQUEEZE.1 * best } else { SQUEEZE.0 * best.max(0.5 * here.braking) };
                Self::Squeezed { locked, best: locked, asked: REAPPLIED * best, rate }
            }
            Self::Squeezed { locked, best, .. } if are_locked && best < WORTHWHILE * locked => Self::Flat,
            Self::Squeezed { locked, best, .. } if are_locked => Self::Released { locked, best, since: 0.0 },
            Self::Squeezed { locked, best, asked, rate } => {
                Self::Squeezed { locked, best: best.max(got), asked: asked + rate * step, rate }
            }
            Self::Biting | Self::Flat => self,
        }
    }

    fn most(self) -> f32 {
        match self {
            Self::Released { locked, .. } => RELEASE.0 * locked,
            Self::Squeezed { asked, .. } => asked,
            _ => f32::INFINITY,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Traction {
    /// The throttle that is added to get a stalled car going.
    unsticking: f32,
    /// The share of its cornering that has been missing lately.
    understeer: f32,
    brakes: Brakes,
}

/// Why a car brakes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Need {
    /// For something that it must not reach.
    Urgent,
    /// For its line; with how late it is, from 0 to 1.
    Planned(f32),
}

impl Traction {
    /// Takes in the share of its cornering that is missing.
    #[inline]
    pub fn observe(&mut self, understeer: f32, step: f32) {
        self.understeer += (understeer.clamp(0.0, 1.0) - self.understeer) * Feel::weight(step);
    }

    /// The share of a pedal's limit that leaves the front tyres able to steer.
    fn steerable(&self) -> f32 {
        (1.0 - (self.understeer - UNDERSTEER.0) / (UNDERSTEER.1 - UNDERSTEER.0)).clamp(0.0, 1.0)
    }

    /// What is left of `wanted` throttle, in a bend that asks for `cornering` m/s². `gear` is 1 or -1.
    #[inline]
    pub fn throttle(
        &mut self,
        wanted: f32,
        known: &Experience,
        (motion, gear): (&Motion, f32),
        cornering: f32,
        step: f32,
    ) -> f32 {
        let excess = known.excess_slip(motion);
        let lift = ((LIFTING_SLIP.1 - excess) / (LIFTING_SLIP.1 - LIFTING_SLIP.0)).clamp(0.0, 1.0);
        if !known.model.knows(Quantity::Traction) && known.underfoot >= 1.0 {
            return wanted.min(lift);
        }
        let here = known.here.on(known.underfoot);
        let used = cornering.max(known.feel.across.abs()) / here.cornering;
        let spare = (1.0 - used * used).max(0.0).sqrt();
        let upkeep = (known.model.gravity() * motion.climb * gear).max(0.0) + known.model.drag(motion.speed);
        let most = here.usable_traction(spare * self.steerable().powi(3), upkeep) / here.engine;
        let is_stalled = wanted > most && motion.speed * gear < STALLED_SPEED * known.model.pace();
        let is_gaining = known.feel.along * gear > here.usable_traction(0.0, upkeep);
        let change = if is_stalled && !is_gaining { STALL_RATE } else { -4.0 * STALL_RATE };
        self.unsticking = (self.unsticking + change * step).clamp(0.0, 1.0);
        wanted.min(lift * (most + self.unsticking))
    }

    /// What is left of `wanted` brake in a slide.
    #[inline]
    pub fn brake_in_slide(wanted: f32, known: &Experience, (motion, gear): (&Motion, f32), need: Need) -> f32 {
        if motion.speed * gear <= SLIDING_SPEED {
            return wanted;
        }
        let excess = motion.slide.abs() / motion.speed.abs() - known.most_slip(motion.speed);
        let least = if need == Need::Urgent || excess > SPUN_SLIP {
            LEAST_BRAKE
        } else {
            LEAST_BRAKE * (2.0 - excess / RELEASING_SLIP).clamp(0.0, 1.0)
        };
        wanted.min((1.0 - excess / EASING_SLIP).max(least))
    }

    /// What is left of `wanted` brake at `speed` m/s, so that the wheels go on turning.
    #[inline]
    pub fn brake(&mut self, wanted: f32, known: &Experience, speed: f32, need: Need, step: f32) -> f32 {
        if wanted == 0.0 || speed.abs() < STALLED_SPEED * known.model.pace() {
            self.brakes = Brakes::Biting;
            return wanted;
        }
        let (here, feel) = (&known.here, &known.feel);
        let limit = match need {
            _ if !known.model.knows(Quantity::Braking) => here.brakes,
            Need::Urgent if known.model.is_stated(Quantity::Braking) => URGENT_BRAKING * here.retardation,
            // A learner's caution is for its plans, and must not lengthen an emergency stop.
            Need::Urgent => (URGENT_BRAKING * here.retardation).max(known.model.spec().braking(known.model.gravity())),
            Need::Planned(lateness) => {
                self.steerable().max(LEAST_BRAKE) * (1.0 + (URGENT_BRAKING - 1.0) * lateness) * here.retardation
            }
        };
        let wanted = wanted.min(limit / here.brakes);
        if !known.model.knows(Quantity::Brakes) || !feel.is_settled() {
            return wanted;
        }
        self.brakes = self.brakes.after(known, speed.signum(), step);
        wanted.min(self.brakes.most() / here.brakes)
    }
}
