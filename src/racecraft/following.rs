//! Keeping behind the cars whose lines meet ours, from tick to tick.

use super::rivals::Rival;
use super::stint::Whereabouts;
use crate::control::Pace;
use crate::racing::Contact;
use crate::traffic::{Actor, Who};

/// In widths: the room that is left to a bumper, and beside a racer and anybody else.
const STANDOFF: f32 = 0.45;
const SIDE_ROOM: (f32, f32) = (0.28, 0.35);
/// The seconds that are left behind a racer and anybody else, besides what our own pedals take.
const DELAY: (f32, f32) = (0.1, 0.17);
/// It counts on this share of its brakes.
const BRAKING_SHARE: f32 = 0.97;
/// A gap that is wrong is put right in this many seconds, at no less than this share of the other's speed.
const CLOSING_TIME: f32 = 0.6;
const LEAST_SHARE: f32 = 0.5;
/// A sedan drops back from alongside at this many m/s, and is behind this many seconds before the lines meet.
const DROPPING_SPEED: f32 = 3.5;
const DROPPING_LEAD: f32 = 0.3;
/// The other's acceleration is averaged over this many seconds.
const SMOOTHING_TIME: f32 = 0.05;
/// With contact less than this many seconds off, braking comes before the bend.
const URGENT_TIME: f32 = 0.8;

/// How one car keeps behind another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Manners {
    pub standoff: f32,
    pub side_room: f32,
    pub delay: f32,
    /// In m/s².
    braking: f32,
    their_braking: f32,
    dropping_speed: f32,
}

impl Manners {
    /// Ours towards `rival`.
    pub fn new(car: Whereabouts, rival: &Rival, contact: Contact) -> Self {
        let (ability, is_racer) = (&car.context.core.ability, rival.word().is_some());
        let width = if contact == Contact::None { car.context.spec().width } else { 0.0 };
        let pick = |pair: (f32, f32)| if is_racer { pair.0 } else { pair.1 };
        Self {
            standoff: STANDOFF * width,
            side_room: pick(SIDE_ROOM) * width,
            delay: pick(DELAY) * if contact == Contact::None { 1.0 } else { 0.5 }
                + ability.pedal_lag
                + car.context.step(),
            braking: BRAKING_SHARE * ability.full_braking,
            their_braking: rival.actor.braking.max(ability.full_braking),
            dropping_speed: DROPPING_SPEED * ability.speed_scale,
        }
    }

    /// Those of `rival` towards us.
    pub fn returned(self, rival: &Rival) -> Self {
        let their_braking = rival.actor.braking.max(self.braking);
        Self { braking: BRAKING_SHARE * rival.actor.braking, their_braking, ..self }
    }

    /// The most speed at a `gap` from bumper to bumper behind a car that has `speed`, and `to_meeting` metres to go
    /// until the two lines meet.
    #[inline]
    pub fn speed_behind(&self, gap: f32, speed: f32, to_meeting: f32) -> f32 {
        let seconds = (to_meeting / speed.max(self.dropping_speed) - DROPPING_LEAD).max(0.0);
        let room = gap - self.standoff + self.dropping_speed * seconds;
        if !room.is_finite() {
            return f32::INFINITY;
        }
        let stopping = Pace::stopping(room + 0.5 * speed * speed / self.their_braking, self.braking, self.delay);
        stopping.speed.min((speed + (room - self.delay * speed) / CLOSING_TIME).max(LEAST_SHARE * speed))
    }
}

/// A car that must be kept behind.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leader {
    who: Who,
    manners: Manners,
    lengths: f32,
    /// Where it is along the racing line, and where its line and ours meet.
    along: f32,
    meets_in: f32,
    speed: f32,
    acceleration: f32,
}

impl Leader {
    /// `known` are the leaders so far.
    pub fn new(car: Whereabouts, rival: &Rival, manners: Manners, meets_in: f32, known: &[Self]) -> Self {
        let who = rival.actor.who();
        let known = known.iter().find(|known| known.who == who);
        let (speed, acceleration) = known.map_or((f32::NAN, 0.0), |known| (known.speed, known.acceleration));
        Self {
            who,
            manners,
            lengths: rival.lengths,
            along: car.odometer.place.along + rival.ahead,
            meets_in,
            speed,
            acceleration,
        }
    }

    fn find<'a>(&self, car: Whereabouts<'a>) -> Option<&'a Actor> {
        let (traffic, station) = (car.context.world.traffic, car.racing.line().at(self.along));
        self.who.0.map_or_else(
            || {
                let mut found = None;
                let reach = station.left + station.right + self.lengths;
                traffic.within(station.pose.at, reach, |actor| {
                    found = found.or((actor.who() == self.who).then_some(actor))
                });
                found
            },
            |id| traffic.driver(id),
        )
    }

    /// The pace that keeps behind it in this tick, and whether contact is near.
    pub fn follow(&mut self, car: Whereabouts) -> (Pace, bool) {
        let Some(actor) = self.find(car) else { return (Pace::FREE, false) };
        let (line, here, step) = (car.racing.line(), &car.odometer.place, car.context.step());
        let there = line.project(actor.body.centre.at, self.along);
        self.meets_in -= line.between(std::mem::replace(&mut self.along, there.along), there.along);
        let speed = actor.speed.min(actor.velocity.dot(&there.station.pose.facing).max(0.0) / 0.9);
        let gain = (speed - std::mem::replace(&mut self.speed, speed)) / step;
        if gain.is_finite() {
            self.acceleration += (gain - self.acceleration) * (step / SMOOTHING_TIME).min(1.0);
        }
        // On the inside of a bend, cars are nearer than their places along the line.
        let ahead = line.between(here.along, there.along);
        let stretch = 0.5 * (here.station.stretch(here.offset) + there.station.stretch(there.offset));
        let gap = ahead * if ahead < 3.0 * self.lengths { stretch } else { stretch.min(1.0) } - self.lengths;
        let Manners { braking, their_braking, delay, .. } = self.manners;
        let most = self.manners.speed_behind(gap, speed, self.meets_in);
        let closing = car.speed() - speed;
        let change =
            (speed * self.acceleration * braking / their_braking - braking * closing) / (most + braking * delay);
        let is_urgent = self.meets_in < speed * URGENT_TIME && gap < closing * URGENT_TIME;
        (Pace { speed: most, acceleration: change.clamp(-braking, car.push().max(0.0)) }, is_urgent)
    }
}
