//! The snapshot of all that moves, which drivers read while they decide.

use super::grid::Grid;
use super::{Claim, Ring, Trajectory};
use crate::geometry::{Area, Pose, Rect, Up, Vec2, length};
use crate::scene::{Body, BodyId, Scene};

/// A body is extrapolated this many seconds ahead, in this many steps.
const PREDICTION_TIME: f32 = 4.0;
const PREDICTION_STEPS: usize = 10;
/// A body that turns is expected to keep this share of its turning from step to step.
const TURN_DECAY: f32 = 0.75;
/// The hardest that a body is expected to brake, in m/s².
const BODY_BRAKING: f32 = 10.0;
/// Slower than this many m/s, a car is standing.
const STANDING_SPEED: f32 = 0.2;

/// Names a driver. Once the driver is removed the id stays invalid, even when its place is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct DriverId {
    pub(crate) slot: u32,
    pub(crate) generation: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// An empty slot, or a car whose state is not known.
    #[default]
    Absent,
    /// It publishes its trajectory, and gives way when it should.
    Cooperating,
    /// It moves as it pleases: a body, or a car in a player's hands.
    Heedless,
    /// It has no wish to move.
    Parked,
}

/// A car or a moving body, as others see it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Actor {
    pub role: Role,
    pub driver: Option<DriverId>,
    pub body_id: Option<BodyId>,
    /// Its footprint, facing as its nose does.
    pub body: Rect,
    /// The heights of its wheels and its roof.
    pub low: f32,
    pub high: f32,
    pub velocity: Vec2,
    pub speed: f32,
    /// Its hardest braking, in m/s².
    pub braking: f32,
    /// The seconds that may pass before it acts on something new.
    pub reaction: f32,
    pub turning_radius: f32,
    pub priority: i32,
    pub tag: u64,
    /// Seconds since it last moved.
    pub standing: f32,
    /// Seconds for which it has been kept waiting, which fade as it gets on. Creeping does not clear them.
    pub delayed: f32,
    /// 1 if it keeps to the left, and -1 if to the right.
    pub side: f32,
    /// Where it means to go, and how many metres of that it has done.
    pub trajectory: Trajectory,
    pub travelled: f32,
    /// How far along its trajectory something else makes it stop.
    pub hold: f32,
    /// The actor that it is stopping for.
    pub waits_for: Option<DriverId>,
    /// How far it means to be to the left of its line.
    pub shift: f32,
    /// The ground that the rest of its manoeuvre needs.
    pub elbow_room: Option<Rect>,
    pub ring: Option<Ring>,
    pub claim: Option<Claim>,
}

impl Actor {
    /// Brings it into the cache; see `Driver::warm`.
    #[inline]
    pub fn warm(&self) {
        let Self { role, body, speed, delayed, trajectory, waits_for, elbow_room, driver, .. } = self;
        std::hint::black_box((*role, body.half.x, *speed, *delayed, trajectory.hull.half.x, trajectory.area.min.x));
        std::hint::black_box((waits_for.is_some(), elbow_room.is_some(), driver.is_some()));
    }

    pub fn is_standing(&self) -> bool {
        self.speed < STANDING_SPEED
    }

    pub fn braking_distance(&self) -> f32 {
        0.5 * self.speed * self.speed / self.braking
    }

    /// The distance that it covers before it can be at rest, if something new turns up.
    pub fn stopping_distance(&self) -> f32 {
        self.speed * self.reaction + self.braking_distance()
    }

