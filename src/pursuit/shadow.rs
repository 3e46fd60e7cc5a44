//! Drives a target's own way, behind it, beside it or ahead of it.

use std::sync::Arc;

use super::lanes::{Verge, next_turning};
use super::post::Bearings;
use super::wake::{STANDING_SPEED, Wake};
use super::{Closing, Post};
use crate::context::vantage::Vantage;
use crate::context::{Context, Proposal, Sighting, Status};
use crate::control::{Ability, Intent, Pace};
use crate::geometry::{Maths, Pose, Vec2, Vec3, length, shifts};
use crate::path::{Line, Place};

/// The line runs from this many lengths behind the car or the target, to this many seconds and lengths beyond them.
const ASTERN_LENGTHS: f32 = 3.0;
const FORESIGHT: (f32, f32) = (4.0, 6.0);
/// A car can take up a way that is within this many lengths of its post's lane, and this cosine of its own.
const JOINING_LENGTHS: f32 = 3.5;
const JOINING_COSINE: f32 = 0.4;
/// The way may be this many times as long as the straight line, and this many lengths more.
const LONGEST_WAY: (f32, f32) = (1.6, 12.0);
/// A small error in its place is made good over this many seconds, and a large one on this share of the brakes.
const SETTLING_TIME: f32 = 0.7;
const CLOSING_SHARE: f32 = 0.4;
/// It drops back at no less than this share of the target's speed.
const LEAST_PACE: f32 = 0.5;
/// Too close behind, a sedan goes this many m/s slower than the target, and this share more.
const EASING: (f32, f32) = (1.5, 0.1);
/// It can slow to the target's speed, by where the target now is, on this share of its brakes.
const SHADOWING_SHARE: f32 = 0.72;
/// A sedan may be this many m/s quicker than that to pass, or to ram.
const OVERSPEED: f32 = 5.0;
/// The target could turn off on a radius of this many of the car's own.
const TURNING_RADII: f32 = 3.0;
/// A sweep is shaped for the speed that the car has, so its bends must not slow that.
const SWEEP_SPEED_FACTOR: f32 = 2.0;
/// The line is drawn again for a lane that is this many widths from the last.
const LANE_WIDTHS: f32 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Shadow {
    /// The target's way, and the line that the car drives.
    spine: Arc<Line>,
    line: Arc<Line>,
    /// How far along the spine the car and the target are, and the car's rear axle along its line.
    car: f32,
    target: f32,
    along: f32,
    /// The metres to the left of the spine that the line was drawn for; `None` for a line that is not to be redrawn.
    lane: Option<f32>,
    /// The car faces the target, and drives its way backwards.
    pub is_oncoming: bool,
    /// How far along the spine the target could first turn off.
    turning: f32,
    pub bearings: Bearings,
}

shifts!(Shadow: spine, line);

/// The most speed for a ram on a target that does `pace`, `gap` metres ahead, and could turn off `turning` metres on.
pub(super) fn charging_speed(pace: f32, gap: f32, turning: f32, ability: &Ability) -> f32 {
    let slowing_to =
        |square: f32, metres: f32| (square + 2.0 * SHADOWING_SHARE * ability.braking * metres.max(0.0)).sqrt();
    let by_target = slowing_to((pace + OVERSPEED * ability.speed_scale).powi(2), gap);
    by_target.max(slowing_to(ability.cornering * TURNING_RADII / ability.lock, gap + turning))
}

