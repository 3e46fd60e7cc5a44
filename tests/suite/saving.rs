//! Saved games: a fleet is written out, its world is built afresh, and the cars go on.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder, RigidBodyHandle, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::*;

use crate::rig::{Rig, at, follow, oval, path};

/// A game's own behaviour: it drives at its target for a while.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    pub target: Target,
    pub seconds_left: f32,
}

impl Behavior for Charge {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        self.seconds_left -= context.step();
        match context.locate(self.target) {
            Some(seen) if self.seconds_left > 0.0 => Intent::towards(seen.position(), 5.0).into(),
            _ => Proposal::Stop(Status::Arrived),
        }
    }
}

/// Makes the saved cars again in `rig`'s world.
pub fn restore(mut rig: Rig, saved: &SavedGame, registry: &Registry) -> Rig {
    rig.fleet = Fleet::restore(saved, registry, |driver| {
        Car::new(*driver.spec()).in_state(driver.state()).spawn(&mut rig.world)
    })
    .unwrap();
    rig
}

fn through_a_file(rig: &Rig, registry: &Registry) -> SavedGame {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.json");
    rig.fleet.to_saved(registry).unwrap().save(&file).unwrap();
    SavedGame::load(file).unwrap()
}

fn reload(rig: &Rig, registry: &Registry) -> Rig {
    restore(Rig::new(), &through_a_file(rig, registry), registry)
}

fn as_json(saved: &SavedGame) -> Value {
    serde_json::from_str(serde_json::to_value(saved).unwrap().as_str().unwrap()).unwrap()
}

fn orders<T: Behavior>(rig: &Rig, id: DriverId) -> &T {
    rig.fleet.driver(id).unwrap().behavior().downcast_ref().unwrap()
}

fn kinds(rig: &Rig) -> impl Iterator<Item = EventKind> {
    rig.events.iter().map(Event::kind)
}

/// Runs to the end, going through a saved game every `interval` seconds, and keeps all events.
fn run_with_reloads(mut rig: Rig, registry: &Registry, interval: f64) -> Rig {
    loop {
        rig.run(interval);
        assert!(rig.touched.is_none() && rig.fleet.time() < 200.0, "{:?}", rig.fault());
        if rig.fleet.iter().all(|driver| driver.status().is_finished()) {
            return rig;
        }
        rig = Rig { events: rig.events.clone(), ..reload(&rig, registry) };
    }
}

#[test]
fn settings_and_ids_come_back() {
    let mut rig = Rig::new();
    let [gone, truck, player] = [0.0, 10.0, 20.0].map(|left| rig.add(Car::truck().at(at(0.0, left)), 9.0, Park));
    rig.fleet.despawn(gone, &mut rig.world).unwrap();
    rig.fleet.set_planning_budget(777);
    let module: Arc<dyn ContextModule> = Arc::new(GaussianSmoothing::new(0.2).unwrap());
    let driver = rig.fleet.driver_mut(truck).unwrap();
    driver.set_spec(driver.spec().with_grip(0.5).unwrap());
    driver.tuning_mut().set_effort(0.6).unwrap();
    driver.avoidance_mut().set_side(Side::Left).unwrap();
    *driver.curve_mut() = Curve::sharp();
    driver.set_tag(u64::MAX);
    driver.set_priority(-3);
    driver.set_exempt(player, true);
    driver.slow(0.0, f32::INFINITY).unwrap();
    driver.add_context_module(module.clone());
    driver.set_behavior(follow(&[(0.0, 10.0), (90.0, 10.0)]));
    rig.fleet.driver_mut(player).unwrap().take_wheel(Controls::new(0.0, 0.5, 0.0));
    rig.wait(0.5);

    let error = rig.fleet.to_saved(&Registry::new()).unwrap_err().to_string();
    assert!(error.contains("with_context_module"), "{error}");
    let registry = Registry::new().with_context_module("berth", module);
    let mut after = reload(&rig, &registry);
    let (then, now) = (rig.fleet.driver(truck).unwrap(), after.fleet.driver(truck).unwrap());
    assert_eq!((now.tuning(), now.curve(), now.avoidance()), (then.tuning(), then.curve(), then.avoidance()));
    assert_eq!((now.spec().grip(), now.tag(), now.priority(), now.progress()), (0.5, u64::MAX, -3, then.progress()));
    assert_eq!((after.fleet.planning_budget(), after.fleet.len()), (777, 2));
    assert!((after.fleet.time() - rig.fleet.time()).abs() < 1.0e-9);
    let [then, now] = [&rig, &after].map(|rig| as_json(&rig.fleet.to_saved(&registry).unwrap()));
    for field in ["exempt", "modules", "random", "slowed"] {
        assert_eq!(now["drivers"][0][field], then["drivers"][0][field]);
    }
    assert_eq!(now["drivers"][0]["exempt"], json!([player]));

    after.wait(2.0);
    assert!(after.speed(truck).abs() < 0.1, "it is still stunned");
    assert!(after.status(player) == Status::Manual && after.speed(player) > 1.0);
    let newcomer = after.add(Car::sedan(), 5.0, Park);
    assert_eq!(newcomer, rig.add(Car::sedan(), 5.0, Park));
    assert!(after.fleet.driver(gone).is_err());
}

