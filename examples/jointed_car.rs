//! A car of bodies, joints and motors. The game turns the driver's controls into motor settings.

use wheelman::rapier::rapier3d::prelude::*;
use wheelman::rapier::{ChassisFrame, Fleet, Vehicle};
use wheelman::{FollowPath, Path, VehicleSpec};
use wheelman_sandbox::Show;

const WHEEL_RADIUS: f32 = 0.35;

fn main() -> wheelman::Result<()> {
    let mut world = PhysicsWorld::new();
    world.insert(
        RigidBodyBuilder::fixed(),
        ColliderBuilder::cuboid(200.0, 1.0, 200.0).translation(Vector::NEG_Y).friction(1.0),
    );

    let centre = Vector::Y * 0.5;
    let (chassis, _) = world
        .insert(RigidBodyBuilder::dynamic().translation(centre), ColliderBuilder::cuboid(2.1, 0.2, 0.9).mass(900.0));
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
    let hull = world.bodies[chassis].colliders()[0];
    world.colliders[hull].set_collision_groups(InteractionGroups::all().with_filter(!Group::GROUP_2));

    let spec = VehicleSpec::sedan()
        .with_grip(0.6)?
        .with_grip_aspect(1.0)?
        .with_engine_force(4000.0)?
        .with_brake_force(6000.0)?
        .with_drag(0.0)?;
    let frame = ChassisFrame::new(-centre, Vector::X, Vector::Y)?;
    let path = Path::new([[0.0, 0.0, 0.0], [60.0, 0.0, 0.0], [60.0, 0.0, -40.0], [0.0, 0.0, -40.0]])?;
    let mut fleet = Fleet::new();
    let id = fleet.add(Vehicle::new(chassis, spec, frame), FollowPath::new(path));

    let mut show = Show::new("jointed_car");
    while !fleet.driver(id)?.status().is_finished() {
        fleet.drive(&mut world)?;
        let controls = fleet.driver(id)?.controls();
        for &kingpin in &kingpins[..2] {
            let Some(joint) = world.impulse_joints.get_mut(kingpin, true) else { continue };
            joint.data.set_motor_position(JointAxis::AngX, controls.steer() * spec.max_steer(), 1.0e5, 1.0e3);
        }
        // A motor that strains for a speed it never reaches is a torque; one that strains for rest is a brake.
        let (spin, force) = match controls.brake() {
            0.0 => (1000.0 * controls.throttle().signum(), controls.throttle().abs() * spec.engine_force()),
            brake => (0.0, brake * spec.brake_force()),
        };
        for &axle in &axles {
            let Some(joint) = world.impulse_joints.get_mut(axle, true) else { continue };
            joint
                .data
                .set_motor_velocity(JointAxis::AngX, spin, 1.0e4)
                .set_motor_max_force(JointAxis::AngX, force * WHEEL_RADIUS / 4.0);
        }
        world.step();
        show.frame(&mut world, &mut fleet);
    }
    println!("{} after {:.1} s", fleet.driver(id)?.status(), fleet.time());
    Ok(())
}
