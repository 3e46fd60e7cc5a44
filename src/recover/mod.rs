//! Gets a stuck car going again. It proposes intents, which go through avoidance and the core like any other.

mod escape;
mod mishap;
mod retreat;
mod watch;

pub(crate) use mishap::Foothold;
pub(crate) use retreat::{Reach, Retreat};

use crate::context::{Context, EventKind, Proposal, Status};
use crate::control::Intent;
use crate::geometry::{OriginShift, Shift};
use crate::navigate::{Itinerary, Manoeuvre, Manoeuvring, Stride};
use crate::plan::Effort;
use crate::traffic::Obstruction;
use escape::{Backing, way_out, way_round};
use mishap::Mishaps;
use watch::{IDLE_SPEED, Snag, Watch, headway};

/// Tries before a car reports that it is blocked.
const MOST_TRIES: u32 = 4;
/// A car that scenery has held through this many fresh routes is too cramped for any.
const MOST_THWARTED_ROUTES: u8 = 3;
/// Getting this many lengths past where it was stuck wipes the slate.
const FREE_LENGTHS: f32 = 1.5;
/// The most seconds that a car stands for a plan, for each try that it has had.
const PLANNING_FOR_EACH_TRY: f32 = 8.0;
/// A car that has found no way round looks again after this many seconds for each try, up to the second figure.
const RETRY: (f32, f32) = (4.0, 30.0);
/// To give up a retreat, or a manoeuvre, costs as much as to move by this many lengths.
const BUSY_LENGTHS: (f32, f32) = (100.0, 4.0);
/// A retreat counts against a car for this many seconds.
const RETREAT_MEMORY: f64 = 30.0;
/// A sedan shoves at this many m/s, for this many lengths before it looks again.
const SHOVING_SPEED: f32 = 2.5;
const SHOVING_LENGTHS: f32 = 4.0;

#[derive(Clone, Debug, Default)]
enum Stage {
    #[default]
    Watching,
    Manoeuvring(Box<Manoeuvre>, Snag),
    Inching(Box<Itinerary>),
    Backing(Backing),
    /// Out of the way of a driver that it was in a deadlock with.
    MakingRoom(Box<Itinerary>),
    /// For this many more metres.
    Shoving(f32),
    /// For this many more seconds.
    Resting(f32, Snag),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Recovery {
    stage: Stage,
    watch: Watch,
    mishaps: Mishaps,
    tries: u32,
    blocked: bool,
    /// The routes that its behaviour has given up since it last moved.
    thwarted_routes: u8,
    /// Metres gained since it first got stuck.
    gained: f32,
    /// How often it has lately made room, and when it last did.
    retreats: (u32, f64),
}

impl Recovery {
    pub fn foothold(&self) -> Option<&Foothold> {
        self.mishaps.foothold.as_ref()
    }

    /// Whether it is driving the car in place of the behaviour.
    pub fn is_diverting(&self) -> bool {
        !matches!(self.stage, Stage::Watching | Stage::Shoving(_) | Stage::Resting(..))
    }

    pub fn is_inching(&self) -> bool {
        matches!(self.stage, Stage::Inching(_))
    }

    pub fn is_shoving(&self) -> bool {
        matches!(self.stage, Stage::Shoving(_))
    }

    pub fn is_making_room(&self) -> bool {
        matches!(self.stage, Stage::MakingRoom(_))
    }

    /// What it costs to ask this car to move, in metres: it would lose what it is doing, or has moved before in vain.
    pub fn reluctance(&self, context: &Context) -> f32 {
        let busy = if self.is_making_room() {
            BUSY_LENGTHS.0
        } else if self.is_diverting() || context.actor().is_shunting {
            BUSY_LENGTHS.1
        } else {
            0.0
        };
        // A retreat is planned for the tug alone.
        let busy = busy + if context.core.train.is_empty() { 0.0 } else { BUSY_LENGTHS.0 };
        (busy + self.recent_retreats(context.time()) as f32) * context.spec().length
    }

    fn recent_retreats(&self, time: f64) -> u32 {
        if time < self.retreats.1 + RETREAT_MEMORY { self.retreats.0 } else { 0 }
    }

