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
/// Above this many m/s, for a sedan, braking can bring the tail round.
const SLIDING_SPEED: f32 = 10.0;
/// Front wheels that are braked too hard do not steer, so the brake is eased over these shares of missing cornering.
const UNDERSTEER: (f32, f32) = (0.15, 0.9);
/// A stop that cannot wait may ask this many times the braking that is planned on.
const URGENT_BRAKING: f32 = 1.25;
/// Below this many m/s, for a sedan, a car that gets nowhere is given this much more throttle each second.
const STALLED_SPEED: f32 = 1.0;
const STALL_RATE: f32 = 0.5;
/// Wheels may be locked when the brakes give less than this share of what they should, for this many seconds.
const LOCKED_SHARE: f32 = 0.75;
const LOCKED_TIME: f32 = 0.1;
/// The pedal then comes back to this share of what they did give, and is squeezed on by this share each second.
const RELEASE: f32 = 0.9;
const SQUEEZE: f32 = 0.9;
/// If that loses this share of the braking, they were not locked, only weak.
const WEAK_SHARE: f32 = 0.7;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Brakes {
    #[default]
    Biting,
    /// They have fallen short for this many seconds.
    Short(f32),
    /// They gave this many m/s² when they locked, this many seconds ago.
    Eased { gave: f32, since: f32 },
    Weak,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Traction {
    /// The throttle that is added to get a stalled car going.
    unsticking: f32,
    /// The share of its cornering that has been missing lately.
    understeer: f32,
    brakes: Brakes,
}

impl Traction {
    /// What is left of `wanted` throttle, in a bend that asks for `cornering` m/s². `gear` is 1 or -1.
    #[inline]
    pub fn throttle(&mut self, wanted: f32, known: &Experience, (motion, gear): (&Motion, f32), cornering: f32, step: f32) -> f32 {
        let excess = known.excess_slip(motion);
        let lift = ((LIFTING_SLIP.1 - excess) / (LIFTING_SLIP.1 - LIFTING_SLIP.0)).clamp(0.0, 1.0);
        if !known.model.knows(Quantity::Traction) && known.underfoot >= 1.0 {
            return wanted.min(lift);
        }
        let here = known.here.on(known.underfoot);
        let used = cornering.max(known.feel.across.abs()) / here.cornering;
        let spare = (1.0 - used * used).max(0.0).sqrt();
        let upkeep = (known.model.gravity() * motion.climb * gear).max(0.0) + known.model.drag(motion.speed);
        let most = here.usable_traction(spare, upkeep) / here.engine;
        let is_stalled = wanted > most && motion.speed * gear < STALLED_SPEED * known.model.pace();
        let is_gaining = known.feel.along * gear > here.usable_traction(0.0, upkeep);
        let change = if is_stalled && !is_gaining { STALL_RATE } else { -4.0 * STALL_RATE };
        self.unsticking = (self.unsticking + change * step).clamp(0.0, 1.0);
        wanted.min(lift * (most + self.unsticking))
    }

    /// What is left of `wanted` brake in a slide.
    #[inline]
    pub fn brake_in_slide(wanted: f32, known: &Experience, (motion, gear): (&Motion, f32), is_urgent: bool) -> f32 {
        if motion.speed * gear <= SLIDING_SPEED {
            return wanted;
        }
        let excess = motion.slide.abs() / motion.speed.abs() - known.most_slip(motion.speed);
        let least = if is_urgent || excess > SPUN_SLIP { LEAST_BRAKE } else { LEAST_BRAKE * (2.0 - excess / RELEASING_SLIP).clamp(0.0, 1.0) };
        wanted.min((1.0 - excess / EASING_SLIP).max(least))
    }

    /// What is left of `wanted` brake at `speed` m/s, so that the wheels go on turning. `urgency` is from 0 to 1, and
    /// `understeer` is the share of its cornering that is missing.
    #[inline]
    pub fn brake(&mut self, wanted: f32, known: &Experience, speed: f32, (urgency, understeer): (f32, f32), step: f32) -> f32 {
        self.understeer += (understeer.clamp(0.0, 1.0) - self.understeer) * Feel::weight(step);
        if wanted == 0.0 || speed.abs() < STALLED_SPEED * known.model.pace() {
            self.brakes = Brakes::Biting;
            return wanted;
        }
        let (here, feel) = (&known.here, &known.feel);
        let most = match known.model.knows(Quantity::Braking) {
            false => 1.0,
            true => {
                let missing = (self.understeer - crate::knob("US", UNDERSTEER.0)) / (UNDERSTEER.1 - UNDERSTEER.0);
                (1.0 - missing).clamp(LEAST_BRAKE, 1.0) * (1.0 + (URGENT_BRAKING - 1.0) * urgency) * here.retardation / here.brakes
            }
        };
        let wanted = wanted.min(most);
        if !known.model.knows(Quantity::Brakes) || !feel.is_settled() {
            return wanted;
        }
        let (got, asked) = (-feel.along * speed.signum(), feel.brake.average * here.brakes);
        let is_short = got < LOCKED_SHARE * asked && got > 0.0 && feel.brake.rate().abs() < feel.brake.average;
        self.brakes = match self.brakes {
            Brakes::Biting if is_short => Brakes::Short(0.0),
            Brakes::Short(time) if is_short && time > LOCKED_TIME => Brakes::Eased { gave: got, since: 0.0 },
            Brakes::Short(time) if is_short => Brakes::Short(time + step),
            Brakes::Short(_) => Brakes::Biting,
            Brakes::Eased { gave, .. } if got < WEAK_SHARE * gave => Brakes::Weak,
            Brakes::Eased { since, .. } if is_short && SQUEEZE * since > 1.0 - RELEASE => Brakes::Eased { gave: got, since: 0.0 },
            Brakes::Eased { gave, since } => Brakes::Eased { gave, since: since + step },
            brakes => brakes,
        };
        match self.brakes {
            Brakes::Eased { gave, since } => wanted.min((RELEASE * gave + SQUEEZE * since * gave.max(0.5 * here.braking)) / here.brakes),
            _ => wanted,
        }
    }
}
