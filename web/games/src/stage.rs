//! What the games share: a world, its drivers, a player, and what the page draws of them.

use serde_json::{Value, json};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Behavior, Bounds, Controls, Curve, DriverId, Point, Result, Status};

/// A key turns the wheel all the way in this many seconds.
const STEERING_TIME: f32 = 0.25;
/// A key is all or nothing, so at speed it asks for only this many m/s² of cornering.
const KEYBOARD_GRIP: f32 = 10.5;
/// Faster than this many m/s, the key for the other direction brakes.
const GEAR_CHANGE_SPEED: f32 = 0.5;

pub const PLAYER: u32 = 0xffc400;

/// What makes one game. A mark is a stroke on the ground, from [`stroke`].
pub trait Rules {
    fn update(&mut self, stage: &mut Stage) -> Result<()>;
    fn click(&mut self, _: &mut Stage, _at: Point) {}
    fn paint(&self, stage: &Stage) -> Vec<Value>;
    fn marks(&self, _: &Stage) -> Vec<Value> {
        Vec::new()
    }
    fn news(&self, stage: &Stage) -> String;
}

/// `width` is in metres. One point makes a disc.
pub fn stroke(points: impl IntoIterator<Item = Point>, width: f32, colour: &str) -> Value {
    json!({"points": Vec::from_iter(points.into_iter().map(|at| [at.x, at.z])), "width": width, "colour": colour})
}

pub struct Stage {
    pub world: PhysicsWorld,
    pub fleet: Fleet,
    pub curve: Curve,
    pub player: Option<DriverId>,
    /// Where the camera looks, if not at the player, and how many metres it sees across.
    pub camera: (Point, f32),
    blocks: Vec<Bounds>,
    /// How far the player's wheel is turned.
    turned: f32,
}

impl Stage {
    pub fn new() -> Self {
        let (world, fleet, curve, blocks) = Default::default();
        Self { world, fleet, curve, player: None, camera: (Point::origin(), 200.0), blocks, turned: 0.0 }
    }

    pub fn add_ground(&mut self, middle: [f32; 2], half: [f32; 2]) {
        let ground = ColliderBuilder::cuboid(half[0], 1.0, half[1]);
        self.world.colliders.insert(ground.translation(Vector::new(middle[0], -1.0, middle[1])));
    }

    pub fn add_block(&mut self, block: Bounds) {
        let half = 0.5 * (block.max() - block.min());
        let solid = ColliderBuilder::cuboid(half.x, half.y, half.z).translation((block.min() + half).coords.into());
        self.world.colliders.insert(solid);
        self.blocks.push(block);
    }

    /// A driver's tag is its colour.
    pub fn add_car(&mut self, car: &Car, orders: impl Into<Box<dyn Behavior>>, colour: u32) -> Result<DriverId> {
        let id = self.fleet.add(car.spawn(&mut self.world)?, orders);
        let driver = self.fleet.driver_mut(id)?;
        driver.set_tag(colour.into());
        *driver.curve_mut() = self.curve.clone();
        Ok(id)
    }

    pub fn set_curve(&mut self, curve: Curve) {
        self.fleet.iter_mut().for_each(|driver| *driver.curve_mut() = curve.clone());
        self.curve = curve;
    }

    pub fn step(&mut self, left: f32, ahead: f32) -> Result<()> {
        let reach = self.world.integration_parameters.dt / STEERING_TIME;
        let player = self.player.map(|id| self.fleet.driver_mut(id)).transpose()?;
        if let Some(driver) = player.filter(|driver| left != 0.0 || ahead != 0.0 || driver.status() == Status::Manual) {
            let (spec, speed) = (driver.spec(), driver.state().speed());
            let useful = KEYBOARD_GRIP * spec.wheelbase() / (speed * speed * spec.max_steer());
            self.turned += (left - self.turned).clamp(-reach, reach);
            let (throttle, brake) = if ahead * speed < -GEAR_CHANGE_SPEED { (0.0, 1.0) } else { (ahead, 0.0) };
            driver.take_wheel(Controls::new(self.turned * useful.min(1.0), throttle, brake));
        }
        self.fleet.drive(&mut self.world)?;
        self.world.step();
        Ok(())
    }

    pub fn frame(&self) -> Value {
        let cars = self.fleet.iter().map(|driver| {
            let (at, nose, spec) = (driver.state().position(), driver.state().forward(), driver.spec());
            json!({
                "at": [at.x, at.z], "nose": [nose.x, nose.z], "size": [spec.length(), spec.width()],
                "colour": format!("#{:06x}", driver.tag()), "brakes": driver.controls().brake() > 0.2,
                "siren": driver.siren(), "steering": driver.readout().curve_input().abs(),
            })
        });
        let player = self.player.and_then(|id| self.fleet.driver(id).ok());
        let middle = player.map_or(self.camera.0, |driver| driver.state().position());
        json!({
            "time": self.fleet.time(), "cars": Vec::from_iter(cars), "camera": [middle.x, middle.z, self.camera.1],
            "blocks": Vec::from_iter(self.blocks.iter().map(|it| [it.min().x, it.min().z, it.max().x, it.max().z])),
            "autopilot": player.is_some_and(|driver| driver.status() != Status::Manual),
        })
    }
}
