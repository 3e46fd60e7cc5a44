//! Vehicles that do not steer as a car does: by tracks, by their rear wheels, or leaning.

use std::f32::consts::{FRAC_PI_2, PI};

use wheelman::nalgebra::{UnitQuaternion, Vector3};
use wheelman::rapier::rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};
use wheelman::rapier::{Attachment, Car, ChassisFrame, Fleet, Vehicle, calibrate};
use wheelman::{Drivers, FollowPath, GoTo, Park, Seek, Status, Tick, Up, VehicleSpec, VehicleState};

use crate::rig::{Rig, at, follow, off_oval, oval, path};

#[test]
fn a_tank_turns_on_the_spot_to_any_heading_in_a_yard_that_it_barely_fits() {
    let mut rng = fastrand::Rng::with_seed(20);
    for _ in 0..6 {
        let (mut rig, heading) = (Rig::new(), (2.0 * rng.f32() - 1.0) * PI);
        for side in [-5.0, 4.0] {
            rig.wall((-5.0, side), (5.0, side + 1.0));
            rig.wall((side, -5.0), (side + 1.0, 5.0));
        }
        let id = rig.add(Car::tank(), 8.0, GoTo::new(at(0.0, 0.0)).with_heading(heading));
        rig.watch(8.0, |rig| assert!(rig.position(id).coords.norm() < 0.1));
        assert_eq!((rig.status(id), rig.touched), (Status::Arrived, None), "{heading}");
        assert!(rig.fleet.driver(id).unwrap().state().forward().dot(&Up::Y.direction(heading)) > 0.998);
    }
}

#[test]
fn a_tank_faces_a_target_behind_it_before_it_drives() {
    let mut rig = Rig::new();
    let id = rig.add(Car::tank(), 8.0, Seek::new(at(-60.0, 0.5)));
    rig.watch(9.0, |rig| assert!(rig.position(id).x < 0.2 && rig.position(id).z.abs() < 1.0));
    assert!(rig.position(id).x < -15.0);
}

#[test]
fn a_tank_does_not_sweep_its_corners_into_a_car_beside_it() {
    let mut rig = Rig::new();
    rig.add(Car::sedan().at(at(0.0, 3.2)), 8.0, Park);
    let id = rig.add(Car::tank(), 8.0, GoTo::new(at(0.0, 0.0)).with_heading(PI));
    rig.watch(30.0, |_| {});
    assert_eq!((rig.status(id), rig.touched), (Status::Arrived, None));
}

#[test]
fn a_tank_slows_for_bends_that_its_tracks_could_not_turn_it_round() {
    let mut rig = Rig::new();
    let id = rig.add(Car::tank().at(at(0.0, 0.0)), 20.0, follow(&[(0.0, 0.0), (60.0, 0.0), (60.0, 60.0)]));
    rig.watch(25.0, |rig| assert!(rig.position(id).x < 60.4));
    assert_eq!(rig.status(id), Status::Arrived);
}

/// Takes a ray-cast vehicle of a game's own to a pose behind it, and gives its turning radius.
fn radius_after_parking(steering: impl Fn(Attachment) -> Attachment) -> f32 {
    let mut rig = Rig::new();
    let chassis = rig.world.bodies.insert(RigidBodyBuilder::dynamic().translation(Vector::Y * 0.7));
    rig.world.colliders.insert_with_parent(
        ColliderBuilder::cuboid(1.8, 0.3, 0.9).mass(1500.0),
        chassis,
        &mut rig.world.bodies,
    );
    let mut vehicle = DynamicRayCastVehicleController::new(chassis);
    let tuning = WheelTuning {
        suspension_stiffness: 30.0,
        suspension_damping: 3.0,
        suspension_compression: 2.5,
        max_suspension_force: 1.0e5,
        friction_slip: 1.2,
        ..WheelTuning::default()
    };
    for (x, z) in [(1.2, -0.8), (1.2, 0.8), (-1.2, -0.8), (-1.2, 0.8)] {
        vehicle.add_wheel(Vector::new(x, -0.15, z), Vector::NEG_Y, Vector::Z, 0.3, 0.33, &tuning);
    }
    let attached = steering(Attachment::new(&vehicle)).build(&rig.world).unwrap();
    let radius = attached.spec().turning_radius();
    rig.wall((-8.0, 3.0), (8.0, 4.0));
    let id = rig.fleet.add(attached, GoTo::new(at(-20.0, 15.0)).with_heading(-FRAC_PI_2));
    rig.fleet.driver_mut(id).unwrap().tuning_mut().set_max_speed(6.0).unwrap();
    while rig.fleet.time() < 40.0 && rig.status(id) != Status::Arrived {
        rig.fleet.drive(&mut rig.world).unwrap();
        rig.fleet.apply_to(id, &mut vehicle, &rig.world).unwrap();
        rig.fleet.update_attached(&mut vehicle, &mut rig.world);
        rig.step_world();
    }
    assert_eq!((rig.status(id), rig.touched), (Status::Arrived, None));
    radius
}

#[test]
fn rear_and_four_wheel_steering_park_and_the_second_turns_tighter() {
    let forklift = radius_after_parking(|attachment| attachment.rear_steered([2, 3]));
    let monster = radius_after_parking(|attachment| attachment.steered([0, 1]).rear_steered([2, 3]));
    assert!((forklift - radius_after_parking(|attachment| attachment)).abs() < 0.01);
    assert!(monster < 0.65 * forklift, "{monster} and {forklift}");
}

