//! What one driver may see and ask for in a tick, and what it reports.

pub(crate) mod aiming;
mod chase;
mod floors;
mod lines;
#[cfg(feature = "navmesh")]
mod navmeshes;
mod proposal;
mod pushing;
mod racing;
mod slowing;
mod status;
mod target;
pub(crate) mod vantage;
mod work;

use std::any::Any;
use std::sync::Arc;

pub use chase::{ChaseEvent, SquadRole, TacticFailure, TacticKind};
pub(crate) use lines::Lines;
#[cfg(feature = "navmesh")]
pub use navmeshes::NavMeshId;
#[cfg(feature = "navmesh")]
pub(crate) use navmeshes::{NavMeshes, Wish};
pub use proposal::Proposal;
pub(crate) use pushing::Pushing;
pub(crate) use racing::{LapCount, Nearness, Racing};
pub use slowing::Slowing;
pub use status::{EventKind, Fault, Progress, Status, Unreachable};
pub use target::{Sighting, Target};
pub(crate) use work::Work;

use thin_vec::ThinVec;

use crate::control::{Core, Course, Intent};
use crate::geometry::Up;
use crate::path::{Line, Place};
use crate::scene::{Observer, Prober, Ray, RayHit, Scene};
use crate::traffic::{Actor, Call, DriverId, Traffic, Wait};
use crate::vehicle::{Model, Motion, Surfaces, VehicleSpec, VehicleState};

/// What all drivers share in one tick.
pub(crate) struct World<'a> {
    pub scene: &'a dyn Scene,
    pub traffic: &'a Traffic,
    #[cfg(feature = "navmesh")]
    pub navmeshes: &'a NavMeshes,
    #[cfg(feature = "roads")]
    pub roads: Option<&'a crate::network::RoadNetwork>,
    pub game: &'a (dyn Any + Sync),
    pub up: Up,
    pub surfaces: &'a Surfaces,
    pub step: f32,
    pub time: f64,
    /// The scene may answer nothing yet, as a Rapier world does not before its first step.
    pub is_blind: bool,
    /// Searches are waiting long for the planning budget, so none should be begun that a car can do without.
    pub is_backlogged: bool,
    /// The units that any driver may spend without asking: its part of what nobody is waiting for.
    pub spare_work: u32,
    /// The fleet is large enough for its drivers to rest.
    pub is_large: bool,
    pub lines: &'a Lines,
}

/// What avoidance last made the car slow for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hindrance {
    pub wait: Wait,
    /// The distance within which the car must stop, in metres.
    pub room: f32,
    /// About how far ahead the thing itself is.
    pub at: f32,
}

/// Who has had the car since its behaviour was last asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Custody {
    /// The behaviour.
    Kept,
    /// The game: it has been teleported, driven by somebody else, or given new orders.
    Moved,
    /// Recovery, which still has it, so that what the behaviour proposes is set aside.
    Diverted,
    /// Recovery, which is done with it.
    HandedBack,
}

impl Custody {
    /// Whether the behaviour has the car again, and must find out where it is.
    pub fn is_regained(self) -> bool {
        matches!(self, Self::Moved | Self::HandedBack)
    }
}

/// What a driver has felt of the ground ahead.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Terrain {
    /// It is not known to be one level floor.
    pub is_uneven: bool,
    /// Something that is not fixed lies near its way.
    pub has_loose_things: bool,
    /// Ground up to this many radians steep is its road, even if it could not climb that.
    pub steepest_road: f32,
    /// From the start of the run-up to a jump until it has landed.
    pub flight: Option<Flight>,
    /// It is on the run-up to a jump, or has yet to get a run at it.
    pub nears_jump: bool,
    /// The metres to an edge that it cannot get over.
    pub edge: Option<f32>,
}

/// In metres: from the rear axle to the lip and to the landing, the length of the run-up, and the landing's height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Flight {
    pub lip: f32,
    pub landing: f32,
    pub run: f32,
    pub floor: f32,
}

/// What a driver keeps on behalf of its behaviour.
#[derive(Clone, Debug)]
pub(crate) struct Mind {
    pub id: DriverId,
    pub tag: u64,
    pub rng: fastrand::Rng,
    /// The seconds and the metres since it last decided.
    pub elapsed: f32,
    pub rolled: f32,
    /// The metres after which its behaviour must be asked again.
    pub calm_for: f32,
    pub work: Work,
    /// The routes that it has paid for in this tick, for the others to share.
    pub prepared: ThinVec<crate::path::RouteKey>,
    pub events: ThinVec<EventKind>,
    pub progress: Option<Progress>,
    /// The goal that it has been finding its way to in this tick.
    pub destination: Option<crate::geometry::Vec2>,
    pub hindrance: Option<Hindrance>,
    pub custody: Custody,
    pub terrain: Terrain,
    /// The body that is left out of what is being sensed just now.
    pub ignored_body: Option<crate::scene::BodyId>,
    pub observer: Observer,
    /// What it may push aside, and whether a route is being planned round all of that.
    pub pushing: Pushing,
    pub is_fussy: bool,
    /// Its car is up against its target, so how that moves says nothing of its tyres.
    pub is_jostled: bool,
    /// It is running from something in this tick, and so stops for no siren.
    pub is_fleeing: bool,
    /// Its trailers have changed since its last tick, so that no route holds.
    pub is_recoupled: bool,
    /// It is on a move away from something that it almost touches.
    pub is_inching: bool,
    /// Its car is moved without physics.
    pub is_far: bool,
    pub racing: Option<Box<Racing>>,
    /// What it will tell others who have the same target or leader.
    pub call: Option<Box<Call>>,
    /// What it will show to other road users.
    #[cfg(feature = "roads")]
    pub road: Option<Box<crate::traffic::RoadUser>>,
}

