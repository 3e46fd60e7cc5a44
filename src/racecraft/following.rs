//! Keeping behind the cars whose lines meet ours, from tick to tick.

use super::forecast::{Forecast, MOMENT, MOMENTS};
use super::rivals::Rival;
use super::sketch::{Cells, Run};
use super::stint::Whereabouts;
use crate::context::Nearness;
use crate::control::Pace;
use crate::racing::Contact;
use crate::traffic::{Actor, Obstruction, Who};

/// In widths: the room that is left to a bumper, and beside a racer and anybody else.
const STANDOFF: f32 = 0.3;
const SIDE_ROOM: (f32, f32) = (0.28, 0.15);
/// The seconds that are left behind a racer and anybody else, besides what our own pedals take.
const DELAY: (f32, f32) = (0.1, 0.05);
/// A pass goes on while there is this share of the room at the side.
const COMMITTED_ROOM: f32 = 0.7;
/// It counts on this share of its brakes.
const BRAKING_SHARE: f32 = 0.97;
/// A racer is trusted to keep the least speed that it has announced, until it is below this share of that.
const BROKEN_WORD: f32 = 0.93;
/// To open a gap again, a car slows to this share of the speed of the one that it follows. It says so, or each car of a
/// train would break its word by more than the last.
const UNDERSHOOT: f32 = 0.95;
/// So a car in a train may brake this many moments before its line says.
const EARLY_MOMENTS: usize = 2;
/// A gap that is wrong is put right in this many seconds, at no less than this share of the other's speed.
const CLOSING_TIME: f32 = 0.6;
const LEAST_SHARE: f32 = 0.5;
/// A sedan drops back from alongside at this many m/s, and is behind this many seconds before the lines meet.
const DROPPING_SPEED: f32 = 3.5;
const DROPPING_LEAD: f32 = 0.3;
/// A car on another line may have to drop back while the gap is under this many lengths.
const DROPPING_LENGTHS: f32 = 2.0;
/// In a run at a car, it gains on it at this share of its braking.
const RUN_GAIN: f32 = 0.05;
/// It begins at most this many seconds before the lines part.
const LONGEST_RUN: f32 = 2.5;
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
    /// The least speed that the other has said that it will slow to, and the metres that this word is good for.
    floor: f32,
    credit: f32,
    /// The least speed that it is expected to have in the next few seconds.
    slowest: f32,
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
            floor: rival.word().map_or(0.0, |word| kept(word.floor, rival.actor.speed)),
            credit: rival.lengths + STANDOFF * width,
            slowest: 0.0,
        }
    }

    pub fn expecting(self, Forecast { moments, .. }: &Forecast) -> Self {
        Self { slowest: moments[..MOMENTS / 2].iter().map(|moment| moment.1).fold(f32::MAX, f32::min), ..self }
    }

    /// We cannot brake fully in a bend of `run`, and the other may be out of it by then. This adds the metres that we
    /// would lose, from where the lines meet, and as late as dropping back allows.
    pub fn allowing_for_bends(
        self,
        car: Whereabouts,
        (cells, run): (&Cells, &Run),
        forecast: &Forecast,
        meets_in: f32,
    ) -> Self {
        let (tyres, Forecast { rival, moments, .. }) = (car.context.model().at(car.speed()).retardation, forecast);
        // To hang back from a car that is leaving us room would be never to pass it.
        let is_in_train = rival.word().is_some_and(|word| word.follows && word.gives_way_to != Some(car.context.id()));
        let early = if is_in_train { EARLY_MOMENTS } else { 0 };
        let (mut lost, mut room) = (0.0, 0.0_f32);
        for moment in (0..MOMENTS - 1).filter(|&moment| moments[moment].0 - rival.ahead >= meets_in) {
            let ((from, speed), (to, _)) = (moments[moment], moments[moment + 1]);
            let ours = self.their_braking.min(tyres * run.spare(cells, 0.5 * (from + to) - rival.ahead, speed));
            let soon = moments[moment..].windows(2).take(1 + early);
            let theirs = soon.map(|pair| (pair[0].1 - pair[1].1) / MOMENT).fold(f32::MIN, f32::max);
            lost = f32::max(lost + (theirs - ours) / self.their_braking * (to - from), 0.0);
            room = room.max(lost - self.dropping_speed * MOMENT * moment as f32);
        }
        Self { standoff: self.standoff + room, ..self }
    }

    /// Those of a pass that is under way, which is not given up for the little that its forecast wavers.
    pub fn committed(self) -> Self {
        Self { side_room: COMMITTED_ROOM * self.side_room, ..self }
    }

    /// Those of `rival` towards us, if we are going to slow to `slowest`.
    pub fn returned(self, rival: &Rival, slowest: f32) -> Self {
        let their_braking = rival.actor.braking.max(self.braking);
        Self { braking: BRAKING_SHARE * rival.actor.braking, their_braking, floor: 0.0, slowest, ..self }
    }

    /// The most speed at a `gap` from bumper to bumper behind a car that has `speed`, and `to_meeting` metres to go
    /// until the two lines meet.
    #[inline]
    pub fn speed_behind(&self, gap: f32, speed: f32, to_meeting: f32) -> f32 {
        // No car drops back from one that is braking as hard as it can.
        let braking_zone = 0.5 * (speed * speed - self.slowest.min(speed).powi(2)) / self.their_braking;
        let seconds = ((to_meeting - braking_zone) / speed.max(self.dropping_speed) - DROPPING_LEAD).max(0.0);
        let room = gap - self.standoff + self.dropping_speed * seconds;
        if !room.is_finite() {
            return f32::INFINITY;
        }
        let mut most = Pace::stopping(room + 0.5 * speed * speed / self.their_braking, self.braking, self.delay).speed;
        // Two cars that brake at one mark would come to rest at one place, so each corner would open the gap.
        if self.floor > 0.0 {
            let slowing = |room: f32, speed: f32| {
                let braking = self.braking / BRAKING_SHARE;
                (2.0 * self.braking * room + speed * speed * braking / self.their_braking).max(0.0).sqrt()
            };
            let floor = self.floor.min(speed);
            let trusting = floor + slowing(room - self.delay * floor, speed - floor);
            most = most.max(trusting.min(slowing(room + self.credit, speed)));
        }
        most.min((speed + (room - self.delay * speed) / CLOSING_TIME).max(LEAST_SHARE * speed))
    }

    /// The same behind a car that is to be passed, and has `to_parting` metres to go until the two lines part. It need
    /// only not be reached before then, which gives a run at it.
    #[inline]
    pub fn speed_up_to(&self, gap: f32, speed: f32, (to_meeting, to_parting): (f32, f32)) -> f32 {
        // The later it sets off, the more speed it has over the other when they do.
        let seconds = (to_parting / speed).max(f32::EPSILON);
        let running = speed + (gap - self.standoff) / seconds - 0.5 * RUN_GAIN * self.braking * seconds;
        let running = if seconds < LONGEST_RUN { running } else { 0.0 };
        self.speed_behind(gap, speed, to_meeting).max(running)
    }
}

