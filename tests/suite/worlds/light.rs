//! Pushing through light things, and shoving wrecks.

use wheelman::{GoTo, Park, Status, VehicleSpec};

use super::*;
use crate::rig::at;

fn cones(rig: &mut Rig, each_side: i32, body: &RigidBodyBuilder) {
    for index in -each_side..=each_side {
        let body = body.clone().translation(Vector::new(70.0, 0.35, 1.2 * index as f32));
        rig.world.insert(body, ColliderBuilder::cone(0.35, 0.2).mass(5.0));
    }
}

fn street(half_width: f32) -> Rig {
    let mut rig = yard();
    for side in [-1.0, 1.0] {
        rig.fix(block([0.5 * ROAD, 0.0, side * (half_width + 0.5)], [100.0, 1.5, 0.5]));
    }
    rig
}

fn set_off(rig: &mut Rig, car: Car, finds_its_way: bool) -> DriverId {
    if !finds_its_way {
        return send(rig, car);
    }
    rig.fleet.bake_navmesh(&rig.world, car.spec()).unwrap();
    rig.add(car, 15.0, GoTo::new(at(ROAD, 0.0)))
}

#[test]
fn a_few_cones_are_driven_round_and_a_row_of_them_through() {
    for finds_its_way in [false, true] {
        let mut rig = yard();
        cones(&mut rig, 1, &RigidBodyBuilder::dynamic());
        let id = set_off(&mut rig, Car::sedan(), finds_its_way);
        assert_untouched(&mut rig, id, EMPTY_ROAD + 1.0, |_| {});

        let mut rig = street(4.0);
        cones(&mut rig, 3, &RigidBodyBuilder::dynamic());
        let id = set_off(&mut rig, Car::sedan(), finds_its_way);
        let (_, rise, touched) = trip(&mut rig, id, EMPTY_ROAD + 2.0, |_| {});
        assert!(touched && rise < 0.3, "{rise}");
    }
}

#[test]
fn characters_are_not_pushed_nor_anything_by_a_driver_who_is_told_not_to() {
    for (body, push_mass) in
        [(RigidBodyBuilder::dynamic().lock_rotations(), None), (RigidBodyBuilder::dynamic(), Some(0.0))]
    {
        let mut rig = street(4.0);
        cones(&mut rig, 3, &body);
        let id = send(&mut rig, Car::sedan());
        rig.fleet.driver_mut(id).unwrap().avoidance_mut().set_push_mass(push_mass).unwrap();
        rig.watch(40.0, |rig| assert!(rig.position(id).x < 68.0));
        assert_eq!(rig.status(id), Status::Blocked);
    }
}

#[test]
fn a_lorry_shoves_a_wreck_out_of_a_lane_only_if_it_may() {
    for (finds_its_way, is_a_car, shove_mass) in [
        (false, false, 2000.0),
        (true, false, 2000.0),
        (false, true, 2000.0),
        (true, true, 2000.0),
        (false, true, 1000.0),
    ] {
        let mut rig = yard();
        for side in [-1.0, 1.0] {
            rig.fix(block([60.0, 0.0, side * 21.2], [8.0, 1.5, 19.0]));
        }
        if is_a_car {
            rig.add(Car::sedan().at(at(63.0, 0.0)).heading(0.3), 15.0, Park);
        } else {
            let body = RigidBodyBuilder::dynamic().translation(Vector::X * 63.0).rotation(Vector::Y * 0.3);
            rig.world.insert(body, block([0.0; 3], [2.0, 0.6, 0.9]).mass(1200.0));
        }
        rig.fleet.bake_navmesh(&rig.world, VehicleSpec::truck()).unwrap();
        let id = set_off(&mut rig, Car::truck(), finds_its_way);
        rig.fleet.driver_mut(id).unwrap().avoidance_mut().set_shove_mass(shove_mass).unwrap();
        if shove_mass < 1200.0 {
            rig.wait(60.0);
            assert!(rig.touched.is_none() && rig.position(id).x < 60.0);
            continue;
        }
        let hull = rig.body(id).colliders()[0];
        trip(&mut rig, id, 90.0, |rig| {
            let is_pushing = rig.world.contact_pairs_with(hull).any(|pair| pair.total_impulse_magnitude() > 0.0);
            assert!(!is_pushing || rig.speed(id) < 4.0, "{}", rig.speed(id));
        });
    }
}

#[test]
fn light_things_that_joints_hold_are_firm() {
    let hold = |rig: &mut Rig, place: Vector, collider: ColliderBuilder| {
        let [post, body] = [RigidBodyBuilder::fixed(), RigidBodyBuilder::dynamic()].map(|body| body.translation(place));
        let (post, body) = (rig.world.bodies.insert(post), rig.world.insert(body, collider.mass(20.0)).0);
        rig.world.impulse_joints.insert(post, body, FixedJointBuilder::new(), true);
    };
    let mut rig = street(4.0);
    for index in -2..=2 {
        hold(&mut rig, Vector::new(70.0, 0.5, 1.5 * index as f32), ColliderBuilder::cylinder(0.5, 0.15));
    }
    let id = send(&mut rig, Car::sedan());
    rig.watch(40.0, |rig| assert!(rig.position(id).x < 68.0));
    assert_eq!(rig.status(id), Status::Blocked);
}
