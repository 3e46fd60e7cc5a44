//! The next few hundred metres of a route as one vehicle will drive them: its line, its speeds and its ground.

use std::sync::Arc;

use super::hairpins::open_hairpins;
use super::knots::Knots;
use super::manner::Manner;
use super::passages::{Passage, Sweep, passages};
use super::route::{End, Mark, Route};
use super::smoothing::{Fine, Peg, curvature, smooth};
use crate::context::Context;
use crate::geometry::{Pose, Rect, Side, Vec2, left_of, length, shifts};
use crate::network::Layout;
use crate::path::{Line, Station};
use crate::traffic::{Footing, Swath};

/// Stations are this share of a length apart, within these metres.
const SPACING: (f32, std::ops::RangeInclusive<f32>) = (0.25, 0.1..=1.0);
/// A way runs for this many stations, or this many seconds if that is further.
const REACH: (f32, f32) = (260.0, 16.0);
/// A kink is spread over this many seconds of travel, and at least this many wheelbases.
const SPREAD: (f32, f32) = (0.27, 0.7);
/// For that the line strays by this share of the room beside the car, up to this many metres; and by so many in a
/// junction. Neither is ever less than the last figure.
const LEEWAY_SHARE: f32 = 0.5;
const LEEWAYS: [f32; 3] = [0.4, 0.55, 0.08];
/// A vehicle that is this many times longer than its lane is wide swings its nose or its trailer out of a bend.
const LONG: f32 = 1.7;
/// A car may use this many metres beside the road, to make way or to get round something.
const VERGE: f32 = 1.2;
/// It indicates for this many seconds before a turn, and before a change of lane; or else for this many lengths.
const WARNING: (f32, f32, f32) = (3.5, 1.5, 3.0);

#[derive(Clone, Copy, Debug)]
pub(super) struct Post {
    pub mark: Mark,
    /// The speed that it likes here, with the braking for what lies ahead.
    pub speed: f32,
    pub indicator: Option<Side>,
}

/// Distances are along the line, for the rear axle.
#[derive(Clone, Debug)]
pub(super) struct Way {
    pub line: Arc<Line>,
    pub swath: Arc<Swath>,
    posts: Vec<Post>,
    pub passages: Vec<Passage>,
    /// Where it would wait before each crossing, with that one's index.
    pub crossings: Vec<(f32, u32)>,
    /// Where it stops, at the latest.
    pub end: f32,
    /// That is where the route ends.
    pub is_whole: bool,
    pub manner: Manner,
}

/// A smoothed line, measured.
struct Drawn {
    points: Vec<Fine>,
    distances: Vec<f32>,
    knot_spacing: f32,
}

impl Drawn {
    fn new(points: Vec<Fine>, knot_spacing: f32) -> Self {
        let steps = std::iter::once(0.0).chain(points.windows(2).map(|pair| (pair[1] - pair[0]).norm()));
        let distances = steps.scan(0.0, |sum, step| {
            *sum += step;
            Some(*sum as f32)
        });
        Self { distances: distances.collect(), points, knot_spacing }
    }

    /// How far along it the place is that is so many `metres` along the knots.
    fn along(&self, metres: f32) -> f32 {
        let position = (metres / self.knot_spacing).clamp(0.0, (self.points.len() - 1) as f32);
        let index = (position as usize).min(self.points.len() - 2);
        self.distances[index] + (self.distances[index + 1] - self.distances[index]) * (position - index as f32)
    }

    /// Evenly spaced stations, each with its metres along the knots.
    fn stations(&self, knots: &Knots) -> Vec<(Station, f32)> {
        let (last, mut index) = (self.points.len() - 1, 0);
        let tangent = |index: usize| (self.points[(index + 1).min(last)] - self.points[index.max(1) - 1]).cast::<f32>();
        let pose = |index: usize| Pose {
            at: self.points[index].cast(),
            facing: tangent(index).try_normalize(0.0).unwrap_or(Vec2::x()),
        };
        let bend = |index: usize| curvature(&self.points, index.clamp(1, last - 1)) as f32;
        let station = |step: usize| {
            let along = step as f32 * knots.spacing;
            while index + 1 < last && self.distances[index + 1] < along {
                index += 1;
            }
            let share =
                (along - self.distances[index]) / (self.distances[index + 1] - self.distances[index]).max(f32::EPSILON);
            let mix = |a: f32, b: f32| a + (b - a) * share.min(1.0);
            let height = mix(knots.all[index].height, knots.all[index + 1].height);
            let station = Station::new(
                pose(index).towards(&pose(index + 1), share.min(1.0)),
                height,
                mix(bend(index), bend(index + 1)),
            );
            (station, (index as f32 + share) * knots.spacing)
        };
        (0..=((self.distances[last] / knots.spacing) as usize).max(1)).map(station).collect()
    }
}

