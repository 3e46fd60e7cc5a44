//! Drivers, with the Rapier vehicles that they drive.

use std::any::Any;
use std::hint::black_box;

use rapier3d::control::DynamicRayCastVehicleController;
use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::prelude::{Collider, PhysicsWorld, QueryFilter, RigidBodyHandle};

use super::car::{SIDE_GRIP_RATE, add_friction, set_tyres};
use super::owners::CarBodies;
use super::sense::RapierScene;
use super::vehicle::{Running, gravity_scale};
use super::{ChassisFrame, Classifier, Vehicle, WorldMut, WorldView, up_against};
use crate::behavior::Behavior;
use crate::context::Fault;
use crate::driver::{Driver, Drivers, Tick, WARMED_TOGETHER};
use crate::error::{Error, Result, in_range};
use crate::geometry::{Up, Vector};
use crate::traffic::DriverId;
use crate::vehicle::{Handling, Surface, SurfaceId, VehicleState};

#[derive(Clone, Debug)]
pub(super) struct Mount {
    chassis: RigidBodyHandle,
    pub frame: ChassisFrame,
    running: Running,
}

impl Mount {
    fn apply(&mut self, driver: &Driver, world: &mut WorldMut) {
        let (spec, state) = (driver.spec(), driver.state());
        if let Running::Own { wheels, controller, surface_grip, side_stiffness } = &mut self.running {
            wheels.write(controller, (driver.controls(), spec, state), &world.view());
            set_tyres(controller, (spec.grip * *surface_grip, *side_stiffness), world.step);
        }
        let Some(body) = world.bodies.get_mut(self.chassis) else { return };
        let gravity = world.gravity * gravity_scale(body);
        match &self.running {
            Running::Own { wheels, .. } => add_friction(body, wheels, (spec, state), gravity, world.step),
            // Reverse does not wake a body, and a sleeping one stores up its springs' impulses and then leaps.
            _ => body.wake_up(true),
        }
    }
}

/// All the drivers in one Rapier world. Call [`drive`](Self::drive) before each step of the world.
///
/// It dereferences to [`Drivers`], which has the methods that only read: `driver`, `iter`, `events`.
#[derive(Clone, Debug, Default)]
pub struct Fleet {
    pub(super) drivers: Drivers,
    /// By the driver's slot.
    mounts: Vec<Option<Mount>>,
    bodies: CarBodies,
    /// The number of joints when `bodies` was filled in; `None` after a car has come or gone.
    joints_seen: Option<usize>,
    pub(super) classifier: Classifier,
    up: Option<Up>,
    #[cfg(feature = "navmesh")]
    pub(super) watcher: Option<super::LevelWatcher>,
}

impl std::ops::Deref for Fleet {
    type Target = Drivers;

    fn deref(&self) -> &Drivers {
        &self.drivers
    }
}

impl Fleet {
    /// A fleet with no cars.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fixes the up axis. By default it is the axis nearest to the opposite of gravity.
    pub fn set_up(&mut self, up: Up) {
        self.up = Some(up);
        self.drivers.set_up(up);
    }

    /// See [`Drivers::set_seed`].
    pub fn set_seed(&mut self, seed: u64) {
        self.drivers.set_seed(seed);
    }

    /// See [`Drivers::set_planning_budget`].
    pub fn set_planning_budget(&mut self, units: u32) {
        self.drivers.set_planning_budget(units);
    }

    /// See [`Drivers::add_surface`].
    pub fn add_surface(&mut self, surface: Surface) -> SurfaceId {
        self.drivers.add_surface(surface)
    }

    /// See [`Drivers::remove_surface`].
    pub fn remove_surface(&mut self, id: SurfaceId) -> Option<Surface> {
        self.drivers.remove_surface(id)
    }

    /// Replaces the rule that says what to avoid, what to bake and what to drive through.
    pub fn set_classifier(&mut self, classifier: Classifier) {
        self.classifier = classifier;
        #[cfg(feature = "navmesh")]
        self.watcher.take();
    }

    /// Puts a driver with these orders into a vehicle.
    pub fn add(&mut self, vehicle: Vehicle, behavior: impl Into<Box<dyn Behavior>>) -> DriverId {
        let unread = || VehicleState::new([0.0; 3], Vector::x(), Vector::y());
        let id = self.drivers.add(vehicle.spec, vehicle.state.unwrap_or_else(unread), behavior);
        if let Ok(driver) = self.drivers.driver_mut(id) {
            driver.set_learning(!vehicle.is_ready_made());
        }
        self.seat(id, vehicle);
        id
    }

