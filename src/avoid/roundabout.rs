//! Many cars that head for one spot from all sides would wall each other in, so they go round it, all one way.

use std::f32::consts::TAU;
use std::sync::Arc;

use crate::context::Context;
use crate::control::{Course, Intent};
use crate::geometry::{Area, Maths, Pose, Vec2, length, shifts, unit};
use crate::path::{Line, Path, Route};
use crate::scene::Survey;
use crate::traffic::{Actor, Ring, Role};

/// It takes this many cars, whose mean direction is shorter than this, to make a knot.
const FEWEST_CARS: usize = 6;
const MOST_AGREEMENT: f32 = 0.45;
/// They are at least this share of all that are within so many times our distance of it. In a busy field, a few ways
/// meet at any spot by chance.
const MAJORITY: (f32, f32) = (0.6, 1.2);
/// Their ways pass within this many car lengths of one spot, which is at most this many seconds ahead.
const KNOT_LENGTHS: f32 = 1.2;
const FORESIGHT: f32 = 7.0;
/// Each car needs this many of its lengths and this many of its widths of the ring.
const RING_SHARE: (f32, f32) = (1.2, 2.2);
/// The ring is at least this many turning radii, and at most this share of the way to it.
const LEAST_RADII: f32 = 1.5;
const MOST_SHARE: f32 = 0.82;
/// A car is back on its line this many radii past the centre, and needs this many lengths to straighten up.
const EXIT_RADII: f32 = 1.3;
const STRAIGHTENING_LENGTHS: f32 = 2.0;
/// The ring is drawn in steps of this many radians.
const RING_STEP: f32 = 0.2;

/// A driver whose way meets another's looks for a knot every this many seconds.
const LOOK_INTERVAL: f32 = 0.6;
/// A new one waits this many seconds, and up to so many more, since at first it has only guesses of the others' ways.
const FIRST_LOOK: (f32, f32) = (0.25, 0.2);

/// One driver's watch for knots, and its way round the one that it is in.
#[derive(Clone, Debug, Default)]
pub(super) struct Knots {
    roundabout: Option<Box<Roundabout>>,
    until_look: f32,
}

impl Knots {
    /// `phase`, from 0 to 1, spreads drivers' first looks over the ticks.
    pub fn new(phase: f32) -> Self {
        Self { until_look: FIRST_LOOK.0 + FIRST_LOOK.1 * phase, roundabout: None }
    }

    pub fn leave(&mut self) {
        self.roundabout = None;
    }

    pub fn ring(&self) -> Option<Ring> {
        self.roundabout.as_ref().map(|roundabout| roundabout.ring)
    }

    /// Replaces `intent` while there is a knot to go round. If it `may_join` one, it keeps to the `side` given.
    pub fn review(&mut self, context: &Context, intent: &mut Intent, may_join: bool, side: f32) {
        self.until_look -= context.step();
        if self.roundabout.is_none() && may_join && self.until_look <= 0.0 {
            self.until_look = LOOK_INTERVAL;
            let course = intent.course.as_ref().filter(|course| !course.line.reverse && !course.line.exact);
            self.roundabout = course.and_then(|course| Roundabout::find(context, intent, course, -side)).map(Box::new);
        }
        match self.roundabout.as_mut().and_then(|roundabout| roundabout.intent(context, intent)) {
            Some(round) => *intent = round,
            None => self.roundabout = None,
        }
    }
}

/// One car's way round a ring.
#[derive(Clone, Debug)]
struct Roundabout {
    ring: Ring,
    line: Arc<Line>,
    along: f32,
}

impl Roundabout {
    /// The way round a knot that lies ahead on `course`, if there is one and there is room.
    fn find(context: &Context, intent: &Intent, course: &Course, turn: f32) -> Option<Self> {
        let (spec, me) = (context.spec(), course.place.station.pose);
        let reach = FORESIGHT * context.core.ability.cruise(intent).min(context.motion.speed + spec.length);
        let mut others: Vec<&Actor> = Vec::new();
        context.world.traffic.near(context.actor(), me.offset(0.7 * reach, 0.0), 1.3 * reach, |other| {
            if other.role == Role::Cooperating && (other.low - context.motion.centre.z).abs() < spec.height {
                others.push(other);
            }
        });
        let is_ahead =
            |ring: &Ring| me.local(ring.centre).x > ring.radius && me.local(ring.centre).y.abs() < 0.5 * ring.radius;
        let ring = match others.iter().filter_map(|other| other.ring).find(is_ahead) {
            Some(ring) => ring,
            None => ring_for(&others, &me, reach, (spec.length, turn)).filter(|ring| has_room(context, ring))?,
        };
        Self::round(context, intent, course, ring)
    }

