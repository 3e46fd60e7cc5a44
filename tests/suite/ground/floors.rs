use wheelman::rapier::Car;
use wheelman::*;

use super::up;
use crate::rig::{Rig, at};

const DECK: f32 = 3.5;

/// A deck over the origin, with a ramp down from it towards +X.
fn unbaked_garage() -> Rig {
    let mut rig = Rig::bare();
    rig.block((-60.0, -50.0), (100.0, 50.0), -1.0, 0.0);
    rig.block((-25.0, -20.0), (25.0, 20.0), DECK - 0.3, DECK);
    rig.road(&[(25.0, DECK), (60.0, 0.0)], 9.0);
    rig
}

fn garage() -> Rig {
    let mut rig = unbaked_garage();
    rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
    rig
}

#[test]
fn a_target_on_the_deck_is_reached_by_the_ramp() {
    let orders: [fn(DriverId) -> Box<dyn Behavior>; 4] = [
        |car| Pursue::new(car).into(),
        |car| FollowLeader::new(car).into(),
        |_| Arrive::new(up(10.0, 8.0, DECK)).into(),
        |_| GoTo::new(up(10.0, 8.0, DECK)).into(),
    ];
    for (index, orders) in orders.into_iter().enumerate() {
        let mut rig = garage();
        let target = rig.add(Car::sedan().at(up(-5.0, 0.0, DECK)).heading(std::f32::consts::PI), 10.0, Park);
        let id = rig.add(Car::sedan().at(at(10.0, 8.0)), 10.0, orders(target));
        rig.wait(50.0);
        let (end, apart) = (rig.position(id), (rig.position(id) - rig.position(target)).norm());
        assert!((end.y - DECK).abs() < 0.2 && apart < 18.0 && rig.touched.is_none(), "orders {index}: {end}");
    }
}

#[test]
fn a_threat_on_another_floor_is_not_run_from() {
    for (height, flees) in [(DECK, false), (0.0, true)] {
        let mut rig = garage();
        let threat = rig.add(Car::sedan().at(up(-10.0, 0.0, height)), 10.0, Park);
        let id = rig.add(Car::sedan(), 10.0, Evade::new(threat));
        rig.wait(4.0);
        assert_eq!(rig.position(id).coords.norm() > 1.0, flees);
    }
}

#[test]
fn with_no_mesh_a_car_does_not_arrive_under_its_goal() {
    let mut rig = unbaked_garage();
    let id = rig.add(Car::sedan().at(at(-40.0, 0.0)), 10.0, GoTo::new(up(0.0, 0.0, DECK)));
    rig.run(30.0);
    assert_eq!(rig.status(id), Status::Unreachable(Unreachable::NoConnection));
}
