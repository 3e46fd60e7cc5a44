//! Cars in company: packs, defence, lapping, tows and contact.

use wheelman::SpeedLimit;
use wheelman::racing::Contact;

use super::*;

fn tempered(line: &RacingLine, skill: f32, aggression: f32) -> Result<Race> {
    Ok(Race::new(line).with_racer(Racer::default().with_skill(skill)?.with_aggression(aggression)?))
}

#[test]
fn like_cars_stay_in_a_pack() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let mut meeting = Meeting::new(&track, &line, 2);
    meeting.grid((0..10).map(|_| Race::new(&line)))?;
    meeting.finish()?;
    meeting.assert_clean();
    assert!(meeting.standings.order()[9].gap() < 9.0 * 0.7, "{} s", meeting.standings.order()[9].gap());
    Ok(())
}

#[test]
fn a_train_brakes_out_of_a_fast_bend_for_a_hairpin_and_each_car_says_whom_it_follows() -> Result<()> {
    for (bend, hairpin) in [(200.0, 16.0), (180.0, 12.0)] {
        let arc = |radius: f32, degrees: f32| (radius * degrees.abs().to_radians(), degrees);
        let (bends, straight) = ([arc(bend, -50.0), arc(hairpin, 150.0), arc(80.0, 80.0)], |metres| (metres, 0.0));
        let track = twice(&[straight(500.0), bends[0], bends[1], straight(100.0), bends[2], straight(80.0)])?;
        let line = line_on(&track)?;
        let (mut meeting, mut follows) = (Meeting::new(&track, &line, 1), false);
        meeting.grid((0..8).map(|_| Race::new(&line)))?;
        while meeting.fleet.time() < 28.0 {
            meeting.step()?;
            let mut fast = meeting.fleet.iter().filter(|driver| driver.state().speed() > 35.0);
            follows |= fast.any(|driver| matches!(driver.readout().limited_by(), SpeedLimit::Car(_)));
        }
        meeting.assert_clean();
        assert!(follows);
    }
    Ok(())
}

#[test]
fn a_pack_stops_for_a_leader_that_breaks_its_word() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    for seed in 0..5 {
        let (mut meeting, when) = (Meeting::new(&track, &line, 2), 12.0 + 25.0 * fastrand::Rng::with_seed(seed).f64());
        meeting.grid((0..5).map(|_| Race::new(&line)))?;
        meeting.until(|meeting| meeting.fleet.time() > when)?;
        // Where they are all braking already, none has anything in hand.
        meeting.until(|meeting| meeting.fleet.iter().all(|driver| driver.controls().brake() == 0.0))?;
        meeting.fleet.driver_mut(*meeting.standings.order()[0].car())?.take_wheel(Controls::STOP);
        meeting.until(|meeting| meeting.fleet.time() > when + 20.0)?;
        assert!(meeting.closest > 0.0, "at {when} s");
    }
    Ok(())
}

#[test]
fn racers_stop_for_a_player_who_stamps_on_the_brakes() -> Result<()> {
    // Too narrow to pass on, so that they are on its bumper.
    let track = circuit()?.with_width(4.5)?;
    let line = line_on(&track)?;
    for seed in 0..5 {
        let (mut meeting, when) = (Meeting::new(&track, &line, 2), 15.0 + 30.0 * fastrand::Rng::with_seed(seed).f64());
        let player = meeting.enter(10.0, 0.0, Park)?;
        for place in 0..3 {
            meeting.enter(-8.0 * place as f32, 0.0, Race::new(&line))?;
        }
        let mut hands = Hands::new(&meeting, player, line.to_path()?, 0.8)?;
        while meeting.fleet.time() < when + 6.0 {
            let controls = hands.controls(&meeting)?;
            let braking = Controls::new(controls.steer(), 0.0, 1.0);
            let is_time = meeting.fleet.time() > when;
            meeting.fleet.driver_mut(player)?.take_wheel(if is_time { braking } else { controls });
            meeting.step()?;
        }
        assert!(meeting.closest > 0.0, "at {when} s");
    }
    Ok(())
}

