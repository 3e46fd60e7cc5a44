use crate::geometry::Side;
use crate::settings::{Degrees, any, settings};

settings! {
    /// How a driver keeps clear of things. Distances are for a 4.2 m car, and scale with it.
    pub struct Avoidance {
        /// Whether it avoids things at rest, and drops.
        obstacles: bool = true, any();
        /// Whether it avoids cars and moving bodies. Others expect no cooperation from a driver that does not.
        traffic: bool = true, any();
        /// Whether it steers round things. If not, it only brakes for them, and queues.
        swerving: bool = true, any();
        /// Whether it works its way out when it is stuck.
        recovery: bool = true, any();
        /// The side that it moves to for a car that comes head-on.
        side: Side = Side::Right, any();
        /// The least room that it leaves beside things at low speed, in metres. It leaves more when it has a choice.
        clearance: f32 = 0.2, 0.03..=10.0;
        /// The time that it leaves to the car in front, in seconds.
        time_gap: f32 = 0.5, 0.1..=10.0;
        /// How far ahead it looks, in seconds; never less far than it needs to stop.
        horizon: f32 = 4.0, 0.5..=15.0;
        /// The seconds from one look round to the next. The core still steers on every tick. Raise it for distant
        /// cars, which then cost less and leave longer gaps.
        think_interval: f32 = 0.2, 0.0..=2.0;
        /// The angle from the intended direction at which interest has fallen as far as it goes, in radians
        /// (degrees in files). At 180° interest is the dot product; less makes it keener to hold its course.
        interest_angle: f32 = std::f32::consts::PI, Degrees(1.0..=180.0);
    }
}

impl Avoidance {
    /// Every layer off: the driver follows its orders into anything.
    pub fn off() -> Self {
        Self { obstacles: false, traffic: false, recovery: false, ..Self::default() }
    }
}
