//! Racing: the racing line when the track is clear, and a lane of it when it is not.

mod racer;
mod record;

pub use racer::Racer;

use super::Behavior;
use crate::context::Custody;
use crate::context::{Context, EventKind, Progress, Proposal, Status, Target};
use crate::geometry::{length, shifts};
use crate::racecraft::bay::Bay;
use crate::racecraft::rivals::Rival;
use crate::racecraft::stint::{Stint, Whereabouts};
use crate::racecraft::tactics::{Situation, Tactics};
use crate::racecraft::{UP_TO_SPEED, bay, rivals};
use crate::racing::{Lane, Odometer, RacingLine};
use racer::Form;

/// The seconds from one choice of lane to the next.
const THINK_INTERVAL: f32 = 0.2;
const LONGEST_GATHERING: f32 = 8.0;
/// A car whose nose has a cosine below this with the track has spun.
const SPUN: f32 = 0.5;
/// It then waits for cars that would arrive within this many seconds, but for no longer than the second figure.
const REJOINING_SECONDS: f32 = 5.0;
const LONGEST_WAIT: f32 = 15.0;
/// Below this many m/s, for a sedan, a car is at rest.
const RESTING_SPEED: f32 = 0.2;
/// It is parked within this many lengths of its place, or once it has been held up for this many seconds.
const PARKED_LENGTHS: f32 = 0.25;
const PARKED_SECONDS: f32 = 2.0;
/// A missed apex is that of the corner within this many seconds.
const CORNER_SECONDS: f32 = 4.0;

/// Races on a [`RacingLine`], from wherever the car stands.
///
/// It holds its lane off the grid, passes where it is quicker, leaves room for cars alongside, and waits for a gap
/// after a spin. It takes the finish at speed, pulls over clear of the racing line, and has then arrived. A circuit
/// is lapped for ever unless [`with_laps`](Self::with_laps) says otherwise.
#[derive(Clone, Debug)]
pub struct Race {
    line: RacingLine,
    laps: Option<u32>,
    racer: Racer,
    rival: Option<Target>,
    run: Option<Box<Run>>,
    /// What its run starts from, if it has been restored.
    tally: Option<record::Tally>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// Spun or off the track, and waiting for a gap.
    Stranded,
    /// Getting up to speed, from the grid or after a mishap.
    Gathering,
    Racing,
    Parked,
}

/// A race under way.
#[derive(Clone, Debug)]
struct Run {
    odometer: Odometer,
    started_at: f64,
    laps_done: u32,
    lap_began: f64,
    stint: Stint,
    tactics: Tactics,
    form: Form,
    phase: Phase,
    /// Seconds in this phase, since the last choice, and at rest after the finish.
    in_phase: f32,
    since_thought: f32,
    resting: f32,
    /// After the finish: the verge, and where on it to stop.
    parking: Option<(Bay, f64)>,
}

impl Race {
    /// Orders to race on `line`. The car may start up to half a lap before or after the start.
    pub fn new(line: &RacingLine) -> Self {
        Self { line: line.clone(), laps: None, racer: Racer::default(), rival: None, run: None, tally: None }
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

    /// Where the finish is, in metres of the race.
    fn finish(&self) -> f64 {
        let laps = if self.line.is_loop() { self.laps.map_or(f64::INFINITY, f64::from) } else { 1.0 };
        laps * f64::from(self.line.length())
    }

    fn start(&self, context: &Context) -> Run {
        let odometer = self.first_reading(context);
        Run {
            stint: Stint::begin(Whereabouts { context, racing: &self.line, odometer: &odometer }, self.pace()),
            odometer,
            started_at: odometer.distance,
            laps_done: 0,
            lap_began: context.time(),
            tactics: Tactics::default(),
            form: Form::default(),
            phase: Phase::Gathering,
            in_phase: 0.0,
            // The field does not all think in one tick.
            since_thought: (context.id().slot % 8) as f32 / 8.0 * THINK_INTERVAL,
            resting: 0.0,
            parking: None,
        }
    }

    fn keep_count(&self, run: &mut Run, context: &mut Context) {
        run.odometer.advance(&self.line, context.motion.centre, context.motion.pose.facing);
        let (distance, next) = (run.odometer.distance, f64::from(run.laps_done + 1) * f64::from(self.line.length()));
        if distance >= next && run.parking.is_none() {
            let late = ((distance - next) as f32 / context.motion.speed).max(0.0).min(context.step());
            let crossed = context.time() - f64::from(late);
            run.laps_done += 1;
            context.emit(EventKind::Lap { laps: run.laps_done, seconds: (crossed - run.lap_began) as f32 });
            run.lap_began = crossed;
        }
        if distance >= self.finish() && run.parking.is_none() {
            let car = Whereabouts { context, racing: &self.line, odometer: &run.odometer };
            let bay = Bay::after(car, distance);
            run.parking = Some((bay, bay.place(car, &[])));
        }
        let remaining = if run.parking.is_some() { 0.0 } else { (self.finish() - distance) as f32 };
        context.mind.progress =
            Some(Progress { travelled: (distance - run.started_at) as f32, remaining, laps: run.laps_done });
    }

    fn think(&self, run: &mut Run, context: &mut Context) {
        let seconds = std::mem::take(&mut run.since_thought);
        run.form.watch_rival(context, &self.line, self.rival, run.odometer.distance);
        if run.phase == Phase::Racing && run.parking.is_none() {
            run.form.err(context, &self.racer, &self.line, run.odometer.place.along, seconds);
        }
        let odometer = run.odometer;
        let car = Whereabouts { context, racing: &self.line, odometer: &odometer };
        let rivals = rivals::around(car, &run.stint);
        run.review_phase(car, &rivals);
        run.stint.renew(car, run.form.pace(&self.racer));
        let situation =
            Situation { car, stint: &run.stint, rivals: &rivals, aggression: self.racer.aggression, seconds };
        let verge = run.parking.as_mut().and_then(|(bay, place)| {
            bay.keep_to_the_ground(car);
            *place = bay.place(car, &rivals);
            bay.lane(car)
        });
        let wide = || run.form.runs_wide().then(|| Lane::Half(-car.inside(CORNER_SECONDS * car.speed())));
        let lane = match (run.phase, verge) {
            (Phase::Racing | Phase::Gathering, Some(verge)) => {
                run.tactics.lifting_to = None;
                let bars_the_verge = |lane: &Lane| !matches!(*lane, Lane::Half(side) if verge == Lane::Parallel(side));
                run.tactics.leave_room(&situation).filter(bars_the_verge).unwrap_or(verge)
            }
            (Phase::Racing, None) => run.tactics.choose(&situation).or_else(wide).unwrap_or(Lane::Racing),
            _ => return,
        };
        if lane != run.stint.shape.lane && !context.mind.terrain.nears_jump {
            run.stint.change_lane(car, lane);
        }
    }
}

impl Run {
    fn enter(&mut self, phase: Phase) {
        (self.phase, self.in_phase, self.tactics) = (phase, 0.0, Tactics::default());
    }

