//! Eight cars race on a figure of eight with a bridge, the quickest from the back. There are a shortcut, boost pads, a
//! patch of oil and a pit stop.

use std::f32::consts::TAU;

use wheelman::racing::{Branch, RacingLine, Spot, Standings};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Vector};
use wheelman::rapier::{Car, Fleet};
use wheelman::{EventKind, Path, Point, Race, Racer, Up, VehicleSpec};
use wheelman_sandbox::Show;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const NAMES: [&str; 8] = ["Ash", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Rowan"];
const LAPS: u32 = 6;
const POINTS: u32 = 500;
/// In seconds.
const START: f64 = 3.0;
const PIT_STOP: f32 = 2.5;
/// In m/s.
const PIT_LIMIT: f32 = 22.0;
const BOOST: f32 = 6.0;

/// The middle of the road, a `share` of the way round. It is level but where it crosses itself.
fn centre(share: f32) -> Point {
    let angle = TAU * (share + 0.03);
    let height = 7.0 * (-((angle.rem_euclid(TAU) - 0.5 * TAU) / 0.25).powi(2)).exp();
    Point::new(420.0 * angle.sin(), height, 130.0 * (2.0 * angle).sin() + 35.0 * (5.0 * angle).sin())
}

/// The point `metres` to the left of it.
fn beside(share: f32, metres: f32) -> Point {
    let heading = Up::Y.heading(centre(share + 0.001) - centre(share - 0.001));
    centre(share) + Up::Y.direction(heading + 0.25 * TAU) * metres
}

fn bridge() -> Outcome<ColliderBuilder> {
    let edges = |index: u32| [-9.0, 9.0].map(|side| Vector::from(beside(0.35 + 0.002 * index as f32, side).coords));
    let quad = |index: u32| [[0, 2, 1], [2, 3, 1]].map(|corners| corners.map(|corner| 2 * index + corner));
    Ok(ColliderBuilder::trimesh((0..=120).flat_map(edges).collect(), (0..120).flat_map(quad).collect())?)
}

fn circuit() -> Outcome<RacingLine> {
    let track = Path::new((0..POINTS).map(|index| centre(index as f32 / POINTS as f32)))?.with_width(13.0)?.looped();
    // It eases away from the road, towards a straight line between its ends.
    let cutting = |part: f32| {
        let (road, straight) = (centre(0.54 + 0.18 * part), centre(0.54).lerp(&centre(0.72), part));
        road.lerp(&straight, 0.4 * (0.5 * TAU * part).sin())
    };
    let shortcut = Path::new((0..=30).map(|index| cutting(index as f32 / 30.0)))?.with_width(9.0)?;
    let lane = (0..=6).map(|index| beside(0.05 + 0.008 * index as f32, -17.0));
    let pits = Path::new([centre(0.02)].into_iter().chain(lane).chain([centre(0.13)]))?.with_width(10.0)?;
    Ok(RacingLine::new(&track, &VehicleSpec::sedan())?
        .with_branch(&Branch::new(shortcut).with_least_skill(0.7)?.with_chance(0.6)?)?
        .with_branch(&Branch::pit_lane(&pits, PIT_LIMIT)?)?
        .with_checkpoints([0.25, 0.63, 0.8].map(centre))?)
}

fn main() -> Outcome {
    let (mut world, mut fleet, line) = (PhysicsWorld::new(), Fleet::new(), circuit()?);
    world.colliders.insert(ColliderBuilder::cuboid(600.0, 1.0, 300.0).translation(Vector::NEG_Y));
    world.colliders.insert(bridge()?);
    println!("{:.0} m, which a sedan should lap in {:.2} s", line.length(), line.lap_time());

    let pads = [Spot::new(beside(0.955, 3.5), 2.0, 0.5)?, Spot::new(beside(0.345, -3.0), 2.0, 0.5)?];
    let oil = Spot::new(line.point_at(0.87 * line.length()), 1.5, -1.0)?;
    let mut show = Show::new("race");
    for (place, (name, slot)) in NAMES.into_iter().zip(line.grid(NAMES.len(), &VehicleSpec::sedan())).enumerate() {
        let racer = Racer::default().with_skill(0.58 + 0.06 * place as f32)?.with_mistakes(0.3)?;
        let mut race = Race::new(&line).with_laps(LAPS).with_racer(racer).with_start(START);
        race.set_spots([pads[0], pads[1], oil]);
        show.name(fleet.add(Car::sedan().in_state(slot).spawn(&mut world)?, race), name);
    }

    let (mut standings, mut log) = (Standings::new(&line, LAPS), Log::default());
    standings.set_start(START);
    let (cars, mut is_on_pad) = (fleet.iter().map(|driver| driver.id()).collect::<Vec<_>>(), [false; NAMES.len()]);
    while fleet.iter().any(|driver| !driver.status().is_finished()) {
        standings.update(fleet.time(), fleet.iter().map(|driver| driver.state().position()).enumerate())?;
        fleet.drive(&mut world)?;
        world.step();
        show.frame(&mut world, &mut fleet);
        log.watch(&standings, &fleet);

        for (car, &id) in cars.iter().enumerate() {
            let at = fleet.driver(id)?.state().position();
            let touches = pads.iter().any(|pad| (pad.position() - at).norm() < pad.radius() + 1.0);
            if touches && !is_on_pad[car] {
                let body = &mut world.bodies[fleet.chassis(id)?];
                body.set_linvel(body.linvel() + BOOST * body.linvel().normalize_or_zero(), true);
                log.boosts[car] += 1;
            }
            is_on_pad[car] = touches;
            // Each has a pit of its own, and is told at the end of lap 1, 2 or 3 to come in next time round.
            let is_called = fleet.events().iter().any(|event| {
                event.driver() == id
                    && matches!(event.kind(), EventKind::Lap { laps, .. } if laps == 1 + car as u32 % 3)
            });
            if is_called && let Some(race) = fleet.driver_mut(id)?.behavior_mut().downcast_mut::<Race>() {
                race.pit(beside(0.06 + 0.004 * car as f32, -20.0), PIT_STOP)?;
            }
        }
    }
    log.print(&standings);
    Ok(())
}

#[derive(Default)]
struct Log {
    laps_shown: u32,
    boosts: [u32; NAMES.len()],
    /// The laps on which each took the shortcut, and its stops.
    shortcuts: [Vec<u32>; NAMES.len()],
    stops: [u32; NAMES.len()],
    /// For each pair, whether the first was last clear ahead of the second.
    leads: [[Option<bool>; NAMES.len()]; NAMES.len()],
    /// On the track, with neither car on a branch.
    passes: u32,
    /// For all cars together.
    ticks: u32,
    ticks_abreast: u32,
}

impl Log {
    fn watch(&mut self, standings: &Standings<usize>, fleet: &Fleet) {
        let (drivers, order, length) =
            (fleet.iter().collect::<Vec<_>>(), standings.order(), VehicleSpec::sedan().length());
        let branch = |car: usize| drivers[car].behavior().downcast_ref::<Race>().and_then(Race::branch);
        let racing = || order.iter().filter(|car| car.distance() > 0.0 && car.finish_time().is_none());
        for one in racing() {
            let (car, mut is_abreast) = (*one.car(), false);
            for other in racing().filter(|other| *other.car() != car) {
                let lead = (one.distance() - other.distance()) as f32;
                let is_on_track = branch(car).or(branch(*other.car())).is_none();
                is_abreast |= is_on_track && lead.abs() < length;
                let known = &mut self.leads[car][*other.car()];
                if !is_on_track {
                    *known = None;
                } else if lead.abs() > length {
                    self.passes += u32::from(known.replace(lead > 0.0) == Some(false) && lead > 0.0);
                }
            }
            (self.ticks, self.ticks_abreast) = (self.ticks + 1, self.ticks_abreast + u32::from(is_abreast));
            if branch(car) == Some(0) && self.shortcuts[car].last() != Some(&one.laps()) {
                self.shortcuts[car].push(one.laps());
            }
            let stops = fleet.events().iter().filter(|event| event.kind() == EventKind::PitStop);
            self.stops[car] += stops.filter(|event| event.driver() == drivers[car].id()).count() as u32;
        }
        if order.first().is_some_and(|leader| leader.laps() > self.laps_shown) {
            self.laps_shown += 1;
            let names: Vec<_> = order.iter().map(|car| NAMES[*car.car()]).collect();
            println!("Lap {}: {}", self.laps_shown, names.join(" "));
        }
    }

    fn print(&self, standings: &Standings<usize>) {
        println!("\n                gap  best lap  shortcuts  pads  stops");
        for standing in standings.order() {
            let (car, best) = (*standing.car(), standing.best_lap().unwrap_or(0.0));
            let (shortcuts, pads, stops) = (self.shortcuts[car].len(), self.boosts[car], self.stops[car]);
            let (place, name, gap) = (standing.place(), NAMES[car], standing.gap());
            println!("{place:2} {name:8} {gap:7.2} {best:9.2} {shortcuts:10} {pads:5} {stops:6}");
        }
        let abreast = 100.0 * self.ticks_abreast as f32 / self.ticks as f32;
        println!(
            "\n{:.1} passes a lap on the track; side by side {abreast:.1}% of the time",
            self.passes as f32 / LAPS as f32
        );
    }
}
