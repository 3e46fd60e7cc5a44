//! The trials in a straight line: pulling away, coasting and braking.

use super::bench::{Bench, Rig, refusal};
use crate::error::Result;
use crate::vehicle::by_speed::{Between, KNOTS, interpolate};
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
/// A pedal's own strength is measured where it takes this share of what the tyres do. The throttle is set for that
/// afresh in each window, by at most this factor.
const GENTLE_SHARE: f32 = 0.6;
const THROTTLE_CHANGE: f32 = 1.2;
/// Shares of the highest speed: where the tyres may limit the push, and where the power does.
const LOW_SPEEDS: (f32, f32) = (0.0, 0.4);
const HIGH_SPEEDS: (f32, f32) = (0.75, 1.0);
/// Traction is looked for in steps of this factor.
const TRACTION_STEP: f32 = 1.06;
/// A response has come once it has this share of its full size.
pub(super) const RESPONSE_SHARE: f32 = 0.63;

/// What the engine does, all for each kilogram.
#[derive(Clone, Debug)]
pub(super) struct Drive {
    /// The most steady throttle that does not upset the car from rest, the m/s² that it gives, and at about what speed.
    pub throttle: f32,
    pub push: f32,
    pub push_speed: f32,
    /// By speed, what full throttle would give if the tyres held.
    pub engine: Vec<(f32, f32)>,
    /// In W/kg and 1/m.
    pub power: f32,
    pub drag: f32,
    /// The most that it reached, in m/s.
    pub speed: f32,
    /// Seconds from pedal to push.
    pub lag: f32,
}

impl Drive {
    /// The most that full throttle would give at any speed, in m/s².
    pub fn strongest(&self) -> f32 {
        self.engine.iter().fold(0.0, |most, point| point.1.max(most))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Brakes {
    /// The most pedal that neither skids nor upsets the car, and the m/s² that it gives: in all, and by speed.
    pub pedal: f32,
    pub slowing: f32,
    pub by_speed: Vec<(f32, f32)>,
    /// What the full pedal would give if the tyres held.
    pub full: f32,
    /// The most that it leant, in radians.
    pub leant: f32,
}

fn pedals() -> impl Iterator<Item = f32> {
    (0..=MOST_EASINGS).map(|easings| EASING.powi(easings))
}

/// The middle one, which a change of gear does not move.
fn median(mut values: Vec<f32>) -> f32 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}

/// Pairs of a speed and a value, brought down to one for each speed at which a driver keeps its figures.
fn by_speed(samples: &[(f32, f32)]) -> Vec<(f32, f32)> {
    let near = |knot: usize| {
        let within = samples.iter().filter(|sample| (-0.5..0.5).contains(&Between::knots(sample.0).to(knot)));
        let (speeds, values): (Vec<f32>, Vec<f32>) = within.map(|&(speed, value)| (speed.abs(), value)).unzip();
        (!speeds.is_empty()).then(|| (median(speeds), median(values)))
    };
    (0..KNOTS).filter_map(near).collect()
}

/// One run up to speed.
struct Run {
    /// In each window: the speed, the mean and the median acceleration, and the throttle.
    windows: Vec<[f32; 4]>,
    /// The first accelerations, step by step.
    onset: Vec<f32>,
    best: f32,
    speed: f32,
    drag: f32,
}

impl Run {
    /// With `throttle`, which is varied to keep to `gain` m/s² if that is given. `None` if it upsets the car.
    fn new(bench: &mut Bench, mut throttle: f32, gain: Option<f32>) -> Result<Option<Self>> {
        let (window, highest) = (bench.steps(WINDOW), HIGHEST_SPEED * bench.spec.pace());
        let (mut windows, mut onset, mut best, mut is_flat_out) = (Vec::<[f32; 4]>::new(), Vec::new(), 0.0_f32, false);
        while (windows.len() as f32) < LONGEST_RUN / WINDOW && bench.speed() < highest && !is_flat_out {
            let (before, mut gains) = (bench.motion.speed, Vec::new());
            for _ in 0..window {
                bench.press(Controls::new(bench.straight(), throttle, 0.0))?;
                gains.push(bench.acceleration.x);
                if bench.upset().is_some() {
                    return Ok(None);
                }
            }
            onset.extend(gains.iter().filter(|_| windows.len() < 8));
            let (mean, median) = ((bench.motion.speed - before) / (window as f32 * bench.step), median(gains));
            // One slow window may be a change of gear.
            is_flat_out =
                windows.len() > 8 && windows[windows.len() - 3..].iter().all(|slow| slow[1] < TOP_SPEED_SHARE * best);
            best = best.max(mean);
            windows.push([0.5 * (before + bench.motion.speed), mean, median, throttle]);
            if let Some(gain) = gain.filter(|_| windows.len() > 1) {
                throttle = (throttle
                    * (gain / median.max(f32::EPSILON)).sqrt().clamp(THROTTLE_CHANGE.recip(), THROTTLE_CHANGE))
                .min(1.0);
            }
        }
        let speed = bench.motion.speed;
        if speed < bench.spec.wheelbase / LONGEST_BRAKING {
            let found = format!("does not move forwards at full throttle: it does {speed:.2} m/s");
            return Err(refusal(
                "engine",
                &found,
                "`step` must apply the controls and step the world; check the frame's `forward`",
            ));
        }
        let mut coast = || {
            (0..bench.steps(COASTING_SECONDS))
                .try_for_each(|_| bench.press(Controls::new(bench.straight(), 0.0, 0.0)))
                .map(|()| bench.speed())
        };
        // The first stretch lets the engine die away.
        let (from, to) = (coast()?, coast()?);
        let drag = ((to.recip() - from.recip()) / COASTING_SECONDS).max(0.0).min(best / (speed * speed));
        Ok(Some(Self { windows, onset, best, speed, drag }))
    }

