//! Giving a fleet's cars trailers, and taking them away.

use rapier3d::math::Vector as Vec3;
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle, SphericalJointBuilder};

use super::trailers::{Coupling, Known, Tug};
use super::{Car, ChassisFrame, Fleet, WorldView};
use crate::error::{Error, Result};
use crate::geometry::Vector;
use crate::traffic::DriverId;
use crate::vehicle::{MOST_TRAILERS, TrailerSpec, VehicleSpec, VehicleState};

/// A ready-made trailer also stands on castors, this share of its reach ahead of its axle, so that it loads no tug.
const CASTOR_REACHES: f32 = 0.3;
/// Its tyres carry half its weight and nearly all its cornering, so they have this many times its grip, or of 1.
const TYRE_GRIP: f32 = 2.0;
/// A semi-trailer is hollow from its nose to this many widths behind its kingpin, for a tug to back under.
const THROAT_WIDTHS: f32 = 1.0;
/// A hitch is this many of the trailer's widths above the ground, and catches within this many.
const HITCH_HEIGHT: f32 = 0.25;
const CATCHING_WIDTHS: f32 = 0.4;

impl Fleet {
    /// Adds a ready-made trailer to the world, placed as in `state` and with its brakes on.
    pub fn spawn_trailer(
        &mut self,
        spec: TrailerSpec,
        state: VehicleState,
        world: &mut PhysicsWorld,
    ) -> Result<RigidBodyHandle> {
        let (spec, nose) = (spec.checked()?, spec.length - spec.rear_overhang);
        let mut car = Car::new(VehicleSpec {
            length: spec.length,
            width: spec.width,
            height: spec.height,
            wheelbase: (CASTOR_REACHES * spec.reach).max(0.2 * spec.length).min(nose),
            rear_overhang: spec.rear_overhang,
            grip: TYRE_GRIP * spec.grip.max(1.0),
            mass: spec.mass,
            brake_force: spec.brake_force(),
            drag: 0.0,
            ..VehicleSpec::default()
        });
        if spec.reach < nose {
            car.overlap = (nose - spec.reach + THROAT_WIDTHS * spec.width).min(0.5 * spec.length);
        }
        let own = car.in_state(state).spawn(world)?;
        let body = own.chassis;
        self.trailers.0.insert(body.into(), Known { spec, frame: own.frame, own: Some(own) });
        Ok(body)
    }

    /// Tells the fleet that a body of yours is a trailer, whose wheels you work. Whenever a joint holds it to a car, or
    /// to that car's last trailer, the driver tows it; `hitch` and `reach` are then read from the joint's anchors.
    pub fn add_trailer(&mut self, body: RigidBodyHandle, spec: TrailerSpec, frame: ChassisFrame) -> Result<()> {
        self.trailers.0.insert(body.into(), Known { spec: spec.checked()?, frame, own: None });
        self.survey_soon();
        Ok(())
    }

    /// Spawns a ready-made trailer straight behind a car and any that it tows already, and hitches it.
    pub fn tow(&mut self, id: DriverId, spec: TrailerSpec, world: &mut PhysicsWorld) -> Result<RigidBodyHandle> {
        let (tug, frame, lead) = self.free_end(id, &(&*world).into())?;
        let ahead = frame.state(&world.bodies[tug]);
        let behind = lead - spec.hitch + spec.reach - spec.axle_to_centre();
        let state = VehicleState::new(ahead.position() - ahead.forward() * behind, ahead.forward(), ahead.roof());
        let trailer = self.spawn_trailer(spec, state.with_velocity(ahead.velocity()), world)?;
        self.hitch(id, trailer, world).map(|()| trailer)
    }

    /// Joints a trailer to a car, or to the last that it tows. It is an error if the two halves of the hitch are more
    /// than 0.4 of the trailer's width apart.
    pub fn hitch(&mut self, id: DriverId, trailer: RigidBodyHandle, world: &mut PhysicsWorld) -> Result<()> {
        let (tug, tug_frame, lead) = self.free_end(id, &(&*world).into())?;
        let known = self.trailers.0.get(&trailer.into()).filter(|_| world.bodies.contains(trailer));
        let &Known { spec, frame, .. } =
            known.ok_or_else(|| Error::invalid("trailer", "is none that the fleet knows"))?;
        if self.bodies.contains(trailer) {
            return Err(Error::invalid("trailer", "is hitched already"));
        }
        let place = |frame: ChassisFrame, ahead: f32| -> Vec3 {
            frame.ground + frame.forward * ahead + frame.roof * (HITCH_HEIGHT * spec.width)
        };
        let (ball, socket) = (place(tug_frame, spec.hitch - lead), place(frame, spec.reach - spec.axle_to_centre()));
        let apart =
            Vector::from(*world.bodies[tug].position() * ball - *world.bodies[trailer].position() * socket).norm();
        if apart > CATCHING_WIDTHS * spec.width {
            return Err(Error::invalid("trailer", format!("is {apart:.1} m from the hitch")));
        }
        let joint = SphericalJointBuilder::new().local_anchor1(ball).local_anchor2(socket).contacts_enabled(false);
        world.impulse_joints.insert(tug, trailer, joint, true);
        self.survey_cars(&(&*world).into(), true);
        Ok(())
    }

    /// Removes the impulse joint to a car's last trailer, and gives that; `None` if it tows nothing.
    pub fn unhitch(&mut self, id: DriverId, world: &mut PhysicsWorld) -> Result<Option<RigidBodyHandle>> {
        self.survey_cars(&(&*world).into(), true);
        let mount = self.mount(id)?;
        let Some((last, before)) = mount.train.split_last() else { return Ok(None) };
        let (tug, trailer) = (before.last().map_or(mount.chassis, |coupling| coupling.body), last.body);
        let joints: Vec<_> = world.impulse_joints.joints_between(tug, trailer).map(|(handle, _)| handle).collect();
        if joints.is_empty() {
            return Err(Error::invalid("trailer", "is held by a multibody joint, which you must remove yourself"));
        }
        for joint in joints {
            world.impulse_joints.remove(joint, true);
        }
        self.survey_cars(&(&*world).into(), true);
        Ok(Some(trailer))
    }

    /// The bodies of a car's trailers, nearest first.
    pub fn trailers(&self, id: DriverId) -> Result<impl Iterator<Item = RigidBodyHandle> + '_> {
        Ok(self.mount(id)?.train.iter().map(|coupling| coupling.body))
    }

    /// What the next trailer would be hitched to.
    fn free_end(&mut self, id: DriverId, world: &WorldView) -> Result<Tug> {
        self.survey_cars(world, true);
        let mount = self.mount(id)?;
        if mount.train.len() == MOST_TRAILERS {
            return Err(Error::invalid("trailer", format!("a car tows at most {MOST_TRAILERS}")));
        }
        let own = (mount.chassis, mount.frame, self.driver(id)?.spec().axle_to_centre());
        let end = mount.train.last().map_or(own, Coupling::as_tug);
        world.bodies.contains(end.0).then_some(end).ok_or_else(|| Error::invalid("chassis", "is not in the world"))
    }
}
