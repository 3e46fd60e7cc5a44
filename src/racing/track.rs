//! The ground between a track's edges, and lines drawn on it.

use nalgebra::Vector3;

use super::spline::Spline;
use crate::geometry::{Maths, Pose, Up, Vec2, left_of, length};
use crate::path::profile::NO_LIMIT;
use crate::path::{Line, Path, Station};
use crate::vehicle::Model;

/// Another part of the track can fold over this one from within this many widths of a side, along it.
const FOLD_REACH: f32 = 8.0;
const MOST_FOLD_CHECKS: usize = 48;
/// An edge is found in this many strides.
const EDGE_STRIDES: usize = 3;

/// A point of the map, and how far along the centre line it is.
pub(super) type Knot = Vector3<f64>;

pub(super) struct Track {
    pub centre: Line,
}

/// Evenly spaced points of a line on the track. A loop's run once round.
#[derive(Clone)]
pub(super) struct Draft {
    pub knots: Vec<Knot>,
    pub stations: Vec<Station>,
    pub spacing: f64,
    pub looped: bool,
}

impl Track {
    /// The track of `path`, down which `centre` runs. Where the inner edge of a hairpin folds over itself, each side
    /// gets the ground up to half-way between them.
    pub fn new(path: &Path, up: Up, centre: &Line, model: &Model) -> Self {
        let unfolded = |(index, here): (usize, &Station)| {
            let (mut station, reach) = (*here, FOLD_REACH * here.left.max(here.right));
            let stride = (reach / MOST_FOLD_CHECKS as f32).max(2.0 * centre.spacing());
            for step in (1..=(reach / stride) as i32).flat_map(|step| [step, -step]) {
                let other = here.pose.local(centre.at(index as f32 * centre.spacing() + step as f32 * stride).pose.at);
                // The radius of the circle that touches the line here and passes through the other point.
                let radius = 0.5 * other.norm_squared() / other.y.abs();
                let edge = if other.y > 0.0 { &mut station.left } else { &mut station.right };
                // Once round a small loop, the other point is this one.
                if other.norm() > centre.spacing() {
                    *edge = edge.min(radius);
                }
            }
            station
        };
        let stations = surveyed(path, up, centre).iter().enumerate().map(unfolded).collect();
        Self { centre: Line::new(stations, centre.spacing(), centre.is_loop(), model) }
    }

    /// The centre line itself.
    pub fn middle(&self, spacing: f64) -> Draft {
        let (centre, looped) = (&self.centre, self.centre.is_loop());
        let spans = (f64::from(centre.length()) / spacing).ceil().max(8.0);
        let knot = |index: usize| {
            let along = index as f64 * f64::from(centre.length()) / spans;
            centre.at(along as f32).pose.at.cast().push(along)
        };
        let knots: Vec<Knot> = (0..spans as usize + usize::from(!looped)).map(knot).collect();
        self.draw(&knots, spacing).0
    }

    /// The smooth line through `knots`, and where among them each of its points falls.
    pub fn draw(&self, knots: &[Knot], spacing: f64) -> (Draft, Vec<f64>) {
        let looped = self.centre.is_loop();
        let spline = Spline::through(knots.iter().map(|knot| knot.xy()).collect(), looped);
        let (places, spacing) = spline.evenly(spacing);
        let point = |&place: &f64| {
            let [at, slope, bend] = spline.sample(place);
            let (from, to) = (knots[place as usize % knots.len()].z, knots[(place as usize + 1) % knots.len()].z);
            let guess = from as f32 + self.centre.between(from as f32, to as f32) * place.fract() as f32;
            let pose = Pose { at: at.cast(), facing: slope.cast().try_normalize(0.0).unwrap_or(Vec2::x()) };
            let beside = self.centre.project(pose.at, guess);
            let middle = beside.station;
            let station = Station {
                pose,
                curvature: (slope.perp(&bend) / slope.norm().powi(3).max(f64::MIN_POSITIVE)) as f32,
                height: middle.height - beside.offset * middle.bank.tangent(),
                left: middle.left - beside.offset,
                right: middle.right + beside.offset,
                ..middle
            };
            (at.push(f64::from(beside.along)), station)
        };
        let (knots, stations) = places.iter().map(point).unzip();
        (Draft { knots, stations, spacing, looped }, places)
    }

    /// How far `pose` can move to its left (`side` 1) or right (-1) and still be `margin` inside that edge.
    pub fn room(&self, pose: &Pose, mut along: f32, side: f32, margin: f32) -> f32 {
        let mut room = 0.0;
        for _ in 0..EDGE_STRIDES {
            let place = self.centre.project(pose.offset(0.0, side * room), along);
            let edge = if side > 0.0 { place.station.left } else { place.station.right };
            (along, room) = (place.along, room + edge - side * place.offset - margin);
        }
        room
    }
}

/// The stations of `centre`, with the edges, bank, grip and limit of the nearest side between two waypoints.
fn surveyed(path: &Path, up: Up, centre: &Line) -> Vec<Station> {
    let points = path.waypoints();
    let sides = points.len() - usize::from(!centre.is_loop());
    let ends = |side: usize| [side, side + 1].map(|index| &points[index % points.len()]);
    // The point of a side that is nearest to `at`, the share of the way to it, and the side's length.
    let foot = |side: usize, at: Vec2| {
        let [from, to] = ends(side).map(|end| up.plan(end.position().coords).xy());
        let share = ((at - from).dot(&(to - from)) / (to - from).norm_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (from.lerp(&to, share), share, length(to - from))
    };
    // A loop's centre line may begin just before its first waypoint.
    let (mut side, last) = if centre.is_loop() { (sides - 1, 2 * sides) } else { (0, sides - 1) };
    let survey = |station: &Station| {
        let at = station.pose.at;
        let (mut nearest, mut looked) = (length(foot(side, at).0 - at), 0.0);
        // Looking a little further than the next side gets past the jitter of a recording.
        for next in side + 1..=last {
            let (point, _, size) = foot(next, at);
            if length(point - at) <= nearest {
                (side, nearest) = (next, length(point - at));
            }
            looked += size;
            if side != next && looked > 2.0 * (nearest + centre.spacing()) {
                break;
            }
        }
        let ((point, share, _), [from, to]) = (foot(side, at), ends(side));
        let (mix, drawn) = (|a: f32, b: f32| a + (b - a) * share, station.pose.local(point).y);
        let [near, far] = [from, to].map(|end| end.edges().unwrap_or_default());
        Station {
            left: mix(near.0, far.0) + drawn,
            right: mix(near.1, far.1) - drawn,
            bank: mix(from.bank(), to.bank()),
            grip: from.grip(),
            limit: from.speed_limit().unwrap_or(NO_LIMIT),
            ..*station
        }
    };
    centre.stations()[..centre.stations().len() - usize::from(centre.is_loop())].iter().map(survey).collect()
}

impl Draft {
    pub fn len(&self) -> usize {
        self.knots.len()
    }

    /// The index `steps` on from `index`, if the line goes that far.
    pub fn step(&self, index: usize, steps: isize) -> Option<usize> {
        let (to, count) = (index as isize + steps, self.len() as isize);
        (self.looped || (0..count).contains(&to)).then_some(to.rem_euclid(count) as usize)
    }

    /// Its points, each moved to the left by its own distance.
    pub fn shifted(&self, offsets: impl Iterator<Item = f64>) -> Vec<Knot> {
        let sideways = self.stations.iter().map(|station| left_of(station.pose.facing).cast().push(0.0));
        self.knots.iter().zip(sideways).zip(offsets).map(|((knot, left), offset)| knot + left * offset).collect()
    }
}
