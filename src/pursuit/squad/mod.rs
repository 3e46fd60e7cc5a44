//! One member of a squad. There is no commander: each takes the role that the others, as it hears them, leave open.

mod cordon;
#[cfg(feature = "navmesh")]
mod heading_off;
mod pen;
mod road_block;

use cordon::Cordon;
use pen::Pen;

use super::{BrakeCheck, Closing, Post, Pursuit, Ramming};
use crate::context::{ChaseEvent, Context, Custody, Proposal, Sighting, SquadRole, Status};
use crate::geometry::{length, shifts};
use crate::navigate::Dash;
use crate::traffic::{Actor, Call, Duty, RoadBlock};

/// It thinks about its role this often, in seconds.
const REVIEW_INTERVAL: f32 = 0.8;
/// A target is slow once it has been so for this many seconds, and until it is this many times as fast.
const SLOW_TIME: f32 = 2.5;
const NO_LONGER_SLOW: f32 = 1.3;
/// A car that is not yet on the target's way counts as this many times as far off, and the follower as this share.
const OFF_THE_WAY: f32 = 1.8;
const FOLLOWERS_SHARE: f32 = 0.7;
/// The follower keeps this many lengths and seconds behind.
const FOLLOWING: (f32, f32) = (0.7, 0.3);
/// A car that finds itself ahead of the target, by up to this many lengths, slows it down.
const BLOCKING_LENGTHS: f32 = 12.0;

/// What a squad has been told.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Briefing {
    pub speed: f32,
    pub box_speed: f32,
    #[cfg_attr(not(feature = "navmesh"), expect(dead_code, reason = "ways are found on a mesh"))]
    pub road_blocks: bool,
    pub rams: bool,
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Member {
    /// Kept apart from its duty, for saved games.
    block: Option<RoadBlock>,
    /// What it knows to have been reported: its road block, or the target being boxed in.
    is_blocked: bool,
    is_held: bool,
    /// The seconds for which the target has been slow.
    slow_for: f32,
    #[serde(skip)]
    duty: Option<Duty>,
    #[serde(skip)]
    pursuit: Pursuit,
    #[serde(skip)]
    dash: Option<Box<Dash>>,
    #[serde(skip)]
    cordon: Cordon,
    #[serde(skip)]
    pen: Pen,
    #[serde(skip)]
    ramming: Ramming,
    #[serde(skip)]
    brake_check: BrakeCheck,
    #[serde(skip)]
    until_review: f32,
}

shifts!(Member: block, duty, pursuit, dash, pen);

/// The others of the squad, and their duties.
fn squad<'a>(
    seen: &Sighting,
    context: &Context<'a>,
) -> impl Iterator<Item = (&'a Actor, &'a Call, Duty)> + Clone + use<'a> {
    let fellows = context.fellows(seen.quarry()).filter(|(car, _)| car.role != crate::traffic::Role::Parked);
    fellows.filter_map(|(car, call)| Some((car, call, call.duty.filter(|duty| !matches!(duty, Duty::Search(_)))?)))
}

/// About how many metres a car has to drive to be with the target.
fn lag(car: &Actor, behind: Option<f32>, seen: &Sighting) -> f32 {
    behind.map_or_else(|| OFF_THE_WAY * (length(car.body.centre.at - seen.at()) + 2.0 * car.body.half.x), f32::abs)
}

impl Member {
    pub fn role(&self) -> Option<SquadRole> {
        self.duty.map(|duty| match duty {
            Duty::Follow => SquadRole::Follower,
            Duty::BackUp | Duty::StandBy | Duty::Search(_) => SquadRole::Backup,
            Duty::CutOff(_) => SquadRole::CutOff,
            Duty::Block(_) => SquadRole::RoadBlock,
            Duty::Box(_) => SquadRole::Box,
        })
    }

    pub fn is_held(&self) -> bool {
        self.is_held
    }

    pub fn advance(&mut self, seen: &Sighting, briefing: &Briefing, context: &mut Context) -> Proposal {
        let seen = &self.pen.steadied(seen, self.slow_for > SLOW_TIME, context);
        self.pursuit.watch(seen, context);
        let limit = briefing.box_speed * if self.slow_for > SLOW_TIME { NO_LONGER_SLOW } else { 1.0 };
        self.slow_for = if length(seen.plan_velocity) < limit { self.slow_for + context.step() } else { 0.0 };
        if context.mind.custody == Custody::Moved {
            self.dash = None;
        }
        self.until_review -= context.step();
        // In its first tick it has heard nobody.
        let has_heard = context.actor().call.as_ref().is_some_and(|call| call.duty.is_some());
        if has_heard && self.until_review <= 0.0 && context.mind.custody != Custody::Diverted && *context.work() > 0 {
            self.until_review = REVIEW_INTERVAL * (0.75 + 0.5 * context.random());
            self.review(seen, briefing, context);
        }
        let duty = self.duty.or(self.block.map(Duty::Block)).unwrap_or(Duty::BackUp);
        let (proposal, is_set) = self.carry_out(duty, seen, briefing, context);
        self.cordon.report(&mut self.is_held, (duty, is_set), &self.pursuit, seen, context);
        let call = context.call(seen.quarry());
        (call.duty, call.is_set, call.holds) = (Some(duty), is_set, self.is_held);
        if let Duty::Block(block) = duty {
            road_block::report(&mut self.is_blocked, (&block, is_set), seen, context);
        }
        proposal
    }

