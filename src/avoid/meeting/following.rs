//! Keeping behind a car that goes the same way.

use super::{ALIGNED, MASKED, MOST_DELAY_DANGER, Meeting};
use crate::traffic::{Actor, Reason, Role};

/// The room left to the car in front, in widths of the two cars' mean.
const FOLLOWING_STANDOFF: f32 = 0.7;
/// Danger for each second lost behind a slower car.
const FOLLOWING_DANGER: f32 = 0.12;

impl Meeting<'_> {
    fn their_direction(&self) -> crate::geometry::Vec2 {
        let nose = self.other.body.centre.facing;
        match self.other.driver {
            Some(_) => nose * nose.dot(&self.other.trajectory.steps[0].pose.facing).signum(),
            None => self.other.trajectory.steps[0].pose.facing,
        }
    }

    pub(super) fn lengths(&self) -> f32 {
        self.me.way.half.x + self.other.trajectory.half.x
    }

    /// Follows the other, if it is ahead on our way and going our way.
    pub(super) fn follows_from(&mut self, contact: f32) -> bool {
        let (pose, direction) = (self.me.way.pose_at(contact), self.their_direction());
        let alignment = pose.facing.dot(&direction);
        let lead = contact + (self.other.body.centre.at - pose.at).dot(&pose.facing);
        if alignment < ALIGNED || lead < 0.0 {
            return false;
        }
        self.book_behind(Reason::InTheWay);
        self.follow(lead, contact, alignment, Reason::Ahead);
        true
    }

    /// Whether the other is behind us on our way, which makes it the other's business.
    pub(super) fn is_followed(&self) -> bool {
        let (me, way) = (self.me.way.steps[0].pose, &self.other.trajectory);
        let behind = me.local(self.other.body.centre.at);
        if behind.x > -self.lengths() || me.facing.dot(&self.their_direction()) < ALIGNED {
            return false;
        }
        let there = way.pose_at(self.other.travelled + behind.norm());
        there.local(me.at).y.abs() < 0.8 * self.width && there.facing.dot(&me.facing) > ALIGNED
    }

    /// Where we would have to stop if the car `lead` metres ahead braked as hard as either of us can.
    pub(super) fn room_behind(&self, leader: &Actor, lead: f32, alignment: f32) -> f32 {
        let braking = self.me.actor.braking.max(self.other.braking);
        lead - self.lengths() + 0.5 * (leader.speed * alignment).powi(2) / braking
    }

    /// Whether a car that is `lead` behind can drop in behind before it reaches the shared ground in `seconds`.
    pub(super) fn can_drop_behind(
        &self,
        (follower, leader): (&Actor, &Actor),
        lead: f32,
        seconds: f32,
        alignment: f32,
    ) -> bool {
        let gap = lead - self.lengths()
            + (leader.speed * alignment - follower.speed).min(0.0) * seconds.min(follower.reaction);
        gap + 0.2 * follower.braking * seconds * seconds > 0.0
            && follower.braking_distance()
                <= self.room_behind(leader, lead, alignment)
                    + follower.speed * (seconds - follower.reaction).clamp(-0.1, 0.0)
                    + 0.3 * follower.speed * seconds
    }

    /// Keeps behind a car whose centre is `lead` ahead, and whose way we join after `joins` metres.
    pub(super) fn follow(&mut self, lead: f32, joins: f32, alignment: f32, reason: Reason) {
        let (me, other) = (self.me, self.other);
        let standoff = FOLLOWING_STANDOFF * self.width;
        let (behind, short) = (self.room_behind(other, lead, alignment) - standoff, joins - standoff);
        self.verdict.stop_within(
            behind.max(short),
            if behind > short { other.speed * alignment } else { 0.0 },
            self.wait(reason),
        );
        let stopping = me.actor.braking_distance();
        if stopping > joins && !self.can_drop_behind((me.actor, other), lead, me.way.time_at(joins), alignment) {
            return self.verdict.raise(MASKED + 1.0 - joins / stopping, joins);
        }
        if me.is_change && stopping > behind.max(short) {
            self.verdict.raise(if stopping > behind.max(short) + standoff { MASKED } else { MOST_DELAY_DANGER }, joins);
        }
        // Is it still in front of us as far ahead as we both can see?
        let their_rest = other.trajectory.last().distance - other.travelled;
        let shared = their_rest.min(me.way.last().distance - lead).max(0.0);
        let apart = me.way.pose_at(lead + shared).local(other.trajectory.pose_at(other.travelled + shared).at);
        if apart.y.abs() > self.width + self.margin || shared < self.width {
            return;
        }
        let their_speed = if other.role == Role::Cooperating { shared / other.time_to(shared) } else { other.speed };
        let my_speed = shared / (me.way.time_at(lead + shared) - me.way.time_at(lead));
        let (seconds, room) = (me.way.last().time, (lead - self.lengths() - standoff).max(0.0));
        let lost =
            seconds * (1.0 - their_speed / my_speed) - (room - other.speed * me.actor.reaction).max(0.0) / my_speed;
        self.verdict.raise((FOLLOWING_DANGER * lost).min(MOST_DELAY_DANGER), joins);
    }
}
