//! Racing lines, racecraft and timing, on real Rapier cars.

mod branches;
mod handbrake;
mod lines;
mod meeting;
mod racecraft;
mod running;

use std::f32::consts::{PI, TAU};

use wheelman::racing::{LineSettings, RacingLine, Standings};
use wheelman::rapier::rapier3d::parry::query::distance;
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, TriMeshFlags, Vector as Vec3};
use wheelman::rapier::{Car, Fleet};
use wheelman::{
    Behavior, Controls, DriverId, FollowPath, Park, Path, PathShape, Point, Race, Racer, Result, Status, Up, Vector,
    VehicleSpec, Waypoint,
};

use meeting::{Hands, Meeting};

const HALF_WIDTH: f32 = 6.0;

/// Straights and arcs, as (metres, degrees to the left), from the origin along +X. Points are about 3 m apart.
fn drawn(pieces: &[(f32, f32)]) -> Vec<Point> {
    let (mut points, mut heading) = (vec![Point::origin()], 0.0);
    for &(metres, degrees) in pieces {
        let count = (metres / 3.0).ceil();
        for _ in 0..count as usize {
            let turn = degrees.to_radians() / count;
            points.push(points[points.len() - 1] + Up::Y.direction(heading + 0.5 * turn) * (metres / count));
            heading += turn;
        }
    }
    points
}

/// A loop of two like halves.
fn twice(half: &[(f32, f32)]) -> Result<Path> {
    let points = drawn(&half.repeat(2));
    Ok(Path::new(points[..points.len() - 1].iter().copied())?.with_width(2.0 * HALF_WIDTH)?.looped())
}

/// 1.3 km, with long straights, a slow corner, a fast one and a kink the other way.
fn circuit() -> Result<Path> {
    twice(&[(200.0, 0.0), (45.0, 120.0), (60.0, 0.0), (50.0, -50.0), (40.0, 0.0), (120.0, 110.0), (140.0, 0.0)])
}

fn line_on(track: &Path) -> Result<RacingLine> {
    RacingLine::new(track, &VehicleSpec::sedan())
}

fn skilled(line: &RacingLine, skill: f32) -> Result<Race> {
    Ok(Race::new(line).with_racer(Racer::default().with_skill(skill)?))
}

/// How far a point is from the nearest side of a path, on the map.
fn distance_to(path: &Path, at: Point) -> f32 {
    let points = path.waypoints();
    let next = points[1..].iter().chain((path.shape() == PathShape::Loop).then(|| &points[0]));
    let away = |(from, to): (&Waypoint, &Waypoint)| {
        let (side, offset) = ((to.position() - from.position()).xz(), (at - from.position()).xz());
        (offset - side * (offset.dot(&side) / side.norm_squared()).clamp(0.0, 1.0)).norm()
    };
    points.iter().zip(next).map(away).fold(f32::MAX, f32::min)
}

fn flying_lap(track: &Path, line: &RacingLine, orders: impl Into<Box<dyn Behavior>>) -> Result<f32> {
    let mut meeting = Meeting::new(track, line, 2);
    meeting.enter(0.0, 0.0, orders)?;
    meeting.finish()?;
    meeting.assert_clean();
    Ok(meeting.standings.order()[0].lap_times()[1])
}

#[test]
fn the_line_is_driven_in_its_own_time_and_beats_the_centre() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let (raced, followed) =
        (flying_lap(&track, &line, Race::new(&line))?, flying_lap(&track, &line, FollowPath::new(track.clone()))?);
    assert!((raced / line.lap_time() - 1.0).abs() < 0.015, "{raced} s for {}", line.lap_time());
    assert!(raced < 0.93 * followed, "{raced} s against {followed}");
    Ok(())
}

#[test]
fn lines_use_the_whole_of_random_tracks_and_no_more() -> Result<()> {
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (waves, width) =
            ([2.0, 3.0, 5.0].map(|order| (order, 0.5 * rng.f32() / order, TAU * rng.f32())), 6.0 + 10.0 * rng.f32());
        let (count, centre) = (rng.usize(60..300), Vector::new(rng.f32(), 0.0, rng.f32()) * 3000.0);
        let point = |index: usize| {
            let angle = TAU * index as f32 / count as f32;
            let wobble: f32 = waves.iter().map(|(order, size, phase)| size * (order * angle + phase).sin()).sum();
            Point::from(centre + Up::Y.direction(angle) * 110.0 * (1.0 + wobble))
        };
        let track = Path::new((0..count).map(point))?.with_width(width)?.looped();
        let line = line_on(&track)?.to_path()?;
        let widest = line.waypoints().iter().map(|at| distance_to(&track, at.position())).fold(0.0, f32::max);
        assert!((0.9..1.4).contains(&(0.5 * width - widest)), "seed {seed}: {widest} m out on a track of {width}");
    }
    Ok(())
}

