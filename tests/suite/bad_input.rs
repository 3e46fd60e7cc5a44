//! NaN, infinities, zeros, huge values and degenerate geometry: an error or a safe stop, and no harm to other cars.

use fastrand::Rng;
use wheelman::nalgebra::UnitQuaternion;
use wheelman::rapier::rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use wheelman::rapier::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use wheelman::rapier::{Attachment, Car, ChassisFrame};
use wheelman::{
    Behavior, Body, BodyId, Context, Controls, Drivers, FollowPath, GoTo, Intent, Path, PathShape, Proposal, Ray,
    RayHit, Scene, Solids, Status, Tick, Vector, VehicleSpec, VehicleState, Waypoint,
};

use crate::rig::{Rig, follow};

const ODD: [f32; 12] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0, 1e-30, 1e-3, -1.0, 9e5, -9e5, 1e12, f32::MAX];

/// Odd once in `rarity` times, and otherwise from 0 to `usual`.
fn number(rng: &mut Rng, rarity: usize, usual: f32) -> f32 {
    if rng.usize(..rarity) == 0 { ODD[rng.usize(..ODD.len())] } else { rng.f32() * usual }
}

fn triple(rng: &mut Rng, usual: f32) -> [f32; 3] {
    [usual, 0.02 * usual, usual].map(|usual| number(rng, 8, usual))
}

/// Any settings that `T` accepts, with each number as given, or far smaller or larger.
fn extreme<T: serde::Serialize + serde::de::DeserializeOwned + Default>(rng: &mut Rng) -> T {
    let mut table = serde_json::to_value(T::default()).unwrap();
    for name in table.as_object().unwrap().keys().cloned().collect::<Vec<_>>() {
        let before = table[&name].clone();
        if let Some(value) = before.as_f64().filter(|_| rng.usize(..3) == 0) {
            table[&name] = (value * [0.0, 1e-4, 0.02, 0.2, 4.0, 11.0, 1e4][rng.usize(..7)]).into();
            if serde_json::from_value::<T>(table.clone()).is_err() {
                table[&name] = before;
            }
        }
    }
    serde_json::from_value(table).unwrap()
}

fn odd_path(rng: &mut Rng) -> wheelman::Result<Path> {
    let size = [1e-2, 1.0, 60.0][rng.usize(..3)];
    let mut points: Vec<Waypoint> = Vec::new();
    for _ in 0..rng.usize(..7) {
        let fresh = Waypoint::new([size, 0.1 * size, size].map(|usual| number(rng, 40, usual)));
        points.push(match (rng.usize(..8), points.first()) {
            (0, Some(&first)) => first,
            (1, Some(first)) => Waypoint::new(first.position() + Vector::y() * size),
            (2, _) => fresh.with_edges(number(rng, 4, 3.0), number(rng, 4, 3.0)),
            (3, _) => fresh.with_speed_limit(number(rng, 4, 9.0)).with_wait(number(rng, 4, 0.2)),
            _ => fresh,
        });
    }
    Ok(Path::from_waypoints(points)?
        .with_shape([PathShape::Open, PathShape::Loop, PathShape::ThereAndBack][rng.usize(..3)]))
}

#[derive(Clone)]
struct Raving(Rng);

impl Behavior for Raving {
    fn propose(&mut self, _: &mut Context) -> Proposal {
        let rng = &mut self.0;
        let intent =
            Intent::towards(triple(rng, 50.0), number(rng, 6, 30.0) - 10.0).with_curvature(number(rng, 6, 0.1));
        intent.with_stop_in(number(rng, 3, 50.0)).with_urgency(number(rng, 3, 1.0)).into()
    }
}

fn odd_orders(rng: &mut Rng) -> Box<dyn Behavior> {
    match (rng.usize(..3), odd_path(rng)) {
        (0, _) => GoTo::new(triple(rng, 60.0)).with_heading(number(rng, 3, 6.0)).into(),
        (1, _) | (_, Err(_)) => Raving(rng.fork()).into(),
        (_, Ok(path)) => FollowPath::new(path).with_laps(rng.u32(..3)).into(),
    }
}

/// Reports the same nonsense to every query.
struct Nonsense(u64);

impl Scene for Nonsense {
    fn solids(&self, solids: &mut Solids) {
        let rng = &mut Rng::with_seed(self.0);
        solids.cuboid(
            triple(rng, 50.0),
            triple(rng, 5.0),
            UnitQuaternion::from_euler_angles(number(rng, 2, 1.0), 0.3, 0.0),
        );
        solids.cylinder(triple(rng, 50.0), triple(rng, 50.0), number(rng, 2, 2.0));
        solids.ball(triple(rng, 50.0), number(rng, 2, 2.0));
        solids.triangle([triple(rng, 50.0), triple(rng, 50.0), [3.0, 9.0, 3.0]]);
    }

    fn ray(&self, ray: &Ray) -> Option<RayHit> {
        let rng = &mut Rng::with_seed(self.0 ^ u64::from(ray.origin().x.to_bits()));
        Some(RayHit::new(number(rng, 3, ray.reach()), [number(rng, 6, 0.1), number(rng, 6, 0.1) + 0.9, 0.0]))
    }

    fn moving_bodies(&self, report: &mut dyn FnMut(Body)) {
        let rng = &mut Rng::with_seed(!self.0);
        report(
            Body::new(BodyId::new(0), triple(rng, 50.0), triple(rng, 4.0))
                .with_velocity(triple(rng, 9.0))
                .with_angular_velocity(triple(rng, 90.0)),
        );
    }
}

