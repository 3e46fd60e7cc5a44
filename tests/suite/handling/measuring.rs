//! Calibration, and how near a driver who only learns comes to it.

use wheelman::handling::Quantity;

use super::*;

#[test]
fn every_kind_laps_cleanly_when_calibrated_and_nearly_as_fast_by_its_third_lap_when_not() {
    let mut faults = Vec::new();
    for (name, kind) in kinds() {
        let (mut calibrated, mut novice) = (Outing::on_circuit(kind), Outing::on_circuit(kind));
        kind.calibrate().unwrap().apply(calibrated.driver());
        let (best, learning) = ([(); 2].map(|()| calibrated.lap()), [(); 3].map(|()| novice.lap()));
        println!("{name}: {best:?} {learning:?}");
        let is_clean = best.iter().chain(&learning[1..]).all(|lap| lap.strayed < 1.2) && learning[0].strayed < 2.0;
        if !is_clean || !(0.93..1.15).contains(&(learning[2].seconds / best[1].seconds)) {
            faults.push(name);
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn a_stick_that_sets_the_yaw_rate_is_measured_as_a_lock_that_fades() -> Result<()> {
    let (design, found) = (Arcade::default(), buggy().calibrate()?);
    for speed in [10.0, 20.0, 30.0] {
        let at = |quantity| found.handling().at(quantity, speed).unwrap();
        let turn_rate = speed * at(Quantity::Lock).tan() / found.spec().wheelbase();
        assert!((turn_rate / design.turn_rate - 1.0).abs() < 0.05, "{turn_rate} rad/s at {speed} m/s");
        assert!((at(Quantity::Drift) - design.drift_time).abs() < 0.03, "{found}");
        assert!((at(Quantity::SteeringLag) - design.turn_time).abs() < 0.04, "{found}");
        assert!(at(Quantity::Grip) * 9.81 > 0.7 * speed * design.turn_rate, "{found}");
    }
    Ok(())
}

#[test]
fn a_car_that_turns_about_its_middle_has_its_axle_put_there() -> Result<()> {
    let wrongly_described = |world: &mut PhysicsWorld| {
        let (vehicle, running) = buggy().spawn(world)?;
        let spec = vehicle.spec().with_rear_overhang(0.6)?.with_wheelbase(2.4)?;
        Ok((vehicle.with_spec(spec), running))
    };
    let spec = *calibrate(wrongly_described, Running::step)?.spec();
    assert!((spec.rear_overhang() - 0.5 * spec.length()).abs() < 0.2, "{spec:?}");
    assert!((spec.turning_radius() - Arcade::default().least_radius).abs() < 0.2, "{spec:?}");
    Ok(())
}

#[test]
fn downforce_and_wheelspin_are_measured() -> Result<()> {
    let found = Kind(Design::Tyres(SlipTyre { downforce: 3.0, ..SlipTyre::default() }), 0.0).calibrate()?;
    let at = |quantity, speed| found.handling().at(quantity, speed).unwrap();
    assert!(at(Quantity::Grip, 50.0) > 1.25 * at(Quantity::Grip, 15.0), "{found}");
    assert!(at(Quantity::Traction, 10.0) * at(Quantity::Grip, 10.0) * 9.81 < at(Quantity::Engine, 10.0), "{found}");
    Ok(())
}

#[test]
fn a_car_of_joints_and_motors_is_calibrated() -> Result<()> {
    let kind = Kind(Design::Jointed, 0.0);
    let (found, mut outing) = (kind.calibrate()?, Outing::on_circuit(kind));
    found.apply(outing.driver());
    let lap = outing.lap();
    assert!(lap.strayed < 1.2 && lap.seconds < 100.0 && found.spec().grip() > 0.4, "{lap:?}\n{found}");
    Ok(())
}

#[test]
fn a_refusal_names_the_measurement_and_what_to_change() {
    type Fault = fn(Controls) -> Controls;
    let faults: [(Fault, &str, &str); 3] = [
        (|given| Controls::new(-given.steer(), given.throttle(), given.brake()), "steering", "positive to the left"),
        (|given| Controls::new(given.steer(), given.throttle(), 0.0), "brakes", "apply `brake`"),
        (|given| Controls::new(given.steer(), -given.throttle(), given.brake()), "engine", "`forward`"),
    ];
    for (fault, measurement, remedy) in faults {
        let step = |(): &mut (), world: &mut PhysicsWorld, fleet: &mut Fleet, id| {
            fleet.drive(&mut *world)?;
            Arcade::default().update(
                &mut world.bodies[fleet.chassis(id)?],
                fault(fleet.driver(id)?.controls()),
                1.0 / 60.0,
            );
            world.step();
            Ok(())
        };
        let error = calibrate(|world| Ok((buggy().spawn(world)?.0, ())), step).unwrap_err().to_string();
        assert!(error.contains(&format!("its {measurement}")) && error.contains(remedy), "{error}");
    }
}
