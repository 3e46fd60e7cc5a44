//! The angle to the path, through the curve, to the wheel.

use std::f32::consts::FRAC_PI_2;

use super::{Aim, Core, SteeringMode};
use crate::geometry::{Maths, atan};
use crate::vehicle::{Experience, Motion};

/// The wheel asks for at most this multiple of the grip: steering past the limit takes the braking away.
const OVERSTEER_SHARE: f32 = 1.25;
/// The same while it brakes hard for something in its way.
const STOPPING_SHARE: f32 = 1.0;
/// The share of a shortfall in yaw rate that is steered for, which quickens turn-in and damps a slide.
const YAW_GAIN: f32 = 0.5;
/// That correction fades in up to this speed, in m/s; below it the car goes where its wheels point.
const YAW_GAIN_SPEED: f32 = 10.0;
/// The share of a turn that is under way which is counted as made.
const PENDING_SHARE: f32 = 0.9;
/// A slide is judged this many seconds ahead, and steered into from this many radians more than is usual.
const SLIP_LEAD: f32 = 0.15;
const SLIP_MARGIN: f32 = 0.02;
/// Nothing is remembered below this many m/s, for a sedan.
const LEAST_SPEED: f32 = 1.0;
/// The lean is judged this many seconds ahead, and all cornering is given up this many radians past the most allowed.
const LEAN_LEAD: f32 = 0.2;
const LEAN_BAND: f32 = 0.1;

/// A lasting shortfall of yaw is taken up in this many seconds and this many lags, with at most this share of the
/// grip. What has been taken up is let go in the last figure's seconds.
const TRIM_TIME: (f32, f32) = (0.2, 2.0);
const MOST_TRIM: f32 = 0.4;
const TRIM_MEMORY: f32 = 1.0;

/// What the steering remembers of a vehicle that is not just as its spec says.
#[derive(Clone, Debug, Default)]
pub(super) struct Hands {
    /// The curvature by which the way of travel is turning more than it should, going by what the nose has done.
    drifting: f32,
    /// The share of the grip that is steered for besides: braking, power and load all change a car's balance.
    trim: f32,
}

impl Hands {
    /// `shortfall` is the missing yaw rate over the grip, and is 0 unless the car is rolling forwards on the ground.
    pub fn follow(&mut self, known: &Experience, (aim, motion): (&Aim, &Motion), shortfall: f32, step: f32) {
        if shortfall == 0.0 || motion.speed < LEAST_SPEED * known.model.pace() {
            return *self = Self::default();
        }
        let here = &known.here;
        self.drifting += (extra_turning(aim, motion) - self.drifting) * step / (step + here.drift);
        let taken_up = known.hunting.share * shortfall * motion.speed / (TRIM_TIME.0 + TRIM_TIME.1 * here.lag());
        self.trim = (self.trim + (taken_up - self.trim / TRIM_MEMORY) * step).clamp(-MOST_TRIM, MOST_TRIM);
    }
}

/// What the wheel is turned for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steered {
    /// The curve's input, and the steering that it gives.
    pub input: f32,
    pub steer: f32,
    /// The yaw rate that is missing, in rad/s.
    pub shortfall: f32,
}

pub(super) fn steer(core: &Core, aim: &Aim, motion: &Motion, gear: f32, must_stop: bool) -> Steered {
    let (input, shortfall) = match core.tuning.steering {
        SteeringMode::Classic => (classic_angle(aim) * gear / core.model().spec().max_steer, 0.0),
        SteeringMode::Scaled => {
            let (curvature, shortfall) = scaled_curvature(core, aim, (motion, gear), must_stop);
            // The input counts at the speed that the car will have when it acts.
            let (known, lag) = (&core.known, core.known.here.steering_lag);
            let lock =
                if lag > 0.0 { known.model.at(motion.speed + known.feel.gaining * lag).lock } else { known.here.lock };
            (
                atan(core.spec.wheelbase * curvature) * gear / lock
                    + countersteer(core, motion, gear) / core.spec.max_steer,
                shortfall,
            )
        }
    };
    Steered { input, steer: core.curve.sample(input), shortfall }
}

/// The curvature to steer for, and the yaw rate that is missing.
fn scaled_curvature(core: &Core, aim: &Aim, (motion, gear): (&Motion, f32), must_stop: bool) -> (f32, f32) {
    let (speed, here) = (motion.speed * gear, &core.known.here);
    let share = if must_stop { STOPPING_SHARE } else { OVERSTEER_SHARE };
    let grip = here.cornering.max(core.spec.grip * core.ability.gravity) * core.footing.stated.max(1.0);
    let most = share * grip * core.ability.support / (speed * speed);
    if gear < 0.0 || speed <= 0.0 || !motion.grounded {
        return ((aim.curvature_wanted() + aim.nose.1).clamp(-most, most), 0.0);
    }
    // A turn that is under way will go on for the length of the lag, and so counts as made.
    let (pending, gain) = yaw_gains(core, aim, speed);
    let drifted = PENDING_SHARE * here.drift * speed * core.hands.drifting;
    let correction = 2.0 * (aim.error - drifted) / aim.reach - pending * extra_turning(aim, motion);
    let [due, wanted] = [aim.nose.0, aim.nose.1].map(|nose| (aim.curvature + correction).clamp(-most, most) + nose);
    let shortfall = due.clamp(-here.curvature, here.curvature) * speed - motion.yaw_rate;
    let cornering = gain * shortfall * speed + core.hands.trim * core.ability.grip - righting(core, motion, wanted);
    (wanted + cornering / speed.max(YAW_GAIN_SPEED * core.ability.speed_scale).powi(2), shortfall)
}

