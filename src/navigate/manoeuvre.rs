//! Plans and drives a manoeuvre from where the car stands, with no navmesh.

use std::task::Poll;

use super::itinerary::{Itinerary, Stride, add_cars};
use super::planner::is_at_rest;
use crate::context::Context;
use crate::control::Intent;
use crate::geometry::{OriginShift, Shift, Wall};
use crate::plan::{Effort, Goal, ManoeuvreSearch, spend};
use crate::scene::Survey;
use crate::traffic::Actor;

/// It gives up after drifting off this many plans.
const MOST_PLANS: u32 = 8;
/// The work of a survey, and of each wall that it finds.
pub(super) const SURVEY_WORK: (u32, u32) = (100, 2);

/// What a [`Manoeuvre`] asks for in one tick.
#[derive(Clone, Debug)]
pub(crate) enum Manoeuvring {
    /// Brake, and ask again.
    Planning,
    Drive(Intent),
    /// The car is at the goal: at rest, or rolling on if the goal was to join a line.
    Done,
    Failed,
}

#[derive(Clone, Debug)]
enum Stage {
    Stopping,
    Searching(Box<ManoeuvreSearch>),
    Driving(Itinerary),
    Over(Manoeuvring),
}

/// Whether a plan goes round drivers who stand but could make room.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Courtesy {
    Needless,
    Shown,
    /// There is no way round them.
    Dropped,
}

/// Stops, plans round the scenery and cars that will not move, drives the plan, and plans again if the car drifts.
#[derive(Clone, Debug)]
pub(crate) struct Manoeuvre {
    goal: Goal,
    stage: Stage,
    plans: u32,
    limits: Vec<Wall>,
    effort: Effort,
    courtesy: Courtesy,
    /// The seconds that it may still spend standing for a plan.
    patience: f32,
}

impl Manoeuvre {
    pub fn new(goal: Goal) -> Self {
        Self {
            goal,
            stage: Stage::Stopping,
            plans: 0,
            limits: Vec::new(),
            effort: Effort::Thorough,
            courtesy: Courtesy::Needless,
            patience: f32::INFINITY,
        }
    }

    /// Keeps clear of these walls too, such as the edges of a road.
    pub fn within(self, limits: Vec<Wall>) -> Self {
        Self { limits, ..self }
    }

    /// Searches only this hard, and fails after standing for `seconds` without a plan.
    pub fn hurried(self, effort: Effort, seconds: f32) -> Self {
        Self { effort, patience: seconds, ..self }
    }

    pub fn advance(&mut self, context: &mut Context) -> Manoeuvring {
        let outcome = self.proceed(context);
        if matches!(outcome, Manoeuvring::Planning) {
            self.patience -= context.step();
            if self.patience < 0.0 {
                self.stage = Stage::Over(Manoeuvring::Failed);
            }
        }
        outcome
    }

    fn proceed(&mut self, context: &mut Context) -> Manoeuvring {
        let (spec, motion) = (context.spec(), context.motion);
        loop {
            self.stage = match &mut self.stage {
                Stage::Over(outcome) => return outcome.clone(),
                Stage::Stopping if self.plans == MOST_PLANS => Stage::Over(Manoeuvring::Failed),
                Stage::Stopping => {
                    if !is_at_rest(context) || *context.work() == 0 {
                        return Manoeuvring::Planning;
                    }
                    self.plans += 1;
                    let (area, height) = (ManoeuvreSearch::area(spec, &motion.pose, &self.goal), motion.centre.z);
                    let area = area.grown(context.core.train.length());
                    let mut walls = Survey::around(&context.prober(), area, motion);
                    walls.extend(&self.limits);
                    add_cars(context, &area, Actor::is_fixture, &mut walls);
                    let fixed = walls.len();
                    if self.courtesy != Courtesy::Dropped {
                        add_cars(context, &area, |car| car.is_standing() && !car.is_fixture(), &mut walls);
                        self.courtesy = if walls.len() > fixed { Courtesy::Shown } else { Courtesy::Needless };
                    }
                    let effort = if self.courtesy == Courtesy::Shown { Effort::Quick } else { self.effort };
                    spend(context.work(), SURVEY_WORK.0 + SURVEY_WORK.1 * walls.len() as u32);
                    let search = ManoeuvreSearch::new(spec, motion.pose, height, self.goal.clone(), walls, area);
                    let search = search.towing(&context.core.train, context.model());
                    Stage::Searching(Box::new(search.with_effort(effort)))
                }
                Stage::Searching(search) => match search.advance(context.work()) {
                    Poll::Pending => return Manoeuvring::Planning,
                    Poll::Ready(Ok(way)) => {
                        Stage::Driving(Itinerary::new(way.legs, matches!(self.goal, Goal::Join(_))))
                    }
                    Poll::Ready(Err(_)) if self.courtesy == Courtesy::Shown => {
                        self.courtesy = Courtesy::Dropped;
                        Stage::Stopping
                    }
                    Poll::Ready(Err(_)) => Stage::Over(Manoeuvring::Failed),
                },
                Stage::Driving(itinerary) => match itinerary.advance(context) {
                    Stride::Drive(intent) => return Manoeuvring::Drive(intent),
                    Stride::Done if matches!(self.goal, Goal::Join(_)) || self.goal.is_met(spec, &motion.pose, 1.0) => {
                        Stage::Over(Manoeuvring::Done)
                    }
                    Stride::Done | Stride::Adrift => Stage::Stopping,
                },
            };
        }
    }
}

impl Shift for Manoeuvre {
    fn shift(&mut self, by: &mut OriginShift) {
        self.goal.shift(by);
        self.limits.shift(by);
        match &mut self.stage {
            Stage::Searching(_) => (self.stage, self.plans) = (Stage::Stopping, self.plans - 1),
            Stage::Driving(itinerary) => itinerary.shift(by),
            Stage::Stopping | Stage::Over(_) => {}
        }
    }
}