impl Mind {
    /// Whether it is at the line of a junction, or of another stretch of road that it may not enter yet.
    pub fn is_at_line(&self) -> bool {
        #[cfg(feature = "roads")]
        return self
            .road
            .as_ref()
            .is_some_and(|road| road.wish.is_some() && road.intended - road.along < road.queue_length);
        #[cfg(not(feature = "roads"))]
        false
    }

    /// Whether it takes what stands in its way for part of a queue on a road.
    #[inline]
    pub fn queues(&self) -> bool {
        #[cfg(feature = "roads")]
        return self.road.as_ref().is_some_and(|road| road.is_patient && road.is_in_lane);
        #[cfg(not(feature = "roads"))]
        false
    }
}

/// What a [`Behavior`](crate::Behavior) may know in one tick.
pub struct Context<'a> {
    pub(crate) world: &'a World<'a>,
    pub(crate) core: &'a Core,
    pub(crate) state: &'a VehicleState,
    pub(crate) motion: &'a Motion,
    pub(crate) mind: &'a mut Mind,
}

impl<'a> Context<'a> {
    /// The driver that is being asked.
    pub fn id(&self) -> DriverId {
        self.mind.id
    }

    /// The tag that the game gave this driver.
    pub fn tag(&self) -> u64 {
        self.mind.tag
    }

    /// Where its car is and how it moves.
    pub fn state(&self) -> &'a VehicleState {
        self.state
    }

    /// What its car can do, with the lock that it has been found to have.
    pub fn spec(&self) -> &'a VehicleSpec {
        &self.core.spec
    }

    /// The least of the driver's limit and its car's top speed, in m/s.
    pub fn max_speed(&self) -> f32 {
        self.core.ability.max_speed
    }

    /// The length of this tick, in seconds. For a car that is [far](crate::Driver::is_far), it is the time since it was
    /// last asked.
    pub fn step(&self) -> f32 {
        self.mind.elapsed
    }

    /// The driver must be asked again by the time that it has gone so many metres, however calm its driving is.
    pub(crate) fn rest_within(&mut self, metres: f32) {
        self.mind.calm_for = self.mind.calm_for.min(metres);
    }

    /// The sum of all steps so far, in seconds.
    pub fn time(&self) -> f64 {
        self.world.time
    }

    /// The world's up axis.
    pub fn up(&self) -> Up {
        self.world.up
    }

    /// The world, apart from cars that have drivers.
    pub fn scene(&self) -> &'a dyn Scene {
        self.world.scene
    }

    /// The first thing in the [`scene`](Self::scene) that a ray meets, of those that this car can hit.
    pub fn ray(&self, ray: Ray) -> Option<RayHit> {
        self.prober().ray(ray)
    }

    /// The game's own data, if it lent some for this tick and it is a `T`.
    pub fn game<T: Any>(&self) -> Option<&'a T> {
        (self.world.game as &dyn Any).downcast_ref()
    }

    /// A number from 0 up to 1, from this driver's own seeded sequence.
    pub fn random(&mut self) -> f32 {
        self.mind.rng.f32()
    }

    pub(crate) fn emit(&mut self, event: EventKind) {
        self.mind.events.push(event);
    }

    /// This car as the others see it.
    pub(crate) fn actor(&self) -> &'a Actor {
        &self.world.traffic.actors[self.mind.id.slot as usize]
    }

    pub(crate) fn prober(&self) -> Prober<'a> {
        Prober {
            scene: self.world.scene,
            up: self.world.up,
            spec: &self.core.spec,
            steepest: self.core.spec.max_slope.max(self.mind.terrain.steepest_road),
            ignored_body: self.mind.ignored_body,
            observer: Observer { push: self.mind.pushing.limit(), ..self.mind.observer },
            is_fussy: self.mind.is_fussy,
        }
    }

    pub(crate) fn model(&self) -> &'a Model {
        self.core.model()
    }

    /// The intent to follow `line` from `place`, and to stop after `stop` metres.
    pub(crate) fn follow(&self, line: &Arc<Line>, place: Place, stop: f32) -> Intent {
        let reach = self.core.ability.reach(self.motion.speed);
        let station = &place.station;
        let aim =
            self.world.up.point(station.pose.offset(reach, 0.5 * station.curvature * reach * reach), station.height);
        let speed = if line.reverse { -self.max_speed() } else { self.max_speed() };
        Intent {
            curvature: station.curvature,
            stop,
            course: Some(Course { line: line.clone(), place }),
            ..Intent::towards(aim, speed)
        }
    }
}