impl Way {
    /// From the start of `route` to well beyond `here`.
    pub fn lay(route: &Route, here: Mark, layout: &Layout, manner: Manner, context: &Context) -> Self {
        let spec = context.spec();
        let spacing = (SPACING.0 * spec.length).clamp(*SPACING.1.start(), *SPACING.1.end());
        let behind = route.metres_from(Mark { leg: route.first, along: route.legs[0].from }) - route.metres_from(here);
        let passing = route.pass.map_or(0.0, |pass| pass.parts.iter().sum());
        let cruise = manner.cruise(layout[route[here.leg].lane].limit).max(context.motion.speed);
        let (overrun, reach) = (manner.length() + manner.turning_radius, (REACH.0 * spacing).max(REACH.1 * cruise));
        let knots =
            Knots::along(route, layout, (2.0 * overrun + behind + passing + reach, overrun), spacing, manner.width);
        let drawn = Drawn::new(draw(&knots, layout, &manner, context), spacing);
        let (mut stations, metres): (Vec<_>, Vec<_>) = drawn.stations(&knots).into_iter().unzip();
        for (station, &metres) in stations.iter_mut().zip(&metres) {
            let knot = knots.at(metres);
            let ([left, right], off) = (layout[knot.lane].derived.room, knot.pose.local(station.pose.at).y);
            (station.left, station.right) = ((left - off).max(0.0) + VERGE, (right + off).max(0.0) + VERGE);
        }
        let bodies = bodies(&stations, spacing, context);
        let sweep = Sweep { route, layout, knots: &knots, metres: &metres, bodies: &bodies, manner: &manner };
        let along = |metres: f32| drawn.along(metres);
        let short = if route.end == End::Goal { spec.axle_to_centre() } else { manner.standoff() };
        let end = along(knots.end.unwrap_or(f32::MAX)) - short;
        let (passages, ranks) = passages(&sweep, along, end);
        let posts = posts(&sweep, &stations);
        let mut crossings = Vec::new();
        for (leg, start) in route.legs.iter().zip(&knots.starts) {
            let on_leg =
                layout[leg.lane].derived.crossings.iter().filter(|crossing| (leg.from..=leg.to).contains(&crossing.0));
            crossings.extend(on_leg.map(|&(at, index)| {
                (along(start + at - leg.from) - 0.5 * layout.crossings[index as usize].width - manner.standoff(), index)
            }));
        }
        let swath =
            Swath::new(bodies, footings(&stations, &posts, ranks, &manner, spacing), spacing, spec.height).into();
        let line = Line::new(stations, spacing, false, context.model()).into();
        Self { line, swath, posts, passages, crossings, end, is_whole: knots.end.is_some(), manner }
    }

    pub fn post(&self, along: f32) -> &Post {
        &self.posts[((along / self.line.spacing()) as usize).min(self.posts.len() - 1)]
    }

    /// The place on the route.
    pub fn mark(&self, along: f32) -> Mark {
        let mark = self.post(along).mark;
        Mark { along: mark.along + along.max(0.0) % self.line.spacing(), ..mark }
    }

    /// Roughly how far along it a place on the route is.
    pub fn find(&self, mark: Mark) -> f32 {
        self.posts.partition_point(|post| post.mark < mark) as f32 * self.line.spacing()
    }

    /// The speed that it likes at `along`, and the acceleration that keeps to that.
    #[inline]
    pub fn speed_at(&self, along: f32) -> (f32, f32) {
        let spacing = self.line.spacing();
        let (from, to) = (self.post(along).speed, self.post(along + spacing).speed);
        (from + (to - from) * (along / spacing).fract(), 0.5 * (to * to - from * from) / spacing)
    }
}

