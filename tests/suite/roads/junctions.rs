//! Who goes when.

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder, Vector};
use wheelman::{Park, SpeedLimit, TrailerSpec};

use super::*;

/// The stop lines of [`crossroads`] are this far from its middle.
const LINE: f32 = 11.6;

fn lit() -> Rig {
    town(crossroads().with_control(at(0.0, 0.0), JunctionControl::Lights))
}

fn hold(rig: &mut Rig, (x, left): (f32, f32), light: Light) {
    let lane = rig.lane_at(x, left);
    rig.fleet.roads_mut().unwrap().set_light(lane, Some(light)).unwrap();
}

#[test]
fn the_minor_road_gives_way_whenever_it_comes() {
    for start in (0..8).map(|step| -30.0 - 9.0 * step as f32) {
        let mut rig = town(crossroads());
        let major = rig.sedan((-120.0, -2.0), travel(120.0, -2.0));
        rig.sedan((2.0, start), travel(2.0, 90.0));
        let mut slowest = f32::MAX;
        rig.watch(40.0, |rig| {
            slowest =
                if (-60.0..60.0).contains(&rig.position(major).x) { slowest.min(rig.speed(major)) } else { slowest };
        });
        rig.assert_clean();
        assert!(slowest > 12.5, "from {start}: the major road slowed to {slowest}");
    }
}

#[test]
fn a_sign_makes_the_bigger_road_stop_unless_its_driver_is_lawless() {
    for (lawfulness, stops) in [(1.0, true), (0.0, false)] {
        let mut rig = town(crossroads().with_sign(at(-20.0, -2.0), Sign::Stop));
        let character = Character::default().with_lawfulness(lawfulness).unwrap();
        let car = rig.sedan((-60.0, -2.0), travel(60.0, -2.0).with_character(character));
        let track = rig.see_home(car, 25.0);
        let at_line = track.iter().filter(|at| (-LINE - 4.0..-LINE - 2.1).contains(&at.x)).count();
        assert_eq!(at_line > 60, stops, "{at_line} steps");
    }
}

#[test]
fn it_stops_for_amber_if_it_can_and_never_crosses_on_red() {
    for away in (0..10).map(|step| 5.0 + 5.0 * step as f32) {
        let mut rig = lit();
        let car = rig.sedan((-140.0, -2.0), travel(90.0, -2.0));
        while rig.position(car).x + 2.1 < -LINE - away {
            rig.step();
        }
        hold(&mut rig, (-50.0, -2.0), Light::Amber);
        rig.wait(3.0);
        let has_gone = rig.position(car).x + 2.1 > -LINE;
        hold(&mut rig, (-50.0, -2.0), Light::Red);
        rig.wait(6.0);
        assert_eq!(rig.position(car).x + 2.1 > -LINE, has_gone, "from {away} m");
        assert!(has_gone && away < 30.0 || !has_gone && away > 20.0, "from {away} m");
        if !has_gone {
            let driver = rig.fleet.driver(car).unwrap();
            assert_eq!((driver.status(), driver.readout().limited_by()), (Status::Waiting, SpeedLimit::Signal));
            assert!(driver.lamps().brake && rig.position(car).x + 2.1 > -LINE - 2.0);
        }
        hold(&mut rig, (-50.0, -2.0), Light::Green);
        rig.see_home(car, 20.0);
    }
}

#[test]
fn a_program_with_no_amber_is_stopped_for_in_time() {
    for green in (0..8).map(|step| 8.0 + 0.6 * step as f32) {
        let mut rig = lit();
        let signal = rig.roads().signals().next().unwrap();
        let program = Program::new([(green, vec![Light::Green; 12]), (60.0, vec![Light::Red; 12])]).unwrap();
        rig.fleet.roads_mut().unwrap().set_program(signal, Some(program)).unwrap();
        let car = rig.sedan((-120.0, -2.0), travel(90.0, -2.0));
        rig.wait(f64::from(green) + 0.3);
        let has_gone = rig.position(car).x + 2.1 > -LINE;
        rig.wait(6.0);
        assert_eq!(rig.position(car).x + 2.1 > -LINE, has_gone, "{green} s of green");
    }
}

#[test]
fn a_car_keeps_out_of_a_junction_that_it_could_not_leave() {
    let streets = [
        street(&[(-150.0, 0.0), (150.0, 0.0)]),
        street(&[(0.0, -90.0), (0.0, 90.0)]),
        street(&[(42.0, -90.0), (42.0, 90.0)]),
    ];
    let mut rig = town(plan(streets).with_control(at(42.0, 0.0), JunctionControl::Lights));
    hold(&mut rig, (21.0, -2.0), Light::Red);
    let queue = Vec::from_iter(
        (0..5).map(|place| rig.sedan((-30.0 - 8.0 * place as f32, -2.0), travel(140.0 - 8.0 * place as f32, -2.0))),
    );
    rig.wait(18.0);
    assert!(queue.iter().all(|&car| rig.position(car).x.abs() > LINE + 2.0));
    let across = rig.sedan((2.0, -30.0), travel(2.0, 40.0));
    rig.see_home(across, 14.0);
    hold(&mut rig, (21.0, -2.0), Light::Green);
    rig.run(40.0);
    rig.assert_clean();
}

