//! Roaming cars, a tenth of them trucks, in a drawn town with 20 km of lanes.
//!
//!     cargo bench --features roads --bench city -- [MINUTES] [SEED] [CARS] [NETWORK]
//!
//! With a saved network, or with a SUMO or OpenDRIVE file and its feature, they roam that instead.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::roads::{Character, Control, RoadNetwork, Roam, Street, StreetPlan};
use wheelman::{Point, Side};

const CARS: usize = 300;
/// Streets each way, the metres from one to the next, and how far a junction may be from its place in the grid.
const STREETS: usize = 8;
const PITCH: f32 = 104.0;
const UNEVENNESS: f32 = 10.0;
/// Buildings stand this many metres back from the grid.
const SETBACK: f32 = 30.0;
/// A car has moved on once it is this many metres from where it was.
const MOVING_ON: f32 = 10.0;
const STEPS_PER_SECOND: usize = 60;

/// Two avenues each way with lights, one-way streets, stop signs and roundabouts.
fn town(rng: &mut fastrand::Rng) -> wheelman::Result<StreetPlan> {
    let mut uneven = |index: usize| PITCH * index as f32 + UNEVENNESS * (2.0 * rng.f32() - 1.0);
    let corners = Vec::from_iter(
        (0..STREETS * STREETS).map(|index| Point::new(uneven(index / STREETS), 0.0, uneven(index % STREETS))),
    );
    let (mut plan, is_avenue) = (StreetPlan::new(Side::Right), |street: usize| street % 3 == 2);
    for (street, is_across) in (0..STREETS).flat_map(|street| [(street, false), (street, true)]) {
        let corner =
            |along: usize| corners[if is_across { along * STREETS + street } else { street * STREETS + along }];
        let (along, against, limit) = match street {
            _ if is_avenue(street) => (2, 2, 13.9),
            3 if is_across => (1, 0, 8.3),
            4 if is_across => (0, 1, 8.3),
            _ => (1, 1, 11.1),
        };
        plan = plan
            .with_street(Street::new((0..STREETS).map(corner))?.with_lanes(along, against)?.with_speed_limit(limit)?);
    }
    for (x, z) in (1..STREETS - 1).flat_map(|x| (1..STREETS - 1).map(move |z| (x, z))) {
        let control = match (x, z) {
            (1, 1) | (6, 6) => Control::Roundabout(18.0),
            (1, 6) | (6, 1) => Control::AllWayStop,
            _ if is_avenue(x) && (is_avenue(z) || z % 2 == 0) || is_avenue(z) && x % 2 == 0 => Control::Lights,
            _ if x == 3 => Control::Stop,
            _ => Control::GiveWay,
        };
        plan = plan.with_control(corners[x * STREETS + z], control);
    }
    Ok(plan)
}

