//! Shortcuts and pit lanes.

use wheelman::racing::Branch;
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
    assert!(Branch::pit_lane(&Path::new([[0.0, 0.0, 0.0], [90.0, 0.0, 0.0]])?, 10.0).is_err());
    Ok(())
}
