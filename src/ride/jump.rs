//! The speeds that clear a gap and land safely, and the run that it takes to reach them.

use std::ops::Range;

use super::springs::Springs;
use super::trail::{Ground, Trail};
use crate::context::Context;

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

/// Why a car cannot get over a gap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Obstacle {
    /// There is no ground to land on, or no speed that lands safely.
    NoLanding,
    /// It cannot reach this many m/s.
    TooSlow(f32),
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
    /// Works it out for `gap`, and a car that may do `top` m/s.
    pub fn plan(&mut self, trail: &Trail, gap: Range<usize>, top: f32, context: &Context) -> Result<(), Obstacle> {
        let (spec, gravity) = (context.spec(), context.core.ability.gravity);
        let (Some(lip), Some(far_side)) = (gap.start.checked_sub(1), trail.spots.get(gap.end)) else {
            return Err(Obstacle::NoLanding);
        };
        let (slope, height) = (trail.slope(lip), trail.spots[lip].height());
        // The edges lie somewhere between spots, and the middle of the car must get well over the far one.
        let across = (gap.end - lip) as f32 * trail.spacing;
        let to_spare = across * slope + height - far_side.height();
        let slowest = (0.5 * gravity * across * across * (1.0 + slope * slope) / to_spare).sqrt();
        let flight = |speed: f32| {
            let level = speed / (1.0 + slope * slope).sqrt();
            let seconds = |index: usize| (index - lip) as f32 * trail.spacing / level;
            let rise = |index: usize| seconds(index) * (level * slope - 0.5 * gravity * seconds(index));
            let mut ground =
                (gap.end..trail.spots.len()).take_while(|&index| trail.spots[index].ground != Ground::Missing);
            let landing = ground.find(|&index| height + rise(index) <= trail.spots[index].height())?;
            let lie = trail.slope((landing + 2).min(trail.spots.len() - 1));
            Some((landing, (level * (lie - slope) + gravity * seconds(landing)) / (1.0 + lie * lie).sqrt()))
        };
        let hardest = (2.0 * gravity * HARDEST_FALL * spec.height).sqrt();
        let (landing, impact) = flight(WANTED_MARGIN * slowest)
            .filter(|&(_, impact)| to_spare > 0.0 && impact < hardest)
            .ok_or(Obstacle::NoLanding)?;
        let bearable = Springs::of(context).softest_landing().max(SPEED_STEP * impact).min(hardest);
        (self.lip, self.landing, self.fastest) = (lip, landing, WANTED_MARGIN * slowest);
        for _ in 0..MOST_STEPS {
            let Some((landing, _)) = flight(SPEED_STEP * self.fastest).filter(|flight| flight.1 <= bearable) else {
                break;
            };
            (self.landing, self.fastest) = (landing, SPEED_STEP * self.fastest);
        }
        let least = LEAST_MARGIN * slowest;
        self.wanted = top.clamp(least, WANTED_MARGIN * slowest);
        self.run = self.run_for(self.wanted, trail, context).unwrap_or(LONGEST_RUN * spec.length);
        self.run_for(least, trail, context).filter(|_| top >= least).map(drop).ok_or(Obstacle::TooSlow(least))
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
