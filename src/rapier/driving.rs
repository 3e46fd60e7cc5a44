//! From a fleet's controls to forces on its cars.

use rapier3d::control::DynamicRayCastVehicleController;
use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter};

use super::car::SIDE_GRIP_RATE;
use super::carrier::{Carrier, ground_under};
use super::mount::is_grounded;
use super::sense::Recency;
use super::things::groups_of;
use super::vehicle::Running;
use super::{Fleet, WorldMut, WorldView};
use crate::driver::Driver;
use crate::error::{Error, Result};
use crate::scene::Observer;
use crate::traffic::DriverId;
use rapier3d::parry::bounding_volume::Aabb;

impl Fleet {
    /// Writes the controls to the wheels of every [`Car`](super::Car), keeps every chassis awake, and moves the cars that
    /// are [far](Self::set_viewers).
    pub fn apply<'w>(&mut self, world: impl Into<WorldMut<'w>>) {
        self.apply_in(world.into());
    }

    // Not generic, so that it is compiled with this crate and as fast as that is.
    fn apply_in(&mut self, mut world: WorldMut) {
        if !world.view().has_step() {
            return;
        }
        if self.stand_in.is_some() {
            world.bodies.propagate_modified_body_positions_to_colliders(world.colliders);
        }
        self.place_far_cars(&mut world);
        for (slot, mount) in self.mounts.iter_mut().enumerate().filter(|&(slot, _)| !self.drivers.beat(slot).is_far) {
            if let (Some(mount), Some(driver)) =
                (mount, self.drivers.in_slot(slot).filter(|driver| driver.fault.is_none()))
            {
                mount.apply(driver, &mut world);
            }
        }
        self.trailers.0.retain(|&body, _| world.bodies.contains(body.into()));
        for (&body, trailer) in &mut self.trailers.0 {
            let driver = self.bodies.slot_of(body.into()).and_then(|slot| self.drivers.in_slot(slot));
            trailer.apply(driver.map_or(1.0, |driver| driver.controls().brake()), &mut world);
        }
    }

    /// Runs Rapier's `update_vehicle` for every [`Car`](super::Car).
    pub fn update_vehicles<'w>(&mut self, world: impl Into<WorldMut<'w>>) {
        self.update_vehicles_in(world.into());
    }

    fn update_vehicles_in(&mut self, mut world: WorldMut) {
        let mut mounts = std::mem::take(&mut self.mounts);
        for (slot, mount) in mounts.iter_mut().enumerate().filter(|&(slot, _)| !self.drivers.beat(slot).is_far) {
            let (Some(mount), Some(driver)) = (mount, self.drivers.in_slot(slot)) else { continue };
            let carrier = mount.carrier();
            if let (Running::Own { controller, .. }, None) = (&mut mount.running, driver.fault) {
                self.update_vehicle(controller, (&driver.observer(), carrier), &mut world);
            }
        }
        let mut trailers = std::mem::take(&mut self.trailers);
        for own in trailers.0.values_mut().filter_map(|trailer| trailer.own.as_mut()) {
            let slot = self.bodies.slot_of(own.chassis);
            let observer = slot.and_then(|slot| self.drivers.in_slot(slot)).map(Driver::observer).unwrap_or_default();
            if let Running::Own { controller, .. } = &mut own.running {
                self.update_vehicle(controller, (&observer, None), &mut world);
            }
        }
        (self.mounts, self.trailers) = (mounts, trailers);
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
        let Some(Running::Attached { wheels, mass, grounded, ground }) = mount.map(|mount| &mut mount.running) else {
            return Err(Error::invalid("controller", "is not the one that this driver was attached to"));
        };
        *grounded = is_grounded(controller);
        *ground = (!self.movers.are_none()).then(|| ground_under(controller, world.colliders)).flatten();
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
        wheels.pull_handbrake(controller, driver.controls().handbrake() * driver.spec().handbrake);
        Ok(())
    }

    /// An optional stand-in for your own call of `update_vehicle`, which changes how your car behaves: its wheels'
    /// rays skip [what is no ground](Self::false_ground), it rides on ferries and lifts, its side grip is the same at
    /// any step, and a removed chassis does not panic.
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
        let slot = self.bodies.slot_of(controller.chassis);
        let observer = slot.and_then(|slot| self.drivers.in_slot(slot)).map(Driver::observer).unwrap_or_default();
        let carrier = slot.and_then(|slot| self.mounts[slot].as_ref()?.carrier());
        self.update_vehicle(controller, (&observer, carrier), &mut world);
        controller.wheels_mut().iter_mut().zip(given).for_each(|(wheel, given)| wheel.side_friction_stiffness = given);
    }

    /// The colliders within reach of a driver's wheels that their rays should skip: sensors, cars, what is
    /// [`Ignored`](super::Class::Ignored), what the car's groups exclude, and what it pushes aside. A wheel takes whatever
    /// its ray meets for ground. It is for a game that calls `update_vehicle` itself.
    pub fn false_ground<'w>(
        &self,
        id: DriverId,
        controller: &DynamicRayCastVehicleController,
        world: impl Into<WorldView<'w>>,
    ) -> Result<Vec<ColliderHandle>> {
        Ok(self.unfirm_near(controller, &self.driver(id)?.observer(), world.into(), true))
    }

    /// Gives each car that stands on moving ground its velocity relative to that, or with `false` its own again.
    /// Rapier's wheels take all ground to be at rest, so a game that calls `update_vehicle` itself puts that between
    /// the two calls.
    pub fn set_velocities_relative<'w>(&mut self, is_relative: bool, world: impl Into<WorldMut<'w>>) {
        let mut world = world.into();
        self.mounts.iter_mut().flatten().for_each(|mount| mount.set_relative(is_relative, &mut world));
    }

    fn unfirm_near(
        &self,
        controller: &DynamicRayCastVehicleController,
        observer: &Observer,
        world: WorldView,
        with_cars: bool,
    ) -> Vec<ColliderHandle> {
        let Some(chassis) = world.bodies.get(controller.chassis) else { return Vec::new() };
        let rays = controller.wheels().iter().flat_map(|wheel| {
            let reach = wheel.direction_cs * (wheel.suspension_rest_length + wheel.radius);
            [wheel.chassis_connection_point_cs, wheel.chassis_connection_point_cs + reach]
        });
        let reach = rays.fold(Aabb::new_invalid(), |mut reach, point| {
            reach.take_point(*chassis.position() * point);
            reach
        });
        let scene = self.scene(world, self.stand_in.as_ref().map_or(Recency::Stepped, Recency::Indexed));
        let queries = scene.queries(QueryFilter::default().exclude_rigid_body(controller.chassis));
        let near =
            queries.intersect_aabb_conservative(reach).filter(|(_, other)| with_cars || !self.bodies.holds(other));
        near.filter(|&(handle, other)| other.is_sensor() || !scene.is_firm(observer, handle, other))
            .map(|(handle, _)| handle)
            .collect()
    }

    fn update_vehicle(
        &self,
        controller: &mut DynamicRayCastVehicleController,
        (observer, mut carrier): (&Observer, Option<Carrier>),
        world: &mut WorldMut,
    ) {
        // Rapier panics on a chassis that is gone.
        if world.bodies.get(controller.chassis).is_none_or(|body| !body.is_enabled()) || !world.view().has_step() {
            return;
        }
        // The rays' own filter cannot look at bodies, which Rapier has borrowed.
        let depends_on_bodies = self.classifier.is_custom() || self.movers.has_seen_loose_things;
        let unfirm =
            if depends_on_bodies { self.unfirm_near(controller, observer, world.view(), false) } else { Vec::new() };
        let is_ground = |handle, collider: &Collider| {
            !self.bodies.hides(collider, observer)
                && observer.groups.meets(&groups_of(collider))
                && !unfirm.contains(&handle)
        };
        carrier.iter_mut().for_each(|carrier| carrier.enter(&mut world.bodies[controller.chassis]));
        let filter =
            QueryFilter::default().exclude_sensors().exclude_rigid_body(controller.chassis).predicate(&is_ground);
        let mut queries =
            world.broad_phase.as_query_pipeline_mut(&DefaultQueryDispatcher, world.bodies, world.colliders, filter);
        queries.bvh = self.stand_in.as_ref().unwrap_or(queries.bvh);
        controller.update_vehicle(world.step, queries);
        carrier.iter_mut().for_each(|carrier| carrier.leave(&mut world.bodies[controller.chassis]));
    }
}
