//! The way that something is expected to go.

use thin_vec::ThinVec;

use crate::geometry::{Area, Pose, Rect, Vec2, length, shifts};

/// One moment of a [`Trajectory`], and the move to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    /// The centre of the footprint, facing the way of travel.
    pub pose: Pose,
    /// Metres and seconds from the start.
    pub distance: f32,
    pub time: f32,
    /// Of the ground.
    pub height: f32,
    /// Holds the footprint all the way to the next step.
    pub sweep: Rect,
}

/// The stretch of a [`Trajectory`] that is claimed, in outline.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Head {
    /// Metres from the trajectory's start.
    pub to: f32,
    pub hull: Rect,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Trajectory {
    /// At least one, once it is sealed.
    pub steps: Vec<Step>,
    /// Half the footprint's length and width.
    pub half: Vec2,
    /// Holds every sweep.
    pub hull: Rect,
    pub area: Area,
    /// It ends because the mover means to stop there, not because it looked no further.
    pub stops: bool,
    /// The ways of its trailers, step for step and at the same distances.
    pub towed: ThinVec<Trajectory>,
}

impl Trajectory {
    pub fn begin(&mut self, half: Vec2) {
        self.steps.clear();
        self.towed.clear();
        (self.half, self.stops) = (half, false);
    }

    #[inline]
    pub fn push(&mut self, pose: Pose, distance: f32, time: f32, height: f32) {
        self.steps.push(Step { pose, distance, time, height, sweep: Rect { centre: pose, half: self.half } });
    }

    /// Stays where it is.
    pub fn stand(&mut self, body: &Rect, height: f32) {
        self.begin(body.half);
        self.push(body.centre, 0.0, 0.0, height);
        (self.hull, self.area, self.stops) = (*body, body.area(), true);
    }

    /// Works out the sweeps and the hull.
    pub fn seal(&mut self) {
        for index in 1..self.steps.len() {
            self.steps[index - 1].sweep = Self::sweep(&self.steps[index - 1].pose, &self.steps[index].pose, self.half);
        }
        self.hull = self.hull_round([self.steps[0].pose, self.last().pose], self.steps.iter().map(|step| step.sweep));
        self.area = self.hull.area();
    }

    /// What holds the footprint at each step from one distance to another.
    pub fn head_over(&self, from: f32, to: f32) -> Head {
        let (start, end, steps) = (self.pose_at(from), self.pose_at(to), self.index_at(from) + 1..=self.index_at(to));
        let between = steps.map(|index| self.steps[index].pose);
        Head {
            to,
            hull: self
                .hull_round([start, end], between.chain([start, end]).map(|centre| Rect { centre, half: self.half })),
        }
    }

    /// The rectangle round `sweeps` that lies along the chord between two poses.
    #[inline]
    fn hull_round(&self, [first, last]: [Pose; 2], sweeps: impl Iterator<Item = Rect>) -> Rect {
        let chord = last.at - first.at;
        let frame = Pose {
            at: first.at,
            facing: if length(chord) > self.half.y { chord / length(chord) } else { first.facing },
        };
        let local = |rect: Rect| Rect {
            centre: Pose { at: frame.local(rect.centre.at), facing: frame.local_direction(rect.centre.facing) },
            half: rect.half,
        };
        let extent = sweeps.fold(Area::EMPTY, |extent, sweep| extent.joined(&local(sweep).area()));
        let middle = 0.5 * (extent.min + extent.max);
        Rect { centre: Pose { at: frame.offset(middle.x, middle.y), facing: frame.facing }, half: extent.max - middle }
    }

    /// Like `clone_from`, but it keeps its buffer.
    pub fn copy_from(&mut self, other: &Self) {
        // Every driver holds one, so doubling would waste much.
        self.steps.clear();
        self.steps.reserve_exact(other.steps.len().next_multiple_of(2));
        self.steps.extend_from_slice(&other.steps);
        (self.half, self.hull, self.area, self.stops) = (other.half, other.hull, other.area, other.stops);
        if !(self.towed.is_empty() && other.towed.is_empty()) {
            self.towed.clone_from(&other.towed);
        }
    }