#[test]
fn a_hairpin_whose_inner_edge_folds_is_driven_round() -> Result<()> {
    let track = twice(&[(70.0, 0.0), (5.0 * PI, 180.0), (70.0, 0.0)])?;
    let line = line_on(&track)?;
    let furthest = line.to_path()?.waypoints().iter().map(|at| at.position().x).fold(0.0, f32::max);
    assert!(furthest > 69.0, "it cuts across at {furthest} m");
    assert!(flying_lap(&track, &line, Race::new(&line))? < 1.05 * line.lap_time());
    Ok(())
}

#[test]
fn banking_and_hills_set_the_speeds_and_are_driven() -> Result<()> {
    let flat = twice(&[(60.0, 0.0), (50.0 * PI, 180.0), (60.0, 0.0)])?;
    let shaped = |degrees: f32, hill: f32| {
        let tilt = |point: &Waypoint| {
            let (x, ease) = (point.position().x, |t: f32| 0.5 - 0.5 * (PI * t.clamp(0.0, 1.0)).cos());
            let rise = Vector::y() * (3.0 + hill * ease((x - 10.0) / 80.0));
            point.with_position(point.position() + rise).with_bank(degrees.to_radians() * ease((x.abs() - 10.0) / 50.0))
        };
        Path::from_waypoints(flat.waypoints().iter().map(tilt)).map(Path::looped)
    };
    let time = |degrees: f32, hill: f32| Ok::<_, wheelman::Error>(line_on(&shaped(degrees, hill)?)?.lap_time());
    let level = time(0.0, 0.0)?;
    let times = [time(8.0, 0.0)?, time(-8.0, 0.0)?, time(0.0, 8.0)?].map(|time| time / level);
    assert!(times[0] < 0.96 && times[1] > 1.08 && times[2] > 1.005, "{times:?}");

    for degrees in [8.0, -8.0] {
        let track = shaped(degrees, 4.0)?;
        let (line, points) = (line_on(&track)?, track.waypoints());
        let (mut vertices, mut triangles, count) = (Vec::new(), Vec::new(), points.len() as u32);
        for (index, point) in (0..).zip(points) {
            let ahead = points[(index + 1) as usize % points.len()].position()
                - points[(index + count - 1) as usize % points.len()].position();
            let left = Vector::y().cross(&ahead).normalize() - Vector::y() * point.bank().tan();
            vertices
                .extend([-9.0, -4.5, 0.0, 4.5, 9.0].map(|metres| Vec3::from(point.position().coords + left * metres)));
            for (a, b) in (0..4).map(|strip| (5 * index + strip, 5 * ((index + 1) % count) + strip)) {
                triangles.extend([[a, b, a + 1], [b, b + 1, a + 1]]);
            }
        }
        let mut meeting = Meeting::new(&track, &line, 2);
        meeting
            .world
            .colliders
            .insert(ColliderBuilder::trimesh_with_flags(vertices, triangles, TriMeshFlags::empty()).expect("a mesh"));
        meeting.enter(0.0, 0.0, Race::new(&line))?;
        meeting.finish()?;
        meeting.assert_clean();
        let lap = meeting.standings.order()[0].lap_times()[1];
        assert!(lap < 1.04 * line.lap_time(), "{degrees}°: {lap} s for {}", line.lap_time());
    }
    Ok(())
}

#[test]
fn a_bank_is_read_from_tables_and_saved() -> Result<()> {
    let path = Path::from_bytes("oval.csv", b"x,y,bank\n0,0,10\n30,0,-5\n", Up::Y)?;
    assert!((path.waypoints()[0].bank() - 10.0_f32.to_radians()).abs() < 1.0e-6);
    let radians = Path::from_bytes("oval.csv", b"x,y,banking_rad\n0,0,0.1\n30,0,0\n", Up::Y)?;
    assert!((radians.waypoints()[0].bank() - 0.1).abs() < 1.0e-6);
    let folder = tempfile::tempdir().expect("a folder");
    path.save(folder.path().join("oval.toml"))?;
    assert_eq!(Path::load(folder.path().join("oval.toml"))?, path);
    assert!(Path::from_bytes("oval.csv", b"x,y,bank\n0,0,85\n30,0,0\n", Up::Y).is_err());
    Ok(())
}

