//! Fits a car's speed to the ground ahead of it, and takes it over jumps or stops it at edges.

mod bank;
mod jump;
mod springs;
mod trail;

#[cfg(feature = "navmesh")]
pub(crate) use jump::Gap;
pub(crate) use jump::Obstacle;

use std::sync::Arc;

use crate::context::{Context, Custody, Flight, Proposal, Status, Terrain};
use crate::control::{Course, Intent, Pace, Relief};
use crate::geometry::{Maths, OriginShift, Shift, length, shifts};
use crate::path::profile::NO_LIMIT;
use jump::Jump;
use springs::Springs;
use trail::{Trail, Way};

/// Seconds between looks. All is felt afresh at every so many, in case the level has changed.
const LOOK_INTERVAL: f32 = 0.2;
const LOOKS_PER_RENEWAL: u32 = 6;
/// The share of its brakes that a car plans on for the ground: rough ground gives less, and braking dips the nose.
const BRAKING_SHARE: f32 = 0.5;
const LEAST_BRAKING_SHARE: f32 = 0.1;
/// It feels this many seconds and lengths further than it needs to stop.
const SECONDS_IN_HAND: f32 = 1.0;
const LENGTHS_IN_HAND: f32 = 6.0;
/// A descent steeper than this is braked for on the way to a stop, which a sedan then nears at this many m/s.
const DESCENT: f32 = 0.08;
const ARRIVING_SPEED: f32 = 3.0;
/// It stops this many lengths short of an edge.
const EDGE_ROOM: f32 = 0.5;
/// Ground is a wall if it is this many radians steeper than the road's bank.
const BANK_MARGIN: f32 = 0.15;
/// A sedan is at rest below this many m/s.
const RESTING_SPEED: f32 = 0.2;
/// With no room to stop, it tries a jump if it has this share of the speed that that takes.
const LAST_CHANCE: f32 = 0.85;
/// A car that cannot back up any further takes its run from there, after this many seconds.
const BACKING_PATIENCE: f32 = 1.5;
/// If that was too short, it tries again after this many.
const RETRY_INTERVAL: f32 = 10.0;

/// What a car is doing about a gap. Distances are metres from its rear axle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Approach {
    #[default]
    NoGap,
    /// It is on its run-up, or in the air.
    Going(Flight),
    /// It stops here, until the cars ahead have gone.
    Waiting(f32),
    /// It stops short of the lip, and then backs up for this long a run.
    Aborting {
        lip: f32,
        run: f32,
    },
    Backing {
        left: f32,
        stood: f32,
    },
    Halting {
        lip: f32,
        why: Obstacle,
    },
}

/// One driver's sense of the ground. It takes no room until the ground is other than level.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scout(Option<Box<Ride>>);

#[derive(Clone, Debug, Default)]
struct Ride {
    trail: Trail,
    is_feeling: bool,
    until_look: f32,
    looks: u32,
    /// The most speed at each spacing, from this many metres ahead of the rear axle.
    speeds: Vec<f32>,
    from: f32,
    jump: Jump,
    approach: Approach,
    /// How far ahead there is known to be a gap.
    known_gap: f32,
    /// The steepest bank on the way, in radians.
    bank: f32,
    /// What banks that the line does not state give: see [`Relief`].
    gains: Option<(f32, f32)>,
    /// What it last drove on a run-up while it could still have stopped.
    run: Option<Intent>,
    /// The seconds until it tries again to back up for a run.
    until_retry: f32,
}

impl Scout {
    /// Why the car has stopped at an edge, or is about to.
    pub fn obstacle(&self) -> Option<Obstacle> {
        if let Approach::Halting { why, .. } = self.0.as_ref()?.approach { Some(why) } else { None }
    }

    /// Whether a gap lies ahead.
    pub fn has_gap(&self) -> bool {
        self.0.as_ref().is_some_and(|ride| ride.approach != Approach::NoGap || ride.known_gap > 0.0)
    }

    /// Whether it has felt all that it needs to, and that asks nothing of a car at `speed` for the next `metres`.
    #[inline]
    pub fn is_calm(&self, speed: f32, metres: f32) -> bool {
        self.0.as_ref().is_none_or(|ride| {
            let spots = ((metres - ride.from) / ride.trail.spacing + 2.0) as usize;
            !ride.is_feeling && !self.has_gap() && ride.speeds.iter().take(spots).all(|&most| most > speed)
        })
    }

    pub fn awaits_run_up(&self) -> bool {
        self.0.as_ref().is_some_and(|ride| matches!(ride.approach, Approach::Waiting(_)))
    }