    /// Sets its trajectory to carry on as it is going.
    pub fn extrapolate(&mut self, yaw_rate: f32) {
        (self.travelled, self.hold, self.waits_for, self.shift) = (0.0, f32::INFINITY, None, 0.0);
        (self.ring, self.claim, self.elbow_room) = (None, None, None);
        if self.is_standing() {
            return self.trajectory.stand(&self.body, self.low);
        }
        let mut pose = Pose { at: self.body.centre.at, facing: self.velocity / self.speed };
        let askew = pose.local_direction(self.body.centre.facing).abs();
        self.trajectory.begin(Vec2::new(self.body.half.dot(&askew), self.body.half.dot(&askew.yx())));
        // Only what points the way that it goes is steering; anything else is just spinning.
        let steers = askew.x > 0.95;
        let most = BODY_BRAKING / (self.speed * self.speed);
        let mut curvature = if steers { (yaw_rate / self.speed).clamp(-most, most) } else { 0.0 };
        let interval = PREDICTION_TIME.max(self.speed / BODY_BRAKING) / PREDICTION_STEPS as f32;
        for step in 0..=PREDICTION_STEPS {
            let time = step as f32 * interval;
            self.trajectory.push(pose, time * self.speed, time, self.low);
            pose = pose.rolled(interval * self.speed, curvature);
            curvature *= TURN_DECAY;
        }
        self.trajectory.seal();
    }

    fn mirror(&mut self, body: &Body, up: Up) {
        (self.role, self.driver, self.body_id) = (Role::Heedless, None, Some(body.id()));
        (self.body, self.low, self.high) = body.shadow(up);
        self.velocity = up.plan(body.velocity()).xy();
        (self.speed, self.braking) = (length(self.velocity), BODY_BRAKING);
        self.extrapolate(up.plan(body.angular_velocity()).z);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Traffic {
    /// One for each driver's slot, and then the moving bodies.
    pub actors: Vec<Actor>,
    /// The area that each actor's trajectory covers, apart from the actors so that it stays in cache.
    areas: Vec<Area>,
    /// The furthest that any area reaches from its actor, along each axis.
    reach: Vec2,
    grid: Grid,
}

impl Traffic {
    pub fn driver(&self, id: DriverId) -> Option<&Actor> {
        self.actors.get(id.slot as usize).filter(|actor| actor.driver == Some(id) && actor.role != Role::Absent)
    }

    /// Takes in the scene's moving bodies after the first `drivers` actors, and indexes them all.
    pub fn index(&mut self, drivers: usize, scene: &dyn Scene, up: Up) {
        let mut count = drivers;
        scene.moving_bodies(&mut |body| {
            if body.is_sane() {
                count += 1;
                self.actors.resize_with(self.actors.len().max(count), Actor::default);
                self.actors[count - 1].mirror(&body, up);
            }
        });
        self.actors[count..].iter_mut().for_each(|spare| spare.role = Role::Absent);
        self.areas.resize(count, Area::EMPTY);
        let mut reach = Vec2::zeros();
        let present =
            self.actors.iter().zip(&mut self.areas).enumerate().filter(|(_, (actor, _))| actor.role != Role::Absent);
        self.grid.rebuild(present.map(|(index, (actor, area))| {
            let at = actor.body.centre.at;
            *area = actor.trajectory.area.joined(&actor.elbow_room.unwrap_or(actor.body).area());
            reach = Vec2::new(
                reach.x.max(area.max.x - at.x).max(at.x - area.min.x),
                reach.y.max(area.max.y - at.y).max(at.y - area.min.y),
            );
            (index, at)
        }));
        self.reach = reach;
    }

    /// Visits, by index, each actor that is in `area` or means to enter it.
    #[inline]
    pub fn crossing(&self, area: &Area, mut visit: impl FnMut(usize)) {
        let wide = Area { min: area.min - self.reach, max: area.max + self.reach };
        self.grid.visit(&wide, |index| {
            if self.areas[index].overlaps(area) {
                visit(index);
            }
        });
    }

    /// Visits each actor whose centre is within `range` metres of `at`.
    pub fn within<'a>(&'a self, at: Vec2, range: f32, mut visit: impl FnMut(&'a Actor)) {
        self.grid.visit(&Area::around([at]).grown(range), |index| {
            if length(self.actors[index].body.centre.at - at) <= range {
                visit(&self.actors[index]);
            }
        });
    }
}
