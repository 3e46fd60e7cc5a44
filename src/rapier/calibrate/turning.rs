//! The trials of steering: how far the car turns, how soon, and how hard it can.

use super::bench::{Rig, Upset};
use super::straight::{Drive, RESPONSE_SHARE, at_speed};
use crate::curve::Curve;
use crate::error::{Error, Result};
use crate::vehicle::{Controls, VehicleSpec};

/// The inputs at which the turn is measured, each held for this many seconds, at this many m/s for a sedan.
const INPUTS: [f32; 7] = [0.05, 0.12, 0.25, 0.4, 0.6, 0.8, 1.0];
const HOLD_SECONDS: f32 = 2.0;
const CRAWL: f32 = 2.0;
/// Steering that is within this share of proportional needs no curve.
const LINEAR_SHARE: f32 = 0.04;
/// On the skid pad, the cornering that is asked for starts at this share of gravity and grows at this rate a second.
const FIRST_GRIP: f32 = 0.08;
const RAMP_RATE: f32 = 0.12;
const MOST_GRIP: f32 = 20.0;
/// It is averaged over this many seconds. Asking for this multiple of the most that came shows that no more will.
const AVERAGING: f32 = 0.3;
const PLATEAU: f32 = 1.8;
/// After a roll-over, it is tried with this share of the cornering, and so on, so many times.
const HOLD_EASING: f32 = 0.97;
const MOST_HOLDS: usize = 20;
/// The response is timed for a turn that takes this share of the grip.
const STEP_SHARE: f32 = 0.3;

pub(super) struct Steering {
    /// The angle of the wheels that full lock acts like.
    pub lock: f32,
    /// Each input, after the angle that it acts like.
    response: Vec<(f32, f32)>,
}

impl Steering {
    /// The curve that gives the angles asked for, to a driver who believes in `max_steer`.
    pub fn curve(&self, max_steer: f32) -> Result<Curve> {
        let keys = self.response.iter().map(|&(angle, input)| (angle / max_steer, input));
        if keys.clone().all(|(share, input)| (share - input).abs() < LINEAR_SHARE * input) {
            return Ok(Curve::default());
        }
        Curve::new([(0.0, 0.0)].into_iter().chain(keys))
    }
}

pub(super) fn steering(rig: &mut dyn Rig, spec: VehicleSpec, drive: &Drive) -> Result<Steering> {
    let speed = (CRAWL * spec.scale().sqrt()).min(0.5 * drive.speed);
    let (mut bench, mut response) = (at_speed(rig, spec, drive, speed)?, Vec::new());
    for input in INPUTS {
        let (mut turned, mut rolled, steps) = (0.0, f32::MIN_POSITIVE, bench.steps(HOLD_SECONDS));
        for step in 0..steps {
            bench.press(Controls::new(input, drive.throttle * bench.throttle_for(speed, drive.push), 0.0))?;
            if 2 * step > steps {
                (turned, rolled) = (turned + bench.motion.yaw_rate, rolled + bench.motion.speed.abs());
            }
        }
        // Inputs in a dead zone, or past a stop, tell a curve nothing.
        let angle = (spec.wheelbase * turned / rolled).atan();
        if angle > response.last().map_or(0.0, |&(last, _)| last) + 0.1 * INPUTS[0] * spec.max_steer {
            response.push((angle, input));
        }
    }
    let lock = response.last().ok_or_else(|| Error::invalid("vehicle", "does not turn left for a positive `steer`"))?.0;
    Ok(Steering { lock, response })
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cornering {
    /// In m/s².
    pub most: f32,
    /// It went over before it slid.
    pub tips: bool,
    /// It ran out of steering first, so the tyres have more.
    pub at_lock: bool,
    /// The most that it leant, in radians.
    pub leant: f32,
}

/// The hardest that the car can go on cornering at `speed`.
pub(super) fn skid_pad(
    rig: &mut dyn Rig,
    trial: (VehicleSpec, &Curve),
    drive: &Drive,
    speed: f32,
) -> Result<Cornering> {
    let (mut found, mut upset) = ramp(rig, trial, drive, speed, f32::INFINITY)?;
    let (tips, mut held) = (found.tips, found.most);
    // A car that is going over corners harder for a moment than it can keep up.
    for _ in (0..MOST_HOLDS).take_while(|_| tips) {
        held *= HOLD_EASING;
        (found, upset) = ramp(rig, trial, drive, speed, held)?;
        if !upset {
            break;
        }
    }
    Ok(Cornering { tips, at_lock: found.at_lock && !upset, ..found })
}

/// Turns ever harder, until the car gives no more or has held `enough` m/s². Also says whether it was upset.
fn ramp(
    rig: &mut dyn Rig,
    (spec, curve): (VehicleSpec, &Curve),
    drive: &Drive,
    speed: f32,
    enough: f32,
) -> Result<(Cornering, bool)> {
    let mut bench = at_speed(rig, spec, drive, speed)?;
    let first = if enough.is_finite() { 0.7 * enough } else { FIRST_GRIP * bench.gravity };
    let (mut asked, mut got, mut most, mut at_lock, mut held_for) = (first, 0.0, 0.0_f32, false, 0.0);
    while asked < PLATEAU * most.max(first) && asked < MOST_GRIP * bench.gravity && !at_lock && held_for < HOLD_SECONDS
    {
        let angle = bench.steer_for(asked / bench.speed().powi(2));
        bench.press(Controls::new(curve.sample(angle), drive.throttle * bench.throttle_for(speed, drive.push), 0.0))?;
        if let Some(upset) = bench.upset() {
            return Ok((Cornering { most, tips: upset == Upset::Tips, at_lock: false, leant: bench.leant }, true));
        }
        got += (bench.acceleration.y - got) * (bench.step / AVERAGING).min(1.0);
        (most, at_lock) = (most.max(got), angle >= 1.0);
        if held_for > 0.0 || bench.acceleration.y >= enough && got > 0.9 * enough {
            held_for += bench.step;
        } else {
            asked *= 1.0 + RAMP_RATE * bench.step;
        }
    }
    Ok((
        Cornering {
            most: most.min(enough),
            tips: false,
            at_lock: at_lock && got > 0.99 * most && asked < 1.2 * most,
            leant: bench.leant,
        },
        false,
    ))
}

/// The seconds that the car takes to answer the wheel at `speed`, where it can corner at `most` m/s².
pub(super) fn lag(
    rig: &mut dyn Rig,
    (spec, curve): (VehicleSpec, &Curve),
    drive: &Drive,
    speed: f32,
    most: f32,
) -> Result<f32> {
    let mut bench = at_speed(rig, spec, drive, speed)?;
    let (steer, mut answers) = (curve.sample(bench.steer_for(STEP_SHARE * most / (speed * speed))), Vec::new());
    for _ in 0..bench.steps(HOLD_SECONDS) {
        bench.press(Controls::new(steer, drive.throttle * bench.throttle_for(speed, drive.push), 0.0))?;
        answers.push((bench.motion.yaw_rate, bench.acceleration.y));
    }
    let (yaw_rate, across) = answers[answers.len() - 1];
    let has_come = |answer: &(f32, f32)| answer.0 >= RESPONSE_SHARE * yaw_rate && answer.1 >= RESPONSE_SHARE * across;
    Ok(answers.iter().position(has_come).unwrap_or(answers.len()) as f32 * bench.step)
}
