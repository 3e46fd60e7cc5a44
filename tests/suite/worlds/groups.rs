//! What a car cannot hit is not there for its driver, its navmesh or its wheels.

use wheelman::navmesh::{BakeSettings, NavMesh};
use wheelman::rapier::{Class, Classifier};
use wheelman::{GoTo, Park, Pursue, VehicleSpec};

use super::*;
use crate::rig::at;

const CARS: Group = Group::GROUP_1;
const TANKS: Group = Group::GROUP_2;
const WALLS: Group = Group::GROUP_3;

fn groups(member_of: Group, meets: Group) -> InteractionGroups {
    InteractionGroups::all().with_memberships(member_of).with_filter(meets)
}

fn sedan(member_of: Group, meets: Group) -> Car {
    Car::sedan().collision_groups(groups(member_of, meets))
}

#[test]
fn a_wall_for_others_is_driven_through_whenever_the_mesh_was_baked() {
    for (is_solver, bakes_first) in [(false, false), (false, true), (true, false)] {
        let (mut rig, wall, own) = (yard(), block([60.0, 0.0, 0.0], [0.5, 2.0, 40.0]), groups(CARS, Group::ALL));
        rig.fix(if is_solver {
            wall.solver_groups(groups(WALLS, TANKS))
        } else {
            wall.collision_groups(groups(WALLS, TANKS))
        });
        let car = if is_solver { Car::sedan().solver_groups(own) } else { Car::sedan().collision_groups(own) };
        if bakes_first {
            rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
        }
        let id = rig.add(car, 15.0, Park);
        if bakes_first {
            rig.wait(0.5);
        } else {
            rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
        }
        rig.fleet.driver_mut(id).unwrap().set_behavior(GoTo::new(at(ROAD, 0.0)));
        let (swerve, _, touched) = trip(&mut rig, id, EMPTY_ROAD + 1.0, |_| {});
        assert!(swerve < 0.3 && !touched, "{is_solver} {bakes_first}: {swerve}");
    }
}

#[test]
fn each_kind_of_car_takes_the_mesh_that_states_its_groups() {
    let mut rig = yard();
    rig.fix(block([60.0, 0.0, 0.0], [0.5, 2.0, 25.0]).collision_groups(groups(WALLS, CARS)));
    let settings = BakeSettings::from(VehicleSpec::sedan());
    rig.fleet.bake_navmesh(&rig.world, settings).unwrap();
    let for_tanks = settings.with_groups(Some(groups(TANKS, !CARS).into())).unwrap();
    let mesh = rig.fleet.bake_navmesh(&rig.world, for_tanks).unwrap();
    let saved = NavMesh::from_bytes("mesh", &rig.fleet.navmesh(mesh).unwrap().to_bytes().unwrap()).unwrap();
    assert_eq!(saved.settings(), &for_tanks);

    let tank = rig.add(sedan(TANKS, !CARS), 15.0, GoTo::new(at(ROAD, 0.0)));
    let car = rig.add(sedan(CARS, Group::ALL), 15.0, GoTo::new(at(ROAD, 0.0)));
    assert_undisturbed(&mut rig, tank);
    assert_untouched(&mut rig, car, 15.0, |_| {});
}

#[test]
fn ghosts_pass_through_each_other_and_can_still_be_pursued() {
    let mut rig = yard();
    let id = send(&mut rig, sedan(CARS, !CARS));
    rig.send(sedan(CARS, !CARS), 15.0, &[(ROAD, 0.0), (0.0, 0.0)]);
    let parked = rig.add(sedan(CARS, !CARS).at(at(100.0, 0.0)), 15.0, Park);
    let cop = rig.add(sedan(CARS, !CARS).at(at(20.0, 30.0)), 15.0, Pursue::new(parked));
    assert_undisturbed(&mut rig, id);
    assert!((rig.position(cop) - rig.position(parked)).norm() < 10.0);
    assert!(rig.fleet.is_clear(&sedan(CARS, !CARS).at(at(100.0, 0.0)), &rig.world));
    assert!(!rig.fleet.is_clear(&sedan(TANKS, Group::ALL).at(at(100.0, 0.0)), &rig.world));
}

#[test]
fn a_car_that_collides_with_nothing_keeps_its_ground_and_is_solid_again_afterwards() {
    let mut rig = yard();
    for x in [40.0, 120.0] {
        rig.add(Car::sedan().at(at(x, 0.0)), 15.0, Park);
    }
    let id = send(&mut rig, Car::sedan().collision_groups(InteractionGroups::none()));
    let hull = rig.body(id).colliders()[0];
    assert_untouched(&mut rig, id, 16.0, |rig| {
        let place = rig.position(id);
        assert!(place.y > -0.1 && (place.x > 60.0 || place.z.abs() < 0.1), "{place}");
        if place.x > 60.0 {
            rig.world.colliders[hull].set_collision_groups(InteractionGroups::all());
        }
    });
}

#[test]
fn wheels_do_not_ride_on_what_is_ignored() {
    let mut rig = yard();
    rig.fix(block([60.0, 0.0, 0.0], [10.0, 0.12, 3.0]).user_data(1));
    rig.fleet.set_classifier(Classifier::new(|_, collider, body| {
        if collider.user_data == 1 { Class::Ignored } else { Class::of(collider, body) }
    }));
    let id = send(&mut rig, Car::sedan());
    assert_undisturbed(&mut rig, id);
}

#[test]
fn a_trailer_is_seen_by_all_but_its_tug() {
    for is_hitched in [true, false] {
        let mut rig = yard();
        let tug = rig.add(Car::sedan().at(at(60.0, 6.0)).heading(std::f32::consts::FRAC_PI_2), 15.0, Park);
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(60.0, 0.0, -0.5));
        let trailer = rig.world.insert(body, block([0.0; 3], [1.0, 0.75, 1.5]).mass(2000.0)).0;
        let joint =
            rig.world.insert_impulse_joint(rig.fleet.chassis(tug).unwrap(), trailer, RopeJointBuilder::new(7.0));
        let id = send(&mut rig, Car::sedan());
        rig.step();
        rig.world.impulse_joints.get_mut(joint, true).unwrap().data.set_enabled(is_hitched);
        assert_untouched(&mut rig, id, 16.0, |_| {});
        let ray = wheelman::Ray::new([60.0, 0.7, -10.0], [0.0, 0.0, 1.0], 20.0);
        rig.fleet.driver_mut(tug).unwrap().set_behavior(Looker(ray, None));
        rig.step();
        let seen = rig.fleet.driver(tug).unwrap().behavior().downcast_ref::<Looker>().unwrap().1;
        assert_eq!(seen, (!is_hitched).then_some(trailer.into()));
    }
}

#[derive(Clone)]
struct Looker(wheelman::Ray, Option<wheelman::BodyId>);

impl wheelman::Behavior for Looker {
    fn propose(&mut self, context: &mut wheelman::Context) -> wheelman::Proposal {
        self.1 = context.ray(self.0).and_then(|hit| hit.body());
        wheelman::Proposal::NoOpinion
    }
}