#[test]
fn tracks_that_cannot_be_raced_are_refused() -> Result<()> {
    let straight = Path::new([[0.0, 0.0, 0.0], [100.0, 0.0, 0.0]])?;
    for (track, cause) in [
        (straight.clone(), "no edges"),
        (straight.clone().with_width(1.0)?, "the car is 1.8"),
        (straight.clone().with_width(8.0)?.with_shape(PathShape::ThereAndBack), "there and back"),
        (straight.with_width(8.0)?.looped(), "doubles back"),
        (Path::new([[0.0, 0.0, 0.0], [3.0, 0.0, 0.0]])?.with_width(8.0)?, "times as long"),
        (Path::new([[0.0, 0.0, 0.0], [4.0e5, 0.0, 0.0]])?.with_width(8.0)?, "longer than"),
    ] {
        let refusal = line_on(&track).expect_err(cause).to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    Ok(())
}

#[test]
fn scribbles_give_a_line_or_an_error() -> Result<()> {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (size, width) = ([8.0, 40.0, 150.0][rng.usize(..3)], [1.8, 5.0, 30.0, 5000.0][rng.usize(..4)]);
        let points: Vec<_> =
            (0..rng.usize(2..7)).map(|_| [rng.f32() * size, rng.f32() * 0.1 * size, rng.f32() * size]).collect();
        let track = Path::new(points)?.with_width(width)?.with_shape(if rng.bool() {
            PathShape::Loop
        } else {
            PathShape::Open
        });
        let Ok(line) = line_on(&track) else { continue };
        assert!(line.lap_time().is_finite() && line.length() > 0.0, "seed {seed}");
        let mut meeting = Meeting::new(&track, &line, 1);
        let id =
            meeting.fleet.add(Car::sedan().spawn(&mut meeting.world)?, Race::new(&line).with_laps(seed as u32 % 2));
        (0..120).try_for_each(|_| meeting.step())?;
        assert!(!matches!(meeting.fleet.driver(id)?.status(), Status::Faulted(_)), "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_stage_is_finished_at_speed_and_the_cars_stop_in_its_run_off() -> Result<()> {
    let track =
        Path::new(drawn(&[(120.0, 0.0), (50.0, 90.0), (60.0, -120.0), (400.0, 0.0)]))?.with_width(2.0 * HALF_WIDTH)?;
    let line = RacingLine::with_settings(&track, &VehicleSpec::sedan(), LineSettings::default().with_run_off(280.0)?)?;
    let mut meeting = Meeting::new(&track, &line, 1);
    for place in 0..3 {
        meeting.enter(20.0 - 8.0 * place as f32, 2.5 - 5.0 * (place % 2) as f32, Race::new(&line))?;
    }
    meeting.finish()?;
    assert!(meeting.fleet.driver(*meeting.standings.order()[2].car())?.state().speed() > 28.0);
    meeting.until(|meeting| meeting.fleet.iter().all(|driver| driver.status() == Status::Arrived))?;
    meeting.assert_clean();
    assert!(meeting.fleet.iter().all(|driver| distance_to(&track, driver.state().position()) < HALF_WIDTH));
    Ok(())
}

#[test]
fn lap_time_falls_steadily_as_skill_rises() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let times = [0.0, 0.25, 0.5, 0.75, 1.0].map(|skill| flying_lap(&track, &line, skilled(&line, skill)?));
    let times = times.into_iter().collect::<Result<Vec<_>>>()?;
    assert!(times.windows(2).all(|pair| (0.045..0.08).contains(&((pair[0] - pair[1]) / times[4]))), "{times:?}");
    assert!((1.23..1.27).contains(&(times[0] / times[4])), "{times:?}");
    Ok(())
}

#[test]
fn the_quick_come_through_the_field_and_all_park_off_the_line() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let mut meeting = Meeting::new(&track, &line, 4);
    let field = [0.0, 0.0, 0.5, 0.5, 1.0].map(|skill| skilled(&line, skill).map(|race| race.with_laps(4)));
    meeting.grid(field.into_iter().collect::<Result<Vec<_>>>()?)?;
    meeting.until(|meeting| meeting.fleet.iter().all(|driver| driver.status() == Status::Arrived))?;
    meeting.assert_clean();
    let order = meeting.standings.order();
    let places: Vec<_> = meeting.cars.iter().filter_map(|id| meeting.standings.of(id)).map(|car| car.place()).collect();
    assert!(places[4] == 1 && places[2].max(places[3]) == 3, "{places:?}");
    for car in order {
        let time = car.finish_time().expect("a finisher") as f32;
        assert_eq!((car.laps(), car.sector_times().len()), (4, 12));
        assert!((car.lap_times().iter().sum::<f32>() - time).abs() < 0.01);
        assert!((car.sector_times()[3..6].iter().sum::<f32>() - car.lap_times()[1]).abs() < 0.01);
        assert!((time - order[0].finish_time().expect("a winner") as f32 - car.gap()).abs() < 0.01);
    }
    let drawn = line.to_path()?;
    for at in meeting.fleet.iter().map(|driver| driver.state().position()) {
        assert!(distance_to(&drawn, at) > 3.0 && distance_to(&track, at) < HALF_WIDTH, "parked at {at}");
    }
    Ok(())
}

