//! The same Rapier cars and trips, driven by wheelman and by landmass feeding a pure-pursuit driver.

use std::collections::HashSet;
use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use landmass::{Agent, AgentId, Archipelago, XYZ};
use wheelman::navmesh::BakeSettings;
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Bounds, Controls, DriverId, GoTo, Park, Point, Up, Vector, VehicleSpec, VehicleState};

use crate::Result;
use crate::peer::{archipelago, cell, y_up, z_up};
use crate::town::{PLOT, solids};

/// Both sides' limit, in m/s.
const SPEED: f32 = 8.0;
/// A car within this many metres of its goal has arrived, and is removed.
const GOAL_RADIUS: f32 = 4.0;
const TIME_LIMIT: f64 = 90.0;

/// What landmass is told, in metres and seconds.
#[derive(Clone, Copy)]
struct Setup {
    name: &'static str,
    /// Of its mesh; `None` for the very mesh that wheelman plans on.
    clearance: Option<f32>,
    radius: f32,
    /// For agents and for walls; `None` for its defaults.
    horizons: Option<(f32, f32)>,
}

/// Its defaults suit walkers, so it is also given a circle round the whole car, and room and time for turning.
const SETUPS: [Setup; 3] = [
    Setup { name: "landmass, defaults", clearance: None, radius: 1.5, horizons: None },
    Setup { name: "landmass, roomy", clearance: Some(2.0), radius: 2.3, horizons: None },
    Setup { name: "landmass, roomy and wary", clearance: Some(2.0), radius: 2.3, horizons: Some((2.0, 0.5)) },
];

struct Trip {
    from: Point,
    heading: f32,
    to: Point,
}

struct Scene {
    name: String,
    solids: Vec<Bounds>,
    trips: Vec<Trip>,
}

/// Cars on a ring that each make for the far side.
fn crossing(cars: u8) -> Scene {
    let trip = |car: u8| {
        // Perfect symmetry is a known trap for reciprocal avoidance, and games do not have it.
        let heading = TAU * (f32::from(car) + 0.2 * fastrand::Rng::with_seed(car.into()).f32()) / f32::from(cars);
        let [from, to] = [-40.0, 40.0].map(|reach| Point::new(70.0, 0.0, 70.0) + Up::Y.direction(heading) * reach);
        Trip { from, heading, to }
    };
    let ground = Bounds::new([0.0, -1.0, 0.0], [140.0, 0.0, 140.0]);
    Scene { name: format!("{cars} cars crossing a field"), solids: vec![ground], trips: (0..cars).map(trip).collect() }
}

/// From the middle of one street to the middle of another. Cars start at the east of a block and face their goal's
/// side of town, since pure pursuit cannot reverse.
fn errands(cars: usize) -> Scene {
    const PLOTS: u8 = 7;
    let street = |i: u8| Point::new(f32::from(1 + i % (PLOTS - 1)), 0.0, 0.5 + f32::from(i / (PLOTS - 1))) * PLOT;
    let mut streets: Vec<_> = (0..PLOTS * (PLOTS - 1)).map(street).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut streets);
    let trip = |(&from, &to): (&Point, &Point)| {
        let outwards = if to.z == from.z { 0.5 * PLOT * f32::from(PLOTS) - from.z + 1.0 } else { to.z - from.z };
        Trip { from, heading: Up::Y.heading(Vector::z() * outwards), to }
    };
    let trips = streets.iter().zip(streets.iter().rev()).take(cars).map(trip).collect();
    Scene { name: format!("{cars} errands in a town"), solids: solids(PLOT * f32::from(PLOTS)), trips }
}

/// Steers along the arc to a point in the direction of `wish`, and holds its speed as far as the arc allows.
fn pure_pursuit(spec: &VehicleSpec, state: &VehicleState, wish: Vector) -> Controls {
    /// The look-ahead at rest in metres, and its growth in seconds.
    const LOOK_AHEAD: (f32, f32) = (3.0, 0.3);
    /// In m/s².
    const CORNERING: f32 = 4.0;
    let off = wish.dot(&state.roof().cross(&state.forward())).atan2(wish.dot(&state.forward()));
    let reach = LOOK_AHEAD.0 + LOOK_AHEAD.1 * state.speed().abs();
    let curvature = 2.0 * off.clamp(-0.25 * TAU, 0.25 * TAU).sin() / reach;
    let pedal = wish.norm().min((CORNERING / curvature.abs()).sqrt()) - state.speed();
    Controls::new((curvature * spec.wheelbase()).atan() / spec.max_steer(), pedal.max(0.0), -pedal)
}

struct Runner {
    id: DriverId,
    agent: Option<AgentId>,
    goal: Point,
}

fn steer(peer: &mut Archipelago<XYZ>, fleet: &mut Fleet, runners: &[Runner], step: f32) -> Result<()> {
    for runner in runners {
        let state = fleet.driver(runner.id)?.state();
        let agent = runner.agent.and_then(|id| peer.get_agent_mut(id)).ok_or("no agent")?;
        (agent.position, agent.velocity) = (z_up(state.position()), z_up(state.velocity().into()));
    }
    peer.update(step);
    for runner in runners {
        let agent = runner.agent.and_then(|id| peer.get_agent(id)).ok_or("no agent")?;
        let driver = fleet.driver_mut(runner.id)?;
        driver.take_wheel(pure_pursuit(driver.spec(), driver.state(), y_up(*agent.get_desired_velocity())));
    }
    Ok(())
}

