//! Lines that a game gives, and places that it marks.

use wheelman::racing::Spot;

use super::*;

/// The nearest that a lone car comes to each of `points` in a lap, if it is told of `spots` once it is under way.
fn nearest_to(points: &[Point], spots: &[Spot]) -> Result<Vec<f32>> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let (mut meeting, mut nearest) = (Meeting::new(&track, &line, 1), vec![f32::MAX; points.len()]);
    let id = meeting.enter(0.0, 0.0, Race::new(&line))?;
    meeting.until(|meeting| meeting.fleet.time() > 2.0)?;
    while !meeting.standings.is_over() {
        meeting.race_mut(id).set_spots(spots);
        meeting.step()?;
        let at = meeting.fleet.driver(id)?.state().position();
        nearest.iter_mut().zip(points).for_each(|(nearest, point)| *nearest = nearest.min((at - point).xz().norm()));
    }
    meeting.assert_clean();
    assert!(meeting.fleet.time() < 1.15 * f64::from(line.lap_time()));
    Ok(nearest)
}

#[test]
fn pads_are_driven_over_and_hazards_round_by_what_they_are_worth() -> Result<()> {
    let line = line_on(&circuit()?)?;
    // On the two long straights, and across the track from the line.
    let across = |metres: f32| {
        let (at, next) = (line.point_at(metres), line.point_at(metres + 1.0));
        at + Up::Y.direction(Up::Y.heading(next - at) + 0.5 * PI) * 6.0
    };
    let points = [across(0.5 * line.length()), line.point_at(0.5 * line.length() + 130.0), line.point_at(100.0)];
    let spots = |worths: [f32; 3]| {
        points.iter().zip(worths).map(|(&at, worth)| Spot::new(at, 1.5, worth)).collect::<Result<Vec<_>>>()
    };
    let (heeded, slighted) =
        (nearest_to(&points, &spots([1.0, -2.0, -2.0])?)?, nearest_to(&points, &spots([1e-3, -1e-3, 0.0])?)?);
    assert!(heeded[0] < 2.0 && heeded[1].min(heeded[2]) > 2.4, "{heeded:?}");
    assert!(slighted[0] > 5.0 && slighted[1].max(slighted[2]) < 1.0, "{slighted:?}");
    Ok(())
}

#[test]
fn a_boost_is_kept() -> Result<()> {
    let track = twice(&[(700.0, 0.0), (60.0 * PI, 180.0), (100.0, 0.0)])?;
    let line = line_on(&track)?;
    for skill in [0.2, 1.0] {
        let mut meeting = Meeting::new(&track, &line, 1);
        let id = meeting.enter(0.0, 0.0, skilled(&line, skill)?)?;
        meeting.fleet.driver_mut(id)?.tuning_mut().set_max_speed(25.0)?;
        meeting.until(|meeting| meeting.fleet.time() > 10.0)?;
        let body = &mut meeting.world.bodies[meeting.fleet.chassis(id)?];
        body.set_linvel(body.linvel() * 1.6, true);
        while meeting.fleet.time() < 13.0 {
            meeting.step()?;
            assert!(meeting.fleet.driver(id)?.controls().brake() < 0.02, "skill {skill}: {} s", meeting.fleet.time());
        }
        // It is not held for ever, either.
        meeting.until(|meeting| meeting.standings.order()[0].distance() > 1100.0)?;
        assert!(meeting.fleet.driver(id)?.state().speed() < 25.5);
    }
    Ok(())
}

#[test]
fn a_drawn_line_is_driven_as_it_is_and_left_only_to_pass() -> Result<()> {
    let (track, spec) = (circuit()?, VehicleSpec::sedan());
    // A recording of a driver who hugs the left, begun in mid-lap and run on past its beginning.
    let (points, mut rng) = (track.waypoints(), fastrand::Rng::with_seed(0));
    let hugging = |index: usize| {
        let [at, next] = [index, index + 1].map(|index| points[index % points.len()].position());
        at + Up::Y.direction(Up::Y.heading(next - at) + 0.5 * PI) * (2.5 + 0.04 * rng.f32())
    };
    let recording = Path::new((40..points.len() + 50).map(hugging))?;
    let line = RacingLine::as_drawn(&track, &recording, &spec, LineSettings::default())?;
    let mut meeting = Meeting::new(&track, &line, 2);
    let alone = meeting.enter(0.0, 2.5, Race::new(&line))?;
    for _ in 0..400 {
        (0..8).try_for_each(|_| meeting.step())?;
        let astray = distance_to(&recording, meeting.fleet.driver(alone)?.state().position());
        assert!(astray < 0.6, "{astray} m at {} s", meeting.fleet.time());
    }

    let mut meeting = Meeting::new(&track, &line, 2);
    meeting.grid([skilled(&line, 0.3)?, Race::new(&line)])?;
    meeting.finish()?;
    meeting.assert_clean();
    assert_eq!(meeting.standings.order()[0].car(), &meeting.cars[1]);

    let refusal =
        |drawn: Path| RacingLine::as_drawn(&track, &drawn, &spec, LineSettings::default()).expect_err("a refusal");
    assert!(refusal(Path::new([[0.0, 0.0, 0.0], [90.0, 0.0, 0.0]])?).to_string().contains("goes 90 m"));
    assert!(refusal(Path::new([[0.0, 0.0, 0.0], [90.0, 0.0, 30.0]])?).to_string().contains("leaves the track"));
    Ok(())
}
