//! Things that ordinary games do to a world.

mod carriers;
mod groups;
mod levels;
mod light;
mod movers;
mod orders;
mod origin;

use wheelman::DriverId;
use wheelman::rapier::Car;
use wheelman::rapier::rapier3d::prelude::*;

use crate::rig::Rig;

/// The road runs this far along X, and takes under this many seconds when it is empty.
const ROAD: f32 = 150.0;
const EMPTY_ROAD: f64 = 13.5;

/// A box with these half extents, whose underside is centred on `foot`.
fn block(foot: [f32; 3], [x, y, z]: [f32; 3]) -> ColliderBuilder {
    ColliderBuilder::cuboid(x, y, z).translation(Vector::from(foot) + Vector::Y * y)
}

/// Ground round the road that is quick to bake.
fn yard() -> Rig {
    let mut rig = Rig::bare();
    rig.fix(block([0.5 * ROAD, -2.0, 0.0], [100.0, 1.0, 40.0]));
    rig
}

fn send(rig: &mut Rig, car: Car) -> DriverId {
    rig.send(car, 15.0, &[(0.0, 0.0), (ROAD, 0.0)])
}

/// Runs until the car's status is final, calling `game` before each tick. Gives the most that it swerved and rose, and
/// whether anything pushed its body.
fn trip(rig: &mut Rig, id: DriverId, seconds: f64, mut game: impl FnMut(&mut Rig)) -> (f32, f32, bool) {
    let (end, mut most, mut touched) = (rig.fleet.time() + seconds, Vector::ZERO, false);
    loop {
        game(rig);
        rig.step();
        most = most.max(Vector::from(rig.position(id).coords).abs());
        let hull = rig.body(id).colliders()[0];
        touched |= rig.world.contact_pairs_with(hull).any(|pair| pair.total_impulse_magnitude() > 0.0);
        if rig.status(id).is_final() || rig.fleet.time() > end {
            assert_eq!(rig.status(id), wheelman::Status::Arrived, "at {}", rig.position(id));
            return (most.z, most.y, touched);
        }
    }
}

#[track_caller]
fn assert_undisturbed(rig: &mut Rig, id: DriverId) {
    let (swerve, rise, touched) = trip(rig, id, EMPTY_ROAD, |_| {});
    assert!(swerve < 0.2 && rise < 0.1 && !touched, "swerved {swerve} m and rose {rise} m; touched: {touched}");
}

#[track_caller]
fn assert_untouched(rig: &mut Rig, id: DriverId, seconds: f64, game: impl FnMut(&mut Rig)) {
    assert!(!trip(rig, id, seconds, game).2, "touched");
}