#[test]
fn nobody_swerves_off_the_grid() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let mut meeting = Meeting::new(&track, &line, 1);
    meeting.grid((0..8).map(|_| Race::new(&line)))?;
    while meeting.fleet.time() < 2.0 {
        meeting.step()?;
        assert!(meeting.fleet.iter().all(|driver| driver.controls().steer().abs() < 0.1), "{} s", meeting.fleet.time());
    }
    Ok(())
}

#[test]
fn a_small_advantage_is_enough_to_pass_with() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let mut meeting = Meeting::new(&track, &line, 6);
    meeting.grid([0.84, 0.92, 1.0].map(|skill| skilled(&line, skill)).into_iter().collect::<Result<Vec<_>>>()?)?;
    meeting.finish()?;
    meeting.assert_clean();
    assert!(meeting.standings.order().iter().map(|car| car.car()).eq(meeting.cars.iter().rev()));
    Ok(())
}

#[test]
fn a_fierce_driver_keeps_its_place_for_longer_but_lets_a_lapping_car_by() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let passed_at = |aggression: f32| {
        let mut meeting = Meeting::new(&track, &line, 5);
        meeting.grid([tempered(&line, 0.9, aggression)?, Race::new(&line)])?;
        meeting.until(|meeting| meeting.standings.of(&meeting.cars[1]).is_some_and(|car| car.place() == 1))?;
        meeting.assert_clean();
        Ok::<_, wheelman::Error>(meeting.fleet.time())
    };
    let (calm, fierce) = (passed_at(0.0)?, passed_at(1.0)?);
    assert!(fierce > calm + 2.0, "{calm} s and {fierce} s");

    let mut meeting = Meeting::new(&track, &line, 7);
    meeting.grid([Race::new(&line), tempered(&line, 0.0, 1.0)?])?;
    meeting.until(|meeting| meeting.has_finished(meeting.cars[0]))?;
    meeting.assert_clean();
    let [leader, lapped] = meeting.standings.order() else { panic!("two cars") };
    assert!(leader.distance() - lapped.distance() > f64::from(line.length()) + 50.0);
    assert!(leader.lap_times()[1..].iter().all(|&lap| lap < line.lap_time() + 2.0), "{:?}", leader.lap_times());
    Ok(())
}

#[test]
fn rougher_settings_race_closer_and_still_finish() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let race = |contact: Contact| {
        let mut meeting = Meeting::new(&track, &line, 3);
        let racer = |place: u8| Racer::default().with_skill(0.6 + 0.08 * f32::from(place))?.with_contact(contact);
        meeting
            .grid((0..6).map(|place| Ok(Race::new(&line).with_racer(racer(place)?))).collect::<Result<Vec<_>>>()?)?;
        meeting.finish()?;
        assert!(meeting.fleet.time() < 4.0 * f64::from(line.lap_time()), "{contact:?}: {} s", meeting.fleet.time());
        Ok::<_, wheelman::Error>(meeting.closest)
    };
    let closest = [race(Contact::None)?, race(Contact::Rubbing)?, race(Contact::Barging)?];
    assert!(closest[0] > 0.3 && closest[1] < closest[0] && closest[2] <= 0.0, "{closest:?}");
    Ok(())
}

#[test]
fn a_driver_that_knows_of_a_tow_keeps_up_in_it() -> Result<()> {
    let track = twice(&[(300.0, 0.0), (80.0 * PI, 180.0), (300.0, 0.0)])?;
    let line = line_on(&track)?;
    let gap = |slipstream: f32| {
        let mut meeting = Meeting::new(&track, &line, 2);
        let follower = Racer::default().with_skill(0.75)?.with_slipstream(slipstream)?;
        meeting.grid([skilled(&line, 0.8)?, Race::new(&line).with_racer(follower)])?;
        meeting.finish()?;
        meeting.assert_clean();
        Ok::<_, wheelman::Error>(meeting.standings.order()[1].gap())
    };
    let (alone, towed) = (gap(0.0)?, gap(0.4)?);
    assert!(towed < 0.6 && alone > towed + 0.5, "{alone} s and {towed} s");
    Ok(())
}
