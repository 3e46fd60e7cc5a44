//! Grids, the start, checkpoints, and races that are broken off.

use wheelman::{EventKind, Registry};

use super::*;

#[test]
fn the_field_is_held_on_its_grid_until_the_start_which_starts_the_clock() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let (mut meeting, slots) = (Meeting::new(&track, &line, 1), line.grid(6, &VehicleSpec::sedan()));
    for slot in &slots {
        let car = Car::sedan().in_state(*slot).spawn(&mut meeting.world)?;
        meeting.cars.push(meeting.fleet.add(car, Race::new(&line).with_start(f64::INFINITY)));
    }
    meeting.standings.set_start(f64::INFINITY);
    meeting.until(|meeting| meeting.fleet.time() > 3.0)?;
    meeting.reload(&Registry::new().with_racing_line("circuit", &line))?;
    meeting.cars.clone().into_iter().for_each(|id| meeting.race_mut(id).set_start(5.0));
    meeting.standings.set_start(5.0);
    meeting.until(|meeting| meeting.fleet.time() > 4.98)?;
    for ((driver, slot), car) in meeting.fleet.iter().zip(&slots).zip(meeting.standings.order()) {
        assert!((driver.state().position() - slot.position()).xz().norm() < 0.05 && slot.position().x < 0.0);
        assert_eq!((driver.status(), *car.car()), (Status::Waiting, driver.id()));
    }
    meeting.finish()?;
    meeting.assert_clean();
    let last = meeting.standings.order()[5].finish_time().expect("a finisher");
    assert!((meeting.fleet.time() - 5.0 - last).abs() < 0.05, "{last} s");
    let Some((winner, EventKind::Lap { seconds, .. })) = meeting.events.first() else { panic!("{:?}", meeting.events) };
    assert!((seconds - meeting.standings.of(winner).expect("an entry").lap_times()[0]).abs() < 0.05);
    Ok(())
}

#[test]
fn a_lap_across_the_infield_does_not_count() -> Result<()> {
    let plain = line_on(&circuit()?)?;
    let (lap, on) = (plain.length(), |metres: f32| plain.point_at(metres));
    let line = plain.clone().with_checkpoints([on(0.7 * lap), on(230.0)])?;
    let (mut standings, mut time, mut events) = (Standings::new(&line, 5), 0.0, Vec::new());
    let mut drive = |standings: &mut Standings<&str>, way: &dyn Fn(f32) -> Point| {
        for step in 0..=1000 {
            time += 0.02;
            standings.update(time, [("player", way(step as f32 / 1000.0))]).expect("a later time");
            events.extend(standings.order()[0].events().iter().cloned());
        }
        std::mem::take(&mut events)
    };
    assert!(drive(&mut standings, &|share| on(120.0 * share)).is_empty());
    let cut = drive(&mut standings, &|share| on(120.0).lerp(&on(380.0), share));
    assert_eq!(cut, [EventKind::OffTrack, EventKind::MissedCheckpoint(0)]);

    let saved = serde_json::to_string(&standings.to_saved()).expect("JSON");
    let mut standings = Standings::<&str>::restore(&serde_json::from_str(&saved).expect("what it wrote"), &line)?;
    assert!(drive(&mut standings, &|share| on(380.0 + 300.0 * share)).is_empty());
    let car = &standings.order()[0];
    assert_eq!((car.laps(), car.missed_checkpoint(), car.is_off_track()), (0, Some(0), false));

    // The next time round it goes through, and has lost a lap.
    assert!(drive(&mut standings, &|share| on(680.0 + (2.0 * lap - 600.0) * share)).is_empty());
    assert_eq!((standings.order()[0].laps(), standings.order()[0].missed_checkpoint()), (1, None));
    assert_eq!(drive(&mut standings, &|share| on(80.0 - 60.0 * share)), [EventKind::WrongWay]);
    assert!(standings.order()[0].is_wrong_way());
    assert!(drive(&mut standings, &|share| on(20.0 + 20.0 * share)).is_empty() && !standings.order()[0].is_wrong_way());
    Ok(())
}

#[test]
fn other_orders_in_mid_race_keep_the_laps() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let mut meeting = Meeting::new(&track, &line, 2);
    let id = meeting.enter(0.0, 0.0, Race::new(&line).with_laps(2))?;
    meeting.until(|meeting| meeting.standings.order().first().is_some_and(|car| car.distance() > 1400.0))?;
    meeting.fleet.driver_mut(id)?.set_behavior(Park);
    (0..400).try_for_each(|_| meeting.step())?;
    meeting.reload(&Registry::new())?;
    meeting.fleet.driver_mut(id)?.set_behavior(Race::new(&line).with_laps(2));
    meeting.until(|meeting| meeting.race(id).has_finished())?;
    meeting.step()?;
    assert!(meeting.standings.is_over() && meeting.fleet.time() < 2.5 * f64::from(line.lap_time()));
    Ok(())
}

