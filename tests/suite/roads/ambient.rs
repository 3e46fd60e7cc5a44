//! Traffic round the players.

use super::*;

#[test]
fn a_few_cars_fill_the_streets_round_a_player_and_none_comes_or_goes_in_sight() {
    let mut rig = town(grid(Side::Right, 12).with_crossing(at(315.0, 450.0)).with_crossing(at(315.0, 540.0)));
    let ambient = Ambient::default().with_max_cars(30).unwrap().with_radius(150.0).unwrap().with_density(12.0).unwrap();
    let (mut came, mut went) = (0, 0);
    for step in 0..240 {
        let player = at(135.0 + 3.0 * step as f32, 495.0);
        let is_seen = |place: Point| place.x > player.x && (place.z - player.z).abs() < 50.0;
        let plan = ambient.plan(&rig.fleet, &[player], is_seen);
        assert_eq!(plan, ambient.plan(&rig.fleet, &[player], is_seen));
        for &car in &plan.removals {
            assert!(!is_seen(rig.position(car)) && (rig.position(car) - player).norm() > 150.0);
            rig.fleet.despawn(car, &mut rig.world).unwrap();
        }
        for place in &plan.spawns {
            assert!(!is_seen(place.position) && (60.0..151.0).contains(&(place.position - player).norm()));
            assert!([450.0, 540.0].iter().all(|&left| (place.position - at(315.0, left)).norm() > 10.0));
            rig.add(Car::truck().at(place.position).heading(place.heading), 40.0, Roam::new());
        }
        (came, went) = (came + plan.spawns.len(), went + plan.removals.len());
        (0..15).for_each(|_| rig.step());
        let near = rig.fleet.iter().filter(|car| (car.state().position() - player).norm() < 175.0).count();
        assert!(rig.fleet.len() <= 30 && (step < 20 || near >= 20), "{near} of {} at step {step}", rig.fleet.len());
    }
    assert!(came > 60 && went > 30 && rig.touched.is_none(), "{came} {went} {:?}", rig.touched);
}

#[test]
fn cars_that_have_run_out_of_road_go_and_a_lost_player_changes_nothing() {
    let mut rig = town(plan([street(&[(0.0, 0.0), (120.0, 0.0)]).with_lanes(1, 0).unwrap()]));
    let car = rig.sedan((60.0, 0.0), Roam::new());
    let removals = |rig: &Rig, x, is_seen| Ambient::default().plan(&rig.fleet, &[at(x, 0.0)], |_| is_seen).removals;
    rig.wait(1.0);
    assert!(removals(&rig, 0.0, false).is_empty() && removals(&rig, f32::NAN, false).is_empty());
    rig.wait(20.0);
    assert_eq!(
        [(0.0, false), (0.0, true), (90.0, false)].map(|(x, seen)| removals(&rig, x, seen)),
        [vec![car], vec![], vec![]]
    );
}
