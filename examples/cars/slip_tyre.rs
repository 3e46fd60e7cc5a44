//! A car as simulators make them: sprung wheels that spin and lock, on tyres whose force follows their slip. It has
//! no traction control and no ABS.

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{ChassisFrame, Vehicle};
use wheelman::{Controls, Result, VehicleSpec};

/// In metres.
const LENGTH: f32 = 4.3;
const WIDTH: f32 = 1.8;
const WHEELBASE: f32 = 2.6;
const TRACK: f32 = 1.55;
const RADIUS: f32 = 0.32;
/// Of a wheel and what turns with it, in kg·m².
const WHEEL_INERTIA: f32 = 2.5;
/// How far the springs sink under the car's weight, in metres, and their share of critical damping.
const SAG: f32 = 0.07;
const DAMPING: f32 = 0.5;
/// Slip is measured as if the car did at least this many m/s, which keeps the tyres steady at rest.
const LEAST_SPEED: f32 = 4.0;
/// The rear tyres have this many times the grip of the front ones, so that it runs wide before it spins.
const REAR_GRIP: f32 = 1.12;
const FRONT_BRAKING: f32 = 0.72;

#[derive(Clone, Copy, Debug)]
pub struct SlipTyre {
    /// In kilograms, and metres from the ground to the centre of mass and to the roof.
    pub mass: f32,
    pub centre_height: f32,
    pub height: f32,
    /// The tyres' friction at its peak, the slip that gives it, and the share that is left in a skid.
    pub grip: f32,
    pub peak_slip: f32,
    pub skidding: f32,
    /// In newtons and watts.
    pub engine_force: f32,
    pub power: f32,
    pub brake_force: f32,
    /// The share of the drive that goes to the front wheels.
    pub front_drive: f32,
    /// In newtons for each (m/s)².
    pub drag: f32,
    pub downforce: f32,
    /// In radians, and rad/s.
    pub lock: f32,
    pub steering_rate: f32,
}

impl Default for SlipTyre {
    /// A sports car with rear drive, and more engine and brakes than its tyres can take.
    fn default() -> Self {
        Self {
            mass: 1250.0,
            centre_height: 0.45,
            height: 1.25,
            grip: 1.15,
            peak_slip: 0.14,
            skidding: 0.75,
            engine_force: 12_000.0,
            power: 260.0e3,
            brake_force: 18_000.0,
            front_drive: 0.0,
            drag: 0.8,
            downforce: 1.0,
            lock: 0.55,
            steering_rate: 2.5,
        }
    }
}

/// One such car in a world.
#[derive(Clone, Debug)]
pub struct Wheels {
    pub design: SlipTyre,
    chassis: RigidBodyHandle,
    /// The angle of the front wheels, and the speed of each tread in m/s.
    angle: f32,
    treads: [f32; 4],
}

impl SlipTyre {
    /// Copied from the design. The driver learns the rest, or calibration measures it.
    pub fn spec(&self) -> Result<VehicleSpec> {
        let size = VehicleSpec::sedan().with_length(LENGTH)?.with_width(WIDTH)?.with_height(self.height)?;
        size.with_wheelbase(WHEELBASE)?
            .with_rear_overhang(0.5 * (LENGTH - WHEELBASE))?
            .with_max_steer(self.lock)?
            .with_grip(self.grip)?
            .with_grip_aspect(1.0)?
            .with_mass(self.mass)?
            .with_engine_force(self.engine_force)?
            .with_power(self.power)?
            .with_brake_force(self.brake_force)?
            .with_drag(self.drag)
    }

