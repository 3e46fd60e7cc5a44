//! A drawn town of any size, and cars to roam it.

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::roads::{Character, JunctionControl, RoadNetwork, Roam, Street, StreetPlan};
use wheelman::{DriverId, Point, Result, Side};

/// The metres from one street to the next, and how far a junction may be from its place in the grid.
pub const PITCH: f32 = 104.0;
const UNEVENNESS: f32 = 10.0;
/// Buildings stand this many metres back from the grid.
const SETBACK: f32 = 30.0;
/// The pattern repeats after this many streets.
const DISTRICT: usize = 9;

/// So many `streets` each way: avenues with lights, one-way streets, stop signs and roundabouts.
pub fn plan(streets: usize, rng: &mut fastrand::Rng) -> Result<StreetPlan> {
    let mut uneven = |index: usize| PITCH * index as f32 + UNEVENNESS * (2.0 * rng.f32() - 1.0);
    let corners = Vec::from_iter(
        (0..streets * streets).map(|index| Point::new(uneven(index / streets), 0.0, uneven(index % streets))),
    );
    let (mut plan, is_avenue) = (StreetPlan::new(Side::Right), |street: usize| street % 3 == 2);
    for (street, is_across) in (0..streets).flat_map(|street| [(street, false), (street, true)]) {
        let corner =
            |along: usize| corners[if is_across { along * streets + street } else { street * streets + along }];
        let (along, against, limit) = match street % DISTRICT {
            _ if is_avenue(street) => (2, 2, 13.9),
            3 if is_across => (1, 0, 8.3),
            4 if is_across => (0, 1, 8.3),
            _ => (1, 1, 11.1),
        };
        plan = plan
            .with_street(Street::new((0..streets).map(corner))?.with_lanes(along, against)?.with_speed_limit(limit)?);
    }
    for (x, z) in (1..streets - 1).flat_map(|x| (1..streets - 1).map(move |z| (x, z))) {
        let control = match (x % DISTRICT, z % DISTRICT) {
            (1, 1) | (6, 6) => JunctionControl::Roundabout(18.0),
            (1, 6) | (6, 1) => JunctionControl::AllWayStop,
            _ if is_avenue(x) && (is_avenue(z) || z % 2 == 0) || is_avenue(z) && x % 2 == 0 => JunctionControl::Lights,
            _ if x % DISTRICT == 3 => JunctionControl::Stop,
            _ => JunctionControl::GiveWay,
        };
        plan = plan.with_control(corners[x * streets + z], control);
    }
    Ok(plan)
}

/// Its ground and its buildings.
pub fn build(streets: usize, world: &mut PhysicsWorld) {
    world.colliders.insert(ColliderBuilder::cuboid(1.0e4, 1.0, 1.0e4).translation(Vector::NEG_Y));
    for (x, z) in (1..streets).flat_map(|x| (1..streets).map(move |z| (x as f32 - 0.5, z as f32 - 0.5))) {
        let half = 0.5 * PITCH - SETBACK;
        world.colliders.insert(ColliderBuilder::cuboid(half, 6.0, half).translation(Vector::new(
            x * PITCH,
            6.0,
            z * PITCH,
        )));
    }
}

/// Puts so many `cars` on the roads, a tenth of them trucks.
pub fn fill(
    cars: usize,
    roads: &RoadNetwork,
    (fleet, world): (&mut Fleet, &mut PhysicsWorld),
    rng: &mut fastrand::Rng,
) -> Result<Vec<DriverId>> {
    /// Each car has this many metres of lane to itself, and is this far from the lane's ends.
    const ROOM: f32 = 14.0;
    let lanes = roads.lanes().filter(|lane| !lane.is_turn());
    let spots =
        lanes.flat_map(|lane| (1..(lane.length() / ROOM) as usize).map(move |spot| lane.place(ROOM * spot as f32)));
    let mut places = Vec::from_iter(spots);
    rng.shuffle(&mut places);
    let add = |(index, place): (usize, &wheelman::roads::LanePlace)| {
        let car = if index % 10 == 9 { Car::truck() } else { Car::sedan() }.at(place.position).heading(place.heading);
        Ok(fleet.add(car.spawn(world)?, Roam::new().with_character(Character::varied(rng.u64(..)))))
    };
    places.iter().take(cars).enumerate().map(add).collect()
}
