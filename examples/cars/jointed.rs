//! A car of bodies, joints and motors.

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{ChassisFrame, Vehicle};
use wheelman::{Controls, Result, VehicleSpec};

const WHEEL_RADIUS: f32 = 0.35;
/// In newtons, and radians.
const ENGINE_FORCE: f32 = 4000.0;
const BRAKE_FORCE: f32 = 6000.0;
const LOCK: f32 = 0.6;

pub struct Jointed {
    kingpins: Vec<ImpulseJointHandle>,
    axles: Vec<ImpulseJointHandle>,
}

impl Jointed {
    /// At the origin, facing +X.
    pub fn spawn(world: &mut PhysicsWorld) -> Result<(Vehicle, Self)> {
        let centre = Vector::Y * 0.5;
        let hull = ColliderBuilder::cuboid(2.1, 0.2, 0.9)
            .collision_groups(InteractionGroups::all().with_filter(!Group::GROUP_2));
        let (chassis, _) = world.insert(RigidBodyBuilder::dynamic().translation(centre), hull.mass(900.0));
        let (mut kingpins, mut axles) = (Vec::new(), Vec::new());
        for (x, z) in [(1.3, 0.55), (1.3, -0.55), (-1.3, 0.55), (-1.3, -0.55)] {
            let hub = Vector::new(x, WHEEL_RADIUS, z);
            let body = || RigidBodyBuilder::dynamic().translation(hub);
            let part = || {
                ColliderBuilder::ball(WHEEL_RADIUS)
                    .mass(40.0)
                    .collision_groups(InteractionGroups::all().with_memberships(Group::GROUP_2))
            };
            let (knuckle, _) = world.insert(body(), part().sensor(true));
            let (wheel, _) = world.insert(body(), part().friction(1.0));
            let kingpin =
                RevoluteJointBuilder::new(Vector::Y).local_anchor1(hub - centre).motor_position(0.0, 1.0e5, 1.0e3);
            kingpins.push(world.insert_impulse_joint(chassis, knuckle, kingpin));
            axles.push(world.insert_impulse_joint(knuckle, wheel, RevoluteJointBuilder::new(Vector::NEG_Z)));
        }
        let spec = VehicleSpec::sedan()
            .with_max_steer(LOCK)?
            .with_grip(0.6)?
            .with_grip_aspect(1.0)?
            .with_engine_force(ENGINE_FORCE)?
            .with_brake_force(BRAKE_FORCE)?
            .with_drag(0.0)?;
        Ok((Vehicle::new(chassis, spec, ChassisFrame::new(-centre, Vector::X, Vector::Y)?), Self { kingpins, axles }))
    }

    /// Turns a player's or a driver's inputs into motor settings.
    pub fn update(&self, world: &mut PhysicsWorld, controls: Controls) {
        for &kingpin in &self.kingpins[..2] {
            let Some(joint) = world.impulse_joints.get_mut(kingpin, true) else { continue };
            joint.data.set_motor_position(JointAxis::AngX, controls.steer() * LOCK, 1.0e5, 1.0e3);
        }
        // A motor that strains for a speed it never reaches is a torque; one that strains for rest is a brake.
        let (spin, force) = match controls.brake() {
            0.0 => (1000.0 * controls.throttle().signum(), controls.throttle().abs() * ENGINE_FORCE),
            brake => (0.0, brake * BRAKE_FORCE),
        };
        for &axle in &self.axles {
            let Some(joint) = world.impulse_joints.get_mut(axle, true) else { continue };
            joint
                .data
                .set_motor_velocity(JointAxis::AngX, spin, 1.0e4)
                .set_motor_max_force(JointAxis::AngX, force * WHEEL_RADIUS / 4.0);
        }
    }
}
