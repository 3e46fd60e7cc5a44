//! One attempt at a route, over as many ticks as it takes.
//!
//! It finds a corridor and fits a route to it. Where the car does not fit, that place is blocked and the next
//! corridor is tried. When corridors run out, a goal that is near gets one search of all the ground round about.
//! On uneven ground the route is then searched for snags, and fitted again round those.

mod alongside;
#[cfg(feature = "navmesh")]
mod leaping;
mod purpose;
#[cfg(feature = "navmesh")]
mod routing;
mod snags;
mod staging;

use std::task::Poll;

pub(super) use purpose::{Purpose, Splice};

use super::Orders;
use super::aim::Aim;
use super::crowd;
use super::surroundings::{Sensed, Stayer, stayers};
use crate::context::{Context, Unreachable};
use crate::geometry::{Area, Maths, Vec3, length};
use crate::navigate::manoeuvre::SURVEY_WORK;
#[cfg(feature = "navmesh")]
use crate::navmesh::CorridorSearch;
use crate::plan::{Effort, Goal, Leg, ManoeuvreSearch, Misfit, NoWay, RouteFit, Surroundings, Trip, spend};
use crate::scene::Survey;
use crate::vehicle::VehicleSpec;
use snags::Inspection;

/// How many tight places are blocked before it stops looking for a longer way.
#[cfg(feature = "navmesh")]
const MOST_BLOCKS: usize = 8;
/// A pose within this many turning radii is searched for at once.
const PARKING_RADII: f32 = 6.0;
/// In car lengths: how far off a goal may be for a search of all the ground, with a mesh and without.
const SEARCH_LENGTHS: (f32, f32) = (25.0, 120.0);
/// With no mesh, the search is tried over this many areas, each wider than the last.
const MOST_SEARCHES: u32 = 3;
/// A sedan is at rest, for planning a manoeuvre, under this many m/s.
const PLANNING_SPEED: f32 = 0.15;
/// A route that carries on from another is shaped for a sedan to begin it at this many m/s, at the least.
const SPLICING_SPEED: f32 = 4.0;
/// Standing cars are looked for this many car lengths round the start and the goal.
const STAYER_LENGTHS: f32 = 25.0;
/// Light things within this many lengths of where a route does not fit may be the reason.
const LIGHT_LENGTHS: f32 = 2.0;

pub(super) enum Outcome {
    Route(Found),
    /// No route is better than the one that the car has.
    NoBetter,
    /// The car must stop before it can be given a route.
    TooFast,
    Failed(Unreachable),
}

#[derive(Clone, Debug)]
pub(super) struct Found {
    pub legs: Vec<Leg>,
    /// Why it ends short of the goal, if it does.
    pub falls_short: Option<Unreachable>,
    /// It runs through cars that stand, as there is no way round them.
    pub queues: bool,
    /// The rest of the corridor, if only its first stage has been fitted.
    pub beyond: Vec<Vec3>,
    /// That stage ends with the run out from a jump or a drop.
    pub ends_in_leap: bool,
}

#[derive(Clone, Debug)]
enum Stage {
    Beginning,
    #[cfg(feature = "navmesh")]
    Routing(Box<CorridorSearch>),
    Fitting(Box<RouteFit>),
    Searching(Box<ManoeuvreSearch>),
    /// With the same fitting from its start, unless the route came from a search.
    Inspecting(Box<Inspection>, Option<Box<RouteFit>>),
}

/// What a route may lead through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Through {
    Nothing,
    LightThings,
    Wrecks,
}

#[derive(Clone, Debug)]
pub(super) struct Planner {
    pub through: Through,
    /// The goal as it was given, and what is planned for: the same, or a place beside it.
    pub asked: Aim,
    aim: Aim,
    is_alongside: bool,
    stage: Stage,
    pub purpose: Purpose,
    /// Without a mesh, it searches all the ground from the first, feeling for drops.
    surveys_first: bool,
    /// The part of the corridor that is left for a later stage.
    beyond: Vec<Vec3>,
    stayers: Vec<Stayer>,
    queues: bool,
    /// Its shortest way begins by turning round in traffic, so it is weighing the ways ahead.
    #[cfg(feature = "navmesh")]
    prefers_ahead: bool,
    /// The leap that its corridor leads to, and the corridor after that.
    #[cfg(feature = "navmesh")]
    leap: Option<(crate::navmesh::Leap, Vec<Vec3>)>,
    blocks: Vec<Vec3>,
    snags: Vec<Vec3>,
    refits: u32,
    /// The least bad of the routes that had snags.
    snagged: Option<Box<Inspection>>,
    /// The first corridor, until it has been tried with every effort.
    shortest: Option<Vec<Vec3>>,
    /// The corridor that it has been given, in place of a search.
    guide: Option<Vec<Vec3>>,
    is_flat: bool,
    /// How many times all the ground round about has been searched.
    searches: u32,
    why: Option<Unreachable>,
    /// The nearest point, once it is making do with that.
    stand_in: Option<Goal>,
    settles: bool,
}

