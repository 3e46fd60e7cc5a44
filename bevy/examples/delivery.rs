//! A car finds its way round a wall to a depot, and is then sent home. It needs no window: `cargo run --example delivery`.

use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::{EventKind, GoTo, Status, VehicleSpec};
use bevy_wheelman::{AiDriver, DriverEvent, Navigation, Orders, WheelmanPlugin, car};

const HOME: Vec3 = Vec3::new(0.0, 0.0, 25.0);

fn main() -> AppExit {
    App::new()
        // In a game, `DefaultPlugins`.
        .add_plugins((MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(Duration::from_millis(16))), TransformPlugin))
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), WheelmanPlugin))
        .init_resource::<Navigation>()
        .add_systems(Startup, spawn)
        .add_systems(Update, dispatch)
        .run()
}

fn spawn(mut commands: Commands) -> Result {
    commands.spawn((Name::new("ground"), Collider::cuboid(50.0, 0.5, 50.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((Name::new("wall"), Collider::cuboid(15.0, 1.5, 0.5), Transform::from_xyz(0.0, 1.5, 0.0)));
    let depot = commands.spawn((Name::new("depot"), Transform::from_xyz(0.0, 0.0, -25.0))).id();

    // Any entity with a `RayCastVehicleController` will do in place of `car`.
    let driver = AiDriver::new(Orders::aimed_at(depot, GoTo::new));
    commands.spawn((car(VehicleSpec::sedan())?, Transform::from_translation(HOME), driver));
    Ok(())
}

fn dispatch(
    mut events: MessageReader<DriverEvent>,
    mut cars: Query<(&mut AiDriver, &Transform)>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    for event in events.read() {
        let (mut driver, transform) = cars.get_mut(event.entity)?;
        println!("{:5.1} s  {:?} at {:.1}", time.elapsed_secs(), event.kind, transform.translation);
        match event.kind {
            EventKind::Finished(Status::Arrived) if transform.translation.distance(HOME) > 5.0 => {
                driver.set_orders(GoTo::new(HOME));
            }
            EventKind::Finished(status) => {
                exit.write(if status == Status::Arrived { AppExit::Success } else { AppExit::error() });
            }
            _ => {}
        }
    }
    Ok(())
}
