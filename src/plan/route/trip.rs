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

    pub(super) fn agility(&self) -> Agility<'_> {
        let (model, speed) = (&self.model, self.speed);
        let mut agility = Agility {
            trip: self,
            braking: BRAKING_SHARE * model.braking_from(speed),
            cornering: CORNERING_SHARE * model.cornering(speed).min(model.cornering(0.0)),
            push: model.push(0.0),
            swinging: CORNERING_SHARE * model.yaw_acceleration(speed),
            lock: self.spec.turning_radius().recip(),
        };
        agility.lock = agility.curvature_at(f32::EPSILON);
        agility
    }
}

/// What the car of a trip can do, worked out once for the many places that ask.
pub(super) struct Agility<'a> {
    pub trip: &'a Trip,
    /// In m/s², rad/s², and for the lock at a crawl, 1/m.
    braking: f32,
    cornering: f32,
    push: f32,
    swinging: f32,
    lock: f32,
}

impl Agility<'_> {
    /// The metres that the car needs before it can begin a manoeuvre.
    pub fn slowing_distance(&self) -> f32 {
        (self.trip.speed.powi(2) - MANOEUVRING_SPEED.powi(2) * self.trip.spec.scale()) / (2.0 * self.braking)
    }

    fn curvature_at(&self, squared_speed: f32) -> f32 {
        let (model, speed) = (&self.trip.model, squared_speed.sqrt());
        (self.cornering / squared_speed)
            .min(self.lock)
            .min(model.at(speed).curvature)
            .min(model.most_yaw_rate() / speed)
    }

    /// The tightest bend that it can take after braking for `done` metres.
    #[inline]
    pub fn most_curvature(&self, done: f32) -> f32 {
        let square = self.trip.speed.powi(2) - 2.0 * self.braking * done;
        if square > f32::EPSILON { self.curvature_at(square) } else { self.lock }
    }

    /// The curvatures that it can have swung to after `done` metres, while that still limits it.
    #[inline]
    pub fn swing(&self, done: f32) -> Option<(f32, f32)> {
        let speed = self.trip.speed;
        let (present, change) =
            (self.trip.yaw_rate? / speed, self.swinging * (done + SWING_LEAD * speed) / (speed * speed));
        (change < 2.0 * self.most_curvature(done)).then_some((present - change, present + change))
    }

    /// The radius that would not slow it, `done` metres from the start and `left` from the goal.
    #[inline]
    pub fn radius_for_speed(&self, done: f32, left: f32) -> f32 {
        let gained = self.trip.speed.powi(2) + 2.0 * done * self.push;
        gained.min(2.0 * self.braking * left).min(self.trip.max_speed.powi(2)) / self.cornering
    }
}
