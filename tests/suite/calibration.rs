//! Calibration, on vehicles that are built directly with Rapier.

use std::f32::consts::TAU;

use wheelman::rapier::rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{Attachment, Calibration, Car, ChassisFrame, Fleet, Vehicle, calibrate};
use wheelman::{DriverId, EventKind, FollowPath, Path, Result, VehicleSpec};

const G: f32 = 9.81;

/// A box on four wheels, and what a game might add to it.
#[derive(Clone, Copy, Debug)]
struct Design {
    mass: f32,
    length: f32,
    width: f32,
    height: f32,
    tuning: WheelTuning,
    rear_grip: f32,
    driven: &'static [usize],
    /// As multiples of its weight.
    engine: f32,
    brakes: f32,
    /// In 1/m, for each kilogram.
    drag: f32,
    downforce: f32,
    /// The gearbox multiplies the engine's force by this.
    gearing: f32,
}

impl Design {
    fn random(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut between = |low: f32, high: f32| low + (high - low) * rng.f32();
        let mass = 150.0 * (10_000.0_f32 / 150.0).powf((seed % 20) as f32 / 19.0);
        let length = 0.39 * mass.cbrt() * between(0.9, 1.1);
        let width = 0.72 * length.powf(0.6) * between(0.9, 1.1);
        let is_tall = seed % 4 == 3;
        // Rapier's default springs give 6 kN a wheel, which carries no more than a small car.
        let tuning = if seed.is_multiple_of(2) && mass < 1200.0 {
            WheelTuning::default()
        } else {
            let stiffness = between(20.0, 45.0);
            WheelTuning {
                suspension_stiffness: stiffness,
                suspension_compression: 0.45 * stiffness.sqrt(),
                suspension_damping: 0.55 * stiffness.sqrt(),
                max_suspension_force: 30.0 * mass,
                friction_slip: if is_tall { 10.5 } else { between(0.6, 1.6) },
                ..WheelTuning::default()
            }
        };
        Self {
            mass,
            length,
            width,
            height: width * if is_tall { between(1.4, 1.9) } else { between(0.3, 0.6) },
            tuning,
            rear_grip: between(0.95, 1.25).max(1.0),
            driven: [&[0, 1][..], &[2, 3], &[0, 1, 2, 3]][seed as usize % 3],
            engine: between(0.25, 0.6),
            brakes: between(0.6, 1.2),
            drag: between(0.001, 0.003),
            downforce: 0.0,
            gearing: 1.0,
        }
    }

    fn plain() -> Self {
        let design = Self::random(9);
        Self {
            tuning: WheelTuning { friction_slip: 1.0, ..design.tuning },
            rear_grip: 1.25,
            engine: 0.3,
            driven: &[0, 1, 2, 3],
            ..design
        }
    }

