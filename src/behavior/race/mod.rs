//! Racing: the racing line when the track is clear, and the best line past the others when it is not.

mod backing;
mod branching;
mod counting;
mod racer;
mod record;
mod run;

use std::sync::Arc;

pub use racer::Racer;

use super::Behavior;
use crate::context::{Context, Proposal, Status, Target};
use crate::error::Result;
use crate::geometry::Point;
use crate::racing::{RacingLine, Spot};
use branching::PitStop;
use racer::Form;
use run::Run;

/// Races on a [`RacingLine`], from wherever the car stands.
///
/// It holds its lane off the grid, follows closely, passes where it is quicker, leaves room for cars alongside, and
/// waits for a gap after a spin. It takes the finish at speed, pulls over clear of the racing line, and has then arrived.
/// A circuit is lapped for ever unless [`with_laps`](Self::with_laps) says otherwise.
#[derive(Clone, Debug)]
pub struct Race {
    line: RacingLine,
    laps: Option<u32>,
    racer: Racer,
    rival: Option<Target>,
    start: Option<f64>,
    spots: Arc<[Spot]>,
    pit: Option<PitStop>,
    run: Option<Box<Run>>,
    /// What its run starts from, if it has been restored.
    tally: Option<record::Tally>,
}

impl Race {
    /// Orders to race on `line`. The car may start up to half a lap before or after the start.
    ///
    /// A driver whose unfinished race on that line was broken off by other orders takes it up with its laps, unless it
    /// has been teleported since, or these orders have a [start](Self::with_start).
    pub fn new(line: &RacingLine) -> Self {
        Self {
            line: line.clone(),
            laps: None,
            racer: Racer::default(),
            rival: None,
            start: None,
            spots: Arc::default(),
            pit: None,
            run: None,
            tally: None,
        }
    }

    /// Finishes after this many laps of a circuit.
    pub fn with_laps(self, laps: u32) -> Self {
        Self { laps: Some(laps), ..self }
    }

    /// With this skill and temper.
    pub fn with_racer(self, racer: Racer) -> Self {
        Self { racer, ..self }
    }

    /// Ties its [rubber band](Racer::rubber_band) to a car, usually the player's.
    pub fn with_rival(self, rival: impl Into<Target>) -> Self {
        Self { rival: Some(rival.into()), ..self }
    }

    /// Holds the car until the fleet's [time](crate::Drivers::time) is this many seconds, when its first lap begins.
    pub fn with_start(mut self, time: f64) -> Self {
        self.set_start(time);
        self
    }

    /// Moves the [start](Self::with_start), as from `f64::INFINITY` to the moment when the lights go out. It is too late
    /// once the car is away.
    pub fn set_start(&mut self, time: f64) {
        self.start = Some(if time.is_nan() { f64::MAX } else { time.clamp(f64::MIN, f64::MAX) });
    }

    /// Replaces the pads, pick-ups and hazards that it knows of, at any tick. Many racers can share one list.
    pub fn set_spots(&mut self, spots: impl Into<Arc<[Spot]>>) {
        self.spots = spots.into();
    }

    /// The [spots](Self::set_spots) that it knows of.
    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }

    /// Has it take the [pit lane](crate::racing::Branch::pit_lane) that `at` is in when it next can, and stand there for
    /// so many seconds; with 0 it drives through. Calling it again moves the stop, or changes what is left of it.
    /// A stop that would come after the finish is not made.
    pub fn pit(&mut self, at: impl Into<Point>, seconds: f32) -> Result<()> {
        let stop = PitStop::new(&self.line, at.into(), seconds)?;
        self.pit = Some(stop.with_stopped(self.pit.is_some_and(|pit| pit.has_stopped && pit.at == stop.at)));
        Ok(())
    }

    /// Calls off its [pit stop](Self::pit). A car that is in the lane drives through.
    pub fn cancel_pit(&mut self) {
        self.pit = None;
    }

    /// Whether it has a [pit stop](Self::pit) to make or to finish.
    pub fn is_pitting(&self) -> bool {
        self.pit.is_some()
    }

    /// The index of the [branch](RacingLine::with_branch) that it is on, in the order in which they were added.
    pub fn branch(&self) -> Option<usize> {
        self.run.as_ref()?.marshal.branch.map(|(index, _)| index)
    }

    /// The line that it races on.
    pub fn line(&self) -> &RacingLine {
        &self.line
    }

    /// How many laps it was told to drive.
    pub fn laps(&self) -> Option<u32> {
        self.laps
    }

    /// Changes the [`laps`](Self::laps), as when the flag falls for a lapped car. It is too late once it has finished.
    pub fn set_laps(&mut self, laps: Option<u32>) {
        self.laps = laps;
    }

    /// Its skill and temper.
    pub fn racer(&self) -> &Racer {
        &self.racer
    }

    /// The same, to change at any tick.
    pub fn racer_mut(&mut self) -> &mut Racer {
        &mut self.racer
    }

    /// Changes or removes its [rival](Self::with_rival).
    pub fn set_rival(&mut self, rival: Option<Target>) {
        self.rival = rival;
    }

    /// The share of its car's limit speeds that it is driving at, after skill, rubber band and any mistake.
    pub fn pace(&self) -> f32 {
        self.run.as_ref().map_or_else(|| Form::default().pace(&self.racer), |run| run.stint.pace)
    }

    /// How many [mistakes](Racer::mistakes) it has made.
    pub fn mistakes_made(&self) -> u32 {
        self.run.as_ref().map_or(self.tally.map_or(0, |tally| tally.mistakes_made), |run| run.form.mistakes_made)
    }

    /// Whether it has crossed the finish. It arrives later, when it has pulled over.
    pub fn has_finished(&self) -> bool {
        self.run.as_ref().map_or(self.tally.is_some_and(|tally| tally.finished), |run| run.parking.is_some())
    }
}

impl Behavior for Race {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        if self.run.is_none() && self.tally.is_none() && self.start.is_some_and(|start| context.time() < start) {
            return Proposal::Stop(Status::Waiting);
        }
        let is_new = self.run.is_none();
        let mut run = self.run.take().unwrap_or_else(|| Box::new(self.begin(context)));
        let proposal = self.advance(&mut run, is_new, context);
        self.run = Some(run);
        proposal
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some_and(|current| {
            (&current.line, current.laps, current.racer, current.rival, current.start)
                == (&self.line, self.laps, self.racer, self.rival, self.start)
                && self.pit.is_none()
                && (self.spots.is_empty() || self.spots == current.spots)
        })
    }

    shifts_origin_of!(line, rival, spots, pit, run);
}
