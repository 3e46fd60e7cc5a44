//! One driver, and what a game can read and change in it.

#[cfg(feature = "rapier")]
mod gliding;
mod making_room;
mod resting;
mod sensing;
mod siren;
mod thinking;
mod towing;

use std::any::Any;
use std::sync::Arc;

use thin_vec::ThinVec;

use super::Readout;
use crate::avoid::{Avoidance, Avoider, ContextMap, ContextModule};
use crate::behavior::Behavior;
use crate::context::{Custody, Fault, Mind, Progress, Status, Work};
use crate::control::{Core, Intent, Tuning};
use crate::curve::Curve;
use crate::error::{Result, in_range};
use crate::geometry::{OriginShift, Shift, Vec3};
use crate::recover::Recovery;
use crate::ride::Scout;
use crate::scene::{Groups, Observer};
use crate::traffic::DriverId;
use crate::vehicle::{Controls, GRAVITY_SCALES, Handling, Motion, Trailer, VehicleSpec, VehicleState};

/// Its multiples spread evenly over 0..1, however many are taken.
const GOLDEN_RATIO: f32 = 0.618_034;

/// The AI in one car.
#[derive(Clone, Debug)]
// What every tick reads comes first, so that a large fleet touches little memory.
#[repr(C)]
pub struct Driver {
    rest: resting::Rest,
    controls: Controls,
    state: VehicleState,
    pub(crate) fault: Option<Fault>,
    gravity_scale: f32,
    #[cfg(feature = "rapier")]
    glide: Option<Box<gliding::Glide>>,
    trailers: ThinVec<Trailer>,
    motion: Motion,
    pub(super) core: Core,
    pub(super) avoider: Avoider,
    pub(super) recovery: Recovery,
    pub(crate) scout: Scout,
    /// Shares of its speed that it is held to, and for how many more seconds.
    pub(super) slowed: ThinVec<(f32, f32)>,
    /// The ways of being unable to go on that it has told of, and where it was.
    told: ThinVec<(Status, Vec3)>,
    pub(super) mind: Mind,
    behavior: Box<dyn Behavior>,
    /// What its car collides with in traffic. For the scenery, see the mind's observer.
    groups: Groups,
    pub(super) manual: Option<Controls>,
    pub(super) status: Status,
    /// What it drove in the last tick.
    intent: Option<Intent>,
    /// What it will drive in this one, once the arbiter has answered.
    pending: Option<thinking::Plan>,
    priority: i32,
}

