//! What moves, and how. A game that puts things in their places gives Rapier no velocity, so poses are compared too.

use std::collections::BTreeMap;

use rapier3d::math::{Pose, Vector as Vec3};
use rapier3d::parry::bounding_volume::Aabb;

use super::WorldView;
use super::owners::CarBodies;
use super::things::{Thing, id_of, pose_of};
use crate::geometry::Vector;
use crate::scene::{Body, BodyId};

/// A thing of which no point is faster than this many m/s is sensed by its true shape, as if at rest.
const RESTING_SPEED: f32 = 0.2;
/// Every collider is looked at once in this many ticks, but with at least and at most this many in each.
const PATROL_TICKS: usize = 30;
const PATROL: (usize, usize) = (16, 1024);
/// It tells places apart to this many metres, which is more than a shift of the origin rounds them by.
const PATROL_GRAIN: f64 = 1.0 / 128.0;
/// Moves that are more than this many seconds apart are separate jumps, and no motion.
const LONGEST_PAUSE: f32 = 0.3;
/// So is one that changes a thing's velocity by more than this many m/s.
const JUMP_SPEED: f32 = 25.0;
/// Measured motion is averaged over this many seconds, since a game's frames do not keep time with its ticks.
const SMOOTHING_TIME: f32 = 0.1;
/// Rapier's own velocity stands if the measured one is within this share of it, and this many m/s or rad/s.
const AGREEMENT: (f32, f32) = (0.1, 0.02);
/// A thing that has been still for this many seconds is left to the patrol.
const WATCHING_TIME: f32 = 2.0;

/// The motion of a rigid thing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Twist {
    /// A point of it, and that point's velocity.
    pub centre: Vec3,
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Twist {
    /// As Rapier has it.
    pub fn stated(thing: Thing) -> Self {
        match thing.body() {
            Some(body) => Self { centre: body.center_of_mass(), linear: body.linvel(), angular: body.angvel() },
            None => Self { centre: thing.pose().translation, ..Self::default() },
        }
    }

    /// What takes a thing whose `centre` is now there from one pose to another in so many seconds.
    fn between(from: &Pose, to: &Pose, centre: Vec3, seconds: f32) -> Self {
        let turn = to.rotation * from.rotation.inverse();
        let angular = 2.0 * turn.xyz() * turn.w.signum() / seconds;
        let arm = centre - to.translation;
        Self { centre, linear: (to.translation - from.translation + arm - turn.inverse() * arm) / seconds, angular }
    }

    #[inline]
    pub fn at(&self, point: Vec3) -> Vec3 {
        self.linear + self.angular.cross(point - self.centre)
    }

    fn is_none(&self) -> bool {
        self.linear == Vec3::ZERO && self.angular == Vec3::ZERO
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let near = |a: Vec3, b: Vec3| a.distance(b) <= AGREEMENT.0 * a.length() + AGREEMENT.1;
        near(self.linear, other.linear) && near(self.angular, other.angular)
    }

    fn is_brisk(&self, thing: Thing, world: &WorldView) -> bool {
        let reach = || thing.extent(world).map_or(0.0, |extent| extent.mins.abs().max(extent.maxs.abs()).length());
        let spin = self.angular.length();
        self.linear.length().max(spin) > RESTING_SPEED || spin > 0.0 && spin * reach() > RESTING_SPEED
    }

    /// The box `extent` at `pose`, moving with this.
    pub fn body(&self, id: BodyId, pose: &Pose, extent: Aabb) -> Body {
        let centre = *pose * extent.center();
        Body::new(id, Vector::from(centre), extent.extents())
            .with_rotation(pose.rotation)
            .with_velocity(self.at(centre))
            .with_angular_velocity(self.angular)
    }
}

/// The successive poses of one thing.
#[derive(Clone, Debug)]
struct Track {
    pose: Pose,
    /// Seconds since it last moved, and between its last two moves.
    still: f32,
    interval: f32,
    /// What its last move alone came to, and what it is believed to be doing.
    last: Option<Twist>,
    believed: Option<Twist>,
}

impl Track {
    fn new(pose: Pose) -> Self {
        Self { pose, still: LONGEST_PAUSE, interval: 0.0, last: None, believed: None }
    }

