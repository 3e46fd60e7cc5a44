//! The speeds that clear a gap and land safely, and the run that it takes to reach them.

use std::ops::Range;

use super::springs::Springs;
use super::trail::{Ground, Trail};
use crate::context::Context;
use crate::geometry::Area;
use crate::scene::Survey;

/// A car takes off this many times as fast as would just carry it over, at the least and if it can.
const LEAST_MARGIN: f32 = 1.02;
const WANTED_MARGIN: f32 = 1.08;
/// No landing is made that is harder than a fall from this many of the car's heights.
const HARDEST_FALL: f32 = 3.0;
/// Faster flights are tried in steps of this factor, so many times.
const SPEED_STEP: f32 = 1.04;
const MOST_STEPS: usize = 24;
/// The share of its push that is counted on in a run-up, and the longest run, in lengths.
const PUSH_SHARE: f32 = 0.92;
const LONGEST_RUN: f32 = 150.0;
/// The share of its brakes that is counted on after a landing, where it has the choice.
const RUN_OUT_BRAKING: f32 = 0.6;

/// Why a car cannot get over a gap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Obstacle {
    /// There is no ground to land on, or no speed that lands safely.
    NoLanding,
    /// It cannot reach this many m/s.
    TooSlow(f32),
    /// It could not stop before what lies beyond the landing.
    NoRunOut,
    /// It cannot back up for a run of this many metres.
    NoRunUp(f32),
}

/// A gap as seen from its lip.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// The rise for each metre up to the lip.
    pub slope: f32,
    /// In metres: how far off the other side is, and how much lower.
    pub across: f32,
    pub fall: f32,
}

impl Gap {
    /// The least speed, in m/s, that carries a car over. `None` if the other side is too high for any.
    fn slowest(&self, context: &Context) -> Option<f32> {
        let (Self { slope, across, fall }, gravity) = (*self, context.core.ability.gravity);
        let to_spare = Some(across * slope + fall).filter(|&to_spare| to_spare > 0.0)?;
        let carried = (0.5 * gravity * across * across * (1.0 + slope * slope) / to_spare).sqrt();
        Some(carried.max(context.spec().wheelbase / Springs::of(context).tipping_time(gravity)))
    }

    /// The speed into ground with the slope `lie`, so many seconds after taking off at `speed`.
    fn impact(&self, speed: f32, seconds: f32, lie: f32, gravity: f32) -> f32 {
        let level = speed / (1.0 + self.slope * self.slope).sqrt();
        (level * (lie - self.slope) + gravity * seconds) / (1.0 + lie * lie).sqrt()
    }

    /// For a planner, which knows only the slope `lie` of the other side: the metres that this car needs before the
    /// lip, from rest, and after it, to land and brake. `None` if it cannot be done.
    #[cfg(feature = "navmesh")]
    pub fn needs(mut self, lie: f32, context: &Context) -> Option<(f32, f32)> {
        let (spec, gravity) = (context.spec(), context.core.ability.gravity);
        // The scout is no surer than this of where the edges are.
        self.across += spec.wheelbase;
        let speed = Some(WANTED_MARGIN * self.slowest(context)?).filter(|&speed| speed <= context.max_speed())?;
        let closing = speed * (self.slope - lie) / (1.0 + self.slope * self.slope).sqrt();
        let above = (self.fall + lie * self.across).max(0.0);
        let seconds = (closing + (closing * closing + 2.0 * gravity * above).sqrt()) / gravity;
        let push = PUSH_SHARE * context.model().push(speed) - 0.5 * gravity * self.slope.max(0.0);
        let (before, after) =
            (0.5 * speed * speed / push, speed * (seconds + 0.5 * speed / context.core.ability.braking));
        (self.impact(speed, seconds, lie, gravity) < hardest_landing(context) && push > 0.0)
            .then_some((before + spec.length, after.max(self.across) + spec.length))
    }
}

fn hardest_landing(context: &Context) -> f32 {
    (2.0 * context.core.ability.gravity * HARDEST_FALL * context.spec().height).sqrt()
}

/// The first spot from `from` on where a wall stands, or the ground ends for good.
fn end_of_run_out(trail: &Trail, from: usize, context: &Context) -> Option<usize> {
    let (count, half_width) = (trail.spots.len(), 0.5 * context.spec().width);
    let edge = trail.gaps().last().filter(|gap| gap.end == count).map(|gap| gap.start - 1);
    let spots = || (from..edge.unwrap_or(count)).filter(|&index| trail.spots[index].ground != Ground::Missing);
    let ground: Vec<_> = spots().map(|index| trail.spots[index].pose.at.push(trail.spots[index].height())).collect();
    let area = Area::around(ground.iter().map(|at| at.xy()));
    let seen = ground.first().map(|_| Survey::glimpse_along(&context.prober(), area.grown(half_width), &ground));
    let is_shut = |&index: &usize| {
        seen.iter().flat_map(|seen| seen.walls()).any(|wall| wall.distance_to(trail.spots[index].pose.at) < half_width)
    };
    spots().find(is_shut).or(edge)
}

