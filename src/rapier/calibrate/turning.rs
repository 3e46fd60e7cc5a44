//! The trials of steering: how far the car turns, about what point, and how soon.

use super::bench::{Rig, refusal};
use super::straight::{Drive, RESPONSE_SHARE, at_speed};
use crate::curve::Curve;
use crate::error::Result;
use crate::geometry::Maths;
use crate::vehicle::VehicleSpec;

/// The inputs at which the turn is measured, each held for this many seconds, at this many m/s for a sedan.
const INPUTS: [f32; 7] = [0.05, 0.12, 0.25, 0.4, 0.6, 0.8, 1.0];
pub(super) const HOLD_SECONDS: f32 = 2.0;
const CRAWL: f32 = 2.0;
/// Steering that is within this share of proportional needs no curve.
const LINEAR_SHARE: f32 = 0.04;
/// The point that a car turns about is found with this input, and counts as the rear axle within this many wheelbases.
const PIVOT_INPUT: f32 = 0.5;
const PIVOT_TOLERANCE: f32 = 0.12;
/// An answer is timed over this many seconds, of which the last share is taken to be steady.
const ANSWER_SECONDS: f32 = 3.0;
const STEADY_SHARE: f32 = 0.25;

pub(super) struct Steering {
    /// The speed of the trial, and the angle of the wheels that full lock acts like there.
    pub speed: f32,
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

fn crawl(spec: &VehicleSpec, drive: &Drive) -> f32 {
    (CRAWL * spec.scale().sqrt()).min(0.5 * drive.speed)
}

pub(super) fn steering(rig: &mut dyn Rig, spec: VehicleSpec, drive: &Drive) -> Result<Steering> {
    let speed = crawl(&spec, drive);
    let (mut bench, mut response, mut angle) = (at_speed(rig, spec, drive, speed)?, Vec::new(), 0.0);
    for input in INPUTS {
        let (mut turned, mut rolled, steps) = (0.0, f32::MIN_POSITIVE, bench.steps(HOLD_SECONDS));
        for step in 0..steps {
            bench.cruise(input, speed, drive)?;
            if 2 * step > steps {
                (turned, rolled) = (turned + bench.motion.yaw_rate, rolled + bench.motion.speed.abs());
            }
        }
        // Inputs in a dead zone, or past a stop, tell a curve nothing.
        angle = (spec.wheelbase * turned / rolled).arctangent();
        if angle > response.last().map_or(0.0, |&(last, _)| last) + 0.1 * INPUTS[0] * spec.max_steer {
            response.push((angle, input));
        }
    }
    let Some(&(lock, _)) = response.last().filter(|last| last.0 > 1.0_f32.to_radians()) else {
        let found = format!(
            "does not turn left for a positive `steer`: 1 acts like {:.1}° at {speed:.1} m/s",
            angle.to_degrees()
        );
        return Err(refusal(
            "steering",
            &found,
            "apply `steer`, with positive to the left, and check the frame's `roof`",
        ));
    };
    Ok(Steering { speed, lock: lock.min(80.0_f32.to_radians()), response })
}

/// `spec` with its rear axle at the point that does not slide in a slow turn. Many arcade cars turn about their middle.
pub(super) fn pivoted(rig: &mut dyn Rig, spec: VehicleSpec, drive: &Drive) -> Result<VehicleSpec> {
    let mut ahead = |speed: f32| {
        let answer = answer(rig, spec, drive, speed, PIVOT_INPUT);
        answer.map(|answer| answer.map(|answer| (answer.speed, answer.drift * answer.speed)))
    };
    let speed = crawl(&spec, drive);
    let (Some(slow), Some(quick)) = (ahead(0.75 * speed)?, ahead(1.5 * speed)?) else { return Ok(spec) };
    // Drift moves the point forwards in proportion to the speed.
    let at_rest = slow.1 - slow.0 * (quick.1 - slow.1) / (quick.0 - slow.0);
    if !(PIVOT_TOLERANCE * spec.wheelbase..spec.length).contains(&at_rest.abs()) {
        return Ok(spec);
    }
    let overhang = (spec.rear_overhang + at_rest).clamp(0.0, 0.75 * spec.length);
    spec.with_rear_overhang(overhang)?.with_wheelbase(spec.wheelbase.min(spec.length - overhang))
}

/// How a car takes a step of the wheel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Answer {
    /// Once it is steady: in m/s, and the angle of the wheels that the input acts like.
    pub speed: f32,
    pub angle: f32,
    /// In seconds: see `Quantity`.
    pub steering_lag: f32,
    pub drift: f32,
    /// Until both its turning and its cornering have mostly come.
    pub rise_time: f32,
}

/// `None` if the step upsets the car, or does not turn it.
pub(super) fn answer(
    rig: &mut dyn Rig,
    spec: VehicleSpec,
    drive: &Drive,
    speed: f32,
    input: f32,
) -> Result<Option<Answer>> {
    let (mut bench, mut trace) = (at_speed(rig, spec, drive, speed)?, Vec::new());
    // Slip that settles is drift, however large.
    bench.most_slip = 1.0;
    for _ in 0..bench.steps(ANSWER_SECONDS) {
        bench.cruise(input, speed, drive)?;
        if bench.upset().is_some() {
            return Ok(None);
        }
        trace.push([bench.motion.yaw_rate, bench.acceleration.y, bench.motion.speed, bench.motion.slide]);
    }
    let steady = &trace[((1.0 - STEADY_SHARE) * trace.len() as f32) as usize..];
    let [yaw_rate, across, speed, slide] =
        std::array::from_fn(|part| steady.iter().map(|state| state[part]).sum::<f32>() / steady.len() as f32);
    let time_to = |has_come: &dyn Fn(&[f32; 4]) -> bool| {
        trace.iter().position(has_come).unwrap_or(trace.len()) as f32 * bench.step
    };
    let steering_lag = time_to(&|state| state[0] >= RESPONSE_SHARE * yaw_rate);
    Ok((yaw_rate > 0.0 && speed > 0.0).then(|| Answer {
        speed,
        angle: (spec.wheelbase * yaw_rate / speed).arctangent(),
        steering_lag,
        drift: -slide / (speed * yaw_rate),
        rise_time: time_to(&|state| state[0] >= RESPONSE_SHARE * yaw_rate && state[1] >= RESPONSE_SHARE * across),
    }))
}
