//! The trials in a straight line: pulling away, coasting and braking.

use super::bench::{Bench, Rig};
use crate::error::{Error, Result};
use crate::vehicle::{Controls, VehicleSpec};

/// A run at full throttle lasts at most this many seconds, and ends at this many m/s for a sedan.
const LONGEST_RUN: f32 = 40.0;
const HIGHEST_SPEED: f32 = 70.0;
/// Accelerations are averaged over this many seconds.
const WINDOW: f32 = 0.5;
/// Below this share of its first acceleration, a car has reached its top speed.
const TOP_SPEED_SHARE: f32 = 0.02;
const COASTING_SECONDS: f32 = 1.5;
/// A pedal that upsets the car is tried again at this share, so many times.
const EASING: f32 = 0.88;
const MOST_EASINGS: i32 = 18;
/// Getting less than this share of what a pedal should give is a skid.
const SKID_SHARE: f32 = 0.95;
/// Braking is measured down to this share of the speed, over at most this many seconds.
const BRAKED_SHARE: f32 = 0.25;
const LONGEST_BRAKING: f32 = 20.0;
/// A response has come once it has this share of its full size.
pub(super) const RESPONSE_SHARE: f32 = 0.63;

/// What the engine does, all for each kilogram.
#[derive(Clone, Copy, Debug)]
pub(super) struct Drive {
    /// The most throttle that does not upset the car.
    pub throttle: f32,
    /// In m/s², W/kg and 1/m.
    pub push: f32,
    pub power: f32,
    pub drag: f32,
    /// The most that it reached, in m/s.
    pub speed: f32,
    /// Seconds from pedal to push.
    pub lag: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Brakes {
    /// The most pedal that neither skids nor upsets the car, and the m/s² that it gives.
    pub pedal: f32,
    pub slowing: f32,
    /// The most that it leant, in radians.
    pub leant: f32,
}

fn pedals() -> impl Iterator<Item = f32> {
    (0..=MOST_EASINGS).map(|easings| EASING.powi(easings))
}

pub(super) fn drive(rig: &mut dyn Rig, spec: VehicleSpec) -> Result<Drive> {
    for throttle in pedals() {
        if let Some(drive) = pull_away(&mut Bench::new(rig, Some(spec))?, throttle)? {
            return Ok(drive);
        }
    }
    Err(Error::invalid("vehicle", "tips or spins in a straight line, however gently it is driven"))
}

fn pull_away(bench: &mut Bench, throttle: f32) -> Result<Option<Drive>> {
    let (window, highest) = (bench.steps(WINDOW), HIGHEST_SPEED * bench.spec.scale().sqrt().min(1.0));
    let seconds = window as f32 * bench.step;
    // The mean speed and acceleration in each window, and the first accelerations step by step.
    let (mut samples, mut onset, mut best, mut is_flat_out) = (Vec::new(), Vec::new(), 0.0_f32, false);
    while (samples.len() as f32) < LONGEST_RUN / WINDOW && bench.speed() < highest && !is_flat_out {
        let before = bench.motion.speed;
        for _ in 0..window {
            bench.press(Controls::new(bench.straight(), throttle, 0.0))?;
            onset.extend((samples.len() < 8).then_some(bench.acceleration.x));
            if bench.upset().is_some() {
                return Ok(None);
            }
        }
        let gain = (bench.motion.speed - before) / seconds;
        // One slow window may be a change of gear.
        is_flat_out =
            samples.len() > 8 && samples[samples.len() - 3..].iter().all(|&(_, gain)| gain < TOP_SPEED_SHARE * best);
        best = best.max(gain);
        samples.push((0.5 * (before + bench.motion.speed), gain));
    }
    let speed = bench.motion.speed;
    if speed < bench.spec.wheelbase / LONGEST_BRAKING {
        let cause = "does not move forwards at full throttle: `step` must apply the controls and step the world";
        return Err(Error::invalid("vehicle", cause));
    }
    let mut coast = || {
        (0..bench.steps(COASTING_SECONDS))
            .try_for_each(|_| bench.press(Controls::new(bench.straight(), 0.0, 0.0)))
            .map(|()| bench.speed())
    };
    // The first stretch lets the engine die away.
    let (from, to) = (coast()?, coast()?);
    let drag = ((to.recip() - from.recip()) / COASTING_SECONDS).clamp(0.0, best / (speed * speed));
    let mean_over = |low: f32, high: f32, value: &dyn Fn(f32, f32) -> f32| {
        let within = samples.iter().skip(1).filter(|(at, _)| (low * speed..=high * speed).contains(at));
        let (sum, count) =
            within.fold((0.0, 0.0), |all, &(at, gain)| (all.0 + value(at, gain + drag * at * at), all.1 + 1.0));
        (count > 0.0).then_some(sum / count)
    };
    let push = mean_over(0.0, 0.4, &|_, push| push).unwrap_or(best).max(TOP_SPEED_SHARE * best);
    let late = mean_over(0.75, 1.0, &|_, push| push).unwrap_or(push);
    let power = mean_over(0.75, 1.0, &|at, push| at * push).filter(|_| late < SKID_SHARE * push);
    let lag = onset.iter().position(|&gain| gain > RESPONSE_SHARE * push).unwrap_or(0) as f32 * bench.step;
    Ok(Some(Drive { throttle, push, power: power.unwrap_or(f32::INFINITY), drag, speed, lag }))
}

/// A fresh bench on which the vehicle runs straight at about `speed`.
pub(super) fn at_speed<'a>(rig: &'a mut dyn Rig, spec: VehicleSpec, drive: &Drive, speed: f32) -> Result<Bench<'a>> {
    const STEADY_SECONDS: f32 = 1.5;
    let (mut bench, mut steady) = (Bench::new(rig, Some(spec))?, 0.0);
    for _ in 0..bench.steps(LONGEST_RUN) {
        let throttle = bench.throttle_for(speed, drive.push);
        bench.press(Controls::new(bench.straight(), drive.throttle * throttle, 0.0))?;
        steady += if throttle < 1.0 { bench.step } else { 0.0 };
        if steady > STEADY_SECONDS {
            break;
        }
    }
    Ok(bench)
}

