//! One vehicle of a fleet: reading it from the world, and working its wheels.

use rapier3d::control::DynamicRayCastVehicleController;
use rapier3d::math::{Pose, Vector as Vec3};
use rapier3d::prelude::{Collider, RigidBody, RigidBodyHandle};
use thin_vec::ThinVec;

use super::car::{add_friction, set_tyres, work_tracks};
use super::carrier::{Carrier, ground_under};
use super::owners::{Belonging, CarBodies};
use super::sense::RapierScene;
use super::things::{Thing, groups_of, id_of};
use super::trailers::{Coupling, Trailers};
use super::vehicle::{Running, gravity_scale};
use super::{ChassisFrame, Vehicle, WorldMut, WorldView};
use crate::context::Fault;
use crate::driver::Driver;
use crate::error::Result;
use crate::scene::{BodyId, Groups, Observer, Ray};
use crate::vehicle::{VehicleSpec, VehicleState};

/// A jointed body is part of a car if its centre is within this many widths of the footprint, and else a trailer.
const OVERHANG_WIDTHS: f32 = 0.25;
/// One of more than this many times the car's mass is neither.
const HEAVIEST_LOAD: f32 = 20.0;
/// Nor is one that is found between these shares of the car's height above and below the ground.
const UNDERFOOT: (f32, f32) = (0.05, 0.3);
/// The ground is looked for this many lengths below a car.
const GROUND_LENGTHS: f32 = 10.0;
/// The game has moved a far car if it is this many lengths or radians from where it was put, or this many m/s faster or slower.
const MEDDLING: (f32, f32) = (0.1, 0.1);

#[derive(Clone, Debug)]
pub(super) struct Mount {
    pub chassis: RigidBodyHandle,
    pub frame: ChassisFrame,
    pub running: Running,
    /// The bodies that are jointed to it.
    parts: ThinVec<RigidBodyHandle>,
    /// Those of them that its driver tows, nearest first.
    pub train: ThinVec<Coupling>,
    /// It is known whether its groups hold for the scenery too.
    is_settled: bool,
    /// What it meets of the scenery, if it plans routes.
    #[cfg(feature = "navmesh")]
    pub met: Option<Groups>,
    carrier: Option<Box<Carrier>>,
    /// The fleet has disabled its chassis, since it is far.
    pub is_suspended: bool,
    /// How the fleet last left that chassis.
    put: Option<Box<Placement>>,
}

#[derive(Clone, Copy, Debug)]
struct Placement {
    pose: Pose,
    velocity: Vec3,
}

/// The groups by which a car meets the scenery; `None` if there is none under it to tell by. One that rides on ground
/// which its own exclude does so by rays that heed no groups, and so must its driver's.
pub(super) fn scenery_groups(
    observer: Observer,
    (spec, state): (&VehicleSpec, &VehicleState),
    scene: &RapierScene,
) -> Option<Groups> {
    let down =
        Ray::new(state.position() + state.roof() * (0.5 * spec.height), -state.roof(), GROUND_LENGTHS * spec.length);
    let is_borne = |&groups: &Groups| scene.cast(&down.with_observer(Observer { groups, ..observer })).is_some();
    let is_plain = observer.groups == Groups::ALL;
    [observer.groups, Groups::ALL].into_iter().find(|groups| is_plain || is_borne(groups))
}

/// Whether a car is lashed to `body`, as to a barge, and does not tow it.
fn is_mooring(
    body: &RigidBody,
    (chassis, frame, spec): (&RigidBody, ChassisFrame, &VehicleSpec),
    world: &WorldView,
) -> bool {
    let down = rapier3d::prelude::Ray::new(frame.ground + frame.roof * (UNDERFOOT.0 * spec.height), -frame.roof)
        .transform_by(chassis.position());
    let is_underfoot = |(_, collider, place): (_, &Collider, Pose)| {
        !collider.is_sensor()
            && collider.shape().intersects_ray(
                &(*body.position() * place),
                &down,
                (UNDERFOOT.0 + UNDERFOOT.1) * spec.height,
            )
    };
    body.mass() > HEAVIEST_LOAD * spec.mass
        || body.mass() > spec.mass && Thing::Body(body).colliders(world).any(is_underfoot)
}

pub(super) fn is_grounded(controller: &DynamicRayCastVehicleController) -> bool {
    controller.wheels().iter().any(|wheel| wheel.raycast_info().is_in_contact)
}

impl Mount {
    pub fn new(Vehicle { chassis, frame, running, .. }: Vehicle) -> Self {
        Self {
            chassis,
            frame,
            running,
            parts: ThinVec::new(),
            train: ThinVec::new(),
            is_settled: false,
            #[cfg(feature = "navmesh")]
            met: None,
            carrier: None,
            is_suspended: false,
            put: None,
        }
    }

    pub fn into_vehicle(self, spec: VehicleSpec, state: VehicleState, cars: &mut CarBodies) -> Vehicle {
        self.parts.iter().chain([&self.chassis]).for_each(|&body| cars.remove(body));
        Vehicle { chassis: self.chassis, frame: self.frame, running: self.running, spec, state: Some(state) }
    }

