//! The combinators.

use wheelman::{Arrive, Balanced, Blend, Flee, GoTo, Move, Park, Priority, Seek, Separation, Sequence, Slow, Strength};

use super::*;

fn heading(degrees: f32) -> Move {
    Move::new(degrees.to_radians()).unwrap()
}

fn blend(one: impl Behavior, other: impl Behavior, weight: f32) -> Blend {
    Blend::new().with(one, 1.0).unwrap().with(other, weight).unwrap()
}

fn bends() -> FollowPath {
    follow(&[(0.0, 0.0), (80.0, 0.0), (80.0, 40.0), (140.0, 40.0)])
}

#[test]
fn a_blend_mixes_bearings_and_speeds_by_weight() {
    let mut yard = Yard::new();
    let orders = blend(heading(0.0).with_speed(4.0).unwrap(), heading(80.0).with_speed(12.0).unwrap(), 3.0);
    let car = yard.car((0.0, 0.0, 0.0), 20.0, orders);
    yard.run(6.0);
    assert_near(yard.heading(car), 60.0, 1.0);
    assert_near(yard.speed(car), 10.0, 0.2);
    yard.part::<Blend>(car).set_weight(1, 0.0).unwrap();
    yard.run(6.0);
    assert_near(yard.heading(car), 0.0, 1.0);
}

#[test]
fn balance_goes_by_urgency() {
    let mut yard = Yard::new();
    let urgent = Strength::new(heading(80.0)).with_urgency(3.0).unwrap();
    let car = yard.car((0.0, 0.0, 0.0), 10.0, Balanced::new().with(heading(0.0)).with(urgent));
    yard.run(6.0);
    assert_near(yard.heading(car), 60.0, 1.0);
}

#[test]
fn opposed_parts_go_round_a_threat() {
    let (goal, threat) = (Arrive::new(point(120.0, 0.0)), Flee::new(point(60.0, 0.0)));
    let mixes: [Box<dyn Behavior>; 3] = [
        blend(goal.clone(), threat.clone(), 1.0).into(),
        blend(goal.clone(), threat.clone(), 0.5).into(),
        Balanced::new().with(goal).with(threat).into(),
    ];
    for orders in mixes {
        let mut yard = Yard::new();
        let car = yard.car((0.0, 0.0, 0.0), 10.0, orders);
        assert_within(yard.range(25.0, |yard| (yard.at(car) - spot(60.0, 0.0)).norm()), 10.0, 61.0);
        assert_eq!(yard.status(car), Status::Arrived);
    }
}

#[test]
fn parts_with_no_opinion_change_no_bit_of_a_path() {
    let far_off = || Flee::new(point(0.0, 500.0));
    let all: [Box<dyn Behavior>; 4] = [
        bends().into(),
        blend(bends(), Separation::new(), 1.0).into(),
        Priority::new().with(far_off()).with(Balanced::new().with(bends()).with(far_off())).into(),
        Sequence::new().then(Strength::new(bends())).into(),
    ];
    let ends = all.map(|orders| {
        let mut yard = Yard::new();
        let car = yard.car((0.0, 0.0, 0.0), 25.0, orders);
        (yard.arrival(car, 30.0), yard.at(car))
    });
    assert_eq!(ends, [ends[0]; 4]);
}

#[test]
fn slow_scales_the_speed_of_a_path_and_keeps_to_it() {
    let mut yard = Yard::new();
    let car = yard.car((0.0, 0.0, 0.0), 16.0, blend(bends(), Slow::new(0.5).unwrap(), 1.0));
    let idle = yard.car((0.0, -30.0, 0.0), 16.0, Slow::new(0.5).unwrap());
    yard.run(5.0);
    assert_near(yard.speed(car), 8.0, 0.1);
    yard.arrival(car, 40.0);
    assert_near((yard.at(car) - spot(140.0, 40.0)).norm(), 0.0, 0.5);
    assert_eq!(yard.status(idle), Status::Waiting);
}

#[test]
fn a_blend_that_leaves_a_line_still_slows_for_its_bends() {
    let mut yard = Yard::new();
    let car = yard.car((0.0, 0.0, 0.0), 40.0, blend(bends(), heading(0.0), 0.05));
    assert_within(yard.range(12.0, |yard| if yard.at(car).y < 20.0 { yard.at(car).x } else { 0.0 }), -0.1, 83.0);
    assert!(yard.at(car).y > 30.0);
}