/// The `floor` of a car at `speed`. One that has fallen through it may be stopping.
fn kept(floor: f32, speed: f32) -> f32 {
    if speed > BROKEN_WORD * floor { floor } else { 0.0 }
}

/// A car that must be kept behind.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leader {
    who: Who,
    pub is_racing: bool,
    manners: Manners,
    /// We are near it on another line, and may have to drop in behind.
    may_drop_back: bool,
    lengths: f32,
    /// Where it is along the racing line, and how far it has to go until its line and ours meet and part.
    along: f32,
    meets_in: f32,
    parts_in: f32,
    speed: f32,
    acceleration: f32,
}

impl Leader {
    /// `known` are the leaders so far.
    pub fn new(
        car: Whereabouts,
        rival: &Rival,
        manners: Manners,
        (meets_in, parts_in): (f32, f32),
        known: &[Self],
    ) -> Self {
        let who = rival.actor.who();
        let known = known.iter().find(|known| known.is(rival));
        let (speed, acceleration) = known.map_or((f32::NAN, 0.0), |known| (known.speed, known.acceleration));
        Self {
            who,
            is_racing: rival.is_racing,
            manners,
            may_drop_back: meets_in > 0.0 && rival.gap < DROPPING_LENGTHS * rival.lengths,
            lengths: rival.lengths,
            along: car.odometer.place.along + rival.ahead,
            meets_in,
            parts_in,
            speed,
            acceleration,
        }
    }

    pub fn is(&self, rival: &Rival) -> bool {
        self.who == rival.actor.who()
    }

    pub fn obstruction(&self) -> Obstruction {
        self.who.0.map_or(Obstruction::Body, Obstruction::Driver)
    }

    /// The least speed that it may bring us down to.
    pub fn floor(&self) -> f32 {
        let dropping = if self.may_drop_back { self.manners.dropping_speed } else { 0.0 };
        (UNDERSHOOT * self.manners.floor - dropping).max(0.0)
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

    /// The pace that keeps behind it in this tick, and where it is.
    pub fn follow(&mut self, car: Whereabouts) -> (Pace, Nearness) {
        let Some(actor) = self.find(car) else { return (Pace::FREE, Nearness::Ahead) };
        let (line, here, step) = (car.racing.line(), &car.odometer.place, car.context.step());
        let there = line.project(actor.body.centre.at, self.along);
        let gone = line.between(std::mem::replace(&mut self.along, there.along), there.along);
        (self.meets_in, self.parts_in) = (self.meets_in - gone, self.parts_in - gone);
        let speed = actor.speed.min(actor.velocity.dot(&there.station.pose.facing).max(0.0) / 0.9);
        self.manners.floor = kept(self.manners.floor, speed);
        let gain = (speed - std::mem::replace(&mut self.speed, speed)) / step;
        if gain.is_finite() {
            self.acceleration += (gain - self.acceleration) * (step / SMOOTHING_TIME).min(1.0);
        }
        // On the inside of a bend, cars are nearer than their places along the line.
        let ahead = line.between(here.along, there.along);
        let stretch = 0.5 * (here.station.stretch(here.offset) + there.station.stretch(there.offset));
        let gap = ahead * if ahead < 3.0 * self.lengths { stretch } else { stretch.min(1.0) } - self.lengths;
        let most = self.manners.speed_up_to(gap, speed, (self.meets_in, self.parts_in));
        let closing = car.speed() - speed;
        let soon = self.manners.speed_up_to(
            gap - closing * SMOOTHING_TIME,
            (speed + self.acceleration * SMOOTHING_TIME).max(0.0),
            (self.meets_in - speed * SMOOTHING_TIME, self.parts_in - speed * SMOOTHING_TIME),
        );
        let (change, braking) = ((soon - most) / SMOOTHING_TIME, self.manners.braking);
        let nearness = if gap < 0.0 && most < car.speed() {
            Nearness::Alongside
        } else if self.meets_in < speed * URGENT_TIME && (0.0..closing * URGENT_TIME).contains(&gap) {
            Nearness::Urgent
        } else {
            Nearness::Ahead
        };
        (Pace { speed: most, acceleration: change.max(-2.0 * braking).min(car.push().max(0.0)) }, nearness)
    }
}
