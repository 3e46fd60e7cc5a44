//! A far car moves along its claim with no physics, and its driver decides a few times a second.

use super::{Driver, GOLDEN_RATIO};
use crate::context::Status;
use crate::geometry::{Maths, Up, Vec2, Vec3, left_of, length};
use crate::scene::{Footing, Prober, Ray, Scene};
use crate::traffic::Actor;
use crate::vehicle::VehicleState;

/// The seconds from one decision to the next.
const INTERVAL: f32 = 0.5;
/// Or this many while its own orders have it pause, below this many m/s for a sedan: each pause would gain half a beat.
const PAUSING: (f32, f32) = (0.1, 1.0);
/// The speed to make for is found in this many halvings.
const HALVINGS: usize = 6;
/// A car may leave its physics while it slides, rises and falls by less than this many m/s for a sedan, and its roof
/// is within this cosine of the vertical.
const SETTLED: (f32, f32) = (0.5, 0.8);
/// Its wheels are taken to be this share of the way out to the corners of its footprint.
const WHEEL_SHARE: f32 = 0.7;

/// How it moves from its last decision on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Glide {
    since: f64,
    /// The seconds until its next decision.
    pub lasts: f32,
    /// In m/s and m/s², for at most so many metres.
    speed: f32,
    gaining: f32,
    most: f32,
    /// It has come to a wall, or to where there is no ground.
    is_stopped_short: bool,
}

impl Driver {
    /// Whether all that it is doing can be done without physics.
    pub(in crate::driver) fn can_glide(&self) -> bool {
        let (motion, slight) = (&self.motion, SETTLED.0 * self.core.ability.speed_scale);
        let is_plain = |intent: &crate::Intent| {
            intent.gear() > 0.0 && !intent.is_pivot() && intent.course.as_ref().is_none_or(|course| !course.line.exact)
        };
        let is_settled = motion.grounded
            && motion.roof.z > SETTLED.1
            && motion.speed > -slight
            && motion.slide.abs().max(motion.swing.abs() * f32::from(motion.speed < slight)) < slight
            && motion.velocity.push(motion.rise).dot(&motion.roof).abs() < slight;
        is_settled
            && self.intent.as_ref().is_none_or(is_plain)
            && self.manual.is_none()
            && self.trailers.is_empty()
            && self.mind.observer.carrier.is_none()
            && !matches!(self.status, Status::Faulted(_) | Status::Overturned | Status::Lost | Status::Recovering)
            && !(self.mind.terrain.has_loose_things || self.scout.has_gap() || self.recovery.is_shoving())
            && !self.avoider.is_too_late_for_a_wall(motion.speed.powi(2) / (2.0 * self.core.ability.full_braking))
            && self.glide.as_ref().is_none_or(|glide| !glide.is_stopped_short)
    }

    /// Leaves its physics at `time`. It decides again in the next tick.
    pub(in crate::driver) fn go_far(&mut self, time: f64) {
        let glide = Glide { since: time, speed: self.motion.speed.max(0.0), most: f32::INFINITY, ..Glide::default() };
        (self.glide, self.mind.is_far, self.avoider.lull) = (Some(Box::new(glide)), true, INTERVAL);
        self.wake();
    }

    /// Takes up its physics again, in the state that it has come to by `time`.
    pub(in crate::driver) fn come_near(&mut self, actor: &mut Actor, scene: &dyn Scene, (up, time): (Up, f64)) {
        self.glide_on(actor, scene, (up, time), true);
        self.stop_gliding();
    }

    pub(crate) fn stop_gliding(&mut self) {
        (self.glide, self.mind.is_far, self.avoider.lull) = (None, false, 0.0);
        self.core.known.feel.interrupt();
        self.avoider.look_again();
        self.wake();
    }

    /// The time of its next decision, if it is far.
    pub(in crate::driver) fn sleeps_until(&self) -> f64 {
        self.glide.as_ref().map_or(0.0, |glide| glide.since + f64::from(glide.lasts))
    }