    fn build(&self, world: &mut PhysicsWorld) -> DynamicRayCastVehicleController {
        let (radius, rest) = (0.08 * self.length, 0.15 + G / (4.0 * self.tuning.suspension_stiffness));
        let body = RigidBodyBuilder::dynamic().translation(Vector::Y * (radius + 0.2 + 0.5 * self.height));
        let chassis = world.bodies.insert(body);
        let hull = ColliderBuilder::cuboid(0.5 * self.length, 0.5 * self.height, 0.5 * self.width).mass(self.mass);
        world.colliders.insert_with_parent(hull, chassis, &mut world.bodies);
        let mut controller = DynamicRayCastVehicleController::new(chassis);
        for (x, z) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
            let at = Vector::new(0.33 * x * self.length, -0.5 * self.height, 0.46 * z * self.width);
            let wheel = controller.add_wheel(at, Vector::NEG_Y, Vector::Z, rest, radius, &self.tuning);
            wheel.friction_slip *= if x < 0.0 { self.rear_grip } else { 1.0 };
        }
        controller
    }

    fn spawn(&self, world: &mut PhysicsWorld) -> Result<(Vehicle, DynamicRayCastVehicleController)> {
        let (controller, weight) = (self.build(world), self.mass * G);
        let attachment = Attachment::new(&controller).driven(self.driven.iter().copied());
        let vehicle = attachment.engine_force(self.engine * weight).brake_force(self.brakes * weight).build(&*world)?;
        Ok((vehicle, controller))
    }

    fn step(
        &self,
        wheels: &mut DynamicRayCastVehicleController,
        world: &mut PhysicsWorld,
        fleet: &mut Fleet,
        id: DriverId,
    ) -> Result<()> {
        fleet.drive(&mut *world)?;
        fleet.apply_to(id, wheels, &*world)?;
        if fleet.driver(id)?.controls().brake() == 0.0 {
            wheels.wheels_mut().iter_mut().for_each(|wheel| wheel.engine_force *= self.gearing);
        }
        self.simulate(wheels, world, fleet);
        Ok(())
    }

    fn simulate(&self, wheels: &mut DynamicRayCastVehicleController, world: &mut PhysicsWorld, fleet: &Fleet) {
        let (step, body) = (world.integration_parameters.dt, &mut world.bodies[wheels.chassis]);
        let air =
            (body.linvel() * self.drag + Vector::Y * body.linvel().length() * self.downforce) * body.linvel().length();
        body.apply_impulse(-air * self.mass * step, true);
        fleet.update_attached(wheels, &mut *world);
        world.step();
    }

    fn calibrate(&self) -> Result<Calibration> {
        calibrate(|world| self.spawn(world), |wheels, world, fleet, id| self.step(wheels, world, fleet, id))
    }
}

/// A circuit of about 150 car lengths, with slow and fast bends both ways. It leaves the origin along +X.
fn circuit(length: f32) -> Vec<Vector> {
    let at = |angle: f32| {
        let radius = 19.0 * length * (1.0 + 0.3 * (2.0 * angle).cos() + 0.17 * (3.0 * angle).cos());
        Vector::new(radius * angle.sin(), 0.0, radius * angle.cos())
    };
    (0..400).map(|index| at(index as f32 * TAU / 400.0) - at(0.0)).collect()
}

/// A point mass with the vehicle's measured limits and nothing in reserve, in Rapier's ellipse of grip.
fn ideal_lap(points: &[Vector], found: &Calibration, drag: f32) -> f32 {
    let (measured, count) = (found.measured(), points.len());
    let grip = measured.grip().min(measured.grip_at_speed()) * G;
    let side = |index: usize| points[(index + 1) % count] - points[index % count];
    let bend = |index: usize| {
        side(index + count - 1).normalize().cross(side(index).normalize()).length() / side(index).length()
    };
    let mut squares: Vec<f32> = (0..count).map(|index| (grip / bend(index)).min(1.0e4)).collect();
    let spare = |square: f32, index: usize| 2.0 * grip * (1.0 - (square * bend(index) / grip).powi(2)).max(0.0).sqrt();
    for (here, next) in (0..2 * count).rev().map(|step| (step % count, (step + 1) % count)) {
        let slowing = measured.braking().min(spare(squares[next], next)) + drag * squares[next];
        squares[here] = squares[here].min(squares[next] + 2.0 * slowing * side(here).length());
    }
    for (here, next) in (0..2 * count).map(|step| (step % count, (step + 1) % count)) {
        let push = measured.acceleration().min(spare(squares[here], here)) - drag * squares[here];
        squares[next] = squares[next].min(squares[here] + 2.0 * push * side(here).length());
    }
    (0..count)
        .map(|index| 2.0 * side(index).length() / (squares[index].sqrt() + squares[(index + 1) % count].sqrt()))
        .sum()
}

