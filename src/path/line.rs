//! A smooth line with evenly spaced stations: what a car really follows, whoever planned it.

use thin_vec::ThinVec;

use super::profile::{self, Basis};
use crate::geometry::{OriginShift, Pose, Shift, Vec2, Vec3, length, shifts};
use crate::vehicle::Model;

/// Inside a bend, the line's length is taken to shrink to no less than this share.
const LEAST_STRETCH: f32 = 0.25;
/// A projection walks at most this many stations at a time, so that it cannot leap across a hairpin.
const LONGEST_STRIDE: f32 = 16.0;
const MOST_STRIDES: usize = 8;
/// Stations may be a little further apart than their spacing says.
const SKIPPING_SHARE: f32 = 0.9;
/// In choosing where to join, a metre of height counts as this many metres on the map.
pub(super) const HEIGHT_WEIGHT: f32 = 3.0;

/// What holds at one point of a [`Line`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Station {
    /// For the rear axle, facing the way of travel (so backwards, on a line driven in reverse).
    pub pose: Pose,
    pub height: f32,
    /// Positive where the way of travel bends left, in 1/m.
    pub curvature: f32,
    /// The road's tilt, in radians: positive where it helps a turn to the left.
    pub bank: f32,
    /// The share of ordinary grip that the path says the ground has.
    pub grip: f32,
    /// Distances to the edges of the road; infinite where there are none.
    pub left: f32,
    pub right: f32,
    /// The posted limit in m/s. [`Line::new`] adds the braking for the limits ahead.
    pub limit: f32,
    /// What grip and brakes allow, in m/s. [`Line::new`] fills it in.
    pub speed: f32,
    /// The car is to fly over this place.
    pub is_flown: bool,
    pub bars_respawn: bool,
}

impl Station {
    /// A station with no edges and no limit.
    pub fn new(pose: Pose, height: f32, curvature: f32) -> Self {
        let none = f32::INFINITY;
        Self {
            pose,
            height,
            curvature,
            bank: 0.0,
            grip: 1.0,
            left: none,
            right: none,
            limit: profile::NO_LIMIT,
            speed: 0.0,
            is_flown: false,
            bars_respawn: false,
        }
    }

    /// The length of a parallel line `offset` to the left, as a share of this one's.
    #[inline]
    pub fn stretch(&self, offset: f32) -> f32 {
        (1.0 - self.curvature * offset).max(LEAST_STRETCH)
    }
}

/// A point of the map in a line's terms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// Distance along the line. It runs past the ends of an open one, and wraps on a loop.
    pub along: f32,
    /// Distance to the left.
    pub offset: f32,
    /// The line at `along`.
    pub station: Station,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// At least two. A loop repeats its first at the end.
    stations: Vec<Station>,
    spacing: f32,
    per_metre: f32,
    length: f32,
    looped: bool,
    /// What the speeds were worked out for.
    pub basis: Basis,
    /// Its speeds are one driver's own choice, and not only what a kind of car can do.
    pub is_paced: bool,
    /// Some of it is on ground of other than ordinary grip.
    pub states_grip: bool,
    /// It is driven in reverse gear.
    pub reverse: bool,
    /// It was fitted closely between obstacles: avoidance may stop the car on it, but not steer it off.
    pub exact: bool,
    /// It is drawn afresh several times a second, so its bends are no reason to hurry the wheel.
    pub is_sketch: bool,
    /// Where the car's centre goes next if it changes gear at the end: facing the way of travel, with its height.
    pub sequel: Vec<(Pose, f32)>,
    /// The fold of a trailer that is to be backed along it, at each station; or none, for one that is kept straight.
    pub folds: ThinVec<f32>,
}

impl Line {
    /// A line through at least one station, `spacing` metres apart on the map.
    pub fn new(mut stations: Vec<Station>, spacing: f32, looped: bool, model: &Model) -> Self {
        let spacing = spacing.max(f32::EPSILON);
        profile::fill(&mut stations, spacing, looped, model);
        if looped || stations.len() == 1 {
            stations.push(stations[0]);
        }
        let length = spacing * (stations.len() - 1) as f32;
        Self {
            states_grip: stations.iter().any(|station| station.grip != 1.0),
            stations,
            spacing,
            per_metre: spacing.recip(),
            length,
            looped,
            basis: Basis::of(model),
            is_paced: false,
            reverse: false,
            exact: false,
            is_sketch: false,
            sequel: Vec::new(),
            folds: ThinVec::new(),
        }
    }

    /// Replaces the speeds that grip and brakes allow with lower ones.
    #[cfg(feature = "racing")]
    pub fn set_speeds(&mut self, speeds: impl Iterator<Item = f32>) {
        self.stations.iter_mut().zip(speeds).for_each(|(station, speed)| station.speed = speed);
        self.is_paced = true;
    }

    pub fn scale_speeds(&mut self, share: f32) {
        self.stations.iter_mut().for_each(|station| station.speed *= share);
    }

    pub fn length(&self) -> f32 {
        self.length
    }

    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    pub fn is_loop(&self) -> bool {
        self.looped
    }

    pub fn stations(&self) -> &[Station] {
        &self.stations
    }

