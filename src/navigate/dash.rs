//! A journey that is part of other orders, to a goal that keeps changing.

use super::{Journey, Orders};
use crate::context::{Context, Fault, Proposal, Slowing, Status, Target};
use crate::geometry::{Pose, Vec3, length, shifts};

/// A place that is only driven towards is reached within this many lengths.
const PASSING_LENGTHS: f32 = 2.0;
/// A car that has been moved from its pose by this many times the tolerance parks again.
const SHOVED: f32 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Dash {
    orders: Orders,
    journey: Journey,
    /// Its goal is whichever of those offered it has a route to.
    is_guided: bool,
}

impl Dash {
    fn new(orders: Orders) -> Self {
        Self { orders: Orders { hurries: true, ..orders }, journey: Journey::default(), is_guided: false }
    }

    /// Up to a target, at any speed.
    pub fn after(target: Target) -> Self {
        Self::new(Orders { stops: false, ..Orders::new(target) })
    }

    /// To rest within so many metres of a target.
    pub fn up_to(target: Target, tolerance: f32) -> Self {
        Self::new(Orders { tolerance, ..Orders::new(target) })
    }

    /// Past a point of the ground.
    pub fn past(point: Vec3, context: &Context) -> Self {
        let mut dash = Self::after(context.up().world(point).into());
        dash.orders.tolerance = PASSING_LENGTHS * context.spec().length;
        dash
    }

    /// To rest with the car's centre in a pose, within so many metres and radians.
    pub fn to_pose((pose, height): (Pose, f32), (tolerance, heading_tolerance): (f32, f32), context: &Context) -> Self {
        let orders = Orders::new(context.up().point(pose.at, height).into());
        Self::new(Orders { heading: Some(pose.heading()), tolerance, heading_tolerance, ..orders })
    }

    pub fn target(&self) -> Target {
        self.orders.target
    }

    pub fn set_target(&mut self, target: Target) {
        self.orders.target = target;
    }

    /// At up to `speed` m/s.
    pub fn advance(&mut self, context: &mut Context, speed: f32) -> Proposal {
        if let Some(goal) = self.journey.goal().filter(|_| self.is_guided) {
            self.orders.target = context.up().world(goal).into();
        }
        let Some(aim) = self.orders.aim(context) else { return Proposal::Stop(Status::Waiting) };
        if !aim.is_sane() {
            return Proposal::Stop(Status::Faulted(Fault::BadIntent));
        }
        let is_shoved = length((aim.at - context.motion.centre).xy()) > SHOVED * self.orders.tolerance;
        if self.orders.heading.is_some() && self.journey.has_arrived() && is_shoved && context.actor().is_standing() {
            self.journey = Journey::default();
        }
        match self.journey.advance(&self.orders, &aim, context) {
            Proposal::Drive(intent) => Slowing::to_speed(speed).apply(intent, context).into(),
            proposal => proposal,
        }
    }
}

#[cfg(feature = "navmesh")]
impl Dash {
    pub fn journey(&self) -> &Journey {
        &self.journey
    }

    /// Makes for the end of `corridor`, which leads from the car, by that way.
    pub fn offer(&mut self, corridor: Vec<Vec3>, context: &Context) {
        let Some(&end) = corridor.last() else { return };
        let orders = Orders { target: context.up().world(end).into(), ..self.orders };
        if self.journey.goal().is_none() {
            self.orders = orders;
        }
        self.is_guided = true;
        if let Some(aim) = orders.aim(context) {
            self.journey.offer(&orders, aim, corridor, context);
        }
    }
}

shifts!(Dash: orders, journey);
