//! A world with a floor, a fleet, and a referee that notices any contact.

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{Behavior, DriverId, Event, FollowPath, Path, Point, Status, Up};

pub struct Rig {
    pub world: PhysicsWorld,
    pub fleet: Fleet,
    pub events: Vec<Event>,
    /// When anything first touched anything.
    pub touched: Option<f64>,
}

/// A point of the ground, with `left` to the left of a car that faces +X.
pub fn at(x: f32, left: f32) -> Point {
    Point::new(x, 0.0, -left)
}

pub fn path(points: &[(f32, f32)]) -> Path {
    Path::new(points.iter().map(|&(x, left)| at(x, left))).unwrap()
}

pub fn follow(points: &[(f32, f32)]) -> FollowPath {
    FollowPath::new(path(points))
}

/// Two straights and two half circles, from the origin along +X.
pub fn oval(straight: f32, radius: f32) -> Vec<(f32, f32)> {
    let bend = |x: f32, from: f32| {
        (0..=24)
            .map(move |i| from + std::f32::consts::PI * i as f32 / 24.0)
            .map(move |a| (x + radius * a.sin(), radius - radius * a.cos()))
    };
    bend(straight, 0.0).chain(bend(0.0, std::f32::consts::PI)).collect()
}

/// How far a point is from [`oval`].
pub fn off_oval(point: Point, straight: f32, radius: f32) -> f32 {
    ((point.x - point.x.clamp(0.0, straight)).hypot(-point.z - radius) - radius).abs()
}

impl Rig {
    pub fn bare() -> Self {
        Self { world: PhysicsWorld::new(), fleet: Fleet::new(), events: Vec::new(), touched: None }
    }

    pub fn new() -> Self {
        let mut rig = Self::bare();
        rig.fix(ColliderBuilder::cuboid(1500.0, 1.0, 1500.0).translation(Vector::NEG_Y));
        rig
    }

    pub fn fix(&mut self, collider: ColliderBuilder) -> RigidBodyHandle {
        self.world.insert(RigidBodyBuilder::fixed(), collider).0
    }

    /// A box between two corners of the map, from `low` to `high`.
    pub fn block(&mut self, (x0, y0): (f32, f32), (x1, y1): (f32, f32), low: f32, high: f32) -> RigidBodyHandle {
        let centre = Vector::new(x0 + x1, low + high, -y0 - y1) / 2.0;
        self.fix(ColliderBuilder::cuboid((x1 - x0) / 2.0, (high - low) / 2.0, (y1 - y0) / 2.0).translation(centre))
    }

    pub fn wall(&mut self, from: (f32, f32), to: (f32, f32)) -> RigidBodyHandle {
        self.block(from, to, 0.0, 3.0)
    }

    pub fn add(&mut self, car: Car, max_speed: f32, behavior: impl Into<Box<dyn Behavior>>) -> DriverId {
        let id = self.fleet.add(car.spawn(&mut self.world).unwrap(), behavior);
        self.fleet.driver_mut(id).unwrap().tuning_mut().set_max_speed(max_speed).unwrap();
        id
    }

    /// A car that starts on the first of `points`, facing the second, and follows them.
    pub fn send(&mut self, car: Car, max_speed: f32, points: &[(f32, f32)]) -> DriverId {
        let (start, next) = (at(points[0].0, points[0].1), at(points[1].0, points[1].1));
        self.add(car.at(start).heading(Up::Y.heading(next - start)), max_speed, follow(points))
    }

    pub fn step(&mut self) {
        self.fleet.drive(&mut self.world).unwrap();
        self.step_world();
    }

    pub fn step_world(&mut self) {
        self.world.step();
        self.events.extend(self.fleet.events());
        if self.world.contact_pairs().any(|pair| pair.has_any_active_contact()) {
            self.touched.get_or_insert(self.fleet.time());
        }
    }

    /// Runs until every driver has finished or `seconds` have passed, calling `watch` after each step.
    pub fn watch(&mut self, seconds: f64, mut watch: impl FnMut(&mut Self)) {
        let end = self.fleet.time() + seconds;
        while self.fleet.time() < end {
            self.step();
            watch(self);
            if self.fleet.iter().all(|driver| driver.status().is_finished()) {
                break;
            }
        }
    }

    pub fn run(&mut self, seconds: f64) {
        self.watch(seconds, |_| {});
    }

    /// Runs for all of `seconds`, finished or not.
    pub fn wait(&mut self, seconds: f64) {
        let end = self.fleet.time() + seconds;
        while self.fleet.time() < end {
            self.step();
        }
    }

    pub fn position(&self, id: DriverId) -> Point {
        self.fleet.driver(id).unwrap().state().position()
    }

    pub fn speed(&self, id: DriverId) -> f32 {
        self.fleet.driver(id).unwrap().state().speed()
    }

    pub fn status(&self, id: DriverId) -> Status {
        self.fleet.driver(id).unwrap().status()
    }

    pub fn body(&mut self, id: DriverId) -> &mut RigidBody {
        &mut self.world.bodies[self.fleet.chassis(id).unwrap()]
    }

    /// What is wrong, unless every car has arrived untouched.
    pub fn fault(&self) -> Option<String> {
        let late = self.fleet.iter().find(|driver| !matches!(driver.status(), Status::Arrived | Status::Parked));
        let late =
            late.map(|driver| format!("{:?} is {} at {}", driver.id(), driver.status(), driver.state().position()));
        self.touched.map(|time| format!("contact at {time:.2} s")).or(late)
    }

    #[track_caller]
    pub fn assert_clean(&self) {
        assert_eq!(self.fault(), None);
    }
}
