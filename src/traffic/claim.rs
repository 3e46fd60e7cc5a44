//! Where a car can be at each moment until it is at rest, if it hears nothing more.

use super::sweep::passage;
use super::{Actor, Head, Step, Trajectory, first_contact};
use crate::geometry::{Rect, separation};

/// A claim shorter than this many metres is just the car.
const SHORTEST: f32 = 0.05;
/// Bounds the work of following one claim along another. To stop early only leaves less room.
const MOST_ADVANCES: usize = 48;
const LEAST_ADVANCE: f32 = 0.05;

/// A stretch of a way. Its car is somewhere between braking at once, and driving on as far as it can still stop.
#[derive(Clone, Copy)]
pub(super) struct Claim<'a> {
    pub car: &'a Actor,
    pub way: &'a Trajectory,
    pub head: &'a Head,
    /// Metres along the way.
    pub from: f32,
    pub to: f32,
}

impl<'a> Claim<'a> {
    pub fn held_by(car: &'a Actor) -> Self {
        Self { car, way: &car.trajectory, head: &car.head, from: car.travelled, to: car.claim_end() }
    }

    /// How far along its way the car is after `seconds`, at the least.
    fn least_after(&self, seconds: f32) -> f32 {
        let seconds = seconds.min(self.car.speed / self.car.braking);
        self.from + seconds * (self.car.speed - 0.5 * self.car.braking * seconds)
    }

    /// The fewest seconds in which it can be at `distance`.
    fn soonest_at(&self, distance: f32) -> f32 {
        let (speed, push, braking) = (self.car.speed, self.car.push, self.car.braking);
        let (ahead, length) = (distance - self.from, self.to - self.from);
        let driven = ((braking * length - 0.5 * speed * speed) / (push + braking)).clamp(0.0, ahead.max(0.0));
        let top = (speed * speed + 2.0 * push * driven).sqrt();
        let last = (top * top - 2.0 * braking * (ahead - driven)).max(0.0).sqrt();
        2.0 * driven / (speed + top).max(f32::EPSILON) + (top - last) / braking
    }

    /// The first distance from `from` on at which the car is within `margin` of the part of `other` from `left` on.
    fn meets(&self, from: f32, other: &Self, left: f32, margin: f32) -> Option<f32> {
        let (tall, other_tall) = (self.car.high - self.car.low, other.car.high - other.car.low);
        // The deck of a ferry is driven onto.
        let other_tall = other_tall - if other.car.driver.is_none() { self.car.bumper } else { 0.0 };
        let is_level = |a: &Step, b: &Step, low: f32, high: f32| {
            high + other_tall > a.height.min(b.height) && low < a.height.max(b.height) + tall
        };
        if other.to - other.from < SHORTEST {
            let (gap, low) = (|rect: &Rect| separation(rect, &other.car.body), other.car.low);
            let level = |a: &Step, b: &Step| b.distance > from && is_level(a, b, low, low);
            return first_contact(self.way, (margin, self.to), gap, level).map(|contact| contact.max(from));
        }
        let theirs = other.way.between(left, other.to);
        let mut mine = self.way.between(from, self.to).filter(|(a, _)| separation(&a.sweep, &other.way.hull) <= margin);
        mine.find_map(|(a, b)| {
            let near = theirs.clone().filter(|(c, d)| {
                separation(&a.sweep, &c.sweep) <= margin
                    && is_level(&a, &b, c.height.min(d.height), c.height.max(d.height))
            });
            let shares = near.filter_map(|(c, _)| passage(&a.pose, &b.pose, self.way.half, &c.sweep, margin));
            shares.map(|(share, _)| a.distance + (b.distance - a.distance) * share).reduce(f32::min)
        })
    }

    /// How far along its way the car can go, keeping `margin` from all ground that `other` may not yet have left.
    pub fn room_behind(&self, other: &Self, margin: f32) -> f32 {
        let (mut reached, mut left) = (self.from, other.from);
        for _ in 0..MOST_ADVANCES {
            let Some(contact) = self.meets(reached, other, left, margin) else { return f32::INFINITY };
            let gone = other.least_after(self.soonest_at(contact)).min(other.to);
            reached = contact;
            if gone < left + LEAST_ADVANCE {
                break;
            }
            left = gone;
        }
        reached
    }

    /// A rectangle that holds all of it.
    #[inline]
    pub fn hull(&self) -> Rect {
        match self.head {
            _ if self.to - self.from < SHORTEST => self.car.body,
            head if self.to <= head.to + 0.1 * SHORTEST => head.hull,
            _ => self.way.hull,
        }
    }

    /// A circle round the car that holds all of it.
    pub fn radius(&self) -> f32 {
        let half = self.way.half;
        // A car's centre swings wide of its axle, by which distances are counted.
        1.2 * (self.to - self.from) + half.x + half.y
    }
}
