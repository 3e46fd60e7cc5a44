//! Three semi-trailers come in one after another and back into their docks, while vans go round the yard.
//!
//!     cargo run --example depot

use std::f32::consts::FRAC_PI_2;

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{EventKind, FollowPath, GoTo, Path, Status, TrailerSpec, VehicleSpec};
use wheelman_sandbox::Show;

/// Where the docks are along the warehouse, and how wide, in metres.
const DOCKS: [f32; 3] = [24.0, 0.0, -24.0];
const DOCK_WIDTH: f32 = 5.0;
/// Seconds between lorries.
const INTERVAL: f64 = 25.0;

fn build_yard(world: &mut PhysicsWorld) {
    let mut block = |[x0, z0]: [f32; 2], [x1, z1]: [f32; 2], height: f32| {
        let half = 0.5 * Vector::new(x1 - x0, height.abs(), z1 - z0);
        let centre = Vector::new(x0 + half.x, 0.5 * height, z0 + half.z);
        world.colliders.insert(ColliderBuilder::cuboid(half.x, half.y, half.z).translation(centre));
    };
    block([-90.0, -55.0], [70.0, 25.0], -1.0);
    block([-90.0, 16.0], [70.0, 25.0], 5.0);
    let mut from = -90.0;
    for dock in DOCKS.into_iter().rev() {
        block([from, 0.0], [dock - 0.5 * DOCK_WIDTH, 16.0], 5.0);
        from = dock + 0.5 * DOCK_WIDTH;
    }
    block([from, 0.0], [70.0, 16.0], 5.0);
}

fn main() -> wheelman::Result<()> {
    let (mut world, mut fleet, mut show) = (PhysicsWorld::new(), Fleet::new(), Show::new("depot"));
    build_yard(&mut world);
    fleet.bake_navmesh(&world, VehicleSpec::tractor())?;
    let round = Path::new([[-45.0, 0.0, -28.0], [55.0, 0.0, -28.0], [55.0, 0.0, -46.0], [-45.0, 0.0, -46.0]])?.looped();
    for x in [-20.0, 10.0, 40.0] {
        let van = fleet.add(Car::sedan().at([x, 0.0, -28.0]).spawn(&mut world)?, FollowPath::new(round.clone()));
        fleet.driver_mut(van)?.tuning_mut().set_max_speed(7.0)?;
        show.name(van, "van");
    }

    let (mut came, mut docked, mut crashes) = (0, 0, 0);
    let tractor = Car::tractor().at([-65.0, 0.0, -15.0]);
    while docked < DOCKS.len() && fleet.time() < 300.0 {
        if let Some(&dock) =
            DOCKS.get(came).filter(|_| fleet.time() >= INTERVAL * came as f64 && fleet.is_clear(&tractor, &world))
        {
            // The goal is the tractor's. With a heading, the trailer ends in line behind it.
            let lorry = fleet.add(tractor.spawn(&mut world)?, GoTo::new([dock, 0.0, 2.0]).with_heading(FRAC_PI_2));
            fleet.tow(lorry, TrailerSpec::semi(), &mut world)?;
            fleet.driver_mut(lorry)?.tuning_mut().set_max_speed(6.0)?;
            came += 1;
            show.name(lorry, format!("lorry {came}"));
        }
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        crashes += u32::from(world.contact_pairs().any(|pair| pair.total_impulse_magnitude() > 0.0));
        for _ in fleet.events().iter().filter(|event| event.kind() == EventKind::Finished(Status::Arrived)) {
            docked += 1;
            show.say(format!("{:.0} s: {docked} of {} docked", fleet.time(), DOCKS.len()));
        }
    }
    show.say(format!("Vehicles touched something in {crashes} steps."));
    Ok(())
}
