//! Slides that are meant.

use wheelman::Seek;

use super::*;

#[derive(Debug, Default)]
struct Seen {
    seconds: f64,
    /// With the handbrake pulled, and with the tail out by more than 8°.
    pulled: f32,
    sliding: f32,
    most_slip: f32,
    /// From the middle of the track, to the car's centre and to the middle of its nose.
    widest: f32,
    nose: f32,
}

fn watch(mut meeting: Meeting, done: impl Fn(&Meeting) -> bool) -> Result<Seen> {
    let mut seen = Seen::default();
    while !done(&meeting) {
        meeting.step()?;
        let (driver, body) = (meeting.fleet.driver(meeting.cars[0])?, meeting.fleet.chassis(meeting.cars[0])?);
        let (body, nose) = (&meeting.world.bodies[body], Vec3::from(driver.state().forward()));
        let velocity = body.velocity_at_point(body.center_of_mass() - 0.5 * driver.spec().wheelbase() * nose);
        let slip = if velocity.length() > 3.0 { velocity.angle_between(nose).to_degrees() } else { 0.0 };
        seen.pulled += f32::from(driver.controls().handbrake() > 0.0) / 60.0;
        seen.sliding += f32::from(slip > 8.0) / 60.0;
        let tip = driver.state().position() + driver.state().forward() * 0.5 * driver.spec().length();
        seen.nose = seen.nose.max(distance_to(&meeting.track, tip));
        seen.most_slip = seen.most_slip.max(slip);
    }
    Ok(Seen { seconds: meeting.fleet.time(), widest: meeting.widest, ..seen })
}

fn lap(track: &Path, handbrake: f32, drift: f32, margin: f32) -> Result<Seen> {
    let spec = VehicleSpec::sedan().with_handbrake(handbrake)?;
    let line = RacingLine::with_settings(track, &spec, LineSettings::default().with_margin(margin)?)?;
    let mut meeting = Meeting::new(track, &line, 1);
    meeting.cars.push(meeting.fleet.add(Car::new(spec).spawn(&mut meeting.world)?, Race::new(&line)));
    meeting.fleet.driver_mut(meeting.cars[0])?.tuning_mut().set_drift(drift.to_radians())?;
    watch(meeting, |meeting| meeting.standings.is_over())
}

#[test]
fn the_handbrake_is_for_hairpins_and_only_in_cars_that_have_one() -> Result<()> {
    let track = twice(&[(120.0, 0.0), (8.0 * PI, 180.0), (60.0, 0.0)])?;
    let (without, with) = (lap(&track, 0.0, 0.0, 1.0)?, lap(&track, 0.7, 0.0, 1.0)?);
    assert!(
        without.pulled == 0.0 && with.pulled > 0.5 && with.most_slip > without.most_slip + 5.0,
        "{without:?} {with:?}"
    );
    assert!(with.widest < HALF_WIDTH && with.seconds < 1.05 * without.seconds, "{without:?} {with:?}");
    assert_eq!(lap(&circuit()?, 0.7, 0.0, 1.0)?.pulled, 0.0);
    Ok(())
}

#[test]
fn a_drifting_car_holds_its_angle_and_the_track() -> Result<()> {
    let track = circuit()?;
    let gripping = lap(&track, 0.0, 15.0, 1.0)?;
    assert!(gripping.sliding == 0.0, "{gripping:?}");
    let cramped = lap(&track, 0.7, 25.0, 0.15)?;
    assert!(cramped.nose < HALF_WIDTH - 0.5 * VehicleSpec::sedan().width(), "{cramped:?}");
    for angle in [12.0, 18.0, 25.0] {
        let drifting = lap(&track, 0.7, angle, 1.0)?;
        assert!(drifting.sliding > 8.0 && drifting.most_slip < angle + 10.0, "{angle}°: {drifting:?}");
        assert!(drifting.widest < HALF_WIDTH && drifting.seconds < 1.2 * gripping.seconds, "{angle}°: {drifting:?}");
    }
    Ok(())
}

#[test]
fn a_car_at_speed_turns_round_on_its_handbrake() -> Result<()> {
    let track = circuit()?;
    let line = line_on(&track)?;
    let turn = |handbrake: f32| {
        let (mut meeting, car) =
            (Meeting::new(&track, &line, 1), Car::new(VehicleSpec::sedan().with_handbrake(handbrake)?));
        meeting
            .cars
            .push(meeting.fleet.add(car.speed(18.0).spawn(&mut meeting.world)?, Seek::new([-200.0, 0.0, -10.0])));
        watch(meeting, |meeting| meeting.fleet.iter().all(|driver| driver.state().position().x < -5.0))
    };
    let (without, with) = (turn(0.0)?, turn(0.7)?);
    assert!(with.widest < 0.7 * without.widest && with.seconds < 1.3 * without.seconds, "{without:?} {with:?}");
    Ok(())
}
