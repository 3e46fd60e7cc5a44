//! Slides, wheelspin and locked brakes.

use wheelman::handling::{Handling, Quantity};
use wheelman::{Park, Status};

use super::*;
use crate::rig::{at, follow};

const RADIUS: f32 = 150.0;

/// At 30 m/s round a left-hand circle, with a kick of this many rad/s.
fn knocked(kick: f32) -> Outing {
    let point = |index: u16| f32::from(index) * std::f32::consts::TAU / 200.0;
    let circle = Path::new((0..200).map(point).map(|angle| at(RADIUS * angle.sin(), RADIUS - RADIUS * angle.cos())));
    let mut outing = Outing::new(sports_car(), FollowPath::new(circle.unwrap().looped()));
    outing.driver().tuning_mut().set_max_speed(30.0).unwrap();
    outing.run(25.0, |_| {});
    assert!(outing.driver().state().speed() > 28.0);
    let body = outing.rig.body(outing.id);
    body.set_angvel(body.angvel() + Vector::Y * kick, true);
    outing
}

fn off_circle(outing: &Outing) -> f32 {
    ((outing.rig.position(outing.id) - at(0.0, RADIUS)).norm() - RADIUS).abs()
}

#[test]
fn a_knock_is_caught_with_opposite_lock_and_a_lift() {
    let (mut outing, mut slip, mut strayed, mut is_caught) = (knocked(1.8), 0.0_f32, 0.0_f32, false);
    outing.run(10.0, |outing| {
        let controls = outing.driver().controls();
        is_caught |= outing.slip() > 8.0 && controls.steer() < -0.2 && controls.throttle() == 0.0;
        (slip, strayed) = (slip.max(outing.slip()), strayed.max(off_circle(outing)));
    });
    assert!(is_caught && slip < 25.0 && strayed < 4.0, "{is_caught}, {slip}°, {strayed} m");
    assert!(outing.driver().state().speed() > 27.0);
}

#[test]
fn after_a_spin_it_gets_back_to_its_path_and_its_speed() {
    let (mut outing, mut slip) = (knocked(8.0), 0.0_f32);
    outing.run(45.0, |outing| slip = slip.max(outing.slip()));
    let (speed, astray) = (outing.driver().state().speed(), off_circle(&outing));
    assert!(slip > 90.0 && speed > 27.0 && astray < 1.0, "{slip}°, {speed} m/s, {astray} m");
}

#[test]
fn the_throttle_is_fed_against_wheelspin() {
    let brute = SlipTyre { engine_force: 25_000.0, power: 600.0e3, ..SlipTyre::default() };
    let kind = Kind(Design::Tyres(brute), 0.0);
    for (found, least_speed) in [(None, 35.0), (kind.calibrate().ok(), 55.0)] {
        let mut outing = Outing::new(kind, follow(&[(0.0, 1.0), (1400.0, 1.0)]));
        found.into_iter().for_each(|found| found.apply(outing.driver()));
        outing.run(12.0, |outing| assert!(outing.slip() < 8.0));
        assert!(outing.driver().state().speed() > least_speed, "{}", outing.driver().state().speed());
    }
}

#[test]
fn locked_brakes_are_eased_and_weak_ones_are_not() -> Result<()> {
    let stopping = |brake_force: f32, believed: Option<f32>| {
        let design = SlipTyre { brake_force, skidding: 0.55, downforce: 0.0, ..SlipTyre::default() };
        let mut outing = Outing::new(Kind(Design::Tyres(design), 0.0), follow(&[(0.0, 0.0), (1400.0, 0.0)]));
        outing.driver().tuning_mut().set_max_speed(35.0)?;
        outing.run(15.0, |_| {});
        match believed {
            Some(brakes) => outing.driver().set_handling(&Handling::new().with(Quantity::Brakes, [(0.0, brakes)])?),
            None => outing.driver().take_wheel(Controls::STOP),
        }
        outing.driver().set_learning(false);
        outing.driver().set_behavior(Park);
        let from = outing.rig.position(outing.id);
        outing.run(15.0, |_| {});
        assert!(matches!(outing.driver().status(), Status::Parked | Status::Manual));
        Result::<_>::Ok((outing.rig.position(outing.id) - from).norm())
    };
    let (eased, locked) = (stopping(25_000.0, Some(19.0))?, stopping(25_000.0, None)?);
    assert!(eased < 0.92 * locked, "{eased} m, and {locked} m locked");
    let (doubted, flat) = (stopping(7000.0, Some(11.0))?, stopping(7000.0, None)?);
    assert!(doubted < 1.1 * flat, "{doubted} m, and {flat} m on a full pedal");
    Ok(())
}

#[test]
fn late_steering_that_nobody_declared_does_not_leave_it_weaving() -> Result<()> {
    let mut outing = Outing::new(Kind(Design::Arcade(Arcade::default()), 0.15), follow(&[(0.0, 3.0), (1400.0, 3.0)]));
    outing.driver().set_handling(&buggy().calibrate()?.handling().clone());
    outing.driver().set_learning(false);
    outing.run(20.0, |_| {});
    outing.run(5.0, |outing| assert!(outing.driver().controls().steer().abs() < 0.05));
    Ok(())
}