    fn review_phase(&mut self, car: Whereabouts, rivals: &[Rival]) {
        let (motion, place) = (car.context.motion, &car.odometer.place);
        let spun = motion.pose.facing.dot(&place.station.pose.facing) < SPUN;
        let is_slow = car.speed() < UP_TO_SPEED * self.stint.speed_at(0.0);
        let is_off = place.offset > place.station.left || -place.offset > place.station.right;
        match self.phase {
            Phase::Racing if spun || is_off && is_slow => self.enter(Phase::Stranded),
            Phase::Gathering if spun || is_off => {}
            Phase::Gathering if rivals.is_empty() || !is_slow || self.in_phase > LONGEST_GATHERING => {
                self.enter(Phase::Racing);
            }
            Phase::Stranded => {
                let sliding = spun && length(motion.velocity) > RESTING_SPEED * car.context.core.ability.speed_scale;
                let comes = |rival: &Rival| {
                    !rival.actor.is_standing() && (rival.gap < 0.0 || rival.meets_in(0.0) < REJOINING_SECONDS)
                };
                if !sliding && !rivals.iter().any(comes) || self.in_phase > LONGEST_WAIT {
                    self.stint = Stint::begin(car, self.stint.pace);
                    self.enter(Phase::Gathering);
                }
            }
            _ => {}
        }
    }

    fn drive(&mut self, context: &Context) -> Proposal {
        let ability = &context.core.ability;
        let stop = self.parking.map_or(f32::INFINITY, |(_, place)| (place - self.odometer.distance).max(0.0) as f32);
        let at_rest = context.motion.speed.abs() < RESTING_SPEED * ability.speed_scale;
        self.resting = if at_rest && self.parking.is_some() { self.resting + context.step() } else { 0.0 };
        let held_up = self.resting > PARKED_SECONDS && self.phase != Phase::Stranded;
        if at_rest && stop < PARKED_LENGTHS * context.spec().length || held_up {
            self.enter(Phase::Parked);
        }
        match self.phase {
            Phase::Parked => Proposal::Stop(Status::Arrived),
            Phase::Stranded => Proposal::Stop(Status::Waiting),
            Phase::Gathering | Phase::Racing => {
                let intent = context.follow(&self.stint.line, self.stint.place, stop);
                let slowing = (2.0 * bay::BRAKING_SHARE * ability.braking * stop).sqrt();
                let lifting = self.tactics.lifting_to.filter(|_| !context.mind.terrain.nears_jump);
                let speed = intent.speed.min(slowing).min(lifting.unwrap_or(f32::INFINITY));
                intent.with_speed(speed).into()
            }
        }
    }
}

impl Behavior for Race {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let is_new = self.run.is_none();
        let mut run = self.run.take().unwrap_or_else(|| Box::new(self.resume(self.start(context), context)));
        if run.phase != Phase::Parked {
            self.keep_count(&mut run, context);
            // Recovery hands the car back on the line that it was given.
            if context.mind.custody == Custody::Moved && !is_new {
                let car = Whereabouts { context, racing: &self.line, odometer: &run.odometer };
                run.stint = Stint::begin(car, run.stint.pace);
                run.enter(if car.speed() < UP_TO_SPEED * run.stint.speed_at(0.0) {
                    Phase::Stranded
                } else {
                    Phase::Gathering
                });
            }
            run.stint.advance(context);
            (run.in_phase, run.since_thought) = (run.in_phase + context.step(), run.since_thought + context.step());
            if run.since_thought >= THINK_INTERVAL && context.mind.custody != Custody::Diverted {
                self.think(&mut run, context);
            }
        }
        let proposal = run.drive(context);
        self.run = Some(run);
        proposal
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some_and(|current| {
            (&current.line, current.laps, current.racer, current.rival)
                == (&self.line, self.laps, self.racer, self.rival)
        })
    }

    shifts_origin_of!(line, rival, run);
}

shifts!(Run: odometer, stint, form);
