//! A race's timing, to keep in a saved game.

use serde::{Deserialize, Serialize};

use super::{MARKS_PER_SECTOR, Standing, Standings};
use crate::error::{Error, Result};
use crate::racing::{Marshal, Odometer, RacingLine};
use crate::traffic::DriverId;

const VERSION: u32 = 1;

/// [`Standings`] without their line, for serde.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedStandings<K = DriverId> {
    version: u32,
    laps: u32,
    sectors: usize,
    clock: Option<(f64, f64)>,
    cars: Vec<Times<K>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Times<K> {
    car: K,
    distance: f64,
    seen_at: f64,
    marks: Vec<f64>,
}

impl<K: Clone + PartialEq> Standings<K> {
    /// Every time so far, to keep beside a [`SavedGame`](crate::SavedGame).
    pub fn to_saved(&self) -> SavedStandings<K> {
        let times = |Standing { car, marshal, seen_at, marks, .. }: &Standing<K>| Times {
            car: car.clone(),
            distance: marshal.distance,
            seen_at: *seen_at,
            marks: marks.clone(),
        };
        let Self { laps, sectors, clock, .. } = *self;
        SavedStandings { version: VERSION, laps, sectors, clock, cars: self.cars.iter().map(times).collect() }
    }

    /// Goes on timing a saved race, on the same line and the same clock.
    pub fn restore(saved: &SavedStandings<K>, line: &RacingLine) -> Result<Self> {
        let refusal = |cause: String| Err(Error::invalid("saved standings", cause));
        if saved.version != VERSION {
            return refusal(format!("version {} is not supported: this release reads {VERSION}", saved.version));
        }
        let mut standings = Self { clock: saved.clock, ..Self::new(line, saved.laps).with_sectors(saved.sectors)? };
        let (per_lap, lap) = (saved.sectors * MARKS_PER_SECTOR, f64::from(line.length()));
        for (index, Times { car, distance, seen_at, marks }) in saved.cars.iter().enumerate() {
            let laps_marked = marks.len() as f64 / per_lap as f64;
            let is_sane = (-f64::from(u16::MAX) * lap..=(laps_marked + 1.0) * lap).contains(distance)
                && laps_marked <= f64::from(standings.laps)
                && marks.iter().chain([seen_at]).all(|time| time.is_finite());
            if !is_sane {
                return refusal(format!("the times of car {index} do not fit this line"));
            }
            let spans = |every: usize| {
                let ends = marks.iter().skip(every - 1).step_by(every);
                ends.scan(0.0, |began, &end| Some((end - std::mem::replace(began, end)) as f32)).collect()
            };
            standings.cars.push(Standing {
                marks: marks.clone(),
                lap_times: spans(per_lap),
                sector_times: spans(MARKS_PER_SECTOR),
                finish_time: marks.last().copied().filter(|_| laps_marked == f64::from(standings.laps)),
                marshal: Marshal::resumed(line, *distance),
                ..Standing::new(car.clone(), Odometer::reading(line, *distance), *seen_at)
            });
        }
        standings.rank();
        Ok(standings)
    }
}
