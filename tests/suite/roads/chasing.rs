//! Police and thieves on roads.

use wheelman::{Evade, Park, Pursue};

use super::*;

fn is_on_road(rig: &Rig, car: DriverId) -> bool {
    let at = rig.position(car);
    rig.roads().lanes().any(|lane| {
        (0..=lane.length() as usize / 3).any(|step| (lane.place(3.0 * step as f32).position - at).norm() < 5.0)
    })
}

fn all_red(mut rig: Rig) -> Rig {
    let lanes = Vec::from_iter(rig.roads().signal_heads(0.0).map(|head| head.turn));
    lanes.into_iter().for_each(|lane| rig.fleet.roads_mut().unwrap().set_light(lane, Some(Light::Red)).unwrap());
    rig
}

#[test]
fn a_pursuer_comes_by_road_through_red_lights_and_over_the_limit() {
    let lit = [at(90.0, 0.0), at(180.0, 0.0), at(90.0, 90.0), at(180.0, 90.0)];
    let mut rig = all_red(town(
        lit.into_iter().fold(grid(Side::Right, 4), |plan, at| plan.with_control(at, JunctionControl::Lights)),
    ));
    let thief = rig.sedan((272.0, 235.0), Park);
    let (cop, mut top) = (rig.sedan((20.0, -2.0), Pursue::new(thief)), 0.0_f32);
    for _ in 0..45 {
        rig.wait(1.0);
        top = top.max(rig.speed(cop));
        assert!(
            is_on_road(&rig, cop) || (rig.position(cop) - rig.position(thief)).norm() < 45.0,
            "at {}",
            rig.position(cop)
        );
    }
    rig.assert_clean();
    assert!(top > 20.0);
}

#[test]
fn a_getaway_keeps_to_the_roads_and_stays_ahead() {
    let mut rig = all_red(town(grid(Side::Right, 4).with_control(at(90.0, 90.0), JunctionControl::Lights)));
    let cop = rig.sedan((18.0, 88.0), Park);
    let thief = rig.sedan((50.0, 88.0), Evade::new(cop));
    rig.fleet.driver_mut(cop).unwrap().set_behavior(Pursue::new(thief));
    rig.fleet.driver_mut(cop).unwrap().tuning_mut().set_max_speed(12.0).unwrap();
    let on_road = (0..50).filter(|_| {
        rig.wait(1.0);
        assert!((rig.position(cop) - rig.position(thief)).norm() > 8.0);
        is_on_road(&rig, thief)
    });
    assert!(on_road.count() >= 45);
    assert_eq!(rig.touched, None);
}

#[test]
fn traffic_pulls_over_for_a_siren_and_goes_on_afterwards() {
    let mut rig = town(plan([street(&[(0.0, 0.0), (900.0, 0.0)])]));
    let cars = Vec::from_iter(
        (0..4).flat_map(|place| [(90.0 + 30.0 * place as f32, -2.0), (420.0 + 30.0 * place as f32, 2.0)]),
    );
    let cars = Vec::from_iter(
        cars.into_iter().map(|place| rig.sedan(place, Roam::new().with_character(Character::careful()))),
    );
    let ambulance = rig.sedan((10.0, -2.0), travel(560.0, -2.0));
    rig.fleet.driver_mut(ambulance).unwrap().set_siren(true);
    rig.see_home(ambulance, 42.0);
    assert!(cars.iter().step_by(2).all(|&car| rig.position(car).x < 550.0));
    rig.fleet.despawn(ambulance, &mut rig.world).unwrap();
    rig.assert_flows(&cars, 15.0, 10.0);
    assert!(cars.iter().step_by(2).all(|&car| (rig.left(car) + 1.75).abs() < 0.3));
}

#[test]
fn a_pursuer_on_a_bridge_comes_down_by_road() {
    let bridge = [(-120.0, 0.0), (-100.0, 0.0), (-55.0, 5.5), (55.0, 5.5), (100.0, 0.0), (120.0, 0.0)];
    let bridge = Street::new(bridge.map(|(x, height)| [x, height, 0.0])).unwrap();
    let round = street(&[(120.0, -40.0), (120.0, 60.0), (-40.0, 60.0), (-40.0, -60.0)]);
    let mut rig = town(plan([bridge, round]));
    let mesh = rig.roads().mesh();
    let vertices = mesh.vertices.iter().map(|point| point.coords.into()).collect();
    rig.fix(wheelman::rapier::rapier3d::prelude::ColliderBuilder::trimesh(vertices, mesh.triangles).unwrap());
    let thief = rig.sedan((-42.0, 6.0), Park);
    let cop = rig.add(Car::sedan().at([0.0, 5.5, 2.0]), 40.0, Pursue::new(thief));
    rig.wait(50.0);
    assert!(
        rig.position(cop).y < 2.0 && (rig.position(cop) - rig.position(thief)).norm() < 20.0,
        "at {}",
        rig.position(cop)
    );
}
