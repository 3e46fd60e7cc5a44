//! From a corridor to a route that the car can drive.
//!
//! The corridor is relaxed into a smooth forward line, which is then checked with the exact footprint. Wherever it
//! fails, at the start, a tight corner or the goal, a manoeuvre is spliced in.

mod band;
mod banded;
mod contacts;
mod corridor;
#[cfg(test)]
mod tests;
mod towing;
mod trip;

use std::ops::Range;
use std::task::Poll;

use band::Band;
use corridor::Corridor;
pub(crate) use corridor::Surroundings;
pub(crate) use trip::Trip;

use super::{Effort, Goal, Leg, Manoeuvre, ManoeuvreSearch, NoWay, Sample, spend};
use crate::geometry::{Maths, Vec2, Vec3, length};
use crate::vehicle::Folds;

/// Between the samples of a sedan's route, in metres.
const SPACING: f32 = 0.4;
/// The least gap that a sedan's line may leave, in metres, and the most of the lock that it may use.
const LEAST_GAP: f32 = 0.2;
const MOST_LOCK: f32 = 0.92;
/// With a gap of this many metres to run wide in, a slow car may use more.
const ROOMY_GAP: f32 = 1.5;
const ROOMY_LOCK: f32 = 0.99;
/// A corner of the car moves at most this many times as far as its axle.
const CORNER_TRAVEL: f32 = 1.5;
/// An end of the line is held to the car's facing if the corridor is within this many radians of that.
const MOST_SWING: f32 = 1.75;
/// In turning radii: how long before a flaw its manoeuvre begins, and how far after it the line may be joined.
const RUN_UP: f32 = 2.5;
const JOINS: [f32; 6] = [0.3, 0.8, 1.4, 2.0, 2.8, 3.6];
/// A forward leg of a manoeuvre is relaxed if it is longer than this many turning radii.
const SMOOTHED_RADII: f32 = 4.0;
/// A corner on the way that takes more legs than this is too tight, while there may be another way.
const MOST_LEGS_ON_THE_WAY: usize = 3;
/// The longest corridor, and the longest stretch that one manoeuvre may replace, in car lengths.
const MOST_LENGTHS: (f32, f32) = (50_000.0, 60.0);

/// Why a corridor gave no route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Misfit {
    /// The car cannot get past this point of the corridor.
    At(Vec3, NoWay),
    /// The route must begin with a manoeuvre, for which the car has to slow down first.
    TooFast,
}

#[derive(Clone, Debug)]
enum Stage {
    Surveying,
    Relaxing(Box<Band>),
    Checking(Box<Band>),
    Splicing,
    /// Searching for a way from the sample `from` past a flaw, to one of the samples `joins` or else to the goal.
    Mending {
        search: Box<ManoeuvreSearch>,
        from: usize,
        joins: Vec<usize>,
        flaw: Range<usize>,
    },
    /// Relaxing the legs that have manoeuvres in them, from this one on.
    Smoothing(usize, Option<Box<RouteFit>>),
    Done(Result<Vec<Leg>, Misfit>),
}

#[derive(Clone, Copy, Debug)]
struct Checked {
    sample: Sample,
    /// The place along the corridor that it stands for.
    along: f32,
    /// How far it is from being drivable; zero if it is.
    flaw: f32,
    /// Its gap and flaw without trailers, and the folds of those.
    alone: (f32, f32),
    folds: Folds,
}

/// The fitting of a route, which can be carried on over many ticks.
#[derive(Clone, Debug)]
pub(crate) struct RouteFit {
    trip: Trip,
    corridor: Corridor,
    /// `None` if no manoeuvre may be added.
    effort: Option<Effort>,
    stage: Stage,
    line: Vec<Checked>,
    spacing: f32,
    /// The line before this sample has gone into `runs`.
    spliced: usize,
    /// Legs whose samples are not yet evenly spaced.
    runs: Vec<Leg>,
    legs: Vec<Leg>,
    /// The legs that swerve round something at full lock, and might do it more gently.
    rough: Vec<usize>,
    /// The line need not leave the way that the car faces, as a manoeuvre will join the two.
    is_start_free: bool,
}

