//! Where a path begins, and which way it runs.

use super::{Path, PathShape, Waypoint};
use crate::geometry::Point;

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

    /// A loop from its nearest waypoint to `point`, or any other path from its nearer end.
    pub fn starting_near(&self, point: impl Into<Point>) -> Self {
        let (points, point) = (self.waypoints(), point.into());
        let distance = |index: usize| (points[index].at - point).norm();
        if self.shape() != PathShape::Loop {
            return if distance(points.len() - 1) < distance(0) { self.reversed() } else { self.clone() };
        }
        let first = (0..points.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
        self.rearranged(points[first..].iter().chain(&points[..first]).copied())
    }
}
