use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::flee::alarm;
use super::tracked::{Tracked, without_threat};
use super::{FARTHEST, FLAT_OUT};
use crate::behavior::Behavior;
use crate::context::aiming::{direction_or, ramp, turned};
use crate::context::vantage::Vantage;
use crate::context::{Context, Proposal, Sighting, Status, Target};
use crate::geometry::{Maths, OriginShift, Region, Shift};
use crate::geometry::{Vec2, Wall, length};
#[cfg(feature = "navmesh")]
use crate::pursuit::Getaway;
use crate::pursuit::{SPEED_IN_HAND, closing_speed, predicted};

/// Once it is running, it runs until the threat is this many times the trigger distance away; further, if the threat
/// is still coming on at more than this many m/s.
const RELEASE: f32 = 1.3;
const RELEASE_WHILE_CHASED: f32 = 2.5;
const CHASING_SPEED: f32 = 1.0;
/// The prediction is whole from this many lengths away.
const FADE_LENGTHS: f32 = 4.0;
/// The way out is chosen afresh this often, in seconds, from this many directions.
const CHOICE_INTERVAL: f32 = 0.4;
const DIRECTIONS: usize = 20;
/// That is this much planning work.
const CHOICE_WORK: u32 = 1_300;
/// A way out is two straight legs, which end after at most these seconds. The second turns by one of these radians.
const FIRST_LEG_TIME: f32 = 5.0;
const WHOLE_TIME: f32 = 14.0;
const SECOND_TURNS: [f32; 7] = [0.0, 0.8, -0.8, 1.6, -1.6, 2.3, -2.3];
/// A leg ends this many turning radii short of a wall.
const TURNING_ROOM: f32 = 1.5;
/// The seconds that are lost for each radian of a turn.
const TURN_TIME: f32 = 0.7;
/// A threat at rest may be about to set off, so it is taken to do this share of the car's own speed, less half of what
/// it is seen to do.
const SETTING_OFF_SHARE: f32 = 0.8;
/// It is taken to do at most this share: against a faster one every way would look equally lost.
const FASTEST_SHARE: f32 = 0.9;
/// The threat is taken to aim ahead of the car by this share of the distance between them.
const THREAT_LEAD: f32 = 0.4;
/// A close pass that is still far off can be put right, so this share of the way to it is added to its distance.
const DISCOUNT: f32 = 0.09;
/// A first leg should last this many seconds at the present speed, or the car will reach the wall too fast to turn.
const LEAST_LEG_TIME: f32 = 1.0;
/// The present way is kept unless another is better by this many seconds of travel.
const LOYALTY: f32 = 0.1;
/// A chase is played through in steps of this many seconds.
const PLAY_STEP: f32 = 1.0;
/// It reckons with this many of the nearest threats on open ground, and this many in streets.
const MOST_THREATS: usize = 3;
#[cfg(any(feature = "navmesh", feature = "roads"))]
const MOST_IN_STREETS: usize = 6;
/// The least urgency while it runs.
const LEAST_URGENCY: f32 = 0.2;

/// Keeps away from where a threat is going to be, by ways that lead on and not into corners. Beyond the trigger
/// distance, or on another floor, it has no opinion.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evade {
    target: Tracked,
    #[serde(default)]
    others: Vec<Tracked>,
    #[serde(default)]
    region: Option<Region>,
    #[serde(default)]
    settings: EvadeSettings,
    /// The direction that it is running in, and the seconds until it chooses again.
    #[serde(skip)]
    running: Option<(Vec2, f32)>,
    #[cfg(feature = "navmesh")]
    #[serde(skip)]
    getaway: Getaway,
    #[cfg(feature = "roads")]
    #[serde(skip)]
    by_road: crate::pursuit::ByRoad,
}

settings_of!(Evade {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// It starts to run when the threat is within this many metres. It stops at 1.3 times that, or at 2.5 times
    /// if the threat is still coming.
    trigger: f32 = 60.0, 0.1..=FARTHEST;
    /// The furthest ahead that it predicts, in seconds. At 0 it runs from the threat itself.
    look_ahead_time: f32 = 1.5, 0.0..=600.0;
});
target_of!(Evade);

