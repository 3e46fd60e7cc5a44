//! Following a leader, flocking and queuing.

use wheelman::{Alignment, Blend, Cohesion, Flock, FollowLeader, Move, Park, Queuing, Separation};

use super::*;

fn eastwards_with(part: impl Behavior) -> Blend {
    Blend::new().with(Move::new(0.0).unwrap(), 1.0).unwrap().with(part, 1.0).unwrap()
}

#[test]
fn followers_keep_their_places_through_a_bend_and_stop_in_them() {
    let mut yard = Yard::new();
    let bend = (0..=18_u8).map(|step| (5.0 * f32::from(step)).to_radians().sin_cos());
    let bend = bend.map(|(sin, cos)| (120.0 + 30.0 * sin, 30.0 - 30.0 * cos));
    let road: Vec<_> = [(0.0, 0.0)].into_iter().chain(bend).chain([(150.0, 130.0)]).collect();
    let leader = yard.car((0.0, 0.0, 0.0), 10.0, follow(&road));
    let behind = yard.car((-30.0, 0.0, 0.0), 16.0, FollowLeader::new(leader).with_gap(14.0).unwrap());
    let beside = FollowLeader::new(leader).with_gap(4.0).unwrap().with_offset(6.0).unwrap();
    let beside = yard.car((-10.0, 12.0, 0.0), 16.0, beside);
    yard.run(9.0);
    assert_within(yard.range(25.0, |yard| yard.apart(leader, behind)), 12.0, 16.0);
    assert_near((yard.at(behind) - spot(150.0, 116.0)).norm(), 0.0, 1.5);
    assert_near((yard.at(beside) - spot(144.0, 126.0)).norm(), 0.0, 1.5);
    assert!(!yard.touched && yard.status(behind) == Status::Waiting);
}

#[test]
fn a_follower_gets_out_of_its_leaders_way() {
    for heading in [0.0, 180.0, 90.0] {
        let mut yard = Yard::new();
        let leader = yard.add(Car::sedan().speed(8.0), (0.0, 0.0, 0.0), 8.0, Move::new(0.0).unwrap());
        // A player would not swerve.
        *yard.fleet.driver_mut(leader).unwrap().avoidance_mut() = wheelman::Avoidance::off();
        let car = yard.car((40.0, 0.0, heading), 14.0, FollowLeader::new(leader));
        yard.run(30.0);
        assert_near((yard.at(leader) - yard.at(car) - spot(12.0, 0.0)).norm(), 0.0, 1.0);
        assert!(!yard.touched, "from {heading}");
    }
}

#[test]
fn a_follower_goes_round_to_the_back_of_a_leader_that_stands() {
    for start in [(30.0, 0.0, 0.0), (30.0, 0.0, 180.0), (-5.0, 30.0, -90.0), (-60.0, 10.0, 180.0)] {
        let mut yard = Yard::new();
        let leader = yard.car((0.0, 0.0, 0.0), 0.0, Park);
        let car = yard.car(start, 14.0, FollowLeader::new(leader));
        yard.run(30.0);
        assert!((yard.at(car) - spot(-12.0, 0.0)).norm() < 2.0, "from {start:?} to {:?}", yard.at(car));
        assert!(!yard.touched && yard.status(car) == Status::Waiting);
    }
}

#[test]
fn separation_spreads_cars_out() {
    let mut yard = Yard::new();
    let [left, right] = [2.0, -2.0].map(|north| yard.car((0.0, north, 0.0), 8.0, eastwards_with(Separation::new())));
    yard.run(10.0);
    assert_near(yard.apart(left, right), 10.5, 1.5);
    assert!(yard.at(left).x > 60.0);
}

#[test]
fn cohesion_gathers_only_its_own_tag() {
    let mut yard = Yard::new();
    let cars = [25.0, -25.0, 70.0].map(|north| yard.car((0.0, north, 0.0), 8.0, eastwards_with(Cohesion::new())));
    yard.fleet.driver_mut(cars[2]).unwrap().set_tag(7);
    yard.run(20.0);
    assert_near(yard.apart(cars[0], cars[1]), 9.0, 4.0);
    assert_near(yard.at(cars[2]).y, 70.0, 0.1);
}

#[test]
fn alignment_takes_the_heading_of_those_in_view() {
    for (degrees, expected) in [(360.0, 40.0), (60.0_f32, 0.0)] {
        let mut yard = Yard::new();
        yard.car((0.0, 15.0, 40.0), 6.0, Move::new(40.0_f32.to_radians()).unwrap());
        let car = yard.car((0.0, 0.0, 0.0), 6.0, Alignment::new().with_field_of_view(degrees.to_radians()).unwrap());
        yard.run(6.0);
        assert_near(yard.heading(car), expected, 1.0);
    }
}

#[test]
fn a_flock_forms_from_any_headings() {
    for seed in 0..4 {
        let (mut yard, mut rng) = (Yard::new(), fastrand::Rng::with_seed(seed));
        let mut start = |index: u8| (f32::from(index % 3) * 14.0, f32::from(index / 3) * 14.0, rng.f32() * 360.0);
        let cars: Vec<_> = (0..9).map(|index| yard.car(start(index), 10.0, Flock::new())).collect();
        yard.run(30.0);
        for &car in &cars {
            assert!((yard.heading(car) - yard.heading(cars[0])).to_radians().cos() > 0.98, "seed {seed}");
            assert!(yard.apart(car, cars[0]) < 45.0 && yard.speed(car) > 7.0, "seed {seed}");
        }
        assert!(!yard.touched, "seed {seed}");
    }
}

#[test]
fn queuing_stays_behind_what_the_car_would_otherwise_pass() {
    let mut yard = Yard::new();
    let slow = yard.car((50.0, 0.0, 0.0), 4.0, follow(&[(50.0, 0.0), (130.0, 0.0)]));
    let car = yard.car((0.0, 0.0, 0.0), 15.0, eastwards_with(Queuing::new()));
    yard.run(18.0);
    assert_near(yard.speed(car), 4.0, 0.2);
    assert_near(yard.apart(car, slow), 4.2 + 3.0 + 4.0, 0.5);
    assert_within(yard.range(20.0, |yard| yard.at(car).y), -0.1, 0.1);
    assert_near(yard.apart(car, slow), 4.2 + 3.0, 0.5);
}
