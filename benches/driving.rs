//! The drivers' part of a tick, for the core, avoidance, routes and manoeuvres, at the usual size and at ten times it.
//! It prints the mean and the worst tick. Rapier's time is left out.
//! Set `RAYON_NUM_THREADS=1` for figures on one core.

#[path = "town/solids.rs"]
mod town;

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::time::{Duration, Instant};

use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Avoidance, Behavior, Bounds, FollowPath, GoTo, Path, Point, Result, Up, Vector, VehicleSpec};

/// In m/s.
const TOWN_SPEED: f32 = 10.0;
const RUNS: usize = 5;
const CARS_IN_A_KNOT: u16 = 16;

#[derive(Default)]
struct Stage {
    world: PhysicsWorld,
    fleet: Fleet,
}

impl Stage {
    fn plain() -> Self {
        let mut stage = Self::default();
        stage.build(Bounds::new([-100.0, -1.0, -100.0], [1500.0, 0.0, 1500.0]));
        stage
    }

    fn build(&mut self, solid: Bounds) {
        let half = (solid.max() - solid.min()) / 2.0;
        let collider = ColliderBuilder::cuboid(half.x, half.y, half.z).translation((solid.min().coords + half).into());
        self.world.colliders.insert(collider);
    }

    fn add(&mut self, car: Car, orders: impl Behavior) -> Result<()> {
        let id = self.fleet.add(car.spawn(&mut self.world)?, orders);
        self.fleet.driver_mut(id)?.tuning_mut().set_max_speed(TOWN_SPEED)
    }
}

/// Cars on winding lanes, with avoidance off.
fn core(cars: u16) -> Result<Stage> {
    const CARS_IN_A_LANE: u16 = 20;
    let mut stage = Stage::plain();
    for lane in 0..cars / CARS_IN_A_LANE {
        let point = |x: f32| Point::new(x, 0.0, 10.0 * f32::from(lane) + 3.0 * (TAU * x / 80.0).cos());
        let path = Path::new((0..200_u8).map(|i| point(5.0 * f32::from(i))))?;
        for place in 0..CARS_IN_A_LANE {
            stage.add(
                Car::sedan().at(point(40.0 * f32::from(place))).speed(TOWN_SPEED),
                FollowPath::new(path.clone()),
            )?;
        }
    }
    stage.fleet.iter_mut().for_each(|driver| *driver.avoidance_mut() = Avoidance::off());
    Ok(stage)
}

/// Rings of cars that all cross at the middle.
fn avoidance(cars: u16) -> Result<Stage> {
    let mut stage = Stage::plain();
    for car in 0..cars {
        let middle = Point::new(120.0 * f32::from(car / CARS_IN_A_KNOT), 0.0, 0.0);
        let heading = TAU * f32::from(car % CARS_IN_A_KNOT) / f32::from(CARS_IN_A_KNOT);
        let [from, to] = [-35.0, 35.0].map(|reach| middle + Up::Y.direction(heading) * reach);
        stage.add(Car::sedan().at(from).heading(heading), FollowPath::new(Path::new([from, to])?))?;
    }
    Ok(stage)
}

/// Cars at a town's crossings, all given goals across it at once.
fn routes(cars: u16) -> Result<Stage> {
    const STREETS: u16 = 10;
    let mut stage = Stage::default();
    town::solids(town::PLOT * f32::from(STREETS + 1)).into_iter().for_each(|solid| stage.build(solid));
    stage.fleet.bake_navmesh(&stage.world, VehicleSpec::sedan())?;
    let crossing = |i: u16| Point::new(f32::from(1 + i % STREETS), 0.0, f32::from(1 + i / STREETS)) * town::PLOT;
    let mut places: Vec<_> = (0..STREETS * STREETS).map(|i| crossing(i) - Vector::new(0.0, 0.0, 0.5)).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut places);
    for (&from, &to) in places.iter().zip(places.iter().rev()).take(cars.into()) {
        stage.add(Car::sedan().at(from), GoTo::new(to + Vector::x() * 15.0))?;
    }
    Ok(stage)
}

/// Cars that each reverse into a walled bay of their own, from headings all round.
fn manoeuvres(cars: u16) -> Result<Stage> {
    let mut stage = Stage::plain();
    for car in 0..cars {
        let x = 35.0 * f32::from(car);
        for [west, north, east, south] in [[-2.0, 0.0, -1.7, 6.0], [1.7, 0.0, 2.0, 6.0], [-2.0, 6.0, 2.0, 6.3]] {
            stage.build(Bounds::new([x + west, 0.0, north], [x + east, 2.0, south]));
        }
        let start = Car::sedan().at([x - 8.0, 0.0, -6.0]).heading(0.45 * PI * f32::from(car));
        stage.add(start, GoTo::new([x, 0.0, 3.0]).with_heading(FRAC_PI_2))?;
    }
    Ok(stage)
}

/// Returns the mean tick, and lowers each of `best` to this run's time for that tick.
fn run(Stage { mut world, mut fleet }: Stage, best: &mut [Duration]) -> Result<()> {
    // Queries see nothing before the first step.
    world.step();
    for best in best.iter_mut() {
        let began = Instant::now();
        fleet.decide(&world)?;
        fleet.apply(&mut world);
        *best = began.elapsed().min(*best);
        fleet.update_vehicles(&mut world);
        world.step();
    }
    Ok(())
}

fn main() -> Result<()> {
    type Scene = fn(u16) -> Result<Stage>;
    let scenes: [(&str, Scene, u16, usize); 4] = [
        ("core", core, 100, 60),
        ("avoidance", avoidance, CARS_IN_A_KNOT, 480),
        ("routes", routes, 10, 240),
        ("manoeuvres", manoeuvres, 4, 300),
    ];
    for (name, scene, usual, ticks) in scenes {
        for cars in [usual, 10 * usual] {
            // Every run does the same work in each tick, so a tick's best time leaves out the machine's own pauses.
            let mut best = vec![Duration::MAX; ticks];
            (0..RUNS).try_for_each(|_| run(scene(cars)?, &mut best))?;
            let mean = best.iter().sum::<Duration>() / ticks as u32;
            if let Some((tick, worst)) = best.iter().enumerate().max_by_key(|it| it.1) {
                println!("{name}, {cars} cars: mean {mean:.1?}, worst {worst:.1?} at tick {tick}");
            }
        }
    }
    Ok(())
}