impl RouteFit {
    /// `corridor` runs on the ground from the car to the goal; its ends are moved onto them. `effort` is for corners
    /// on the way: the start and the goal always get a thorough search.
    pub fn new(trip: Trip, corridor: &[Vec3], effort: Effort) -> Self {
        let end = match &trip.goal {
            Goal::Pose { pose, .. } => pose.at,
            Goal::Point { at, .. } => *at,
            Goal::Join(poses) => poses.first().map_or(trip.start.at, |(pose, _)| pose.at),
        };
        let height = |point: Option<&Vec3>| point.map_or(0.0, |point| point.z);
        let mut points = vec![trip.start.at.push(height(corridor.first()))];
        points.extend(corridor.iter().skip(1).take(corridor.len().saturating_sub(2)));
        points.push(end.push(height(corridor.last())));
        let corridor = Corridor::new(points);
        let stage = match corridor.length() < MOST_LENGTHS.0 * trip.spec.length {
            true => Stage::Surveying,
            false => Stage::Done(Err(Misfit::At(corridor.at(0.0), NoWay::CutOff))),
        };
        let (line, runs, legs, rough) = Default::default();
        Self {
            trip,
            corridor,
            effort: Some(effort),
            stage,
            line,
            spacing: 0.0,
            spliced: 0,
            runs,
            legs,
            rough,
            is_start_free: false,
        }
    }

    /// Only relaxes the long forward stretches of a manoeuvre that makes the whole trip.
    pub fn smoothing(trip: Trip, legs: Vec<Leg>) -> Self {
        let rough = (0..legs.len()).collect();
        Self { legs, rough, effort: None, stage: Stage::Smoothing(0, None), ..Self::new(trip, &[], Effort::Quick) }
    }

    /// The same fitting from its start; `None` if it only smooths a manoeuvre.
    pub fn afresh(&self) -> Option<Self> {
        let effort = self.effort?;
        Some(Self::new(self.trip.clone(), self.corridor.points(), effort))
    }

    /// Works while the budget lasts.
    pub fn advance(&mut self, surroundings: &impl Surroundings, budget: &mut u32) -> Poll<Result<Vec<Leg>, Misfit>> {
        loop {
            if *budget == 0 && !matches!(self.stage, Stage::Done(_)) {
                return Poll::Pending;
            }
            self.stage = match std::mem::replace(&mut self.stage, Stage::Splicing) {
                Stage::Done(result) => {
                    self.stage = Stage::Done(result.clone());
                    return Poll::Ready(result);
                }
                Stage::Surveying if !self.corridor.survey(&self.trip, surroundings, budget) => Stage::Surveying,
                Stage::Surveying => Stage::Relaxing(Box::new(self.band())),
                Stage::Relaxing(mut band) => match band.relax(&self.trip, &self.corridor, budget) {
                    true => Stage::Checking(band),
                    false => Stage::Relaxing(band),
                },
                Stage::Checking(band) if !self.check(&band, surroundings, budget) => Stage::Checking(band),
                Stage::Checking(_) => {
                    self.drag(0, self.trip.train.folds, budget);
                    Stage::Splicing
                }
                Stage::Splicing => self.splice(surroundings, budget),
                Stage::Smoothing(index, None) => self.smooth(index),
                Stage::Smoothing(index, Some(mut fit)) => match fit.advance(surroundings, budget) {
                    Poll::Pending => Stage::Smoothing(index, Some(fit)),
                    Poll::Ready(smooth) => {
                        self.legs.splice(index..=index, smooth.unwrap_or_else(|_| vec![self.legs[index].clone()]));
                        Stage::Smoothing(index + 1, None)
                    }
                },
                Stage::Mending { mut search, from, joins, flaw } => match search.advance(budget) {
                    Poll::Pending => Stage::Mending { search, from, joins, flaw },
                    Poll::Ready(found) => self.mend(found, from, &joins, flaw, surroundings, budget),
                },
            };
        }
    }

    fn band(&self) -> Band {
        let (trip, corridor) = (&self.trip, &self.corridor);
        let reach = (1.5 * trip.spec.turning_radius()).min(corridor.length());
        let held = |facing: Vec2, from: f32| {
            let way = (corridor.at(from + reach) - corridor.at(from)).xy();
            (facing.dot(&way) > MOST_SWING.cosine() * length(way)).then_some(facing)
        };
        let (end, overhang) = match trip.goal {
            Goal::Pose { pose, .. } => (held(pose.facing, corridor.length() - reach), 0.0),
            _ => (None, trip.spec.axle_to_centre().max(0.0)),
        };
        Band::new(trip, corridor, [held(trip.start.facing, 0.0).filter(|_| !self.is_start_free), end], overhang)
    }