pub(super) fn brakes(rig: &mut dyn Rig, spec: VehicleSpec, drive: &Drive, speed: f32) -> Result<Brakes> {
    let mut stop = |pedal: f32| -> Result<Option<Brakes>> {
        let mut bench = at_speed(rig, spec, drive, speed)?;
        let (end, mut sum, mut count) = (BRAKED_SHARE * bench.speed(), 0.0, 0.0);
        for step in 0..bench.steps(LONGEST_BRAKING) {
            bench.press(Controls::new(bench.straight(), 0.0, pedal))?;
            if bench.upset().is_some() {
                return Ok(None);
            }
            // A state is read before the step that it starts.
            if step > 0 {
                (sum, count) = (sum - bench.acceleration.x - drive.drag * bench.speed().powi(2), count + 1.0);
                if bench.motion.speed < end {
                    break;
                }
            }
        }
        Ok(Some(Brakes { pedal, slowing: sum / count, leant: bench.leant }))
    };
    let mut best: Option<Brakes> = None;
    for pedal in pedals() {
        match (stop(pedal)?, best) {
            // Less pedal gives that much less braking, so the tyres were holding.
            (Some(softer), Some(harder)) if softer.slowing < (EASING / SKID_SHARE) * harder.slowing => break,
            (softer, _) => best = softer,
        }
    }
    let best = best.filter(|best| best.slowing > TOP_SPEED_SHARE * drive.push);
    best.ok_or_else(|| {
        Error::invalid("vehicle", "does not slow on its brakes, or tips or spins however gentle they are")
    })
}