    fn review(&mut self, seen: &Sighting, briefing: &Briefing, context: &mut Context) {
        let (before, role) = (self.duty, self.role());
        let flank = (self.slow_for > SLOW_TIME).then(|| cordon::flank(&self.pursuit, seen, context)).flatten();
        let duty = flank.map(Duty::Box).or_else(|| self.is_follower(seen, context).then_some(Duty::Follow));
        #[cfg(feature = "navmesh")]
        let duty = duty.or_else(|| heading_off::duty(self, seen, briefing, context));
        #[cfg(not(feature = "navmesh"))]
        let _ = briefing;
        self.duty = duty.or(Some(Duty::BackUp));
        let block = if let Some(Duty::Block(block)) = duty { Some(block) } else { None };
        if std::mem::replace(&mut self.block, block) != block {
            self.is_blocked = false;
        }
        if !matches!(duty, Some(Duty::CutOff(_))) && self.duty != before {
            self.dash = None;
        }
        if let Some(now) = self.role().filter(|&now| Some(now) != role) {
            context.report(ChaseEvent::Assigned(now));
        }
    }

    /// Whether nobody is better placed to follow.
    fn is_follower(&self, seen: &Sighting, context: &Context) -> bool {
        let rank = |car: &Actor, call: &Call| {
            let is_free = !matches!(call.duty, Some(Duty::Block(_) | Duty::StandBy))
                && call.behind.is_none_or(|behind| behind > 0.0);
            let share = if call.duty == Some(Duty::Follow) { FOLLOWERS_SHARE } else { 1.0 };
            (!is_free, share * lag(car, call.behind, seen), car.driver)
        };
        let Some(own) = context.actor().call.as_ref().map(|call| rank(context.actor(), call)) else { return false };
        self.block.is_none() && squad(seen, context).all(|(car, call, _)| rank(car, call) > own)
    }

    /// What to do, and whether the car is in its place.
    fn carry_out(
        &mut self,
        duty: Duty,
        seen: &Sighting,
        briefing: &Briefing,
        context: &mut Context,
    ) -> (Proposal, bool) {
        let (speed, size) = (briefing.speed, context.spec().length);
        let is_ahead = self.pursuit.bearings().is_some_and(|at| (0.0..BLOCKING_LENGTHS * size).contains(&at.at.x));
        let post = match duty {
            Duty::Block(block) => {
                self.pursuit.break_off();
                let dash = self.dash.get_or_insert_with(|| Box::new(road_block::dash(&block, context)));
                let proposal = match dash.advance(context, speed) {
                    Proposal::Drive(intent) => {
                        road_block::wait_in_turn(&block, seen, context).apply(intent, context).into()
                    }
                    proposal => proposal,
                };
                let is_set = matches!(proposal, Proposal::Stop(Status::Arrived));
                return (unfinished(proposal), is_set);
            }
            Duty::CutOff(_) if let Some(dash) = self.dash.as_mut() => {
                self.pursuit.break_off();
                return (unfinished(dash.advance(context, speed)), false);
            }
            Duty::StandBy => {
                self.pursuit.break_off();
                return (Proposal::Stop(Status::Waiting), false);
            }
            Duty::Box(flank) if self.cordon.holds_back(flank, &self.pursuit, seen, context) => {
                self.pursuit.break_off();
                return (Proposal::Stop(Status::Waiting), false);
            }
            Duty::Box(flank) => {
                let (post, is_set) =
                    self.cordon.post(flank, (&self.pursuit, &mut self.brake_check), seen, speed, context);
                return (self.pursuit.drive(seen, post, context), is_set);
            }
            Duty::CutOff(_) | Duty::BackUp if is_ahead => {
                self.brake_check.post(&self.pursuit, seen, speed, true, context)
            }
            Duty::Follow if briefing.rams => self.ramming.post(seen, speed, context),
            _ => {
                let gap = FOLLOWING.0 * size + FOLLOWING.1 * length(seen.plan_velocity);
                Post { at: Post::astern(gap, seen, context), closing: Closing::Hold, speed }
            }
        };
        (self.pursuit.drive(seen, post, context), false)
    }
}

/// A member that has got to its place, or cannot, waits for its next role.
fn unfinished(proposal: Proposal) -> Proposal {
    match proposal {
        Proposal::Stop(status) if status.is_finished() => Proposal::Stop(Status::Waiting),
        proposal => proposal,
    }
}
