//! Going back: for a checkpoint that has been missed, or out of a branch that is blocked.

use super::run::{Phase, RESTING_SPEED, Run};
use crate::context::{Context, Proposal, Status};
use crate::control::Intent;
use crate::racing::RacingLine;

/// A sedan is reckoned to back at this many m/s. It aims this many lengths behind.
const BACKING_SPEED: f32 = 4.0;
const AIM_LENGTHS: f32 = 4.0;
/// A branch is blocked if the car gets no length further along it in this many seconds.
const BLOCKED_SECONDS: f64 = 15.0;
/// It backs to this many lengths before the mouth, and keeps off that branch for this many laps' time.
const CLEAR_LENGTHS: f32 = 3.0;
const SHUNNED_LAPS: f32 = 5.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Backing {
    goal: Option<Goal>,
    /// The distance at which it last made progress, and the time.
    progress: (f64, f64),
}

#[derive(Clone, Copy, Debug)]
enum Goal {
    Checkpoint,
    /// Of the branch with this index.
    Mouth(usize),
}

impl Backing {
    pub fn is_under_way(&self) -> bool {
        self.goal.is_some()
    }
}

impl Run {
    /// What takes it back, if it must go.
    pub(super) fn go_back(&mut self, main: &RacingLine, context: &Context) -> Option<Proposal> {
        self.backing.goal = self.reason_to_go_back(main, context);
        let (goal, spec) = (self.backing.goal?, context.spec());
        self.enter(Phase::Stranded);
        if context.motion.speed > RESTING_SPEED * context.core.ability.speed_scale {
            return Some(Proposal::Stop(Status::Waiting));
        }
        let (racing, place) = match goal {
            Goal::Checkpoint => (main, self.marshal.odometer.place),
            Goal::Mouth(_) => (&self.route.line, self.route.odometer.place),
        };
        // It keeps to its own side, out of the way.
        let station = racing.line().at(place.along - AIM_LENGTHS * spec.length);
        let verge = if place.offset > 0.5 * (station.left - station.right) { station.left } else { -station.right };
        let aim = station.pose.offset(0.0, verge - spec.width.copysign(verge));
        Some(Intent::towards(racing.up().point(aim, station.height), -context.max_speed()).into())
    }

    fn reason_to_go_back(&mut self, main: &RacingLine, context: &Context) -> Option<Goal> {
        let (marshal, length, now) = (&self.marshal, context.spec().length, context.time());
        let branch = marshal.branch.map(|(index, _)| index).filter(|&index| !main.forks()[index].is_pit_lane);
        if branch.is_none() || marshal.distance > self.backing.progress.0 + f64::from(length) {
            self.backing.progress = (marshal.distance, now);
        }
        let seconds =
            (marshal.odometer.distance - marshal.distance) as f32 / (BACKING_SPEED * context.core.ability.speed_scale);
        match self.backing.goal {
            _ if self.parking.is_some() => None,
            Some(Goal::Mouth(index)) => {
                let fork = &main.forks()[index];
                let is_out = fork.own.entered_by(&fork.line, self.route.odometer.place.along) < -CLEAR_LENGTHS * length;
                if is_out {
                    self.route.shun(main, now + f64::from(SHUNNED_LAPS * main.lap_time()), context);
                }
                self.backing.goal.filter(|_| !is_out)
            }
            // It is not back until it can go through.
            Some(Goal::Checkpoint) if marshal.missed.is_none() && marshal.is_off_track => self.backing.goal,
            _ if marshal.missed.is_some() => (!main.is_loop() || seconds < main.lap_time()).then_some(Goal::Checkpoint),
            _ => branch
                .filter(|_| branch == self.route.fork && now > self.backing.progress.1 + BLOCKED_SECONDS)
                .map(Goal::Mouth),
        }
    }
}