impl Driver {
    pub(super) fn new(
        id: DriverId,
        spec: VehicleSpec,
        state: VehicleState,
        behavior: Box<dyn Behavior>,
        seed: u64,
    ) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        let mind = Mind {
            id,
            tag: 0,
            rng,
            elapsed: 0.0,
            rolled: 0.0,
            calm_for: 0.0,
            work: Work::default(),
            prepared: ThinVec::new(),
            events: ThinVec::new(),
            progress: None,
            destination: None,
            hindrance: None,
            custody: Custody::Moved,
            terrain: Default::default(),
            ignored_body: None,
            observer: Default::default(),
            pushing: Default::default(),
            is_fussy: false,
            is_jostled: false,
            is_fleeing: false,
            is_recoupled: false,
            is_inching: false,
            is_far: false,
            racing: None,
            call: None,
            #[cfg(feature = "roads")]
            road: None,
        };
        Self {
            rest: Default::default(),
            #[cfg(feature = "rapier")]
            glide: None,
            core: Core::new(spec),
            gravity_scale: 1.0,
            recovery: Recovery::default(),
            scout: Scout::default(),
            slowed: ThinVec::new(),
            told: ThinVec::new(),
            avoider: Avoider::new((id.slot as f32 * GOLDEN_RATIO).fract()),
            mind,
            behavior,
            state,
            motion: Motion::default(),
            trailers: ThinVec::new(),
            fault: None,
            groups: Groups::ALL,
            manual: None,
            controls: Controls::STOP,
            status: Status::Driving,
            intent: None,
            pending: None,
            priority: 0,
        }
    }

    /// Which driver it is.
    pub fn id(&self) -> DriverId {
        self.mind.id
    }

    /// What it is doing.
    pub fn status(&self) -> Status {
        self.status
    }

    /// How far it has got, if its behaviour has a route.
    pub fn progress(&self) -> Option<Progress> {
        let on = |progress: Progress| Progress {
            travelled: progress.travelled + self.rest.rolled,
            remaining: (progress.remaining - self.rest.rolled).max(0.0),
            ..progress
        };
        self.mind.progress.map(on)
    }

    /// The inputs that it last decided on.
    pub fn controls(&self) -> Controls {
        self.controls
    }

    /// The same, to edit before they are applied.
    pub fn controls_mut(&mut self) -> &mut Controls {
        &mut self.controls
    }

    /// The steering core's working in the last tick.
    pub fn readout(&self) -> Readout {
        let racing = self.mind.racing.as_ref().filter(|racing| racing.pace.speed <= self.core.working.allowed_speed);
        Readout {
            leader: racing.and_then(|racing| racing.leader),
            working: self.core.working,
            hindrance: self.mind.hindrance,
            stops_for_another: self.avoider.awaits_turn() || self.avoider.is_making_way(),
            #[cfg(feature = "roads")]
            rule: self.rule_in_force(),
            #[cfg(not(feature = "roads"))]
            rule: None,
            aim: self.intent.as_ref().map(Intent::aim),
            grip: self.core.grip_found(),
        }
    }

    /// Whether its fleet is moving its car with no physics, since that is far from every viewer. See
    /// `Fleet::set_viewers`.
    pub fn is_far(&self) -> bool {
        self.mind.is_far
    }

    /// Its car's state, as it was last told; or if that is [far](Self::is_far), as of its last decision.
    pub fn state(&self) -> &VehicleState {
        &self.state
    }

    /// Tells it its car's state for the coming tick. A `Fleet` does this for you.
    #[inline]
    pub fn set_state(&mut self, state: VehicleState) {
        (self.state, self.fault) = (state, None);
    }

    /// What it believes its car can do.
    pub fn spec(&self) -> &VehicleSpec {
        self.core.model().spec()
    }

    /// Changes the spec, from the next tick on: for nitro, rain or a load. Its [`handling`](Self::handling) changes in
    /// proportion.
    pub fn set_spec(&mut self, spec: VehicleSpec) {
        if spec != *self.spec() {
            self.wake();
            self.core.set_spec(&spec);
        }
    }

    /// What it has been told and has learnt of its car, beyond the spec: to read, to save, or to give to a like car.
    pub fn handling(&self) -> Handling {
        self.core.model().handling()
    }

    /// Replaces all of that. It keeps to what is stated, and goes on from what was learnt.
    pub fn set_handling(&mut self, handling: &Handling) {
        self.wake();
        self.core.set_handling(handling);
    }

    /// Whether it learns its car's [`handling`](Self::handling) as it drives. It does at first, unless the car is a
    /// ready-made one, which is just as its spec says.
    pub fn is_learning(&self) -> bool {
        self.core.known.is_learning
    }

    /// Starts learning, or freezes what it has learnt. A driver that is frozen before its first tick takes its spec
    /// at its word. Either way it still notices slippery ground.
    pub fn set_learning(&mut self, is_learning: bool) {
        self.wake();
        self.core.known.is_learning = is_learning;
    }

    /// Forgets where it has found the ground slippery, as when the game has cleaned it.
    pub fn forget_slides(&mut self) {
        self.wake();
        self.core.known.slippery.clear();
    }

    /// Its car's weight, as a multiple of what the world's gravity gives; 1 at first.
    pub fn gravity_scale(&self) -> f32 {
        self.gravity_scale
    }

    /// Changes the [`gravity_scale`](Self::gravity_scale), from 0.001 to 1000. A `Fleet` reads it from the chassis.
    #[inline]
    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<()> {
        if scale != self.gravity_scale {
            self.gravity_scale = in_range("gravity scale", scale, GRAVITY_SCALES)?;
            self.wake();
        }
        Ok(())
    }

    /// What its car collides with. It avoids nothing else.
    pub fn groups(&self) -> Groups {
        self.groups
    }

    /// Changes the [`groups`](Self::groups), which are all at first. A `Fleet` reads them from the car's colliders.
    pub fn set_groups(&mut self, groups: impl Into<Groups>) {
        self.wake();
        self.groups = groups.into();
        self.mind.observer.groups = self.groups;
    }

    /// Its car, as a scene is told of it.
    pub fn observer(&self) -> Observer {
        Observer { push: self.avoider.settings.push(&self.core.spec), ..self.mind.observer }
    }

    #[cfg(feature = "rapier")]
    pub(crate) fn observer_mut(&mut self) -> &mut Observer {
        &mut self.mind.observer
    }

    /// How it works the wheel and the pedals.
    pub fn tuning(&self) -> &Tuning {
        &self.core.tuning
    }

    /// The same, to change at any tick.
    pub fn tuning_mut(&mut self) -> &mut Tuning {
        self.wake();
        self.core.tuning_mut()
    }

    /// Its steering curve.
    pub fn curve(&self) -> &Curve {
        &self.core.curve
    }

    /// The same, to edit or replace at any tick.
    pub fn curve_mut(&mut self) -> &mut Curve {
        self.wake();
        &mut self.core.curve
    }

    /// How it keeps clear of things.
    pub fn avoidance(&self) -> &Avoidance {
        &self.avoider.settings
    }

    /// The same, to change at any tick.
    pub fn avoidance_mut(&mut self) -> &mut Avoidance {
        self.wake();
        &mut self.avoider.settings
    }

    /// Adds a module to its context steering. One module can be shared by many drivers.
    pub fn add_context_module(&mut self, module: Arc<dyn ContextModule>) {
        self.wake();
        self.avoider.modules.push(module);
    }

    /// Removes the modules that were added.
    pub fn clear_context_modules(&mut self) {
        self.wake();
        self.avoider.modules.clear();
    }

    /// Whether it keeps the [`context_map`](Self::context_map) of each decision, which costs time and memory.
    pub fn set_inspected(&mut self, inspected: bool) {
        self.wake();
        (self.avoider.inspected, self.avoider.map) = (inspected, None);
    }

    /// The candidates of its last decision, if it is [inspected](Self::set_inspected). On a clear way there is one.
    pub fn context_map(&self) -> Option<&ContextMap> {
        self.avoider.map.as_deref()
    }

    /// Whether it drives as if the other driver's car were not there, and so may ram it.
    pub fn set_exempt(&mut self, other: DriverId, exempt: bool) {
        self.wake();
        self.avoider.exempt.retain(|&listed| listed != other);
        self.avoider.exempt.extend(exempt.then_some(other));
    }

    /// Its orders.
    pub fn behavior(&self) -> &dyn Behavior {
        &*self.behavior
    }

    /// The same, to change their settings through [`downcast_mut`](trait.Behavior.html#method.downcast_mut).
    pub fn behavior_mut(&mut self) -> &mut dyn Behavior {
        self.wake();
        &mut *self.behavior
    }

    /// Gives it new orders. Orders that it is still carrying out may be given again, even with a target
    /// that has moved by up to 10 m, and it carries on.
    pub fn set_behavior(&mut self, behavior: impl Into<Box<dyn Behavior>>) {
        let behavior = behavior.into();
        if self.status != Status::Arrived && behavior.repeats(&*self.behavior) {
            return;
        }
        self.wake();
        if self.status != Status::Arrived && behavior.amends(&mut *self.behavior) {
            return;
        }
        // A game that renews like orders on every tick must not keep its car from noticing that it is stuck.
        if self.status.is_finished() || (&*behavior as &dyn Any).type_id() != (&*self.behavior as &dyn Any).type_id() {
            self.displace();
        }
        (self.behavior, self.mind.progress) = (behavior, None);
        self.core.change_mind();
        self.told.clear();
        if self.manual.is_none() {
            self.status = Status::Driving;
        }
    }

    /// Drives the car with these inputs until you call it again or [give the wheel back](Self::give_back_wheel).
    /// Other drivers then expect no cooperation from it.
    pub fn take_wheel(&mut self, controls: Controls) {
        self.wake();
        (self.manual, self.controls, self.status) = (Some(controls), controls, Status::Manual);
    }

    /// Lets the driver go on with its orders from wherever the car now is.
    pub fn give_back_wheel(&mut self) {
        if self.manual.take().is_some() {
            self.status = Status::Driving;
            self.displace();
        }
    }

    /// Holds it to a `share` of its top speed for some seconds, or stuns it with a share of 0. Where slowings
    /// overlap, the strongest counts.
    pub fn slow(&mut self, share: f32, seconds: f32) -> Result<()> {
        self.wake();
        let new = (in_range("share", share, 0.0..=1.0)?, in_range("seconds", seconds, 0.0..=f32::INFINITY)?);
        let covers = |one: (f32, f32), other: (f32, f32)| one.0 <= other.0 && one.1 >= other.1;
        if !self.slowed.iter().any(|&old| covers(old, new)) {
            self.slowed.retain(|&old| !covers(new, old));
            self.slowed.push(new);
        }
        Ok(())
    }

    /// The share of its top speed that it is [slowed](Self::slow) to just now; 1 if it is not.
    pub fn slowed_to(&self) -> f32 {
        self.slowed.iter().fold(1.0, |least, &(share, _)| share.min(least))
    }

    /// Ends every slowing.
    pub fn clear_slowing(&mut self) {
        self.wake();
        self.slowed.clear();
    }

    /// A number of the game's choosing, such as a team or an entity; 0 at first.
    pub fn tag(&self) -> u64 {
        self.mind.tag
    }

    /// Changes the [`tag`](Self::tag).
    pub fn set_tag(&mut self, tag: u64) {
        self.wake();
        self.mind.tag = tag;
    }

    /// Where ways cross, drivers with less priority give way to it; 0 at first.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// Changes the [`priority`](Self::priority).
    pub fn set_priority(&mut self, priority: i32) {
        self.wake();
        self.priority = priority;
    }

    pub(crate) fn zone(&self) -> Option<(f32, f32)> {
        self.avoider.zone()
    }

    pub(crate) fn is_making_room(&self) -> bool {
        self.recovery.is_making_room()
    }

    pub(crate) fn line(&self) -> Option<&crate::path::Line> {
        self.avoider.line()
    }

    fn displace(&mut self) {
        self.wake();
        self.mind.custody = Custody::Moved;
        self.core.let_go();
        self.recovery.reset();
        self.avoider.withdraw();
    }
}

impl Driver {
    pub(super) fn shift(&mut self, by: &mut OriginShift) {
        self.core.shift(by);
        self.avoider.shift(by);
        self.recovery.shift(by);
        self.scout.shift(by);
        self.state.shift(by);
        self.motion.shift(by);
        self.trailers.shift(by);
        self.intent.shift(by);
        self.mind.racing.shift(by);
        self.mind.call.shift(by);
        #[cfg(feature = "roads")]
        self.mind.road.shift(by);
        self.behavior.shift_origin(by);
        self.told.iter_mut().for_each(|(_, at)| by.in_plan(at));
        self.mind.destination.iter_mut().for_each(|at| by.on_map(at));
        self.mind.terrain.flight.iter_mut().for_each(|flight| flight.floor += by.rise());
    }
}
