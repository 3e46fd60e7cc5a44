//! Rolls a candidate forward as the car would really drive it.

use crate::context::Context;
use crate::control::{Aim, Core, Course, Intent, Swerve, curvature_reached};
use crate::geometry::{Pose, Vec2, left_of, length, unit};
use crate::traffic::Trajectory;
use crate::vehicle::Folds;

const MOST_STEPS: usize = 72;
/// A step turns by about this many radians at most.
const STEP_TURN: f32 = 0.16;
/// While the car is still converging, a step is at most this share of the distance that it aims ahead.
const STEP_SHARE: f32 = 0.45;
/// Once it is on its line, a step is at most this many seconds or car lengths, and bows by this share of a width.
const SETTLED_STEP_TIME: f32 = 0.6;
const SETTLED_STEP_LENGTHS: f32 = 1.5;
const SETTLED_BOW: f32 = 0.03;
/// Between close walls, a step is at most this many lengths or this share of the way so far. A longer one would cut
/// off the tip of the nose's swing where one bend turns into another.
const CRAMPED_STEP: (f32, f32) = (0.04, 0.3);
/// It is on its line within this share of its width and this many radians.
const SETTLED_OFFSET: f32 = 0.04;
const SETTLED_ANGLE: f32 = 0.015;
/// Above this many m/s, a sedan's turning lags its wheel.
const SWINGING_SPEED: f32 = 2.0;
/// A swing of the wheel by more than this many locks takes several steps.
const LONG_SWING: f32 = 0.7;
/// At the limit of cornering, a car still slows at this share of its braking.
const LEAST_SPARE: f32 = 0.5;
/// A stop is sudden if it lies within this share of the shortest that the car can make.
const SUDDEN_SHARE: f32 = 0.8;
/// A delay of less than this many lengths is not worth a step.
const LEAST_DELAY: f32 = 0.1;
/// A trailer is backed in steps of this share of its reach.
const BACKING_STEP: f32 = 0.08;
/// Keeps times finite for a car that is told to stand, in m/s.
const LEAST_SPEED: f32 = 0.3;

/// How a rollout went, besides its trajectory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rolled {
    /// How far it gets before it crosses the edge of its road.
    pub on_road_for: f32,
}

/// What a candidate steers for.
enum Guide<'a> {
    Line {
        course: &'a Course,
        along: f32,
        lift: f32,
    },
    /// With the tightest bend to reach it by.
    Point(Vec2, f32),
    Bearing(Vec2),
}

struct Roller<'a> {
    core: &'a Core,
    swerve: Option<Swerve>,
    guide: Guide<'a>,
    /// The rear axle, facing the way of travel.
    pose: Pose,
    speed: f32,
    /// Over the last step, and as the wheel stood at its end.
    curvature: f32,
    wheel: f32,
    height: f32,
    gear: f32,
    /// It is on its line or bearing, so there is nothing to simulate.
    settled: bool,
    off_road: bool,
    /// Of its trailers, at each step so far; empty if it has none.
    folds: Vec<Folds>,
}

