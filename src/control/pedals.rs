//! The tangent formula, from a speed to the pedals.

use std::f32::consts::FRAC_PI_4;

use super::{Core, Pace, PedalMode};
use crate::geometry::{Maths, tan};

/// The classic form's angle is held to this many times 45°, short of the pole at 2 where it would change sign.
const POLE_GUARD: f32 = 1.9;
/// In m/s for a sedan: below the first a car is held on its brakes; rolling the wrong way faster than the second,
/// it brakes before it changes gear; and the classic form is kept from stalling below the third.
const HOLDING_SPEED: f32 = 0.03;
const GEAR_CHANGE_SPEED: f32 = 0.5;
const CLASSIC_CRAWL: f32 = 1.5;
/// The speed band is at least what a full pedal does in this many of its lags, or the pedal would hunt.
const BAND_LAGS: f32 = 1.3;

/// The classic tangent formula: `(a*c/2) * tan(45° * (max_speed*c - speed) / max_speed)`.
///
/// `c` is `distance / braking_distance`, and is clamped to 0..1. Speeds are in m/s. A positive result is
/// throttle and a negative one is brake; it keeps its sign however fast the car goes.
///
/// ```
/// # use wheelman::classic_tangent;
/// approx::assert_abs_diff_eq!(classic_tangent(0.7, 1.0, 20.0, 0.0), 0.35, epsilon = 1e-6);
/// approx::assert_abs_diff_eq!(classic_tangent(0.7, 1.0, 20.0, 20.0), 0.0);
/// approx::assert_abs_diff_eq!(classic_tangent(0.7, 0.5, 20.0, 20.0), -0.0725, epsilon = 1e-4);
/// ```
pub fn classic_tangent(a: f32, c: f32, max_speed: f32, speed: f32) -> f32 {
    let c = c.clamp(0.0, 1.0);
    let error = ((max_speed * c - speed) / max_speed).clamp(-POLE_GUARD, POLE_GUARD);
    or_zero(0.5 * a * c * (FRAC_PI_4 * error).tangent())
}

/// The general tangent formula: `(a/2) * tan(45° * clamp((allowed - speed) / band, -1, 1))`.
///
/// `allowed` is the classic form's `max_speed * c`. It, `speed` and `band` are in m/s. A positive result is
/// throttle and a negative one is brake.
pub fn general_tangent(a: f32, band: f32, allowed: f32, speed: f32) -> f32 {
    or_zero(0.5 * a * tan(FRAC_PI_4 * ((allowed - speed) / band).clamp(-1.0, 1.0)))
}

fn or_zero(pedal: f32) -> f32 {
    if pedal.is_finite() { pedal } else { 0.0 }
}

/// The formula's result, the throttle and the brake. `speed` and `climb` are along the way of travel.
pub(super) fn press(core: &Core, pace: Pace, stop: f32, speed: f32, climb: f32) -> (f32, f32, f32) {
    let (here, tuning, ability) = (&core.known.here, &core.tuning, &core.ability);
    if pace.speed < HOLDING_SPEED * ability.speed_scale || speed < -GEAR_CHANGE_SPEED * ability.speed_scale {
        return (-1.0, 0.0, 1.0);
    }
    let general = |a: f32, pace: Pace| {
        let push = pace.acceleration + ability.gravity * climb + core.model().drag(speed);
        let needed = push / if push > 0.0 { here.engine } else { here.brakes };
        let band = tuning.speed_band.max(BAND_LAGS * here.pedal_lag * here.engine.max(here.brakes));
        // Far from the allowed speed, its slope is no guide: braking for it could stall a car that is at rest.
        let trust = (1.0 - (pace.speed - speed).abs() / band).max(0.0);
        general_tangent(a, band, pace.speed, speed) + trust * needed.clamp(-1.0, 1.0)
    };
    let pedal = match tuning.pedals {
        PedalMode::General => general(tuning.pedal_gain, pace),
        PedalMode::Classic => {
            /// The `a` at which the general form reaches the end of the pedal's travel.
            const FULL_TRAVEL: f32 = 2.0;
            let crawl = general(tuning.pedal_gain, Pace::steady(pace.speed.min(CLASSIC_CRAWL * ability.speed_scale)));
            let classic = classic_tangent(tuning.pedal_gain, stop / tuning.braking_distance, ability.max_speed, speed);
            if crawl > 0.0 { classic.max(crawl) } else { classic }.min(general(FULL_TRAVEL, pace))
        }
    };
    (pedal, pedal.max(0.0), (-pedal).max(0.0))
}
