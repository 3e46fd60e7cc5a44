//! `Evade` in streets.

use wheelman::{Evade, Pursue};

use super::*;

#[test]
fn a_thief_keeps_away_from_three_slower_cops_and_touches_nothing() {
    for (seed, mut rng) in seeds(3) {
        let mut chase = Chase::town(5);
        let thief = chase.car((within(&mut rng, 110.0, 140.0), 160.0, 0.0), Park);
        let starts = [(70.0, 160.0, 0.0), (320.0, 320.0, 180.0), (PITCH * f32::from(rng.u8(0..5)), 0.0, 0.0)];
        let cops = starts.map(|start| chase.car(start, Pursue::new(thief).with_speed(15.0).unwrap()));
        let orders = Evade::new(cops[0]).and_from(cops[1]).and_from(cops[2]);
        chase.order(thief, orders.with_speed(25.0).unwrap().with_trigger(1000.0).unwrap());
        let (least, _) =
            chase.range(60.0, |chase| cops.iter().map(|&cop| chase.apart(cop, thief)).fold(f32::MAX, f32::min));
        assert!(least > 8.0, "seed {seed}: {least} m");
        chase.assert_untouched(seed);
    }
}

#[test]
fn a_thief_passes_up_the_way_that_a_second_cop_could_close() {
    for side in [1.0, -1.0] {
        let mut chase = Chase::town(4);
        let thief = chase.car((250.0, 160.0, 0.0), Park);
        let behind = chase.car((200.0, 160.0, 0.0), Pursue::new(thief).with_speed(15.0).unwrap());
        // It is hidden, and not yet moving.
        let waiting = chase.car((280.0, 160.0 + 80.0 * side, 0.0), Park);
        chase.order(thief, Evade::new(behind).and_from(waiting).with_speed(20.0).unwrap().with_trigger(500.0).unwrap());
        chase.run(11.0);
        assert!((chase.at(thief).y - 160.0) * side < -30.0, "{}", chase.at(thief));
        chase.assert_untouched(side);
    }
}

#[test]
fn a_thief_does_not_hide_in_a_dead_end_from_a_cop_who_is_still_far_off() {
    // Straight on is a dead end. The street to the left leads on, past the mouth of the cop's.
    let mut chase = Chase::among([
        [(-20.0, -8.0), (171.0, -7.0)],
        [(-21.0, -8.0), (-20.0, 8.0)],
        [(170.0, -7.0), (171.0, 7.0)],
        [(-20.0, 7.0), (93.0, 600.0)],
        [(107.0, 7.0), (380.0, 80.0)],
        [(107.0, 94.0), (380.0, 600.0)],
    ]);
    let (thief, cop) = (chase.car((0.0, 0.0, 0.0), Park), chase.car((350.0, 87.0, 180.0), Park));
    chase.order(thief, Evade::new(cop).with_speed(20.0).unwrap().with_trigger(1000.0).unwrap());
    chase.run(20.0);
    assert!(chase.at(thief).y > 150.0, "{}", chase.at(thief));
    chase.assert_untouched(0);
}
