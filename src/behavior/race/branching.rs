//! Which way round a racer goes: the main line, a shortcut or the pit lane.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Race;
use super::run::Run;
use crate::context::{Context, EventKind};
use crate::error::{Error, Result, in_range};
use crate::geometry::{Maths, Point, checked_point, shifts};
use crate::racecraft::rivals::Rival;
use crate::racecraft::spots::{self, Placed};
use crate::racecraft::stint::Whereabouts;
use crate::racing::{Fork, Lane, Marshal, Odometer, RacingLine, Spot};

/// A branch is chosen from this many seconds before the car must brake for it, and left this many after its end.
const CHOOSING_TIME: f32 = 4.0;
const REJOINING_TIME: f32 = 3.0;
/// A way that is slower by this many seconds is taken about a third as often.
const SLOWER_WAY: f32 = 1.0;
/// A car's own lap time is worked out again no more often than this, in seconds.
const TIMING_INTERVAL: f64 = 5.0;
/// A sedan is in its pit within this many lengths of it, below this many m/s. It steers for it from this many lengths.
const IN_THE_PIT: (f32, f32) = (0.25, 0.2);
const PIT_APPROACH: f32 = 10.0;
/// Cars wait for one pit this many lengths apart, centre to centre.
const QUEUE_LENGTHS: f32 = 1.6;

/// The line that a car is driving, and where it is on that.
#[derive(Clone, Debug)]
pub(super) struct Route {
    pub line: RacingLine,
    pub odometer: Odometer,
    /// The branch that the line takes, and the last that was weighed.
    pub fork: Option<usize>,
    weighed: Option<usize>,
    /// One that it has found blocked, and the time until which it keeps off that.
    shunned: Option<(usize, f64)>,
    /// The spots that it was last given, and those of them that are on the line.
    given: Option<Arc<[Spot]>>,
    spots: Arc<[Placed]>,
    /// The seconds that the car needs for a lap flat out, and when that was worked out.
    timed: Option<(f32, f64)>,
}

shifts!(Route: line, odometer);

impl Route {
    pub fn new(main: &RacingLine, marshal: &Marshal, fork: Option<usize>, context: &Context) -> Self {
        let on_main = Self {
            line: main.clone(),
            odometer: marshal.odometer,
            fork: None,
            weighed: None,
            shunned: None,
            given: None,
            spots: Arc::default(),
            timed: None,
        };
        let fork = marshal.branch.map(|(index, _)| index).or(fork.filter(|&index| index < main.forks().len()));
        if fork.is_some() { on_main.by(main, fork, context) } else { on_main }
    }

    /// Gives up its branch for the main line, `until` a time.
    pub fn shun(&mut self, main: &RacingLine, until: f64, context: &Context) {
        *self = Self { shunned: self.fork.map(|index| (index, until)), ..self.by(main, None, context) };
    }

    fn by(&self, main: &RacingLine, fork: Option<usize>, context: &Context) -> Self {
        let line = fork.map_or(main, |index| &main.forks()[index].line).clone();
        let mut odometer = Odometer::new(&line, context.motion.centre, context.motion.pose.facing);
        odometer.distance = f64::from(odometer.place.along);
        Self { line, odometer, fork, given: None, spots: Arc::default(), ..*self }
    }

    pub fn advance(&mut self, context: &Context) {
        self.odometer.advance(&self.line, context.motion.centre, context.motion.pose.facing);
    }

    pub fn whereabouts<'a>(&'a self, context: &'a Context<'a>, boost: f32) -> Whereabouts<'a> {
        Whereabouts { context, racing: &self.line, odometer: &self.odometer, boost }
    }

    pub fn place_spots(&mut self, spots: &Arc<[Spot]>) {
        if self.given.as_ref().is_none_or(|known| !Arc::ptr_eq(known, spots) && known != spots) {
            (self.given, self.spots) = (Some(spots.clone()), spots::place(spots, &self.line).into());
        }
    }

    pub fn spots(&self) -> &[Placed] {
        &self.spots
    }

    pub fn lap_time(&mut self, main: &RacingLine, context: &Context) -> f32 {
        self.timed.take_if(|(_, when)| context.time() > *when + TIMING_INTERVAL);
        self.timed.get_or_insert_with(|| (main.lap_time_of(context.model(), context.max_speed()), context.time())).0
    }

    pub fn is_bound_for_the_pits(&self, main: &RacingLine) -> bool {
        self.fork.is_some_and(|index| main.forks()[index].is_pit_lane)
    }
}

