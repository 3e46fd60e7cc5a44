//! A chase through saved games, and under a moving origin.

use wheelman::chase::{Sight, Squad, SquadRole, Tactic, TacticKind};
use wheelman::rapier::Fleet;
use wheelman::rapier::rapier3d::prelude::Vector;
use wheelman::{Registry, SavedGame};

use super::*;

/// Goes on from `saved` in a street that is built afresh.
fn restored(mut chase: Chase, saved: &SavedGame) -> Chase {
    let Rig { world, fleet, .. } = &mut chase.rig;
    *fleet = Fleet::restore(saved, &Registry::new(), |driver| {
        Car::new(*driver.spec()).in_state(driver.state()).spawn(world)
    })
    .unwrap();
    fleet.bake_navmesh(&*world, VehicleSpec::sedan()).unwrap();
    chase
}

fn street() -> Chase {
    Chase::street(900.0, 14.0)
}

fn reload(chase: Chase) -> Chase {
    let mut next = restored(street(), &chase.rig.fleet.to_saved(&Registry::new()).unwrap());
    (next.player, next.crashed, next.rig.events) = (chase.player, chase.crashed, chase.rig.events);
    next
}

fn news(chase: &Chase) -> Vec<ChaseEvent> {
    chase.events().into_iter().filter(|event| !matches!(event, ChaseEvent::Assigned(_))).collect()
}

/// A player with one cop behind it and three far ahead.
fn towards_a_road_block() -> (Chase, Vec<DriverId>) {
    let mut chase = street();
    let player = chase.player(&[(0.0, 0.0), (890.0, 0.0)], 14.0);
    let starts = [(-30.0, 0.0, 0.0), (600.0, 0.0, 180.0), (630.0, 0.0, 180.0), (660.0, 0.0, 180.0)];
    let cops = starts.map(|start| chase.car(start, Squad::new(player))).to_vec();
    (chase, cops)
}

#[test]
fn a_box_closes_and_is_reported_once_however_often_the_game_is_saved() {
    let mut chase = street();
    let player = chase.player(&[(0.0, 0.0), (890.0, 0.0)], 8.0);
    for start in [-15.0, -30.0, -45.0, -60.0] {
        chase.car((start, 0.0, 0.0), Sight::new(player, Squad::new(player)));
    }
    for _ in 0..7 {
        chase.run(6.3);
        chase = reload(chase);
    }
    assert_eq!(news(&chase), [[ChaseEvent::Spotted; 4].as_slice(), &[ChaseEvent::BoxedIn]].concat());
    assert_eq!(chase.crashed, None);
}

#[test]
fn a_road_block_stays_where_it_is() {
    let (mut chase, cops) = towards_a_road_block();
    assert!(chase.awaits(ChaseEvent::RoadBlockFormed, 35.0));
    let before: Vec<Spot> = cops.iter().map(|&cop| chase.at(cop)).collect();
    chase = reload(chase);
    chase.run(4.0);
    assert!((1..4).all(|index| (chase.at(cops[index]) - before[index]).norm() < 0.5));
    assert_eq!(news(&chase), [ChaseEvent::RoadBlockFormed]);
}

#[test]
fn a_move_keeps_its_clock_and_its_outcome() {
    let mut chase = street();
    let player = chase.player(&[(0.0, 0.0), (890.0, 0.0)], 20.0);
    chase.car((-30.0, 0.0, 0.0), Tactic::pit(player).with_speed(5.0).unwrap().with_time_limit(5.0).unwrap());
    for _ in 0..4 {
        chase.run(2.0);
        chase = reload(chase);
    }
    assert!(matches!(news(&chase)[..], [ChaseEvent::Failed(TacticKind::Pit, _)]));
}

#[test]
fn a_road_block_forms_under_an_origin_that_keeps_moving() {
    let (mut chase, _) = towards_a_road_block();
    for _ in 0..10 {
        chase.run(3.0);
        let Rig { world, fleet, .. } = &mut chase.rig;
        for (_, body) in world.bodies.iter_mut() {
            body.set_translation(body.translation() - Vector::X * 500.0, true);
        }
        fleet.shift_origin(at(500.0, 0.0)).unwrap();
        chase.player.as_mut().unwrap().corners.iter_mut().for_each(|corner| corner.x -= 500.0);
    }
    assert_eq!(news(&chase), [ChaseEvent::RoadBlockFormed]);
    chase.assert_untouched(());
}

/// The file is never rewritten.
#[test]
fn a_chase_that_a_release_saved_goes_on() {
    let file = [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", "saved-chase-v1.json"].join("/");
    let mut chase = restored(street(), &SavedGame::load(file).unwrap());
    let ids: Vec<DriverId> = chase.rig.fleet.iter().map(|driver| driver.id()).collect();
    chase.player = Some(Player { id: ids[0], corners: vec![Spot::zeros(), Spot::new(890.0, 0.0)], speed: 14.0 });
    chase.run(2.0);
    let driver = |index: usize| chase.rig.fleet.driver(ids[index]).unwrap();
    assert!(driver(1).siren() && driver(1).behavior().downcast_ref::<Sight>().unwrap().last_known_place().is_some());
    assert!((2..5).all(|index| driver(index).behavior().downcast_ref::<Squad>().unwrap().role() == Some(SquadRole::RoadBlock)));
    assert_eq!(driver(5).behavior().downcast_ref::<Tactic>().unwrap().settings().distance(), 40.0);
    assert_eq!(news(&chase), []);
}
