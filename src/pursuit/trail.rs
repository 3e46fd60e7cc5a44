//! The way that a leader has come.

use std::collections::VecDeque;

use crate::context::aiming::direction_or;
use crate::geometry::{OriginShift, Pose, Shift, Vec2, Vec3, length};

/// The marks in the span that is always kept, and the most in all.
const SPAN_MARKS: usize = 48;
const MOST_MARKS: usize = 1024;

/// Marks that a leader has left, from the newest back. Past both ends the trail runs straight on.
#[derive(Clone, Debug)]
pub(crate) struct Trail {
    /// Where the leader is now.
    head: Pose,
    /// Each with its height.
    marks: VecDeque<(Pose, f32)>,
}

/// A point of the map in a trail's terms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Berth {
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

    /// Moves the head, keeping about `span` metres of trail, or all that a follower at `car` has still to drive.
    pub fn extend(&mut self, head: Pose, height: f32, span: f32, car: Vec2) {
        if length(head.at - self.head.at) > 0.25 * span {
            *self = Self::new(head, height);
        }
        self.head = head;
        // A leader that backs up takes its trail in.
        while self.marks.front().is_some_and(|(mark, _)| head.local(mark.at).x > 0.0) {
            self.marks.pop_front();
        }
        if self.marks.front().is_none_or(|(mark, _)| length(head.at - mark.at) >= span / SPAN_MARKS as f32) {
            let needed = self.nearest(car).map_or(0, |index| index + SPAN_MARKS / 4);
            self.marks.truncate(needed.clamp(SPAN_MARKS, MOST_MARKS) - 1);
            self.marks.push_front((head, height));
        }
    }

    fn nearest(&self, point: Vec2) -> Option<usize> {
        let away = |index: &usize| (self.marks[*index].0.at - point).norm_squared();
        (0..self.marks.len()).min_by(|a, b| away(a).total_cmp(&away(b)))
    }

    /// The nearest place where the leader has been.
    pub fn nearest_place(&self, point: Vec2) -> Vec2 {
        self.nearest(point).map_or(self.head.at, |index| self.marks[index].0.at)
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

    /// The metres of it that the leader was seen to drive.
    pub fn length(&self) -> f32 {
        self.poses().last().map_or(0.0, |(back, _)| back)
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

    /// The way from `back` metres behind the leader up to it, with heights.
    pub fn onwards(&self, back: f32) -> impl Iterator<Item = (Pose, f32)> {
        let count = self.poses().skip(1).take_while(|(behind, _)| *behind < back).count();
        let first = self.marks.get(count).or(self.marks.back()).map(|&(_, height)| (self.at(back), height));
        first.into_iter().chain(self.marks.iter().take(count).rev().copied())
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
