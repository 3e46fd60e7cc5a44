//! The component that puts a driver into a vehicle, and what it tells the game.

use std::fmt;
use std::sync::Arc;

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use bevy_rapier3d::prelude::{RayCastVehicleController, RigidBody};
use wheelman::rapier::Attachment;
use wheelman::{Controls, Driver, DriverId, EventKind, Park, Progress, Status};

use crate::{CurveAsset, Orders};

pub(crate) type Fitting = Arc<dyn for<'a> Fn(Attachment<'a>) -> Attachment<'a> + Send + Sync>;
type Setup = Arc<dyn Fn(&mut Driver) -> Result + Send + Sync>;

/// Drives the `RayCastVehicleController` of its entity, by writing the wheels' steering, engine force and brake.
/// With a [`CustomVehicle`](crate::CustomVehicle), it only decides, and your game moves the car.
///
/// Size, mass and wheel positions are read from the entity, one update after Rapier has first seen it. Removing the
/// component zeroes those three inputs and leaves the car to you. Inserting another puts in a new driver.
///
/// The whole [`Driver`], with its tuning and avoidance, is in the [`DriverFleet`](crate::DriverFleet).
#[derive(Component, Clone)]
#[require(RayCastVehicleController, RigidBody)]
#[component(on_discard = release_wheels)]
pub struct AiDriver {
    /// Each giving of orders has an `Arc` of its own, which is how the fleet tells that they are new.
    pub(crate) orders: Arc<Orders>,
    pub(crate) curve: Option<Handle<CurveAsset>>,
    pub(crate) fitting: Option<Fitting>,
    pub(crate) setups: Vec<Setup>,
    /// How many times the game has asked for the vehicle to be measured again.
    pub(crate) remeasurings: u32,
    pub(crate) report: Report,
}

/// What the plugin writes back to the component.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Report {
    pub id: Option<DriverId>,
    pub status: Status,
    pub progress: Option<Progress>,
    pub controls: Controls,
    pub is_far: bool,
    pub error: Option<Arc<str>>,
}

impl Report {
    pub fn unseated(status: Status) -> Self {
        Self { id: None, status, progress: None, controls: Controls::STOP, is_far: false, error: None }
    }
}

impl AiDriver {
    /// A driver with these orders: any wheelman behaviour, or [`Orders`] that name entities or assets.
    pub fn new(orders: impl Into<Orders>) -> Self {
        Self {
            orders: Arc::new(orders.into()),
            curve: None,
            fitting: None,
            setups: Vec::new(),
            remeasurings: 0,
            report: Report::unseated(Status::Waiting),
        }
    }

    /// Says what cannot be read off the vehicle: which way its nose points, which wheels steer and drive, its lock
    /// and its forces. See [`Attachment`] for the defaults.
    pub fn with_attachment(
        mut self,
        fitting: impl for<'a> Fn(Attachment<'a>) -> Attachment<'a> + Send + Sync + 'static,
    ) -> Self {
        self.fitting = Some(Arc::new(fitting));
        self
    }

    /// Sets the [`Driver`] up when it takes its seat: its tuning, avoidance, priority and so on. Several run in order.
    pub fn with_setup(mut self, setup: impl Fn(&mut Driver) -> Result + Send + Sync + 'static) -> Self {
        self.setups.push(Arc::new(setup));
        self
    }

    /// Steers by this curve once it has loaded, and by each new version of it.
    pub fn with_curve(mut self, curve: Handle<CurveAsset>) -> Self {
        self.set_curve(curve);
        self
    }

    /// Changes the [curve](Self::with_curve).
    pub fn set_curve(&mut self, curve: Handle<CurveAsset>) {
        self.curve = Some(curve);
    }

    /// Gives it new orders. Orders that it is still carrying out may be given again, and it carries on.
    pub fn set_orders(&mut self, orders: impl Into<Orders>) {
        self.orders = Arc::new(orders.into());
        // Frames can pass before the next step, and a game that waits for an arrival must not see the last one twice.
        if matches!(self.report.status, Status::Arrived | Status::Parked) {
            (self.report.status, self.report.progress) = (Status::Driving, None);
        }
    }

    /// Measures the vehicle again, after you have moved its wheels or changed their grip or its size. That happens
    /// by itself when it gains or loses a wheel or a collider, and a change of mass needs none.
    pub fn remeasure(&mut self) {
        self.remeasurings = self.remeasurings.wrapping_add(1);
    }

    /// What it is doing. It is `Waiting` until its vehicle is in the world with a collider, and its path has loaded.
    pub fn status(&self) -> Status {
        self.report.status
    }

    /// How far it has got, if its orders have a route.
    pub fn progress(&self) -> Option<Progress> {
        self.report.progress
    }

    /// The inputs that it last decided on: for a [`CustomVehicle`](crate::CustomVehicle), brake lights and engine sound.
    pub fn controls(&self) -> Controls {
        self.report.controls
    }

    /// Whether it is out of range of every [`DriverViewer`](crate::DriverViewer), and moved without physics.
    pub fn is_far(&self) -> bool {
        self.report.is_far
    }

    /// Its id in its [`DriverFleet`](crate::DriverFleet), once it has taken its seat.
    pub fn id(&self) -> Option<DriverId> {
        self.report.id
    }

    /// What is wrong with its vehicle, its setup or its orders. It is also logged, once.
    pub fn error(&self) -> Option<&str> {
        self.report.error.as_deref()
    }
}

impl Default for AiDriver {
    /// A driver that stands on its brakes until it is given orders.
    fn default() -> Self {
        Self::new(Park)
    }
}

impl fmt::Debug for AiDriver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { id, status, error, .. } = &self.report;
        f.debug_struct("AiDriver").field("id", id).field("status", status).field("error", error).finish_non_exhaustive()
    }
}

/// At once, and not at the next step, when it would undo the inputs of the player who has taken over.
fn release_wheels(mut world: DeferredWorld, removed: HookContext) {
    if let Some(mut controller) = world.get_mut::<RayCastVehicleController>(removed.entity) {
        release(&mut controller);
    }
}

pub(crate) fn release(controller: &mut RayCastVehicleController) {
    for wheel in &mut controller.wheels {
        (wheel.engine_force, wheel.brake, wheel.steering) = (0.0, 0.0, 0.0);
    }
}

/// An arrival, a lap, a waypoint or trouble. Read it with a `MessageReader`, or observe it on the car's entity.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DriverEvent {
    /// The car.
    pub entity: Entity,
    /// What happened.
    pub kind: EventKind,
}