    fn round(context: &Context, intent: &Intent, course: &Course, ring: Ring) -> Option<Self> {
        let (spec, pose) = (context.spec(), context.motion.pose);
        let straightening = STRAIGHTENING_LENGTHS * spec.length;
        let to_centre = course.place.station.pose.local(ring.centre).x;
        let to_exit =
            (to_centre + EXIT_RADII * ring.radius + spec.turning_radius()).min(intent.stop - 1.5 * straightening);
        let (exit, beyond) = (
            course.line.at(course.place.along + to_exit),
            course.line.at(course.place.along + to_exit + straightening),
        );
        let middle = course.line.at(course.place.along + to_centre);
        let entry = pose.offset((0.4 * (to_centre - ring.radius)).min(context.motion.speed.abs() + spec.length), 0.0);
        // The angle round the ring at which the tangent from an outside point touches it.
        let tangent = |from: Vec2, turn: f32| {
            let out = from - ring.centre;
            (length(out) > ring.radius)
                .then(|| out.y.arctangent2(out.x) + turn * (ring.radius / length(out)).arccosine())
        };
        let (joins, leaves) = (tangent(entry, ring.turn)?, tangent(exit.pose.at, -ring.turn)?);
        let sweep = ((leaves - joins) * ring.turn).rem_euclid(TAU);
        if sweep > 0.5 * TAU
            || length(middle.pose.at - ring.centre) > 0.6 * ring.radius
            || middle.left.min(middle.right) < ring.radius + spec.width
        {
            return None;
        }
        let steps = (sweep / RING_STEP).ceil().max(1.0);
        let arc = (0..=steps as usize)
            .map(|step| ring.centre + unit(joins + ring.turn * sweep * step as f32 / steps) * ring.radius);
        let points =
            [pose.offset(-straightening, 0.0), entry].into_iter().chain(arc).chain([exit.pose.at, beyond.pose.at]);
        let path = Path::new(points.map(|at| context.up().point(at, context.motion.centre.z))).ok()?;
        let line = Route::shared(&path, spec, context.up(), context.model().gravity()).sections[0].line.clone();
        Some(Self { ring, line, along: straightening })
    }

    /// What to drive in place of `intent`; `None` once the car is back on its line.
    fn intent(&mut self, context: &Context, intent: &Intent) -> Option<Intent> {
        let place = self.line.project(context.motion.pose.at, self.along);
        self.along = place.along;
        let left = self.line.length() - place.along;
        (left > 0.5 * STRAIGHTENING_LENGTHS * context.spec().length)
            .then(|| context.follow(&self.line, place, intent.stop.max(left)).with_speed(intent.speed))
    }
}

/// The ring for the spot ahead of `me` that most of `cars` are heading for.
fn ring_for(cars: &[&Actor], me: &Pose, reach: f32, (car_length, turn): (f32, f32)) -> Option<Ring> {
    let size = KNOT_LENGTHS * car_length;
    let heads_for = |car: &Actor, spot: Vec2, ahead: f32| {
        let local = car.body.centre.local(spot);
        local.y.abs() < size
            && (0.4 * ahead..1.6 * ahead).contains(&local.x)
            && car.trajectory.last().distance + ahead * f32::from(!car.trajectory.stops) > local.x
    };
    // Each car heads for only the few spots at which its way crosses ours.
    let (mut closeness, stride) = ([0.0_f32; 66], 0.5 * size);
    let spots = 2..((reach / stride).ceil() as usize).min(closeness.len());
    for car in cars {
        let (aside, drift) = (car.body.centre.local(me.at).y, car.body.centre.local_direction(me.facing).y * stride);
        let [a, b] = [-size, size].map(|edge| (edge - aside) / drift);
        let (first, end) = (spots.start.max(a.min(b) as usize), spots.end.min((a.max(b) as usize).saturating_add(1)));
        for (spot, sum) in closeness.iter_mut().enumerate().take(end).skip(first) {
            let (ahead, at) = (spot as f32 * stride, me.offset(spot as f32 * stride, 0.0));
            if heads_for(car, at, ahead) {
                *sum += 2.0 - car.body.centre.local(at).y.abs() / size;
            }
        }
    }
    let ahead = spots.max_by(|&a, &b| closeness[a].total_cmp(&closeness[b]))? as f32 * stride;
    let knot = cars.iter().filter(|car| heads_for(car, me.offset(ahead, 0.0), ahead));
    let count = knot.clone().count();
    let facings = || knot.clone().map(|car| car.body.centre.facing);
    // With their angles doubled, two opposing streams agree too.
    let doubled =
        facings().map(|facing| Vec2::new(facing.x * facing.x - facing.y * facing.y, 2.0 * facing.x * facing.y));
    if count < FEWEST_CARS || length(facings().sum()).max(length(doubled.sum())) > MOST_AGREEMENT * count as f32 {
        return None;
    }
    let about = cars.iter().filter(|car| length(car.body.centre.at - me.offset(ahead, 0.0)) < MAJORITY.1 * ahead);
    if (count as f32) < MAJORITY.0 * about.count() as f32 {
        return None;
    }
    let needed =
        knot.clone().map(|car| 2.0 * (RING_SHARE.0 * car.body.half.x + RING_SHARE.1 * car.body.half.y)).sum::<f32>()
            / TAU;
    let least = LEAST_RADII * knot.map(|car| car.turning_radius).fold(0.0, f32::max);
    let radius = needed.max(least).min(MOST_SHARE * ahead);
    (radius >= least).then_some(Ring { centre: me.offset(ahead, 0.0), radius, turn })
}

/// Whether the ring is open, even ground.
fn has_room(context: &Context, ring: &Ring) -> bool {
    let (prober, spec, height) = (context.prober(), context.spec(), context.motion.centre.z);
    let walls = Survey::along(
        &prober,
        Area::around([ring.centre]).grown(ring.radius + spec.length),
        &[ring.centre.push(height)],
    );
    let mut rim = (0..(TAU / RING_STEP) as usize)
        .map(|step| ring.centre + unit(step as f32 * RING_STEP) * (ring.radius + spec.width));
    let has_ground = |at: Vec2| prober.cast(at.push(height), spec.height).is_some();
    walls.iter().all(|wall| wall.distance_to(ring.centre) > ring.radius + spec.length)
        && (!prober.under(context.motion).1 || rim.all(has_ground))
}

shifts!(Knots: roundabout);
shifts!(Roundabout: ring, line);
