//! What drivers ask of the allocator. It is a binary of its own because it replaces that allocator.

use allocation_counter::measure;
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{FollowPath, Path, Status, Up};

/// Allocations are counted on one thread, and a fleet as small as this stays on one.
const LANES: usize = 3;
const CARS_IN_A_LANE: usize = 12;
const CARS: usize = LANES * CARS_IN_A_LANE;
/// A lap takes under half a minute.
const RADIUS: f32 = 50.0;
const LAP_TICKS: usize = 1800;

/// A ring road with posts along its verge, where quicker cars queue behind slower ones in each lane.
fn ring_road(cars_in_a_lane: usize) -> (PhysicsWorld, Fleet) {
    let (mut world, mut fleet) = (PhysicsWorld::new(), Fleet::new());
    let round = |radius: f32, turns: f32| Up::Y.direction(std::f32::consts::TAU * turns) * radius;
    world.colliders.insert(ColliderBuilder::cuboid(100.0, 1.0, 100.0).translation(Vector::NEG_Y));
    for post in 0..40 {
        let at = round(RADIUS - 4.0, post as f32 / 40.0);
        world.colliders.insert(ColliderBuilder::cuboid(0.3, 2.0, 0.3).translation(at.into()));
    }
    for lane in 0..LANES {
        let radius = RADIUS + 4.0 * lane as f32;
        let line = Path::new((0..120).map(|i| round(radius, i as f32 / 120.0))).unwrap();
        let line = line.looped().with_width(3.5).unwrap();
        for place in 0..cars_in_a_lane {
            let turns = place as f32 / cars_in_a_lane as f32;
            let car = Car::sedan().at(round(radius, turns)).heading(std::f32::consts::TAU * (turns + 0.25));
            let id = fleet.add(car.spawn(&mut world).unwrap(), FollowPath::new(line.clone()));
            let limit = 12.0 + 0.5 * lane as f32 + (place % 3) as f32;
            fleet.driver_mut(id).unwrap().tuning_mut().set_max_speed(limit).unwrap();
        }
    }
    (world, fleet)
}

/// The allocations of the drivers' part of so many ticks, and the bytes that it gained. Rapier's part is left out.
fn run(world: &mut PhysicsWorld, fleet: &mut Fleet, ticks: usize) -> (u64, i64) {
    let (mut count, mut gained) = (0, 0);
    for _ in 0..ticks {
        let counted = measure(|| fleet.decide(&*world).unwrap());
        (count, gained) = (count + counted.count_total, gained + counted.bytes_current);
        // Rapier lists the bodies that are touched, in a list that it makes anew for each step.
        fleet.apply(&mut *world);
        fleet.update_vehicles(&mut *world);
        world.step();
    }
    assert!(fleet.iter().all(|driver| driver.status() == Status::Driving && driver.state().speed() > 8.0));
    (count, gained)
}

/// The bytes that dropping a fleet frees.
fn size_of(fleet: Fleet) -> i64 {
    -measure(move || drop(fleet)).bytes_current
}

#[test]
fn a_steady_tick_allocates_nothing_so_memory_is_flat() {
    let (mut world, mut fleet) = ring_road(CARS_IN_A_LANE);
    assert!(fleet.iter().all(|driver| driver.avoidance().traffic() && driver.avoidance().obstacles()));
    let (warming_up, _) = run(&mut world, &mut fleet, LAP_TICKS);
    assert!(warming_up > 0, "the counter is not counting");
    assert_eq!(run(&mut world, &mut fleet, LAP_TICKS), (0, 0));
}

#[test]
fn a_driver_takes_under_8_kb() {
    // The difference between two fleets on the same roads leaves out what they share.
    let [half, whole] = [CARS_IN_A_LANE / 2, CARS_IN_A_LANE].map(|cars| {
        let (mut world, mut fleet) = ring_road(cars);
        run(&mut world, &mut fleet, LAP_TICKS);
        size_of(fleet)
    });
    let each = (whole - half) / (CARS / 2) as i64;
    println!("{each} bytes a driver, with its car's wheels");
    assert!((1..8000).contains(&each), "{each} bytes");
}
