//! Drives planned legs one after another, stopping between them.

use std::sync::Arc;

use super::planner::Splice;
use crate::context::Context;
use crate::control::Intent;
use crate::geometry::{Area, Pose, Vec2, Wall, length, shifts, wrap};
use crate::path::{Line, Place, Station};
use crate::plan::{Leg, Sample};
use crate::traffic::{Actor, Obstruction};
use crate::vehicle::VehicleSpec;

/// Figures are for a sedan. A leg is done within this many metres of its end, at under this many m/s.
const STOP_WINDOW: f32 = 0.03;
const STOPPED_SPEED: f32 = 0.08;
/// A turn on the spot is done within this many radians.
const PIVOT_WINDOW: f32 = 0.01;
/// A car that comes to rest this many metres short of the end has done the leg too, after this many seconds.
const SHORT_STOP: f32 = 0.25;
const SHORT_STOP_TIME: f32 = 0.4;
/// Standing this many seconds for scenery means that the plan no longer fits the world.
const THWARTED_TIME: f32 = 0.5;
/// The most speed in reverse, in m/s: going straight, and at full lock, where any more would skid.
const REVERSING_SPEED: (f32, f32) = (4.0, 2.0);
/// The speed beside a wall, in m/s, and how it grows with the square of the gap.
const CREEPING_SPEED: f32 = 0.7;
const SPEED_FOR_ROOM: f32 = 30.0;
/// The wheels are given this many seconds to turn from straight to full lock.
const STEERING_TIME: f32 = 0.12;
/// At full lock nothing is left to correct with, so a sedan that answers late goes only this many metres in its lag.
const LAGGING_ROOM: f32 = 0.6;
/// The share of its grip that a car corners with: away from a race track, the rest is wanted for surprises.
const CORNERING_SHARE: f32 = 0.7;
/// And the share of its agility with which it swings from one bend into another.
const SWINGING_SHARE: f32 = 0.6;
/// With less room than this many metres, avoidance must not steer the car off its line.
const EXACT_GAP: f32 = 0.4;
/// A car is adrift when it is this many metres further from its line than the line is from the walls.
const DRIFT: f32 = 0.4;
/// The same where avoidance is free to take it round things, in car lengths.
const DETOUR_LENGTHS: f32 = 3.0;
/// Above this share of the speed that its bends allow, a car has too little grip in hand to take up a line.
const OVERRUN_SHARE: f32 = 0.92;
/// Nor can a sedan that would drift from it at more than this many m/s before it has swung round. An offset from it
/// counts as the drift that would cause that in this many metres.
const MOST_STRAYING: f32 = 0.6;
const OFFSET_BASE: f32 = 10.0;
/// A car can steer back onto a line whose direction has this cosine with its own.
const REJOINING_COSINE: f32 = 0.7;

/// What an [`Itinerary`] asks for in one tick.
pub(crate) enum Stride {
    Drive(Intent),
    /// The car is too far off the plan, or something stands on it.
    Adrift,
    Done,
}

#[derive(Clone, Debug)]
pub(crate) struct Itinerary {
    legs: Arc<[Leg]>,
    leg: usize,
    /// The present leg as a line, and how far along it the rear axle is.
    line: Option<Arc<Line>>,
    along: f32,
    /// It ends without a stop, for another line to take over.
    rolls_on: bool,
    /// Seconds for which the car has not moved on this leg.
    standing: f32,
}

impl Itinerary {
    pub fn new(legs: Vec<Leg>, rolls_on: bool) -> Self {
        Self { legs: legs.into(), leg: 0, line: None, along: 0.0, rolls_on, standing: 0.0 }
    }

    /// Metres to the end.
    pub fn remaining(&self) -> f32 {
        (self.legs[self.leg..].iter().map(Leg::length).sum::<f32>() - self.along).max(0.0)
    }

    /// The samples that are still to be passed, each with its distance from the car.
    pub fn ahead(&self) -> impl Iterator<Item = (f32, &Sample)> {
        let mut start = -self.along;
        self.legs[self.leg..].iter().flat_map(move |leg| {
            let (from, passed) = (start, ((-start / leg.spacing) as usize).min(leg.samples.len() - 1));
            start += leg.length();
            (passed..leg.samples.len()).map(move |index| (from + index as f32 * leg.spacing, &leg.samples[index]))
        })
    }

