//! Keeping, changing and leaving lanes, and the routes along them.

use wheelman::{Park, Unreachable};

use super::*;

fn slow(share: f32) -> Character {
    Character::default().with_speed(share).unwrap()
}

#[test]
fn it_keeps_its_lane_its_limit_and_its_passengers_comfort() {
    let mut rig = town(plan([street(&[(0.0, 0.0), (150.0, 0.0), (200.0, 60.0), (200.0, 160.0)])
        .with_speed_limit(12.0)
        .unwrap()]));
    let car = rig.sedan((10.0, -2.0), travel(202.0, 150.0));
    let track = rig.see_home(car, 40.0);
    assert!(track.iter().all(|&at| (rig.roads().nearest(at).unwrap().position - at).xz().norm() < 0.6));
    let velocities =
        Vec::from_iter(track.windows(31).step_by(30).map(|half_second| 2.0 * (half_second[30] - half_second[0]).xz()));
    assert!((11.7..12.2).contains(&velocities.iter().fold(0.0, |top, velocity| velocity.norm().max(top))));
    assert!(velocities.windows(2).all(|pair| 2.0 * (pair[1] - pair[0]).norm() < 4.6));
    assert!((rig.position(car) - at(201.75, 150.0)).norm() < 0.5);
}

#[test]
fn two_streams_swap_lanes_for_their_turns() {
    let avenue = street(&[(-260.0, 0.0), (0.0, 0.0)]).with_lanes(2, 0).unwrap();
    let mut rig = town(plan([avenue, street(&[(0.0, -150.0), (0.0, 150.0)])]));
    for (place, side) in (0..6).flat_map(|place| [(place as f32, 1.0), (place as f32, -1.0)]) {
        rig.sedan((-90.0 - 8.0 * place, 2.0 * side), travel(-2.0 * side, -side * (140.0 - 15.0 * place)));
    }
    rig.run(80.0);
    rig.assert_clean();
}

#[test]
fn a_slow_car_is_overtaken_only_where_that_is_allowed() {
    for (lanes, overtaking, passes) in [((1, 1), false, false), ((1, 1), true, true), ((2, 0), false, true)] {
        let road =
            street(&[(0.0, 0.0), (900.0, 0.0)]).with_lanes(lanes.0, lanes.1).unwrap().with_overtaking(overtaking);
        let mut rig = town(plan([road]));
        let lorry = rig.put(Car::truck(), (50.0, -2.0), travel(800.0, -2.0).with_character(slow(0.45)));
        let car = rig.sedan((10.0, -2.0), travel(850.0, -2.0));
        if lanes.1 > 0 {
            rig.sedan((200.0, 2.0), travel(5.0, 2.0));
        }
        rig.wait(40.0);
        assert_eq!(
            (rig.position(car).x > rig.position(lorry).x, rig.touched),
            (passes, None),
            "{lanes:?} {overtaking}"
        );
        assert!((rig.left(car) + 1.75).abs() < 0.3, "{lanes:?}: it is back in its lane");
    }
}

#[test]
fn queues_from_both_sides_get_past_a_row_of_parked_cars() {
    let mut rig = town(plan([street(&[(-250.0, 0.0), (250.0, 0.0)])]));
    [0.0, 7.0, 18.0].into_iter().for_each(|x| _ = rig.sedan((x, -2.0), Park));
    for place in (0..6).map(|place| 12.0 * place as f32) {
        rig.sedan((-50.0 - place, -2.0), travel(200.0 - place, -2.0));
        rig.sedan((70.0 + place, 2.0), travel(-200.0 + place, 2.0));
    }
    rig.run(90.0);
    rig.assert_clean();
}

#[test]
fn it_finds_another_way_round_a_closure_and_waits_for_one_that_has_none() {
    let mut rig = town(grid(Side::Right, 3));
    let car = rig.sedan((20.0, 88.0), travel(182.0, 150.0));
    rig.wait(1.0);
    let (planned, goal) = (rig.lane_at(135.0, 88.0), rig.lane_at(182.0, 150.0));
    let lanes =
        |rig: &Rig| Vec::from_iter(rig.fleet.driver(car).unwrap().behavior().downcast_ref::<Travel>().unwrap().lanes());
    assert!(lanes(&rig).contains(&planned));
    rig.fleet.roads_mut().unwrap().set_closed(planned, true).unwrap();
    rig.wait(1.0);
    assert!(!lanes(&rig).contains(&planned) && lanes(&rig).contains(&goal));
    let all = Vec::from_iter(rig.roads().lanes().map(|lane| lane.id()));
    all.iter().for_each(|&lane| rig.fleet.roads_mut().unwrap().set_closed(lane, true).unwrap());
    rig.wait(10.0);
    assert_eq!(rig.status(car), Status::Unreachable(Unreachable::NoConnection));
    all.iter().for_each(|&lane| rig.fleet.roads_mut().unwrap().set_closed(lane, lane == planned).unwrap());
    let track = rig.see_home(car, 70.0);
    assert!(track.iter().all(|&place| (place - at(135.0, 88.25)).norm() > 2.0));
}

