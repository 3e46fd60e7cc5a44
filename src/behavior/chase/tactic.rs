use serde::{Deserialize, Serialize};

use super::LONGEST;
use crate::behavior::Behavior;
use crate::behavior::steering::tracked::Tracked;
use crate::behavior::steering::{FARTHEST, FLAT_OUT, settings_of};
use crate::context::{ChaseEvent, Context, Proposal, Sighting, Status, TacticFailure, TacticKind, Target, Unreachable};
use crate::geometry::{Side, length};
use crate::pursuit::{BrakeCheck, Closing, Pit, Post, Pursuit, Ramming, STANDING_SPEED, TOUCHING};
use crate::settings::any;

/// A place is taken up once it has been kept for this many seconds.
const SETTLING_TIME: f32 = 1.0;
/// A tail leaves at least this many seconds, in case the target brakes.
const LEAST_TAILING_TIME: f32 = 0.3;

/// One move against a target. It first closes on the target as [`Pursue`](crate::Pursue) does, and reports
/// [success or failure](ChaseEvent) once.
///
/// A tail and a drive alongside go on after they have succeeded. The other moves have then `Arrived`. One that fails
/// is [`Unreachable::GotAway`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tactic {
    kind: TacticKind,
    target: Tracked,
    #[serde(default)]
    settings: TacticSettings,
    #[serde(default)]
    progress: Progress,
    #[serde(skip)]
    pursuit: Pursuit,
    #[serde(skip)]
    working: Working,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Progress {
    /// Seconds since it began, or was last in place.
    trying: f32,
    /// There has been something to do, so orders that are given again do not succeed again at once.
    has_begun: bool,
    succeeded: bool,
    failed: bool,
    /// It has told of its target being removed.
    gone: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Working {
    /// Seconds for which it has been in place.
    settled: f32,
    /// 1 for the target's left.
    side: Option<f32>,
    brake_check: BrakeCheck,
    ramming: Ramming,
    pit: Pit,
}

settings_of!(Tactic {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// How far behind a tail keeps, bumper to bumper, in metres. It is never less than 0.3 s of the target's travel.
    distance: f32 = 15.0, 0.5..=FARTHEST;
    /// The room that it leaves alongside, in metres.
    room: f32 = 1.0, 0.3..=100.0;
    /// The target's side that it draws alongside on, or makes its PIT from. With `None` it takes one that has room.
    side: Option<Side> = None, any();
    /// It fails if it has not done it, or has been out of its place, for this many seconds.
    time_limit: f32 = 45.0, 0.0..=LONGEST;
});

impl Tactic {
    /// Orders to make a move against `target`.
    pub fn new(kind: TacticKind, target: impl Into<Target>) -> Self {
        let (settings, progress, pursuit, working) = Default::default();
        Self { kind, target: Tracked::new(target), settings, progress, pursuit, working }
    }

    /// Orders to keep the set distance behind `target`.
    pub fn tail(target: impl Into<Target>) -> Self {
        Self::new(TacticKind::Tail, target)
    }

    /// Orders to draw level with `target`, and to stay there.
    pub fn alongside(target: impl Into<Target>) -> Self {
        Self::new(TacticKind::Alongside, target)
    }

    /// Orders to get ahead of `target`, and to brake until it stands.
    pub fn brake_check(target: impl Into<Target>) -> Self {
        Self::new(TacticKind::BrakeCheck, target)
    }

    /// Orders to drive into `target` once.
    pub fn ram(target: impl Into<Target>) -> Self {
        Self::new(TacticKind::Ram, target)
    }

    /// Orders to spin `target` round. It waits for a straight with room beside the target, and tries once.
    pub fn pit(target: impl Into<Target>) -> Self {
        Self::new(TacticKind::Pit, target)
    }

    /// Which move it is.
    pub fn kind(&self) -> TacticKind {
        self.kind
    }

    /// Its target.
    pub fn target(&self) -> Target {
        self.target.get()
    }

    fn outcome(&self) -> Option<Status> {
        let goes_on = matches!(self.kind, TacticKind::Tail | TacticKind::Alongside);
        let done = (self.progress.succeeded && !goes_on).then_some(Status::Arrived);
        self.progress.failed.then_some(Status::Unreachable(Unreachable::GotAway)).or(done)
    }

    fn conclude(&mut self, result: Result<(), TacticFailure>, context: &mut Context) {
        let told = if result.is_ok() { &mut self.progress.succeeded } else { &mut self.progress.failed };
        if !std::mem::replace(told, true) {
            context.report(
                result.map_or_else(|why| ChaseEvent::Failed(self.kind, why), |()| ChaseEvent::Succeeded(self.kind)),
            );
        }
    }

    /// What to do, or else whether it has worked.
    fn advance(&mut self, seen: &Sighting, context: &mut Context) -> Result<Proposal, bool> {
        let TacticSettings { speed, distance, room, side, .. } = self.settings;
        let (pace, side, working) = (length(seen.plan_velocity), side.map(Side::sign), &mut self.working);
        let (progress, is_touching) = (&mut self.progress, seen.gap(context) <= TOUCHING && seen.shares_floor(context));
        let hold = |at| Post { at, closing: Closing::Hold, speed };
        let post = match self.kind {
            // A blow that was under way when the game was saved is not made again.
            TacticKind::Pit if progress.has_begun && !working.pit.has_struck() => return Err(Pit::has_spun(seen)),
            TacticKind::Pit => {
                let step = working.pit.advance(&mut self.pursuit, seen, (side, speed), context);
                progress.has_begun = working.pit.has_struck();
                return step;
            }
            TacticKind::Ram if is_touching && progress.has_begun => return Err(true),
            TacticKind::Ram => {
                progress.has_begun |= !is_touching;
                working.ramming.post(seen, speed, context)
            }
            TacticKind::BrakeCheck => {
                let was_braking = working.brake_check.is_braking();
                let post = working.brake_check.post(&self.pursuit, seen, speed, true, context);
                progress.has_begun |= pace >= STANDING_SPEED || !working.brake_check.is_braking();
                if was_braking
                    && progress.has_begun
                    && (pace < STANDING_SPEED || self.pursuit.place(seen, context).x < 0.0)
                {
                    return Err(pace < STANDING_SPEED);
                }
                post
            }
            TacticKind::Tail => hold(Post::astern(distance.max(LEAST_TAILING_TIME * pace), seen, context)),
            TacticKind::Alongside => {
                let lane = Post::abreast(room, seen, context).y;
                let has_room =
                    |side: &f32| self.pursuit.bearings().is_none_or(|bearings| bearings.room_on(*side) >= lane);
                working.side =
                    working.side.filter(has_room).or(self.pursuit.bearings().map(|bearings| bearings.side_for(lane)));
                let side = side.or(working.side).unwrap_or_else(|| self.pursuit.place(seen, context).y);
                context.call(seen.quarry());
                Post { closing: Closing::Escort, ..hold(Post::abreast(room.copysign(side), seen, context)) }
            }
        };
        if matches!(self.kind, TacticKind::Tail | TacticKind::Alongside) {
            working.settled =
                if self.pursuit.is_at(post.at, seen, context) { working.settled + context.step() } else { 0.0 };
            if working.settled > SETTLING_TIME {
                self.progress.trying = 0.0;
                self.conclude(Ok(()), context);
            }
        }
        Ok(self.pursuit.drive(seen, post, context))
    }
}

impl Behavior for Tactic {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        if let Some(status) = self.outcome() {
            return Proposal::Stop(status);
        }
        let seen = match self.target.follow(context) {
            Ok(seen) => seen,
            Err(why) => {
                if why == Status::Unreachable(Unreachable::TargetGone)
                    && !std::mem::replace(&mut self.progress.gone, true)
                {
                    context.report(ChaseEvent::Failed(self.kind, TacticFailure::TargetGone));
                }
                return Proposal::Stop(why);
            }
        };
        self.pursuit.watch(&seen, context);
        self.progress.trying += context.step();
        let is_committed = self.working.pit.has_struck() || self.working.brake_check.is_braking();
        let result = match self.advance(&seen, context) {
            Ok(_) if self.progress.trying > self.settings.time_limit && !is_committed => Err(TacticFailure::OutOfTime),
            Ok(proposal) => return proposal,
            Err(true) => Ok(()),
            Err(false) => Err(TacticFailure::Evaded),
        };
        self.conclude(result, context);
        Proposal::Stop(self.outcome().unwrap_or(Status::Waiting))
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some_and(|current| {
            (current.kind, current.target, current.settings) == (self.kind, self.target, self.settings)
                && !current.progress.failed
        })
    }

    fn amends(&self, current: &mut dyn Behavior) -> bool {
        let is_alike = |current: &&mut Self| {
            (current.kind, current.settings, current.progress.failed) == (self.kind, self.settings, false)
                && current.target().is_within(Target::SMALL_MOVE, self.target())
        };
        current.downcast_mut::<Self>().filter(is_alike).map(|current| current.target.set(self.target())).is_some()
    }

    shifts_origin_of!(target, pursuit);
}
