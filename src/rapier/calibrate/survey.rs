//! Turns trials at many speeds into a vehicle's handling.

use super::bench::Rig;
use super::cornering::{Cornering, Trial};
use super::straight::{Brakes, Drive};
use super::turning::Steering;
use crate::error::Result;
use crate::geometry::Maths;
use crate::vehicle::by_speed::{KNOTS, interpolate, knot_speed};
use crate::vehicle::{Handling, Model, Quantity, VehicleSpec};

/// Where the lock runs out first, the tyres are taken to have this many times what it gives.
const BEYOND_LOCK: f32 = 1.12;
/// A pedal that gives this share of what it should has not found the tyres' limit.
const UNSATURATED: f32 = 0.92;
/// The lock falls with speed no faster than by this power of it.
const STEEPEST_FADE: f32 = -2.5;

/// Trials at rising speeds. There is at least one.
pub(super) struct Survey(pub Vec<Cornering>);

impl Survey {
    pub fn at(
        rig: &mut dyn Rig,
        trial: Trial,
        steering: &Steering,
        speeds: impl IntoIterator<Item = f32>,
    ) -> Result<Self> {
        let mut found: Vec<Cornering> = Vec::new();
        for speed in speeds {
            let cornering = trial.cornering(rig, speed, found.last().map_or(steering.lock, |last| last.lock))?;
            // A car may be unable to hold its speed in a turn.
            if found.last().is_none_or(|last| cornering.answer.speed > 1.05 * last.answer.speed) {
                found.push(cornering);
            }
        }
        Ok(Self(found))
    }

    /// The speeds, above a crawl and up to `highest`, at which a driver keeps its figures.
    pub fn speeds(steering: &Steering, highest: f32) -> impl Iterator<Item = f32> {
        let between = 1.5 * steering.speed..0.9 * highest;
        (0..KNOTS).map(knot_speed).filter(move |speed| between.contains(speed)).chain([highest])
    }

    fn table(&self, value: impl Fn(&Cornering) -> f32) -> Vec<(f32, f32)> {
        self.0.iter().map(|trial| (trial.answer.speed, value(trial))).collect()
    }

    /// What was measured nearest to `speed`, or at the next speed up where the tyres set the limit.
    pub fn near(&self, speed: f32) -> &Cornering {
        let distance = |index: &usize| (self.0[*index].answer.speed - speed).abs();
        let nearest = (0..self.0.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
        self.0[nearest..].iter().find(|trial| !trial.limit.at_lock).unwrap_or(&self.0[nearest])
    }

    /// The cornering that the tyres have, in m/s².
    fn grips(&self, typical: f32) -> Vec<(f32, f32)> {
        self.table(|trial| {
            match self.near(trial.answer.speed.max(if trial.limit.at_lock { typical } else { 0.0 })).limit {
                limit if limit.at_lock => BEYOND_LOCK * limit.most.max(trial.limit.most),
                limit => limit.most.max(trial.limit.most),
            }
        })
    }

    /// Steering that fades with speed goes on doing so above the last trial.
    fn locks(&self, steering: &Steering) -> Vec<(f32, f32)> {
        let mut locks = self.table(|trial| trial.lock);
        locks.retain(|&(speed, _)| speed > steering.speed);
        locks.insert(0, (steering.speed, steering.lock));
        if let [.., slower, last] = locks[..] {
            let fade = ((last.1 / slower.1).logarithm() / (last.0 / slower.0).logarithm()).clamp(STEEPEST_FADE, 0.0);
            let faster = (0..KNOTS).map(knot_speed).filter(|&speed| speed > last.0);
            locks.extend(faster.map(|speed| (speed, last.1 * (speed / last.0).raised_to(fade))));
        }
        locks
    }

    pub fn handling(
        &self,
        (spec, gravity): (&VehicleSpec, f32),
        steering: &Steering,
        (drive, traction): (&Drive, f32),
        brakes: &Brakes,
    ) -> Handling {
        let (model, mut handling) = (Model::new(spec, gravity), Handling::new());
        let (grips, by_spec) = (self.grips(model.typical_speed()), model.at(0.0));
        let grip = |speed: f32| interpolate(&grips, speed);
        // Tyres that a pedal did not saturate have at least what the spec says.
        let share = |got: f32, asked: f32, speed: f32, usual: f32| {
            (got / grip(speed)).max(if got > UNSATURATED * asked { usual / by_spec.cornering } else { 0.0 })
        };
        let strongest = drive.strongest();
        let traction = match traction.is_finite() {
            // Tyres that spin push no harder than they corner, however well a car pulls away on them.
            true => (traction / grip(drive.push_speed)).min(by_spec.traction / by_spec.cornering),
            false => share(strongest, strongest, drive.push_speed, by_spec.traction),
        };
        let braking = |&(speed, got): &(f32, f32)| (speed, share(got, brakes.full, speed, by_spec.retardation));
        let tables = [
            (Quantity::Lock, self.locks(steering)),
            (Quantity::SteeringLag, self.table(|trial| trial.answer.steering_lag)),
            (Quantity::Drift, self.table(|trial| trial.answer.drift)),
            (Quantity::Grip, grips.iter().map(|&(speed, grip)| (speed, grip / gravity)).collect()),
            (Quantity::Traction, grips.iter().map(|&(speed, _)| (speed, traction)).collect()),
            (Quantity::Braking, brakes.by_speed.iter().map(braking).collect()),
            (Quantity::Engine, drive.engine.clone()),
            (Quantity::Brakes, vec![(0.0, brakes.full)]),
            (Quantity::PedalLag, vec![(0.0, drive.lag)]),
        ];
        tables.into_iter().for_each(|(quantity, points)| handling.put(quantity, points, true));
        handling
    }
}
