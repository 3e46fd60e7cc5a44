//! A driver tries the figures on a course that asks for everything at once, in several styles and with less and less
//! of the grip. The quickest that is clean, with a step in hand, is kept.

use super::Calibration;
use super::bench::{Bench, Rig, SpecRole, Upset, refusal};
use crate::avoid::Avoidance;
use crate::behavior::FollowPath;
use crate::error::Result;
use crate::geometry::{Pose, Vec2, length};
use crate::path::Path;
use crate::vehicle::{Model, Quantity};

/// Each stretch of the course: its speed as a share of the highest, the radians that it turns once it has its
/// radius, and the seconds over which it comes to that radius. Slow changes make the car brake, or pull away, while
/// it corners at the limit. A stretch that does not turn is long enough to reach its speed.
const COURSE: [(f32, f32, f32); 10] = [
    (1.0, 0.0, 0.0),
    (0.9, 0.2, 0.8),
    (0.5, 0.6, 3.0),
    (0.65, -0.5, 1.2),
    (0.65, 0.5, 1.2),
    (0.9, 0.0, 3.0),
    (0.35, -1.0, 3.5),
    (0.7, -0.2, 3.0),
    (0.45, 0.8, 2.5),
    (0.4, 0.0, 1.5),
];
/// No bend is tighter than this many turning radii.
const TIGHTEST_RADII: f32 = 2.0;
/// The course is drawn in this many points for each length of the car, and has at most this many to a stretch.
const POINTS_PER_LENGTH: f32 = 2.0;
const MOST_POINTS: f32 = 4000.0;
const LONGEST_SECONDS: f32 = 400.0;
/// The car may stray by this share of its width, and this many seconds of travel.
const STRAY_WIDTHS: f32 = 0.3;
const STRAY_SECONDS: f32 = 0.008;
/// Each rung of the ladder has this share of the last one's grip.
const RUNG: f32 = 0.97;
const MOST_RUNGS: i32 = 40;

/// A way of driving. The numbers multiply what was measured or worked out.
#[derive(Clone, Copy, Debug)]
struct Style {
    braking: f32,
    traction: f32,
    look_ahead: f32,
}

const PLAIN: Style = Style { braking: 1.0, traction: 1.0, look_ahead: 1.0 };
const STYLES: [Style; 8] = [
    PLAIN,
    Style { look_ahead: 0.6, ..PLAIN },
    Style { traction: 0.8, ..PLAIN },
    Style { braking: 0.85, look_ahead: 0.75, ..PLAIN },
    Style { braking: 0.85, traction: 0.8, look_ahead: 0.75 },
    Style { braking: 0.7, traction: 0.65, look_ahead: 1.0 },
    Style { braking: 0.55, traction: 0.8, look_ahead: 0.75 },
    Style { braking: 0.7, traction: 0.65, look_ahead: 2.0 },
];

#[derive(Debug)]
enum Attempt {
    /// In this many seconds.
    Clean(f32),
    /// At this many m/s. If it was not upset, it strayed.
    Untidy(Option<Upset>, f32),
    Slow,
}

impl Style {
    /// `found` in this style, with a `share` of its grip.
    fn applied(&self, found: &Calibration, role: SpecRole, share: f32) -> Result<Calibration> {
        let Calibration { mut spec, mut tuning, mut handling, .. } = found.clone();
        tuning.set_look_ahead_time(self.look_ahead * tuning.look_ahead_time)?;
        match role {
            // A `Car`'s tyres follow its spec, so with less grip there it would only slide sooner.
            SpecRole::Physics if !found.measured.rolls_over => tuning.set_effort(share.sqrt())?,
            SpecRole::Physics => {
                let (braking, engine) = (self.braking * spec.brake_force, self.traction * spec.engine_force);
                spec = spec.with_grip((share * spec.grip).max(0.01))?.with_brake_force(braking)?.with_engine_force(engine)?;
            }
            SpecRole::Commands | SpecRole::Nothing => {
                spec.set_grip((share * spec.grip).max(0.01))?;
                handling.scale(Quantity::Grip, share);
                handling.scale(Quantity::Traction, self.traction / share);
                handling.scale(Quantity::Braking, self.braking / share);
            }
        }
        Ok(Calibration { spec, tuning, handling, ..found.clone() })
    }
}

