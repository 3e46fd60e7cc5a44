//! The course on which a calibration is proved.

use super::Calibration;
use super::bench::{Bench, Rig, Upset};
use crate::avoid::Avoidance;
use crate::behavior::FollowPath;
use crate::error::Result;
use crate::geometry::{Pose, Vec2, length};
use crate::path::Path;
use crate::vehicle::{Feel, Model};

/// Each stretch of the course: the speed that it leads to as a share of the highest, the share of the grip that its
/// bend takes meanwhile (positive to the left), and the seconds that it lasts once it has both. So the car brakes and
/// pulls away with each share of its grip left, as it does on a racing line.
const STRETCHES: [(f32, f32, f32); 21] = [
    (0.2, 0.0, 0.0),
    (0.2, 0.6, 0.0),
    (0.3, -0.6, 0.0),
    (1.0, 0.0, 1.0),
    (0.85, 0.5, 0.0),
    (0.85, 1.0, 1.0),
    (0.5, 0.85, 0.0),
    (0.5, 1.0, 0.5),
    (0.65, -0.7, 0.0),
    (0.65, -1.0, 0.5),
    (0.65, 1.0, 1.0),
    (1.0, 0.0, 0.5),
    (0.7, -0.35, 0.0),
    (0.2, 0.45, 0.0),
    (0.2, 1.0, 1.5),
    (0.6, 0.6, 0.0),
    (0.3, -0.7, 0.0),
    (0.3, -1.0, 1.0),
    (0.3, 1.0, 1.0),
    (0.45, 0.3, 0.0),
    (0.45, 0.0, 2.0),
];
/// A bend comes to the whole grip in this many seconds, and this many of the car's lags.
const TURN_IN: (f32, f32) = (0.6, 1.5);
/// A stretch is given up after this many seconds, if the car cannot reach its speed.
const LONGEST_STRETCH: f32 = 25.0;
/// No bend is tighter than this many turning radii.
const TIGHTEST_RADII: f32 = 2.0;
/// The course is drawn in this many points for each length of the car.
const POINTS_PER_LENGTH: f32 = 2.0;
pub(super) const LONGEST_SECONDS: f32 = 400.0;
/// The car may stray by this share of its width, and this many seconds of travel.
const STRAY_WIDTHS: f32 = 0.45;
const STRAY_SECONDS: f32 = 0.005;
/// A pedal is blamed for a failure if it has taken this share of its limit over about this many seconds before it.
const BLAME_SHARE: f32 = 0.25;
const BLAME_SECONDS: f32 = 1.0;
/// Trouble has begun at this share of the allowance.
const TROUBLE_SHARE: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pedal {
    Throttle,
    Brake,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Attempt {
    /// With the share of the allowance that it strayed by.
    Clean {
        seconds: f32,
        strayed: f32,
    },
    /// At this many m/s. If it was not upset, it strayed.
    Untidy {
        upset: Option<Upset>,
        speed: f32,
        pedal: Option<Pedal>,
    },
    Slow,
}

pub(super) struct Course {
    path: Path,
    points: Vec<Vec2>,
    /// The car as it was measured.
    model: Model,
    /// In m/s, and radians.
    pub highest: f32,
    most_tilt: f32,
}

impl Course {
    pub fn new(rig: &mut dyn Rig, found: &Calibration, highest: f32, most_tilt: f32) -> Result<Self> {
        let (spec, bench) = (&found.spec, Bench::new(rig, Some(found.spec))?);
        let (model, stride) =
            (Model::new(spec, bench.gravity).with_handling(&found.handling), spec.length / POINTS_PER_LENGTH);
        let mut pose = Pose { at: bench.motion.centre.xy(), ..bench.motion.pose };
        let (mut points, mut speed, mut used) = (vec![pose.at], 0.1 * highest, 0.0_f32);
        // Points half a length apart cannot draw the bends that tracks could take.
        let radius = model.shape().turning_radius().max(if spec.is_tracked() { spec.length } else { 0.0 });
        let tightest = (TIGHTEST_RADII * radius).recip();
        for (share, bend, mut left) in STRETCHES {
            let (target, mut spent) = (share * highest, 0.0);
            while left >= 0.0 && spent < LONGEST_STRETCH {
                let (here, seconds) = (model.at(speed), stride / speed);
                let swing = seconds / (TURN_IN.0 + TURN_IN.1 * here.lag());
                used += (bend - used).clamp(-swing, swing);
                let spare = (1.0 - used * used).max(0.0).sqrt();
                let push = (here.engine.min(here.traction * spare) - model.drag(speed)).max(0.0);
                speed += (target - speed).clamp(-here.braking.min(here.retardation * spare) * seconds, push * seconds);
                pose =
                    pose.rolled(stride, (used * model.cornering(speed) / (speed * speed)).clamp(-tightest, tightest));
                points.push(pose.at);
                let is_there = (used - bend).abs() < swing && ((target - speed).abs() < 0.01 * target || spare < 0.1);
                (left, spent) = (if is_there { left - seconds } else { left }, spent + seconds);
            }
        }
        Ok(Self {
            path: Path::new(points.iter().map(|&at| bench.up.point(at, 0.0)))?,
            points,
            model,
            highest,
            most_tilt,
        })
    }

    /// One run with `trial`, which may stray `lenience` times as far as is clean.
    pub fn attempt(&self, rig: &mut dyn Rig, trial: &Calibration, lenience: f32) -> Result<Attempt> {
        let (mut bench, points) = (Bench::new(rig, Some(trial.spec))?, &self.points);
        bench.most_tilt = self.most_tilt;
        let driver = bench.driver()?;
        trial.apply(driver);
        driver.tuning_mut().set_max_speed(self.highest)?;
        *driver.avoidance_mut() = Avoidance::off();
        driver.give_back_wheel();
        driver.set_behavior(FollowPath::new(self.path.clone()).in_one_piece());
        let (mut next, mut strayed, usual_slip) = (1, 0.0_f32, bench.most_slip);
        let (mut pedalling, mut blame) = (0.0_f32, 0.0_f32);
        for step in 0..bench.steps(LONGEST_SECONDS) {
            bench.advance()?;
            let (at, speed, here) = (bench.motion.pose.at, bench.speed(), self.model.at(bench.speed()));
            while next + 1 < points.len() && (at - points[next]).dot(&(points[next] - points[next - 1])) > 0.0 {
                next += 1;
            }
            let side = points[next] - points[next - 1];
            let allowance = STRAY_WIDTHS * trial.spec.width + STRAY_SECONDS * speed;
            let off = side.perp(&(at - points[next])).abs() / length(side);
            strayed = strayed.max(off / allowance);
            let push = bench.acceleration.x + self.model.drag(speed);
            pedalling += (push / if push > 0.0 { here.traction.min(here.engine) } else { here.braking } - pedalling)
                * Feel::weight(bench.step);
            // A driver in trouble comes off the pedal that caused it, so blame stops moving once the car is straying.
            if off < TROUBLE_SHARE * allowance || pedalling * blame > blame * blame {
                blame += (pedalling - blame) * bench.step / BLAME_SECONDS;
            }
            bench.most_slip = usual_slip + here.drift * bench.acceleration.y.abs() / speed.max(1.0);
            if strayed > lenience || bench.upset().is_some() {
                let pedal =
                    (blame.abs() > BLAME_SHARE).then_some(if blame > 0.0 { Pedal::Throttle } else { Pedal::Brake });
                return Ok(Attempt::Untidy { upset: bench.upset(), speed, pedal });
            }
            // The rear axle stops short of the end.
            if (points.len() - next) as f32 <= 2.0 * POINTS_PER_LENGTH {
                return Ok(Attempt::Clean { seconds: step as f32 * bench.step, strayed });
            }
        }
        Ok(Attempt::Slow)
    }
}
