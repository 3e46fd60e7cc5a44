//! Shortcuts and pit lanes.

use wheelman::racing::{Branch, Spot};
use wheelman::{EventKind, Registry};

use super::*;

const PIT_LIMIT: f32 = 16.0;

/// Straight across the first slow corner and the kink.
fn shortcut(track: &Path) -> Result<Branch> {
    let on = |metres: f32| track.waypoints()[(metres / 3.0) as usize].position();
    Ok(Branch::new(Path::new([on(130.0), on(375.0)])?.with_width(10.0)?))
}

/// Along the first straight, on its right.
fn pit_lane() -> Result<Branch> {
    let corners = [(-130.0, 0.0), (-60.0, 16.0), (100.0, 16.0), (160.0, 0.0)];
    Branch::pit_lane(&Path::new(corners.map(|(x, z)| [x, 0.0, z]))?.with_width(9.0)?, PIT_LIMIT)
}

/// The laps on which a lone car takes a branch, and its time for the last.
fn branches_taken(track: &Path, line: &RacingLine, orders: Race, laps: u32) -> Result<(Vec<u32>, f32)> {
    let (mut meeting, mut taken) = (Meeting::new(track, line, laps), Vec::new());
    let id = meeting.enter(0.0, 0.0, orders)?;
    while !meeting.standings.is_over() {
        meeting.step()?;
        taken.extend(meeting.race(id).branch().map(|_| meeting.standings.order()[0].laps()));
    }
    taken.dedup();
    assert!(meeting.events.iter().all(|(_, event)| matches!(event, EventKind::Lap { .. })), "{:?}", meeting.events);
    Ok((taken, meeting.standings.order()[0].lap_times()[laps as usize - 1]))
}

#[test]
fn a_branch_is_taken_by_time_skill_and_chance() -> Result<()> {
    let track = circuit()?;
    let plain = line_on(&track)?.with_checkpoints([track.waypoints()[75].position()])?;
    let line = plain.clone().with_branch(&shortcut(&track)?.with_least_skill(0.5)?)?;
    let (taken, lap) = branches_taken(&track, &line, Race::new(&line), 2)?;
    assert!(taken == [0, 1] && lap < plain.lap_time() - 1.0, "{taken:?}: {lap} s for {}", plain.lap_time());
    assert!(branches_taken(&track, &line, skilled(&line, 0.4)?, 2)?.0.is_empty());

    let line = plain.clone().with_branch(&shortcut(&track)?.with_chance(0.5)?)?;
    let taken = branches_taken(&track, &line, Race::new(&line), 8)?.0;
    assert!((1..8).contains(&taken.len()), "{taken:?}");

    let detour = [(10.0, 0.0), (50.0, 25.0), (60.0, 120.0), (110.0, 120.0), (120.0, 25.0), (170.0, 0.0)];
    let line = plain.with_branch(&Branch::new(Path::new(detour.map(|(x, z)| [x, 0.0, z]))?.with_width(10.0)?))?;
    assert!(branches_taken(&track, &line, Race::new(&line), 3)?.0.is_empty());
    Ok(())
}

#[test]
fn a_field_parts_and_rejoins_without_contact() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?.with_branch(&shortcut(&track)?.with_chance(0.5)?)?.with_branch(&pit_lane()?)?;
    for seed in 0..2 {
        let mut meeting = Meeting::new(&track, &line, 3);
        meeting.fleet.set_seed(seed);
        meeting.grid((0..8).map(|place| skilled(&line, 0.65 + 0.05 * place as f32)).collect::<Result<Vec<_>>>()?)?;
        meeting.until(|meeting| meeting.fleet.time() > 20.0)?;
        for (index, id) in meeting.cars.clone().into_iter().step_by(2).enumerate() {
            meeting.race_mut(id).pit([-20.0 + 20.0 * index as f32, 0.0, 18.5], 1.0 + seed as f32)?;
        }
        meeting.finish()?;
        let count = |kind: EventKind| meeting.events.iter().filter(|(_, event)| *event == kind).count();
        assert_eq!((count(EventKind::PitStop), count(EventKind::OffTrack)), (4, 0), "seed {seed}");
        assert!(meeting.closest > 0.1, "seed {seed}: {} m", meeting.closest);
    }
    Ok(())
}