impl Shadow {
    /// The target's way as it now seems, if the car is on that or can simply steer onto it.
    pub fn new(wake: &Wake, seen: &Sighting, post: &Post, context: &Context) -> Option<Self> {
        let (spec, pace, speed) = (context.spec(), length(seen.plan_velocity), context.motion.speed.max(0.0));
        let (car, apart) = (Pose { at: context.at(), facing: context.facing() }, length(seen.at() - context.at()));
        let (berth, head) = (wake.trail.locate(car, spec.turning_radius()), wake.trail.head());
        let is_off_trail = (berth.left - post.at.y).abs().min(berth.left.abs()) > JOINING_LENGTHS * spec.length;
        // It may still be on a way that the target is only now turning into.
        let back = if is_off_trail && head.local(car.at).x > 0.0 { -apart } else { berth.back };
        let ahead = if back < 0.0 { apart } else { -back };
        if back > LONGEST_WAY.0 * apart + LONGEST_WAY.1 * spec.length {
            return None;
        }
        let astern = back.max(0.0) + ASTERN_LENGTHS * spec.length;
        let mut points: Vec<Vec3> = wake.trail.onwards(astern).map(|(pose, height)| pose.at.push(height)).collect();
        let foresight = (FORESIGHT.0 * speed.max(pace)).max(2.0 * context.actor().stopping_distance());
        let metres = (ahead + foresight).max(0.0) + FORESIGHT.1 * spec.length;
        wake.forecast(seen, post.closing == Closing::Escort, metres, context, &mut points);
        let spine = Arc::new(Line::sketched(&points, context.model()));
        let target = spine.project(seen.at(), astern).along;
        let place = spine.project(
            car.at,
            if back < 0.0 { spine.nearest(context.motion.centre, car.facing, 0.0).0 } else { target - back },
        );
        let alignment = place.station.pose.facing.dot(&car.facing);
        let is_oncoming = alignment < 0.0;
        let is_near = (place.offset - post.at.y).abs().min(place.offset.abs()) < JOINING_LENGTHS * spec.length
            && (place.station.height - context.motion.centre.z).abs()
                < spec.height + place.offset.abs() * spec.max_slope.tangent()
            && place.along < spine.length();
        if !is_near || alignment.abs() < JOINING_COSINE || is_oncoming && place.along < target {
            return None;
        }
        // Before the target was first watched, its trail is only a guess.
        let guessed = (back - wake.trail.length()).max(0.0);
        let onto =
            spine.at(place.along + (guessed + spec.length + 0.5 * place.offset.abs()).copysign(alignment)).pose.at
                - car.at;
        let needed = length(onto) - spec.width;
        if Vantage::new(context, car.at).free_run(onto.normalize(), needed) < needed {
            return None;
        }
        let size = Vec2::new(spec.length, spec.width);
        let facing = wake.trail.head().local_direction(seen.footprint.centre.facing).abs();
        let touching = 0.5 * size + Vec2::new(seen.footprint.half.dot(&facing), seen.footprint.half.dot(&facing.yx()));
        let bearings = Bearings { at: Vec2::new(place.along - target, place.offset), touching, size, room: [0.0; 2] };
        let reach = 2.0 * context.actor().braking_distance();
        let turning =
            target + if post.closing == Closing::Ram { next_turning(&spine, target, reach, context) } else { 0.0 };
        let (line, along) = (spine.clone(), place.along);
        let mut shadow =
            Self { spine, line, car: along, target, along, lane: Some(0.0), is_oncoming, turning, bearings };
        shadow.choose_lane(post, pace, context);
        Some(shadow)
    }

