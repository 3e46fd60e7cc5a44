//! A driver's status and what limits its speed, in words.

use std::fmt::Display;

use crate::context::{Fault, Status, Unreachable};
use crate::driver::{Drivers, SpeedLimit};
use crate::error::Result;
use crate::traffic::DriverId;

impl Drivers {
    /// One line for a person to read, such as `driving at 8.2 m/s, limited to 6.0 m/s by the red van`. `name` is asked
    /// what to call the other car, if there is one.
    ///
    /// The wording may change; programs should use [`Driver::status`](crate::Driver::status) and
    /// [`Readout::limited_by`](crate::Readout::limited_by).
    pub fn explain<N: Display>(&self, id: DriverId, name: impl FnOnce(DriverId) -> N) -> Result<String> {
        let driver = self.driver(id)?;
        let (status, readout, speed) = (driver.status(), driver.readout(), driver.state().speed().abs());
        if status == Status::Manual {
            return Ok(format!("driven by hand at {speed:.1} m/s"));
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
            SpeedLimit::Posted => "a speed limit".into(),
            SpeedLimit::Goal => "the goal".into(),
            SpeedLimit::Obstacle => "an obstacle".into(),
            SpeedLimit::Body => "a moving body".into(),
            SpeedLimit::Car(other) => name(other).to_string(),
            SpeedLimit::Swerve => "its swerve".into(),
        };
        let allowed = readout.allowed_speed();
        Ok(match status {
            Status::Waiting => format!("waiting for {limit}"),
            _ => {
                let gear = if allowed < 0.0 { " in reverse" } else { "" };
                format!("{status}{gear} at {speed:.1} m/s, limited to {:.1} m/s by {limit}", allowed.abs())
            }
        })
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
        Status::Unreachable(Unreachable::TooTight) => "the car does not fit through",
        Status::Unreachable(Unreachable::TargetGone) => "its target is gone",
        Status::Faulted(Fault::NoChassis) => "its chassis is removed or disabled",
        Status::Faulted(Fault::BadState) => "its car's state makes no sense",
        Status::Faulted(Fault::BadIntent) => "its behaviour proposed a NaN",
        _ => return None,
    })
}
