//! Laps of real circuits beside those of an ideal point mass, and a race of sixteen on each.
//!
//!     git clone https://github.com/TUMFTM/racetrack-database
//!     cargo bench --features racing --bench laps -- racetrack-database [CIRCUIT...]
//!
//! The data is TU Munich's, from OpenStreetMap. A sedan follows each centre line, and races on a line of its own. The
//! point has the sedan's grip, engine, brakes and drag, and goes round the centre line and the published racing line.

use std::path::PathBuf;

use wheelman::racing::RacingLine;
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{Behavior, EventKind, FollowPath, Path, Race, Result, VehicleSpec, VehicleState};

const CIRCUITS: [&str; 10] =
    ["Budapest", "Hockenheim", "IMS", "Monza", "Norisring", "Shanghai", "Silverstone", "Spa", "Suzuka", "Zandvoort"];
const FIELD: usize = 16;
/// In m/s².
const GRAVITY: f32 = 9.81;
/// The point's speed is worked out this many times between two waypoints.
const REFINEMENT: u8 = 10;
/// In seconds.
const LONGEST_RUN: f64 = 900.0;

/// The seconds of a flying lap, with cornering and pedals sharing one circle of grip.
fn ideal(line: &Path, spec: &VehicleSpec) -> f32 {
    let at = |index: usize| line.waypoints()[index % line.waypoints().len()].position();
    let bend = |index: usize| {
        let (a, b) = (at(index + 1) - at(index), at(index + 2) - at(index + 1));
        2.0 * a.cross(&b).y / (a.norm() * b.norm() * (a + b).norm())
    };
    let refined = |index: usize| {
        let (from, to, metres) = (bend(index), bend(index + 1), (at(index + 2) - at(index + 1)).norm());
        let shares = (0..REFINEMENT).map(|step| f32::from(step) / f32::from(REFINEMENT));
        shares.map(move |share| ((from + share * (to - from)).abs(), metres / f32::from(REFINEMENT)))
    };
    let (curvatures, lengths): (Vec<f32>, Vec<f32>) = (0..line.waypoints().len()).flat_map(refined).unzip();
    let (grip, count) = (spec.grip() * GRAVITY, lengths.len());
    let mut speeds: Vec<_> =
        curvatures.iter().map(|curvature| (grip / curvature).sqrt().min(spec.top_speed())).collect();
    let spare = |speed: f32, index: usize| (grip.powi(2) - (speed.powi(2) * curvatures[index]).powi(2)).max(0.0).sqrt();
    let drag = |speed: f32| spec.drag() * speed.powi(2) / spec.mass();
    // Twice round, so that the start is taken at speed.
    let steps = || (0..2 * count).map(|step| (step % count, (step + 1) % count));
    for (here, next) in steps() {
        let speed = speeds[here];
        let gain = (spec.drive_force(speed) / spec.mass()).min(spare(speed, here)) - drag(speed);
        speeds[next] = speeds[next].min((speed.powi(2) + 2.0 * gain * lengths[here]).sqrt());
    }
    for (here, next) in steps().rev() {
        let speed = speeds[next];
        let loss = (spec.brake_force() / spec.mass()).min(spare(speed, next)) + drag(speed);
        speeds[here] = speeds[here].min((speed.powi(2) + 2.0 * loss * lengths[here]).sqrt());
    }
    lengths.iter().zip(speeds).map(|(length, speed)| length / speed).sum()
}

/// The time of the last car's second lap, and in how many steps cars touched.
fn drive(grid: impl IntoIterator<Item = VehicleState>, orders: impl Behavior + Clone) -> Result<(f32, u32)> {
    let (mut world, mut fleet) = (PhysicsWorld::new(), Fleet::new());
    world.colliders.insert(ColliderBuilder::cuboid(5000.0, 1.0, 5000.0).translation(Vector::NEG_Y));
    for slot in grid {
        fleet.add(Car::sedan().in_state(slot).spawn(&mut world)?, orders.clone());
    }
    let (mut lap, mut touches) = (f32::NAN, 0);
    while fleet.time() < LONGEST_RUN {
        fleet.drive(&mut world)?;
        world.step();
        touches += u32::from(world.contact_pairs().any(|pair| pair.has_any_active_contact()));
        for event in fleet.events() {
            if let EventKind::Lap { laps: 2, seconds, .. } = event.kind() {
                lap = seconds;
            }
        }
        if fleet.iter().all(|driver| driver.progress().is_some_and(|progress| progress.laps() >= 2)) {
            break;
        }
    }
    Ok((lap, touches))
}

fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let Some((folder, names)) = words.split_first() else {
        println!("Name a clone of https://github.com/TUMFTM/racetrack-database");
        return Ok(());
    };
    let names = if names.is_empty() { CIRCUITS.map(String::from).into() } else { names.to_vec() };
    let (spec, mut sums) = (VehicleSpec::sedan(), [0.0; 2]);
    println!("circuit      centre line  racing line  steps with a contact among {FIELD}");
    for name in &names {
        let load =
            |kind: &str| Path::load(PathBuf::from_iter([folder, kind, &format!("{name}.csv")])).map(Path::looped);
        let (track, published) = (load("tracks")?, load("racelines")?);
        let line = RacingLine::new(&track, &spec)?;
        let (centre, _) = drive(line.grid(1, &spec), FollowPath::new(track.clone()))?;
        let (racing, _) = drive(line.grid(1, &spec), Race::new(&line))?;
        let (_, touches) = drive(line.grid(FIELD, &spec), Race::new(&line))?;
        let ratios = [centre / ideal(&track, &spec), racing / ideal(&published, &spec)];
        sums = [sums[0] + ratios[0], sums[1] + ratios[1]];
        println!("{name:12} {:11.3}  {:11.3}  {touches:5}", ratios[0], ratios[1]);
    }
    let [centre, racing] = sums.map(|sum| sum / names.len() as f32);
    println!("mean         {centre:11.3}  {racing:11.3}");
    Ok(())
}
