//! Finds the racing line: first the line that bends least, and from there the one that takes least time.
//!
//! Each step moves the points sideways, by a convex program that is true for small moves, and draws the line anew.

use super::pace::{duration, flat_out};
use super::program::{Linear, Program};
use super::track::{Draft, Track};
use crate::path::profile::{Lie, holding};
use crate::path::{Limits, Line};
use crate::vehicle::{Model, VehicleSpec};

const STRAIGHTENING_STEPS: usize = 3;
const QUICKENING_STEPS: usize = 4;
/// A step moves a point at most this share of the way to the centre of its bend.
const MOST_INWARD_SHARE: f64 = 0.5;
/// The share of full lock that the line may take. The rest is for corrections.
const LOCK_SHARE: f64 = 0.8;
/// The cost of changing the sideways acceleration, in seconds for each (grip a second)² held for a second.
/// Without it the line flicks from lock to lock faster than a car can.
const JERK_COST: f64 = 0.012;
/// Likewise, of moving that acceleration far in one step, for each grip².
const STEP_COST: f64 = 0.01;
/// The share of its brakes that the line is shaped for.
const BRAKING_SHARE: f64 = 0.96;
/// An open stage is shaped for a start at this many m/s.
const STARTING_SPEED: f32 = 5.0;
/// Bounds are never closer than this many metres, as the solver needs room between them.
const LEAST_PLAY: f64 = 0.01;

pub(super) struct Optimiser<'a> {
    pub track: &'a Track,
    pub spec: &'a VehicleSpec,
    pub model: &'a Model,
    /// From the line to an edge, in metres.
    pub margin: f32,
    pub spacing: f64,
}

impl Optimiser<'_> {
    pub fn line(&self) -> Draft {
        let mut draft = self.track.middle(self.spacing);
        for _ in 0..STRAIGHTENING_STEPS {
            let Some(offsets) = straightest(&draft, &self.bounds(&draft), 0.0) else { break };
            draft = self.track.draw(&draft.shifted(offsets.into_iter()), self.spacing).0;
        }
        let mut speeds = self.speeds(&draft);
        let time = |draft: &Draft, speeds: &[f32]| duration(speeds, draft.spacing as f32, draft.looped);
        let mut best = (time(&draft, &speeds), draft.clone());
        for _ in 0..QUICKENING_STEPS {
            let Some(unknowns) = self.quickest(&draft, &speeds).solve() else { break };
            draft = self.track.draw(&draft.shifted(unknowns.into_iter()), self.spacing).0;
            speeds = self.speeds(&draft);
            if time(&draft, &speeds) < best.0 {
                best = (time(&draft, &speeds), draft.clone());
            }
        }
        best.1
    }

    pub fn speeds(&self, draft: &Draft) -> Vec<f32> {
        let line = Line::new(draft.stations.clone(), draft.spacing as f32, draft.looped, self.model);
        let start = if draft.looped { f32::INFINITY } else { STARTING_SPEED };
        flat_out(line.once_round(), (&Limits::new(self.model), 1.0), start, self.model.top_speed())
    }

    /// How far the point at `index` may move to the left, at least and at most, as measured `ahead` metres on.
    pub fn play(&self, draft: &Draft, index: usize, ahead: f32) -> (f64, f64) {
        let (station, along) = (&draft.stations[index], draft.knots[index].z as f32 + ahead);
        let (pose, nose) = (station.pose.rolled(ahead, station.curvature), self.spec.axle_to_nose());
        let [right, left] = [-1.0, 1.0].map(|side: f32| {
            let inward = side * station.curvature.clamp(-self.lock(), self.lock());
            // The line is the rear axle's, and the nose swings wide of it.
            let room = self.track.room(&pose, along, side, self.margin + 0.5 * (-inward).max(0.0) * nose * nose);
            f64::from(room).min(MOST_INWARD_SHARE / f64::from(side * station.curvature).max(f64::MIN_POSITIVE))
        });
        (-right, left)
    }

    fn lock(&self) -> f32 {
        self.spec.turning_radius().recip()
    }

    fn bounds(&self, draft: &Draft) -> Vec<(f64, f64)> {
        let bound = |index: usize| {
            // An open stage starts and ends down the middle.
            if draft.step(index, -2).and(draft.step(index, 2)).is_none() {
                return opened((0.0, 0.0));
            }
            // An edge may jut out between two points.
            let plays = [-0.33, 0.0, 0.33].map(|share| self.play(draft, index, share * draft.spacing as f32));
            opened(plays.into_iter().fold((f64::MIN, f64::MAX), |all, one| (all.0.max(one.0), all.1.min(one.1))))
        };
        (0..draft.len()).map(bound).collect()
    }

    /// The unknowns are each point's move to the left, and then the share by which the square of its speed grows.
    fn quickest(&self, draft: &Draft, speeds: &[f32]) -> Program {
        let (count, spacing, spec, model) = (draft.len(), draft.spacing, self.spec, self.model);
        let (offset, gain) = (Linear::unknown, |index: usize| Linear::unknown(count + index));
        let lock = LOCK_SHARE * f64::from(self.lock());
        let mut program = Program::new(2 * count);
        for (index, bounds) in self.bounds(draft).into_iter().enumerate() {
            let (station, speed) = (&draft.stations[index], f64::from(speeds[index]));
            let (curvature, square, seconds) = (f64::from(station.curvature), speed * speed, spacing / speed);
            let (here, level) =
                (model.at(speeds[index]).on(station.grip), station.grip * model.cornering(speeds[index]));
            let cornering = f64::from(level);
            program.within(offset(index), bounds);
            // Time is length over speed, here to second order.
            program.cost((offset(index) * -curvature - gain(index) * 0.5) * seconds);
            program.cost_square(gain(index), 0.375 * seconds);
            let most = if draft.step(index, -1).is_some() { station.limit.min(model.top_speed()) } else { speeds[0] };
            if f64::from(most) < 1.5 * speed {
                program.at_most(gain(index), f64::from(most * most) / square - 1.0);
            }
            let Some(next) = draft.step(index, 1) else { continue };
            program.cost_square(offset(next) - offset(index), 0.5 / (spacing * speed));

            let (bend, next_bend) = (bending(draft, index, 1.0), bending(draft, next, 1.0));
            let change = next_bend + f64::from(draft.stations[next].curvature) - (bend.clone() + curvature);
            program.cost_square(change * (square / (cornering * seconds)), JERK_COST * seconds);
            program.cost_square(bend.clone() * (square / cornering), STEP_COST * seconds);
            if curvature.abs() > 0.4 * lock {
                program.at_most(
                    (bend.clone() + curvature) * (curvature.signum() / lock),
                    (curvature.abs() / lock).max(1.0),
                );
            }

            let lie = Lie::at(&draft.stations, index, spacing as f32, draft.looped, model.gravity());
            let (now, then) = ((gain(index) + 1.0) * square, f64::from(speeds[next]).powi(2));
            let shortening = offset(index) * (curvature * (then - square));
            let push = ((gain(next) + 1.0) * then - now.clone() + shortening) * (0.5 / spacing)
                + now.clone() * f64::from(model.drag(1.0))
                + f64::from(model.gravity() * lie.slope);
            let drive = f64::from(here.engine);
            let fading = if spec.drive_force(speeds[index]) < spec.engine_force { 0.5 } else { 0.0 };
            program.at_most(push.clone() * drive.recip() + gain(index) * fading, 1.0);
            program.at_most(push.clone() * -f64::from(here.braking).recip(), BRAKING_SHARE);
            program.in_circle(
                (now.clone() * curvature + bend * square) * f64::from(holding(level, station, model.gravity())).recip(),
                push * f64::from(if then < square { here.retardation } else { here.traction }).recip(),
                now * -f64::from(lie.lightness) + f64::from(lie.level),
            );
        }
        program
    }
}

