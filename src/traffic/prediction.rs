//! Where something that publishes no way of its own is expected to go.

use std::f32::consts::TAU;

use super::{Actor, Predecessors, Role};
use crate::geometry::{Pose, Rect, Up, Vec2, left_of, length};
use crate::scene::Body;

/// A body is extrapolated this many seconds ahead, in this many steps.
const PREDICTION_TIME: f32 = 4.0;
const PREDICTION_STEPS: usize = 10;
/// A slow one is followed for this many metres, so that nobody stops where a walker is about to be.
const PREDICTION_DISTANCE: f32 = 15.0;
const LONGEST_PREDICTION: f32 = 12.0;
/// A body that turns is expected to keep this share of its turning from step to step.
const TURN_DECAY: f32 = 0.75;
/// The hardest that a body is expected to brake, in m/s².
const BODY_BRAKING: f32 = 10.0;
/// What turns on the spot is followed for this many seconds, or once round.
const ORBIT_TIME: f32 = 8.0;
/// A body is an arm if its ends are this many metres from its middle, and swing about that at this share of its speed.
const ARM_REACH: f32 = 2.5;
const ARM_SWING: f32 = 0.8;
/// An arm is followed in pieces of this many metres, up to this many.
const PIECE_LENGTH: f32 = 4.0;
const MOST_PIECES: f32 = 16.0;

/// A body as it is seen from above, or a piece of it that moves as one.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    shadow: (Rect, f32, f32),
    velocity: Vec2,
    yaw_rate: f32,
    orbits: bool,
}

/// The whole of a body, or pieces along it if its ends go different ways.
pub(super) fn pieces(body: &Body, up: Up) -> impl Iterator<Item = Piece> {
    let shadow @ (Rect { centre, half }, low, high) = body.shadow(up);
    let (velocity, yaw_rate) = (up.plan(body.velocity()).xy(), up.plan(body.angular_velocity()).z);
    let orbits = half.x > ARM_REACH && yaw_rate.abs() * half.x > ARM_SWING * length(velocity);
    let count = if orbits { (2.0 * half.x / PIECE_LENGTH).ceil().min(MOST_PIECES) } else { 1.0 };
    (0..count as usize).map(move |index| {
        let whole = Piece { shadow, velocity, yaw_rate, orbits };
        if !orbits {
            return whole;
        }
        let out = centre.facing * (half.x * ((2 * index + 1) as f32 / count - 1.0));
        let rect = Rect { centre: Pose { at: centre.at + out, ..centre }, half: Vec2::new(half.x / count, half.y) };
        Piece { shadow: (rect, low, high), velocity: velocity + left_of(out) * yaw_rate, ..whole }
    })
}

impl Actor {
    /// Sets its trajectory to carry on as it is going.
    pub fn extrapolate(&mut self, yaw_rate: f32) {
        self.predict(yaw_rate, false);
    }

    /// What `orbits` is part of something that turns on the spot, and so keeps to its circle.
    fn predict(&mut self, yaw_rate: f32, orbits: bool) {
        (self.travelled, self.hold, self.wait, self.shift) = (0.0, f32::INFINITY, None, 0.0);
        (self.claimed, self.booked) = (self.stopping_distance(), f32::INFINITY);
        (self.ring, self.is_shunting, self.predecessors) = (None, false, Predecessors::default());
        (self.orbits, self.head) = (orbits, Default::default());
        self.lane.clear();
        if self.is_standing() {
            return self.trajectory.stand(&self.body, self.low);
        }
        let mut pose = Pose { at: self.body.centre.at, facing: self.velocity / self.speed };
        let askew = pose.local_direction(self.body.centre.facing).abs();
        self.trajectory.begin(Vec2::new(self.body.half.dot(&askew), self.body.half.dot(&askew.yx())));
        // Only what points the way that it goes is steering; anything else is just spinning.
        let steers = askew.x > 0.95 || orbits;
        let most = if orbits { f32::INFINITY } else { BODY_BRAKING / (self.speed * self.speed) };
        let mut curvature = if steers { (yaw_rate / self.speed).clamp(-most, most) } else { 0.0 };
        let at_a_walk = (PREDICTION_DISTANCE / self.speed).min(LONGEST_PREDICTION);
        let mut seconds = PREDICTION_TIME.max(self.speed / BODY_BRAKING).max(at_a_walk);
        if orbits {
            seconds = seconds.max(ORBIT_TIME).min(TAU / yaw_rate.abs());
        }
        let interval = seconds / PREDICTION_STEPS as f32;
        for step in 0..=PREDICTION_STEPS {
            let time = step as f32 * interval;
            self.trajectory.push(pose, time * self.speed, time, self.low);
            pose = pose.rolled(interval * self.speed, curvature);
            curvature *= if orbits { 1.0 } else { TURN_DECAY };
        }
        self.trajectory.seal();
    }

    pub(super) fn mirror(&mut self, body: &Body, piece: Piece) {
        if self.is_towed {
            *self = Self::default();
        }
        (self.role, self.driver, self.body_id) = (Role::Heedless, None, Some(body.id()));
        (self.groups, self.partner, self.mass, self.size) = (body.groups, body.tug, body.mass, body.longest_side());
        ((self.body, self.low, self.high), self.velocity) = (piece.shadow, piece.velocity);
        (self.speed, self.braking) = (length(self.velocity), BODY_BRAKING);
        self.predict(piece.yaw_rate, piece.orbits);
    }
}
