//! `GoTo` on real Rapier cars. Places are (x, z) on the ground.

mod in_traffic;

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use wheelman::navmesh::NavArea;
use wheelman::rapier::rapier3d::parry::query::distance;
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Car, Fleet};
use wheelman::{Behavior, DriverId, Fault, FollowPath, GoTo, Park, Path, Point, Status, Unreachable, VehicleSpec};

#[derive(Default)]
struct Town {
    world: PhysicsWorld,
    fleet: Fleet,
    /// What cars must not touch.
    solids: Vec<ColliderHandle>,
    /// Where the car that is watched has been.
    track: Vec<Point>,
}

fn at(x: f32, z: f32) -> [f32; 3] {
    [x, 0.0, z]
}

impl Town {
    fn new() -> Self {
        let mut town = Self::default();
        let ground = RigidBodyBuilder::fixed().translation(Vector::new(40.0, -1.0, 0.0));
        town.world.insert(ground, ColliderBuilder::cuboid(80.0, 1.0, 60.0));
        town
    }

    /// A street along z = 0, and a long way round.
    fn with_two_ways() -> Self {
        let mut town = Self::new();
        town.block(20.0, 3.0, 70.0, 30.0);
        town.block(20.0, -60.0, 70.0, -3.0);
        town
    }

    fn block(&mut self, x0: f32, z0: f32, x1: f32, z1: f32) -> ColliderHandle {
        let shape = ColliderBuilder::cuboid((x1 - x0) / 2.0, 1.5, (z1 - z0) / 2.0);
        let handle = self.world.colliders.insert(shape.translation(Vector::new((x0 + x1) / 2.0, 1.5, (z0 + z1) / 2.0)));
        self.solids.push(handle);
        handle
    }

    fn bake(&mut self, spec: VehicleSpec) {
        self.fleet.bake_navmesh(&self.world, spec).unwrap();
    }

    fn add(&mut self, car: Car, orders: impl Into<Box<dyn Behavior>>) -> DriverId {
        let id = self.fleet.add(car.spawn(&mut self.world).unwrap(), orders);
        self.fleet.driver_mut(id).unwrap().tuning_mut().set_max_speed(12.0).unwrap();
        self.solids.push(self.world.bodies[self.fleet.chassis(id).unwrap()].colliders()[0]);
        id
    }

    /// Drives for `seconds`, or until the car has finished, and checks that it touches nothing.
    fn run(&mut self, id: DriverId, seconds: f32) -> Status {
        let own = self.world.bodies[self.fleet.chassis(id).unwrap()].colliders()[0];
        for tick in 0..(seconds * 60.0) as u32 {
            self.fleet.drive(&mut self.world).unwrap();
            self.world.step();
            let car = &self.world.colliders[own];
            let near = car.compute_aabb().loosened(0.1);
            for other in self.solids.iter().filter(|&&other| other != own).filter_map(|&h| self.world.colliders.get(h))
            {
                if other.compute_aabb().intersects(&near) {
                    let gap = distance(car.position(), car.shape(), other.position(), other.shape()).unwrap();
                    assert!(gap.distance > 0.02, "touches something at {}", car.translation());
                }
            }
            self.track.push(self.position(id));
            if tick > 60 && self.status(id).is_finished() {
                break;
            }
        }
        self.status(id)
    }

    fn status(&self, id: DriverId) -> Status {
        self.fleet.driver(id).unwrap().status()
    }

    fn position(&self, id: DriverId) -> Point {
        self.fleet.driver(id).unwrap().state().position()
    }

    fn orders(&self, id: DriverId) -> &GoTo {
        self.fleet.driver(id).unwrap().behavior().downcast_ref().unwrap()
    }

    fn went_round(&self) -> bool {
        self.track.iter().any(|point| point.z > 30.0)
    }

    #[track_caller]
    fn assert_arrives(&mut self, id: DriverId, goal: [f32; 3], tolerance: f32, seconds: f32) {
        assert_eq!(self.run(id, seconds), Status::Arrived, "at {}", self.position(id));
        assert!((self.position(id) - Point::from(goal)).norm() < tolerance + 0.02, "at {}", self.position(id));
    }
}

#[test]
fn it_gets_round_a_trap_with_a_mesh_or_without() {
    for has_mesh in [true, false] {
        let mut town = Town::new();
        for [x0, z0, x1, z1] in [[20.0, -22.0, 50.0, -20.0], [20.0, 20.0, 50.0, 22.0], [48.0, -20.0, 50.0, 20.0]] {
            town.block(x0, z0, x1, z1);
        }
        if has_mesh {
            town.bake(VehicleSpec::sedan());
        }
        let id = town.add(Car::sedan(), GoTo::new(at(80.0, 0.0)));
        town.assert_arrives(id, at(80.0, 0.0), 0.5, 15.0);
        assert_eq!(town.orders(id).routes_taken(), 1);
    }
}

