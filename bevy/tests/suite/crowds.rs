//! Far cars.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::{FollowPath, Status};
use bevy_wheelman::*;

use crate::game::*;

#[test]
fn a_car_is_far_until_it_nears_a_viewer_and_takes_as_long() {
    let trips = [false, true].map(|is_watched| {
        let mut game = Game::new();
        let floor = game.ground;
        game.entity(floor).insert(Collider::cuboid(900.0, 0.5, 70.0));
        if is_watched {
            game.spawn(DriverViewer::new(100.0).unwrap());
        }
        let driver = AiDriver::new(FollowPath::new(line([700.0, 0.0], [0.0, 0.0])));
        let car =
            game.sedan([700.0, 0.0], Vec3::NEG_X, driver.with_setup(|it| Ok(it.tuning_mut().set_max_speed(20.0)?)));
        game.entity(car).insert(Velocity::zero());
        let mut far_ticks = 0;
        let seconds = game.run_until(60.0, |game| {
            let is_far = game.get::<AiDriver>(car).is_far();
            assert!(!is_far || game.at(car).x > 100.0);
            far_ticks += u32::from(is_far);
            game.status(car) == Status::Arrived
        });
        assert!(game.at(car).length() < 1.0 && game.touches() == 0);
        (seconds, far_ticks)
    });
    assert!((trips[1].0 / trips[0].0 - 1.0).abs() < 0.05 && trips[0].1 == 0 && trips[1].1 > 1000, "{trips:?}");
}