#[derive(Clone, Debug, Default)]
pub(super) struct Jump {
    /// The last spot before the gap, and the one that the fastest flight lands on.
    pub lip: usize,
    pub landing: usize,
    /// In m/s: what it should take off with at least, and at most.
    pub wanted: f32,
    pub fastest: f32,
    /// The least speed from which it can still make it, at each spacing before the lip.
    run_up: Vec<f32>,
    /// In metres: the run from rest that gives it the speed wanted.
    pub run: f32,
}

impl Jump {
    /// Works it out for the spots `missing`, and a car that may pass each spot at `allowed` m/s.
    pub fn plan(
        &mut self,
        trail: &Trail,
        missing: Range<usize>,
        allowed: impl Fn(usize) -> f32,
        context: &Context,
    ) -> Result<(), Obstacle> {
        let (spec, springs, gravity) = (context.spec(), Springs::of(context), context.core.ability.gravity);
        let (Some(lip), Some(far_side)) = (missing.start.checked_sub(1), trail.spots.get(missing.end)) else {
            return Err(Obstacle::NoLanding);
        };
        let (slope, height, top) = (trail.slope(lip), trail.spots[lip].height(), allowed(lip));
        // The edges lie somewhere between spots, and the middle of the car must get well over the far one.
        let gap = Gap { slope, across: (missing.end - lip) as f32 * trail.spacing, fall: height - far_side.height() };
        let slowest = gap.slowest(context).ok_or(Obstacle::NoLanding)?;
        let flight = |speed: f32| {
            let level = speed / (1.0 + slope * slope).sqrt();
            let seconds = |index: usize| (index - lip) as f32 * trail.spacing / level;
            let rise = |index: usize| seconds(index) * (level * slope - 0.5 * gravity * seconds(index));
            let mut ground =
                (missing.end..trail.spots.len()).take_while(|&index| trail.spots[index].ground != Ground::Missing);
            let landing = ground.find(|&index| height + rise(index) <= trail.spots[index].height())?;
            let lie = trail.slope((landing + 2).min(trail.spots.len() - 1));
            Some((landing, gap.impact(speed, seconds(landing), lie, gravity)))
        };
        let (least, hardest) = (LEAST_MARGIN * slowest, hardest_landing(context));
        (self.lip, self.wanted, self.fastest) = (lip, WANTED_MARGIN * slowest, WANTED_MARGIN * slowest);
        let (landing, mut impact) =
            flight(self.wanted).filter(|flight| flight.1 < hardest).ok_or(Obstacle::NoLanding)?;
        let end =
            end_of_run_out(trail, missing.end, context).map(|end| end as f32 * trail.spacing - spec.axle_to_nose());
        let stoppable = |spot: usize, brakes: f32| {
            end.map_or(f32::MAX, |end| (2.0 * brakes * (end - spot as f32 * trail.spacing).max(0.0)).sqrt())
        };
        let has_run_out = self.wanted <= stoppable(landing, context.core.ability.full_braking);
        let allowed =
            |spot: usize| allowed(spot).min(stoppable(spot, RUN_OUT_BRAKING * context.core.ability.full_braking));
        let bearable = springs.softest_landing().max(SPEED_STEP * impact).min(hardest);
        self.landing = landing;
        for _ in 0..MOST_STEPS {
            // It cannot brake in the air for what follows the landing.
            let (faster, is_nose_first) =
                (SPEED_STEP * self.fastest, impact > springs.steepest_landing() * self.fastest);
            let Some(next) = flight(faster).filter(|&(spot, impact)| impact <= bearable && faster <= allowed(spot))
            else {
                break;
            };
            ((self.landing, impact), self.fastest) = (next, faster);
            self.wanted = if is_nose_first { faster } else { self.wanted };
        }
        self.wanted = top.clamp(least, self.wanted);
        self.run = self.run_for(self.wanted, trail, context).unwrap_or(LONGEST_RUN * context.spec().length);
        self.run_for(least, trail, context).filter(|_| top >= least).ok_or(Obstacle::TooSlow(least))?;
        if has_run_out { Ok(()) } else { Err(Obstacle::NoRunOut) }
    }

    /// Works back from `speed` at the lip to a standing start, and returns the metres that that takes.
    fn run_for(&mut self, mut speed: f32, trail: &Trail, context: &Context) -> Option<f32> {
        self.run_up.clear();
        for back in 0..(LONGEST_RUN * context.spec().length / trail.spacing) as usize {
            self.run_up.push(speed);
            let slope = self.lip.checked_sub(back).map_or(0.0, |index| trail.slope(index));
            let push = PUSH_SHARE * context.model().push(speed) - context.core.ability.gravity * slope;
            let square = speed * speed - 2.0 * push * trail.spacing;
            if square <= 0.0 {
                return Some((back + 1) as f32 * trail.spacing);
            }
            speed = square.sqrt();
        }
        None
    }

    /// The least speed from which a car that is so many spots before the lip can still make it.
    pub fn least_speed(&self, spots: f32) -> f32 {
        self.run_up.get(spots.max(0.0).ceil() as usize).copied().unwrap_or(0.0)
    }
}
