//! Where two trajectories share ground.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::sweep::slider;
use super::{Actor, Step, Trajectory};
use crate::geometry::{FourRects, Rect, separation};

/// No more steps of a way than this are compared with another's.
const MOST_STEPS: usize = 128;

/// The heights that a car takes up, above its ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slab {
    pub bumper: f32,
    pub roof: f32,
}

impl Slab {
    /// Whether the car, between two steps, shares a height with something between `low` and `high`.
    #[inline]
    pub fn meets(&self, from: &Step, to: &Step, low: f32, high: f32) -> bool {
        high > from.height.min(to.height) + self.bumper && low < from.height.max(to.height) + self.roof
    }
}

/// One car's passage through the shared ground, in metres from where it is now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passage {
    pub enters: f32,
    pub leaves: f32,
    /// Its trajectory ends before it has left.
    pub stays: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Overlap {
    pub mine: Passage,
    pub theirs: Passage,
    /// The cosine of the angle between the two ways where they meet.
    pub alignment: f32,
    /// How far the other's centre is ahead of ours, counting back from where the ways meet.
    pub lead: f32,
}

/// The first of `other`'s steps that it has not finished, with the part that it has done cut off.
#[inline]
fn current_step(other: &Actor) -> (usize, Step) {
    let steps = &other.trajectory.steps;
    let index = other.trajectory.index_at(other.travelled);
    let facing = other.body.centre.facing * other.body.centre.facing.dot(&steps[index].pose.facing).signum();
    let pose = crate::geometry::Pose { facing, ..other.body.centre };
    let next = steps.get(index + 1).map_or(pose, |next| next.pose);
    (
        index,
        Step {
            pose,
            distance: other.travelled,
            sweep: Trajectory::sweep(&pose, &next, other.trajectory.half),
            ..steps[index]
        },
    )
}

/// A way, with the step that its car is on cut short.
#[derive(Clone, Copy)]
struct Remainder<'a> {
    way: &'a Trajectory,
    current: (usize, &'a Step),
}

/// Where a car enters and leaves the ground of another way, as distances along its own.
struct Visit {
    enters: f32,
    leaves: f32,
    /// The steps in which it does both, and the other's step that it meets first.
    steps: Range<usize>,
    meets: usize,
}

impl<'a> Remainder<'a> {
    #[inline]
    fn step(&self, index: usize) -> &'a Step {
        if index == self.current.0 { self.current.1 } else { &self.way.steps[index.min(self.way.steps.len() - 1)] }
    }

    /// From the first to the last of `steps` that is within `margin` of `hull`.
    #[inline]
    fn near(&self, steps: Range<usize>, hull: &Rect, margin: f32) -> Option<Range<usize>> {
        let is_near = |&index: &usize| separation(&self.step(index).sweep, hull) <= margin;
        let first = steps.clone().find(is_near)?;
        Some(first..(first + 1..steps.end.min(first + MOST_STEPS)).rfind(is_near).unwrap_or(first) + 1)
    }

    /// Its visit, in some of `steps`, to those `ground` steps of `other` that are `level` with them.
    #[inline]
    fn visit(
        &self,
        steps: Range<usize>,
        (other, ground): (&Self, Range<usize>),
        margin: f32,
        level: impl Fn(usize, usize) -> bool,
    ) -> Option<Visit> {
        let mut fours = ArrayVec::<FourRects, { MOST_STEPS / 4 }>::new();
        for group in ground.clone().step_by(4) {
            let sweep = |lane: usize| &other.step((group + lane).min(ground.end - 1)).sweep;
            fours.push(FourRects::new([sweep(0), sweep(1), sweep(2), sweep(3)]));
        }
        let within_step = |index: usize| {
            let (from, to, mut mover) = (self.step(index), self.step(index + 1), None);
            let (mut first, mut last, mut meets) = (f32::INFINITY, 0.0_f32, None);
            for (four, group) in fours.iter().zip(ground.clone().step_by(4)) {
                let near = four.within(&from.sweep, margin);
                if near == 0 {
                    continue;
                }
                let mover = mover.get_or_insert_with(|| slider(&from.pose, &to.pose, self.way.half));
                let [enters, leaves] = four.passages(mover, to.pose.at - from.pose.at, margin);
                for lane in (0..(ground.end - group).min(4)).filter(|lane| near >> lane & 1 == 1) {
                    let is_news = enters[lane] < first || leaves[lane] > last;
                    if is_news && enters[lane] <= leaves[lane] && level(index, group + lane) {
                        meets = if enters[lane] < first { Some(group + lane) } else { meets };
                        (first, last) = (first.min(enters[lane]), last.max(leaves[lane]));
                    }
                }
            }
            let along = |share: f32| from.distance + (to.distance - from.distance) * share;
            Some(Visit { meets: meets?, enters: along(first), leaves: along(last), steps: index..index + 1 })
        };
        // Only the first and the last step that meet the other way decide anything.
        let first = steps.clone().find_map(within_step)?;
        Some(match (first.steps.end..steps.end).rev().find_map(within_step) {
            Some(last) => Visit { leaves: last.leaves, steps: first.steps.start..last.steps.end, ..first },
            None => first,
        })
    }
}

