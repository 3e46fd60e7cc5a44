//! What a game does to a car at a given time.

use serde::Deserialize;
use wheelman::Vector;

use crate::error::{Checked, Place, within};
use crate::reading::{Coordinates, MAX_DEGREES, MAX_SPEED};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Incident {
    /// In seconds from the start of the run.
    pub time: f64,
    pub mishap: Mishap,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mishap {
    /// Held to a share of its speed for some seconds.
    Stun { share: f32, seconds: f32 },
    /// Given this much more velocity, in m/s, and spin to the left, in rad/s.
    Kick { velocity: Vector, spin: f32 },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `time` and `seconds`")]
pub(super) struct WrittenStun {
    time: f64,
    seconds: f32,
    #[serde(default)]
    share: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `time`, and `velocity` or `spin`")]
pub(super) struct WrittenKick {
    time: f64,
    velocity: Option<Coordinates<3>>,
    spin: Option<f32>,
}

fn at(time: f64, mishap: Mishap) -> Checked<Incident> {
    Ok(Incident { time: within("time", time, 0.0..=f64::MAX)?, mishap })
}

impl WrittenStun {
    fn resolve(self) -> Checked<Incident> {
        let seconds = within("seconds", self.seconds, 0.0..=f32::INFINITY)?;
        at(self.time, Mishap::Stun { share: within("share", self.share, 0.0..=1.0)?, seconds })
    }
}

impl WrittenKick {
    fn resolve(self) -> Checked<Incident> {
        if self.velocity.is_none() && self.spin.is_none() {
            return Err("needs `velocity` or `spin`".into());
        }
        let velocity = self.velocity.map(|velocity| Vector::from(velocity.0)).unwrap_or_default();
        within("velocity", velocity.norm(), 0.0..=MAX_SPEED)?;
        let spin = within("spin", self.spin.unwrap_or(0.0), -MAX_DEGREES..=MAX_DEGREES)?.to_radians();
        at(self.time, Mishap::Kick { velocity, spin })
    }
}

pub(super) fn resolve(stuns: Vec<WrittenStun>, kicks: Vec<WrittenKick>) -> Checked<Vec<Incident>> {
    let stuns = stuns.into_iter().enumerate().map(|(index, stun)| stun.resolve().at(format_args!("stuns[{index}]")));
    let kicks = kicks.into_iter().enumerate().map(|(index, kick)| kick.resolve().at(format_args!("kicks[{index}]")));
    stuns.chain(kicks).collect()
}