type Step = Result<Stage, Outcome>;

impl Planner {
    pub fn new(aim: Aim, purpose: Purpose, surveys_first: bool) -> Self {
        Self {
            through: Through::Nothing,
            asked: aim.clone(),
            aim,
            is_alongside: false,
            stage: Stage::Beginning,
            purpose,
            surveys_first,
            beyond: Vec::new(),
            stayers: Vec::new(),
            queues: false,
            #[cfg(feature = "navmesh")]
            prefers_ahead: false,
            #[cfg(feature = "navmesh")]
            leap: None,
            blocks: Vec::new(),
            snags: Vec::new(),
            refits: 0,
            snagged: None,
            shortest: None,
            guide: None,
            is_flat: true,
            searches: 0,
            why: None,
            stand_in: None,
            settles: false,
        }
    }

    #[cfg(feature = "navmesh")]
    pub fn guided(self, corridor: Vec<Vec3>) -> Self {
        Self { guide: Some(corridor), ..self }
    }

    pub fn afresh(&self) -> Self {
        Self { through: self.through, ..Self::new(self.asked.clone(), self.purpose.clone(), self.surveys_first) }
    }

    /// Begins again in the next tick, when the scene will be sensed without what it may now lead `through`.
    fn push(&mut self, through: Through, budget: &mut u32) -> Step {
        (*self, *budget) = (Self { through, ..self.afresh() }, 0);
        Ok(Stage::Beginning)
    }

    fn has_light_things_near(&self, at: Vec3, context: &Context) -> bool {
        let area = Area::around([at.xy()]).grown(LIGHT_LENGTHS * context.spec().length);
        self.through == Through::Nothing && Survey::glimpse_along(&context.prober(), area, &[at]).has_light_things()
    }

    /// Gives up looking for a way round drivers who only wait their turn, and plans to queue behind them.
    pub fn settle_for_queuing(&mut self) {
        if self.stayers.iter().any(|stayer| !stayer.is_parked) && !self.purpose.is_optional() && !self.settles {
            *self = Self { queues: true, ..self.afresh() };
        }
    }

    pub fn advance(&mut self, orders: &Orders, context: &Context, budget: &mut u32) -> Poll<Outcome> {
        while *budget > 0 {
            let sensed =
                Sensed { context, orders, stayers: &self.stayers, snags: &self.snags, is_flat: self.is_flat.into() };
            let step = match &mut self.stage {
                Stage::Beginning => self.begin(orders, context, budget),
                #[cfg(feature = "navmesh")]
                Stage::Routing(search) => match orders.mesh(context).map(|(_, mesh)| search.advance(mesh, budget)) {
                    Some(Poll::Pending) => break,
                    Some(Poll::Ready(found)) => self.take_corridor(found, orders, context, budget),
                    None => Ok(Stage::Beginning),
                },
                Stage::Fitting(fit) => {
                    let poll = fit.advance(&sensed, budget);
                    self.is_flat = sensed.is_flat.get();
                    match poll {
                        Poll::Pending => break,
                        Poll::Ready(Ok(legs)) if self.is_flat => self.take_route(legs, orders, context, budget),
                        Poll::Ready(Ok(legs)) => {
                            Ok(Stage::Inspecting(Box::new(Inspection::new(legs)), fit.afresh().map(Box::new)))
                        }
                        Poll::Ready(Err(_)) if let Some(best) = self.snagged.take() => {
                            self.take_route(best.legs, orders, context, budget)
                        }
                        Poll::Ready(Err(_)) if self.purpose.queue().is_some() => Err(Outcome::NoBetter),
                        Poll::Ready(Err(_)) if self.guide.is_some() && self.purpose.is_optional() => {
                            Err(Outcome::NoBetter)
                        }
                        Poll::Ready(Err(Misfit::TooFast)) => Err(Outcome::TooFast),
                        Poll::Ready(Err(Misfit::At(at, why))) => self.block(at, why, orders, context, budget),
                    }
                }
                Stage::Searching(search) => match search.advance(budget) {
                    Poll::Pending => break,
                    Poll::Ready(Ok(way)) => self.take_manoeuvre(way.legs, orders, context, budget),
                    Poll::Ready(Err(_)) if let Some(best) = self.snagged.take() => {
                        self.take_route(best.legs, orders, context, budget)
                    }
                    Poll::Ready(Err(why)) if self.shortest.is_some() && why != NoWay::GoalObstructed => {
                        let corridor = self.shortest.clone().unwrap_or_default();
                        Ok(self.fit(&corridor, Effort::Quick, context))
                    }
                    Poll::Ready(Err(why)) => {
                        self.shortest = None;
                        self.why.get_or_insert(reason(why));
                        if why == NoWay::GoalObstructed {
                            self.searches = MOST_SEARCHES;
                        }
                        self.fall_back(orders, context, budget)
                    }
                },
                Stage::Inspecting(inspection, again) => match inspection.advance(context, budget) {
                    false => break,
                    true => {
                        let done = std::mem::replace(&mut **inspection, Inspection::new(Vec::new()));
                        let again = again.take();
                        self.refit(done, again, orders, context, budget)
                    }
                },
            };
            match step {
                Ok(stage) => self.stage = stage,
                Err(outcome) => return Poll::Ready(outcome),
            }
        }
        Poll::Pending
    }