/// Fills `out` with where the car would go over `horizon` metres if nothing slowed it.
pub(super) fn roll(
    context: &Context,
    intent: &Intent,
    swerve: Option<Swerve>,
    horizon: f32,
    out: &mut Trajectory,
) -> Rolled {
    if intent.is_pivot() {
        pivot(context, intent, out);
        return Rolled { on_road_for: f32::INFINITY };
    }
    let (spec, ability) = (context.spec(), &context.core.ability);
    let mut roller = Roller::new(context, intent, swerve);
    // A stop that comes too suddenly is overrun, and that way must be clear too.
    let mut overrun = 0.5 * roller.speed * roller.speed / ability.full_braking;
    let is_sudden = intent.stop < SUDDEN_SHARE * overrun;
    let (lead, mut end) = (spec.axle_to_centre() * roller.gear, horizon.min(intent.stop.max(overrun)));
    let (mut distance, mut time, mut rolled) = (0.0, 0.0, Rolled { on_road_for: f32::INFINITY });
    out.begin(Vec2::new(0.5 * spec.length, 0.5 * spec.width));
    let travel = if roller.gear < 0.0 { context.motion.pose.reversed() } else { context.motion.pose };
    out.push(Pose { at: travel.offset(lead, 0.0), ..travel }, 0.0, 0.0, roller.height);
    let is_cramped = intent.course.as_ref().is_some_and(|course| course.line.exact);
    // Inputs that are late leave the car on its present way for a while.
    let unheeding = (roller.speed * ability.pedal_lag).min(0.5 * end);
    if unheeding > LEAST_DELAY * spec.length {
        roller.carry_on(unheeding);
        roller.drag(unheeding, travel.facing);
        (distance, time) = (unheeding, unheeding / roller.speed);
        out.push(Pose { at: roller.pose.offset(lead, 0.0), ..roller.pose }, distance, time, roller.height);
    }
    while distance < end - 1.0e-3 && out.steps.len() < MOST_STEPS {
        let (before, facing) = (roller.speed, roller.pose.facing);
        let finest = if is_cramped { (CRAMPED_STEP.0 * spec.length).max(CRAMPED_STEP.1 * distance) } else { end };
        let (stride, allowed) = roller.step((end - distance).min(finest));
        roller.drag(stride, facing);
        distance += stride;
        let allowed =
            allowed.min(ability.cruise(intent)).min(ability.stopping(intent.stop - distance, roller.gear).speed);
        let push = context.model().push(before);
        // A car that is cornering hard has little grip left to brake with.
        let used = before * before * roller.curvature / ability.grip;
        let spare = (1.0 - used * used).max(LEAST_SPARE * LEAST_SPARE).sqrt();
        let braking = ability.braking * if roller.settled { 1.0 } else { spare };
        if is_sudden {
            overrun += (1.0 - spare) * stride;
            end = horizon.min(overrun);
        }
        let least = (before * before - 2.0 * braking * stride).max(0.0).sqrt();
        roller.speed = allowed.min((before * before + 2.0 * push * stride).sqrt()).max(least);
        time += 2.0 * stride / (before + roller.speed).max(LEAST_SPEED);
        out.push(Pose { at: roller.pose.offset(lead, 0.0), ..roller.pose }, distance, time, roller.height);
        if roller.off_road {
            rolled.on_road_for = rolled.on_road_for.min(distance);
        }
    }
    out.stops = distance >= intent.stop - 1.0e-2;
    out.seal();
    if !roller.folds.is_empty() {
        out.tow(&context.core.train, (spec.axle_to_centre(), roller.gear), roller.folds.into_iter());
    }
    rolled
}

/// Fills `out` with a turn on the spot, and with what it would overrun if it had to stop at once.
fn pivot(context: &Context, intent: &Intent, out: &mut Trajectory) {
    let (spec, motion, speed) = (context.spec(), context.motion, intent.speed.max(LEAST_SPEED));
    let overrun = 0.5 * intent.pace_of(motion).max(0.0).powi(2) / context.core.ability.full_braking;
    let metres = intent.stop.max(overrun);
    let steps = (metres / spec.lever() / STEP_TURN).ceil().max(1.0);
    out.begin(Vec2::new(0.5 * spec.length, 0.5 * spec.width));
    for distance in (0..=steps as usize).map(|step| metres * step as f32 / steps) {
        let pose = Pose::new(motion.pose.at, motion.pose.heading() + (distance / spec.lever()).copysign(intent.pivot));
        out.push(spec.footprint(&pose).centre, distance, distance / speed, motion.centre.z);
    }
    out.stops = true;
    out.seal();
}

/// Adds the shunting that follows, if `way` runs to the end of its line.
pub(super) fn append_sequel(Course { line, place }: &Course, way: &mut Trajectory) {
    /// In m/s.
    const SHUNTING_SPEED: f32 = 1.5;
    if line.sequel.is_empty() || !way.stops || way.last().distance + way.half.y < line.length() - place.along {
        return;
    }
    for &(pose, height) in &line.sequel {
        let last = *way.last();
        let moved = length(pose.at - last.pose.at);
        // A change of gear is a step of no length.
        if pose.facing.dot(&last.pose.facing) < 0.0 {
            way.push(last.pose.reversed(), last.distance, last.time, last.height);
        }
        way.push(pose, last.distance + moved, last.time + moved / SHUNTING_SPEED, height);
    }
    way.stops = false;
    way.seal();
}

/// Fills `out` with where the car goes while it brakes as hard as it can.
pub(super) fn coast(context: &Context, out: &mut Trajectory) {
    let (motion, braking) = (context.motion, context.core.ability.full_braking);
    let (body, speed) = (context.spec().footprint(&motion.pose), length(motion.velocity));
    out.stand(&body, motion.centre.z);
    if speed > LEAST_SPEED {
        const STEPS: usize = 4;
        let (gear, distance) = (motion.speed.signum(), 0.6 * speed * speed / braking);
        let axle = Pose { facing: Aim::direction_of_travel(motion, gear), ..motion.pose };
        out.begin(body.half);
        for share in (0..=STEPS).map(|step| step as f32 / STEPS as f32) {
            let pose = axle.rolled(share * distance, motion.yaw_rate / speed);
            let centre = Pose { at: pose.offset(gear * context.spec().axle_to_centre(), 0.0), ..pose };
            out.push(centre, share * distance, (1.0 - (1.0 - share).sqrt()) * speed / braking, motion.centre.z);
        }
        out.stops = true;
        out.seal();
    }
}