    /// Takes in a thing's pose, `elapsed` seconds after the last.
    fn follow(&mut self, thing: Thing, elapsed: f32) -> Twist {
        let (pose, stated) = (*thing.pose(), Twist::stated(thing));
        self.still += elapsed;
        if pose != self.pose && self.still > 0.0 {
            let is_motion = self.still <= LONGEST_PAUSE.max(1.5 * elapsed);
            let last = is_motion.then(|| Twist::between(&self.pose, &pose, stated.centre, self.still));
            let is_steady =
                |now: &Twist| now.linear.distance(self.last.map_or(Vec3::ZERO, |last| last.linear)) < JUMP_SPEED;
            if let Some(now) = last.filter(is_steady) {
                let (before, share) = (self.believed.unwrap_or(now), (self.still / SMOOTHING_TIME).min(1.0));
                let (linear, angular) =
                    (before.linear.lerp(now.linear, share), before.angular.lerp(now.angular, share));
                self.believed = Some(Twist { linear, angular, ..now });
            }
            (self.pose, self.interval, self.still, self.last) = (pose, self.still.min(LONGEST_PAUSE), 0.0, last);
        } else if self.still > 2.0 * self.interval {
            (self.last, self.believed) = (None, None);
        }
        match (self.believed, self.last) {
            (Some(believed), Some(last)) if !last.agrees_with(&stated) => Twist { centre: stated.centre, ..believed },
            _ => stated,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Movers {
    /// All that is not quite still in this tick, by id, and whether it is too fast to be taken as at rest.
    astir: Vec<(BodyId, Twist, bool)>,
    /// Those that are, in the order in which they were found.
    brisk: Vec<(BodyId, Twist)>,
    tracks: BTreeMap<BodyId, Track>,
    /// By the collider's index: what stands for its pose when the patrol last passed, or 0.
    seen: Vec<u32>,
    cursor: usize,
    /// All shifts of the origin together.
    shifted: nalgebra::Vector3<f64>,
    /// The length of the last tick.
    elapsed: f32,
    /// The world has had dynamic bodies that are no cars.
    pub has_seen_loose_things: bool,
}

impl Movers {
    /// Looks at the world once a tick.
    pub fn update(&mut self, world: &WorldView, cars: &CarBodies) {
        self.astir.clear();
        self.brisk.clear();
        self.patrol(world, cars);
        for handle in world.islands.active_bodies().filter(|&handle| !cars.contains(handle)) {
            let Some(body) = world.bodies.get(handle) else { continue };
            self.has_seen_loose_things |= body.is_dynamic();
            if body.is_kinematic() {
                self.tracks.entry(handle.into()).or_insert_with(|| Track::new(*body.position()));
            } else if !self.tracks.contains_key(&handle.into()) {
                self.note(handle.into(), Thing::Body(body), Twist::stated(Thing::Body(body)), world);
            }
        }
        let (mut tracks, elapsed) = (std::mem::take(&mut self.tracks), self.elapsed);
        tracks.retain(|&id, track| {
            let Some(thing) = Thing::find(id, world).filter(|_| !cars.contains(id.into())) else { return false };
            self.note(id, thing, track.follow(thing, elapsed), world);
            track.still < WATCHING_TIME || thing.body().is_some_and(|body| body.is_kinematic() && !body.is_sleeping())
        });
        self.astir.sort_by_key(|entry| entry.0);
        (self.tracks, self.elapsed) = (tracks, if world.has_step() { world.step } else { 0.0 });
    }

    fn note(&mut self, id: BodyId, thing: Thing, twist: Twist, world: &WorldView) {
        if !twist.is_none() {
            let is_brisk = twist.is_brisk(thing, world);
            self.astir.push((id, twist, is_brisk));
            self.brisk.extend(is_brisk.then_some((id, twist)));
        }
    }

    /// Finds what is being moved with nothing to show for it in Rapier's own lists.
    fn patrol(&mut self, world: &WorldView, cars: &CarBodies) {
        let count = world.colliders.len();
        if self.seen.len() < count {
            self.seen.resize(count, 0);
        }
        // Where slots have been freed, the last colliders lie beyond the count.
        while world.colliders.get_unknown_gen(self.seen.len() as u32).is_some() {
            self.seen.push(0);
        }
        for _ in 0..(self.seen.len() / PATROL_TICKS).clamp(PATROL.0, PATROL.1).min(self.seen.len()) {
            self.cursor = if self.cursor + 1 < self.seen.len() { self.cursor + 1 } else { 0 };
            let found = world.colliders.get_unknown_gen(self.cursor as u32);
            let Some((collider, handle)) = found.filter(|(collider, _)| !cars.holds(collider)) else { continue };
            let Pose { translation, rotation, .. } = pose_of(collider, world.bodies);
            let cell = (Vector::from(translation).cast::<f64>() - self.shifted) / PATROL_GRAIN;
            let numbers = cell.iter().map(|&x| x.round() as i64 as u32).chain(rotation.to_array().map(f32::to_bits));
            let print =
                numbers.fold(0, |print: u32, number| (print ^ number).wrapping_mul(0x9E37_79B1).rotate_left(15)) | 1;
            let (id, before) = (id_of(handle, collider), std::mem::replace(&mut self.seen[self.cursor], print));
            if before == 0 {
                self.has_seen_loose_things |= world.bodies.get(id.into()).is_some_and(|body| body.is_dynamic());
            } else if before != print {
                let is_unexplained = |thing: &Thing| Twist::stated(*thing).linear.length() < RESTING_SPEED;
                if let Some(thing) = Thing::find(id, world).filter(is_unexplained) {
                    self.tracks.entry(id).or_insert_with(|| Track::new(*thing.pose()));
                }
            }
        }
    }

    #[inline]
    fn find(&self, id: BodyId) -> Option<&(BodyId, Twist, bool)> {
        self.astir.binary_search_by_key(&id, |entry| entry.0).ok().map(|index| &self.astir[index])
    }

    pub fn are_none(&self) -> bool {
        self.astir.is_empty()
    }

    pub fn twist_of(&self, id: BodyId) -> Option<Twist> {
        self.find(id).map(|entry| entry.1)
    }

    /// Whether it is traffic, and not scenery.
    #[inline]
    pub fn is_moving(&self, id: BodyId) -> bool {
        self.find(id).is_some_and(|entry| entry.2)
    }

    pub fn moving(&self) -> impl Iterator<Item = (BodyId, Twist)> {
        self.brisk.iter().copied()
    }

    /// What the game has put somewhere else since the last tick.
    #[cfg(feature = "navmesh")]
    pub fn placed(&self) -> impl Iterator<Item = BodyId> {
        self.tracks.iter().filter(|(_, track)| track.still == 0.0).map(|(&id, _)| id)
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.shifted += Vector::from(offset).cast::<f64>();
        self.tracks.values_mut().for_each(|track| track.pose.translation += offset);
    }
}