#[test]
fn laps_waypoints_and_waits_are_each_done_once_however_often_the_game_is_saved() {
    let stop = Waypoint::new(at(20.0, 0.0)).with_wait(2.0);
    let shuttle = Path::from_waypoints([Waypoint::new(at(0.0, 0.0)), stop, Waypoint::new(at(45.0, 0.0))]).unwrap();
    for (line, laps) in [(path(&oval(30.0, 14.0)).looped(), 2), (shuttle.with_shape(PathShape::ThereAndBack), 1)] {
        let start = || {
            let mut rig = Rig::new();
            let id = rig.add(Car::sedan(), 9.0, FollowPath::new(line.clone()).with_laps(laps));
            (rig, id)
        };
        let (mut unbroken, id) = start();
        unbroken.run(200.0);
        let broken = run_with_reloads(start().0, &Registry::new(), 3.7);
        broken.assert_clean();
        let story = |rig: &Rig| -> Vec<_> {
            let timeless = |kind| if let EventKind::Lap { laps, .. } = kind { Err(laps) } else { Ok(kind) };
            kinds(rig).map(timeless).collect()
        };
        assert_eq!(story(&broken), story(&unbroken));
        let travelled = |rig: &Rig| rig.fleet.driver(id).unwrap().progress().unwrap().travelled();
        assert!((travelled(&broken) - travelled(&unbroken)).abs() < 1.0);
        assert!((broken.fleet.time() / unbroken.fleet.time() - 1.0).abs() < 0.25);
    }
}

#[test]
fn cars_that_have_arrived_stay_so_and_do_not_say_it_again() {
    let mut rig = Rig::new();
    rig.send(Car::sedan(), 8.0, &[(0.0, 0.0), (20.0, 0.0)]);
    let through = GoTo::new(at(30.0, 10.0)).with_tolerance(1.0).unwrap().without_stopping();
    rig.add(Car::sedan().at(at(0.0, 10.0)), 12.0, through);
    rig.add(Car::sedan().at(at(0.0, 20.0)), 8.0, Arrive::new(at(20.0, 20.0)));
    rig.wait(10.0);
    rig.assert_clean();
    let mut after = reload(&rig, &Registry::new());
    after.wait(1.0);
    after.assert_clean();
    assert_eq!(after.events, []);
}

