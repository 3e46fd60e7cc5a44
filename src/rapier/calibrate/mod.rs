//! Measures a vehicle by driving it, so that nobody has to tune its driver by trial and error.

mod bench;
mod cornering;
mod course;
mod proof;
mod result;
mod straight;
mod survey;
mod turning;

use rapier3d::prelude::PhysicsWorld;

pub use result::{Calibration, Measurements};

use super::{Fleet, Vehicle};
use crate::control::Tuning;
use crate::error::Result;
use crate::geometry::Maths;
use crate::traffic::DriverId;
use crate::vehicle::{Handling, VehicleSpec};
use bench::{Bench, Rig, SpecRole};
use cornering::Trial;
use straight::{Brakes, Drive};
use survey::Survey;

/// The higher trial speed is this share of the most that was reached, and at most this many m/s for a sedan.
const FAST_SHARE: f32 = 0.75;
const FASTEST: f32 = 36.0;
/// The lower is this share of it.
const SLOW_SHARE: f32 = 0.5;
/// Handling is measured up to this share of the most.
const SURVEYED_SHARE: f32 = 0.85;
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

/// Drives a vehicle through trials in scratch worlds, and finds the spec, handling, steering curve and tuning that suit
/// it.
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
    let Bench { spec: given, role, gravity, .. } = Bench::new(rig, None)?;
    let mut drive = straight::drive(rig, given)?;
    let fast = (FAST_SHARE * drive.speed).min(FASTEST * given.pace());
    let highest = if role == SpecRole::Physics { fast } else { SURVEYED_SHARE * drive.speed };
    let mut brakes = straight::brakes(rig, given, &drive, highest)?;
    let spec = match role {
        SpecRole::Physics => given,
        SpecRole::Commands => commanding(given, &mut drive, &mut brakes)?,
        SpecRole::Nothing => describing(turning::pivoted(rig, given, &drive)?, &drive, &brakes)?,
    };
    let steering = turning::steering(rig, spec, &drive)?;
    let trial = Trial { spec, curve: &steering.curve(steering.lock)?, drive: &drive, gravity };
    let survey = match role {
        SpecRole::Physics => Survey::at(rig, trial, &steering, [SLOW_SHARE * fast, fast])?,
        _ => Survey::at(rig, trial, &steering, Survey::speeds(&steering, highest))?,
    };
    let (slowly, quickly) = (survey.near(SLOW_SHARE * fast), survey.near(fast));
    let limit = if quickly.limit.most < slowly.limit.most { quickly.limit } else { slowly.limit };
    let tips = survey.0.iter().any(|trial| trial.limit.tips);
    let measured = Measurements::default()
        .with_grip(slowly.limit.most / gravity)?
        .with_grip_at_speed(quickly.limit.most / gravity)?
        .with_rolls_over(tips)?
        .with_braking(brakes.slowing)?
        .with_acceleration(drive.push)?
        .with_top_speed(drive.speed)?
        .with_turning_radius(spec.wheelbase / steering.lock.tangent())?
        .with_steering_lag(quickly.answer.rise_time)?
        .with_throttle_lag(drive.lag)?;

    let grip = (limit.most / gravity).clamp(0.01, 20.0);
    let spec = match role {
        SpecRole::Physics if tips => spec.with_grip(grip.min(given.grip))?,
        SpecRole::Physics => spec,
        SpecRole::Commands => spec.with_grip(grip)?,
        SpecRole::Nothing => spec.with_grip(grip)?.with_max_steer(steering.lock)?,
    };
    let (handling, curve) = match role {
        SpecRole::Physics => (Handling::new(), steering.curve(spec.max_steer)?),
        _ => {
            let traction = straight::traction(rig, spec, &drive)?;
            (survey.handling((&spec, gravity), &steering, (&drive, traction), &brakes), trial.curve.clone())
        }
    };
    let plain = Tuning::default();
    let max_lean = if tips { limit.leant.clamp(LEAST_LEAN, plain.max_lean) } else { plain.max_lean };
    let tuning = plain
        .with_max_lean(max_lean)?
        .with_braking_distance((0.5 * fast * fast / (CLASSIC_BRAKING_SHARE * brakes.slowing)).clamp(0.01, 1.0e4))?;
    let leant = survey.0.iter().filter(|_| !tips).fold(limit.leant, |most, trial| most.max(trial.limit.leant));
    let most_tilt = TILT_FACTOR * leant.hypotenuse(brakes.leant) + TILT_MARGIN;
    proof::prove(rig, Calibration { spec, handling, tuning, curve, measured }, role, highest, most_tilt)
}

/// For a spec that is only believed.
fn describing(spec: VehicleSpec, drive: &Drive, brakes: &Brakes) -> Result<VehicleSpec> {
    spec.with_engine_force(spec.mass * drive.push / drive.throttle)?
        .with_power((spec.mass * drive.power).min(ENDLESS_POWER))?
        .with_brake_force(spec.mass * brakes.slowing)?
        .with_drag(spec.mass * drive.drag)
}

/// For a spec whose forces are written to the wheels: they are cut to what does not upset the car, and the trials are
/// put in those terms. The user's code may scale the forces, so putting the measured ones in their place would scale
/// them twice.
fn commanding(spec: VehicleSpec, drive: &mut Drive, brakes: &mut Brakes) -> Result<VehicleSpec> {
    let eased = spec
        .with_engine_force(drive.throttle * spec.engine_force)?
        .with_brake_force(brakes.pedal * spec.brake_force)?;
    drive.engine.iter_mut().for_each(|(speed, push)| *push *= eased.drive_force(*speed) / spec.drive_force(*speed));
    brakes.full *= brakes.pedal;
    // The driver's top speed comes of the drag, and must not be less than the car has been seen to do.
    eased.with_drag((eased.mass * drive.drag).min(eased.drive_force(drive.speed) / (drive.speed * drive.speed)))
}
