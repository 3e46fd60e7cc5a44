use std::path::Path;

use std::f32::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::settings::{Degrees, any, settings};
use crate::storage;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Which angle is fed to the steering curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SteeringMode {
    /// The angle to the path, scaled by speed and wheelbase, plus the angle that the path's own bend needs.
    #[default]
    Scaled,
    /// The plain angle between the car's forward vector and the point that it aims at.
    Classic,
}

/// Which form of the tangent formula works the pedals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PedalMode {
    /// [`general_tangent`](crate::general_tangent), with feed-forward.
    #[default]
    General,
    /// [`classic_tangent`](crate::classic_tangent). That form fades to nothing at the goal and knows no corners,
    /// so the general form takes over wherever it would overrun the allowed speed or stall.
    Classic,
}

settings! {
    /// How a driver works the wheel and the pedals.
    pub struct Tuning {
        /// The driver's own limit, in m/s. By default only the vehicle limits it.
        max_speed: f32 = 1000.0, 0.0..=1000.0;
        /// The share of the limit speed at which it takes corners and brakes for them.
        effort: f32 = 1.0, 0.1..=1.2;
        /// About the longest hop that it accepts over a crest, in seconds. With none, its wheels stay on the ground
        /// except over a gap.
        air: f32 = 0.0, 0.0..=5.0;
        /// The angle at which it holds the tail out through fast bends, in radians (degrees in files). It takes a vehicle
        /// with a [`handbrake`](crate::VehicleSpec::handbrake).
        drift: f32 = 0.0, Degrees(0.0..=25.0);
        /// Which angle is fed to the steering curve.
        steering: SteeringMode = SteeringMode::Scaled, any();
        /// How far ahead it aims at rest, in wheelbases. More is calmer, and less is tighter.
        look_ahead: f32 = 1.2, 0.2..=50.0;
        /// How much further it aims at speed, in seconds of travel.
        look_ahead_time: f32 = 0.35, 0.0..=5.0;
        /// The sideways lean from which it unwinds the wheel so as not to go over, in radians (degrees in files).
        /// By default it never does. It is measured from the vertical, so an adverse camber counts.
        max_lean: f32 = FRAC_PI_2, Degrees(1.0..=90.0);
        /// Which form of the tangent formula works the pedals.
        pedals: PedalMode = PedalMode::General, any();
        /// The tangent formula's `a`: twice the furthest that it presses a pedal.
        pedal_gain: f32 = 2.0, 0.01..=20.0;
        /// The speed error at which the general form presses furthest, in m/s.
        speed_band: f32 = 1.0, 0.01..=100.0;
        /// How far from a stop the classic form begins to slow, in metres.
        braking_distance: f32 = 30.0, 0.01..=10_000.0;
    }
}

impl Tuning {
    /// Both classic modes, with `a` = 0.7.
    pub fn classic() -> Self {
        Self { steering: SteeringMode::Classic, pedals: PedalMode::Classic, pedal_gain: 0.7, ..Self::default() }
    }

    /// Reads a TOML file. Settings that it leaves out have their defaults.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&file, &storage::read(file.as_ref(), MAX_FILE_BYTES)?)
    }

    /// Reads the content of such a file, as an asset loader has it. Errors cite `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        storage::within_limit(name.as_ref(), bytes, MAX_FILE_BYTES)?;
        storage::from_toml(name.as_ref(), bytes, VERSION)
    }

    /// Writes it as TOML. A failure leaves the old file as it was.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        storage::save_toml(file.as_ref(), self, VERSION)
    }

    /// Its effort, less what drifting takes.
    #[inline]
    pub(crate) fn effort_in(&self, spec: &crate::VehicleSpec) -> f32 {
        self.effort
            * if self.drift > 0.0 && spec.handbrake > 0.0 { super::handbrake::DRIFTING_SHARE.sqrt() } else { 1.0 }
    }
}
