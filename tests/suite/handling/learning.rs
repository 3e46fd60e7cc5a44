//! What a driver learns, and what a game can do with that.

use wheelman::handling::{Handling, Quantity};
use wheelman::rapier::Car;
use wheelman::{Park, Registry, SavedGame};

use super::*;

#[test]
fn a_lock_that_fades_is_learnt_and_is_not_taken_for_a_slide() {
    let mut outing = Outing::on_circuit(buggy());
    outing.run(60.0, |outing| assert_eq!(outing.driver().readout().grip_found(), 1.0));
    let (learnt, wheelbase) = (outing.driver().handling(), outing.driver().spec().wheelbase());
    for speed in [20.0, 30.0] {
        let turn_rate = speed * learnt.at(Quantity::Lock, speed).unwrap().tan() / wheelbase;
        assert!((turn_rate / Arcade::default().turn_rate - 1.0).abs() < 0.1, "{learnt}");
        assert!((learnt.at(Quantity::Drift, speed).unwrap() - Arcade::default().drift_time).abs() < 0.04, "{learnt}");
    }
}

#[test]
fn what_was_learnt_goes_through_a_file_to_a_like_car() -> Result<()> {
    let mut novice = Outing::on_circuit(sports_car());
    let laps = [(); 3].map(|()| novice.lap());
    let (learnt, folder) = (novice.driver().handling(), tempfile::tempdir().unwrap());
    learnt.save(folder.path().join("car.toml"))?;
    assert_eq!(Handling::load(folder.path().join("car.toml"))?, learnt);

    let mut briefed = Outing::on_circuit(sports_car());
    briefed.driver().set_handling(&learnt);
    let lap = briefed.lap();
    assert!(lap.seconds < 0.95 * laps[0].seconds && lap.strayed < 1.2, "{lap:?} after {laps:?}");
    Ok(())
}

#[test]
fn a_learner_gets_no_slower_with_time_and_learns_on_ground_of_stated_grip() -> Result<()> {
    let corners = [(0.0, 0.0), (160.0, 0.0), (200.0, 70.0), (90.0, 60.0), (60.0, 130.0), (-60.0, 90.0), (-70.0, 0.0)];
    let (track, mut outing) = (crate::rig::path(&corners).looped(), Outing::on_circuit(sports_car()));
    outing.driver().set_behavior(FollowPath::new(track));
    let laps = [(); 25].map(|()| outing.lap().seconds);
    assert!(laps[20..].iter().sum::<f32>() < 1.03 * laps[2..7].iter().sum::<f32>(), "{laps:?}");

    let damp = circuit::circuit()?.waypoints().iter().map(|point| point.with_grip(0.95)).collect::<Vec<_>>();
    let mut outing = Outing::new(sports_car(), FollowPath::new(Path::from_waypoints(damp)?.looped()));
    outing.lap();
    assert!(outing.driver().handling().at(Quantity::Grip, 25.0) > Some(0.85 * SlipTyre::default().grip));
    Ok(())
}

#[test]
fn measuring_the_same_car_again_does_not_scale_its_calibration() -> Result<()> {
    let mut outing = Outing::on_circuit(sports_car());
    let vehicle = outing.rig.fleet.remove(outing.id)?;
    outing.id = outing.rig.fleet.add(vehicle.clone(), Park);
    sports_car().calibrate()?.apply(outing.driver());
    let before = outing.driver().handling().at(Quantity::Grip, 20.0).unwrap();
    outing.rig.fleet.replace_vehicle(outing.id, vehicle)?;
    assert!((outing.driver().handling().at(Quantity::Grip, 20.0).unwrap() / before - 1.0).abs() < 1.0e-3);
    Ok(())
}

#[test]
fn what_is_frozen_or_stated_stays_as_it_is() -> Result<()> {
    let mut outing = Outing::on_circuit(sports_car());
    outing.driver().set_handling(&Handling::new().with(Quantity::Grip, [(0.0, 0.5)])?);
    outing.lap();
    let known = outing.driver().handling();
    assert!((known.at(Quantity::Grip, 20.0).unwrap() - 0.5).abs() < 1.0e-4 && known.is_stated(Quantity::Grip));
    assert!(known.at(Quantity::Lock, 20.0).is_some() && !known.is_stated(Quantity::Lock));

    outing.driver().set_learning(false);
    outing.lap();
    assert_eq!(outing.driver().handling(), known);
    Ok(())
}

#[test]
fn a_ready_made_car_and_a_driver_frozen_from_the_start_keep_to_the_spec() {
    let mut outing = Outing::on_circuit(sports_car());
    outing.driver().set_learning(false);
    let own = outing.rig.add(Car::sedan().at([0.0, 0.0, 50.0]), 10.0, Park);
    outing.run(3.0, |_| {});
    assert!(outing.driver().handling().is_empty());
    assert!(outing.rig.fleet.driver(own).is_ok_and(|driver| !driver.is_learning() && driver.handling().is_empty()));
}

#[test]
fn learning_is_the_same_every_time_and_after_a_rollback() {
    let (mut first, mut second) = (Outing::on_circuit(buggy()), Outing::on_circuit(buggy()));
    first.run(15.0, |_| {});
    second.run(15.0, |_| {});
    second.rig.fleet = first.rig.fleet.clone();
    first.run(15.0, |_| {});
    second.run(15.0, |_| {});
    assert_eq!(first.driver().state(), second.driver().state());
    assert_eq!(first.driver().handling(), second.driver().handling());
}

#[test]
fn a_saved_game_keeps_what_was_learnt() -> Result<()> {
    let mut outing = Outing::on_circuit(buggy());
    outing.lap();
    let text = serde_json::to_string(&outing.rig.fleet.to_saved(&Registry::new())?).unwrap();
    let (saved, before): (SavedGame, _) = (serde_json::from_str(&text).unwrap(), outing.driver().handling());
    let vehicle = outing.rig.fleet.remove(outing.id)?;
    outing.rig.fleet = Fleet::restore(&saved, &Registry::new(), |_| Result::<_>::Ok(vehicle.clone()))?;
    for quantity in [Quantity::Lock, Quantity::Grip, Quantity::Drift, Quantity::Engine] {
        let (then, now) = (before.at(quantity, 25.0).unwrap(), outing.driver().handling().at(quantity, 25.0).unwrap());
        assert!((now / then - 1.0).abs() < 1.0e-3, "{quantity:?}");
    }
    assert!(outing.driver().is_learning() && outing.lap().strayed < 1.2);
    Ok(())
}

#[test]
fn random_cars_are_learnt_without_leaving_the_road() {
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut about = |usual: f32| usual * (0.7 + 0.6 * rng.f32());
        let (arcade, tyres) = (Arcade::default(), SlipTyre::default());
        let design = if seed % 2 == 0 {
            Design::Arcade(Arcade { turn_rate: about(1.1), turn_time: about(0.15), drift_time: about(0.25), ..arcade })
        } else {
            let front_drive = about(0.5);
            Design::Tyres(SlipTyre {
                grip: about(1.1),
                peak_slip: about(0.14),
                power: about(200.0e3),
                front_drive,
                ..tyres
            })
        };
        let mut outing = Outing::on_circuit(Kind(design, about(0.04)));
        let laps = [(); 3].map(|()| outing.lap());
        assert!(laps.iter().all(|lap| lap.strayed < 2.0) && laps[2].seconds < laps[0].seconds, "{laps:?}: {design:?}");
    }
}