#[test]
fn a_looped_sequence_goes_on_from_its_place_and_starts_its_parts_afresh() {
    let lap = FollowPath::new(path(&oval(20.0, 12.0)).looped()).with_laps(1);
    let looped = SequenceSettings::default().with_looped(true).unwrap();
    let mut rig = Rig::new();
    let id = rig.add(Car::sedan(), 9.0, Sequence::new().then_for(Park, 1.0).unwrap().then(lap).with_settings(looped));
    rig.wait(10.0);
    let mut after = reload(&rig, &Registry::new());
    assert_eq!(orders::<Sequence>(&after, id).active(), Some(1));
    for rig in [&mut rig, &mut after] {
        rig.events.clear();
        rig.wait(35.0);
    }
    let laps = |rig: &Rig| -> Vec<f32> {
        kinds(rig)
            .filter_map(|kind| if let EventKind::Lap { seconds, .. } = kind { Some(seconds) } else { None })
            .collect()
    };
    assert!(laps(&rig).len() >= 2 && laps(&after).len() == laps(&rig).len(), "{:?}", laps(&after));
    assert!(laps(&rig).iter().zip(laps(&after)).all(|(a, b)| (a - b).abs() < 0.5), "{:?}", laps(&after));
}

#[cfg(feature = "navmesh")]
#[test]
fn a_car_replans_on_the_mesh_that_it_was_given() {
    use wheelman::navmesh::NavArea;
    let level = || {
        let mut rig = Rig::bare();
        rig.block((-10.0, -30.0), (80.0, 30.0), -1.0, 0.0);
        rig.wall((35.0, -4.0), (40.0, 12.0));
        rig
    };
    let bake = |rig: &mut Rig| {
        let right = NavArea::closed([at(30.0, -31.0), at(45.0, -31.0), at(45.0, 0.0), at(30.0, 0.0)]).unwrap();
        rig.fleet.bake_navmesh(&rig.world, VehicleSpec::sedan()).unwrap();
        rig.fleet.bake_navmesh_with_areas(&rig.world, VehicleSpec::sedan(), [right]).unwrap()
    };
    let mut rig = level();
    let mesh = bake(&mut rig);
    let id = rig.add(Car::sedan(), 8.0, GoTo::new(at(70.0, 0.0)).with_navmesh(mesh));
    rig.run(1.5);
    let mut after = restore(level(), &through_a_file(&rig, &Registry::new()), &Registry::new());
    bake(&mut after);
    let mut leftmost = 0.0_f32;
    after.watch(40.0, |rig| leftmost = leftmost.max(-rig.position(id).z));
    after.assert_clean();
    assert!(leftmost > 12.0, "it took the closed way");
}

#[test]
fn targets_follow_drivers_and_bodies_into_the_new_world_even_in_the_games_own_behaviours() {
    fn barrel(rig: &mut Rig, left: f32) -> RigidBodyHandle {
        let body = RigidBodyBuilder::fixed().translation(Vector::new(60.0, 1.0, -left));
        rig.world.insert(body, ColliderBuilder::ball(1.0)).0
    }
    let mut rig = Rig::new();
    let old_barrel = barrel(&mut rig, 40.0);
    let [first, second] = [0.0, 20.0].map(|left| rig.add(Car::sedan().at(at(40.0, left)), 8.0, Park));
    let chassis = rig.fleet.chassis(second).unwrap();
    let by_driver = rig.add(Car::sedan(), 8.0, Arrive::new(first));
    let by_chassis = rig.add(Car::sedan().at(at(0.0, 20.0)), 8.0, GoTo::new(chassis));
    let charge = Charge { target: old_barrel.into(), seconds_left: 4.0 };
    let own = rig.add(Car::sedan().at(at(0.0, 40.0)), 8.0, Sequence::new().then(charge).then(Arrive::new(old_barrel)));
    rig.run(1.0);

    let error = rig.fleet.to_saved(&Registry::new()).unwrap_err().to_string();
    assert!(error.contains("drivers[4]") && error.contains("with_behavior"), "{error}");
    let registry = Registry::new().with_behavior::<Charge>("charge");
    let saved = through_a_file(&rig, &registry);
    let refused: Result<_> = Fleet::restore(&saved, &Registry::new(), |_| panic!("no car is made in vain"));
    assert!(refused.unwrap_err().to_string().contains("\"charge\" is not in the registry"));

    // Decoys take the old handles.
    let mut after = Rig::new();
    let new_barrel = [-40.0, -50.0, -60.0, -70.0, 40.0].map(|left| barrel(&mut after, left))[4];
    let mut after = restore(after, &saved, &registry.with_body(old_barrel, new_barrel));
    let charge = orders::<Sequence>(&after, own).parts().next().unwrap().downcast_ref::<Charge>().unwrap();
    assert!(charge.target == new_barrel.into() && (charge.seconds_left - 3.0).abs() < 0.05, "{charge:?}");
    after.run(30.0);
    after.assert_clean();
    for (id, goal) in [(by_driver, at(40.0, 0.0)), (by_chassis, at(40.0, 20.0)), (own, at(60.0, 40.0))] {
        assert!((after.position(id) - goal).norm() < 6.0, "{id:?} is at {}", after.position(id));
    }
}

