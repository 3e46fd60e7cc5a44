//! A driver's talent and temper, and the mistakes and the effort that come of them.

use crate::context::{Context, Target};
use crate::geometry::{Maths, OriginShift, Shift};
use crate::racing::{Contact, Odometer, RacingLine};
use crate::settings::{any, settings};

/// With no skill, a lap takes this share longer.
const UNSKILLED_LOSS: f32 = 0.25;
/// The strongest rubber band changes the pace by this share, most of it within a gap of this many seconds.
const BAND_SHARE: f32 = 0.25;
const BAND_SECONDS: f32 = 4.0;
/// A mistake is saved for a corner that is this many seconds ahead and this much slower, but only for so long.
const CORNER_SECONDS: f32 = 2.5;
const CORNER_SHARE: f32 = 0.9;
const LONGEST_SAVED: f32 = 10.0;
/// A mistake lasts from this many seconds to twice as many, and costs up to this share of the pace.
const MISTAKE_SECONDS: f32 = 3.0;
const MISTAKE_LOSS: f32 = 0.2;

settings! {
    /// How a driver races.
    pub struct Racer {
        /// At 1 it drives at its car's limit. Laps lengthen evenly from there, to 25% longer at 0.
        skill: f32 = 1.0, 0.0..=1.0;
        /// The higher it is, the smaller the advantage that it attacks with, and the later it gives room or gives
        /// up a place. From 0.7 it also covers the inside. It never means contact.
        aggression: f32 = 0.5, 0.0..=1.0;
        /// How much it will touch other cars.
        contact: Contact = Contact::None, any();
        /// The share of a car's drag that the game takes away within a second behind another. It counts on that tow.
        slipstream: f32 = 0.0, 0.0..=1.0;
        /// How often it brakes too early or misses an apex, in times a minute. They follow the fleet's seed.
        mistakes: f32 = 0.0, 0.0..=10.0;
        /// How much it eases off when ahead of its [rival](crate::Race::with_rival), and tries harder when behind:
        /// by up to a quarter of its pace at 1, and never past its car's limit.
        rubber_band: f32 = 0.5, 0.0..=1.0;
    }
}

#[derive(Clone, Copy, Debug)]
struct Mistake {
    seconds_left: f32,
    loss: f32,
    runs_wide: bool,
}

/// How well a driver is driving just now.
#[derive(Clone, Debug, Default)]
pub(super) struct Form {
    /// The mistakes' worth of time until the next one.
    credit: Option<f32>,
    overdue: f32,
    mistake: Option<Mistake>,
    pub mistakes_made: u32,
    rival: Option<(Target, Odometer)>,
    /// From -1 far behind the rival to 1 far ahead.
    lead: f32,
}

impl Form {
    /// The share of its car's limit speeds that it drives at.
    pub fn pace(&self, racer: &Racer) -> f32 {
        self.usual_pace(racer) * (1.0 - self.mistake.map_or(0.0, |mistake| mistake.loss))
    }

    /// The same but for any mistake.
    pub fn usual_pace(&self, racer: &Racer) -> f32 {
        let skilled = (1.0 + UNSKILLED_LOSS * (1.0 - racer.skill)).recip();
        (skilled * (1.0 - BAND_SHARE * racer.rubber_band * self.lead)).min(1.0)
    }

    pub fn runs_wide(&self) -> bool {
        self.mistake.is_some_and(|mistake| mistake.runs_wide)
    }

    pub fn watch_rival(&mut self, context: &Context, racing: &RacingLine, rival: Option<Target>, distance: f64) {
        let Some((target, seen)) = rival.and_then(|target| Some((target, context.locate(target)?))) else {
            return (self.rival, self.lead) = (None, 0.0);
        };
        let (at, facing) = (seen.at().push(seen.height), seen.plan_velocity.try_normalize(1.0).unwrap_or_default());
        let known = self.rival.filter(|known| known.0 == target).map(|known| known.1);
        let mut odometer = known.unwrap_or_else(|| Odometer { distance, ..Odometer::new(racing, at, facing) });
        odometer.advance(racing, at, facing);
        let seconds = (distance - odometer.distance) as f32 * racing.lap_time() / racing.line().length();
        (self.rival, self.lead) = (Some((target, odometer)), (seconds / BAND_SECONDS).hyperbolic_tangent());
    }

    /// Lets `seconds` of racing pass, `along` metres into the lap.
    pub fn err(&mut self, context: &mut Context, racer: &Racer, racing: &RacingLine, along: f32, seconds: f32) {
        if let Some(mistake) = &mut self.mistake {
            mistake.seconds_left -= seconds;
            self.mistake.take_if(|mistake| mistake.seconds_left <= 0.0);
        }
        if racer.mistakes == 0.0 {
            return;
        }
        let credit = self.credit.get_or_insert_with(|| 2.0 * context.random());
        *credit -= seconds * racer.mistakes / 60.0;
        if *credit > 0.0 || self.mistake.is_some() {
            return;
        }
        self.overdue += seconds;
        let speed = racing.speed_at(along);
        if racing.speed_at(along + CORNER_SECONDS * speed) < CORNER_SHARE * speed || self.overdue > LONGEST_SAVED {
            *credit += 2.0 * context.random();
            let (size, runs_wide) = (0.5 + 0.5 * context.random(), context.random() < 0.5);
            let loss = size * MISTAKE_LOSS * if runs_wide { 0.5 } else { 1.0 };
            self.mistake = Some(Mistake { seconds_left: 2.0 * size * MISTAKE_SECONDS, loss, runs_wide });
            (self.overdue, self.mistakes_made) = (0.0, self.mistakes_made + 1);
        }
    }
}

impl Shift for Form {
    fn shift(&mut self, by: &mut OriginShift) {
        if let Some((target, odometer)) = &mut self.rival {
            target.shift(by);
            odometer.shift(by);
        }
    }
}