    /// The mean of `value` of the speed, the push and the throttle, between these shares of the highest speed.
    fn mean(&self, shares: (f32, f32), value: impl Fn(f32, f32, f32) -> f32) -> Option<f32> {
        let within =
            self.windows.iter().skip(1).filter(|window| (shares.0..=shares.1).contains(&(window[0] / self.speed)));
        let values = within.map(|&[at, gain, _, throttle]| value(at, gain + self.drag * at * at, throttle));
        let (sum, count) = values.fold((0.0, 0.0), |all, value| (all.0 + value, all.1 + 1.0));
        (count > 0.0).then_some(sum / count)
    }
}

pub(super) fn drive(rig: &mut dyn Rig, spec: VehicleSpec) -> Result<Drive> {
    let mut run = |throttle: f32, gain: Option<f32>| Run::new(&mut Bench::new(rig, Some(spec))?, throttle, gain);
    let mut tries = pedals().map(|throttle| run(throttle, None).map(|run| run.map(|run| (throttle, run))));
    let Some((throttle, hard)) = tries.find_map(Result::transpose).transpose()? else {
        let found =
            format!("tips or spins in a straight line, even at {:.0}% throttle", 100.0 * EASING.powi(MOST_EASINGS));
        return Err(refusal(
            "engine",
            &found,
            "weaken the engine, lower the centre of mass, or give the rear tyres more grip",
        ));
    };
    let push = hard.mean(LOW_SPEEDS, |_, push, _| push).unwrap_or(hard.best).max(TOP_SPEED_SHARE * hard.best);
    let push_speed = hard.mean(LOW_SPEEDS, |at, _, _| at).unwrap_or(0.0);
    let lag = hard.onset.iter().position(|&gain| gain > RESPONSE_SHARE * push).unwrap_or(0) as f32;
    let lag = lag * WINDOW / (hard.onset.len() / hard.windows.len().min(8)) as f32;
    let gentle = run(GENTLE_SHARE * throttle, Some(GENTLE_SHARE * push))?;
    let (gentle, drag) = (gentle.as_ref().unwrap_or(&hard), hard.drag);
    let strength =
        |&[at, _, gain, throttle]: &[f32; 4]| (at, ((gain + drag * at * at) / throttle).max(TOP_SPEED_SHARE * push));
    let later = gentle.windows.iter().skip(usize::from(gentle.windows.len() > 1));
    let engine = by_speed(&later.map(strength).collect::<Vec<_>>());
    let fastest = if gentle.speed > hard.speed { gentle } else { &hard };
    let late = fastest.mean(HIGH_SPEEDS, |_, push, throttle| push / throttle).unwrap_or(push);
    let power = fastest
        .mean(HIGH_SPEEDS, |at, push, throttle| at * push / throttle)
        .filter(|_| late < SKID_SHARE * push / throttle);
    let (power, speed) = (power.unwrap_or(f32::INFINITY), fastest.speed);
    Ok(Drive { throttle, push, push_speed, engine, power, drag, speed, lag })
}

/// The most push that the tyres take, in m/s², with the throttle fed to suit the engine. It is infinite if they take
/// all that the engine has.
pub(super) fn traction(rig: &mut dyn Rig, spec: VehicleSpec, drive: &Drive) -> Result<f32> {
    let strongest = drive.strongest();
    let mut held = GENTLE_SHARE * drive.push;
    for asked in (0..MOST_EASINGS).map(|step| EASING * drive.push * TRACTION_STEP.powi(step)) {
        let (mut bench, mut shares) = (Bench::new(rig, Some(spec))?, Vec::new());
        for _ in 0..bench.steps(LONGEST_RUN) {
            let engine = interpolate(&drive.engine, bench.speed());
            bench.press(Controls::new(bench.straight(), asked / engine, 0.0))?;
            shares.push((bench.acceleration.x + drive.drag * bench.speed().powi(2)) / asked.min(engine));
            if bench.upset().is_some() {
                return Ok(held);
            } else if bench.speed() > LOW_SPEEDS.1 * drive.speed {
                break;
            }
        }
        if median(shares) < SKID_SHARE * SKID_SHARE {
            break;
        }
        held = asked;
        if asked >= strongest {
            return Ok(f32::INFINITY);
        }
    }
    Ok(held)
}

/// A fresh bench on which the vehicle runs straight at about `speed`.
pub(super) fn at_speed<'a>(rig: &'a mut dyn Rig, spec: VehicleSpec, drive: &Drive, speed: f32) -> Result<Bench<'a>> {
    const STEADY_SECONDS: f32 = 1.5;
    let (mut bench, mut steady) = (Bench::new(rig, Some(spec))?, 0.0);
    for _ in 0..bench.steps(LONGEST_RUN) {
        steady += if bench.cruise(bench.straight(), speed, drive)? { bench.step } else { 0.0 };
        if steady > STEADY_SECONDS {
            break;
        }
    }
    Ok(bench)
}