impl Evade {
    /// Orders to keep away from `target`.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: Tracked::new(target),
            others: Vec::new(),
            region: None,
            settings: EvadeSettings::default(),
            running: None,
            #[cfg(feature = "navmesh")]
            getaway: Getaway::default(),
            #[cfg(feature = "roads")]
            by_road: Default::default(),
        }
    }

    /// Keeps away from this one too.
    pub fn and_from(mut self, threat: impl Into<Target>) -> Self {
        self.others.push(Tracked::new(threat));
        self
    }

    /// Takes the edge of `region` for a wall, so that it does not run to where a [`Containment`](crate::Containment)
    /// would turn it back.
    pub fn within(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// The nearest threat on the car's floor, or why the first cannot be found.
    fn nearest(&mut self, context: &mut Context) -> Result<Option<Sighting>, Status> {
        let here = context.at();
        let mut find = |threat: &mut Tracked| {
            threat.find(context).map(|seen| (!threat.is_on_another_floor(context, &seen)).then_some(seen))
        };
        let first = find(&mut self.target);
        let others = self.others.iter_mut().filter_map(|other| find(other).ok().flatten());
        let nearer = |a: &Sighting, b: &Sighting| length(a.at() - here).total_cmp(&length(b.at() - here));
        others.chain(first.ok().flatten()).min_by(nearer).map_or(first, |nearest| Ok(Some(nearest)))
    }

    fn choose(&self, context: &Context, nearest: &Sighting) -> Vec2 {
        let here = context.at();
        let top = self.settings.speed.min(context.max_speed());
        let speed = top.min(context.motion.speed.max(0.0) + SPEED_IN_HAND).max(1.0);
        let mut threats = [self.threat(context, nearest, speed); MOST_THREATS];
        if !self.others.is_empty() {
            let all = nearest_of(&self.target, &self.others, MOST_THREATS, context);
            threats.iter_mut().zip(&all).for_each(|(threat, seen)| *threat = self.threat(context, seen, speed));
        }
        let count = MOST_THREATS.min(1 + self.others.len());
        let (vantage, region) = (Vantage::new(context, here), self.region.as_ref());
        let chase = Chase { context, region, speed, vantage, threats, count };
        let away = direction_or(here - threats[0].at, context.facing());
        let fan = (0..DIRECTIONS).map(|index| (turned(away, TAU * index as f32 / DIRECTIONS as f32), 0.0));
        let present = self.running.map(|(direction, _)| (direction, LOYALTY * speed));
        let scored = fan.chain(present).map(|(direction, bonus)| (chase.worth(direction) + bonus, direction));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(away, |best| best.1)
    }

    /// What to expect of something, for a car that runs at `speed`.
    fn threat(&self, context: &Context, seen: &Sighting, speed: f32) -> Threat {
        let way = context.at() - seen.at();
        let (distance, its_speed) = (length(way), length(seen.plan_velocity));
        let closing = closing_speed(direction_or(way, context.facing()), context.motion.velocity, its_speed);
        // Never as far as the meeting itself, or a car could find itself behind the point and run at the threat.
        let seconds = (0.5 * distance / closing.max(its_speed).max(f32::EPSILON)).min(self.settings.look_ahead_time)
            * ramp(distance, 0.0, FADE_LENGTHS * context.spec().length);
        let speed = its_speed.max(SETTING_OFF_SHARE * speed - 0.5 * its_speed).min(FASTEST_SHARE * speed);
        Threat { at: predicted(context, seen, seconds), speed }
    }
}

#[derive(Clone, Copy)]
struct Threat {
    at: Vec2,
    speed: f32,
}

/// A chase played through in the mind, against threats that steer for where the car is going.
struct Chase<'a, 'c> {
    context: &'a Context<'c>,
    region: Option<&'a Region>,
    speed: f32,
    /// The first `count` of them, nearest first.
    threats: [Threat; MOST_THREATS],
    count: usize,
    vantage: Vantage<'a, 'c>,
}

/// How far a way out has got.
#[derive(Clone, Copy)]
struct Flight {
    at: Vec2,
    facing: Vec2,
    threats: [Threat; MOST_THREATS],
    time: f32,
    /// The least distance to a threat so far.
    nearest: f32,
}

impl Chase<'_, '_> {
    /// Moves the car by `way` over some seconds, and the threat after it.
    fn play(&self, flight: &mut Flight, way: Vec2, seconds: f32) {
        let steps = (seconds / PLAY_STEP).ceil().max(1.0);
        let (end, stride, step) = (flight.at + way, way / steps, seconds / steps);
        for _ in 0..steps as usize {
            let (from, left) = (flight.at, length(end - flight.at));
            (flight.at, flight.time) = (from + stride, flight.time + step);
            for threat in &mut flight.threats[..self.count] {
                let before = from - threat.at;
                let aim = before + direction_or(way, Vec2::zeros()) * (length(before) * THREAT_LEAD).min(left);
                threat.at += aim * (threat.speed * step / length(aim).max(f32::EPSILON)).min(1.0);
                let passing = Wall { a: before, b: flight.at - threat.at, radius: 0.0 };
                flight.nearest =
                    flight.nearest.min(passing.distance_to(Vec2::zeros()) + DISCOUNT * self.speed * flight.time);
            }
        }
    }

    /// Turns to `direction`, and drives until `time` or until a wall is near.
    fn leg(&self, mut flight: Flight, vantage: &Vantage, direction: Vec2, time: f32) -> Flight {
        let room = TURNING_ROOM * self.context.spec().turning_radius();
        let turning = TURN_TIME * flight.facing.dot(&direction).clamp(-1.0, 1.0).arccosine();
        self.play(&mut flight, Vec2::zeros(), turning);
        let reach = self.speed * (time - flight.time).max(0.0);
        let inside = self
            .region
            .map_or(reach + room, |region| region.run(flight.at, direction, reach + room, self.context.up()));
        let run = (vantage.free_run(direction, inside) - room).max(0.0);
        self.play(&mut flight, direction * run, run / self.speed);
        Flight { facing: direction, ..flight }
    }

