//! Roles, road blocks and the box.

use wheelman::chase::{Squad, SquadRole};

use super::*;

fn role(chase: &Chase, cop: DriverId) -> Option<SquadRole> {
    chase.rig.fleet.driver(cop).unwrap().behavior().downcast_ref::<Squad>().unwrap().role()
}

#[test]
fn four_cops_box_in_and_stop_a_player_who_does_8_metres_a_second() {
    for (seed, mut rng) in seeds(5) {
        let mut chase = if seed % 3 == 2 { Chase::open() } else { Chase::street(700.0, 14.0) };
        let lane = within(&mut rng, -2.0, 2.0);
        let player = chase.player(&[(0.0, lane), (690.0, lane)], 8.0);
        let starts =
            [1.0, 2.0, 3.0, 4.0].map(|n| (-18.0 * n + within(&mut rng, -5.0, 5.0), within(&mut rng, -4.0, 4.0), 0.0));
        let cops = starts.map(|start| chase.car(start, Squad::new(player)));
        assert!(chase.awaits(ChaseEvent::BoxedIn, 45.0), "seed {seed}");
        let (_, moved) = chase.range(5.0, |chase| chase.rig.speed(player).abs());
        assert!(moved < 0.5 && chase.crashed.is_none(), "seed {seed}: {moved} m/s, {:?}", chase.crashed);
        for side in [Spot::new(5.0, 0.0), Spot::new(-5.5, 0.0), Spot::new(0.0, 2.7), Spot::new(0.0, -2.7)] {
            assert!(cops.iter().any(|&cop| (chase.seen_from(player, cop) - side).norm() < 2.0), "seed {seed}: {side}");
        }
        let news = chase.events().into_iter().filter(|event| !matches!(event, ChaseEvent::Assigned(_)));
        assert_eq!(news.collect::<Vec<_>>(), [ChaseEvent::BoxedIn], "seed {seed}");
    }
}

#[test]
fn a_player_who_stands_in_a_town_is_boxed_in_from_all_sides() {
    for (seed, mut rng) in seeds(3) {
        let mut chase = Chase::town(3);
        let lane = 80.0 + within(&mut rng, -4.5, 4.5);
        let player = chase.player(&[(within(&mut rng, 100.0, 140.0), lane), (200.0, lane)], 0.0);
        for start in [(0.0, 80.0, 0.0), (240.0, 80.0, 180.0), (80.0, 200.0, -90.0), (160.0, 0.0, 0.0)] {
            chase.car(start, Squad::new(player));
        }
        assert!(chase.awaits(ChaseEvent::BoxedIn, 60.0), "seed {seed}");
        chase.assert_untouched(seed);
    }
}

#[test]
fn a_road_block_is_formed_in_time_where_the_player_must_pass() {
    for (seed, mut rng) in seeds(4) {
        let width = within(&mut rng, 9.0, 15.0);
        let mut chase = Chase::street(1000.0, width);
        let player = chase.player(&[(0.0, 0.0), (990.0, 0.0)], within(&mut rng, 14.0, 20.0));
        let follower = chase.car((-30.0, 0.0, 0.0), Squad::new(player));
        let ahead =
            [650.0, 700.0, 750.0].map(|x| (x, within(&mut rng, -2.0, 2.0), if rng.bool() { 0.0 } else { 180.0 }));
        let cops = ahead.map(|start| chase.car(start, Squad::new(player)));
        assert!(chase.awaits(ChaseEvent::RoadBlockFormed, 45.0), "seed {seed}");
        let block: Vec<_> = cops.into_iter().filter(|&cop| role(&chase, cop) == Some(SquadRole::RoadBlock)).collect();
        let place = chase.at(block[0]).x;
        assert!(
            place - chase.at(player).x > 50.0 && role(&chase, follower) == Some(SquadRole::Follower),
            "seed {seed}"
        );
        // No line along the street, as wide as a car, is free.
        let half = |cop: DriverId| 2.1 * chase.nose(cop).y.abs() + 0.9 * chase.nose(cop).x.abs();
        let lines = (0..=100_u8).map(|step| (width - 1.8) * (f32::from(step) / 100.0 - 0.5));
        assert!(
            lines.into_iter().all(|y| block.iter().any(|&cop| (chase.at(cop).y - y).abs() < half(cop) + 0.9)),
            "seed {seed}"
        );
        chase.assert_untouched(seed);
        chase.player.as_mut().unwrap().corners[1].x = place;
        assert!(chase.awaits(ChaseEvent::BoxedIn, 60.0), "seed {seed}");
        chase.assert_untouched(seed);
    }
}

