//! What a car that announces nothing, such as a player's, has been seen to do.

use std::collections::VecDeque;

use super::rivals::Rival;
use super::stint::Whereabouts;
use crate::racing::Lane;

/// Its places across the track are remembered for this many seconds, and its feats for one or two times this many.
const PLACE_MEMORY: f64 = 20.0;
const FEAT_MEMORY: f32 = 30.0;
/// It may follow the racing line's moves across the track by any of these shares.
const FIDELITIES: [f32; 5] = [1.0, 0.8, 0.6, 0.35, 0.0];
/// Of two accounts that fit alike, a car near the racing line follows that, and one far from it keeps its place.
const NEAR_LINE: f32 = 0.35;
const PREFERENCE: f32 = 0.12;
/// A feat counts once it is this share of what our car can do. It is allowed this many times what it has shown.
const TELLING: f32 = 0.2;
const IN_HAND: f32 = 1.05;
/// Its limits in a bend are known once it has slowed for one by this share of its speed.
const REAL_BEND: f32 = 0.15;
/// It is at its top speed if it gains less than this share of what we could, for this many seconds.
const STEADY: (f32, f32) = (0.08, 1.0);

/// Shares of our car's cornering, brakes and engine.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Feats {
    pub cornering: f32,
    pub braking: f32,
    pub engine: f32,
}

/// It keeps between `least` and `most` to the left of `fidelity` times the racing line's place, with the verges at ±1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Manner {
    pub fidelity: f32,
    pub least: f32,
    pub most: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Habits {
    /// Times, with the racing line's place across the track and its own.
    places: VecDeque<(f64, f32, f32)>,
    /// In this spell and the last, and the seconds of this one.
    feats: [Feats; 2],
    spell: f32,
    speed: f32,
    /// The most speed since it last gained any, and whether it has been through a real bend.
    peak: f32,
    has_cornered: bool,
    steady: f32,
    top_speed: Option<f32>,
}

impl Habits {
    pub fn last_seen(&self) -> f64 {
        self.places.back().map_or(f64::MIN, |place| place.0)
    }

    pub fn watch(&mut self, car: Whereabouts, rival: &Rival) {
        let (now, number, ability) = (car.context.time(), car.station(rival.ahead), &car.context.core.ability);
        let (seconds, speed, lanes) = ((now - self.last_seen()) as f32, rival.actor.speed, car.racing.lanes(number));
        self.places.push_back((now, Lane::place_or_beyond(lanes, 0.0), Lane::place_or_beyond(lanes, rival.offset)));
        while self.places.pop_front_if(|place| place.0 < now - PLACE_MEMORY).is_some() {}
        let gain = (speed - std::mem::replace(&mut self.speed, speed)) / seconds;
        if !(f32::EPSILON..STEADY.1).contains(&seconds) {
            return;
        }
        self.spell += seconds;
        if self.spell > FEAT_MEMORY {
            (self.feats, self.spell) = ([Feats::default(), self.feats[0]], 0.0);
        }
        let (model, feats) = (car.context.model(), &mut self.feats[0]);
        let (push, bend) = (model.push(speed) + model.drag(speed), car.racing.station(number).curvature.abs());
        feats.cornering = feats.cornering.max(rival.speed * rival.speed * bend / ability.grip);
        feats.braking = feats.braking.max(-gain / ability.full_braking);
        feats.engine = feats.engine.max((gain + model.drag(speed)) / push);
        self.has_cornered |= gain > 0.0 && speed < (1.0 - REAL_BEND) * self.peak;
        self.peak = if gain > 0.0 { speed } else { self.peak };
        let has_room =
            car.racing.speed_at(car.odometer.place.along + rival.ahead + 2.0 * speed) > (1.0 + REAL_BEND) * speed;
        let is_steady = has_room && gain.abs() < STEADY.0 * push && speed * speed * bend < TELLING * ability.grip;
        self.steady = if is_steady { self.steady + seconds } else { 0.0 };
        self.top_speed =
            if self.steady > STEADY.1 { Some(speed) } else { self.top_speed.filter(|top| speed < IN_HAND * top) };
    }

    /// The most that it is expected to do.
    pub fn feats(&self) -> Feats {
        let most = |of: fn(&Feats) -> f32, is_known: bool| {
            let shown = of(&self.feats[0]).max(of(&self.feats[1]));
            if is_known && shown > TELLING { IN_HAND * shown } else { shown.max(1.0) }
        };
        Feats {
            cornering: most(|feats| feats.cornering, self.has_cornered),
            braking: most(|feats| feats.braking, self.has_cornered),
            engine: most(|feats| feats.engine, true),
        }
    }

    /// In m/s.
    pub fn top_speed(&self) -> f32 {
        self.top_speed.map_or(f32::INFINITY, |top| IN_HAND.sqrt() * top)
    }

    /// The account that fits its places best.
    pub fn manner(&self) -> Manner {
        let is_near_line = self.places.back().is_some_and(|(_, line, own)| (own - line).abs() < NEAR_LINE);
        let fit = |fidelity: f32| {
            let strays = self.places.iter().map(|(_, line, own)| own - fidelity * line);
            let (least, most) =
                strays.fold((f32::MAX, f32::MIN), |(least, most), stray| (least.min(stray), most.max(stray)));
            (
                most - least + PREFERENCE * if is_near_line { 1.0 - fidelity } else { fidelity },
                Manner { fidelity, least, most },
            )
        };
        FIDELITIES.map(fit).into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(fit(0.0).1, |best| best.1)
    }
}
