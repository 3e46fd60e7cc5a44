use wheelman::Side;
use wheelman::rapier::{Car, Viewer};
use wheelman::roads::{Character, Roam};

use super::{grid, town};
use crate::rig::{Rig, at};

fn busy_town() -> Rig {
    let mut rig = town(grid(Side::Right, 4));
    let streets = rig.fleet.roads().unwrap().lanes().filter(|lane| !lane.is_turn() && lane.length() > 40.0);
    let places = Vec::from_iter(streets.map(|lane| lane.place(0.5 * lane.length())));
    for (seed, place) in (0..).zip(places) {
        let car = if seed % 8 == 7 { Car::truck() } else { Car::sedan() };
        rig.add(
            car.at(place.position).heading(place.heading),
            30.0,
            Roam::new().with_character(Character::varied(seed)),
        );
    }
    rig
}

#[test]
fn far_traffic_flows_as_physical_traffic_does_and_can_be_looked_at_in_any_tick() {
    let [physical, far] = [false, true].map(|is_unseen| {
        let mut rig = busy_town();
        for second in 0..240 {
            // Cars that overlapped would touch when they are given their physics.
            let range = if is_unseen && second % 8 != 7 { 0.0 } else { f32::INFINITY };
            rig.fleet.set_viewers([Viewer::new(at(-900.0, 0.0), range).unwrap()]);
            rig.wait(1.0);
        }
        assert_eq!(rig.touched, None);
        rig.fleet.iter().map(|driver| driver.progress().unwrap().travelled()).sum::<f32>()
    });
    assert!((far / physical - 1.0).abs() < 0.05, "{far} m against {physical} m");
}