    /// Finds afresh which bodies are its own, and what it collides with.
    pub fn survey(&mut self, driver: &mut Driver, cars: &mut CarBodies, trailers: &Trailers, world: &WorldView) {
        self.parts.drain(..).for_each(|part| cars.remove(part));
        let Some(chassis) = world.bodies.get(self.chassis) else { return };
        let own = Belonging::Car(driver.id().slot);
        cars.set(self.chassis, own);
        let (frame, spec) = (self.frame, driver.spec());
        cars.find_parts(self.chassis, world, &mut self.parts, |body| !is_mooring(body, (chassis, frame, spec), world));
        let solid = |body| {
            let colliders = Thing::Body(body).colliders(world).filter(|(_, collider, _)| !collider.is_sensor());
            colliders.map(|(_, collider, _)| groups_of(collider)).reduce(Groups::joined)
        };
        let mut groups = solid(chassis);
        for (part, body) in self.parts.iter().filter_map(|&part| Some((part, world.bodies.get(part)?))) {
            let is_within = self.holds(chassis, driver.spec(), body.center_of_mass());
            cars.set(part, if is_within { own } else { Belonging::Towed(self.chassis) });
            groups = groups.into_iter().chain(solid(body).filter(|_| is_within)).reduce(Groups::joined);
        }
        self.train = trailers.behind((self.chassis, frame, spec.axle_to_centre()), &self.parts, world);
        self.train.iter().for_each(|coupling| cars.set(coupling.body, own));
        let groups = groups.unwrap_or_default();
        if !self.is_settled || driver.groups() != groups {
            driver.set_groups(groups);
            self.is_settled = groups == Groups::ALL;
        }
    }