    fn take_route(&mut self, legs: Vec<Leg>, orders: &Orders, context: &Context, budget: &mut u32) -> Step {
        if let Some(at) = first_break(&legs, context.spec()).filter(|_| orders.edition(context).is_some()) {
            self.snags.clear();
            return self.block(at, NoWay::CutOff, orders, context, budget);
        }
        // Turning round in a queue that will move on would only make it worse.
        if matches!(self.purpose, Purpose::RoundQueue(..)) && legs.iter().any(|leg| leg.reverse) {
            return Err(Outcome::NoBetter);
        }
        #[cfg(feature = "navmesh")]
        if self.leap.is_some() && self.beyond.is_empty() {
            return Err(self.leap_after(legs, orders, context, budget));
        }
        Err(self.found(legs))
    }

    fn found(&self, legs: Vec<Leg>) -> Outcome {
        let (falls_short, beyond) = (self.why.filter(|_| self.settles), self.beyond.clone());
        Outcome::Route(Found {
            legs,
            falls_short,
            queues: self.queues || self.through == Through::Wrecks,
            beyond,
            ends_in_leap: false,
        })
    }

    fn begin(&mut self, orders: &Orders, context: &Context, budget: &mut u32) -> Step {
        let ends = Area::around([context.motion.centre.xy(), self.aim.at.xy()]);
        if !self.queues {
            self.stayers = stayers(context, &self.aim, &ends.grown(STAYER_LENGTHS * context.spec().length));
            let shoves = |stayer: &Stayer| stayer.is_parked && context.mind.pushing.limit().moves(stayer.mass, 0.0);
            self.stayers.retain(|stayer| self.through != Through::Wrecks || !shoves(stayer));
        }
        spend(budget, 10 + self.stayers.len() as u32);
        if let Some(guide) = self.guide.clone() {
            return self.try_corridor(guide, orders, context, budget);
        }
        #[cfg(feature = "navmesh")]
        if orders.mesh(context).is_some() {
            return self.first_corridor(orders, context, budget);
        }
        if let Purpose::NextStage(splice) = &self.purpose {
            let fork = splice.fork();
            let straight_on = splice.points().chain([fork.pose.at.push(fork.height), self.aim.at]).collect();
            return self.try_corridor(straight_on, orders, context, budget);
        }
        if self.purpose.queue().is_some() || self.purpose.splice().is_some() {
            return Err(Outcome::NoBetter);
        }
        if self.surveys_first || !context.is_on_floor_of(self.aim.at) {
            return self.fall_back(orders, context, budget);
        }
        self.try_corridor(vec![context.motion.centre, self.aim.at], orders, context, budget)
    }

    fn try_corridor(&mut self, points: Vec<Vec3>, orders: &Orders, context: &Context, budget: &mut u32) -> Step {
        let spec = context.spec();
        self.is_flat = points.iter().all(|point| (point.z - context.motion.centre.z).abs() < 0.1 * spec.height);
        let distance: f32 = points.windows(2).map(|pair| length((pair[1] - pair[0]).xy())).sum();
        if self.blocks.is_empty() {
            self.shortest = Some(points.clone());
        }
        let is_parking = matches!(self.aim.goal, Goal::Pose { .. })
            && self.run_up(context).is_none()
            && distance < PARKING_RADII * spec.turning_radius();
        let is_here = is_at_rest(context) && self.purpose.splice().is_none();
        if is_parking && self.is_flat && self.searches == 0 && !self.settles && is_here {
            return self.search(orders, context, budget);
        }
        if let Some(stage) = self.first_stage(&points, distance, orders, context) {
            return Ok(stage);
        }
        Ok(self.fit(&points, Effort::Quick, context))
    }

