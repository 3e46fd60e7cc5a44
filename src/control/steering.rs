//! The angle to the path, through the curve, to the wheel.

use std::f32::consts::FRAC_PI_2;

use super::{Aim, Core, SteeringMode};
use crate::geometry::atan;
use crate::vehicle::Motion;

/// The wheel asks for at most this multiple of the grip: steering past the limit takes the braking away.
const OVERSTEER_SHARE: f32 = 1.25;
/// The same while it brakes hard for something in its way.
const STOPPING_SHARE: f32 = 1.0;
/// The share of a shortfall in yaw rate that is steered for, which quickens turn-in and damps a slide.
const YAW_GAIN: f32 = 0.5;
/// That correction fades in up to this speed, in m/s; below it the car goes where its wheels point.
const YAW_GAIN_SPEED: f32 = 10.0;
/// The lean is judged this many seconds ahead, and all cornering is given up this many radians past the most allowed.
const LEAN_LEAD: f32 = 0.2;
const LEAN_BAND: f32 = 0.1;

/// The curve's input, and the steering that it gives.
pub(super) fn steer(core: &Core, aim: &Aim, motion: &Motion, gear: f32, must_stop: bool) -> (f32, f32) {
    let speed = motion.speed * gear;
    let share = if must_stop { STOPPING_SHARE } else { OVERSTEER_SHARE };
    let most = share * core.spec.grip * core.ability.gravity / (speed * speed);
    let angle = match core.tuning.steering {
        SteeringMode::Classic => classic_angle(aim),
        SteeringMode::Scaled => {
            let mut wanted = aim.curvature_wanted().clamp(-most, most);
            if gear > 0.0 && speed > 0.0 && motion.grounded {
                let shortfall = wanted.clamp(-core.ability.lock, core.ability.lock) * speed - motion.yaw_rate;
                let cornering = YAW_GAIN * shortfall * speed - righting(core, motion, wanted);
                wanted += cornering / speed.max(YAW_GAIN_SPEED * core.ability.speed_scale).powi(2);
            }
            atan(core.spec.wheelbase * wanted)
        }
    };
    let input = angle * gear / core.spec.max_steer;
    (input, core.curve.sample(input))
}

/// The cornering to the left, in m/s², that a car gives up so as not to roll out of a bend of this `curvature`.
fn righting(core: &Core, motion: &Motion, curvature: f32) -> f32 {
    if core.tuning.max_lean >= FRAC_PI_2 {
        return 0.0;
    }
    let lean = motion.roof.xy().perp(&motion.pose.facing).clamp(-1.0, 1.0).asin() + LEAN_LEAD * motion.roll_rate;
    let excess = (lean * curvature.signum() - core.tuning.max_lean).max(0.0);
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
    let (spec, wanted) = (&core.spec, aim.curvature_wanted());
    let through_curve =
        |angle: f32| (core.curve.sample(angle / spec.max_steer) * spec.max_steer).tan() / spec.wheelbase;
    let curvature = match core.tuning.steering {
        SteeringMode::Scaled if core.curve.is_identity() => wanted,
        SteeringMode::Scaled => through_curve((spec.wheelbase * wanted).atan()),
        // The classic law's gain is too high to step coarsely, and it holds the line much as the scaled one does.
        SteeringMode::Classic => wanted,
    };
    let most = core.ability.lock.min(spec.grip * core.grip_found() * core.ability.gravity / (speed * speed));
    curvature.clamp(-most, most)
}
