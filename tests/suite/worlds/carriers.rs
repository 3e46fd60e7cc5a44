//! Ground that is not fixed.

use wheelman::{GoTo, Park, Status, VehicleSpec};

use super::*;
use crate::rig::at;

fn deck(half: [f32; 3]) -> ColliderBuilder {
    block([0.0, -2.0 * half[1], 0.0], half)
}

#[test]
fn brakes_work_on_a_thin_kinematic_deck() {
    let mut rig = Rig::bare();
    rig.world.insert(RigidBodyBuilder::kinematic_position_based(), deck([15.0, 0.05, 2.5]));
    let id = rig.add(Car::sedan().at(at(-12.0, 0.0)).speed(10.0), 15.0, Park);
    rig.wait(4.0);
    assert!(rig.position(id).x < -6.0, "{}", rig.position(id));
}

#[test]
fn a_parked_car_keeps_its_place_on_whatever_carries_it() {
    let floating = || RigidBodyBuilder::dynamic().gravity_scale(0.0);
    let motions = [(Vector::X, 0.0), (Vector::Y, 0.0), (Vector::NEG_Y, 0.0), (Vector::Z, 0.0), (Vector::ZERO, 0.15)];
    for (way, spin) in motions {
        for kind in ["velocity", "placed", "dynamic", "fixed"] {
            let mut rig = Rig::bare();
            let body = match kind {
                "velocity" => RigidBodyBuilder::kinematic_velocity_based(),
                "placed" => RigidBodyBuilder::kinematic_position_based(),
                "dynamic" => floating(),
                _ => RigidBodyBuilder::fixed(),
            };
            let ferry = rig.world.insert(body, deck([15.0, 1.0, 6.0]).density(500.0)).0;
            let id = rig.add(Car::sedan().at(at(5.0, 0.0)), 15.0, Park);
            for tick in 0..480 {
                let (pace, body) = (((tick - 60) as f32 / 120.0).clamp(0.0, 2.0), &mut rig.world.bodies[ferry]);
                if matches!(kind, "placed" | "fixed") {
                    body.set_translation(body.translation() + way * pace / 60.0, true);
                    body.set_rotation(Rotation::from_rotation_y(spin * pace / 60.0) * *body.rotation(), true);
                } else {
                    body.set_linvel(way * pace, true);
                    body.set_angvel(Vector::Y * spin * pace, true);
                }
                rig.step();
            }
            let place = rig.world.bodies[ferry].position().inverse() * rig.body(id).translation();
            assert!(place.distance(Vector::X * 5.0) < 0.25, "{kind} {way} {spin}: {place}");
            assert!(rig.speed(id).abs() < 0.1);
        }
    }
}

#[test]
fn a_car_waits_for_a_drawbridge_and_crosses_when_it_is_down() {
    let mut rig = Rig::bare();
    for x in [-35.0, 35.0] {
        rig.fix(block([x, -10.0, 0.0], [25.0, 5.0, 20.0]));
    }
    let hinge = RigidBodyBuilder::kinematic_position_based().translation(Vector::X * 10.0).rotation(Vector::NEG_Z);
    let bridge = rig.world.insert(hinge, block([-10.0, -0.5, 0.0], [10.0, 0.25, 5.0])).0;
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    let id = rig.add(Car::sedan().at(at(-45.0, 5.0)), 15.0, GoTo::new(at(45.0, 0.0)));
    assert_untouched(&mut rig, id, 30.0, |rig| {
        let raised = (1.0 - 0.25 * (rig.fleet.time() as f32 - 3.0)).clamp(0.0, 1.0);
        assert!(
            raised == 0.0
                || rig.fleet.time() < 1.0
                || rig.status(id).is_held_up()
                || rig.status(id) == Status::Planning
        );
        rig.world.bodies[bridge].set_next_kinematic_rotation(Rotation::from_rotation_z(-raised));
    });
}

#[test]
fn a_car_drives_onto_a_ferry_is_carried_over_and_drives_off() {
    let mut rig = Rig::bare();
    for x in [-30.0, 70.0] {
        rig.fix(block([x, -4.0, 0.0], [20.0, 2.0, 20.0]));
    }
    let ferry = rig.world.insert(RigidBodyBuilder::kinematic_velocity_based(), deck([10.0, 1.0, 4.0])).0;
    for side in [-3.9, 3.9] {
        rig.world.insert_collider(block([0.0, 0.0, side], [10.0, 0.5, 0.1]), Some(ferry));
    }
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    let id = rig.add(Car::sedan().at(at(-40.0, 5.0)), 15.0, GoTo::new(at(0.0, 0.0)));
    assert_untouched(&mut rig, id, 15.0, |_| {});
    rig.fleet.driver_mut(id).unwrap().set_behavior(GoTo::new(at(80.0, 10.0)));
    assert_untouched(&mut rig, id, 50.0, |rig| {
        let body = &mut rig.world.bodies[ferry];
        let to_go = (40.0 - body.translation().x).max(0.0);
        body.set_linvel(
            Vector::X * (body.linvel().x + 0.02).min(3.0).min((2.0 * to_go).sqrt()).min(60.0 * to_go),
            true,
        );
    });
}

#[test]
fn a_barge_still_bears_the_cars_that_are_lashed_to_it() {
    for (x, mass) in [(0.0, 5.0e5), (12.0, 5.0e5), (12.0, 2.0e4)] {
        let mut rig = Rig::bare();
        let afloat =
            RigidBodyBuilder::dynamic().locked_axes(LockedAxes::TRANSLATION_LOCKED_Y | LockedAxes::ROTATION_LOCKED);
        let barge = rig.world.insert(afloat, deck([30.0, 1.0, 8.0]).mass(mass)).0;
        let id = rig.add(Car::sedan().at(at(x, 0.0)), 15.0, Park);
        rig.world.impulse_joints.insert(barge, rig.fleet.chassis(id).unwrap(), RopeJointBuilder::new(20.0), true);
        rig.wait(2.0);
        assert!(rig.position(id).y.abs() < 0.05, "{x} {mass}: {}", rig.position(id));
    }
}

#[test]
fn the_fleet_may_update_its_wheels_while_velocities_are_relative() {
    let mut rig = Rig::bare();
    let ferry = rig.world.insert(RigidBodyBuilder::kinematic_velocity_based(), deck([15.0, 1.0, 6.0])).0;
    let id = rig.add(Car::sedan(), 15.0, Park);
    for tick in 0..300 {
        rig.world.bodies[ferry].set_linvel(Vector::X * (tick as f32 / 100.0), true);
        rig.fleet.decide(&rig.world).unwrap();
        rig.fleet.apply(&mut rig.world);
        rig.fleet.set_velocities_relative(true, &mut rig.world);
        rig.fleet.update_vehicles(&mut rig.world);
        rig.fleet.set_velocities_relative(false, &mut rig.world);
        rig.step_world();
    }
    assert!(rig.world.bodies[ferry].translation().distance(rig.body(id).translation()) < 0.25);
}