fn main() -> wheelman::Result<()> {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<usize>().ok());
    let (minutes, seed) = (numbers.next().unwrap_or(60), numbers.next().unwrap_or(0));
    let (cars, file) = (numbers.next().unwrap_or(CARS), std::env::args().skip(1).find(|word| word.contains('.')));
    let (mut rng, mut world, mut fleet) = (fastrand::Rng::with_seed(seed as u64), PhysicsWorld::new(), Fleet::new());
    let (plan, start) = (town(&mut rng)?, Instant::now());
    let roads = file.as_ref().map_or_else(|| plan.build(), RoadNetwork::load)?;
    let (built, streets) = (start.elapsed(), Vec::from_iter(roads.lanes().filter(|lane| !lane.is_turn())));
    let cycle = roads.signals().filter_map(|signal| Some(roads.program(signal).ok()?.cycle())).fold(0.0, f32::max);
    let kilometres = streets.iter().map(|lane| lane.length()).sum::<f32>() / 1000.0;
    println!(
        "{kilometres:.1} km of lanes between junctions, built in {built:.1?}; the longest cycle takes {cycle:.0} s."
    );

    if file.is_some() {
        let mesh = roads.mesh();
        let vertices = mesh.vertices.iter().map(|point| point.coords.into()).collect();
        let surface = ColliderBuilder::trimesh(vertices, mesh.triangles)
            .map_err(|cause| wheelman::Error::invalid("mesh", cause.to_string()))?;
        let lowest = mesh.vertices.iter().fold(f32::MAX, |lowest, point| lowest.min(point.y));
        world.colliders.insert(surface);
        world.colliders.insert(ColliderBuilder::cuboid(1.0e4, 1.0, 1.0e4).translation(Vector::Y * (lowest - 1.01)));
    } else {
        world.colliders.insert(ColliderBuilder::cuboid(2000.0, 1.0, 2000.0).translation(Vector::NEG_Y));
        for (x, z) in (1..STREETS).flat_map(|x| (1..STREETS).map(move |z| (x as f32 - 0.5, z as f32 - 0.5))) {
            let half = 0.5 * PITCH - SETBACK;
            world.colliders.insert(ColliderBuilder::cuboid(half, 6.0, half).translation(Vector::new(
                x * PITCH,
                6.0,
                z * PITCH,
            )));
        }
    }
    world.step();
    fleet.set_seed(seed as u64);
    let mut anchors = Vec::new();
    for _ in 0..100 * cars {
        let lane = streets[rng.usize(..streets.len())];
        let place = lane.place(lane.length() * (0.2 + 0.6 * rng.f32()));
        let car =
            if anchors.len() % 10 == 9 { Car::truck() } else { Car::sedan() }.at(place.position).heading(place.heading);
        if anchors.len() < cars && lane.length() > 30.0 && fleet.is_clear(&car, &world) {
            let orders = Roam::new().with_character(Character::varied(rng.u64(..)));
            anchors.push((fleet.add(car.spawn(&mut world)?, orders), place.position, 0.0));
        }
    }
    fleet.set_roads(roads);

    let (mut touching, mut contacts, mut longest_wait, mut metres) = (BTreeSet::new(), 0, 0.0_f64, 0.0);
    let [mut thinking, mut physics, mut worst_tick] = [Duration::ZERO; 3];
    println!("minute  mean speed, m/s  contacts  longest wait, s  AI/physics  worst tick, ms");
    for second in 1..=60 * minutes {
        for _ in 0..STEPS_PER_SECOND {
            let start = Instant::now();
            fleet.decide(&world)?;
            fleet.apply(&mut world);
            let tick = start.elapsed();
            fleet.update_vehicles(&mut world);
            world.step();
            (thinking, physics, worst_tick) = (thinking + tick, physics + start.elapsed() - tick, worst_tick.max(tick));
            let active = world.contact_pairs().filter(|pair| pair.has_any_active_contact());
            let now: BTreeSet<_> =
                active.map(|pair| [pair.collider1, pair.collider2].map(ColliderHandle::into_raw_parts)).collect();
            for pair in now.difference(&touching) {
                println!("contact at {:.2} s", fleet.time());
                let bodies = pair.iter().filter_map(|&(index, _)| world.colliders.get_unknown_gen(index)?.0.parent());
                for id in bodies.filter_map(|body| fleet.driver_of(body)) {
                    println!("  at {:.0?}: {}", fleet.driver(id)?.state().position(), fleet.explain(id, |_| "a car")?);
                }
                contacts += 1;
            }
            touching = now;
        }
        for (id, anchor, since) in &mut anchors {
            let driver = fleet.driver(*id)?;
            // One that has driven off the edge of an imported map has nothing to wait for.
            if (driver.state().position() - *anchor).norm() > MOVING_ON
                || driver.status().is_held_up() && file.is_some()
            {
                (*anchor, *since) = (driver.state().position(), fleet.time());
            }
            let wait = fleet.time() - *since;
            if wait as usize == 2 * cycle.max(30.0) as usize {
                println!("a long wait at {:.0} s, at {anchor:.0?}: {}", fleet.time(), fleet.explain(*id, |_| "a car")?);
            }
            (longest_wait, metres) = (longest_wait.max(wait), metres + f64::from(driver.state().speed()));
        }
        if second % (60 * minutes.div_ceil(6)) == 0 || second == 60 * minutes {
            let (speed, cost) = (metres / (second * anchors.len()) as f64, thinking.div_duration_f64(physics));
            let worst = 1000.0 * worst_tick.as_secs_f64();
            println!("{:6}  {speed:15.1}  {contacts:8}  {longest_wait:15.0}  {cost:10.2}  {worst:14.1}", second / 60);
        }
    }
    Ok(())
}
