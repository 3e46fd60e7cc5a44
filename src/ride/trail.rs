//! The ground under each side's wheels along the way ahead, felt a little in each tick and kept while the way stays.

use std::collections::VecDeque;
use std::ops::Range;

use crate::context::Context;
use crate::control::{Course, Intent};
use crate::geometry::{Maths, OriginShift, Pose, Shift, Vec2};
use crate::path::Station;
use crate::scene::{DROP_STEPS, Footing, Prober, spanning_slots};
use crate::vehicle::VehicleSpec;

/// Spots are this share of a wheelbase apart, and at most this many metres.
const SPACING: (f32, f32) = (0.5, 1.5);
/// This many are kept behind the rear axle.
const SPOTS_BEHIND: usize = 8;
/// The most that are felt in one tick, and the most that are kept.
const SPOTS_PER_TICK: usize = 12;
const MOST_SPOTS: usize = 1500;
/// A spot still stands for a way that passes within this many widths of it.
const TOLERANCE_WIDTHS: f32 = 0.25;
/// A road may be banked by up to this many radians.
const STEEPEST_BANK: f32 = 1.05;
/// From one spot to the next the slope may steepen by this much, and ease by this much, besides a kerb.
const SHARPEST_DIP: f32 = 0.4;
const SHARPEST_CREST: f32 = 0.7;
/// The far side of a gap is looked for this many lengths on, and then felt for this many more.
const LONGEST_GAP: f32 = 25.0;
const LANDING_LENGTHS: f32 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ground {
    Felt,
    /// Something stands on it, or there are no rays, so its height is a guess.
    Hidden,
    /// There is none, or it is to be flown over. Its heights are those of the last that there was.
    Missing,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub pose: Pose,
    /// Under the left wheels and the right.
    pub heights: [f32; 2],
    pub ground: Ground,
    /// The height that the way was drawn at.
    drawn: f32,
    /// The way says how it is banked, so its own speeds allow for that.
    pub states_bank: bool,
}

impl Spot {
    pub fn height(&self) -> f32 {
        0.5 * (self.heights[0] + self.heights[1])
    }
}

/// Where a car is about to drive: its line, or else the way that avoidance has found clear.
pub(super) struct Way<'a> {
    pub context: &'a Context<'a>,
    pub intent: &'a Intent,
    /// Its driver senses the scenery.
    pub is_sensed: bool,
}

