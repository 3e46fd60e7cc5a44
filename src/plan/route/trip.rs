use crate::VehicleSpec;
use crate::geometry::Pose;
use crate::plan::Goal;
use crate::vehicle::{Model, Train};

/// The shares of its grip and of its brakes that a moving car may need to take up a new route.
const CORNERING_SHARE: f32 = 0.8;
const BRAKING_SHARE: f32 = 0.6;
/// A route may begin with the turning that a moving car can reach in this many seconds.
const SWING_LEAD: f32 = 0.1;
/// How far from a sedan on its own walls are looked for, in metres.
const SIGHT: f32 = 2.2;
/// A sedan can begin any manoeuvre at this many m/s.
const MANOEUVRING_SPEED: f32 = 1.0;

/// A car as it is now, and where it is to go.
#[derive(Clone, Debug)]
pub(crate) struct Trip {
    pub spec: VehicleSpec,
    pub start: Pose,
    /// Forwards, in m/s.
    pub speed: f32,
    /// In rad/s, if it is turning as it begins the route.
    pub yaw_rate: Option<f32>,
    pub max_speed: f32,
    pub model: Model,
    /// As it is at the start.
    pub train: Train,
    /// The extra metres that it leaves for other cars, on its left and on its right, even at corners.
    pub berths: [f32; 2],
    /// A pose or a point.
    pub goal: Goal,
}

impl Trip {
    /// How far from the car walls are looked for.
    pub(super) fn sight(&self) -> f32 {
        let [left, right] = self.berths;
        SIGHT * self.spec.scale() + left.max(right)
    }

    fn braking(&self) -> f32 {
        BRAKING_SHARE * self.model.braking_from(self.speed)
    }

    fn cornering(&self) -> f32 {
        CORNERING_SHARE * self.model.cornering(self.speed).min(self.model.cornering(0.0))
    }

    /// The metres that the car needs before it can begin a manoeuvre.
    pub(super) fn slowing_distance(&self) -> f32 {
        (self.speed * self.speed - MANOEUVRING_SPEED.powi(2) * self.spec.scale()) / (2.0 * self.braking())
    }

    /// The tightest bend that it can take after braking for `done` metres.
    pub(super) fn most_curvature(&self, done: f32) -> f32 {
        let square = (self.speed * self.speed - 2.0 * self.braking() * done).max(f32::EPSILON);
        let by_steering = self.model.at(square.sqrt()).curvature.min(self.model.most_yaw_rate() / square.sqrt());
        (self.cornering() / square).min(self.spec.turning_radius().recip()).min(by_steering)
    }

    /// The curvatures that it can have swung to after `done` metres, while that still limits it.
    pub(super) fn swing(&self, done: f32) -> Option<(f32, f32)> {
        let (present, square) = (self.yaw_rate? / self.speed, self.speed * self.speed);
        let change =
            CORNERING_SHARE * self.model.yaw_acceleration(self.speed) * (done + SWING_LEAD * self.speed) / square;
        (change < 2.0 * self.most_curvature(done)).then_some((present - change, present + change))
    }

    /// The radius that would not slow it, `done` metres from the start and `left` from the goal.
    pub(super) fn radius_for_speed(&self, done: f32, left: f32) -> f32 {
        let gained = self.speed * self.speed + 2.0 * done * self.model.push(0.0);
        gained.min(2.0 * self.braking() * left).min(self.max_speed * self.max_speed) / self.cornering()
    }
}