#[test]
fn cars_abreast_in_a_hairpin_do_not_wave_each_other_through() -> Result<()> {
    let track = twice(&[(150.0, 0.0), (25.0 * PI, 180.0), (150.0, 0.0)])?;
    let line = line_on(&track)?;
    for seed in 0..6 {
        let (mut meeting, mut rng) = (Meeting::new(&track, &line, 2), fastrand::Rng::with_seed(seed));
        meeting.grid((0..6).map(|_| Race::new(&line)))?;
        for (place, &id) in meeting.cars.iter().enumerate() {
            meeting.fleet.driver_mut(id)?.tuning_mut().set_max_speed(18.0 + 3.0 * (place as f32 + rng.f32()))?;
        }
        meeting.until(|meeting| meeting.fleet.time() > 8.0)?;
        while meeting.fleet.time() < 50.0 {
            meeting.step()?;
            let slowest = meeting.fleet.iter().map(|driver| driver.state().speed()).fold(f32::MAX, f32::min);
            assert!(slowest > 7.0, "seed {seed}: {slowest} m/s at {} s", meeting.fleet.time());
        }
        meeting.assert_clean();
    }
    Ok(())
}

#[test]
fn stalled_cars_are_passed() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let (mut meeting, drawn) = (Meeting::new(&track, &line, 1), line.to_path()?);
    meeting.grid([Race::new(&line), Race::new(&line), Race::new(&line)])?;
    let racers = meeting.cars.clone();
    // On the racing line: on a straight, at an apex, and across the exit of a fast bend.
    for (metres, askew) in [(130, 0.0), (225, 0.0), (520, 1.4)] {
        let [at, next] = [metres, metres + 1]
            .map(|index| drawn.waypoints()[index * drawn.waypoints().len() / line.length() as usize].position());
        let car = Car::sedan().at(at).heading(Up::Y.heading(next - at) + askew).spawn(&mut meeting.world)?;
        meeting.cars.push(meeting.fleet.add(car, Park));
    }
    meeting.until(|meeting| racers.iter().all(|&id| meeting.has_finished(id)))?;
    meeting.assert_clean();
    assert!(meeting.fleet.time() < 1.35 * f64::from(line.lap_time()), "{} s", meeting.fleet.time());
    Ok(())
}

#[test]
fn a_player_who_announces_nothing_is_passed_without_contact() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let on_the_line = [0.7, 0.75, 0.8, 0.85].map(|effort| line.to_path().map(|way| (way, effort)));
    for run in [Ok((track.clone(), 0.75)), Ok((track.clone(), 0.9))].into_iter().chain(on_the_line) {
        let (way, effort) = run?;
        let mut meeting = Meeting::new(&track, &line, 3);
        let player = meeting.enter(25.0, 0.0, Park)?;
        meeting.grid([Race::new(&line), skilled(&line, 0.8)?])?;
        let mut hands = Hands::new(&meeting, player, way, effort)?;
        while !meeting.standings.is_over() {
            let controls = hands.controls(&meeting)?;
            meeting.fleet.driver_mut(player)?.take_wheel(controls);
            meeting.step()?;
        }
        meeting.assert_clean();
        // The quicker players are a match for the less skilled racer.
        let beaten_by = meeting.standings.order().iter().position(|standing| standing.car() == &player);
        assert!(beaten_by >= Some(if effort <= 0.8 { 2 } else { 1 }), "at effort {effort}");
    }
    Ok(())
}

