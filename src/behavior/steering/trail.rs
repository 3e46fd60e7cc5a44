//! The way that a leader has come.

use std::collections::VecDeque;

use super::aiming::direction_or;
use crate::geometry::{OriginShift, Pose, Shift, Vec2, Vec3, length};

const MOST_MARKS: usize = 48;

/// Marks that a leader has left, from the newest back. Past both ends the trail runs straight on.
#[derive(Clone, Debug)]
pub(super) struct Trail {
    /// Where the leader is now.
    head: Pose,
    /// Each with its height.
    marks: VecDeque<(Pose, f32)>,
}

/// A point of the map in a trail's terms.
#[derive(Clone, Copy, Debug)]
pub(super) struct Berth {
    /// Metres behind the leader along the trail; negative in front of it.
    pub back: f32,
    pub left: f32,
    /// The way that the trail runs there.
    pub facing: Vec2,
}

impl Trail {
    pub fn new(head: Pose, height: f32) -> Self {
        Self { head, marks: VecDeque::from([(head, height)]) }
    }

    pub fn head(&self) -> Pose {
        self.head
    }

    /// Moves the head, keeping about `span` metres of trail.
    pub fn extend(&mut self, head: Pose, height: f32, span: f32) {
        if length(head.at - self.head.at) > 0.25 * span {
            *self = Self::new(head, height);
        }
        self.head = head;
        // A leader that backs up takes its trail in.
        while self.marks.front().is_some_and(|(mark, _)| head.local(mark.at).x > 0.0) {
            self.marks.pop_front();
        }
        if self.marks.front().is_none_or(|(mark, _)| length(head.at - mark.at) >= span / MOST_MARKS as f32) {
            self.marks.truncate(MOST_MARKS - 1);
            self.marks.push_front((head, height));
        }
    }

    /// Whether the leader has lately been within `reach` metres of a point, and `rise` above or below it.
    pub fn passes(&self, point: Vec3, reach: f32, rise: f32) -> bool {
        self.marks.iter().any(|(mark, height)| length(mark.at - point.xy()) < reach && (height - point.z).abs() < rise)
    }

    /// The head and each mark, with its distance back.
    fn poses(&self) -> impl Iterator<Item = (f32, Pose)> {
        std::iter::once(&self.head).chain(self.marks.iter().map(|(mark, _)| mark)).scan(
            (0.0, self.head),
            |last, &pose| {
                *last = (last.0 + length(pose.at - last.1.at), pose);
                Some(*last)
            },
        )
    }

    /// The trail, `back` metres behind the leader.
    pub fn at(&self, back: f32) -> Pose {
        let mut newer = (0.0, self.head);
        for older in self.poses().filter(|_| back > 0.0) {
            if older.0 >= back {
                return newer.1.towards(&older.1, (back - newer.0) / (older.0 - newer.0).max(f32::EPSILON));
            }
            newer = older;
        }
        Pose { at: newer.1.offset(newer.0 - back, 0.0), ..newer.1 }
    }

    /// Where a car is along the trail. Where that doubles back, `turn_cost` metres for each radian keep it to its leg.
    pub fn locate(&self, car: Pose, turn_cost: f32) -> Berth {
        let cost = |pose: &Pose| length(pose.at - car.at) + turn_cost * length(pose.facing - car.facing);
        let nearest = self.poses().map(|(back, pose)| (cost(&pose), back, pose)).min_by(|a, b| a.0.total_cmp(&b.0));
        let (_, back, pose) = nearest.unwrap_or((0.0, 0.0, self.head));
        let local = pose.local(car.at);
        Berth { back: back - local.x, left: local.y, facing: direction_or(pose.facing, car.facing) }
    }
}

impl Shift for Trail {
    fn shift(&mut self, by: &mut OriginShift) {
        self.head.shift(by);
        for (mark, height) in &mut self.marks {
            mark.shift(by);
            *height += by.rise();
        }
    }
}