impl Way<'_> {
    /// The way `ahead` metres from the rear axle, with the height that it was drawn at.
    pub fn at(&self, ahead: f32) -> Station {
        let (context, me) = (self.context, self.context.actor());
        let Some(Course { line, place }) = &self.intent.course else {
            let (along, end) = (me.travelled + ahead - context.spec().axle_to_centre(), me.trajectory.last().distance);
            let pose = me.trajectory.pose_at(along);
            return Station::new(Pose { at: pose.offset(along - along.clamp(0.0, end), 0.0), ..pose }, 0.0, 0.0);
        };
        let station = line.at(place.along + ahead);
        let joined = (0.5 * ahead / context.core.ability.reach(context.motion.speed)).clamp(0.0, 1.0);
        let offset = place.offset + (me.shift - place.offset) * joined;
        let pose = Pose { at: station.pose.offset(0.0, offset), ..station.pose };
        Station { pose, height: station.height - offset * station.bank.tangent(), ..station }
    }

    /// The least height that it is drawn at, over the longest gap from `ahead` on.
    fn lowest_from(&self, ahead: f32) -> f32 {
        const SAMPLES: usize = 8;
        let stride = LONGEST_GAP * self.context.spec().length / SAMPLES as f32;
        (0..=SAMPLES).map(|sample| self.at(ahead + sample as f32 * stride).height).fold(f32::INFINITY, f32::min)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Trail {
    pub spots: VecDeque<Spot>,
    /// The first that the rear axle has not passed, and the metres to it.
    pub next: usize,
    pub to_next: f32,
    pub spacing: f32,
    /// The scene's rays found the ground under the car.
    has_rays: bool,
}

impl Trail {
    /// The metres from the rear axle to a spot.
    pub fn distance_to(&self, index: usize) -> f32 {
        self.to_next + (index as f32 - self.next as f32) * self.spacing
    }

    /// The rise for each metre up to a spot, over the last wheelbase or since the last gap.
    pub fn slope(&self, index: usize) -> f32 {
        let ground = (index.saturating_sub(2)..index).rev().take_while(|&at| self.spots[at].ground != Ground::Missing);
        let from = ground.last().unwrap_or(index);
        (self.spots[index].height() - self.spots[from].height()) / ((index - from).max(1) as f32 * self.spacing)
    }

    /// How much the ground at a spot rises for each metre to the right.
    pub fn tilt(&self, index: usize, spec: &VehicleSpec) -> f32 {
        (self.spots[index].heights[1] - self.spots[index].heights[0]) / (2.0 * VehicleSpec::HALF_TRACK * spec.width)
    }

    /// The first stretch with no ground that the car has not left behind.
    pub fn gap(&self) -> Option<Range<usize>> {
        self.gaps().next()
    }

    pub fn gaps(&self) -> impl Iterator<Item = Range<usize>> {
        let (is_missing, count) = (|index: &usize| self.spots[*index].ground == Ground::Missing, self.spots.len());
        let after = move |from: usize| {
            let first = (from..count).find(is_missing)?;
            Some(first..(first..count).find(|index| !is_missing(index)).unwrap_or(count))
        };
        std::iter::successors(after(self.next), move |gap| after(gap.end))
    }

    /// Keeps up with a car that has its rear axle at `at`.
    pub fn follow(&mut self, at: Vec2) {
        while self.spots.get(self.next).is_some_and(|spot| spot.pose.local(at).x > 0.0) {
            self.next += 1;
        }
        let passed = self.next.saturating_sub(SPOTS_BEHIND);
        self.spots.drain(..passed);
        self.next -= passed;
        self.to_next = self.spots.get(self.next).map_or(0.0, |spot| -spot.pose.local(at).x);
    }

    /// Forgets the spots that are no longer on `way`, or with `all` every one that is ahead.
    pub fn prune(&mut self, way: &Way, all: bool) {
        let tolerance = TOLERANCE_WIDTHS * way.context.spec().width;
        let has_strayed = |index: &usize| {
            let off = self.spots[*index].pose.local(way.at(self.distance_to(*index)).pose.at);
            off.y.abs() > tolerance || off.x.abs() > 2.0 * self.spacing
        };
        let first_astray = (self.next..self.spots.len()).step_by(2).find(has_strayed);
        if self.next == self.spots.len() || first_astray == Some(self.next) || self.to_next > 2.0 * self.spacing {
            self.spots.clear();
            (self.next, self.to_next) = (0, 0.0);
        } else {
            self.spots.truncate(if all { self.next + 1 } else { first_astray.unwrap_or(usize::MAX) });
        }
    }

    /// Feels some more of `way`, and tells whether it now knows `metres` of it, and the far side of any gap in those.
    pub fn extend(&mut self, way: &Way, metres: f32) -> bool {
        let spec = way.context.spec();
        if self.spots.is_empty() {
            self.begin(way);
        }
        for _ in 0..SPOTS_PER_TICK * (way.context.step() / way.context.world.step).round() as usize {
            let wanted = match (self.gap(), self.gaps().last()) {
                (_, Some(last)) if last.end == self.spots.len() => {
                    self.distance_to(last.start) + LONGEST_GAP * spec.length
                }
                (Some(first), _) => metres.max(self.distance_to(first.end) + LANDING_LENGTHS * spec.length),
                _ => metres,
            };
            if self.distance_to(self.spots.len() - 1) >= wanted || self.spots.len() == MOST_SPOTS {
                return true;
            }
            self.spots.push_back(self.feel_next(way));
        }
        false
    }

    /// Takes the ground under the car to be as the car stands on it.
    fn begin(&mut self, way: &Way) {
        let (spec, motion) = (way.context.spec(), way.context.motion);
        self.spacing = (SPACING.0 * spec.wheelbase).min(SPACING.1);
        let (under, has_rays) = Self::prober(way).under(motion);
        self.has_rays = has_rays && way.is_sensed;
        let Station { pose, height: drawn, .. } = way.at(0.0);
        let heights =
            [1.0, -1.0].map(|side| under.height_at(pose.offset(0.0, side * VehicleSpec::HALF_TRACK * spec.width)));
        let heights = if self.has_rays { heights } else { [under.at.z; 2] };
        self.spots.push_back(Spot { pose, heights, ground: Ground::Hidden, drawn, states_bank: false });
    }

    fn prober<'a>(way: &Way<'a>) -> Prober<'a> {
        Prober { steepest: STEEPEST_BANK, ..way.context.prober() }
    }

    fn feel_next(&self, way: &Way) -> Spot {
        let (spec, index) = (way.context.spec(), self.spots.len() - 1);
        let (last, ahead) = (self.spots[index], self.distance_to(index + 1));
        let Station { pose, height: drawn, bank, is_flown, .. } = way.at(ahead);
        let felt = |heights, ground| Spot { pose, heights, ground, drawn, states_bank: bank != 0.0 };
        let missing = Spot { pose, ground: Ground::Missing, ..last };
        if is_flown {
            return missing;
        }
        if !self.has_rays {
            return felt(last.heights.map(|height| height + drawn - last.drawn), Ground::Felt);
        }
        let rise = match last.ground {
            Ground::Missing => 0.0,
            _ if index == 0 => way.context.motion.climb * self.spacing,
            _ => self.slope(index) * self.spacing,
        };
        let expected = last.heights.map(|height| height + rise);
        let wheel =
            |side: usize| pose.offset(0.0, [VehicleSpec::HALF_TRACK, -VehicleSpec::HALF_TRACK][side] * spec.width);
        let prober = Self::prober(way);
        if last.ground == Ground::Missing {
            // The bottom of a pit is ground too, but the way does not go down there.
            let (lift, headroom) = (last.height() - last.drawn, spec.height + self.spacing);
            let (floor, top) = (way.lowest_from(ahead) + lift - spec.height, drawn.max(last.drawn) + lift + headroom);
            let found =
                [0, 1].map(|side| prober.cast_between(wheel(side), top, floor, top).map(|footing| footing.at.z));
            return match found {
                [Some(left), Some(right)] => felt([left, right], Ground::Felt),
                _ => missing,
            };
        }
        // Beyond what was hidden, the ground may be anywhere near.
        let doubt = if last.ground == Ground::Hidden && index > 0 { spec.height } else { 0.0 };
        let (above, below) =
            (spec.max_step + SHARPEST_DIP * self.spacing, spec.max_step + SHARPEST_CREST * self.spacing);
        // A crest leads down to the ground beyond it, and a drop does not.
        let is_a_drop = |side: usize, height: f32| {
            let before = |footing: Footing| footing.height_at(wheel(side) - pose.facing * self.spacing);
            let lowest = DROP_STEPS * spec.max_step;
            height < expected[side] - lowest
                && prober
                    .cast(wheel(side).push(height), lowest)
                    .is_some_and(|it| before(it) < last.heights[side] - lowest)
        };
        let feel = |side: usize| {
            // From any higher, the ray could find a ceiling.
            let (top, bottom) = (
                expected[side] + spec.height.max(above + spec.max_step),
                expected[side] - below - spec.max_step - doubt,
            );
            let under = |along: f32| prober.surface_between(wheel(side) + pose.facing * along, top, bottom);
            match spanning_slots(spec, under) {
                Some(height) if height > expected[side] + above => Err(Ground::Hidden),
                Some(height) if doubt == 0.0 && is_a_drop(side, height) => Err(Ground::Missing),
                Some(height) => Ok(height),
                None => Err(Ground::Missing),
            }
        };
        match [feel(0), feel(1)] {
            [Ok(left), Ok(right)] => felt([left, right], Ground::Felt),
            [Ok(left), _] => felt([left, left + expected[1] - expected[0]], Ground::Hidden),
            [_, Ok(right)] => felt([right + expected[0] - expected[1], right], Ground::Hidden),
            // Off a line, drops are obstacles.
            [Err(Ground::Missing), Err(Ground::Missing)] if way.intent.course.is_some() => missing,
            _ => felt(expected, Ground::Hidden),
        }
    }
}

impl Shift for Trail {
    fn shift(&mut self, by: &mut OriginShift) {
        for spot in &mut self.spots {
            spot.pose.shift(by);
            spot.heights = spot.heights.map(|height| height + by.rise());
            spot.drawn += by.rise();
        }
    }
}