#[test]
fn a_spun_car_lets_the_field_by_and_rejoins() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    for (seconds, spin) in [(7.0, 6.0), (15.0, -6.0), (21.0, 5.0)] {
        let mut meeting = Meeting::new(&track, &line, 1);
        let spinner = meeting.enter(60.0, 0.0, Race::new(&line))?;
        meeting.grid([Race::new(&line), Race::new(&line), Race::new(&line)])?;
        meeting.until(|meeting| meeting.fleet.time() > seconds)?;
        for _ in 0..25 {
            meeting.world.bodies[meeting.fleet.chassis(spinner)?].set_angvel(Vec3::Y * spin, true);
            meeting.step()?;
        }
        meeting.finish()?;
        assert!(meeting.closest > 0.1, "after a spin at {seconds} s, two cars came within {} m", meeting.closest);
        assert_eq!(meeting.standings.order()[3].car(), &spinner);
        assert!(meeting.fleet.time() < f64::from(line.lap_time()) + 35.0, "{seconds}: {} s", meeting.fleet.time());
    }
    Ok(())
}

#[test]
fn mistakes_cost_time_and_follow_the_seed() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let run = |seed: u64, mistakes: f32| -> Result<_> {
        let mut meeting = Meeting::new(&track, &line, 2);
        meeting.fleet.set_seed(seed);
        let id = meeting.enter(0.0, 0.0, Race::new(&line).with_racer(Racer::default().with_mistakes(mistakes)?))?;
        meeting.finish()?;
        meeting.assert_clean();
        Ok((meeting.standings.order()[0].finish_time(), meeting.race(id).mistakes_made()))
    };
    let (clean, one, other) = (run(1, 0.0)?, run(1, 4.0)?, run(2, 4.0)?);
    assert!(clean.1 == 0 && (3..=11).contains(&one.1), "{one:?}");
    assert!(one.0 > clean.0.map(|time| time + 1.0) && one != other, "{clean:?} {one:?} {other:?}");
    assert_eq!(one, run(1, 4.0)?);
    Ok(())
}

#[test]
fn a_rubber_band_closes_the_gap_from_either_side() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    for (rival_skill, skill, starts_at) in [(0.3, 0.9, 40.0), (0.9, 0.3, -40.0)] {
        let gap = |strength: f32| -> Result<f32> {
            let mut meeting = Meeting::new(&track, &line, 2);
            let rival = meeting.enter(0.0, 0.0, skilled(&line, rival_skill)?)?;
            let racer = Racer::default().with_skill(skill)?.with_rubber_band(strength)?;
            meeting.enter(starts_at, 0.0, Race::new(&line).with_racer(racer).with_rival(rival))?;
            meeting.finish()?;
            meeting.assert_clean();
            Ok(meeting.standings.order()[1].gap())
        };
        let (free, tied) = (gap(0.0)?, gap(1.0)?);
        assert!(free > 10.0 && tied < 4.0, "{free} s free, {tied} s tied");
    }
    Ok(())
}

#[test]
fn standings_count_only_real_progress() -> Result<()> {
    let line = line_on(&circuit()?)?;
    let (drawn, mut standings) = (line.to_path()?, Standings::new(&line, 2).with_sectors(4)?);
    let at = |station: i32| drawn.waypoints()[station.rem_euclid(drawn.waypoints().len() as i32) as usize].position();
    for tick in 0..1000 {
        let dithering = (tick % 20 - 10_i32).abs() - 5;
        let cars = [
            ("chaser", at(2 * tick - 60)),
            ("leader", at(2 * tick)),
            ("cheat", at(dithering)),
            ("lost", [f32::NAN; 3].into()),
        ];
        standings.update(100.0 + 0.1 * f64::from(tick), cars)?;
    }
    let order: Vec<_> = standings.order().iter().map(|car| (*car.car(), car.laps())).collect();
    assert_eq!(order, [("leader", 1), ("chaser", 1), ("cheat", 0)]);
    assert!(
        (standings.order()[1].gap() - 3.0).abs() < 0.01
            && standings.order()[1].interval() == standings.order()[1].gap()
    );
    assert!(standings.update(0.0, [("leader", at(0))]).is_err());
    Ok(())
}