/// A stop that is to be made, or is under way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PitStop {
    pub at: Point,
    /// What is left of it.
    pub seconds: f32,
    pub has_stopped: bool,
    /// The index of its lane, and its place along and to the left of that one's line.
    #[serde(skip)]
    place: (usize, f32, f32),
    /// The metres short of it at which the car must wait for others.
    #[serde(skip)]
    queue: f32,
}

shifts!(PitStop: at);

impl PitStop {
    pub fn new(main: &RacingLine, at: Point, seconds: f32) -> Result<Self> {
        let (at, seconds) = (checked_point("pit", at)?, in_range("pit stop's seconds", seconds, 0.0..=1.0e6)?);
        let holds = |(index, fork): (usize, &Fork)| {
            let place = fork.line.locate(at);
            let is_inside = (0.0..fork.own.span).contains(&fork.own.entered_by(&fork.line, place.along))
                && (-place.station.right..=place.station.left).contains(&place.offset);
            (fork.is_pit_lane && is_inside).then_some((index, place.along, place.offset))
        };
        let place = main.forks().iter().enumerate().find_map(holds);
        Ok(Self {
            at,
            seconds,
            has_stopped: false,
            queue: 0.0,
            place: place.ok_or_else(|| Error::invalid("pit", "is not in a pit lane of this line"))?,
        })
    }

    pub fn with_stopped(self, has_stopped: bool) -> Self {
        Self { has_stopped, ..self }
    }

    /// The metres to it, if the car is on its way there.
    fn ahead(&self, route: &Route) -> Option<f32> {
        (route.fork == Some(self.place.0)).then(|| route.line.line().between(route.odometer.place.along, self.place.1))
    }

    /// The same if it has yet to stop there.
    pub fn stops_in(&self, route: &Route) -> Option<f32> {
        self.ahead(route).filter(|&ahead| ahead > 0.0 && self.seconds > 0.0).map(|ahead| ahead - self.queue)
    }

    /// Finds its place behind any cars that are in its pit or waiting for that.
    pub fn join_queue(&mut self, car: Whereabouts, route: &Route, rivals: &[Rival]) {
        let Some(ahead) = self.ahead(route).filter(|_| !self.has_stopped) else { return };
        let lane = self.own_lane(route);
        let stop = rivals.iter().rev().filter(|rival| rival.ahead > 0.0).fold(ahead, |stop, rival| {
            let is_in_line =
                (rival.offset - lane.mix().dot(car.racing.lanes(car.station(rival.ahead)))).abs() < rival.breadth;
            let (rests, spacing) =
                (rival.ahead + rival.speed.powi(2) / rival.actor.braking, QUEUE_LENGTHS * rival.lengths);
            if is_in_line && (rests - stop).abs() < spacing { rests - spacing } else { stop }
        });
        self.queue = (ahead - stop).max(0.0);
    }

    fn own_lane(&self, route: &Route) -> Lane {
        Lane::Parallel(Lane::place(route.line.lanes(route.line.station_at(self.place.1)), self.place.2))
    }

    /// The lane that leads to it, once it is near.
    pub fn lane(&self, car: Whereabouts, route: &Route) -> Option<Lane> {
        let is_near = self.stops_in(route)? < PIT_APPROACH * car.context.spec().length;
        is_near.then(|| self.own_lane(route))
    }
}

