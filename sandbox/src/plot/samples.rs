//! What a plot keeps of a car at one moment.

use wheelman::Point;

/// The most samples kept of all cars together, and the least and most of one car.
pub(super) const SAMPLES_IN_ALL: usize = 200_000;
pub(super) const SAMPLES_OF_A_CAR: [usize; 2] = [8, 4000];

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub time: f32,
    pub at: Point,
    pub speed: f32,
    pub steer: f32,
    /// Throttle above zero, and brake below.
    pub pedal: f32,
}
