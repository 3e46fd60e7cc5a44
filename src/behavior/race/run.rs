//! A race under way, tick by tick.

use std::sync::Arc;

use super::Race;
use super::backing::Backing;
use super::branching::Route;
use super::racer::Form;
use crate::context::{Context, Custody, Proposal, Status};
use crate::geometry::{length, shifts};
use crate::racecraft::bay::Bay;
use crate::racecraft::rivals::Rival;
use crate::racecraft::stint::{Stint, Whereabouts};
use crate::racecraft::tactics::{Situation, Tactics};
use crate::racecraft::{UP_TO_SPEED, bay, rivals};
use crate::racing::{Lane, Marshal};
use crate::traffic::Announcement;

/// The seconds from one choice of line to the next. It waits this many ticks for a car alongside to choose first.
const THINK_INTERVAL: f32 = 0.2;
const MOST_TICKS_WAITED: f32 = 3.0;
/// In seconds.
const LONGEST_GATHERING: f32 = 8.0;
const LAUNCH_TIME: f64 = 1.0;
/// A car whose nose has a cosine below this with the track has spun.
const SPUN: f32 = 0.5;
/// It then waits for cars that would arrive within this many seconds, but for no longer than the second figure.
const REJOINING_SECONDS: f32 = 5.0;
const LONGEST_WAIT: f32 = 15.0;
/// Below this many m/s, for a sedan, a car is at rest.
pub(super) const RESTING_SPEED: f32 = 0.2;
/// It is parked within this many lengths of its place, or once it has been held up for this many seconds.
const PARKED_LENGTHS: f32 = 0.25;
const PARKED_SECONDS: f32 = 2.0;
/// A missed apex is that of the corner within this many seconds.
const CORNER_SECONDS: f32 = 4.0;
/// The seconds that it is worth to run wide in a mistake, and to be at the verge or the pits.
const MISTAKE_WORTH: f32 = 2.0;
const VERGE_WORTH: f32 = 3.0;
/// A gain of this many m/s² more than engine and slope give is a boost.
const BOOSTING: f32 = 2.0;
/// In a tow that takes all of its drag, a driver would go this share faster than its skill.
const TOW_PACE: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// Spun or off the track, and waiting for a gap.
    Stranded,
    /// Getting up to speed, from the grid or after a mishap.
    Gathering,
    Racing,
    Parked,
}

#[derive(Clone, Debug)]
pub(super) struct Run {
    pub marshal: Marshal,
    pub started_at: f64,
    pub laps_done: u32,
    pub lap_began: f64,
    pub route: Route,
    pub backing: Backing,
    pub stint: Stint,
    tactics: Tactics,
    pub form: Form,
    pub phase: Phase,
    /// Seconds in this phase, since the last choice, and at rest after the finish.
    in_phase: f32,
    since_thought: f32,
    resting: f32,
    /// After the finish: the verge, and where on it to stop.
    pub parking: Option<(Bay, f64)>,
    /// In m/s: its last speed, and what is left of one that the game has given it.
    speed: f32,
    boost: f32,
    announcement: Option<Arc<Announcement>>,
    /// No car is alongside or about to be.
    has_room: bool,
}

shifts!(Run: marshal, route, stint, form, announcement);

impl Race {
    pub(super) fn advance(&mut self, run: &mut Run, is_new: bool, context: &mut Context) -> Proposal {
        if run.phase == Phase::Parked {
            return Proposal::Stop(Status::Arrived);
        }
        run.route.advance(context);
        self.keep_count(run, context);
        let was_backing = run.backing.is_under_way();
        if let Some(backing) = run.go_back(&self.line, context) {
            return backing;
        } else if was_backing {
            run.stint = Stint::begin(run.route.whereabouts(context, 0.0), run.stint.pace);
        }
        run.feel_for_boost(context);
        // Recovery hands the car back on the line that it was given.
        if context.mind.custody == Custody::Moved && !is_new {
            run.stint = Stint::begin(run.route.whereabouts(context, 0.0), run.stint.pace);
            let is_slow = context.motion.speed < UP_TO_SPEED * run.stint.speed_at(0.0);
            run.enter(if is_slow { Phase::Stranded } else { Phase::Gathering });
        }
        run.stint.advance(context);
        (run.in_phase, run.since_thought) = (run.in_phase + context.step(), run.since_thought + context.step());
        if run.since_thought >= THINK_INTERVAL && context.mind.custody != Custody::Diverted {
            self.think(run, context);
        }
        let to_pit = self.make_pit_stop(run, context);
        run.drive(to_pit, context)
    }