    /// Fits `proposal` to any gap, and returns what the ground allows.
    #[inline]
    pub fn review(
        &mut self,
        context: &mut Context,
        proposal: &mut Proposal,
        is_sensed: bool,
        is_stunned: bool,
    ) -> Relief {
        if !context.mind.terrain.is_uneven && !self.has_gap() {
            (self.0, context.mind.terrain) =
                (None, Terrain { has_loose_things: context.mind.terrain.has_loose_things, ..Default::default() });
            return Relief::LEVEL;
        }
        let ride = self.0.get_or_insert_default();
        ride.roll_on(context.motion.speed * context.step());
        ride.until_retry -= context.step();
        let is_committed = ride.is_committed(context);
        if is_committed && !is_stunned {
            ride.see_through(context, proposal);
        } else if context.mind.custody == Custody::Moved && !is_committed {
            ride.forget();
        }
        let relief = match proposal {
            Proposal::Drive(intent) if intent.gear() > 0.0 => {
                ride.look(&Way { context, intent, is_sensed });
                if !is_committed {
                    ride.run = matches!(ride.approach, Approach::Going(_)).then(|| intent.clone());
                }
                if let Some(instead) = ride.approach_gap(context, intent) {
                    *proposal = instead;
                }
                let (support, boost) = ride.gains.unwrap_or((1.0, 1.0));
                Relief { pace: ride.pace(context), support, boost }
            }
            _ => {
                if matches!(ride.approach, Approach::Going(flight) if flight.landing < 0.0 && context.motion.grounded) {
                    ride.forget();
                }
                Relief::LEVEL
            }
        };
        let terrain = &mut context.mind.terrain;
        terrain.steepest_road = if ride.bank > 0.0 { ride.bank + BANK_MARGIN } else { 0.0 };
        (terrain.flight, terrain.edge) = match ride.approach {
            Approach::Going(flight) if flight.lip < flight.run => (Some(flight), None),
            Approach::Halting { lip, .. } => (None, Some(lip)),
            _ => (None, None),
        };
        terrain.nears_jump = terrain.flight.is_some()
            || matches!(
                ride.approach,
                Approach::Aborting { .. }
                    | Approach::Backing { .. }
                    | Approach::Halting { why: Obstacle::TooSlow(_), .. }
            );
        relief
    }
}

impl Ride {
    fn forget(&mut self) {
        self.trail.spots.clear();
        self.speeds.clear();
        (self.trail.next, self.approach, self.known_gap, self.until_look) = (0, Approach::NoGap, 0.0, 0.0);
        (self.bank, self.gains, self.run) = (0.0, None, None);
    }

    /// Whether it is too late to stop before a lip, and it has the speed to get over.
    fn is_committed(&self, context: &Context) -> bool {
        let (Approach::Going(Flight { lip, landing, .. }), Some(spot)) =
            (self.approach, self.trail.spots.get(self.trail.next))
        else {
            return false;
        };
        let (spec, motion) = (context.spec(), context.motion);
        landing > 0.0
            && lip < context.actor().braking_distance() + spec.wheelbase
            && (lip < 0.0 || motion.speed >= self.jump.least_speed(lip / self.trail.spacing))
            && length(spot.pose.at - motion.pose.at) < spec.length
    }

    /// Keeps to the jump, whatever has been ordered since.
    fn see_through(&mut self, context: &Context, proposal: &mut Proposal) {
        self.run = self.run.take().map(|run| run.seen_from(context.motion.pose.at));
        let Some(run) = &self.run else { return };
        let line = |intent: &Intent| intent.course.as_ref().map(|course| Arc::as_ptr(&course.line));
        match proposal {
            Proposal::Stop(Status::Faulted(_)) => {}
            Proposal::Drive(intent) if line(intent) == line(run) => {
                (intent.speed, intent.stop) = (intent.speed.max(run.speed), intent.stop.max(run.stop));
            }
            _ => *proposal = run.clone().into(),
        }
    }

    fn roll_on(&mut self, metres: f32) {
        (self.from, self.known_gap) =
            (self.from - metres, if self.known_gap > 0.0 { self.known_gap - metres } else { 0.0 });
        if let Some(run) = &mut self.run {
            run.stop -= metres;
        }
        match &mut self.approach {
            Approach::NoGap => {}
            Approach::Going(Flight { lip, landing, .. }) => (*lip, *landing) = (*lip - metres, *landing - metres),
            Approach::Waiting(ahead) | Approach::Aborting { lip: ahead, .. } | Approach::Halting { lip: ahead, .. } => {
                *ahead -= metres
            }
            Approach::Backing { left, .. } => *left += metres,
        }
    }