    /// With each station once.
    pub fn once_round(&self) -> profile::Stations<'_> {
        (&self.stations[..self.stations.len() - usize::from(self.looped)], self.spacing, self.looped)
    }

    #[inline]
    fn wrapped(&self, along: f32) -> f32 {
        if self.looped && !(0.0..self.length).contains(&along) { along.rem_euclid(self.length) } else { along }
    }

    /// The signed distance from one place along the line to another: the shorter way, on a loop.
    #[inline]
    pub fn between(&self, from: f32, to: f32) -> f32 {
        let half = 0.5 * self.length;
        if self.looped && (to - from).abs() > half {
            (to - from + half).rem_euclid(self.length) - half
        } else {
            to - from
        }
    }

    /// The stations on either side of `along`, and the share of the way between them.
    #[inline]
    fn span(&self, along: f32) -> (&Station, &Station, f32) {
        let position = self.wrapped(along) * self.per_metre;
        let index = (position as u32 as usize).min(self.stations.len() - 2);
        (&self.stations[index], &self.stations[index + 1], position - index as f32)
    }

    /// The line at `along`. Past its ends, an open line runs straight on.
    #[inline]
    pub fn at(&self, along: f32) -> Station {
        let (a, b, position) = self.span(along);
        let share = position.clamp(0.0, 1.0);
        let mix = |a: f32, b: f32| a + (b - a) * share;
        let mut pose = a.pose.towards(&b.pose, share);
        pose.at += pose.facing * ((position - share) * self.spacing);
        Station {
            pose,
            height: mix(a.height, b.height),
            curvature: if position == share { mix(a.curvature, b.curvature) } else { 0.0 },
            left: a.left.min(b.left),
            right: a.right.min(b.right),
            limit: mix(a.limit, b.limit),
            speed: mix(a.speed, b.speed),
            ..*a
        }
    }

    #[inline]
    pub fn curvature_at(&self, along: f32) -> f32 {
        let (a, b, share) = self.span(along);
        if (0.0..=1.0).contains(&share) { a.curvature + (b.curvature - a.curvature) * share } else { 0.0 }
    }

    pub fn fold_at(&self, along: f32) -> f32 {
        let Some(last) = self.folds.len().checked_sub(1) else { return 0.0 };
        let position = (along * self.per_metre).clamp(0.0, last as f32);
        let (a, b) = (self.folds[position as usize], self.folds[(position as usize + 1).min(last)]);
        a + (b - a) * position.fract()
    }

    /// The speed allowed at `along` for a car whose grip allows `pace` times the planned speeds, and the
    /// acceleration that keeps to it.
    #[inline]
    pub fn speed_at(&self, along: f32, pace: f32) -> (f32, f32) {
        let (a, b, share) = self.span(along);
        let (from, to) = ((a.speed * pace).min(a.limit), (b.speed * pace).min(b.limit));
        (from + (to - from) * share.clamp(0.0, 1.0), 0.5 * (to * to - from * from) * self.per_metre)
    }

    /// Where `point` is, walking from `along`. Walking is what keeps a car to its own branch at a crossing.
    #[inline]
    pub fn project(&self, point: Vec2, mut along: f32) -> Place {
        let longest = LONGEST_STRIDE * self.spacing;
        let mut strides = 0;
        loop {
            let station = self.at(along);
            let local = station.pose.local(point);
            let stride = local.x / station.stretch(local.y);
            strides += 1;
            if stride.abs() < 0.05 * self.spacing || strides == MOST_STRIDES {
                let along = self.wrapped(along + stride.clamp(-self.spacing, self.spacing));
                return Place { along, offset: local.y, station };
            }
            let beyond_an_end = !self.looped && (along <= 0.0 && stride < 0.0 || along >= self.length && stride > 0.0);
            along += if beyond_an_end { stride } else { stride.clamp(-longest, longest) };
        }
    }

    /// The best place for a car at `point`, travelling in `direction`, to join: how far along, and how far
    /// off it is. Each radian that it would have to turn counts as `turn_cost` metres.
    pub fn nearest(&self, point: Vec3, direction: Vec2, turn_cost: f32) -> (f32, f32) {
        // Where an open line ends where it began, its start wins.
        let lateness = if self.looped { 0.0 } else { 0.5 * turn_cost / self.stations.len() as f32 };
        let offer = |index: usize| {
            let station = &self.stations[index];
            let (away, turn) = (length(station.pose.at - point.xy()), length(station.pose.facing - direction));
            let off = length(Vec2::new(away, HEIGHT_WEIGHT * (station.height - point.z)));
            (away, off + turn_cost * turn + lateness * index as f32)
        };
        // A rough answer lets most of the line be passed over.
        let rough = (0..self.stations.len()).step_by(self.stations.len().isqrt()).map(|index| offer(index).1);
        let (mut best, mut index) = ((0.0, rough.fold(f32::INFINITY, f32::min).next_up()), 0);
        while index < self.stations.len() {
            let (away, cost) = offer(index);
            if cost < best.1 {
                best = (index as f32 * self.spacing, cost);
            }
            // The line cannot come nearer faster than it runs.
            index += ((SKIPPING_SHARE * (away - best.1) * self.per_metre) as usize).max(1);
        }
        best
    }
}

shifts!(Station: pose; heights height);
shifts!(Place: station);

impl Shift for Line {
    fn shift(&mut self, by: &mut OriginShift) {
        self.stations.shift(by);
        for (pose, height) in &mut self.sequel {
            pose.shift(by);
            *height += by.rise();
        }
    }
}
