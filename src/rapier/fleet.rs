//! Drivers, with the Rapier vehicles that they drive.

use std::any::Any;
use std::sync::OnceLock;

use rapier3d::control::DynamicRayCastVehicleController;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};

use super::mount::Mount;
use super::movers::Movers;
use super::owners::{Belonging, CarBodies};
use super::sense::{RapierScene, Recency, index};
use super::trailers::Trailers;
use super::vehicle::Running;
use super::{Classifier, Vehicle, Viewer, WorldMut, WorldView, checked_up, up_against};
use crate::behavior::Behavior;
use crate::driver::{Driver, Drivers, Tick};
use crate::error::{Error, Result, in_range};
use crate::geometry::{OriginShift, Point, Up, Vector};
use crate::traffic::DriverId;
use crate::vehicle::{Controls, Handling, Surface, SurfaceId, VehicleState};

/// Each car's joints and groups are read again once in this many ticks, but those of at least and at most this many cars in each.
const SURVEY_TICKS: usize = 10;
const SURVEYED: (usize, usize) = (8, 64);

/// All the drivers in one Rapier world. Call [`drive`](Self::drive) before each step of the world.
///
/// It dereferences to [`Drivers`], which has the methods that only read: `driver`, `iter`, `events`.
#[derive(Clone, Debug, Default)]
pub struct Fleet {
    pub(super) drivers: Drivers,
    /// By the driver's slot.
    pub(super) mounts: Vec<Option<Mount>>,
    pub(super) bodies: CarBodies,
    pub(super) trailers: Trailers,
    /// The number of joints when every car was last surveyed, and the slot whose turn is next.
    joints_seen: usize,
    surveyed: usize,
    /// The slots of cars that have never been.
    newcomers: Vec<usize>,
    pub(super) movers: Movers,
    /// The broad phase may be out of date, after a shift of the origin or loading. In the next tick `stand_in` replaces it.
    is_unstepped: bool,
    pub(super) stand_in: Option<Bvh>,
    pub(super) classifier: Classifier,
    pub(super) up: Option<Up>,
    pub(super) viewers: Option<Vec<Viewer>>,
    pub(super) may_have_far_cars: bool,
    /// The disabled chassis of far cars that have lost their drivers, or been restored.
    pub(super) stranded: Vec<RigidBodyHandle>,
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

    /// See [`Drivers::set_roads`].
    #[cfg(feature = "roads")]
    pub fn set_roads(&mut self, roads: impl Into<Option<crate::roads::RoadNetwork>>) {
        self.drivers.set_roads(roads);
    }

    /// See [`Drivers::roads_mut`].
    #[cfg(feature = "roads")]
    pub fn roads_mut(&mut self) -> Option<&mut crate::roads::RoadNetwork> {
        self.drivers.roads_mut()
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

    pub(super) fn seat(&mut self, id: DriverId, vehicle: Vehicle) {
        if let Ok(driver) = self.drivers.driver_mut(id) {
            driver.observer_mut().body = Some(vehicle.chassis.into());
        }
        if self.mounts.len() <= id.slot as usize {
            crate::driver::reserve_a_slot(&mut self.mounts);
            self.mounts.resize(id.slot as usize + 1, None);
        }
        let mut mount = Mount::new(vehicle);
        mount.is_suspended = self.stranded.contains(&mount.chassis);
        self.mounts[id.slot as usize] = Some(mount);
        self.newcomers.push(id.slot as usize);
    }

    /// Takes a driver away and gives its vehicle back. The chassis stays in the world; a [`Car`](super::Car)'s
    /// wheels are no longer updated.
    pub fn remove(&mut self, id: DriverId) -> Result<Vehicle> {
        let vehicle = self.unseat(id)?;
        self.drivers.remove(id).map(|()| vehicle)
    }

    fn unseat(&mut self, id: DriverId) -> Result<Vehicle> {
        let (spec, state) = self.driver(id).map(|driver| (*driver.spec(), *driver.state()))?;
        let mount = self.mounts[id.slot as usize].take().ok_or(Error::UnknownDriver)?;
        self.drivers.recall(id.slot as usize);
        self.stranded.extend(mount.is_suspended.then_some(mount.chassis));
        Ok(mount.into_vehicle(spec, state, &mut self.bodies))
    }

    /// Moves a driver, with its orders and settings, into another vehicle, or into its own measured afresh after a
    /// change of wheels or colliders. It takes that vehicle's spec, and the old vehicle is given back. In another
    /// chassis it starts with no [`handling`](Driver::handling), as a new driver would; in its own it keeps that.
    pub fn replace_vehicle(&mut self, id: DriverId, vehicle: Vehicle) -> Result<Vehicle> {
        let old = self.unseat(id)?;
        let (driver, is_same) = (self.drivers.driver_mut(id)?, vehicle.chassis == old.chassis);
        // A new reading of the same car must not scale what is known of it.
        let handling = if is_same { driver.handling() } else { Handling::new() };
        driver.set_spec(vehicle.spec);
        driver.set_handling(&handling);
        driver.set_learning(if is_same { driver.is_learning() } else { !vehicle.is_ready_made() });
        self.seat(id, vehicle);
        Ok(old)
    }

    /// Takes a driver away, and its chassis and any ready-made trailers out of the world.
    pub fn despawn(&mut self, id: DriverId, world: &mut PhysicsWorld) -> Result<()> {
        let is_own =
            |&body: &RigidBodyHandle| self.trailers.0.get(&body.into()).is_some_and(|known| known.own.is_some());
        for trailer in self.trailers(id)?.filter(is_own) {
            world.remove_body(trailer);
        }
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

    pub(super) fn scene<'a>(&'a self, world: WorldView<'a>, recency: Recency<'a>) -> RapierScene<'a> {
        RapierScene { world, classifier: &self.classifier, cars: &self.bodies, movers: &self.movers, recency }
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
        self.think(world.into(), game, false)
    }

