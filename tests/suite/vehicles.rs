//! The three ways onto Rapier, odd worlds, and Rapier's traps.

use approx::assert_abs_diff_eq;
use wheelman::rapier::rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Attachment, Car};
use wheelman::{Controls, DriverId, Error, Fault, FollowPath, Park, Path, Status, VehicleSpec};

use crate::rig::{Rig, at, follow, off_oval, oval, path};

const CORNERS: [(f32, f32); 4] = [(0.0, 0.0), (60.0, 0.0), (60.0, 40.0), (10.0, 40.0)];

fn by_hand(rig: &mut Rig, car: Car, controls: Controls) -> DriverId {
    let id = rig.add(car, 100.0, Park);
    rig.fleet.driver_mut(id).unwrap().take_wheel(controls);
    id
}

/// A thin mesh of default density on a fixed body, as levels are made, which climbs along +X.
fn sheet(rig: &mut Rig, slope: f32) {
    let corners =
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| Vector::new(x, x * slope, z) * 200.0);
    rig.fix(ColliderBuilder::trimesh(corners.into(), vec![[0, 1, 2], [0, 2, 3]]).unwrap());
    rig.world.bodies.iter_mut().for_each(|(_, body)| body.set_additional_mass(0.01, false));
}

#[test]
fn braking_is_one_g_at_any_step_and_on_a_light_mesh() {
    for rate in [30.0, 60.0, 120.0] {
        let mut rig = Rig::bare();
        sheet(&mut rig, 0.0);
        rig.world.integration_parameters.dt = 1.0 / rate;
        let id = by_hand(&mut rig, Car::sedan().speed(15.0), Controls::STOP);
        rig.wait(3.0);
        assert_abs_diff_eq!(rig.position(id).x, 15.0 * 15.0 / (2.0 * 9.81), epsilon = 0.6);
    }
}

#[test]
fn brakes_hold_against_the_throttle() {
    let mut rig = Rig::new();
    let id = by_hand(&mut rig, Car::sedan(), Controls::new(0.0, 1.0, 1.0));
    rig.wait(3.0);
    assert!(rig.position(id).x.abs() < 0.05);
}

#[test]
fn a_parked_car_does_not_creep_down_a_slope_whichever_way_it_faces() {
    for heading in [0.0, 0.8, 1.57, 3.1] {
        let mut rig = Rig::bare();
        sheet(&mut rig, 0.18);
        let id = rig.add(Car::sedan().at([0.0, 0.2, 0.0]).heading(heading), 10.0, Park);
        rig.wait(4.0);
        let settled = rig.position(id);
        rig.wait(20.0);
        assert!((rig.position(id) - settled).norm() < 0.02, "{heading}: {}", rig.position(id) - settled);
    }
}

#[test]
fn drag_slows_a_coasting_car_and_full_lock_gives_the_spec_s_circle() {
    let mut rig = Rig::new();
    let coasting = by_hand(&mut rig, Car::sedan().at(at(0.0, -50.0)).speed(40.0), Controls::default());
    let turning = by_hand(&mut rig, Car::sedan().speed(1.0), Controls::new(1.0, 0.0, 0.0));
    rig.wait(2.0);
    assert_abs_diff_eq!(rig.speed(coasting), 1.0 / (1.0 / 40.0 + 2.0 * 0.694 / 1200.0), epsilon = 0.1);
    let radius = rig.speed(turning) / rig.body(turning).angvel().y;
    approx::assert_relative_eq!(radius, VehicleSpec::sedan().turning_radius(), max_relative = 0.04);
}

#[test]
fn a_sideways_slide_is_not_speed() {
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 10.0, Park);
    rig.body(id).set_linvel(Vector::Z * 10.0, true);
    rig.step();
    assert_abs_diff_eq!(rig.speed(id), 0.0, epsilon = 0.01);
}

#[test]
fn wheels_do_not_climb_onto_a_sensor() {
    let mut rig = Rig::new();
    rig.fix(ColliderBuilder::cuboid(3.0, 0.45, 5.0).translation(Vector::X * 30.0).sensor(true));
    let id = rig.send(Car::sedan(), 15.0, &[(0.0, 0.0), (60.0, 0.0)]);
    rig.watch(10.0, |rig| assert!(rig.position(id).y.abs() < 0.05 && rig.position(id).z.abs() < 0.01));
    assert_eq!(rig.status(id), Status::Arrived);
}

