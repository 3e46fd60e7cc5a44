//! What a driver feels of its vehicle: the inputs and the motion, averaged alike so that they can be compared.

use super::{Capability, Controls, Model, Motion};
use crate::geometry::{Vec2, atan};

/// Everything is averaged over this many seconds.
const AVERAGING: f32 = 0.15;
/// A change of speed by more than this many times the tyres' grip is a blow, and says nothing of the vehicle.
const BLOW_GRIPS: f32 = 6.0;
/// Averages are relied on this many seconds after a blow, a flight or a change of hands.
const SETTLING: f32 = 0.3;

/// An input as the vehicle has it by now. Two stages are nearer than one to a delay, and near enough to a lag.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lagged {
    halfway: f32,
    pub now: f32,
    pub average: f32,
}

impl Lagged {
    #[inline]
    pub fn follow(&mut self, input: f32, lag: f32, step: f32, weight: f32) {
        let stage = step / (step + 0.5 * lag);
        self.halfway += (input - self.halfway) * stage;
        self.now += (self.halfway - self.now) * stage;
        self.average += (self.now - self.average) * weight;
    }

    /// How fast the average is changing, for each second.
    pub fn rate(&self) -> f32 {
        (self.now - self.average) / AVERAGING
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Feel {
    /// The last tick's velocity, on the map and upwards.
    before: Option<(Vec2, f32)>,
    /// Seconds for which nothing has disturbed the averages.
    undisturbed: f32,
    /// Averages in m/s²: to the left, what the tyres give forwards, and upwards.
    pub across: f32,
    pub along: f32,
    pub upward: f32,
    /// The same for the gain in forward speed.
    pub gaining: f32,
    /// The first two in the last tick alone.
    pub across_now: f32,
    pub along_now: f32,
    /// Averages of the wheel angle that the yaw rate amounts to, the rear axle's speed to the left, and the lean to
    /// the right. Like the inputs, they are kept only for a vehicle that its spec does not wholly describe.
    pub angle: f32,
    pub slide: f32,
    pub lean: f32,
    pub steer: Lagged,
    pub throttle: Lagged,
    pub brake: Lagged,
}

impl Feel {
    /// The share of the way to a new value that an average goes in one step.
    #[inline]
    pub fn weight(step: f32) -> f32 {
        (step / AVERAGING).min(1.0)
    }

    /// Takes in the motion that came of `controls`.
    #[inline]
    pub fn observe(&mut self, motion: &Motion, controls: Controls, (model, here): (&Model, &Capability), step: f32) {
        let weight = Self::weight(step);
        let (velocity, rise) =
            self.before.replace((motion.velocity, motion.rise)).unwrap_or((motion.velocity, motion.rise));
        let change = motion.pose.local_direction(motion.velocity - velocity) / step;
        let most = BLOW_GRIPS * here.cornering.max(here.brakes).max(here.engine);
        let is_blow = change.norm_squared() > most * most;
        self.undisturbed = if is_blow || !motion.grounded { 0.0 } else { self.undisturbed + step };
        if !is_blow {
            let along = change.x + model.gravity() * motion.climb + model.drag(motion.speed).copysign(motion.speed);
            (self.across_now, self.along_now) = (change.y, along);
            self.across += (change.y - self.across) * weight;
            self.gaining += (change.x - self.gaining) * weight;
            self.along += (along - self.along) * weight;
            self.upward += ((motion.rise - rise) / step - self.upward) * weight;
        }
        if model.is_plain() {
            return;
        }
        let angle =
            atan(model.spec().wheelbase * motion.yaw_rate / motion.speed.abs().max(0.1)) * motion.speed.signum();
        self.angle += (angle - self.angle) * weight;
        self.slide += (motion.slide - self.slide) * weight;
        self.lean += (motion.lean() - self.lean) * weight;
        self.steer.follow(controls.steer(), here.steering_lag, step, weight);
        self.throttle.follow(controls.throttle(), here.pedal_lag, step, weight);
        self.brake.follow(controls.brake(), here.pedal_lag, step, weight);
    }

    /// Whether the averages say how the vehicle answers its inputs, and not how it was hit or flew.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.undisturbed > SETTLING
    }

    /// Forgets the last motion, after a teleport.
    pub fn interrupt(&mut self) {
        (self.before, self.undisturbed) = (None, 0.0);
    }
}
