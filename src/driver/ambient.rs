//! Keeps the streets round the players full, with a fixed number of cars.

use std::collections::BTreeMap;

use super::Drivers;
use crate::behavior::Roam;
use crate::context::Status;
use crate::geometry::{Area, Point, Vec2, length};
use crate::network::{LaneId, LanePlace, Prospect, RoadNetwork};
use crate::settings::settings;
use crate::traffic::{DriverId, Role};

/// A car is removed at this many times the radius, so that one on the rim does not come and go.
const REMOVAL_FACTOR: f32 = 1.15;
/// A new car is this many metres from any other that is on its street, from a crossing, and from the ends of its lane.
const SPAWN_ROOM: f32 = 14.0;
/// Cars this many metres to the side are on another street, and those behind must be this many seconds away.
const STREET_REACH: f32 = 3.0;
const WARNING_SECONDS: f32 = 3.5;
/// Lanes are measured in pieces of this many metres.
const PIECE: f32 = 10.0;
/// Places that are tried for each car that is wanted.
const TRIES: usize = 12;

settings! {
    /// Says where to put roaming cars and which to take away, so that a town of any size is busy wherever the players are.
    /// Its cars are those whose orders are just [`Roam`].
    pub struct Ambient {
        /// The cars for each kilometre of lane.
        density: f32 = 15.0, 0.0..=150.0;
        /// The most cars in all.
        max_cars: u32 = 60, 0..=1_000_000;
        /// The metres round each player that have traffic.
        radius: f32 = 220.0, 1.0..=100_000.0;
        /// Nothing comes or goes within this many metres of a player, in sight or not.
        nearest: f32 = 60.0, 0.0..=100_000.0;
        /// The most cars to add in one call.
        batch: u32 = 4, 1..=1_000_000;
    }
}

/// What an [`Ambient`] asks the game to do.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AmbientPlan {
    /// Places for new cars, at rest, clear of the traffic for any up to 12 m long. Where scenery may lie in the
    /// road, ask [`is_clear`](Drivers::is_clear) too.
    pub spawns: Vec<LanePlace>,
    /// Cars out of sight that are far from every player, or have no way on, as at the edge of the map.
    pub removals: Vec<DriverId>,
}

impl Ambient {
    /// What to do now, for `players` at these points. `is_seen` says whether any of them could see a car at a point.
    /// Call it a few times a second; the answer depends on nothing but its arguments. While a player's place is not
    /// finite, it asks for nothing.
    pub fn plan(&self, drivers: &Drivers, players: &[Point], is_seen: impl Fn(Point) -> bool) -> AmbientPlan {
        let (up, mut plan) = (drivers.roads().map_or(drivers.up(), RoadNetwork::up), AmbientPlan::default());
        let on_map = |point: Point| up.plan(point.coords).xy();
        let players = Vec::from_iter(players.iter().copied().map(on_map));
        if !players.iter().flatten().all(|metres| metres.is_finite()) {
            return plan;
        }
        let away = |at: Vec2| players.iter().map(|player| length(player - at)).fold(f32::INFINITY, f32::min);
        let (mut count, mut near) = (0, 0);
        for driver in drivers.iter().filter(|driver| driver.behavior().downcast_ref::<Roam>().is_some()) {
            let (at, metres) = (driver.state().position(), away(on_map(driver.state().position())));
            let is_spent = metres > REMOVAL_FACTOR * self.radius || matches!(driver.status(), Status::Unreachable(_));
            if is_spent && metres > self.nearest && !is_seen(at) {
                plan.removals.push(driver.id());
            } else {
                (count, near) = (count + 1, near + u32::from(metres <= self.radius));
            }
        }
        let Some(network) = drivers.roads().filter(|_| count < self.max_cars) else { return plan };
        let pieces = self.pieces(network, &players);
        let wanted = (self.density * PIECE * pieces.len() as f32 / 1000.0).round() as u32;
        let wanted = wanted.saturating_sub(near).min(self.max_cars - count).min(self.batch) as usize;
        let mut rng = fastrand::Rng::with_seed(drivers.seed ^ drivers.time.to_bits() ^ drivers.len() as u64);
        let mut taken = Vec::from_iter(
            drivers.iter().map(|driver| (on_map(driver.state().position()), up.plan(driver.state().velocity()).xy())),
        );
        // The traffic has the bodies and the trailers, and lacks the cars that were added since the last tick.
        let others = drivers
            .traffic
            .actors
            .iter()
            .filter(|other| other.role != Role::Absent && (other.driver.is_none() || other.is_towed));
        taken.extend(others.map(|other| (other.body.centre.at, other.velocity)));
        for &(lane, along) in
            std::iter::repeat_with(|| &pieces[rng.u64(..pieces.len() as u64) as usize]).take(TRIES * wanted)
        {
            let (record, (pose, _)) = (&network.layout[lane], network.layout[lane].at(along));
            let is_near = |&(at, velocity): &(Vec2, Vec2)| {
                let (local, speed) = (pose.local(at), velocity.dot(&pose.facing).max(0.0));
                local.y.abs() < STREET_REACH + 0.2 * local.x.abs()
                    && (-SPAWN_ROOM - WARNING_SECONDS * speed..SPAWN_ROOM).contains(&local.x)
            };
            let is_free = (SPAWN_ROOM..record.length() - SPAWN_ROOM).contains(&along)
                && network.prospect(lane) > Prospect::DeadEnd
                && record.derived.crossings.iter().all(|crossing| (crossing.0 - along).abs() > SPAWN_ROOM)
                && away(pose.at) >= self.nearest
                && !taken.iter().any(is_near);
            let place = network
                .lane(LaneId(lane))
                .ok()
                .filter(|_| is_free && plan.spawns.len() < wanted)
                .map(|lane| lane.place(along));
            if let Some(place) = place.filter(|place| !is_seen(place.position)) {
                plan.spawns.push(place);
                taken.push((pose.at, Vec2::zeros()));
            }
        }
        plan
    }

    /// A lane and the metres along it, for each piece of street within the radius.
    fn pieces(&self, network: &RoadNetwork, players: &[Vec2]) -> Vec<(u32, f32)> {
        let (layout, mut pieces) = (&*network.layout, BTreeMap::new());
        for &player in players {
            for (lane, segment) in layout.segments_in(Area::around([player]).grown(self.radius)) {
                let record = &layout[lane];
                let [from, to] =
                    [segment, segment + 1].map(|point| (record.derived.distances[point] / PIECE - 0.5).ceil() as u32);
                let within = (from..to).map(|piece| (piece, (piece as f32 + 0.5) * PIECE)).filter(|&(_, along)| {
                    record.turn.is_none() && length(record.at(along).0.at - player) <= self.radius
                });
                pieces.extend(within.map(|(piece, along)| ((lane, piece), (lane, along))));
            }
        }
        pieces.into_values().collect()
    }
}