/// The time of a flying lap over the ideal one, and the furthest that the car strays, in its widths.
fn lap(
    design: &Design,
    found: &Calibration,
    spawn: impl Fn(&mut PhysicsWorld) -> Result<(Vehicle, DynamicRayCastVehicleController)>,
    step: impl Fn(&mut DynamicRayCastVehicleController, &mut PhysicsWorld, &mut Fleet, DriverId) -> Result<()>,
) -> Result<(f32, f32)> {
    let (mut world, mut fleet, points) = (PhysicsWorld::new(), Fleet::new(), circuit(design.length));
    world.colliders.insert(ColliderBuilder::cuboid(2000.0, 1.0, 2000.0).translation(Vector::NEG_Y));
    let (vehicle, mut wheels) = spawn(&mut world)?;
    let id = fleet.add(vehicle, FollowPath::new(Path::new(points.iter().map(Vector::to_array))?.looped()));
    found.apply(fleet.driver_mut(id)?);
    let (mut stray, mut next) = (0.0_f32, 1);
    while fleet.time() < 400.0 && stray < 2.0 {
        step(&mut wheels, &mut world, &mut fleet, id)?;
        let at = Vector::from(fleet.driver(id)?.state().position().coords).with_y(0.0);
        let side = |next: usize| {
            (points[next % points.len()], points[next % points.len()] - points[(next - 1) % points.len()])
        };
        next += (0..4).take_while(|more| (at - side(next + more).0).dot(side(next + more).1) > 0.0).count();
        stray = stray.max(side(next).1.normalize().cross(at - side(next).0).length() / design.width);
        if let Some(seconds) = fleet.events().iter().find_map(|event| match event.kind() {
            EventKind::Lap { laps: 2, seconds, .. } => Some(seconds),
            _ => None,
        }) {
            return Ok((seconds / ideal_lap(&points, found, design.drag), stray));
        }
    }
    Ok((f32::INFINITY, stray))
}

fn attached_lap(design: &Design, found: &Calibration) -> Result<(f32, f32)> {
    lap(design, found, |world| design.spawn(world), |wheels, world, fleet, id| design.step(wheels, world, fleet, id))
}

fn is_good((ratio, stray): (f32, f32)) -> bool {
    (0.97..1.1).contains(&ratio) && stray < 0.6
}

#[test]
fn random_vehicles_lap_cleanly_and_near_their_ideal() {
    let (mut poor, mut short) = (Vec::new(), Vec::new());
    for seed in 0..24 {
        let design = Design::random(seed);
        let outcome = design.calibrate().and_then(|found| Ok((attached_lap(&design, &found)?, found)));
        match &outcome {
            Ok(((ratio, stray), found)) => println!(
                "{seed:2}: {:5.0} kg, lap {ratio:.3}, stray {stray:.2}, slip {:.2}, grip {:.2} of {:.2}",
                design.mass,
                design.tuning.friction_slip,
                found.spec().grip(),
                found.measured().grip()
            ),
            Err(error) => println!("{seed:2}: {error}"),
        }
        match outcome {
            Ok((lap, _)) if is_good(lap) => {}
            // A known limit, in docs/handling.md: a vehicle that rolls over cannot reverse a turn at its steady limit.
            Ok(((ratio, stray), found)) if found.measured().rolls_over() && ratio < 1.15 && stray < 0.6 => {
                short.push(seed)
            }
            _ => poor.push(seed),
        }
    }
    assert!(poor.is_empty() && short.len() <= 2, "poor: {poor:?}, short of a tenth: {short:?}");
}

#[test]
fn the_presets_measure_as_their_specs_say() -> Result<()> {
    for spec in [VehicleSpec::sedan(), VehicleSpec::truck(), VehicleSpec::kart()] {
        let spawn = |world: &mut PhysicsWorld| Ok((Car::new(spec).spawn(world)?, ()));
        let found = calibrate(spawn, |(), world, fleet, _| fleet.drive(&mut *world).map(|()| world.step()))?;
        let measured = found.measured();
        for (got, stated) in [
            (measured.grip(), spec.grip()),
            (measured.braking(), spec.brake_force() / spec.mass()),
            (measured.acceleration(), spec.engine_force() / spec.mass()),
            (measured.turning_radius(), spec.turning_radius()),
        ] {
            assert!((got / stated - 1.0).abs() < 0.06, "{got} for {stated} in\n{found}");
        }
        assert_eq!(found.spec(), &spec, "a car is built to its spec, which must stay as it is");
        assert!(found.tuning().effort() > 0.97, "{found}");
    }
    Ok(())
}