#[test]
fn it_goes_round_a_jam() {
    let mut rig = town(grid(Side::Right, 3).with_control(at(180.0, 90.0), JunctionControl::Lights));
    let jammed = rig.lane_at(135.0, 88.0);
    rig.fleet.roads_mut().unwrap().set_light(jammed, Some(Light::Red)).unwrap();
    (0..5).for_each(|place| _ = rig.sedan((160.0 - 7.0 * place as f32, 88.0), Roam::new()));
    rig.wait(90.0);
    let car = rig.sedan((20.0, 88.0), travel(182.0, 150.0));
    rig.see_home(car, 80.0);
}

#[test]
fn it_turns_back_in_a_dead_end_and_at_a_wall() {
    let mut rig = town(plan([street(&[(0.0, 0.0), (120.0, 0.0)])]));
    let car = rig.sedan((30.0, -2.0), Roam::new());
    let mut furthest = 0.0_f32;
    rig.watch(70.0, |rig| furthest = furthest.max(rig.left(car).abs()));
    assert!(furthest < 3.0, "it turns within the road, and not {furthest} m from its middle");
    rig.assert_flows(&[car], 60.0, 25.0);

    let mut rig = town(grid(Side::Right, 2));
    rig.wall((50.0, -12.0), (51.0, 12.0));
    [(5.5, 12.0), (-12.0, -5.5)].into_iter().for_each(|(from, to)| _ = rig.wall((14.0, from), (50.0, to)));
    let car = rig.sedan((20.0, -2.0), travel(88.0, 40.0));
    rig.see_home(car, 130.0);
}

#[test]
fn it_drives_to_the_road_from_a_yard_and_says_when_there_is_none() {
    let mut rig = Rig::new();
    let car = rig.add(Car::sedan().at(at(40.0, 35.0)).heading(2.0), 40.0, travel(92.0, 50.0));
    rig.wait(0.2);
    assert_eq!(rig.status(car), Status::Unreachable(Unreachable::NoRoads));
    rig.fleet.set_roads(grid(Side::Right, 2).build().unwrap());
    rig.see_home(car, 90.0);
}

#[test]
fn a_hairpin_that_is_drawn_too_tight_is_opened_out() {
    let one_way = |points| street(points).with_lanes(1, 0).unwrap();
    let plan = plan([one_way(&[(-90.0, 0.0), (0.0, 0.0)]), one_way(&[(0.0, 0.0), (-80.0, 45.0)])]);
    for car in [Car::sedan(), Car::truck()] {
        let mut rig = town(plan.clone().with_corner_radius(0.5).unwrap());
        let car = rig.put(car, (-60.0, 0.0), travel(-60.0, 34.0));
        let track = rig.see_home(car, 30.0);
        assert!(track.iter().all(|&at| (rig.roads().nearest(at).unwrap().position - at).norm() < 8.0));
        assert!(rig.events.iter().all(|event| event.kind() != wheelman::EventKind::Stuck));
    }
}

#[test]
fn it_does_not_change_lane_close_behind_a_far_slower_car() {
    for ahead in (0..10).map(|step| 4.0 + 3.0 * step as f32) {
        let mut rig = town(plan([street(&[(0.0, 0.0), (500.0, 0.0)]).with_lanes(2, 0).unwrap()]));
        let lorry = rig.put(Car::truck().speed(13.0), (30.0, 2.0), travel(130.0, -2.0));
        rig.put(Car::sedan().speed(4.0), (34.0 + ahead, -2.0), travel(480.0, -2.0).with_character(slow(0.3)));
        rig.watch(5.0, |rig| {
            assert!(rig.fleet.driver(lorry).unwrap().controls().brake() < 0.9 || rig.fleet.time() < 0.5, "{ahead} m")
        });
        assert_eq!(rig.touched, None);
    }
}

#[test]
fn it_arrives_behind_a_car_that_has_its_place() {
    for lanes in [1, 2] {
        let mut rig = town(plan([street(&[(0.0, 0.0), (300.0, 0.0)]).with_lanes(lanes, lanes).unwrap()]));
        let [first, second] = [40.0, 20.0].map(|x| rig.sedan((x, -6.0), travel(120.0, -6.0)));
        rig.see_home(first, 25.0);
        rig.see_home(second, 15.0);
        assert!((100.0..120.0).contains(&rig.position(second).x), "at {}", rig.position(second));
    }
}