    fn trip(&self, context: &Context) -> Trip {
        let (motion, train) = (context.motion, &context.core.train);
        let (start, speed, yaw_rate) = match self.purpose.splice() {
            Some(Splice { at, .. }) => {
                let speed = SPLICING_SPEED * context.core.ability.speed_scale;
                (at.pose, speed, Some(speed * at.curvature))
            }
            None => (motion.pose, motion.speed.max(0.0), (!is_at_rest(context)).then_some(motion.yaw_rate)),
        };
        Trip {
            spec: *context.spec(),
            start,
            speed,
            yaw_rate,
            max_speed: context.max_speed(),
            model: context.model().clone(),
            train: train.folded(self.purpose.splice().map_or(train.folds, |splice| train.like(splice.at.fold))),
            berths: crowd::berths(context, &self.aim),
            goal: self.run_up(context).or(self.stand_in.clone()).unwrap_or_else(|| self.aim.goal.clone()),
        }
    }

    /// Without a mesh there are no links.
    #[cfg(not(feature = "navmesh"))]
    fn run_up(&self, _: &Context) -> Option<Goal> {
        None
    }

    fn fit(&mut self, corridor: &[Vec3], effort: Effort, context: &Context) -> Stage {
        self.beyond.clear();
        Stage::Fitting(Box::new(RouteFit::new(self.trip(context), corridor, effort)))
    }

    fn block(&mut self, at: Vec3, why: NoWay, orders: &Orders, context: &Context, budget: &mut u32) -> Step {
        if self.has_light_things_near(at, context) {
            return self.push(Through::LightThings, budget);
        }
        self.why.get_or_insert(reason(why));
        let is_clear_of = |end: Vec3| (end - at).norm() > context.spec().length;
        #[cfg(feature = "navmesh")]
        let can_reroute = orders.mesh(context).is_some() && self.blocks.len() < MOST_BLOCKS;
        #[cfg(not(feature = "navmesh"))]
        let can_reroute = false;
        if can_reroute && self.shortest.is_some() && is_clear_of(context.motion.centre) && is_clear_of(self.aim.at) {
            self.blocks.push(at);
            #[cfg(feature = "navmesh")]
            return Ok(self.route(orders, context));
        }
        self.fall_back(orders, context, budget)
    }

    /// The next thing to try, in order of what it costs and what it gives up.
    fn fall_back(&mut self, orders: &Orders, context: &Context, budget: &mut u32) -> Step {
        if self.purpose.is_optional() {
            return Err(Outcome::NoBetter);
        }
        if let Some(corridor) = self.shortest.take().filter(|_| !self.blocks.is_empty()) {
            return Ok(self.fit(&corridor, Effort::Thorough, context));
        }
        let has_mesh = orders.edition(context).is_some();
        let (lengths, most_searches) = if has_mesh { (SEARCH_LENGTHS.0, 1) } else { (SEARCH_LENGTHS.1, MOST_SEARCHES) };
        let is_near = length((self.aim.at - context.motion.centre).xy()) < lengths * context.spec().length;
        if is_near && self.searches < most_searches && !self.settles && (!has_mesh || self.aim.is_level(context)) {
            return if is_at_rest(context) { self.search(orders, context, budget) } else { Err(Outcome::TooFast) };
        }
        if [context.motion.centre, self.aim.at].into_iter().any(|end| self.has_light_things_near(end, context)) {
            return self.push(Through::LightThings, budget);
        }
        let is_last_way = !self.is_alongside && !self.settles;
        if let Some(aim) = is_last_way.then(|| alongside::place(&self.asked, orders, context, budget)).flatten() {
            *self = Self { aim, is_alongside: true, queues: self.queues, why: self.why, ..self.afresh() };
            return Ok(Stage::Beginning);
        }
        if self.through != Through::Wrecks && context.mind.pushing.may_shove() && !self.settles {
            return self.push(Through::Wrecks, budget);
        }
        let afresh = self.afresh();
        if !self.stayers.is_empty() && !self.settles {
            *self = Self { queues: true, ..afresh };
        } else if orders.or_nearest && has_mesh && !self.settles {
            *self = Self { settles: true, why: self.why, ..afresh };
        } else {
            return Err(Outcome::Failed(self.why.unwrap_or(Unreachable::NoConnection)));
        }
        Ok(Stage::Beginning)
    }