#[test]
fn a_toy_car_heavy_gravity_and_a_jittering_step_all_hold_the_line() {
    let toy = VehicleSpec::sedan().with_length(1.2).and_then(|spec| {
        spec.with_width(0.55)?
            .with_height(0.4)?
            .with_wheelbase(0.75)?
            .with_rear_overhang(0.22)?
            .with_max_step(0.05)?
            .with_mass(22.0)?
            .with_engine_force(110.0)?
            .with_power(1200.0)?
            .with_brake_force(215.0)?
            .with_drag(0.08)
    });
    let sedan = VehicleSpec::sedan();
    for (spec, gravity, jitter) in
        [(toy.unwrap(), 9.81, 0.0), (sedan, 20.0, 0.0), (sedan, 3.7, 0.0), (sedan, 9.81, 0.8)]
    {
        let (mut rig, mut rng, size) = (Rig::new(), fastrand::Rng::with_seed(1), spec.length() / 4.2);
        rig.world.gravity = Vector::NEG_Y * gravity;
        let (straight, radius) = (100.0 * size, 25.0 * size);
        let id = rig.add(Car::new(spec), 100.0, FollowPath::new(path(&oval(straight, radius)).looped()).with_laps(2));
        let mut stray = 0.0_f32;
        rig.watch(90.0, |rig| {
            rig.world.integration_parameters.dt = (1.0 + jitter * (2.0 * rng.f32() - 1.0)) / 60.0;
            stray = stray.max(off_oval(rig.position(id), straight, radius));
        });
        rig.assert_clean();
        assert!(stray < size, "{} m at {gravity} with {jitter}: {stray}", spec.length());
    }
}

#[test]
fn a_world_with_z_up_is_driven_and_sensed() {
    let mut rig = Rig::bare();
    rig.world.gravity = Vector::NEG_Z * 9.81;
    rig.fix(ColliderBuilder::cuboid(200.0, 200.0, 1.0).translation(Vector::NEG_Z));
    rig.fix(ColliderBuilder::cuboid(1.0, 1.0, 1.0).translation(Vector::new(30.0, 0.0, 1.0)));
    let id = rig.add(Car::sedan(), 12.0, FollowPath::new(Path::new(CORNERS.map(|(x, y)| [x, y, 0.0])).unwrap()));
    rig.run(30.0);
    rig.assert_clean();
    assert!((rig.position(id).coords - wheelman::Vector::new(10.0, 40.0, 0.0)).norm() < 0.5);
}

#[test]
fn a_removed_chassis_or_a_nan_stops_that_car_alone() {
    let mut rig = Rig::new();
    let [gone, broken, sound] = [0.0, 10.0, 20.0].map(|y| rig.send(Car::sedan(), 10.0, &[(0.0, y), (60.0, y)]));
    rig.wait(1.0);
    rig.world.remove_body(rig.fleet.chassis(gone).unwrap());
    rig.body(broken).set_linvel(Vector::NAN, true);
    rig.run(15.0);
    assert_eq!(rig.status(gone), Status::Faulted(Fault::NoChassis));
    assert!(matches!(rig.status(broken), Status::Faulted(_)));
    assert_eq!(rig.status(sound), Status::Arrived);
}

#[test]
fn a_zero_step_is_an_error_that_does_no_harm() {
    let mut rig = Rig::new();
    let id = rig.send(Car::sedan(), 10.0, &CORNERS);
    rig.wait(1.0);
    rig.world.integration_parameters.dt = 0.0;
    assert!(rig.fleet.drive(&mut rig.world).unwrap_err().to_string().contains("step"));
    assert_eq!(rig.fleet.driver(id).unwrap().controls(), Controls::STOP);
    rig.world.integration_parameters.dt = 1.0 / 60.0;
    rig.run(30.0);
    rig.assert_clean();
}

#[test]
fn the_id_of_a_removed_driver_stays_invalid() {
    let mut rig = Rig::new();
    let old = rig.add(Car::sedan(), 10.0, Park);
    rig.fleet.despawn(old, &mut rig.world).unwrap();
    let new = rig.add(Car::sedan(), 10.0, Park);
    assert!(matches!(rig.fleet.driver(old), Err(Error::UnknownDriver)) && rig.fleet.remove(old).is_err());
    assert!(rig.fleet.driver(new).is_ok());
}

/// A vehicle as a user builds it, whose nose is along its own `forward` and the world's +X.
fn built(
    rig: &mut Rig,
    forward: Vector,
    axle_sign: f32,
    axles: &[f32],
    tuning: WheelTuning,
) -> DynamicRayCastVehicleController {
    let right = forward.cross(Vector::Y);
    let half = (forward * 2.1 + right * 0.9).abs() + Vector::Y * 0.3;
    let turn = Rotation::from_rotation_y(forward.z.atan2(forward.x));
    let body = RigidBodyBuilder::dynamic().pose(Pose::from_parts(Vector::Y * 0.9, turn));
    let (chassis, _) = rig.world.insert(body, ColliderBuilder::cuboid(half.x, half.y, half.z).mass(1000.0));
    let mut controller = DynamicRayCastVehicleController::new(chassis);
    for (&ahead, side) in axles.iter().flat_map(|ahead| [(ahead, 0.8), (ahead, -0.8)]) {
        controller.add_wheel(
            forward * ahead + right * side - Vector::Y * 0.1,
            Vector::NEG_Y,
            right * axle_sign,
            0.6,
            0.3,
            &tuning,
        );
    }
    controller
}

