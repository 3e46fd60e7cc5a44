//! What calibration finds, and its file.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::control::Tuning;
use crate::curve::Curve;
use crate::driver::Driver;
use crate::error::Result;
use crate::settings::{any, settings};
use crate::storage;
use crate::vehicle::{EARTH_GRAVITY, Handling, VehicleSpec};

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

settings! {
    /// A vehicle's limits, each measured alone and with nothing in reserve.
    pub struct Measurements {
        /// The steady cornering limit at the lower trial speed, as a multiple of gravity.
        grip: f32 = 1.0, 0.0..=1000.0;
        /// The same at the higher one. Downforce shows as the difference.
        grip_at_speed: f32 = 1.0, 0.0..=1000.0;
        /// Whether it rolls over at that limit, before it slides.
        rolls_over: bool = false, any();
        /// The hardest braking that neither skids nor upsets it, in m/s², without drag.
        braking: f32 = EARTH_GRAVITY, 0.0..=1.0e6;
        /// The same for pulling away, at low speed.
        acceleration: f32 = 5.0, 0.0..=1.0e6;
        /// The highest speed that it reached, in m/s. The run ends after 40 s or at 70 m/s.
        top_speed: f32 = 60.0, 0.0..=1.0e5;
        /// The radius of its rear axle's circle at full lock, in metres.
        turning_radius: f32 = 4.0, 0.0..=1.0e6;
        /// The seconds that it takes to make 63% of a turn that is asked for at once.
        steering_lag: f32 = 0.1, 0.0..=100.0;
        /// The same for the throttle.
        throttle_lag: f32 = 0.0, 0.0..=100.0;
    }
}

/// The settings with which a driver gets the most from one vehicle, and the measurements behind them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    pub(super) spec: VehicleSpec,
    #[serde(default)]
    pub(super) handling: Handling,
    pub(super) tuning: Tuning,
    pub(super) curve: Curve,
    pub(super) measured: Measurements,
}

impl Calibration {
    /// The measured limits, less the reserve that the car needed to brake, turn and pull away together.
    pub fn spec(&self) -> &VehicleSpec {
        &self.spec
    }

    /// How those limits, and its answers to the inputs, vary with speed. It is empty for a `Car`.
    pub fn handling(&self) -> &Handling {
        &self.handling
    }

    /// The look-ahead and the tangent formula's constants.
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// The steering curve, which undoes any dead zone or progression in the vehicle's own steering.
    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    /// What was measured.
    pub fn measured(&self) -> &Measurements {
        &self.measured
    }

    /// Gives a driver the spec, the handling, the tuning and the curve, and stops it learning. It keeps its own
    /// `max_speed`.
    pub fn apply(&self, driver: &mut Driver) {
        driver.set_spec(self.spec);
        driver.set_handling(&self.handling);
        driver.set_learning(false);
        *driver.tuning_mut() = Tuning { max_speed: driver.tuning().max_speed, ..self.tuning };
        *driver.curve_mut() = self.curve.clone();
    }

    /// Reads a file that was [saved](Self::save).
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
}

impl fmt::Display for Calibration {
    /// A short report for people.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { spec, handling, tuning, curve, measured } = self;
        let limit = if measured.rolls_over { "rolls over" } else { "slides" };
        writeln!(
            f,
            "cornering       {:.2} g, and {:.2} g at speed; then it {limit}",
            measured.grip, measured.grip_at_speed
        )?;
        writeln!(f, "braking         {:.1} m/s²", measured.braking)?;
        writeln!(f, "acceleration    {:.1} m/s², reaching {:.1} m/s", measured.acceleration, measured.top_speed)?;
        writeln!(f, "turning radius  {:.2} m", measured.turning_radius)?;
        writeln!(
            f,
            "lag             {:.2} s steering, {:.2} s throttle",
            measured.steering_lag, measured.throttle_lag
        )?;
        writeln!(
            f,
            "driver          grip {:.2}, effort {:.2}, a curve of {} keys",
            spec.grip,
            tuning.effort,
            curve.keys().len()
        )?;
        let Tuning { look_ahead_time, pedal_gain, speed_band, .. } = tuning;
        writeln!(
            f,
            "                look_ahead_time {look_ahead_time:.2}, pedal_gain {pedal_gain:.2}, speed_band {speed_band:.2}"
        )?;
        if handling.is_empty() { Ok(()) } else { handling.fmt(f) }
    }
}