    /// Samples the band and notes its flaws while the budget lasts, and tells whether that is done.
    fn check(&mut self, band: &Band, surroundings: &impl Surroundings, budget: &mut u32) -> bool {
        let (trip, spec, agility) = (&self.trip, &self.trip.spec, self.trip.agility());
        let total = (band.length() - band.overhang).max(f32::EPSILON);
        let last = (total / (SPACING * spec.scale())).ceil().max(1.0) as usize;
        self.spacing = total / last as f32;
        while self.line.len() <= last {
            if *budget == 0 {
                return false;
            }
            let (index, done) = (self.line.len(), self.line.len() as f32 * self.spacing);
            let knot = ((done / band.spacing) as usize).min(band.knots.len() - 2);
            let knot = band.between(knot, done / band.spacing - knot as f32);
            let (section, body) = (self.corridor.section(knot.along), spec.footprint(&knot.pose));
            // A gap that is roomy for certain need not be measured.
            let assured = self.line.last().map(|last| last.sample.gap - CORNER_TRAVEL * self.spacing);
            let gap = match assured.filter(|&gap| gap > ROOMY_GAP * spec.scale()) {
                _ if !section.holds(body.centre.at) => 0.0,
                Some(gap) => gap,
                None => section.index.gap(&body, budget),
            };
            let height = surroundings.height(knot.pose.at.push(self.corridor.at(knot.along).z), budget);
            let misses_an_end = index == 0 && knot.pose.facing.dot(&trip.start.facing) < 0.9999
                || index == last && !trip.goal.is_met(spec, &knot.pose, 0.3);
            let is_roomy =
                gap > ROOMY_GAP * spec.scale() && agility.most_curvature(done) * spec.turning_radius() > MOST_LOCK;
            let lock = if is_roomy { ROOMY_LOCK } else { MOST_LOCK };
            let flaw = (1.0 - gap / (LEAST_GAP * spec.scale().sqrt())).max(0.0)
                + (knot.curvature.abs() / agility.most_curvature(done) - lock).max(0.0)
                + if misses_an_end || !knot.curvature.is_finite() { f32::EPSILON } else { 0.0 };
            let sample = Sample { pose: knot.pose, height, curvature: knot.curvature, gap, is_flown: false, fold: 0.0 };
            self.line.push(Checked { sample, along: knot.along, flaw, alone: (gap, flaw), folds: Folds::default() });
            spend(budget, 1);
        }
        true
    }

    fn samples_in(&self, radii: f32) -> usize {
        (radii * self.trip.spec.turning_radius().max(0.5 * self.trip.spec.length) / self.spacing) as usize
    }

    /// Takes the line up to its next flaw, and begins the search for a way past that.
    fn splice(&mut self, surroundings: &impl Surroundings, budget: &mut u32) -> Stage {
        let (count, spec) = (self.line.len(), &self.trip.spec);
        let flawed = |mut range: Range<usize>| range.find(|&index| index < count && self.line[index].flaw > 0.0);
        let Some(first) = flawed(self.spliced..count) else {
            self.take_line(count - 1);
            return self.finish(budget);
        };
        let short_of_it = first.saturating_sub(self.samples_in(JOINS[0]));
        let is_there =
            |at: &Sample| self.trip.goal.is_met(spec, &at.pose, 0.5) && at.fold.abs() <= self.trip.goal.most_fold(0.5);
        if short_of_it > self.spliced && is_there(&self.line[short_of_it].sample) {
            self.take_line(short_of_it);
            return self.finish(budget);
        }
        let Some(effort) = self.effort else { return self.misfit(first..first + 1, NoWay::TooTight) };
        let clear_run = self.samples_in(JOINS[JOINS.len() - 1]) + 1;
        let mut last = first;
        while let Some(next) = flawed(last + 1..last + clear_run + 1) {
            last = next;
        }
        let tail = self.trip.train.length();
        let from = first.saturating_sub(self.samples_in(RUN_UP) + (tail / self.spacing) as usize).max(self.spliced);
        if (from as f32) * self.spacing < self.trip.agility().slowing_distance() {
            return Stage::Done(Err(Misfit::TooFast));
        }
        if (last - first) as f32 * self.spacing > MOST_LENGTHS.1 * spec.length {
            return self.misfit(first..last + 1, NoWay::TooTight);
        }
        let joins = Vec::from_iter(JOINS.iter().map(|&radii| last + 1 + self.samples_in(radii)));
        let joins = if last + clear_run < count { joins } else { Vec::new() };
        let join = |&index: &usize| (self.line[index].sample.pose, (count - index) as f32 * self.spacing);
        let goal = if joins.is_empty() { self.trip.goal.clone() } else { Goal::Join(joins.iter().map(join).collect()) };
        let start = if from == 0 { self.trip.start } else { self.line[from].sample.pose };
        let stretch = &self.line[from..=joins.last().copied().unwrap_or(count - 1)];
        let passed = crate::geometry::Area::around(stretch.iter().map(|checked| checked.sample.pose.at));
        let area = ManoeuvreSearch::area(spec, &start, &goal).joined(&passed.grown(2.0 * spec.length)).grown(tail);
        let ground = self.corridor.ground(spec, stretch[0].along, stretch[stretch.len() - 1].along);
        let walls = surroundings.walls(area, &ground, budget);
        let effort = if from == 0 || joins.is_empty() { Effort::Thorough } else { effort };
        let search = ManoeuvreSearch::new(spec, start, stretch[0].sample.height, goal, walls, area).with_effort(effort);
        let search = search.towing(&self.trip.train.folded(self.line[from].folds), &self.trip.model);
        let search = search.weighing(&surroundings.patches(area, ground[0], budget), budget);
        let search = Box::new(if from == 0 { search } else { search.rolling() });
        Stage::Mending { search, from, joins, flaw: first..last + 1 }
    }

