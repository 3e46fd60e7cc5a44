//! Where two trajectories share ground.

use super::sweep::passage;
use super::{Actor, Step, Trajectory};
use crate::geometry::{FourRects, separation};

/// No more steps of a way than this are compared with another's.
const MOST_STEPS: usize = u128::BITS as usize;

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
    let their_end = (first..their_end).find(|&j| theirs(j).distance - other.travelled > reach).unwrap_or(their_end);
    // A bit for each step that is near some step of the other's.
    let (mut my_near, mut their_near) = (0_u128, 0_u128);
    let mut candidates = None;
    for group in (first..their_end.min(first + MOST_STEPS)).step_by(4) {
        let four = FourRects::new([0, 1, 2, 3].map(|lane| &theirs((group + lane).min(their_end - 1)).sweep));
        if four.within(&way.hull, margin) == 0 {
            continue;
        }
        let is_inside = |&i: &usize| separation(&mine(i).sweep, &their_way.hull) <= 2.0 * margin;
        let candidates = candidates.get_or_insert_with(|| {
            let start = (0..my_end.min(MOST_STEPS)).find(is_inside).unwrap_or(my_end);
            start..(start..my_end.min(MOST_STEPS)).rfind(is_inside).map_or(start, |last| last + 1)
        });
        for i in candidates.clone() {
            let near = four.within(&mine(i).sweep, margin);
            (my_near, their_near) =
                (my_near | u128::from(near != 0) << i, their_near | u128::from(near) << (group - first));
        }
    }
    if my_near == 0 {
        return None;
    }
    let span = |bits: u128, first: usize| first + bits.trailing_zeros() as usize..first + bits.ilog2() as usize + 1;
    let (my_span, their_span) = (span(my_near, 0), span(their_near, first));
    let (their_span, tall) = (their_span.start..their_span.end.min(their_end), other.high - other.low);
    // From where to where each of two steps is near the other.
    let shared = |i: usize, j: usize| {
        let (a, a_next, b, b_next) = (mine(i), mine(i + 1), theirs(j), theirs(j + 1));
        let apart = b.sweep.centre.at - a.sweep.centre.at;
        if apart.dot(&apart) > ((a.sweep.half + b.sweep.half).sum() + margin).powi(2)
            || separation(&a.sweep, &b.sweep) > margin
            || !slab.meets(a, a_next, b.height.min(b_next.height), b.height.max(b_next.height) + tall)
        {
            return None;
        }
        let between = |from: &Step, to: &Step, half, other: &Step| {
            let (first, last) = passage(&from.pose, &to.pose, half, &other.sweep, margin)?;
            Some([first, last].map(|share| from.distance + (to.distance - from.distance) * share))
        };
        Some([between(a, a_next, way.half, b)?, between(b, b_next, their_way.half, a)?])
    };
    // Only the first and the last step of each that meets the other's way decide anything.
    let (mut enters, mut leaves, mut meetings) = ([f32::INFINITY; 2], [0.0_f32; 2], [(0, 0); 2]);
    let mut take = |i: usize, j: usize| {
        let Some(stretches) = shared(i, j) else { return false };
        for (who, [from, to]) in stretches.into_iter().enumerate() {
            if from < enters[who] {
                (enters[who], meetings[who]) = (from, (i, j));
            }
            leaves[who] = leaves[who].max(to);
        }
        true
    };
    let mut row = |&i: &usize| their_span.clone().fold(false, |meets, j| take(i, j) | meets);
    let first_row = my_span.clone().find(&mut row)?;
    let last_row = (first_row + 1..my_span.end).rfind(&mut row).unwrap_or(first_row);
    let mut column = |&j: &usize| (first_row + 1..last_row).fold(false, |meets, i| take(i, j) | meets);
    if let Some(first_column) = their_span.clone().find(&mut column) {
        (first_column + 1..their_span.end).rfind(&mut column);
    }
    let ([enters, they_enter], [leaves, they_leave], [meeting, their_meeting]) = (enters, leaves, meetings);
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