    fn think(&mut self, run: &mut Run, context: &mut Context) {
        if self.choose_route(run, context) {
            run.stint = Stint::begin(run.route.whereabouts(context, run.boost), run.stint.pace);
            run.tactics.change_track();
        }
        run.route.place_spots(&self.spots);
        let (now, step, me) = (context.time(), context.step(), context.id());
        let (world, route) = (context.world, run.route.clone());
        // Two cars that chose in one tick could both take the same gap.
        let goes_first = |&(id, _): &(Option<_>, _)| {
            let word = id.filter(|&id| id < me).and_then(|id| world.traffic.driver(id)?.racer.as_ref());
            word.is_some_and(|word| (word.thinks_at - now).abs() < 0.5 * f64::from(step))
        };
        if run.since_thought < THINK_INTERVAL + MOST_TICKS_WAITED * step
            && run.tactics.pack.iter().take(4).any(goes_first)
        {
            return;
        }
        let seconds = std::mem::take(&mut run.since_thought);
        run.form.watch_rival(context, &self.line, self.rival, run.marshal.distance);
        if run.phase == Phase::Racing && run.parking.is_none() {
            run.form.err(context, &self.racer, &route.line, route.odometer.place.along, seconds);
        }
        let car = route.whereabouts(context, run.boost);
        let mut rivals = rivals::around(car);
        run.review_phase(car, &rivals);
        let towed = if run.tactics.is_in_tow { 1.0 + TOW_PACE * self.racer.slipstream } else { 1.0 };
        run.stint.renew(car, (run.form.pace(&self.racer) * towed).min(1.0) * (1.0 - run.tactics.lift()));

        let verge = run.parking.as_mut().and_then(|(bay, place)| {
            bay.keep_to_the_ground(car);
            *place = bay.place(car, &rivals);
            bay.lane(car)
        });
        self.pit.iter_mut().for_each(|pit| pit.join_queue(car, &route, &rivals));
        // Cars that stand beyond the place where it is to stop are not in its way.
        let bay = run.parking.map(|(_, place)| (place - route.odometer.distance) as f32);
        let stop = bay.or_else(|| self.pit?.stops_in(&route)).unwrap_or(f32::INFINITY);
        rivals.retain(|rival| rival.is_racing || rival.gap < stop);
        let wide = run.form.runs_wide().then(|| (Lane::Half(-car.inside(CORNER_SECONDS * car.speed())), MISTAKE_WORTH));
        let is_out = run.parking.is_some() || route.is_bound_for_the_pits(&self.line);
        let lap_time =
            if is_out { f32::MAX } else { run.route.lap_time(&self.line, context) / run.form.usual_pace(&self.racer) };
        let situation = Situation {
            car,
            rivals: &rivals,
            spots: if is_out { &[] } else { route.spots() },
            aggression: self.racer.aggression,
            contact: self.racer.contact,
            slipstream: self.racer.slipstream,
            lap_time,
            laps: run.marshal.distance / f64::from(self.line.length()),
            wish: verge.or_else(|| self.pit?.lane(car, &route)).map(|lane| (lane, VERGE_WORTH)).or(wide),
            may_change: (run.phase == Phase::Racing || verge.is_some()) && !context.mind.terrain.nears_jump,
            seconds,
        };
        run.tactics.choose(&situation, &mut run.stint);
        run.has_room = rivals.first().is_none_or(|rival| rival.gap > rival.lengths);
        let (attacks, gives_way_to) = run.tactics.duel();
        run.announcement = Some(Arc::new(Announcement {
            line: run.stint.line.clone(),
            along: run.stint.place.along,
            floor: if is_out || context.mind.hindrance.is_some() { 0.0 } else { run.tactics.floor(car, &run.stint) },
            follows: run.tactics.follows(),
            lap_time,
            laps: situation.laps,
            attacks,
            gives_way_to,
            thinks_at: now + f64::from((THINK_INTERVAL / step - 1.0e-3).ceil() * step),
            pack: run.tactics.pack.clone(),
        }));
    }
}

impl Run {
    pub fn new(marshal: Marshal, route: Route, pace: f32, context: &Context) -> Self {
        Self {
            stint: Stint::begin(route.whereabouts(context, 0.0), pace),
            marshal,
            started_at: marshal.distance,
            laps_done: 0,
            lap_began: context.time(),
            route,
            backing: Backing::default(),
            tactics: Tactics::default(),
            form: Form::default(),
            phase: Phase::Gathering,
            in_phase: 0.0,
            // The field does not all think in one tick.
            since_thought: (context.id().slot % 8) as f32 / 8.0 * THINK_INTERVAL,
            resting: 0.0,
            parking: None,
            speed: context.motion.speed,
            boost: 0.0,
            announcement: None,
            has_room: true,
        }
    }