/// What is best of `found` for driving at up to `highest` m/s, leaning by up to `most_tilt` radians.
pub(super) fn prove(rig: &mut dyn Rig, found: &Calibration, highest: f32, most_tilt: f32) -> Result<Calibration> {
    let bench = Bench::new(rig, Some(found.spec))?;
    let (points, Bench { role, up, .. }) = (course(&bench, found, highest), bench);
    let path = Path::new(points.iter().map(|&at| up.point(at, 0.0)))?;
    let (mut best, mut to_beat, mut last_rung) = (None, LONGEST_SECONDS, MOST_RUNGS);
    let mut failure = Attempt::Slow;
    // A slide can be caught and a roll cannot. A `Car` is built with grip to spare at the back.
    let in_hand = if found.measured.rolls_over { 2 } else { i32::from(role != SpecRole::Physics) };
    for style in STYLES {
        let (mut clean_rungs, rungs) = (0, 0..=last_rung);
        for rung in rungs {
            let trial = style.applied(found, role, RUNG.powi(rung))?;
            let mut bench = Bench::new(rig, Some(trial.spec))?;
            bench.most_tilt = most_tilt;
            let outcome = attempt(&mut bench, &trial, (&path, &points), highest, to_beat)?;
            if crate::knob("LOG", 0.0) > 0.0 { eprintln!("{style:?} {rung} {outcome:?} at {}", bench.fleet.time()); }
            match outcome {
                Attempt::Clean(seconds) if clean_rungs >= in_hand => {
                    (best, to_beat, last_rung) = (Some(trial), seconds, rung);
                    break;
                }
                Attempt::Clean(_) => clean_rungs += 1,
                untidy @ Attempt::Untidy(..) => (clean_rungs, failure) = (0, untidy),
                Attempt::Slow => break,
            }
        }
        if last_rung <= in_hand {
            break;
        }
    }
    if crate::knob("LOG", 0.0) > 0.0 { eprintln!("{found}"); }
    best.ok_or_else(|| {
        let (fault, remedy) = match failure {
            Attempt::Untidy(Some(Upset::Tips), speed) => (format!("tips at {speed:.1} m/s"), "lower its centre of mass"),
            Attempt::Untidy(Some(Upset::Spins), speed) => (format!("spins at {speed:.1} m/s"), "give its rear tyres more grip"),
            Attempt::Untidy(None, speed) => (format!("strays at {speed:.1} m/s"), "quicken its steering, or limit its speed"),
            _ => (format!("is not round in {LONGEST_SECONDS} s"), "check that it pulls away with its wheel turned"),
        };
        let share = 100.0 * RUNG.powi(MOST_RUNGS);
        refusal("control on the trial course", &format!("{fault}, even with {share:.0}% of its grip"), remedy)
    })
}

fn course(bench: &Bench, found: &Calibration, highest: f32) -> Vec<Vec2> {
    let spec = &found.spec;
    let model = Model::new(spec, bench.gravity).with_handling(&found.handling);
    let stride = spec.length / POINTS_PER_LENGTH;
    let mut pose = Pose { at: bench.motion.centre.xy(), ..bench.motion.pose };
    let (mut points, mut curvature, mut before) = (vec![pose.at], 0.0, 0.0_f32);
    for (share, turn, seconds) in COURSE {
        let speed = share * highest;
        let radius = (speed * speed / model.cornering(speed)).max(TIGHTEST_RADII * spec.turning_radius());
        let push = model.push(0.5 * (speed + before)).max(0.2 * found.measured.acceleration);
        let (run, easing) = (0.5 * (speed * speed - before * before).max(0.0) / push, 0.5 * (speed + before) * seconds);
        let (bend, metres) = if turn == 0.0 { (0.0, run) } else { (turn.signum() / radius, turn.abs() * radius) };
        for point in 1..=((easing + metres) / stride).clamp(POINTS_PER_LENGTH, MOST_POINTS) as usize {
            pose = pose.rolled(stride, curvature + (bend - curvature) * (point as f32 * stride / easing).min(1.0));
            points.push(pose.at);
        }
        (before, curvature) = (speed, bend);
    }
    points
}

fn attempt(
    bench: &mut Bench,
    trial: &Calibration,
    (path, points): (&Path, &[Vec2]),
    highest: f32,
    to_beat: f32,
) -> Result<Attempt> {
    let driver = bench.driver()?;
    trial.apply(driver);
    driver.tuning_mut().set_max_speed(highest)?;
    *driver.avoidance_mut() = Avoidance::off();
    driver.give_back_wheel();
    driver.set_behavior(FollowPath::new(path.clone()));
    let (mut next, usual_slip) = (1, bench.most_slip);
    for step in 0..bench.steps(to_beat) {
        bench.advance()?;
        let at = bench.motion.pose.at;
        while next + 1 < points.len() && (at - points[next]).dot(&(points[next] - points[next - 1])) > 0.0 {
            next += 1;
        }
        let side = points[next] - points[next - 1];
        let strayed = side.perp(&(at - points[next])).abs() / length(side);
        let drift = trial.handling.at(Quantity::Drift, bench.speed()).unwrap_or(0.0);
        bench.most_slip = usual_slip + drift * bench.motion.yaw_rate.abs().min(bench.acceleration.y.abs() / bench.speed().max(1.0));
        if strayed > STRAY_WIDTHS * trial.spec.width + STRAY_SECONDS * bench.speed() || bench.upset().is_some() {
            return Ok(Attempt::Untidy(bench.upset(), bench.speed()));
        }
        // The rear axle stops short of the end.
        if (points.len() - next) as f32 <= 2.0 * POINTS_PER_LENGTH {
            return Ok(Attempt::Clean(step as f32 * bench.step));
        }
    }
    Ok(Attempt::Slow)
}