    /// The place with `remaining` metres to go, if that is still ahead on a last leg that goes forwards. A corridor from
    /// there keeps to the next `kept` metres.
    pub(super) fn splice_at(&self, remaining: f32, kept: f32) -> Option<Splice> {
        /// Samples to each point of a corridor.
        const STRIDE: usize = 8;
        let leg = self.legs.last().filter(|leg| leg.is_forwards() && remaining < self.remaining())?;
        let index =
            (leg.samples.len() - 1).checked_sub((remaining / leg.spacing) as usize).filter(|&index| index > 0)?;
        let rest = &leg.samples[index..];
        let kept = rest.iter().take(1 + (kept / leg.spacing) as usize).step_by(STRIDE).copied().collect();
        Some(Splice { at: rest[0], remaining: (rest.len() - 1) as f32 * leg.spacing, kept })
    }

    /// This as far as `splice`, and then `onward`; `None` if the car has passed that place.
    pub(super) fn spliced(&self, splice: &Splice, onward: Vec<Leg>) -> Option<Self> {
        let (last, before) = self.legs[self.leg..].split_last().filter(|_| self.remaining() > splice.remaining)?;
        let end = last.samples.len() - (splice.remaining / last.spacing).round() as usize;
        let passed = if before.is_empty() { ((self.along / last.spacing) as usize).min(end - 2) } else { 0 };
        let (mut samples, mut onward) = (last.samples[passed..end].to_vec(), onward.into_iter().peekable());
        samples.extend(onward.next_if(Leg::is_forwards).iter().flat_map(|leg| &leg.samples[1..]));
        let joined = Leg::through(false, &samples, 1.001 * last.spacing);
        let legs = before.iter().cloned().chain([joined]).chain(onward).collect();
        Some(Self { along: self.along - passed as f32 * last.spacing, ..Self::new(legs, self.rolls_on) })
    }

    /// The direction of travel at its end.
    pub fn leaves_towards(&self) -> Vec2 {
        self.legs.last().map_or(Vec2::zeros(), |leg| leg.end().pose.facing * if leg.reverse { -1.0 } else { 1.0 })
    }

    pub fn is_on_last_leg(&self) -> bool {
        self.leg + 1 >= self.legs.len()
    }

    /// Whether the car has been standing on this leg for a while.
    pub fn is_held(&self) -> bool {
        self.standing > SHORT_STOP_TIME
    }

    /// Finds a car that has moved on since the legs were planned, and tells whether it is still on them.
    pub fn catch_up(&mut self, context: &Context) -> bool {
        let (spec, motion) = (context.spec(), context.motion);
        let Some(leg) = self.legs.first() else { return true };
        if leg.is_pivot() {
            return length(leg.end().pose.at - motion.pose.at) < SHORT_STOP * spec.scale();
        }
        let away = |sample: &Sample| length(sample.pose.at - motion.pose.at);
        let passed = leg.samples.windows(2).take_while(|pair| away(&pair[1]) < away(&pair[0])).count();
        self.along = passed as f32 * leg.spacing;
        let sample = &leg.samples[passed];
        let nose = sample.pose.local(motion.pose.offset(spec.wheelbase, 0.0));
        nose.x > 0.0 && nose.y.abs() < sample.gap.max(0.0) + 0.25 * DRIFT * spec.scale()
    }

    /// Whether the car is still beside an open stretch of the present leg, and facing along it.
    pub fn can_be_rejoined(&self, context: &Context) -> bool {
        let (spec, motion) = (context.spec(), context.motion);
        self.line.as_ref().filter(|line| !line.exact).is_some_and(|line| {
            let Place { along, offset, station } = line.project(motion.pose.at, self.along);
            let is_near = offset.abs().max((station.height - motion.centre.z).abs()) < spec.width.max(spec.height)
                && (along - self.along).abs() < DETOUR_LENGTHS * spec.length;
            is_near
                && station.pose.facing.dot(&motion.pose.facing) > REJOINING_COSINE
                && along + DETOUR_LENGTHS * spec.length < line.length()
        })
    }

    /// Whether the car is going too fast to brake for the bends ahead, or to swing into the first of them, as it may be
    /// after planning on the move.
    pub fn is_overrun(&mut self, context: &Context) -> bool {
        let (along, speed) = (self.along, context.motion.speed);
        let Some(line) = self.present_line(context) else { return false };
        let (station, ability) = (line.at(along), &context.core.ability);
        let swing = station.curvature * speed - context.motion.yaw_rate;
        let lag = 0.5 * swing * swing.abs() / context.model().yaw_acceleration(speed);
        let offset = station.pose.local(context.motion.pose.at).y / context.spec().scale();
        let askew = context.motion.pose.facing.perp(&station.pose.facing) + lag;
        speed > OVERRUN_SHARE * station.speed * ability.share_of(line, 1.0)
            || !line.reverse
                && askew.abs().max(offset.abs() / OFFSET_BASE) * speed > MOST_STRAYING * ability.speed_scale
    }

