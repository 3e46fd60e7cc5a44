use wheelman::rapier::Car;
use wheelman::*;

use super::up;
use crate::rig::{Rig, at, follow};

fn hump(x: f32, _: f32) -> f32 {
    2.0 * (-(x / 12.0).powi(2)).exp()
}

#[test]
fn a_crest_is_taken_on_the_ground_under_any_orders() {
    let goal = at(130.0, 0.0);
    let orders: [Box<dyn Behavior>; 3] =
        [follow(&[(-140.0, 0.0), (130.0, 0.0)]).into(), GoTo::new(goal).into(), Arrive::new(goal).into()];
    for (index, orders) in orders.into_iter().enumerate() {
        let mut rig = Rig::land((160, 20), hump);
        let id = rig.add(Car::sedan().at(at(-140.0, 0.0)), 35.0, orders);
        rig.fleet.driver_mut(id).unwrap().tuning_mut().set_air(0.0).unwrap();
        assert_eq!((rig.longest_flight(id, 30.0), rig.fault()), (0.0, None), "orders {index}");
    }
}

#[test]
fn a_driver_who_likes_air_is_quicker_over_a_crest() {
    let drive = |air: f32| {
        let mut rig = Rig::land((160, 20), hump);
        let id = rig.send(Car::sedan(), 35.0, &[(-140.0, 0.0), (130.0, 0.0)]);
        rig.fleet.driver_mut(id).unwrap().tuning_mut().set_air(air).unwrap();
        let flight = rig.longest_flight(id, 30.0);
        assert_eq!(rig.status(id), Status::Arrived);
        (flight, rig.fleet.time())
    };
    let (careful, bold) = (drive(0.0), drive(1.0));
    assert!((0.15..1.1).contains(&bold.0) && bold.1 < careful.1 - 0.3, "{careful:?} {bold:?}");
}

#[test]
fn no_car_scrapes_on_rolling_land() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let waves: Vec<_> = (0..4).map(|_| (12.0 + 50.0 * rng.f32(), 6.3 * rng.f32(), 6.3 * rng.f32())).collect();
        let mut rig = Rig::land((120, 30), |x, y| {
            let wave = |&(length, bearing, phase): &(f32, f32, f32)| {
                0.009
                    * length
                    * ((x * bearing.cos() + y * bearing.sin()) * std::f32::consts::TAU / length + phase).sin()
            };
            waves.iter().map(wave).sum::<f32>() * ((100.0 - x.abs()) / 30.0).clamp(0.0, 1.0)
        });
        let car = [Car::sedan(), Car::kart(), Car::truck()][seed as usize % 3];
        rig.send(car, 30.0, &[(-110.0, 0.0), (-30.0, 15.0), (40.0, -15.0), (110.0, 0.0)]);
        rig.run(80.0);
        assert_eq!(rig.fault(), None, "seed {seed}");
    }
}

#[test]
fn a_car_stops_on_its_mark_on_a_steep_descent() {
    let height = |x: f32, _| -0.35 * 8.0 * (1.0 + (x / 8.0).exp()).ln();
    let mut rig = Rig::land((100, 10), height);
    let path = Path::new([-90.0, 0.0, 70.0].map(|x| up(x, 0.0, height(x, 0.0)))).unwrap();
    let id = rig.add(Car::sedan().at(at(-90.0, 0.0)), 30.0, FollowPath::new(path));
    rig.run(40.0);
    rig.assert_clean();
    assert!((rig.position(id).x - 70.0).abs() < 1.0, "{}", rig.position(id));
}

#[test]
fn the_ground_is_felt_under_a_low_ceiling() {
    let mut rig = Rig::land((160, 20), hump);
    rig.road(&Vec::from_iter((-100..=100).map(|x| (x as f32, hump(x as f32, 0.0) + 2.1))), 30.0);
    let id = rig.send(Car::sedan(), 35.0, &[(-140.0, 0.0), (130.0, 0.0)]);
    assert_eq!((rig.longest_flight(id, 30.0), rig.fault()), (0.0, None));
}