impl<'a> Roller<'a> {
    fn new(context: &Context<'a>, intent: &'a Intent, swerve: Option<Swerve>) -> Self {
        let (motion, gear) = (context.motion, intent.gear());
        let pose = Pose { at: motion.pose.at, facing: Aim::direction_of_travel(motion, gear) };
        let point = context.up().plan(intent.aim.coords).xy();
        let guide = match (&intent.course, swerve.filter(|swerve| swerve.shift != 0.0)) {
            (Some(course), _) => {
                Guide::Line { course, along: course.place.along, lift: motion.centre.z - course.place.station.height }
            }
            (None, None) => Guide::Point(point, intent.tightest),
            (None, Some(swerve)) => {
                Guide::Bearing(unit(pose.heading() + pose.angle_to(point - pose.at) + swerve.shift))
            }
        };
        let (speed, height) = ((motion.speed * gear).max(0.0), motion.centre.z);
        let mut roller = Self {
            core: context.core,
            swerve,
            guide,
            pose,
            speed,
            curvature: 0.0,
            wheel: 0.0,
            height,
            gear,
            settled: false,
            off_road: false,
            folds: Vec::from_iter((!context.core.train.is_empty()).then_some(context.core.train.folds)),
        };
        roller.curvature = curvature_reached(roller.core, &roller.aim(&pose, 0.0).0, speed);
        // At rest it waits for the wheel to come round before it sets off.
        roller.wheel = match speed {
            _ if speed > SWINGING_SPEED * roller.core.ability.speed_scale => motion.yaw_rate / speed,
            _ if speed > LEAST_SPEED => gear * roller.core.curvature(),
            _ => roller.curvature,
        };
        roller
    }

    fn carry_on(&mut self, metres: f32) {
        (self.pose, self.settled) = (self.pose.rolled(metres, self.wheel), false);
        if let Guide::Line { along, .. } = &mut self.guide {
            *along += metres;
        }
    }

    /// Brings its trailers along, after `metres` that began with this `facing`.
    #[inline]
    fn drag(&mut self, metres: f32, facing: Vec2) {
        if let Some(&folds) = self.folds.last() {
            let turn = -self.pose.angle_to(facing);
            self.folds.push(self.core.train.rolled(folds, self.gear * metres, turn));
        }
    }

    /// The speed that the steering is shaped for.
    fn shape_speed(&self) -> f32 {
        self.speed.max(self.swerve.filter(|_| !self.settled).map_or(0.0, |swerve| swerve.speed))
    }

    /// The aim from `pose`, which is about `ahead` further on than the last, and the speed that it allows.
    #[inline]
    fn aim(&mut self, pose: &Pose, ahead: f32) -> (Aim, f32) {
        let (ability, speed, width) = (&self.core.ability, self.shape_speed(), self.core.spec.width);
        let mut on_line = None;
        let (mut aim, allowed) = match &mut self.guide {
            Guide::Point(point, tightest) => {
                let aim = Aim::at_point(ability, pose, *point, speed).no_tighter_than(*tightest);
                if length(*point - pose.at) < ahead + width {
                    self.guide = Guide::Bearing(pose.facing);
                }
                (aim, f32::INFINITY)
            }
            Guide::Bearing(direction) => (Aim::at_bearing(ability, pose.angle_to(*direction), speed), f32::INFINITY),
            Guide::Line { course: Course { line, .. }, along, lift } => {
                let place = line.project(pose.at, *along + ahead);
                let (shift, vigour) =
                    self.swerve.map_or((0.0, Aim::joining_vigour(ability)), |swerve| (swerve.shift, swerve.vigour));
                let offset = Aim::offset_within_edges(line, &place, shift, ability.reach(speed), width);
                let station = &place.station;
                self.settled = (place.offset - offset).abs() < SETTLED_OFFSET * width
                    && station.pose.facing.perp(&pose.facing).abs() < SETTLED_ANGLE
                    && station.pose.facing.dot(&pose.facing) > 0.0
                    && (shift == 0.0 || station.left.is_infinite() && station.stretch(offset) > 0.7);
                self.off_road = place.offset > station.left.max(width) - 0.5 * width
                    || -place.offset > station.right.max(width) - 0.5 * width;
                (*along, self.height) = (place.along, station.height + *lift);
                let aim = Aim::on_line(ability, line, &place, pose.facing, offset, speed, vigour);
                on_line = (!self.folds.is_empty()).then_some((&**line, place));
                (aim, self.core.pace_on(line, place.along, aim.stretch).speed)
            }
        };
        if let Some(&folds) = self.folds.last() {
            let fold = self.core.train.rolled(folds, self.gear * ahead, ahead * self.curvature)[0];
            aim = self.core.towing(aim, (pose, fold), on_line.as_ref().map(|(line, place)| (*line, place)), self.gear);
            self.settled &= self.gear > 0.0;
        }
        let shaped_for =
            self.swerve.filter(|_| aim.error.abs() > SETTLED_ANGLE).map_or(f32::INFINITY, |swerve| swerve.speed);
        (aim, allowed.min(self.core.speed_for(&aim, self.gear)).min(shaped_for))
    }

