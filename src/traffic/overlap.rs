//! Where two trajectories share ground.

use super::sweep::passage;
use super::{Actor, Step, Trajectory};
use crate::geometry::separation;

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

/// Finds where `way` comes within `margin` of the next `reach` metres of `other`'s trajectory.
pub(crate) fn overlap(way: &Trajectory, slab: Slab, other: &Actor, reach: f32, margin: f32) -> Option<Overlap> {
    let (first, current) = current_step(other);
    let their_way = &other.trajectory;
    let theirs =
        |index: usize| if index == first { &current } else { &their_way.steps[index.min(their_way.steps.len() - 1)] };
    let mine = |index: usize| &way.steps[index.min(way.steps.len() - 1)];
    let (my_end, their_end) = ((way.steps.len() - 1).max(1), (their_way.steps.len() - 1).max(first + 1));
    // Only steps inside the other's hull can matter, and where ways cross that is two or three of each.
    let span = |range: std::ops::Range<usize>, near: &dyn Fn(usize) -> bool| {
        let start = range.clone().find(|&index| near(index))?;
        Some(start..=(start..range.end).rfind(|&index| near(index))?)
    };
    let their_span = span(first..their_end, &|j| {
        theirs(j).distance - other.travelled <= reach && separation(&theirs(j).sweep, &way.hull) <= margin
    })?;
    let my_span = span(0..my_end, &|i| separation(&mine(i).sweep, &their_way.hull) <= 2.0 * margin)?;
    let (mut enters, mut they_enter, mut leaves, mut they_leave) = (f32::INFINITY, f32::INFINITY, 0.0_f32, 0.0_f32);
    let (mut meeting, mut their_meeting) = ((0, 0), (0, 0));
    let tall = other.high - other.low;
    for i in my_span {
        let (a, a_next) = (mine(i), mine(i + 1));
        let around = a.sweep.half.x + a.sweep.half.y + margin;
        for j in their_span.clone() {
            let (b, b_next) = (theirs(j), theirs(j + 1));
            let (apart, most) = (b.sweep.centre.at - a.sweep.centre.at, around + b.sweep.half.x + b.sweep.half.y);
            if apart.dot(&apart) > most * most
                || separation(&a.sweep, &b.sweep) > margin
                || !slab.meets(a, a_next, b.height.min(b_next.height), b.height.max(b_next.height) + tall)
            {
                continue;
            }
            let between = |from: &Step, to: &Step, half, other: &Step| {
                let (first, last) = passage(&from.pose, &to.pose, half, &other.sweep, margin)?;
                Some([first, last].map(|share| from.distance + (to.distance - from.distance) * share))
            };
            let Some(ours) = between(a, a_next, way.half, b) else { continue };
            let Some(its) = between(b, b_next, their_way.half, a) else { continue };
            if ours[0] < enters {
                (enters, meeting) = (ours[0], (i, j));
            }
            if its[0] < they_enter {
                (they_enter, their_meeting) = (its[0], (i, j));
            }
            (leaves, they_leave) = (leaves.max(ours[1]), they_leave.max(its[1]));
        }
    }
    if enters.is_infinite() {
        return None;
    }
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
