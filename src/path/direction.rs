//! Where a path begins, and which way it runs.

use super::chains::nearest_share;
use super::{Path, PathShape, Waypoint};
use crate::geometry::Point;

/// A loop starts at a waypoint that is within this many metres of the place, rather than at a new one.
const NEAR_ENOUGH: f32 = 4.0;

impl Path {
    /// The same road, driven the other way: left becomes right, and limits and jumps stay on their stretches. A loop
    /// keeps its first waypoint.
    pub fn reversed(&self) -> Self {
        let (points, is_loop) = (self.waypoints(), self.shape() == PathShape::Loop);
        let turned = |index: usize| {
            let (own, stretch) = (points[index], points[(index + points.len() - 1) % points.len()]);
            Waypoint {
                at: own.at,
                wait: own.wait,
                edges: own.edges.map(|(left, right)| (right, left)),
                bank: own.bank.map(|bank| -bank),
                ..stretch
            }
        };
        self.rearranged((0..points.len()).rev().map(|index| turned((index + usize::from(is_loop)) % points.len())))
    }

    /// A loop from its nearest place to `point`, or any other path from its nearer end.
    pub fn starting_near(&self, point: impl Into<Point>) -> Self {
        let (points, point) = (self.waypoints(), point.into());
        if self.shape() != PathShape::Loop {
            let distance = |end: &Waypoint| (end.at - point).norm();
            return if distance(&points[points.len() - 1]) < distance(&points[0]) {
                self.reversed()
            } else {
                self.clone()
            };
        }
        let foot = |index: usize| {
            let (from, to) = (points[index].at, points[(index + 1) % points.len()].at);
            let share = nearest_share(from.coords, to.coords, point.coords);
            (index, share, from + (to - from) * share)
        };
        let nearest = (0..points.len()).map(foot).min_by(|a, b| (a.2 - point).norm().total_cmp(&(b.2 - point).norm()));
        let Some((index, share, at)) = nearest else { return self.clone() };
        let (from, to) = (points[index], points[(index + 1) % points.len()]);
        let is_apart = (at - from.at).norm().min((at - to.at).norm()) > NEAR_ENOUGH && !from.jump;
        let between = |a: f32, b: f32| a + share * (b - a);
        let edges = from.edges.zip(to.edges).map(|(a, b)| (between(a.0, b.0), between(a.1, b.1)));
        let bank = from.bank.map(|bank| between(bank, to.bank.unwrap_or(0.0)));
        let start = is_apart.then_some(Waypoint { at, edges, bank, wait: None, ..from });
        let first = index + usize::from(is_apart || share > 0.5);
        self.rearranged(start.into_iter().chain(points[first..].iter().chain(&points[..first]).copied()))
    }
}