    /// Measures the room beside the way, unless the car has no use for it, and draws its line.
    fn choose_lane(&mut self, post: &Post, pace: f32, context: &Context) {
        let bearings = &mut self.bearings;
        let is_in_line =
            post.at.y == 0.0 && bearings.is_clear_for(post.at) && bearings.at.x.abs() > 2.0 * bearings.touching.x;
        if !self.is_oncoming
            && (is_in_line || post.at.y == 0.0 && bearings.is_clear_for(post.at) && !bearings.is_abreast(bearings.at.y))
        {
            (self.line, self.lane, self.along) = (self.spine.clone(), Some(0.0), self.car);
            return;
        }
        let most = post.at.y.abs().max(bearings.passing_lane() * if self.is_oncoming { 2.0 } else { 1.0 });
        let verges = [most, -most].map(|most| Verge::of(&self.spine, most, context));
        let (from, to) = match self.is_oncoming {
            true => (self.car - context.actor().braking_distance(), self.car),
            false => (self.car, self.car + FORESIGHT.0 * pace + bearings.touching.x),
        };
        bearings.room = verges.each_ref().map(|verge| verge.least(from, to));
        let lane = if self.is_oncoming {
            // It does not cross in front of the target, unless it is hardly off that one's way.
            let keeps_side = bearings.at.y.abs()
                > if bearings.is_abreast(bearings.room_on(bearings.at.y)) { 0.25 } else { 1.0 } * bearings.size.y;
            most.copysign(if keeps_side { bearings.at.y } else { bearings.room[0] - bearings.room[1] })
        } else {
            bearings.step_towards(post.at).y
        };
        let mut points = verges[usize::from(lane < 0.0)].lane(&self.spine, lane.abs());
        if self.is_oncoming {
            points.reverse();
        }
        self.draw(&points, context);
        self.lane = Some(lane);
    }

    fn draw(&mut self, points: &[Vec3], context: &Context) {
        self.line = Arc::new(Line::sketched(points, context.model()));
        self.along = self.line.nearest(context.motion.centre, context.facing(), context.spec().turning_radius()).0;
    }

    /// The sharpest bend of the target's way in the next so many metres, in 1/m.
    pub fn bend_within(&self, metres: f32) -> f32 {
        let stations = 0..=(metres / self.spine.spacing()) as usize;
        stations
            .map(|index| self.spine.curvature_at(self.target + index as f32 * self.spine.spacing()).abs())
            .fold(0.0, f32::max)
    }

    /// Draws a line that is `left_at` so many metres from the car's rear axle, for `metres`, and keeps to that.
    pub fn sweep(&mut self, left_at: impl Fn(f32) -> f32, metres: f32, context: &Context) {
        let (stride, axle) = (self.spine.spacing(), self.car - context.spec().axle_to_centre());
        let place = |index: i32| {
            let (ahead, station) = (index as f32 * stride, self.spine.at(axle + index as f32 * stride));
            station.pose.offset(0.0, left_at(ahead.max(0.0))).push(station.height)
        };
        let astern = ASTERN_LENGTHS * context.spec().length;
        self.draw(&(-(astern / stride) as i32..=(metres / stride) as i32).map(place).collect::<Vec<_>>(), context);
        Arc::make_mut(&mut self.line).scale_speeds(SWEEP_SPEED_FACTOR);
        self.lane = None;
    }

    /// On along its line at `speed`, into the target if that is there.
    pub fn carry_on(&mut self, seen: &Sighting, speed: f32, context: &Context) -> Proposal {
        let place = self.place(context);
        Intent { quarry: seen.quarry(), ..context.follow(&self.line, place, f32::INFINITY).with_speed(speed) }.into()
    }

    /// Whether it can get to `post` by driving forwards, if the target stands.
    pub fn can_reach(&self, post: &Post) -> bool {
        let Bearings { at, size, .. } = self.bearings;
        let (step, run) = (self.bearings.step_towards(post.at), post.at.x - at.x);
        step.x - at.x > -0.5 * size.x && (step.y - at.y).abs() < 0.5 * (size.y + (step.x - at.x).min(run).max(0.0))
    }

    /// Finds the car and the target on the way.
    pub fn observe(&mut self, seen: &Sighting, context: &Context) {
        let (car, target) = (self.spine.project(context.at(), self.car), self.spine.project(seen.at(), self.target));
        (self.car, self.target) = (car.along, target.along);
        self.bearings.at = Vec2::new(car.along - target.along, car.offset - target.offset);
    }

    fn place(&mut self, context: &Context) -> Place {
        let place = self.line.project(context.motion.pose.at, self.along);
        self.along = place.along;
        place
    }

