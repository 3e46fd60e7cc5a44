//! Where another car will be: by its word if it gives one, and else by its habits.

use super::habits::Habits;
use super::rivals::Rival;
use super::sketch::{CELLS, Cells, Row};
use super::stint::Whereabouts;
use crate::racing::Lane;
use crate::traffic::Announcement;

/// Lines are played out in so many moments of this many seconds.
pub(super) const MOMENTS: usize = 36;
pub(super) const MOMENT: f32 = 0.25;
/// An announced line is read in every this many cells.
const READING_CELLS: f32 = 2.0;
/// A car that is off its line is back on it in this many seconds. One that drifts may go on for the second figure.
const RETURN_TIME: f32 = 1.5;
const DRIFT_TIME: f32 = 1.0;

pub(super) struct Forecast<'a> {
    pub rival: Rival<'a>,
    /// Its centre is between these offsets from the racing line in each cell. They cross where nothing is known.
    pub right: Row,
    pub left: Row,
    /// Where between them it is likeliest to be, if it gives no word.
    pub likely: Row,
    /// At each moment: the metres from where we are now, and its speed along the racing line.
    pub moments: [(f32, f32); MOMENTS],
}

impl<'a> Forecast<'a> {
    pub fn new(car: Whereabouts, cells: &Cells, rival: Rival<'a>, habits: Option<&Habits>) -> Self {
        let mut forecast = Self {
            rival,
            right: [rival.offset; CELLS],
            left: [rival.offset; CELLS],
            likely: [rival.offset; CELLS],
            moments: [(rival.ahead, 0.0); MOMENTS],
        };
        match (rival.word().filter(|_| rival.is_racing), habits) {
            (Some(word), _) => forecast.take_word(car, cells, word),
            (None, Some(habits)) if rival.is_racing => forecast.go_by(car, cells, habits),
            _ => {}
        }
        forecast
    }

    fn take_word(&mut self, car: Whereabouts, cells: &Cells, word: &Announcement) {
        let (racing, here, rival) = (car.racing.line(), car.odometer.place.along, self.rival);
        let start = word.line.project(rival.actor.body.centre.at, word.along);
        let (mut speeds, mut stretches) = ([rival.speed; CELLS], [1.0; CELLS]);
        let (mut along, mut last) = (start.along, (rival.ahead, rival.offset - start.offset, rival.speed));
        let mut cell = if rival.ahead < cells.ahead(0) { 0 } else { cells.at(rival.ahead) + 1 };
        let stride = READING_CELLS * cells.step;
        while cell < CELLS && along + stride < word.line.length() {
            along += stride;
            let station = word.line.at(along);
            let place = racing.project(station.pose.at, here + last.0 + stride);
            let next =
                (last.0 + racing.between(here + last.0, place.along), place.offset, station.speed.min(station.limit));
            // From here on it is on another branch.
            if next.0 <= last.0 || place.offset.abs() > 2.0 * (place.station.left + place.station.right) {
                break;
            }
            while cell < CELLS && cells.ahead(cell) <= next.0 {
                let share = (cells.ahead(cell) - last.0) / (next.0 - last.0);
                let offset = last.1 + (next.1 - last.1) * share;
                let astray =
                    start.offset * (1.0 - (cells.ahead(cell) - rival.ahead) / (RETURN_TIME * rival.speed)).max(0.0);
                (self.right[cell], self.left[cell]) = (offset + astray.min(0.0), offset + astray.max(0.0));
                (speeds[cell], stretches[cell]) = (next.2, stride / (next.0 - last.0));
                cell += 1;
            }
            last = next;
        }
        self.right[cell..].fill(f32::INFINITY);
        self.left[cell..].fill(f32::NEG_INFINITY);
        speeds[cell..].fill(last.2);
        let engine = rival.actor.push / car.context.model().push(rival.actor.speed).max(f32::EPSILON);
        self.run(car, cells, (&speeds, &stretches), engine.min(2.0), f32::INFINITY);
    }

    fn go_by(&mut self, car: Whereabouts, cells: &Cells, habits: &Habits) {
        let (bounds, feats, rival) = (habits.placing.bounds(car), habits.feats(), self.rival);
        let present = Lane::place_or_beyond(car.racing.lanes(car.station(rival.ahead)), rival.offset);
        for cell in 0..CELLS {
            let lanes = car.racing.lanes(cells.station(cell));
            let (least, most) = bounds(cells.ahead(cell), Lane::place_or_beyond(lanes, 0.0));
            [self.right[cell], self.left[cell]] = [least, most].map(|place| Lane::Parallel(place).mix().dot(lanes));
            self.likely[cell] = Lane::Parallel(present).mix().dot(lanes).max(self.right[cell]).min(self.left[cell]);
            let seconds = (cells.ahead(cell) - rival.ahead) / rival.speed;
            if seconds < RETURN_TIME {
                let drifted = rival.offset + rival.drift * seconds.clamp(0.0, DRIFT_TIME);
                (self.right[cell], self.left[cell]) = (self.right[cell].min(drifted), self.left[cell].max(drifted));
            }
        }
        // Its cornering has been measured against the racing line's bends.
        let run = cells.drive([0.0; CELLS], feats.cornering, feats.braking * car.context.core.ability.full_braking);
        self.run(car, cells, (&run.speeds, &run.stretches), feats.engine, habits.top_speed());
    }

    fn run(&mut self, car: Whereabouts, cells: &Cells, (speeds, stretches): (&Row, &Row), engine: f32, top: f32) {
        let (model, mut ahead, mut speed) = (car.context.model(), self.rival.ahead, self.rival.actor.speed);
        for moment in &mut self.moments {
            *moment = (ahead, speed);
            let push = engine * (model.push(speed) + model.drag(speed)) - model.drag(speed);
            let least = speed - self.rival.actor.braking * MOMENT;
            let allowed = if ahead < cells.ahead(0) { speed } else { cells.read(speeds, ahead + speed * MOMENT) };
            let next = allowed.min(speed + push * MOMENT).min(top).max(least).max(0.0);
            (ahead, speed) = (ahead + 0.5 * (speed + next) * MOMENT / stretches[cells.at(ahead)], next);
        }
    }
}