fn is_in_range(controls: Controls) -> bool {
    controls.steer().abs() <= 1.0 && controls.throttle().abs() <= 1.0 && (0.0..=1.0).contains(&controls.brake())
}

#[test]
fn no_spec_tuning_order_state_or_scene_makes_a_tick_panic() {
    let (mut driven, mut faulted) = (0, 0);
    for seed in 0..std::env::var("WHEELMAN_SEEDS").map_or(300, |seeds| seeds.parse().unwrap()) {
        let outcome = std::panic::catch_unwind(|| {
            let (rng, mut drivers) = (&mut Rng::with_seed(seed), Drivers::new());
            for _ in 0..3 {
                let state = VehicleState::new([rng.f32() * 20.0, 0.0, rng.f32() * 20.0], Vector::x(), Vector::y());
                let id = drivers.add(extreme(rng), state, odd_orders(rng));
                let driver = drivers.driver_mut(id).unwrap();
                (*driver.tuning_mut(), *driver.avoidance_mut()) = (extreme(rng), extreme(rng));
            }
            for _ in 0..40 {
                for driver in drivers.iter_mut() {
                    let odd = VehicleState::new(triple(rng, 30.0), triple(rng, 1.0), [0.0, number(rng, 8, 1.0), 0.0]);
                    let odd = odd.with_velocity(triple(rng, 20.0)).with_angular_velocity(triple(rng, 20.0));
                    driver.set_state(if rng.usize(..8) == 0 { odd } else { *driver.state() });
                }
                let scene = Nonsense(seed);
                let tick = Tick::new(number(rng, 20, 0.3)).with_gravity(9.81 + number(rng, 30, 0.0)).with_scene(&scene);
                let is_refused = drivers.decide(&tick).is_err();
                for driver in drivers.iter() {
                    let must_stop = is_refused || matches!(driver.status(), Status::Faulted(_));
                    assert!(is_in_range(driver.controls()) && (!must_stop || driver.controls().brake() == 1.0));
                    drivers.respawn_state(driver.id(), &tick).unwrap();
                }
            }
            drivers.iter().filter(|driver| matches!(driver.status(), Status::Faulted(_))).count()
        });
        let count = outcome.unwrap_or_else(|_| panic!("seed {seed}"));
        (driven, faulted) = (driven + 3 - count, faulted + count);
    }
    assert!(driven > 100 && faulted > 100, "{driven} {faulted}");
}

#[test]
fn cars_with_senseless_orders_do_no_harm_to_a_sound_one() {
    for seed in 0..12 {
        let (rng, mut rig) = (&mut Rng::with_seed(seed), Rig::new());
        let sound = rig.add(Car::sedan().at([0.0, 0.0, 500.0]), 10.0, follow(&[(0.0, -500.0), (40.0, -500.0)]));
        for place in 0..4 {
            rig.add(Car::sedan().at([10.0 * place as f32, 0.0, 0.0]), 10.0, odd_orders(rng));
        }
        rig.wait(8.0);
        assert_eq!(rig.status(sound), Status::Arrived, "seed {seed}");
    }
}

#[test]
fn odd_vehicles_are_refused_by_name_or_leave_the_world_sound() {
    let (mut made, mut refused) = (0, 0);
    for seed in 0..200 {
        let (rng, mut rig) = (&mut Rng::with_seed(seed), Rig::new());
        let sound = rig.add(Car::sedan().at([0.0, 0.0, 500.0]), 10.0, follow(&[(0.0, -500.0), (40.0, -500.0)]));
        let spec: VehicleSpec = extreme(rng);
        let car = Car::new(spec).at(triple(rng, 5.0)).heading(number(rng, 6, 6.0)).speed(number(rng, 6, 9.0));
        let (chassis, _) = rig.world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::cuboid(2.0, 0.3, 1.0));
        let mut controller = DynamicRayCastVehicleController::new(chassis);
        for _ in 0..rng.usize(..7) {
            let at = [3.0, 0.2, 2.0].map(|usual| number(rng, 40, usual) - 0.5 * usual);
            controller.add_wheel(
                at.into(),
                [0.0, -number(rng, 20, 1.0), 0.0].into(),
                [0.0, 0.0, 1.0].into(),
                0.3,
                number(rng, 20, 0.5),
                &WheelTuning::default(),
            );
        }
        let attached = Attachment::new(&controller)
            .lock(number(rng, 6, 1.0))
            .engine_force(number(rng, 6, 1e3))
            .driven([rng.usize(..5)]);
        let custom = ChassisFrame::new(triple(rng, 1.0), triple(rng, 1.0), triple(rng, 1.0))
            .map(|frame| wheelman::rapier::Vehicle::new(chassis, spec, frame));
        for vehicle in [attached.build(&rig.world), custom, car.spawn(&mut rig.world)] {
            match vehicle {
                Ok(vehicle) => made += usize::from(rig.fleet.add(vehicle, odd_orders(rng)) != sound),
                Err(error) => refused += usize::from(error.to_string().contains(": ")),
            }
        }
        rig.wait(0.5);
        assert!(rig.speed(sound) > 2.0, "seed {seed}");
    }
    assert!(made > 100 && made + refused == 600, "{made} {refused}");
}
