//! Routes in wheelman and in landmass, on the same polygons and trips.

#[path = "../../town/mod.rs"]
mod town;

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use landmass::{
    Archipelago, ArchipelagoOptions, FromAgentRadius, Island, NavigationMesh, PathStep, PermittedAnimationLinks,
    PointSampleDistance3d, Transform, Vec3, XYZ,
};
use wheelman::navmesh::NavMesh;
use wheelman::{Point, VehicleSpec};

const TRIPS: u64 = 200;
const RUNS: usize = 15;

/// landmass is given whole cells, since it takes a straight corner with a rounding error for a concave one.
fn cell() -> f32 {
    wheelman::navmesh::BakeSettings::from(VehicleSpec::sedan()).cell_size()
}

fn z_up(point: Point) -> Vec3 {
    Vec3::new(point.x, -point.z, point.y) / cell()
}

/// The mesh as one island, since landmass links many small ones slowly.
fn archipelago(mesh: &NavMesh) -> Result<Archipelago<XYZ>, Box<dyn Error>> {
    let (mut vertices, mut known) = (Vec::new(), HashMap::new());
    let mut index = |&point: &Point| {
        *known.entry(z_up(point).round().as_ivec3()).or_insert_with(|| {
            vertices.push(z_up(point).round());
            vertices.len() - 1
        })
    };
    let streets = mesh.polygons().filter(|polygon| polygon.outline()[0].y < 1.0);
    let polygons: Vec<Vec<_>> = streets.map(|polygon| polygon.outline().iter().map(&mut index).collect()).collect();
    let mesh = NavigationMesh { vertices, polygon_type_indices: vec![0; polygons.len()], polygons, height_mesh: None };
    let mut archipelago = Archipelago::new(ArchipelagoOptions::from_agent_radius(1.0));
    archipelago.add_island(Island::new(Transform::default(), Arc::new(mesh.validate()?)));
    archipelago.update(0.0);
    Ok(archipelago)
}

fn peer_length(archipelago: &Archipelago<XYZ>, trip: [Point; 2]) -> Option<f32> {
    let reach = PointSampleDistance3d::from_agent_radius(1.0);
    let [from, to] = trip.map(|point| archipelago.sample_point(z_up(point), &reach).ok());
    let steps = archipelago.find_path(&from?, &to?, &HashMap::new(), PermittedAnimationLinks::All).ok()?;
    let points = steps.iter().filter_map(|step| if let PathStep::Waypoint(point) = step { Some(*point) } else { None });
    Some(points.fold((z_up(trip[0]), 0.0), |(last, length), point| (point, length + cell() * point.distance(last))).1)
}

/// Each trip counts with its best time, which leaves out the machine's own pauses.
fn report(name: &str, trips: &[[Point; 2]], length: impl Fn([Point; 2]) -> Option<f32>) {
    let time = |&trip: &[Point; 2]| {
        let start = Instant::now();
        std::hint::black_box(length(trip));
        start.elapsed()
    };
    let mut best = vec![Duration::MAX; trips.len()];
    for _ in 0..RUNS {
        best.iter_mut().zip(trips).for_each(|(best, trip)| *best = time(trip).min(*best));
    }
    let lengths: Vec<_> = trips.iter().filter_map(|&trip| length(trip)).collect();
    let (each, mean) =
        (best.iter().sum::<Duration>() / TRIPS as u32, lengths.iter().sum::<f32>() / lengths.len() as f32);
    println!("  {name:9}{each:9.1?} a route, {} of {TRIPS} found, {mean:.1} m on average", lengths.len());
}

fn main() -> Result<(), Box<dyn Error>> {
    for side in [500.0, 2000.0] {
        let mesh = NavMesh::bake(&town::town(side)?, VehicleSpec::sedan())?;
        let (peer, trips) = (archipelago(&mesh)?, town::trips(&mesh, TRIPS));
        println!("town of {side} m");
        report("wheelman", &trips, |[from, to]| mesh.route(from, to).ok().map(|route| route.length()));
        report("landmass", &trips, |trip| peer_length(&peer, trip));
    }
    Ok(())
}
