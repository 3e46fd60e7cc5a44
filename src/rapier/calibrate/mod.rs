//! Measures a vehicle by driving it, so that nobody has to tune its driver by trial and error.

mod bench;
mod proof;
mod result;
mod straight;
mod turning;

use rapier3d::prelude::PhysicsWorld;

pub use result::{Calibration, Measurements};

use super::{Fleet, Vehicle};
use crate::control::Tuning;
use crate::error::Result;
use crate::scene::DriverId;
use crate::vehicle::VehicleSpec;
use bench::{Bench, Rig, SpecRole};
use straight::{Brakes, Drive};

/// The higher trial speed is this share of the most that was reached, and at most this many m/s for a sedan.
const FAST_SHARE: f32 = 0.75;
const FASTEST: f32 = 36.0;
/// The lower is this share of it.
const SLOW_SHARE: f32 = 0.5;
/// A driver aims at least this many steering lags ahead.
const LOOK_AHEAD_LAGS: f32 = 2.5;
/// The speed band is what the car gains in this many of its pedal's delays, or the pedal would hunt.
const BAND_DELAYS: f32 = 2.0;
/// The classic form starts to slow where this share of the brakes would do.
const CLASSIC_BRAKING_SHARE: f32 = 0.3;
/// A soft car leans far and stays upright, where a stiff one is on two wheels. So on the course it may lean this many
/// times as far as it safely did in the trials, and this many radians more.
const TILT_FACTOR: f32 = 1.35;
const TILT_MARGIN: f32 = 0.07;
/// One that rolls over unwinds its wheel from the lean that it held on the skid pad, and at least this many radians.
const LEAST_LEAN: f32 = 0.05;
/// The spec's greatest power, in watts.
const ENDLESS_POWER: f32 = 1.0e12;

/// Drives a vehicle through trials in scratch worlds, and finds the spec, steering curve and tuning that suit it.
///
/// `spawn` puts the vehicle into an empty world, on ground at height 0, and returns it with anything that `step`
/// needs, such as its controller. It may set the world's gravity and step, and is called afresh for each trial.
/// `step` is one step of your game: [`Fleet::drive`], your own vehicle code, and the world's step. So your gearbox,
/// drag and downforce all count.
///
/// ```
/// use wheelman::rapier::{Car, calibrate};
///
/// let found = calibrate(
///     |world| Ok((Car::kart().spawn(world)?, ())),
///     |(), world, fleet, _driver| fleet.drive(&mut *world).map(|()| world.step()),
/// )?;
/// assert!((found.measured().grip() - 1.3).abs() < 0.1);
/// # Ok::<(), wheelman::Error>(())
/// ```
pub fn calibrate<S>(
    spawn: impl FnMut(&mut PhysicsWorld) -> Result<(Vehicle, S)>,
    step: impl FnMut(&mut S, &mut PhysicsWorld, &mut Fleet, DriverId) -> Result<()>,
) -> Result<Calibration> {
    run(&mut Closures { spawn, step, state: None })
}

struct Closures<Spawn, Step, S> {
    spawn: Spawn,
    step: Step,
    state: Option<S>,
}

impl<Spawn, Step, S> Rig for Closures<Spawn, Step, S>
where
    Spawn: FnMut(&mut PhysicsWorld) -> Result<(Vehicle, S)>,
    Step: FnMut(&mut S, &mut PhysicsWorld, &mut Fleet, DriverId) -> Result<()>,
{
    fn spawn(&mut self, world: &mut PhysicsWorld) -> Result<Vehicle> {
        let (vehicle, state) = (self.spawn)(world)?;
        self.state = Some(state);
        Ok(vehicle)
    }

    fn step(&mut self, world: &mut PhysicsWorld, fleet: &mut Fleet, id: DriverId) -> Result<()> {
        self.state.as_mut().map_or(Ok(()), |state| (self.step)(state, world, fleet, id))
    }
}