    /// Searches all the ground round the car and the goal: more of it each time.
    fn search(&mut self, orders: &Orders, context: &Context, budget: &mut u32) -> Step {
        let (spec, motion) = (context.spec(), context.motion);
        // A search round snags is the last one over again.
        self.searches -= u32::from(self.snagged.is_some());
        let wider = 8.0 * spec.length * (self.searches * self.searches) as f32;
        let area = ManoeuvreSearch::area(spec, &motion.pose, &self.aim.goal).grown(wider + context.core.train.length());
        self.searches += 1;
        #[cfg(feature = "navmesh")]
        self.leap.take();
        self.beyond.clear();
        // A mesh knows of the drops already, and feeling for them is slow.
        let ground = [motion.centre];
        let mut walls = match orders.edition(context) {
            Some(_) if self.why != Some(Unreachable::StartOffMesh) => Survey::along(&context.prober(), area, &ground),
            _ => Survey::around(&context.prober(), area, motion),
        };
        spend(budget, SURVEY_WORK.0 + SURVEY_WORK.1 * walls.len() as u32);
        let sensed = Sensed { context, orders, stayers: &self.stayers, snags: &self.snags, is_flat: false.into() };
        #[cfg(feature = "navmesh")]
        sensed.add_rims(&area, &ground, &mut walls, budget);
        sensed.add_stayers(&area, &ground, &mut walls);
        sensed.add_snags(&area, &ground, &mut walls);
        let search = ManoeuvreSearch::new(spec, motion.pose, motion.centre.z, self.aim.goal.clone(), walls, area);
        let search = search.towing(&context.core.train, context.model());
        Ok(Stage::Searching(Box::new(search.weighing(&sensed.patches(area, motion.centre, budget), budget))))
    }

    fn take_manoeuvre(&mut self, mut legs: Vec<Leg>, orders: &Orders, context: &Context, budget: &mut u32) -> Step {
        let (spec, motion) = (context.spec(), context.motion);
        let mut height = motion.centre.z;
        let sensed = Sensed { context, orders, stayers: &[], snags: &[], is_flat: false.into() };
        for sample in legs.iter_mut().flat_map(|leg| &mut leg.samples) {
            height = sensed.height(sample.pose.at.push(height), budget);
            sample.height = height;
        }
        // A goal may be given a little above or below its ground.
        let floor = self.aim.at.xy().push(sensed.height(self.aim.at, budget));
        let end = legs.last().map_or(motion.pose.at, |leg| leg.end().pose.at).push(height);
        if are_floors_apart(end, floor, spec) {
            self.why.get_or_insert(Unreachable::NoConnection);
            self.searches = MOST_SEARCHES;
            return self.fall_back(orders, context, budget);
        }
        let mut samples = legs.iter().flat_map(|leg| &leg.samples);
        self.is_flat = samples.all(|sample| (sample.height - motion.centre.z).abs() < 0.1 * spec.height);
        let trip = self.trip(context);
        Ok(Stage::Fitting(Box::new(RouteFit::smoothing(trip, legs))))
    }
}

pub(super) fn is_at_rest(context: &Context) -> bool {
    context.motion.speed.abs().max(context.motion.swing.abs()) < PLANNING_SPEED * context.core.ability.speed_scale
}

/// Whether one point is too far above the other for any slope to join them.
fn are_floors_apart(a: Vec3, b: Vec3, spec: &VehicleSpec) -> bool {
    (a.z - b.z).abs() > 1.25 * spec.height + length((a - b).xy()) * spec.max_slope.tangent()
}

/// Where a route, which is fitted on the map alone, gets from one floor to another without a ramp.
fn first_break(legs: &[Leg], spec: &VehicleSpec) -> Option<Vec3> {
    let points = || legs.iter().flat_map(|leg| &leg.samples).map(|sample| sample.pose.at.push(sample.height));
    points().zip(points().skip(1)).find(|&(a, b)| are_floors_apart(a, b, spec)).map(|(before, _)| before)
}

fn reason(why: NoWay) -> Unreachable {
    match why {
        NoWay::CutOff => Unreachable::NoConnection,
        NoWay::GoalObstructed | NoWay::TooTight => Unreachable::TooTight,
    }
}