/// Drives a scene with landmass, or with wheelman if there is no `setup`.
fn run(scene: &Scene, setup: Option<Setup>) -> Result<()> {
    let (mut world, mut fleet, spec) = (PhysicsWorld::new(), Fleet::new(), VehicleSpec::sedan());
    for solid in &scene.solids {
        let half = (solid.max() - solid.min()) / 2.0;
        let collider = ColliderBuilder::cuboid(half.x, half.y, half.z).translation((solid.min().coords + half).into());
        world.colliders.insert(collider);
    }
    let settings = BakeSettings::from(spec);
    let clearance = setup.and_then(|setup| setup.clearance).unwrap_or(settings.clearance());
    let mesh = fleet.bake_navmesh(&world, settings.with_clearance(clearance)?)?;
    let mut peer = None;
    if let Some(Setup { radius, horizons, .. }) = setup {
        let peer = peer.insert(archipelago(&fleet.remove_navmesh(mesh)?, radius / cell())?);
        let options = &mut peer.archipelago_options;
        // A car strays further from the mesh than a walker, and must still be found on it.
        options.point_sample_distance.horizontal_distance = spec.length() / cell();
        if let Some(horizons) = horizons {
            (options.avoidance_time_horizon, options.obstacle_avoidance_time_horizon) = horizons;
        }
    }
    let mut runners = Vec::new();
    for &Trip { from, heading, to } in &scene.trips {
        let id = fleet.add(Car::sedan().at(from).heading(heading).spawn(&mut world)?, Park);
        let agent = peer.as_mut().zip(setup).map(|(peer, setup)| {
            let speed = SPEED / cell();
            let mut agent = Agent::create(z_up(from), landmass::Vec3::ZERO, setup.radius / cell(), speed, speed);
            agent.current_target = Some(z_up(to));
            peer.add_agent(agent)
        });
        if agent.is_none() {
            let driver = fleet.driver_mut(id)?;
            driver.tuning_mut().set_max_speed(SPEED)?;
            driver.set_behavior(GoTo::new(to).with_tolerance(0.5 * GOAL_RADIUS)?.without_stopping());
        }
        runners.push(Runner { id, agent, goal: to });
    }
    world.step();

    let (mut thinking, mut car_ticks, mut arrivals) = (Duration::ZERO, 0, Vec::new());
    let (mut touched, mut clean) = (HashSet::new(), 0);
    while !runners.is_empty() && fleet.time() < TIME_LIMIT {
        let mut began = Instant::now();
        // With landmass at the wheel this only reads the cars' states, and is not counted.
        fleet.decide(&world)?;
        if let Some(peer) = &mut peer {
            began = Instant::now();
            steer(peer, &mut fleet, &runners, world.integration_parameters.dt)?;
        }
        (thinking, car_ticks) = (thinking + began.elapsed(), car_ticks + runners.len() as u32);
        fleet.apply(&mut world);
        fleet.update_vehicles(&mut world);
        world.step();
        let contacts = world.contact_pairs().filter(|pair| pair.has_any_active_contact());
        touched.extend(contacts.map(|pair| {
            let mut both = [pair.collider1, pair.collider2].map(|collider| world.colliders[collider].parent());
            both.sort_by_key(|body| body.map(|body| body.into_raw_parts()));
            both
        }));
        let is_there = |runner: &mut Runner| {
            fleet.driver(runner.id).is_ok_and(|driver| (driver.state().position() - runner.goal).norm() <= GOAL_RADIUS)
        };
        for runner in runners.extract_if(.., is_there).collect::<Vec<_>>() {
            let chassis = Some(fleet.chassis(runner.id)?);
            clean += usize::from(!touched.iter().any(|pair| pair.contains(&chassis)));
            arrivals.push(fleet.time());
            fleet.despawn(runner.id, &mut world)?;
            if let Some((peer, agent)) = peer.as_mut().zip(runner.agent) {
                peer.remove_agent(agent);
            }
        }
    }
    let name = setup.map_or("wheelman", |setup| setup.name);
    let trip = match arrivals.len() {
        0 => "-".into(),
        count => format!("{:.1} s", arrivals.iter().sum::<f64>() / count as f64),
    };
    let (arrived, pairs, each) = (arrivals.len(), touched.len(), thinking / car_ticks);
    println!("  {name:26}{arrived:8}{clean:11}{pairs:10}{trip:>12}{each:>15.1?}");
    Ok(())
}

pub fn compare() -> Result<()> {
    println!(
        "Contacts are pairs that touched, with all of the level as one. The mean trip is of the cars that arrived."
    );
    for scene in [crossing(4), crossing(16), errands(8), errands(40)] {
        println!("{:28} arrived  untouched  contacts   mean trip  AI a car-tick", scene.name);
        run(&scene, None)?;
        SETUPS.into_iter().try_for_each(|setup| run(&scene, Some(setup)))?;
    }
    Ok(())
}
