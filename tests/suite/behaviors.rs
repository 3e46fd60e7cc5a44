//! The steering behaviours and their combinators, on real cars.

mod chasing;
mod combining;
mod groups;
mod orders;
mod roaming;
mod targets;

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{Behavior, DriverId, EventKind, FollowPath, Path, Status, Up};

/// Metres east and north: +X and -Z.
type Spot = nalgebra::Vector2<f32>;
use wheelman::nalgebra;

fn spot(east: f32, north: f32) -> Spot {
    Spot::new(east, north)
}

fn point(east: f32, north: f32) -> [f32; 3] {
    [east, 0.0, -north]
}

fn follow(points: &[(f32, f32)]) -> FollowPath {
    FollowPath::new(Path::new(points.iter().map(|&(east, north)| point(east, north))).unwrap())
}

/// A plain with cars on it, which notes what happens to them.
struct Yard {
    world: PhysicsWorld,
    fleet: Fleet,
    events: Vec<EventKind>,
    /// A car has touched another, or a wall.
    touched: bool,
    ground: ColliderHandle,
}

impl Yard {
    fn new() -> Self {
        Self::sloping(0.0)
    }

    /// With ground that rises to the east by this many degrees, through the origin.
    fn sloping(degrees: f32) -> Self {
        let mut world = PhysicsWorld::new();
        let tilt = degrees.to_radians();
        let slab = ColliderBuilder::cuboid(600.0, 0.5, 600.0).rotation(Vector::Z * tilt);
        let ground = world.colliders.insert(slab.translation(Vector::new(0.5 * tilt.sin(), -0.5 * tilt.cos(), 0.0)));
        Self { world, fleet: Fleet::new(), events: Vec::new(), touched: false, ground }
    }

    fn wall(&mut self, from: (f32, f32), to: (f32, f32)) {
        let block = ColliderBuilder::cuboid(0.5 * (to.0 - from.0), 1.0, 0.5 * (to.1 - from.1));
        self.world.colliders.insert(block.translation(Vector::new(0.5 * (from.0 + to.0), 1.0, -0.5 * (from.1 + to.1))));
    }

    /// A loose 2 m cube.
    fn block(&mut self, east: f32, north: f32) -> RigidBodyHandle {
        let body = self.world.bodies.insert(RigidBodyBuilder::dynamic().translation(Vector::new(east, 1.0, -north)));
        let cube = ColliderBuilder::cuboid(1.0, 1.0, 1.0).density(20.0);
        self.world.colliders.insert_with_parent(cube, body, &mut self.world.bodies);
        body
    }

    /// A sedan at (east, north, heading in degrees), held to `limit` m/s.
    fn car(&mut self, pose: (f32, f32, f32), limit: f32, orders: impl Into<Box<dyn Behavior>>) -> DriverId {
        self.add(Car::sedan(), pose, limit, orders)
    }

    fn add(&mut self, car: Car, pose: (f32, f32, f32), limit: f32, orders: impl Into<Box<dyn Behavior>>) -> DriverId {
        let vehicle = car.at(point(pose.0, pose.1)).heading(pose.2.to_radians()).spawn(&mut self.world).unwrap();
        let id = self.fleet.add(vehicle, orders);
        self.fleet.driver_mut(id).unwrap().tuning_mut().set_max_speed(limit).unwrap();
        id
    }

    fn order(&mut self, id: DriverId, orders: impl Into<Box<dyn Behavior>>) {
        self.fleet.driver_mut(id).unwrap().set_behavior(orders);
    }

    fn part<T: Behavior>(&mut self, id: DriverId) -> &mut T {
        self.fleet.driver_mut(id).unwrap().behavior_mut().find_mut().unwrap()
    }

    /// Calls `watch` after each step.
    fn watch(&mut self, seconds: f32, mut watch: impl FnMut(&mut Self)) {
        for _ in 0..(seconds / self.world.integration_parameters.dt).round() as usize {
            self.fleet.drive(&mut self.world).unwrap();
            self.world.step();
            self.events.extend(self.fleet.events().iter().map(|event| event.kind()));
            self.touched |= self.world.narrow_phase.contact_pairs().any(|pair| {
                let is_touching = pair.find_deepest_contact().is_some_and(|(_, contact)| contact.dist < 0.02);
                is_touching && pair.collider1 != self.ground && pair.collider2 != self.ground
            });
            watch(self);
        }
    }

    fn run(&mut self, seconds: f32) {
        self.watch(seconds, |_| {});
    }

    /// The least and the most that `measure` comes to over some seconds.
    fn range(&mut self, seconds: f32, measure: impl Fn(&Self) -> f32) -> (f32, f32) {
        let mut range = (f32::MAX, f32::MIN);
        self.watch(seconds, |yard| range = (range.0.min(measure(yard)), range.1.max(measure(yard))));
        range
    }

    /// The time at which the driver arrives, which it must do within some seconds.
    #[track_caller]
    fn arrival(&mut self, id: DriverId, seconds: f64) -> f64 {
        let deadline = self.fleet.time() + seconds;
        while self.status(id) != Status::Arrived {
            assert!(self.fleet.time() < deadline, "{} at {:?}", self.status(id), self.at(id));
            self.run(0.05);
        }
        self.fleet.time()
    }

    fn at(&self, id: DriverId) -> Spot {
        let at = self.fleet.driver(id).unwrap().state().position();
        spot(at.x, -at.z)
    }

    fn apart(&self, one: DriverId, other: DriverId) -> f32 {
        (self.at(one) - self.at(other)).norm()
    }

    /// In degrees.
    fn heading(&self, id: DriverId) -> f32 {
        Up::Y.heading(self.fleet.driver(id).unwrap().state().forward()).to_degrees()
    }

    fn speed(&self, id: DriverId) -> f32 {
        self.fleet.driver(id).unwrap().state().speed()
    }

    fn status(&self, id: DriverId) -> Status {
        self.fleet.driver(id).unwrap().status()
    }
}

#[track_caller]
fn assert_within((least, most): (f32, f32), from: f32, to: f32) {
    assert!(from <= least && most <= to, "{least} to {most} is not within {from} to {to}");
}

#[track_caller]
fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
