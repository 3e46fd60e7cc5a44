//! Why a driver did what it did.

use crate::context::Hindrance;
use crate::control::{Bound, Working};
use crate::geometry::Point;
use crate::traffic::{DriverId, Obstruction, Reason};

/// What holds a driver's speed down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpeedLimit {
    /// Its own limit, or the speed that its behaviour asks for.
    Cruise,
    /// A corner.
    Corner,
    /// A waypoint's speed limit.
    Posted,
    /// Its goal, or another stop that it means to make.
    Goal,
    /// Something at rest in its way, or a drop.
    Obstacle,
    /// A moving body that has no driver.
    Body,
    /// Another driver's car.
    Car(DriverId),
    /// The swerve that it is making.
    Swerve,
    /// A crest, a dip, a side slope or a jump.
    Ground,
    /// The siren of this driver, which it is making way for.
    Siren(DriverId),
    /// On a road, a light or a stop sign.
    Signal,
    /// On a road, the traffic that it gives way to, or the lack of room beyond a junction.
    GiveWay,
}

/// The steering core's working in the last tick.
#[derive(Clone, Copy, Debug)]
pub struct Readout {
    pub(super) working: Working,
    pub(super) hindrance: Option<Hindrance>,
    /// The racer that it is keeping behind, if that sets its speed.
    pub(super) leader: Option<Obstruction>,
    /// Its stop is the line before a single lane, or its place to wait for a siren.
    pub(super) stops_for_another: bool,
    /// What the rules of the road are slowing it for.
    pub(super) rule: Option<SpeedLimit>,
    pub(super) aim: Option<Point>,
    pub(super) grip: f32,
}

impl Readout {
    /// The angle that was fed to the steering curve, as a share of the lock.
    pub fn curve_input(&self) -> f32 {
        self.working.curve_input
    }

    /// The speed that the pedals were worked towards, in m/s; negative in reverse.
    pub fn allowed_speed(&self) -> f32 {
        self.working.allowed_speed
    }

    /// The result of the tangent formula: positive for throttle, negative for brake.
    pub fn pedal(&self) -> f32 {
        self.working.pedal
    }

    /// What set the allowed speed.
    pub fn limited_by(&self) -> SpeedLimit {
        if let (Some(rule), Bound::Cruise | Bound::Stop, false) =
            (self.rule, self.working.bound, self.stops_for_another)
        {
            return rule;
        }
        let is_for_siren = self.hindrance.is_some_and(|hindrance| hindrance.wait.reason == Reason::Siren);
        match (self.working.bound, self.leader.or(self.hindrance.map(|hindrance| hindrance.wait.by))) {
            (Bound::Cruise, _) => SpeedLimit::Cruise,
            (Bound::Bend | Bound::Turn, _) => SpeedLimit::Corner,
            (Bound::Ground, _) => SpeedLimit::Ground,
            (Bound::Posted, _) => SpeedLimit::Posted,
            (Bound::Stop | Bound::Restraint, Some(Obstruction::Driver(id))) if is_for_siren => SpeedLimit::Siren(id),
            (Bound::Stop, Some(Obstruction::Driver(id))) if self.stops_for_another => SpeedLimit::Car(id),
            (Bound::Stop, _) => SpeedLimit::Goal,
            (Bound::Restraint, Some(Obstruction::Scenery)) => SpeedLimit::Obstacle,
            (Bound::Restraint, Some(Obstruction::Body)) => SpeedLimit::Body,
            (Bound::Restraint, Some(Obstruction::Driver(id))) => SpeedLimit::Car(id),
            (Bound::Restraint, None) => SpeedLimit::Swerve,
        }
    }

    /// The point that its behaviour aimed at, if it was driving.
    pub fn aim(&self) -> Option<Point> {
        self.aim
    }

    /// The share of the expected grip that the car has been found to have where it is: 1 until it slides.
    pub fn grip_found(&self) -> f32 {
        self.grip
    }

    pub(crate) fn hindrance(&self) -> Option<Hindrance> {
        self.hindrance
    }
}