fn drive_attached(rig: &mut Rig, id: DriverId, controller: &mut DynamicRayCastVehicleController, seconds: usize) {
    for _ in 0..seconds * 60 {
        rig.fleet.drive(&mut rig.world).unwrap();
        rig.fleet.apply_to(id, controller, &rig.world).unwrap();
        let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = &mut rig.world;
        let filter = QueryFilter::default().exclude_rigid_body(controller.chassis);
        controller.update_vehicle(
            1.0 / 60.0,
            broad_phase.as_query_pipeline_mut(narrow_phase.query_dispatcher(), bodies, colliders, filter),
        );
        rig.step_world();
    }
}

#[test]
fn a_user_s_vehicle_drives_whatever_its_axes_wheels_and_drive() {
    let firm = WheelTuning {
        suspension_stiffness: 30.0,
        suspension_compression: 2.5,
        suspension_damping: 3.0,
        friction_slip: 1.2,
        ..WheelTuning::default()
    };
    type Case<'a> = (Vector, f32, &'a [f32], &'a [usize], WheelTuning);
    let cases: [Case; 5] = [
        (Vector::X, 1.0, &[1.3, -1.3], &[0, 1, 2, 3], WheelTuning::default()),
        (Vector::X, -1.0, &[1.3, -1.3], &[0, 1], firm),
        (Vector::Z, 1.0, &[-1.3, 1.3], &[0, 1], firm),
        (Vector::NEG_Z, -1.0, &[1.5, -0.7, -1.5], &[2, 3, 4, 5], firm),
        (Vector::NEG_X, 1.0, &[1.3, -1.3], &[2, 3], firm),
    ];
    for (forward, axle_sign, axles, driven, tuning) in cases {
        let mut rig = Rig::bare();
        sheet(&mut rig, 0.0);
        let mut controller = built(&mut rig, forward, axle_sign, axles, tuning);
        let before = controller.wheels().to_vec();
        let vehicle =
            Attachment::new(&controller).forward(forward).driven(driven.iter().copied()).build(&rig.world).unwrap();
        assert_abs_diff_eq!(vehicle.spec().length(), 4.2, epsilon = 0.01);
        assert_abs_diff_eq!(vehicle.spec().mass(), 1000.0, epsilon = 0.1);
        let id = rig.fleet.add(vehicle, follow(&CORNERS));
        drive_attached(&mut rig, id, &mut controller, 35);
        assert_eq!(rig.status(id), Status::Arrived, "{forward}");
        assert!((rig.position(id) - at(10.0, 40.0)).norm() < 0.5, "{forward}");
        for (wheel, was) in controller.wheels().iter().zip(before) {
            assert_eq!(
                (wheel.friction_slip, wheel.side_friction_stiffness),
                (was.friction_slip, was.side_friction_stiffness)
            );
        }
    }
}

#[test]
fn a_user_s_vehicle_that_has_stood_long_enough_to_sleep_reverses_without_a_leap() {
    let mut rig = Rig::new();
    let mut controller = built(&mut rig, Vector::X, 1.0, &[1.3, -1.3], WheelTuning::default());
    let id = rig.fleet.add(Attachment::new(&controller).build(&rig.world).unwrap(), Park);
    drive_attached(&mut rig, id, &mut controller, 15);
    rig.fleet.driver_mut(id).unwrap().take_wheel(Controls::new(0.0, -0.5, 0.0));
    drive_attached(&mut rig, id, &mut controller, 1);
    assert!(rig.speed(id) < -1.0 && rig.position(id).y.abs() < 0.15);
}

#[test]
fn a_place_is_judged_by_the_worlds_up_axis_before_the_first_tick() {
    let mut rig = Rig::bare();
    rig.world.gravity = [0.0, 0.0, -9.81].into();
    rig.add(Car::sedan(), 10.0, wheelman::Park);
    assert!(rig.fleet.is_clear(&Car::sedan().at([0.0, 2.6, 0.0]), &rig.world));
    assert!(!rig.fleet.is_clear(&Car::sedan().at([0.0, 1.9, 0.0]), &rig.world));
}

#[test]
fn a_vehicle_of_ones_own_can_be_said_to_fly() {
    let mut rig = Rig::new();
    let chassis = Car::sedan().spawn(&mut rig.world).unwrap().chassis();
    let frame = wheelman::rapier::ChassisFrame::new([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]).unwrap();
    let id =
        rig.fleet.add(wheelman::rapier::Vehicle::new(chassis, wheelman::VehicleSpec::sedan(), frame), wheelman::Park);
    for grounded in [false, true] {
        rig.fleet.set_grounded(id, grounded).unwrap();
        rig.step();
        assert_eq!(rig.fleet.driver(id).unwrap().state().is_grounded(), grounded);
    }
}