fn run(rig: &mut dyn Rig) -> Result<Calibration> {
    let Bench { spec: given, role, gravity, step, .. } = Bench::new(rig, None)?;
    let drive = straight::drive(rig, given)?;
    let fast = (FAST_SHARE * drive.speed).min(FASTEST * given.scale().sqrt().min(1.0));
    let brakes = straight::brakes(rig, given, &drive, fast)?;
    let steering = turning::steering(rig, given, &drive)?;
    let trial = (given, &steering.curve(given.max_steer)?);
    let slowly = turning::skid_pad(rig, trial, &drive, SLOW_SHARE * fast)?;
    let quickly = turning::skid_pad(rig, trial, &drive, fast)?;
    let limit = if slowly.at_lock || quickly.most < slowly.most { quickly } else { slowly };
    let measured = Measurements::default()
        .with_grip(if slowly.at_lock { quickly.most } else { slowly.most } / gravity)?
        .with_grip_at_speed(quickly.most / gravity)?
        .with_rolls_over(limit.tips)?
        .with_braking(brakes.slowing)?
        .with_acceleration(drive.push)?
        .with_top_speed(drive.speed)?
        .with_turning_radius(given.wheelbase / steering.lock.tan())?
        .with_steering_lag(turning::lag(rig, trial, &drive, fast, limit.most)?)?
        .with_throttle_lag(drive.lag)?;

    let grip = limit.most / gravity;
    let spec = match role {
        SpecRole::Physics if limit.tips => given.with_grip(grip.min(given.grip))?,
        SpecRole::Physics => given,
        SpecRole::Commands => commanding(given.with_grip(grip)?, &drive, &brakes)?,
        SpecRole::Nothing => describing(given.with_grip(grip)?.with_max_steer(steering.lock)?, &drive, &brakes)?,
    };
    let plain = Tuning::default();
    let max_lean = if limit.tips { limit.leant.clamp(LEAST_LEAN, plain.max_lean) } else { plain.max_lean };
    let tuning = plain
        .with_max_lean(max_lean)?
        .with_look_ahead_time((LOOK_AHEAD_LAGS * measured.steering_lag).clamp(plain.look_ahead_time, 5.0))?
        .with_speed_band((BAND_DELAYS * drive.push * (drive.lag + step)).clamp(plain.speed_band, 100.0))?
        .with_braking_distance((0.5 * fast * fast / (CLASSIC_BRAKING_SHARE * brakes.slowing)).clamp(0.01, 1.0e4))?
        // Where the forces are the user's, only the pedal's travel can keep them from upsetting the car.
        .with_pedal_gain(plain.pedal_gain * if role == SpecRole::Commands { 1.0 } else { drive.throttle })?;
    let most_tilt = TILT_FACTOR * limit.leant.hypot(brakes.leant) + TILT_MARGIN;
    proof::prove(rig, &Calibration { curve: steering.curve(spec.max_steer)?, spec, tuning, measured }, fast, most_tilt)
}

/// For a spec that is only believed.
fn describing(spec: VehicleSpec, drive: &Drive, brakes: &Brakes) -> Result<VehicleSpec> {
    spec.with_engine_force(spec.mass * drive.push / drive.throttle)?
        .with_power((spec.mass * drive.power / drive.throttle).min(ENDLESS_POWER))?
        .with_brake_force(spec.mass * brakes.slowing)?
        .with_drag(spec.mass * drive.drag)
}

/// For a spec whose forces are written to the wheels. The user's code may scale them after that, so putting the
/// measured ones in their place would scale them twice.
fn commanding(spec: VehicleSpec, drive: &Drive, brakes: &Brakes) -> Result<VehicleSpec> {
    let spec = spec
        .with_engine_force(drive.throttle * spec.engine_force)?
        .with_brake_force(brakes.pedal * spec.brake_force)?;
    // The driver's top speed comes of the drag, and must not be less than the car has been seen to do.
    let drag = (spec.mass * drive.drag).min(spec.drive_force(drive.speed) / (drive.speed * drive.speed));
    spec.with_drag(drag)
}