#[test]
fn only_a_change_on_the_route_makes_it_plan_again() {
    let mut town = Town::with_two_ways();
    town.bake(VehicleSpec::sedan());
    let id = town.add(Car::sedan(), GoTo::new(at(100.0, 0.0)));
    town.run(id, 1.0);
    town.block(85.0, 8.0, 87.0, 10.0);
    town.run(id, 3.0);
    assert_eq!(town.orders(id).routes_taken(), 1);
    town.block(65.0, -3.0, 66.0, 3.0);
    town.assert_arrives(id, at(100.0, 0.0), 0.5, 60.0);
    assert!(town.went_round());
}

#[test]
fn a_way_that_opens_is_used() {
    let mut town = Town::with_two_ways();
    let gate = town.block(65.0, -3.0, 66.0, 3.0);
    town.bake(VehicleSpec::sedan());
    let id = town.add(Car::sedan().at(at(-30.0, 0.0)), GoTo::new(at(100.0, 0.0)));
    town.run(id, 2.0);
    town.world.remove_collider(gate);
    town.assert_arrives(id, at(100.0, 0.0), 0.5, 20.0);
    assert!(!town.went_round());
}

#[test]
fn a_car_that_parks_in_the_way_is_driven_round() {
    let mut town = Town::with_two_ways();
    town.bake(VehicleSpec::sedan());
    let id = town.add(Car::sedan(), GoTo::new(at(100.0, 0.0)));
    town.run(id, 1.0);
    town.add(Car::sedan().at(at(60.0, 0.0)).heading(FRAC_PI_2), Park);
    town.assert_arrives(id, at(100.0, 0.0), 0.5, 60.0);
    assert!(town.went_round());
}

#[test]
fn a_goal_that_is_taken_is_waited_for() {
    let mut town = Town::new();
    let squatter = town.add(Car::sedan().at(at(40.0, 0.0)), Park);
    let id = town.add(Car::sedan(), GoTo::new(at(40.0, 0.0)));
    assert_eq!(town.run(id, 60.0), Status::Blocked);
    town.fleet.despawn(squatter, &mut town.world).unwrap();
    (0..12).for_each(|_| _ = town.run(id, 2.0));
    town.assert_arrives(id, at(40.0, 0.0), 0.5, 10.0);
}

#[test]
fn each_size_of_car_takes_the_shortest_way_that_it_fits() {
    for (spec, goes_round) in [(VehicleSpec::kart(), false), (VehicleSpec::truck(), true)] {
        let mut town = Town::new();
        for [x0, z0, x1, z1] in
            [[20.0, -60.0, 60.0, -1.9], [42.0, -1.9, 60.0, 13.0], [20.0, 1.9, 38.2, 16.8], [20.0, 16.8, 60.0, 35.0]]
        {
            town.block(x0, z0, x1, z1);
        }
        town.bake(VehicleSpec::truck());
        town.bake(VehicleSpec::kart());
        let id = town.add(Car::new(spec), GoTo::new(at(80.0, 15.0)));
        town.assert_arrives(id, at(80.0, 15.0), 0.5, 40.0);
        assert_eq!(town.went_round(), goes_round);
    }
}

#[test]
fn it_keeps_out_of_costly_and_closed_areas() {
    let outline = [at(30.0, -15.0), at(60.0, -15.0), at(60.0, 15.0), at(30.0, 15.0)];
    for area in [NavArea::new(outline, 10.0), NavArea::closed(outline)] {
        let mut town = Town::new();
        town.bake(VehicleSpec::sedan());
        let mesh = town.fleet.bake_navmesh_with_areas(&town.world, VehicleSpec::sedan(), [area.unwrap()]).unwrap();
        let id = town.add(Car::sedan(), GoTo::new(at(90.0, 0.0)).with_navmesh(mesh));
        town.assert_arrives(id, at(90.0, 0.0), 0.5, 15.0);
        assert!(town.track.iter().all(|point| (point.x - 45.0).abs() > 15.0 || point.z.abs() > 15.0));
    }
}

