//! Free places for cars in a Rapier world.

use rapier3d::math::{Matrix, Pose, Rotation, Vector as Vec3};

use super::{Car, Fleet, WorldView};
use crate::driver::Tick;
use crate::error::Result;
use crate::traffic::DriverId;

impl Fleet {
    /// Whether `car` could be spawned now: nothing is in the way, and no car is too near to stop for it.
    ///
    /// For a vehicle of your own, ask about a [`Car::new`] with its spec.
    pub fn is_clear<'w>(&self, car: &Car, world: impl Into<WorldView<'w>>) -> bool {
        let world = world.into();
        let (up, scene) = (self.up_in(&world), self.scene(world));
        self.drivers.is_clear_with_up(car.spec(), &car.state(up), &Tick::new(world.step).with_scene(&scene), up)
    }

    /// Where to put the chassis of a car that has overturned or is lost: clear of everything, on the level that it
    /// was driving on and facing along its route. It looks up to 24 lengths back along that route, from before
    /// any run-up to a jump and any stretch that bars respawning, and, unless the route has edges, 12 lengths all round.
    /// `None` if no such place is free just now: ask again in a later tick.
    ///
    /// Set the body's position to it and its velocities to zero, and the driver carries on.
    pub fn respawn_pose<'w>(&self, id: DriverId, world: impl Into<WorldView<'w>>) -> Result<Option<Pose>> {
        let (world, frame) = (world.into(), self.mount(id)?.frame);
        let axes =
            |forward: Vec3, roof: Vec3| Rotation::from_mat3(&Matrix::from_cols(forward, roof, forward.cross(roof)));
        Ok(self.respawn_state(id, &Tick::new(world.step).with_scene(&self.scene(world)))?.map(|state| {
            let rotation =
                axes(state.forward().into(), state.roof().into()) * axes(frame.forward, frame.roof).inverse();
            Pose::from_parts(Vec3::from(state.position().coords) - rotation * frame.ground, rotation)
        }))
    }
}
