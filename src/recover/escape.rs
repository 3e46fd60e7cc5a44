//! The ways out: a planned manoeuvre back onto the line, inching away from what is touching, or simply backing off.

use crate::context::Context;
use crate::control::{Course, Intent};
use crate::geometry::{Area, Pose, Vec2, Wall, length, separation, shifts};
use crate::navigate::{Itinerary, Manoeuvre, add_cars};
use crate::path::Station;
use crate::plan::{Goal, inch_out};
use crate::scene::Survey;
use crate::traffic::Actor;

/// A manoeuvre may rejoin the line at this many places, each this many lengths after the last.
const JOINS: usize = 8;
const JOIN_SPACING: f32 = 0.7;
/// A row of parked cars is followed for this many of those places.
const LONGEST_ROW: usize = 40;
/// A manoeuvre to a stop ends within this share of a width of it.
const STOP_TOLERANCE: f32 = 0.15;
/// A way out is looked for within this many lengths.
const WAY_OUT_LENGTHS: f32 = 2.5;
/// Backing off goes from the first to the sum of these many lengths, at this many m/s for a sedan.
const BACKING_LENGTHS: (f32, f32) = (0.8, 1.0);
const BACKING_SPEED: f32 = 2.5;
/// It bends by up to this share of the lock.
const BACKING_BEND: f32 = 0.7;

/// A manoeuvre to where `intent` leads, beyond whatever is in the way.
pub(super) fn way_round(context: &Context, intent: &Intent) -> Option<Manoeuvre> {
    let (spec, motion) = (context.spec(), context.motion);
    let tolerance = STOP_TOLERANCE * spec.width;
    let Some(course) = &intent.course else {
        let near = intent.stop < JOINS as f32 * spec.length;
        return near.then(|| Manoeuvre::new(Goal::Point { at: context.up().plan(intent.aim.coords).xy(), tolerance }));
    };
    if course.line.reverse {
        return None;
    }
    let on_its_way =
        course.place.station.pose.facing.dot(&motion.pose.facing) > 0.5 && course.place.offset.abs() < spec.length;
    let nearest = context
        .mind
        .hindrance
        .filter(|_| on_its_way)
        .map_or(0.0, |hindrance| hindrance.at.min(2.0 * spec.length) + spec.length);
    let clear_of = first_free(context, course, nearest, intent.stop);
    let places = (0..JOINS).map(|index| clear_of + index as f32 * JOIN_SPACING * spec.length);
    let pose = |ahead: f32| course.line.at(course.place.along + ahead).pose;
    let joins: Vec<(Pose, f32)> = places
        .filter(|&ahead| ahead < intent.stop - 0.5 * spec.length)
        .map(|ahead| (pose(ahead), JOINS as f32 * spec.length + clear_of - ahead))
        .collect();
    let goal = if joins.is_empty() {
        Goal::Point { at: spec.footprint(&pose(intent.stop)).centre.at, tolerance }
    } else {
        Goal::Join(joins)
    };
    Some(Manoeuvre::new(goal).within(road_edges(course, clear_of + (JOINS + 2) as f32 * spec.length, spec.length)))
}

/// The first distance along the line, from `nearest` on, where the car would stand clear of all that stays.
fn first_free(context: &Context, course: &Course, nearest: f32, stop: f32) -> f32 {
    let spec = context.spec();
    let places = (0..LONGEST_ROW).map(|index| nearest + index as f32 * JOIN_SPACING * spec.length);
    let mut stations =
        places.take_while(|&ahead| ahead < stop).map(|ahead| (ahead, course.line.at(course.place.along + ahead)));
    let is_free = |(_, station): &(f32, Station)| {
        let body = spec.footprint(&station.pose);
        let walls = Survey::along(&context.prober(), body.area(), &[station.pose.at.push(station.height)]);
        let mut cars = Vec::new();
        let is_there = |car: &Actor| car.is_fixture() && separation(&car.body, &body) < 0.0;
        add_cars(context, &body.area().grown(spec.length), is_there, &mut cars);
        cars.is_empty() && walls.iter().all(|wall| body.gap_to_wall(wall) > 0.0)
    };
    stations.find(is_free).map_or(nearest, |(ahead, _)| ahead)
}

/// A move that wins room, for a car that is too near to something to steer at all.
pub(super) fn way_out(context: &Context, intent: &Intent) -> Option<Itinerary> {
    let (spec, motion) = (context.spec(), context.motion);
    let area = Area::around([motion.centre.xy()]).grown(WAY_OUT_LENGTHS * spec.length);
    let mut walls = Survey::around(&context.prober(), area, motion);
    add_cars(context, &area, Actor::is_standing, &mut walls);
    inch_out(spec, (motion.pose, motion.centre.z), -intent.gear(), &walls).map(|leg| Itinerary::new(vec![leg], false))
}

/// The edges of the road as walls, for `reach` metres either way in steps of `step`.
fn road_edges(course: &Course, reach: f32, step: f32) -> Vec<Wall> {
    let steps = (reach / step) as i32;
    let stations: Vec<Station> =
        (-steps..=steps).map(|index| course.line.at(course.place.along + index as f32 * step)).collect();
    let edges = stations
        .windows(2)
        .flat_map(|pair| [(pair, pair[0].left, pair[1].left), (pair, -pair[0].right, -pair[1].right)]);
    // A car that is off the road already must be free to get back on.
    let is_on_road = (-course.place.station.right..course.place.station.left).contains(&course.place.offset);
    let edges = edges.filter(|(_, from, to)| is_on_road && (from + to).is_finite());
    edges
        .map(|(pair, from, to)| Wall {
            a: pair[0].pose.offset(0.0, from),
            b: pair[1].pose.offset(0.0, to),
            radius: 0.0,
        })
        .collect()
}

/// A short move against the way that the car was trying to go. Avoidance looks behind for it, as for any intent.
#[derive(Clone, Debug)]
pub(super) struct Backing {
    from: Vec2,
    to: Vec2,
    distance: f32,
    gear: f32,
}

impl Backing {
    pub fn new(context: &mut Context, intent: &Intent, tries: u32) -> Self {
        let (spec, pose, gear) = (context.spec(), context.motion.pose, -intent.gear());
        let distance = spec.length * (BACKING_LENGTHS.0 + BACKING_LENGTHS.1 * context.random());
        // First so as to face the aim; if that did not help, any way at all.
        let towards = pose.angle_to(context.up().plan(intent.aim.coords).xy() - pose.at);
        let bend =
            if tries <= 1 && towards.abs() > 0.3 { towards.signum() * gear } else { 2.0 * context.random() - 1.0 };
        let to = pose.rolled(gear * 1.5 * distance, BACKING_BEND * bend / spec.turning_radius()).at;
        Self { from: pose.at, to, distance, gear }
    }

    /// `None` once it is done.
    pub fn intent(&self, context: &Context) -> Option<Intent> {
        let left = self.distance - length(context.motion.pose.at - self.from);
        let speed = self.gear * BACKING_SPEED * context.core.ability.speed_scale;
        (left > 0.05 * self.distance)
            .then(|| Intent::towards(context.up().point(self.to, context.motion.centre.z), speed).with_stop_in(left))
    }
}

shifts!(Backing: ; map from, to);