#[test]
fn priority_hands_over_and_back_without_dithering() {
    let mut yard = Yard::new();
    let threat = yard.car((100.0, 7.0, 180.0), 6.0, heading(180.0));
    let flee = Flee::new(threat).with_trigger(15.0).unwrap();
    let car = yard.car((0.0, 0.0, 0.0), 8.0, Priority::new().with(flee).with(follow(&[(0.0, 0.0), (160.0, 0.0)])));
    let mut turns = Vec::new();
    yard.watch(45.0, |yard| turns.push(yard.part::<Priority>(car).active()));
    let spells: Vec<_> = turns.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
    assert!(spells.len() >= 3 && spells.iter().step_by(2).count() < 8, "{spells:?}");
    assert!(spells.iter().skip(1).step_by(2).all(|&ticks| ticks >= 30), "{spells:?}");
    assert!(yard.status(car) == Status::Arrived && !yard.touched);
}

#[test]
fn strength_scales_steering_or_speed() {
    let after_a_while = |orders: Strength| {
        let mut yard = Yard::new();
        let car = yard.car((0.0, 0.0, 0.0), 8.0, orders);
        yard.run(4.0);
        (yard.heading(car), yard.speed(car))
    };
    let whole = || Strength::new(heading(60.0));
    let (lazy, slow) =
        (after_a_while(whole().with_steering(0.05).unwrap()), after_a_while(whole().with_speed(0.5).unwrap()));
    assert!(lazy.0 < 35.0 && lazy.1 > 7.8, "{lazy:?}");
    assert!(slow.0 > 57.0 && (slow.1 - 4.0).abs() < 0.1, "{slow:?}");
}

#[test]
fn a_sequence_moves_on_waits_and_arrives_once() {
    let mut yard = Yard::new();
    let first = Sequence::new().then(Arrive::new(point(30.0, 0.0))).then_for(Park, 3.0).unwrap();
    let orders = first.then(GoTo::new(point(60.0, 30.0))).then(follow(&[(60.0, 30.0), (100.0, 60.0)]));
    let car = yard.car((0.0, 0.0, 0.0), 10.0, orders);
    let mut waited = 0.0;
    yard.watch(30.0, |yard| waited += f32::from(yard.part::<Sequence>(car).active() == Some(1)) / 60.0);
    assert_near(waited, 3.0, 0.05);
    assert_near((yard.at(car) - spot(100.0, 60.0)).norm(), 0.0, 0.5);
    let finishes: Vec<_> = yard.events.iter().filter(|event| matches!(event, EventKind::Finished(_))).collect();
    assert_eq!(finishes, [&EventKind::Finished(Status::Arrived)]);
}

#[test]
fn a_looped_sequence_starts_its_parts_afresh() {
    let mut yard = Yard::new();
    let there_and_back = Sequence::new().then(follow(&[(0.0, 0.0), (40.0, 0.0)])).then(GoTo::new(point(0.0, 0.0)));
    let car = yard.car((0.0, 0.0, 0.0), 10.0, there_and_back.with_looped(true).unwrap());
    yard.run(30.0);
    let (least, most) = yard.range(30.0, |yard| yard.at(car).x);
    assert!(least < 1.0 && most > 39.0, "{least} to {most}");
}

#[test]
fn combinators_of_nothing_and_of_what_is_done_at_once_do_not_hang() {
    let here = || Sequence::new().then(Sequence::new()).then_for(Seek::new(point(9.0, 0.0)), 0.0).unwrap();
    let cases: [(Box<dyn Behavior>, Status); 5] = [
        (Blend::new().into(), Status::Waiting),
        (Balanced::new().into(), Status::Waiting),
        (Priority::new().into(), Status::Waiting),
        (here().into(), Status::Arrived),
        (here().with_looped(true).unwrap().into(), Status::Waiting),
    ];
    for (orders, status) in cases {
        let mut yard = Yard::new();
        let car = yard.car((0.0, 0.0, 0.0), 10.0, orders);
        yard.run(0.2);
        assert_eq!(yard.status(car), status);
    }
}
