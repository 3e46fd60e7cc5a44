//! Four police cars hunt a thief through a walled town, and box it in if it slows.
//!
//! With `--features viewer` you drive the thief, with the arrows or WASD. Without, it runs for half a minute and then
//! dawdles.

use wheelman::chase::{ChaseEvent, Sight, Squad};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Evade, EventKind, FollowPath, Park, Path, Priority, VehicleSpec};
use wheelman_sandbox::Show;

/// The town is this many blocks a side. Its streets are this many metres apart, and this wide.
const BLOCKS: u8 = 4;
const PITCH: f32 = 80.0;
const STREET: f32 = 16.0;

fn crossing(x: u8, z: u8) -> [f32; 3] {
    [PITCH * f32::from(x), 0.0, PITCH * f32::from(z)]
}

fn build_town(world: &mut PhysicsWorld) {
    let mut block = |centre: [f32; 3], [x, y, z]: [f32; 3]| {
        world.colliders.insert(ColliderBuilder::cuboid(0.5 * x, 0.5 * y, 0.5 * z).translation(Vector::from(centre)));
    };
    let (middle, side) = (0.5 * PITCH * f32::from(BLOCKS), PITCH * f32::from(BLOCKS) + STREET + 2.0);
    block([middle, -0.5, middle], [side, 1.0, side]);
    for edge in [middle - 0.5 * side, middle + 0.5 * side] {
        block([edge, 1.0, middle], [2.0, 2.0, side]);
        block([middle, 1.0, edge], [side, 2.0, 2.0]);
    }
    for [x, _, z] in (0..BLOCKS).flat_map(|x| (0..BLOCKS).map(move |z| crossing(x, z))) {
        block([x + 0.5 * PITCH, 3.0, z + 0.5 * PITCH], [PITCH - STREET, 6.0, PITCH - STREET]);
    }
}

fn main() -> wheelman::Result<()> {
    let (mut world, mut fleet, mut show) = (PhysicsWorld::new(), Fleet::new(), Show::new("police_chase"));
    build_town(&mut world);
    // The police cut the thief off by it, and the thief sees which ways they could close.
    fleet.bake_navmesh(&world, VehicleSpec::sedan())?;

    let thief = fleet.add(Car::sedan().at(crossing(1, 2)).spawn(&mut world)?, Park);
    show.name(thief, "thief");
    let mut police = Vec::new();
    for (number, (x, z)) in (1..).zip([(0, 2), (0, 0), (2, 0), (2, 3)]) {
        // Each patrols a block until one of them sees the thief.
        let beat = Path::new([crossing(x, z), crossing(x + 1, z), crossing(x + 1, z + 1), crossing(x, z + 1)])?;
        let hunt = Sight::new(thief, Squad::new(thief)).with_range(150.0)?.with_memory(5.0)?;
        let orders = Priority::new().with(hunt).with(FollowPath::new(beat.looped()));
        let unit = fleet.add(Car::sedan().at(crossing(x, z)).spawn(&mut world)?, orders);
        fleet.driver_mut(unit)?.tuning_mut().set_max_speed(22.0)?;
        show.name(unit, format!("unit {number}"));
        police.push(unit);
    }
    let escape = police[1..].iter().fold(Evade::new(police[0]), |escape, &unit| escape.and_from(unit));
    fleet.driver_mut(thief)?.set_behavior(escape.with_speed(25.0)?.with_trigger(500.0)?);
    show.hand_over(thief, &mut fleet);
    show.say("Keep moving. The police box in a car that dawdles.");

    let (mut last_news, mut is_chased) = (None, false);
    while show.has_window() || fleet.time() < 180.0 {
        if !show.has_window() && fleet.time() > 30.0 {
            fleet.driver_mut(thief)?.tuning_mut().set_max_speed(6.0)?;
        }
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        for event in fleet.events() {
            let news = match event.kind() {
                EventKind::Chase(ChaseEvent::BoxedIn) => {
                    show.say(format!("Caught after {:.1} s", fleet.time()));
                    return Ok(());
                }
                EventKind::Chase(ChaseEvent::Spotted) => ("They have seen you", true),
                EventKind::Chase(ChaseEvent::LostSight) => ("They have lost sight of you", true),
                EventKind::Chase(ChaseEvent::RoadBlockFormed) => ("Road block ahead", true),
                EventKind::Chase(ChaseEvent::GaveUp) => ("They have given up", false),
                _ => continue,
            };
            if last_news.replace(news.0) != Some(news.0) {
                show.say(news.0);
            }
            is_chased = news.1;
        }
        fleet.iter_mut().filter(|driver| driver.id() != thief).for_each(|unit| unit.set_siren(is_chased));
    }
    show.say("The thief got away");
    Ok(())
}