#[test]
fn a_motorbike_is_driven_alike_however_it_leans_until_it_lies_down() {
    let spec = VehicleSpec::kart().with_width(0.8).unwrap().with_leans(true).unwrap();
    let ride = |lean_share: f32| {
        let (mut drivers, step) = (Drivers::new(), 1.0 / 60.0);
        let (mut place, mut heading, mut speed, mut turning) = (at(0.0, 0.0), 0.0_f32, 0.0_f32, 0.0_f32);
        let upright = VehicleState::new(place, Vector3::x(), Vector3::y());
        let id = drivers.add(spec, upright, FollowPath::new(path(&oval(60.0, 20.0)).looped()));
        drivers.driver_mut(id).unwrap().set_learning(false);
        let mut leaning = |drivers: &mut Drivers, lean: Option<f32>| {
            let forward = Up::Y.direction(heading);
            let angle = lean.unwrap_or(-lean_share * (speed * turning / 9.81).atan());
            let roof = UnitQuaternion::from_scaled_axis(forward * angle) * Vector3::y();
            let velocity = forward * speed + Vector3::y().cross(&forward) * turning * 0.6;
            let state = VehicleState::new(place, forward, roof).with_velocity(velocity);
            drivers.driver_mut(id).unwrap().set_state(state.with_angular_velocity(Vector3::y() * turning));
            drivers.decide(&Tick::new(step)).unwrap();
            let (controls, status) = drivers.driver(id).map(|driver| (driver.controls(), driver.status())).unwrap();
            speed = (speed
                + (controls.throttle() * spec.drive_force(speed) / spec.mass() - 9.81 * controls.brake()) * step)
                .max(0.0);
            speed *= f32::from(lean.is_none());
            turning = speed * (controls.steer() * spec.max_steer()).tan() / spec.wheelbase();
            (place, heading) = (place + velocity * step, heading + turning * step);
            (place, status)
        };
        let lap: Vec<_> = (0..1500).map(|_| leaning(&mut drivers, None)).collect();
        assert!(lap.iter().all(|&(place, status)| status != Status::Overturned && off_oval(place, 60.0, 20.0) < 1.0));
        assert_eq!((0..120).map(|_| leaning(&mut drivers, Some(1.5)).1).last(), Some(Status::Overturned));
        lap[lap.len() - 1].0
    };
    assert!((ride(1.0) - ride(0.0)).norm() < 0.5);
}

#[test]
fn a_games_ray_cast_vehicle_parks_on_tracks() {
    assert!(radius_after_parking(|attachment| attachment.tracked(1.0)) < 3.0);
}

#[test]
fn a_games_own_tank_is_driven_by_the_forces_of_two_tracks() {
    let (mut rig, spec) = (Rig::new(), VehicleSpec::tank());
    let body = RigidBodyBuilder::dynamic().translation(Vector::Y * 1.5).enabled_translations(true, false, true);
    let chassis = rig.world.bodies.insert(body.enabled_rotations(false, true, false));
    rig.world.colliders.insert_with_parent(
        ColliderBuilder::cuboid(3.25, 0.9, 1.7).mass(spec.mass()),
        chassis,
        &mut rig.world.bodies,
    );
    let frame = ChassisFrame::new([0.0, -1.5, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]).unwrap();
    let id = rig.fleet.add(Vehicle::new(chassis, spec, frame), GoTo::new(at(-25.0, 12.0)).with_heading(0.0));
    rig.fleet.driver_mut(id).unwrap().tuning_mut().set_max_speed(6.0).unwrap();
    while rig.fleet.time() < 40.0 && rig.status(id) != Status::Arrived {
        rig.fleet.drive(&mut rig.world).unwrap();
        let (controls, body) = (rig.fleet.driver(id).unwrap().controls(), &mut rig.world.bodies[chassis]);
        let ([left, right], nose, step) = (controls.tracks(), *body.rotation() * Vector::X, 1.0 / 60.0);
        let (speed, turning) = (body.linvel().dot(nose), body.angvel().y);
        let braking = (-speed / step).clamp(-6.8 * controls.brake(), 6.8 * controls.brake());
        body.set_linvel(nose * (speed + (2.0 * (left + right) + braking) * step), true);
        // Scrubbing takes a quarter of the tracks' difference, and more as it turns.
        let free = turning + (2.0 * (right - left) - 3.8 * turning) * step;
        body.set_angvel(Vector::Y * (free - free.clamp(-step, step)), true);
        rig.step_world();
    }
    assert_eq!(rig.status(id), Status::Arrived, "at {}", rig.position(id));
}

#[test]
fn a_tank_is_calibrated_and_still_turns_on_the_spot() {
    let step =
        |(): &mut (), world: &mut PhysicsWorld, fleet: &mut Fleet, _| fleet.drive(&mut *world).map(|()| world.step());
    let found = calibrate(|world| Ok((Car::tank().spawn(world)?, ())), step).unwrap();
    let mut rig = Rig::new();
    let id = rig.add(Car::tank(), 10.0, GoTo::new(at(-60.0, 0.0)).with_heading(PI));
    found.apply(rig.fleet.driver_mut(id).unwrap());
    rig.watch(25.0, |rig| assert!(rig.position(id).x < 1.0));
    assert_eq!(rig.status(id), Status::Arrived);
}

#[test]
fn a_tank_that_overshoots_in_a_street_pulls_up_straight_and_comes_back() {
    for half in [4.0, 4.5, 5.0] {
        let mut rig = Rig::new();
        rig.wall((-50.0, half), (150.0, half + 1.0));
        rig.wall((-50.0, -half - 1.0), (150.0, -half));
        let id = rig.add(Car::tank(), 15.0, Seek::new(at(50.0, 0.0)));
        rig.watch(25.0, |rig| assert_eq!(rig.touched, None, "{half}"));
        assert!((rig.position(id).x - 50.0).abs() < 20.0 && rig.status(id) != Status::Blocked, "{half}");
    }
}