#[test]
fn the_games_own_gearbox_and_downforce_count() -> Result<()> {
    let plain = Design::plain();
    let tuned = Design { gearing: 1.5, downforce: 0.003, ..plain };
    let (before, after) = (plain.calibrate()?, tuned.calibrate()?);
    assert!((after.measured().acceleration() / before.measured().acceleration() - 1.5).abs() < 0.1, "{after}");
    assert!(after.measured().grip_at_speed() > 1.15 * before.measured().grip_at_speed(), "{after}");
    assert!(after.spec().grip() > before.spec().grip(), "{after}");
    assert!(after.spec().engine_force() <= before.spec().engine_force(), "the gearbox would count twice");
    let (ratio, stray) = attached_lap(&tuned, &after)?;
    assert!(ratio < 1.1 && stray < 0.6, "{ratio} {stray}");
    Ok(())
}

#[test]
fn a_vehicle_with_its_own_controls_and_a_wrong_spec_is_learnt() -> Result<()> {
    let design = Design::plain();
    let spawn = |world: &mut PhysicsWorld| {
        let (attached, wheels) = design.spawn(world)?;
        let guess = attached.spec().with_grip(2.0)?.with_max_steer(0.3)?.with_engine_force(100.0)?;
        let ground = [0.0, -0.5 * design.height - 0.08 * design.length - 0.15, 0.0];
        Ok((Vehicle::new(wheels.chassis, guess, ChassisFrame::new(ground, Vector::X, Vector::Y)?), wheels))
    };
    let step = |wheels: &mut DynamicRayCastVehicleController, world: &mut PhysicsWorld, fleet: &mut Fleet, id| {
        fleet.drive(&mut *world)?;
        let (controls, quarter) = (fleet.driver(id)?.controls(), 0.25 * design.mass * G);
        for (index, wheel) in wheels.wheels_mut().iter_mut().enumerate() {
            // Progressive, as for a gamepad.
            wheel.steering = if index < 2 { controls.steer() * (0.2 + 0.4 * controls.steer().abs()) } else { 0.0 };
            wheel.engine_force = controls.throttle() * 0.4 * quarter;
            wheel.brake =
                controls.brake() * if index < 2 { 0.9 } else { 0.5 } * quarter * world.integration_parameters.dt;
        }
        design.simulate(wheels, world, fleet);
        Ok(())
    };
    let found = calibrate(spawn, step)?;
    assert!(found.curve().sample(0.3) > 0.4, "{found}");
    assert!((found.spec().engine_force() / (0.4 * design.mass * G) - 1.0).abs() < 0.06, "{found}");
    let outcome = lap(&design, &found, spawn, step)?;
    assert!(is_good(outcome), "{outcome:?}\n{found}");
    Ok(())
}

#[test]
fn a_calibration_is_saved_and_read_back() -> Result<()> {
    let folder = tempfile::tempdir().expect("a folder");
    let (file, found) = (folder.path().join("van.toml"), Design::plain().calibrate()?);
    found.save(&file)?;
    let read = Calibration::load(&file)?;
    assert_eq!((read.measured(), read.tuning(), read.curve()), (found.measured(), found.tuning(), found.curve()));
    assert_eq!(read.spec().grip(), found.spec().grip());
    let newer = std::fs::read_to_string(&file).expect("the file").replace("version = 1", "version = 2");
    let refusal = Calibration::from_bytes("van.toml", newer.as_bytes()).expect_err("too new").to_string();
    assert!(refusal.contains("van.toml") && refusal.contains("version 2"), "{refusal}");
    Ok(())
}

#[test]
fn a_step_that_leaves_something_out_is_refused() {
    let design = Design::plain();
    let no_drive = calibrate(|world| design.spawn(world), |_, _, _, _| Ok(()));
    assert!(no_drive.is_err_and(|error| error.to_string().contains("Fleet::drive")));
    let no_controls = calibrate(
        |world| design.spawn(world),
        |wheels, world, fleet, _| fleet.drive(&mut *world).map(|()| design.simulate(wheels, world, fleet)),
    );
    assert!(no_controls.is_err_and(|error| error.to_string().contains("must apply the controls")));
}