    pub fn make_room(&mut self, retreat: Retreat, time: f64) {
        let thwarted = if self.is_making_room() { BUSY_LENGTHS.1 as u32 } else { 0 };
        self.retreats = (self.recent_retreats(time) + 1 + thwarted, time);
        self.enter(Stage::MakingRoom(Box::new(Itinerary::new(vec![retreat.leg], false))));
    }

    /// Starts afresh, for new orders or after a teleport.
    pub fn reset(&mut self) {
        *self = Self { mishaps: std::mem::take(&mut self.mishaps), retreats: self.retreats, ..Self::default() };
    }

    /// Passes the behaviour's proposal on, or replaces it. Returns the status to report if the car drives.
    pub fn review(
        &mut self,
        context: &mut Context,
        proposal: &mut Proposal,
        enabled: bool,
        is_stunned: bool,
    ) -> Status {
        let intent = if let Proposal::Drive(intent) = &*proposal { Some(intent) } else { None };
        let mishap = self.mishaps.observe(context, intent);
        if is_stunned && mishap.is_none() {
            return Status::Driving;
        }
        let is_finished = mishap.is_some()
            || matches!(*proposal, Proposal::Stop(status) if status.is_finished() && status != Status::Blocked);
        if let Stage::MakingRoom(way) = &mut self.stage {
            match way.advance(context) {
                Stride::Drive(own) if !is_finished && self.watch.observe(context, &own).is_none() => {
                    *proposal = own.into();
                    return Status::Recovering;
                }
                _ => self.enter(Stage::Watching),
            }
        }
        let Some(intent) = intent.filter(|_| enabled && mishap.is_none()) else {
            // A pause to plan is part of the same struggle.
            if matches!(proposal, Proposal::Stop(Status::Planning)) {
                self.thwarted_routes = self.thwarted_routes.saturating_add(self.watch.is_held().into());
                self.enter(Stage::Watching)
            } else {
                self.reset()
            }
            *proposal = mishap.map_or_else(|| proposal.clone(), Proposal::Stop);
            return Status::Driving;
        };
        if self.tries > 0 {
            self.gained += headway(context, intent) * context.step();
            let is_free = self.gained > FREE_LENGTHS * context.spec().length
                && matches!(self.stage, Stage::Watching | Stage::Resting(..));
            if is_free {
                self.reset();
            }
        }
        let instead = self.advance(context, intent);

        let status = match (self.blocked, self.is_diverting()) {
            (true, _) => Status::Blocked,
            (false, true) => Status::Recovering,
            (false, false) => Status::Driving,
        };
        match instead {
            Some(Proposal::NoOpinion) => *proposal = Proposal::Stop(status),
            Some(other) => *proposal = other,
            None => {}
        }
        status
    }

    fn enter(&mut self, stage: Stage) {
        (self.stage, self.watch) = (stage, Watch::default());
    }

    /// What to do instead of `intent`, where no opinion means to brake.
    fn advance(&mut self, context: &mut Context, intent: &Intent) -> Option<Proposal> {
        let own = match &mut self.stage {
            Stage::Watching | Stage::MakingRoom(_) => {
                if let Some(way) = self.way_out_of_thwarting(context, intent) {
                    self.enter(Stage::Inching(Box::new(way)));
                    return Some(Proposal::NoOpinion);
                }
                let snag = self.watch.observe(context, intent)?;
                self.try_again(context, intent, snag);
                return Some(Proposal::NoOpinion);
            }
            Stage::Resting(left, snag) => {
                *left -= context.step();
                // Avoidance holds the car at what it can see, and lets it go when that goes.
                let instead = (*snag == Snag::Unseen).then_some(Proposal::NoOpinion);
                let moving = headway(context, intent) > 1.0;
                if *left <= 0.0 || moving {
                    self.blocked &= !moving;
                    self.enter(Stage::Watching);
                }
                return instead;
            }
            Stage::Shoving(left) => {
                *left -= headway(context, intent) * context.step();
                let crawl = SHOVING_SPEED * context.core.ability.speed_scale;
                (*left > 0.0).then(|| intent.clone().with_speed(intent.speed.clamp(-crawl, crawl)))
            }
            Stage::Backing(backing) => backing.intent(context),
            Stage::Inching(way) => match way.advance(context) {
                Stride::Drive(own) => Some(own),
                Stride::Adrift | Stride::Done => None,
            },
            Stage::Manoeuvring(manoeuvre, snag) => match manoeuvre.advance(context) {
                Manoeuvring::Planning => {
                    context.mind.work.can_wait = self.blocked || *snag == Snag::Stalled && self.tries > 1;
                    return Some(Proposal::NoOpinion);
                }
                Manoeuvring::Drive(own) => {
                    self.blocked = false;
                    Some(own)
                }
                Manoeuvring::Done => None,
                Manoeuvring::Failed => {
                    let snag = *snag;
                    self.fall_back(context, intent, snag);
                    return Some(Proposal::NoOpinion);
                }
            },
        };
        let Some(own) = own else {
            self.enter(Stage::Watching);
            return None;
        };
        match self.watch.observe(context, &own) {
            Some(_) if matches!(self.stage, Stage::Inching(_) | Stage::Backing(_)) => self.enter(Stage::Watching),
            Some(snag) => self.try_again(context, intent, snag),
            None => {}
        }
        Some(own.into())
    }

