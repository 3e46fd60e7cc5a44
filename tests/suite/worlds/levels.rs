//! Levels that are changed between steps, loaded late, or of odd shapes, and odd gravity.

use wheelman::rapier::bake_navmesh;
use wheelman::{Controls, GoTo, Park, Registry, VehicleSpec};

use super::*;
use crate::rig::at;

fn way_across(rig: &mut Rig) -> Option<f32> {
    let mesh = rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    rig.fleet.navmesh(mesh).unwrap().route(at(30.0, 0.0), at(90.0, 0.0)).ok().map(|route| route.length())
}

#[test]
fn questions_between_steps_see_the_world_as_it_is() {
    let (across, aside) = (Vector::X * 60.0, Vector::X * 140.0);
    for seconds in [0.0, 0.1] {
        let mut rig = yard();
        rig.wait(seconds);
        let assert_open = |rig: &mut Rig, is_open: bool| {
            assert_eq!(rig.fleet.is_clear(&Car::sedan().at(at(60.0, 0.0)), &rig.world), is_open);
            assert_eq!(way_across(rig).is_some(), is_open);
            rig.wait(seconds);
        };
        let wall = rig.world.insert(RigidBodyBuilder::fixed().translation(across), block([0.0; 3], [1.5, 1.5, 40.0])).0;
        assert_open(&mut rig, false);
        for is_open in [true, false] {
            rig.world.bodies[wall].set_enabled(!is_open);
            assert_open(&mut rig, is_open);
        }
        for (place, is_open) in [(aside, true), (across, false)] {
            rig.world.bodies[wall].set_translation(place, true);
            assert_open(&mut rig, is_open);
        }
    }
}

#[test]
fn a_level_that_comes_after_the_bake_is_waited_for() {
    let mut rig = Rig::bare();
    rig.fleet.set_planning_budget(5000);
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    rig.fix(block([0.0, -2.0, 0.0], [180.0, 1.0, 180.0]));
    for plot in 0..64 {
        let [x, z] = [plot % 8, plot / 8].map(|index| 40.0 * index as f32 - 140.0);
        rig.fix(block([x, 0.0, z], [12.0, 5.0, 12.0]));
    }
    let id = rig.add(Car::sedan(), 15.0, GoTo::new([160.0, 0.0, 120.0]));
    assert_untouched(&mut rig, id, 70.0, |rig| assert!(!rig.status(id).is_held_up()));
}

#[test]
fn mirrored_and_oriented_shapes_are_baked_as_they_collide() {
    let mut rig = yard();
    let mirrored = SharedShape::new(Cuboid::new(Vector::new(-2.0, 2.0, 10.0)));
    rig.fix(ColliderBuilder::new(mirrored).translation(Vector::X * 60.0));
    assert!(way_across(&mut rig).unwrap() > 63.0);

    let oriented =
        |corners, faces| ColliderBuilder::trimesh_with_flags(corners, faces, TriMeshFlags::ORIENTED).unwrap();
    let mut rig = yard();
    let ribbon = [(56.0, -40.0), (56.0, 40.0), (64.0, 40.0), (64.0, -40.0)].map(|(x, z)| Vector::new(x, 6.0, z));
    rig.fix(oriented(ribbon.into(), vec![[0, 1, 2], [0, 2, 3]]));
    assert!(way_across(&mut rig).unwrap() < 60.5);

    let (mut rig, (corners, faces)) = (Rig::bare(), Cuboid::new(Vector::new(100.0, 0.2, 20.0)).to_trimesh());
    rig.fix(oriented(corners.into_iter().map(|corner| corner * Vector::new(-1.0, 1.0, 1.0)).collect(), faces));
    assert!(way_across(&mut rig).unwrap() < 60.5);
}

#[test]
fn gravity_that_cannot_work_is_refused_with_the_cause() {
    for (gravity, words) in [(Vector::Y * 9.81, "along +Y"), (Vector::NEG_Y * 981.0, "centimetres")] {
        let mut rig = yard();
        let id = send(&mut rig, Car::sedan());
        rig.wait(1.0);
        rig.world.gravity = gravity;
        let errors = [rig.fleet.drive(&mut rig.world).err(), Car::sedan().spawn(&mut rig.world).err()];
        assert!(
            errors.iter().all(|error| error.as_ref().is_some_and(|error| error.to_string().contains(words))),
            "{errors:?}"
        );
        assert_eq!(rig.fleet.driver(id).unwrap().controls(), Controls::STOP);
        assert!(gravity.y < 0.0 || bake_navmesh(&rig.world, VehicleSpec::sedan()).is_err());
    }
}

#[test]
fn a_target_that_is_no_number_does_not_stop_the_game_being_saved() {
    let mut rig = yard();
    let lost = rig.add(Car::sedan(), 15.0, GoTo::new([f32::NAN, 0.0, 0.0]));
    rig.add(Car::sedan().at(at(20.0, 0.0)), 15.0, Park);
    rig.step();
    let (saved, status) = (rig.fleet.to_saved(&Registry::new()).unwrap(), rig.status(lost));
    let mut rig = yard();
    let respawn = |driver: wheelman::SavedDriver| Car::sedan().in_state(driver.state()).spawn(&mut rig.world);
    rig.fleet = wheelman::rapier::Fleet::restore(&saved, &Registry::new(), respawn).unwrap();
    rig.step();
    assert_eq!((rig.status(lost), rig.fleet.len()), (status, 2));
}

#[test]
fn a_car_that_is_moved_or_disabled_between_steps_frees_its_place() {
    let mut rig = yard();
    let id = rig.add(Car::sedan().at(at(50.0, 0.0)), 15.0, Park);
    rig.wait(0.5);
    let clear = |rig: &Rig| [50.0, 90.0].map(|x| rig.fleet.is_clear(&Car::sedan().at(at(x, 0.0)), &rig.world));
    assert_eq!(clear(&rig), [false, true]);
    rig.body(id).set_translation(Vector::X * 90.0, true);
    assert_eq!(clear(&rig), [true, false]);
    rig.body(id).set_enabled(false);
    assert_eq!(clear(&rig), [true, true]);
}
