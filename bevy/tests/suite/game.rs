//! A small game to test in.

use std::cell::RefCell;
use std::f32::consts::TAU;
use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rapier3d::prelude::*;
use bevy_wheelman::wheelman::{Driver, EventKind, Path, Status, VehicleSpec};
use bevy_wheelman::{AiDriver, DriverEvent, DriverFleet, WheelmanPlugin, car};
use tempfile::TempDir;

pub const ARRIVED: EventKind = EventKind::Finished(Status::Arrived);

#[derive(Resource, Default)]
struct Record {
    events: Vec<DriverEvent>,
    touches: usize,
}

fn record(mut record: ResMut<Record>, mut events: MessageReader<DriverEvent>, mut hits: MessageReader<CollisionEvent>) {
    record.events.extend(events.read());
    record.touches += hits.read().filter(|hit| matches!(hit, CollisionEvent::Started(..))).count();
}

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    app: App,
    /// Seconds that the frames take, in turn.
    pub frames: Vec<f32>,
    pub ground: Entity,
    count: usize,
}

impl Game {
    /// Bevy's defaults: a variable step in `PostUpdate`.
    pub fn new() -> Self {
        Self::with(|app| app.add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), WheelmanPlugin)))
    }

    /// With the assets of a new folder, which Bevy's file watcher watches.
    pub fn with_assets() -> (Self, TempDir, AssetServer) {
        let folder = TempDir::new().unwrap();
        let assets = AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..default() };
        let game =
            Self::with(|app| app.add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), WheelmanPlugin, assets)));
        let server = game.world().resource::<AssetServer>().clone();
        (game, folder, server)
    }

    /// Waits for the disk, which goes by the clock on the wall, while game time all but stands still.
    #[track_caller]
    pub fn await_files(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let frames = std::mem::replace(&mut self.frames, vec![0.001]);
        self.run_until(3.0, |game| {
            std::thread::sleep(Duration::from_millis(10));
            done(game)
        });
        self.frames = frames;
    }

    /// Level ground, with whatever plugins `setup` adds.
    pub fn with(setup: impl FnOnce(&mut App) -> &mut App) -> Self {
        if log::set_logger(&Logger).is_ok() {
            log::set_max_level(log::LevelFilter::Warn);
        }
        let mut app = App::new();
        setup(app.add_plugins((MinimalPlugins, TransformPlugin)));
        app.add_message::<DriverEvent>().add_message::<CollisionEvent>();
        app.init_resource::<Record>().add_systems(Last, record);
        app.finish();
        app.cleanup();
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let mut game = Self { app, frames: vec![1.0 / 60.0], count: 0, ground: Entity::PLACEHOLDER };
        game.ground = game.spawn((Collider::cuboid(70.0, 0.5, 70.0), Transform::from_xyz(0.0, -0.5, 0.0)));
        game
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    /// A sedan at `at` on the map, facing `facing`.
    pub fn sedan(&mut self, at: [f32; 2], facing: Vec3, driver: AiDriver) -> Entity {
        let pose = Transform::from_translation(ground(at)).looking_to(facing, Vec3::Y);
        self.spawn((car(VehicleSpec::sedan()).unwrap(), pose, ActiveEvents::COLLISION_EVENTS, driver))
    }

    pub fn wall(&mut self, at: [f32; 2], half: [f32; 2]) -> Entity {
        self.spawn((Collider::cuboid(half[0], 1.5, half[1]), Transform::from_xyz(at[0], 1.5, at[1])))
    }

    /// Runs one frame, and returns its length.
    pub fn frame(&mut self) -> f32 {
        let seconds = self.frames[self.count % self.frames.len()];
        self.count += 1;
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds)));
        self.update();
        seconds
    }

    pub fn run_for(&mut self, mut seconds: f32) {
        while seconds > 0.0 {
            seconds -= self.frame();
        }
    }

    /// Returns how long it took, and fails after `limit` seconds.
    #[track_caller]
    pub fn run_until(&mut self, limit: f32, mut done: impl FnMut(&mut Self) -> bool) -> f32 {
        let mut seconds = 0.0;
        while !done(self) {
            if seconds > limit {
                let mut cars = self.world_mut().query::<(&AiDriver, &Transform)>();
                let cars: Vec<_> = cars.iter(self.world()).map(|(driver, pose)| (driver, pose.translation)).collect();
                panic!("not done after {limit} s: {cars:?}");
            }
            seconds += self.frame();
        }
        seconds
    }

    #[track_caller]
    pub fn arrive(&mut self, car: Entity, limit: f32) -> f32 {
        self.run_until(limit, |game| game.status(car) == Status::Arrived)
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn get_mut<C: Component<Mutability = bevy::ecs::component::Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn status(&self, car: Entity) -> Status {
        self.get::<AiDriver>(car).status()
    }

    pub fn at(&self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).translation.with_y(0.0)
    }

    pub fn speed(&self, car: Entity) -> f32 {
        self.driver(car).state().speed()
    }

    pub fn context(&self) -> Entity {
        self.world().try_query_filtered::<Entity, With<DefaultRapierContext>>().unwrap().single(self.world()).unwrap()
    }

    pub fn fleet(&self) -> &DriverFleet {
        self.get(self.context())
    }

    pub fn driver(&self, car: Entity) -> &Driver {
        self.get::<DriverFleet>(self.get::<RapierContextEntityLink>(car).0).of(car).unwrap()
    }

    pub fn events(&self, car: Entity) -> Vec<EventKind> {
        let events = self.world().resource::<Record>().events.iter();
        events.filter(|event| event.entity == car).map(|event| event.kind).collect()
    }

    pub fn laps(&self, car: Entity) -> Vec<f32> {
        let lap = |kind| if let EventKind::Lap { seconds, .. } = kind { Some(seconds) } else { None };
        self.events(car).into_iter().filter_map(lap).collect()
    }

    /// How often a car's body has touched anything.
    pub fn touches(&self) -> usize {
        self.world().resource::<Record>().touches
    }
}