    pub fn spawn(&self, world: &mut PhysicsWorld, at: Vector, heading: f32) -> Result<(Vehicle, Wheels)> {
        let body =
            RigidBodyBuilder::dynamic().translation(at + Vector::Y * self.centre_height).rotation(Vector::Y * heading);
        let (half_height, ground) = (0.5 * (self.height - RADIUS), Vector::NEG_Y * self.centre_height);
        let middle = ground + Vector::Y * (RADIUS + half_height);
        let mass = MassProperties::new(-middle, self.mass, self.mass * Vector::new(0.45, 1.7, 1.5));
        let hull = ColliderBuilder::cuboid(0.5 * LENGTH, half_height, 0.5 * WIDTH).translation(middle);
        let (chassis, _) = world.insert(body, hull.mass_properties(mass));
        let vehicle = Vehicle::new(chassis, self.spec()?, ChassisFrame::new(ground, Vector::X, Vector::Y)?);
        Ok((vehicle, Wheels { design: *self, chassis, angle: 0.0, treads: [0.0; 4] }))
    }

    /// A tyre's force for each unit of its slip, as shares of the peak's.
    fn stiffness(&self, slip: f32) -> f32 {
        if slip < 1.0 {
            2.0 - slip
        } else {
            (self.skidding + (1.0 - self.skidding) / (1.0 + 0.2 * (slip - 1.0).powi(2))) / slip
        }
    }
}

impl Wheels {
    /// One step, with a player's or a driver's inputs. Says whether any wheel is on the ground.
    pub fn update(&mut self, world: &mut PhysicsWorld, controls: Controls) -> bool {
        let (car, body, seconds) = (self.design, &world.bodies[self.chassis], world.integration_parameters.dt);
        let (pose, velocity) = (*body.position(), body.linvel());
        let (roof, turn) = (pose.rotation * Vector::Y, car.steering_rate * seconds);
        self.angle += (controls.steer() * car.lock - self.angle).clamp(-turn, turn);
        let spring = 0.25 * car.mass * 9.81 / SAG;
        let damper = DAMPING * (spring * car.mass).sqrt();

        let air = -(velocity * car.drag + roof * (car.downforce * velocity.length())) * velocity.length();
        let mut forces = vec![(air, pose.translation)];
        for (tread, (ahead, right)) in self.treads.iter_mut().zip([(0.5, 0.5), (0.5, -0.5), (-0.5, 0.5), (-0.5, -0.5)])
        {
            let ray = Ray::new(pose * Vector::new(ahead * WHEELBASE, 0.0, right * TRACK), -roof);
            let (reach, filter) = (car.centre_height + SAG, QueryFilter::exclude_dynamic().exclude_sensors());
            let Some((_, hit)) = world.cast_ray_and_get_normal(&ray, reach, true, filter) else { continue };
            let (angle, grip, driving, braking) = if ahead > 0.0 {
                (self.angle, car.grip, car.front_drive, FRONT_BRAKING)
            } else {
                (0.0, REAR_GRIP * car.grip, 1.0 - car.front_drive, 1.0 - FRONT_BRAKING)
            };
            let (point, heading) = (ray.point_at(hit.time_of_impact), Rotation::from_rotation_y(angle) * Vector::X);
            let (moving, rolling) =
                (body.velocity_at_point(point), (pose.rotation * heading).reject_from(hit.normal).normalize());
            let load = (spring * (reach - hit.time_of_impact) - damper * moving.dot(hit.normal)).max(0.0);
            let (ground, peak) = (moving.reject_from(hit.normal), car.peak_slip * moving.length().max(LEAST_SPEED));
            // Newtons for each m/s that the tread slides.
            let hold = grip * load * car.stiffness((rolling * *tread - ground).length() / peak) / peak;
            // The wheel is far lighter than the car, so its speed is solved for the end of the step.
            let inertia = WHEEL_INERTIA / (RADIUS * RADIUS * seconds);
            let drive = controls.throttle() * car.engine_force.min(car.power / tread.abs());
            let free = inertia * *tread + hold * ground.dot(rolling) + 0.5 * driving * drive;
            let brake = 0.5 * braking * controls.brake() * car.brake_force;
            *tread = (free - free.clamp(-brake, brake)) / (inertia + hold);
            forces.push(((rolling * *tread - ground) * hold + hit.normal * load, point));
        }
        for &(force, point) in &forces {
            world.bodies[self.chassis].apply_impulse_at_point(force * seconds, point, true);
        }
        forces.len() > 1
    }
}
