//! `Pursue` among walls.

use wheelman::Pursue;

use super::*;

const ZIGZAG: [(f32, f32); 6] = [(40.0, 0.0), (160.0, 0.0), (160.0, 80.0), (80.0, 80.0), (80.0, 240.0), (240.0, 240.0)];

#[test]
fn a_pursuer_takes_every_turn_that_its_target_takes() {
    let mut chase = Chase::town(3);
    let player = chase.player(&ZIGZAG, 25.0);
    let orders = Pursue::new(player).with_relentless(true).unwrap();
    let cop = chase.rig.add(Car::sedan().speed(25.0), 40.0, orders);
    chase.run(8.0);
    let (_, most) = chase.range(25.0, |chase| chase.apart(cop, player));
    assert!(most < 25.0, "{most} m");
    chase.assert_untouched(());
}

#[test]
fn a_rammer_hits_nothing_but_its_target() {
    let mut chase = Chase::town(3);
    let player = chase.player(&ZIGZAG, 18.0);
    chase.car((0.0, 0.0, 0.0), Pursue::new(player).with_ram(true).unwrap().with_relentless(true).unwrap());
    chase.run(35.0);
    assert!(
        chase.struck.is_some_and(|time| time < 20.0) && chase.crashed.is_none(),
        "{:?}",
        (chase.struck, chase.crashed)
    );
}

#[test]
fn a_pursuer_that_is_met_head_on_lets_its_target_by_and_turns_round_at_once() {
    for (seed, mut rng) in seeds(3) {
        let mut chase = Chase::street(800.0, 14.0);
        let player = chase.player(&[(0.0, 0.0), (790.0, 0.0)], 15.0);
        let start = (within(&mut rng, 150.0, 300.0), within(&mut rng, -3.0, 3.0), 180.0);
        let cop = chase.car(start, Pursue::new(player).with_relentless(true).unwrap());
        assert!(chase.until(20.0, |chase| chase.at(cop).x < chase.at(player).x));
        let passed = chase.rig.fleet.time();
        assert!(chase.until(10.0, |chase| chase.nose(cop).x > 0.9));
        let turned = chase.rig.fleet.time() - passed;
        assert!(turned < 4.0, "seed {seed}: {turned} s");
        assert!(chase.until(16.0, |chase| chase.apart(cop, player) < 20.0), "seed {seed}");
        chase.assert_untouched(seed);
    }
}

#[test]
fn go_to_keeps_up_with_a_goal_that_is_moved_on_every_tick_and_never_stops_to_plan() {
    let mut chase = Chase::town(3);
    let player = chase.player(&ZIGZAG, 22.0);
    let cop = chase.rig.add(Car::sedan().speed(20.0), 40.0, Park);
    let (mut slowest, mut furthest) = (f32::MAX, 0.0_f32);
    while chase.rig.fleet.time() < 30.0 {
        chase.order(cop, wheelman::GoTo::new(chase.rig.position(player)));
        chase.step();
        if chase.rig.fleet.time() > 6.0 {
            (slowest, furthest) = (slowest.min(chase.rig.speed(cop)), furthest.max(chase.apart(cop, player)));
        }
    }
    assert!(slowest > 2.0 && furthest < 45.0, "{slowest} m/s and {furthest} m");
    chase.assert_untouched(());
}
