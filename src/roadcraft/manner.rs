//! A character in one vehicle: the figures that driving on roads goes by.

use super::Character;
use crate::context::Context;
use crate::network::Rider;

/// A driver at ease uses at most this share of its grip and brakes, and one in a chase this share.
const EASY_SHARE: f32 = 0.55;
const CHASING_SHARE: f32 = 0.75;
/// A line bends by at most this share of the lock.
const LOCK_SHARE: f32 = 0.92;
/// A change of lane takes at least this many turning radii.
const CHANGE_RADII: f32 = 3.8;
/// The metres between a car's nose and the stop line, for a sedan.
const LINE_ROOM: f32 = 1.0;
/// A car that turns on the spot is given the bends of one that turns on this many of its lengths.
const LEAST_RADIUS: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Manner {
    /// With what the vehicle cannot do taken off.
    pub character: Character,
    /// It heeds no rule, and leaves traffic to avoidance.
    pub is_lawless: bool,
    pub top_speed: f32,
    pub turning_radius: f32,
    pub width: f32,
    /// The metres from the rear axle to the front, and to the very back.
    pub nose: f32,
    pub tail: f32,
    /// Its size beside a sedan's, up to 1.
    pub scale: f32,
}

impl Manner {
    pub fn new(character: &Character, lawless_speed: Option<f32>, context: &Context) -> Self {
        let (spec, model) = (context.spec(), context.model());
        let (cornering, braking) = (model.cornering(0.0), model.at(0.0).braking);
        let liked = match lawless_speed {
            Some(_) => Character {
                acceleration: f32::MAX,
                braking: f32::MAX,
                cornering: f32::MAX,
                speed: f32::MAX,
                ..*character
            },
            None => *character,
        };
        let (share, scale) = (if lawless_speed.is_some() { CHASING_SHARE } else { EASY_SHARE }, spec.scale().min(1.0));
        let character = Character {
            acceleration: liked.acceleration.min(model.push(0.0).max(0.1)),
            braking: liked.braking.min(share * braking),
            cornering: liked.cornering.min(share * cornering),
            queue_gap: liked.queue_gap * scale,
            ..liked
        };
        Self {
            character,
            is_lawless: lawless_speed.is_some(),
            top_speed: context.max_speed().min(lawless_speed.unwrap_or(f32::MAX)).max(0.1),
            turning_radius: spec.turning_radius().max(LEAST_RADIUS * spec.length) / LOCK_SHARE,
            width: spec.width,
            nose: spec.axle_to_nose(),
            tail: spec.rear_overhang.max(context.core.train.length()),
            scale,
        }
    }

    /// Whether a way that was laid for `other` will do for this.
    pub fn is_like(&self, other: &Self) -> bool {
        /// The share by which a figure may have drifted, as a driver learns its car.
        const DRIFT: f32 = 0.08;
        let figures = |Self { character, top_speed, turning_radius, nose, tail, .. }: Self| {
            [character.speed, character.braking, character.cornering, top_speed, turning_radius, nose, tail]
        };
        self.is_lawless == other.is_lawless
            && figures(*self).into_iter().zip(figures(*other)).all(|(a, b)| (a - b).abs() <= DRIFT * a)
    }

    pub fn length(&self) -> f32 {
        self.nose + self.tail
    }

    /// From the rear axle to a line that it waits at.
    pub fn standoff(&self) -> f32 {
        self.nose + LINE_ROOM * self.scale
    }

    /// Its speed on a straight with this limit.
    pub fn cruise(&self, limit: f32) -> f32 {
        (limit * self.character.speed).min(self.top_speed)
    }

    pub fn stopping_distance(&self, speed: f32) -> f32 {
        0.5 * speed * speed / self.character.braking
    }

    /// The share of its acceleration or braking that it still likes to use beside this much cornering, in m/s².
    pub fn spare(&self, cornering: f32) -> f32 {
        /// Both together may come to this many times its cornering.
        const TOGETHER: f32 = 1.2;
        const LEAST: f32 = 0.3;
        (1.0 - (cornering / (TOGETHER * self.character.cornering)).powi(2)).max(LEAST * LEAST).sqrt()
    }

    /// The metres in which it moves `aside` metres at `speed`.
    pub fn ramp(&self, aside: f32, speed: f32) -> f32 {
        /// The sharpest bend of a smooth step, for each metre aside and over its length squared.
        const BEND: f32 = 6.0;
        (BEND * aside.abs() * (speed * speed / self.character.cornering).max(self.turning_radius)).sqrt()
    }

    pub fn rider(&self, shunned: Option<u32>) -> Rider {
        let Self { turning_radius, width, top_speed, is_lawless, .. } = *self;
        let change = CHANGE_RADII * turning_radius;
        Rider { turning_radius, width, change, reserve: self.standoff() + self.scale, top_speed, is_lawless, shunned }
    }
}
