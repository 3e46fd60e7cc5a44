//! Routes that take account of other drivers.

use super::*;

/// Two ways, of which the short one is full of cars that wait.
fn town_with_a_queue() -> Town {
    let mut town = Town::with_two_ways();
    town.bake(VehicleSpec::sedan());
    // A stunned driver heads the queue. It has not yet stood for long enough to count as an obstacle.
    for x in [66.0, 59.0, 52.0, 45.0, 38.0, 31.0] {
        let queuing = town.add(
            Car::sedan().at(at(x, 0.0)),
            FollowPath::new(Path::new([at(x, 0.0), at(110.0, 0.0)]).unwrap().with_width(3.0).unwrap()),
        );
        town.fleet.driver_mut(queuing).unwrap().slow(0.0, if x == 66.0 { 60.0 } else { 0.0 }).unwrap();
    }
    town
}

#[test]
fn the_last_car_backs_out_of_a_queue_that_never_moves() {
    let mut town = town_with_a_queue();
    let id = town.add(Car::sedan().at(at(24.0, 0.0)), GoTo::new(at(100.0, 10.0)));
    town.assert_arrives(id, at(100.0, 10.0), 0.5, 59.0);
    assert!(town.went_round());
}

#[test]
fn it_takes_another_way_round_a_queue() {
    let mut town = town_with_a_queue();
    let id = town.add(Car::sedan().at(at(-35.0, 0.0)), GoTo::new(at(100.0, 10.0)));
    town.fleet.driver_mut(id).unwrap().slow(0.02, 5.0).unwrap();
    town.run(id, 7.5);
    assert!(town.orders(id).route(wheelman::Up::Y).any(|point| point.z > 30.0));
}

#[test]
fn a_truck_turns_round_in_an_empty_street_but_goes_round_the_block_in_traffic() {
    for is_busy in [false, true] {
        let mut town = Town::new();
        town.block(20.0, 7.0, 70.0, 30.0);
        town.block(20.0, -60.0, 70.0, -7.0);
        town.bake(VehicleSpec::truck());
        for x in [100.0, 106.0, 112.0].into_iter().filter(|_| is_busy) {
            let path = Path::new([at(x, -50.0), at(x, 50.0)]).unwrap();
            town.add(Car::sedan().at(at(x, -50.0)).heading(-FRAC_PI_2), FollowPath::new(path));
        }
        let id = town.add(Car::truck().at(at(50.0, 0.0)), GoTo::new(at(-25.0, 0.0)));
        town.assert_arrives(id, at(-25.0, 0.0), 0.5, 60.0);
        assert_eq!(town.went_round(), is_busy);
    }
}