#[test]
fn it_drives_from_under_a_deck_onto_it() {
    let mut town = Town::new();
    let deck = [[0.0, 5.0, -15.0], [40.0, 5.0, -15.0], [40.0, 5.0, 15.0], [0.0, 5.0, 15.0]];
    let ramp = [[40.0, 5.0, -4.0], [80.0, 0.0, -4.0], [80.0, 0.0, 4.0], [40.0, 5.0, 4.0]];
    for quad in [deck, ramp] {
        let corners = quad.map(Vector::from).to_vec();
        town.solids
            .push(town.world.colliders.insert(ColliderBuilder::trimesh(corners, vec![[0, 2, 1], [0, 3, 2]]).unwrap()));
    }
    town.bake(VehicleSpec::sedan());
    let id = town.add(Car::sedan().at(at(20.0, 0.0)), GoTo::new([20.0, 5.0, 0.0]));
    town.assert_arrives(id, [20.0, 5.0, 0.0], 0.5, 30.0);
}

#[test]
fn it_says_why_a_goal_is_out_of_reach_and_goes_when_that_ends() {
    let mut town = Town::new();
    let gate = town.block(49.0, -10.0, 50.0, 10.0);
    for [x0, z0, x1, z1] in [[49.0, -11.0, 71.0, -10.0], [49.0, 10.0, 71.0, 11.0], [70.0, -10.0, 71.0, 10.0]] {
        town.block(x0, z0, x1, z1);
    }
    town.block(10.0, 20.0, 30.0, 40.0);
    town.bake(VehicleSpec::sedan());
    let id = town.add(Car::sedan(), GoTo::new(at(20.0, 30.0)));
    assert_eq!(town.run(id, 1.0), Status::Unreachable(Unreachable::GoalOffMesh));
    town.fleet.driver_mut(id).unwrap().set_behavior(GoTo::new(at(60.0, 0.0)));
    assert_eq!(town.run(id, 1.0), Status::Unreachable(Unreachable::NoConnection));
    assert!(town.position(id).coords.norm() < 0.1);

    town.fleet.driver_mut(id).unwrap().set_behavior(GoTo::new(at(56.0, 0.0)).or_nearest());
    assert_eq!(town.run(id, 20.0), Status::Unreachable(Unreachable::NoConnection));
    assert!(town.position(id).x > 43.0);
    town.world.remove_collider(gate);
    town.assert_arrives(id, at(56.0, 0.0), 0.5, 10.0);
}

#[test]
fn a_solid_base_is_reached_by_a_wide_tolerance() {
    for stops in [true, false] {
        let mut town = Town::new();
        town.block(54.0, -6.0, 66.0, 6.0);
        town.bake(VehicleSpec::sedan());
        let orders = GoTo::new(at(60.0, 0.0)).with_tolerance(12.0).unwrap();
        let id = town.add(Car::sedan(), if stops { orders } else { orders.without_stopping() });
        town.assert_arrives(id, at(60.0, 0.0), 12.0, 15.0);
        assert_eq!(town.fleet.driver(id).unwrap().state().speed() < 0.2, stops);
    }
}

#[test]
fn it_parks_between_two_cars() {
    let mut town = Town::new();
    town.block(-20.0, 1.3, 20.0, 2.0);
    for x in [-5.0, 5.0] {
        town.add(Car::sedan().at(at(x, 0.0)), Park);
    }
    let orders = GoTo::new(at(0.0, 0.0)).with_heading(0.0).with_tolerance(0.2).unwrap();
    let id = town.add(Car::sedan().at(at(10.0, -4.0)).heading(PI), orders.with_heading_tolerance(0.05).unwrap());
    town.assert_arrives(id, at(0.0, 0.0), 0.2, 40.0);
    assert!(town.fleet.driver(id).unwrap().state().forward().x > 0.05_f32.cos());
}

#[test]
fn it_catches_up_with_a_car_that_moves_and_notices_when_it_goes() {
    let mut town = Town::with_two_ways();
    town.bake(VehicleSpec::sedan());
    let path = Path::new([at(80.0, -40.0), at(80.0, 45.0), at(30.0, 45.0)]).unwrap();
    let quarry = town.add(Car::sedan().at(at(80.0, -40.0)).heading(-FRAC_PI_2), FollowPath::new(path));
    let id = town.add(Car::sedan(), GoTo::new(quarry));
    assert_eq!(town.run(id, 40.0), Status::Arrived);
    assert!((town.position(id) - town.position(quarry)).norm() < 5.2);
    town.fleet.despawn(quarry, &mut town.world).unwrap();
    assert_eq!(town.run(id, 0.1), Status::Unreachable(Unreachable::TargetGone));
}

#[test]
fn a_goal_that_is_moved_at_every_tick_is_followed_without_stopping() {
    let mut town = Town::new();
    let id = town.add(Car::sedan().at(at(-30.0, 0.0)), GoTo::new(at(20.0, 0.0)));
    for tick in 0..600 {
        let driver = town.fleet.driver_mut(id).unwrap();
        assert!(tick < 120 || driver.state().speed() > 3.0, "at tick {tick}");
        let goal = at(20.0 + tick as f32 / 7.0, tick as f32 / 20.0);
        driver.behavior_mut().downcast_mut::<GoTo>().unwrap().set_target(goal);
        town.run(id, 0.02);
    }
    town.assert_arrives(id, at(20.0 + 599.0 / 7.0, 599.0 / 20.0), 0.5, 15.0);
}