    /// Pulls out of the way of a target that comes head-on, and stops there to turn round.
    pub fn let_by(&mut self, context: &Context) -> Proposal {
        /// Until it is clear, a sedan keeps up this many m/s.
        const SHUNTING_SPEED: f32 = 7.0;
        /// Above this many it brakes first.
        const SWERVING_SPEED: f32 = 18.0;
        let (place, ability) = (self.place(context), &context.core.ability);
        // The target's left is the car's right.
        let short = place.offset * self.lane.unwrap_or(0.0).signum();
        // The way that it has is known to be clear and to bear its speed, and steering would take from its brakes.
        if short < 0.25 * context.spec().width || context.motion.speed > SWERVING_SPEED * ability.speed_scale {
            return Proposal::Stop(Status::Waiting);
        }
        context.follow(&self.line, place, f32::INFINITY).with_speed(SHUNTING_SPEED * ability.speed_scale).into()
    }

    /// `loss` is the m/s that the target is about to lose: one that brakes may be about to turn.
    pub fn keep(&mut self, seen: &Sighting, loss: f32, post: &Post, context: &Context) -> Proposal {
        let (ability, pace) = (&context.core.ability, length(seen.plan_velocity));
        let mut step = self.bearings.step_towards(post.at);
        if self.lane.is_some_and(|lane| (step.y - lane).abs() > LANE_WIDTHS * self.bearings.size.y) {
            self.choose_lane(post, pace, context);
            step = self.bearings.step_towards(post.at);
        }
        let (place, Bearings { at, touching, .. }) = (self.place(context), self.bearings);
        let (short, is_standing) = (step.x - at.x, pace < STANDING_SPEED);
        let closing = Pace::stopping(short.abs(), CLOSING_SHARE * ability.braking, SETTLING_TIME).speed.copysign(short);
        // Beside a bend its own way is longer or shorter than the target's.
        let pace_here = pace * self.spine.at(self.car).stretch(at.y).min(2.0);
        let (braking, overspeed) =
            (SHADOWING_SHARE * ability.braking, (OVERSPEED * ability.speed_scale - loss).max(0.0));
        let slowing_to = |speed: f32, metres: f32| (speed * speed + 2.0 * braking * metres.max(0.0)).sqrt();
        let (gap, easing) = (-at.x - touching.x, EASING.0 * ability.speed_scale + EASING.1 * pace);
        let speed = match post.closing {
            Closing::Ram if step == post.at => charging_speed(
                pace + overspeed - OVERSPEED * ability.speed_scale,
                gap,
                self.turning - self.target,
                ability,
            ),
            Closing::Hold | Closing::HemIn if step.x < -touching.x && !self.bearings.is_abreast(at.y) => {
                slowing_to(pace, short).min(pace + short / SETTLING_TIME).max(pace - easing)
            }
            Closing::Hold | Closing::HemIn | Closing::Ram => {
                (pace_here + closing).min(slowing_to(pace, gap) + overspeed)
            }
            Closing::Escort | Closing::Catch => pace_here + closing,
        };
        let least = if gap < 0.0 || post.closing == Closing::Escort { LEAST_PACE * pace } else { 0.0 };
        let speed = speed.max(least).min(post.speed);
        if speed < 0.5 * STANDING_SPEED * ability.speed_scale && context.motion.speed < STANDING_SPEED {
            return Proposal::Stop(Status::Waiting);
        }
        let stop = match post.closing {
            Closing::Ram => f32::INFINITY,
            _ if is_standing => short.max(0.0) + pace,
            // What lies beyond the target is no reason to swerve, for a car that is on its bumper.
            Closing::Hold | Closing::HemIn if post.is_astern() && (0.0..touching.x).contains(&gap) => {
                gap + speed * (SETTLING_TIME + 0.5 * speed / braking)
            }
            _ => f32::INFINITY,
        };
        let quarry = seen.quarry().filter(|_| post.closing != Closing::Escort);
        Intent { quarry, ..context.follow(&self.line, place, stop).with_speed(speed) }.into()
    }
}
