//! Changing orders, writing one's own, and saving them.

use serde_json::json;
use wheelman::*;

use super::{Yard, assert_near, follow, point};

/// One of each of the crate's behaviours, with `other` as the target.
fn one_of_each(other: DriverId) -> Vec<Box<dyn Behavior>> {
    let region = || Region::circle(point(0.0, 0.0), 70.0).unwrap();
    let inner =
        Priority::new().with(Containment::new(region())).with(Strength::new(Wander::new()).with_factor(0.5).unwrap());
    vec![
        Seek::new(point(-50.0, 40.0)).into(),
        Flee::new(other).with_trigger(500.0).unwrap().into(),
        Arrive::new(point(60.0, -30.0)).into(),
        Move::new(-1.0).unwrap().into(),
        Pursue::new(other).with_relentless(true).unwrap().into(),
        Evade::new(other).into(),
        FollowLeader::new(other).with_offset(3.0).unwrap().into(),
        SimpleWander::new().into(),
        RelativeWander::new().into(),
        AreaWander::new(region()).into(),
        Flock::new().into(),
        Park.into(),
        WallApproach::new().into(),
        follow(&[(0.0, 0.0), (50.0, 0.0)]).with_laps(1).into(),
        GoTo::new(point(20.0, 20.0)).with_heading(0.0).into(),
        Blend::new().with(inner, 2.0).unwrap().with(Slow::new(0.8).unwrap(), 1.0).unwrap().into(),
        Balanced::new()
            .with(Separation::new())
            .with(Cohesion::new())
            .with(Alignment::new())
            .with(Queuing::new())
            .into(),
        Sequence::new().then_for(Wander::new(), 1.0).unwrap().then(Seek::new(other)).into(),
    ]
}

#[test]
fn new_orders_and_settings_never_jerk_the_wheel() {
    let mut yard = Yard::new();
    let other = yard.car((30.0, 30.0, 0.0), 5.0, Wander::new());
    let car = yard.car((0.0, 0.0, 0.0), 15.0, Park);
    let (mut last, mut jerk, mut most) = (0.0, 0.0_f32, 0.0_f32);
    let mut note = |yard: &mut Yard| {
        let steer = yard.fleet.driver(car).unwrap().controls().steer();
        (last, jerk, most) = (steer, jerk.max((steer - last).abs()), most.max(steer.abs()));
    };
    for orders in one_of_each(other) {
        yard.order(car, orders);
        yard.watch(2.0, &mut note);
    }
    for target in [point(-200.0, 0.0), point(200.0, 0.0)] {
        yard.part::<Seek>(car).set_target(target);
        yard.watch(5.0, &mut note);
        assert!(yard.heading(car).to_radians().cos() * target[0] > 100.0);
    }
    assert!(jerk < 0.1 && most > 0.9, "{jerk} of the lock in one tick");
}

#[test]
fn the_same_orders_given_every_tick_change_nothing() {
    let count = {
        let mut yard = Yard::new();
        one_of_each(yard.car((0.0, 0.0, 0.0), 0.0, Park)).len()
    };
    for index in 0..count {
        let [once, always] = [false, true].map(|again| {
            let mut yard = Yard::new();
            let other = yard.car((30.0, 30.0, 0.0), 5.0, Wander::new());
            let orders = one_of_each(other).swap_remove(index);
            let car = yard.car((0.0, 0.0, 0.0), 15.0, orders.clone());
            yard.watch(3.0, |yard| {
                again.then(|| orders.clone()).into_iter().for_each(|orders| yard.order(car, orders))
            });
            yard.at(car)
        });
        assert_eq!(once, always, "behaviour {index}");
    }
}

#[test]
fn every_behaviour_drives_the_same_after_being_written_and_read() {
    let start = |index: usize, saved: bool| {
        let mut yard = Yard::new();
        let other = yard.car((30.0, 30.0, 0.0), 5.0, Wander::new());
        let mut orders = one_of_each(other).into_iter().nth(index)?;
        if saved {
            let text = serde_json::to_string(&orders).unwrap();
            orders = serde_json::from_str(&text).unwrap();
            assert_eq!(serde_json::to_string(&orders).unwrap(), text);
        }
        let car = yard.car((0.0, 0.0, 0.0), 15.0, orders);
        yard.run(2.0);
        Some(yard.at(car))
    };
    for (original, saved) in (0..).map_while(|index| start(index, false).zip(start(index, true))) {
        assert_near((original - saved).norm(), 0.0, 1.0e-3);
    }
}

#[test]
fn bad_orders_are_refused_with_their_cause() {
    let deep = (0..40).fold(json!("park"), |part, _| json!({ "strength": { "part": part } }));
    for (written, cause) in [
        (json!({ "wander": { "settings": { "speed": -1 } } }), "speed"),
        (json!({ "wander": { "settings": { "sped": 1 } } }), "sped"),
        (json!({ "blend": { "parts": [{ "behavior": "park", "weight": -1 }] } }), "weight"),
        (json!({ "containment": { "region": { "outline": [[0, 0, 0], [1, 0, 0], [2, 0, 0]] } } }), "one line"),
        (deep, "deep"),
    ] {
        let error = serde_json::from_value::<Box<dyn Behavior>>(written).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Move::new(f32::NAN).is_err() && Slow::new(2.0).is_err() && Region::circle([0.0; 3], 0.0).is_err());
    assert!(serde_json::to_string(&Balanced::new().with(Retreat)).is_err());
}

/// Drives away from the other team when it is hurt.
#[derive(Clone)]
struct Retreat;

struct Health(f32);

impl Behavior for Retreat {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let (mut away, here) = (Vector::zeros(), context.state().position());
        context.neighbors(50.0, |other| {
            if other.tag() != context.tag() {
                away += here - other.position();
            }
        });
        let is_hurt = context.game::<Health>().is_some_and(|health| health.0 < 0.5);
        if is_hurt && away.norm() > 0.0 { context.along(away, 8.0).into() } else { Proposal::NoOpinion }
    }
}

#[test]
fn a_users_behaviour_reads_the_game_and_its_neighbours_tags() {
    for (health, north) in [(1.0, 0.0), (0.2, -35.0)] {
        let mut yard = Yard::new();
        let car = yard.car((0.0, 0.0, -90.0), 15.0, Retreat);
        yard.car((10.0, -5.0, 0.0), 0.0, Park);
        let enemy = yard.car((0.0, 20.0, 0.0), 0.0, Park);
        yard.fleet.driver_mut(enemy).unwrap().set_tag(1);
        for _ in 0..480 {
            yard.fleet.decide_with(&yard.world, &Health(health)).unwrap();
            yard.fleet.apply(&mut yard.world);
            yard.fleet.update_vehicles(&mut yard.world);
            yard.world.step();
        }
        assert_near(yard.at(car).x, 0.0, 0.5);
        assert_near(yard.at(car).y, north, 3.0);
    }
}