/// The curvature by which the nose is turning more than the path needs.
#[inline]
fn extra_turning(aim: &Aim, motion: &Motion) -> f32 {
    motion.yaw_rate / motion.speed - aim.curvature - aim.nose.0
}

/// The share of any extra turning that is counted as made already, for the lag of the wheel; and of a shortfall in yaw
/// rate that is steered for.
/// Tyres that slip damp a car less the faster it goes, and the driver makes that up, as far as late inputs allow.
fn yaw_gains(core: &Core, aim: &Aim, speed: f32) -> (f32, f32) {
    let here = &core.known.here;
    if here.lag() == 0.0 {
        return (0.0, YAW_GAIN);
    }
    let most = core.known.stable_gain;
    let pending = (PENDING_SHARE * speed * here.steering_lag / aim.reach).min(most);
    let wanted = core.known.hunting.share * YAW_GAIN * (speed / (YAW_GAIN_SPEED * core.ability.speed_scale)).max(1.0);
    (pending, wanted.min((most - pending) / (1.0 + pending)))
}

/// The angle to the left that points the front wheels where a sliding car is going.
fn countersteer(core: &Core, motion: &Motion, gear: f32) -> f32 {
    if gear < 0.0 || motion.speed <= 0.0 || !motion.grounded {
        return 0.0;
    }
    let (known, slip) = (&core.known, core.known.slip(motion));
    let growing = known.feel.across / motion.speed.max(YAW_GAIN_SPEED * core.ability.speed_scale) - motion.yaw_rate;
    // Only slip that there is can grow: in a tight turn at a crawl, the two terms merely differ.
    let coming = slip + (SLIP_LEAD * growing).clamp(-slip.abs(), slip.abs());
    let usual = known.most_slip(motion.speed) + SLIP_MARGIN;
    let catching = coming - coming.clamp(-usual, usual);
    // A car that is going over needs its front tyres to carry nothing at all.
    let tipping = (excess_lean(core, motion, -slip.signum()) / LEAN_BAND).min(1.0);
    if tipping > 0.0 { catching + (slip - catching) * tipping } else { catching }
}

/// The radians by which it is about to lean too far, out of a bend to the left (`side` 1) or the right.
fn excess_lean(core: &Core, motion: &Motion, side: f32) -> f32 {
    let most = core.known.most_lean().map_or(core.tuning.max_lean, |found| found.min(core.tuning.max_lean));
    if most >= FRAC_PI_2 { 0.0 } else { ((motion.lean() + LEAN_LEAD * motion.roll_rate) * side - most).max(0.0) }
}

/// The cornering to the left, in m/s², that a car gives up so as not to roll out of a bend of this `curvature`.
fn righting(core: &Core, motion: &Motion, curvature: f32) -> f32 {
    let excess = excess_lean(core, motion, curvature.signum());
    // It only ever unwinds the wheel, so that a tilted road cannot steer a car that is going straight.
    (excess / LEAN_BAND * core.ability.cornering).min(curvature.abs() * motion.speed.powi(2)).copysign(curvature)
}

/// The angle from the nose to the point of the path that is `reach` ahead.
fn classic_angle(aim: &Aim) -> f32 {
    aim.error + 0.5 * aim.curvature * aim.reach
}

/// The bend that the car settles into for `aim` at `speed`: the same law, for rolling a candidate forward.
#[inline]
pub(crate) fn curvature_reached(core: &Core, aim: &Aim, speed: f32) -> f32 {
    let (spec, wanted, there) = (&core.spec, aim.curvature_wanted(), core.model().at(speed));
    let through_curve = |angle: f32| (core.curve.sample(angle / there.lock) * there.lock).tangent() / spec.wheelbase;
    let curvature = match core.tuning.steering {
        SteeringMode::Scaled if core.curve.is_identity() => wanted,
        SteeringMode::Scaled => through_curve((spec.wheelbase * wanted).arctangent()),
        // The classic law's gain is too high to step coarsely, and it holds the line much as the scaled one does.
        SteeringMode::Classic => wanted,
    };
    let most = there.curvature.min(there.cornering * core.known.underfoot * core.ability.support / (speed * speed));
    let most = most.min(core.model().most_yaw_rate() / speed);
    curvature.clamp(-most, most)
}
