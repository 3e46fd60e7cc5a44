//! A kart on random trips over a level: `cargo bench --bench trips -- LEVEL.obj SEED TRIPS`. The level has Y up.

use std::collections::BTreeMap;
use std::error::Error;

use wheelman::navmesh::{NavMesh, Route};
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{GoTo, Park, Point, Status, VehicleSpec, VehicleState};

/// In m/s.
const MAX_SPEED: f32 = 15.0;
/// In metres: the shortest trip, and the room on the navmesh round each of its ends.
const SHORTEST_TRIP: f32 = 3.0;
const ROOM: f32 = 0.6;
/// With this many metres of room it starts facing any way, and otherwise along its route.
const TURNING_ROOM: f32 = 2.0;
/// A kart's underside is this many metres up, less 2 cm. It is stood on the ground every so many metres.
const UNDERSIDE: f32 = 0.14;
const STRIDE: f32 = 0.1;
/// It gives up after this many draws for each trip.
const MOST_DRAWS: usize = 2000;
/// A trip is given these seconds, and one more for each metre of its route.
const SECONDS_IN_HAND: f64 = 40.0;
const SETTLING_STEPS: usize = 30;

fn level(file: &str) -> Result<ColliderBuilder, Box<dyn Error>> {
    let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for tobj::Model { mesh, .. } in tobj::load_obj(file, &options)?.0 {
        triangles.extend(mesh.indices.as_chunks().0.iter().map(|face| face.map(|index| index + vertices.len() as u32)));
        vertices.extend(mesh.positions.as_chunks().0.iter().copied().map(Vector::from));
    }
    Ok(ColliderBuilder::trimesh_with_flags(vertices, triangles, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED)?)
}

fn world_of(level: &ColliderBuilder) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert(RigidBodyBuilder::fixed(), level.clone());
    world.step();
    world
}

/// The point and the normal. The back of a face is the inside of something, so it is not ground.
fn ground(world: &PhysicsWorld, near: Vector) -> Option<(Vector, Vector)> {
    let ray = Ray::new(near + 0.5 * Vector::Y, Vector::NEG_Y);
    let (level, hit) = world.cast_ray_and_get_normal(&ray, 1.2, true, QueryFilter::default())?;
    let is_inside = world.colliders[level].shape().as_trimesh()?.is_backface(hit.feature);
    (!is_inside).then(|| (ray.point_at(hit.time_of_impact), hit.normal * hit.normal.y.signum()))
}

/// The height of a kart that stands over `at`, if it can climb there and only its wheels touch the ground.
fn stance(world: &PhysicsWorld, at: Vector, facing: Vector) -> Option<f32> {
    let (spec, side) = (VehicleSpec::kart(), facing.cross(Vector::Y));
    let height = |ahead: f32, aside: f32| Some(ground(world, at + facing * ahead + side * aside)?.0.y);
    let (axle, track) = (0.5 * spec.wheelbase(), 0.3 * spec.width());
    let [a, b, c, d] = [height(axle, track)?, height(axle, -track)?, height(-axle, track)?, height(-axle, -track)?];
    let (middle, pitch, roll) =
        (0.25 * (a + b + c + d), (a + b - c - d) / (4.0 * axle), (a + c - b - d) / (4.0 * track));
    let clears = |ahead: f32, aside: f32| {
        height(ahead, aside).is_none_or(|height| height < middle + pitch * ahead + roll * aside + UNDERSIDE)
    };
    let is_clear = [-0.5, 0.0, 0.5]
        .map(|share| share * spec.length())
        .iter()
        .all(|&x| [-track, 0.0, track].iter().all(|&y| clears(x, y)));
    (is_clear && pitch.hypot(roll).atan() < spec.max_slope()).then_some(middle)
}

/// Whether a kart can stand all along a route. The mesh alone joins places that it cannot drive between.
fn is_passable(route: &Route, world: &PhysicsWorld) -> bool {
    let mut at = Vector::from(route.points()[0].coords);
    route.points().windows(2).all(|pair| {
        let way = Vector::from(pair[1] - pair[0]).with_y(0.0);
        let steps = (way.length() / STRIDE).ceil();
        (0..steps as usize).all(|_| {
            at += way / steps;
            stance(world, at, way.normalize()).inspect(|&height| at.y = height).is_some()
        })
    })
}

