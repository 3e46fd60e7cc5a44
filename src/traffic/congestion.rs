//! How crowded the ground is, for routes to weigh.

use rustc_hash::FxHashMap;

use super::{Actor, Role};
use crate::geometry::{Vec2, Vec3, length};

/// The side of a cell, in lengths of the mean car.
const CELL_LENGTHS: f32 = 4.0;
/// It is taken again every this many seconds, and keeps this share of what it knew.
pub(crate) const CONGESTION_INTERVAL: f64 = 1.0;
const MEMORY: f32 = 0.7;
/// In lengths: the detour that is worth making for a car that drives on, and for one that stands.
const MOVING_DETOUR: f32 = 1.5;
const STANDING_DETOUR: f32 = 2.0;
/// It is this share more for a car that goes the same way, and as much less for one that comes the other.
const DIRECTION_SHARE: f32 = 0.7;
/// A car is slow below this many of its lengths a second.
const SLOW: f32 = 1.2;
/// The latter detour grows by as much again for each of these seconds that the car has been held up, to a limit.
const DELAY_SCALE: f32 = 8.0;
const LONGEST_DELAY: f32 = 60.0;
/// A cell whose toll is below this is forgotten.
const LEAST_TOLL: f32 = 0.002;

/// Tolls on a grid, each as a share of the distance driven.
#[derive(Clone, Debug, Default)]
pub(crate) struct Congestion {
    cell: f32,
    /// For any direction, and what a direction adds to that.
    tolls: FxHashMap<[i32; 2], Vec3>,
}

/// What traffic adds to the length of one car's route.
#[cfg(feature = "navmesh")]
#[derive(Clone, Debug)]
pub(crate) struct Tolls {
    pub congestion: std::sync::Arc<Congestion>,
    /// In metres a radian, to the left and to the right.
    turns: [f32; 2],
    /// The metres that doubling back costs besides.
    about_turn: f32,
}

#[cfg(feature = "navmesh")]
impl Tolls {
    /// For a car with so many `others` about who go other ways than it does.
    pub fn new(traffic: &super::Traffic, car: &Actor, others: usize) -> Self {
        /// In lengths a radian: the detour that is worth making to spare a turn, and one across the oncoming traffic.
        /// Cars that go straight on pass a junction several at a time.
        const TURN_DETOURS: [f32; 2] = [10.0, 24.0];
        /// With fewer others than this, it is less in proportion.
        const HEAVY_TRAFFIC: f32 = 150.0;
        let weight = (others as f32 / HEAVY_TRAFFIC).min(1.0);
        let [near, off] = TURN_DETOURS.map(|lengths| weight * lengths * 2.0 * car.body.half.x);
        let turns = if car.side < 0.0 { [off, near] } else { [near, off] };
        Self { congestion: traffic.congestion.clone(), turns, about_turn: 0.0 }
    }

    /// For a car at speed on empty streets, which loses so many metres for a radian, and more for doubling back.
    pub fn at_speed(turn: f32, about_turn: f32) -> Self {
        Self { congestion: Default::default(), turns: [turn; 2], about_turn }
    }

    /// For turning from one unit direction to another.
    pub fn for_turn(&self, from: Vec2, to: Vec2) -> f32 {
        if from == Vec2::zeros() {
            return 0.0;
        }
        length(to - from) * self.turns[usize::from(from.perp(&to) < 0.0)] - self.about_turn * from.dot(&to).min(0.0)
    }
}

impl Congestion {
    /// This one, brought up to date.
    pub fn with(&self, actors: &[Actor]) -> Self {
        let cars = actors.iter().filter(|car| car.role == Role::Cooperating);
        let (count, lengths) =
            cars.clone().fold((0.0, 0.0), |(count, sum), car| (count + 1.0, sum + 2.0 * car.body.half.x));
        let cell = if self.tolls.is_empty() { CELL_LENGTHS * lengths / f32::max(count, 1.0) } else { self.cell };
        let kept = self.tolls.iter().filter(|(_, toll)| toll.z > LEAST_TOLL);
        let mut next = Self { cell, tolls: kept.map(|(&key, toll)| (key, MEMORY * toll)).collect() };
        for car in cars {
            let size = 2.0 * car.body.half.x;
            let slowness = (1.0 - car.speed / (SLOW * size)).max(0.0);
            let delay = car.delayed.max(car.standing).min(LONGEST_DELAY);
            let detour = MOVING_DETOUR + STANDING_DETOUR * slowness * (1.0 + delay / DELAY_SCALE);
            for (key, share) in next.corners(car.body.centre.at) {
                *next.tolls.entry(key).or_default() += (DIRECTION_SHARE * car.body.centre.facing).push(1.0)
                    * ((1.0 - MEMORY) * share * detour / CELL_LENGTHS);
            }
        }
        next
    }

    fn corners(&self, at: Vec2) -> [([i32; 2], f32); 4] {
        let (low, part) = ((at / self.cell).map(f32::floor), (at / self.cell).map(|x| x - x.floor()));
        [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[x, y]: [i32; 2]| {
            let share = (1.0 - x as f32 - part.x).abs() * (1.0 - y as f32 - part.y).abs();
            ([(low.x as i32).saturating_add(x), (low.y as i32).saturating_add(y)], share)
        })
    }

    /// The metres of detour that are worth making to avoid the straight way between two points.
    pub fn toll(&self, from: Vec2, to: Vec2) -> f32 {
        /// Bounds the work for a very long way.
        const MOST_SAMPLES: f32 = 64.0;
        if self.tolls.is_empty() {
            return 0.0;
        }
        let samples = (length(to - from) / self.cell).ceil().clamp(1.0, MOST_SAMPLES);
        let corners =
            (0..samples as usize).flat_map(|index| self.corners(from.lerp(&to, (index as f32 + 0.5) / samples)));
        let sum: Vec3 = corners.filter_map(|(key, share)| Some(self.tolls.get(&key)? * share)).sum();
        sum.dot(&(to - from).push(length(to - from))) / samples
    }
}
