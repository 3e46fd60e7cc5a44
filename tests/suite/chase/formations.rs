//! Places round a leader.

use wheelman::FollowLeader;

use super::*;
use crate::rig::follow;

/// Each is (ahead, left). The followers start in one line behind the leader.
fn escorts(chase: &mut Chase, leader: DriverId, places: &[(f32, f32)]) -> Vec<DriverId> {
    let orders =
        |(ahead, left): (f32, f32)| FollowLeader::new(leader).with_gap(-ahead).unwrap().with_offset(left).unwrap();
    places.iter().zip(1_u8..).map(|(&place, n)| chase.car((-10.0 * f32::from(n), 0.0, 0.0), orders(place))).collect()
}

/// How far the worst of them is from its place.
fn disorder(chase: &Chase, leader: DriverId, cars: &[DriverId], places: &[(f32, f32)]) -> f32 {
    let off = |(&car, &(ahead, left)): (&DriverId, &(f32, f32))| {
        (chase.seen_from(leader, car) - Spot::new(ahead, left)).norm()
    };
    cars.iter().zip(places).map(off).fold(0.0, f32::max)
}

fn lead(chase: &mut Chase, is_player: bool, road: &[(f32, f32)]) -> DriverId {
    if is_player { chase.player(road, 10.0) } else { chase.rig.add(Car::sedan(), 10.0, follow(road)) }
}

#[test]
fn followers_take_places_ahead_beside_and_behind_and_stop_in_them() {
    let places = [(14.0, 0.0), (0.0, 4.0), (0.0, -4.0), (-12.0, 4.0), (-12.0, -4.0), (-20.0, 0.0)];
    for is_player in [false, true] {
        let mut chase = Chase::open();
        let leader = lead(&mut chase, is_player, &[(0.0, 0.0), (350.0, 0.0)]);
        let cars = escorts(&mut chase, leader, &places);
        chase.run(22.0);
        let (_, moving) = chase.range(8.0, |chase| disorder(chase, leader, &cars, &places));
        chase.run(15.0);
        let standing = disorder(&chase, leader, &cars, &places);
        assert!(moving < 1.5 && standing < 2.5, "{is_player}: {moving} m and {standing} m");
        chase.assert_untouched(is_player);
    }
}

#[test]
fn a_formation_closes_to_single_file_for_a_gate_and_opens_again() {
    let places = [(0.0, 4.0), (0.0, -4.0), (-10.0, 8.0), (-10.0, -8.0)];
    for is_player in [false, true] {
        let mut chase = Chase::open();
        chase.rig.wall((250.0, 2.5), (250.5, 60.0));
        chase.rig.wall((250.0, -60.0), (250.5, -2.5));
        let leader = lead(&mut chase, is_player, &[(0.0, 0.0), (900.0, 0.0)]);
        let cars = escorts(&mut chase, leader, &places);
        assert!(chase.until(18.0, |chase| disorder(chase, leader, &cars, &places) < 1.0), "{is_player}");
        let (slowest, _) =
            chase.range(20.0, |chase| cars.iter().map(|&car| chase.rig.speed(car)).fold(f32::MAX, f32::min));
        assert!(chase.until(15.0, |chase| disorder(chase, leader, &cars, &places) < 1.0), "{is_player}");
        assert!(slowest > 2.0, "{is_player}: {slowest} m/s");
        chase.assert_untouched(is_player);
    }
}

#[test]
fn a_follower_whose_place_is_in_a_wall_waits_near_its_leader() {
    let mut chase = Chase::town(3);
    let leader = chase.player(&[(230.0, 3.0), (247.0, 3.0)], 0.0);
    let car = chase.car((0.0, 80.0, 0.0), FollowLeader::new(leader).with_gap(0.0).unwrap().with_offset(20.0).unwrap());
    chase.run(40.0);
    assert!(chase.apart(car, leader) < 25.0, "{}", chase.at(car));
    chase.assert_untouched(());
}