#[test]
fn nonsense_is_refused() {
    assert!(GoTo::new(at(0.0, 0.0)).with_tolerance(f32::NAN).is_err());
    for orders in
        [GoTo::new(at(f32::NAN, 0.0)), GoTo::new(at(1.0e20, 0.0)), GoTo::new(at(9.0, 0.0)).with_heading(f32::NAN)]
    {
        let mut town = Town::new();
        let id = town.add(Car::sedan(), orders);
        assert_eq!(town.run(id, 0.1), Status::Faulted(Fault::BadIntent));
    }
}

#[test]
fn random_trips_among_blocks_end_at_the_goal_untouched() {
    for seed in 0..9 {
        let (mut town, mut rng) = (Town::new(), fastrand::Rng::with_seed(seed));
        for cell in 0..12 {
            let (x, z) = (10.0 + 22.0 * (cell % 4) as f32, -35.0 + 24.0 * (cell / 4) as f32);
            let mut size = || 1.0 + 6.0 * rng.f32();
            town.block(x + 7.0 - size(), z + 7.0 - size(), x + 7.0 + size(), z + 7.0 + size());
        }
        let spec = [VehicleSpec::sedan(), VehicleSpec::truck(), VehicleSpec::kart()][seed as usize % 3];
        town.bake(spec);
        let (start, goal) = (at(2.0, 60.0 * rng.f32() - 30.0), at(98.0, 60.0 * rng.f32() - 30.0));
        let orders = if seed % 2 == 0 { GoTo::new(goal) } else { GoTo::new(goal).with_heading(TAU * rng.f32()) };
        let id = town.add(Car::new(spec).at(start).heading(TAU * rng.f32()), orders);
        town.assert_arrives(id, goal, 0.5, 60.0);
    }
}

#[test]
fn a_goal_that_is_turned_on_the_way_or_after_arrival_is_parked_at() {
    let mut town = Town::new();
    let id = town.add(Car::sedan(), GoTo::new(at(50.0, 0.0)).with_heading(0.0));
    town.run(id, 2.0);
    for heading in [FRAC_PI_2, PI] {
        town.fleet.driver_mut(id).unwrap().behavior_mut().downcast_mut::<GoTo>().unwrap().set_heading(Some(heading));
        assert_eq!(town.run(id, 40.0), Status::Arrived);
        let forward = town.fleet.driver(id).unwrap().state().forward();
        assert!(forward.angle(&wheelman::Up::Y.direction(heading)) < 0.1, "{forward}");
    }
}

#[test]
fn a_tower_is_allowed_only_if_a_truck_can_still_turn_through() {
    let mut allowed = 0;
    for lane in [4.0, 5.0, 8.0] {
        let mut town = Town::new();
        town.bake(VehicleSpec::truck());
        // Built in the same tick as the question.
        town.block(20.0, lane - 60.0, 24.0, 60.0);
        let tower = wheelman::Bounds::new([24.0 + lane, 0.0, -60.0], [28.0 + lane, 3.0, -30.0]);
        let (start, goal) = (at(0.0, -45.0), at(60.0, -20.0));
        if !town.fleet.would_cut_off(&town.world, tower, [start], goal) {
            town.block(24.0 + lane, -60.0, 28.0 + lane, -30.0);
            let id = town.add(Car::truck().at(start), GoTo::new(goal).with_tolerance(4.0).unwrap());
            assert_eq!(town.run(id, 90.0), Status::Arrived, "in a lane of {lane} m");
            allowed += 1;
        }
    }
    assert_eq!(allowed, 1);
}

#[test]
fn a_site_is_free_unless_a_car_is_on_it_or_too_near_to_stop() {
    let mut town = Town::new();
    let id = town.add(Car::sedan().speed(12.0), GoTo::new(at(110.0, 0.0)));
    town.run(id, 4.0);
    let here = town.position(id).x;
    let is_free = |x: f32, z: f32| {
        town.fleet.is_free_of_cars(wheelman::Bounds::new(at(here + x, z), [here + x + 2.0, 3.0, z + 2.0]))
    };
    assert_eq!(
        [(0.0, 0.0), (10.0, 0.0), (45.0, 0.0), (10.0, 4.0), (-8.0, 0.0)].map(|(x, z)| is_free(x, z)),
        [false, false, true, true, true]
    );
}
