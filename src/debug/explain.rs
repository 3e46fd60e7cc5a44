//! A driver's status and what limits its speed, in words.

use std::fmt::Display;

use crate::context::{Fault, Status, Unreachable};
use crate::driver::{Drivers, SpeedLimit};
use crate::error::Result;
use crate::ride::Obstacle;
use crate::traffic::{Actor, DriverId, Reason};

impl Drivers {
    /// One line for a person to read, such as `driving at 8.2 m/s with 7 m claimed, limited to 6.0 m/s by the red van`. `name` is asked
    /// what to call the other car, if there is one. Of a car that waits, it also says why, and where the chain of waits ends.
    ///
    /// The wording may change; programs should use [`Driver::status`](crate::Driver::status) and
    /// [`Readout::limited_by`](crate::Readout::limited_by).
    pub fn explain<N: Display>(&self, id: DriverId, name: impl FnOnce(DriverId) -> N) -> Result<String> {
        let driver = self.driver(id)?;
        let (status, readout, speed) = (driver.status(), driver.readout(), driver.state().speed().abs());
        if status == Status::Manual {
            return Ok(format!("driven by hand at {speed:.1} m/s"));
        }
        if status == Status::Waiting && driver.slowed_to() == 0.0 {
            return Ok("waiting: it is stunned".into());
        }
        match driver.scout.obstacle().filter(|_| status == Status::Blocked) {
            Some(Obstacle::NoLanding) => return Ok("blocked: the ground ends, with nowhere to land".into()),
            Some(Obstacle::TooSlow(speed)) => return Ok(format!("blocked: the jump needs {speed:.0} m/s")),
            Some(Obstacle::NoRunOut) => return Ok("blocked: there is no room to stop after the jump".into()),
            Some(Obstacle::NoRunUp(run)) => return Ok(format!("blocked: the jump needs a run of {run:.0} m")),
            None => {}
        }
        if status == Status::Waiting && driver.scout.awaits_run_up() {
            return Ok("waiting for a jump and its landing to clear".into());
        }
        if readout.aim().is_none() {
            return Ok(reason(status).map_or_else(|| status.to_string(), |reason| format!("{status}: {reason}")));
        }
        let limit = match readout.limited_by() {
            SpeedLimit::Cruise
                if readout.allowed_speed().abs() < driver.tuning().max_speed().min(driver.spec().top_speed()) =>
            {
                "its orders".into()
            }
            SpeedLimit::Cruise => "its cruising speed".into(),
            SpeedLimit::Corner => "a corner".into(),
            SpeedLimit::Ground => "the ground".into(),
            SpeedLimit::Posted => "a speed limit".into(),
            SpeedLimit::Goal => "the goal".into(),
            SpeedLimit::Obstacle => "an obstacle".into(),
            SpeedLimit::Body => "a moving body".into(),
            SpeedLimit::Car(other) => name(other).to_string(),
            SpeedLimit::Siren(other) => format!("the siren of {}", name(other)),
            SpeedLimit::Swerve => "its swerve".into(),
            SpeedLimit::Signal => "a light or a stop sign".into(),
            SpeedLimit::GiveWay => "a gap in the traffic, or room beyond".into(),
        };
        let allowed = readout.allowed_speed();
        Ok(match status {
            Status::Waiting => format!("waiting for {limit}{}", self.why_it_waits(id)),
            _ => {
                let gear = if allowed < 0.0 { " in reverse" } else { "" };
                let doing = if driver.is_making_room() { "making room".into() } else { status.to_string() };
                let claim = self.actor(id).map_or(0.0, |actor| actor.claim_end() - actor.travelled);
                let allowed = allowed.abs();
                format!(
                    "{doing}{gear} at {speed:.1} m/s with {claim:.0} m claimed, limited to {allowed:.1} m/s by {limit}"
                )
            }
        })
    }

    fn actor(&self, id: DriverId) -> Option<&Actor> {
        self.traffic().driver(id)
    }

    /// A clause to follow the name of the driver that it waits for.
    fn why_it_waits(&self, id: DriverId) -> String {
        let (traffic, Some(car)) = (self.traffic(), self.actor(id)) else { return String::new() };
        let (Some(wait), Some(_)) = (car.wait, traffic.holder(car.wait)) else { return String::new() };
        let why = match wait.reason {
            Reason::Stays => "stays in its way",
            Reason::Stalled => "has stalled in its way",
            Reason::InTheWay => "is in its way",
            Reason::Ahead => "is ahead in the queue",
            Reason::GoesFirst => "goes first",
            Reason::NoRoom => "leaves no room beyond a zone",
            Reason::HasTheLane => "has the turn in a single lane",
            Reason::Siren => "has yet to pass",
            #[cfg(feature = "roads")]
            Reason::Signal | Reason::GiveWay => "is taken to wait at the junction",
        };
        let mut chain: Vec<&Actor> = Vec::new();
        for next in traffic.waits_from(car) {
            if let Some(place) = chain.iter().position(|car| car.driver == next.driver) {
                return format!(", which {why}; {} cars wait for each other", chain.len() - place);
            }
            chain.push(next);
        }
        let head = chain.last().filter(|_| chain.len() > 2).and_then(|head| self.driver(head.driver?).ok());
        let Some(head) = head else { return format!(", which {why}") };
        let doing = if head.slowed_to() == 0.0 { "stunned".into() } else { head.status().to_string() };
        format!(", which {why}; the head of the chain, {} cars on, is {doing}", chain.len() - 1)
    }
}

fn reason(status: Status) -> Option<&'static str> {
    Some(match status {
        Status::Planning => "standing until its route is found",
        Status::Parked => "it has no orders",
        Status::Blocked => "it has found no way on",
        Status::Lost => "it has fallen off its road",
        Status::Unreachable(Unreachable::StartOffMesh) => "the car is not on drivable ground",
        Status::Unreachable(Unreachable::GoalOffMesh) => "the goal is not on drivable ground",
        Status::Unreachable(Unreachable::NoConnection) => "no way leads to the goal",
        Status::Unreachable(Unreachable::TooTight) => "the car does not fit through the way, or into the goal",
        Status::Unreachable(Unreachable::TargetGone) => "its target is gone",
        Status::Unreachable(Unreachable::NoRoads) => "the drivers have been given no roads",
        Status::Faulted(Fault::NoChassis) => "its chassis is removed or disabled",
        Status::Faulted(Fault::BadState) => "its car's state makes no sense",
        Status::Faulted(Fault::BadIntent) => "its behaviour proposed a NaN",
        _ => return None,
    })
}
