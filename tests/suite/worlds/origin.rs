//! Far from the origin, and moving it.

use wheelman::handling::Surface;
use wheelman::navmesh::NavMesh;
use wheelman::racing::RacingLine;
use wheelman::world::{OriginShift, Shift};
use wheelman::{AreaWander, Arrive, FollowLeader, FollowPath, GoTo, Race, Region, Registry, Sequence, VehicleSpec};

use super::*;
use crate::rig::{at, oval, path};

#[test]
fn a_car_arrives_where_a_creep_is_lost_in_rounding() {
    for (x, rate) in [(33_000.0, 60.0), (8300.0, 240.0)] {
        for finds_its_way in [false, true] {
            let mut rig = Rig::bare();
            rig.world.integration_parameters.dt = 1.0 / rate;
            rig.fix(block([x, -2.0, 0.0], [100.0, 1.0, 100.0]));
            let id = rig.send(Car::sedan(), 15.0, &[(x, 0.0), (x + 40.0, 0.0)]);
            if finds_its_way {
                rig.fleet.driver_mut(id).unwrap().set_behavior(GoTo::new(at(x + 40.0, 10.0)));
            }
            assert_untouched(&mut rig, id, 10.0, |_| {});
        }
    }
}

fn shift(rig: &mut Rig, origin: Vector) -> OriginShift {
    for (_, body) in rig.world.bodies.iter_mut() {
        body.set_translation(body.translation() - origin, false);
    }
    rig.fleet.shift_origin(origin.to_array()).unwrap()
}

/// A game with a car for each way of holding a place.
fn game() -> (Rig, RacingLine) {
    let mut rig = Rig::bare();
    rig.fix(block([30.0, -2.0, 0.0], [130.0, 1.0, 130.0]));
    rig.wall((20.0, -70.0), (22.0, -45.0));
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    rig.fleet.add_surface(Surface::new(Region::circle(at(85.0, 25.0), 15.0).unwrap(), 0.6).unwrap());
    let track = path(&oval(60.0, 25.0)).looped().with_width(12.0).unwrap();
    let line = RacingLine::new(&track, &VehicleSpec::sedan()).unwrap();
    rig.add(Car::sedan().at(at(30.0, 0.0)), 25.0, Race::new(&line));
    let circuit: Vec<_> = oval(60.0, 15.0).into_iter().map(|(x, y)| (x, y + 80.0)).collect();
    let leader = rig.add(Car::sedan().at(at(30.0, 80.0)), 10.0, FollowPath::new(path(&circuit).looped()));
    rig.add(Car::sedan().at(at(10.0, 80.0)), 15.0, FollowLeader::new(leader));
    let errands = Sequence::new().then(GoTo::new(at(110.0, -60.0))).then(Arrive::new(at(140.0, -30.0)));
    rig.add(Car::sedan().at(at(-60.0, -60.0)), 15.0, errands);
    rig.add(Car::sedan().at(at(-60.0, 40.0)), 8.0, AreaWander::new(Region::circle(at(-62.0, 40.0), 25.0).unwrap()));
    (rig, line)
}

#[test]
fn shifting_the_origin_changes_nothing_else() {
    let ((mut still, _), (mut shifted, mut line)) = (game(), game());
    let (mut total, mut rng) = (Vector::ZERO, fastrand::Rng::with_seed(1));
    for tick in 0..1500 {
        if tick % 200 == 100 {
            let origin = Vector::from([0; 3].map(|_| 600.0 * (rng.f32() - 0.5))) - total;
            line.shift(&mut shift(&mut shifted, origin));
            total += origin;
        }
        still.step();
        shifted.step();
        for (one, other) in still.fleet.iter().zip(shifted.fleet.iter()) {
            let apart = Vector::from(one.state().position() - other.state().position()) - total;
            let slower = one.state().speed() - other.state().speed();
            assert!(apart.length() < 1.0 && slower.abs() < 1.0, "{:?} at {tick}: {apart} {slower}", one.behavior());
        }
    }
    assert_eq!(shifted.touched, None);
    assert!(shifted.fleet.to_saved(&Registry::new().with_racing_line("oval", &line)).is_ok());

    let (_, mesh) = shifted.fleet.navmeshes().next().unwrap();
    assert_eq!(mesh.revision(), 0);
    let place = |x, y| at(x, y) - wheelman::Vector::from(total);
    let way_round =
        |mesh: &NavMesh, x: f32| mesh.route(place(x - 20.0, -60.0), place(x + 20.0, -60.0)).unwrap().length();
    assert!(way_round(&NavMesh::from_bytes("mesh", &mesh.to_bytes().unwrap()).unwrap(), 21.0) > 44.0);
    shifted.fix(block(place(70.0, -60.0).into(), [1.0, 1.5, 12.0]));
    shifted.wait(1.0);
    assert!(way_round(shifted.fleet.navmeshes().next().unwrap().1, 70.0) > 44.0);
}

#[test]
fn frequent_shifts_neither_hide_what_is_moved_by_hand_nor_bake_again() {
    let mut rig = yard();
    for index in 0..600 {
        rig.fix(block([0.25 * index as f32, 0.0, 38.0], [0.1; 3]));
    }
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    let id = send(&mut rig, Car::sedan());
    let crossing = |time: f64| Vector::new(90.0, 1.0, 5.0 * (time as f32 - 7.4));
    let lump = rig.world.colliders.insert(ColliderBuilder::cuboid(1.0, 1.0, 2.0).translation(crossing(0.0)));
    let (mut total, mut ticks, mut settled) = (Vector::ZERO, 0, None);
    assert_untouched(&mut rig, id, 25.0, |rig| {
        ticks += 1;
        if ticks % 5 == 0 {
            let origin = rig.body(id).translation().with_y(0.0);
            total += origin;
            shift(rig, origin);
        }
        rig.world.colliders[lump].set_translation(crossing(rig.fleet.time()) - total);
        let revision = rig.fleet.navmeshes().next().unwrap().1.revision();
        assert!(ticks < 120 || revision == *settled.get_or_insert(revision), "baked at {ticks}");
    });
}