    /// A behaviour that plans again sooner than the watch would lose patience must not keep the car from inching away.
    fn way_out_of_thwarting(&mut self, context: &Context, intent: &Intent) -> Option<Itinerary> {
        if context.motion.speed.abs() > IDLE_SPEED {
            self.thwarted_routes = 0;
        }
        let is_at_scenery = || context.mind.hindrance.is_some_and(|it| it.wait.by == Obstruction::Scenery);
        (self.thwarted_routes >= MOST_THWARTED_ROUTES && is_at_scenery()).then(|| self.thwarted_routes = 0)?;
        way_out(context, intent)
    }

    fn try_again(&mut self, context: &mut Context, intent: &Intent, snag: Snag) {
        if self.tries == 0 {
            context.emit(EventKind::Stuck);
        }
        self.tries += 1;
        // A plan knows nothing of what cannot be sensed, so it would lead straight back in.
        let circling = context.motion.speed.abs() > 1.0;
        let worth_planning =
            (snag != Snag::Unseen || circling) && (self.blocked || self.tries <= MOST_TRIES || snag == Snag::Stalled);
        match worth_planning.then(|| way_round(context, intent)).flatten() {
            Some(manoeuvre) => {
                let effort = if snag == Snag::Stalled { Effort::Quick } else { Effort::Thorough };
                let manoeuvre = manoeuvre.hurried(effort, PLANNING_FOR_EACH_TRY * self.tries as f32);
                self.enter(Stage::Manoeuvring(Box::new(manoeuvre), snag));
            }
            None => self.fall_back(context, intent, snag),
        }
    }

    /// There is no planned way round.
    fn fall_back(&mut self, context: &mut Context, intent: &Intent, snag: Snag) {
        let rest = Stage::Resting((RETRY.0 * self.tries as f32).min(RETRY.1), snag);
        if snag == Snag::Stalled {
            return self.enter(rest);
        }
        // What did not give way to one shove may to the next, from another angle.
        if snag == Snag::Fixed && context.mind.pushing.may_shove() && self.tries % 2 == 1 {
            return self.enter(Stage::Shoving(SHOVING_LENGTHS * context.spec().length));
        }
        // Where a search has failed among fixed things, one more from further back is enough.
        let searched = snag == Snag::Fixed && intent.course.is_some() && self.tries > 1;
        self.blocked |= searched || self.tries > MOST_TRIES;
        // Every other try is left to chance, in case what holds the car cannot be sensed.
        let is_sensed = snag != Snag::Unseen || self.tries.is_multiple_of(2);
        let stage = if let Some(way) = is_sensed.then(|| way_out(context, intent)).flatten() {
            Stage::Inching(Box::new(way))
        } else if self.blocked {
            rest
        } else {
            Stage::Backing(Backing::new(context, intent, self.tries))
        };
        self.enter(stage);
    }
}

impl Shift for Recovery {
    fn shift(&mut self, by: &mut OriginShift) {
        self.mishaps.foothold.shift(by);
        match &mut self.stage {
            Stage::Manoeuvring(manoeuvre, _) => manoeuvre.shift(by),
            Stage::Inching(way) | Stage::MakingRoom(way) => way.shift(by),
            Stage::Backing(backing) => backing.shift(by),
            Stage::Watching | Stage::Shoving(_) | Stage::Resting(..) => {}
        }
    }
}