    fn present_line(&mut self, context: &Context) -> Option<&Line> {
        let leg = self.legs.get(self.leg).filter(|leg| !leg.is_pivot())?;
        Some(self.line.get_or_insert_with(|| {
            let mut line = line_of(leg, context);
            line.sequel = sequel(&self.legs[self.leg + 1..], context.spec());
            Arc::new(line)
        }))
    }

    pub fn advance(&mut self, context: &Context) -> Stride {
        if self.legs.get(self.leg).is_some_and(Leg::is_pivot) {
            return self.pivot(context);
        }
        let (spec, motion, ability) = (context.spec(), context.motion, &context.core.ability);
        let expected = self.along + motion.speed.abs() * context.step();
        let Some(line) = self.present_line(context) else { return Stride::Done };
        let place = line.project(motion.pose.at, expected);
        let stop = line.length() - place.along;
        self.along = place.along;
        let (leg, is_last) = (&self.legs[self.leg], self.is_on_last_leg());

        let is_still = motion.speed.abs() < STOPPED_SPEED * ability.speed_scale;
        self.standing = if is_still { self.standing + context.step() } else { 0.0 };
        if is_last && self.rolls_on && !leg.reverse {
            return if stop <= 0.0 { Stride::Done } else { self.follow(context, place, f32::INFINITY) };
        }
        let scale = spec.scale().min(1.0);
        if is_still && (stop < STOP_WINDOW * scale || stop < SHORT_STOP * scale && self.standing > SHORT_STOP_TIME) {
            return self.next_leg(context);
        }
        self.follow(context, place, stop)
    }

    fn next_leg(&mut self, context: &Context) -> Stride {
        (self.leg, self.line, self.along, self.standing) = (self.leg + 1, None, 0.0, 0.0);
        self.advance(context)
    }

    fn pivot(&mut self, context: &Context) -> Stride {
        let (spec, motion, leg) = (context.spec(), context.motion, &self.legs[self.leg]);
        let (end, expected) = (leg.end(), leg.pivot - (self.along / spec.lever()).copysign(leg.pivot));
        let angle = expected + wrap(motion.pose.angle_to(end.pose.facing) - expected);
        self.along = (leg.length() - angle * leg.pivot.signum() * spec.lever()).max(0.0);
        let is_still = motion.swing.abs() < STOPPED_SPEED * context.core.ability.speed_scale;
        self.standing = if is_still { self.standing + context.step() } else { 0.0 };
        if is_still && angle.abs() < PIVOT_WINDOW {
            return self.next_leg(context);
        }
        if length(end.pose.at - motion.pose.at) > DRIFT * spec.scale() || self.is_thwarted(context) {
            return Stride::Adrift;
        }
        let aim = context.up().point(end.pose.offset(spec.length, 0.0), end.height);
        let angle = angle.abs().max(f32::EPSILON).copysign(angle);
        Stride::Drive(Intent::towards(aim, context.max_speed()).pivoting(angle, spec))
    }

    fn is_thwarted(&self, context: &Context) -> bool {
        let by_scenery = context.mind.hindrance.is_some_and(|hindrance| hindrance.wait.by == Obstruction::Scenery);
        by_scenery && self.standing > THWARTED_TIME
    }

    fn follow(&mut self, context: &Context, place: Place, stop: f32) -> Stride {
        let (spec, motion, leg) = (context.spec(), context.motion, &self.legs[self.leg]);
        let index = |along: f32| ((along / leg.spacing) as usize).min(leg.samples.len() - 1);
        let reach = spec.length + motion.speed.abs();
        let near = &leg.samples[index(place.along)..=index(place.along + reach)];
        let gap = near.iter().fold(f32::MAX, |least, sample| if sample.gap < least { sample.gap } else { least });
        let is_cramped = gap < EXACT_GAP * spec.scale().sqrt();
        let exact = leg.reverse || is_cramped;
        let leeway = if exact { gap.max(0.0) + DRIFT * spec.scale() } else { DETOUR_LENGTHS * spec.length };
        let is_thwarted = self.is_thwarted(context);
        let Some(line) = &mut self.line else { return Stride::Adrift };
        if place.offset.abs() > leeway && (line.exact || !exact || is_cramped) || is_thwarted {
            return Stride::Adrift;
        }
        // A car that is still on its way round something stays free until it is back.
        let exact = exact && place.offset.abs() <= leeway;
        if line.exact != exact {
            Arc::make_mut(line).exact = exact;
        }
        Stride::Drive(context.follow(line, place, stop))
    }
}

