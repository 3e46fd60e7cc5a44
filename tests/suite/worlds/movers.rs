//! Things that move, in each of the ways that games move them.

use wheelman::VehicleSpec;

use super::*;

#[test]
fn what_is_put_in_its_place_is_given_way_to() {
    // The kind of body, and every how many ticks the game moves it.
    for (kind, every) in [("kinematic", 1), ("kinematic", 6), ("fixed", 1), ("none", 1), ("dynamic", 1)] {
        for start in [-34.0, -40.0, -46.0] {
            let (mut rig, shape) = (yard(), ColliderBuilder::cuboid(1.0, 0.75, 2.0));
            let body = match kind {
                "kinematic" => Some(RigidBodyBuilder::kinematic_position_based()),
                "fixed" => Some(RigidBodyBuilder::fixed()),
                "dynamic" => Some(RigidBodyBuilder::dynamic().gravity_scale(0.0)),
                _ => None,
            };
            let body = body.map(|body| rig.world.insert_body(body));
            let collider = rig.world.insert_collider(shape, body);
            let (id, mut tick) = (send(&mut rig, Car::sedan().speed(15.0)), 0);
            let (.., touched) = trip(&mut rig, id, 20.0, |rig| {
                let place = Vector::new(75.0, 0.8, start + 8.0 * (tick - tick % every) as f32 / 60.0);
                match body {
                    Some(body) => rig.world.bodies[body].set_translation(place, false),
                    None => rig.world.colliders[collider].set_translation(place),
                }
                tick += 1;
            });
            assert!(!touched, "{kind} {every} {start}");
        }
    }
}

#[test]
fn one_jump_is_no_motion() {
    let mut rig = yard();
    let body = RigidBodyBuilder::kinematic_position_based().translation(Vector::new(50.0, 0.0, 9.0));
    let body = rig.world.insert(body, block([0.0; 3], [1.0; 3])).0;
    let id = send(&mut rig, Car::sedan().speed(15.0));
    rig.wait(2.0);
    rig.world.bodies[body].set_translation(Vector::new(50.0, 0.0, 8.0), true);
    rig.watch(2.0, |rig| assert!(rig.speed(id) > 14.5 && rig.position(id).z.abs() < 0.05));
}

#[test]
fn the_ends_of_a_turning_arm_are_given_way_to() {
    // At the last two, its tip comes up behind the car.
    for angle in [-1.9, -1.66, -1.42, -1.18, -0.94, -0.7, -0.46, -0.22, -1.57, -1.56] {
        let mut rig = yard();
        let body = RigidBodyBuilder::kinematic_velocity_based().translation(Vector::new(75.0, 0.8, -25.0));
        let body = body.rotation(Vector::Y * angle).angvel(Vector::Y * 0.19);
        rig.world.insert(body, ColliderBuilder::cuboid(0.3, 0.5, 30.0));
        let id = send(&mut rig, Car::sedan().speed(15.0));
        assert_untouched(&mut rig, id, 45.0, |_| {});
    }
}

#[test]
fn a_moving_gantry_is_driven_under_however_it_is_made() {
    let parts = [
        ([0.0, 5.0, -15.0], [0.5, 5.0, 0.5]),
        ([0.0, 5.0, 15.0], [0.5, 5.0, 0.5]),
        ([0.0, 10.5, 0.0], [0.5, 0.5, 15.0]),
    ];
    let parts = parts.map(|(centre, [x, y, z])| (Pose::from_translation(centre.into()), SharedShape::cuboid(x, y, z)));
    let (mut corners, mut faces) = (Vec::new(), Vec::new());
    for (place, shape) in &parts {
        let (own_corners, own_faces) = shape.as_cuboid().unwrap().to_trimesh();
        faces.extend(own_faces.iter().map(|face| face.map(|index| index + corners.len() as u32)));
        corners.extend(own_corners.iter().map(|&corner| *place * corner));
    }
    let apart = parts.clone().map(|(place, shape)| ColliderBuilder::new(shape).position(place));
    for colliders in [
        apart.into(),
        vec![ColliderBuilder::compound(parts.into())],
        vec![ColliderBuilder::trimesh(corners, faces).unwrap()],
    ] {
        let mut rig = yard();
        let body = RigidBodyBuilder::kinematic_velocity_based().linvel(Vector::X * 0.5).translation(Vector::X * 60.0);
        let gantry = rig.world.insert_body(body);
        colliders.into_iter().for_each(|collider| _ = rig.world.insert_collider(collider, Some(gantry)));
        let id = send(&mut rig, Car::sedan());
        assert_undisturbed(&mut rig, id);
    }
}

#[test]
fn a_collider_that_keeps_moving_is_baked_only_when_it_has_stopped() {
    let mut rig = yard();
    let walker = rig.world.colliders.insert(block([40.0, 0.0, 0.0], [1.0; 3]));
    let mesh = rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    let walk = |rig: &mut Rig, ticks| {
        for _ in 0..ticks {
            let collider = &mut rig.world.colliders[walker];
            collider.set_translation(collider.translation() + Vector::X * 0.05);
            rig.step();
        }
        rig.fleet.navmesh(mesh).unwrap().revision()
    };
    assert_eq!(walk(&mut rig, 100), walk(&mut rig, 300));
    let detour =
        |rig: &Rig| rig.fleet.navmesh(mesh).unwrap().route([55.0, 0.0, 0.0], [65.0, 0.0, 0.0]).unwrap().length() - 10.0;
    assert!(detour(&rig) < 0.01);
    rig.wait(1.5);
    assert!(detour(&rig) > 0.5);
}