    /// Moves its car on to `time`. If it `is_landing`, all four wheels are put on the ground.
    pub(super) fn glide_on(&mut self, actor: &mut Actor, scene: &dyn Scene, (up, time): (Up, f64), is_landing: bool) {
        let Some(glide) = self.glide.as_deref().copied() else { return };
        let (spec, way, elapsed) = (&self.core.spec, &actor.trajectory, (time - glide.since) as f32);
        let moving = if glide.gaining < 0.0 { elapsed.min(-glide.speed / glide.gaining) } else { elapsed };
        let metres = moving * (glide.speed + 0.5 * glide.gaining * moving);
        let most = glide.most.min(way.last().distance - actor.travelled).max(0.0);
        let speed = if metres <= most { (glide.speed + glide.gaining * moving).max(0.0) } else { 0.0 };
        let prober = Prober::new(scene, up, spec, self.observer());
        let wall = self.wall_within(metres.min(most), actor, &prober);
        let along = actor.travelled + wall.unwrap_or(metres.min(most));
        let centre = if along > actor.travelled { way.pose_at(along) } else { actor.body.centre };
        let mut ground = Footing::level(centre.at.push(self.motion.centre.z));
        let mut is_groundless = false;
        if self.mind.terrain.is_uneven {
            let came = along - actor.travelled;
            let feel =
                |at: Vec2| prober.cast(at.push(ground.at.z + self.motion.climb * came), spec.height + 0.5 * came);
            let reach = 0.5 * WHEEL_SHARE * Vec2::new(spec.length, spec.width);
            let wheel = |ahead: f32, left: f32| Some(feel(centre.offset(ahead * reach.x, left * reach.y))?.at.z);
            let on_wheels = || {
                let [a, b, c, d] = [wheel(1.0, 1.0)?, wheel(1.0, -1.0)?, wheel(-1.0, 1.0)?, wheel(-1.0, -1.0)?];
                let gradient =
                    centre.facing * (a + b - c - d) / reach.x + left_of(centre.facing) * (a + c - b - d) / reach.y;
                Some(Footing { at: centre.at.push(0.25 * (a + b + c + d)), gradient: 0.25 * gradient })
            };
            let found = is_landing.then(on_wheels).flatten().or_else(|| feel(centre.at));
            (ground, is_groundless) = (found.unwrap_or(ground), found.is_none());
        }
        let forward = centre.facing.push(ground.gradient.dot(&centre.facing)).normalize();
        let roof = Vec3::new(-ground.gradient.x, -ground.gradient.y, 1.0).normalize();
        let (yaw_rate, axle_to_centre) = (speed * way.bend_at(along), spec.axle_to_centre());
        let velocity = forward * speed + roof.cross(&forward) * (yaw_rate * axle_to_centre);
        self.state = VehicleState::new(up.world(ground.at), up.world(forward), up.world(roof))
            .with_velocity(up.world(velocity))
            .with_angular_velocity(up.world(roof * yaw_rate));
        self.move_on(actor, (centre, ground.at.z), velocity.xy(), axle_to_centre);
        (actor.travelled, self.rest.elapsed) = (along, self.rest.elapsed + elapsed);
        // Each keeps its own beat, so that as many decide in every tick.
        let phase = f64::from((self.mind.id.slot as f32 * GOLDEN_RATIO).fract() * INTERVAL);
        self.avoider.lull = INTERVAL - ((time + phase) % f64::from(INTERVAL)) as f32 * (1.0 - f32::EPSILON);
        let is_stopped_short = is_groundless || wall.is_some();
        self.glide
            .iter_mut()
            .for_each(|glide| **glide = Glide { since: time, speed, is_stopped_short, ..Glide::default() });
        self.core.let_go();
        self.core.known.feel.interrupt();
    }

    /// How far its nose gets, if something has been built within the `metres` that it found clear when it last looked.
    fn wall_within(&self, metres: f32, actor: &Actor, prober: &Prober) -> Option<f32> {
        if metres <= 0.0 || !self.avoider.settings.obstacles {
            return None;
        }
        let (spec, end) = (prober.spec, actor.trajectory.pose_at(actor.travelled + metres));
        let from = actor.body.centre.at.push(self.motion.centre.z + spec.max_step.midpoint(spec.height));
        let way = end.offset(0.5 * spec.length, 0.0) - from.xy();
        let way = way.push(self.motion.climb * length(way));
        let hit = prober.ray(Ray::new(prober.up.world(from), prober.up.world(way.normalize()), way.norm()))?;
        let is_wall = prober.up.plan(hit.normal()).z.abs() < prober.steepest.cosine();
        is_wall.then(|| (hit.distance() - 0.5 * spec.length).clamp(0.0, metres))
    }

    /// Works out how its car moves until it next decides: as near to what it is allowed as engine and brakes can get.
    pub(super) fn plan_glide(&mut self) {
        let is_on_road = self.is_on_road();
        let (Some(glide), core, motion, avoider) = (&mut self.glide, &self.core, &self.motion, &self.avoider) else {
            return;
        };
        let (speed, seconds, ability) = (glide.speed, avoider.lull, &core.ability);
        let stop = self.intent.as_ref().map_or(f32::INFINITY, |intent| intent.stop);
        glide.most = avoider.claim().min(stop.max(0.5 * speed * speed / ability.full_braking));
        let is_pausing = speed < PAUSING.1 * ability.speed_scale
            && self.mind.hindrance.is_none()
            && !(self.status.is_finished() || self.status == Status::Planning || is_on_road);
        glide.lasts = match () {
            () if !self.slowed.is_empty() => 0.0,
            () if is_pausing => seconds.min(PAUSING.0),
            () => seconds,
        };
        let Some(intent) = &self.intent else { return glide.gaining = -ability.full_braking };
        let allowed = |then: f32| {
            let after = (seconds, 0.5 * (speed + then) * seconds);
            core.allowed_after(intent, after).min(avoider.allowed_after(core, motion, after))
        };
        let mut slowest = (speed - ability.full_braking * seconds).max(0.0);
        let mut fastest = (speed + (core.model().push(speed) - ability.gravity * motion.climb) * seconds).max(slowest);
        // The faster it goes, the less it is allowed afterwards.
        slowest = allowed(fastest).clamp(slowest, fastest);
        fastest = allowed(slowest).clamp(slowest, fastest);
        for _ in (0..HALVINGS).take_while(move |_| fastest > slowest) {
            let middle = slowest.midpoint(fastest);
            *if allowed(middle) >= middle { &mut slowest } else { &mut fastest } = middle;
        }
        glide.gaining = (slowest - speed) / seconds;
    }
}
