//! What is towed.

use super::{EARTH_GRAVITY, VehicleState};
use crate::error::{Error, Result};
use crate::geometry::{Pose, Rect, Vec2, shifts};
use crate::settings::settings;

settings! {
    /// What a driver knows of a trailer. The default is [`semi`](Self::semi).
    pub struct TrailerSpec {
        /// The footprint's length, in metres.
        length: f32 = 12.0, 0.05..=50.0;
        /// The footprint's width, in metres.
        width: f32 = 2.5, 0.02..=20.0;
        /// From the ground to the roof, in metres.
        height: f32 = 2.6, 0.01..=20.0;
        /// How far the joint is ahead of the rear axle of what tows it, in metres: negative for a tow bar.
        hitch: f32 = 0.4, -50.0..=50.0;
        /// From the joint to the trailer's axle, in metres.
        reach: f32 = 8.5, 0.05..=50.0;
        /// From that axle to its tail, in metres.
        rear_overhang: f32 = 2.5, 0.0..=50.0;
        /// In kilograms.
        mass: f32 = 6000.0, 0.01..=1.0e7;
        /// What its brakes do to its own mass when full on, as a multiple of gravity; 0 if it has none.
        braking: f32 = 0.6, 0.0..=20.0;
        /// The cornering that it takes without sliding or rolling over, as a multiple of gravity.
        grip: f32 = 0.4, 0.01..=20.0;
        /// The fastest that it is towed, in m/s.
        max_speed: f32 = 25.0, 0.1..=300.0;
    }
}

impl TrailerSpec {
    /// A 12 m, 6 t semi-trailer on a fifth wheel, for a [`tractor`](crate::VehicleSpec::tractor).
    pub fn semi() -> Self {
        Self::default()
    }

    /// A 4.5 m, 700 kg caravan on a sedan's tow bar.
    pub fn caravan() -> Self {
        Self {
            length: 4.5,
            width: 2.0,
            height: 2.2,
            hitch: -1.0,
            reach: 3.6,
            rear_overhang: 1.9,
            mass: 700.0,
            braking: 0.8,
            grip: 0.5,
            ..Self::default()
        }
    }

    /// Itself, unless its measures contradict each other.
    pub fn checked(self) -> Result<Self> {
        if self.rear_overhang >= self.length {
            return Err(Error::invalid("rear_overhang", "must be less than the length, or the axle is not under it"));
        }
        if self.hitch >= self.reach {
            return Err(Error::invalid("hitch", "must be less than the reach, or the trailer's axle leads"));
        }
        Ok(self)
    }

    /// In newtons.
    pub(crate) fn brake_force(&self) -> f32 {
        self.braking * self.mass * EARTH_GRAVITY
    }

    /// How far the centre of the footprint is ahead of the axle.
    pub(crate) fn axle_to_centre(&self) -> f32 {
        0.5 * self.length - self.rear_overhang
    }

    /// The footprint with the axle at `pose`.
    pub(crate) fn footprint(&self, pose: &Pose) -> Rect {
        let centre = Pose { at: pose.offset(self.axle_to_centre(), 0.0), ..*pose };
        Rect { centre, half: Vec2::new(0.5 * self.length, 0.5 * self.width) }
    }
}

/// A trailer as it is in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trailer {
    spec: TrailerSpec,
    state: VehicleState,
}

impl Trailer {
    /// A trailer to `spec`, whose footprint is placed as in `state`.
    pub fn new(spec: TrailerSpec, state: VehicleState) -> Self {
        Self { spec, state }
    }

    /// Its measures.
    pub fn spec(&self) -> &TrailerSpec {
        &self.spec
    }

    /// Where it is and how it moves.
    pub fn state(&self) -> &VehicleState {
        &self.state
    }
}

shifts!(Trailer: state);