    fn look(&mut self, way: &Way) {
        let (context, motion) = (way.context, way.context.motion);
        self.trail.follow(motion.pose.at);
        self.until_look -= context.step();
        let (speed, size) = (motion.speed.max(0.0), context.spec().length);
        let is_in_flight = matches!(self.approach, Approach::Going(Flight { lip, landing, .. })
            if lip < size && landing > 0.0 && (!motion.grounded || lip > -size));
        if is_in_flight || matches!(self.approach, Approach::Backing { .. }) {
            return;
        }
        if !self.is_feeling && self.until_look <= 0.0 {
            (self.is_feeling, self.until_look, self.looks) = (true, LOOK_INTERVAL, self.looks + 1);
            self.trail.prune(way, self.looks.is_multiple_of(LOOKS_PER_RENEWAL));
        }
        let stopping = 0.5 * speed * speed / (BRAKING_SHARE * context.core.ability.full_braking);
        let sight = (stopping + SECONDS_IN_HAND * speed + LENGTHS_IN_HAND * size).max(self.known_gap + size);
        if self.is_feeling && self.trail.extend(way, sight.min(way.intent.stop + context.spec().axle_to_nose())) {
            self.is_feeling = false;
            self.weigh_gap(context, way.intent);
            self.plan_speeds(way);
        }
    }

    fn weigh_gap(&mut self, context: &Context, intent: &Intent) {
        let (trail, spec, speed) = (&self.trail, context.spec(), context.motion.speed);
        let is_on_the_way = |gap: &std::ops::Range<usize>| trail.distance_to(gap.start) < intent.stop + spec.wheelbase;
        let Some((gap, Course { line, place })) = trail.gap().filter(is_on_the_way).zip(intent.course.as_ref()) else {
            return (self.approach, self.known_gap) = (Approach::NoGap, 0.0);
        };
        let lip = trail.distance_to(gap.start) - trail.spacing;
        self.known_gap = lip + 2.0 * trail.spacing;
        let allowed = |index: usize| {
            let (core, ahead) = (context.core, trail.distance_to(index));
            let on_line = core.pace_on(line, place.along + ahead, 1.0).speed;
            core.ability.cruise(intent).min(on_line).min(core.ability.stopping(intent.stop - ahead, 1.0).speed)
        };
        let outcome = self.jump.plan(trail, gap, allowed, context);
        let (landing, run) = (trail.distance_to(self.jump.landing), self.jump.run + spec.length);
        let going = Approach::Going(Flight {
            lip,
            landing,
            run,
            floor: trail.spots[self.jump.landing.min(trail.spots.len() - 1)].height(),
        });
        let least = self.jump.least_speed(lip / trail.spacing);
        let is_too_near = speed.max(0.0) < least;
        let can_stop = context.actor().braking_distance() + spec.wheelbase < lip;
        self.approach = match outcome {
            // Too late to stop, its best chance is to keep going.
            Err(Obstacle::TooSlow(_) | Obstacle::NoRunOut) | Ok(()) if !can_stop && speed > LAST_CHANCE * least => {
                going
            }
            Err(why) => Approach::Halting { lip, why },
            Ok(()) if is_too_near && self.until_retry > 0.0 => {
                Approach::Halting { lip: 0.0, why: Obstacle::NoRunUp(run) }
            }
            Ok(()) if is_too_near => Approach::Aborting { lip, run },
            Ok(()) if lip - context.actor().braking_distance() > self.jump.run && self.is_run_up_taken(context) => {
                Approach::Waiting(lip - run - spec.length)
            }
            Ok(()) => going,
        };
    }

    /// Whether something on the run-up or the landing is too slow to be gone in time.
    fn is_run_up_taken(&self, context: &Context) -> bool {
        let (Self { trail, jump, .. }, mut is_taken) = (self, false);
        let reach = jump.run.max(trail.distance_to(jump.landing) - trail.distance_to(jump.lip));
        context.world.traffic.near(
            context.actor(),
            trail.spots[jump.lip].pose.at,
            reach + context.spec().length,
            |other| {
                let near = other.body.half.y + 0.5 * context.spec().width + 0.5 * trail.spacing;
                let is_here = |index: &usize| {
                    let spot = &trail.spots[*index];
                    length(spot.pose.at - other.body.centre.at) < near
                        && (spot.height() - other.low).abs() < context.spec().height
                };
                if let Some(index) =
                    (trail.next..trail.spots.len()).find(is_here).filter(|_| other.driver != Some(context.id()))
                {
                    let needed = jump.least_speed((jump.lip as f32 - index as f32).max(0.0));
                    is_taken |= other.velocity.dot(&trail.spots[index].pose.facing)
                        < if index > jump.lip { 0.5 * needed } else { 0.9 * needed };
                }
            },
        );
        is_taken
    }

