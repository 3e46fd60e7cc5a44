//! Cars that the game moves.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::{FollowPath, GoTo, VehicleSpec};
use bevy_wheelman::*;

use crate::game::*;

const MASS: f32 = 1200.0;

fn sledge() -> impl Bundle {
    let slippery = Friction { coefficient: 0.0, combine_rule: CoefficientCombineRule::Min };
    let hull = (Collider::cuboid(0.9, 0.4, 2.1), ColliderMassProperties::Mass(MASS), slippery);
    let spec = VehicleSpec::sedan().with_rear_overhang(2.1).and_then(|spec| spec.with_wheelbase(2.1)).unwrap();
    let locked = LockedAxes::ROTATION_LOCKED_X | LockedAxes::ROTATION_LOCKED_Z;
    (CustomVehicle::new(0.4).unwrap(), CarSpec(spec), hull, locked, Velocity::default(), ExternalForce::default())
}

fn push(mut cars: Query<(&AiDriver, &Transform, &Velocity, &mut ExternalForce)>) {
    for (driver, pose, velocity, mut force) in &mut cars {
        let (controls, speed) = (driver.controls(), velocity.linear.dot(*pose.forward()));
        let along = 5.0 * controls.throttle() - 8.0 * controls.brake() * (2.0 * speed).clamp(-1.0, 1.0);
        force.force = MASS * (pose.forward() * along - pose.right() * 8.0 * velocity.linear.dot(*pose.right()));
        force.torque = Vec3::Y * 15.0 * MASS * (controls.steer() * speed / 4.0 - velocity.angular.y);
    }
}

#[test]
fn a_car_that_is_moved_by_forces_laps_and_keeps_off_a_wall() {
    let mut game = Game::new();
    game.add_systems(Update, push);
    let driver = AiDriver::new(FollowPath::new(circle(30.0)).with_laps(2));
    let car = game.spawn((sledge(), Transform::from_xyz(30.0, 0.4, 0.0), driver));
    game.run_until(60.0, |game| {
        assert!((game.at(car).length() - 30.0).abs() < 3.0);
        game.laps(car).len() == 2
    });
    let wall = game.wall([0.0, 0.0], [1.0, 12.0]);
    game.entity(wall).insert(ActiveEvents::COLLISION_EVENTS);
    game.get_mut::<AiDriver>(car).set_orders(GoTo::new([-30.0, 0.0, 0.0]).with_tolerance(2.0).unwrap());
    game.arrive(car, 60.0);
    assert_eq!((game.touches(), logged()), (0, vec![]));
}

#[test]
fn what_is_jointed_to_it_is_no_obstacle() {
    let mut game = Game::new();
    game.add_systems(Update, push);
    let driver = AiDriver::new(GoTo::new([0.0, 0.0, -40.0]).with_tolerance(2.0).unwrap());
    let car = game.spawn((sledge(), Transform::from_xyz(0.0, 0.4, 0.0), driver));
    let joint = ImpulseJoint::new(car, FixedJointBuilder::new().local_anchor1(Vec3::new(0.0, 0.3, -2.5)));
    let plough = (RigidBody::Dynamic, Collider::cuboid(0.9, 0.3, 0.2), ColliderMassProperties::Mass(20.0));
    game.spawn((plough, Transform::from_xyz(0.0, 0.7, -2.5), joint));
    game.arrive(car, 15.0);
    assert!(game.at(car).x.abs() < 1.0);
}