#[test]
fn one_follows_while_others_take_other_streets() {
    let mut chase = Chase::town(5);
    let route = [(40.0, 160.0), (320.0, 160.0), (320.0, 320.0), (80.0, 320.0), (80.0, 80.0), (400.0, 80.0)];
    let player = chase.player(&route, 20.0);
    let starts = [(10.0, 160.0, 0.0), (0.0, 120.0, 90.0), (80.0, 240.0, 0.0), (80.0, 80.0, 0.0)];
    let cops = starts.map(|start| chase.car(start, Squad::new(player)));
    chase.run(8.0);
    assert_eq!(role(&chase, cops[0]), Some(SquadRole::Follower));
    for &cop in &cops[2..] {
        assert!(role(&chase, cop) == Some(SquadRole::CutOff) && (chase.at(cop).y - 160.0).abs() > 20.0);
    }
}

#[test]
fn a_squad_heads_off_a_player_who_turns_at_random() {
    let mut headed_off = 0;
    for (seed, mut rng) in seeds(4) {
        let mut chase = Chase::town(5);
        let (mut route, mut way) = (vec![(40.0, 160.0), (160.0, 160.0)], (PITCH, 0.0));
        while route.len() < 20 {
            let (here, turn) = (route[route.len() - 1], [way, way, (way.1, way.0), (-way.1, -way.0)][rng.usize(..4)]);
            let next = (here.0 + turn.0, here.1 + turn.1);
            if (0.0..=400.0).contains(&next.0) && (0.0..=400.0).contains(&next.1) {
                route.truncate(route.len() - usize::from(turn == way));
                route.push(next);
                way = turn;
            }
        }
        let player = chase.player(&route, 20.0);
        let starts = [(10.0, 160.0, 0.0), (0.0, 120.0, 90.0), (80.0, 240.0, 0.0), (80.0, 80.0, 0.0)];
        let cops = starts.map(|start| chase.car(start, Squad::new(player)));
        let is_in_front = |place: Spot| (5.0..50.0).contains(&place.x) && place.y.abs() < 7.0;
        headed_off +=
            u32::from(chase.until(40.0, |chase| cops.iter().any(|&cop| is_in_front(chase.seen_from(player, cop)))));
        assert_eq!(chase.crashed, None, "seed {seed}");
    }
    assert!(headed_off >= 3, "{headed_off} of 4");
}

#[test]
fn a_player_who_stops_dead_ahead_of_a_file_of_cops_is_boxed_in_once_whoever_comes_and_goes() {
    for (seed, mut rng) in seeds(3) {
        let mut chase = Chase::street(600.0, within(&mut rng, 10.0, 14.0));
        let player = chase.player(&[(0.0, 0.0), (590.0, 0.0)], 15.0);
        let cops = [-20.0, -40.0, -60.0, -80.0].map(|x| chase.car((x, 0.0, 0.0), Squad::new(player)));
        chase.run(within(&mut rng, 8.0, 14.0).into());
        chase.player.as_mut().unwrap().speed = 0.0;
        assert!(chase.awaits(ChaseEvent::BoxedIn, 40.0), "seed {seed}");
        // A newcomer is the first of the squad, by its id.
        chase.order(cops[0], Park);
        chase.run(0.5);
        chase.order(cops[0], Squad::new(player));
        chase.run(15.0);
        let news = chase.events().into_iter().filter(|event| !matches!(event, ChaseEvent::Assigned(_)));
        assert_eq!(news.collect::<Vec<_>>(), [ChaseEvent::BoxedIn], "seed {seed}");
        chase.assert_untouched(seed);
    }
}

#[test]
fn a_thief_who_shunts_about_for_a_way_out_is_boxed_in() {
    let is_caught = |mut rng: fastrand::Rng| {
        let mut chase = Chase::town(3);
        let thief = chase.car((100.0, 80.0 + within(&mut rng, -3.0, 3.0), 0.0), Park);
        let starts = [1.0, 2.0, 3.0, 4.0].map(|n| (100.0 - 20.0 * n, 80.0 + within(&mut rng, -4.0, 4.0), 0.0));
        let cops = starts.map(|start| chase.car(start, Squad::new(thief)));
        let escape = cops[1..].iter().fold(wheelman::Evade::new(cops[0]), |escape, &cop| escape.and_from(cop));
        chase.order(thief, escape.with_speed(6.0).unwrap().with_trigger(500.0).unwrap());
        chase.awaits(ChaseEvent::BoxedIn, 120.0)
    };
    let caught = seeds(8).filter(|(_, rng)| is_caught(rng.clone())).count();
    assert!(caught >= 6, "{caught} of 8");
}
