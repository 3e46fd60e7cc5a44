//! Baking, routes, re-baking and watching. Set `RAYON_NUM_THREADS=1` for figures on one core.

mod town;

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use wheelman::navmesh::{Level, NavMesh};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Classifier, LevelWatcher};
use wheelman::{Bounds, VehicleSpec};

const SIDES: [f32; 2] = [500.0, 2000.0];
const TICK_WORK: u32 = 20_000;

fn bake(level: &Level) -> NavMesh {
    NavMesh::bake(level, VehicleSpec::sedan()).expect("a bake")
}

fn baking(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("bake");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let mut field = Level::new();
    field.add_box(Bounds::new([0.0, -1.0, 0.0], [2000.0, 0.0, 2000.0])).expect("a field");
    group.bench_function("empty 2000 m", |bencher| bencher.iter(|| bake(&field)));
    for side in SIDES {
        let level = town::town(side).expect("a town");
        group.bench_function(format!("town {side} m"), |bencher| bencher.iter(|| bake(&level)));
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .filter_map(|line| line.strip_prefix("VmHWM:"))
        .for_each(|peak| println!("peak memory: {}", peak.trim()));
}

fn routes(criterion: &mut Criterion) {
    for side in SIDES {
        let town = std::cell::LazyCell::new(|| {
            let mesh = bake(&town::town(side).expect("a town"));
            (town::trips(&mesh, 256), mesh)
        });
        criterion.bench_function(&format!("route/town {side} m"), |bencher| {
            let (mut trips, mesh) = (town.0.iter().cycle(), &town.1);
            bencher.iter(|| trips.next().map(|&[from, to]| mesh.route(from, to)));
        });
    }
}

/// Twenty towers built at once.
fn rebaking(criterion: &mut Criterion) {
    let mut level = town::town(SIDES[0]).expect("a town");
    let before = bake(&level);
    for [at, _] in town::trips(&before, 20) {
        level.add_box(Bounds::new(at, [at.x + 2.0, 5.0, at.z + 2.0])).expect("a tower");
    }
    // Every run does the same work in each tick, so a tick's best time leaves out the machine's own pauses.
    let mut ticks = Vec::new();
    criterion.benchmark_group("rebake").sample_size(10).bench_function("20 towers", |bencher| {
        bencher.iter(|| {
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
    });
    if let Some(worst) = ticks.iter().max() {
        println!("{} ticks of {TICK_WORK} units, the worst {worst:?}", ticks.len());
    }
}

fn watching(criterion: &mut Criterion) {
    let mut world = PhysicsWorld::new();
    for i in 0..100_000 {
        let place = Vector::new((i % 400) as f32 * 5.0, 0.0, (i / 400) as f32 * 5.0);
        world.colliders.insert(ColliderBuilder::cuboid(1.0, 1.0, 1.0).translation(place));
    }
    let mut watcher = LevelWatcher::new(&world, Classifier::default());
    criterion
        .bench_function("watch/100000 idle", |bencher| bencher.iter(|| watcher.update(&world, &mut { TICK_WORK })));
}

criterion_group!(benches, baking, routes, rebaking, watching);
criterion_main!(benches);