    #[inline]
    pub fn last(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    /// The step in which `distance` falls.
    #[inline]
    pub fn index_at(&self, distance: f32) -> usize {
        self.steps.partition_point(|step| step.distance <= distance).max(1) - 1
    }

    /// The steps on either side of `distance`, and the share of the way between them.
    #[inline]
    fn span(&self, distance: f32) -> (&Step, &Step, f32) {
        let index = self.index_at(distance);
        let (a, b) = (&self.steps[index], &self.steps[(index + 1).min(self.steps.len() - 1)]);
        (a, b, ((distance - a.distance) / (b.distance - a.distance).max(f32::EPSILON)).clamp(0.0, 1.0))
    }

    #[inline]
    pub fn time_at(&self, distance: f32) -> f32 {
        let (a, b, share) = self.span(distance);
        a.time + (b.time - a.time) * share
    }

    /// The curvature at `distance`, in 1/m.
    #[cfg(feature = "rapier")]
    pub fn bend_at(&self, distance: f32) -> f32 {
        let (a, b, _) = self.span(distance);
        a.pose.facing.perp(&b.pose.facing) / (b.distance - a.distance).max(f32::EPSILON)
    }

    #[inline]
    pub fn pose_at(&self, distance: f32) -> Pose {
        let (a, b, share) = self.span(distance);
        a.pose.towards(&b.pose, share)
    }

    /// The greatest curvature between steps that begin within `distance`, in 1/m.
    pub fn sharpest_bend(&self, distance: f32) -> f32 {
        let bend = |pair: &[Step]| {
            pair[0].pose.facing.perp(&pair[1].pose.facing).abs()
                / (pair[1].distance - pair[0].distance).max(self.half.y)
        };
        self.steps.windows(2).take_while(|pair| pair[0].distance < distance).map(bend).fold(0.0, f32::max)
    }

    /// Whether, within `distance`, it strays more than `margin` from what is left of `other` after `done` metres.
    pub fn parts_from(&self, other: &Self, done: f32, distance: f32, margin: f32) -> bool {
        [0.5, 1.0].into_iter().any(|share| {
            let (ours, theirs) = (self.pose_at(share * distance), other.pose_at(done + share * distance));
            theirs.local(ours.at).y.abs() + ours.facing.perp(&theirs.facing).abs() * self.half.x > margin
        })
    }

    /// The steps from one distance to another, each with the next, and cut to fit.
    #[inline]
    pub fn between(&self, from: f32, to: f32) -> impl Iterator<Item = (Step, Step)> + Clone {
        let cut = move |step: &Step, distance: f32| Step { pose: self.pose_at(distance), distance, ..*step };
        let first = self.index_at(from);
        (first..=self.index_at(to).max(first)).map(move |index| {
            let (step, next) = (&self.steps[index], &self.steps[(index + 1).min(self.steps.len() - 1)]);
            if from <= step.distance && next.distance <= to {
                return (*step, *next);
            }
            let (mut step, next) = (cut(step, step.distance.max(from)), cut(next, next.distance.min(to.max(from))));
            step.sweep = Self::sweep(&step.pose, &next.pose, self.half);
            (step, next)
        })
    }

    /// The rectangle that holds a footprint as it moves between two poses.
    #[inline]
    pub fn sweep(from: &Pose, to: &Pose, half: Vec2) -> Rect {
        let centre = from.towards(to, 0.5);
        let (shift, turn) = (0.5 * centre.local_direction(to.at - from.at).abs(), centre.facing.perp(&to.facing).abs());
        Rect { centre, half: Vec2::new(half.x + shift.x + half.y * turn, half.y + shift.y + half.x * turn) }
    }
}

shifts!(Step: pose, sweep; heights height);
shifts!(Trajectory: steps, hull, area, towed);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bend_counts_from_where_it_begins() {
        let (mut way, mut pose) = (Trajectory::default(), Pose { at: Vec2::zeros(), facing: Vec2::x() });
        way.begin(Vec2::new(2.0, 1.0));
        for step in 0..10 {
            way.push(pose, 2.0 * step as f32, 0.0, 0.0);
            pose = pose.rolled(2.0, if step < 5 { 0.0 } else { -0.05 });
        }
        assert_eq!(way.sharpest_bend(9.0), 0.0);
        assert!((way.sharpest_bend(11.0) - 0.05).abs() < 0.001);
    }
}