    /// Does now, however long it takes, what the drivers' orders would have them wait for: lines, routes and baking. Call
    /// it at the end of loading, and every car sets off in the first tick. No time passes, and the world need not have
    /// been stepped.
    pub fn prepare<'w>(&mut self, world: impl Into<WorldView<'w>>) -> Result<()> {
        self.prepare_with(world, &())
    }

    /// The same, for behaviours that need the data which they are lent by [`decide_with`](Self::decide_with).
    pub fn prepare_with<'w>(&mut self, world: impl Into<WorldView<'w>>, game: &(dyn Any + Sync)) -> Result<()> {
        let world = world.into();
        #[cfg(feature = "navmesh")]
        if self.navmeshes().next().is_some() {
            self.update_navmeshes(world);
        }
        self.think(world, game, true)
    }

    fn think(&mut self, world: WorldView, game: &(dyn Any + Sync), is_preparing: bool) -> Result<()> {
        self.drivers.set_up(self.up_in(&world));
        if let Err(error) = checked_up(world.gravity, self.up) {
            self.iter_mut().for_each(|driver| *driver.controls_mut() = Controls::STOP);
            self.drivers.clear_events();
            return Err(error);
        }
        self.survey_cars(&world, false);
        if !is_preparing {
            self.movers.update(&world, &self.bodies);
        }
        self.stand_in =
            (std::mem::replace(&mut self.is_unstepped, is_preparing) || is_preparing).then(|| index(&world, None));
        let recency = self.stand_in.as_ref().map_or(Recency::Stepped, Recency::Indexed);
        let (classifier, cars, movers) = (&self.classifier, &self.bodies, &self.movers);
        let scene = RapierScene { world, classifier, cars, movers, recency };
        #[cfg(feature = "navmesh")]
        super::navigation::watch_level(&mut self.watcher, (&mut self.drivers, &mut self.mounts), &scene);
        let failure = OnceLock::new();
        let read = |mount: &mut Option<Mount>, driver: &mut Driver| {
            if let Some(Err(error)) = mount.as_mut().map(|mount| mount.read(driver, &scene)) {
                failure.get_or_init(|| error);
            }
        };
        let tick = Tick::new(world.step).with_gravity(world.gravity.norm()).with_scene(&scene).with_game(game);
        self.mounts.resize(self.drivers.slot_count(), None);
        if is_preparing {
            self.drivers.prepare_reading(&tick, &mut self.mounts, &read)?;
        } else {
            self.drivers.decide_reading(&tick, &mut self.mounts, &read)?;
        }
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// Has every car's joints read in the next tick.
    pub(super) fn survey_soon(&mut self) {
        self.joints_seen = usize::MAX;
    }

    /// Reads the joints and groups of new cars and of a few others, or of `all`.
    pub(super) fn survey_cars(&mut self, world: &WorldView, all: bool) {
        let joints = world.joints.map_or(0, |(impulse, multibody)| {
            impulse.len() + multibody.multibodies().map(|body| body.num_links()).sum::<usize>()
        });
        let (count, is_rejointed) = (self.mounts.len(), std::mem::replace(&mut self.joints_seen, joints) != joints);
        let due =
            if all || is_rejointed { count } else { (count / SURVEY_TICKS).clamp(SURVEYED.0, SURVEYED.1).min(count) };
        // Of two cars that are roped together, neither is the other's trailer.
        for &slot in &self.newcomers {
            if let Some(mount) = self.mounts[slot].as_ref().filter(|mount| world.bodies.contains(mount.chassis)) {
                self.bodies.set(mount.chassis, Belonging::Car(slot as u32));
            }
        }
        for slot in
            std::mem::take(&mut self.newcomers).into_iter().chain((self.surveyed..).take(due).map(|turn| turn % count))
        {
            // A far car is left alone, unless something may have been hitched to it.
            if self.drivers.beat(slot).is_far && !is_rejointed {
                continue;
            }
            if let (Some(mount), Some(driver)) = (&mut self.mounts[slot], self.drivers.in_slot_mut(slot)) {
                mount.survey(driver, &mut self.bodies, &self.trailers, world);
            }
        }
        self.surveyed = (self.surveyed + due) % count.max(1);
    }

    /// Makes `origin` the origin for every driver, with its orders, paths and routes, and for the fleet's navmeshes and
    /// surfaces. No car slows. Take `origin` from the place of every body and bodiless collider before the next tick.
    ///
    /// What it returns moves the paths, racing lines and standings that the game holds itself.
    pub fn shift_origin(&mut self, origin: impl Into<Point>) -> Result<OriginShift> {
        #[cfg(feature = "navmesh")]
        self.drivers.set_level(None);
        let mut shift = self.drivers.shift_origin(origin)?;
        #[cfg(feature = "navmesh")]
        crate::geometry::Shift::shift(&mut self.watcher, &mut shift);
        self.mounts.iter_mut().flatten().for_each(|mount| mount.shift(shift.offset().into()));
        crate::geometry::Shift::shift(&mut self.viewers, &mut shift);
        self.movers.shift(shift.offset().into());
        self.is_unstepped = true;
        Ok(shift)
    }
}
