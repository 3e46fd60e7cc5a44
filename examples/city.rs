//! A small town with lights, stop signs, a roundabout and a crossing, and traffic that comes and goes round a player.
//!
//! With `--features viewer` you drive the player's car, with the arrows or WASD. Without, it travels across the town.

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, QueryFilter, Ray, RigidBodyBuilder, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::roads::{Ambient, Character, JunctionControl, RoadNetwork, Roam, Street, StreetPlan, Travel};
use wheelman::{Point, Side, Status};
use wheelman_sandbox::Show;

/// In metres: the streets inside the ring road are this far from the middle of the town, and the ring this far.
const INNER: f32 = 40.0;
const OUTER: f32 = 120.0;
const BUILDING_SIDE: f32 = 46.0;
const EYE_HEIGHT: f32 = 1.5;
const CROSSING: Vector = Vector::new(INNER, 0.0, 0.0);
/// The person walks at this many m/s, to this many metres from the middle of the street, once in this many seconds.
const WALKING_SPEED: f32 = 1.4;
const PAVEMENT: f32 = 7.0;
const WALK_INTERVAL: f64 = 25.0;
/// In seconds.
const TRAFFIC_INTERVAL: f64 = 0.25;
const TIME_LIMIT: f64 = 180.0;
/// One vehicle in this many is a truck.
const TRUCK_RARITY: u64 = 10;

fn draw_roads() -> wheelman::Result<RoadNetwork> {
    let street = |points: &[[f32; 2]]| Street::new(points.iter().map(|&[x, z]| [x, 0.0, z]));
    let ring = [[-OUTER, -INNER], [-OUTER, -OUTER], [OUTER, -OUTER], [OUTER, OUTER], [-OUTER, OUTER], [-OUTER, -INNER]];
    // Junctions form where streets meet. At those with no control, the smaller road gives way.
    StreetPlan::new(Side::Right)
        .with_street(street(&ring)?.with_overtaking(true))
        .with_street(street(&[[-OUTER, -INNER], [OUTER, -INNER]])?.with_lanes(2, 2)?.with_name("The Avenue"))
        .with_street(street(&[[-OUTER, INNER], [OUTER, INNER]])?)
        .with_street(street(&[[-INNER, -OUTER], [-INNER, OUTER]])?)
        .with_street(street(&[[INNER, -OUTER], [INNER, OUTER]])?.with_speed_limit(9.0)?)
        .with_control([-INNER, 0.0, -INNER], JunctionControl::Lights)
        .with_control([INNER, 0.0, -INNER], JunctionControl::Lights)
        .with_control([-INNER, 0.0, INNER], JunctionControl::AllWayStop)
        .with_control([-OUTER, 0.0, INNER], JunctionControl::Stop)
        .with_control([INNER, 0.0, INNER], JunctionControl::Roundabout(13.0))
        .with_crossing(CROSSING.to_array())
        .build()
}

/// Roads have no colliders: the cars drive on this ground.
fn build_town(world: &mut PhysicsWorld) {
    world.colliders.insert(ColliderBuilder::cuboid(2.0 * OUTER, 0.5, 2.0 * OUTER).translation(-0.5 * Vector::Y));
    let blocks = [-2.0 * INNER, 0.0, 2.0 * INNER];
    let sites = blocks.into_iter().flat_map(|x| blocks.map(|z| (x, z)));
    for ((x, z), height) in sites.zip([8.0, 16.0, 11.0, 20.0].into_iter().cycle()) {
        let building = ColliderBuilder::cuboid(0.5 * BUILDING_SIDE, 0.5 * height, 0.5 * BUILDING_SIDE);
        world.colliders.insert(building.translation(Vector::new(x, 0.5 * height, z)));
    }
}

/// Where the person is: over the crossing, a wait, and back.
fn stroll(time: f64) -> Vector {
    let walked = (WALKING_SPEED * (time % WALK_INTERVAL) as f32).min(2.0 * PAVEMENT);
    let way = if time % (2.0 * WALK_INTERVAL) < WALK_INTERVAL { Vector::X } else { -Vector::X };
    CROSSING + (walked - PAVEMENT) * way
}

fn is_in_sight(from: Point, to: Point, world: &PhysicsWorld) -> bool {
    let ray = Ray::new(Vector::from(from.coords) + EYE_HEIGHT * Vector::Y, (to - from).into());
    world.cast_ray(&ray, 1.0, true, QueryFilter::only_fixed()).is_none()
}

fn main() -> wheelman::Result<()> {
    let (mut world, mut fleet, mut show) = (PhysicsWorld::new(), Fleet::new(), Show::new("city"));
    build_town(&mut world);
    fleet.set_roads(draw_roads()?);
    // Drivers stop for any small body that moves on to a crossing.
    let figure = ColliderBuilder::capsule_y(0.6, 0.3).translation(0.9 * Vector::Y);
    let (person, _) = world.insert(RigidBodyBuilder::kinematic_position_based().translation(stroll(0.0)), figure);

    let car = Car::sedan().at([-100.0, 0.0, -INNER + 5.25]);
    let player = fleet.add(car.spawn(&mut world)?, Travel::new([INNER, 0.0, 100.0]));
    show.name(player, "player");
    show.hand_over(player, &mut fleet);

    let ambient = Ambient::default().with_radius(150.0)?.with_nearest(40.0)?.with_density(10.0)?;
    let (mut next_plan, mut spawned, mut contacts) = (0.0, 0, 0);
    while show.has_window() || (fleet.driver(player)?.status() != Status::Arrived && fleet.time() < TIME_LIMIT) {
        world.bodies[person].set_next_kinematic_translation(stroll(fleet.time()));
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        contacts += u32::from(world.contact_pairs().any(|pair| pair.total_impulse_magnitude() > 0.0));

        if fleet.time() >= next_plan {
            next_plan += TRAFFIC_INTERVAL;
            // It only says what to do. Making and removing cars is the game's business.
            let at = fleet.driver(player)?.state().position();
            let plan = ambient.plan(&fleet, &[at], |place| is_in_sight(at, place, &world));
            for car in plan.removals {
                fleet.despawn(car, &mut world)?;
            }
            for place in plan.spawns {
                spawned += 1;
                let car = if spawned % TRUCK_RARITY == 0 { Car::truck() } else { Car::sedan() };
                let vehicle = car.at(place.position).heading(place.heading).spawn(&mut world)?;
                fleet.add(vehicle, Roam::new().with_character(Character::varied(spawned)));
            }
        }
    }
    let status = fleet.driver(player)?.status();
    show.say(format!("{:.0} s, with {spawned} other vehicles so far. The player's car: {status}.", fleet.time()));
    show.say(format!("Vehicles touched something in {contacts} steps."));
    Ok(())
}
