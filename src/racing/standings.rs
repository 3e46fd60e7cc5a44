//! Who leads, by how much, and in what times.

mod saved;

pub use saved::SavedStandings;

use super::{Marshal, Odometer, RacingLine};
use crate::context::EventKind;
use crate::error::{Error, Result};
use crate::geometry::{OriginShift, Point, Shift, Vec2, checked_point};
use crate::traffic::DriverId;

/// Gaps are read from the times at this many marks in each sector.
/// Saved standings hold these marks, so another number needs another version of them.
const MARKS_PER_SECTOR: usize = 32;
const DEFAULT_SECTORS: usize = 3;
const MOST_SECTORS: usize = 100;

/// The timing of a race. It needs only positions, so a player's car is timed like any other.
///
/// `K` names a car: a [`DriverId`], or anything of the game's own.
#[derive(Clone, Debug)]
pub struct Standings<K = DriverId> {
    line: RacingLine,
    laps: u32,
    sectors: usize,
    /// The time of the start, and the seconds from then to the last update.
    clock: Option<(f64, f64)>,
    cars: Vec<Standing<K>>,
}

/// One car's race so far. Times are in seconds, from the start.
#[derive(Clone, Debug)]
pub struct Standing<K = DriverId> {
    car: K,
    marshal: Marshal,
    events: Vec<EventKind>,
    seen_at: f64,
    /// When it first reached each mark after the start.
    marks: Vec<f64>,
    lap_times: Vec<f32>,
    sector_times: Vec<f32>,
    finish_time: Option<f64>,
    position: usize,
    gap: f32,
    interval: f32,
}

impl<K: PartialEq> Standings<K> {
    /// For a race of `laps`, or of one run of an open stage, in three sectors of equal length.
    pub fn new(line: &RacingLine, laps: u32) -> Self {
        let laps = if line.is_loop() { laps.max(1) } else { 1 };
        Self { line: line.clone(), laps, sectors: DEFAULT_SECTORS, clock: None, cars: Vec::new() }
    }

    /// Afresh, with from 1 to 100 sectors.
    pub fn with_sectors(self, sectors: usize) -> Result<Self> {
        if !(1..=MOST_SECTORS).contains(&sectors) {
            return Err(Error::invalid("sectors", format!("must be from 1 to {MOST_SECTORS}, not {sectors}")));
        }
        Ok(Self { sectors, ..Self::new(&self.line, self.laps) })
    }

    /// Starts the clock at `time` seconds, in place of at the first update. It is too late once that has run.
    pub fn set_start(&mut self, time: f64) {
        if self.clock.is_none_or(|(_, run)| run == 0.0) && !time.is_nan() {
            self.clock = Some((time.clamp(f64::MIN, f64::MAX), 0.0));
        }
    }

    /// Takes in where the cars are at `time` seconds, on any clock. Call it at the start, and then after each step or
    /// few. A car that is left out keeps its last place, as does one with a position that is not a number.
    pub fn update(&mut self, time: f64, cars: impl IntoIterator<Item = (K, impl Into<Point>)>) -> Result<()> {
        let (began, before) = self.clock.unwrap_or((time, 0.0));
        let now = if before == 0.0 && time < began { 0.0 } else { time - began };
        if !time.is_finite() || !now.is_finite() || now < before {
            return Err(Error::invalid("time", format!("must be a number that does not go back, not {time}")));
        }
        self.clock = Some((began, now));
        self.cars.iter_mut().for_each(|car| car.events.clear());
        for (car, at) in cars {
            let Ok(at) = checked_point("position", at) else { continue };
            let at = self.line.up().plan(at.coords);
            let index = self.cars.iter().position(|known| known.car == car).unwrap_or_else(|| {
                self.cars.push(Standing::new(car, Odometer::new(&self.line, at, Vec2::zeros()), now));
                self.cars.len() - 1
            });
            let standing = &mut self.cars[index];
            if standing.finish_time.is_none() {
                let (from, Standing { marshal, events, .. }) = (standing.distance(), &mut *standing);
                marshal.advance(&self.line, (at, Vec2::zeros()), |event| events.push(event));
                standing.time(from, now, f64::from(self.line.length()), (self.sectors, self.laps));
            }
        }
        self.rank();
        Ok(())
    }

    fn rank(&mut self) {
        let finish = |car: &Standing<K>| car.finish_time.unwrap_or(f64::INFINITY);
        self.cars.sort_by(|a, b| finish(a).total_cmp(&finish(b)).then(b.distance().total_cmp(&a.distance())));
        let mark = f64::from(self.line.length()) / (self.sectors * MARKS_PER_SECTOR) as f64;
        for index in 0..self.cars.len() {
            let behind = |ahead: usize| self.cars[index].behind(&self.cars[ahead], mark);
            let (gap, interval) = if index == 0 { (0.0, 0.0) } else { (behind(0), behind(index - 1)) };
            let car = &mut self.cars[index];
            (car.position, car.gap, car.interval) = (index + 1, gap, interval);
        }
    }

