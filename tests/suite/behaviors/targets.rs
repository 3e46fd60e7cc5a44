//! Seek, flee, arrive and move; and targets that go away.

use wheelman::{Arrive, Evade, Fault, Flee, FollowLeader, Move, Park, Pursue, Seek, Target, Unreachable};

use super::*;

#[test]
fn seek_drives_through_its_target_at_speed_and_comes_back() {
    let mut yard = Yard::new();
    let car = yard.car((0.0, 0.0, 90.0), 12.0, Seek::new(point(60.0, 0.0)));
    let (mut passes, mut was_there) = (Vec::new(), false);
    yard.watch(16.0, |yard| {
        let is_there = (yard.at(car) - spot(60.0, 0.0)).norm() < 1.5;
        passes.extend((is_there && !was_there).then(|| yard.speed(car)));
        was_there = is_there;
    });
    assert!(passes.len() >= 2 && passes[0] > 11.0, "{passes:?}");
}

#[test]
fn flee_acts_only_within_its_trigger() {
    let mut yard = Yard::new();
    let near = yard.car((0.0, 0.0, 0.0), 10.0, Flee::new(point(20.0, 0.0)));
    let far = yard.car((70.0, 0.0, 0.0), 10.0, Flee::new(point(20.0, 0.0)));
    yard.run(12.0);
    assert_near((yard.at(near) - spot(20.0, 0.0)).norm(), 45.0, 5.0);
    assert!(yard.at(near).x < 0.0 && (yard.at(far) - spot(70.0, 0.0)).norm() < 0.05);
    assert_eq!([yard.status(near), yard.status(far)], [Status::Waiting; 2]);
}

#[test]
fn any_car_arrives_at_any_point() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..30 {
        let reach = if round % 2 == 0 { 16.0 } else { 160.0 };
        let (mut yard, goal) = (Yard::new(), spot(rng.f32() - 0.5, rng.f32() - 0.5) * reach);
        let model = [Car::sedan(), Car::truck(), Car::kart()][round % 3];
        let car = yard.add(model, (0.0, 0.0, 0.0), 25.0, Arrive::new(point(goal.x, goal.y)));
        yard.arrival(car, 35.0);
        yard.run(1.0);
        assert!((yard.at(car) - goal).norm() < 0.52 && yard.speed(car).abs() < 0.05, "{goal:?}");
    }
}

#[test]
fn arrive_never_overshoots_and_works_on_a_slope() {
    for (slope, east) in [(0.0, 150.0), (10.0, 80.0), (-10.0, 80.0_f32)] {
        let mut yard = Yard::sloping(slope);
        let car = yard.car((0.0, 0.0, 0.0), 30.0, Arrive::new([east, east * slope.to_radians().tan(), 0.0]));
        assert_near(yard.range(16.0, |yard| yard.at(car).x).1, east, 0.5);
        assert_eq!(yard.status(car), Status::Arrived);
    }
}

#[test]
fn arrive_stops_just_short_of_a_body() {
    let mut yard = Yard::new();
    let block = yard.block(40.0, 0.0);
    let car = yard.car((0.0, 0.0, 0.0), 15.0, Arrive::new(block));
    yard.arrival(car, 10.0);
    assert_near(yard.at(car).x, 40.0 - 1.0 - 2.1 - 0.25, 0.25);
    assert!(!yard.touched);
}

#[test]
fn move_holds_its_heading_across_a_slope() {
    let mut yard = Yard::sloping(10.0);
    let car = yard.car((0.0, 0.0, 0.0), 20.0, Move::new(2.0).unwrap().with_speed(9.0).unwrap());
    yard.run(6.0);
    assert_within(yard.range(4.0, |yard| yard.heading(car)), 113.6, 115.6);
    assert_near(yard.speed(car), 9.0, 0.2);
}

#[test]
fn a_removed_target_gives_one_event() {
    let lost = Status::Unreachable(Unreachable::TargetGone);
    type Orders = fn(Target) -> Box<dyn Behavior>;
    let cases: [(Orders, Status); 6] = [
        (|target| Seek::new(target).into(), lost),
        (|target| Arrive::new(target).into(), lost),
        (|target| Pursue::new(target).into(), lost),
        (|target| FollowLeader::new(target).into(), lost),
        (|target| Flee::new(target).into(), Status::Waiting),
        (|target| Evade::new(target).into(), Status::Waiting),
    ];
    for ((orders, status), by_handle) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let mut yard = Yard::new();
        let other = yard.car((30.0, 0.0, 0.0), 10.0, Park);
        let target = if by_handle { yard.fleet.chassis(other).unwrap().into() } else { other.into() };
        let car = yard.car((0.0, 0.0, 0.0), 10.0, orders(target));
        yard.run(1.0);
        assert!(yard.speed(car) > 1.0);
        yard.fleet.despawn(other, &mut yard.world).unwrap();
        yard.run(2.0);
        assert_eq!(yard.events.iter().filter(|&&event| event == EventKind::TargetGone).count(), 1);
        assert!(yard.status(car) == status && yard.speed(car).abs() < 0.05);
    }
}

#[test]
fn a_target_that_is_no_number_is_a_fault() {
    for bad in [f32::NAN, f32::INFINITY, 1.0e30] {
        let (mut yard, target) = (Yard::new(), [bad, 0.0, 0.0]);
        let chaser = yard.car((0.0, 0.0, 0.0), 10.0, Pursue::new(target));
        let runner = yard.car((0.0, 20.0, 0.0), 10.0, Evade::new(target));
        yard.run(0.2);
        assert_eq!([yard.status(chaser), yard.status(runner)], [Status::Faulted(Fault::BadIntent); 2]);
    }
}
