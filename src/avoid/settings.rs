use crate::geometry::Side;
use crate::scene::Push;
use crate::settings::{Degrees, Optional, any, settings};
use crate::vehicle::VehicleSpec;

/// Unless it is told a mass, a driver pushes through what has less than this share of its car's.
const LIGHT_SHARE: f32 = 0.02;
const HEAVIEST: f32 = 1.0e9;

settings! {
    /// How a driver keeps clear of things. Distances are for a 4.2 m car, and scale with it.
    pub struct Avoidance {
        /// Whether it avoids things at rest, and drops.
        obstacles: bool = true, any();
        /// Whether it avoids cars and moving bodies. Others expect no cooperation from a driver that does not.
        traffic: bool = true, any();
        /// Whether it steers round things. If not, it brakes for them and queues, and only `recovery` takes it round what stays.
        swerving: bool = true, any();
        /// Whether it works its way out when it is stuck.
        recovery: bool = true, any();
        /// Whether it makes way for a [siren](crate::Driver::set_siren). Whatever this says, a driver does not if its
        /// own is on, if a car with a siren is chasing it, if it is racing, or if its orders are just `Flee` or `Evade`.
        heeds_sirens: bool = true, any();
        /// The side that it moves to for a car that comes head-on, or for a siren.
        side: Side = Side::Right, any();
        /// The least room that it leaves beside things at low speed, in metres. It leaves more when it has a choice.
        clearance: f32 = 0.2, 0.03..=10.0;
        /// The time that it leaves to the car in front, in seconds.
        time_gap: f32 = 0.5, 0.1..=10.0;
        /// How far ahead it looks, in seconds; never less far than it needs to stop.
        horizon: f32 = 4.0, 0.5..=15.0;
        /// The seconds from one look round to the next. The car is steered in between. Raise it for distant
        /// cars, which then cost less and leave longer gaps.
        think_interval: f32 = 0.2, 0.0..=2.0;
        /// The angle from the intended direction at which interest has fallen as far as it goes, in radians
        /// (degrees in files). At 180° interest is the dot product; less makes it keener to hold its course.
        interest_angle: f32 = std::f32::consts::PI, Degrees(1.0..=180.0);
        /// It drives through loose things of less than this many kg, when there is no easy way round them. With `None`
        /// those are things of under 2% of its car's mass and no longer than that is wide; with 0 there are none.
        push_mass: Option<f32> = None, Optional(0.0..=HEAVIEST);
        /// When it finds no way round, it shoves loose things and parked or wrecked cars of less than this many kg, at
        /// a crawl.
        shove_mass: f32 = 0.0, 0.0..=HEAVIEST;
    }
}

impl Avoidance {
    /// Every layer off: the driver follows its orders into anything.
    pub fn off() -> Self {
        Self { obstacles: false, traffic: false, recovery: false, ..Self::default() }
    }

    #[inline]
    pub(crate) fn push(&self, spec: &VehicleSpec) -> Push {
        // A large thing that weighs little has most likely been left at its engine's default density.
        let usual = Push { mass: LIGHT_SHARE * spec.mass, size: spec.width };
        self.push_mass.map_or(usual, |mass| Push { mass, size: f32::INFINITY })
    }
}
