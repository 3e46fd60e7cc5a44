//! The laps of a race: beginning their count, keeping it, and taking it up again.

use super::Race;
use super::branching::Route;
use super::record::Tally;
use super::run::{Phase, Run};
use crate::context::{Context, EventKind, LapCount, Progress};
use crate::racecraft::bay::Bay;
use crate::racing::{Marshal, Odometer};

/// A car may get this many times as far round the track as it drives.
const AWAY_SLACK: f64 = 1.1;

impl Race {
    /// Where the finish is, in metres of the race.
    pub(super) fn finish(&self) -> f64 {
        let laps = if self.line.is_loop() { self.laps.map_or(f64::INFINITY, f64::from) } else { 1.0 };
        laps * f64::from(self.line.length())
    }

    /// A run from where the car is: after the laps that it had done, if it has been restored or was called away.
    pub(super) fn begin(&self, context: &Context) -> Run {
        let (at, facing) = (context.motion.centre, context.motion.pose.facing);
        let count = context.mind.racing.as_ref().and_then(|racing| racing.count);
        let resumed = count.filter(|count| count.lap_length == self.line.length() && self.start.is_none());
        let resumed = resumed.map(|count| Tally { distance: self.distance_after(count, context), ..count.into() });
        let tally = self.tally.or(resumed.filter(|tally| tally.is_sane(&self.line)));
        let mut marshal = tally.map_or_else(
            || Marshal::new(Odometer::new(&self.line, at, facing)),
            |tally| Marshal::resumed(&self.line, tally.distance),
        );
        marshal.advance(&self.line, (at, facing), |_| {});
        let mut run = Run::new(
            marshal,
            Route::new(&self.line, &marshal, tally.and_then(|tally| tally.fork), context),
            self.pace(),
            context,
        );
        let Some(tally) = tally else { return run };
        (run.started_at, run.laps_done, run.lap_began) = (tally.started_at, tally.laps_done, tally.lap_began);
        run.form.mistakes_made = tally.mistakes_made;
        if tally.finished {
            run.look_for_a_bay(context);
        }
        if tally.parked {
            run.enter(Phase::Parked);
        }
        run
    }

    /// Where a car has got to that was called away: round the track if it has driven far enough for that.
    fn distance_after(&self, LapCount { distance, away, .. }: LapCount, context: &Context) -> f64 {
        let (lap, away) = (f64::from(self.line.length()), f64::from(away) * AWAY_SLACK);
        let here = Odometer::new(&self.line, context.motion.centre, context.motion.pose.facing).distance;
        let forward = (here - distance).rem_euclid(lap);
        let is_round = self.line.is_loop() && away > forward.max(0.5 * lap);
        if is_round { distance + forward + ((away - forward) / lap).floor() * lap } else { distance }
    }

    pub(super) fn keep_count(&self, run: &mut Run, context: &mut Context) {
        let (motion, is_racing) = (context.motion, run.parking.is_none());
        // Somebody has had the wheel for so long that the nearest lap may be the wrong one.
        let count = context.mind.racing.as_ref().and_then(|racing| racing.count);
        if let Some(count) =
            count.filter(|count| count.away > 0.4 * self.line.length() && count.distance == run.marshal.distance)
        {
            run.marshal = Marshal::resumed(&self.line, self.distance_after(count, context));
        }
        run.marshal.advance(&self.line, (motion.centre, motion.pose.facing), |event| {
            context.mind.events.extend(is_racing.then_some(event))
        });
        let (distance, next) = (run.marshal.distance, f64::from(run.laps_done + 1) * f64::from(self.line.length()));
        if distance >= next && is_racing {
            let late = ((distance - next) as f32 / motion.speed).max(0.0).min(context.step());
            let crossed = context.time() - f64::from(late);
            run.laps_done += 1;
            context.emit(EventKind::Lap { laps: run.laps_done, seconds: (crossed - run.lap_began) as f32 });
            run.lap_began = crossed;
        }
        if distance >= self.finish() && is_racing {
            run.look_for_a_bay(context);
        }
        let Run { started_at, laps_done, lap_began, .. } = *run;
        let remaining = if run.parking.is_some() { 0.0 } else { (self.finish() - distance) as f32 };
        context.mind.progress =
            Some(Progress { travelled: (distance - started_at) as f32, remaining, laps: laps_done });
        let count = LapCount { lap_length: self.line.length(), distance, started_at, laps_done, lap_began, away: 0.0 };
        context.mind.racing.get_or_insert_default().count = run.parking.is_none().then_some(count);
    }
}

impl Run {
    fn look_for_a_bay(&mut self, context: &Context) {
        let car = self.route.whereabouts(context, 0.0);
        let bay = Bay::after(car, car.odometer.distance);
        self.parking = Some((bay, bay.place(car, &[])));
    }
}