/// Finds where `way` comes within `margin` of the next `reach` metres of `other`'s trajectory.
pub(crate) fn overlap(way: &Trajectory, slab: Slab, other: &Actor, reach: f32, margin: f32) -> Option<Overlap> {
    let ((first, current), their_way, tall) = (current_step(other), &other.trajectory, other.high - other.low);
    let (my_rest, their_rest) =
        (Remainder { way, current: (0, &way.steps[0]) }, Remainder { way: their_way, current: (first, &current) });
    let (mine, theirs) = (|index: usize| my_rest.step(index), |index: usize| their_rest.step(index));
    let (my_end, their_end) = ((way.steps.len() - 1).max(1), (their_way.steps.len() - 1).max(first + 1));
    let is_out_of_reach = |&index: &usize| theirs(index).distance - other.travelled > reach;
    let their_end = (first..their_end).take_while(|_| reach.is_finite()).find(is_out_of_reach).unwrap_or(their_end);
    let their_steps = their_rest.near(first..their_end, &way.hull, margin)?;
    let my_steps = my_rest.near(0..my_end, &their_way.hull, 2.0 * margin)?;
    let level = |i: usize, j: usize| {
        let (from, to) = (theirs(j).height, theirs(j + 1).height);
        slab.meets(mine(i), mine(i + 1), from.min(to), from.max(to) + tall)
    };
    let Visit { enters, leaves, steps, meets } =
        my_rest.visit(my_steps, (&their_rest, their_steps.clone()), margin, level)?;
    let their_visit = their_rest.visit(their_steps, (&my_rest, steps.clone()), margin, |j, i| level(i, j))?;
    let (they_enter, they_leave) = (their_visit.enters, their_visit.leaves);
    let (meeting, their_meeting) = ((steps.start, meets), (their_visit.meets, their_visit.steps.start));
    let cosine = |(i, j): (usize, usize)| mine(i).sweep.centre.facing.dot(&theirs(j).sweep.centre.facing);
    let (a, b) = (mine(meeting.0), theirs(meeting.1));
    let along = (a.pose.facing + b.pose.facing).try_normalize(0.1).unwrap_or(a.pose.facing);
    let they_leave = they_leave + other.tail();
    Some(Overlap {
        mine: Passage { enters, leaves, stays: leaves >= way.last().distance - margin },
        theirs: Passage {
            enters: they_enter - other.travelled,
            leaves: they_leave - other.travelled,
            stays: they_leave >= their_way.last().distance - margin,
        },
        alignment: cosine(meeting).min(cosine(their_meeting)),
        lead: (b.pose.at - a.pose.at).dot(&along) + a.distance - (b.distance - other.travelled),
    })
}
