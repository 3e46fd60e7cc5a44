//! Gets a stuck car going again. It proposes intents, which go through avoidance and the core like any other.

mod escape;
mod mishap;
mod watch;

pub(crate) use mishap::Foothold;

use crate::context::{Context, EventKind, Proposal, Status};
use crate::control::Intent;
use crate::navigate::{Itinerary, Manoeuvre, Manoeuvring, Stride};
use crate::plan::Effort;
use escape::{Backing, way_out, way_round};
use mishap::Mishaps;
use watch::{Snag, Watch, headway};

/// Tries before a car reports that it is blocked. Traffic gets more, since it changes between them.
const MOST_TRIES: u32 = 4;
const MOST_TRIES_IN_TRAFFIC: u32 = 24;
/// Getting this many lengths past where it was stuck wipes the slate.
const FREE_LENGTHS: f32 = 1.5;
/// The most seconds that a car stands for a plan: among other drivers, and elsewhere for each try that it has had.
const PLANNING_IN_TRAFFIC: f32 = 3.0;
const PLANNING_FOR_EACH_TRY: f32 = 8.0;
/// After this many seconds held up by others, its searches seldom succeed, and go behind those of cars that can leave.
const DEEP_IN_A_JAM: f32 = 30.0;
/// A blocked car looks for a way round again this often, in seconds.
const BLOCKED_RETRY: f32 = 8.0;

#[derive(Clone, Debug, Default)]
enum Stage {
    #[default]
    Watching,
    Manoeuvring(Box<Manoeuvre>, Snag),
    Inching(Box<Itinerary>),
    Backing(Backing),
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
    /// Metres gained since it first got stuck.
    gained: f32,
}

impl Recovery {
    pub fn foothold(&self) -> Option<&Foothold> {
        self.mishaps.foothold.as_ref()
    }

    /// Whether it is driving the car in place of the behaviour.
    pub fn is_diverting(&self) -> bool {
        matches!(self.stage, Stage::Manoeuvring(..) | Stage::Inching(_) | Stage::Backing(_))
    }

    /// Starts afresh, for new orders or after a teleport.
    pub fn reset(&mut self) {
        *self = Self { mishaps: std::mem::take(&mut self.mishaps), ..Self::default() };
    }

    /// Passes the behaviour's proposal on, or replaces it. Returns the status to report if the car drives.
    pub fn review(&mut self, context: &mut Context, proposal: &mut Proposal, enabled: bool) -> Status {
        let intent = if let Proposal::Drive(intent) = &*proposal { Some(intent) } else { None };
        let mishap = self.mishaps.observe(context, intent);

        let Some(intent) = intent.filter(|_| enabled && mishap.is_none()) else {
            // A pause to plan is part of the same struggle.
            if matches!(proposal, Proposal::Stop(Status::Planning)) {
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
            Stage::Watching => {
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
            Stage::Backing(backing) => backing.intent(context),
            Stage::Inching(way) => match way.advance(context) {
                Stride::Drive(own) => Some(own),
                Stride::Adrift | Stride::Done => None,
            },
            Stage::Manoeuvring(manoeuvre, snag) => match manoeuvre.advance(context) {
                Manoeuvring::Planning => {
                    context.mind.work.can_wait = context.actor().delayed > DEEP_IN_A_JAM;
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

    fn try_again(&mut self, context: &mut Context, intent: &Intent, snag: Snag) {
        if self.tries == 0 {
            context.emit(EventKind::Stuck);
        }
        self.tries += 1;
        // A plan knows nothing of what cannot be sensed, so it would lead straight back in.
        let circling = context.motion.speed.abs() > 1.0;
        let worth_planning = (snag != Snag::Unseen || circling) && (self.blocked || self.tries <= most_tries(snag));
        match worth_planning.then(|| way_round(context, intent)).flatten() {
            Some(manoeuvre) => {
                // In a jam every car wants a plan at once, and one that stands for long waiting for its share is the jam.
                let manoeuvre = match snag {
                    Snag::Traffic => manoeuvre.hurried(Effort::Quick, PLANNING_IN_TRAFFIC),
                    _ => manoeuvre.hurried(Effort::Thorough, PLANNING_FOR_EACH_TRY * self.tries as f32),
                };
                self.enter(Stage::Manoeuvring(Box::new(manoeuvre), snag));
            }
            None => self.fall_back(context, intent, snag),
        }
    }

    /// There is no planned way round.
    fn fall_back(&mut self, context: &mut Context, intent: &Intent, snag: Snag) {
        // Where a search has failed among fixed things, one more from further back is enough.
        let searched = snag == Snag::Fixed && intent.course.is_some() && self.tries > 1;
        self.blocked |= searched || self.tries > most_tries(snag);
        // Every other try is left to chance, in case what holds the car cannot be sensed.
        let is_sensed = snag != Snag::Unseen || self.tries.is_multiple_of(2);
        let stage = if let Some(way) = is_sensed.then(|| way_out(context, intent)).flatten() {
            Stage::Inching(Box::new(way))
        } else if self.blocked {
            Stage::Resting(BLOCKED_RETRY, snag)
        } else {
            Stage::Backing(Backing::new(context, intent, self.tries))
        };
        self.enter(stage);
    }
}

fn most_tries(snag: Snag) -> u32 {
    if snag == Snag::Traffic { MOST_TRIES_IN_TRAFFIC } else { MOST_TRIES }
}