    /// How good it is to set off in `direction`, in metres of distance from the threat. In a dead end the car stands
    /// while the threat comes on, which is what makes that a bad way.
    fn worth(&self, direction: Vec2) -> f32 {
        let (at, facing) = (self.context.at(), self.context.facing());
        let start = Flight { at, facing, threats: self.threats, time: 0.0, nearest: f32::MAX };
        let first = self.leg(start, &self.vantage, direction, FIRST_LEG_TIME);
        let vantage = Vantage::new(self.context, first.at);
        let worth = |turn: f32| {
            let mut end = self.leg(first, &vantage, turned(direction, turn), WHOLE_TIME);
            let standing = (WHOLE_TIME - end.time).max(0.0);
            self.play(&mut end, Vec2::zeros(), standing);
            end.nearest
        };
        let least = self.context.spec().length + LEAST_LEG_TIME * self.context.motion.velocity.dot(&direction).max(0.0);
        let is_open = length(first.at - at) > least;
        // No second leg undoes a close pass on the first.
        SECOND_TURNS
            .into_iter()
            .fold(f32::MIN, |best, turn| if best < first.nearest { best.max(worth(turn)) } else { best })
            - if is_open { 0.0 } else { self.speed * WHOLE_TIME }
    }
}

impl Behavior for Evade {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let proposal = self.run(context);
        #[cfg(feature = "navmesh")]
        if self.running.is_none() {
            self.getaway = Getaway::default();
        }
        proposal
    }

    repeats_by!(target, others, region, settings);

    fn shift_origin(&mut self, by: &mut OriginShift) {
        self.target.shift(by);
        self.others.shift(by);
        self.region.shift(by);
        #[cfg(feature = "navmesh")]
        self.getaway.shift(by);
        #[cfg(feature = "roads")]
        self.by_road.shift(by);
    }
}

impl Evade {
    fn run(&mut self, context: &mut Context) -> Proposal {
        let threat = match self.nearest(context) {
            Ok(Some(threat)) => threat,
            Ok(None) => {
                self.running = None;
                return Proposal::NoOpinion;
            }
            Err(why) => return without_threat(why),
        };
        let (distance, trigger) = (length(threat.at() - context.at()), self.settings.trigger);
        let is_chased = threat.plan_velocity.dot(&(context.at() - threat.at())) > CHASING_SPEED * distance;
        let release = if is_chased { RELEASE_WHILE_CHASED } else { RELEASE };
        if distance > trigger * if self.running.is_some() { release } else { 1.0 } {
            self.running = None;
            return Proposal::NoOpinion;
        }
        context.mind.is_fleeing = true;
        let urgency = alarm(distance, trigger).max(LEAST_URGENCY);
        #[cfg(any(feature = "navmesh", feature = "roads"))]
        if let Some(proposal) = self.take_to_the_streets(context) {
            self.running = Some((context.facing(), 0.0));
            return if let Proposal::Drive(intent) = proposal { intent.with_urgency(urgency).into() } else { proposal };
        }
        let (direction, left) = match self.running {
            Some((direction, left)) if left > 0.0 && !context.mind.custody.is_regained() => (direction, left),
            _ if context.afford(CHOICE_WORK) => (self.choose(context, &threat), CHOICE_INTERVAL),
            Some((direction, _)) => (direction, 0.0),
            None => (direction_or(context.at() - threat.at(), context.facing()), 0.0),
        };
        self.running = Some((direction, left - context.step()));
        context.heading_for(direction, self.settings.speed).with_urgency(urgency).into()
    }

    /// By the roads if there are some, or else by the navmesh.
    #[cfg(any(feature = "navmesh", feature = "roads"))]
    fn take_to_the_streets(&mut self, context: &mut Context) -> Option<Proposal> {
        let threats = |context: &Context| nearest_of(&self.target, &self.others, MOST_IN_STREETS, context);
        if self.region.is_some() {
            return None;
        }
        #[cfg(feature = "roads")]
        if let Some(proposal) = self.by_road.flee(threats, self.settings.speed, context) {
            #[cfg(feature = "navmesh")]
            std::mem::take(&mut self.getaway);
            return Some(proposal);
        }
        #[cfg(feature = "navmesh")]
        return self.getaway.advance(threats, self.settings.speed, context);
        #[cfg(not(feature = "navmesh"))]
        None
    }
}

/// Up to `count` of the threats, nearest first.
fn nearest_of(first: &Tracked, others: &[Tracked], count: usize, context: &Context) -> Vec<Sighting> {
    let mut all: Vec<_> = others.iter().chain([first]).filter_map(|threat| context.locate(threat.get())).collect();
    all.sort_by(|a, b| length(a.at() - context.at()).total_cmp(&length(b.at() - context.at())));
    all.truncate(count);
    all
}