#[cfg(feature = "racing")]
#[test]
fn a_race_and_its_standings_go_on_to_the_flag() {
    use wheelman::racing::{RacingLine, Standings};
    let track = path(&oval(60.0, 25.0)).looped().with_width(14.0).unwrap();
    let make_line = || RacingLine::new(&track, &VehicleSpec::sedan()).unwrap();
    let time = |rig: &mut Rig, standings: &mut Standings, seconds| {
        rig.watch(seconds, |rig| {
            let places = rig.fleet.iter().map(|driver| (driver.id(), driver.state().position()));
            standings.update(rig.fleet.time(), places).unwrap();
        });
    };
    let (mut rig, line) = (Rig::new(), make_line());
    let id = rig.add(Car::sedan().at(at(50.0, 0.0)), 100.0, Race::new(&line).with_laps(2));
    let mut standings = Standings::new(&line, 2);
    time(&mut rig, &mut standings, 1.7 * f64::from(line.lap_time()));
    assert_eq!(standings.order()[0].laps(), 1);
    assert!(rig.fleet.to_saved(&Registry::new()).unwrap_err().to_string().contains("with_racing_line"));
    let saved = through_a_file(&rig, &Registry::new().with_racing_line("oval", &line));
    let times = serde_json::to_string(&standings.to_saved()).unwrap();

    let line = make_line();
    let registry = Registry::new().with_racing_line("oval", &line);
    let mut after = restore(Rig::new(), &saved, &registry);
    let mut resumed: Standings = Standings::restore(&serde_json::from_str(&times).unwrap(), &line).unwrap();
    assert_eq!(resumed.order()[0].sector_times(), standings.order()[0].sector_times());
    time(&mut rig, &mut standings, 60.0);
    time(&mut after, &mut resumed, 60.0);
    after.assert_clean();
    let [then, now] = [&standings, &resumed].map(|standings| standings.order()[0].finish_time().unwrap());
    assert!((now - then).abs() < 0.5, "{now} s for {then} s");
    assert!(matches!(kinds(&after).next(), Some(EventKind::Lap { laps: 2, .. })));

    let mut parked = reload(&after, &registry);
    assert!(orders::<Race>(&parked, id).has_finished());
    parked.wait(0.5);
    assert_eq!((parked.status(id), parked.events.len()), (Status::Arrived, 0));
}

