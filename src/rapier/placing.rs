//! Free places for cars in a Rapier world.

use rapier3d::math::{Pose, Vector as Vec3};
use rapier3d::parry::bounding_volume::Aabb;

use super::mount::scenery_groups;
use super::sense::{Recency, index};
use super::{Car, Fleet, WorldView};
use crate::driver::{Driver, Tick};
use crate::error::Result;
use crate::scene::Observer;
use crate::traffic::DriverId;
use crate::vehicle::VehicleState;

impl Fleet {
    /// Whether `car` could be spawned now: nothing is in the way, and no car is too near to stop for it.
    ///
    /// It knows of all that the game has done since the last step. For a vehicle of your own, ask about a [`Car::new`] with its spec.
    pub fn is_clear<'w>(&self, car: &Car, world: impl Into<WorldView<'w>>) -> bool {
        let world = world.into();
        let (up, spec, groups) = (self.up_in(&world), car.spec(), car.groups());
        let state = car.state(up);
        let is_clear_in = |recency| {
            let scene = self.scene(world, recency);
            let scenery = scenery_groups(Observer { groups, ..Observer::default() }, (spec, &state), &scene);
            let tick = Tick::new(world.step).with_scene(&scene);
            self.drivers.is_clear_for(
                (spec, groups, scenery.unwrap_or(groups)),
                &state,
                (&tick, &|driver| self.state_now(driver, &world)),
                up,
            )
        };
        // Only a yes, which a game acts on, is worth a look at every collider.
        let around = Aabb::from_half_extents(
            state.position().coords.into(),
            Vec3::splat(spec.length + spec.width + spec.height),
        );
        is_clear_in(Recency::Moved) && is_clear_in(Recency::Indexed(&index(&world, Some(around))))
    }

    /// Where to put the chassis of a car that has overturned or is lost: clear of everything, on the level that it
    /// was driving on and facing along its route. It looks up to 24 lengths back along that route, from before
    /// any run-up to a jump and any stretch that bars respawning, and, unless the route has edges, 12 lengths all round.
    /// `None` if no such place is free just now: ask again in a later tick.
    ///
    /// Set the body's position to it and its velocities to zero, and the driver carries on.
    pub fn respawn_pose<'w>(&self, id: DriverId, world: impl Into<WorldView<'w>>) -> Result<Option<Pose>> {
        let (world, frame) = (world.into(), self.mount(id)?.frame);
        let place_in = |recency| {
            let scene = self.scene(world, recency);
            self.respawn_state_among(id, &Tick::new(world.step).with_scene(&scene), &|driver| {
                self.state_now(driver, &world)
            })
        };
        if place_in(Recency::Moved)?.is_none() {
            return Ok(None);
        }
        Ok(place_in(Recency::Indexed(&index(&world, None)))?.map(|state| frame.pose(&state)))
    }

    fn state_now(&self, driver: &Driver, world: &WorldView) -> Option<VehicleState> {
        let mount = self.mount(driver.id()).ok()?;
        world
            .bodies
            .get(mount.chassis)
            .filter(|body| body.is_enabled() || mount.is_suspended)
            .map(|body| mount.frame.state(body))
    }
}