impl Race {
    /// Takes up or leaves a branch's line if it is time to, and tells whether it has.
    pub(super) fn choose_route(&self, run: &mut Run, context: &mut Context) -> bool {
        let (main, route) = (&self.line, &mut run.route);
        if main.forks().is_empty() || run.parking.is_some() {
            return false;
        }
        let (place, speed) =
            (route.odometer.place, context.motion.speed.max(main.speed_at(run.marshal.odometer.place.along)));
        let lead = CHOOSING_TIME * speed + 0.5 * speed * speed / context.core.ability.braking;
        let entered = |fork: &Fork| fork.main.entered_by(main, run.marshal.odometer.place.along);
        let coming = main.forks().iter().enumerate().filter(|(_, fork)| (-lead..-0.5 * lead).contains(&entered(fork)));
        let coming = coming
            .max_by(|a, b| entered(a.1).total_cmp(&entered(b.1)))
            .filter(|&(index, _)| route.weighed != Some(index));
        let is_off_line = !(-place.station.right..=place.station.left).contains(&place.offset);
        let mut fork = match (run.marshal.branch, route.fork) {
            (Some((index, _)), _) => Some(index),
            (None, Some(_)) if is_off_line && !run.marshal.is_off_track => None,
            (None, taken) => taken.filter(|&index| {
                let (fork, past) = (&main.forks()[index], if coming.is_some() { 0.0 } else { REJOINING_TIME * speed });
                (-2.0 * lead..fork.main.span + past).contains(&entered(fork))
            }),
        };
        route.weighed.take_if(|index| entered(&main.forks()[*index]) > 0.0);
        let to_finish = self.finish() - run.marshal.distance;
        let comes_in_time = |pit: &PitStop| {
            let fork = &main.forks()[pit.place.0];
            let share = fork.own.entered_by(&fork.line, pit.place.1) / fork.own.span;
            f64::from(share * fork.main.span - entered(fork)) < to_finish
        };
        let pit = self
            .pit
            .filter(comes_in_time)
            .map(|pit| pit.place.0)
            .filter(|&index| (-lead..-0.5 * lead).contains(&entered(&main.forks()[index])));
        if pit.is_some() && run.marshal.branch.is_none() {
            fork = pit;
        } else if let Some((index, branch)) = coming.filter(|_| fork.is_none()) {
            route.weighed = Some(index);
            let is_shunned = route.shunned.is_some_and(|(shunned, until)| shunned == index && context.time() < until);
            if !branch.is_pit_lane && self.racer.skill >= branch.least_skill && !is_shunned {
                let saved =
                    route.lap_time(main, context) - branch.line.lap_time_of(context.model(), context.max_speed());
                let worth = |line, stretch| spots::worth_along(&self.spots, line, stretch, context.spec().width);
                let gain = saved + worth(&branch.line, branch.own) - worth(main, branch.main);
                fork = (context.random() < branch.chance * (gain / SLOWER_WAY).exponential().min(1.0)).then_some(index);
            }
        }
        let is_new = fork != route.fork;
        if is_new {
            *route = route.by(main, fork, context);
        }
        is_new
    }

    /// The metres to its pit; 0 while it stands there, and without end if it is not on its way.
    pub(super) fn make_pit_stop(&mut self, run: &Run, context: &mut Context) -> f32 {
        self.pit.take_if(|_| run.parking.is_some());
        let Some((ahead, pit)) = self.pit.as_mut().and_then(|pit| Some((pit.ahead(&run.route)?, pit))) else {
            return f32::INFINITY;
        };
        let (near, resting) = (IN_THE_PIT.0 * context.spec().length, IN_THE_PIT.1 * context.core.ability.speed_scale);
        // A pit that it has passed is for the next lap.
        if ahead < -4.0 * near && !pit.has_stopped {
            return f32::INFINITY;
        }
        if pit.seconds > 0.0 && !pit.has_stopped && ahead < near && context.motion.speed.abs() < resting {
            pit.has_stopped = true;
            context.emit(EventKind::PitStop);
        }
        match (pit.has_stopped, pit.seconds > 0.0) {
            (true, true) => {
                pit.seconds = (pit.seconds - context.step()).max(0.0);
                0.0
            }
            (false, true) => (ahead - pit.queue).max(f32::MIN_POSITIVE),
            (has_stopped, false) => {
                self.pit.take_if(|_| has_stopped || ahead < near);
                f32::INFINITY
            }
        }
    }
}