/// The shunting with which `legs` begin, and the start of the leg that leads away from it.
fn sequel(legs: &[Leg], spec: &VehicleSpec) -> Vec<(Pose, f32)> {
    /// A leg is followed for this many lengths, in steps of this many.
    const LONGEST_SHUNT: f32 = 3.0;
    const STRIDE: f32 = 0.2;
    let shunts = legs.iter().take_while(|leg| leg.length() < LONGEST_SHUNT * spec.length).count();
    let poses = legs.iter().take(shunts + 1).flat_map(|leg| {
        let (last, stride) =
            ((LONGEST_SHUNT * spec.length / leg.spacing) as usize, (STRIDE * spec.length / leg.spacing) as usize);
        let last = last.min(leg.samples.len() - 1);
        (0..last).step_by(stride.max(1)).chain([last]).map(move |index| {
            let (centre, height) = (spec.footprint(&leg.samples[index].pose).centre, leg.samples[index].height);
            (if leg.reverse { centre.reversed() } else { centre }, height)
        })
    });
    poses.collect()
}

fn line_of(leg: &Leg, context: &Context) -> Line {
    let (spec, model) = (context.spec(), context.model());
    let slow = 0.5 * model.typical_speed();
    let (radius, pace) = (spec.turning_radius(), context.core.ability.speed_scale);
    let (agility, swing) = (model.yaw_acceleration(slow), (0.5 * spec.wheelbase / leg.spacing).ceil() as usize);
    let station = |(index, sample): (usize, &Sample)| {
        let mut station = match leg.reverse {
            false => Station::new(sample.pose, sample.height, sample.curvature),
            true => Station::new(sample.pose.reversed(), sample.height, -sample.curvature),
        };
        station.is_flown = sample.is_flown;
        let next = leg.samples.get(index + 1).unwrap_or(sample);
        // Over a step in curvature the wheels lag, and the car strays by more the faster it goes.
        let wheel_travel = (next.curvature - sample.curvature).abs() * radius;
        let for_steering =
            leg.spacing.max(0.15 * spec.length) / (wheel_travel * (STEERING_TIME + model.at(slow).steering_lag));
        // An error that is made just before a tight place is carried into it.
        let gap = leg.samples[index..].iter().take(swing + 1).fold(f32::MAX, |gap, ahead| gap.min(ahead.gap));
        let for_room = pace * (CREEPING_SPEED + SPEED_FOR_ROOM * (gap.max(0.0) / spec.scale()).powi(2));
        let for_grip = (CORNERING_SHARE * model.cornering(slow) / sample.curvature.abs()).sqrt();
        let change = (leg.samples.get(index + swing).unwrap_or(sample).curvature - sample.curvature).abs();
        let for_swing = (SWINGING_SHARE * agility * swing as f32 * leg.spacing / change).sqrt();
        let for_lag = LAGGING_ROOM * spec.scale() / (model.at(slow).lag() * (sample.curvature * radius).powi(2));
        station.limit = station.limit.min(for_lag).min(for_steering).min(for_room).min(for_grip).min(for_swing);
        if leg.reverse {
            let (straight, locked) = REVERSING_SPEED;
            let speed = straight + (locked - straight) * (sample.curvature.abs() * radius).min(1.0).sqrt();
            station.limit = station.limit.min(pace * speed);
        }
        station
    };
    let mut line = Line::new(leg.samples.iter().enumerate().map(station).collect(), leg.spacing, false, model);
    line.reverse = leg.reverse;
    if leg.reverse && !context.core.train.is_empty() {
        line.folds.extend(leg.samples.iter().map(|sample| sample.fold));
    }
    line
}

/// Adds the outlines of the other cars in `area`, on the car's level, that `counts`.
pub(crate) fn add_cars(context: &Context, area: &Area, counts: impl Fn(&Actor) -> bool, walls: &mut Vec<Wall>) {
    let (middle, spec, height): (Vec2, _, _) = (0.5 * (area.min + area.max), context.spec(), context.motion.centre.z);
    context.world.traffic.near(context.actor(), middle, length(area.max - middle) + spec.length, |actor| {
        let is_level = actor.low < height + spec.height && actor.high > height;
        if is_level && actor.driver != Some(context.id()) && counts(actor) {
            // Avoidance would not let the car come nearer.
            let radius = context.actor().margin.min(0.8 * actor.body.gap_to(&context.actor().body));
            walls.extend(actor.body.walls().map(|wall| Wall { radius, ..wall }));
        }
    });
}

shifts!(Itinerary: legs, line);
