use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::aiming::{direction_or, ramp, turned};
use super::flee::alarm;
use super::pursue::{SPEED_IN_HAND, closing_speed, predicted};
use super::sight::free_run;
use super::tracked::{Tracked, without_threat};
use super::{FARTHEST, FLAT_OUT};
use crate::behavior::{Behavior, Context, Proposal, Sighting, Target};
use crate::geometry::{Vec2, length};

/// Once it is running, it runs until the threat is this many times the trigger distance away.
const RELEASE: f32 = 1.3;
/// The prediction is whole from this many lengths away.
const FADE_LENGTHS: f32 = 4.0;
/// The way out is chosen afresh this often, in seconds, from this many directions.
const CHOICE_INTERVAL: f32 = 0.4;
const DIRECTIONS: usize = 20;
/// A way out is two straight legs, each of at most this many seconds. The second turns by one of these radians.
const LEG_TIME: f32 = 5.0;
const SECOND_TURNS: [f32; 7] = [0.0, 0.8, -0.8, 1.6, -1.6, 2.3, -2.3];
/// A leg ends this many turning radii short of a wall.
const TURNING_ROOM: f32 = 2.5;
/// The seconds that are lost for each radian of a turn.
const TURN_TIME: f32 = 0.7;
/// The threat is taken to do at least this share of the car's own speed, and at most this share: against a faster
/// one every way would look equally lost.
const THREAT_SPEED_SHARES: (f32, f32) = (0.4, 0.9);
/// The weight of the lead at the end of a way, beside the least lead along it.
const FINAL_WEIGHT: f32 = 0.5;
/// The present way is kept unless another is better by this many seconds of travel.
const LOYALTY: f32 = 0.25;
/// The least urgency while it runs.
const LEAST_URGENCY: f32 = 0.2;

/// Keeps away from where a threat is going to be, by ways that lead on and not into corners. Beyond the trigger
/// distance it has no opinion.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evade {
    target: Tracked,
    #[serde(default)]
    settings: EvadeSettings,
    /// The direction that it is running in, and the seconds until it chooses again.
    #[serde(skip)]
    running: Option<(Vec2, f32)>,
}

settings_of!(Evade {
    /// The most speed, in m/s. By default only the driver limits it.
    speed: f32 = FLAT_OUT, 0.0..=FLAT_OUT;
    /// It starts to run when the threat is within this many metres, and stops at 1.3 times that.
    trigger: f32 = 60.0, 0.1..=FARTHEST;
    /// The furthest ahead that it predicts, in seconds. At 0 it runs from the threat itself.
    look_ahead: f32 = 1.5, 0.0..=600.0;
});
target_of!(Evade);

impl Evade {
    /// Orders to keep away from `target`.
    pub fn new(target: impl Into<Target>) -> Self {
        Self { target: Tracked::new(target), settings: EvadeSettings::default(), running: None }
    }

    fn choose(&self, context: &Context, threat: &Sighting) -> Vec2 {
        let (here, facing, way) = (context.at(), context.facing(), context.at() - threat.at());
        let (distance, threat_speed) = (length(way), length(threat.plan_velocity));
        let top = self.settings.speed.min(context.max_speed());
        let speed = top.min(context.motion.speed.max(0.0) + SPEED_IN_HAND).max(1.0);
        let closing = closing_speed(direction_or(way, facing), context.motion.velocity, threat_speed);
        // Never as far as the meeting itself, or a car could find itself behind the point and run at the threat.
        let seconds = (0.5 * distance / closing.max(threat_speed).max(f32::EPSILON)).min(self.settings.look_ahead)
            * ramp(distance, 0.0, FADE_LENGTHS * context.spec().length);
        let chase = Chase {
            context,
            speed,
            threat: predicted(context, threat, seconds),
            threat_speed: threat_speed.clamp(THREAT_SPEED_SHARES.0 * speed, THREAT_SPEED_SHARES.1 * speed),
        };
        let away = direction_or(here - chase.threat, facing);
        let fan = (0..DIRECTIONS).map(|index| (turned(away, TAU * index as f32 / DIRECTIONS as f32), 0.0));
        let present = self.running.map(|(direction, _)| (direction, LOYALTY * speed));
        let scored = fan.chain(present).map(|(direction, bonus)| (chase.worth(direction) + bonus, direction));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(away, |best| best.1)
    }
}

/// The race between the car and a threat that may go any way.
struct Chase<'a, 'c> {
    context: &'a Context<'c>,
    speed: f32,
    threat: Vec2,
    threat_speed: f32,
}

/// How far a way out has got.
#[derive(Clone, Copy)]
struct Flight {
    at: Vec2,
    facing: Vec2,
    time: f32,
    /// The least lead so far.
    lead: f32,
}

impl Chase<'_, '_> {
    /// The metres by which the car is out of the threat's reach at a place and time.
    fn lead(&self, at: Vec2, time: f32) -> f32 {
        length(at - self.threat) - self.threat_speed * time
    }

    /// Turns to `direction`, and drives for at most `seconds`.
    fn leg(&self, from: Flight, direction: Vec2, seconds: f32) -> Flight {
        const SAMPLES: [f32; 5] = [0.0, 0.15, 0.35, 0.65, 1.0];
        let room = TURNING_ROOM * self.context.spec().turning_radius();
        let start = from.time + TURN_TIME * from.facing.dot(&direction).clamp(-1.0, 1.0).acos();
        let reach = self.speed * (from.time + seconds - start).max(0.0);
        let run = (free_run(self.context, from.at, direction, reach + room) - room).max(0.0);
        let lead_at = |share: f32| self.lead(from.at + direction * (run * share), start + run * share / self.speed);
        let lead = SAMPLES.map(lead_at).into_iter().fold(from.lead, f32::min);
        Flight { at: from.at + direction * run, facing: direction, time: start + run / self.speed, lead }
    }

    /// How good it is to set off in `direction`, in metres of lead. In a dead end the car stands while the threat
    /// comes on, which is what makes that a bad way.
    fn worth(&self, direction: Vec2) -> f32 {
        let start = Flight { at: self.context.at(), facing: self.context.facing(), time: 0.0, lead: f32::MAX };
        let first = self.leg(start, direction, LEG_TIME);
        let worth = |turn: f32| {
            let end = self.leg(first, turned(direction, turn), 2.0 * LEG_TIME - first.time);
            let last = self.lead(end.at, 2.0 * LEG_TIME);
            end.lead.min(last) + FINAL_WEIGHT * last
        };
        // A first leg of no length is only a way of putting the turn off.
        let is_open = length(first.at - start.at) > self.context.spec().length;
        SECOND_TURNS.map(worth).into_iter().fold(f32::MIN, f32::max) - if is_open { 0.0 } else { self.speed * LEG_TIME }
    }
}

impl Behavior for Evade {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let threat = match self.target.find(context) {
            Ok(threat) => threat,
            Err(why) => return without_threat(why),
        };
        let (distance, trigger) = (length(threat.at() - context.at()), self.settings.trigger);
        if distance > trigger * if self.running.is_some() { RELEASE } else { 1.0 } {
            self.running = None;
            return Proposal::NoOpinion;
        }
        let (direction, left) = match self.running {
            Some((direction, left)) if left > 0.0 && !context.mind.displaced => (direction, left),
            _ => (self.choose(context, &threat), CHOICE_INTERVAL),
        };
        self.running = Some((direction, left - context.step()));
        context
            .heading_for(direction, self.settings.speed)
            .with_urgency(alarm(distance, trigger).max(LEAST_URGENCY))
            .into()
    }

    repeats_by!(target, settings);
}
