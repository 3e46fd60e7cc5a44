//! The bodies that a fleet knows for trailers: which are hitched to what, and the wheels of the ready-made ones.

use std::collections::BTreeMap;

use rapier3d::math::Vector as Vec3;
use rapier3d::prelude::{GenericJoint, RigidBodyHandle};
use thin_vec::ThinVec;

use super::car::{add_friction, set_tyres};
use super::mount::is_grounded;
use super::things::jointed_to;
use super::vehicle::{Running, gravity_scale};
use super::{ChassisFrame, Vehicle, WorldMut, WorldView};
use crate::scene::BodyId;
use crate::vehicle::{Controls, MOST_TRAILERS, Trailer, TrailerSpec};

#[derive(Clone, Debug)]
pub(super) struct Known {
    pub spec: TrailerSpec,
    pub frame: ChassisFrame,
    /// A ready-made one is a car without an engine, whose front wheels are castors.
    pub own: Option<Vehicle>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Trailers(pub BTreeMap<BodyId, Known>);

/// A trailer that is hitched, with the measures of its joint.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coupling {
    pub body: RigidBodyHandle,
    pub frame: ChassisFrame,
    pub spec: TrailerSpec,
}

/// What can tow: a body, how it sits in that, and the metres from its rear axle to its centre.
pub(super) type Tug = (RigidBodyHandle, ChassisFrame, f32);

impl Coupling {
    pub fn read(&self, world: &WorldView) -> Option<Trailer> {
        Some(Trailer::new(self.spec, self.frame.state(world.bodies.get(self.body)?)))
    }

    pub fn as_tug(&self) -> Tug {
        (self.body, self.frame, self.spec.axle_to_centre())
    }
}

/// The anchors of the joint between two bodies, each in its own body's coordinates.
fn anchors(tug: RigidBodyHandle, trailer: RigidBodyHandle, world: &WorldView) -> Option<[Vec3; 2]> {
    let (impulse, multibody) = world.joints?;
    let ends = |first: RigidBodyHandle, joint: &GenericJoint| {
        let (one, other) = (joint.local_anchor1(), joint.local_anchor2());
        if first == tug { [one, other] } else { [other, one] }
    };
    let mut held = impulse.joints_between(tug, trailer).filter(|(_, joint)| joint.data.is_enabled());
    held.next().map(|(_, joint)| ends(joint.body1(), &joint.data)).or_else(|| {
        let (_, _, link) = multibody.joint_between(tug, trailer)?;
        Some(ends(if link.rigid_body_handle() == trailer { tug } else { trailer }, &link.joint().data))
    })
}

impl Trailers {
    /// The chain of known trailers among the `parts` that are jointed to `tug`.
    pub fn behind(&self, mut tug: Tug, parts: &[RigidBodyHandle], world: &WorldView) -> ThinVec<Coupling> {
        let mut train = ThinVec::<Coupling>::new();
        while !parts.is_empty() && train.len() < MOST_TRAILERS {
            let is_new = |body: &RigidBodyHandle| parts.contains(body) && train.iter().all(|known| known.body != *body);
            let Some(next) = jointed_to(tug.0, world).filter(is_new).find_map(|body| self.couple(tug, body, world))
            else {
                break;
            };
            tug = next.as_tug();
            train.push(next);
        }
        train
    }

    fn couple(&self, (tug, tug_frame, lead): Tug, body: RigidBodyHandle, world: &WorldView) -> Option<Coupling> {
        let (&Known { spec, frame, .. }, [ball, socket]) = (self.0.get(&body.into())?, anchors(tug, body, world)?);
        let spec = spec.with_hitch((ball - tug_frame.ground).dot(tug_frame.forward) + lead).ok()?;
        let spec = spec.with_reach((socket - frame.ground).dot(frame.forward) + spec.axle_to_centre()).ok()?;
        Some(Coupling { body, frame, spec: spec.checked().ok()? })
    }
}

impl Known {
    /// Works a ready-made trailer's wheels, with this share of its brakes.
    pub fn apply(&mut self, brake: f32, world: &mut WorldMut) {
        let Some(Vehicle { chassis, running: Running::Own { wheels, controller, side_stiffness, .. }, spec, .. }) =
            &mut self.own
        else {
            return;
        };
        let Some(body) = world.bodies.get(*chassis) else { return };
        let state = self.frame.state(body).with_grounded(is_grounded(controller));
        let gravity = world.gravity * gravity_scale(body);
        wheels.write(controller, (Controls::new(0.0, 0.0, brake), spec, &state), &world.view());
        set_tyres(controller, (spec.grip, *side_stiffness), world.step);
        controller.wheels_mut().iter_mut().take(2).for_each(|castor| castor.side_friction_stiffness = 0.0);
        add_friction(&mut world.bodies[*chassis], wheels, (spec, &state), gravity, world.step);
    }
}