/// The line of the rear axle.
fn draw(knots: &Knots, layout: &Layout, manner: &Manner, context: &Context) -> Vec<Fine> {
    let [most, in_junction, least] = LEEWAYS;
    let room = |lane: u32| (0.5 * (layout[lane].width - manner.width)).max(0.0);
    let mut pegs = Vec::from_iter(knots.all.iter().map(|knot| {
        let lane = &layout[knot.lane];
        let leeway =
            if lane.derived.is_contested { in_junction } else { (LEEWAY_SHARE * room(knot.lane)).clamp(least, most) };
        let spread =
            (SPREAD.0 * manner.cruise(lane.limit).min(2.0 * lane.limit)).max(SPREAD.1 * context.spec().wheelbase);
        Peg { at: knot.target(), spread, leeway: if manner.is_lawless { 2.0 * leeway } else { leeway } }
    }));
    open_hairpins(&mut pegs, knots.spacing, manner.turning_radius);
    let line = smooth(&pegs, knots.spacing, manner.turning_radius);
    if manner.length() < LONG * layout[knots.all[0].lane].width {
        return line;
    }
    // The nose runs wide of the axle and a trailer inside it, so the axle goes where the two stick out alike.
    let trailing: f32 = context.core.train.specs.iter().map(|trailer| trailer.reach * trailer.reach).sum();
    let inwards = 0.25 * (manner.nose * manner.nose - trailing);
    for index in 1..line.len() - 1 {
        let (knot, bend) = (&knots.all[index], curvature(&line, index) as f32);
        let aside = (bend.abs() * inwards).clamp(-layout[knot.lane].width, room(knot.lane)) * bend.signum();
        let along = (line[index + 1] - line[index - 1]).cast::<f32>();
        pegs[index].at += left_of(along) * (aside / length(along).max(f32::EPSILON));
    }
    smooth(&pegs, knots.spacing, manner.turning_radius)
}

/// The vehicle and its trailers at each station.
fn bodies(stations: &[Station], spacing: f32, context: &Context) -> Vec<Rect> {
    let (train, mut folds, mut bodies) = (&context.core.train, Default::default(), Vec::with_capacity(stations.len()));
    for station in stations {
        bodies.push(context.spec().footprint(&station.pose));
        if !train.is_empty() {
            bodies.extend(train.bodies(station.pose, folds));
            folds = train.rolled(folds, spacing, spacing * station.curvature);
        }
    }
    bodies
}

fn posts(Sweep { layout, knots, metres, manner, .. }: &Sweep, stations: &[Station]) -> Vec<Post> {
    let (character, spacing) = (&manner.character, knots.spacing);
    let mut posts = Vec::from_iter(stations.iter().zip(*metres).map(|(station, &metres)| {
        let (knot, front) = (knots.at(metres), knots.at(metres + manner.nose));
        let cruise = manner.cruise(layout[knot.lane].limit.min(layout[front.lane].limit));
        let mark = Mark { along: knot.mark.along + metres - (metres / spacing).round() * spacing, ..knot.mark };
        let indicator =
            knot.moves_to.or(layout[knot.lane].turns_to().filter(|_| layout[knot.lane].derived.is_contested));
        Post { mark, speed: cruise.min((character.cornering / station.curvature.abs()).sqrt()), indicator }
    }));
    let (mut shown, mut left) = (None, 0.0);
    for index in (1..posts.len()).rev() {
        let (next, knot) = (posts[index].speed, knots.at(metres[index]));
        let braking = character.braking * manner.spare(next * next * stations[index].curvature.abs());
        let post = &mut posts[index - 1];
        post.speed = post.speed.min((next * next + 2.0 * braking * spacing).sqrt());
        if post.indicator.is_some() {
            let seconds = if knot.moves_to.is_some() { WARNING.1 } else { WARNING.0 };
            (shown, left) =
                (post.indicator, (seconds * manner.cruise(layout[knot.lane].limit)).max(WARNING.2 * manner.length()));
        }
        left -= spacing;
        post.indicator = shown.filter(|_| left > 0.0);
    }
    posts
}

fn footings(stations: &[Station], posts: &[Post], ranks: Vec<u8>, manner: &Manner, spacing: f32) -> Vec<Footing> {
    let (mut speed, mut clock) = (posts[0].speed, 0.0);
    let footing = |((station, post), rank): ((&Station, &Post), u8)| {
        speed = post.speed.min((speed * speed + 2.0 * manner.character.acceleration * spacing).sqrt());
        clock += spacing / speed.max(0.1);
        Footing { height: station.height, clock, rank }
    };
    stations.iter().zip(posts).zip(ranks).map(footing).collect()
}

shifts!(Way: line, swath);