#[test]
fn a_pit_stop_keeps_the_limit_and_the_laps_even_through_a_saved_game() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?.with_branch(&pit_lane()?)?;
    let (mut meeting, pit) = (Meeting::new(&track, &line, 3), Point::new(40.0, 0.0, 18.0));
    let id = meeting.enter(0.0, 0.0, Race::new(&line).with_laps(3))?;
    assert!(meeting.race_mut(id).pit([40.0, 0.0, -30.0], 4.0).is_err());
    meeting.until(|meeting| meeting.fleet.time() > 10.0)?;
    meeting.race_mut(id).pit(pit, 4.0)?;
    let (mut fastest, mut stood) = (0.0_f32, 0);
    while !meeting.standings.is_over() {
        meeting.step()?;
        let state = *meeting.fleet.driver(id)?.state();
        let is_in_lane = (-50.0..90.0).contains(&state.position().x) && (10.0..22.0).contains(&state.position().z);
        fastest = fastest.max(if is_in_lane { state.speed() } else { 0.0 });
        if state.speed().abs() < 0.2 && is_in_lane {
            assert!((state.position() - pit).xz().norm() < 1.5, "it stands at {}", state.position());
            stood += 1;
            if stood == 100 {
                meeting.reload(&Registry::new().with_racing_line("circuit", &line))?;
            }
        }
    }
    assert!((0.9 * PIT_LIMIT..1.03 * PIT_LIMIT).contains(&fastest), "{fastest} m/s");
    assert!((235..270).contains(&stood), "{stood} ticks");
    meeting.until(|meeting| meeting.race(id).has_finished())?;
    let laps = meeting.standings.order()[0].lap_times();
    assert!(laps[1] > laps[2] + 4.0 && laps[2] < 1.02 * line.lap_time(), "{laps:?}");
    assert!(!meeting.race(id).is_pitting() && meeting.fleet.time() < f64::from(laps.iter().sum::<f32>()) + 0.5);
    Ok(())
}

#[test]
fn branches_that_cannot_be_driven_are_refused() -> Result<()> {
    let line = line_on(&circuit()?)?;
    let refusal = |path: Path| line.clone().with_branch(&Branch::new(path)).expect_err("a refusal").to_string();
    assert!(refusal(Path::new([[0.0, 0.0, 0.0], [90.0, 0.0, 0.0]])?).contains("width"));
    assert!(refusal(Path::new([[0.0, 0.0, 0.0], [90.0, 0.0, 70.0]])?.with_width(8.0)?).contains("last waypoint"));
    assert!(refusal(Path::new([[90.0, 0.0, 0.0], [0.0, 0.0, 0.0]])?.with_width(8.0)?).contains("half a lap"));
    assert!(line.with_checkpoints([[0.0, 0.0, 900.0]]).is_err());
    assert!(Branch::pit_lane(&Path::new([[0.0, 0.0, 0.0], [90.0, 0.0, 0.0]])?, 10.0).is_err());
    Ok(())
}

#[test]
fn a_hazard_closes_a_branch_and_a_wreck_is_backed_away_from() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?.with_branch(&shortcut(&track)?)?;
    let [from, to] = [43, 125].map(|index| track.waypoints()[index].position());
    let mut warned = Race::new(&line);
    warned.set_spots([Spot::new(from.lerp(&to, 0.5), 4.0, -20.0)?]);
    assert!(branches_taken(&track, &line, warned, 2)?.0.is_empty());

    let mut meeting = Meeting::new(&track, &line, 2);
    let wreck = ColliderBuilder::cylinder(1.0, 9.0).translation(Vec3::from(from.lerp(&to, 0.5).coords));
    meeting.world.colliders.insert(wreck);
    meeting.grid((0..3).map(|_| Race::new(&line)))?;
    meeting.finish()?;
    assert!(meeting.closest > 0.0 && meeting.fleet.time() < 220.0, "{} s", meeting.fleet.time());
    Ok(())
}

