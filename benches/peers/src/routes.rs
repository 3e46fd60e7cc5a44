//! Routes in wheelman and in landmass, on the same polygons and trips.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use landmass::{Archipelago, FromAgentRadius, PathStep, PermittedAnimationLinks, PointSampleDistance3d, XYZ};
use wheelman::navmesh::NavMesh;
use wheelman::{Point, VehicleSpec};

use crate::peer::{archipelago, cell, z_up};
use crate::{Result, town};

const TRIPS: u64 = 200;
const RUNS: usize = 15;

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

pub fn compare() -> Result<()> {
    for side in [500.0, 2000.0] {
        let mesh = NavMesh::bake(&town::town(side)?, VehicleSpec::sedan())?;
        let (peer, trips) = (archipelago(&mesh, 1.0)?, town::trips(&mesh, TRIPS));
        println!("town of {side} m");
        report("wheelman", &trips, |[from, to]| mesh.route(from, to).ok().map(|route| route.length()));
        report("landmass", &trips, |trip| peer_length(&peer, trip));
    }
    Ok(())
}
