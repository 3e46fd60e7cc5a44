//! Baking, routes, re-baking and watching. Set `RAYON_NUM_THREADS=1` for figures on one core.

mod town;

use std::hint::black_box;
use std::time::{Duration, Instant};

use wheelman::navmesh::{Level, NavMesh};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Classifier, LevelWatcher};
use wheelman::{Bounds, VehicleSpec};

const SIDES: [f32; 2] = [500.0, 2000.0];
const RUNS: usize = 3;
const TICK_WORK: u32 = 20_000;

fn bake(level: &Level) -> NavMesh {
    NavMesh::bake(level, VehicleSpec::sedan()).expect("a bake")
}

/// Prints the best of several runs, each of which is the mean of `calls`.
fn time<T>(name: &str, calls: u32, mut work: impl FnMut() -> T) {
    let mut run = |_| {
        let began = Instant::now();
        (0..calls).for_each(|_| drop(black_box(work())));
        began.elapsed() / calls
    };
    println!("{name}: {:.1?}", (0..RUNS).map(&mut run).min().unwrap_or_default());
}

fn baking() {
    let mut field = Level::new();
    field.add_box(Bounds::new([0.0, -1.0, 0.0], [2000.0, 0.0, 2000.0])).expect("a field");
    time("baking 2000 m of empty ground", 1, || bake(&field));
    for side in SIDES {
        let (level, mut mesh) = (town::town(side).expect("a town"), None);
        time(&format!("baking a {side} m town"), 1, || {
            mesh = None;
            mesh = Some(bake(&level));
        });
        let mesh = mesh.expect("a mesh");
        let trips = town::trips(&mesh, 256);
        let mut next = trips.iter().cycle();
        time("a route in it", trips.len() as u32, || next.next().map(|&[from, to]| mesh.route(from, to)));
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .filter_map(|line| line.strip_prefix("VmHWM:"))
        .for_each(|peak| println!("peak memory: {}", peak.trim()));
}

/// Twenty towers built at once.
fn rebaking() {
    let mut level = town::town(SIDES[0]).expect("a town");
    let before = bake(&level);
    for [at, _] in town::trips(&before, 20) {
        level.add_box(Bounds::new(at, [at.x + 2.0, 5.0, at.z + 2.0])).expect("a tower");
    }
    // Every run does the same work in each tick, so a tick's best time leaves out the machine's own pauses.
    let mut ticks = Vec::new();
    time("baking in 20 towers", 3, || {
        let mut mesh = before.clone();
        for tick in 0.. {
            let start = Instant::now();
            black_box(mesh.update(&level, &mut { TICK_WORK }));
            ticks.resize(ticks.len().max(tick + 1), Duration::MAX);
            ticks[tick] = ticks[tick].min(start.elapsed());
            if mesh.is_current() {
                break;
            }
        }
    });
    if let Some(worst) = ticks.iter().max() {
        println!("{} ticks of {TICK_WORK} units, the worst {worst:?}", ticks.len());
    }
}

fn watching() {
    let mut world = PhysicsWorld::new();
    for i in 0..100_000 {
        let place = Vector::new((i % 400) as f32 * 5.0, 0.0, (i / 400) as f32 * 5.0);
        world.colliders.insert(ColliderBuilder::cuboid(1.0, 1.0, 1.0).translation(place));
    }
    let mut watcher = LevelWatcher::new(&world, Classifier::default());
    time("watching 100,000 idle colliders", 10_000, || watcher.update(&world, &mut { TICK_WORK }));
}

fn main() {
    baking();
    rebaking();
    watching();
}
