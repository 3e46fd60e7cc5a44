//! Drawing, importing and driving on roads.

mod ambient;
mod chasing;
mod drawing;
mod far;
#[cfg(all(feature = "sumo", feature = "opendrive"))]
mod importing;
mod interference;
mod junctions;
mod lanes;
mod saving;

use wheelman::rapier::Car;
use wheelman::roads::*;
use wheelman::{Behavior, DriverId, Point, Side, Status};

use crate::rig::{Rig, at};

fn street(points: &[(f32, f32)]) -> Street {
    Street::new(points.iter().map(|&(x, left)| at(x, left))).unwrap()
}

fn plan(streets: impl IntoIterator<Item = Street>) -> StreetPlan {
    StreetPlan::new(Side::Right).with_streets(streets)
}

/// A major road along X, and a minor one across it at the origin.
fn crossroads() -> StreetPlan {
    plan([street(&[(-150.0, 0.0), (150.0, 0.0)]), street(&[(0.0, -150.0), (0.0, 150.0)])])
}

/// So many streets each way, 90 m apart.
fn grid(side: Side, count: usize) -> StreetPlan {
    let (last, places) = (90.0 * (count - 1) as f32, (0..count).map(|index| 90.0 * index as f32));
    let streets =
        places.flat_map(|place| [street(&[(0.0, place), (last, place)]), street(&[(place, 0.0), (place, last)])]);
    StreetPlan::new(side).with_streets(streets)
}

fn town(plan: StreetPlan) -> Rig {
    let mut rig = Rig::new();
    rig.fleet.set_roads(plan.build().unwrap());
    rig
}

fn travel(x: f32, left: f32) -> Travel {
    Travel::new(at(x, left))
}

impl Rig {
    fn roads(&self) -> &RoadNetwork {
        self.fleet.roads().unwrap()
    }

    fn lane_at(&self, x: f32, left: f32) -> LaneId {
        self.roads().nearest(at(x, left)).unwrap().lane
    }

    /// A car on the lane that is nearest to a place.
    fn put(&mut self, car: Car, (x, left): (f32, f32), orders: impl Into<Box<dyn Behavior>>) -> DriverId {
        let place = self.roads().nearest(at(x, left)).unwrap();
        self.add(car.at(place.position).heading(place.heading), 40.0, orders)
    }

    fn sedan(&mut self, place: (f32, f32), orders: impl Into<Box<dyn Behavior>>) -> DriverId {
        self.put(Car::sedan(), place, orders)
    }

    /// Roaming cars at random places; every so many is a truck.
    fn populate(&mut self, count: usize, truck_every: usize, seed: u64) -> Vec<DriverId> {
        let (mut rng, roads, mut cars) = (fastrand::Rng::with_seed(seed), self.roads().clone(), Vec::new());
        let lanes = Vec::from_iter(roads.lanes().filter(|lane| !lane.is_turn() && lane.length() > 30.0));
        self.world.step();
        while cars.len() < count {
            let lane = lanes[rng.usize(..lanes.len())];
            let place = lane.place(lane.length() * (0.25 + 0.5 * rng.f32()));
            let car = if cars.len() % truck_every == truck_every - 1 { Car::truck() } else { Car::sedan() };
            let car = car.at(place.position).heading(place.heading);
            if self.fleet.is_clear(&car, &self.world) {
                cars.push(self.add(car, 40.0, Roam::new().with_character(Character::varied(rng.u64(..)))));
            }
        }
        cars
    }

    /// Runs for `seconds`, in which nothing may touch, and each of `cars` must move on by 10 m every `longest_wait`.
    #[track_caller]
    fn assert_flows(&mut self, cars: &[DriverId], seconds: f64, longest_wait: f64) {
        let mut anchors = Vec::from_iter(cars.iter().map(|&id| (self.position(id), self.fleet.time())));
        let end = self.fleet.time() + seconds;
        while self.fleet.time() < end {
            self.step();
            for (&id, anchor) in cars.iter().zip(&mut anchors) {
                let (time, at) = (self.fleet.time(), self.position(id));
                *anchor = if (at - anchor.0).norm() > 10.0 { (at, time) } else { *anchor };
                assert!(
                    time - anchor.1 < longest_wait,
                    "{time:.0} s, {id:?} at {at:.0?}: {:?}",
                    self.fleet.explain(id, |_| "a car")
                );
            }
        }
        assert_eq!(self.touched, None);
    }

    /// How far to the left of the X axis a car is.
    fn left(&self, id: DriverId) -> f32 {
        -self.position(id).z
    }

    /// Runs until `id` has arrived, and returns where it was at each step.
    #[track_caller]
    fn see_home(&mut self, id: DriverId, seconds: f64) -> Vec<Point> {
        let (end, mut track) = (self.fleet.time() + seconds, Vec::new());
        while self.status(id) != Status::Arrived && self.fleet.time() < end {
            self.step();
            track.push(self.position(id));
        }
        let state = self.fleet.explain(id, |_| "a car").unwrap();
        assert_eq!((self.status(id), self.touched), (Status::Arrived, None), "at {}: {state}", self.position(id));
        track
    }
}