#[test]
fn a_racer_that_is_thrown_past_a_checkpoint_still_finishes() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?.with_checkpoints([[100.0, 0.0, 0.0]])?;
    let mut meeting = Meeting::new(&track, &line, 1);
    let id = meeting.enter(0.0, 0.0, Race::new(&line).with_laps(1))?;
    meeting.until(|meeting| meeting.fleet.iter().all(|driver| driver.state().position().x > 85.0))?;
    let body = &mut meeting.world.bodies[meeting.fleet.chassis(id)?];
    body.set_linvel(body.linvel() + Vec3::new(0.0, 5.0, 24.0), true);
    meeting.finish()?;
    assert!(meeting.events.contains(&(id, EventKind::MissedCheckpoint(0))), "{:?}", meeting.events);
    assert!(meeting.fleet.time() < 1.9 * f64::from(line.lap_time()), "{} s", meeting.fleet.time());
    Ok(())
}

#[test]
fn a_racer_far_out_beside_a_checkpoint_comes_back_through_it() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?.with_checkpoints([[100.0, 0.0, 0.0]])?;
    let mut meeting = Meeting::new(&track, &line, 1);
    meeting.enter(97.0, -30.0, Race::new(&line))?;
    meeting.finish()?;
    let misses = meeting.events.iter().filter(|(_, event)| *event == EventKind::MissedCheckpoint(0)).count();
    assert!(misses == 1 && meeting.fleet.time() < 1.8 * f64::from(line.lap_time()), "{} s", meeting.fleet.time());
    Ok(())
}

#[test]
fn laps_that_are_driven_under_other_orders_count() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    for laps_away in [0.3, 0.7, 1.6] {
        let mut meeting = Meeting::new(&track, &line, 2);
        let id = meeting.enter(0.0, 0.0, Race::new(&line))?;
        meeting.until(|meeting| meeting.fleet.time() > 5.0)?;
        meeting.fleet.driver_mut(id)?.set_behavior(FollowPath::new(track.clone()));
        meeting.until(|meeting| meeting.standings.order()[0].distance() > laps_away * f64::from(line.length()))?;
        meeting.fleet.driver_mut(id)?.set_behavior(Race::new(&line).with_laps(2));
        meeting.until(|meeting| meeting.race(id).has_finished())?;
        meeting.step()?;
        let finish = meeting.standings.order()[0].finish_time().expect("a finisher");
        assert!(meeting.fleet.time() < finish + 0.2, "{laps_away} laps away");
    }
    Ok(())
}

#[test]
fn laps_that_a_player_drives_count() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let mut meeting = Meeting::new(&track, &line, 2);
    let id = meeting.enter(0.0, 0.0, Race::new(&line).with_laps(2))?;
    meeting.until(|meeting| meeting.fleet.time() > 5.0)?;
    let mut hands = Hands::new(&meeting, id, track.clone(), 0.9)?;
    while meeting.standings.order()[0].distance() < 0.8 * f64::from(line.length()) {
        let controls = hands.controls(&meeting)?;
        meeting.fleet.driver_mut(id)?.take_wheel(controls);
        meeting.step()?;
    }
    meeting.fleet.driver_mut(id)?.give_back_wheel();
    meeting.until(|meeting| meeting.race(id).has_finished())?;
    assert!(meeting.fleet.time() < 2.6 * f64::from(line.lap_time()), "{} s", meeting.fleet.time());
    Ok(())
}

#[test]
fn the_inside_of_a_sharp_corner_is_on_the_track() -> Result<()> {
    let corners = [(0.0, 0.0), (200.0, 0.0), (200.0, 150.0), (-200.0, 150.0), (-200.0, 0.0)];
    let line = line_on(&Path::new(corners.map(|(x, z)| [x, 0.0, z]))?.with_width(14.0)?.looped())?;
    for (inset, is_off) in [(6.5, false), (7.5, true)] {
        let (mut standings, mut has_left) = (Standings::new(&line, 1), false);
        for step in 0..2000_u16 {
            let (metres, corner) = (0.1 * f32::from(step) + 100.0, 200.0 - inset);
            let at = [metres.min(corner), 0.0, inset.min(0.2 * f32::from(step)) + (metres - corner).max(0.0)];
            standings.update(f64::from(step), [(0, Point::from(at))])?;
            has_left |= standings.order()[0].events().contains(&EventKind::OffTrack);
        }
        assert_eq!(has_left, is_off, "{inset} m inside");
    }
    Ok(())
}
