//! Losing a target, and looking for it.

use wheelman::Pursue;
use wheelman::chase::Sight;

use super::*;

fn watchful(player: DriverId) -> Sight {
    Sight::new(player, Pursue::new(player).with_relentless(true).unwrap().with_speed(9.0).unwrap())
}

#[test]
fn range_walls_and_the_field_of_view_hide_a_target() {
    for (start, is_seen) in
        [((0.0, 0.0, 0.0), true), ((0.0, 0.0, 180.0), false), ((0.0, 40.0, -45.0), false), ((240.0, 0.0, 180.0), false)]
    {
        let mut chase = Chase::town(3);
        let player = chase.player(&[(60.0, 0.0), (100.0, 0.0)], 0.0);
        let cop = chase.car(start, watchful(player));
        chase.run(1.0);
        assert_eq!(
            (chase.events() == [ChaseEvent::Spotted], chase.rig.speed(cop) > 1.0),
            (is_seen, is_seen),
            "{start:?}"
        );
    }
}

#[test]
fn one_who_sees_tells_the_others_unless_their_radios_are_off() {
    for radio in [true, false] {
        let mut chase = Chase::town(3);
        let player = chase.player(&[(60.0, 0.0), (100.0, 0.0)], 0.0);
        chase.car((0.0, 0.0, 0.0), watchful(player));
        let far = chase.car((80.0, 160.0, -90.0), watchful(player).with_radio(radio).unwrap());
        chase.run(2.0);
        assert_eq!(chase.rig.speed(far) > 1.0, radio);
    }
}

#[test]
fn it_goes_to_the_last_known_place_searches_on_and_gives_up() {
    let mut chase = Chase::town(5);
    let player = chase.player(&[(50.0, 160.0), (160.0, 160.0), (160.0, 400.0), (390.0, 400.0)], 25.0);
    let cop = chase.car((0.0, 160.0, 0.0), watchful(player).with_search_time(35.0).unwrap().with_range(100.0).unwrap());
    assert!(chase.awaits(ChaseEvent::LostSight, 15.0));
    let sight = chase.rig.fleet.driver(cop).unwrap().behavior().downcast_ref::<Sight>().unwrap();
    let last = sight.last_known_place().unwrap();
    // It is told nothing of where the player goes now.
    chase.player = None;
    chase.rig.body(player).set_translation([900.0, 1.0, 0.0].into(), true);
    assert!(chase.until(25.0, |chase| (chase.rig.position(cop) - last).norm() < 10.0));
    assert!(chase.awaits(ChaseEvent::GaveUp, 40.0));
    assert!((chase.rig.position(cop) - last).norm() > 60.0);
    chase.run(5.0);
    assert_eq!(chase.events(), [ChaseEvent::Spotted, ChaseEvent::LostSight, ChaseEvent::Searching, ChaseEvent::GaveUp]);
    assert_eq!(chase.rig.status(cop), Status::Waiting);
    chase.assert_untouched(());
}

#[test]
fn a_search_finds_a_target_that_hides_round_the_next_corners() {
    let mut chase = Chase::town(3);
    let player = chase.player(&[(60.0, 0.0), (240.0, 0.0), (240.0, 80.0), (190.0, 80.0)], 25.0);
    chase.car((0.0, 0.0, 0.0), watchful(player).with_memory(0.5).unwrap().with_search_time(90.0).unwrap());
    assert!(chase.until(70.0, |chase| chase.events().len() == 4));
    assert_eq!(
        chase.events(),
        [ChaseEvent::Spotted, ChaseEvent::LostSight, ChaseEvent::Searching, ChaseEvent::Spotted]
    );
}
