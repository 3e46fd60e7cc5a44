//! The angle to the path, through the curve, to the wheel.

use std::f32::consts::FRAC_PI_2;

use super::guide::lead;
use super::{Aim, Core, SteeringMode};
use crate::geometry::atan;
use crate::vehicle::Motion;

/// The wheel asks for at most this multiple of the grip: steering past the limit takes the braking away.
const OVERSTEER_SHARE: f32 = 1.25;
/// The same while it brakes hard for something in its way.
const STOPPING_SHARE: f32 = 1.0;
/// The share of a shortfall in yaw rate that is steered for, which quickens turn-in and damps a slide.
pub(super) const YAW_GAIN: f32 = 0.5;
/// That correction fades in up to this speed, in m/s; below it the car goes where its wheels point.
const YAW_GAIN_SPEED: f32 = 10.0;
/// The wheel may ask for this many times the rear tyres' slip at the limit, on top of the bend.
const SLIP_ALLOWANCE: f32 = 1.0;
/// The share of a turn that is under way which is counted as made.
const PENDING_SHARE: f32 = 0.7;
/// A slide is judged this many seconds ahead, and steered into from this many radians more than is usual.
const SLIP_LEAD: f32 = 0.15;
const SLIP_MARGIN: f32 = 0.02;
/// The lean is judged this many seconds ahead, and all cornering is given up this many radians past the most allowed.
const LEAN_LEAD: f32 = 0.2;
const LEAN_BAND: f32 = 0.1;

/// The curve's input, and the steering that it gives.
pub(super) fn steer(core: &Core, aim: &Aim, motion: &Motion, gear: f32, must_stop: bool) -> (f32, f32) {
    let input = match core.tuning.steering {
        SteeringMode::Classic => classic_angle(aim) * gear / core.model().spec().max_steer,
        SteeringMode::Scaled => {
            let angle = atan(core.spec.wheelbase * scaled_curvature(core, aim, motion, gear, must_stop));
            // The input counts at the speed that the car will have when it acts.
            let (known, lag) = (&core.known, core.known.here.steering_lag);
            let lock = if lag > 0.0 { known.model.at(motion.speed + crate::knob("FUT", 1.0) * known.feel.gaining * lag).lock } else { known.here.lock };
            angle * gear / lock + countersteer(core, motion, gear) / core.spec.max_steer
        }
    };
    (input, core.curve.sample(input))
}

fn scaled_curvature(core: &Core, aim: &Aim, motion: &Motion, gear: f32, must_stop: bool) -> f32 {
    let (speed, here) = (motion.speed * gear, &core.known.here);
    let share = if must_stop { STOPPING_SHARE } else { OVERSTEER_SHARE };
    // Tyres that slip near their limit need more steering there than their gain foretells.
    let slipping = crate::knob("SLIPA", SLIP_ALLOWANCE) * here.drift * here.cornering / (speed.abs() * core.spec.wheelbase);
    let grip = here.cornering.max(core.spec.grip * core.ability.gravity) * core.footing.stated.max(1.0);
    let most = share * grip / (speed * speed) + slipping.max(0.0);
    if gear < 0.0 || speed <= 0.0 || !motion.grounded {
        return aim.curvature_wanted().clamp(-most, most);
    }
    // The way of travel has yet to follow the nose, and the nose the wheel.
    let due = |seconds: f32| aim.curvature + aim.tightening * (seconds - lead(here));
    let (turning, steered) = (motion.yaw_rate / speed, core.known.feel.steer.under_way() * here.curvature);
    let pending = speed
        * ((turning - due(here.drift)) * here.drift + (steered - due(here.drift + 0.25 * here.steering_lag)) * here.steering_lag);
    let wanted = Aim { error: aim.error - crate::knob("PEND", PENDING_SHARE) * pending, ..*aim }.curvature_wanted().clamp(-most, most);
    let shortfall = wanted.clamp(-here.curvature, here.curvature) * speed - motion.yaw_rate;
    let cornering = crate::knob("YG", YAW_GAIN) * shortfall * speed - righting(core, motion, wanted);
    wanted + cornering / speed.max(YAW_GAIN_SPEED * core.ability.speed_scale).powi(2)
}

/// The angle to the left that points the front wheels where a sliding car is going.
fn countersteer(core: &Core, motion: &Motion, gear: f32) -> f32 {
    if gear < 0.0 || motion.speed <= 0.0 || !motion.grounded {
        return 0.0;
    }
    let (known, slip) = (&core.known, core.known.slip(motion));
    let growing = known.feel.across / motion.speed.max(YAW_GAIN_SPEED * core.ability.speed_scale) - motion.yaw_rate;
    // Only slip that there is can grow: in a tight turn at a crawl, the two terms merely differ.
    let coming = slip + (crate::knob("SLEAD", SLIP_LEAD) * growing).clamp(-slip.abs(), slip.abs());
    let usual = known.usual_slip(motion.speed) + crate::knob("SMARG", SLIP_MARGIN);
    crate::knob("CSG", 1.0) * (coming - coming.clamp(-usual, usual))
}

/// The cornering to the left, in m/s², that a car gives up so as not to roll out of a bend of this `curvature`.
fn righting(core: &Core, motion: &Motion, curvature: f32) -> f32 {
    let most = core.known.most_lean().map_or(core.tuning.max_lean, |found| found.min(core.tuning.max_lean));
    if most >= FRAC_PI_2 {
        return 0.0;
    }
    let excess = ((motion.lean() + LEAN_LEAD * motion.roll_rate) * curvature.signum() - most).max(0.0);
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
    let through_curve = |angle: f32| (core.curve.sample(angle / there.lock) * there.lock).tan() / spec.wheelbase;
    let curvature = match core.tuning.steering {
        SteeringMode::Scaled if core.curve.is_identity() => wanted,
        SteeringMode::Scaled => through_curve((spec.wheelbase * wanted).atan()),
        // The classic law's gain is too high to step coarsely, and it holds the line much as the scaled one does.
        SteeringMode::Classic => wanted,
    };
    let most = there.curvature.min(there.cornering * core.known.underfoot / (speed * speed));
    curvature.clamp(-most, most)
}