#[test]
fn a_turn_across_a_stream_is_indicated_and_made_in_the_end() {
    let mut rig = town(plan([street(&[(-900.0, 0.0), (900.0, 0.0)]), street(&[(0.0, 0.0), (0.0, 90.0)])]));
    (0..30)
        .for_each(|place| _ = rig.sedan((15.0 + 22.0 * place as f32, 2.0), travel(-880.0 + 8.0 * place as f32, 2.0)));
    let car = rig.sedan((-30.0, -2.0), travel(2.0, 60.0));
    rig.wait(12.0);
    assert_eq!(
        (rig.fleet.driver(car).unwrap().lamps().indicator, rig.status(car)),
        (Some(Side::Left), Status::Waiting)
    );
    rig.see_home(car, 26.0);
    assert_eq!(rig.fleet.driver(car).unwrap().lamps().indicator, None);
}

#[test]
fn cars_wait_for_a_person_anywhere_on_a_crossing() {
    let mut rig =
        town(plan([street(&[(-90.0, 0.0), (90.0, 0.0)]).with_lanes(2, 2).unwrap()]).with_crossing(at(0.0, 0.0)));
    let walker =
        RigidBodyBuilder::kinematic_velocity_based().translation(Vector::new(0.0, 0.9, -9.0)).linvel(Vector::Z * 1.3);
    let walker = rig.world.insert(walker, ColliderBuilder::capsule_y(0.5, 0.3)).0;
    let car = rig.sedan((-50.0, -5.0), travel(60.0, -5.0));
    rig.watch(30.0, |rig| {
        let is_crossing = rig.world.bodies[walker].translation().z.abs() < 7.0;
        assert!(!is_crossing || rig.position(car).x + 2.1 < -1.5, "at {} s", rig.fleet.time());
    });
    rig.assert_clean();
}

#[test]
fn a_lorry_swings_wide_and_is_given_room() {
    let mut rig = town(crossroads().with_corner_radius(9.0).unwrap());
    rig.wall((-60.0, -60.0), (-7.5, -7.5));
    let lorry = rig.put(Car::tractor(), (-70.0, -2.0), travel(-2.0, -100.0));
    rig.fleet.tow(lorry, TrailerSpec::semi(), &mut rig.world).unwrap();
    (0..4).for_each(|place| _ = rig.sedan((2.0, -75.0 - 9.0 * place as f32), travel(2.0, 100.0 - 9.0 * place as f32)));
    rig.run(55.0);
    rig.assert_clean();
}

#[test]
fn a_car_waits_behind_a_player_at_a_red_light_and_passes_one_who_stays_at_green() {
    for is_in_fleet in [true, false] {
        let mut rig = lit();
        hold(&mut rig, (-50.0, -2.0), Light::Red);
        let player = rig.sedan((-LINE - 3.0, -2.0), Park);
        match is_in_fleet {
            true => rig.fleet.driver_mut(player).unwrap().take_wheel(wheelman::Controls::STOP),
            false => {
                rig.fleet.despawn(player, &mut rig.world).unwrap();
                let body =
                    RigidBodyBuilder::kinematic_position_based().translation(Vector::new(-LINE - 3.0, 0.8, 1.75));
                rig.world.insert(body, ColliderBuilder::cuboid(2.1, 0.6, 0.9));
            }
        }
        let cars = [0.0, 9.0].map(|back| rig.sedan((-80.0 - back, -2.0), travel(90.0 - back, -2.0)));
        rig.wait(25.0);
        assert!(
            cars.iter().all(|&car| rig.position(car).x < -LINE - 7.0 && (rig.left(car) + 1.75).abs() < 0.3),
            "{is_in_fleet}"
        );
        hold(&mut rig, (-50.0, -2.0), Light::Green);
        cars.into_iter().for_each(|car| _ = rig.see_home(car, 50.0));
    }
}

#[test]
fn a_crowded_town_keeps_moving_on_either_side_with_every_control() {
    for (side, seed) in [(Side::Right, 1), (Side::Left, 2)] {
        let controls = [
            JunctionControl::Lights,
            JunctionControl::Roundabout(16.0),
            JunctionControl::AllWayStop,
            JunctionControl::Stop,
        ];
        let places = [at(90.0, 90.0), at(180.0, 90.0), at(90.0, 180.0), at(180.0, 180.0)];
        let mut rig = town(
            places.into_iter().zip(controls).fold(grid(side, 4), |plan, (at, control)| plan.with_control(at, control)),
        );
        let cars = rig.populate(60, 6, seed);
        rig.assert_flows(&cars, 100.0, 70.0);
    }
}
