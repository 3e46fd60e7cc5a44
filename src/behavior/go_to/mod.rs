//! Active pathfinding: finds a route to a goal, drives it, and keeps it up to date.

mod record;

use super::Behavior;
#[cfg(feature = "navmesh")]
use crate::context::NavMeshId;
use crate::context::{Context, EventKind, Fault, Proposal, Status, Target, Unreachable};
use crate::error::{Result, in_range};
use crate::geometry::{Point, Up, WORLD_LIMIT};
use crate::navigate::{Journey, Orders};

/// Finds a route that the car can drive to a point, a pose or something that moves, and drives it, turning round
/// and reversing where it must.
///
/// It plans on a navmesh if the drivers have been given one. With none, it finds its way round what lies between
/// the car and the goal, on the level that the car is on.
///
/// A goal that cannot be reached gives [`Status::Unreachable`], and the car sets off by itself if a way opens.
#[derive(Clone, Debug)]
pub struct GoTo {
    orders: Orders,
    journey: Journey,
    target_gone: bool,
}

impl GoTo {
    /// Orders to stop with the centre of the car over a point on the ground, or to drive up to a car or a body and
    /// set off again whenever it leaves. The tolerance is then the room between the circles round the two.
    pub fn new(target: impl Into<Target>) -> Self {
        Self { orders: Orders::new(target.into()), journey: Journey::default(), target_gone: false }
    }

    /// Parks facing this heading, in radians; see [`Up`]. It applies only when the goal is a point. A heading that is not
    /// finite, like such a point, gives [`Status::Faulted`].
    pub fn with_heading(mut self, heading: f32) -> Self {
        self.orders.heading = Some(heading);
        self
    }

    /// How near is near enough, from 0.01 to a million metres; 0.5 at first.
    pub fn with_tolerance(mut self, metres: f32) -> Result<Self> {
        self.orders.tolerance = in_range("tolerance", metres, 0.01..=WORLD_LIMIT)?;
        Ok(self)
    }

    /// How far off the heading it may park, from 0.001 to π radians; 5° at first.
    pub fn with_heading_tolerance(mut self, radians: f32) -> Result<Self> {
        self.orders.heading_tolerance = in_range("heading tolerance", radians, 0.001..=std::f32::consts::PI)?;
        Ok(self)
    }

    /// If the goal cannot be reached, drives to the nearest point of the navmesh that can before it says so.
    pub fn or_nearest(mut self) -> Self {
        self.orders.or_nearest = true;
        self
    }

    /// Has arrived as soon as it is within the tolerance, at any speed: for an enemy that is then removed, or a car
    /// that is then given its next goal.
    pub fn without_stopping(mut self) -> Self {
        self.orders.stops = false;
        self
    }

    /// Plans on this mesh, such as one with areas closed to this car. By default it takes the mesh with the least
    /// clearance that is enough for the car, and of equals the first that was added.
    #[cfg(feature = "navmesh")]
    pub fn with_navmesh(mut self, mesh: NavMeshId) -> Self {
        self.orders.mesh = Some(mesh);
        self
    }

    /// Where it is going.
    pub fn target(&self) -> Target {
        self.orders.target
    }

    /// Moves the goal. It may be called at every tick: the car keeps driving, and plans again only as often as the
    /// move makes worthwhile.
    pub fn set_target(&mut self, target: impl Into<Target>) {
        self.orders.target = target.into();
    }

    /// The heading that it is to park at, in radians.
    pub fn heading(&self) -> Option<f32> {
        self.orders.heading
    }

    /// Turns the goal, or with `None` frees it. Like [`set_target`](Self::set_target), it may be called at every tick.
    pub fn set_heading(&mut self, heading: Option<f32>) {
        self.orders.heading = heading;
    }

    /// The way that the rear axle has still to go, in a world with this `up` axis, for drawing.
    pub fn route(&self, up: Up) -> impl Iterator<Item = Point> {
        self.journey.ahead().map(move |at| up.point(at.xy(), at.z))
    }

    /// The mesh and the goal, if the car is about to look for a corridor.
    #[cfg(feature = "navmesh")]
    pub(crate) fn wanted_goal(&self) -> Option<(NavMeshId, crate::geometry::Vec3)> {
        self.journey.wanted_goal()
    }

    /// How many routes it has taken up.
    pub fn routes_taken(&self) -> u32 {
        self.journey.routes_taken()
    }
}

impl Behavior for GoTo {
    fn propose(&mut self, context: &mut Context) -> Proposal {
        let Some(aim) = self.orders.aim(context) else {
            if !std::mem::replace(&mut self.target_gone, true) {
                context.emit(EventKind::TargetGone);
            }
            self.journey = Journey::default();
            return Proposal::Stop(Status::Unreachable(Unreachable::TargetGone));
        };
        self.target_gone = false;
        if !aim.is_sane() {
            return Proposal::Stop(Status::Faulted(Fault::BadIntent));
        }
        self.journey.advance(&self.orders, &aim, context)
    }

    fn repeats(&self, current: &dyn Behavior) -> bool {
        current.downcast_ref::<Self>().is_some_and(|current| current.orders == self.orders)
    }

    shifts_origin_of!(orders, journey);

    fn amends(&self, current: &mut dyn Behavior) -> bool {
        let Some(current) = current.downcast_mut::<Self>() else { return false };
        // A click beside a goal that it has given up on is a new goal.
        let most = if current.journey.has_stopped_trying() { self.orders.tolerance } else { Target::SMALL_MOVE };
        let is_amended = self.orders.target.is_within(most, current.orders.target)
            && self.orders == Orders { target: self.orders.target, heading: self.orders.heading, ..current.orders };
        current.orders = if is_amended { self.orders } else { current.orders };
        is_amended
    }
}
