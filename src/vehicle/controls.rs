/// A player's inputs. Values out of range are clamped, and NaN counts as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    steer: f32,
    throttle: f32,
    brake: f32,
    handbrake: f32,
}

fn clamped(value: f32, least: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(least, 1.0) }
}

impl Controls {
    /// Wheels straight and brakes full on.
    pub const STOP: Self = Self { steer: 0.0, throttle: 0.0, brake: 1.0, handbrake: 0.0 };

    /// Inputs from their three parts.
    pub fn new(steer: f32, throttle: f32, brake: f32) -> Self {
        Self {
            steer: clamped(steer, -1.0),
            throttle: clamped(throttle, -1.0),
            brake: clamped(brake, 0.0),
            handbrake: 0.0,
        }
    }

    /// With the [`handbrake`](Self::handbrake) pulled this far.
    pub fn with_handbrake(self, handbrake: f32) -> Self {
        Self { handbrake: clamped(handbrake, 0.0), ..self }
    }

    /// How far the handbrake is pulled, from 0 to 1. A driver pulls it only in a vehicle that
    /// [has one](crate::VehicleSpec::handbrake).
    pub fn handbrake(&self) -> f32 {
        self.handbrake
    }

    /// The inputs of the left and the right track, each from -1 to 1. Turning comes before driving.
    ///
    /// ```
    /// assert_eq!(wheelman::Controls::new(1.0, 0.0, 0.0).tracks(), [-1.0, 1.0]);
    /// assert_eq!(wheelman::Controls::new(0.25, 1.0, 0.0).tracks(), [0.5, 1.0]);
    /// ```
    pub fn tracks(&self) -> [f32; 2] {
        let spare = 1.0 - self.steer.abs();
        let drive = self.throttle.clamp(-spare, spare);
        [drive - self.steer, drive + self.steer]
    }

    /// From -1 (full lock right) to 1 (full lock left). On tracks it is the share of the
    /// [`pivot_rate`](crate::VehicleSpec::pivot_rate) at which the nose turns left, in any gear and at rest.
    pub fn steer(&self) -> f32 {
        self.steer
    }

    /// The share of the engine's force: from -1 (in reverse gear) to 1.
    pub fn throttle(&self) -> f32 {
        self.throttle
    }

    /// The share of the brakes' force, from 0 to 1.
    pub fn brake(&self) -> f32 {
        self.brake
    }

    /// Changes [`steer`](Self::steer).
    pub fn set_steer(&mut self, steer: f32) {
        self.steer = clamped(steer, -1.0);
    }

    /// Changes [`throttle`](Self::throttle).
    pub fn set_throttle(&mut self, throttle: f32) {
        self.throttle = clamped(throttle, -1.0);
    }

    /// Changes [`brake`](Self::brake).
    pub fn set_brake(&mut self, brake: f32) {
        self.brake = clamped(brake, 0.0);
    }
}