    /// Moves on by at most `most` metres, and returns how far it went and the speed that is allowed there.
    #[inline]
    fn step(&mut self, most: f32) -> (f32, f32) {
        let (spec, ability) = (&self.core.spec, &self.core.ability);
        let backed = self.core.train.specs.first().filter(|_| self.gear < 0.0);
        let most = backed.map_or(most, |trailer| most.min(BACKING_STEP * trailer.reach));
        let long = (SETTLED_STEP_TIME * self.speed).max(SETTLED_STEP_LENGTHS * spec.length).min(most);
        if let (true, Guide::Line { course: Course { line, .. }, along, lift }) = (self.settled, &mut self.guide) {
            let bend = line
                .curvature_at(*along)
                .abs()
                .max(line.curvature_at(*along + 0.5 * long).abs())
                .max(line.curvature_at(*along + long).abs());
            let shift = self.swerve.map_or(0.0, |swerve| swerve.shift);
            let stride =
                long.min((STEP_TURN / bend).min((8.0 * SETTLED_BOW * spec.width / bend).sqrt()).max(line.spacing()));
            *along += stride;
            let station = line.at(*along);
            let (stretch, facing) = (station.stretch(shift), station.pose.facing);
            (self.pose, self.height) =
                (Pose { at: station.pose.at + left_of(facing) * shift, facing }, station.height + *lift);
            (self.curvature, self.settled) =
                (station.curvature / stretch, shift == 0.0 || stretch > 0.7 && bend * shift.abs() < 0.2);
            self.wheel = self.curvature;
            return (stride * stretch, self.core.speed_at(line, (*along, &station), stretch));
        }
        let straight = self.curvature.abs() * long < 0.1 * SETTLED_ANGLE && !matches!(self.guide, Guide::Line { .. });
        let stride = if straight {
            long
        } else {
            (STEP_SHARE * ability.reach(self.shape_speed())).min(STEP_TURN / self.curvature.abs()).min(most)
        };
        // Steering for the middle of the step makes the rollout right to second order.
        let (aim, allowed) = self.aim(&self.pose.rolled(0.5 * stride, self.curvature), 0.5 * stride);
        let wanted = curvature_reached(self.core, &aim, self.speed);
        let speed = self.speed.max(LEAST_SPEED);
        let by_wheel = self.core.wheel_rate(&aim, matches!(self.guide, Guide::Line { .. })) * ability.lock;
        let (rate, swing) =
            (by_wheel.min(self.core.model().yaw_acceleration(speed) / speed) / speed, (wanted - self.wheel).abs());
        // One arc would hide that the car first goes on turning the old way.
        let swung_in = if swing > LONG_SWING * ability.lock { 0.5 * swing / rate } else { f32::INFINITY };
        let taken = stride.min(1.5 * STEP_TURN / wanted.abs()).min(swung_in);
        let travel = rate * taken;
        self.curvature = self.wheel + (wanted - self.wheel).clamp(-0.5 * travel, 0.5 * travel);
        self.wheel += (wanted - self.wheel).clamp(-travel, travel);
        self.pose = self.pose.rolled(taken, self.curvature);
        if let Guide::Line { along, course, .. } = &mut self.guide {
            *along += (taken - 0.5 * stride) * course.line.at(*along).pose.facing.dot(&self.pose.facing) / aim.stretch;
        }
        (taken, allowed)
    }
}