/// The mesh's route between two random points that it joins.
fn draw(mesh: &NavMesh, corners: &[Point], rng: &mut fastrand::Rng) -> Option<Route> {
    let from = mesh.random_point(*rng.choice(corners)?, f32::INFINITY, rng.u64(..))?;
    let to = mesh.random_point(from, f32::INFINITY, rng.u64(..))?;
    let has_room = has_room(mesh, from, ROOM) && has_room(mesh, to, ROOM);
    mesh.route(from, to).ok().filter(|route| has_room && route.length() > SHORTEST_TRIP)
}

fn has_room(mesh: &NavMesh, at: Point, metres: f32) -> bool {
    let sides = [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0]].map(wheelman::Vector::from);
    sides.iter().all(|side| mesh.cast_ray(at, at + metres * side).is_none())
}

/// A kart that stands square on the ground.
fn kart(world: &PhysicsWorld, at: Point, heading: f32) -> Option<Car> {
    let (at, normal) = ground(world, at.coords.into())?;
    let forward = Vector::new(heading.cos(), 0.0, -heading.sin()).reject_from(normal).normalize();
    Some(Car::kart().in_state(VehicleState::new(at + 0.02 * Vector::Y, forward, normal)))
}

fn is_touching(world: &PhysicsWorld) -> bool {
    world.contact_pairs().any(|pair| pair.has_any_active_contact())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = std::env::args().skip(1).filter(|word| !word.starts_with("--"));
    let Some(file) = words.next() else {
        println!("Give it an OBJ file, a seed and a number of trips.");
        return Ok(());
    };
    let seed = words.next().map_or(Ok(0), |word| word.parse())?;
    let trips = words.next().map_or(Ok(100), |word| word.parse())?;
    let (level, mut baked, mut rng) = (level(&file)?, Fleet::new(), fastrand::Rng::with_seed(seed));
    let id = baked.bake_navmesh(&world_of(&level), VehicleSpec::kart())?;
    let mesh = baked.navmesh(id)?;
    let corners: Vec<Point> = mesh.edges().flatten().collect();
    let (mut outcomes, mut trip, mut driven) = (BTreeMap::<String, usize>::new(), 0, (0.0, 0.0));
    let (empty, mut impassable) = (world_of(&level), 0);
    for _ in 0..MOST_DRAWS * trips {
        if trip == trips {
            break;
        }
        let Some(route) = draw(mesh, &corners, &mut rng) else { continue };
        if !is_passable(&route, &empty) {
            impassable += 1;
            continue;
        }
        let (from, to, metres) = (route.points()[0], route.points()[route.points().len() - 1], route.length());
        let (mut world, mut fleet) = (world_of(&level), baked.clone());
        let (any, ahead) = (std::f32::consts::TAU * rng.f32(), route.points()[1] - from);
        let heading = if has_room(mesh, from, TURNING_ROOM) { any } else { (-ahead.z).atan2(ahead.x) };
        let Some(car) = kart(&world, from, heading) else { continue };
        let id = fleet.add(car.spawn(&mut world)?, Park);
        fleet.driver_mut(id)?.tuning_mut().set_max_speed(MAX_SPEED)?;
        let mut scraped = None;
        for step in 0.. {
            if step == SETTLING_STEPS && scraped.is_none() {
                fleet.driver_mut(id)?.set_behavior(GoTo::new(to));
            }
            fleet.drive(&mut world)?;
            world.step();
            let driver = fleet.driver(id)?;
            if scraped.is_none() && is_touching(&world) {
                scraped = Some((step, driver.state().position(), driver.state().speed()));
            }
            let is_over = driver.status().is_finished() || fleet.time() > SECONDS_IN_HAND + f64::from(metres);
            if step >= SETTLING_STEPS && is_over {
                break;
            }
        }
        // There is no room for a kart to stand there.
        if scraped.is_some_and(|(step, ..)| step < SETTLING_STEPS) {
            continue;
        }
        let driver = fleet.driver(id)?;
        let outcome = format!("{:?}{}", driver.status(), if scraped.is_some() { ", scraped" } else { "" });
        if driver.status() == Status::Arrived && scraped.is_none() {
            driven = (driven.0 + f64::from(metres), driven.1 + fleet.time());
        } else {
            let scrape = scraped.map(|(_, at, speed)| format!(" at {at:.1} and {speed:.1} m/s")).unwrap_or_default();
            println!("trip {trip}, {from:.1} to {to:.1}: {outcome}{scrape}; ends at {:.1}", driver.state().position());
        }
        *outcomes.entry(outcome).or_default() += 1;
        trip += 1;
    }
    println!("{outcomes:?}; clean trips averaged {:.1} m/s", driven.0 / driven.1);
    println!("{impassable} more routes were left out, where a kart cannot stand");
    Ok(())
}
