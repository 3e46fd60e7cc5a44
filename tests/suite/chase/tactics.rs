//! Single moves.

use wheelman::chase::{Tactic, TacticFailure, TacticKind};
use wheelman::{Side, Unreachable};

use super::*;

/// A cop some way behind a player in a long street.
fn behind(
    rng: &mut fastrand::Rng,
    width: f32,
    speed: f32,
    orders: impl Fn(DriverId) -> Tactic,
) -> (Chase, DriverId, DriverId) {
    let mut chase = Chase::street(1400.0, width);
    let lane = within(rng, -0.1, 0.1) * width;
    let player = chase.player(&[(0.0, lane), (1390.0, lane)], speed);
    let cop = chase.car((within(rng, -50.0, -15.0), within(rng, -0.2, 0.2) * width, 0.0), orders(player));
    (chase, cop, player)
}

fn leave_to_its_driver(chase: &mut Chase, id: DriverId) {
    let player = chase.player.as_mut().unwrap();
    let (lane, speed) = (std::mem::take(&mut player.corners)[0].y, player.speed);
    chase.order(id, crate::rig::follow(&[(0.0, lane), (1390.0, lane)]));
    chase.rig.fleet.driver_mut(id).unwrap().tuning_mut().set_max_speed(speed).unwrap();
}

#[test]
fn a_tail_keeps_its_distance_and_stops_short_of_an_emergency_stop() {
    let tail = |player| Tactic::tail(player).with_distance(20.0).unwrap();
    let (mut chase, cop, player) = behind(&mut fastrand::Rng::with_seed(0), 14.0, 22.0, tail);
    assert!(chase.awaits(ChaseEvent::Succeeded(TacticKind::Tail), 30.0));
    let (least, most) = chase.range(5.0, |chase| chase.apart(cop, player) - 4.2);
    assert!(least > 18.0 && most < 24.0, "{least} to {most} m");
    chase.player.as_mut().unwrap().speed = 0.0;
    chase.run(6.0);
    assert_eq!((chase.events().len(), chase.rig.status(cop)), (1, Status::Waiting));
    chase.assert_untouched(());
}

#[test]
fn it_draws_alongside_on_the_side_that_it_is_told() {
    for ((seed, mut rng), side) in seeds(4).zip([Side::Left, Side::Right].into_iter().cycle()) {
        let speed = within(&mut rng, 6.0, 24.0);
        let (mut chase, cop, player) =
            behind(&mut rng, 14.0, speed, |player| Tactic::alongside(player).with_side(Some(side)).unwrap());
        assert!(chase.awaits(ChaseEvent::Succeeded(TacticKind::Alongside), 30.0), "seed {seed}");
        chase.run(3.0);
        let place = chase.seen_from(player, cop) - Spot::new(0.0, if side == Side::Left { 2.8 } else { -2.8 });
        assert!(place.x.abs() < 1.0 && place.y.abs() < 0.3, "seed {seed}: {place}");
        chase.assert_untouched(seed);
    }
}

#[test]
fn a_move_with_no_room_fails_in_its_time_and_may_be_ordered_again() {
    let orders = |player| Tactic::alongside(player).with_time_limit(12.0).unwrap();
    let (mut chase, cop, player) = behind(&mut fastrand::Rng::with_seed(0), 5.0, 10.0, orders);
    chase.run(13.0);
    assert_eq!(chase.events(), [ChaseEvent::Failed(TacticKind::Alongside, TacticFailure::OutOfTime)]);
    assert_eq!(chase.rig.status(cop), Status::Unreachable(Unreachable::GotAway));
    assert!(chase.rig.status(cop).is_final());
    chase.order(cop, orders(player));
    chase.run(1.0);
    assert_eq!(chase.rig.status(cop), Status::Driving);
    chase.assert_untouched(());
}

#[test]
fn a_brake_check_stops_a_player_who_keeps_its_foot_down() {
    for (seed, mut rng) in seeds(3) {
        let speed = within(&mut rng, 6.0, 20.0);
        let (mut chase, cop, player) = behind(&mut rng, 14.0, speed, Tactic::brake_check);
        assert!(chase.until(35.0, |chase| chase.struck.is_some() || !chase.events().is_empty()), "seed {seed}");
        assert!(chase.seen_from(player, cop).x > 4.0, "seed {seed}");
        assert!(chase.awaits(ChaseEvent::Succeeded(TacticKind::BrakeCheck), 15.0), "seed {seed}: {:?}", chase.events());
        assert!(chase.rig.speed(player) < 0.6 && chase.crashed.is_none(), "seed {seed}");
    }
}