/// Drivers with no physics: three on one path, one in a sequence and one whose state is no number.
fn small_game() -> Drivers {
    let (mut drivers, line) = (Drivers::new(), path(&[(0.0, 0.0), (50.0, 0.0), (50.0, 50.0)]).looped());
    let state = |x: f32| VehicleState::new(at(x, 0.0), [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    let ids = [0.0, 10.0, f32::NAN].map(|x| drivers.add(VehicleSpec::sedan(), state(x), FollowPath::new(line.clone())));
    let errand = Sequence::new().then(GoTo::new(ids[0])).then(Wander::new());
    drivers.add(VehicleSpec::kart(), state(30.0), errand);
    drivers.decide(&Tick::new(0.02)).unwrap();
    drivers
}

#[test]
fn a_game_goes_through_any_serde_format_with_its_paths_shared() {
    #[derive(Serialize, Deserialize)]
    struct Game {
        drivers: SavedGame,
    }
    let game = Game { drivers: small_game().to_saved(&Registry::new()).unwrap() };
    let read: Game = toml::from_str(&toml::to_string(&game).unwrap()).unwrap();
    #[cfg(feature = "navmesh")]
    let read: Game = postcard::from_bytes(&postcard::to_stdvec(&read).unwrap()).unwrap();
    assert_eq!(as_json(&read.drivers), as_json(&game.drivers));
    let drivers = Drivers::restore(&read.drivers, &Registry::new()).unwrap();
    let followers = drivers.iter().filter_map(|driver| driver.behavior().downcast_ref::<FollowPath>());
    let stores: Vec<_> = followers.map(|orders| orders.path().waypoints().as_ptr()).collect();
    assert_eq!(stores, [stores[0]; 3]);
}

#[test]
fn bad_files_are_refused_by_name_and_a_failed_save_changes_nothing() {
    let saved = small_game().to_saved(&Registry::new()).unwrap();
    for (place, value, expected) in [
        ("/version", json!(2), "version 2 is not supported"),
        ("/time", json!(-1), "time"),
        ("/drivers/1/id/slot", json!(0), "repeated or missing"),
        ("/drivers/1/id/slot", json!(u32::MAX), "repeated or missing"),
        ("/drivers/0/curve", json!(9), "drivers[0].curve"),
        ("/drivers/3/spec/mass", json!(0), "drivers[3].spec"),
    ] {
        let mut game = as_json(&saved);
        *game.pointer_mut(place).unwrap() = value;
        let error = SavedGame::from_bytes("slot 1", game.to_string().as_bytes()).unwrap_err();
        assert!(matches!(error, Error::File { .. }), "{error:?}");
        assert!(error.to_string().starts_with("slot 1") && error.to_string().contains(expected), "{error}");
    }
    let text = as_json(&saved).to_string();
    assert!(SavedGame::from_bytes("cut", &text.as_bytes()[..text.len() / 2]).is_err());
    assert!(SavedGame::from_bytes("deep", "[".repeat(100_000).as_bytes()).is_err());

    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(SavedGame::load(folder.path().join("none")), Err(Error::Io { .. })));
    assert!(matches!(saved.save(folder.path().join("no/such/folder")), Err(Error::Io { .. })));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn any_number_in_a_file_is_refused_or_driven_safely() {
    fn numbers(value: &Value, place: String, found: &mut Vec<String>) {
        match value {
            Value::Number(_) => found.push(place),
            Value::Array(all) => all.iter().zip(0..).for_each(|(one, i)| numbers(one, format!("{place}/{i}"), found)),
            Value::Object(all) => all.iter().for_each(|(name, one)| numbers(one, format!("{place}/{name}"), found)),
            _ => {}
        }
    }
    let (game, mut places) = (as_json(&small_game().to_saved(&Registry::new()).unwrap()), Vec::new());
    numbers(&game, String::new(), &mut places);
    let (mut refused, mut driven) = (0, 0);
    for place in places.iter().filter(|place| !place.starts_with("/drivers/1") && !place.starts_with("/drivers/2")) {
        for value in [json!(0), json!(-1.0e30), json!(u32::MAX), json!(1.0e300)] {
            let mut game = game.clone();
            *game.pointer_mut(place).unwrap() = value;
            let saved = SavedGame::from_bytes("edited", game.to_string().as_bytes());
            let Ok(mut drivers) = saved.and_then(|saved| Drivers::restore(&saved, &Registry::new())) else {
                refused += 1;
                continue;
            };
            drivers.set_planning_budget(1000);
            (0..3).for_each(|_| drivers.decide(&Tick::new(0.02)).unwrap());
            assert!(drivers.events().len() < 100, "{place}");
            driven += 1;
        }
    }
    assert!(refused > 100 && driven > 100, "{refused} refused, {driven} driven");
}