pub(super) fn brakes(rig: &mut dyn Rig, spec: VehicleSpec, drive: &Drive, speed: f32) -> Result<Brakes> {
    let mut stop = |pedal: f32| -> Result<Option<Brakes>> {
        let mut bench = at_speed(rig, spec, drive, speed)?;
        let (end, mut samples) = (BRAKED_SHARE * bench.speed(), Vec::new());
        // A state is read before the step that it starts.
        let biting = 1 + bench.steps(2.0 * drive.lag);
        for step in 0..bench.steps(LONGEST_BRAKING) {
            bench.press(Controls::new(bench.straight(), 0.0, pedal))?;
            if bench.upset().is_some() {
                return Ok(None);
            }
            let has_ended = bench.motion.speed < end;
            if step >= biting || has_ended {
                samples.push((bench.speed(), -bench.acceleration.x - drive.drag * bench.speed().powi(2)));
            }
            if has_ended {
                break;
            }
        }
        let slowing = samples.iter().map(|sample| sample.1).sum::<f32>() / samples.len() as f32;
        Ok(Some(Brakes { pedal, slowing, by_speed: by_speed(&samples), full: slowing / pedal, leant: bench.leant }))
    };
    let mut best: Option<Brakes> = None;
    for pedal in pedals() {
        match (stop(pedal)?, &best) {
            // Less pedal gives that much less braking, so the tyres were holding.
            (Some(softer), Some(harder)) if softer.slowing < (EASING / SKID_SHARE) * harder.slowing => break,
            (softer, _) => best = softer,
        }
    }
    let found = match best {
        Some(best) if best.slowing > TOP_SPEED_SHARE * drive.push => {
            let full = stop(GENTLE_SHARE * best.pedal)?.map_or(best.full, |gentle| gentle.full);
            // Brakes that bite only late in the pedal's travel are as strong as they were at the end of it.
            return Ok(Brakes { full: full.max(best.full), ..best });
        }
        Some(best) => format!("does not slow on its brakes: they give {:.2} m/s²", best.slowing),
        None => format!("tips or spins on its brakes from {speed:.1} m/s, however gentle they are"),
    };
    Err(refusal("brakes", &found, "apply `brake`, with more of it at the front than at the back"))
}