#[test]
fn a_ram_is_reported_when_it_strikes() {
    let (mut chase, cop, _) = behind(&mut fastrand::Rng::with_seed(0), 14.0, 15.0, Tactic::ram);
    assert!(chase.awaits(ChaseEvent::Succeeded(TacticKind::Ram), 20.0));
    chase.run(0.2);
    assert!(chase.struck.is_some() && chase.crashed.is_none() && chase.rig.status(cop) == Status::Arrived);
}

#[test]
fn a_pit_spins_its_target() {
    for (seed, mut rng) in seeds(9) {
        let speed = within(&mut rng, 14.0, 26.0);
        let (mut chase, cop, player) = behind(&mut rng, 16.0, speed, Tactic::pit);
        // One target steers back for its lane, and one is a driver of ours who is startled for a moment.
        let (steers, is_ours) = (seed % 3 == 0, seed % 3 == 1);
        if is_ours {
            leave_to_its_driver(&mut chase, player);
        }
        assert!(chase.awaits(ChaseEvent::Struck, 45.0), "seed {seed}");
        if !steers {
            chase.player.as_mut().unwrap().corners.clear();
            chase.rig.fleet.driver_mut(player).unwrap().take_wheel(Controls::new(0.0, 0.0, 0.0));
        }
        let (first, _) = chase.range(1.0, |chase| chase.nose(player).x);
        if is_ours {
            chase.rig.fleet.driver_mut(player).unwrap().give_back_wheel();
        }
        let least = chase.range(2.0, |chase| chase.nose(player).x).0.min(first);
        assert!(least < 0.0, "seed {seed}: it turned by {}°", least.acos().to_degrees());
        assert_eq!(chase.events(), [ChaseEvent::Struck, ChaseEvent::Succeeded(TacticKind::Pit)], "seed {seed}");
        assert!(chase.crashed.is_none() && chase.nose(cop).x > 0.7, "seed {seed}");
    }
}

#[test]
fn a_pit_that_is_caught_in_time_has_failed() {
    let (mut chase, _, player) = behind(&mut fastrand::Rng::with_seed(0), 16.0, 22.0, Tactic::pit);
    leave_to_its_driver(&mut chase, player);
    assert!(chase.awaits(ChaseEvent::Failed(TacticKind::Pit, TacticFailure::Evaded), 45.0));
    assert!(chase.events()[0] == ChaseEvent::Struck && chase.nose(player).x > 0.8);
}

#[test]
fn orders_that_are_given_on_every_tick_succeed_once_for_one_deed() {
    for kind in [TacticKind::Ram, TacticKind::BrakeCheck] {
        let (mut chase, cop, player) = behind(&mut fastrand::Rng::with_seed(0), 14.0, 0.0, Tactic::tail);
        for _ in 0..25 * 60 {
            chase.order(cop, Tactic::new(kind, player));
            chase.step();
        }
        // A ram knocks its target away, and so strikes again.
        let (events, most) = (chase.events(), if kind == TacticKind::Ram { 5 } else { 1 });
        assert!((1..=most).contains(&events.len()) && events[0] == ChaseEvent::Succeeded(kind), "{events:?}");
    }
}

#[test]
fn a_point_that_the_game_moves_is_a_target_like_any_other() {
    let mut chase = Chase::street(700.0, 14.0);
    let cop = chase.car((-30.0, 0.0, 0.0), Park);
    for tick in 0..25 * 60_u16 {
        chase.order(cop, Tactic::alongside(at(0.2 * f32::from(tick), 0.0)));
        chase.step();
    }
    assert_eq!(chase.events(), [ChaseEvent::Succeeded(TacticKind::Alongside)]);
    assert!((chase.at(cop).x - 300.0).abs() < 1.5, "{}", chase.at(cop));
}

#[test]
fn a_move_on_a_target_that_is_removed_fails_once() {
    let (mut chase, _, player) = behind(&mut fastrand::Rng::with_seed(0), 14.0, 15.0, Tactic::pit);
    chase.run(1.0);
    chase.player = None;
    chase.rig.fleet.despawn(player, &mut chase.rig.world).unwrap();
    chase.run(1.0);
    assert_eq!(chase.events(), [ChaseEvent::Failed(TacticKind::Pit, TacticFailure::TargetGone)]);
}