#[test]
fn cars_queue_for_one_pit_and_none_comes_in_to_stop_after_the_finish() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?.with_branch(&pit_lane()?)?;
    let (mut meeting, pit) = (Meeting::new(&track, &line, 2), Point::new(40.0, 0.0, 18.0));
    meeting.grid((0..3).map(|_| Race::new(&line).with_laps(2)))?;
    meeting.until(|meeting| meeting.fleet.time() > 20.0)?;
    meeting.cars.clone().into_iter().try_for_each(|id| meeting.race_mut(id).pit(pit, 4.0))?;
    for _ in 0..3 {
        meeting.step()?;
        meeting.until(|meeting| meeting.fleet.events().iter().any(|event| event.kind() == EventKind::PitStop))?;
        let stops = meeting.fleet.driver(meeting.events[meeting.events.len() - 1].0)?.state().position();
        assert!((stops - pit).xz().norm() < 1.5, "at {stops}");
    }
    meeting.until(|meeting| meeting.cars.iter().all(|&id| !meeting.race(id).is_pitting()))?;
    let (last, id) = (meeting.standings.order()[2].distance(), meeting.cars[0]);
    meeting.until(|meeting| meeting.standings.order()[2].distance() > last + 300.0)?;
    meeting.race_mut(id).pit(pit, 4.0)?;
    while !meeting.race(id).has_finished() {
        meeting.step()?;
        assert_eq!(meeting.race(id).branch(), None);
    }
    assert!(meeting.closest > 0.1 && !meeting.race(id).is_pitting());
    Ok(())
}

#[test]
fn a_game_that_is_saved_just_before_the_pits_still_goes_in() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?.with_branch(&pit_lane()?)?;
    let mut meeting = Meeting::new(&track, &line, 2);
    let id = meeting.enter(0.0, 0.0, Race::new(&line))?;
    meeting.race_mut(id).pit([40.0, 0.0, 18.0], 1.0)?;
    let mouth = f64::from(line.length()) - 150.0;
    meeting.until(|meeting| meeting.standings.order().first().is_some_and(|car| car.distance() > mouth))?;
    meeting.reload(&Registry::new().with_racing_line("circuit", &line))?;
    meeting.until(|meeting| !meeting.race(id).is_pitting())?;
    assert!(meeting.standings.order()[0].distance() < mouth + 300.0);
    Ok(())
}

#[test]
fn a_drawn_line_and_its_limits_hold_up_to_a_branch() -> Result<()> {
    let track = circuit()?;
    let drawn = Path::from_waypoints(track.waypoints().iter().map(|point| point.with_speed_limit(20.0)))?.looped();
    let line = RacingLine::as_drawn(&track, &drawn, &VehicleSpec::sedan(), LineSettings::default())?;
    let line = line.with_branch(&shortcut(&track)?)?;
    let mut meeting = Meeting::new(&track, &line, 1);
    let id = meeting.enter(-50.0, 0.0, Race::new(&line))?;
    let mut has_branched = false;
    while !meeting.standings.is_over() {
        meeting.step()?;
        let state = meeting.fleet.driver(id)?.state();
        has_branched |= meeting.race(id).branch().is_some();
        if !(70.0..440.0).contains(&meeting.standings.order()[0].distance()) {
            assert!(state.speed() < 20.5 && distance_to(&track, state.position()) < 0.6, "{state:?}");
        }
    }
    assert!(has_branched);
    Ok(())
}