    fn mend(
        &mut self,
        found: Result<Manoeuvre, NoWay>,
        from: usize,
        joins: &[usize],
        flaw: Range<usize>,
        surroundings: &impl Surroundings,
        budget: &mut u32,
    ) -> Stage {
        let is_choosy = self.effort == Some(Effort::Quick) && from > 0 && !joins.is_empty();
        let way = match found {
            Ok(way) if is_choosy && way.legs.len() > MOST_LEGS_ON_THE_WAY => return self.misfit(flaw, NoWay::TooTight),
            Ok(way) => way,
            // Held to the car's facing, the line may have swung through a wall, where nothing can join it.
            Err(NoWay::CutOff) if self.trip.yaw_rate.is_none() && !self.is_start_free => {
                (self.is_start_free, self.spliced) = (true, 0);
                (self.line, self.runs, self.rough) = Default::default();
                return Stage::Relaxing(Box::new(self.band()));
            }
            Err(why) => return self.misfit(flaw, why),
        };
        self.take_line(from);
        let (mut height, fold) = (self.line[from].sample.height, way.legs.last().map_or(0.0, |leg| leg.end().fold));
        for mut leg in way.legs {
            for sample in &mut leg.samples {
                height = surroundings.height(sample.pose.at.push(height), budget);
                sample.height = height;
            }
            let is_long = leg.length() > SMOOTHED_RADII * self.trip.spec.turning_radius();
            self.extend(leg);
            self.rough.extend(is_long.then_some(self.runs.len() - 1));
        }
        let Some(&join) = joins.get(way.joins) else { return self.finish(budget) };
        self.spliced = join;
        self.drag(join, self.trip.train.like(fold), budget);
        Stage::Splicing
    }

    fn misfit(&self, flaw: Range<usize>, why: NoWay) -> Stage {
        let worst = self.line[flaw].iter().max_by(|a, b| a.flaw.total_cmp(&b.flaw));
        Stage::Done(Err(Misfit::At(self.corridor.at(worst.map_or(0.0, |worst| worst.along)), why)))
    }

    fn take_line(&mut self, up_to: usize) {
        if up_to > self.spliced {
            let samples = self.line[self.spliced..=up_to].iter().map(|checked| checked.sample).collect();
            self.extend(Leg { reverse: false, pivot: 0.0, spacing: self.spacing, samples });
        }
    }

    fn extend(&mut self, leg: Leg) {
        match self.runs.last_mut() {
            Some(run) if run.reverse == leg.reverse && !run.is_pivot() && !leg.is_pivot() => {
                run.samples.extend(&leg.samples[1..])
            }
            _ => self.runs.push(leg),
        }
    }

    fn finish(&mut self, budget: &mut u32) -> Stage {
        spend(budget, self.line.len() as u32 / 2);
        let spacing = SPACING * self.trip.spec.scale();
        let even =
            |run: &Leg| if run.is_pivot() { run.clone() } else { Leg::through(run.reverse, &run.samples, spacing) };
        self.legs = self.runs.iter().map(even).collect();
        Stage::Smoothing(0, None)
    }

    fn smooth(&mut self, index: usize) -> Stage {
        let Some(leg) = self.legs.get(index) else { return Stage::Done(Ok(std::mem::take(&mut self.legs))) };
        let spec = &self.trip.spec;
        // Another line would leave a trailer at another fold.
        let is_rough = leg.is_forwards() && self.trip.train.is_empty() && self.rough.contains(&index);
        if !is_rough || leg.length() < SMOOTHED_RADII * spec.turning_radius() {
            return Stage::Smoothing(index + 1, None);
        }
        let (pose, tolerance) = (leg.end().pose, 0.02 * spec.length);
        let goal = match self.trip.goal {
            Goal::Point { .. } if index + 1 == self.legs.len() => {
                Goal::Point { at: spec.footprint(&pose).centre.at, tolerance: 4.0 * tolerance }
            }
            _ => Goal::Pose { pose, tolerance, heading_tolerance: 0.02 },
        };
        let speed = if index == 0 { self.trip.speed } else { 0.0 };
        let trip = Trip {
            start: leg.samples[0].pose,
            speed,
            yaw_rate: self.trip.yaw_rate.filter(|_| index == 0),
            goal,
            ..self.trip.clone()
        };
        let corridor: Vec<_> = leg.samples.iter().map(|sample| sample.pose.at.push(sample.height)).collect();
        Stage::Smoothing(index, Some(Box::new(Self { effort: None, ..Self::new(trip, &corridor, Effort::Quick) })))
    }
}
