//! The angle to the path. Avoidance rolls its candidates forward with the same functions that steer the car.

use std::f32::consts::{FRAC_PI_2, PI};

use super::{Ability, Core, Intent};
use crate::geometry::{Maths, Pose, Up, Vec2, atan, left_of, length, wrap};
use crate::path::{Line, Place};
use crate::vehicle::Motion;

/// The line's bend is read this many seconds ahead, which is about how late a car that is just as its spec says
/// answers the wheel.
const STEERING_LEAD: f32 = 0.075;
/// The share of its grip with which a car makes for a line that it is far from.
const JOINING_SHARE: f32 = 0.35;
/// A car turns towards a point within about this many seconds of travel.
const TURNING_TIME: f32 = 1.5;
/// It does so with this share of its grip. The rest is for braking meanwhile, and for crests.
const TURNING_GRIP_SHARE: f32 = 0.88;
/// Slip angles are measured as if the car did at least this many m/s.
const LEAST_SLIP_SPEED: f32 = 3.0;
/// And gains in speed as if a sedan did this many.
const LEAST_GAINING_SPEED: f32 = 8.0;
/// The room kept from the edge of the road when swerving, as a share of the car's width.
const EDGE_ROOM: f32 = 0.75;
/// The steepest approach to a line, in radians.
const STEEPEST_APPROACH: f32 = 1.2;
/// Within this many radians of facing the wrong way, a car turns round towards its line, or to the left.
const ABOUT_TURN: f32 = 0.05;

/// A departure from the intent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Swerve {
    /// To the left: metres from the line where there is one, otherwise radians from the aim.
    pub shift: f32,
    /// The speed that it is shaped for. A slower car drives the same shape, so what was found clear stays clear.
    pub speed: f32,
    /// The sideways acceleration at that speed, in m/s².
    pub vigour: f32,
}

/// What the steering needs to know, all in the direction of travel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aim {
    /// The angle to the path, positive to the left.
    pub error: f32,
    /// The distance within which to make it good.
    pub reach: f32,
    /// The path's own bend.
    pub curvature: f32,
    /// How much more than that the nose must be turning: now, and once the wheel has acted.
    pub nose: (f32, f32),
    /// The length of the parallel that is being driven, over the line's.
    pub stretch: f32,
}

impl Aim {
    #[inline]
    pub fn curvature_wanted(&self) -> f32 {
        self.curvature + 2.0 * self.error / self.reach
    }

    #[inline]
    pub fn no_tighter_than(self, curvature: f32) -> Self {
        Self { reach: self.reach.max(2.0 * self.error.abs() / curvature), ..self }
    }

    /// The offset from the line that a swerve comes to here, once kept on the road.
    #[inline]
    pub fn offset_within_edges(line: &Line, place: &Place, shift: f32, reach: f32, width: f32) -> f32 {
        let here = &place.station;
        if shift == 0.0 || here.left.is_infinite() {
            return shift;
        }
        let (ahead, room) = (line.at(place.along + reach), EDGE_ROOM * width);
        shift.min((here.left.min(ahead.left) - room).max(0.0)).max((room - here.right.min(ahead.right)).min(0.0))
    }

    /// For a car at `place` that travels in `direction` at `speed`, wanting to be `offset` left of the line.
    #[inline]
    pub fn on_line(
        ability: &Ability,
        line: &Line,
        place: &Place,
        direction: Vec2,
        offset: f32,
        speed: f32,
        vigour: f32,
    ) -> Self {
        let astray = offset - place.offset;
        // Aiming further ahead when far off makes the approach one steady push out and one back.
        let mut reach = ability.reach(speed);
        if 2.0 * astray.abs() * speed * speed > reach * reach * vigour {
            reach = speed * (2.0 * astray.abs() / vigour).sqrt();
        }
        // Nor can the approach be steeper than the car can turn out of.
        let most = (1.5 * astray.abs() * ability.lock).sqrt().min(STEEPEST_APPROACH);
        // Between close walls the nose must not cross the line, or a small offset of the axle would swing it wide.
        let over = if line.exact && !line.reverse { reach.max(ability.nose) } else { reach };
        let approach = atan(astray / over).clamp(-most, most);
        let heading = place.station.pose.angle_to(direction);
        let mut error = wrap(approach - heading);
        if error.abs() > PI - ABOUT_TURN {
            error = PI.copysign(if astray.abs() > ability.scale { -astray } else { 1.0 });
        }
        // Far from the line or across it, its bend says little about the bend to drive.
        let relevance = direction.dot(&place.station.pose.facing).max(0.0);
        let stretch = place.station.stretch(place.offset);
        Self {
            error,
            reach,
            curvature: place.station.curvature * relevance / stretch.max(0.5),
            nose: (0.0, 0.0),
            stretch,
        }
    }