    fn holds(&self, chassis: &RigidBody, spec: &VehicleSpec, point: Vec3) -> bool {
        let (local, spare) = (chassis.position().inverse() * point - self.frame.ground, OVERHANG_WIDTHS * spec.width);
        local.dot(self.frame.forward).abs() < 0.5 * spec.length + spare
            && local.dot(self.frame.roof.cross(self.frame.forward)).abs() < 0.5 * spec.width + spare
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Finds what navmeshes must hold for it. A player's car plans no routes.
    #[cfg(feature = "navmesh")]
    pub fn review_groups(&mut self, driver: &mut Driver, scene: &RapierScene) {
        self.settle(driver, scene);
        self.met = (self.is_settled() && driver.status() != crate::Status::Manual).then(|| driver.observer().groups);
    }

    /// Finds out whether its groups hold for the scenery.
    #[inline]
    pub fn settle(&mut self, driver: &mut Driver, scene: &RapierScene) {
        if self.is_settled() {
            return;
        }
        let Some(state) = scene.world.bodies.get(self.chassis).map(|body| self.frame.state(body)) else { return };
        if let Some(groups) = scenery_groups(driver.observer(), (driver.spec(), &state), scene) {
            (driver.observer_mut().groups, self.is_settled) = (groups, true);
        }
    }

    /// Tells its driver how it stands.
    #[inline]
    pub fn read(&mut self, driver: &mut Driver, scene: &RapierScene) -> Result<()> {
        let Some(body) = scene.world.bodies.get(self.chassis).filter(|body| body.is_enabled() || self.is_suspended)
        else {
            if driver.is_far() {
                driver.stop_gliding();
            }
            driver.fault = Some(Fault::NoChassis);
            return Ok(());
        };
        if driver.is_far() {
            if !self.is_meddled_with(body, driver.spec().length) {
                return Ok(());
            }
            driver.stop_gliding();
        }
        self.settle(driver, scene);
        let grounded = match &self.running {
            Running::Own { controller, .. } => is_grounded(controller),
            Running::Attached { grounded, .. } | Running::Custom { grounded } => *grounded,
        };
        let mut state = self.frame.state(body).with_grounded(grounded);
        if !scene.movers.are_none() || self.carrier.is_some() {
            state = self.ride(driver, state, scene);
        }
        driver.set_state(state);
        if !(self.train.is_empty() && driver.trailers().is_empty()) {
            let trailers = self.train.iter().map_while(|coupling| coupling.read(&scene.world));
            driver.set_trailers(&trailers.collect::<Vec<_>>())?;
        }
        driver.set_gravity_scale(gravity_scale(body))
    }

    pub fn is_one_body(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether the game has moved, pushed or enabled its chassis, of this `length`, since the fleet disabled that.
    fn is_meddled_with(&self, body: &RigidBody, length: f32) -> bool {
        self.put.as_ref().filter(|_| self.is_suspended).is_some_and(|put| {
            body.is_enabled()
                || body.translation().distance(put.pose.translation) > MEDDLING.0 * length
                || body.linvel().distance(put.velocity) > MEDDLING.1
                || body.rotation().angle_between(put.pose.rotation) > MEDDLING.0
        })
    }

    /// Puts its chassis where its driver has moved it to, in the physics or out of them, and tells whether it could. What
    /// the game has done to it comes first.
    pub fn place(&mut self, driver: &Driver, world: &mut WorldMut) -> bool {
        let (body, state) = (world.bodies.get_mut(self.chassis), driver.state());
        let Some(body) = body.filter(|body| !self.is_meddled_with(body, driver.spec().length)) else { return false };
        body.set_position(self.frame.pose(state), false);
        let (lever, roof) = (body.center_of_mass() - Vec3::from(state.position().coords), Vec3::from(state.roof()));
        let spin = Vec3::from(state.angular_velocity());
        body.set_linvel(Vec3::from(state.velocity()) + spin.cross(lever.reject_from_normalized(roof)), false);
        body.set_angvel(spin, false);
        self.is_suspended = driver.is_far();
        body.set_enabled(!self.is_suspended);
        let put = Placement { pose: *body.position(), velocity: body.linvel() };
        **self.put.get_or_insert_with(|| Box::new(put)) = put;
        true
    }

    fn ground(&self, driver: &Driver, state: &VehicleState, scene: &RapierScene) -> Option<BodyId> {
        match &self.running {
            Running::Own { controller, .. } => ground_under(controller, scene.world.colliders),
            Running::Attached { ground, .. } => *ground,
            Running::Custom { .. } => {
                let lift = 0.5 * driver.spec().height;
                let down = Ray::new(state.position() + state.roof() * lift, -state.roof(), 1.5 * lift);
                let (handle, _) = scene.cast(&down.with_observer(driver.observer()))?;
                Some(id_of(handle, scene.world.colliders.get(handle)?))
            }
        }
    }

    /// The `state` with the motion of whatever carries the car.
    fn ride(&mut self, driver: &mut Driver, state: VehicleState, scene: &RapierScene) -> VehicleState {
        let now = self
            .ground(driver, &state, scene)
            .and_then(|id| Carrier::of(id, (driver.spec().mass, state.roof().into()), scene));
        driver.observer_mut().carrier = now.map(|carrier| carrier.id);
        let Some(now) = now else {
            self.carrier = None;
            return state;
        };
        let before = std::mem::replace(&mut **self.carrier.get_or_insert_with(|| Box::new(now)), now);
        if let Some(anchor) = self.anchor().filter(|_| before.id == now.id) {
            *anchor = now.pose * (before.pose.inverse() * *anchor);
        }
        state.with_ground_motion(now.twist.at(state.position().coords.into()), now.twist.angular)
    }

    fn anchor(&mut self) -> Option<&mut Vec3> {
        match &mut self.running {
            Running::Own { wheels, .. } | Running::Attached { wheels, .. } => wheels.anchor.as_mut(),
            Running::Custom { .. } => None,
        }
    }

    pub fn apply(&mut self, driver: &Driver, world: &mut WorldMut) {
        let (spec, state) = (driver.spec(), driver.state());
        if let Running::Own { wheels, controller, surface_grip, side_stiffness } = &mut self.running {
            let (controls, grip) = (driver.controls(), spec.grip * *surface_grip);
            if wheels.is_due(controls, (spec, state), [grip, world.step]) {
                wheels.write(controller, (controls, spec, state), &world.view());
                set_tyres(controller, (grip, *side_stiffness), world.step);
                // Tyres are set afresh each time, so there is nothing to put back.
                wheels.forget_handbrake();
                wheels.pull_handbrake(controller, controls.handbrake() * spec.handbrake);
            }
        }
        let Some(body) = world.bodies.get_mut(self.chassis) else { return };
        if self.is_suspended {
            self.is_suspended = false;
            body.set_enabled(true);
        }
        let gravity = world.gravity * gravity_scale(body);
        let surface_grip = match &self.running {
            Running::Own { wheels, surface_grip, .. } => {
                add_friction(body, wheels, (spec, state), gravity, world.step);
                *surface_grip
            }
            // Reverse does not wake a body, and a sleeping one stores up its springs' impulses and then leaps.
            Running::Attached { .. } => {
                body.wake_up(true);
                1.0
            }
            Running::Custom { .. } => return body.wake_up(true),
        };
        if spec.is_tracked() && state.is_grounded() {
            let grip = spec.grip * surface_grip * (-gravity.dot(&state.roof())).max(0.0);
            work_tracks(body, (spec, state), driver.controls().steer(), grip, world.step);
        }
    }

    /// What carries it, unless the game has already taken that motion from its chassis.
    pub fn carrier(&self) -> Option<Carrier> {
        self.carrier.as_deref().copied().filter(|carrier| !carrier.is_entered())
    }

    /// Gives the chassis its velocity over the ground that carries it, or its own again.
    pub fn set_relative(&mut self, is_relative: bool, world: &mut WorldMut) {
        let Some(carrier) = &mut self.carrier else { return };
        let Some(body) = world.bodies.get_mut(self.chassis) else { return };
        if is_relative { carrier.enter(body) } else { carrier.leave(body) }
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.anchor().into_iter().for_each(|anchor| *anchor += offset);
        self.carrier.iter_mut().for_each(|carrier| carrier.pose.translation += offset);
        self.put.iter_mut().for_each(|put| put.pose.translation += offset);
    }
}
