//! Serde for [`Race`]: its orders and its count of the race, with its line by name.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Phase, Race, Racer, Run};
use crate::behavior::MOST_LAPS;
use crate::behavior::registry::{Shared, shared};
use crate::context::{Context, Target};
use crate::racecraft::bay::Bay;
use crate::racecraft::stint::Whereabouts;
use crate::racing::Odometer;

/// How far a race had got when it was saved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tally {
    distance: f64,
    started_at: f64,
    laps_done: u32,
    lap_began: f64,
    pub mistakes_made: u32,
    pub finished: bool,
    parked: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    line: String,
    laps: Option<u32>,
    racer: Racer,
    rival: Option<Target>,
    progress: Option<Tally>,
}

/// Only a [`SavedGame`](crate::SavedGame) can name its line, so anywhere else this is an error.
impl Serialize for Race {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let name = |Shared { registry, .. }: &mut Shared| {
            registry.lines.iter().find(|(_, line)| **line == self.line).map(|(name, _)| name.clone())
        };
        let unnamed = || ser::Error::custom("a race's line needs `Registry::with_racing_line`");
        let line = shared(name).flatten().ok_or_else(unnamed)?;
        let progress = self.run.as_deref().map(|run| Tally {
            distance: run.odometer.distance,
            started_at: run.started_at,
            laps_done: run.laps_done,
            lap_began: run.lap_began,
            mistakes_made: run.form.mistakes_made,
            finished: run.parking.is_some(),
            parked: run.phase == Phase::Parked,
        });
        let Self { laps, racer, rival, .. } = *self;
        Written { line, laps, racer, rival, progress: progress.or(self.tally) }.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Race {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Written { line, laps, racer, rival, progress: tally } = Written::deserialize(from)?;
        let line = (shared(|shared| shared.registry.lines.get(&line).cloned()).flatten())
            .ok_or_else(|| de::Error::custom(format!("racing line {line:?} is not in the registry")))?;
        let farthest = f64::from(MOST_LAPS) * f64::from(line.length());
        let is_sane = |tally: Tally| {
            tally.laps_done.max(tally.mistakes_made) <= MOST_LAPS
                && tally.distance.abs() + tally.started_at.abs() <= farthest
                && tally.lap_began.is_finite()
        };
        if !tally.is_none_or(is_sane) {
            return Err(de::Error::custom("progress: is more than any car could have made"));
        }
        Ok(Self { laps, racer, rival, tally, ..Self::new(&line) })
    }
}

impl Race {
    /// Where the car is in the race: after the laps that it had done, if it has been restored.
    pub(super) fn first_reading(&self, context: &Context) -> Odometer {
        let (at, facing) = (context.motion.centre, context.motion.pose.facing);
        let Some(tally) = self.tally else { return Odometer::new(&self.line, at, facing) };
        let mut odometer = Odometer::reading(&self.line, tally.distance);
        odometer.advance(&self.line, at, facing);
        odometer
    }

    /// Carries a restored race's count into its new run.
    pub(super) fn resume(&self, mut run: Run, context: &Context) -> Run {
        let Some(tally) = self.tally else { return run };
        (run.started_at, run.laps_done, run.lap_began) = (tally.started_at, tally.laps_done, tally.lap_began);
        run.form.mistakes_made = tally.mistakes_made;
        if tally.finished {
            let car = Whereabouts { context, racing: &self.line, odometer: &run.odometer };
            let bay = Bay::after(car, run.odometer.distance);
            run.parking = Some((bay, bay.place(car, &[])));
        }
        if tally.parked {
            run.enter(Phase::Parked);
        }
        run
    }
}