pub fn ground([x, z]: [f32; 2]) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

pub fn line(from: [f32; 2], to: [f32; 2]) -> Path {
    Path::new([ground(from), ground(to)]).unwrap()
}

/// Round the origin, from +X towards -Z.
pub fn circle(radius: f32) -> Path {
    let points = (0..36).map(|index| Quat::from_rotation_y(TAU * index as f32 / 36.0) * Vec3::X * radius);
    Path::new(points).unwrap().looped()
}

/// A car as a game might make it, with its origin in its middle and its nose to -Z.
pub fn home_made() -> impl Bundle {
    let tuning = WheelTuning {
        suspension_stiffness: 40.0,
        suspension_compression: 3.0,
        suspension_damping: 3.5,
        friction_slip: 1.5,
        max_suspension_force: 30_000.0,
        ..default()
    };
    let wheel = |[x, z]: [f32; 2]| VehicleWheel::new(Vec3::new(x, -0.1, z), Vec3::NEG_Y, Vec3::X, 0.3, 0.35, tuning);
    let wheels = [[-0.8, -1.2], [0.8, -1.2], [-0.8, 1.2], [0.8, 1.2]].map(wheel);
    let body = (RigidBody::Dynamic, Collider::cuboid(0.9, 0.3, 1.9), ColliderMassProperties::Mass(900.0));
    (body, RayCastVehicleController::new(wheels.into()), ActiveEvents::COLLISION_EVENTS)
}

thread_local! {
    /// A game's systems run on its test's thread.
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if record.target().starts_with("bevy_wheelman") {
            LOG.with_borrow_mut(|log| log.push(record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

/// The plugin's warnings and errors since the last call.
pub fn logged() -> Vec<String> {
    LOG.take()
}