    pub(super) fn seat(&mut self, id: DriverId, Vehicle { chassis, frame, running, .. }: Vehicle) {
        if let Ok(driver) = self.drivers.driver_mut(id) {
            driver.chassis = Some(chassis.into());
        }
        crate::driver::reserve_a_slot(&mut self.mounts);
        self.mounts.resize(self.mounts.len().max(id.slot as usize + 1), None);
        self.mounts[id.slot as usize] = Some(Mount { chassis, frame, running });
        self.joints_seen = None;
    }

    /// Takes a driver away and gives its vehicle back. The chassis stays in the world; a [`Car`](super::Car)'s
    /// wheels are no longer updated.
    pub fn remove(&mut self, id: DriverId) -> Result<Vehicle> {
        let (spec, state) = self.driver(id).map(|driver| (*driver.spec(), Some(*driver.state())))?;
        self.drivers.remove(id)?;
        self.joints_seen = None;
        let Mount { chassis, frame, running } = self.mounts[id.slot as usize].take().ok_or(Error::UnknownDriver)?;
        Ok(Vehicle { chassis, frame, running, spec, state })
    }

    /// Moves a driver, with its orders and settings, into another vehicle, or into its own measured afresh after a
    /// change of wheels or colliders. It takes that vehicle's spec, and the old vehicle is given back. In another
    /// chassis it starts with no [`handling`](Driver::handling), as a new driver would; in its own it keeps that.
    pub fn replace_vehicle(&mut self, id: DriverId, vehicle: Vehicle) -> Result<Vehicle> {
        let driver = self.drivers.driver_mut(id)?;
        let mount = self.mounts[id.slot as usize].as_mut().ok_or(Error::UnknownDriver)?;
        let (spec, state) = (*driver.spec(), Some(*driver.state()));
        let is_same = vehicle.chassis == mount.chassis;
        // A new reading of the same car must not scale what is known of it.
        let handling = if is_same { driver.handling() } else { Handling::new() };
        driver.set_spec(vehicle.spec);
        driver.set_handling(&handling);
        driver.set_learning(if is_same { driver.is_learning() } else { !vehicle.is_ready_made() });
        driver.chassis = Some(vehicle.chassis.into());
        self.joints_seen = None;
        let new = Mount { chassis: vehicle.chassis, frame: vehicle.frame, running: vehicle.running };
        let Mount { chassis, frame, running } = std::mem::replace(mount, new);
        Ok(Vehicle { chassis, frame, running, spec, state })
    }

    /// Takes a driver away, and its chassis out of the world.
    pub fn despawn(&mut self, id: DriverId, world: &mut PhysicsWorld) -> Result<()> {
        world.remove_body(self.remove(id)?.chassis);
        Ok(())
    }

    /// One driver, to change.
    pub fn driver_mut(&mut self, id: DriverId) -> Result<&mut Driver> {
        self.drivers.driver_mut(id)
    }

