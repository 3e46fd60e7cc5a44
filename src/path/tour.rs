//! A path's waypoints in the order that a car visits them. Places on it are metres along the straight lines between those.

use super::line::HEIGHT_WEIGHT;
use super::rounding::Knot;
use super::{Path, PathShape};
use crate::geometry::{Up, Vec2, Vec3, length};

#[derive(Clone, Copy)]
pub(crate) struct Tour<'a> {
    pub path: &'a Path,
    pub up: Up,
}

impl Tour<'_> {
    pub fn is_closed(&self) -> bool {
        self.path.shape() != PathShape::Open
    }

    /// In one lap.
    pub(super) fn visits(&self) -> usize {
        let count = self.path.waypoints().len();
        if self.path.shape() == PathShape::ThereAndBack { 2 * count - 2 } else { count }
    }

    /// The metres in one lap.
    pub fn length(&self) -> f64 {
        match self.path.shape() {
            PathShape::Open => self.path.metres_to(self.visits() - 1),
            PathShape::Loop => self.path.metres_to(self.visits()),
            PathShape::ThereAndBack => 2.0 * self.path.metres_to(self.visits() / 2),
        }
    }

    /// The laps before a visit, and its number in its own.
    #[inline]
    fn in_lap(&self, visit: isize) -> (isize, usize) {
        let visits = self.visits() as isize;
        match visit {
            _ if (0..visits).contains(&visit) => (0, visit as usize),
            _ if self.is_closed() => (visit.div_euclid(visits), visit.rem_euclid(visits) as usize),
            _ => (0, visit.clamp(0, visits - 1) as usize),
        }
    }

    /// The waypoint of a visit, and whether the car leaves it on its way back.
    #[inline]
    pub(super) fn waypoint(&self, visit: isize) -> (usize, bool) {
        let visit = self.in_lap(visit).1;
        let back = self.path.shape() == PathShape::ThereAndBack && visit >= self.path.waypoints().len() - 1;
        (if back { self.visits() - visit } else { visit }, back)
    }

    pub(super) fn knot(&self, visit: isize) -> Knot {
        let at = self.path.waypoints()[self.waypoint(visit).0].position();
        self.up.plan(at.coords).cast::<f64>().push(visit as f64)
    }

    fn metres_to(&self, visit: isize) -> f64 {
        let ((laps, _), (waypoint, back)) = (self.in_lap(visit), self.waypoint(visit));
        let out = self.path.metres_to(waypoint);
        let before = if laps == 0 { 0.0 } else { laps as f64 * self.length() };
        before + if back { self.length() - out } else { out }
    }

    /// The place of a visit, or of one that lies between two.
    pub(super) fn metres_at(&self, visit: f64) -> f64 {
        let whole = visit.floor();
        let (from, to) = (self.metres_to(whole as isize), self.metres_to(whole as isize + 1));
        from + (to - from) * (visit - whole)
    }

    /// The last visit that is not after a place.
    pub(super) fn visit_before(&self, metres: f64) -> isize {
        let (lap, distances) = (self.length(), self.path.distances());
        let laps = if self.is_closed() { (metres / lap).floor() } else { 0.0 };
        let metres = metres - laps * lap;
        let visit = if self.path.shape() == PathShape::ThereAndBack && metres > 0.5 * lap {
            self.visits() - distances.partition_point(|&distance| distance < lap - metres)
        } else {
            distances.partition_point(|&distance| distance <= metres).max(1) - 1
        };
        visit as isize + laps as isize * self.visits() as isize
    }

    pub(super) fn knot_at(&self, metres: f64) -> Knot {
        let visit = self.visit_before(metres);
        let (from, to) = (self.metres_to(visit), self.metres_to(visit + 1));
        let share = if to > from { ((metres - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 };
        self.knot(visit).lerp(&self.knot(visit + 1), share)
    }

    /// The best place for a car at `point`, travelling in `direction`, to join, and how far off that is. Each radian
    /// that it would have to turn counts as `turn_cost` metres, and `surcharge` gives the metres that a place counts besides.
    pub fn nearest(
        &self,
        point: Vec3,
        (direction, turn_cost): (Vec2, f32),
        surcharge: impl Fn(f64) -> f32,
    ) -> (f64, f32) {
        /// So many sides are tried first, so that most of the rest can be passed over.
        const SAMPLES: usize = 256;
        let offer = |visit: isize| {
            let [from, to] = [visit, visit + 1].map(|visit| self.knot(visit).xyz().cast::<f32>());
            let side = (to - from).xy();
            let share = ((point - from).xy().dot(&side) / side.norm_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            let (off, metres) = (from.lerp(&to, share) - point, self.metres_at(visit as f64 + f64::from(share)));
            let turn = length(side.try_normalize(0.0).unwrap_or(-direction) - direction);
            let cost =
                length(Vec2::new(length(off.xy()), HEIGHT_WEIGHT * off.z)) + turn_cost * turn + surcharge(metres);
            ((metres, cost), length((to - point).xy()))
        };
        let better = |best: (f64, f32), other: (f64, f32)| if other.1 < best.1 { other } else { best };
        let sides = (self.visits() - usize::from(!self.is_closed())) as isize;
        let samples = (0..sides).step_by((sides as usize).div_ceil(SAMPLES));
        let (mut best, mut visit) = (samples.map(|visit| offer(visit).0).fold((0.0, f32::INFINITY), better), 0);
        while visit < sides {
            let (found, away) = offer(visit);
            best = better(best, found);
            // The path cannot come nearer faster than it runs.
            let skipped = self.metres_to(visit + 1) + f64::from(away - best.1);
            visit = if away > best.1 { self.visit_before(skipped).max(visit + 1) } else { visit + 1 };
        }
        best
    }
}