    /// For a car at `pose` (facing its way of travel) that wants to reach `point`.
    #[inline]
    pub fn at_point(ability: &Ability, pose: &Pose, point: Vec2, speed: f32) -> Self {
        let local = pose.local(point);
        let distance = length(local);
        let mut aim = Self::at_bearing(ability, local.y.arctangent2(local.x), speed);
        if 2.0 * local.y.abs() > distance * distance * ability.lock * 1.02 && distance > ability.scale {
            // Inside the turning circle, full lock would only orbit it. Driving on brings it outside.
            aim.error = 0.0;
        } else {
            aim.reach = aim.reach.min(distance.max(ability.scale));
        }
        aim
    }

    /// For a car that wants to turn by `error`.
    #[inline]
    pub fn at_bearing(ability: &Ability, error: f32, speed: f32) -> Self {
        // Never so short that a right angle takes more than the turning time on that grip.
        let sweeping = speed
            * (speed * error.abs().min(FRAC_PI_2) / (TURNING_GRIP_SHARE * ability.cornering)).min(TURNING_TIME)
            * 2.0;
        Self { error, reach: ability.reach(speed).max(sweeping), curvature: 0.0, nose: (0.0, 0.0), stretch: 1.0 }
    }

    /// The car goes where its velocity points, which at the limit is not quite where its nose does.
    #[inline]
    pub fn direction_of_travel(motion: &Motion, gear: f32) -> Vec2 {
        let slip = motion.slide / motion.speed.abs().max(LEAST_SLIP_SPEED);
        (motion.pose.facing * gear + left_of(motion.pose.facing) * slip) / (1.0 + slip * slip).sqrt()
    }

    /// The sideways acceleration with which an unrestrained car joins its line.
    #[inline]
    pub fn joining_vigour(ability: &Ability) -> f32 {
        JOINING_SHARE * ability.cornering
    }
}

/// The wheel is taken to be `held` for as many seconds as it was the last time.
pub(super) fn aim(core: &Core, intent: &Intent, swerve: Option<&Swerve>, motion: &Motion, up: Up, held: f32) -> Aim {
    let (ability, gear) = (&core.ability, intent.gear());
    let pose = if gear < 0.0 { motion.pose.reversed() } else { motion.pose };
    let speed = motion.speed.abs().max(swerve.map_or(0.0, |swerve| swerve.speed));
    let Some(course) = &intent.course else {
        let point = up.plan(intent.aim.coords).xy();
        return match swerve.filter(|swerve| swerve.shift != 0.0) {
            Some(swerve) => Aim::at_bearing(ability, wrap(pose.angle_to(point - pose.at) + swerve.shift), speed),
            None => {
                let mut aim = Aim::at_point(ability, &pose, point, speed).no_tighter_than(intent.tightest);
                // A car on a bend that leads to the point sees it off to one side already.
                aim.error -= (0.5 * intent.curvature * length(point - pose.at)).clamp(-1.0, 1.0).arcsine();
                Aim { curvature: intent.curvature, ..aim }
            }
        };
    };
    let mut place = course.place;
    let bend_in = |seconds: f32| course.line.curvature_at(course.place.along + motion.speed.abs() * seconds);
    place.station.curvature = bend_in(STEERING_LEAD + 0.5 * held);
    let (shift, vigour) = swerve.map_or((0.0, Aim::joining_vigour(ability)), |swerve| (swerve.shift, swerve.vigour));
    let offset = Aim::offset_within_edges(&course.line, &place, shift, ability.reach(speed), core.spec.width);
    let aim =
        Aim::on_line(ability, &course.line, &place, Aim::direction_of_travel(motion, gear), offset, speed, vigour);
    let here = &core.known.here;
    if here.lag() == 0.0 {
        return aim;
    }
    // A car that drifts must turn its nose further while its turning grows, by a tighter bend or by more speed.
    let gaining = core.known.feel.gaining * gear / motion.speed.abs().max(ability.speed_scale * LEAST_GAINING_SPEED);
    let span = here.drift.max(STEERING_LEAD);
    let earliest = if course.line.is_loop() { -span } else { -0.99 * place.along.max(0.0) / motion.speed.abs() };
    let nose = |seconds: f32| {
        let from = (seconds - 0.5 * span).max(earliest);
        let tightening = (bend_in(from + span) - bend_in(from)) / span;
        let more = bend_in(seconds) + here.drift * (tightening + bend_in(seconds) * gaining) - place.station.curvature;
        more * place.station.pose.facing.dot(&pose.facing).max(0.0)
    };
    Aim { nose: (nose(0.0), nose(here.steering_lag)), ..aim }
}