    /// Every car, the leader first.
    pub fn order(&self) -> &[Standing<K>] {
        &self.cars
    }

    /// One car, if it has been seen.
    pub fn of(&self, car: &K) -> Option<&Standing<K>> {
        self.cars.iter().find(|known| known.car == *car)
    }

    /// Takes a car out of the race.
    pub fn remove(&mut self, car: &K) {
        self.cars.retain(|known| known.car != *car);
        self.rank();
    }

    /// Whether there are cars, and all have finished.
    pub fn is_over(&self) -> bool {
        self.cars.last().is_some_and(|last| last.finish_time.is_some())
    }
}

impl<K> Standing<K> {
    fn new(car: K, odometer: Odometer, seen_at: f64) -> Self {
        let (marks, lap_times, sector_times) = Default::default();
        let (finish_time, position, gap, interval) = Default::default();
        Self {
            car,
            marshal: Marshal::new(odometer),
            events: Vec::new(),
            seen_at,
            marks,
            lap_times,
            sector_times,
            finish_time,
            position,
            gap,
            interval,
        }
    }

    /// Notes the marks that it has passed since it was at `from`.
    fn time(&mut self, from: f64, now: f64, lap: f64, (sectors, laps): (usize, u32)) {
        let (per_lap, to) = (sectors * MARKS_PER_SECTOR, self.marshal.distance);
        while self.finish_time.is_none() {
            let count = self.marks.len() + 1;
            let mark = lap * count as f64 / per_lap as f64;
            if mark > to {
                break;
            }
            let share = ((mark - from) / (to - from).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let time = self.seen_at + (now - self.seen_at) * share;
            self.marks.push(time);
            for (every, times) in [(MARKS_PER_SECTOR, &mut self.sector_times), (per_lap, &mut self.lap_times)] {
                if count.is_multiple_of(every) {
                    times.push((time - (count - every).checked_sub(1).map_or(0.0, |last| self.marks[last])) as f32);
                }
            }
            if self.lap_times.len() == laps as usize {
                (self.finish_time, self.marshal.distance) = (Some(time), mark);
            }
        }
        self.seen_at = self.finish_time.unwrap_or(now);
    }

    /// The seconds since `ahead` was where this car is, with marks `mark` metres apart.
    fn behind(&self, ahead: &Self, mark: f64) -> f32 {
        let passed = (self.distance() / mark) as usize;
        let at_mark = |count: usize| match count.checked_sub(1) {
            None => Some((0.0, 0.0)),
            Some(index) => ahead.marks.get(index).map(|&time| (count as f64 * mark, time)),
        };
        let latest = (ahead.distance(), ahead.seen_at);
        let (from, to) = (at_mark(passed).unwrap_or(latest), at_mark(passed + 1).unwrap_or(latest));
        let share = ((self.distance() - from.0) / (to.0 - from.0).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (self.seen_at - from.1 - (to.1 - from.1) * share).max(0.0) as f32
    }

    /// Which car it is.
    pub fn car(&self) -> &K {
        &self.car
    }

    /// Its place in the race: 1 for the leader.
    pub fn place(&self) -> usize {
        self.position
    }

    /// Metres along the racing line from the start, through all laps; negative on a grid behind the line.
    pub fn distance(&self) -> f64 {
        self.marshal.distance
    }

    /// What it did in the last update: `OffTrack`, `WrongWay` or `MissedCheckpoint`.
    pub fn events(&self) -> &[EventKind] {
        &self.events
    }

    /// Whether its centre is past an edge of the track and of every branch.
    pub fn is_off_track(&self) -> bool {
        self.marshal.is_off_track
    }

    /// Whether it is going the wrong way round.
    pub fn is_wrong_way(&self) -> bool {
        self.marshal.is_wrong_way
    }

    /// The index, in order round the track, of the checkpoint that it must go back for.
    pub fn missed_checkpoint(&self) -> Option<usize> {
        self.marshal.missed
    }

    /// The laps that it has finished.
    pub fn laps(&self) -> u32 {
        self.lap_times.len() as u32
    }

    /// How long ago the leader was where this car is.
    pub fn gap(&self) -> f32 {
        self.gap
    }

    /// How long ago the car one place ahead was where this car is.
    pub fn interval(&self) -> f32 {
        self.interval
    }

    /// The time of each finished lap. The first is from the grid.
    pub fn lap_times(&self) -> &[f32] {
        &self.lap_times
    }

    /// The least of them.
    pub fn best_lap(&self) -> Option<f32> {
        self.lap_times.iter().copied().reduce(f32::min)
    }

    /// The time of each finished sector, lap after lap.
    pub fn sector_times(&self) -> &[f32] {
        &self.sector_times
    }

    /// When it took the flag.
    pub fn finish_time(&self) -> Option<f64> {
        self.finish_time
    }
}

impl<K> Shift for Standings<K> {
    fn shift(&mut self, by: &mut OriginShift) {
        self.line.shift(by);
        self.cars.iter_mut().for_each(|car| car.marshal.shift(by));
    }
}
