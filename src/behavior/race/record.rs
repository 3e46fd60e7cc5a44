//! Serde for [`Race`]: its orders and its count of the race, with its line by name.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::branching::PitStop;
use super::run::{Phase, Run};
use super::{Race, Racer};
use crate::behavior::MOST_LAPS;
use crate::behavior::registry::{Shared, shared};
use crate::context::{LapCount, Target};
use crate::racing::{RacingLine, Spot};

/// How far a race had got when it was saved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tally {
    pub distance: f64,
    pub started_at: f64,
    pub laps_done: u32,
    pub lap_began: f64,
    pub mistakes_made: u32,
    pub finished: bool,
    pub parked: bool,
    /// The index of the branch that it is making for.
    #[serde(default)]
    pub fork: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    line: String,
    laps: Option<u32>,
    racer: Racer,
    rival: Option<Target>,
    #[serde(default)]
    start: Option<f64>,
    #[serde(default)]
    spots: Vec<Spot>,
    #[serde(default)]
    pit: Option<PitStop>,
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
        let progress = self.run.as_deref().map(|run: &Run| Tally {
            distance: run.marshal.distance,
            started_at: run.started_at,
            laps_done: run.laps_done,
            lap_began: run.lap_began,
            mistakes_made: run.form.mistakes_made,
            finished: run.parking.is_some(),
            parked: run.phase == Phase::Parked,
            fork: run.route.fork,
        });
        let Self { laps, racer, rival, start, pit, .. } = *self;
        Written { line, laps, racer, rival, start, spots: self.spots.to_vec(), pit, progress: progress.or(self.tally) }
            .serialize(to)
    }
}

impl<'de> Deserialize<'de> for Race {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Written { line, laps, racer, rival, start, spots, pit, progress: tally } = Written::deserialize(from)?;
        let line = (shared(|shared| shared.registry.lines.get(&line).cloned()).flatten())
            .ok_or_else(|| de::Error::custom(format!("racing line {line:?} is not in the registry")))?;
        if !tally.is_none_or(|tally| tally.is_sane(&line)) {
            return Err(de::Error::custom("progress: is more than any car could have made"));
        }
        let placed =
            |pit: PitStop| PitStop::new(&line, pit.at, pit.seconds).map(|found| found.with_stopped(pit.has_stopped));
        let pit = pit.map(placed).transpose().map_err(de::Error::custom)?;
        Ok(Self { laps, racer, rival, start, spots: spots.into(), pit, tally, ..Self::new(&line) })
    }
}

impl Tally {
    pub fn is_sane(&self, line: &RacingLine) -> bool {
        self.laps_done.max(self.mistakes_made) <= MOST_LAPS
            && self.distance.abs() + self.started_at.abs() <= f64::from(MOST_LAPS) * f64::from(line.length())
            && self.lap_began.is_finite()
    }
}

impl From<LapCount> for Tally {
    fn from(LapCount { distance, started_at, laps_done, lap_began, .. }: LapCount) -> Self {
        Self {
            distance,
            started_at,
            laps_done,
            lap_began,
            mistakes_made: 0,
            finished: false,
            parked: false,
            fork: None,
        }
    }
}
