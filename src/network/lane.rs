//! One lane: a line with a width, along a street or through a junction.

use serde::{Deserialize, Serialize};

use crate::geometry::{Maths, Pose, Side, Vec2, Vec3, Wall, length};

/// Points nearer together than this many metres are one.
pub(super) const SAME_POINT: f32 = 0.005;
/// A way through a junction that turns by less than this many radians is straight on.
pub(super) const STRAIGHT_ON: f32 = 0.6;

/// Who goes first in a junction: the greater rank.
pub(crate) mod rank {
    /// Off a minor road, across oncoming traffic or not.
    pub const MINOR_ACROSS: u8 = 2;
    pub const MINOR: u8 = 3;
    /// Off the major road, across oncoming traffic or to the near side, and along it.
    pub const MAJOR_ACROSS: u8 = 5;
    pub const MAJOR_NEAR: u8 = 6;
    pub const MAJOR: u8 = 7;
}

/// What makes a lane a way through a junction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Turn {
    pub junction: u32,
    pub rank: u8,
    #[serde(default)]
    pub must_stop: bool,
    /// Its signal, and which of that one's lights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light: Option<(u32, u32)>,
}

/// A lane as it is saved, in the plan frame. Lanes name each other by index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lane {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub points: Vec<Vec3>,
    pub width: f32,
    pub limit: f32,
    pub next: Vec<u32>,
    /// The lanes beside it that run its way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub right: Option<u32>,
    /// Moving cars may be passed on the oncoming lane.
    #[serde(default)]
    pub overtaking: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<Turn>,
    #[serde(skip)]
    pub derived: Derived,
}

/// What is worked out from the lanes whenever they are loaded.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Derived {
    /// The metres to each point.
    pub distances: Vec<f32>,
    /// The lane beside it that runs the other way.
    pub oncoming: Option<u32>,
    /// A lane that runs the other way lies on the same ground.
    pub is_shared: bool,
    /// It is a turn on which a car could meet another, or must stop.
    pub is_contested: bool,
    /// The radians by which a turn goes to the left, from the lane before it to the lane after.
    pub angle: f32,
    /// The metres of road to its left and right, from its middle.
    pub room: [f32; 2],
    /// How far along it each crossing is, with its index.
    pub crossings: Vec<(f32, u32)>,
}

impl Lane {
    /// A lane through `points`, less those that repeat. One of no length points along `facing`.
    pub fn new(points: impl IntoIterator<Item = Vec3>, facing: Vec2, width: f32, limit: f32) -> Self {
        let mut points = Vec::from_iter(points);
        points.dedup_by(|next, last| length((*next - *last).xy()) < SAME_POINT);
        if let [only] = points[..] {
            points.push(only + (facing * (4.0 * SAME_POINT)).push(0.0));
        }
        let mut lane = Self { points, width, limit, ..Self::default() };
        lane.measure();
        lane
    }

    pub(super) fn measure(&mut self) {
        let steps = self.points.windows(2).map(|pair| length((pair[1] - pair[0]).xy()));
        let distances = std::iter::once(0.0).chain(steps).scan(0.0, |sum, step| {
            *sum += step;
            Some(*sum)
        });
        self.derived.distances = distances.collect();
    }

    pub fn length(&self) -> f32 {
        self.derived.distances[self.points.len() - 1]
    }

    /// The pose and height at `along`. Past its ends it runs straight on, and level.
    pub fn at(&self, along: f32) -> (Pose, f32) {
        let distances = &self.derived.distances;
        let index = distances.partition_point(|&distance| distance <= along).clamp(1, distances.len() - 1);
        let (from, step) = (self.points[index - 1], self.points[index] - self.points[index - 1]);
        let facing = step.xy().try_normalize(0.0).unwrap_or(Vec2::x());
        let metres = along - distances[index - 1];
        let share = (metres / length(step.xy()).max(f32::EPSILON)).clamp(0.0, 1.0);
        (Pose { at: from.xy() + facing * metres, facing }, from.z + step.z * share)
    }

    pub fn start(&self) -> Pose {
        self.at(0.0).0
    }

    pub fn end(&self) -> Pose {
        self.at(self.length()).0
    }

    pub fn segment(&self, index: usize) -> Wall {
        Wall { a: self.points[index].xy(), b: self.points[index + 1].xy(), radius: 0.0 }
    }

    pub fn segments(&self) -> impl Iterator<Item = Wall> + Clone {
        (0..self.points.len() - 1).map(|index| self.segment(index))
    }

    /// How far along the lane the point of this segment is that is nearest to `point`.
    pub fn along_segment(&self, index: usize, point: Vec2) -> f32 {
        let segment = self.segment(index);
        self.derived.distances[index] + length(segment.nearest(point) - segment.a)
    }

    /// How far along it the nearest point to `point` is.
    pub fn project(&self, point: Vec2) -> f32 {
        let distances = self.segments().map(|segment| segment.distance_to(point)).enumerate();
        self.along_segment(distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index), point)
    }

    pub fn beside(&self, side: Side) -> Option<u32> {
        if side == Side::Left { self.left } else { self.right }
    }

    /// The side that it turns to, unless it goes straight on.
    pub fn turns_to(&self) -> Option<Side> {
        let angle = self.derived.angle;
        (angle.abs() >= STRAIGHT_ON).then_some(if angle > 0.0 { Side::Left } else { Side::Right })
    }

    /// The metres by which a vehicle that turns on `radius` would have to cut its corner.
    pub fn cut(&self, radius: f32) -> f32 {
        let angle = self.derived.angle.abs().max(f32::EPSILON);
        (radius - self.length() / angle).max(0.0) * ((0.5 * angle).cosine().max(f32::EPSILON).recip() - 1.0)
    }

    /// The line that is `metres` to its left.
    pub fn parallel(&self, metres: f32) -> Vec<Vec3> {
        parallel(&self.points, metres)
    }
}

/// The line that is `metres` to the left of one with distinct `points`.
pub(super) fn parallel(points: &[Vec3], metres: f32) -> Vec<Vec3> {
    /// A sharp corner's mitre is at most the reciprocal of this many times the offset.
    const LEAST_COSINE: f32 = 0.5;
    let direction = |from: usize| (points[from + 1] - points[from]).xy().try_normalize(0.0).unwrap_or(Vec2::x());
    let beside = |(index, point): (usize, &Vec3)| {
        let (before, after) = (direction(index.max(1) - 1), direction(index.min(points.len() - 2)));
        let middle = (before + after).try_normalize(0.0).unwrap_or(after);
        point + (crate::geometry::left_of(middle) * (metres / middle.dot(&after).max(LEAST_COSINE))).push(0.0)
    };
    points.iter().enumerate().map(beside).collect()
}

/// The shares of the way along two segments at which they cross.
pub(super) fn crossing(one: &Wall, other: &Wall) -> Option<(f32, f32)> {
    let (ours, theirs, apart) = (one.b - one.a, other.b - other.a, other.a - one.a);
    let shares = (apart.perp(&theirs) / ours.perp(&theirs), apart.perp(&ours) / ours.perp(&theirs));
    ((0.0..=1.0).contains(&shares.0) && (0.0..=1.0).contains(&shares.1)).then_some(shares)
}