/// The same bounds, or their middle where they cross.
pub(super) fn opened((least, most): (f64, f64)) -> (f64, f64) {
    let middle = 0.5 * (least + most);
    (least.min(middle - LEAST_PLAY), most.max(middle + LEAST_PLAY))
}

/// The change of curvature at a point. Moving into a bend tightens it, of which `tightening` is counted.
fn bending(draft: &Draft, index: usize, tightening: f64) -> Linear {
    let (Some(before), Some(after)) = (draft.step(index, -1), draft.step(index, 1)) else { return Linear::default() };
    let (offset, curvature) = (Linear::unknown, f64::from(draft.stations[index].curvature));
    (offset(before) + offset(after) - offset(index) * 2.0) * draft.spacing.powi(-2)
        + offset(index) * (tightening * curvature * curvature)
}

/// The moves to the left, within `bounds`, that leave the least squared curvature. A metre's move costs as much as
/// a curvature of `pull`.
pub(super) fn straightest(draft: &Draft, bounds: &[(f64, f64)], pull: f64) -> Option<Vec<f64>> {
    /// Curvatures are counted in units of one over this many spacings, which keeps the costs near 1.
    const RADIUS_SPACINGS: f64 = 30.0;
    let (mut program, weight) = (Program::new(draft.len()), (RADIUS_SPACINGS * draft.spacing).powi(2));
    for (index, (station, &bounds)) in draft.stations.iter().zip(bounds).enumerate() {
        program.within(Linear::unknown(index), bounds);
        // A tighter bend is also shorter, which takes back half of its cost.
        program.cost_square(bending(draft, index, 0.5) + f64::from(station.curvature), weight);
        program.cost_square(Linear::unknown(index) * pull, weight);
    }
    program.solve()
}
