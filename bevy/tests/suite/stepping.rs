//! Schedules, step modes and pauses.

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::{FollowPath, GoTo, Status};
use bevy_wheelman::*;

use crate::game::*;

type Physics = RapierPhysicsPlugin<NoUserData>;

fn fixed(rate: f32) -> Game {
    Game::with(|app| {
        app.insert_resource(TimestepMode::Fixed { dt: 1.0 / rate, substeps: 1 })
            .insert_resource(Time::<Fixed>::from_hz(rate.into()))
            // The plugin comes first, and must find the physics all the same.
            .add_plugins((WheelmanPlugin, Physics::default().in_fixed_schedule()))
    })
}

/// Drives one lap from rest to rest; returns its time and where the car stopped.
fn lap(mut game: Game, frames: &[f32]) -> (f32, Vec3) {
    game.frames = frames.into();
    let car = game.sedan([15.0, 0.0], Vec3::NEG_Z, AiDriver::new(FollowPath::new(circle(15.0)).with_laps(1)));
    game.run_until(40.0, |game| {
        assert!((game.at(car).length() - 15.0).abs() < 1.0, "{frames:?}: off the track at {}", game.at(car));
        game.status(car) == Status::Arrived
    });
    assert_eq!((game.touches(), logged()), (0, vec![]));
    (game.laps(car)[0], game.at(car))
}

#[test]
fn the_variable_step_laps_alike_at_any_frame_rate() {
    let (steady, _) = lap(Game::new(), &[1.0 / 60.0]);
    for frames in [&[1.0 / 144.0][..], &[0.004, 0.016, 0.011, 0.05, 0.007, 0.0, 0.013]] {
        let (seconds, stop) = lap(Game::new(), frames);
        assert!((seconds / steady - 1.0).abs() < 0.05, "{frames:?}: {seconds} s against {steady} s");
        assert!(stop.distance(ground([15.0, 0.0])) < 0.5);
    }
}

#[test]
fn a_fixed_step_drives_the_same_at_any_frame_rate() {
    let (fast, slow) = (lap(fixed(50.0), &[0.012]), lap(fixed(50.0), &[0.07]));
    assert_eq!(fast.0, slow.0);
}

#[test]
fn drivers_decide_once_for_each_step_and_miss_no_despawn_between_steps() {
    let mut game = fixed(30.0);
    game.frames = vec![0.1, 0.002, 0.002, 0.002, 0.002];
    let [car, _] = [0.0, 10.0].map(|z| game.sedan([0.0, z], Vec3::X, AiDriver::default()));
    game.run_for(0.3);
    let clocks = |game: &Game| game.world().resource::<Time<Fixed>>().elapsed_secs_f64() - game.fleet().time();
    let lag = clocks(&game);
    game.entity(car).despawn();
    game.run_for(1.0);
    assert!((clocks(&game) - lag).abs() < 1.0e-4);
    assert_eq!(game.fleet().len(), 1);
}

#[test]
fn a_pause_stops_the_drivers_clock_and_repeats_no_event() {
    let mut game = Game::new();
    let car = game.sedan([0.0, 0.0], Vec3::X, AiDriver::new(GoTo::new(ground([15.0, 0.0]))));
    game.run_for(1.0);
    game.world_mut().resource_mut::<Time<Virtual>>().pause();
    game.frame();
    let time = game.fleet().time();
    game.run_for(0.5);
    assert_eq!(game.fleet().time(), time);
    game.world_mut().resource_mut::<Time<Virtual>>().unpause();
    game.arrive(car, 10.0);

    let (context, time) = (game.context(), game.fleet().time());
    game.get_mut::<RapierConfiguration>(context).physics_pipeline_active = false;
    game.run_for(0.5);
    assert_eq!((game.fleet().time(), game.events(car), logged()), (time, vec![ARRIVED], vec![]));
}

#[test]
fn the_interpolated_step_gets_one_warning() {
    let mut game = Game::new();
    game.insert_resource(TimestepMode::Interpolated { dt: 1.0 / 60.0, time_scale: 1.0, substeps: 1 });
    game.sedan([0.0, 0.0], Vec3::X, AiDriver::default());
    game.run_for(0.5);
    assert!(matches!(&logged()[..], [only] if only.contains("Interpolated")));
}

#[test]
fn missing_physics_and_missing_gravity_are_each_reported_once() {
    let mut game = Game::with(|app| app.add_plugins(WheelmanPlugin));
    game.run_for(0.1);
    assert!(matches!(&logged()[..], [only] if only.contains("RapierPhysicsPlugin")));

    let mut game = Game::new();
    game.sedan([0.0, 0.0], Vec3::X, AiDriver::default());
    game.run_for(0.1);
    let context = game.context();
    game.get_mut::<RapierConfiguration>(context).gravity = Vec3::ZERO;
    game.run_for(0.1);
    assert!(matches!(&logged()[..], [only] if only.contains("gravity")));
}

#[test]
fn no_system_of_the_plugin_races_with_rapiers() {
    let ambiguities = |mut game: Game| {
        let settings = ScheduleBuildSettings { ambiguity_detection: LogLevel::Warn, ..default() };
        game.get_schedule_mut(FixedUpdate).unwrap().set_build_settings(settings);
        game.run_for(0.1);
        game.get_schedule(FixedUpdate).unwrap().graph().conflicting_systems().len()
    };
    let alone = Game::with(|app| app.add_plugins(Physics::default().in_fixed_schedule()));
    assert_eq!(ambiguities(fixed(60.0)), ambiguities(alone));
}