    /// Every driver, to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Driver> {
        self.drivers.iter_mut()
    }

    pub(super) fn up_in(&self, world: &WorldView) -> Up {
        self.up.unwrap_or_else(|| up_against(world.gravity))
    }

    pub(super) fn scene<'a>(&'a self, world: WorldView<'a>) -> RapierScene<'a> {
        RapierScene { world, classifier: &self.classifier, cars: &self.bodies }
    }

    pub(super) fn mount(&self, id: DriverId) -> Result<&Mount> {
        self.driver(id)?;
        self.mounts[id.slot as usize].as_ref().ok_or(Error::UnknownDriver)
    }

    /// The chassis body of a driver's vehicle.
    pub fn chassis(&self, id: DriverId) -> Result<RigidBodyHandle> {
        Ok(self.mount(id)?.chassis)
    }

    /// The driver whose chassis this is, as when a ray or a contact has named a body. It looks through every car.
    pub fn driver_of(&self, chassis: RigidBodyHandle) -> Option<DriverId> {
        let mut cars = self.drivers.iter().zip(self.mounts.iter().flatten());
        cars.find(|(_, mount)| mount.chassis == chassis).map(|(driver, _)| driver.id())
    }

    /// The controller of a [`Car`](super::Car), for drawing its wheels; `None` for other vehicles.
    pub fn controller(&self, id: DriverId) -> Result<Option<&DynamicRayCastVehicleController>> {
        Ok(match &self.mount(id)?.running {
            Running::Own { controller, .. } => Some(controller),
            _ => None,
        })
    }

    /// Gives a [`Car`](super::Car)'s tyres this share of the grip in its spec, without telling its driver: an oil
    /// slick.
    pub fn set_surface_grip(&mut self, id: DriverId, share: f32) -> Result<()> {
        self.driver(id)?;
        let Some(Mount { running: Running::Own { surface_grip, .. }, .. }) = &mut self.mounts[id.slot as usize] else {
            return Err(Error::invalid("surface grip", "only a `Car` has it; set your own wheels' `friction_slip`"));
        };
        *surface_grip = in_range("surface grip", share, 0.0..=100.0)?;
        Ok(())
    }

    /// Says whether any wheel of a [`Vehicle::new`] is on the ground, which is assumed until then. A driver that knows
    /// does not take a jump for being stuck or for a loss of grip.
    pub fn set_grounded(&mut self, id: DriverId, is_grounded: bool) -> Result<()> {
        self.driver(id)?;
        let Some(Mount { running: Running::Custom { grounded }, .. }) = &mut self.mounts[id.slot as usize] else {
            return Err(Error::invalid("grounded", "is read from the wheels of a `Car` or an `Attachment`"));
        };
        *grounded = is_grounded;
        Ok(())
    }

    /// One whole tick: [`decide`](Self::decide), [`apply`](Self::apply) and [`update_vehicles`](Self::update_vehicles).
    pub fn drive<'w>(&mut self, world: impl Into<WorldMut<'w>>) -> Result<()> {
        let mut world = world.into();
        self.decide(world.view())?;
        self.apply(&mut world);
        self.update_vehicles(&mut world);
        Ok(())
    }

    /// Has every driver sense the world and decide on its controls, which you may then edit.
    /// See [`Drivers::decide`] for what counts as an error.
    pub fn decide<'w>(&mut self, world: impl Into<WorldView<'w>>) -> Result<()> {
        self.decide_with(world, &())
    }

    /// The same, lending data of the game's to its own behaviours through [`Context::game`](crate::Context::game).
    pub fn decide_with<'w>(&mut self, world: impl Into<WorldView<'w>>, game: &(dyn Any + Sync)) -> Result<()> {
        let world = world.into();
        self.drivers.set_up(self.up_in(&world));
        self.find_car_bodies(&world);
        #[cfg(feature = "navmesh")]
        self.watch_level(world);
        for (driver, mount) in self.drivers.iter_mut().zip(self.mounts.iter().flatten()) {
            let Some(body) = world.bodies.get(mount.chassis).filter(|body| body.is_enabled()) else {
                driver.fault = Some(Fault::NoChassis);
                continue;
            };
            let grounded = match &mount.running {
                Running::Own { controller, .. } => is_grounded(controller),
                Running::Attached { grounded, .. } | Running::Custom { grounded } => *grounded,
            };
            driver.set_state(mount.frame.state(body).with_grounded(grounded));
            driver.set_gravity_scale(gravity_scale(body))?;
        }
        let scene = RapierScene { world, classifier: &self.classifier, cars: &self.bodies };
        self.drivers
            .decide(&Tick::new(world.step).with_gravity(world.gravity.norm()).with_scene(&scene).with_game(game))
    }

    fn find_car_bodies(&mut self, world: &WorldView) {
        let joints = world.joints.map_or(0, |(impulse, multibody)| {
            impulse.len() + multibody.multibodies().map(|body| body.num_links()).sum::<usize>()
        });
        if self.joints_seen.replace(joints) != Some(joints) {
            self.bodies.clear();
            self.mounts.iter().flatten().for_each(|mount| self.bodies.add(mount.chassis, world));
        }
    }

    /// Writes the controls to the wheels of every [`Car`](super::Car), and keeps every chassis awake.
    pub fn apply<'w>(&mut self, world: impl Into<WorldMut<'w>>) {
        let mut world = world.into();
        if !world.view().has_step() {
            return;
        }
        let mut drivers = self.drivers.iter();
        for batch in self.mounts.chunks_mut(WARMED_TOGETHER) {
            for mount in batch.iter().flatten() {
                if let Running::Own { wheels, controller, .. } = &mount.running {
                    wheels.warm(controller);
                    black_box(
                        world.bodies.get(mount.chassis).map(|body| (body.linvel(), body.mass(), body.is_dynamic())),
                    );
                }
            }
            let cars = batch.iter_mut().flatten().zip(&mut drivers).filter(|(_, driver)| driver.fault.is_none());
            cars.for_each(|(mount, driver)| mount.apply(driver, &mut world));
        }
    }

    /// Runs Rapier's `update_vehicle` for every [`Car`](super::Car).
    pub fn update_vehicles<'w>(&mut self, world: impl Into<WorldMut<'w>>) {
        let mut world = world.into();
        for (driver, mount) in self.drivers.iter().zip(self.mounts.iter_mut().flatten()) {
            if let (Running::Own { controller, .. }, None) = (&mut mount.running, driver.fault) {
                update_vehicle(controller, &mut world, &self.bodies);
            }
        }
    }

    /// Writes a driver's controls to the controller that its [`Attachment`](super::Attachment) was read from. Call
    /// it after [`drive`](Self::drive), and before you update the vehicle.
    pub fn apply_to<'w>(
        &mut self,
        id: DriverId,
        controller: &mut DynamicRayCastVehicleController,
        world: impl Into<WorldView<'w>>,
    ) -> Result<()> {
        let (world, driver) = (world.into(), self.drivers.driver_mut(id)?);
        let mount = self.mounts[id.slot as usize].as_mut().filter(|mount| mount.chassis == controller.chassis);
        let Some(Running::Attached { wheels, mass, grounded }) = mount.map(|mount| &mut mount.running) else {
            return Err(Error::invalid("controller", "is not the one that this driver was attached to"));
        };
        *grounded = is_grounded(controller);
        let Some(body) = world.bodies.get(controller.chassis).filter(|_| driver.fault.is_none() && world.has_step())
        else {
            controller.wheels_mut().iter_mut().for_each(|wheel| wheel.engine_force = 0.0);
            return Ok(());
        };
        // Before its first step a body's mass may be incomplete, and it is off the ground.
        if let Some(Ok(spec)) = (*grounded && body.mass() != *mass).then(|| driver.spec().with_mass(body.mass())) {
            *mass = body.mass();
            driver.set_spec(spec);
        }
        wheels.write(controller, (driver.controls(), driver.spec(), driver.state()), &world);
        Ok(())
    }

    /// An optional stand-in for your own call of `update_vehicle`, which changes how your car behaves: its wheels'
    /// rays skip sensors and cars, its side grip is the same at any step, and a removed chassis does not panic.
    pub fn update_attached<'w>(
        &self,
        controller: &mut DynamicRayCastVehicleController,
        world: impl Into<WorldMut<'w>>,
    ) {
        let mut world = world.into();
        let given: Vec<f32> = controller.wheels().iter().map(|wheel| wheel.side_friction_stiffness).collect();
        controller
            .wheels_mut()
            .iter_mut()
            .for_each(|wheel| wheel.side_friction_stiffness *= (SIDE_GRIP_RATE * world.step).min(2.0));
        update_vehicle(controller, &mut world, &self.bodies);
        controller.wheels_mut().iter_mut().zip(given).for_each(|(wheel, given)| wheel.side_friction_stiffness = given);
    }
}

fn is_grounded(controller: &DynamicRayCastVehicleController) -> bool {
    controller.wheels().iter().any(|wheel| wheel.raycast_info().is_in_contact)
}

fn update_vehicle(controller: &mut DynamicRayCastVehicleController, world: &mut WorldMut, cars: &CarBodies) {
    // Rapier panics on a chassis that is gone.
    if !world.bodies.contains(controller.chassis) || !world.view().has_step() {
        return;
    }
    // A wheel whose ray meets a sensor or a car takes it for ground, and throws the car into the air.
    let is_ground = |_, collider: &Collider| !cars.holds(collider);
    let filter = QueryFilter::default().exclude_sensors().exclude_rigid_body(controller.chassis).predicate(&is_ground);
    let queries =
        world.broad_phase.as_query_pipeline_mut(&DefaultQueryDispatcher, world.bodies, world.colliders, filter);
    controller.update_vehicle(world.step, queries);
}
