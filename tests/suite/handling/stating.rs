//! Handling that a game states, and its files.

use wheelman::handling::{Handling, Quantity, Surface};
use wheelman::{Region, Up, Waypoint};

use super::*;

/// As the manual says to, for a stick that sets the yaw rate.
fn stated(design: &Arcade) -> Result<Handling> {
    let (wheelbase, speeds) = (design.spec()?.wheelbase(), (1..=20).map(|step| 3.0 * step as f32));
    let lock = |speed: f32| (wheelbase * (design.turn_rate / speed).min(design.least_radius.recip())).atan();
    Handling::new()
        .with(Quantity::Lock, speeds.map(|speed| (speed, lock(speed))))?
        .with(Quantity::Grip, [(0.0, 2.5)])?
        .with(Quantity::SteeringLag, [(0.0, design.turn_time)])?
        .with(Quantity::Drift, [(0.0, design.drift_time)])
}

#[test]
fn a_stated_car_is_quick_and_clean_from_its_first_lap() -> Result<()> {
    let (mut told, mut novice) = (Outing::on_circuit(buggy()), Outing::on_circuit(buggy()));
    told.driver().set_handling(&stated(&Arcade::default())?);
    told.driver().set_learning(false);
    let (lap, untold) = (told.lap(), novice.lap());
    assert!(lap.strayed < 1.0 && lap.seconds < 0.93 * untold.seconds, "{lap:?}, and {untold:?} untold");
    Ok(())
}

#[cfg(feature = "racing")]
#[test]
fn a_racing_line_counts_downforce_and_stated_grip() -> Result<()> {
    use wheelman::racing::{LineSettings, RacingLine};

    let (track, spec) = (circuit::circuit()?, SlipTyre::default().spec()?);
    let winged = Handling::new().with(Quantity::Grip, [(0.0, spec.grip()), (50.0, 2.0 * spec.grip())])?;
    let plain = RacingLine::new(&track, &spec)?.lap_time();
    assert!(RacingLine::with_handling(&track, &spec, &winged, LineSettings::default())?.lap_time() < 0.9 * plain);
    let wet = Path::from_waypoints(track.waypoints().iter().map(|waypoint| waypoint.with_grip(0.5)))?.looped();
    let line = RacingLine::new(&wet, &spec)?;
    assert!(line.lap_time() > 1.25 * plain && line.to_path()?.waypoints().iter().all(|point| point.grip() == 0.5));
    Ok(())
}

#[test]
fn bad_handling_and_surfaces_are_refused_with_the_place_and_the_cause() -> Result<()> {
    for (text, expected) in [
        ("version = 1\n[stated]\ngrip = [[0, 1], [0, 2]]", "grip[1]"),
        ("version = 1\n[stated]\nlock = [[5, 200]]", "lock[0]"),
        ("version = 1\n[learnt]\ndrift = []", "drift"),
        ("version = 1\n[stated]\ngirp = [[0, 1]]", "girp"),
        ("version = 2", "version 2"),
    ] {
        let error = Handling::from_bytes("car.toml", text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with("car.toml") && error.contains(expected), "{error}");
    }
    assert!(Handling::new().with(Quantity::Grip, [(0.0, f32::NAN)]).is_err());
    assert!(Surface::new(Region::circle([0.0; 3], 5.0)?, 0.0).is_err());
    assert!(Path::from_waypoints([Waypoint::new([0.0; 3]).with_grip(-1.0), Waypoint::new([9.0, 0.0, 0.0])]).is_err());
    Ok(())
}

#[test]
fn a_waypoints_grip_goes_through_tables_files_and_binary_formats() -> Result<()> {
    let path = Path::from_bytes("rally.csv", b"x,y,grip_pct\n0,0,50\n40,0,", Up::Y)?;
    assert_eq!(path.waypoints()[0].grip(), 0.5);
    let path = Path::from_bytes("rally.csv", b"x,y,bank,grip\n0,0,,\n40,0,5,0.6\n80,9,,0.3\n90,9,2,", Up::Y)?;
    assert_eq!(path.waypoints().iter().map(Waypoint::grip).collect::<Vec<_>>(), [1.0, 0.6, 0.3, 1.0]);
    let folder = tempfile::tempdir().unwrap();
    path.save(folder.path().join("rally.toml"))?;
    assert_eq!(Path::load(folder.path().join("rally.toml"))?, path);
    #[cfg(feature = "navmesh")]
    {
        assert_eq!(postcard::from_bytes::<Path>(&postcard::to_stdvec(&path).unwrap()).unwrap(), path);
        let five_fields = ([1.0_f32, 2.0, 3.0], None::<(f32, f32)>, Some(9.0_f32), None::<f32>, None::<f32>);
        let read: [Waypoint; 2] = postcard::from_bytes(&postcard::to_stdvec(&[five_fields; 2]).unwrap()).unwrap();
        assert_eq!(read, [Waypoint::new([1.0, 2.0, 3.0]).with_speed_limit(9.0); 2]);
    }
    Ok(())
}

#[test]
fn no_handling_makes_a_tick_panic_or_gives_inputs_out_of_range() -> Result<()> {
    use Quantity::*;
    for seed in 0..40 {
        let (mut rng, mut handling) = (fastrand::Rng::with_seed(seed), Handling::new());
        for quantity in [Lock, SteeringLag, Drift, Grip, Traction, Braking, Engine, Brakes, PedalLag] {
            let mut value = || [0.0, 0.001, 0.01, 0.3, 1.3, 5.0, 20.0, 1.0e4][rng.usize(..8)];
            handling = handling.clone().with(quantity, [(0.0, value()), (10.0, value())]).unwrap_or(handling);
        }
        let mut outing = Outing::on_circuit(buggy());
        outing.driver().set_handling(&handling);
        outing.run(3.0, |outing| {
            let controls = outing.driver().controls();
            assert!([controls.steer(), controls.throttle(), controls.brake()].iter().all(|input| input.abs() <= 1.0));
        });
        let learnt = outing.driver().handling();
        assert_eq!(
            serde_json::from_str::<Handling>(&serde_json::to_string(&learnt).unwrap()).ok(),
            Some(learnt),
            "{seed}"
        );
    }
    Ok(())
}