    fn plan_speeds(&mut self, way: &Way) {
        let (context, intent) = (way.context, way.intent);
        let (trail, jump, speeds) = (&self.trail, &self.jump, &mut self.speeds);
        let (ability, springs) = (&context.core.ability, Springs::of(context));
        // Braking dips the nose, so it must be over before the nose gets there.
        let (count, nose) = (trail.spots.len(), (context.spec().axle_to_nose() / trail.spacing).ceil() as usize + 1);
        speeds.clear();
        speeds.extend((0..count).map(|index| springs.limit(trail, index, context)));
        for index in 0..count {
            speeds[index] = speeds[index..count.min(index + nose + 1)].iter().copied().fold(NO_LIMIT, f32::min);
        }
        let stop = trail.next + (intent.stop.max(0.0) / trail.spacing).min(count as f32) as usize;
        if stop < count && (trail.next..=stop).any(|index| trail.slope(index) < -DESCENT) {
            speeds[stop] = speeds[stop].min(ARRIVING_SPEED * ability.speed_scale);
        }
        let brakes = BRAKING_SHARE * ability.full_braking;
        for index in (0..count - 1).rev() {
            let slowing =
                (brakes + ability.gravity * trail.slope(index + 1)).max(LEAST_BRAKING_SHARE * ability.full_braking);
            speeds[index] = speeds[index].min((speeds[index + 1].powi(2) + 2.0 * slowing * trail.spacing).sqrt());
            // A jump needs its speed, whatever that does to the springs.
            if matches!(self.approach, Approach::Going(_)) && index <= jump.landing {
                let most = if index < jump.lip { NO_LIMIT } else { jump.fastest };
                speeds[index] = speeds[index].clamp(jump.wanted, most);
            }
        }
        // A found route keeps to slopes that the car can climb, and a given one is its road, however it is banked.
        let is_given = intent.course.is_some() && context.mind.destination.is_none();
        let tilt = (0..count).map(|index| trail.tilt(index, context.spec()).abs()).fold(0.0, f32::max);
        let boost = if is_given && tilt > 0.0 { bank::fit(trail, way, brakes, speeds) } else { 1.0 };
        self.gains = (boost > 1.0).then(|| (bank::support_at(trail, trail.next.min(count - 1), way), boost));
        (self.from, self.bank) = (trail.distance_to(0), if is_given { tilt.arctangent() } else { 0.0 });
    }

    /// Shortens `intent` for an edge, or gives what to do instead of it.
    fn approach_gap(&mut self, context: &Context, intent: &mut Intent) -> Option<Proposal> {
        let (spec, ability, motion) = (context.spec(), &context.core.ability, context.motion);
        let is_at_rest = motion.speed.abs() < RESTING_SPEED * ability.speed_scale;
        let before = |lip: f32| lip - spec.axle_to_nose() - EDGE_ROOM * spec.length;
        let stop = match &mut self.approach {
            Approach::NoGap | Approach::Going(_) => return None,
            Approach::Waiting(ahead) if is_at_rest && *ahead < spec.width => {
                return Some(Proposal::Stop(Status::Waiting));
            }
            Approach::Waiting(ahead) => *ahead,
            Approach::Halting { lip, .. } if is_at_rest && before(*lip) < spec.width => {
                return Some(Proposal::Stop(Status::Blocked));
            }
            Approach::Halting { lip, .. } => before(*lip),
            Approach::Aborting { lip, run } if is_at_rest => {
                self.approach = Approach::Backing { left: *run - *lip, stood: 0.0 };
                0.0
            }
            Approach::Aborting { lip, .. } => before(*lip).min(context.actor().braking_distance()),
            Approach::Backing { left, stood } => {
                *stood = if is_at_rest { *stood + context.step() } else { 0.0 };
                let is_done = is_at_rest && *left < spec.width || *stood > BACKING_PATIENCE;
                if let Some(Course { line, place }) = intent.course.as_ref().filter(|_| !is_done) {
                    let behind = line.at(place.along - 2.0 * ability.reach(motion.speed));
                    let aim = context.up().point(behind.pose.at, behind.height);
                    return Some(Intent::towards(aim, -intent.speed).with_stop_in(*left).into());
                }
                let known_gap = self.known_gap;
                self.until_retry = if *left < spec.width { 0.0 } else { RETRY_INTERVAL };
                self.forget();
                self.known_gap = known_gap;
                0.0
            }
        };
        intent.stop = intent.stop.min(stop);
        None
    }

    fn pace(&self, context: &Context) -> Pace {
        let position = (context.motion.speed * context.core.ability.pedal_lag - self.from) / self.trail.spacing;
        let Some(&[from, to]) = self.speeds.get(position as usize..position as usize + 2) else { return Pace::FREE };
        let speed = from + (to.min(from) - from) * position.max(0.0).fract();
        Pace { speed, acceleration: 0.5 * (to.min(from).powi(2) - from * from) / self.trail.spacing }
    }
}

shifts!(Scout: 0);

impl Shift for Ride {
    fn shift(&mut self, by: &mut OriginShift) {
        self.trail.shift(by);
        self.run.shift(by);
        if let Approach::Going(flight) = &mut self.approach {
            flight.floor += by.rise();
        }
    }
}