    pub fn enter(&mut self, phase: Phase) {
        (self.phase, self.in_phase) = (phase, 0.0);
        if matches!(phase, Phase::Stranded | Phase::Parked) {
            (self.tactics, self.announcement) = Default::default();
        }
    }

    fn feel_for_boost(&mut self, context: &Context) {
        let (speed, ability) = (context.motion.speed, &context.core.ability);
        let own = context.model().push(self.speed).max(0.0) + ability.gravity * context.motion.climb.abs();
        let is_boosted = speed - std::mem::replace(&mut self.speed, speed) > (own + BOOSTING) * context.step();
        if is_boosted && self.stint.pace < 1.0 && speed > self.stint.speed_at(0.0) {
            // Its line's speeds are those of its skill, and are drawn again at once.
            self.since_thought = self.since_thought.max(THINK_INTERVAL);
        }
        let is_spent = speed < self.stint.pace * ability.max_speed && speed <= self.stint.speed_at(0.0);
        self.boost = if is_boosted {
            speed
        } else if is_spent {
            0.0
        } else {
            self.boost.min(speed)
        };
    }

    fn review_phase(&mut self, car: Whereabouts, rivals: &[Rival]) {
        let (motion, place) = (car.context.motion, &car.odometer.place);
        let spun = motion.pose.facing.dot(&place.station.pose.facing) < SPUN;
        let is_slow = car.speed() < UP_TO_SPEED * self.stint.speed_at(0.0);
        let is_off = place.offset > place.station.left || -place.offset > place.station.right;
        match self.phase {
            Phase::Racing if spun || is_off && is_slow => self.enter(Phase::Stranded),
            Phase::Gathering if spun || is_off => {}
            Phase::Gathering if rivals.is_empty() || !is_slow || self.in_phase > LONGEST_GATHERING => {
                self.enter(Phase::Racing);
            }
            Phase::Stranded => {
                let sliding = spun && length(motion.velocity) > RESTING_SPEED * car.context.core.ability.speed_scale;
                let comes = |rival: &Rival| {
                    !rival.actor.is_standing() && (rival.gap < 0.0 || rival.meets_in(0.0) < REJOINING_SECONDS)
                };
                if !sliding && !rivals.iter().any(comes) || self.in_phase > LONGEST_WAIT {
                    self.stint = Stint::begin(car, self.stint.pace);
                    self.enter(Phase::Gathering);
                }
            }
            _ => {}
        }
    }

    /// `to_pit` is the metres to a pit stop.
    fn drive(&mut self, to_pit: f32, context: &mut Context) -> Proposal {
        let (ability, here) = (&context.core.ability, self.route.odometer.distance);
        let stop = self.parking.map_or(to_pit, |(_, place)| (place - here).max(0.0) as f32);
        let at_rest = context.motion.speed.abs() < RESTING_SPEED * ability.speed_scale;
        self.resting = if at_rest && self.parking.is_some() { self.resting + context.step() } else { 0.0 };
        let held_up = self.resting > PARKED_SECONDS && self.phase != Phase::Stranded;
        if at_rest && self.parking.is_some() && stop < PARKED_LENGTHS * context.spec().length || held_up {
            self.enter(Phase::Parked);
        }
        match self.phase {
            Phase::Parked => Proposal::Stop(Status::Arrived),
            Phase::Stranded => Proposal::Stop(Status::Waiting),
            _ if to_pit == 0.0 => Proposal::Stop(Status::Waiting),
            Phase::Gathering | Phase::Racing => {
                let (pace, nearness, leader) = self.tactics.follow(self.route.whereabouts(context, self.boost));
                let is_launching = self.laps_done == 0 && context.time() < self.lap_began + LAUNCH_TIME;
                let is_launching =
                    is_launching && context.motion.speed < context.model().push(0.0) * LAUNCH_TIME as f32;
                let racing = context.mind.racing.get_or_insert_default();
                racing.is_launching = is_launching;
                racing.announcement.clone_from(&self.announcement);
                (racing.pace, racing.nearness, racing.has_room) = (pace, nearness, self.has_room);
                racing.leader = leader;
                // A tow or a hill may take it past the top speed of its own engine, but not past its driver's limit.
                let top = context.core.tuning.max_speed.max(self.boost);
                let slowing = (2.0 * bay::BRAKING_SHARE * ability.braking * stop).sqrt();
                context.follow(&self.stint.line, self.stint.place, stop).with_speed(top.min(slowing)).into()
            }
        }
    }
}
