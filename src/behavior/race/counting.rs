//! The laps of a race: beginning their count, keeping it, and taking it up again.

use super::Race;
use super::branching::Route;
use super::record::Tally;
use super::run::{Phase, RESTING_SPEED, Run};
use crate::context::{Context, EventKind, LapCount, Progress, Proposal, Status};
use crate::control::Intent;
use crate::racecraft::bay::Bay;
use crate::racing::{Marshal, Odometer, RacingLine};

/// A sedan is reckoned to back to a checkpoint at this many m/s. It aims this many lengths behind.
const BACKING_SPEED: f32 = 4.0;
const BACKING_LENGTHS: f32 = 4.0;

impl Race {
    /// Where the finish is, in metres of the race.
    fn finish(&self) -> f64 {
        let laps = if self.line.is_loop() { self.laps.map_or(f64::INFINITY, f64::from) } else { 1.0 };
        laps * f64::from(self.line.length())
    }

    /// A run from where the car is: after the laps that it had done, if it has been restored or was called away.
    pub(super) fn begin(&self, context: &Context) -> Run {
        let (at, facing) = (context.motion.centre, context.motion.pose.facing);
        let count = context.mind.racing.as_ref().and_then(|racing| racing.count);
        let resumed =
            count.filter(|count| count.lap_length == self.line.length() && self.start.is_none()).map(Tally::from);
        let tally = self.tally.or(resumed.filter(|tally| tally.is_sane(&self.line)));
        let mut marshal = tally.map_or_else(
            || Marshal::new(Odometer::new(&self.line, at, facing)),
            |tally| Marshal::resumed(&self.line, tally.distance),
        );
        marshal.advance(&self.line, (at, facing), |_| {});
        let mut run = Run::new(marshal, Route::new(&self.line, &marshal, context), self.pace(), context);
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

    pub(super) fn keep_count(&self, run: &mut Run, context: &mut Context) {
        let (motion, is_racing) = (context.motion, run.parking.is_none());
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
        let count = LapCount { lap_length: self.line.length(), distance, started_at, laps_done, lap_began };
        context.mind.racing.get_or_insert_default().count = run.parking.is_none().then_some(count);
    }
}

impl Run {
    /// Backs down its own side of the track, if it has just missed a checkpoint. From further on, a lap is quicker.
    pub(super) fn go_back(&mut self, racing: &RacingLine, context: &Context) -> Option<Proposal> {
        let (Odometer { distance, place, .. }, spec) = (self.marshal.odometer, context.spec());
        let seconds = (distance - self.marshal.distance) as f32 / (BACKING_SPEED * context.core.ability.speed_scale);
        if self.marshal.missed.is_none() || self.parking.is_some() || racing.is_loop() && seconds > racing.lap_time() {
            return None;
        }
        self.enter(Phase::Stranded);
        if context.motion.speed > RESTING_SPEED * context.core.ability.speed_scale {
            return Some(Proposal::Stop(Status::Waiting));
        }
        let station = racing.line().at(place.along - BACKING_LENGTHS * spec.length);
        let verge = if place.offset > 0.5 * (station.left - station.right) { station.left } else { -station.right };
        let aim = station.pose.offset(0.0, verge - (0.5 * spec.width).copysign(verge));
        Some(Intent::towards(racing.up().point(aim, station.height), -context.max_speed()).into())
    }

    fn look_for_a_bay(&mut self, context: &Context) {
        let car = self.route.whereabouts(context, 0.0);
        let bay = Bay::after(car, car.odometer.distance);
        self.parking = Some((bay, bay.place(car, &[])));
    }
}
